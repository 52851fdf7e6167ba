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
from enginear.text import counted
from enginear.training.examples import has_named_group

_ENOUGH_GROUPS = 30  # with fewer, even a perfect score leaves room for one error in nine
_MOST_NAMED = 4


def too_small(
    examples: Sequence[GroupedExample], tests: Sequence[GroupedExample] | None, shots: int | None
) -> BadDataset:
    if tests is not None:
        return BadDataset(
            "Every test recording is in the training data too, is a copy of one that is, or shares its "
            "group. Give --test other recordings, or leave it out to cross-validate."
        )
    if shots:
        most = max(Counter(example.label for example in examples).values())
        return BadDataset(
            f"The data is too small for --shots {shots}: with {counted(most, 'recording')} of a condition "
            "at most, and each group kept on one side, none is left to test. Use fewer shots, or record more."
        )
    return BadDataset(
        "The data is too small to evaluate: no condition has two separate recordings or groups, one to train "
        "on and one to test. Copies count as one, and two parts of one recording would overrate any method. "
        "Record each condition again, or give other recordings with --test."
    )


def about_copies(copies: Sequence[tuple[Example, Example]]) -> Iterator[str]:
    if copies:
        pairs = _listed(f"{second.recording.name} repeats {first.recording.name}" for first, second in copies)
        yield f"Copies of one sound were kept on one side, and count as one in the intervals: {pairs}."


def about_splits(
    examples: Sequence[GroupedExample],
    tests: Sequence[GroupedExample] | None,
    splits: Sequence[Split],
    shots: int | None,
) -> Iterator[str]:
    tested = {example for split in splits for example in split.test}
    if tests is not None and (n_dropped := len(tests) - len(apart_from(examples, tests))):
        yield (
            f"Left out of the test: {counted(n_dropped, 'recording')} that the training data holds too, "
            "holds a copy of, or shares a group with."
        )
    if n_files := len({file for split in splits for file in _files(split.train) & _files(split.test)}):
        yield (
            f"Parts of the same file are on both sides ({counted(n_files, 'file')}), since they were given "
            "different groups. That makes every method look better."
        )
    if shots and (few := [x for x, n in Counter(example.label for example in examples).items() if n < shots]):
        yield f"There are fewer than {shots} recordings of {_quoted(few)} to train on."
    tried = {c.label for split in splits for c in split.test if c.label in labels_of(split.train)}
    if untested := labels_of(examples) - tried:
        cause = "There are too few recordings or groups" if tests is None else "There is no test recording"
        yield f"{cause} of {_quoted(untested)}, so the accuracy there is not known."
    if (n_groups := len(groups_of(tested))) < _ENOUGH_GROUPS:
        yield (
            f"The test is small: the number of independent recordings or groups is {n_groups}. Read the "
            "intervals, and do not rank methods whose intervals mostly overlap."
        )
    if tests is None and not any(has_named_group(example.original) for example in examples):
        yield (
            "No groups were given, so recordings of one machine or one visit may be on both sides. To "
            "measure a new machine, day or speed, name it in a manifest's 'group' column."
        )


def about_units(n_good: int, splits: Sequence[Split]) -> Iterator[str]:
    """`splits` are those of a test bench's detector."""
    if not any(has_named_group(example.original) for split in splits for example in split.train):
        return
    needed, fewest = METHOD.enough_units, min(len(groups_of(split.train)) for split in splits)
    if n_good < needed:
        yield Message("few-units", n=n_good, needed=needed)
    if fewest < min(needed, n_good):
        yield (
            f"Some splits trained on only {counted(fewest, 'good unit')}. A model of all {n_good} may pass "
            "more than these figures show, good and faulty. Record more units."
        )


def about_loudness(naming: Sequence[NamingScores], n_conditions: int) -> Iterator[str]:
    for scores in naming:
        if scores.kind == "control" and scores.accuracy and scores.accuracy.low > 1 / n_conditions:
            yield (
                f"Loudness alone gets {scores.accuracy.value:.0%}, where chance is {1 / n_conditions:.0%}. "
                "A method that uses the level, as the paper's features do, may be hearing only the gain or "
                "the distance."
            )


def _files(examples: Iterable[GroupedExample]) -> set[str]:
    return {file for example in examples if (file := file_of(example.original.recording))}


def _quoted(labels: Iterable[str]) -> str:
    return ", ".join(f"'{label}'" for label in sorted(labels))


def _listed(phrases: Iterable[str]) -> str:
    every = list(phrases)
    rest = f"; and {len(every) - _MOST_NAMED} more" if len(every) > _MOST_NAMED else ""
    return "; ".join(every[:_MOST_NAMED]) + rest
