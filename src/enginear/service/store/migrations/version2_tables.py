"""The tables as version 2 had them. That version is released, so they never change."""

TABLES = """
CREATE TABLE machines (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    place TEXT NOT NULL,
    interval_days INTEGER NOT NULL,
    nameplate TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    model_version INTEGER,
    last_version INTEGER NOT NULL,
    training_ticket TEXT,
    waiting_since REAL,
    training_error TEXT,
    announced_state TEXT NOT NULL,
    deleted_at REAL,
    deleted_by TEXT,
    parent_id TEXT REFERENCES machines ON DELETE CASCADE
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
    wear TEXT,
    sensor_id TEXT,
    purpose TEXT,
    room_db REAL,
    likeness TEXT NOT NULL,
    kind TEXT AS (withdrawn || likeness),
    note TEXT NOT NULL,
    signatures TEXT NOT NULL,
    capture TEXT NOT NULL,
    first TEXT NOT NULL,
    again TEXT,
    first_version INTEGER AS (json_extract(first, '$.model_version')) STORED,
    again_version INTEGER AS (json_extract(again, '$.model_version')) STORED
);
CREATE INDEX recordings_by_time ON recordings (machine_id, recorded_at, received_at);
CREATE INDEX recordings_by_kind ON recordings (machine_id, kind, recorded_at, received_at);
CREATE INDEX recordings_by_sound ON recordings (machine_id, sha256);
CREATE INDEX recordings_labelled ON recordings (machine_id, recorded_at, received_at, id, file, sha256, label)
    WHERE label IS NOT NULL;
CREATE INDEX recordings_stopped ON recordings (sensor_id, machine_id) WHERE room_db IS NOT NULL;
CREATE TABLE signs (
    recording_id TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    nameplate TEXT NOT NULL,
    signs TEXT
);
CREATE TABLE models (
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    version INTEGER NOT NULL,
    created_at REAL NOT NULL,
    file TEXT NOT NULL,
    imported INTEGER NOT NULL,
    baseline_at REAL NOT NULL,
    n_days INTEGER NOT NULL,
    healthy_labels TEXT NOT NULL,
    trained_on TEXT NOT NULL,
    doubts TEXT NOT NULL,
    summary TEXT NOT NULL,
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
    sensor_id TEXT NOT NULL,
    sensor_name TEXT NOT NULL,
    added_at REAL NOT NULL,
    heard_at REAL NOT NULL,
    state_since REAL NOT NULL,
    report TEXT,
    room_db REAL,
    room_confirmed_at REAL NOT NULL,
    deaf_at REAL NOT NULL,
    removed INTEGER NOT NULL
);
CREATE INDEX points_by_machine ON points (machine_id);
CREATE INDEX points_by_sensor ON points (sensor_id);
CREATE TABLE hours (
    point_id TEXT NOT NULL REFERENCES points ON DELETE CASCADE,
    place INTEGER NOT NULL,
    starts_at REAL NOT NULL,
    gravity INTEGER NOT NULL,
    level_db REAL,
    change REAL,
    PRIMARY KEY (point_id, place)
) WITHOUT ROWID;
CREATE TABLE outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    output TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    change TEXT NOT NULL,
    due_at REAL,
    n_attempts INTEGER NOT NULL,
    last_error TEXT
);
CREATE INDEX outbox_in_order ON outbox (output, machine_id, position) WHERE due_at IS NOT NULL;
CREATE TABLE notified (
    output TEXT NOT NULL,
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    told_state TEXT NOT NULL,
    last_state TEXT NOT NULL,
    PRIMARY KEY (machine_id, output)
)
"""
