"""What a sensor heard counts from when it heard it, whatever its clock or the network did."""

import threading
import time
from datetime import datetime

import pytest

from enginear.sensor.protocol import SILENT_AFTER_S
from enginear.service.fleet.site import Site
from enginear.service.jobs.clock import follow_clock
from enginear.service.store import outbox
from enginear.service.store.files import DataFolder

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
    assert (machine.get()["state"], "out of reach" in machine.get()["next_step"]) == ("unchecked", True)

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
    assert (now["state"], now["headline"]) == ("unchecked", "Waiting for the sensor")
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
    assert (change.state, change.headline) == ("unchecked", "No word from the sensor “Box”")
    assert round((change.at - change.since) / 3600) == 1
