"""The list of what to do today, and what people do with an action: take it, and close it."""

import time
from collections.abc import Mapping
from typing import Any

from enginear.messages import Message
from enginear.service.errors import Conflict
from enginear.service.fleet.changes import changing
from enginear.service.fleet.machines.managing import Overview, overviews
from enginear.service.fleet.recordings.corrections import correct
from enginear.service.fleet.recordings.labels import Naming, usual_label
from enginear.service.fleet.site import Site
from enginear.service.store import actions, audit, recordings
from enginear.service.store.actions import StoredAction
from enginear.service.store.recordings import HEALTHY
from enginear.service.store.schema import Db
from enginear.service.store.summaries import ActionSummary


def to_do(site: Site) -> list[tuple[Overview, ActionSummary]]:
    """Most urgent first. Of equals, the larger change comes first, and then the older one."""
    with site.database.reading() as db:
        machine_ids = actions.machines_with_one(db)
    found = [(one, one.summary.action) for one in overviews(site, machine_ids) if one.summary.action]
    return sorted(found, key=lambda pair: (-pair[1].points, -(pair[1].change or 0), pair[1].since))


def stored(site: Site, action_id: str) -> StoredAction:
    with site.database.reading() as db:
        return actions.get(db, action_id)


def assign(site: Site, action_id: str, changes: Mapping[str, Any], *, by: str | None) -> None:
    """`changes` has any of `taken` and `work_order`."""
    with changing(site, stored(site, action_id).machine_id) as db:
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
