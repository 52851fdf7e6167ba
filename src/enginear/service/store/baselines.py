"""The times at which a new baseline was started for a listening point. The first baseline has no row."""

from dataclasses import dataclass
from typing import Literal

from enginear.service.store import machines
from enginear.service.store.points import Point
from enginear.service.store.rows import Db, insert, select

# "set aside": the repair was real, but somebody later restored an older model. "undone": it was started by
# mistake. Both are kept, because a model that was trained on one may be restored.
Status = Literal["in force", "set aside", "undone"]


@dataclass(frozen=True)
class Baseline:
    point_id: str
    started_at: float
    started_by: str | None
    note: str
    replaced_version: int | None  # the model that was in use until then
    status: Status = "in force"


def add(db: Db, baseline: Baseline) -> None:
    insert(db, "baselines", vars(baseline))


def history(db: Db, point_id: str) -> list[Baseline]:
    """A point's baselines, except those that were undone, oldest first."""
    query = "SELECT * FROM baselines WHERE point_id = ? AND status != 'undone' ORDER BY started_at"
    return select(db, Baseline, query, point_id)


def in_force(db: Db, point_id: str) -> list[Baseline]:
    """Oldest first, so the last one applies."""
    return [baseline for baseline in history(db, point_id) if baseline.status == "in force"]


def return_to(db: Db, point: Point, started_at: float) -> None:
    query = """
        UPDATE baselines SET status = iif(started_at = :at, 'in force', 'set aside')
        WHERE point_id = :id AND (started_at = :at OR (started_at > :at AND status = 'in force'))
    """
    if started_at != point.baseline_at:
        db.execute(query, {"id": point.id, "at": started_at})
        machines.note_change(db, point.machine_id, since=min(started_at, point.baseline_at))


def mark_undone(db: Db, baseline: Baseline) -> None:
    query = "UPDATE baselines SET status = 'undone' WHERE point_id = ? AND started_at = ?"
    db.execute(query, (baseline.point_id, baseline.started_at))
