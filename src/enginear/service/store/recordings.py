"""The recordings of each machine, with their verdicts and labels."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal, NamedTuple

from enginear.messages import Message
from enginear.sensor.protocol import Purpose
from enginear.service.errors import NotFound
from enginear.service.store import faults, machines
from enginear.service.store.judgements import Judgement
from enginear.service.store.points import BASELINE_AT, Point
from enginear.service.store.rows import Db, first, from_row, insert, update
from enginear.wear.stages import Stage

HEALTHY = "healthy"
WITHHELD = "withheld_label"  # a signature key: it was uploaded as healthy, but sounded faulty
# Who says when it was recorded. `fleet/recordings/dating.py` has the rule for how far each is trusted.
TimeSource = Literal["sender", "file", "person", "unknown"]
DOUBTFUL: tuple[TimeSource, ...] = "file", "unknown"
# Its part in a visit, as `fleet/recordings/takes.py` finds it. Most recordings have none.
Take = Literal[
    "open",  # a Check that a second take may settle
    "first",  # such a Check, which now has the state of its second take
    "second",  # judged together with that Check
    "extra",  # any other take soon after a Check or an Alarm; it clears nothing
]
_NEWEST_FIRST = "recorded_at DESC, received_at DESC"
_NAME = "(SELECT name FROM faults WHERE faults.id = label)"
_SELECT = f"""
    SELECT *, {_NAME} AS fault_name, ({BASELINE_AT} recordings.point_id) AS baseline_at FROM recordings
"""
_SOUNDS = f"""
    SELECT id, recorded_at, file, sha256, coalesce({_NAME}, label), nullif(label, 'healthy') FROM recordings
"""
_LIST = "SELECT value FROM json_each"
_ROWS = "SELECT rowid FROM recordings WHERE point_id = :point"
_LESSONS = "coalesce(json_extract(latest, '$.lessons'), '')"
_MARKED = f"{_ROWS} AND (withdrawn OR name_withdrawn)"
# A sensor's recordings that are no alarm, and that no person has touched.
_THINNABLE = """
    sensor_id IS NOT NULL AND purpose != 'alarm' AND label IS NULL AND room_db IS NULL
    AND json_remove(signatures, '$.sound') = '{}'
    AND json_extract(first, '$.verdict.state') IS NOT 'alarm'
"""


def written_time(at: float, zone: tzinfo | None = None) -> str:
    """A time for a message, in the format that the app converts to the phone's time zone."""
    time = datetime.fromtimestamp(at, UTC).astimezone(zone).isoformat(" ", "seconds")
    return f"{time[:19]} UTC{time[19:].removeprefix('+00:00')}"


@dataclass(frozen=True)
class Signature:
    by: str | None  # None for the site's own token, which has no name
    at: float


@dataclass(frozen=True)
class StoredSound:
    """The fields of a recording that training needs. Thousands can be fetched quickly."""

    id: str
    recorded_at: float
    file: str
    sha256: str
    label: str | None  # "healthy" or a fault's name. It is given by a person, never by a model
    fault_id: str | None = None

    @property
    def condition(self) -> str | None:
        """The label as it is stored and learnt."""
        return self.fault_id or self.label

    def local_time(self, zone: tzinfo | None = None) -> datetime:
        """The time of recording, by default in the server's zone."""
        return datetime.fromtimestamp(self.recorded_at, UTC).astimezone(zone)

    def title(self, zone: tzinfo | None = None) -> Message:
        return Message("recording-of", time=written_time(self.recorded_at, zone))


