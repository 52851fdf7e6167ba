"""From version 2 to 3: hidden machines become listening points, faults get ids, and tables are added."""

import json
import secrets
from typing import Any

from enginear.service.store.migrations.version3_tables import TABLES
from enginear.service.store.rows import Db

# Each table comes before those that it refers to.
_REBUILT = "signs", "hours", "notified", "recordings", "models", "baselines", "points", "machines"
# The keys under which the verdicts, summaries and messages of version 2 hold the name of a condition.
_NAMING = {"label", "labels", "fault", "rival", "guess", "original_label", "taken_for"}
_COPIES = """
INSERT INTO machines (
    id, name, name_key, place, interval_days, nameplate, simulated, announced_state, announced_fault,
    deleted_at, deleted_by
) SELECT id, name, name_key, place, interval_days, nameplate, simulated, announced_state,
    (SELECT max(json_extract(report, '$.label')) FROM v2_points WHERE machine_id = v2_machines.id),
    deleted_at, deleted_by
FROM v2_machines WHERE parent_id IS NULL ORDER BY rowid;
INSERT INTO points (
    id, machine_id, model_version, last_version, training_ticket, waiting_since, training_error
) SELECT id, coalesce(parent_id, id), model_version, last_version, training_ticket, waiting_since,
    training_error
FROM v2_machines ORDER BY rowid;
UPDATE points SET (
    sensor_id, sensor_name, added_at, heard_at, reported_at, state_since, alarm_since, healthy_since,
    report, room_db, room_confirmed_at, deaf_at, removed
) = (
    SELECT sensor_id, sensor_name, added_at, heard_at, heard_at, state_since,
        iif(json_extract(report, '$.state') = 'alarm', state_since, 0),
        iif(json_extract(report, '$.state') = 'ok', state_since, 0),
        report, room_db, room_confirmed_at, deaf_at, removed
    FROM v2_points WHERE id = points.id
) WHERE id != machine_id;
INSERT INTO hours SELECT * FROM v2_hours;
INSERT INTO notified SELECT * FROM v2_notified WHERE machine_id IN (SELECT id FROM machines);
INSERT INTO models SELECT * FROM v2_models;
-- Version 2 had one word for a slip and for a repair that was set aside. A slip seldom gets a model.
INSERT INTO baselines SELECT machine_id, started_at, started_by, note, replaced_version, CASE
    WHEN NOT undone THEN 'in force'
    WHEN started_at IN (SELECT baseline_at FROM models WHERE point_id = machine_id) THEN 'set aside'
    ELSE 'undone' END
FROM v2_baselines;
-- A new recording cleared a Check at once then, and the upgrade must not bring it back: `stands_alone`.
-- Sensors did not say whether there was talk in an alarm.
INSERT INTO recordings (
    id, machine_id, point_id, recorded_at, received_at, time_source, file, original_name, sha256, repeated,
    label, sensor_id, purpose, has_talk, room_db, stands_alone, withdrawn, name_withdrawn, stage, wear,
    note, signatures, capture, first, again, measured_with
) SELECT id, (SELECT machine_id FROM points WHERE id = old.machine_id), machine_id, recorded_at, received_at,
    time_source, file, original_name, sha256, repeated,
    label, sensor_id, purpose, purpose IS 'alarm', room_db, 1, withdrawn, 0, stage, wear,
    note, signatures, capture, first, again,
    coalesce((SELECT nameplate FROM v2_signs WHERE recording_id = old.id), '')
FROM v2_recordings AS old ORDER BY rowid;
INSERT INTO signs SELECT recording_id, signs FROM v2_signs
"""
_NAMES_WITHDRAWN = """
UPDATE recordings SET name_withdrawn = 1 WHERE guess IN (SELECT id FROM faults)
AND NOT EXISTS (SELECT 1 FROM recordings AS named WHERE named.label = recordings.guess)
AND version IN (SELECT version FROM models WHERE point_id = recordings.point_id AND NOT imported)
"""


def migrate(db: Db) -> None:
    indexes = (
        f"SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOTNULL AND tbl_name IN {_REBUILT}"
    )
    for (index,) in db.execute(indexes).fetchall():
        db.execute(f"DROP INDEX {index}")
    for table in _REBUILT:
        db.execute(f"ALTER TABLE {table} RENAME TO v2_{table}")
    for statement in f"{TABLES};\n{_COPIES}".split(";\n"):  # `executescript` would end the transaction
        db.execute(statement)
    for table in _REBUILT:
        db.execute(f"DROP TABLE v2_{table}")
    for (machine_id,) in db.execute("SELECT id FROM machines").fetchall():
        _give_faults_ids(db, machine_id)
    db.execute(_NAMES_WITHDRAWN)


def _give_faults_ids(db: Db, machine_id: str) -> None:
    of_machine = "point_id IN (SELECT id FROM points WHERE machine_id = ?)"
    models = db.execute(f"SELECT rowid, * FROM models WHERE {of_machine}", (machine_id,)).fetchall()
    labelled = "SELECT DISTINCT label FROM recordings WHERE machine_id = ? AND label != 'healthy'"
    names = {label for (label,) in db.execute(labelled, (machine_id,))}
    for model in models:
        conditions = {condition["label"] for condition in json.loads(model["summary"])["conditions"]}
        names |= conditions - set(json.loads(model["healthy_labels"]))
    ids = {name: f"fault-{secrets.token_hex(6)}" for name in sorted(names)}
    for name, fault_id in ids.items():
        db.execute("INSERT INTO faults VALUES (?, ?, ?)", (fault_id, machine_id, name))
        query = "UPDATE recordings SET label = ? WHERE machine_id = ? AND label = ?"
        db.execute(query, (fault_id, machine_id, name))
    for model in models:
        own = {name: one for name, one in ids.items() if name not in json.loads(model["healthy_labels"])}
        trained_on = {one: own.get(label, label) for one, label in json.loads(model["trained_on"]).items()}
        db.execute(
            "UPDATE models SET trained_on = ?, summary = ?, doubts = ? WHERE rowid = ?",
            (json.dumps(trained_on), _by_id(model["summary"], own), _by_id(model["doubts"], own), model[0]),
        )
    judged = "SELECT id, first, again FROM recordings WHERE machine_id = ?"
    for recording_id, first, again in db.execute(judged, (machine_id,)).fetchall() if ids else ():
        query = "UPDATE recordings SET first = ?, again = ? WHERE id = ?"
        db.execute(query, (_by_id(first, ids), again and _by_id(again, ids), recording_id))


def _by_id(column: str, ids: dict[str, str]) -> str:
    def renamed(stored: Any, key: str) -> Any:
        if key == "probabilities":
            return {ids.get(label, label): chance for label, chance in stored.items()}
        if isinstance(stored, dict):
            return {name: renamed(value, name) for name, value in stored.items()}
        if isinstance(stored, list):
            return [renamed(item, key) for item in stored]
        return ids.get(stored, stored) if key in _NAMING else stored

    return json.dumps(renamed(json.loads(column), ""))
