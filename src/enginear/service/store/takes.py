"""As much of each recording as `fleet/recordings/takes.py` needs."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from enginear.service.store.judgements import RecordingState
from enginear.service.store.recordings import Take
from enginear.service.store.rows import Db


class TakeFacts(NamedTuple):
    id: str
    recorded_at: float
    label: str | None
    second_take_of: str | None
    stands_alone: bool
    take: Take | None
    other_take_id: str | None
    is_news: bool  # it has a date, and its file was not sent before
    # From its first judgement, which never includes another take.
    is_brief: bool
    own_status: str
    own_code: str | None
    # From its latest judgement.
    together_with: str | None
    code: str | None
    states: set[RecordingState]  # of the opinions


def newest_first(db: Db, machine_id: str) -> Iterator[TakeFacts]:
    """Recordings that people made or labelled, newest first. Rows are read lazily."""
    query = """
        SELECT id, recorded_at, label, second_take_of, stands_alone, take, other_take_id,
            NOT repeated AND time_source != 'unknown',
            json_extract(first, '$.is_brief', '$.verdict.status', '$.verdict.reason.code'),
            json_extract(latest, '$.together_with', '$.verdict.reason.code', '$.opinions')
        FROM recordings INDEXED BY recordings_by_people
        WHERE machine_id = ? AND (sensor_id IS NULL OR label IS NOT NULL)
        ORDER BY recorded_at DESC, received_at DESC
    """
    for *row, first, latest in db.execute(query, (machine_id,)):
        *judged, opinions = json.loads(latest)
        yield TakeFacts._make((*row, *json.loads(first), *judged, {one["state"] for one in opinions}))
