"""A machine's own model: when it is trained, on what, and what becomes of earlier ones."""

import io
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import soundfile

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from tests.service.sentences import says, words


def learnt(machine):
    return {c["label"]: c["n_recordings"] for c in machine.trained()["model"]["conditions"]}


def file_of(server, query, key):
    with closing(sqlite3.connect(server.data / "enginear.sqlite")) as db:
        return db.execute(query, (key,)).fetchone()[0]


@pytest.mark.slow
def test_a_machine_learns_alarms_is_taught_a_fault_and_starts_anew(machine):
    early = machine.record("healthy", 9)
    assert (early["state"], machine.get()["state"]) == ("unchecked", "learning")
    assert machine.get()["next_step"] == words("next-record-healthy", n=3)
    machine.teach()
    assert learnt(machine) == {"healthy": 3}  # not the recording that nobody labelled
    assert (machine.get()["state"], machine.get()["model"]["provisional"]) == ("ok", True)
    assert machine.api.get(f"/recordings/{early['id']}").json()["model_version"] == 1

    fault = machine.record("bearing", 0)
    assert (fault["verdict"]["status"], machine.get()["state"]) == ("unknown", "alarm")
    machine.label(fault, "Worn bearing").raise_for_status()
    assert learnt(machine) == {"healthy": 3, "Worn bearing": 1}
    assert machine.record("bearing", 1)["verdict"]["label"] == "Worn bearing"

    assert machine.api.post(f"{machine.path}/models/1/restore").json()["model"]["version"] == 1
    assert machine.record("bearing", 1)["verdict"]["status"] == "unknown"

    anew = machine.api.post(f"{machine.path}/baseline").json()
    assert (anew["state"], anew["n_healthy"], anew["model"]) == ("learning", 0, None)
    machine.teach(range(3, 7))
    assert learnt(machine) == {"healthy": 4, "Worn bearing": 1}
    assert machine.get()["state"] == "ok"


@pytest.mark.slow
def test_a_model_is_provisional_until_it_spans_days_and_goes_with_its_labels(machine):
    days = [(datetime.now(UTC) - timedelta(days=2 * n)).isoformat() for n in range(3)]
    taught = [machine.record("healthy", n, label="healthy", recorded_at=day) for n, day in enumerate(days)]
    assert machine.trained()["model"]["provisional"] is False
    machine.label(taught[1], "rub").raise_for_status()
    assert machine.get()["model"] is None


def test_one_file_sent_three_times_counts_once(machine):
    for _ in range(3):
        machine.record(label="Healthy ")
    assert (machine.get()["n_healthy"], machine.get()["training"]) == (1, False)
    assert machine.api.post(f"{machine.path}/retrain").status_code == 409


@pytest.mark.parametrize(
    ("samples", "rate_hz", "reason"),
    [
        (np.zeros(80_000), RATE_HZ, "silent"),
        (np.clip(100 * simulate("healthy", seed=0), -1, 1), RATE_HZ, "clipped"),
        (simulate("healthy", seed=0, duration_s=0.4), RATE_HZ, "too-short"),
        (simulate("healthy", seed=0), 8000, "low-rate"),
    ],
)
def test_a_flawed_recording_must_be_made_again_and_teaches_nothing(
    machine, encoded, samples, rate_hz, reason
):
    recording = machine.send(encoded(samples, rate_hz), label="healthy").json()
    assert (recording["headline"], recording["label"]) == (words("record-again"), None)
    assert says(recording["advice"], reason)
    assert machine.label(recording, "healthy").status_code == 409


@pytest.mark.slow
def test_damaged_files_are_left_out_and_a_failed_retraining_keeps_the_model(server, machine):
    taught = machine.teach(range(4))
    sounds = [server.sound_file(recording) for recording in taught]
    sounds[0].write_bytes(b"\0" * 100)
    machine.api.post(f"{machine.path}/retrain").raise_for_status()
    assert learnt(machine) == {"healthy": 3}
    good = machine.get()["model"]
    assert says(good["warnings"][0], "left-out-damaged")

    sounds[1].unlink()
    machine.api.post(f"{machine.path}/retrain").raise_for_status()
    after = machine.trained()
    assert says(after["training_error"], "too-few-usable")
    assert after["model"] == good
    assert machine.record("bearing")["state"] == "alarm"


def test_a_lost_model_loses_no_recording_and_passes_nothing_as_fine(server, machine, model_file):
    machine.use(model_file).raise_for_status()
    name = file_of(server, "SELECT file FROM models WHERE point_id = ?", machine.id)
    (server.data / "models" / name).unlink()
    assert machine.record("bearing")["verdict"]["code"] == "model-lost"
    assert machine.get()["state"] == "unchecked"
    assert machine.use(model_file).json()["state"] == "alarm"


