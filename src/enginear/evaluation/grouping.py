"""Labelled recordings, grouped so that nothing can be tested against itself."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.datasets.groups import merge_groups
from enginear.datasets.labels import label_key
from enginear.training.extraction import ExampleFeatures
from enginear.training.holdout import find_copies


@dataclass(frozen=True, eq=False)
class GroupedExample(Example):
    """An example with its label spelt as in the training data, and a group that includes all its copies."""

    original: Example
    rank: int  # as ExampleFeatures.rank

    @property
    def name(self) -> str:
        recording = self.recording
        span = f" from {recording.start_s:g} s" if recording.start_s else ""
        return recording.name + span


def group_examples(
    examples: Sequence[Example], extracted: Mapping[Example, ExampleFeatures]
) -> tuple[list[GroupedExample], list[tuple[Example, Example]]]:
    """Group the examples, and also return the pairs that are copies. One without features is not compared."""
    owners = {id(features): example for example, features in extracted.items()}
    copies = [(owners[id(a)], owners[id(b)]) for a, b in find_copies(list(extracted.values()))]
    names = {label_key(example.group): example.group for example in reversed(examples)}
    pairs = [(label_key(a.group), label_key(b.group)) for a, b in [*copies, *_overlaps(examples)]]
    joined = merge_groups(names, pairs)

    spellings = {label_key(example.label): example.label for example in reversed(examples)}
    grouped = [
        GroupedExample(
            example.recording,
            spellings[label_key(example.label)],
            names[joined[label_key(example.group)]],
            example,
            extracted[example].rank if example in extracted else 0,
        )
        for example in examples
    ]
    return grouped, copies


def file_of(recording: Recording) -> str | None:
    return os.path.realpath(recording.source) if isinstance(recording.source, Path) else None


def groups_of(examples: Iterable[GroupedExample]) -> set[str]:
    return {example.group for example in examples}


def labels_of(examples: Iterable[GroupedExample]) -> set[str]:
    return {example.label for example in examples}


def _overlaps(examples: Sequence[Example]) -> Iterator[tuple[Example, Example]]:
    """Pairs that cover the same moment of one file, on whichever channel."""
    by_file = defaultdict(list)
    for example in examples:
        if file := file_of(example.recording):
            by_file[file].append(example)
    for alike in by_file.values():
        for first, second in combinations(alike, 2):
            a, b = first.recording, second.recording
            if max(a.start_s, b.start_s) < min(a.end_s or math.inf, b.end_s or math.inf):
                yield first, second
