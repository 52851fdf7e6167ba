"""Where to hold the phone, and the second take. The verdicts are scripted, and the sound is simulated."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from enginear.datasets.simulated import RATE_HZ, simulate

pytestmark = pytest.mark.browser


def record(phone, seed):
    phone.hears(simulate("healthy", seed=seed, duration_s=12), RATE_HZ)
    phone.press("Record 10 seconds")


def test_a_check_in_a_round_asks_for_a_second_take_that_can_be_skipped(open_phone, start, model_file):
    paths = filter(None, [str(Path(__file__).parent / "scripted"), os.environ.get("PYTHONPATH")])
    server = start(env={"PYTHONPATH": os.pathsep.join(paths)})
    fan, pump = map(server.add_machine, ("Fan", "Pump"))
    for machine in (fan, pump):
        machine.use(model_file).raise_for_status()
    phone = open_phone(service_workers="block").pair(server)
    phone.press("Start a round")
    phone.press("All places")

    phone.press("Record", exact=True)
    record(phone, seed=1)
    phone.shows("check", "It knocks a little more")
    phone.sees("More knocking from 2,000 to 4,000 Hz")
    phone.look("second-take-asked")
    phone.press("Second take")
    phone.sees("a hand's width from where it was")
    phone.look("second-take")
    record(phone, seed=2)
    phone.shows("ok", "Judged together")
    phone.look("second-take-ok")

    phone.press("Next machine")
    phone.press("Record", exact=True)
    record(phone, seed=3)
    phone.shows("check")
    phone.press("Skip")
    phone.sees("2 of 2 recorded")
    phone.sees("second take wanted")
    assert [machine.get()["state"] for machine in (fan, pump)] == ["ok", "check"]

    phone.visit(fan.path)
    phone.expect(phone.page.locator(".history .row")).to_have_count(1)
    phone.press("2 takes")
    phone.press("Open the first take")
    phone.sees("Judged together with its second take")
    phone.shows("ok")
    phone.look("first-take")


def test_each_of_the_first_takes_has_its_spot(phone, machine):
    for number, spot in enumerate(["at the sticker", "to the left", "to the right"], start=1):
        phone.visit(f"{machine.path}/record")
        phone.sees(f"Take {number} of 3")
        phone.sees(spot)
        phone.look(f"take-{number}")
        machine.record("healthy", number, label="healthy")
        phone.visit(machine.path)
        phone.sees("History")


def test_a_wide_baseline_shows_on_the_machines_page_and_beside_an_ok(open_phone, start, model_file):
    machine = (server := start()).add_machine()
    machine.use(model_file).raise_for_status()
    recording = machine.record("healthy", seed=100)
    server.stop()
    wide = {"code": "sentences", "values": {"sentences": [{"code": "wide-baseline", "values": {}}]}}
    with closing(sqlite3.connect(server.data / "enginear.sqlite")) as db, db:
        db.execute("UPDATE models SET summary = json_set(summary, '$.trust', json(?))", [json.dumps(wide)])
    phone = open_phone(service_workers="block").pair(server := start())
    warning = server.machine(machine.id).get()["model"]["wide_baseline"]
    for path in (f"/recordings/{recording['id']}", machine.path):
        phone.visit(path)
        phone.shows("ok", "It matches" if "recordings" in path else "Heard")
        phone.expect(phone.page.get_by_role("link", name=warning)).to_be_in_viewport(ratio=1)
    phone.look("wide-baseline")
    phone.press("An OK means little")
    phone.press("to learn anew")
    phone.sees("Start a new baseline")
