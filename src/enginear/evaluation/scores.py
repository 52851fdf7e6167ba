"""Score one method's verdicts, as a classifier or as a detector that was trained only on healthy sound."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from enginear.diagnosis.verdict import Status, Verdict
from enginear.evaluation.grouping import GroupedExample
from enginear.evaluation.methods import ComparedMethod, Kind
from enginear.evaluation.metrics import (
    ConfidenceBin,
    Outcome,
    Share,
    auc,
    calibration_error,
    confidence_bins,
    partial_auc,
    share,
)


@dataclass(frozen=True)
class Trial:
    example: GroupedExample
    split: int
    trained: bool  # whether this split's model knows the example's label
    verdict: Verdict

    @property
    def right(self) -> bool:
        return self.verdict.best_guess == self.example.label


@dataclass(frozen=True)
class Mistake:
    label: str
    taken_for: str | None  # None where there was no guess
    n_recordings: float  # a recording tested in several splits is shared among its guesses


@dataclass(frozen=True)
class NamingScores:
    """A method's scores as a classifier. Only `fooled` counts conditions that it was not trained on."""

    method: str
    kind: Kind
    accuracy: Share | None  # of the best guess whatever its status, averaged over conditions
    conditions: dict[str, Share]
    confusions: tuple[Mistake, ...]
    answered: Share | None  # said "match"
    right_when_answered: Share | None
    confidence_bins: tuple[ConfidenceBin, ...]
    calibration_error: float | None
    fooled: Share | None  # said "match" of a condition that it was never trained on
    trials: tuple[Trial, ...]


@dataclass(frozen=True)
class Detection:
    """A method's scores as a detector. The loudness control has no alarm limit, so it has only the AUCs."""

    method: str
    kind: Kind
    auc: Share | None
    partial_auc: float | None
    false_alarms: Share | None  # healthy, and "unknown"
    passed_healthy: Share | None  # healthy, and "match"
    caught: Share | None  # faulty, and "unknown"
    passed_faulty: Share | None  # faulty, and "match": the worst error
    caught_by_condition: dict[str, Share]
    trials: tuple[Trial, ...]


def score_naming(method: ComparedMethod, trials: Sequence[Trial]) -> NamingScores:
    known = [trial for trial in trials if trial.trained]
    guesses = [Outcome(trial.example, trial.right) for trial in known]
    bins = confidence_bins(
        [(t.example, t.verdict.confidence, t.right) for t in known if t.verdict.confidence is not None]
    )
    return NamingScores(
        method.name,
        method.kind,
        accuracy=share(guesses, by_condition=True),
        conditions=_by_condition(guesses),
        confusions=_confusions(known),
        answered=share(_saying("match", known)),
        right_when_answered=share(Outcome(t.example, t.right) for t in known if t.verdict.status == "match"),
        confidence_bins=bins,
        calibration_error=calibration_error(bins),
        fooled=share(_saying("match", [trial for trial in trials if not trial.trained])),
        trials=tuple(trials),
    )


def score_detection(method: ComparedMethod, trials: Sequence[Trial]) -> Detection:
    novelties: dict[int, tuple[list[Outcome], list[Outcome]]] = defaultdict(lambda: ([], []))
    for trial in trials:
        if trial.verdict.novelty is not None:
            novelties[trial.split][not trial.trained].append(Outcome(trial.example, trial.verdict.novelty))
    decided = trials if method.kind == "hmm" else []
    healthy, faulty = [t for t in decided if t.trained], [t for t in decided if not t.trained]
    return Detection(
        method.name,
        method.kind,
        auc=auc(novelties.values()),
        partial_auc=partial_auc(novelties.values()),
        false_alarms=share(_saying("unknown", healthy)),
        passed_healthy=share(_saying("match", healthy)),
        caught=share(_saying("unknown", faulty)),
        passed_faulty=share(_saying("match", faulty)),
        caught_by_condition=_by_condition(_saying("unknown", faulty)),
        trials=tuple(trials),
    )


def _saying(status: Status, trials: Iterable[Trial]) -> list[Outcome]:
    return [Outcome(trial.example, trial.verdict.status == status) for trial in trials]


def _by_condition(outcomes: Sequence[Outcome]) -> dict[str, Share]:
    labels = sorted({example.label for example, _ in outcomes})
    shares = {label: share(one for one in outcomes if one.example.label == label) for label in labels}
    return {label: found for label, found in shares.items() if found}


def _confusions(trials: Sequence[Trial]) -> tuple[Mistake, ...]:
    n_repeats = Counter(trial.example for trial in trials)
    cells: dict[tuple[str, str | None], float] = defaultdict(float)
    for trial in trials:
        cells[trial.example.label, trial.verdict.best_guess] += 1 / n_repeats[trial.example]
    return tuple(Mistake(label, guess, round(n, 6)) for (label, guess), n in cells.items())
