"""Find the recordings that a user points at."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.datasets.folders import folder_examples
from enginear.datasets.labels import usual_spellings
from enginear.datasets.manifest import manifest_examples
from enginear.datasets.walking import is_folder, recordings_under
from enginear.errors import BadDataset


def find_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Each named file, whatever it is, and the recordings under each named folder, in a stable order."""
    for path in paths:
        yield from recordings_under(path) if is_folder(path) else [path]


def find_examples(
    data: Path,
    *,
    rate_hz: float | None = None,
    channel: int | str | None = None,
    healthy: Collection[str] = (),
) -> list[Example]:
    """The labelled recordings of a folder per label, or of a manifest. No sound is read.

    `healthy` has the labels that the user called healthy. Raises one BadDataset with every problem found.
    """
    problems: list[str] = []
    read = partial(folder_examples, healthy=healthy) if is_folder(data) else manifest_examples
    try:
        examples = list(read(data, Recording(data, rate_hz, channel), problems))
    except FileNotFoundError as error:
        raise BadDataset(f"{data} does not exist. Give a folder of recordings, or a manifest CSV.") from error
    except OSError as error:
        raise BadDataset(f"{data} could not be read: {error.strerror}. Check its permissions.") from error

    spellings = usual_spellings(example.label for example in examples)
    if not all(spellings.values()):
        problems.append(f"{data} has a folder whose name is blank. Name it after its condition.")
    examples = _once_each([replace(each, label=spellings[each.label]) for each in examples], problems)
    if len(problems) > 1:
        raise BadDataset("\n  ".join([f"{data} has {len(problems)} problems:", *problems]))
    if problems:
        raise BadDataset(problems[0])
    if not examples:
        raise BadDataset(
            f"{data} has no recordings. Give a folder that holds a folder of recordings for each condition, "
            "such as healthy, or a manifest with a row for each recording."
        )
    return examples


def _once_each(examples: list[Example], problems: list[str]) -> list[Example]:
    """Remove repeated sound, which would count double and could be tested against itself."""
    firsts: dict[object, Example] = {}
    for example in examples:
        recording = example.recording
        sound = os.path.realpath(recording.name), str(recording.channel), recording.start_s, recording.end_s
        first = firsts.setdefault(sound, example)
        if first.label != example.label:
            problems.append(f"{recording.name} is labelled both {first.label} and {example.label}. Keep one.")
    return list(firsts.values())
