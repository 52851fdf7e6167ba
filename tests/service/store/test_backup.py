import errno
import hashlib
import os
import re
import shutil
import sqlite3
import threading
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import Mock

import pytest

from enginear.service.store import audit, backup
from enginear.service.store.files import DataFolder

RELEASED = Path(__file__).parents[2] / "released"


def sql(folder, statement, *values):
    with closing(sqlite3.connect(folder / "enginear.sqlite")) as db, db:
        return db.execute(statement, values).fetchall()


def add_sound(data, name):
    (data / "sounds" / name).write_bytes(content := name.encode() * 100)
    sql(data, "INSERT INTO later_table VALUES (?, ?)", name, hashlib.sha256(content).hexdigest())


def delete_sound(data, name):
    sql(data, "DELETE FROM later_table WHERE file = ?", name)
    (data / "sounds" / name).unlink()


def sounds(folder):
    return {path.name: path.read_bytes() for path in (folder / "sounds").iterdir()}


def new_site(data):
    with DataFolder(data).opened():
        sql(data, "CREATE TABLE later_table (file, sha256)")
    return data


@pytest.fixture
def data(tmp_path):
    data = new_site(tmp_path / "a site?#%20")
    for name in ("a.wav", "b.wav"):
        add_sound(data, name)
    return data


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy"


@pytest.mark.slow
def test_a_backup_made_during_uploads_serves_all_that_was_acknowledged(start, run, copy, model_file, wav):
    server = start()
    machine = server.add_machine("Fan")
    machine.use(model_file).raise_for_status()
    before, stop = [machine.record("bearing", seed) for seed in range(2)], threading.Event()
    during = []

    def upload():
        while not stop.is_set():
            during.append(machine.record("bearing", 2))
            server.api.delete(f"/recordings/{during[-1]['id']}").raise_for_status()

    (uploads := threading.Thread(target=upload)).start()
    try:
        while len(during) < 5 and uploads.is_alive():
            assert run("backup", copy, "--data", server.data).code == 0
    finally:
        stop.set()
        uploads.join()
    assert len(during) >= 5
    server.kill()
    private = [path for path in copy.rglob("*") if path.name != "enginear.backup"]
    assert [path for path in [copy, *private] if path.stat().st_mode & 0o077] == []

    shutil.rmtree(server.data)
    assert run("restore", copy, "--data", server.data).code == 0
    restored = start()
    assert restored.token == server.token
    machine = restored.machine(machine.id)
    kept = {
        one["id"]: restored.api.get(f"/recordings/{one['id']}/original").raise_for_status().content
        for one in machine.get("/recordings")
    }
    assert [kept[one["id"]] for one in before] == [wav("bearing", 0), wav("bearing", 1)]
    assert (machine.get()["state"], machine.record("healthy")["state"]) == ("alarm", "ok")


@pytest.fixture
def back_up_on(run, data, copy, monkeypatch):
    def back_up_on(day, *options):
        class Clock(datetime):
            @classmethod
            def now(cls):
                return datetime(2026, 3, 1, 2, 30) + timedelta(days=day - 1)

        monkeypatch.setattr(backup, "datetime", Clock)
        return run("backup", copy, "--data", data, *options).out

    return back_up_on


def test_what_was_deleted_can_be_restored_from_an_earlier_day(run, data, copy, back_up_on):
    assert "2 files (2 new)" in back_up_on(1)
    first = sounds(data)
    add_sound(data, "c.wav")
    delete_sound(data, "a.wav")
    assert "2 files (1 new)" in back_up_on(2)
    latest = sounds(data)
    assert sorted(path.name for path in copy.rglob("*.wav")) == ["a.wav", "b.wav", "c.wav"]

    assert run("restore", copy, "--data", data, "--date", "2026-03-01").code == 0
    assert (sounds(data), sql(data, "SELECT file FROM later_table")) == (first, [("a.wav",), ("b.wav",)])
    assert [sounds(aside) for aside in data.glob("replaced-*")] == [latest]
    assert run("restore", copy, "--data", data).code == 0
    assert sounds(data) == latest
    unknown = run("restore", copy, "--data", data, "--date", "2026-02")
    assert (unknown.code, "2026-03-01_023000" in unknown.err) == (2, True)


