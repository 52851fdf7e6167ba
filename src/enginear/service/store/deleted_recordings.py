"""Recordings that people deleted. They affect nothing, and can be brought back for some days."""

import json
from dataclasses import dataclass

from enginear.messages import Message
from enginear.service.errors import Conflict, NotFound
from enginear.service.store import machines, recordings
from enginear.service.store.judgements import RecordingState
from enginear.service.store.rows import Db, insert, select, update

_SELECT = """
    SELECT *, json_extract(columns, '$.recorded_at') AS recorded_at,
        json_extract(columns, '$.point_id') AS point_id FROM deleted_recordings
"""
# These follow from the machine's other recordings, which may have changed meanwhile.
_DERIVED = {"take": None, "other_take_id": None, "stage": None, "wear": None, "measured_with": ""}


@dataclass(frozen=True)
class DeletedSound:
    id: str
    machine_id: str
    deleted_at: float
    deleted_by: str | None
    state: RecordingState  # at the time of deletion
    recorded_at: float
    point_id: str


def put_aside(db: Db, recording_id: str, state: RecordingState, *, at: float, by: str | None) -> None:
    names = ", ".join(name for (name,) in db.execute("SELECT name FROM pragma_table_info('recordings')"))
    row = dict(db.execute(f"SELECT {names} FROM recordings WHERE id = ?", (recording_id,)).fetchone())
    remove(db, recording_id)  # a phone may have sent it again after an earlier deletion
    kept = {name: row[name] for name in ("id", "machine_id", "file", "sha256")}
    deletion = {"deleted_at": at, "deleted_by": by, "state": state, "columns": row}
    insert(db, "deleted_recordings", kept | deletion)
    recordings.remove(db, recording_id)


def bring_back(db: Db, deleted: DeletedSound) -> None:
    if recordings.find(db, deleted.id):
        raise Conflict(Message("sent-again-since"))
    (columns,) = db.execute("SELECT columns FROM deleted_recordings WHERE id = ?", (deleted.id,)).fetchone()
    insert(db, "recordings", json.loads(columns) | _DERIVED)
    update(db, "deleted_recordings", deleted.id, {"file": None})  # so that its file is not discarded
    remove(db, deleted.id)
    machines.note_change(db, deleted.machine_id, since=deleted.recorded_at)


def remove(db: Db, recording_id: str) -> None:
    db.execute("DELETE FROM deleted_recordings WHERE id = ?", (recording_id,))


def get(db: Db, recording_id: str) -> DeletedSound:
    if found := select(db, DeletedSound, f"{_SELECT} WHERE id = ?", recording_id):
        return found[0]
    raise NotFound(Message("no-such-recording"))


def every(db: Db) -> list[DeletedSound]:
    """The latest deleted first."""
    return select(db, DeletedSound, f"{_SELECT} ORDER BY deleted_at DESC")
