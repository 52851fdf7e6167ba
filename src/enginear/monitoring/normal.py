"""Which conditions are normal, and whether a model can follow a stream at all."""

from collections.abc import Iterable

from enginear.datasets.labels import find_label
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadModel
from enginear.messages import Message
from enginear.model.model import Model

Expect = str | Iterable[str] | None


def check_continuous(model: Model) -> None:
    if model.recipe.sound.events:
        raise BadModel(Message("events-model"))


def trained_level_db(model: Model) -> float:
    """The level of the quietest condition."""
    return min(condition.level_db for condition in model.summary.conditions)


def normal_labels(model: Model, expect: Expect = None) -> tuple[str, ...]:
    """The labels that were asked for, or else the model's healthy ones."""
    asked = [expect] if isinstance(expect, str) else list(expect or ())
    if not asked:
        return model.healthy_labels
    return tuple(dict.fromkeys(find_label(label, model.all_labels, option="--expect") for label in asked))


def is_normal(verdict: Verdict, normal: tuple[str, ...]) -> bool:
    return verdict.status == "match" and verdict.label in normal


def is_abnormal(verdict: Verdict, normal: tuple[str, ...]) -> bool:
    if verdict.status == "match" and normal:
        return verdict.label not in normal
    return verdict.state == "alarm"
