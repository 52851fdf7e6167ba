"""From version 1, which enginear 0.1 wrote, to 2."""

import json
from datetime import datetime
from typing import Any

from enginear.service.store.migrations.version1_sentences import Stored, message
from enginear.service.store.migrations.version2_tables import TABLES
from enginear.service.store.rows import Db

_OLD_TABLES = "takes", "versions", "outbox", "machines"  # each table comes before those that it refers to
_HEALTHY = "healthy"
_BRIEF_S = 3
_DOUBTS = "sounds-like-another", "unlike-its-label", "duplicate-with-two-labels"
_STATES = {"unsure": "check", "unknown": "alarm", "unusable": "retake"}
_Row = dict[str, Any]


def migrate(db: Db) -> None:
    for table in _OLD_TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO v1_{table}")
    for statement in TABLES.split(";\n"):  # `executescript` would end the transaction
        db.execute(statement)
    for machine in _rows(db, "v1_machines ORDER BY rowid"):
        _add_machine(db, machine)
    for delivery in _rows(db, "v1_outbox ORDER BY rowid"):
        _add_delivery(db, delivery)
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE v1_{table}")


def _rows(db: Db, source: str, *values: object) -> list[_Row]:
    return list(map(dict, db.execute(f"SELECT * FROM {source}", values)))


def _insert(db: Db, table: str, old: _Row, kept: str, **new: object) -> None:
    """`kept` names the columns that are copied from `old`. Lists and objects are written as JSON."""
    row = {name: old[name] for name in kept.split()} | new
    values = [json.dumps(value) if isinstance(value, dict | list) else value for value in row.values()]
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)


def _optional(sentence: str | None) -> Stored | None:
    return message(sentence) if sentence else None


def _figures(machine: _Row) -> _Row:
    return {key: machine[key] for key in ("rpm", "supply_hz", "poles", "bearing") if machine[key] is not None}


def _add_machine(db: Db, machine: _Row) -> None:
    kept = "id name name_key simulated model_version last_version training_ticket announced_state"
    new = {"nameplate": _figures(machine), "training_error": _optional(machine["training_error"])}
    _insert(db, "machines", machine, kept, place="", interval_days=30, waiting_since=0, **new)
    takes = _rows(db, "v1_takes WHERE machine_id = ? ORDER BY recorded_at, received_at", machine["id"])
    versions = _rows(db, "v1_versions WHERE machine_id = ? ORDER BY number", machine["id"])
    for version in versions:
        _add_model(db, version, machine, takes)
    if started_at := machine["baseline_at"]:  # only the last one was kept
        replaced = max((one["number"] for one in versions if one["created_at"] < started_at), default=None)
        baseline = {"machine_id": machine["id"], "started_at": started_at, "replaced_version": replaced}
        _insert(db, "baselines", {}, "", note="", undone=False, **baseline)
    _add_recordings(db, takes, machine, _withdrawn_versions(versions, takes))


def _withdrawn_versions(versions: list[_Row], takes: list[_Row]) -> set[int]:
    """The model versions that were trained on a healthy label which has since been removed."""
    faulty = {take["sha256"] for take in takes if take["label"] not in (None, _HEALTHY)}
    healthy = {take["id"] for take in takes if take["label"] == _HEALTHY and take["sha256"] not in faulty}
    return {
        version["number"]
        for version in versions
        for take_id, label in json.loads(version["lessons"]).items()
        if label == _HEALTHY and take_id not in healthy
    }


