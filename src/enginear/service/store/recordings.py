"""The recordings of each machine, with what was said of them."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal

from enginear.messages import Message
from enginear.sensor.protocol import Purpose
from enginear.service.errors import NotFound
from enginear.service.store import judgements
from enginear.service.store.judgements import Judgement
from enginear.service.store.schema import Db, insert, read_message, update, write_message
from enginear.wear.stages import Stage

HEALTHY = "healthy"
# Who says when it was recorded. With "unknown", the time is only the latest that it can have been.
TimeSource = Literal["sender", "file", "person", "unknown"]
# Its part in a visit, as `fleet/takes.py` finds it. Most recordings have none.
Take = Literal[
    "open",  # a Check that a second take may settle
    "first",  # such a Check, for which its second take now speaks
    "second",  # judged together with that Check
    "extra",  # any other take soon after a doubt, which clears nothing
]
_NEWEST_FIRST = "recorded_at DESC, received_at DESC"
_WITH_PARTS = "machine_id IN (SELECT id FROM machines WHERE id = :id OR parent_id = :id)"
_SOUNDS = "SELECT id, recorded_at, file, sha256, label FROM recordings"


@dataclass(frozen=True)
class Signature:
    by: str | None  # None for the site's own token, which has no name
    at: float


@dataclass(frozen=True)
class StoredSound:
    """As much of a recording as training needs. It is cheap to fetch by the thousand."""

    id: str
    recorded_at: float
    file: str
    sha256: str
    label: str | None  # given by a person, never by a model

    def local_time(self, zone: tzinfo | None = None) -> datetime:
        """By default in the server's zone, which is the site's."""
        return datetime.fromtimestamp(self.recorded_at, UTC).astimezone(zone)

    def title(self, zone: tzinfo | None = None) -> Message:
        time = self.local_time(zone).isoformat(" ", "seconds")
        return Message("recording-of", time=f"{time[:19]} UTC{time[19:].removeprefix('+00:00')}")


@dataclass(frozen=True, kw_only=True)
class StoredRecording(StoredSound):
    machine_id: str
    received_at: float
    original_name: str
    first: Judgement
    again: Judgement | None = None  # by a later model or with another take, while it decided the state
    withdrawn: bool = False  # the latest judgement rests on a healthy label that was taken back
    repeated: bool = False  # the machine had this file already
    stage: Stage | None = None  # of wear, from this recording and earlier ones
    wear: Message | None = None  # what drives that
    time_source: TimeSource = "sender"
    note: str = ""
    capture: dict[str, Any] = field(default_factory=dict)  # the microphone's settings, as the browser said
    signatures: Mapping[str, Signature] = field(default_factory=dict)  # by the name of what was set
    sensor_id: str | None = None
    purpose: Purpose | None = None  # why that sensor sent it
    room_db: float | None = None  # its level, where a person says that the machine stood still
    second_take_of: str | None = None  # as its sender says
    stands_alone: bool = False  # it is older than second takes
    take: Take | None = None
    other_take_id: str | None = None  # of the two that are judged together, or are about to be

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
        """Whether its latest judgement lacks that recording, or rests on one that no longer counts."""
        return self.latest.together_with != self.first_take_id


def _likeness(recording: StoredRecording) -> str:
    """All that `fleet/state.py` reads of a recording, but for its time and `withdrawn`."""
    states = {opinion.source: opinion.state for opinion in recording.latest.opinions}
    flags = recording.repeated, recording.time_source == "unknown", recording.latest.is_brief
    origin = (
        [recording.sensor_id, recording.purpose, recording.room_db is None] if recording.sensor_id else []
    )
    visit = [recording.take, recording.has_wrong_takes] if recording.take or recording.has_wrong_takes else []
    return json.dumps(
        [recording.label, states, recording.wear and recording.stage, *map(int, flags), *origin, *visit]
    )


def _row(recording: StoredRecording) -> dict[str, Any]:
    return vars(recording) | {
        "first": judgements.write(recording.first),
        "again": recording.again and judgements.write(recording.again),
        "capture": json.dumps(recording.capture),
        "signatures": json.dumps({what: vars(one) for what, one in recording.signatures.items()}),
        "wear": write_message(recording.wear),
        "likeness": _likeness(recording),
    }


def _recording(row: sqlite3.Row) -> StoredRecording:
    fields: dict[str, Any] = dict(
        zip(row.keys(), row, strict=True),
        first=judgements.read(row["first"]),
        again=row["again"] and judgements.read(row["again"]),
        wear=read_message(row["wear"]),
        capture=json.loads(row["capture"]),
        signatures={what: Signature(**one) for what, one in json.loads(row["signatures"]).items()},
    )
    return StoredRecording(**{name: fields[name] for name in StoredRecording.__dataclass_fields__})


def add(db: Db, recording: StoredRecording) -> None:
    insert(db, "recordings", _row(recording))


def rewrite(db: Db, recording: StoredRecording) -> None:
    update(db, "recordings", recording.id, _row(recording))


def remove(db: Db, recording_id: str) -> None:
    db.execute("DELETE FROM recordings WHERE id = ?", (recording_id,))


def find(db: Db, recording_id: str | None) -> StoredRecording | None:
    """Also one of a deleted machine."""
    row = db.execute("SELECT * FROM recordings WHERE id = ?", (recording_id,)).fetchone()
    return _recording(row) if row else None


def get(db: Db, recording_id: str) -> StoredRecording:
    in_use = "EXISTS (SELECT 1 FROM machines WHERE id = machine_id AND deleted_at IS NULL)"
    if row := db.execute(f"SELECT * FROM recordings WHERE id = ? AND {in_use}", (recording_id,)).fetchone():
        return _recording(row)
    raise NotFound(Message("no-such-recording"))


def speaking_for(db: Db, recording: StoredRecording) -> StoredRecording:
    """Its second take, which has the state of both, or else itself."""
    return (find(db, recording.other_take_id) if recording.take == "first" else None) or recording


def history(db: Db, machine_id: str, *, limit: int = -1, offset: int = 0) -> list[StoredRecording]:
    """With those of its sensors' own baselines."""
    query = (
        f"SELECT * FROM recordings WHERE {_WITH_PARTS} ORDER BY {_NEWEST_FIRST} LIMIT :limit OFFSET :offset"
    )
    return [
        _recording(row) for row in db.execute(query, {"id": machine_id, "limit": limit, "offset": offset})
    ]


