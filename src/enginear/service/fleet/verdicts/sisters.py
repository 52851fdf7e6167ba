"""Update the model that a machine shares with its sisters, and load those that they share with it.

Nothing is trained for this. Each sister's own model is used, so a correction reaches all sisters at once.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from enginear.audio.recording import Recording
from enginear.diagnosis.sisters import Sister
from enginear.errors import BadModel
from enginear.features.feature_set import FeatureSet
from enginear.messages import Message
from enginear.model.model import Model
from enginear.model.sisters import as_sister, compare_with_sisters, telling_faults
from enginear.service.fleet.learning.teaching import labels_by_id, mark_withdrawn, trainable
from enginear.service.fleet.site import Site
from enginear.service.store import baselines, faults, lessons, models, points, recordings, summaries
from enginear.service.store.files import DataFolder
from enginear.service.store.judgements import Judgement, Opinion
from enginear.service.store.lessons import Lesson
from enginear.service.store.machines import Machine
from enginear.service.store.models import StoredModel
from enginear.service.store.points import Point
from enginear.service.store.rows import Db


@dataclass(frozen=True)
class Sisters:
    """The sisters whose models one machine uses."""

    stamp: str
    taught: Sequence[tuple[StoredModel, str, Sequence[str]]]  # each model, with its machine's name and faults

    @classmethod
    def read(cls, db: Db, machine: Machine, *, has_model: bool, by_id: bool) -> Self:
        consulted, taught = lessons.consulted(db, machine, has_model=has_model), []
        for lesson in consulted:
            if stored := models.find(db, lesson.point_id, lesson.version, by_id=by_id):
                names = [one if by_id else faults.name_of(db, one) for one in lesson.faults]
                taught.append((stored, lesson.machine_name, names))
        return cls(lessons.stamp(machine, consulted, has_model=has_model), taught)

    def load(self, folder: DataFolder, features: FeatureSet) -> list[tuple[Model, Sister]]:
        """Load the sisters' models, except those that are damaged or use other features."""
        loaded = []
        for stored, name, lent in self.taught:
            with suppress(BadModel):
                if (model := folder.model(stored)).features.hears_like(features):
                    loaded.append((model, as_sister(model, name, lent)))
        return loaded

    def added_to(self, model: Model, folder: DataFolder) -> Model:
        if not self.taught:
            return model
        sisters = [sister for _, sister in self.load(folder, model.features)]
        return replace(model, sisters=(*model.sisters, *sisters))


def follow_lessons(site: Site, db: Db, machine: Machine) -> None:
    """Call after any change to a machine. Its sisters are judged again in the background where it matters."""
    own = points.of_machine(db, machine.id) if machine.type_id and not machine.deleted_at else []
    before, after = lessons.of_machine(db, machine.id), [x for p in own if (x := _lesson(db, machine, p))]
    if before == after:
        return
    type_ids = {lesson.type_id for lesson in (*before, *after)}
    consulted = {one: lessons.chosen(db, one, machine.simulated, for_day_one=True) for one in type_ids}
    lessons.keep(db, machine, after)
    for type_id in type_ids:
        if lessons.chosen(db, type_id, machine.simulated, for_day_one=True) != consulted[type_id]:
            summaries.lapse_unless_ok(db, type_id)
    was, now = ({(one.type_id, fault) for one in some for fault in one.faults} for some in (before, after))
    for type_id, fault_id in was ^ now:
        for point_id, machine_id in recordings.points_that_named(db, type_id, fault_id):
            mark_withdrawn(db, point_id)
            summaries.lapse(db, machine_id)
    site.summaries_lapsed.set()


def _lesson(db: Db, machine: Machine, point: Point) -> Lesson | None:
    """The model that a machine shares. After a repair, the previous model is shared until there is a new one.

    A model that learnt a withdrawn label is not shared, except while its replacement is being trained.
    """
    replaced = (one.replaced_version for one in reversed(baselines.in_force(db, point.id)))
    version = point.model_version or next(filter(None, replaced), None)
    if (model := models.find(db, point.id, version, by_id=True)) is None:
        return None
    is_patient, labels = point.training_ticket is not None, labels_by_id(trainable(db, point))
    if models.is_withdrawn(model.trained_on, recordings.vouched_for(db, point.id)) and not is_patient:
        return None
    lent: dict[str, str | None] = {}
    for fault_id in filter(faults.is_id, telling_faults(model.summary, model.healthy_labels)):
        learnt = [one for one, label in model.trained_on.items() if label == fault_id]
        standing = [one for one in learnt if labels.get(one) == fault_id]
        if standing == learnt or (standing and is_patient):
            lent[fault_id] = standing[-1] if standing else None
    if point.sensor_id and not lent:  # a phone's first recording cannot be compared with a fixed microphone's
        return None
    return Lesson(point.id, machine.id, machine.name, str(machine.type_id), model.version, lent)


def by_sisters(judgement: Judgement, sound: Recording, loaded: Sequence[tuple[Model, Sister]]) -> Judgement:
    """Compare a usable sound with the sisters' models, for a machine that has no model of its own.

    The result is never an OK or an Alarm.
    """
    if not loaded:
        return judgement
    fault, is_alike = compare_with_sisters(sound, *zip(*loaded, strict=True))
    if fault is None:
        finding = Message("like-its-sisters") if is_alike else Message("unlike-its-sisters")
        verdict = replace(judgement.verdict, reason=Message("day-one"))
        opinion = Opinion("sisters", "unchecked", finding)
    else:
        reason = Message("day-one-fault", label=fault.label, sister=fault.sister)
        verdict = replace(judgement.verdict, label=fault.label, reason=reason)
        opinion = Opinion("sisters", "check", Message("like-sisters-fault", label=fault.label))
    return replace(judgement, verdict=verdict, opinions=(opinion,))


def warning_against_healthy(judgement: Judgement) -> Message | None:
    """Why a person must be asked before this sound is learnt as healthy."""
    if judgement.names_sisters_fault:
        return Message("may-be-faulty", finding=Message("like-sisters-fault", label=judgement.verdict.label))
    findings = [one.finding for one in judgement.opinions if one.state == "check" and one.finding]
    return Message("may-be-faulty", finding=findings[0]) if findings and not judgement.model_version else None
