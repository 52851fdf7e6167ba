"""All that an evaluation found."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from enginear.evaluation.limits import LimitStudy
from enginear.evaluation.scores import Detection, NamingScores
from enginear.evaluation.splits import Split
from enginear.model.model import Model


@dataclass(frozen=True)
class Evaluation:
    protocol: Literal["cross-validation", "shots", "test"]
    shots: int | None
    labels: tuple[str, ...]  # those trained on
    splits: tuple[Split, ...]
    naming: tuple[
        NamingScores, ...
    ]  # the recipes, the rivals, then the control; empty for data of one condition
    healthy: str | None  # the condition that the detectors were trained on
    detection_splits: tuple[Split, ...]
    detection: tuple[Detection, ...]
    limits: LimitStudy | None  # of the first recipe's detector
    notes: tuple[str, ...]  # what limits these figures
    model: Model | None  # the first recipe's, where one model was trained on all the data

    def as_dict(self) -> dict[str, Any]:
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