def gathered(db: Db, machine_id: str, *, since: float, limit: int) -> list[StoredRecording]:
    """What a sensor offers as a baseline, and nobody has said anything of. Newest first."""
    query = (
        "SELECT * FROM recordings WHERE machine_id = ? AND recorded_at >= ? AND purpose = 'baseline' "
        "AND label IS NULL AND room_db IS NULL AND json_extract(first, '$.verdict.status') != 'unusable' "
        f"ORDER BY {_NEWEST_FIRST} LIMIT ?"
    )
    return [_recording(row) for row in db.execute(query, (machine_id, since, limit))]


def room_db(db: Db, sensor_id: str, machine_id: str, *, since: float) -> float | None:
    """The loudest that this sensor has heard of the stopped machine."""
    query = (
        "SELECT max(room_db) FROM recordings INDEXED BY recordings_stopped WHERE room_db IS NOT NULL "
        f"AND sensor_id = :sensor AND {_WITH_PARTS} AND recorded_at >= :since"
    )
    (level_db,) = db.execute(query, {"id": machine_id, "sensor": sensor_id, "since": since}).fetchone()
    return None if level_db is None else float(level_db)


def newest_of_each_kind(db: Db, machine_id: str) -> list[StoredRecording]:
    """All that the machine's state needs. Each costs one step along an index, however long the history is."""
    query = f"SELECT * FROM recordings WHERE machine_id = ? AND kind < ? ORDER BY kind DESC, {_NEWEST_FIRST}"
    found, kind = [], "~"  # sorts after every kind
    while row := db.execute(f"{query} LIMIT 1", (machine_id, kind)).fetchone():
        found.append(_recording(row))
        kind = row["kind"]
    return found


