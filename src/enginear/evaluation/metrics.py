"""Shares and their intervals. The sample size is the number of groups, never of windows or repeats."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from enginear.evaluation.grouping import GroupedExample, groups_of

_Z = 1.959964  # for 95%
N_BINS = 5
PARTIAL_FALSE_ALARMS = 0.1  # as in the DCASE challenges


class Outcome(NamedTuple):
    example: GroupedExample
    value: float  # a bool, for a share


@dataclass(frozen=True)
class Share:
    value: float
    low: float  # the 95% interval
    high: float
    n_recordings: int
    n_groups: int


@dataclass(frozen=True)
class ConfidenceBin:
    confidence: float  # the mean of those in the bin
    right: float
    weight: float  # in recordings


def wilson(value: float, n: float) -> tuple[float, float]:
    """The Wilson score interval. Unlike the normal approximation, its width is not zero at 0% or 100%."""
    centre, scale = value + _Z**2 / (2 * n), 1 + _Z**2 / n
    reach = _Z * math.sqrt(max(0.0, value * (1 - value)) / n + _Z**2 / (4 * n**2))
    return max(0.0, min(value, (centre - reach) / scale)), min(1.0, max(value, (centre + reach) / scale))


def share(outcomes: Iterable[Outcome], *, by_condition: bool = False) -> Share | None:
    """The mean over recordings, or over conditions. None where there are no outcomes.

    A recording that was tested in several splits counts once. The interval assumes that a group's recordings
    are fully correlated, and uses Kish's effective sample size if the groups have unequal weights.
    """
    repeats = defaultdict(list)
    for example, value in outcomes:
        repeats[example].append(value)
    if not repeats:
        return None
    sizes = Counter(example.label for example in repeats)
    weights = {example: 1 / sizes[example.label] if by_condition else 1.0 for example in repeats}
    mean = fmean([fmean(values) for values in repeats.values()], list(weights.values()))
    of_group: dict[str, float] = defaultdict(float)
    for example, weight in weights.items():
        of_group[example.group] += weight
    n_effective = sum(of_group.values()) ** 2 / sum(weight**2 for weight in of_group.values())
    return Share(mean, *wilson(mean, n_effective), len(repeats), len(of_group))


def auc(splits: Iterable[tuple[Sequence[Outcome], Sequence[Outcome]]]) -> Share | None:
    """How often a faulty recording scores above a healthy one, from each split's (healthy, faulty) scores.

    Only scores from one model are compared. The interval uses the size of the smaller class, because an AUC's
    variance is at most that of a share of this size.
    """
    wins = n_pairs = 0.0
    healthy: set[GroupedExample] = set()
    faulty: set[GroupedExample] = set()
    for lows, highs in splits:
        if lows and highs:
            leads = np.subtract.outer([one.value for one in highs], [one.value for one in lows])
            wins, n_pairs = wins + float((np.sign(leads) + 1).sum()) / 2, n_pairs + leads.size
            healthy.update(one.example for one in lows)
            faulty.update(one.example for one in highs)
    if not n_pairs:
        return None
    interval = wilson(wins / n_pairs, min(len(groups_of(healthy)), len(groups_of(faulty))))
    return Share(wins / n_pairs, *interval, len(healthy | faulty), len(groups_of(healthy | faulty)))


def partial_auc(splits: Iterable[tuple[Sequence[Outcome], Sequence[Outcome]]]) -> float | None:
    """The AUC up to PARTIAL_FALSE_ALARMS, scaled as in DCASE, so that chance is 0.5 and the best is 1.

    The splits are pooled, because one split may have too few healthy recordings to show rare false alarms.
    """
    pairs = [(lows, highs) for lows, highs in splits if lows and highs]
    scored = [(is_faulty, one.value) for pair in pairs for is_faulty in (0, 1) for one in pair[is_faulty]]
    return float(roc_auc_score(*zip(*scored, strict=True), max_fpr=PARTIAL_FALSE_ALARMS)) if scored else None


def confidence_bins(claims: Sequence[tuple[GroupedExample, float, bool]]) -> tuple[ConfidenceBin, ...]:
    """Sort each verdict's (example, confidence, whether it was right) into bins of equal width."""
    n_repeats = Counter(example for example, _, _ in claims)
    bins = defaultdict(list)
    for example, confidence, right in claims:
        bins[min(int(confidence * N_BINS), N_BINS - 1)].append((confidence, right, 1 / n_repeats[example]))
    columns = (zip(*bins[index], strict=True) for index in sorted(bins))
    return tuple(ConfidenceBin(fmean(c, w), fmean(r, w), math.fsum(w)) for c, r, w in columns)


def calibration_error(bins: Sequence[ConfidenceBin]) -> float | None:
    """The mean gap between the confidence that was claimed and the share that was right."""
    return fmean([abs(b.confidence - b.right) for b in bins], [b.weight for b in bins]) if bins else None
