"""The outbox: alerts that wait for each output, or were given up.

Each is written together with its change.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.service.store.rows import (
    Db,
    first,
    insert,
    select,
    to_column,
)

WEBHOOK = "webhook"  # the name of that output
_OWED = "output = ? AND due_at IS NOT NULL"
_LIST = "(SELECT value FROM json_each(?))"
_ABANDONED = f"(due_at IS NULL OR output NOT IN {_LIST})"  # given up, or its output does not run


@dataclass(frozen=True, kw_only=True)
class StateChange:
    """It holds all its own data, because the machine or the recording may be deleted before it is sent."""

    id: str
    at: float
    since: float | None = None  # when it began, if known; a sensor may report it days later
    fault: str | None = None  # the name that a sensor gives its alarm
    machine_id: str
    machine_name: str
    simulated: bool
    state: str
    previous_state: str
    headline: Message
    # Of the recording that decides the state, where one does.
    recording_id: str | None = None
    label: str | None = None
    verdict: Verdict | None = None
    awaits_take: bool = False  # a Check that a second take may settle in a moment
    is_more_urgent: bool = False  # the state stays as it was
    # The remaining fields are for a work order.
    place: str = ""
    asset_id: str = ""
    machine_type: str = ""
    criticality: str = "normal"
    action_id: str | None = None
    urgency: str | None = None
    first_check: Message | None = None

    @property
    def is_sensor_trouble(self) -> bool:
        """Whether a sensor failed while the state, which was already not OK, stayed the same."""
        return self.state == self.previous_state and self.fault is None and not self.is_more_urgent


@dataclass(frozen=True)
class Delivery:
    output: str
    change: StateChange
    due_at: float | None  # None once it is given up
    n_attempts: int = 0
    last_error: Message | None = None
    position: int | None = None  # given when it is added


def add(db: Db, delivery: Delivery) -> None:
    """Add a delivery. Delayed ones for the same machine become due, since this one waits behind them."""
    change = delivery.change
    db.execute(
        f"UPDATE outbox SET due_at = min(due_at, ?) WHERE {_OWED} AND machine_id = ? AND n_attempts = 0",
        (change.at, delivery.output, change.machine_id),
    )
    insert(db, "outbox", vars(delivery) | {"machine_id": change.machine_id})


def _where(db: Db, condition: str, *values: object) -> list[Delivery]:
    return select(db, Delivery, f"SELECT * FROM outbox WHERE {condition}", *values)


def soonest(db: Db, output: str, *, but_machines: Sequence[str] = ()) -> Delivery | None:
    """The delivery that is due first.

    A machine's deliveries go in order, so the last has its present state.
    """
    firsts = f"SELECT min(position) FROM outbox WHERE {_OWED} GROUP BY machine_id"
    condition = f"position IN ({firsts}) AND machine_id NOT IN {_LIST} ORDER BY due_at LIMIT 1"
    return first(_where(db, condition, output, json.dumps(but_machines)))


def up_to_last_alarms(db: Db, output: str) -> list[Delivery]:
    """Each machine's waiting deliveries in order, up to and including its last alarm."""
    owed = _where(db, f"{_OWED} ORDER BY position", output)
    last = {one.change.machine_id: at for at, one in enumerate(owed) if one.change.state == "alarm"}
    return [one for at, one in enumerate(owed) if at <= last.get(one.change.machine_id, -1)]


def outputs(db: Db) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT output FROM outbox ORDER BY output")]


def share_out(db: Db, output: str, heirs: Sequence[str]) -> None:
    """Replace each waiting delivery of one output with a copy for each of several others."""
    for delivery in _where(db, f"{_OWED} ORDER BY position", output):
        remove(db, delivery)
        for heir in heirs:
            add(db, Delivery(heir, delivery.change, due_at=delivery.change.at))