def never_judged(db: Db, machine_id: str, *, since: float, limit: int) -> list[StoredRecording]:
    """Usable ones without a label, that came while there was no model."""
    query = (
        "SELECT * FROM recordings WHERE machine_id = ? AND recorded_at >= ? AND first_version IS NULL "
        "AND label IS NULL AND sensor_id IS NULL AND json_extract(first, '$.verdict.status') != 'unusable' "
        f"ORDER BY {_NEWEST_FIRST} LIMIT ?"
    )
    return [_recording(row) for row in db.execute(query, (machine_id, since, limit))]


def latest_changes(db: Db, machine_id: str, *, since: float, limit: int) -> list[float]:
    """Their distances from healthy, oldest first."""
    query = (
        "SELECT json_extract(coalesce(again, first), '$.verdict.change') FROM recordings "
        "WHERE machine_id = ? AND recorded_at >= ? AND NOT repeated AND take IS NOT 'first' "
        f"ORDER BY {_NEWEST_FIRST} LIMIT ?"
    )
    return [change for (change,) in db.execute(query, (machine_id, since, limit)) if change is not None][::-1]


def sounds(db: Db, machine_id: str) -> list[StoredSound]:
    return [StoredSound(*row) for row in db.execute(f"{_SOUNDS} WHERE machine_id = ?", (machine_id,))]


def copies(db: Db, machine_id: str, sha256: str) -> list[StoredSound]:
    query = f"{_SOUNDS} WHERE machine_id = ? AND sha256 = ?"
    return [StoredSound(*row) for row in db.execute(query, (machine_id, sha256))]


def labelled(db: Db, machine_id: str) -> list[StoredSound]:
    query = f"{_SOUNDS} WHERE machine_id = ? AND label IS NOT NULL ORDER BY {_NEWEST_FIRST}"
    return [StoredSound(*row) for row in db.execute(query, (machine_id,))]


def vouched_for(db: Db, machine_id: str) -> set[str]:
    """The ids of those labelled healthy. Where copies of a file disagree, it is not healthy."""
    every = labelled(db, machine_id)
    faulty = {sound.sha256 for sound in every if sound.label != HEALTHY}
    return {sound.id for sound in every if sound.sha256 not in faulty}


def mark_withdrawn(db: Db, machine_id: str, versions: Collection[int], *, only: str | None = None) -> None:
    """Bring `withdrawn` up to date, of all or `only` one. `versions` are the models that are withdrawn."""
    rests_on_withdrawn = """(
        coalesce(again_version, first_version, 0) IN (SELECT value FROM json_each(:versions))
        OR coalesce(json_extract(coalesce(again, first), '$.excused_by'), '')
            NOT IN (SELECT value FROM json_each(:healthy))
    )"""
    db.execute(
        "UPDATE recordings SET withdrawn = NOT withdrawn "
        f"WHERE {'id' if only else 'machine_id'} = :key AND withdrawn != {rests_on_withdrawn}",
        {
            "key": only or machine_id,
            "versions": json.dumps(list(versions)),
            "healthy": json.dumps(["", *vouched_for(db, machine_id)]),
        },
    )


def labels_in_use(db: Db) -> list[str]:
    """Over the whole site, commonest first."""
    query = (
        "SELECT label FROM recordings JOIN machines ON machines.id = machine_id "
        "WHERE label IS NOT NULL AND deleted_at IS NULL GROUP BY label ORDER BY count(*) DESC, label"
    )
    return [label for (label,) in db.execute(query)]
