"""After an upgrade the service trains its own models again. The folder is the one that 0.2.0 wrote."""

import io
import shutil
import threading
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from enginear.service.fleet.learning.models import ask_for_training, restore
from enginear.service.fleet.machines import managing as fleet
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.fleet.sensors.assignments import assignment
from enginear.service.fleet.site import Site
from enginear.service.jobs import retraining
from enginear.service.jobs.upkeep import renew_models
from enginear.service.store import machines, models, points
from enginear.service.store.files import DataFolder
from tests import training_spies

pytestmark = pytest.mark.slow
RELEASED = Path(__file__).parents[2] / "released/0.2.0/data"


class Aged:
    def __init__(self, model, *, is_outdated):
        self._model, self.is_outdated = model, is_outdated

    def __getattr__(self, name):
        return getattr(self._model, name)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Every file of the release counts as outdated, whether or not the method has changed since."""
    read = DataFolder.model
    monkeypatch.setattr(
        DataFolder,
        "model",
        lambda folder, one: Aged(read(folder, one), is_outdated=(RELEASED / "models" / one.file).exists()),
    )
    monkeypatch.setattr(
        retraining, "_in_worker", partial(training_spies.note_microphone, tmp_path / "fixed.log")
    )
    with (folder := DataFolder(shutil.copytree(RELEASED, tmp_path / "data"))).opened() as database:
        yield Site(folder, database)


def in_use(site):
    with site.database.transaction() as db:
        every = [point for machine in machines.every(db) for point in points.of_machine(db, machine.id)]
        return {point: model for point in every if (model := models.in_use(db, point, by_id=True))}


def owed(site):
    return {machine.id for machine in in_use(site) if machine.training_ticket}


def train_all(site):
    while retraining.retrain_next(site, threading.Event()) is not None:
        pass


def test_each_own_model_is_trained_again_once_and_a_sensor_gets_its_new_one(site, tmp_path):
    def states():
        return {one.machine.id: one.summary.state for one in fleet.overviews(site)}

    own, before = [machine for machine, model in in_use(site).items() if not model.imported], states()
    renew_models(site)
    assert (owed(site), states()) == ({machine.id for machine in own}, before)
    train_all(site)
    renew_models(site)
    assert owed(site) == set()

    now = {machine.id: model for machine, model in in_use(site).items()}
    assert [now[machine.id].version for machine in own] == [machine.last_version + 1 for machine in own]
    is_fixed = (tmp_path / "fixed.log").read_text().split()
    assert is_fixed == [str(machine.sensor_id is not None) for machine in own]
    sensors_own = next(machine for machine in own if machine.sensor_id)
    with site.database.transaction() as db:
        point = points.get(db, sensors_own.id)
        assert assignment(db, point).model.version == now[point.id].version
    with zipfile.ZipFile(io.BytesIO(site.folder.models.read(now[point.id].file))) as archive:
        content = b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")
    assert b"healthy" in content
    assert tmp_path.name.encode() not in content


@pytest.fixture
def earlier(site, wav):
    """The model of a machine that has one more healthy recording since, and a later model of 0.2.0."""
    model = next(m for machine, m in in_use(site).items() if not m.imported and not machine.sensor_id)
    accept(site, model.point_id, Upload(content=io.BytesIO(wav()), name="a.wav", label=Naming("healthy")))
    with site.database.transaction() as db:
        models.add(db, replace(model, version=(version := model.version + 1)))
        points.change(db, model.point_id, last_version=version)
    return model


def test_a_restored_model_learns_the_same_recordings_again(site, earlier):
    restore(site, earlier.point_id, earlier.version)
    fleet.undelete(site, earlier.point_id)  # which renews this machine alone
    train_all(site)
    (now,) = (model for model in in_use(site).values() if model.point_id == earlier.point_id)
    assert (now.trained_on, now.file == earlier.file) == (earlier.trained_on, False)


def test_a_model_that_a_person_prefers_to_a_new_one_stays(site, earlier):
    ask_for_training(site, earlier.point_id)
    train_all(site)
    restore(site, earlier.point_id, earlier.version)
    renew_models(site)
    assert earlier.point_id not in owed(site)
