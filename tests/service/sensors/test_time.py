"""What a sensor heard counts from when it heard it, whatever its clock or the network did."""

import json
import os
import threading
import time
from datetime import datetime

import pytest

from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.sensor.protocol import SILENT_AFTER_S
from enginear.service.fleet.site import Site
from enginear.service.jobs.upkeep import follow_clock
from enginear.service.store import outbox
from enginear.service.store.files import DataFolder
from tests.processes import PATIENCE_S
from tests.service.sentences import says, words

pytestmark = pytest.mark.slow
DAY_S = 86_400


def age_s(time_text):
    return time.time() - datetime.fromisoformat(time_text).timestamp()


def test_a_backlog_is_not_the_present_and_its_alarm_says_since_when(
    start, receiver, add_sensor, model_file, until
):
    server = start("--notify", receiver.apprise, "--webhook", receiver.url)
    (machine := server.add_machine("Fan")).use(model_file)
    sensor = add_sensor(server, machine)
    sensor.backdate(6 * DAY_S)
    sensor.report("ok", purpose="change", age_s=5 * DAY_S)
    assert (machine.get()["state"], says(machine.get()["next_step"], "next-await-backlog")) == (
        "unchecked",
        True,
    )

    sensor.report("alarm", purpose="alarm", age_s=4 * DAY_S)
    event = until(lambda: next((call for call in receiver.taken() if call.get("state") == "alarm"), None))
    assert (round(age_s(event["since"]) / DAY_S), round(age_s(event["at"]) / DAY_S)) == (4, 0)
    message = until(lambda: next((c for c in receiver.taken() if c.get("title") == "Alarm: Fan"), None))
    assert f"{datetime.fromisoformat(event['since']).astimezone():%Y-%m-%d %H:%M}" in message["message"]

    sensor.report("ok", purpose="change", age_s=3 * DAY_S)
    assert machine.get()["state"] == "unchecked"
    sensor.report("ok")
    assert machine.get()["state"] == "ok"


@pytest.mark.parametrize("error_s", [50 * 365 * DAY_S, 3 * DAY_S, -DAY_S])
def test_a_report_from_before_the_clock_was_set_is_undated(server, judged, add_sensor, wav, error_s):
    sensor = add_sensor(server, judged)
    sensor.report("ok")
    sensor.report("alarm", purpose="alarm", sound=wav("bearing"), age_s=error_s)
    (clip,) = judged.get("/recordings")
    assert (clip["time_source"], round(age_s(clip["recorded_at"]) / 3600)) == ("unknown", 0)
    assert (judged.get()["state"], judged.get()["deciding_recording_id"]) == ("alarm", clip["id"])
    sensor.report("ok", purpose="change", age_s=error_s)
    assert judged.get()["state"] == "unchecked"
    sensor.report("ok")
    assert judged.get()["state"] == "ok"


def test_a_working_sensor_is_not_called_silent_at_a_restart(start, receiver, add_sensor, model_file, until):
    server = start("--webhook", receiver.url)
    (machine := server.add_machine()).use(model_file)
    (sensor := add_sensor(server, machine)).report("ok")
    until(lambda: len(receiver.taken()) == 2 and not server.api.get("/outputs").json()[0]["n_owed"])
    server.stop()
    sensor.backdate(10 * SILENT_AFTER_S)

    sensor.connect(server := start("--webhook", receiver.url))
    machine = server.machine(machine.id)
    now = server.api.put(machine.path, json={"name": "Fan"}).json()  # which would announce it
    assert (now["state"], now["headline"]) == ("unchecked", words("sensor-awaited"))
    sensor.report("ok")
    sensor.report("alarm")
    until(lambda: len(receiver.taken()) >= 3)
    assert [call["state"] for call in receiver.taken()] == ["unchecked", "ok", "alarm"]


def test_a_sensor_that_stays_silent_is_announced_from_its_last_report(start, add_sensor, model_file):
    server = start()
    (machine := server.add_machine()).use(model_file)
    (sensor := add_sensor(server, machine)).report("ok")
    server.stop()
    sensor.backdate(3600)
    with (folder := DataFolder(server.data)).opened() as database:
        follow_clock(Site(folder, database, outputs={"hook": threading.Event()}, started_at=0))
        with database.reading() as db:
            change = outbox.soonest(db, "hook").change
    assert (change.state, change.headline.code) == ("unchecked", "sensor-silent")
    assert round((change.at - change.since) / 3600) == 1


# For a sensor's process: its clock is off by the seconds in a file.
WRONG_CLOCK = """
import os, pathlib, time
true_time, error = time.time, pathlib.Path(os.environ["CLOCK_ERROR"])
time.time = lambda: true_time() + float(error.read_text())
"""


@pytest.mark.parametrize("outage", ["its clock is set", "five days pass"])
def test_a_real_sensors_alarm_from_an_outage_has_its_true_age(
    outage, start, receiver, add_sensor, sensor_process, model_file, as_pcm, until, tmp_path
):
    def run(*conditions):
        options = "--server", server.url, "--machine", machine.id, "--stdin", "--rate", RATE_HZ
        process = sensor_process(sensor.token, *options, env=env)
        for condition in conditions:
            process.stdin.write(as_pcm(simulate(condition, seed=1, duration_s=14)))
        process.stdin.write(bytes(2))  # a pipe with no sound at all is an error
        process.stdin.close()
        return process

    def set_clock(error_s):
        (tmp_path / "next").write_text(str(error_s))
        (tmp_path / "next").replace(tmp_path / "error")

    def owed():
        return [
            json.loads(file.read_text())["state"] for file in sorted(tmp_path.glob("sensor/*/[0-9]*.json"))
        ]

    (tmp_path / "sitecustomize.py").write_text(WRONG_CLOCK)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    env, n_days = {"PYTHONPATH": path, "CLOCK_ERROR": str(tmp_path / "error")}, 5 * ("days" in outage)
    server = start()
    (machine := server.add_machine()).use(model_file)
    sensor = add_sensor(server, machine)
    set_clock(0)
    assert run("healthy").wait(PATIENCE_S) == 0
    server.stop()

    set_clock(-5 * DAY_S if n_days else -time.time() + 1000)
    process = run("bearing", "healthy")
    until(lambda: "alarm" in owed() and owed()[-1] == "ok")
    if n_days:
        process.kill()
        process.wait()
        sensor.backdate(6 * DAY_S)
    set_clock(0)
    server = start("--webhook", receiver.url, port=server.port)
    assert (run() if n_days else process).wait(PATIENCE_S) == 0

    machine = server.machine(machine.id)
    (clip,) = (one for one in machine.get("/recordings") if one["purpose"] == "alarm")
    assert (clip["time_source"], round(age_s(clip["recorded_at"]) / 3600)) == ("sender", 24 * n_days)
    event = until(lambda: next((call for call in receiver.taken() if call["state"] == "alarm"), None))
    assert round(age_s(event["since"]) / 3600) == 24 * n_days
    assert machine.get()["state"] == ("unchecked" if n_days else "ok")
