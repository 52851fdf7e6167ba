"""All that an evaluation found."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from enginear.evaluation.limits import LimitStudy
from enginear.evaluation.scores import Detection, NamingScores
from enginear.evaluation.splits import Split
from enginear.model.model import Model


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate`.

    Shares are from 0 to 1, or None if there is nothing to count.

    Attributes:
        naming: The scores of the recipes, the rival methods and the control. Empty for one condition.
        detection: The scores of the detectors, which were trained on the condition `healthy`.
        limits: What each limit would do on a test bench, for the first recipe's detector.
        labels: The trained conditions.
        notes: What limits these figures.
        model: The first recipe's model, if one was trained on all the data.

    >>> enginear.evaluate("recordings", recipes="paper", shots=2).as_dict()["protocol"]
    'shots'
    """

    protocol: Literal["cross-validation", "shots", "test"]
    shots: int | None
    labels: tuple[str, ...]
    splits: tuple[Split, ...]
    naming: tuple[NamingScores, ...]
    healthy: str | None
    detection_splits: tuple[Split, ...]
    detection: tuple[Detection, ...]
    limits: LimitStudy | None
    notes: tuple[str, ...]
    model: Model | None

    def as_dict(self) -> dict[str, Any]:
        """What `enginear evaluate --json` prints."""
        return {
            "protocol": self.protocol,
            "shots": self.shots,
            "labels": list(self.labels),
            "notes": list(self.notes),
            "naming": [_plain_scores(scores) for scores in self.naming],
            "healthy": self.healthy,
            "detection": [_plain_scores(scores) for scores in self.detection],
            "limits": self.limits and asdict(self.limits),
            "splits": [_plain_split(split) for split in self.splits],
            "detection_splits": [_plain_split(split) for split in self.detection_splits],
        }


def _plain_scores(scores: NamingScores | Detection) -> dict[str, Any]:
    trials = [
        {
            "path": trial.example.name,
            "truth": trial.example.label,
            "split": trial.split,
            **{key: getattr(trial.verdict, key) for key in ("status", "label", "confidence", "novelty")},
        }
        for trial in scores.trials
    ]
    return {**asdict(replace(scores, trials=())), "trials": trials}


def _plain_split(split: Split) -> dict[str, list[str]]:
    return {
        "train": [example.name for example in split.train],
        "test": [example.name for example in split.test],
    }
