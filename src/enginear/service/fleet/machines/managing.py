"""Get a machine's overview, and add, change or delete a machine."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from enginear.service.fleet.changes import changing, check_unchanged, refresh, settle
from enginear.service.fleet.learning.models import renew_models_of
from enginear.service.fleet.learning.teaching import mark_withdrawn
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import DAY_S
from enginear.service.fleet.states.of_recordings import WORST_FIRST
from enginear.service.fleet.states.summarising import summarise
from enginear.service.fleet.verdicts.sisters import follow_lessons
from enginear.service.store import audit, machines, points, summaries
from enginear.service.store.machines import Details, Machine
from enginear.service.store.rows import Db
from enginear.service.store.summaries import MachineSummary, PointSummary


@dataclass(frozen=True)
class Overview:
    machine: Machine
    summary: MachineSummary

    def point(self, point_id: str | None = None) -> PointSummary:
        """A listening point's summary, by default that of the phones."""
        return next(one for one in self.summary.points if one.id == (point_id or self.machine.id))

    @property
    def due_at(self) -> float | None:
        """When the next check is due. It is None, and due at once, until there is a usable recording."""
        if self.summary.is_watched:  # a sensor's OK counts as a check, even on a phone that is offline
            return time.time() + self.machine.interval_days * DAY_S
        return self.summary.due_at

    @property
    def is_due(self) -> bool:
        """Whether a round should include it."""
        is_late = self.due_at is None or self.due_at <= time.time()
        return not self.summary.is_watched and (self.summary.wants_sound or is_late)


def overview(site: Site, point_id: str) -> Overview:
    """The overview of the machine that has this point. A machine's id is that of its phones' point."""
    with site.database.reading() as db:
        machine = machines.get(db, points.get(db, point_id).machine_id)
        return _overview(site, db, machine, summaries.current(db, [machine.id], now=time.time()))


def overviews(site: Site, machine_ids: Sequence[str] | None = None) -> list[Overview]:
    """Worst first; within a state, the one that has gone longest without a recording."""
    with site.database.reading() as db:
        stored = summaries.current(db, machine_ids, now=time.time())
        wanted = machines.every(db) if machine_ids is None else machines.among(db, machine_ids)
        found = [_overview(site, db, machine, stored) for machine in wanted]
    return sorted(found, key=lambda o: (WORST_FIRST.index(o.summary.state), o.summary.last_recorded_at or 0))


def _overview(site: Site, db: Db, machine: Machine, stored: Mapping[str, MachineSummary]) -> Overview:
    """An expired summary is derived here, so that an OK expires even if the database cannot be written."""
    if machine.id in stored:
        return Overview(machine, stored[machine.id])
    facts = Facts.read(db, machine.id, serving_since=site.started_at)
    return Overview(machine, summarise(db, facts, now=time.time()))


def add(site: Site, details: Details, *, simulated: bool = False) -> str:
    """Add a machine, and return its id."""
    with site.database.transaction() as db:
        machine_id = machines.create(db, details, simulated=simulated).id
        settle(site, db, machine_id)
    return machine_id


def describe(site: Site, machine_id: str, changes: Mapping[str, Any], *, seen: Mapping[str, Any]) -> None:
    """Change a machine. Only the details that differ from the sender's `seen` values are written."""
    with changing(site, machine_id) as db:
        stored = machines.get(db, machine_id).flat()
        new = {name: value for name, value in changes.items() if name not in seen or seen[name] != value}
        check_unchanged(stored, seen=seen, new=new)
        machines.describe(db, machine_id, Details.from_flat(**stored | new))
        follow_type(db, machine_id)


def follow_type(db: Db, machine_id: str) -> None:
    """Update a machine after its type changed, since its verdicts may name faults of its former sisters."""
    for point in points.of_machine(db, machine_id):
        mark_withdrawn(db, point.id)


def delete(site: Site, machine_id: str, *, by: str | None) -> None:
    """Mark it as deleted. `purge` removes it later."""
    with site.database.transaction() as db:
        state = machines.get(db, machine_id).announced_state
        audit.note(db, "machine-deleted", machine_id, before={"state": state})
        machines.change(db, machine_id, deleted_at=time.time(), deleted_by=by)
        follow_lessons(site, db, machines.get(db, machine_id, deleted_too=True))


def undelete(site: Site, machine_id: str) -> None:
    with site.database.transaction() as db:
        if (machine := machines.get(db, machine_id, deleted_too=True)).deleted_at:
            machines.undelete(db, machine)
            audit.note(db, "machine-restored", machine_id)
            follow_type(db, machine_id)
    refresh(site, machine_id)
    renew_models_of(site, machine_id)


def purge(site: Site, machine_id: str) -> None:
    """Remove it permanently, with its recordings and models."""
    with site.database.transaction() as db:
        machine = machines.get(db, machine_id, deleted_too=True)
        audit.note(db, "machine-purged", machine_id, before={"state": machine.announced_state})
        follow_lessons(site, db, replace(machine, deleted_at=time.time()))
        machines.remove(db, machine_id)
    site.remove_discarded()
