"""A released data folder opens whole. Its OKs expired long ago, so no answer depends on today's date."""

import csv
import hashlib
import io
import json
import os
import queue
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import PurePosixPath

import httpx
import pytest
import soundfile

import enginear
from enginear.datasets.simulated import simulate
from tests.processes import PATIENCE_S, wait_until

pytestmark = pytest.mark.slow


def own_environment():
    return {k: v for k, v in os.environ.items() if not re.match(r"(?i)ENGINEAR_|\w+_proxy", k)}


@contextmanager
def serving(data, *options):
    """A client of a real server, with the token that was in the folder before it started."""
    token, log = (data / "secrets/token").read_text().strip(), data.with_suffix(".log")
    env = own_environment()
    line = [sys.executable, "-m", "enginear", "serve", "--data", data, "--port", "0", *options]
    with log.open("w") as output, subprocess.Popen(line, stdout=output, stderr=output, env=env) as server:
        try:
            wait_until(lambda: "Ctrl-C" in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            with httpx.Client(
                base_url=re.search(r"http://127\.0\.0\.1:\d+", log.read_text())[0] + "/api/v1",
                headers={"Authorization": f"Bearer {token}"},
                event_hooks={"response": [_must_succeed]},
                trust_env=False,
                timeout=PATIENCE_S,
            ) as api:
                yield api
        finally:
            server.kill()


def _must_succeed(answer):
    assert answer.is_success, f"{answer.request.url.path}: {answer.status_code} {answer.read()!r}"


@pytest.fixture(scope="module")
def api(release, kept, is_older_method, tmp_path_factory):
    """For tests that only read, at a second start.

    The first one migrates, and retrains the service's own models if the method has changed since.
    A person then restores the release's.
    """
    data = shutil.copytree(release / "data", tmp_path_factory.mktemp("released") / "data")
    with serving(data) as api:
        for then in (m["machine"] for m in kept("service.json")["machines"]):
            if is_older_method and then["model"] and not then["model"]["imported"]:
                path, version = f"/machines/{then['id']}", then["model"]["version"]
                trained_after(api, path, version)
                api.post(f"{path}/models/{version}/restore")
    with serving(data) as api:
        yield api


def trained_after(api, path, version):
    def is_done(machine):
        assert machine["training_error"] is None
        return not machine["training"] and machine["model"]["version"] > version

    return wait_until(lambda: is_done(now := api.get(path).json()) and now)


@pytest.fixture
def data(release, tmp_path):
    return shutil.copytree(release / "data", tmp_path / "data")


@pytest.fixture
def machines(kept):
    """What the release answered about each machine, by its route."""
    return {f"/machines/{m['machine']['id']}": m for m in kept("service.json")["machines"]}


@pytest.fixture
def recordings(machines):
    return [recording for machine in machines.values() for recording in machine["recordings"]]


def named(machines, name):
    return next((path, m) for path, m in machines.items() if m["machine"]["name"].startswith(name))


def test_machines_have_their_details_states_and_baselines(api, machines, differences):
    assert differences(api.get("/machines").json(), [m["machine"] for m in machines.values()]) == []


def test_named_faults_are_still_offered(api, kept):
    assert api.get("/site").json()["faults"] == kept("service.json")["faults"]


def test_recordings_have_their_verdicts_labels_and_notes(api, machines, differences):
    for path, then in machines.items():
        assert differences(api.get(f"{path}/recordings").json(), then["recordings"]) == []


def test_stored_reasons_and_findings_are_still_told_apart(api, recordings):
    now = [api.get(f"/recordings/{recording['id']}").json() for recording in recordings]
    pairs = {(a["verdict"]["reason"], b["verdict"]["reason"]) for a, b in zip(recordings, now, strict=True)}
    assert len(pairs) == len({then for then, _ in pairs}) == len({reason for _, reason in pairs})
    (fault,) = [recording["measured_fault"] for recording in now if recording["measured_fault"]]
    assert re.search("outer.race", fault)
    assert sum("66%" in note for recording in now for note in recording["reading_notes"]) == 1


def test_sound_is_as_it_was_sent(api, recordings):
    for recording in recordings:
        path = f"/recordings/{recording['id']}"
        assert hashlib.sha256(api.get(f"{path}/original").content).hexdigest() == recording["sha256"]
        playable = soundfile.info(io.BytesIO(api.get(f"{path}/sound").content))
        assert playable.duration == pytest.approx(recording["verdict"]["duration_s"], abs=0.01)


def test_evidence_is_drawn_from_the_stored_sound_and_nameplate(api, recordings):
    (recording,) = [recording for recording in recordings if recording["measured_fault"]]
    assert api.get(f"/recordings/{recording['id']}/evidence").json()["severity"] == "fault"


def test_model_versions_are_listed_and_download_whole(
    api, machines, archive, is_older_method, tmp_path, differences, verdict_differences
):
    for path, then in machines.items():
        listed = api.get(f"{path}/models").json()
        n_retrained = int(is_older_method and any(not model["imported"] for model in then["models"]))
        assert differences(listed[n_retrained:], then["models"]) == []
        for version, verdicts in then["verdicts_of_downloads"].items():
            (file := tmp_path / "download.enginear").write_bytes(api.get(f"{path}/models/{version}").content)
            model = enginear.load(file)
            now = [{"path": v["path"], **model.diagnose(archive / v["path"]).as_dict()} for v in verdicts]
            assert verdict_differences(now, verdicts) == []


def test_history_is_exported_as_before(api, machines, differences):
    def rows(text):
        return list(csv.DictReader(io.StringIO(text, newline="")))

    for path, then in machines.items():
        now = api.get(f"{path}/history.csv").content.decode("utf-8-sig")
        assert differences(rows(now), rows(then["history_csv"])) == []


def test_labelled_sound_has_the_faults_and_only_the_second_baseline(api, machines):
    path, then = named(machines, "Simulated pump")
    with zipfile.ZipFile(io.BytesIO(api.get(f"{path}/labelled.zip").content)) as archive:
        now = {
            hashlib.sha256(archive.read(name)).hexdigest(): PurePosixPath(name).parent.name
            for name in archive.namelist()
            if name.endswith(".flac")
        }
    assert now == then["labelled_zip"]


def test_the_round_goes_on(data, machines, archive, kept, differences):
    def send(path, name, **fields):
        files = {"file": (name, (archive / "sounds" / name).read_bytes())}
        return api.post(f"{path}/recordings", files=files, data=fields)

    (fan, _), (pump, before) = named(machines, "Simulated fan"), named(machines, "Simulated pump")
    (healthy,) = [
        v for v in kept("models/default.json")["verdicts"] if v.pop("path") == "sounds/healthy.flac"
    ]
    with serving(data) as api:
        # The imported model judges a new recording, which ends the alarm.
        assert (
            differences(
                send(fan, "healthy.flac").json()["verdict"], {"status": "match", "label": healthy["label"]}
            )
            == []
        )
        assert api.get(fan).json()["state"] == "ok"

        # A phone that sends an old recording again is told that it is there.
        assert send(pump, "bearing.flac", id="round-2025-0307").status_code == 200

        # A new label retrains on the stored ones.
        send(pump, "healthy.flac", label="healthy")
        after = trained_after(api, pump, before["machine"]["model"]["version"])
        counts = {c["label"]: c["n_recordings"] for c in after["model"]["conditions"]}
        assert counts == {"healthy": before["machine"]["n_healthy"] + 1, "Worn bearing": 1}

        assert api.post(f"{pump}/models/2/restore").json()["model"]["version"] == 2


@pytest.fixture
def receiver():
    calls = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", calls
        server.shutdown()


def test_owed_webhook_calls_are_made_in_each_machines_order(data, kept, receiver, differences):
    def by_machine(calls):
        return sorted(calls, key=lambda call: call["machine"]["id"])

    (url, calls), owed = receiver, kept("service.json")["webhook_calls"]
    owed_ids, made = {call["id"] for call in owed}, {}
    with serving(data, "--webhook", url):
        while len(made) < len(owed):
            if (call := calls.get(timeout=PATIENCE_S))["id"] in owed_ids:  # others tell of expired OKs
                made.setdefault(call["id"], call)
    assert owed
    assert differences(by_machine(made.values()), by_machine(owed)) == []


@pytest.fixture
def sensor_folder(release, tmp_path):
    if not (release / "sensor").exists():
        pytest.skip("this release had no sensor")
    return shutil.copytree(release / "sensor", tmp_path / "sensor")


def run_sensor(folder, api, samples):
    config = folder / "sensor.toml"
    address = str(api.base_url).removesuffix("/api/v1/")
    config.write_text(config.read_text().replace("https://service.invalid", address))
    env = own_environment() | {"ENGINEAR_TOKEN": (folder / "token").read_text().strip()}
    line = [sys.executable, "-m", "enginear", "sensor", "--config", config]
    subprocess.run(line, input=samples, env=env, timeout=PATIENCE_S, check=True)
    [sensor] = api.get("/sensors").json()
    [point] = sensor["points"]
    return point


def test_a_sensor_has_its_baseline_and_its_alarm(sensor_folder, api, kept, differences):
    assert differences(api.get("/sensors").json(), kept("service.json")["sensors"]) == []


def test_a_sensor_sends_what_it_owed_with_its_own_config_and_token(sensor_folder, data):
    def sha256(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()

    owed = {
        json.loads(sound.with_suffix(".json").read_text())["purpose"]: sha256(sound)
        for sound in sensor_folder.glob("state/*/*.flac")
    }
    with serving(data) as api:
        point = run_sensor(sensor_folder, api, bytes(2))  # too little sound to be judged
        stored = {r["sha256"]: r["id"] for r in api.get(f"/machines/{point['machine_id']}/recordings").json()}
    assert set(owed) == {"change", "routine", "alarm"}
    assert set(owed.values()) <= set(stored)
    assert (point["state"], point["deciding_recording_id"]) == ("alarm", stored[owed["alarm"]])


def test_a_sensors_baseline_passes_healthy_sound_and_alarms_on_a_fault(sensor_folder, data):
    def pcm(condition):
        samples = simulate(condition, seed=400, duration_s=30)
        return (40 * samples / samples.std()).round().astype("<i2").tobytes()  # as loud as its baseline

    with serving(data) as api:
        wait_until(lambda: not api.get("/sensors").json()[0]["points"][0]["training"])
        states = [run_sensor(sensor_folder, api, pcm(name))["state"] for name in ("healthy", "bearing")]
    assert states == ["ok", "alarm"]
