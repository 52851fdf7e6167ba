"""The tables of version 3. A new database and the step to version 3 both create them from this text.

Times are seconds since 1970, in UTC. A message is stored as JSON of its code and values, never as a sentence.
A fault is always stored by its id, also inside JSON: see `faults.py`.
"""

TABLES = """
CREATE TABLE types (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    nameplate TEXT NOT NULL -- JSON: the figures that are known
);
CREATE TABLE machines (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    place TEXT NOT NULL,
    interval_days INTEGER NOT NULL,
    nameplate TEXT NOT NULL, -- JSON: its own figures; with none, it has its type's
    simulated INTEGER NOT NULL,
    announced_state TEXT NOT NULL,
    announced_fault TEXT, -- the name that was announced with that state
    changed_since REAL, -- takes and wear must be derived again from this time of recording on
    deleted_at REAL,
    deleted_by TEXT,
    place_key TEXT NOT NULL DEFAULT '',
    asset_id TEXT NOT NULL DEFAULT '',
    asset_key TEXT NOT NULL DEFAULT '',
    criticality TEXT NOT NULL DEFAULT 'normal',
    type_id TEXT REFERENCES types,
    cleared_by_removal TEXT -- JSON: when and by whom, where taking a recording away ended its trouble
);
CREATE UNIQUE INDEX machines_by_name ON machines (name_key, place_key) WHERE deleted_at IS NULL;
CREATE INDEX machines_by_place ON machines (place_key) WHERE deleted_at IS NULL;
CREATE UNIQUE INDEX machines_by_asset ON machines (asset_key) WHERE deleted_at IS NULL AND asset_key != '';
CREATE INDEX machines_by_type ON machines (type_id);
CREATE TABLE summaries (
    machine_id TEXT PRIMARY KEY REFERENCES machines ON DELETE CASCADE,
    lapses_at REAL, -- when time alone may change it
    n_silent INTEGER NOT NULL, -- of its sensors, when it was made
    summary TEXT NOT NULL -- JSON
);
CREATE TABLE faults (
    id TEXT PRIMARY KEY,
    machine_id TEXT REFERENCES machines ON DELETE SET NULL, -- a sister's verdicts may still name it
    name TEXT NOT NULL
);
CREATE INDEX faults_by_machine ON faults (machine_id);
CREATE TABLE points (
    id TEXT PRIMARY KEY, -- that of the phones' point is the machine's
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    model_version INTEGER,
    last_version INTEGER NOT NULL,
    training_ticket TEXT,
    waiting_since REAL,
    renewed_version INTEGER, -- the owed training uses that model's recordings
    training_error TEXT, -- a message
    sensor_id TEXT, -- its token's, and null for the phones' point, which uses no column below
    sensor_name TEXT NOT NULL DEFAULT '',
    added_at REAL NOT NULL DEFAULT 0,
    heard_at REAL NOT NULL DEFAULT 0,
    reported_at REAL NOT NULL DEFAULT 0,
    state_since REAL NOT NULL DEFAULT 0,
    alarm_since REAL NOT NULL DEFAULT 0,
    alarm_change REAL, -- the largest change that the sensor has reported in its present alarm
    healthy_since REAL NOT NULL DEFAULT 0,
    report TEXT, -- JSON
    room_db REAL,
    room_confirmed_at REAL NOT NULL DEFAULT 0,
    deaf_at REAL NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0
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
CREATE TABLE baselines (
    point_id TEXT NOT NULL REFERENCES points ON DELETE CASCADE,
    started_at REAL NOT NULL,
    started_by TEXT,
    note TEXT NOT NULL,
    replaced_version INTEGER,
    status TEXT NOT NULL,
    PRIMARY KEY (point_id, started_at)
);
CREATE TABLE models (
    point_id TEXT NOT NULL REFERENCES points ON DELETE CASCADE,
    version INTEGER NOT NULL,
    created_at REAL NOT NULL,
    file TEXT NOT NULL,
    imported INTEGER NOT NULL,
    baseline_at REAL NOT NULL,
    n_days INTEGER NOT NULL,
    healthy_labels TEXT NOT NULL, -- JSON
    trained_on TEXT NOT NULL, -- JSON: {recording id: "healthy" or a fault's id}
    doubts TEXT NOT NULL, -- JSON: {recording id: message}
    summary TEXT NOT NULL, -- JSON
    PRIMARY KEY (point_id, version)
);
CREATE TABLE recordings (
    id TEXT PRIMARY KEY,
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    point_id TEXT NOT NULL, -- whose model judges it, and learns from it
    recorded_at REAL NOT NULL,
    received_at REAL NOT NULL,
    time_source TEXT NOT NULL,
    file TEXT NOT NULL,
    original_name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    repeated INTEGER NOT NULL,
    label TEXT, -- "healthy" or a fault's id
    sensor_id TEXT,
    purpose TEXT, -- why a sensor sent it
    alarm_id INTEGER, -- the sensor's alarm during which it was made
    has_talk INTEGER NOT NULL,
    room_db REAL, -- where a person says that the machine stood still
    second_take_of TEXT, -- as its sender says; that recording may be gone
    stands_alone INTEGER NOT NULL, -- it is older than second takes
    withdrawn INTEGER NOT NULL, -- this and the next five follow from the machine's other recordings
    name_withdrawn INTEGER NOT NULL,
    take TEXT,
    other_take_id TEXT,
    stage TEXT,
    wear TEXT, -- a message
    measured_with TEXT NOT NULL DEFAULT '', -- JSON: the nameplate that its signs of wear were measured with
    action_id TEXT, -- the action that it caused or kept open
    version INTEGER AS (json_extract(latest, '$.model_version')) STORED,
    first_version INTEGER AS (json_extract(first, '$.model_version')) STORED,
    guess TEXT AS (json_extract(latest, '$.verdict.label')) STORED,
    excused_by TEXT AS (json_extract(latest, '$.excused_by')) STORED,
    kind TEXT AS (json_array( -- equal for recordings that a machine's state tells apart by time alone
        point_id, label, withdrawn, repeated, time_source, sensor_id, purpose, room_db IS NULL, take,
        iif(wear IS NULL, NULL, stage),
        json_extract(latest, '$.is_brief', '$.opinions[0].state'),
        opinions GLOB '*"state":"alarm"*', opinions GLOB '*"state":"check"*',
        opinions GLOB '*"state":"retake"*', opinions GLOB '*"state":"unchecked"*',
        json_extract(latest, '$.together_with') IS iif(take = 'first', NULL, other_take_id)
    )) STORED,
    note TEXT NOT NULL,
    signatures TEXT NOT NULL, -- JSON: {what: {by, at}}
    capture TEXT NOT NULL, -- JSON
    first TEXT NOT NULL, -- JSON: a judgement
    again TEXT, -- JSON: a judgement
    latest TEXT AS (coalesce(again, first)),
    opinions TEXT AS (json_extract(latest, '$.opinions'))
);
CREATE INDEX recordings_by_time ON recordings (machine_id, recorded_at, received_at);
CREATE INDEX recordings_by_point ON recordings (point_id, recorded_at, received_at);
CREATE INDEX recordings_by_kind ON recordings (machine_id, kind, recorded_at, received_at);
CREATE INDEX recordings_by_arrival ON recordings (machine_id, kind, received_at)
    WHERE time_source IN ('file', 'unknown');
CREATE INDEX recordings_by_people ON recordings (machine_id, recorded_at, received_at)
    WHERE sensor_id IS NULL OR label IS NOT NULL;
CREATE INDEX recordings_by_sound ON recordings (machine_id, sha256);
CREATE INDEX recordings_by_version ON recordings (point_id, version);
CREATE INDEX recordings_by_guess ON recordings (point_id, guess);
CREATE INDEX recordings_by_excuse ON recordings (point_id, excused_by);
CREATE INDEX recordings_by_action ON recordings (action_id) WHERE action_id IS NOT NULL;
CREATE INDEX recordings_withdrawn ON recordings (point_id) WHERE withdrawn OR name_withdrawn;
CREATE INDEX recordings_measured ON recordings (point_id, measured_with, recorded_at) WHERE NOT repeated
    AND room_db IS NULL AND (label IS NOT NULL OR coalesce(purpose, 'routine') = 'routine');
CREATE INDEX recordings_by_label ON recordings (label) WHERE label IS NOT NULL;
CREATE INDEX recordings_by_alarm ON recordings (sensor_id, alarm_id) WHERE alarm_id IS NOT NULL;
CREATE INDEX recordings_labelled ON recordings (point_id, recorded_at, received_at, id, file, sha256, label)
    WHERE label IS NOT NULL;
CREATE INDEX recordings_stopped ON recordings (sensor_id, machine_id) WHERE room_db IS NOT NULL;
CREATE TABLE signs (
    recording_id TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    signs TEXT -- JSON
);
CREATE TABLE discarded (
    folder TEXT NOT NULL,
    name TEXT NOT NULL -- of a file whose row is gone, until the file is gone too
);
CREATE TRIGGER discard_sound AFTER DELETE ON recordings
    WHEN old.file IS NOT (SELECT file FROM deleted_recordings WHERE id = old.id)
    BEGIN INSERT INTO discarded VALUES ('sounds', old.file); END;
CREATE TRIGGER discard_model AFTER DELETE ON models
    BEGIN INSERT INTO discarded VALUES ('models', old.file); END;
CREATE TABLE lessons (
    point_id TEXT PRIMARY KEY REFERENCES points ON DELETE CASCADE,
    type_id TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    version INTEGER NOT NULL, -- of the model that its sisters consult
    faults TEXT NOT NULL -- JSON: {a fault's id: the id of a recording of it}
);
CREATE INDEX lessons_by_type ON lessons (type_id, simulated, faults != '{}');
CREATE TABLE actions (
    id TEXT PRIMARY KEY,
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    opened_at REAL NOT NULL,
    since REAL NOT NULL, -- when the trouble was first heard
    alarmed_at REAL, -- when it became an alarm that no person had raised
    told_urgency TEXT,
    taken_by TEXT,
    taken_at REAL,
    work_order TEXT NOT NULL,
    closed_by TEXT,
    closed_at REAL, -- by a person
    found TEXT, -- "healthy" or a fault's id, where there was no recording to label
    note TEXT NOT NULL,
    ended_at REAL -- when the trouble ended, or a later action took it over
);
CREATE UNIQUE INDEX actions_standing ON actions (machine_id) WHERE ended_at IS NULL;
CREATE INDEX actions_by_alarm ON actions (alarmed_at);
CREATE INDEX actions_by_machine ON actions (machine_id);
CREATE TABLE deleted_recordings (
    id TEXT PRIMARY KEY,
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    deleted_at REAL NOT NULL,
    deleted_by TEXT,
    state TEXT NOT NULL, -- as it stood then
    file TEXT, -- null while the recording is being brought back
    sha256 TEXT NOT NULL,
    columns TEXT NOT NULL -- JSON: its row in recordings
);
CREATE INDEX deleted_recordings_by_machine ON deleted_recordings (machine_id);
CREATE TRIGGER discard_deleted_sound AFTER DELETE ON deleted_recordings WHEN old.file IS NOT NULL
    BEGIN INSERT INTO discarded VALUES ('sounds', old.file); END;
CREATE TABLE audit (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    by TEXT,
    role TEXT NOT NULL,
    phone_id TEXT,
    act TEXT NOT NULL,
    machine_id TEXT,
    machine_name TEXT,
    recording_id TEXT,
    before TEXT NOT NULL, -- JSON
    after TEXT NOT NULL -- JSON
);
CREATE INDEX audit_by_machine ON audit (machine_id, position);
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit
    BEGIN SELECT raise(ABORT, 'The audit log cannot be changed'); END;
CREATE TRIGGER audit_is_never_deleted BEFORE DELETE ON audit
    BEGIN SELECT raise(ABORT, 'The audit log cannot be changed'); END;
CREATE TABLE notified (
    output TEXT NOT NULL,
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    told_state TEXT NOT NULL,
    last_state TEXT NOT NULL, -- after the last change, whether it was told or passed over
    PRIMARY KEY (machine_id, output)
);
-- The last two tables are the same as in version 2, so its migration keeps them.
CREATE TABLE IF NOT EXISTS tokens (
    id TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    role TEXT NOT NULL,
    digest TEXT NOT NULL,
    issuer TEXT NOT NULL,
    created_at REAL NOT NULL,
    created_by TEXT
);
CREATE TABLE IF NOT EXISTS outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    output TEXT NOT NULL, -- a change has a row for each
    machine_id TEXT NOT NULL,
    change TEXT NOT NULL, -- JSON
    due_at REAL, -- null once it is given up
    n_attempts INTEGER NOT NULL,
    last_error TEXT -- a message
);
CREATE INDEX IF NOT EXISTS outbox_in_order ON outbox (output, machine_id, position) WHERE due_at IS NOT NULL
"""