@pytest.mark.slow
def test_labels_leave_an_imported_model_until_a_retraining_is_asked_for(judged):
    for seed in range(3):
        judged.record(seed=seed, label="healthy")
    assert (judged.get()["training"], judged.get()["model"]["imported"]) == (False, True)
    judged.api.post(f"{judged.path}/retrain").raise_for_status()
    assert learnt(judged) == {"healthy": 3}


@pytest.mark.slow
def test_an_imported_model_must_say_which_condition_is_healthy(machine, tmp_path):
    sounds = {"running": [simulate("healthy", seed=1)], "rattling": [simulate("bearing", seed=1)]}
    enginear.train(sounds, rate=RATE_HZ).save(path := tmp_path / "m")
    assert machine.use(path).json()["code"] == "which-is-healthy"
    assert machine.use(path, healthy_label="idle").status_code == 422
    assert machine.use(path, healthy_label="Running").json()["model"]["healthy_labels"] == ["running"]
    assert machine.record("healthy", 1)["verdict"]["state"] == "ok"
    path.write_bytes(machine.api.get(f"{machine.path}/models/1").content)
    assert enginear.load(path).healthy_labels == ("running",)


def test_a_file_that_is_no_model_changes_nothing(server, judged, tmp_path, wav):
    (path := tmp_path / "m").write_bytes(wav())
    detail = judged.use(path).json()["detail"]
    assert says(detail, "not-a-model")
    assert str(server.data) not in detail
    assert judged.get()["model"]["version"] == 1


def test_only_the_last_versions_are_kept_and_they_can_be_downloaded(server, machine, model_file, tmp_path):
    n_files = len(list((server.data / "models").iterdir()))
    for _ in range(12):
        machine.api.post(f"{machine.path}/models").raise_for_status()  # the server's own
    assert [version["version"] for version in machine.get("/models")] == list(range(12, 2, -1))
    (path := tmp_path / "m").write_bytes(machine.api.get(f"{machine.path}/models/3").content)
    assert enginear.load(path).fingerprint == enginear.load(model_file).fingerprint
    assert len(list((server.data / "models").iterdir())) == n_files + 10
    machine.api.delete(machine.path, params={"for_good": True}).raise_for_status()
    assert len(list((server.data / "models").iterdir())) == n_files


@pytest.mark.slow
@pytest.mark.parametrize("way", ["deleted", "taken back"])
def test_an_ok_does_not_outlive_the_label_that_it_rests_on(machine, way):
    machine.teach()
    mistaken = machine.record("bearing", 0, label="healthy")
    version = machine.trained()["model"]["version"]
    passed = machine.send(nearly(simulate("bearing", seed=0, duration_s=6))).json()
    assert passed["state"] == machine.get()["state"] == "ok"

    if way == "deleted":
        machine.api.delete(f"/recordings/{mistaken['id']}").raise_for_status()
    else:
        machine.label(mistaken, None).raise_for_status()
    assert machine.get()["state"] != "ok"
    assert machine.trained()["state"] == "alarm"
    now = machine.fetch(passed)
    assert (now["verdict"], now["heard_as"], now["model_version"]) == (passed["verdict"], "ok", version)
    assert (now["state"], now["judged_again"]["model_version"]) == ("alarm", version + 1)
    assert machine.api.post(f"{machine.path}/models/{version}/restore").json()["code"] == "version-withdrawn"


def nearly(samples):
    """The same sound in another file."""
    soundfile.write(content := io.BytesIO(), 0.99 * samples, RATE_HZ, format="WAV")
    return content.getvalue()


@pytest.mark.slow
def test_a_new_baseline_is_undone_whole_and_an_old_model_brings_its_baseline(machine):
    machine.teach()
    assert machine.api.delete(f"{machine.path}/baseline").json()["code"] == "first-baseline"
    started = machine.api.post(f"{machine.path}/baseline", json={"note": "New bearing"}).json()
    assert (started["baseline_note"], machine.get("/models")[0]["other_baseline"]) == ("New bearing", True)
    assert [mark["text"] for mark in machine.get("/trend")["marks"]] == ["New bearing"]
    undone = machine.api.delete(f"{machine.path}/baseline").json()
    assert (undone["state"], undone["baseline_at"], undone["model"]["version"]) == ("ok", None, 1)

    machine.api.post(f"{machine.path}/baseline").raise_for_status()
    restored = machine.api.post(f"{machine.path}/models/1/restore").json()
    assert (restored["baseline_at"], restored["n_healthy"]) == (None, 3)
    machine.record("healthy", 3, label="healthy")
    assert learnt(machine) == {"healthy": 4}


