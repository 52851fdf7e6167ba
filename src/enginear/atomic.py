"""Write files so that a crash, a full disk or a second writer cannot damage them."""

import os
import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from enginear.errors import CannotWrite


def sync_to_disk(descriptor: int) -> None:
    """On macOS, fsync alone leaves the data in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # network file systems refuse it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    os.fsync(descriptor)


def try_lock(file: BinaryIO) -> bool:
    """Lock the file until it is closed or the process ends. Returns False if another holder has the lock."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def write_all(file: BinaryIO, content: bytes) -> None:
    """An unbuffered write may store only part of the content, as when the disk fills up."""
    while content:
        content = content[file.write(content) :]


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole. Raises CannotWrite."""
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, draft)  # before any content, which may be private
                file.write(content)
                file.flush()
                sync_to_disk(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CannotWrite(
            f"{path} could not be written: {error.strerror}. Choose another place, or free some space."
        ) from error
