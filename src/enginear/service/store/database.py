"""One writer, and a read-only connection for each reader. A transaction is on the disk when it ends."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from enginear.service.errors import CannotServe, DiskFull
from enginear.service.store import machines, migrations
from enginear.service.store.rows import Db

_DISK_ERRORS = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY}
# Without fullfsync, macOS leaves what was synced in the drive's cache.
_SETTINGS = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA foreign_keys=ON"
_log = logging.getLogger(__name__)


def _is_from_disk(error: sqlite3.OperationalError) -> bool:
    return error.sqlite_errorcode & 0xFF in _DISK_ERRORS


class Database:
    def __init__(self, path: Path) -> None:
        self._lock, self._idle = threading.Lock(), list[Db]()
        self._shared_uri: str | None = f"{Path(path).absolute().as_uri()}?mode=ro"
        try:
            try:
                self._open(path, locking="NORMAL")
            except sqlite3.OperationalError as error:
                if not _is_from_disk(error):
                    raise
                # Shared access needs one more file, which a full disk has no room for.
                self._open(path, locking="EXCLUSIVE")
                self._shared_uri = None
                _log.warning("The disk is full. Free some space, and restart before the next backup.")
        except (sqlite3.Error, KeyError, TypeError, ValueError) as error:  # the last three: a damaged row
            raise CannotServe(
                f"{path} could not be opened: {error}. Check the disk, or restore a backup."
            ) from error

    def _open(self, path: Path, *, locking: str) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        self._db.row_factory = sqlite3.Row
        try:
            self._db.execute(f"PRAGMA locking_mode = {locking}")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > migrations.VERSION:
                raise CannotServe(
                    f"{path} has schema version {version}, and this enginear knows up to "
                    f"{migrations.VERSION}. Upgrade enginear."
                )
            self._db.executescript(_SETTINGS)
            if version < migrations.VERSION:
                with self._db:
                    self._db.execute("BEGIN")
                    migrations.upgrade(self._db, version)
                    machines.derive_place_keys(self._db)
        except BaseException:
            self._db.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[Db]:
        """A write transaction. Every other writer waits for it, so never read sound inside one."""
        try:
            with self._lock, self._db:
                self._db.execute("BEGIN")
                yield self._db
        except sqlite3.OperationalError as error:
            if _is_from_disk(error):
                raise DiskFull from error
            raise

    @contextmanager
    def reading(self) -> Iterator[Db]:
        """A read-only snapshot, as of the last finished transaction. It never waits for the writer."""
        if self._shared_uri is None:
            with self.transaction() as db:
                yield db
            return
        try:
            db = self._idle.pop()
        except IndexError:
            db = sqlite3.connect(self._shared_uri, uri=True, check_same_thread=False, isolation_level=None)
            db.row_factory = sqlite3.Row
        try:
            db.execute("BEGIN")
            yield db
        except sqlite3.OperationalError as error:
            if _is_from_disk(error) and error.sqlite_errorcode != sqlite3.SQLITE_READONLY:
                raise DiskFull from error
            raise
        finally:
            db.rollback()
            self._idle.append(db)

    def close(self) -> None:
        """Close the writer last, because only it can checkpoint the write-ahead log."""
        with self._lock:
            self._shared_uri = None
            while self._idle:
                self._idle.pop().close()
            self._db.close()
