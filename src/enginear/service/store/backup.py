"""Copy a data folder while its server runs. The copy is a data folder too.

Its `dated/` folder holds the database of each backup. They all share one `sounds/` and one `models/`, so an
unchanged file takes its space once, also on a disk that has no hard links.
It reads no table by name, so it also copies a folder that has not been migrated yet.
"""

import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from enginear.errors import BadOption, CannotWrite
from enginear.service import limits
from enginear.service.store.files import SITE_ID, DataFolder, Files, locked, sha256_of
from enginear.service.store.tokens import BACKUP_MARKER, HELD

_N_TRIES = 3
_BUSY_S = 30
Outcome = Literal["copied", "unchanged", "only-in-copy", "lost"]


@dataclass(frozen=True)
class Backup:
    n_files: int
    n_copied: int
    lost: list[str]  # damaged or missing in the data folder, and in all earlier backups
    only_in_copy: list[str]  # damaged or missing in the data folder, but whole in the backup
    dates: list[str]  # of the backups that are kept, oldest first


def back_up(data: Path, destination: Path, *, kept_days: int = limits.BACKUP_DAYS) -> Backup:
    """The database is written last, so an interrupted backup leaves the previous one intact."""
    source, copy = DataFolder(data.resolve()), DataFolder(destination.resolve())
    try:
        _check_folders(source, copy)
        with locked_backup(copy):
            if copy.database_file.exists() and not dated(copy):  # release 0.2 kept only this one
                made_at = datetime.fromtimestamp(copy.database_file.stat().st_mtime)
                _keep_dated(copy, copy.database_file, made_at)
            snapshot, n_copied = copy.incoming / "snapshot.part", 0
            for _ in range(_N_TRIES):  # a file may have been deleted just after the snapshot
                copy_database(source.database_file, snapshot)
                wanted = files_named_in(snapshot)
                outcomes = {name: copy_file(source, copy, name, sha256) for name, sha256 in wanted.items()}
                n_copied += sum(outcome == "copied" for outcome in outcomes.values())
                lost, only_in_copy = (
                    sorted(name for name in outcomes if outcomes[name] == bad)
                    for bad in ("lost", "only-in-copy")
                )
                if not (lost or only_in_copy):
                    break
            copy_secrets(source, copy)
            newest = _keep_dated(copy, snapshot, datetime.now())
            for suffix in ("-wal", "-shm"):  # left from the old database, if somebody opened it
                Path(f"{copy.database_file}{suffix}").unlink(missing_ok=True)
            Files(copy.root).keep(snapshot, copy.database_file.name)
            _forget_old(copy, newest, kept_days)
    except (OSError, sqlite3.Error) as error:
        raise CannotWrite(
            f"{data} could not be backed up to {destination}: {error}. An earlier backup there still works."
        ) from error
    return Backup(len(wanted) - len(lost), n_copied, lost, only_in_copy, list(dated(copy)))


def dated(copy: DataFolder) -> dict[str, Path]:
    """The databases by local time, such as 2026-03-02_023000. Oldest first."""
    return {path.stem: path for path in sorted(copy.root.glob("dated/*.sqlite"))}


def _keep_dated(copy: DataFolder, database_file: Path, made_at: datetime) -> str:
    (folder := copy.root / "dated").mkdir(mode=0o700, exist_ok=True)
    while (date := f"{made_at:%Y-%m-%d_%H%M%S}") in dated(copy):
        made_at += timedelta(seconds=1)
    (draft := copy.incoming / "dated.part").touch(mode=0o600)
    shutil.copyfile(database_file, draft)
    Files(folder).keep(draft, f"{date}.sqlite")
    return date


def _forget_old(copy: DataFolder, newest: str, kept_days: int) -> None:
    """Delete old backups.

    Only days with a backup count, so a long pause or a wrong clock cannot delete all.
    """
    days = sorted({date.partition("_")[0] for date in dated(copy)})[-kept_days:]
    wanted: set[str] = set()
    for date, database_file in dated(copy).items():
        if date != newest and date.partition("_")[0] not in days:
            database_file.unlink()
            continue
        with suppress(sqlite3.DatabaseError):  # a damaged old backup must not prevent a new one
            wanted.update(files_named_in(database_file))
    wanted.update(files_named_in(copy.database_file))
    for files in (copy.sounds, copy.models):
        files.remove(*(path.name for path in files.folder.iterdir() if path.name not in wanted))


