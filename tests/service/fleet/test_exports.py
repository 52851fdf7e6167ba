import csv
import io
import zipfile

import pytest

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from tests.service.sentences import words


def test_history_keeps_names_and_notes_as_text(server, model_file):
    machine = server.add_machine('=1+1 "Ä"; x')
    machine.use(model_file).raise_for_status()
    recording = machine.record("bearing", label="@rub", note="-2\n+3")
    answer = server.api.get(f"{machine.path}/history.csv")
    (row,) = csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig")))
    assert (row["machine"], row["label"], row["note"]) == ('\'=1+1 "Ä"; x', "'@rub", "'-2 +3")
    assert float(row["level_db"]) == recording["verdict"]["level_db"]
    assert (
        answer.headers["content-disposition"] == "attachment; filename*=utf-8''%3D1%2B1%20-%C3%84-%3B%20x.csv"
    )


@pytest.mark.slow
def test_labelled_sound_unpacks_to_a_folder_that_trains(server, model_file, tmp_path):
    machine = server.add_machine("../Mill")
    machine.use(model_file).raise_for_status()
    for seed, label in enumerate(["healthy", "in/out", "in-out", "../up", "__MACOSX"]):
        machine.record("healthy" if label == "healthy" else "bearing", seed, label=label)
    machine.record("healthy", 9)
    archive = zipfile.ZipFile(io.BytesIO(server.api.get(f"{machine.path}/labelled.zip").content))
    assert [name.count("/") for name in archive.namelist()] == [2] * 5
    archive.extractall(tmp_path)
    labels = enginear.train(tmp_path / "-Mill").labels
    assert set(labels) == {"healthy", "in-out", "in-out_", "-up", "(__MACOSX)"}


def test_exports_name_their_time_zone(judged):
    recording = judged.record("bearing", label="rub", recorded_at="2025-07-01T22:30:00Z")
    berlin = {"tz": "Europe/Berlin"}
    table = judged.api.get(f"{judged.path}/history.csv", params=berlin).content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    times = [row[column] for column in ("recorded_at", "local_time", "time_zone")]
    assert times == ["2025-07-01T22:30:00.000Z", "2025-07-02 00:30:00", "UTC+02:00"]
    archive = zipfile.ZipFile(
        io.BytesIO(judged.api.get(f"{judged.path}/labelled.zip", params=berlin).content)
    )
    assert "/rub/2025-07-02-003000+0200-" in archive.namelist()[0]
    assert judged.fetch(recording, "/evidence?tz=Europe/Berlin")["path"].endswith("00:30:00 UTC+02:00")
    for zone in ("Mars/Olympus", "../x", "Europe"):
        refused = judged.api.get(f"{judged.path}/history.csv", params={"tz": zone})
        assert refused.json()["fields"] == {"tz": words("must-be-zone")}


@pytest.mark.slow
def test_the_table_has_the_latest_verdict_as_the_screen_does(judged, wav, tmp_path):
    undated = judged.send(wav("healthy", 1), modified_at="2024-01-01T00:00:00Z").json()
    recording = judged.record("bearing", 1)
    sounds = {
        label: [simulate(c, seed=n) for n in range(3)]
        for label, c in (("healthy", "healthy"), ("worn", "bearing"))
    }
    enginear.train(sounds, rate=RATE_HZ).save(tmp_path / "m")
    judged.use(tmp_path / "m").raise_for_status()
    old, row = csv.DictReader(
        io.StringIO(judged.api.get(f"{judged.path}/history.csv").content.decode("utf-8-sig"))
    )
    shown = judged.fetch(recording)
    latest = shown["judged_again"]["verdict"]
    assert (row["state"], row["headline"]) == (shown["state"], shown["headline"])
    assert (row["status"], row["best_guess"], float(row["change"])) == (
        latest["status"],
        "worn",
        latest["change"],
    )
    assert (row["model_version"], row["first_model_version"]) == ("2", "1")
    assert (old["local_time"], old["time_source"]) == ("", "unknown")
    assert judged.fetch(undated, "/evidence")["path"].endswith(words("undated-recording"))