@pytest.mark.slow
def test_a_change_that_costs_the_model_can_be_asked_about_first(server, machine):
    path, ask = f"/recordings/{machine.teach()[0]['id']}", {"keep_model": True}
    for answer in (
        machine.api.delete(path, params=ask),
        machine.api.patch(path, params=ask, json={"label": None}),
        machine.api.post(f"{path}/move", params=ask, json={"machine_id": server.add_machine().id}),
    ):
        assert (answer.status_code, answer.json()["code"]) == (409, "would-lose-model")
    assert (machine.get()["n_healthy"], machine.get()["state"]) == (3, "ok")
    machine.api.delete(path).raise_for_status()
    assert machine.get()["model"] is None


@pytest.mark.slow
def test_a_fault_that_is_marked_as_healthy_is_doubted_on_its_recording_and_machine(machine):
    good = [machine.record("healthy", seed, label="healthy") for seed in range(5)]
    wrong = machine.record("bearing", label="healthy")
    (doubt,) = machine.trained()["doubts"]
    assert (doubt["recording_id"], doubt["warning"]) == (wrong["id"], machine.fetch(wrong)["doubt"])
    assert says(doubt["warning"], "recording-of")
    assert machine.fetch(good[0])["doubt"] is None
    assert machine.label(wrong, "rub").json()["doubt"] is None


@pytest.mark.slow
def test_a_model_is_kept_for_the_evidence_of_what_it_judged(judged, model_file):
    recording = judged.record("bearing")
    for _ in range(11):
        judged.use(model_file).raise_for_status()
    evidence = judged.fetch(recording, "/evidence")
    assert (evidence["model_version"], bool(evidence["why"])) == (1, True)
    assert judged.fetch(recording, "/evidence?basis=latest")["model_version"] == 12


@pytest.mark.slow
def test_every_ok_that_lost_its_grounds_is_judged_again_in_the_background(machine, until):
    def weeks_ago(n):
        return (datetime.now(UTC) - timedelta(weeks=n)).isoformat()

    taught = [machine.record("healthy", n, label="healthy", recorded_at=weeks_ago(30 + n)) for n in range(4)]
    machine.trained()
    for n in range(22):  # more than a request judges
        machine.record("healthy", 10 + n, recorded_at=weeks_ago(22 - n))
    machine.api.delete(f"/recordings/{taught[0]['id']}").raise_for_status()
    waiting = [point for point in machine.get("/trend")["points"] if point["state"] == "unchecked"]
    assert {point["change"] for point in waiting} == {None}
    until(lambda: "unchecked" not in [one["state"] for one in machine.get("/recordings")])
    assert words("to-be-judged-again") not in [one["headline"] for one in machine.get("/recordings")]


@pytest.mark.slow
def test_a_name_that_is_taken_back_leaves_the_history(machine, until):
    machine.teach()
    named = machine.record("bearing", 0, label="Loose guard")
    machine.trained()
    heard = machine.record("bearing", 1)
    assert heard["headline"] == words("sounds-like", label="Loose guard")
    machine.record("healthy", 5, label="healthy")  # so that it no longer bears on the state
    machine.label(named, None).raise_for_status()
    assert machine.fetch(heard)["headline"] == words("sound-changed")
    assert "Loose guard" not in machine.api.get(f"{machine.path}/history.csv").text
    until(lambda: (again := machine.fetch(heard)["judged_again"]) and not again["verdict"]["label"])


@pytest.mark.slow
def test_a_repair_stays_in_the_history_when_an_older_model_is_restored(machine):
    machine.teach()
    for note in ("New bearing", "A slip"):
        machine.api.post(f"{machine.path}/baseline", json={"note": note}).raise_for_status()
    machine.api.delete(f"{machine.path}/baseline").raise_for_status()
    machine.api.post(f"{machine.path}/models/1/restore").raise_for_status()
    assert [(mark["text"], mark["set_aside"]) for mark in machine.get("/trend")["marks"]] == [
        ("New bearing", True)
    ]


def test_two_people_who_undo_one_baseline_undo_only_that(judged):
    first, second = (judged.api.post(f"{judged.path}/baseline").json()["baseline_at"] for _ in range(2))
    answers = [judged.api.delete(f"{judged.path}/baseline", params={"seen": second}) for _ in range(2)]
    assert (answers[1].json()["code"], judged.get()["baseline_at"]) == ("baseline-changed", first)


@pytest.mark.slow
def test_after_a_failed_first_training_the_machine_is_due_and_learns_from_the_next_take(machine, real_data):
    talk = real_data / "noise/voices/198-209-0000.hq.ogg"
    machine.send(talk.read_bytes(), name=talk.name, label="healthy").raise_for_status()
    for seed in (1, 2):
        machine.record("healthy", seed, label="healthy")
    failed = machine.trained()
    assert (bool(failed["training_error"]), failed["due"]) == (True, True)
    machine.teach([3])
    assert machine.get()["due"] is False
