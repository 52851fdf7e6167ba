"""Recordings of one group stay on one side of every split, so that none is tested against itself."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping


def merge_groups(groups: Iterable[str], pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each group to its merged group, after the second of every pair has joined the first."""
    merged = {group: group for group in groups}
    for first, second in pairs:
        old, new = merged[second], merged[first]
        if old != new:
            merged = {group: new if into == old else into for group, into in merged.items()}
    return merged


def assign_folds(
    labels_by_group: Mapping[str, Collection[str]], n_folds: int, *, use_every_fold: bool = False
) -> dict[str, int]:
    """Spread each label's groups evenly over the folds, leaving every label some training data if possible.

    With few groups, only the first folds are used, to save training time, unless `use_every_fold` is set.
    """
    n_groups = Counter(label for labels in labels_by_group.values() for label in labels)
    filled: list[Counter[str]] = [Counter() for _ in range(n_folds)]
    folds = {}
    for group, labels in labels_by_group.items():
        costs = [
            (
                sum(counts[label] + 1 == n_groups[label] for label in labels),
                sum(counts[label] for label in labels),
                counts.total() * use_every_fold,
            )
            for counts in filled
        ]
        folds[group] = costs.index(min(costs))
        filled[folds[group]].update(labels)
    return folds
