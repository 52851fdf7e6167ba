"""Keep what a release writes and answers, for every later version to be tested against.

    python tests/released/make_fixtures.py RELEASE/.venv/bin/enginear tests/released/VERSION

Run it once for a release, with that release's own Python. All sound is simulated.
Every release judges the same recordings, which are in 0.1.0/sounds.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import numpy as np
import soundfile

from enginear.datasets.simulated import RATE_HZ, simulate

SOUNDS = Path(__file__).parent / "0.1.0/sounds"
SERVER = "https://service.invalid"  # stands for the address that a sensor reports to
TOKEN = "not-a-real-token-only-for-tests"
ARCHIVE_URI = "file:///srv/archive"  # stands for the folder that holds sounds/
# The service's clock is set back to this day. Every OK has expired since, so no answer changes with the date.
THEN = datetime(2025, 3, 10, 9, tzinfo=UTC)
NAMEPLATE = {"rpm": 1750, "supply_hz": 60, "poles": 4, "bearing": "6205"}
TRAININGS = {
    "default": ["recordings"],
    "healthy-only": ["recordings/healthy"],
    "paper": ["recordings", "--recipe", "paper"],
    "events": ["start-ups", "--events"],
    "overridden": ["recordings", "--recipe", "overridden.toml"],
}
OVERRIDDEN = """base = "paper"
sound = { top_hz = 3400, window_s = 1.5 }
features = { n_mfcc = 10 }
hmm = { topology = "ergodic", scoring = "forward", n_states = 2 }
verdict = { confidence = 0.95 }
"""


def take(condition, seed, duration_s=3.0):
    samples = simulate(condition, seed=seed, duration_s=duration_s)
    return 0.01 * samples / samples.std()  # quiet sound packs smaller


def start_up(condition, seed):
    samples = take(condition, seed, 2.5)
    return samples * np.minimum(1, np.linspace(0.2, 2, len(samples)))


def write(path, samples, rate_hz=RATE_HZ):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz, "PCM_16")
    return path


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def make_models(command, out, scratch):
    for condition in ("healthy", "bearing", "rotor-unbalance"):
        for seed in range(6):
            write(scratch / f"recordings/{condition}/{seed}.flac", take(condition, seed, 4))
            if condition != "rotor-unbalance":
                write(scratch / f"start-ups/{condition}/{seed}.flac", start_up(condition, seed))
    # A duplicate, so that summaries hold a warning.
    shutil.copy(scratch / "recordings/bearing/0.flac", scratch / "recordings/bearing/copy.flac")
    (scratch / "overridden.toml").write_text(OVERRIDDEN)
    (out / "models").mkdir()
    for name, arguments in TRAININGS.items():
        model = out / f"models/{name}.enginear"
        run(command, "train", *arguments, "-o", model, "--jobs", "1", cwd=scratch)
        write_json(model.with_suffix(".json"), answers_of_model(command, model, out))


def answers_of_model(command, model, out):
    lines = run(command, "diagnose", model, "sounds", "--json", cwd=out).splitlines()
    return {
        "info": json.loads(run(command, "info", model, "--json", cwd=out)),
        "verdicts": [json.loads(line) for line in lines],
    }


def make_results(command, out):
    """Of every other sound, so that a resumed run has some left to do."""
    begun = [f"sounds/{path.name}" for path in sorted((out / "sounds").iterdir())[::2]]
    for name in ("results.jsonl", "results.csv"):
        run(command, "diagnose", "models/default.enginear", *begun, "--output", name, cwd=out)
        (out / name).write_bytes(
            (out / name).read_bytes().replace(out.as_uri().encode(), ARCHIVE_URI.encode())
        )


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def environment(own):
    inherited = {k: v for k, v in os.environ.items() if not re.match(r"(?i)ENGINEAR_|\w+_proxy", k)}
    return inherited | {"TZ": "UTC", "PYTHONUNBUFFERED": "1"} | own


@contextmanager
def serving(command, data, *options, env=None):
    with subprocess.Popen(
        [command, "serve", "--data", data, "--port", "0", *options],
        env=environment(env or {}),
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            with httpx.Client(
                base_url=f"{server.stdout.readline().split()[-1]}/api/v1",
                headers={"Authorization": f"Bearer {TOKEN}"},
                event_hooks={"response": [httpx.Response.raise_for_status]},
                trust_env=False,
                timeout=120,
            ) as api:
                yield api
        finally:
            server.terminate()
            server.communicate()


class Machine:
    def __init__(self, api, name, **nameplate):
        self.api = api
        self.path = f"/machines/{api.post('/machines', json={'name': name, **nameplate}).json()['id']}"

    def record(self, path, *, days_ago=0, **fields):
        if days_ago:
            fields["recorded_at"] = (THEN - timedelta(days=days_ago)).isoformat()
        files = {"file": (path.name, path.read_bytes())}
        recording = self.api.post(f"{self.path}/recordings", files=files, data=fields).json()
        self.wait_for_training()
        return recording["id"]

    def say(self, recording_id, **changes):
        self.api.patch(f"/recordings/{recording_id}", json=changes)
        self.wait_for_training()

    def use(self, model, **fields):
        self.api.post(f"{self.path}/models", files={"file": (model.name, model.read_bytes())}, data=fields)

    def wait_for_training(self):
        while self.api.get(self.path).json()["training"]:
            time.sleep(0.2)


def live_through_a_week(api, out, scratch):
    sounds, models = out / "sounds", out / "models"

    def healthy(seed):
        return write(scratch / f"round-{seed}.flac", take("healthy", seed, 2))

    # Taught, found faulty, repaired and taught again: two baselines and three versions.
    pump = Machine(api, "Simulated pump", **NAMEPLATE)
    capture = json.dumps({"sampleRate": 16000, "echoCancellation": False, "label": "Simulated"})
    for days_ago in (7, 6, 5):
        pump.record(healthy(200 + days_ago), days_ago=days_ago, label="healthy", capture=capture)
    found = pump.record(sounds / "bearing.flac", days_ago=3, id="round-2025-0307")
    pump.say(found, label="Worn bearing", note="Drive end, 70 °C.\nReplaced on Monday.")
    api.post(f"{pump.path}/baseline")
    for seed in (210, 211, 212):
        pump.record(healthy(seed), label="good", note="After the repair")

    # An imported model, and every kind of verdict.
    fan = Machine(api, "Simulated fan, Süd")
    fan.use(models / "default.enginear")
    names = "cut-short", "untrained", "blend-70", "changing", "drowned", "silent", "short", "low-rate"
    for name in (*names, "clipped", "bearing"):
        fan.record(next(sounds.glob(f"{name}.*")))

    # Its model is deaf to a young fault, so only the lines object. An earlier version is in use.
    blower = Machine(api, "Simulated blower", **NAMEPLATE)
    blower.use(models / "paper.enginear", healthy_label=["healthy", "rotor-unbalance"])
    blower.use(models / "overridden.enginear")
    api.post(f"{blower.path}/models/1/restore")
    blower.record(sounds / "blend-30.flac", note="=known to shake")

    # No model yet.
    Machine(api, "Simulated spare").record(healthy(220))


def pcm(*parts):
    """From (condition, seed, seconds). It is very quiet, since the sensor keeps long recordings."""
    return np.round(4000 * np.concatenate([take(*part) for part in parts])).astype("<i2").tobytes()


def make_sensor(command, api, folder, env, away_url):
    """It learns a baseline and raises an alarm. While the service is away, that ends and another begins."""
    machine_id = api.post("/machines", json={"name": "Simulated compressor"}).json()["id"]
    sensor = api.post("/sensors", json={"name": "Simulated sensor", "machine_ids": [machine_id]}).json()
    folder.mkdir()
    (folder / "token").write_text(sensor["token"] + "\n")
    line = [command, "sensor", "--config", folder / "sensor.toml"]
    env = environment(env | {"ENGINEAR_TOKEN": sensor["token"]})

    def report_to(url):
        source = f'[[source]]\nmachine = "{machine_id}"\nstdin = true\nrate = {RATE_HZ}\n'
        (folder / "sensor.toml").write_text(f'server = "{url}"\ndata = "state"\n\n{source}')

    report_to(str(api.base_url).removesuffix("/api/v1/"))
    subprocess.run(line, input=pcm(("healthy", 300, 64)), env=env, check=True)
    gathered = f"/sensors/{sensor['id']}/machines/{machine_id}/gathered"
    api.post(gathered, json={"healthy": [one["id"] for one in api.get(gathered).json()]})
    while api.get("/sensors").json()[0]["points"][0]["training"]:
        time.sleep(0.2)
    subprocess.run(line, input=pcm(("healthy", 301, 8), ("bearing", 301, 10)), env=env, check=True)

    report_to(away_url)
    with subprocess.Popen(line, stdin=subprocess.PIPE, env=env) as running:
        running.stdin.write(pcm(("healthy", 302, 10), ("bearing", 302, 10)))
        running.stdin.close()
        while not any('"purpose": "alarm"' in path.read_text() for path in folder.rglob("[0-9]*.json")):
            time.sleep(0.2)
        time.sleep(2)  # for its last summary
        running.terminate()
    report_to(SERVER)


def make_service(command, out, scratch):
    data = out / "data"
    (data / "secrets").mkdir(parents=True)
    (data / "secrets/token").write_text(TOKEN + "\n")
    (clock := scratch / "clock").mkdir()
    (clock / "sitecustomize.py").write_text(
        f"import time\nnow = time.time\ntime.time = lambda: now() - {time.time() - THEN.timestamp()}\n"
    )
    with socket.socket() as closed:  # bound and not listening, so every webhook call stays owed
        closed.bind(("127.0.0.1", 0))
        webhook = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        env = {"PYTHONPATH": os.pathsep.join(filter(None, [str(clock), os.environ.get("PYTHONPATH")]))}
        with serving(command, data, "--webhook", webhook, env=env) as api:
            live_through_a_week(api, out, scratch)
            make_sensor(command, api, out / "sensor", env, away_url=webhook)
    shutil.rmtree(data / ".incoming")
    (data / "secrets/pairing.png").unlink(missing_ok=True)

    owed = owed_calls(command, shutil.copytree(data, scratch / "calling"), env)
    with serving(command, shutil.copytree(data, scratch / "data")) as api:
        machines = [answers_of_machine(command, api, m, out, scratch) for m in api.get("/machines").json()]
        faults, sensors = api.get("/site").json()["faults"], api.get("/sensors").json()
    answers = {"faults": faults, "machines": machines, "sensors": sensors, "webhook_calls": owed}
    write_json(out / "service.json", answers)


def owed_calls(command, data, env):
    """What a webhook receives once it can be reached."""
    with closing(sqlite3.connect(data / "enginear.sqlite")) as db:
        (n_owed,) = db.execute("SELECT count(*) FROM outbox").fetchone()
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with (
        HTTPServer(("127.0.0.1", 0), Handler) as receiver,
        serving(command, data, "--webhook", f"http://127.0.0.1:{receiver.server_port}/", env=env),
    ):
        while len(calls) < n_owed:
            receiver.handle_request()
    return calls


def answers_of_machine(command, api, machine, out, scratch):
    path = f"/machines/{machine['id']}"
    models, downloads = api.get(f"{path}/models").json(), {}
    for model in models:
        (download := scratch / "download.enginear").write_bytes(
            api.get(f"{path}/models/{model['version']}").content
        )
        heard = run(
            command, "diagnose", download, "sounds/healthy.flac", "sounds/bearing.flac", "--json", cwd=out
        )
        downloads[model["version"]] = [json.loads(line) for line in heard.splitlines()]
    labelled = {}
    if machine["n_healthy"]:
        (packed := scratch / "labelled.zip").write_bytes(api.get(f"{path}/labelled.zip").content)
        shutil.unpack_archive(packed, unpacked := scratch / machine["id"])
        for file in sorted(unpacked.rglob("*.flac")):
            labelled[hashlib.sha256(file.read_bytes()).hexdigest()] = file.parent.name
    return {
        "machine": machine,
        "recordings": api.get(f"{path}/recordings").json(),
        "models": models,
        "verdicts_of_downloads": downloads,
        "labelled_zip": labelled,
        "history_csv": api.get(f"{path}/history.csv").content.decode("utf-8-sig"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", help="the release's `enginear`")
    parser.add_argument("folder", type=Path, help="must not exist: a release's fixtures are never made again")
    arguments = parser.parse_args()
    command, out = Path(shutil.which(arguments.command)).absolute(), arguments.folder.resolve()
    out.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(SOUNDS, out / "sounds")
        make_models(command, out, Path(scratch))
        make_results(command, out)
        make_service(command, out, Path(scratch))
    shutil.rmtree(out / "sounds")
    shutil.copy(SOUNDS.with_name(".gitattributes"), out)


if __name__ == "__main__":
    main()
