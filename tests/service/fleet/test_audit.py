"""Nothing that people change or delete goes without a trace."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from enginear.service.fleet.recordings.healthy_words import may_mean_healthy, only_means_healthy
from tests.service.sentences import words


def log_of(machine):
    return machine.api.get("/audit", params={"machine_id": machine.id}).json()[::-1]


def test_an_alarm_that_ends_by_deletion_says_so_and_can_be_brought_back(server, judged):
    ana = server.as_phone("Ana")[1]
    judged.record("healthy", 1, recorded_at=(datetime.now(UTC) - timedelta(days=1)).isoformat())
    alarms = [judged.record("bearing", seed, note="loud") for seed in (2, 3)]
    for recording in alarms:
        ana.delete(f"/recordings/{recording['id']}").raise_for_status()
    assert judged.get()["headline"] == words(
        "after-deletion", headline=words("sounds-healthy"), ended=words("its-alarm"), person="Ana"
    )
    deletions = [(one["by"], one["recording_id"], one["before"]["state"]) for one in log_of(judged)[-2:]]
    assert deletions == [("Ana", recording["id"], "alarm") for recording in alarms]
    deleted = ana.get("/deleted-recordings", params={"machine_id": judged.id}).json()
    kept = datetime.fromisoformat(deleted[0]["kept_until"]) - datetime.fromisoformat(deleted[0]["deleted_at"])
    assert (len(deleted), kept.days) == (2, 30)

    assert ana.post(f"/recordings/{alarms[0]['id']}/undelete").json() == alarms[0]
    assert judged.get()["state"] == "alarm"
    assert ana.get(f"/recordings/{alarms[0]['id']}/original").status_code == 200
    judged.label(alarms[0], "healthy").raise_for_status()
    assert judged.get()["headline"] == words("confirmed-healthy")


def test_an_alarm_that_ends_by_a_move_says_so_until_the_next_recording(server, judged, machine):
    alarm = judged.record("bearing", 2)
    server.api.post(f"/recordings/{alarm['id']}/move", json={"machine_id": server.add_machine().id})
    assert judged.get()["headline"] == words(
        "after-move", headline=words("not-checked"), ended=words("its-alarm"), person=words("somebody")
    )
    judged.record("healthy", 1)
    assert judged.get()["headline"] == words("sounds-healthy")


def test_only_an_admin_deletes_for_good(server, judged):
    recording = judged.record("healthy", 1)
    file, path = server.sound_file(recording), f"/recordings/{recording['id']}"
    assert server.as_phone("Ana")[1].delete(path, params={"for_good": True}).status_code == 403
    server.api.delete(path).raise_for_status()
    assert file.exists()
    server.api.delete(path, params={"for_good": True}).raise_for_status()
    assert (file.exists(), server.api.post(f"{path}/undelete").status_code) == (False, 404)


def test_the_log_has_old_and_new_values_and_outlives_the_machine(server):
    machine, (phone, ana) = server.add_machine(), server.as_phone("Ana")
    recording = server.machine(machine.id, ana).record("healthy", 1, label="healthy")
    ana.patch(f"/recordings/{recording['id']}", json={"fault": "dry bearing"}).raise_for_status()
    ana.put(machine.path, json={"name": machine.get()["name"], "criticality": "low"}).raise_for_status()
    ana.post(f"{machine.path}/baseline").raise_for_status()
    assert ana.put(machine.path, json={"name": "x", "poles": 3}).status_code == 422
    server.api.delete(machine.path, params={"for_good": True}).raise_for_status()
    log = log_of(machine)
    assert [(one["act"], one["phone_id"]) for one in log] == [
        ("machine-added", None),
        *(
            (act, phone["id"])
            for act in ("recording-added", "recording-changed", "machine-changed", "baseline-started")
        ),
        ("machine-purged", None),
    ]
    assert [(one["before"], one["after"]) for one in log[2:4]] == [
        ({"label": "healthy"}, {"label": "dry bearing"}),
        ({"criticality": "normal"}, {"criticality": "low"}),
    ]
    older = server.api.get("/audit", params={"machine_id": machine.id, "older_than": log[1]["position"]})
    assert older.json() == log[:1]


@pytest.mark.parametrize("statement", ["DELETE FROM audit", "UPDATE audit SET by = 'x'"])
def test_nobody_edits_the_log(server, machine, statement):
    assert [server.api.request(verb, "/audit").status_code for verb in ("DELETE", "PUT", "POST")] == [404] * 3
    database = closing(sqlite3.connect(server.data / "enginear.sqlite", timeout=30))
    with database as db, pytest.raises(sqlite3.IntegrityError):
        db.execute(statement)


FINE = (
    *(
        "gut",
        "Alles gut!",
        "in Ordnung",
        "i.O.",
        "i. O.",
        "kein Fehler",
        "ohne Befund",
        "o.B.",
        "unauffällig",
    ),
    *(
        "keine Störung",
        "läuft normal",
        "fehlerfrei",
        "sin fallo",
        "Sin averías",
        "todo bien",
        "en buen estado",
    ),
    *("sano", "ningún problema", "sin novedad", "nada", "no fault", "runs well", "nothing found", "none"),
)
DOUBTFUL = (
    "nicht gut",
    "Lager repariert",
    "nicht in Ordnung",
    "no está bien",
    "kein Lagerschaden, kein Fehler",
)
FAULTS = (
    "Lagerschaden",
    "kein Druck",
    "sin aceite",
    "fallo de rodamiento",
    "blade pass",
    "no oil",
    "Störung",
    "轴承",
)


@pytest.mark.parametrize("label", [*FINE, *DOUBTFUL, *FAULTS])
def test_words_for_healthy_are_known_in_each_language(label):
    assert (may_mean_healthy(label), only_means_healthy(label)) == (label not in FAULTS, label in FINE)


@pytest.mark.parametrize("word", ["gut", "in Ordnung", "sin fallo"])
def test_a_word_for_healthy_never_becomes_a_fault_unasked(judged, wav, word):
    recording = judged.record("healthy", 1)
    answers = (
        judged.label(recording, word),
        judged.correct(recording, fault=word),
        judged.send(wav(), label=word),
    )
    assert [answer.json()["code"] for answer in answers] == [
        "ambiguous-label",
        "means-healthy",
        "ambiguous-label",
    ]
    assert judged.get()["state"] == "ok"