@dataclass(frozen=True, kw_only=True)
class StoredRecording(StoredSound):
    machine_id: str
    point_id: str  # the point whose model judges it and learns from it
    baseline_at: float = 0  # when that point's present baseline began
    received_at: float
    original_name: str
    first: Judgement
    again: Judgement | None = None  # by a later model or with another take
    withdrawn: bool = False  # the latest judgement rests on a healthy label that was taken back
    name_withdrawn: bool = False  # it names a fault that no recording has as its label any more
    repeated: bool = False  # the machine had this file already
    stage: Stage | None = None  # of wear, from this recording and earlier ones
    wear: Message | None = None  # the signs that cause this stage
    time_source: TimeSource = "sender"
    note: str = ""
    capture: dict[str, Any] = field(default_factory=dict)  # the microphone's settings, as the browser said
    signatures: Mapping[str, Signature] = field(default_factory=dict)  # by the name of what was set
    sensor_id: str | None = None
    purpose: Purpose | None = None  # why that sensor sent it
    alarm_id: int | None = None  # that sensor's alarm, if it had one then
    has_talk: bool = False  # that sensor heard somebody talk in it, or could not tell
    room_db: float | None = None  # its level, where a person says that the machine stood still
    second_take_of: str | None = None  # as its sender says
    stands_alone: bool = False  # it was recorded before the service had second takes
    take: Take | None = None
    action_id: str | None = None  # the action that it caused or kept open
    guess: str | None = None  # the label of its latest verdict, with a fault by its id
    other_take_id: str | None = None  # of the two that are judged together, or are about to be

    def title(self, zone: tzinfo | None = None) -> Message:
        return Message("undated-recording") if self.time_source == "unknown" else super().title(zone)

    @property
    def made_by(self) -> float:
        """The latest that it can have been recorded."""
        return self.received_at if self.time_source in DOUBTFUL else self.recorded_at

    @property
    def latest(self) -> Judgement:
        return self.again or self.first

    @property
    def paired_with(self) -> str | None:
        return self.other_take_id if self.take in ("first", "second") else None

    @property
    def first_take_id(self) -> str | None:
        """The recording that it should be judged together with."""
        return None if self.take == "first" else self.other_take_id

    @property
    def has_wrong_takes(self) -> bool:
        """Whether its latest judgement lacks its first take, or used one that no longer counts."""
        return self.latest.together_with != self.first_take_id


def _recording(db: Db, row: sqlite3.Row) -> StoredRecording:
    named = {"label": row["fault_name"], "fault_id": row["label"]} if row["fault_name"] else {}
    return from_row(StoredRecording, faults.with_names(db, row, "first", "again") | named)


def _where(db: Db, condition: str, *values: object) -> list[StoredRecording]:
    return [_recording(db, row) for row in db.execute(f"{_SELECT} WHERE {condition}", values)]


def condition_for(db: Db, machine_id: str, label: str | None) -> str | None:
    """What is stored for a label. A fault that is new to the machine is added."""
    return label if label is None or label == HEALTHY else faults.id_for(db, machine_id, label)


def add(db: Db, recording: StoredRecording) -> None:
    row = vars(recording) | {"label": condition_for(db, recording.machine_id, recording.label)}
    del row["fault_id"], row["baseline_at"], row["guess"]
    insert(db, "recordings", row)
    note_change(db, recording.id)


def change(db: Db, recording_id: str, **changes: object) -> None:
    """Update columns. A `label` and the faults in a judgement must be given by id."""
    if changes.keys() <= {"note", "signatures", "stage", "wear"}:  # nothing else follows from these
        return update(db, "recordings", recording_id, changes) if changes else None
    note_change(db, recording_id)
    update(db, "recordings", recording_id, changes)
    return note_change(db, recording_id)


def remove(db: Db, recording_id: str) -> None:
    note_change(db, recording_id)
    db.execute("DELETE FROM recordings WHERE id = ?", (recording_id,))


def note_change(db: Db, recording_id: str) -> None:
    query = "SELECT machine_id, recorded_at FROM recordings WHERE id = ?"
    if row := db.execute(query, (recording_id,)).fetchone():
        machines.note_change(db, row["machine_id"], since=row["recorded_at"])


def relabel(db: Db, fault_id: str, joined_id: str) -> None:
    db.execute("UPDATE recordings SET label = ? WHERE label = ?", (joined_id, fault_id))


