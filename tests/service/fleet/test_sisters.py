"""Machines of one type, through a real server. The sound is simulated."""

import uuid

import numpy as np
import pytest

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from tests.service.sentences import words

PLATE = {"rpm": 1750, "supply_hz": 60, "poles": 4, "bearing": "6205"}


class Family:
    def __init__(self, server):
        self.server, self.type, self.fault = server, uuid.uuid4().hex, f"worn {uuid.uuid4().hex[:6]}"

    def add(self, **details):
        return self.server.add_machine(type=self.type, **details)

    def add_teacher(self):
        teacher = self.add()
        self.taught = [teacher.record("bearing", seed, fault=self.fault) for seed in range(20, 23)]
        teacher.teach(range(30, 34))
        return teacher


@pytest.fixture
def family(server):
    return Family(server)


def test_machines_share_the_nameplate_of_their_type_unless_they_have_their_own(family, server):
    first, plain, own = family.add(**PLATE), family.add(), family.add(rpm=2950)

    def plates():
        return [
            (one["rpm"], one["bearing"], one["shares_nameplate"])
            for one in (m.get() for m in (first, plain, own))
        ]

    assert plates() == [(1750, "6205", True), (1750, "6205", True), (2950, None, False)]
    path = f"/types/{first.get()['type_id']}"
    assert server.api.put(path, json={"name": family.type, "poles": 3}).status_code == 422
    server.api.put(path, json={"name": family.type, **PLATE, "bearing": "6206"}).raise_for_status()
    assert plates() == [(1750, "6206", True), (1750, "6206", True), (2950, None, False)]
    shown = {key: plain.get()[key] for key in ("name", *PLATE)}
    server.api.put(plain.path, json=shown | {"place": "Roof"}).raise_for_status()
    server.api.put(first.path, json=shown | {"name": first.get()["name"], "rpm": 1740}).raise_for_status()
    assert plates() == [(1740, "6206", False), (1750, "6206", True), (2950, None, False)]
    assert server.add_machine(type=family.type.upper()).get()["type"] == family.type


def test_a_name_is_unique_in_its_place_and_an_asset_number_on_the_site(server):
    name, asset_id = uuid.uuid4().hex, f"=P-{uuid.uuid4().hex[:8]}"
    server.add_machine(name, place="Hall 1", asset_id=asset_id, criticality="high")
    server.add_machine(name, place="Hall 2")
    twins = {"name": name, "place": "hall 1"}, {"name": name, "asset_id": asset_id.lower()}
    codes = [server.api.post("/machines", json=twin).json()["code"] for twin in twins]
    assert codes == ["name-in-use", "asset-id-in-use"]
    found = server.api.get("/machines", params={"asset_id": asset_id.lower()}).json()
    assert [one["asset_id"] for one in found] == [asset_id]
    (row,) = (line for line in server.api.get("/machines.csv").text.splitlines() if asset_id in line)
    assert f'"\'{asset_id}","high"' in row


@pytest.mark.slow
def test_a_fault_reaches_the_sisters_and_so_does_each_correction(family, server, until, wav, tmp_path):
    sister = family.add()
    sister.teach()
    early = sister.record("bearing", 40)
    assert (early["state"], early["verdict"]["label"], early["learnt_on"]) == ("alarm", None, None)

    teacher = family.add_teacher()
    until(lambda: sister.get()["headline"] == words("sounds-like", label=family.fault))
    named = sister.record("bearing", 41)
    assert (named["verdict"]["status"], named["verdict"]["label"]) == ("match", family.fault)
    assert named["learnt_on"]["machine_id"] == teacher.id
    assert named["learnt_on"]["recording_id"] in [one["id"] for one in family.taught]
    assert sister.get()["model"]["version"] == 1  # no training was needed
    (tmp_path / "model").write_bytes(server.api.get(f"{sister.path}/models/1").content)
    (tmp_path / "today.wav").write_bytes(wav("bearing", 41))
    assert enginear.load(tmp_path / "model").diagnose(tmp_path / "today.wav").label == family.fault
    session = server.api.post(f"{sister.path}/live", json={"rate_hz": RATE_HZ}).json()
    samples, binary = (
        simulate("bearing", seed=43, duration_s=10),
        {"Content-Type": "application/octet-stream"},
    )
    heard = server.api.post(f"/live/{session['id']}", content=samples.tobytes(), headers=binary).json()
    server.api.delete(f"/live/{session['id']}")
    assert heard[-1]["headline"] == words("sounds-like", label=family.fault)
    assert sister.label(named, "healthy").json()["code"] == "may-be-faulty"

    renamed = f"{family.fault} race"
    server.api.post("/faults/rename", json={"name": family.fault, "new_name": renamed}).raise_for_status()
    assert (sister.get()["headline"], sister.fetch(named)["verdict"]["label"]) == (
        words("sounds-like", label=renamed),
        renamed,
    )

    for recording in family.taught:
        teacher.label(recording, None).raise_for_status()
    assert (sister.get()["state"], sister.get()["headline"]) == ("alarm", words("sound-changed"))
    assert until(lambda: sister.fetch(named)["judged_again"])["verdict"]["label"] is None
    assert sister.fetch(named)["learnt_on"] is None


