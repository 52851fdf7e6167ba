"""Actions, and the figures of the site summary.

There is one action for each period in which a machine is at Alarm or Check, with what people did about it.
"""

import secrets
from dataclasses import dataclass
from typing import Literal, NamedTuple

from enginear.messages import Message
from enginear.service.errors import NotFound
from enginear.service.store.rows import Db, first, insert, select, update

Urgency = Literal["now", "today", "this-week", "next-round"]
Outcome = Literal["fault", "false", "unanswered"]
_OF_ACTION = "FROM recordings WHERE action_id = actions.id"
# The outcome is read from the current labels, so that a corrected answer also corrects the site's figures.
_SELECT = f"""
    SELECT *, CASE
        WHEN found != 'healthy' OR EXISTS (SELECT 1 {_OF_ACTION} AND label != 'healthy') THEN 'fault'
        WHEN found = 'healthy' OR EXISTS (SELECT 1 {_OF_ACTION} AND coalesce(label, room_db) IS NOT NULL)
            THEN 'false'
        ELSE 'unanswered' END AS outcome,
        (SELECT id {_OF_ACTION} ORDER BY recorded_at DESC, received_at DESC LIMIT 1) AS recording_id
    FROM actions
"""


@dataclass(frozen=True, kw_only=True)
class StoredAction:
    id: str
    machine_id: str
    opened_at: float
    since: float  # when the trouble was first heard
    alarmed_at: float | None  # when it reached Alarm, unless a person's label caused that
    told_urgency: Urgency | None  # the highest urgency that has been announced
    taken_by: str | None
    taken_at: float | None
    work_order: str
    closed_by: str | None
    closed_at: float | None  # when a person closed it
    found: str | None  # "healthy" or a fault's id, where there was no recording to label
    note: str
    ended_at: float | None  # when the trouble ended, or a later action replaced this one
    outcome: Outcome
    recording_id: str | None  # the latest that sounded wrong

    @property
    def is_in_hand(self) -> bool:
        """Whether it is taken or has a work order.

        Then only a person ends it, since a fault may come and go.
        """
        return self.closed_at is None and (self.taken_at is not None or bool(self.work_order))


def _where(db: Db, condition: str, *values: object) -> list[StoredAction]:
    return select(db, StoredAction, f"{_SELECT} WHERE {condition}", *values)


def get(db: Db, action_id: str) -> StoredAction:
    if found := _where(db, "id = ?", action_id):
        return found[0]
    raise NotFound(Message("no-such-action"))


def latest(db: Db, machine_id: str) -> StoredAction | None:
    return first(_where(db, "machine_id = ? ORDER BY rowid DESC LIMIT 1", machine_id))


def add(db: Db, machine_id: str, *, now: float, since: float) -> StoredAction:
    row = {"id": (action_id := secrets.token_hex(6)), "machine_id": machine_id, "opened_at": now}
    insert(db, "actions", row | {"since": since, "work_order": "", "note": ""})
    return get(db, action_id)


def change(db: Db, action_id: str, **changes: object) -> None:
    update(db, "actions", action_id, changes)


def add_recording(db: Db, action_id: str, recording_id: str) -> None:
    update(db, "recordings", recording_id, {"action_id": action_id})


def has_alarmed(db: Db, machine_id: str, *, since: float) -> bool:
    query = "SELECT 1 FROM actions WHERE machine_id = ? AND alarmed_at >= ?"
    return db.execute(query, (machine_id, since)).fetchone() is not None


def machines_with_one(db: Db) -> list[str]:
    return [one for (one,) in db.execute("SELECT machine_id FROM actions WHERE ended_at IS NULL")]


def alarms(db: Db, *, start: float, end: float) -> list[StoredAction]:
    return _where(db, "alarmed_at >= ? AND alarmed_at < ? ORDER BY alarmed_at", start, end)


class FoundFault(NamedTuple):
    machine_id: str
    name: str
    at: float  # when it was first recorded in that time


def covered(db: Db, *, start: float, end: float) -> set[str]:
    """The machines with a new recording that a model or a person judged."""
    query = """
        SELECT id FROM machines WHERE EXISTS (
            SELECT 1 FROM recordings WHERE machine_id = machines.id AND recorded_at >= ? AND recorded_at < ?
            AND NOT repeated AND time_source != 'unknown' AND room_db IS NULL
            AND json_extract(latest, '$.verdict.state') != 'retake' AND coalesce(label, version) IS NOT NULL
        )
    """
    return {one for (one,) in db.execute(query, (start, end))}


def found_faults(db: Db, *, start: float, end: float) -> list[FoundFault]:
    """The faults that people confirmed, once for each machine, oldest first."""
    query = """
        SELECT faults.machine_id, name, min(at) FROM faults CROSS JOIN (
            SELECT label AS id, recorded_at AS at FROM recordings WHERE label GLOB 'fault-*'
            UNION ALL SELECT found, closed_at FROM actions WHERE found IS NOT NULL
        ) USING (id) WHERE at >= ? AND at < ? GROUP BY id ORDER BY min(at)
    """
    return [FoundFault(*row) for row in db.execute(query, (start, end))]