def n_labelled(db: Db, fault_id: str) -> int:
    return int(db.execute("SELECT count(*) FROM recordings WHERE label = ?", (fault_id,)).fetchone()[0])


def find(db: Db, recording_id: str | None) -> StoredRecording | None:
    """Find a recording, even if its machine is deleted."""
    return first(_where(db, "id = ?", recording_id))


def get(db: Db, recording_id: str) -> StoredRecording:
    in_use = "EXISTS (SELECT 1 FROM machines WHERE id = machine_id AND deleted_at IS NULL)"
    if found := _where(db, f"id = ? AND {in_use}", recording_id):
        return found[0]
    raise NotFound(Message("no-such-recording"))


def speaking_for(db: Db, recording: StoredRecording) -> StoredRecording:
    """The recording that decides this one's state: its second take, or else itself."""
    return (find(db, recording.other_take_id) if recording.take == "first" else None) or recording


def history(db: Db, machine_id: str, *, limit: int = -1, offset: int = 0) -> list[StoredRecording]:
    """A machine's recordings from all its points, newest first."""
    return _where(db, f"machine_id = ? ORDER BY {_NEWEST_FIRST} LIMIT ? OFFSET ?", machine_id, limit, offset)


def gathered(db: Db, point: Point, *, limit: int = -1) -> list[StoredRecording]:
    """A sensor's unlabelled recordings that are offered for its baseline, newest first.

    While it uses the phones' model, these are the routine recordings that this model passed.
    """
    condition = f"""
        machine_id = ? AND +sensor_id = ? AND recorded_at >= ? AND label IS NULL AND room_db IS NULL AND iif(
            point_id = machine_id,
            ? AND purpose = 'routine' AND alarm_id IS NULL AND wear IS NULL AND NOT withdrawn
                AND json_extract(latest, '$.verdict.state') = 'ok'
                AND json_array_length(latest, '$.opinions') = 1,
            purpose = 'baseline' AND json_extract(first, '$.verdict.status') != 'unusable'
        ) ORDER BY {_NEWEST_FIRST} LIMIT ?
    """
    is_shared = bool(point.report and point.report.model and point.report.model.owner_id != point.id)
    return _where(db, condition, point.machine_id, point.sensor_id, point.baseline_at, is_shared, limit)


def stops(db: Db, point: Point) -> list[tuple[float, int | None]]:
    """The level and the alarm of each recording in which this sensor heard the machine stand still."""
    query = """
        SELECT room_db, alarm_id FROM recordings INDEXED BY recordings_stopped
        WHERE room_db IS NOT NULL AND sensor_id = ? AND machine_id = ? AND recorded_at >= ?
    """
    return list(map(tuple, db.execute(query, (point.sensor_id, point.machine_id, point.baseline_at))))


def newest_of_each_kind(db: Db, machine_id: str) -> list[StoredRecording]:
    """The newest recording of each kind, which is all that the machine's state needs.

    Each takes one index lookup, however long the history is. For a kind with doubtful times, the last one to
    arrive is included too.
    """
    newest = f"""
        SELECT id, kind FROM recordings WHERE machine_id = ? AND kind < ?
        ORDER BY kind DESC, {_NEWEST_FIRST} LIMIT 1
    """
    arrived = f"""
        SELECT id FROM recordings INDEXED BY recordings_by_arrival
        WHERE machine_id = ? AND kind = ? AND time_source IN {DOUBTFUL} ORDER BY received_at DESC LIMIT 1
    """
    ids, kind = [], "~"  # sorts after every kind
    while row := db.execute(newest, (machine_id, kind)).fetchone():
        kind = row["kind"]
        ids += [row["id"], *(one for (one,) in db.execute(arrived, (machine_id, kind)))]
    return _where(db, f"id IN ({_LIST}(?))", json.dumps(ids))


