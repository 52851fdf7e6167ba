"""Recordings that may be deleted automatically: a sensor's, not an alarm, and not touched by a person."""

from typing import NamedTuple

from enginear.sensor.protocol import Purpose
from enginear.service.store.schema import Db

_THINNABLE = """
    sensor_id IS NOT NULL AND purpose != 'alarm' AND label IS NULL AND room_db IS NULL
    AND json_remove(signatures, '$.sound') = '{}'
    AND json_extract(first, '$.verdict.state') IS NOT 'alarm'
"""


class Thinnable(NamedTuple):
    id: str
    machine_id: str
    sensor_id: str
    purpose: Purpose
    recorded_at: float
    file: str


def of_machine(db: Db, machine_id: str) -> list[Thinnable]:
    """Newest first."""
    query = f"SELECT {', '.join(Thinnable._fields)} FROM recordings WHERE machine_id = ? AND {_THINNABLE}"
    return [Thinnable(*row) for row in db.execute(f"{query} ORDER BY recorded_at DESC", (machine_id,))]
