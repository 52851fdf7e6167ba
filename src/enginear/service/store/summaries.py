"""Each machine's summary, as derived at its last change. Machine lists read nothing else."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from enginear.messages import Message
from enginear.sensor.protocol import SILENT_AFTER_S
from enginear.service.store.actions import Urgency
from enginear.service.store.baselines import Baseline
from enginear.service.store.models import StoredModel
from enginear.service.store.rows import Db, from_json, to_column

State = Literal["alarm", "check", "retake", "unchecked", "learning", "ok"]
# A sensor's unchanged report does not update the summary, so no expiry time can say when it falls silent.
# Instead, a summary stores how many sensors were silent, and expires when that number changes.
_N_SILENT = f"""(
    SELECT count(*) FROM points WHERE points.machine_id = machines.id
    AND sensor_id IS NOT NULL AND NOT removed AND heard_at < :now - {SILENT_AFTER_S}
)"""
_IS_CURRENT = f"(coalesce(lapses_at >= :now, 1) AND n_silent IS {_N_SILENT})"
_MACHINES = "FROM machines LEFT JOIN summaries ON machine_id = id WHERE deleted_at IS NULL"


@dataclass(frozen=True, kw_only=True)
class PointSummary:
    id: str
    sensor_id: str | None
    sensor_name: str
    is_removed: bool
    trouble: Message | None  # where its sensor is silent or deaf
    baseline: Baseline | None
    model: StoredModel | None
    model_is_withdrawn: bool
    n_healthy: int
    doubts: dict[str, Message]  # by recording, while it has the label that looked wrong
    is_training: bool
    training_error: Message | None

    @property
    def baseline_at(self) -> float:
        return self.baseline.started_at if self.baseline else 0


@dataclass(frozen=True)
class Visit:
    """The minutes after a Check or an Alarm, in which a new recording counts as another take."""

    recording_id: str
    wants_second_take: bool
    ends_at: float


@dataclass(frozen=True, kw_only=True)
class ActionSummary:
    id: str
    urgency: Urgency
    points: int  # the score that gives the urgency, and the order within it
    since: float
    change: float | None
    first_check: Message
    recording_id: str | None
    taken_by: str | None
    taken_at: float | None
    work_order: str


@dataclass(frozen=True, kw_only=True, eq=False)
class MachineSummary:
    """Compared by identity, so that it can be a key. Reading an unchanged one gives the same object."""

    state: State
    headline: Message
    next_step: Message
    deciding_id: str | None
    decided_at: float | None
    wants_date: bool  # the deciding recording's time is in doubt
    last_recorded_at: float | None
    last_visited_at: float | None  # when the last usable recording from a person arrived
    due_at: float | None
    wants_sound: bool  # it needs a recording, whatever `due_at` says
    is_watched: bool  # a sensor says OK
    visit: Visit | None
    action: ActionSummary | None  # while one is open
    changes: list[float]
    points: list[PointSummary]  # the phones' first


@lru_cache(maxsize=4096)  # a list of machines would spend most of its time wording the same messages
def _read(column: str) -> MachineSummary:
    return from_json(MachineSummary, column)


def keep(db: Db, machine_id: str, summary: MachineSummary, *, now: float, lapses_at: float | None) -> None:
    query = f"""
        INSERT INTO summaries SELECT id, :lapses_at, {_N_SILENT}, :summary FROM machines WHERE id = :id
        ON CONFLICT (machine_id) DO UPDATE SET
            (lapses_at, n_silent, summary) = (excluded.lapses_at, excluded.n_silent, excluded.summary)
    """
    db.execute(query, {"id": machine_id, "now": now, "lapses_at": lapses_at, "summary": to_column(summary)})


def current(db: Db, machine_ids: Sequence[str] | None = None, *, now: float) -> dict[str, MachineSummary]:
    """The summaries of some machines or all, by id. Expired ones are left out."""
    among = "" if machine_ids is None else "AND id IN (SELECT value FROM json_each(:ids))"
    query = f"SELECT id, summary {_MACHINES} AND {_IS_CURRENT} {among}"
    rows = db.execute(query, {"ids": json.dumps(machine_ids), "now": now})
    return {one: _read(column) for one, column in rows}


def lapse(db: Db, machine_id: str) -> None:
    """Expire a summary. It is then derived on reading, until `jobs/upkeep.py` stores a new one."""
    db.execute("UPDATE summaries SET lapses_at = 0 WHERE machine_id = ?", (machine_id,))


def lapse_unless_ok(db: Db, type_id: str) -> None:
    """Expire the summaries of a type's machines that are not OK, since a sister's model may affect them."""
    query = """
        UPDATE summaries SET lapses_at = 0 WHERE machine_id IN (
            SELECT id FROM machines WHERE type_id = ? AND announced_state != 'ok'
            AND EXISTS (SELECT 1 FROM recordings WHERE machine_id = machines.id AND label IS NULL)
        )
    """
    db.execute(query, (type_id,))


def overtaken(db: Db, *, now: float) -> list[str]:
    """The ids of the machines that have no current summary."""
    return [one for (one,) in db.execute(f"SELECT id {_MACHINES} AND NOT {_IS_CURRENT}", {"now": now})]
