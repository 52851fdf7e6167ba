"""The outbox: alerts that wait for each output, or were given up.

Each is written together with its change.
"""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message, from_stored, to_stored
from enginear.service.store.machines import Machine
from enginear.service.store.schema import (
    Db,
    insert,
    read_message,
    verdict_from_stored,
    verdict_to_stored,
    write_message,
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


def naming(machine: Machine) -> dict[str, Any]:
    """The fields of a StateChange that say which machine it is."""
    return {
        "machine_id": machine.id,
        "machine_name": machine.name,
        "simulated": bool(machine.simulated),
        "place": machine.place,
        "asset_id": machine.asset_id,
        "machine_type": machine.type,
        "criticality": machine.criticality,
    }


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
    stored = vars(change) | {
        "headline": to_stored(change.headline),
        "first_check": to_stored(change.first_check),
        "verdict": change.verdict and verdict_to_stored(change.verdict),
    }
    written = {"change": json.dumps(stored), "last_error": write_message(delivery.last_error)}
    insert(db, "outbox", vars(delivery) | written | {"machine_id": change.machine_id})


def _delivery(row: sqlite3.Row) -> Delivery:
    stored = json.loads(row["change"])
    verdict = stored["verdict"] and verdict_from_stored(stored["verdict"])
    messages = {name: from_stored(stored.get(name)) for name in ("headline", "first_check")}
    change = StateChange(**stored | messages | {"verdict": verdict})
    last_error = read_message(row["last_error"])
    return Delivery(row["output"], change, row["due_at"], row["n_attempts"], last_error, row["position"])


def soonest(db: Db, output: str, *, but_machines: Sequence[str] = ()) -> Delivery | None:
    """The delivery that is due first.

    A machine's deliveries go in order, so the last has its present state.
    """
    firsts = f"SELECT min(position) FROM outbox WHERE {_OWED} GROUP BY machine_id"
    query = f"SELECT * FROM outbox WHERE position IN ({firsts}) AND machine_id NOT IN {_LIST} ORDER BY due_at"
    row = db.execute(f"{query} LIMIT 1", (output, json.dumps(but_machines))).fetchone()
    return _delivery(row) if row else None


def up_to_last_alarms(db: Db, output: str) -> list[Delivery]:
    """Each machine's waiting deliveries in order, up to and including its last alarm."""
    query = f"SELECT * FROM outbox WHERE {_OWED} ORDER BY position"
    owed = list(map(_delivery, db.execute(query, (output,))))
    last = {one.change.machine_id: at for at, one in enumerate(owed) if one.change.state == "alarm"}
    return [one for at, one in enumerate(owed) if at <= last.get(one.change.machine_id, -1)]


def outputs(db: Db) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT output FROM outbox ORDER BY output")]


def share_out(db: Db, output: str, heirs: Sequence[str]) -> None:
    """Replace each waiting delivery of one output with a copy for each of several others."""
    query = f"SELECT * FROM outbox WHERE {_OWED} ORDER BY position"
    for delivery in list(map(_delivery, db.execute(query, (output,)))):
        remove(db, delivery)
        for heir in heirs:
            add(db, Delivery(heir, delivery.change, due_at=delivery.change.at))


def next_after(db: Db, delivery: Delivery) -> Delivery | None:
    """The next delivery for the same machine and the same output."""
    query = f"SELECT * FROM outbox WHERE {_OWED} AND machine_id = ? AND position > ? ORDER BY position"
    row = db.execute(query, (delivery.output, delivery.change.machine_id, delivery.position)).fetchone()
    return _delivery(row) if row else None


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
        (due_at, write_message(error), delivery.position),
    )


def remove(db: Db, delivery: Delivery) -> None:
    db.execute("DELETE FROM outbox WHERE position = ?", (delivery.position,))


def undelivered(db: Db, running: Collection[str]) -> list[Delivery]:
    """The deliveries that failed, wait behind one that did, or have no running output. Newest first."""
    held_up = "SELECT output, machine_id FROM outbox WHERE last_error IS NOT NULL AND due_at IS NOT NULL"
    query = f"SELECT * FROM outbox WHERE {_ABANDONED} OR (output, machine_id) IN ({held_up})"
    found = map(_delivery, db.execute(f"{query} ORDER BY position DESC", (json.dumps(list(running)),)))
    left_out = Message("output-left-out")
    return [one if one.output in running else replace(one, due_at=None, last_error=left_out) for one in found]


@dataclass(frozen=True)
class OutputBacklog:
    n_owed: int
    n_given_up: int
    last_error: Message | None  # of the newest one that is still tried


def backlog(db: Db, output: str) -> OutputBacklog:
    counts = "SELECT count(due_at), count(*) - count(due_at) FROM outbox WHERE output = ?"
    errors = f"SELECT last_error FROM outbox WHERE {_OWED} AND last_error IS NOT NULL ORDER BY position DESC"
    n_owed, n_given_up = db.execute(counts, (output,)).fetchone()
    failing = db.execute(errors, (output,)).fetchone()
    return OutputBacklog(n_owed, n_given_up, read_message(failing and failing["last_error"]))


def dismiss(db: Db, change_id: str, running: Collection[str]) -> bool:
    """Delete a delivery that is no longer being tried, and return whether there was one."""
    query = f"DELETE FROM outbox WHERE {_ABANDONED} AND json_extract(change, '$.id') = ?"
    return db.execute(query, (json.dumps(list(running)), change_id)).rowcount > 0


def dismiss_all(db: Db, output: str, running: Collection[str]) -> None:
    db.execute(f"DELETE FROM outbox WHERE {_ABANDONED} AND output = ?", (json.dumps(list(running)), output))
