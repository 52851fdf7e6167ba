"""Real `enginear sensor` processes, and a sensor's side of the API without one."""

import json
import os
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing
from dataclasses import asdict

import pytest

from enginear.sensor.protocol import Report, read_assignment


@pytest.fixture
def sensor_process(tmp_path):
    """Starts sensors on one folder of this test's own. Each has a `log`."""
    started = []

    def sensor_process(token, *options, env=None, data="sensor"):
        log = tmp_path / f"{uuid.uuid4().hex}.log"
        command = [sys.executable, "-m", "enginear", "sensor", "--data", tmp_path / data, *map(str, options)]
        env = os.environ | {"ENGINEAR_TOKEN": token} | (env or {})
        with log.open("w") as output:
            started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stderr=output, env=env))
        started[-1].log = log
        return started[-1]

    yield sensor_process
    for process in started:
        process.kill()
        process.wait()


class RemoteSensor:
    def __init__(self, server, machine, name):
        body = {"name": name, "machine_ids": [machine.id]}
        self.added = server.api.post("/sensors", json=body).raise_for_status().json()
        self.id, self.token, self.machine_id = self.added["id"], self.added["token"], machine.id
        self.path, self._sequence = f"/sensors/{self.id}", 0
        self.gathered = f"{self.path}/machines/{machine.id}/gathered"
        self._database = server.data / "enginear.sqlite"
        self.connect(server)

    def connect(self, server):
        self._admin, self.api = server.api, server.client(headers={"Authorization": f"Bearer {self.token}"})

    def backdate(self, age_s):
        """As if it had been added, and had last reported, that much earlier."""
        times = "added_at", "heard_at", "reported_at"
        with closing(sqlite3.connect(self._database)) as db, db:
            moved = ", ".join(f"{name} = {name} - ?1" for name in times)
            db.execute(f"UPDATE points SET {moved} WHERE sensor_id = ?2", (age_s, self.id))

    def assignment(self):
        return read_assignment(self.api.get("/sensor/machines").raise_for_status().json()[0])

    def point(self):
        return next(one for one in self._admin.get("/sensors").json() if one["id"] == self.id)["points"][0]

    def report(self, state="ok", *, sound=None, age_s=0, **fields):
        assigned, self._sequence = self.assignment(), self._sequence + 1
        usual = {
            "machine_id": self.machine_id,
            "sequence": self._sequence,
            "at": 1000 - age_s,  # its clock is far off
            "purpose": "summary",
            "epoch": assigned.epoch,
            "source": "test",
            "hearing": "running",
            "model": assigned.model,
        }
        sent = {"report": asdict(Report(**usual | fields, state=state)), "sent_at": 1000}
        time.sleep(0.002)  # so that the service's milliseconds keep the order
        if sound is None:
            return self.api.post("/sensor/reports", json=sent)
        return self.api.post("/sensor/recordings", data={"sent": json.dumps(sent)}, files={"file": sound})


@pytest.fixture
def add_sensor():
    return lambda server, machine, name="Box": RemoteSensor(server, machine, name)
