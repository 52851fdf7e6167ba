"""The data folder: everything that the service keeps, readable by its owner alone."""

import hashlib
import os
import secrets
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from enginear.atomic import sync_to_disk, write_atomically
from enginear.audio.recording import Recording
from enginear.errors import CannotWrite, EnginearError
from enginear.messages import Message
from enginear.model.model import Model, load
from enginear.service import limits
from enginear.service.errors import CannotServe, DiskFull, NotFound
from enginear.service.store.database import Database
from enginear.service.store.models import StoredModel
from enginear.service.store.recordings import StoredSound

SITE_ID = "site-id"  # among the secrets
_load_once = lru_cache(maxsize=48)(load)  # a version's file never changes


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def locked(lock_file: Path, *, refusal: EnginearError) -> Iterator[None]:
    """Hold a lock file. SQLite's lock is used, because it works on every system and ends with the process."""
    with closing(sqlite3.connect(lock_file, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise refusal from error
        yield


@dataclass(frozen=True)
class Files:
    """One subfolder. The rest of the service knows its files by name."""

    folder: Path

    def path(self, name: str) -> Path:
        """A file's path, for a library that opens the file itself."""
        return self.folder / name

    def has(self, name: str) -> bool:
        return self.path(name).exists()

    def size(self, name: str) -> int:
        """A file's size in bytes, or 0 if it does not exist."""
        try:
            return self.path(name).stat().st_size
        except OSError:
            return 0

    def open(self, name: str) -> BinaryIO:
        return self.path(name).open("rb")

    def read(self, name: str) -> bytes:
        """A file's content, which is empty if the file does not exist."""
        return self.path(name).read_bytes() if self.has(name) else b""

    def write(self, name: str, content: bytes) -> None:
        write_atomically(self.path(name), content)
        self.path(name).chmod(0o600)

    def mark(self, name: str) -> None:
        """Create an empty file, which works even on a full disk."""
        self.path(name).touch(mode=0o600)
        self._sync_names()

    def remove(self, *names: str) -> None:
        for name in names:
            self.path(name).unlink(missing_ok=True)

    @contextmanager
    def keeping(self, draft: Path, suffix: str) -> Iterator[str]:
        """Store a draft permanently, and yield its name. It is deleted again if its row cannot be written."""
        name = f"{draft.stem}{suffix}"
        try:
            self.keep(draft, name)
            yield name
        except Exception:
            self.remove(name)
            raise

    def keep(self, draft: Path, name: str) -> None:
        with draft.open("r+b") as file:
            sync_to_disk(file.fileno())
        draft.replace(self.path(name))
        self._sync_names()

    def _sync_names(self) -> None:
        """Sync the folder, so that a power cut does not undo a rename. Windows cannot do this."""
        if os.name == "posix":
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                sync_to_disk(descriptor)
            finally:
                os.close(descriptor)


class DataFolder:
    def __init__(self, root: Path) -> None:
        self.root, self.incoming = root, root / ".incoming"
        self.sounds, self.models = Files(root / "sounds"), Files(root / "models")
        self.secrets = Files(root / "secrets")
        self.database_file, self.lock_file = root / "enginear.sqlite", root / "enginear.lock"
        self._subfolders = self.sounds.folder, self.models.folder, self.secrets.folder, self.incoming

    @contextmanager
    def opened(self) -> Iterator[Database]:
        """Create the folder, lock it against other servers, and remove unfinished files from a crash."""
        try:
            self.make_folders()
            self._check_not_lost()
            if not self.database_file.exists():
                self.database_file.touch(mode=0o600)
            self.database_file.chmod(0o600)
            for folder in self._subfolders:  # the root may have other uses, so it keeps its mode
                folder.chmod(0o700)
        except OSError as error:
            raise CannotServe(
                f"{self.root} cannot hold the data: {error.strerror}. Give another folder with --data."
            ) from error
        in_use = f"Another enginear server is using {self.root}. Stop it, or give another --data."
        with locked(self.lock_file, refusal=CannotServe(in_use)):
            for draft in self.incoming.glob("*.part"):
                draft.unlink()
            with suppress(CannotWrite):  # a full disk must not stop the start
                self.site_id()
            with closing(Database(self.database_file)) as database:
                yield database

    def make_folders(self) -> None:
        for folder in (self.root, *self._subfolders):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def has_database(self) -> bool:
        return Files(self.root).size(self.database_file.name) > 0

    def _check_not_lost(self) -> None:
        """Refuse to start with stored sound but no database, since an empty site would hide the loss."""
        if not self.has_database() and any(self.sounds.folder.glob("[!.]*")):
            raise CannotServe(
                f"{self.database_file} is missing or empty, but {self.sounds.folder} holds recordings. "
                "Restore the database from a backup, or give another --data to start anew."
            )

    def remove_discarded(self, database: Database) -> None:
        """Delete the files whose rows were deleted. Triggers list them, so a crash leaves none behind."""
        with database.reading() as db:
            files = list(map(tuple, db.execute("SELECT folder, name FROM discarded")))
        for folder, name in files:
            Files(self.root / folder).remove(name)
        with suppress(DiskFull), database.transaction() as db:
            db.executemany("DELETE FROM discarded WHERE folder = ? AND name = ?", files)

    def site_id(self) -> str:
        """The id that identifies this site on a broker and in a backup. It is made on first use."""
        if not self.secrets.read(SITE_ID).strip():
            self.secrets.write(SITE_ID, f"{secrets.token_hex(4)}\n".encode())
        return self.secrets.read(SITE_ID).decode().strip()

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.root).free

    def check_room(self, n_bytes: int) -> None:
        """Call before writing to `incoming`. It also recreates that folder, in case somebody deleted it."""
        if self.free_bytes() < n_bytes + limits.SPARE_BYTES:
            raise DiskFull
        try:
            self.incoming.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise DiskFull from error

    @contextmanager
    def draft(self, content: BinaryIO | None = None) -> Iterator[Path]:
        """A temporary file, or only its path if there is no content.

        It is deleted afterwards, unless it is kept.
        """
        path = self.incoming / f"{uuid.uuid4().hex}.part"
        try:
            if content is not None:
                with path.open("xb") as file:
                    shutil.copyfileobj(content, file)
            yield path
        except OSError as error:
            raise DiskFull from error
        finally:
            path.unlink(missing_ok=True)

    def is_whole(self, sound: StoredSound) -> bool:
        try:
            return sha256_of(self.sounds.path(sound.file)) == sound.sha256
        except OSError:
            return False

    def sound_path(self, sound: StoredSound) -> Path:
        """The sound's path. Raises NotFound for a truncated file too, since it might be judged healthy."""
        if not self.is_whole(sound):
            raise NotFound(Message("sound-missing", name=sound.title()))
        return self.sounds.path(sound.file)

    def recording(self, sound: StoredSound, zone: tzinfo | None = None) -> Recording:
        """Raises NotFound."""
        return Recording(self.sound_path(sound), title=sound.title(zone))

    def model(self, stored: StoredModel) -> Model:
        """Load a model with the site's current fault names and healthy labels. Raises BadModel."""
        model, labels = _load_once(self.models.path(stored.file)), stored.labels
        if labels == model.labels and set(stored.healthy_labels) == set(model.healthy_labels):
            return model
        pairs = zip(labels, model.detectors, strict=True)
        detectors = tuple(replace(each, healthy=label in stored.healthy_labels) for label, each in pairs)
        return replace(model, labels=labels, detectors=detectors, summary=stored.summary)

    def model_bytes(self, stored: StoredModel) -> bytes:
        """A model file that gives the same verdicts as the service. Raises BadModel."""
        model, path = self.model(stored), self.models.path(stored.file)
        return (model is _load_once(path) and self.models.read(stored.file)) or model.to_bytes()
