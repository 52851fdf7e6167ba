"""A machine as a whole: how it is, what to do next, and changing or deleting it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from enginear.messages import Message
from enginear.service import limits
from enginear.service.errors import Conflict
from enginear.service.fleet.changes import changing, check_unchanged, refresh
from enginear.service.fleet.facts import Facts
from enginear.service.fleet.models import days_missing, renew_with_sensors
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import (
    DAY_S,
    WORST_FIRST,
    MachineState,
    awaited_take,
    due_at,
    machine_state,
    recording_state,
    ruling_opinion,
)
from enginear.service.fleet.takes import OF_CIRCUMSTANCE
from enginear.service.fleet.teaching import HEALTHY_NEEDED
from enginear.service.store import machines, models, recordings
from enginear.service.store.machines import Details, Machine
from enginear.service.store.recordings import StoredRecording
from enginear.service.store.schema import Db


@dataclass(frozen=True)
class Overview:
    machine: Machine
    facts: Facts
    current: MachineState
    due_at: float | None

    @property
    def last_recorded_at(self) -> float | None:
        newest = [*self.facts.newest, *(one for sensor in self.facts.sensors for one in sensor.own_newest)]
        return max((recording.recorded_at for recording in newest), default=None)

    @property
    def awaited_take(self) -> StoredRecording | None:
        return awaited_take(self.machine, self.facts.newest, self.current, now=time.time())

    @property
    def visit(self) -> StoredRecording | None:
        """The doubt that a recording made now is another take of."""
        decider = self.current.recording if self.current.state in ("alarm", "check") else None
        is_recent = decider and not decider.sensor_id and time.time() <= decider.recorded_at + limits.VISIT_S
        return self.awaited_take or (decider if is_recent else None)

    @property
    def is_due(self) -> bool:
        """Whether a round should take it in."""
        if self.current.by_sensor and self.current.state == "ok":
            return False
        wants_sound = self.current.state in ("retake", "unchecked") or (
            self.facts.model is None and self.facts.n_healthy < HEALTHY_NEEDED
        )
        return wants_sound or self.due_at is None or self.due_at <= time.time()

    @property
    def next_step(self) -> Message:
        state, recording = self.current.state, self.current.recording
        if self.current.by_sensor:
            return self.current.by_sensor
        if state == "alarm" and recording and recording.label:
            return Message("next-confirm-repair")
        if state == "alarm" or (recording and not recording.label and ruling_opinion(recording).finding):
            return Message("next-inspect")
        if self.awaited_take:
            return Message("next-second-take")
        if state == "check" and recording and self._has_had_its_takes(recording):
            return Message("next-inspect")
        if state == "check":
            return Message("next-record-again")
        if self.facts.model is None:
            if (n_missing := HEALTHY_NEEDED - self.facts.n_healthy) > 0:
                return Message("next-record-healthy", n=n_missing)
            return Message("next-wait") if self.machine.training_ticket else Message("next-record-another")
        if self.facts.model_is_withdrawn and self.machine.training_ticket:
            return Message("next-wait")
        if state != "ok":
            return Message("next-record-now")
        if n_days := days_missing(self.facts.model):
            return Message("next-more-days", n=n_days)
        return Message("next-each-round")

    def _has_had_its_takes(self, recording: StoredRecording) -> bool:
        """Whether it is a Check that stayed in a second take, or that no take made now could clear."""
        if recording_state(recording) != "check":
            return False
        return recording.take == "second" or (
            self.visit is not None and recording.latest.verdict.code not in OF_CIRCUMSTANCE
        )


def overview(site: Site, machine_id: str) -> Overview:
    with site.database.transaction() as db:
        return _overview(site, db, machines.get(db, machine_id))


def overviews(site: Site) -> list[Overview]:
    """Worst first; within a state, the one that has gone longest without a recording."""
    with site.database.transaction() as db:
        found = [_overview(site, db, machine) for machine in machines.every(db)]
    return sorted(found, key=lambda one: (WORST_FIRST.index(one.current.state), one.last_recorded_at or 0))


def _overview(site: Site, db: Db, machine: Machine) -> Overview:
    facts = site.facts(db, machine)
    current = machine_state(machine, facts.newest, facts.sensors, now=(now := time.time()))
    if current.by_sensor and current.state == "ok":  # which counts as a check, also on a phone out of reach
        return Overview(machine, facts, current, now + machine.interval_days * DAY_S)
    return Overview(machine, facts, current, due_at(machine, facts.newest))


def whole(db: Db, machine_id: str, *, deleted_too: bool = False) -> Machine:
    """Raises Conflict for a sensor's own baseline, which follows its machine."""
    if (machine := machines.get(db, machine_id, deleted_too=deleted_too)).parent_id:
        raise Conflict(Message("part-of-a-machine"))
    return machine


def describe(site: Site, machine_id: str, changes: Mapping[str, Any], *, seen: Mapping[str, Any]) -> None:
    """`seen` has the details that the sender started from. Only those that it changed are written."""
    with changing(site, machine_id) as db:
        stored = whole(db, machine_id).flat()
        new = {name: value for name, value in changes.items() if name not in seen or seen[name] != value}
        check_unchanged(stored, seen=seen, new=new)
        machines.describe(db, machine_id, Details.from_flat(**stored | new))


def delete(site: Site, machine_id: str, *, by: str | None) -> None:
    """It is only put aside, and `purge` removes it later."""
    with site.database.transaction() as db:
        machines.mark_deleted(db, whole(db, machine_id).id, at=time.time(), by=by)
        site.remembered.pop(machine_id, None)


def kept_until(machine: Machine) -> float:
    return (machine.deleted_at or 0) + limits.UNDELETE_DAYS * DAY_S


def undelete(site: Site, machine_id: str) -> None:
    with site.database.transaction() as db:
        if (machine := whole(db, machine_id, deleted_too=True)).deleted_at:
            machines.undelete(db, machine)
    refresh(site, machine_id)
    renew_with_sensors(site, machine_id)


def purge(site: Site, machine_id: str) -> None:
    """With its recordings and models, for good."""
    with site.database.transaction() as db:
        owners = [whole(db, machine_id, deleted_too=True), *machines.parts(db, machine_id)]
        sounds = [sound for owner in owners for sound in recordings.sounds(db, owner.id)]
        versions = [model for owner in owners for model in models.every(db, owner.id)]
        machines.remove(db, machine_id)
        site.remembered.pop(machine_id, None)
    site.folder.sounds.remove(*(sound.file for sound in sounds))
    site.folder.models.remove(*(model.file for model in versions))
