"""The screen follows the facts: times that are in doubt, corrections in a round, and sensors."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.service.sensors.conftest import RemoteSensor

pytestmark = pytest.mark.browser


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def test_a_fault_of_doubtful_date_asks_for_it_and_the_report_gives_no_time(phone, judged, wav):
    judged.record("healthy", 1, recorded_at=ago(hours=1))
    judged.send(wav("bearing"), modified_at="2020-06-01T10:00:00Z").raise_for_status()
    phone.visit(f"{judged.path}/report")
    phone.sees("The recording that decides it: Date unknown")
    phone.sees("1 date only guessed")
    phone.expect(phone.page.locator("table").last).not_to_contain_text("2020")
    phone.visit(judged.path)
    phone.shows("check", "whose date is in doubt")
    phone.look("doubtful-machine")
    phone.press("Open the recording")
    phone.sees("Say below when it was recorded")
    phone.look("doubtful-recording")
    phone.fill("When was it recorded?", f"{datetime.now():%Y-%m-%dT%H:%M}")
    phone.press("Save date")
    phone.lacks("Say below when it was recorded")
    assert judged.get()["state"] == "alarm"


def test_the_report_names_its_span_and_says_where_it_stops(server, phone, judged, model_file):
    (other := server.add_machine()).use(model_file)
    for n in range(31):
        judged.record("healthy", n % 3, recorded_at=ago(days=3 * n))
    for n in range(3):
        other.record("healthy", n, recorded_at=ago(days=20 * n))
    for seed, n_days in ((4, 0), (5, 100)):
        judged.record("healthy", seed, recorded_at=ago(days=n_days))
    phone.visit(other.path)
    phone.press("30 days")
    phone.sees("The 30 days up to")
    phone.visit(f"{judged.path}/report")
    phone.sees("from healthy · All recordings")
    phone.sees("The latest 30 recordings")
    phone.sees("There are earlier ones")
    phone.look("report-cut")


def test_a_round_follows_a_move_and_a_deletion_and_asks_before_it_ends_early(start, open_phone, wav):
    server = start()
    fan, pump = (server.add_machine(name) for name in ("Fan", "Pump"))
    phone = open_phone(service_workers="block").pair(server)
    phone.visit("/round")
    phone.press("All places")
    phone.sees("0 of 2 recorded")
    phone.upload(fan, wav())
    phone.sees("Correct or delete it")
    recording = phone.run("() => location.hash")

    def rows():
        phone.visit("/round")
        return phone.page.locator("main .row")

    phone.expect(rows()).to_contain_text(["done", "to do"])
    server.api.post(f"{recording[1:]}/move", json={"machine_id": pump.id}).raise_for_status()
    phone.come_back()
    phone.expect(rows()).to_contain_text(["to do", "done"])
    server.api.delete(recording[1:]).raise_for_status()
    fan.record("bearing", label="rub")
    phone.come_back()
    phone.expect(rows()).to_contain_text(["done", "to do"])
    phone.press("End the round")
    phone.sees("1 of 2 recorded. Still due: Pump.")
    phone.sees("To look at: Fan.")
    phone.look("round-ends-early")
    phone.answer("Cancel")
    phone.press("End the round")
    phone.answer("End the round")
    phone.wait_for("() => location.hash === '#/'")


def test_a_baseline_that_a_colleague_has_undone_is_not_undone_again(phone, judged):
    first, _ = (judged.api.post(f"{judged.path}/baseline").json()["baseline_at"] for _ in range(2))
    phone.visit(f"{judged.path}/model")
    phone.press("Undo this baseline")
    judged.api.delete(f"{judged.path}/baseline").raise_for_status()
    phone.answer("Undo this baseline")
    phone.sees("Somebody else has undone")
    assert judged.get()["baseline_at"] == first


def test_after_learning_failed_the_next_take_can_be_marked_healthy(server, phone, machine, wav):
    server.sound_file(machine.record("healthy", 0, label="healthy")).unlink()
    for seed in (1, 2):
        machine.record("healthy", seed, label="healthy")
    machine.trained()
    phone.visit(machine.path)
    phone.sees("Learning failed")
    phone.sees("due now")
    phone.press("Record", exact=True)
    phone.tick("The machine is running well")
    phone.choose("Upload a voice memo", wav("healthy", 3))
    phone.sees("Provisional")


def test_a_machine_shows_its_sensor_with_its_model_its_silence_and_the_way_out(start, open_phone, wav, until):
    server = start()
    sensor = RemoteSensor(server, machine := server.add_machine("Feed pump"), "Box")
    for seed in range(3):
        sensor.report(None, hearing="learning", purpose="baseline", sound=wav("healthy", seed))
    server.api.post(
        sensor.gathered, json={"healthy": [one["id"] for one in server.api.get(sensor.gathered).json()]}
    )
    until(lambda: sensor.point()["uses_own_baseline"] and not sensor.point()["training"])
    with closing(sqlite3.connect(server.data / "enginear.sqlite")) as db, db:
        wide = json.dumps({"code": "wide-baseline", "values": {}})
        db.execute("UPDATE models SET summary = json_set(summary, '$.trust', json(?))", [wide])
    sensor.report("alarm", purpose="alarm", sound=wav("bearing"), has_talk=True)
    clip = machine.get("/recordings")[0]

    phone = open_phone(service_workers="block").pair(server)
    phone.visit(machine.path)
    phone.sees("Box: model version 1")
    phone.lacks("0 of 3")
    phone.press("An OK means little from the sensor “Box”")
    phone.sees("Feed pump (Box)")
    phone.look("sensor-model")
    phone.press("Back")
    phone.sees("Sensor: Box")

    sensor.backdate(600)
    with closing(sqlite3.connect(server.data / "enginear.sqlite")) as db, db:
        db.execute(
            "UPDATE points SET deaf_at = heard_at + 1"
        )  # or it would only be awaited, so soon after a start
    phone.come_back()
    phone.shows("alarm")
    phone.sees("No word from the sensor “Box”")
    phone.look("sensor-machine")
    phone.press("Sensor: Box")
    phone.sees("Last 12 hours")
    phone.sees("No word from the sensor “Box”")

    machine.label(clip, "Worn bearing").raise_for_status()
    server.machine(sensor.point()["id"]).trained()
    sensor.report("ok", purpose="routine", sound=wav("healthy", 7))
    phone.visit(machine.path)
    phone.shows("check", "confirm the repair")
    phone.look("sensor-heard-healthy")
    phone.press("Open the recording")
    phone.sees("If it is repaired")
    phone.sees("Fault: Worn bearing")
    phone.lacks("UTC")
    phone.look("sensor-confirm")
    phone.press("It is healthy")
    until(lambda: machine.get()["state"] == "ok")

    phone.open(f"{server.url}/#token={server.as_phone('Vic', 'viewer')[0]['token']}")
    phone.expect(phone.page.get_by_label("Settings")).to_be_visible()
    phone.visit(f"/recordings/{clip['id']}")
    phone.sees("so a viewer cannot hear it")
    phone.lacks("Download the sound")
