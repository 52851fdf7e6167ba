"""The tokens of phones and sensors. Only digests are stored, so a copy of the database gives no access."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from enginear.messages import Message
from enginear.service.errors import DiskFull, NotFound
from enginear.service.store.files import DataFolder
from enginear.service.store.rows import Db, insert, select, update
from enginear.text import natural_order

Role = Literal["admin", "technician", "viewer"]
BACKUP_MARKER = "enginear.backup"  # a data folder that holds it was restored, and not yet started
_REVOKED, HELD = "revoked-", "held-"


@dataclass(frozen=True, kw_only=True)
class Token:
    id: str
    holder: str
    role: Role | Literal["sensor"]
    digest: str
    issuer: str  # identifies the site's or admin's token that issued it; revoking that revokes this
    created_at: float
    created_by: str | None


def add(db: Db, token: Token) -> None:
    insert(db, "tokens", vars(token))


def every(db: Db, issuer: str) -> list[Token]:
    return select(db, Token, "SELECT * FROM tokens WHERE issuer = ? ORDER BY created_at", issuer)


def remove(db: Db, token_id: str) -> None:
    db.execute("DELETE FROM tokens WHERE id = ?", (token_id,))


def sensors(db: Db) -> list[Token]:
    """All sensors, including those whose token ended with the site's, so that they are reported as silent."""
    found = select(db, Token, "SELECT * FROM tokens WHERE role = 'sensor'")
    return sorted(found, key=lambda token: natural_order(token.holder))


def sensor(db: Db, sensor_id: str) -> Token:
    if found := select(db, Token, "SELECT * FROM tokens WHERE id = ? AND role = 'sensor'", sensor_id):
        return found[0]
    raise NotFound(Message("no-such-sensor"))


def rewrite(db: Db, token: Token) -> None:
    update(db, "tokens", token.id, vars(token))


class Lockouts:
    """Tokens that are revoked or on hold, stored as empty files in the secrets folder and named by digest.

    An empty file can be created on a full disk, and restoring the database does not remove it.
    """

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
