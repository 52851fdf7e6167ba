import os
import threading
from functools import partial

import pytest

from enginear.service.fleet.site import Site
from enginear.service.jobs import retraining
from enginear.service.jobs.worker import working
from enginear.service.store import machines, points
from enginear.service.store.database import Database
from enginear.service.store.files import DataFolder
from tests import training_spies
from tests.service.sentences import says


def test_the_longest_wait_trains_first_and_a_busy_machine_starves_no_other():
    with Database(":memory:").transaction() as db:
        a, z, m = (machines.create(db, machines.Details(name)).id for name in "AZM")
        for machine_id in (a, z, m, z):  # a second wish keeps its turn
            points.ask_for_training(db, machine_id)
        turns = []
        for _ in range(4):
            turns.append(training := points.next_to_train(db))
            points.ask_for_training(db, a)
            points.end_training(db, training.id, training.training_ticket, None)
    assert [point.id for point in turns] == [a, z, m, a]


@pytest.mark.slow
def test_talk_that_is_marked_as_healthy_is_left_out(machine, real_data):
    talk = real_data / "noise/voices/198-209-0000.hq.ogg"
    assert machine.send(talk.read_bytes(), name=talk.name, label="healthy").json()["label"] == "healthy"
    machine.teach()
    model = machine.get()["model"]
    assert [condition["n_recordings"] for condition in model["conditions"]] == [3]
    assert says(model["warnings"][0], "left-out-talk")


def test_a_training_that_crashes_is_told_with_its_exit_code(tmp_path, monkeypatch):
    monkeypatch.setattr(retraining, "_in_worker", training_spies.crash)
    with (folder := DataFolder(tmp_path)).opened() as database:
        with database.transaction() as db:
            points.ask_for_training(db, machine_id := machines.create(db, machines.Details("Fan")).id)
        retraining.retrain_next(Site(folder, database), threading.Event())
        with database.reading() as db:
            error = points.get(db, machine_id).training_error
    assert (error.code, error.values) == ("training-stopped", {"exit_code": 7})


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "nice"), reason="needs priorities")
def test_a_first_model_has_the_servers_priority_and_a_retraining_gives_way_to_it(
    tmp_path, monkeypatch, until
):
    def ask(name, model_version):
        with database.transaction() as db:
            points.use_model(db, machine_id := machines.create(db, machines.Details(name)).id, model_version)
            points.ask_for_training(db, machine_id)
        site.training_owed.set()
        return machine_id

    (log := tmp_path / "log").touch()
    monkeypatch.setattr(retraining, "_in_worker", partial(training_spies.note_niceness_and_wait, log))
    with (folder := DataFolder(tmp_path / "data")).opened() as database:
        site, stop = Site(folder, database), threading.Event()
        with working(partial(retraining.retrain_next, site, stop), wake=site.training_owed, stop=stop):
            old = ask("old", 1)
            until(log.read_text)
            ask("new", None)
            until(lambda: len(log.read_text().split()) == 2)
        with database.reading() as db:
            assert points.get(db, old).training_ticket
    assert list(map(int, log.read_text().split())) == [min(os.nice(0) + 5, 19), os.nice(0)]
