import hashlib
import io
import math
import shutil
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import soundfile

from tests.service.sentences import says, words


def test_a_repeated_id_is_stored_once_even_when_sent_at_once(server, machine, wav):
    recording_id, n_files = uuid.uuid4().hex, len(list((server.data / "sounds").iterdir()))
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: machine.send(wav(), id=recording_id), range(6)))
    assert sorted(answer.status_code for answer in answers) == [200] * 5 + [201]
    assert [recording["id"] for recording in machine.get("/recordings")] == [recording_id]
    assert len(list((server.data / "sounds").iterdir())) == n_files + 1
    assert machine.send(wav(seed=1), id=recording_id).status_code == 409


def test_a_late_upload_keeps_its_time_and_does_not_clear_a_newer_alarm(judged):
    judged.record("bearing")
    late = judged.record("healthy", recorded_at="2024-03-01T10:00:00+01:00")
    assert late["recorded_at"] == "2024-03-01T09:00:00.000Z"
    assert judged.get()["state"] == "alarm"


def test_a_wrong_clock_cannot_hide_an_alarm(judged):
    judged.record("healthy", label="healthy", recorded_at=(datetime.now(UTC) + timedelta(days=9)).isoformat())
    judged.record("bearing", recorded_at="2001-01-01T00:00:00Z", sent_at="2001-01-01T00:00:00Z")
    assert judged.get()["state"] == "alarm"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty-file"),
        (b"\x89PNG" + bytes(50), "is-a-picture"),
        (b"".join(b"%.3f\n" % math.sin(step / 3) for step in range(18_000)), "no-rate"),
    ],
    ids=["empty", "picture", "export"],
)
def test_an_unreadable_file_is_refused_by_name_and_not_kept(machine, content, cause):
    answer = machine.send(content, name="memo.m4a")
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("memo.m4a ")
    assert says(answer.json()["detail"], cause)
    assert "--" not in answer.json()["detail"]
    assert machine.get("/recordings") == []


@pytest.mark.parametrize(
    "fields",
    [{"id": "../../x/y"}, {"label": " "}, {"recorded_at": "soon"}, {"capture": "[1]"}, {"note": "x" * 2001}],
    ids=lambda fields: next(iter(fields)),
)
def test_a_bad_field_is_named(machine, wav, fields):
    answer = machine.send(wav(), **fields)
    assert (answer.status_code, answer.json()["detail"].split(":")[0]) == (422, *fields)


def test_the_original_comes_back_whole_and_playback_is_loud(machine, wav):
    recording = machine.record(capture='{"sampleRate": 48000}')
    assert (recording["capture"], recording["sha256"]) == (
        {"sampleRate": 48000},
        hashlib.sha256(wav()).hexdigest(),
    )
    assert machine.api.get(f"/recordings/{recording['id']}/original").content == wav()
    played, _ = soundfile.read(io.BytesIO(machine.api.get(f"/recordings/{recording['id']}/sound").content))
    assert np.abs(played).max() == pytest.approx(0.9, abs=0.001)
    assert np.corrcoef(played, soundfile.read(io.BytesIO(wav()))[0])[0, 1] > 0.9999


def test_a_note_leaves_the_label_and_a_label_takes_the_usual_spelling(judged):
    first, second = judged.record("bearing", label="Cage rattle"), judged.record("bearing", 1)
    assert (
        judged.api.patch(f"/recordings/{first['id']}", json={"note": "a\nb"}).json()["label"] == "Cage rattle"
    )
    assert judged.label(second, " cage  RATTLE").json()["label"] == "Cage rattle"
    assert judged.label(second, "OK").json()["label"] == "healthy"
    assert judged.label(second, None).json()["state"] == "alarm"


@pytest.mark.slow
def test_evidence_and_report_use_the_nameplate_and_name_no_option(server, model_file):
    machine = server.add_machine("<b>Fan</b> 2/3", rpm=1750, bearing="6205")
    machine.use(model_file).raise_for_status()
    machine.record("healthy", label="healthy")
    recording = machine.record("bearing")
    evidence = server.api.get(f"/recordings/{recording['id']}/evidence")
    assert {line["name"]: line["present"] for line in evidence.json()["lines"]}["BPFO"] is True
    assert says(evidence.json()["baseline"], "recording-of")
    assert evidence.json()["verdict"]["label"] == "bearing"
    assert "(--" not in evidence.text
    report = server.api.get(f"/recordings/{recording['id']}/report").text
    assert "&lt;b&gt;Fan" in report
    assert "<b>Fan" not in report
    assert str(server.data) not in report + evidence.text


