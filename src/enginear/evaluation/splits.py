"""Divide examples into those to train on and those to test. A group is never on both sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from enginear.datasets.groups import assign_folds
from enginear.evaluation.grouping import GroupedExample, groups_of, labels_of

N_FOLDS = 5
N_DRAWS = 5


@dataclass(frozen=True)
class Split:
    train: tuple[GroupedExample, ...]
    test: tuple[GroupedExample, ...]


def make_splits(
    examples: Sequence[GroupedExample], *, tests: Sequence[GroupedExample] | None, shots: int | None
) -> list[Split]:
    """Cross-validation, unless `tests` or `shots` says otherwise. Empty where the examples are too few."""
    trainings = (
        _draws(examples, shots) if shots else [tuple(examples)] if tests is not None else _folds(examples)
    )
    splits = [Split(train, apart_from(train, examples if tests is None else tests)) for train in trainings]
    return [split for split in splits if split.test]


def apart_from(
    train: Sequence[GroupedExample], examples: Sequence[GroupedExample]
) -> tuple[GroupedExample, ...]:
    heard = groups_of(train)
    return tuple(example for example in examples if example.group not in heard)


def _by_group(examples: Sequence[GroupedExample]) -> list[list[GroupedExample]]:
    groups = defaultdict(list)
    for example in sorted(examples, key=lambda example: (example.rank, example.label)):
        groups[example.group].append(example)
    return list(groups.values())


def _folds(examples: Sequence[GroupedExample]) -> list[tuple[GroupedExample, ...]]:
    """What each fold trains on. If a condition has only one group, it stays in training where possible."""
    groups = sorted(
        _by_group(examples), key=lambda group: (-len(labels_of(group)), -len(group), group[0].label)
    )
    n_groups = Counter(label for group in groups for label in labels_of(group))
    shared = {group[0].group: [x for x in labels_of(group) if n_groups[x] > 1] for group in groups}
    folds = assign_folds({group: xs for group, xs in shared.items() if xs}, N_FOLDS, use_every_fold=True)
    return [
        tuple(example for example in examples if folds.get(example.group) != k)
        for k in sorted(set(folds.values()))
    ]


def _draws(examples: Sequence[GroupedExample], shots: int) -> list[tuple[GroupedExample, ...]]:
    """Up to `shots` examples of each condition, taken group by group so that others are left to test."""
    rng, groups = random.Random(0), _by_group(examples)
    draws: list[tuple[GroupedExample, ...]] = []
    for _ in range(20 * N_DRAWS):  # with little data, many draws are repeats
        rng.shuffle(groups)
        counts: Counter[str] = Counter()
        chosen = set()
        for example in (example for group in groups for example in group):
            if counts[example.label] < shots:
                counts[example.label] += 1
                chosen.add(example)
        if (draw := tuple(example for example in examples if example in chosen)) not in draws:
            draws.append(draw)
        if len(draws) == N_DRAWS:
            break
    return draws