def _check_folders(source: DataFolder, copy: DataFolder) -> None:
    if not source.has_database():
        raise BadOption(f"{source.root} holds no enginear data. Give the server's folder with --data.")
    if copy.root.is_relative_to(source.root):
        raise BadOption(f"{copy.root} is in the data folder. Choose a place on another disk.")
    if copy.lock_file.exists():
        raise BadOption(f"A server has used {copy.root} as its data folder. Choose another.")
    if not (copy.root / BACKUP_MARKER).exists() and any(copy.root.glob("*")):
        raise BadOption(f"{copy.root} holds other files. Choose a new or empty folder.")
    # After a lost disk the server starts empty, and its backups must not displace the good ones.
    if copy.database_file.exists() and not is_same_site(source, copy):
        raise BadOption(f"{copy.root} holds the backup of another site. Choose a new folder.")


def is_same_site(one: DataFolder, other: DataFolder) -> bool:
    """Compare site ids or tokens. Release 0.1 had no site id, so also look for a shared sound file."""
    if any(one.secrets.read(name) == (other.secrets.read(name) or None) for name in (SITE_ID, "token")):
        return True
    return any(other.sounds.has(path.name) for path in one.sounds.folder.glob("[!.]*"))


@contextmanager
def locked_backup(copy: DataFolder) -> Iterator[None]:
    copy.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    in_use = f"Another backup is writing to {copy.root}. Wait until it ends."
    with locked(copy.root / BACKUP_MARKER, refusal=CannotWrite(in_use)):
        copy.make_folders()
        try:
            yield
        finally:
            shutil.rmtree(copy.incoming, ignore_errors=True)


def copy_secrets(source: DataFolder, copy: DataFolder, *, with_holds: bool = False) -> None:
    for secret in source.secrets.folder.glob("[!.]*"):
        # A phone that is on hold now may be admitted before the restore.
        if with_holds or not secret.name.startswith(HELD):
            copy.secrets.write(secret.name, secret.read_bytes())


def copy_database(database_file: Path, copy: Path, *, is_backup: bool = False) -> None:
    copy.unlink(missing_ok=True)
    copy.touch(mode=0o600)
    with closing(connect(database_file, is_backup=is_backup)) as db:
        db.execute("VACUUM INTO ?", (str(copy),))  # reads every row, so damage is an error here


def connect(database_file: Path, *, is_backup: bool) -> sqlite3.Connection:
    """Open a backup's database as immutable, because its disk may be mounted read-only."""
    address = f"{database_file.as_uri()}?mode=ro&immutable={is_backup:d}"
    db = sqlite3.connect(address, uri=True, timeout=_BUSY_S)
    db.row_factory = sqlite3.Row
    return db


def files_named_in(database_file: Path) -> dict[str, str | None]:
    """The files that a database refers to, each with its SHA-256 if that is stored."""
    wanted: dict[str, str | None] = {}
    with closing(connect(database_file, is_backup=True)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            columns = {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
            if "file" in columns:
                digest = "sha256" if "sha256" in columns else "NULL"
                wanted.update(db.execute(f'SELECT file, {digest} FROM "{table}" WHERE file IS NOT NULL'))
    return wanted


def copy_file(source: DataFolder, copy: DataFolder, name: str, sha256: str | None) -> Outcome:
    """Copy a file, but never replace a good copy with a damaged one."""
    is_model = source.models.has(name) or copy.models.has(name)
    original, kept = (source.models, copy.models) if is_model else (source.sounds, copy.sounds)
    is_whole = _is_whole(original.path(name), sha256)
    if _is_whole(kept.path(name), sha256):
        return "unchanged" if is_whole else "only-in-copy"
    if not is_whole:
        return "lost"
    (draft := copy.incoming / "file.part").touch(mode=0o600)
    try:
        shutil.copyfile(original.path(name), draft)
    except FileNotFoundError:
        return "lost"
    if not _is_whole(draft, sha256):
        return "lost"
    kept.keep(draft, name)
    return "copied"


def _is_whole(path: Path, sha256: str | None) -> bool:
    """A model has no stored checksum, but it is a ZIP archive, which holds one for each of its parts."""
    try:
        if sha256:
            return sha256_of(path) == sha256
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