@pytest.mark.parametrize("route", ["/diagnose", "{}/recordings", "{}/models"])
def test_no_part_of_a_form_is_silently_dropped(machine, wav, route):
    path, file = route.format(machine.path), ("file", ("a.wav", wav()))
    several = machine.api.post(path, files=[file, file])
    assert (several.status_code, several.json()["code"]) == (422, "several-files")
    misspelt = machine.api.post(path, files=[file], data={"lable": "rub"})
    assert (misspelt.status_code, misspelt.json()["code"]) == (422, "no-such-field")
    assert machine.get("/recordings") == []


def test_ordinary_mistakes_are_told_with_their_remedy(machine, wav):
    api, as_json = machine.api, {"Content-Type": "application/json"}
    for answer, status, code in [
        (api.post("/machines", data={"name": "x"}), 422, "body-not-json"),
        (api.post("/machines", content="{name: 1}", headers=as_json), 422, "body-not-json"),
        (api.post("/diagnose", data={"file": "today.wav"}), 422, "file-not-a-file"),
        (api.post("/diagnoses"), 404, "no-such-route"),
        (api.get("/diagnose"), 404, "no-such-route"),
        (api.post(f"{machine.path}/models", data={"healthy_label": "x"}), 422, "no-such-condition"),
        (api.post(f"{machine.path}/models", files={"file": wav()}), 422, "not-a-model"),
    ]:
        assert (answer.status_code, says(answer.json()["detail"], code)) == (status, True), answer.text


def test_an_error_has_a_code_beside_its_sentence(server, machine):
    for answer, code in [
        (server.client().get("/machines"), "token-needed"),
        (server.api.get("/machines/none"), "no-such-machine"),
        (server.api.get("/nothing"), "no-such-route"),
        (server.api.post("/machines", json={"name": " "}), "bad-fields"),
        (machine.send(b""), "no-sound"),
    ]:
        assert answer.json().keys() == {"detail", "code", *(["fields"] if code == "bad-fields" else [])}
        assert answer.json()["code"] == code


def test_a_machines_details_are_checked(server):
    server.add_machine("Pump 7")
    assert server.api.post("/machines", json={"name": "pump  7"}).status_code == 409
    assert "poles" in server.api.post("/machines", json={"name": "x", "poles": 3}).json()["detail"]
    for name in ("", "a\x1b[2J", "x" * 81):
        assert server.api.post("/machines", json={"name": name}).status_code == 422


def test_only_the_demo_motor_takes_simulated_sound(machine):
    assert machine.api.post(f"{machine.path}/simulated", json={"condition": "bearing"}).status_code == 409


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg to make a video")
def test_a_video_is_judged_and_played(judged, wav, tmp_path):
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=s=64x64:d=6", "-i", "-", "-ar", "48000"]
    subprocess.run([*command, video := tmp_path / "IMG_1.MOV"], input=wav("bearing"), check=True)
    recording = judged.send(video.read_bytes(), name=video.name).json()
    assert (recording["state"], recording["verdict"]["label"]) == ("alarm", "bearing")
    played = soundfile.info(io.BytesIO(judged.api.get(f"/recordings/{recording['id']}/sound").content))
    assert played.duration == pytest.approx(6, abs=0.1)


def test_a_stale_page_overwrites_no_label_or_note(judged):
    recording, seen = judged.record("bearing"), {"label": None, "note": ""}
    judged.correct(recording, label="rub", seen=seen).raise_for_status()
    assert judged.correct(recording, label="healthy", seen=seen).json()["code"] == "changed-meanwhile"
    assert judged.correct(recording, label="rub", note="hot", seen=seen).json()["note"] == "hot"
    assert judged.correct(recording, note="cold", seen=seen).status_code == 409
    assert (judged.fetch(recording)["label"], judged.fetch(recording)["note"]) == ("rub", "hot")


