"""A listening point is where a machine is heard from: by phones, or by one sensor.

Each has its own baselines and models. A sensor's point also has that sensor's latest report and recent
history.
"""

import secrets
import time
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from enginear.messages import Message
from enginear.sensor.protocol import Report
from enginear.service.errors import NotFound
from enginear.service.store import faults
from enginear.service.store.rows import Db, first, from_row, insert, to_column, update

Heard = Literal["stopped", "ok", "learning", "deaf", "check", "alarm"]
_BY_GRAVITY: tuple[Heard, ...] = get_args(Heard)
STRETCH_S, N_STRETCHES = 600, 72
BASELINE_AT = "SELECT coalesce(max(started_at), 0) FROM baselines WHERE status = 'in force' AND point_id ="
_NOT_DELETED = "EXISTS (SELECT 1 FROM machines WHERE id = machine_id AND deleted_at IS NULL)"
_IN_USE = f"NOT removed AND {_NOT_DELETED}"


@dataclass(frozen=True, kw_only=True)
class Point:
    id: str  # the phones' point has the machine's id
    machine_id: str
    # When the current baseline was started; earlier recordings do not affect the state.
    baseline_at: float = 0
    model_version: int | None = None
    last_version: int = 0
    training_ticket: str | None = None  # set while a retraining is needed; a new ticket cancels a running one
    waiting_since: float | None = None  # for that retraining
    renewed_version: int | None = None  # where that retraining uses an earlier model's recordings
    training_error: Message | None = None
    # The remaining fields are only for a sensor's point. Times are by the server's clock.
    sensor_id: str | None = None
    sensor_name: str = ""
    added_at: float = 0
    heard_at: float = 0  # when its latest report arrived, or before the first one, when it was added
    reported_at: float = 0  # the earliest that this report can have been made
    state_since: float = 0  # 0 until the sensor has finished starting
    alarm_since: float = 0  # when its latest alarm began
    alarm_change: float | None = None  # the largest change that it has reported in its present alarm
    healthy_since: float = 0  # when it first heard healthy sound, or first did so again after an alarm
    report: Report | None = None
    room_db: float | None = None  # a level that a person confirmed as stopped, without a recording of it
    room_confirmed_at: float = 0
    deaf_at: float = 0  # when it was last found silent, or without sound
    removed: bool = False


class HeardStretch(NamedTuple):
    starts_at: float
    heard: Heard  # the worst state in this interval
    level_db: float | None
    change: float | None


def _where(db: Db, condition: str, *values: object) -> list[Point]:
    query = f"SELECT *, ({BASELINE_AT} points.id) AS baseline_at FROM points WHERE {condition}"
    return [
        from_row(Point, faults.with_names(db, row, "training_error")) for row in db.execute(query, values)
    ]


def add(db: Db, point: Point) -> None:
    insert(db, "points", {name: value for name, value in vars(point).items() if name != "baseline_at"})


def change(db: Db, point_id: str, **changes: object) -> None:
    update(db, "points", point_id, changes)


def find(db: Db, point_id: str) -> Point | None:
    """Find a point, even if its machine is deleted."""
    return first(_where(db, "id = ?", point_id))


def get(db: Db, point_id: str, *, deleted_too: bool = False) -> Point:
    """Get a point. A machine's id gives its point for phones."""
    if found := _where(db, f"id = ? AND (? OR {_NOT_DELETED})", point_id, deleted_too):
        return found[0]
    raise NotFound(Message("no-such-machine"))


def of_machine(db: Db, machine_id: str) -> list[Point]:
    """The phones' point, and then those of its sensors, also of removed ones."""
    return _where(db, "machine_id = ? ORDER BY sensor_id IS NOT NULL, rowid", machine_id)


def of_sensor(db: Db, sensor_id: str) -> list[Point]:
    return _where(db, f"sensor_id = ? AND {_IN_USE} ORDER BY rowid", sensor_id)


def of_sensor_at(db: Db, sensor_id: str, machine_id: str) -> Point:
    if found := _where(db, f"machine_id = ? AND +sensor_id = ? AND {_IN_USE}", machine_id, sensor_id):
        return found[0]
    raise NotFound(Message("not-this-sensors"))


def of_all_sensors(db: Db) -> list[Point]:
    return _where(db, f"sensor_id IS NOT NULL AND {_IN_USE} ORDER BY rowid")


def remove_sensor(db: Db, sensor_id: str) -> None:
    """Mark a sensor's points as removed. Its recordings stay."""
    db.execute("UPDATE points SET removed = 1 WHERE sensor_id = ?", (sensor_id,))


def next_to_train(db: Db) -> Point | None:
    """The point that has waited longest. One without a model goes first, since somebody may be waiting."""
    owed = f"training_ticket IS NOT NULL AND {_NOT_DELETED}"
    return first(_where(db, f"{owed} ORDER BY model_version IS NOT NULL, waiting_since LIMIT 1"))


def ask_for_training(db: Db, point_id: str, *, renewed_version: int | None = None) -> None:
    """Queue a point for training. If it is already waiting, it keeps its place."""
    db.execute(
        "UPDATE points SET waiting_since = iif(training_ticket IS NULL, ?, waiting_since), "
        "training_ticket = ?, renewed_version = ?, training_error = NULL WHERE id = ?",
        (time.time(), secrets.token_hex(8), renewed_version, point_id),
    )


def end_training(db: Db, point_id: str, ticket: str, error: Message | None) -> None:
    """Finish a training. A point that got a new ticket meanwhile goes to the back of the queue."""
    change(db, point_id, waiting_since=time.time())
    db.execute(
        "UPDATE points SET training_ticket = NULL, training_error = ? WHERE id = ? AND training_ticket = ?",
        (to_column(error), point_id, ticket),
    )


def use_model(db: Db, point_id: str, version: int | None) -> None:
    change(db, point_id, model_version=version, training_ticket=None, training_error=None)


def note_deafness(db: Db, point_id: str, *, now: float, apart_s: float) -> bool:
    """Record an outage.

    Returns whether it is new: the sensor has reported since the last, at least `apart_s` ago.
    """
    query = "SELECT deaf_at < min(heard_at, ?) FROM points WHERE id = ?"
    (is_new,) = db.execute(query, (now - apart_s, point_id)).fetchone()
    update(db, "points", point_id, {"deaf_at": now})
    return bool(is_new)


def note_stretch(db: Db, point_id: str, stretch: HeardStretch) -> None:
    number = int(stretch.starts_at // STRETCH_S)
    query = """
        INSERT INTO hours VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (point_id, place) DO UPDATE SET
            (starts_at, gravity, level_db, change)
            = (excluded.starts_at, excluded.gravity, excluded.level_db, excluded.change)
        WHERE (excluded.starts_at, excluded.gravity) > (starts_at, gravity)
    """
    place, gravity = number % N_STRETCHES, _BY_GRAVITY.index(stretch.heard)
    db.execute(query, (point_id, place, number * STRETCH_S, gravity, stretch.level_db, stretch.change))


def last_hours(db: Db, point_id: str, *, now: float) -> list[HeardStretch]:
    """The recent history, oldest first. Intervals without a report are left out."""
    query = "SELECT starts_at, gravity, level_db, change FROM hours WHERE point_id = ? AND starts_at > ?"
    rows = db.execute(f"{query} ORDER BY starts_at", (point_id, now - N_STRETCHES * STRETCH_S))
    return [HeardStretch(starts_at, _BY_GRAVITY[gravity], *figures) for starts_at, gravity, *figures in rows]