def awaiting_judgement(db: Db, point: Point, *, lessons: str) -> list[str]:
    """The ids of recordings since the baseline began that have no valid judgement, newest first.

    A sensor's recording from before its model is skipped, because the sensor has already judged it.
    """
    query = f"""
        SELECT id FROM recordings WHERE rowid IN ({_ROWS} AND version IS NULL UNION {_MARKED})
        AND (version IS NOT :version OR withdrawn OR {_LESSONS} != :lessons)
        AND iif(time_source IN {DOUBTFUL}, received_at, recorded_at) >= :since
        AND label IS NULL AND room_db IS NULL AND (version IS NOT NULL OR sensor_id IS NULL)
        AND json_extract(first, '$.verdict.status') != 'unusable' ORDER BY {_NEWEST_FIRST}
    """
    values = {
        "point": point.id,
        "version": point.model_version,
        "since": point.baseline_at,
        "lessons": lessons,
    }
    return [one for (one,) in db.execute(query, values)]


def dated_changes(db: Db, point_id: str, *, since: float, limit: int) -> list[tuple[float, float]]:
    """The times and the distances from healthy of the latest ones, oldest first."""
    query = (
        "SELECT recorded_at, iif(withdrawn, NULL, json_extract(latest, '$.verdict.change')) FROM recordings "
        "WHERE point_id = ? AND recorded_at >= ? AND NOT repeated AND take IS NOT 'first' "
        f"ORDER BY {_NEWEST_FIRST} LIMIT ?"
    )
    found = db.execute(query, (point_id, since, limit))
    return [(at, change) for at, change in found if change is not None][::-1]


def first_trouble(db: Db, point: Point, *, after: float) -> float | None:
    """When people first recorded an alarm, a check or a fault after that time, under the present baseline."""
    query = f"""
        SELECT recorded_at FROM recordings INDEXED BY recordings_by_people
        WHERE machine_id = ? AND (sensor_id IS NULL OR label IS NOT NULL) AND recorded_at > ?
        AND time_source NOT IN {DOUBTFUL} AND coalesce(
            label != 'healthy', opinions GLOB '*"state":"alarm"*' OR opinions GLOB '*"state":"check"*'
        ) ORDER BY recorded_at LIMIT 1
    """
    row = db.execute(query, (point.machine_id, max(after, point.baseline_at))).fetchone()
    return float(row[0]) if row else None


def latest_usable(db: Db, machine_id: str) -> StoredRecording | None:
    """A machine's latest usable recording from any point, since that point's baseline was started."""
    condition = f"""
        machine_id = ? AND NOT repeated AND room_db IS NULL AND recorded_at >= baseline_at
        AND json_extract(first, '$.verdict.status') != 'unusable' ORDER BY {_NEWEST_FIRST} LIMIT 1
    """
    return first(_where(db, condition, machine_id))


def points_that_named(db: Db, type_id: str, fault_id: str) -> list[tuple[str, str]]:
    """The points in a type that have a verdict with this fault, each with its machine's id."""
    query = """
        SELECT points.id, machines.id FROM machines CROSS JOIN points ON machine_id = machines.id
        WHERE type_id = ? AND EXISTS (SELECT 1 FROM recordings WHERE point_id = points.id AND guess = ?)
    """
    return list(map(tuple, db.execute(query, (type_id, fault_id))))


def copies(db: Db, machine_id: str, sha256: str) -> list[StoredSound]:
    query = f"{_SOUNDS} WHERE machine_id = ? AND sha256 = ?"
    return [StoredSound(*row) for row in db.execute(query, (machine_id, sha256))]


def labelled(db: Db, point_id: str) -> list[StoredSound]:
    query = f"{_SOUNDS} WHERE point_id = ? AND label IS NOT NULL ORDER BY {_NEWEST_FIRST}"
    return [StoredSound(*row) for row in db.execute(query, (point_id,))]


