"""A machine's state, from real sound through the server."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate


@pytest.mark.slow
def test_a_fault_in_the_lines_is_not_ok_until_a_person_accepts_it(server, tmp_path):
    """The model is made deaf to the fault by learning it as healthy."""
    sounds = [simulate(condition, seed=seed) for condition in ("healthy", "bearing") for seed in range(6)]
    enginear.train({"healthy": sounds}, rate=RATE_HZ).save(deaf := tmp_path / "deaf.enginear")
    machine = server.add_machine(rpm=1750, bearing="6205")
    machine.use(deaf).raise_for_status()
    assert machine.record("healthy", 0, label="healthy")["heard_as"] == "ok"
    assert machine.record("healthy", 1)["state"] == "ok"

    recording = machine.record("bearing", 2)
    assert (recording["verdict"]["status"], recording["state"]) == ("match", "check")
    assert machine.fetch(recording, "/evidence")["findings"][0]["code"] == "outer-race"
    assert (machine.get()["state"], machine.get()["headline"]) == ("check", recording["measured_fault"])

    machine.label(recording, "healthy").raise_for_status()
    assert machine.record("bearing", 3)["state"] == machine.get()["state"] == "ok"
    machine.label(recording, None).raise_for_status()  # that OK rested on it, though the model did not
    assert machine.get()["state"] == "check"


def test_machines_are_listed_worst_first(server, model_file):
    fine, unchecked, faulty, learning = (server.add_machine() for _ in range(4))
    for machine in (fine, unchecked, faulty):
        machine.use(model_file).raise_for_status()
    fine.record("healthy", label="healthy")
    faulty.record("bearing")
    expected = [faulty.id, unchecked.id, learning.id, fine.id]
    assert [m["id"] for m in server.api.get("/machines").json() if m["id"] in expected] == expected


def test_numbered_machines_places_and_sensors_are_listed_by_number(start):
    server = start()
    for name in ("Line 10", "line 2", "Line 1", "Line 1A"):
        machine = server.add_machine(name, place=name)
        server.api.post("/sensors", json={"name": name, "machine_ids": [machine.id]}).raise_for_status()
    expected = ["Line 1", "Line 1A", "line 2", "Line 10"]
    assert [machine["name"] for machine in server.api.get("/machines").json()] == expected
    assert [sensor["name"] for sensor in server.api.get("/sensors").json()] == expected
    assert server.api.get("/site").json()["places"] == expected


def test_what_joins_the_words_of_a_name_does_not_move_it_in_a_list(start):
    server = start()
    expected = ["Feed_pump 1", "Feed-pump 2", "Feed pump 3"]
    for name in reversed(expected):
        server.add_machine(name, place=name)
    assert [machine["name"] for machine in server.api.get("/machines").json()] == expected
    assert server.api.get("/site").json()["places"] == expected


def days_ago(n_days):
    return (datetime.now(UTC) - timedelta(days=n_days)).isoformat()


def test_a_machine_is_due_after_its_interval_and_shares_its_places_spelling(server, model_file, encoded):
    place = f"Kühlhaus {uuid.uuid4().hex}"
    server.add_machine(place=place)
    machine = server.add_machine(place=f" {place.upper()}", interval_days=7)
    machine.use(model_file).raise_for_status()
    assert (machine.get()["place"], machine.get()["due"]) == (place, True)
    assert place in server.api.get("/site").json()["places"]

    machine.record("healthy", 0, recorded_at=days_ago(8))
    assert (machine.get()["state"], machine.get()["due"]) == ("ok", True)
    machine.record("healthy", 1, recorded_at=days_ago(6))
    now = machine.get()
    assert (now["due"], len(now["changes"])) == (False, 2)
    assert datetime.fromisoformat(now["due_at"]) - datetime.fromisoformat(now["decided_at"]) == timedelta(7)

    after = machine.api.put(machine.path, json={"name": now["name"], "rpm": 1750}).json()
    assert (after["place"], after["interval_days"], after["rpm"]) == (place, 7, 1750)


def test_an_old_alarm_keeps_its_age_after_a_silent_recording(judged, encoded):
    alarm = judged.record("bearing", recorded_at=days_ago(25))
    silent = judged.send(encoded([0.0] * 80_000)).json()
    now = judged.get()
    assert (now["decided_at"], now["last_recorded_at"]) == (alarm["recorded_at"], silent["recorded_at"])


def test_a_stale_form_overwrites_nothing(machine):
    seen = {"name": machine.get()["name"], "rpm": None, "place": ""}
    machine.api.put(machine.path, json=seen | {"rpm": 1750, "seen": seen}).raise_for_status()
    stale = machine.api.put(machine.path, json=seen | {"rpm": 2900, "seen": seen})
    assert (stale.status_code, stale.json()["code"]) == (409, "changed-meanwhile")
    merged = machine.api.put(machine.path, json=seen | {"place": "Roof", "seen": seen}).json()
    assert (merged["rpm"], merged["place"]) == (1750, "Roof")


def test_a_deleted_machine_comes_back_whole(server, judged):
    recording, before = judged.record("bearing"), judged.get()
    server.api.delete(judged.path).raise_for_status()
    for path in (judged.path, f"/recordings/{recording['id']}"):
        assert server.api.get(path).status_code == 404
    assert judged.id not in [machine["id"] for machine in server.api.get("/machines").json()]
    assert server.api.get("/deleted-machines").json()[0]["id"] == judged.id

    namesake = server.add_machine(before["name"])
    assert server.api.post(f"{judged.path}/undelete").json()["code"] == "name-taken-since"
    server.api.delete(namesake.path).raise_for_status()
    assert server.api.post(f"{judged.path}/undelete").json() == before
    assert judged.fetch(recording) == recording
