"""A machine that gets worse, under a model that is made deaf to it by learning the fault as healthy."""

import random
from dataclasses import replace

import pytest

import enginear
from enginear.audio.recording import Recording
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.evidence.nameplate import Nameplate
from enginear.service.fleet.verdicts import wear
from enginear.service.store import machines, points, recordings, signs
from enginear.service.store.database import Database
from enginear.wear.signs import WearSigns, measure_wear
from enginear.wear.stages import Entry, assess
from tests.service.fleet.test_state import PUMP, recorded

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def deaf_model(tmp_path_factory):
    sounds = [simulate(condition, seed=seed) for condition in ("healthy", "bearing") for seed in range(6)]
    enginear.train({"healthy": sounds}, rate=RATE_HZ).save(path := tmp_path_factory.mktemp("deaf") / "m")
    return path


def test_the_stages_are_the_librarys_and_last_until_a_person_ends_them(
    server, deaf_model, wav, tmp_path, until
):
    def stages():
        return [point["stage"] for point in machine.get("/trend")["points"]]

    machine, entries = server.add_machine(), []
    machine.use(deaf_model).raise_for_status()
    history = [("healthy", n) for n in range(4)] + [("bearing", n) for n in range(3)] + [("healthy", 5)]
    for index, (condition, seed) in enumerate(history):
        last = machine.record(condition, seed, **{"label": "healthy"} if index < 3 else {})
        (path := tmp_path / "a.wav").write_bytes(wav(condition, seed))
        entries.append(Entry(measure_wear(Recording(path), Nameplate()), is_baseline=index < 3))
    expected = [assessment.stage for assessment in assess(entries)]
    assert expected[3] == "steady" != expected[-1]
    until(lambda: None not in stages())
    assert stages() == expected

    state = {"worsening": "check", "severe": "alarm"}[expected[-1]]
    assert (last["heard_as"], last["state"], machine.get()["state"]) == ("ok", state, state)
    assert last["wear"] in last["advice"]
    machine.record("healthy", 20, label="healthy")
    assert machine.record("healthy", 4)["stage"] == "steady"
    assert machine.get()["state"] == "ok"


def stages_one_by_one(levels_db, healthy_at, first_takes=()):
    """As each upload finds its own."""
    (template,) = recorded("ok")
    with Database(":memory:").transaction() as db:
        machines.create(db, PUMP, machine_id=PUMP.id)
        for at, level_db in enumerate(levels_db):
            said = {
                "label": "healthy" if at in healthy_at else None,
                "take": "first" if at in first_takes else None,
            }
            recordings.add(db, replace(template, id=str(at), recorded_at=at, received_at=at, **said))
            signs.keep(db, str(at), PUMP.figures, WearSigns({"impacts": level_db}))
            wear.follow_wear(db, points.get(db, PUMP.id), since=at)
        return [one.stage for one in recordings.history(db, PUMP.id)[::-1]]


@pytest.mark.parametrize("seed", range(3))
def test_a_stage_from_the_latest_recordings_is_that_from_the_whole_history(monkeypatch, seed):
    monkeypatch.setattr(wear, "_N_CALM", 15)
    chance, healthy_at = random.Random(seed), {0, 1, 2, 3, 150}
    rises_db = [0] * 50 + [8] * 8 + [0] * 40 + [30] * 5 + [0] * 80 + [8] * 30
    levels_db = [rise_db + chance.gauss(0, 0.5) for rise_db in rises_db]
    entries = [Entry(WearSigns({"impacts": db}), at, at in healthy_at) for at, db in enumerate(levels_db)]
    expected = [assessment.stage for assessment in assess(entries)]
    assert len(set(expected)) == 4
    assert stages_one_by_one(levels_db, healthy_at) == expected


def test_two_takes_of_one_visit_count_once():
    levels_db = [0, 0, 0, 0, 6, 6, 6]
    assert stages_one_by_one(levels_db, {0, 1, 2})[-1] == "worsening"
    assert stages_one_by_one(levels_db, {0, 1, 2}, first_takes={5})[-1] == "steady"


def test_alarms_that_make_no_line_are_wear_too(server, real_data, until):
    machine = server.add_machine()
    for path in sorted((real_data / "mimii/healthy").iterdir())[:3]:
        machine.send(path.read_bytes(), path.name, label="healthy").raise_for_status()
    machine.trained()
    for path in sorted((real_data / "mimii/anomaly").iterdir())[:3]:
        machine.send(path.read_bytes(), path.name).raise_for_status()
    until(lambda: machine.get("/trend")["points"][-1]["stage"] == "worsening")