def rest_of_named_alarms(db: Db, point: Point) -> list[StoredSound]:
    """The other abnormal recordings from a sensor's alarm that a person named, with that label."""
    query = """
        SELECT rest.id, rest.recorded_at, rest.file, rest.sha256, faults.name, faults.id
        FROM faults CROSS JOIN recordings AS named ON named.label = faults.id
        CROSS JOIN recordings AS rest ON rest.sensor_id = named.sensor_id AND rest.alarm_id = named.alarm_id
        WHERE faults.machine_id = ?1 AND +named.point_id = ?2 AND +rest.point_id = ?2
            AND rest.label IS NULL AND rest.room_db IS NULL
            AND json_extract(rest.first, '$.verdict.state') = 'alarm'
        GROUP BY rest.id HAVING count(DISTINCT faults.id) = 1
    """
    return [StoredSound(*row) for row in db.execute(query, (point.machine_id, point.id))]


def with_talk(db: Db, recording_ids: Collection[str]) -> set[str]:
    query = f"SELECT id FROM recordings WHERE id IN ({_LIST}(?)) AND has_talk"
    return {one for (one,) in db.execute(query, (json.dumps(list(recording_ids)),))}


def _labels(db: Db, point_id: str) -> list[tuple[str, str, str]]:
    query = "SELECT id, sha256, label FROM recordings WHERE point_id = ? AND label IS NOT NULL"
    return db.execute(query, (point_id,)).fetchall()


def vouched_for(db: Db, point_id: str) -> set[str]:
    """The ids of the recordings labelled healthy, except any whose copy is labelled as a fault."""
    every = _labels(db, point_id)
    faulty = {sha256 for _, sha256, label in every if label != HEALTHY}
    return {one for one, sha256, _ in every if sha256 not in faulty}


def mark_withdrawn(
    db: Db, point_id: str, *, versions: Collection[int], vouched: Collection[str], only: str | None = None
) -> None:
    """Update `withdrawn` and `name_withdrawn`, for all recordings or `only` one.

    `versions` are the withdrawn models. `vouched` are the faults that are valid without a labelled recording.
    """
    healthy = vouched_for(db, point_id)
    in_use = {*vouched, *(label for _, _, label in _labels(db, point_id))}
    named = filter(faults.is_id, _distinct(db, point_id, "guess"))
    values = {
        "point": point_id,
        "only": only,
        "versions": json.dumps(list(versions)),
        "excuses": json.dumps([one for one in _distinct(db, point_id, "excused_by") if one not in healthy]),
        "faults": json.dumps([one for one in named if one not in in_use]),
    }
    by_version, by_excuse = f"version IN ({_LIST}(:versions))", f"excused_by IN ({_LIST}(:excuses))"
    by_name = f"guess IN ({_LIST}(:faults))"
    concerned = " UNION ".join([_MARKED, *(f"{_ROWS} AND {by}" for by in (by_version, by_excuse, by_name))])
    marks = f"(({by_version} OR {by_excuse}) IS TRUE, ({by_name}) IS TRUE)"
    query = f"""
        UPDATE recordings SET (withdrawn, name_withdrawn) = {marks}
        WHERE {"id = :only" if only else f"rowid IN ({concerned})"} AND (withdrawn, name_withdrawn) != {marks}
    """
    db.execute(query, values)


def _distinct(db: Db, point_id: str, column: Literal["guess", "excused_by"]) -> Iterator[str]:
    """The distinct values of a column among a point's recordings. Each takes one index lookup."""
    query, last = f"SELECT min({column}) FROM recordings WHERE point_id = ? AND {column} > ?", ""
    while last := db.execute(query, (point_id, last)).fetchone()[0]:
        yield last


class Thinnable(NamedTuple):
    id: str
    machine_id: str
    sensor_id: str
    purpose: Purpose
    recorded_at: float
    file: str


def thinnable(db: Db, machine_id: str) -> list[Thinnable]:
    """Recordings that may be deleted automatically, newest first."""
    query = f"SELECT {', '.join(Thinnable._fields)} FROM recordings WHERE machine_id = ? AND {_THINNABLE}"
    return [Thinnable(*row) for row in db.execute(f"{query} ORDER BY recorded_at DESC", (machine_id,))]
