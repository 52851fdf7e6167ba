"""The list of what to do today, taking and closing an action, and the summary of a month."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

from enginear.messages import Message
from enginear.service.errors import Conflict
from enginear.service.fleet.changes import changing
from enginear.service.fleet.machines.managing import Overview, overviews
from enginear.service.fleet.recordings.corrections import correct
from enginear.service.fleet.recordings.labels import Naming, usual_label
from enginear.service.fleet.site import Site
from enginear.service.store import actions, audit, machines, recordings
from enginear.service.store.actions import FoundFault, Outcome, StoredAction
from enginear.service.store.machines import Machine
from enginear.service.store.recordings import HEALTHY
from enginear.service.store.rows import Db
from enginear.service.store.summaries import ActionSummary


def to_do(site: Site) -> list[tuple[Overview, ActionSummary]]:
    """Most urgent first. Of equals, the larger change comes first, and then the older one."""
    machine_ids = site.read(actions.machines_with_one)
    found = [(one, one.summary.action) for one in overviews(site, machine_ids) if one.summary.action]
    return sorted(found, key=lambda pair: (-pair[1].points, -(pair[1].change or 0), pair[1].since))


def assign(site: Site, action_id: str, changes: Mapping[str, Any], *, by: str | None) -> None:
    """`changes` has any of `taken` and `work_order`."""
    with changing(site, site.read(actions.get, action_id).machine_id) as db:
        action = _unclosed(db, action_id)
        before = _assignment(action)
        if "work_order" in changes:
            actions.change(db, action.id, work_order=changes["work_order"])
        if changes.get("taken") is False:
            actions.change(db, action.id, taken_by=None, taken_at=None)
        elif changes.get("taken") and (action.taken_at is None or action.taken_by != by):
            actions.change(db, action.id, taken_by=by, taken_at=time.time())
        after = _assignment(actions.get(db, action_id))
        audit.note_difference(db, "action-changed", action.machine_id, before=before, after=after)


def _assignment(action: StoredAction) -> dict[str, object]:
    return {
        "taken": action.taken_at is not None,
        "taken_by": action.taken_by,
        "work_order": action.work_order,
    }


def close(
    site: Site, action_id: str, found: Naming | None, *, note: str, seen_id: str | None, by: str | None
) -> None:
    """What was found becomes the label of the latest recording that sounded wrong, and so teaches the model.

    `seen_id` is the recording that the person was shown.
    """
    with site.database.reading() as db:
        action = _unclosed(db, action_id)
        label = usual_label(db, found) if found else None
    if seen_id not in (None, action.recording_id):
        raise Conflict(Message("changed-meanwhile"))
    # Somebody who means "repaired" must not teach the model that the fault's sound is healthy.
    if label == HEALTHY and action.outcome == "fault":
        raise Conflict(Message("fault-was-confirmed"))
    if found and action.recording_id:
        correct(site, action.recording_id, {"label": found}, seen={}, by=by)
    with changing(site, action.machine_id) as db:
        unlabelled = None if action.recording_id else recordings.condition_for(db, action.machine_id, label)
        actions.change(
            db, _unclosed(db, action_id).id, closed_at=time.time(), closed_by=by, note=note, found=unlabelled
        )
        closing = {"found": label, "note": note, "work_order": action.work_order}
        audit.note(db, "action-closed", action.machine_id, action.recording_id, after=closing)


def _unclosed(db: Db, action_id: str) -> StoredAction:
    if (action := actions.get(db, action_id)).closed_at:
        raise Conflict(Message("action-closed"))
    return action


@dataclass(frozen=True)
class Month:
    is_simulated: bool
    n_machines: int
    uncovered: list[Machine]
    faults: list[tuple[Machine, FoundFault]]
    alarms: list[tuple[Machine, StoredAction]]

    @property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(alarm.outcome for _, alarm in self.alarms)

    @property
    def false_share(self) -> float | None:
        """The share of answered alarms that were false. Unanswered alarms are not counted."""
        n_answered = self.outcomes["false"] + self.outcomes["fault"]
        return self.outcomes["false"] / n_answered if n_answered else None


def month_of(site: Site, day: date, zone: tzinfo | None) -> Month:
    """Simulated machines count only where there are no others. A deleted machine's alarms still count."""
    first = datetime(day.year, day.month, 1, tzinfo=zone)
    span = {"start": first.timestamp(), "end": (first + timedelta(days=31)).replace(day=1).timestamp()}
    with site.database.reading() as db:
        present, deleted = machines.every(db), machines.deleted(db)
        covered, faults = actions.covered(db, **span), actions.found_faults(db, **span)
        alarms = actions.alarms(db, **span)
    is_simulated = bool(present) and all(machine.simulated for machine in present)
    counted = {one.id: one for one in (*present, *deleted) if one.simulated == is_simulated}
    present = [machine for machine in present if machine.id in counted]
    return Month(
        is_simulated,
        n_machines=len(present),
        uncovered=[machine for machine in present if machine.id not in covered],
        faults=[(counted[one.machine_id], one) for one in faults if one.machine_id in counted],
        alarms=[(counted[one.machine_id], one) for one in alarms if one.machine_id in counted],
    )