def test_days_with_a_backup_are_counted_and_a_file_goes_with_the_last_that_has_it(data, copy, back_up_on):
    back_up_on(1)
    delete_sound(data, "a.wav")
    for day in (1, 300):
        back_up_on(day, "--keep-days", "2")
    assert (len(backup.dated(DataFolder(copy))), "a.wav" in sounds(copy)) == (3, True)
    assert "2 backups, from 2026-12-25_023000 on" in back_up_on(301, "--keep-days", "2")
    assert sounds(copy) == sounds(data)
    add_sound(data, "c.wav")
    assert "3 backups, from 2026-03-02" in back_up_on(2, "--keep-days", "2")  # its clock was set back
    assert sounds(copy) == sounds(data)


@pytest.mark.parametrize("damage", [lambda old: old[:-99], lambda old: old[:999] + b"xx" + old[1001:]])
def test_a_damaged_model_is_told_and_never_replaces_a_good_copy(run, copy, tmp_path, damage):
    data = shutil.copytree(RELEASED / "0.2.0/data", tmp_path / "old")
    model = next(data.glob("models/*"))
    model.write_bytes(damage(good := model.read_bytes()))
    result = run("backup", copy, "--data", data)
    assert (result.code, model.name in result.err) == (1, True)
    (copy / "models" / model.name).write_bytes(damage(good))  # as release 0.2 copied it
    model.write_bytes(good)
    assert run("backup", copy, "--data", data).code == 0
    model.write_bytes(damage(good))
    assert model.name in run("backup", copy, "--data", data).err
    assert run("restore", copy, "--data", data).code == 0
    assert model.read_bytes() == good


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_backup_from_before_the_upgrade_is_kept_and_added_to(run, copy, tmp_path, release):
    data = shutil.copytree(RELEASED / release / "data", tmp_path / "old")
    shutil.copytree(data, copy, ignore=shutil.ignore_patterns("enginear.lock"))  # as release 0.2 made it
    (copy / "enginear.backup").touch()
    os.utime(copy / "enginear.sqlite", (0, datetime(2026, 3, 1, 2, 30).timestamp()))
    version = sql(data, "PRAGMA user_version")
    (data / "secrets/token").write_text("replaced since")
    with DataFolder(data).opened():
        pass
    assert "2 backups, from 2026-03-01_023000 on" in run("backup", copy, "--data", data).out
    restored = run("restore", copy, "--data", data, "--date", "2026-03-01")
    assert (restored.code, "on hold" in restored.out) == (0, True)
    assert (sql(data, "PRAGMA user_version"), sounds(data)) == (version, sounds(RELEASED / release / "data"))


@pytest.mark.parametrize(
    ("is_damaged", "acts"),
    [
        (False, ["phone-added", "phone-revoked", "backup-restored"]),
        (True, ["phone-added", "backup-restored"]),
    ],
)
def test_a_restore_keeps_the_later_audit_log_and_is_logged_itself(run, data, copy, is_damaged, acts):
    with DataFolder(data).opened() as database:
        with database.transaction() as db:
            audit.note(db, "phone-added")
        run("backup", copy, "--data", data)
        with database.transaction() as db:
            audit.note(db, "phone-revoked")
    if is_damaged:
        (data / "enginear.sqlite").write_bytes(b"damaged" * 1000)
    assert run("restore", copy, "--data", data).code == 0
    assert sql(data, "SELECT position, act FROM audit") == list(enumerate(acts, 1))


def test_a_restore_that_cannot_be_done_changes_nothing(run, data, copy, tmp_path):
    run("backup", copy, "--data", data)
    add_sound(data, "c.wav")
    with DataFolder(data).opened():
        assert "Stop it first" in run("restore", copy, "--data", data).err
    assert "holds no backup" in run("restore", tmp_path, "--data", data).err
    assert "must be apart" in run("restore", copy, "--data", copy).err
    (copy / "enginear.sqlite").write_bytes(b"damaged" * 1000)
    assert "Nothing was deleted" in run("restore", copy, "--data", data).err
    assert (len(sounds(data)), len(sql(data, "SELECT * FROM later_table"))) == (3, 3)


