"""Put a backup in a data folder's place. What was there is moved aside, and nothing is deleted."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from enginear.errors import BadOption, CannotWrite
from enginear.service.store import audit, backup
from enginear.service.store.files import DataFolder, Files, locked
from enginear.service.store.tokens import BACKUP_MARKER

_LOGGED_SINCE = 3  # an older database has no audit log, and its release kept no list of revoked phones


@dataclass(frozen=True)
class Restored:
    date: str | None  # None for a backup of release 0.2
    n_files: int
    lost: list[str]  # damaged or missing in both folders
    moved_to: Path | None  # what the data folder held before
    holds_phones: bool


def restore(backup_folder: Path, data: Path, *, date: str | None = None) -> Restored:
    """Restore the latest backup, or the latest whose name starts with `date`."""
    copy, folder = DataFolder(backup_folder.resolve()), DataFolder(data.resolve())
    if not ((copy.root / BACKUP_MARKER).exists() and copy.database_file.exists()):
        raise BadOption(f"{copy.root} holds no backup. Give the folder that `enginear backup` wrote to.")
    if copy.root.is_relative_to(folder.root) or folder.root.is_relative_to(copy.root):
        raise BadOption("The backup and the data folder must be apart. Give another --data.")
    chosen, database_file = _choose(copy, date)
    staged = DataFolder(folder.root / ".restoring")
    try:
        folder.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix" and folder.root.stat().st_uid != os.geteuid():
            raise BadOption(f"{folder.root} belongs to another user. Restore as the server's own user.")
        with locked(
            folder.lock_file, refusal=CannotWrite(f"A server is using {folder.root}. Stop it first.")
        ):
            try:
                n_files, lost = _stage(copy, folder, staged, database_file)
                is_same_site = backup.is_same_site(folder, copy)
                if is_logged := _version(staged.database_file) >= _LOGGED_SINCE:
                    _continue_audit_log(staged, folder if is_same_site else None, chosen)
                # The data folder's secrets are newer: they have the current token and the revocations.
                keeps_secrets = is_same_site and any(folder.secrets.folder.glob("*"))
                backup.copy_secrets(copy, staged)
                if keeps_secrets:
                    backup.copy_secrets(folder, staged, with_holds=True)
                if not (keeps_secrets and is_logged):
                    Files(folder.root).mark(BACKUP_MARKER)
                moved_to = _swap(staged, folder)
            finally:
                shutil.rmtree(staged.root, ignore_errors=True)
    except (OSError, sqlite3.Error) as error:
        raise CannotWrite(
            f"{database_file} could not be restored to {folder.root}: {error}. Nothing was deleted."
        ) from error
    return Restored(chosen, n_files, lost, moved_to, holds_phones=(folder.root / BACKUP_MARKER).exists())


def _choose(copy: DataFolder, date: str | None) -> tuple[str | None, Path]:
    dated = backup.dated(copy)
    if date is None:
        return max(dated, key=lambda name: dated[name].stat().st_mtime, default=None), copy.database_file
    if fitting := [name for name in dated if name.startswith(date)]:
        return fitting[-1], dated[fitting[-1]]
    raise BadOption(f"There is no backup of {date}. Choose from: {', '.join(dated) or 'none with a date'}.")


def _version(database_file: Path) -> int:
    with closing(sqlite3.connect(database_file)) as db:
        return int(db.execute("PRAGMA user_version").fetchone()[0])


def _continue_audit_log(staged: DataFolder, replaced: DataFolder | None, date: str | None) -> None:
    """Keep the entries made after the backup, so that a restore hides nothing, and log the restore itself."""
    with closing(sqlite3.connect(staged.database_file)) as db, db:
        if replaced:
            with (
                suppress(sqlite3.DatabaseError),  # the database may be lost or damaged
                closing(backup.connect(replaced.database_file, is_backup=False)) as newer,
            ):
                audit.add_missing(db, newer)
        audit.note(db, "backup-restored", after={"date": date})


def _stage(
    copy: DataFolder, folder: DataFolder, staged: DataFolder, database_file: Path
) -> tuple[int, list[str]]:
    """Assemble the restored folder. A file that is damaged in the backup is taken from the data folder."""
    shutil.rmtree(staged.root, ignore_errors=True)
    staged.make_folders()
    backup.copy_database(database_file, draft := staged.incoming / "database.part", is_backup=True)
    Files(staged.root).keep(draft, staged.database_file.name)
    wanted = backup.files_named_in(staged.database_file)
    lost = [
        name
        for name, sha256 in sorted(wanted.items())
        if all(backup.copy_file(source, staged, name, sha256) == "lost" for source in (copy, folder))
    ]
    return len(wanted) - len(lost), lost


def _swap(staged: DataFolder, folder: DataFolder) -> Path | None:
    """The database is moved out first and in last, so that a server never opens it with the wrong files."""
    database, subfolders = folder.database_file.name, ("sounds", "models", "secrets")
    old = [folder.root / name for name in (database, f"{database}-wal", f"{database}-shm", *subfolders)]
    aside = None
    if old := [path for path in old if path.exists()]:
        aside = Path(tempfile.mkdtemp(prefix=f"replaced-{datetime.now():%Y-%m-%d}-", dir=folder.root))
        for path in old:
            path.replace(aside / path.name)
    for name in subfolders:
        (staged.root / name).replace(folder.root / name)
    Files(folder.root).keep(staged.database_file, database)
    return aside