def _add_recordings(db: Db, takes: list[_Row], machine: _Row, withdrawn_versions: set[int]) -> None:
    first_healthy: dict[bool, str] = {}  # keyed by whether it is in the current baseline
    heard = set()
    for take in takes:
        is_current, is_repeated = take["recorded_at"] >= machine["baseline_at"], take["sha256"] in heard
        judgement = _judgement(take, machine, baseline_id=first_healthy.get(is_current))
        states = {opinion["source"]: opinion["state"] for opinion in judgement["opinions"]}
        _insert(
            db,
            "recordings",
            take,
            "id machine_id recorded_at received_at file original_name sha256 label note capture",
            time_source="sender",
            repeated=is_repeated,
            withdrawn=take["model_version"] in withdrawn_versions,
            likeness=[take["label"], states, None, int(is_repeated), 0, int(judgement["is_brief"])],
            signatures={},
            first=judgement,
        )
        heard.add(take["sha256"])
        if take["label"] == _HEALTHY:
            first_healthy.setdefault(is_current, take["id"])


def _judgement(take: _Row, machine: _Row, *, baseline_id: str | None) -> _Row:
    fault = take["measured_fault"]
    opinions = [{"source": "model", "state": "ok" if fault else take["heard_as"], "finding": None}]
    if fault:
        opinions.append({"source": "lines", "state": take["heard_as"], "finding": message(fault)})
    verdict = _verdict(json.loads(take["verdict"]), is_ok=opinions[0]["state"] == "ok")
    return {
        "verdict": verdict,
        "model_version": take["model_version"],
        "opinions": opinions,
        "is_brief": verdict["duration_s"] < _BRIEF_S,
        "figures": _figures(machine),
        "baseline_id": baseline_id,
        "excused_by": None,
    }


def _verdict(old: _Row, *, is_ok: bool) -> _Row:
    state_of_match = "ok" if is_ok else "alarm"
    return old | {
        "reason": _optional(old["reason"]),
        "notes": list(map(message, old["notes"])),
        "change": None,
        "state": state_of_match if old["status"] == "match" else _STATES.get(old["status"]),
    }


def _add_model(db: Db, version: _Row, machine: _Row, takes: list[_Row]) -> None:
    summary, trained_on = json.loads(version["summary"]), json.loads(version["lessons"])
    warnings = list(map(message, summary["warnings"]))
    # A warning named its recording by the server's local time.
    ids = {
        f"Recording of {datetime.fromtimestamp(take['recorded_at']):%Y-%m-%d %H:%M:%S}": take["id"]
        for take in takes
        if warnings and take["id"] in trained_on
    }
    doubts = {warning["values"]["name"]: warning for warning in warnings if warning["code"] in _DOUBTS}
    _insert(
        db,
        "models",
        version,
        "machine_id created_at file imported healthy_labels n_days",
        version=version["number"],
        baseline_at=machine["baseline_at"] if version["created_at"] >= machine["baseline_at"] else 0,
        trained_on=trained_on,
        doubts={ids[name]: warning for name, warning in doubts.items() if name in ids},
        summary={
            "conditions": summary["conditions"],
            "confusions": summary["confusions"],
            "trust": message(summary["trust"]),
            "warnings": warnings,
            "advice": list(map(message, summary["advice"])),
        },
    )


def _add_delivery(db: Db, delivery: _Row) -> None:
    body = json.loads(delivery["body"])
    recording = body["recording"] or {}
    versions = _rows(db, "v1_versions WHERE machine_id = ?", delivery["machine_id"])
    healthy = {_HEALTHY}.union(*(json.loads(version["healthy_labels"]) for version in versions))
    verdict = recording.get("verdict")
    change = {
        "id": body["id"],
        "at": datetime.fromisoformat(body["at"]).timestamp(),
        "machine_id": delivery["machine_id"],
        "machine_name": body["machine"]["name"],
        "simulated": body["machine"]["simulated"],
        "state": body["state"],
        "previous_state": body["previous_state"],
        "headline": message(body["headline"]),
        "recording_id": recording.get("id"),
        "label": recording.get("label"),
        "verdict": verdict and _verdict(verdict, is_ok=verdict["label"] in healthy),
    }
    kept, last_error = "position machine_id due_at n_attempts", _optional(delivery["last_error"])
    _insert(db, "outbox", delivery, kept, output="webhook", change=change, last_error=last_error)