def test_a_restore_takes_a_damaged_file_from_the_data_folder_or_names_it(run, data, copy):
    run("backup", copy, "--data", data)
    for path in (copy / "sounds/a.wav", copy / "sounds/b.wav", data / "sounds/b.wav"):
        path.write_bytes(b"x")
    result = run("restore", copy, "--data", data)
    assert (result.code, re.findall(r"\w\.wav", result.err)) == (1, ["b.wav"])
    assert sounds(data) == {"a.wav": b"a.wav" * 100}


def test_damage_on_either_side_is_mended_or_told(run, data, copy):
    run("backup", copy, "--data", data)
    good = sounds(data)
    add_sound(data, "c.wav")
    for path in (data / "sounds/a.wav", copy / "sounds/b.wav", data / "sounds/c.wav"):
        path.write_bytes(b"x" * 500)
    result = run("backup", copy, "--data", data)
    assert (result.code, re.findall(r"Kept|Left out|\w\.wav", result.err)) == (
        1,
        ["Kept", "a.wav", "Left out", "c.wav"],
    )
    assert sounds(copy) == good


def test_a_file_that_is_deleted_during_the_backup_is_no_loss(data, copy, monkeypatch):
    files_named_in = backup.files_named_in

    def then_delete(database_file):
        if "a.wav" in (wanted := files_named_in(database_file)):
            delete_sound(data, "a.wav")
        return wanted

    monkeypatch.setattr(backup, "files_named_in", then_delete)
    assert backup.back_up(data, copy).lost == []
    assert sql(copy, "SELECT file FROM later_table") == [("b.wav",)]


def test_a_backup_that_fails_leaves_the_last_one_whole(run, data, copy, monkeypatch):
    run("backup", copy, "--data", data)
    before = sounds(copy), (copy / "enginear.sqlite").read_bytes()
    delete_sound(data, "a.wav")
    add_sound(data, "c.wav")
    monkeypatch.setattr(
        shutil, "copyfile", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
    )
    full = run("backup", copy, "--data", data)
    assert (full.code, "No space left" in full.err) == (1, True)
    (data / "enginear.sqlite").write_bytes(b"damaged" * 1000)
    damaged = run("backup", copy, "--data", data)
    assert (damaged.code, "not a database" in damaged.err) == (1, True)
    assert (sounds(copy), (copy / "enginear.sqlite").read_bytes()) == before


def test_nothing_but_its_own_backup_is_overwritten(run, data, copy, tmp_path):
    run("backup", copy, "--data", data)
    empty_site = new_site(tmp_path / "after a lost disk")
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/cat.jpg").touch()
    for source, destination, said in [
        (empty_site, copy, "another site"),
        (data, empty_site, "A server has used"),
        (data, tmp_path / "photos", "other files"),
        (data, data / "backup", "in the data folder"),
        (tmp_path / "photos", copy, "no enginear data"),
    ]:
        result = run("backup", destination, "--data", source)
        assert (result.code, said in result.err) == (2, True), result.err
    assert sounds(copy) == sounds(data)


def test_a_folder_from_the_last_release_is_copied_without_being_migrated(run, copy, tmp_path):
    released = Path(__file__).parents[2] / "released/0.1.0"
    data = shutil.copytree(next(released.rglob("enginear.sqlite")).parent, tmp_path / "old")
    assert run("backup", copy, "--data", data).code == 0
    assert sql(data, "PRAGMA user_version") == sql(copy, "PRAGMA user_version") == [(1,)]
    assert sounds(copy) == sounds(data) != {}
    assert len(list(copy.glob("models/*"))) == len(list(data.glob("models/*"))) > 0


def test_two_backups_do_not_write_at_once(run, data, copy):
    with backup.locked_backup(DataFolder(copy)):
        assert "Another backup" in run("backup", copy, "--data", data).err
