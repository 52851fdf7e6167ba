"""What happened on the site between two times."""

from typing import NamedTuple

from enginear.service.store.schema import Db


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
