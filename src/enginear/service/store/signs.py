"""The signs of wear that were measured in each recording, so that a trend reads no sound."""

import json
import math
from typing import NamedTuple

from enginear.service.store import recordings
from enginear.service.store.machines import Figures
from enginear.service.store.points import Point
from enginear.service.store.rows import Db, to_column
from enginear.wear.signs import WearSigns

# A sensor's recording may be of a stop, unless it is routine or labelled.
_IN_SERIES = """
    point_id = :id AND recorded_at >= :baseline_at AND room_db IS NULL
    AND (label IS NOT NULL OR coalesce(purpose, 'routine') = 'routine')
"""
_NEWEST_FIRST = "recorded_at DESC, received_at DESC"
_SELECT = """
    SELECT id, recorded_at, label, repeated OR take IS 'first', time_source = 'unknown', stage, wear, signs,
        json_extract(latest, '$.verdict.change'), json_extract(latest, '$.verdict.state')
    FROM recordings LEFT JOIN signs ON recording_id = id
"""


class StoredSigns(NamedTuple):
    id: str
    recorded_at: float
    label: str | None
    is_counted_elsewhere: bool  # a repeated file, or the first of two takes
    is_undated: bool
    stage: str | None
    wear: str | None  # as it is stored
    signs: WearSigns | None  # with the latest verdict's change, which is not stored among them


def keep(db: Db, recording_id: str, figures: Figures, signs: WearSigns | None) -> None:
    """Store a recording's signs, or None if it cannot be measured.

    A recording that was just deleted is skipped.
    """
    query = "INSERT OR REPLACE INTO signs SELECT id, ? FROM recordings WHERE id = ?"
    db.execute(query, (signs and to_column(signs.as_dict()), recording_id))
    recordings.change(db, recording_id, measured_with=figures)


def forget(db: Db, recording_id: str) -> None:
    db.execute("DELETE FROM signs WHERE recording_id = ?", (recording_id,))
    recordings.change(db, recording_id, measured_with="")


def _values(point: Point, **more: object) -> dict[str, object]:
    return {"id": point.id, "baseline_at": point.baseline_at} | more


def _measured(db: Db, condition: str, values: dict[str, object]) -> list[StoredSigns]:
    rows = db.execute(f"{_SELECT} WHERE {condition} ORDER BY recorded_at, received_at", values)
    return [
        StoredSigns._make((*row, signs and WearSigns.from_dict(json.loads(signs)).with_change(change, state)))
        for *row, signs, change, state in rows
    ]


def n_healthy(db: Db, point: Point, *, most: int, before: float = math.inf) -> int:
    query = f"""
        SELECT 1 FROM recordings INDEXED BY recordings_labelled
        WHERE {_IN_SERIES} AND label = 'healthy' AND NOT repeated AND recorded_at < :before LIMIT :most
    """
    return len(db.execute(query, _values(point, most=most, before=before)).fetchall())


def owed(db: Db, point: Point, figures: Figures, *, n_latest: int = -1) -> list[str]:
    """The ids of those that were never measured, or with another nameplate. Newest first."""
    some = f"""
        SELECT id, recorded_at FROM recordings INDEXED BY recordings_measured
        WHERE {_IN_SERIES} AND NOT repeated
    """
    query = f"""
        SELECT id FROM ({some} AND measured_with < :figures UNION ALL {some} AND measured_with > :figures)
        ORDER BY recorded_at DESC LIMIT :n
    """
    values = _values(point, n=n_latest, figures=to_column(figures))
    return [one for (one,) in db.execute(query, values)]


def series(db: Db, point: Point, *, since: float = 0) -> list[StoredSigns]:
    """Oldest first."""
    return _measured(db, _IN_SERIES, _values(point, baseline_at=max(since, point.baseline_at)))


def start_of_run(db: Db, point: Point, *, before: float, n_calm: int) -> float:
    """The last time before `before` with a healthy label, or with `n_calm` wear-free recordings in a row."""
    query = f"""
        SELECT recorded_at, wear IS NULL, label = 'healthy' AND time_source != 'unknown' AND NOT repeated
            AND take IS NOT 'first'
            AND EXISTS (SELECT 1 FROM signs WHERE recording_id = id AND signs IS NOT NULL)
        FROM recordings WHERE {_IN_SERIES} AND recorded_at < :before ORDER BY {_NEWEST_FIRST}
    """
    n_in_a_row = 0
    for at, is_calm, is_healthy in db.execute(query, _values(point, before=before)):
        n_in_a_row = n_in_a_row + 1 if is_calm else 0
        if is_healthy or n_in_a_row >= n_calm:
            return float(at)
    return point.baseline_at


def healthy_before(db: Db, point: Point, at: float, *, n_earliest: int, n_latest: int) -> list[StoredSigns]:
    """The recordings labelled healthy before a time, oldest first. Undated ones are always included."""
    healthy = f"""
        SELECT id FROM recordings INDEXED BY recordings_labelled WHERE {_IN_SERIES} AND label = 'healthy'
        AND (recorded_at < :at OR time_source = 'unknown')
    """
    condition = f"""id IN (
        SELECT id FROM ({healthy} ORDER BY recorded_at LIMIT :n_earliest)
        UNION SELECT id FROM ({healthy} ORDER BY recorded_at DESC LIMIT :n_latest)
    )"""
    return _measured(db, condition, _values(point, at=at, n_earliest=n_earliest, n_latest=n_latest))
