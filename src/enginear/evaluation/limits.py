"""What each limit would do on a test bench: the faults it passes and the good units it rejects."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev, variance
from typing import NamedTuple

from enginear.diagnosis.detector import recipe_limits
from enginear.diagnosis.verdict import Verdict
from enginear.evaluation.grouping import GroupedExample
from enginear.evaluation.methods import FittedModel
from enginear.evaluation.metrics import Outcome, Share, share
from enginear.evaluation.scores import Trial
from enginear.training.examples import has_named_group

LIMITS = 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.5, 2.0, 3.0
_WORTH_TRYING = 0.8  # limits below this share of a recording's distance cannot pass it, so are skipped


class Reach(NamedTuple):
    """One trial's distance, and the limit that passes it, on the scale of the limits."""

    distance: float | None
    passes_from: float  # the lowest of LIMITS that passes it, or infinity


@dataclass(frozen=True)
class AtLimit:
    limit: float | None  # None for the limits that training sets
    escapes: Share | None  # faulty, and OK
    false_rejects: Share | None  # healthy, and not OK
    unsteady: Share | None  # of units with several recordings, those that pass in only some of them


@dataclass(frozen=True)
class Repeatability:
    """Standard deviations of good units' distances, in the scale of the limits."""

    within_unit: float  # pooled over the units with several recordings
    between_units: float | None  # of those units' means
    n_units: int
    n_recordings: int


@dataclass(frozen=True)
class LimitStudy:
    rows: tuple[AtLimit, ...]  # the trained limits, and then each of LIMITS
    suggested: float | None  # None without rejects or enough good units, or if every limit has an escape
    repeatability: Repeatability | None  # None where no named good unit was tested twice


def reach_finder(fitted: FittedModel) -> Callable[[GroupedExample, Verdict], Reach]:
    """Judge again with each limit, because a verdict depends on more than the distance."""
    model = fitted.model
    scale = model.detectors[0].alarm / recipe_limits(model.recipe)[1]
    judges = {limit: replace(fitted, model=model.with_limit(limit)) for limit in LIMITS}

    def reach(example: GroupedExample, verdict: Verdict) -> Reach:
        distance = None if verdict.novelty is None else scale * verdict.novelty
        tried = (limit for limit in LIMITS if limit >= _WORTH_TRYING * (distance or 0))
        return Reach(distance, next((x for x in tried if judges[x](example).state == "ok"), math.inf))

    return reach


def study_limits(trials: Sequence[Trial], reaches: Sequence[Reach], *, has_enough_units: bool) -> LimitStudy:
    """Try each limit on the trials of models that were trained only on healthy sound."""
    repeats = _repeats(trials)

    def at_limit(limit: float | None, passed: Sequence[bool]) -> AtLimit:
        outcomes = list(zip(trials, passed, strict=True))
        return AtLimit(
            limit,
            share(Outcome(trial.example, ok) for trial, ok in outcomes if not trial.trained),
            share(Outcome(trial.example, not ok) for trial, ok in outcomes if trial.trained),
            share(Outcome(trials[own[0]].example, len({passed[n] for n in own}) > 1) for own in repeats),
        )

    trained = at_limit(None, [trial.verdict.state == "ok" for trial in trials])
    chosen = [at_limit(limit, [reach.passes_from <= limit for reach in reaches]) for limit in LIMITS]
    good = [own for own in repeats if trials[own[0]].trained]
    distances = [[x for n in own if (x := reaches[n].distance) is not None] for own in good]
    return LimitStudy(
        (trained, *chosen),
        _suggested(chosen) if has_enough_units else None,
        _repeatability([own for own in distances if len(own) > 1]),
    )


def _repeats(trials: Sequence[Trial]) -> list[list[int]]:
    """The numbers of the trials in which one model judged one named unit repeatedly, in one condition."""
    numbers = defaultdict(list)
    for number, trial in enumerate(trials):
        if has_named_group(trial.example.original):
            numbers[trial.split, trial.example.group, trial.example.label].append(number)
    return [own for own in numbers.values() if len(own) > 1]


def _suggested(rows: Sequence[AtLimit]) -> float | None:
    """The lowest limit with no escape and the fewest false rejects, or the next one if that is as good.

    It goes no higher, because the next fault may be milder than the known ones.
    """
    safe = {
        x.limit: x.false_rejects.value for x in rows if x.false_rejects and x.escapes and not x.escapes.value
    }
    best = [limit for limit, lost in safe.items() if lost == min(safe.values()) < 1]
    return best[:2][-1] if best else None


def _repeatability(by_unit: Sequence[Sequence[float]]) -> Repeatability | None:
    if not by_unit:
        return None
    within = math.sqrt(fmean([variance(own) for own in by_unit], [len(own) - 1 for own in by_unit]))
    between = stdev(map(fmean, by_unit)) if len(by_unit) > 1 else None
    return Repeatability(within, between, len(by_unit), sum(map(len, by_unit)))