@pytest.mark.slow
@pytest.mark.parametrize("way", ["repaired", "deleted", "purged", "other type"])
def test_a_fault_outlives_a_repair_but_not_its_machine(family, server, way):
    teacher, sister = family.add_teacher(), family.add()
    sister.teach()
    named = sister.record("bearing", 41)
    {
        "repaired": lambda: server.api.post(f"{teacher.path}/baseline"),
        "deleted": lambda: server.api.delete(teacher.path),
        "purged": lambda: server.api.delete(teacher.path, params={"for_good": True}),
        "other type": lambda: server.api.put(teacher.path, json={"name": teacher.id, "type": teacher.id}),
    }[way]().raise_for_status()
    is_lent = way == "repaired"
    assert (family.fault in sister.get()["headline"], sister.get()["state"]) == (is_lent, "alarm")
    assert sister.fetch(named)["verdict"]["label"] == family.fault  # what was first said stays
    assert (sister.record("bearing", 42)["verdict"]["label"] == family.fault) == is_lent


@pytest.mark.slow
def test_on_day_one_sisters_give_no_ok_and_no_alarm_and_guard_the_baseline(family, server, until):
    new, early = family.add(), family.add()
    assert early.record("bearing", 45)["state"] == "unchecked"
    teacher = family.add_teacher()
    until(lambda: early.get()["state"] == "check")

    fine = new.record("healthy", 50)
    assert (fine["state"], fine["headline"], new.get()["state"]) == (
        "unchecked",
        words("like-its-sisters"),
        "learning",
    )
    faulty = new.record("bearing", 51, label="healthy")
    assert (faulty["state"], faulty["label"], faulty["verdict"]["label"]) == ("check", None, family.fault)
    assert (faulty["learnt_on"]["machine_id"], new.get()["state"], new.get()["n_healthy"]) == (
        teacher.id,
        "check",
        0,
    )
    assert family.fault in faulty["doubt"]
    assert new.label(faulty, "healthy").json()["code"] == "may-be-faulty"
    assert new.correct(faulty, label="healthy", confirm=True).json()["state"] == "ok"
    assert new.record("healthy", 52, label="healthy")["label"] == "healthy"

    for recording in family.taught:
        teacher.label(recording, None).raise_for_status()
    until(lambda: early.get()["state"] == "learning")


def test_on_day_one_damage_in_the_lines_is_a_check_and_guards_the_baseline(family):
    faulty = family.add(**PLATE).record("bearing", 51, label="healthy")
    assert (faulty["state"], faulty["label"], bool(faulty["measured_fault"])) == ("check", None, True)


def test_a_types_page_ranks_the_odd_one_first_without_any_baseline(family, server):
    machines = [family.add() for _ in range(5)]
    for number, machine in enumerate(machines[:4]):
        machine.record("bearing" if number == 2 else "healthy", 60 + number)
    ranked = server.api.get(f"/types/{machines[0].get()['type_id']}").json()["machines"]
    assert [ranked[at]["machine"]["id"] for at in (0, -1)] == [machines[2].id, machines[4].id]
    assert ranked[0]["oddness"] > 1.5 * ranked[1]["oddness"]
    assert ranked[-1]["oddness"] is None


def test_the_lines_of_a_long_upload_are_heard_to_its_end(family, encoded):
    parts = simulate("healthy", seed=1, duration_s=30), simulate("bearing", seed=1, duration_s=12)
    late = family.add(**PLATE).send(encoded(np.concatenate(parts))).json()
    assert (late["state"], bool(late["measured_fault"])) == ("check", True)
