"""Notes on what limits an evaluation, and errors for too little data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from enginear.datasets.example import Example
from enginear.errors import BadDataset
from enginear.evaluation.grouping import GroupedExample, file_of, groups_of, labels_of
from enginear.evaluation.scores import NamingScores
from enginear.evaluation.splits import Split, apart_from
from enginear.messages import Message
from enginear.method import METHOD
from enginear.text import first_few, quoted
from enginear.training.examples import has_named_group

_ENOUGH_GROUPS = 30  # with fewer, even a perfect score leaves room for one error in nine


def too_small(
    examples: Sequence[GroupedExample], tests: Sequence[GroupedExample] | None, shots: int | None
) -> BadDataset:
    if tests is not None:
        return BadDataset(Message("tests-all-trained"))
    if shots:
        most = max(Counter(example.label for example in examples).values())
        return BadDataset(Message("too-few-for-shots", shots=shots, n=most))
    return BadDataset(Message("too-few-to-evaluate"))


def about_copies(copies: Sequence[tuple[Example, Example]]) -> Iterator[str]:
    if copies:
        pairs = [f"{second.recording.name} repeats {first.recording.name}" for first, second in copies]
        yield Message("copies-kept-together", pairs=first_few(pairs, 4, "; "))


def about_splits(
    examples: Sequence[GroupedExample],
    tests: Sequence[GroupedExample] | None,
    splits: Sequence[Split],
    shots: int | None,
) -> Iterator[str]:
    tested = {example for split in splits for example in split.test}
    if tests is not None and (n_dropped := len(tests) - len(apart_from(examples, tests))):
        yield Message("tests-left-out", n=n_dropped)
    if n_files := len({file for split in splits for file in _files(split.train) & _files(split.test)}):
        yield Message("file-on-both-sides", n=n_files)
    if shots and (few := [x for x, n in Counter(example.label for example in examples).items() if n < shots]):
        yield Message("fewer-than-shots", shots=shots, labels=quoted(sorted(few)))
    tried = {c.label for split in splits for c in split.test if c.label in labels_of(split.train)}
    if untested := labels_of(examples) - tried:
        labels = quoted(sorted(untested))
        if tests is None:
            yield Message("too-few-to-test", labels=labels)
        else:
            yield Message("not-tested", labels=labels)
    if (n_groups := len(groups_of(tested))) < _ENOUGH_GROUPS:
        yield Message("small-test", n=n_groups)
    if tests is None and not any(has_named_group(example.original) for example in examples):
        yield Message("no-groups")


def about_units(n_good: int, splits: Sequence[Split]) -> Iterator[str]:
    """`splits` are those of a test bench's detector."""
    if not any(has_named_group(example.original) for split in splits for example in split.train):
        return
    needed, fewest = METHOD.enough_units, min(len(groups_of(split.train)) for split in splits)
    if n_good < needed:
        yield Message("few-units", n=n_good, needed=needed)
    if fewest < min(needed, n_good):
        yield Message("few-units-in-split", n=fewest, n_all=n_good)


def about_loudness(naming: Sequence[NamingScores], n_conditions: int) -> Iterator[str]:
    for scores in naming:
        if scores.kind == "control" and scores.accuracy and scores.accuracy.low > 1 / n_conditions:
            yield Message("loudness-suffices", accuracy=scores.accuracy.value, chance=1 / n_conditions)


def _files(examples: Iterable[GroupedExample]) -> set[str]:
    return {file for example in examples if (file := file_of(example.original.recording))}