def test_a_recording_moves_to_the_right_machine_even_from_a_deleted_one(server, judged, model_file, wav):
    wrong = server.add_machine()
    recording = wrong.record("bearing", note="hot")
    server.api.delete(wrong.path).raise_for_status()
    again = judged.send(wav("bearing"), id=recording["id"])
    assert (again.status_code, again.json()["note"], judged.get()["state"]) == (200, "hot", "alarm")

    right = server.add_machine()
    right.use(model_file).raise_for_status()
    server.api.post(f"/recordings/{recording['id']}/move", json={"machine_id": right.id}).raise_for_status()
    assert (judged.get()["state"], right.get()["state"]) == ("unchecked", "alarm")


@pytest.mark.slow
def test_evidence_stays_as_it_was_judged_and_pictures_the_baseline(server, model_file):
    machine = server.add_machine(rpm=1750, bearing="6205")
    machine.use(model_file).raise_for_status()
    healthy, recording = machine.record("healthy", label="healthy"), machine.record("bearing")
    then = machine.fetch(recording, "/evidence")
    assert then["baseline_recording_id"] == recording["baseline_recording_id"] == healthy["id"]
    first, envelope, spectrum = then["pictures"]
    assert first["band_hz"] == [recording["difference"]["low_hz"], recording["difference"]["high_hz"]]
    assert (first["baseline_recording_id"], bool(first["caption"])) == (healthy["id"], True)
    at = np.abs(np.array(envelope["hz"]) - envelope["markers"][0]["hz"]) < 2
    assert np.array(envelope["recording"])[at].max() > 5 * np.array(envelope["baseline"])[at].max()
    assert len(spectrum["hz"]) == len(spectrum["recording"]) == len(spectrum["baseline"])

    machine.api.put(machine.path, json={"name": machine.get()["name"], "rpm": 2900}).raise_for_status()
    machine.api.post(f"{machine.path}/baseline").raise_for_status()
    assert machine.fetch(recording, "/evidence") == then
    assert machine.fetch(recording, "/evidence?basis=today")["lines"] != then["lines"]
    machine.api.delete(f"/recordings/{healthy['id']}").raise_for_status()
    assert any(says(note, "baseline-gone") for note in machine.fetch(recording, "/evidence")["notes"])


@pytest.mark.slow
def test_evidence_names_training_recordings_by_their_time(machine):
    taught, recording = machine.teach(), machine.record("bearing")

    def closest():
        return {one["name"] for one in machine.fetch(recording, "/evidence?tz=UTC")["why"]["closest"]}

    times = [f"{one['recorded_at'][:19].replace('T', ' ')} UTC" for one in taught]
    assert closest() == {words("recording-of", time=time) for time in times}
    report = machine.api.get(f"/recordings/{recording['id']}/report").raise_for_status().text
    assert not any(one["id"] in report for one in taught)
    machine.api.delete(f"/recordings/{taught[0]['id']}").raise_for_status()
    assert words("deleted-recording") in closest()


@pytest.mark.parametrize(
    ("body", "field", "cause"),
    [
        ({}, "name", words("is-missing")),
        ({"name": "x", "poles": 2.5}, "poles", words("must-be-whole")),
        ({"name": "x", "rpm": "fast"}, "rpm", words("must-be-number")),
        ({"name": "x", "interval_days": 0}, "interval_days", words("must-be-at-least", least=1)),
        ({"name": "x" * 81}, "name", words("is-too-long", most=80)),
        ({"name": "x", "site": "y"}, "site", words("is-unknown")),
    ],
)
def test_a_refused_field_is_told_in_plain_words(server, body, field, cause):
    refused = server.api.post("/machines", json=body).json()
    assert refused["detail"] == words("bad-field", field=field, cause=cause)
    assert refused["fields"] == {field: cause}


def test_an_iphones_voice_memo_keeps_its_suffix(machine, wav):
    original = machine.api.get(f"/recordings/{machine.send(wav(), name='Memo.QTA').json()['id']}/original")
    assert original.headers["content-disposition"].endswith("Memo.qta")
