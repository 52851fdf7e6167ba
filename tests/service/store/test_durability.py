"""Crashes and full disks."""

import hashlib
import resource
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import numpy as np
import pytest

from enginear.service import limits
from enginear.service.errors import CannotServe, DiskFull
from enginear.service.store import machines
from enginear.service.store.database import Database
from enginear.service.store.files import DataFolder
from tests.service.sentences import says


@pytest.mark.slow
def test_no_acknowledged_recording_is_lost_to_kill_9(start, wav, until):
    server = start()
    machine_id, acknowledged = server.add_machine().id, {}

    def keep_sending(machine, seed):
        with suppress(httpx.TransportError):
            for _ in range(500):
                recording_id = uuid.uuid4().hex
                machine.send(wav(seed=seed), id=recording_id).raise_for_status()
                acknowledged[recording_id] = hashlib.sha256(wav(seed=seed)).hexdigest()

    for n_wanted in (15, 30, 45):
        with ThreadPoolExecutor(6) as pool:
            senders = [pool.submit(keep_sending, server.machine(machine_id), seed) for seed in range(6)]
            until(lambda n=n_wanted: len(acknowledged) >= n)
            server.kill()
        for sender in senders:
            sender.result()
        server = start()

    listed = [recording["id"] for recording in server.machine(machine_id).get("/recordings?limit=1000")]
    kept = {
        i: hashlib.sha256(server.api.get(f"/recordings/{i}/original").content).hexdigest() for i in listed
    }
    assert acknowledged.items() <= kept.items()
    assert set(kept.values()) == set(acknowledged.values())  # nor is any half of one listed
    assert not list((server.data / ".incoming").glob("*.part"))


@pytest.mark.slow
def test_a_retraining_that_was_killed_is_done_after_the_restart(start):
    server = start()
    machine = server.add_machine()
    for seed in range(3):
        machine.record(seed=seed, label="healthy")
    server.kill()
    assert start().machine(machine.id).trained()["state"] == "ok"


@pytest.mark.slow
def test_a_disk_that_refuses_writes_leaves_the_last_good_model_and_a_clear_error(start, encoded):
    server = start()
    machine = server.add_machine()
    machine.teach()
    assert server.stop() == 0

    most_bytes = min(600_000, min(path.stat().st_size for path in (server.data / "models").iterdir()) - 1)
    server = start(before_start=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)))
    machine = server.machine(machine.id)
    for n_samples in (400_000, 2_500_000):  # one that waits in memory, and one that waits on the disk
        answer = machine.send(encoded(np.random.default_rng(0).normal(0, 0.1, n_samples)))
        assert answer.status_code == 507
        assert answer.json()["code"] == "disk-full"
    server.api.post(f"{machine.path}/retrain").raise_for_status()
    after = machine.trained()
    assert says(after["training_error"], "model-unwritten")
    assert (after["model"]["version"], len(machine.get("/recordings"))) == (1, 3)
    assert machine.record("bearing")["state"] == "alarm"


def test_room_is_kept_free(tmp_path, monkeypatch):
    DataFolder(tmp_path).check_room(0)
    monkeypatch.setattr(limits, "SPARE_BYTES", 10**18)
    with pytest.raises(DiskFull):
        DataFolder(tmp_path).check_room(0)


def test_a_full_database_is_a_clear_error(tmp_path):
    with pytest.raises(DiskFull), Database(tmp_path / "db").transaction() as db:  # noqa: PT012
        db.execute("PRAGMA max_page_count = 1")
        machines.create(db, machines.Details("x" * 100_000))


@pytest.mark.slow
def test_a_full_disk_still_lets_the_server_start_and_answer(start, wav):
    first = start()
    machine = first.add_machine()
    recording = machine.record("bearing", label="rub")
    assert first.stop() == 0
    # Room for its few lines of output, and for no file of its own.
    server = start(before_start=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)))
    machine = server.machine(machine.id)
    assert machine.get()["state"] == "alarm"
    assert server.api.get(f"/recordings/{recording['id']}/original").content == wav("bearing")
    assert machine.send(wav()).status_code == machine.label(recording, None).status_code == 507


@pytest.mark.parametrize("is_there", [False, True], ids=["missing", "empty"])
def test_stored_sound_without_its_database_is_no_empty_site(tmp_path, is_there):
    (tmp_path / "sounds").mkdir()
    (tmp_path / "sounds/a.wav").touch()
    if is_there:
        (tmp_path / "enginear.sqlite").touch()
    with pytest.raises(CannotServe, match="Restore the database"), DataFolder(tmp_path).opened():
        pass
    assert (tmp_path / "enginear.sqlite").exists() == is_there


@pytest.mark.slow
def test_tidying_incoming_away_lets_no_second_server_in_and_stops_no_upload(start):
    server = start()
    shutil.rmtree(server.data / ".incoming")
    with pytest.raises(CannotServe, match="Another enginear server"), DataFolder(server.data).opened():
        pass
    shutil.rmtree(server.data / ".incoming")
    assert server.add_machine().record()["state"] == "unchecked"


@pytest.mark.parametrize("damage", ["cut short", "lost"])
@pytest.mark.parametrize("same_id", [True, False])
def test_a_damaged_sound_is_not_served_and_sending_it_again_mends_it(server, machine, wav, damage, same_id):
    recording = machine.record(label="healthy")
    path, file = f"/recordings/{recording['id']}", server.sound_file(recording)
    file.write_bytes(wav()[:100_000]) if damage == "cut short" else file.unlink()
    for route in (f"{path}/original", f"{path}/sound", f"{path}/evidence", f"{machine.path}/labelled.zip"):
        assert server.api.get(route).json()["code"] == "sound-missing"
    machine.record(**{"id": recording["id"]} if same_id else {})
    assert server.api.get(f"{path}/original").content == wav()
