"""Lend one machine's faults to the others of its type, also to one that has no baseline yet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from enginear.audio.recording import Recording
from enginear.diagnosis.analyser import analyse
from enginear.diagnosis.scores import SisterMatch
from enginear.diagnosis.sisters import Sister, sister_fault
from enginear.errors import BadModel
from enginear.messages import Message
from enginear.model.model import Model
from enginear.model.summary import Summary

_MOST_MISTAKEN = 0.25  # of a sister's healthy recordings, held out, that were taken for the fault


class Likeness(NamedTuple):
    """The sisters' opinion on a machine that has no baseline. It is never an OK or an alarm."""

    fault: SisterMatch | None
    is_alike: bool  # it would raise no alarm on one of them


def telling_faults(summary: Summary, healthy_labels: Sequence[str]) -> tuple[str, ...]:
    """The faults that a model can tell from its healthy sound. Others would cause false alarms on sisters."""
    n_healthy = sum(one.n_recordings for one in summary.conditions if one.label in healthy_labels)
    mistaken = Counter[str]()
    for confusion in summary.confusions:
        mistaken[confusion.taken_for] += confusion.n_recordings * (confusion.label in healthy_labels)
    faults = (one.label for one in summary.conditions if one.label not in healthy_labels)
    return tuple(fault for fault in faults if n_healthy and mistaken[fault] <= _MOST_MISTAKEN * n_healthy)


def as_sister(model: Model, name: str, faults: Sequence[str]) -> Sister:
    return Sister(name, tuple(faults), model.labels, model.classifier, model.detectors, model.sharpness)


def with_sister(model: Model, sister: Model, name: str) -> Model:
    """`model`, able to name the sister's faults too. Raises BadModel where it could name none."""
    if not (model.healthy_labels and sister.healthy_labels):
        raise BadModel(Message("sister-needs-healthy", name=name))
    if not model.features.hears_like(sister.features):
        raise BadModel(Message("sister-hears-otherwise", name=name))
    telling = telling_faults(sister.summary, sister.healthy_labels)
    if not (faults := [fault for fault in telling if fault not in model.healthy_labels]):
        raise BadModel(Message("sister-without-faults", name=name))
    return replace(model, sisters=(*model.sisters, as_sister(sister, name, faults)), former_fingerprints=())


def compare_with_sisters(
    recording: Recording, models: Sequence[Model], sisters: Sequence[Sister]
) -> Likeness:
    """`models` are the sisters' own, and use the same features. Raises UnreadableSound."""
    with recording.open() as sound:
        analyses = [analysis._replace(samples=[]) for analysis in analyse(sound, models[0].features)]
    asked = replace(models[0], sisters=tuple(sisters)).score(analyses)
    scores = [window.scores for window in asked if window.scores]
    if scores and (fault := sister_fault(scores)):
        return Likeness(fault, is_alike=False)
    changes = (model.judge(model.score(analyses)).change for model in models)
    return Likeness(None, any(change is not None and change < 1 for change in changes))
