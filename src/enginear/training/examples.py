"""The forms in which callers may hand over labelled recordings."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from enginear.audio.recording import Source, as_recording
from enginear.datasets.example import Example
from enginear.datasets.finding import find_examples
from enginear.datasets.labels import usual_spellings
from enginear.errors import BadDataset

Data = str | os.PathLike[str] | Mapping[str, Iterable[Source]] | Iterable[Example]


def as_examples(
    data: Data, rate: float | None, channel: int | str | None, healthy: Collection[str] = ()
) -> list[Example]:
    if isinstance(data, str | os.PathLike):
        return find_examples(Path(data), rate_hz=rate, channel=channel, healthy=healthy)
    if isinstance(data, Mapping):
        examples = [x for label, sources in data.items() for x in _labelled(label, sources, rate, channel)]
    else:
        examples = list(data)
    if not examples:
        raise BadDataset("There are no recordings to train on. Give at least one.")
    if not all(isinstance(x, Example) and isinstance(x.label, str) and x.label.strip() for x in examples):
        raise BadDataset("Every recording needs a label in text. Give {'label': [recordings]}, or Examples.")
    spelling = usual_spellings(x.label for x in examples)
    return [x if x.label == spelling[x.label] else replace(x, label=spelling[x.label]) for x in examples]


def has_named_group(example: Example) -> bool:
    """Whether it was given a group, such as its unit. Otherwise its group is its own name or file."""
    source = example.recording.source
    is_own_file = isinstance(source, Path) and example.group == os.path.realpath(source)
    return not is_own_file and example.group != example.recording.name


def _labelled(
    label: str, sources: Iterable[Source], rate: float | None, channel: int | str | None
) -> list[Example]:
    if isinstance(sources, str | os.PathLike) or getattr(sources, "ndim", 0) == 1:
        raise BadDataset(f"{label!r} has one recording where a list belongs. Put it in brackets.")
    examples = []
    for number, source in enumerate(sources, start=1):
        recording = as_recording(source, rate=rate, channel=channel)
        if isinstance(recording.source, Path):
            examples.append(Example(recording, label, os.path.realpath(recording.source)))
        else:
            title = recording.title or f"'{label}' array {number}"
            examples.append(Example(replace(recording, title=title), label, title))
    if not examples:
        raise BadDataset(f"{label!r} has no recordings. Give it one, or leave it out.")
    return examples
