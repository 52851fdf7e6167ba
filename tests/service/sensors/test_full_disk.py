"""A service that can write nothing at all."""

import json

import numpy as np
import pytest

from enginear.datasets.simulated import RATE_HZ, simulate
from tests.service.sentences import says, words

pytestmark = pytest.mark.slow


def play(sensor, condition, duration_s):
    samples = simulate(condition, seed=1, duration_s=duration_s)
    sensor.stdin.write(np.round(samples * 32767).astype("<i2").tobytes())
    sensor.stdin.flush()


def test_a_sensors_alarm_is_sent_though_it_cannot_be_saved(
    start, broker, receiver, model_file, add_sensor, sensor_process, until
):
    watcher, server = broker.watch(), start("--notify", receiver.apprise, env=broker.env)
    machine = server.add_machine("Fan")
    machine.use(model_file).raise_for_status()
    options = "--server", server.url, "--machine", machine.id, "--stdin", "--rate", RATE_HZ
    sensor = sensor_process(add_sensor(server, machine).token, *options)
    play(sensor, "healthy", 16)
    until(lambda: watcher.states(machine.id)[-1:] == ["ok"])
    until(lambda: not any(one["n_owed"] for one in server.api.get("/outputs").json()))

    with server.full_disk():
        sensor.stdin.write(bytes(2 * 34 * RATE_HZ))  # the alarm then waits behind the news of this silence
        play(sensor, "bearing", 16)
        until(lambda: len(receiver.titles()) == 2 and watcher.states(machine.id)[-1] == "alarm")
        told = {one["title"]: one["message"] for one in receiver.taken()}
        assert says(told[words("title-alarm", name="Fan")], "sensor-alarm-unsaved")
        assert says(told[words("warning-title")], "disk-has-filled")
        assert server.api.get("/site").json()["warnings"][0] == words("alarm-unsaved", name="Fan")
        assert json.loads(broker.retained()[f"enginear/{machine.id}/state"])["state"] == "alarm"

    until(lambda: machine.get()["state"] == "alarm" and not server.api.get("/site").json()["warnings"])
    assert "ok" not in watcher.states(machine.id, "state")[-2:]


def test_only_a_new_alarm_is_sent_and_only_once(start, receiver, model_file, add_sensor, until):
    server = start("--webhook", receiver.url)
    quiet, known, loud = machines = [server.add_machine(name) for name in ("Quiet", "Known", "Loud")]
    for machine in machines:
        machine.use(model_file).raise_for_status()
    sensors = {machine: add_sensor(server, machine) for machine in machines}
    sensors[known].report("alarm", purpose="alarm").raise_for_status()
    until(lambda: not server.api.get("/outputs").json()[0]["n_owed"])
    n_before = len(receiver.taken())
    with server.full_disk():
        assert sensors[quiet].report("alarm", epoch="before a new baseline").status_code == 507
        assert sensors[quiet].report("ok").status_code == 507
        for machine in (known, loud, loud):
            assert sensors[machine].report("alarm", purpose="alarm").status_code == 507
        until(lambda: receiver.taken()[n_before:])
        assert server.api.post("/outputs/webhook/test").json()["delivered"]
    sent = [(one["machine"]["name"], one["state"]) for one in receiver.taken()[n_before:] if "state" in one]
    assert sent == [("Loud", "alarm")]
