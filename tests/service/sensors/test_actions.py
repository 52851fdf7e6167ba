"""A sensor's alarms as actions, from scripted reports."""

import json
import sqlite3
import uuid
from contextlib import closing

import pytest

from tests.service.sentences import words


def actions_of(machine):
    return [one for one in machine.api.get("/actions").json() if one["machine_id"] == machine.id]


def test_an_alarm_that_comes_and_goes_is_one_action_and_returns_a_day_after_closing(
    server, judged, add_sensor
):
    sensor = add_sensor(server, judged)
    sensor.report("alarm", alarm_id=1).raise_for_status()
    (first,) = actions_of(judged)
    sensor.report("ok")
    assert actions_of(judged) == []
    sensor.report("alarm", alarm_id=2)
    assert [(one["id"], one["since"]) for one in actions_of(judged)] == [(first["id"], first["since"])]

    server.api.post(f"/actions/{first['id']}/close", json={"fault": "dry bearing"}).raise_for_status()
    assert (actions_of(judged), judged.get()["state"]) == ([], "alarm")
    with closing(sqlite3.connect(server.data / "enginear.sqlite", timeout=30)) as db, db:
        db.execute("UPDATE actions SET closed_at = closed_at - 90000 WHERE id = ?", (first["id"],))
        db.execute("UPDATE points SET state_since = state_since - 90001 WHERE sensor_id = ?", (sensor.id,))
    server.api.put(
        judged.path, json={"name": uuid.uuid4().hex}
    ).raise_for_status()  # as upkeep does each hour
    assert [one["id"] == first["id"] for one in actions_of(judged)] == [False]
    alarms = [one for one in server.api.get("/summary").json()["alarms"] if one["machine_id"] == judged.id]
    assert [one["outcome"] for one in alarms] == ["fault"]


@pytest.mark.slow
def test_an_alarm_gets_a_sisters_name_from_its_sound(server, add_sensor, wav):
    kind = uuid.uuid4().hex
    teacher, machine = server.add_machine(type=kind), server.add_machine(type=kind)
    for seed in range(20, 23):
        teacher.record("bearing", seed, fault=kind)
    teacher.teach(range(30, 34))
    machine.teach()
    add_sensor(server, machine).report("alarm", alarm_id=1, purpose="alarm", sound=wav("bearing", 41))
    assert [one["headline"] for one in actions_of(machine)] == [words("sounds-like", label=kind)]


@pytest.mark.slow
def test_a_sensors_alarm_that_grows_is_announced_once_as_more_urgent(
    start, receiver, model_file, add_sensor, until
):
    server = start("--webhook", receiver.url)
    (machine := server.add_machine()).use(model_file).raise_for_status()
    sensor = add_sensor(server, machine)
    for change in (1.2, 1.5, 2.5, 2.6, 1.9):
        sensor.report("alarm", alarm_id=1, change=change).raise_for_status()
    assert [(one["urgency"], one["change"]) for one in actions_of(machine)] == [("today", 2.6)]
    sensor.report("ok").raise_for_status()
    until(lambda: receiver.calls and json.loads(receiver.calls[-1][1])["state"] == "ok")
    events = [json.loads(body) for _, body, _ in receiver.calls]
    alarms = [(one["event"], one["urgency"]) for one in events if one["state"] == "alarm"]
    assert alarms == [("state_changed", "this-week"), ("urgency_rose", "today")]
