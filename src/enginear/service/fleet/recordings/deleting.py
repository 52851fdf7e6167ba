"""Delete a recording, and bring it back."""

import time
from contextlib import suppress

from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.fleet.changes import changing
from enginear.service.fleet.learning.teaching import follow_labels, mark_withdrawn
from enginear.service.fleet.recordings.corrections import editing, taking_away
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_machines import DAY_S
from enginear.service.fleet.states.of_recordings import recording_state
from enginear.service.store import audit, deleted_recordings, machines, recordings


def kept_until(deleted_at: float | None) -> float:
    return (deleted_at or 0) + limits.UNDELETE_DAYS * DAY_S


def delete(site: Site, recording_id: str, *, keep_model: bool = False) -> None:
    """Mark it as deleted. `purge` removes it later."""
    with editing(site, recording_id, keep_model=keep_model) as (db, recording):
        state, by = recording_state(recording), audit.acting.get().name
        was = {"recorded_at": iso_time(recording.recorded_at), "state": state, "label": recording.label}
        audit.note(db, "recording-deleted", recording.machine_id, recording.id, before=was)
        with taking_away(site, db, recording.machine_id, is_moved=False):
            deleted_recordings.put_aside(db, recording.id, state, at=time.time(), by=by)
            if recording.label:
                follow_labels(db, recording.point_id)


def undelete(site: Site, recording_id: str) -> None:
    with changing(site, machine_id := site.read(deleted_recordings.get, recording_id).machine_id) as db:
        deleted_recordings.bring_back(db, deleted := deleted_recordings.get(db, recording_id))
        audit.note(db, "recording-restored", machine_id, recording_id)
        if (removal := machines.get(db, machine_id).cleared_by_removal) and removal.state == deleted.state:
            machines.change(db, machine_id, cleared_by_removal=None)
        if recordings.get(db, recording_id).label:
            follow_labels(db, deleted.point_id)
        else:
            mark_withdrawn(db, deleted.point_id, only=recording_id)


def purge(site: Site, recording_id: str, *, keep_model: bool = False) -> None:
    """Remove it and its file permanently. It may already be marked as deleted."""
    with suppress(NotFound):
        delete(site, recording_id, keep_model=keep_model)
    purge_deleted(site, recording_id)


def purge_deleted(site: Site, recording_id: str) -> None:
    with site.database.transaction() as db:
        audit.note(db, "recording-purged", deleted_recordings.get(db, recording_id).machine_id, recording_id)
        deleted_recordings.remove(db, recording_id)
    site.remove_discarded()