def next_after(db: Db, delivery: Delivery) -> Delivery | None:
    """The next delivery for the same machine and the same output."""
    condition = f"{_OWED} AND machine_id = ? AND position > ? ORDER BY position LIMIT 1"
    return first(_where(db, condition, delivery.output, delivery.change.machine_id, delivery.position))


def machines_owed(db: Db, output: str) -> set[str]:
    query = f"SELECT DISTINCT machine_id FROM outbox WHERE {_OWED}"
    return {machine_id for (machine_id,) in db.execute(query, (output,))}


def put_off(db: Db, delivery: Delivery, *, until: float) -> None:
    db.execute("UPDATE outbox SET due_at = ? WHERE position = ?", (until, delivery.position))


def make_due(db: Db, output: str) -> None:
    """Make an output's waiting deliveries due now. Call it when the output is known to work again."""
    db.execute(f"UPDATE outbox SET due_at = 0 WHERE {_OWED} AND n_attempts > 0", (output,))


def note_failure(db: Db, delivery: Delivery, error: Message, *, due_at: float | None) -> None:
    db.execute(
        "UPDATE outbox SET due_at = ?, last_error = ?, n_attempts = n_attempts + 1 WHERE position = ?",
        (due_at, to_column(error), delivery.position),
    )


def remove(db: Db, delivery: Delivery) -> None:
    db.execute("DELETE FROM outbox WHERE position = ?", (delivery.position,))


def undelivered(db: Db, running: Collection[str]) -> list[Delivery]:
    """The deliveries that failed, wait behind one that did, or have no running output. Newest first."""
    held_up = "SELECT output, machine_id FROM outbox WHERE last_error IS NOT NULL AND due_at IS NOT NULL"
    condition = f"{_ABANDONED} OR (output, machine_id) IN ({held_up}) ORDER BY position DESC"
    found = _where(db, condition, json.dumps(list(running)))
    left_out = Message("output-left-out")
    return [one if one.output in running else replace(one, due_at=None, last_error=left_out) for one in found]


@dataclass(frozen=True)
class OutputBacklog:
    n_owed: int
    n_given_up: int
    last_error: Message | None  # of the newest one that is still tried


def backlog(db: Db, output: str) -> OutputBacklog:
    counts = "SELECT count(due_at), count(*) - count(due_at) FROM outbox WHERE output = ?"
    n_owed, n_given_up = db.execute(counts, (output,)).fetchone()
    failing = first(_where(db, f"{_OWED} AND last_error IS NOT NULL ORDER BY position DESC LIMIT 1", output))
    return OutputBacklog(n_owed, n_given_up, failing.last_error if failing else None)


def dismiss(db: Db, change_id: str, running: Collection[str]) -> bool:
    """Delete a delivery that is no longer being tried, and return whether there was one."""
    query = f"DELETE FROM outbox WHERE {_ABANDONED} AND json_extract(change, '$.id') = ?"
    return db.execute(query, (json.dumps(list(running)), change_id)).rowcount > 0


def dismiss_all(db: Db, output: str, running: Collection[str]) -> None:
    db.execute(f"DELETE FROM outbox WHERE {_ABANDONED} AND output = ?", (json.dumps(list(running)), output))


def told_before(db: Db, delivery: Delivery) -> str:
    """The last notification, if it is still valid.

    After missed changes, an old alarm must not count as this one.
    """
    change = delivery.change
    query = "SELECT told_state FROM notified WHERE output = ? AND machine_id = ? AND last_state = ?"
    row = db.execute(query, (delivery.output, change.machine_id, change.previous_state)).fetchone()
    return str(row["told_state"]) if row else change.previous_state


def remove_as_told(db: Db, delivery: Delivery, *, told: str) -> None:
    """Remove a delivery, and store the state that its receiver now knows, unless the machine is gone."""
    remove(db, delivery)
    db.execute(
        "INSERT OR REPLACE INTO notified SELECT ?, id, ?, ? FROM machines WHERE id = ?",
        (delivery.output, told, delivery.change.state, delivery.change.machine_id),
    )
