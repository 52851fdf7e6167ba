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
from enginear.datasets.manifest import manifest_examples, raise_problems
from enginear.datasets.walking import is_folder, recordings_under
from enginear.errors import BadDataset
from enginear.messages import Message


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
        raise BadDataset(Message("no-such-dataset", name=str(data))) from error
    except OSError as error:
        raise BadDataset(Message("path-unread", name=str(data), cause=error.strerror)) from error

    spellings = usual_spellings(example.label for example in examples)
    if not all(spellings.values()):
        problems.append(Message("blank-label", name=str(data)))
    examples = _once_each([replace(each, label=spellings[each.label]) for each in examples], problems)
    raise_problems(data, problems)
    if not examples:
        raise BadDataset(Message("empty-dataset", name=str(data)))
    return examples


def _once_each(examples: list[Example], problems: list[str]) -> list[Example]:
    """Remove repeated sound, which would count double and could be tested against itself."""
    firsts: dict[object, Example] = {}
    for example in examples:
        recording = example.recording
        sound = os.path.realpath(recording.name), str(recording.channel), recording.start_s, recording.end_s
        first = firsts.setdefault(sound, example)
        if first.label != example.label:
            problems.append(
                Message("two-labels", name=recording.name, first=first.label, second=example.label)
            )
    return list(firsts.values())
