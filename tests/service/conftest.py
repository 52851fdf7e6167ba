"""Real `enginear serve` processes on loopback, and simulated sound to send them."""

import io
import os
import re
import resource
import sqlite3
import ssl
import subprocess
import sys
import uuid
from contextlib import closing, contextmanager
from functools import cache

import httpx
import pytest
import soundfile

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from tests.processes import PATIENCE_S, wait_until


def encode(samples, rate_hz=RATE_HZ, kind="WAV"):
    content = io.BytesIO()
    soundfile.write(content, samples, rate_hz, "PCM_16", format=kind)
    return content.getvalue()


@cache
def simulated_wav(condition="healthy", seed=0):
    return encode(simulate(condition, seed=seed, duration_s=6))


class Server:
    def __init__(self, folder, *options, env=None, port=0, before_start=None):
        self.data, self.log = folder / "data", folder / f"{uuid.uuid4().hex}.log"
        inherited = {k: v for k, v in os.environ.items() if not re.match(r"(?i)ENGINEAR_|\w+_proxy", k)}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    "enginear",
                    "serve",
                    "--data",
                    self.data,
                    "--port",
                    str(port),
                    *options,
                ],
                stdout=log,
                stderr=log,
                env=inherited | (env or {}),
                preexec_fn=before_start,
            )
        self._clients = []
        self._env, self._is_proxied, self.port = env or {}, "--url" in options, port

    def connect(self, authority=None):
        wait_until(lambda: "Ctrl-C" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        scheme = "http"
        if not self._is_proxied:
            scheme, self.port = re.search(r"Serving (\w+)://\S+:(\d+)", self.log.read_text()).groups()
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        self.token = self._env.get("ENGINEAR_TOKEN") or (self.data / "secrets/token").read_text().strip()
        authority = authority or self.data / "secrets/authority.pem"
        self._trust = ssl.create_default_context(cafile=authority) if scheme == "https" else False
        self.api = self.client(headers={"Authorization": f"Bearer {self.token}"})
        return self

    def client(self, **options):
        client = httpx.Client(
            base_url=f"{self.url}/api/v1", verify=self._trust, trust_env=False, timeout=PATIENCE_S, **options
        )
        self._clients.append(client)
        return client

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
        for client in self._clients:
            client.close()

    @contextmanager
    def full_disk(self):
        """Meanwhile it can write no byte to any file."""
        if not hasattr(resource, "prlimit"):
            pytest.skip("only Linux can limit another process")
        before = resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (0, before[1]))
        yield
        if self.process.poll() is None:
            resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, before)

    def as_phone(self, person, role="technician"):
        """The phone, and a client with its token."""
        phone = self.api.post("/phones", json={"person": person, "role": role}).raise_for_status().json()
        return phone, self.client(headers={"Authorization": f"Bearer {phone['token']}"})

    def sound_file(self, recording):
        with closing(sqlite3.connect(self.data / "enginear.sqlite")) as db:
            (name,) = db.execute("SELECT file FROM recordings WHERE id = ?", (recording["id"],)).fetchone()
        return self.data / "sounds" / name

    def add_machine(self, name=None, **nameplate):
        answer = self.api.post("/machines", json={"name": name or uuid.uuid4().hex, **nameplate})
        return RemoteMachine(self.api, answer.raise_for_status().json()["id"])

    def machine(self, machine_id, api=None):
        return RemoteMachine(api or self.api, machine_id)


class RemoteMachine:
    def __init__(self, api, machine_id):
        self.api, self.id, self.path = api, machine_id, f"/machines/{machine_id}"

    def get(self, below=""):
        return self.api.get(self.path + below).raise_for_status().json()

    def send(self, content, name="recording.wav", **fields):
        return self.api.post(f"{self.path}/recordings", files={"file": (name, content)}, data=fields)

    def record(self, condition="healthy", seed=0, **fields):
        return self.send(simulated_wav(condition, seed), **fields).raise_for_status().json()

    def label(self, recording, label):
        return self.correct(recording, label=label)

    def correct(self, recording, **changes):
        return self.api.patch(f"/recordings/{recording['id']}", json=changes)

    def fetch(self, recording, below=""):
        return self.api.get(f"/recordings/{recording['id']}{below}").raise_for_status().json()

    def trained(self):
        return wait_until(lambda: not (now := self.get())["training"] and now)

    def teach(self, seeds=range(3)):
        taught = [self.record("healthy", seed, label="healthy") for seed in seeds]
        assert self.trained()["model"]
        return taught

    def use(self, model_file, **fields):
        return self.api.post(f"{self.path}/models", files={"file": model_file.read_bytes()}, data=fields)


@pytest.fixture(scope="session")
def until():
    return wait_until


@pytest.fixture(scope="session")
def wav():
    """A simulated recording, by condition and seed."""
    return simulated_wav


@pytest.fixture(scope="session")
def encoded():
    return encode


@pytest.fixture(scope="session")
def model_file(tmp_path_factory):
    """Knows the simulated motor when healthy, and with a bad bearing."""
    sounds = {c: [simulate(c, seed=seed) for seed in range(100, 106)] for c in ("healthy", "bearing")}
    path = tmp_path_factory.mktemp("model") / "motor.enginear"
    enginear.train(sounds, rate=RATE_HZ).save(path)
    return path


@pytest.fixture(scope="session")
def server(tmp_path_factory, model_file):
    """Shared by the tests that keep to machines of their own."""
    server = Server(tmp_path_factory.mktemp("shared"), "--model", model_file)
    try:
        yield server.connect()
    finally:
        server.close()


@pytest.fixture
def machine(server):
    return server.add_machine()


@pytest.fixture
def judged(machine, model_file):
    """A machine that has a model without waiting for one."""
    machine.use(model_file).raise_for_status()
    return machine


@pytest.fixture
def start(tmp_path):
    """Starts servers on one data folder of this test's own."""
    started = []

    def start(*options, authority=None, connect=True, **settings):
        started.append(Server(tmp_path, *options, **settings))
        return started[-1].connect(authority) if connect else started[-1]

    yield start
    for server in started:
        server.close()
