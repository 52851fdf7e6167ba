"""The tables, and how values are written in them.

Times are seconds since 1970, in UTC. A message is JSON of its code and values, never a sentence.
"""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from enginear.diagnosis.verdict import Difference, Verdict
from enginear.messages import Message, from_stored, to_stored

Db = sqlite3.Connection
VERSION = 3
_SCHEMA = """
CREATE TABLE machines (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    place TEXT NOT NULL,
    interval_days INTEGER NOT NULL,
    nameplate TEXT NOT NULL, -- JSON: the figures that are known
    simulated INTEGER NOT NULL,
    model_version INTEGER,
    last_version INTEGER NOT NULL,
    training_ticket TEXT,
    waiting_since REAL,
    training_error TEXT, -- a message
    announced_state TEXT NOT NULL,
    deleted_at REAL,
    deleted_by TEXT,
    parent_id TEXT REFERENCES machines ON DELETE CASCADE, -- only for a sensor's own baseline
    renewed_version INTEGER -- the owed training uses that model's recordings
);
CREATE INDEX machines_by_parent ON machines (parent_id);
CREATE UNIQUE INDEX machines_by_name ON machines (name_key) WHERE deleted_at IS NULL;
CREATE TABLE baselines (
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    started_at REAL NOT NULL,
    started_by TEXT,
    note TEXT NOT NULL,
    replaced_version INTEGER,
    undone INTEGER NOT NULL,
    PRIMARY KEY (machine_id, started_at)
);
CREATE TABLE recordings (
    id TEXT PRIMARY KEY,
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    recorded_at REAL NOT NULL,
    received_at REAL NOT NULL,
    time_source TEXT NOT NULL,
    file TEXT NOT NULL,
    original_name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    repeated INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL,
    label TEXT,
    stage TEXT,
    wear TEXT, -- a message
    sensor_id TEXT,
    purpose TEXT, -- why a sensor sent it
    room_db REAL, -- where a person says that the machine stood still
    likeness TEXT NOT NULL,
    kind TEXT AS (withdrawn || likeness), -- equal for recordings that a machine's state cannot tell apart
    note TEXT NOT NULL,
    signatures TEXT NOT NULL, -- JSON: {what: {by, at}}
    capture TEXT NOT NULL, -- JSON
    first TEXT NOT NULL, -- JSON: a judgement
    again TEXT, -- JSON: a judgement
    first_version INTEGER AS (json_extract(first, '$.model_version')) STORED,
    again_version INTEGER AS (json_extract(again, '$.model_version')) STORED,
    second_take_of TEXT, -- as its sender says; that recording may be gone
    stands_alone INTEGER NOT NULL DEFAULT 0, -- it is older than second takes
    take TEXT, -- this and the next follow from the machine's other recordings
    other_take_id TEXT
);
CREATE INDEX recordings_by_time ON recordings (machine_id, recorded_at, received_at);
CREATE INDEX recordings_by_kind ON recordings (machine_id, kind, recorded_at, received_at);
CREATE INDEX recordings_by_sound ON recordings (machine_id, sha256);
CREATE INDEX recordings_labelled ON recordings (machine_id, recorded_at, received_at, id, file, sha256, label)
    WHERE label IS NOT NULL;
CREATE INDEX recordings_stopped ON recordings (sensor_id, machine_id) WHERE room_db IS NOT NULL;
CREATE TABLE signs (
    recording_id TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    nameplate TEXT NOT NULL, -- JSON: the figures that they were measured with
    signs TEXT -- JSON
);
CREATE TABLE models (
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    version INTEGER NOT NULL,
    created_at REAL NOT NULL,
    file TEXT NOT NULL,
    imported INTEGER NOT NULL,
    baseline_at REAL NOT NULL,
    n_days INTEGER NOT NULL,
    healthy_labels TEXT NOT NULL, -- JSON
    trained_on TEXT NOT NULL, -- JSON: {recording id: label}
    doubts TEXT NOT NULL, -- JSON: {recording id: message}
    summary TEXT NOT NULL, -- JSON
    PRIMARY KEY (machine_id, version)
);
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    role TEXT NOT NULL,
    digest TEXT NOT NULL,
    issuer TEXT NOT NULL,
    created_at REAL NOT NULL,
    created_by TEXT
);
CREATE TABLE points (
    id TEXT PRIMARY KEY REFERENCES machines ON DELETE CASCADE,
    machine_id TEXT NOT NULL,
    sensor_id TEXT NOT NULL, -- its token's
    sensor_name TEXT NOT NULL,
    added_at REAL NOT NULL,
    heard_at REAL NOT NULL,
    state_since REAL NOT NULL,
    report TEXT, -- JSON
    room_db REAL,
    room_confirmed_at REAL NOT NULL,
    deaf_at REAL NOT NULL,
    removed INTEGER NOT NULL
);
CREATE INDEX points_by_machine ON points (machine_id);
CREATE INDEX points_by_sensor ON points (sensor_id);
CREATE TABLE hours (
    point_id TEXT NOT NULL REFERENCES points ON DELETE CASCADE,
    place INTEGER NOT NULL, -- in a ring, so that a new stretch replaces the oldest
    starts_at REAL NOT NULL,
    gravity INTEGER NOT NULL,
    level_db REAL,
    change REAL,
    PRIMARY KEY (point_id, place)
) WITHOUT ROWID;
CREATE TABLE outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    output TEXT NOT NULL, -- a change has a row for each
    machine_id TEXT NOT NULL,
    change TEXT NOT NULL, -- JSON
    due_at REAL, -- null once it is given up
    n_attempts INTEGER NOT NULL,
    last_error TEXT -- a message
);
CREATE INDEX outbox_in_order ON outbox (output, machine_id, position) WHERE due_at IS NOT NULL;
CREATE TABLE notified (
    output TEXT NOT NULL,
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    told_state TEXT NOT NULL,
    last_state TEXT NOT NULL, -- after the last change, whether it was told or passed over
    PRIMARY KEY (machine_id, output)
)
"""


def create_tables(db: Db) -> None:
    for statement in _SCHEMA.split(";\n"):  # `executescript` would end the transaction
        db.execute(statement)


def insert(db: Db, table: str, row: Mapping[str, object]) -> None:
    """The names of the table and its columns come from the code, never from a request."""
    db.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(f':{name}' for name in row)})", row
    )


def update(db: Db, table: str, row_id: str, changes: Mapping[str, object]) -> None:
    assignments = ", ".join(f"{name} = ?" for name in changes)
    db.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", (*changes.values(), row_id))


def write_message(message: Message | None) -> str | None:
    return json.dumps(to_stored(message)) if message else None


def read_message(column: str | None) -> Message | None:
    return from_stored(json.loads(column)) if column else None


def verdict_to_stored(verdict: Verdict) -> dict[str, Any]:
    stored = {name: to_stored(value) for name, value in vars(verdict).items()}
    return stored | {"difference": verdict.difference and vars(verdict.difference)}


def verdict_from_stored(stored: dict[str, Any]) -> Verdict:
    fields = stored | {name: from_stored(stored[name]) for name in ("reason", "notes")}
    if difference := stored.get("difference"):
        fields["difference"] = Difference(**difference)
    return Verdict(**fields)
