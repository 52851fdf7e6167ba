"""As much of each recording as `fleet/takes.py` needs. It is cheap to fetch for a whole history."""

import json
from typing import NamedTuple

from enginear.service.store.judgements import RecordingState
from enginear.service.store.recordings import Take
from enginear.service.store.schema import Db


class Heard(NamedTuple):
    id: str
    recorded_at: float
    label: str | None
    second_take_of: str | None
    stands_alone: bool
    take: Take | None
    other_take_id: str | None
    is_news: bool  # it has a date, and its file was not sent before
    # As it was judged on arrival, which is always alone.
    is_brief: bool
    own_status: str
    own_code: str | None
    # As it was last judged.
    together_with: str | None
    code: str | None
    states: set[RecordingState]  # of the opinions


def series(db: Db, machine_id: str) -> list[Heard]:
    """What people recorded or labelled, oldest first."""
    query = """
        SELECT id, recorded_at, label, second_take_of, stands_alone, take, other_take_id,
            NOT repeated AND time_source != 'unknown',
            json_extract(first, '$.is_brief', '$.verdict.status', '$.verdict.reason.code'),
            json_extract(coalesce(again, first), '$.together_with', '$.verdict.reason.code', '$.opinions')
        FROM recordings WHERE machine_id = ? AND (sensor_id IS NULL OR label IS NOT NULL)
        ORDER BY recorded_at, received_at
    """
    found = []
    for *row, first, latest in db.execute(query, (machine_id,)):
        *judged, opinions = json.loads(latest)
        found.append(Heard._make((*row, *json.loads(first), *judged, {one["state"] for one in opinions})))
    return found
