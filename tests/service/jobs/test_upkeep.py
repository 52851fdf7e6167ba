import io
import time

from enginear.service import limits
from enginear.service.fleet.recordings import deleting
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.fleet.site import Site
from enginear.service.jobs.upkeep import keep_up
from enginear.service.store import audit, backup, machines
from enginear.service.store.files import DataFolder


def test_a_deleted_machine_is_purged_when_its_days_are_over(tmp_path, wav):
    folder = DataFolder(tmp_path)
    with folder.opened() as database:
        site = Site(folder, database)
        for name, n_days in (("old", limits.UNDELETE_DAYS + 1), ("recent", limits.UNDELETE_DAYS - 1)):
            with database.transaction() as db:
                machine = machines.create(db, machines.Details(name))
            accept(site, machine.id, Upload(content=io.BytesIO(wav()), name="a.wav"))
            with database.transaction() as db:
                machines.change(db, machine.id, deleted_at=time.time() - n_days * 24 * 3600)
        keep_up(site)
        with database.transaction() as db:
            assert [machine.name for machine in machines.deleted(db)] == ["recent"]
    assert len(list(folder.sounds.folder.iterdir())) == 1


def test_a_deleted_recording_is_in_the_backup_until_its_days_are_over(tmp_path, wav):
    folder = DataFolder(tmp_path)
    with folder.opened() as database:
        site = Site(folder, database)
        with database.transaction() as db:
            machine = machines.create(db, machines.Details("Fan"))
        files = {}
        for seed, n_days in enumerate((limits.UNDELETE_DAYS + 1, limits.UNDELETE_DAYS - 1)):
            recording, _ = accept(site, machine.id, Upload(content=io.BytesIO(wav(seed=seed)), name="a.wav"))
            deleting.delete(site, recording.id)
            files[n_days] = recording.file
            with database.transaction() as db:
                query = "UPDATE deleted_recordings SET deleted_at = deleted_at - ? WHERE id = ?"
                db.execute(query, (n_days * 24 * 3600, recording.id))
        keep_up(site)
        with database.reading() as db:
            (purged,) = audit.entries(db, machine_id=None, older_than=None, limit=1)
    assert (purged.act, purged.role) == ("recording-purged", "service")
    kept = [files[limits.UNDELETE_DAYS - 1]]
    assert [path.name for path in folder.sounds.folder.iterdir()] == kept
    assert list(backup.files_named_in(folder.database_file)) == kept
