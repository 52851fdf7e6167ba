"""Tokens that are revoked or on hold, stored as empty files in the secrets folder and named by digest.

An empty file can be created on a full disk, and restoring the database does not remove it.
"""

from collections.abc import Iterable
from contextlib import suppress

from enginear.service.errors import DiskFull
from enginear.service.store.files import DataFolder

BACKUP_MARKER = "enginear.backup"  # a data folder that holds it was restored, and not yet started
_REVOKED, HELD = "revoked-", "held-"


class Lockouts:
    def __init__(self, folder: DataFolder) -> None:
        self._files, self._marker = folder.secrets, folder.root / BACKUP_MARKER
        self.revoked, self.held = self._read(_REVOKED), self._read(HELD)

    def revoke(self, digest: str) -> bool:
        """Revoke a token, and return whether that was stored. If not, it applies until the restart."""
        self.revoked.add(digest)
        with suppress(OSError):
            self._files.mark(_REVOKED + digest)
            self._files.remove(HELD + digest)
        return self.is_revoked_for_good(digest)

    def is_revoked_for_good(self, digest: str) -> bool:
        return digest in self.revoked and self._files.has(_REVOKED + digest)

    def hold_if_restored(self, digests: Iterable[str]) -> None:
        """Put all phones on hold after a restore, since a backup does not show later revocations."""
        if self._marker.exists():
            self.held.update(digests)
            with suppress(OSError):  # the marker then stays for the next start
                for digest in self.held:
                    self._files.mark(HELD + digest)
                self._marker.unlink()

    def release(self, digest: str) -> None:
        try:
            self._files.remove(HELD + digest)
        except OSError as error:
            raise DiskFull from error
        self.held.discard(digest)

    def _read(self, prefix: str) -> set[str]:
        return {path.name.removeprefix(prefix) for path in self._files.folder.glob(f"{prefix}*")}
