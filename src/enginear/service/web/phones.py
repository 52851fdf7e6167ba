"""Identify a caller by its token or cookie: the site's own token, a person's phone, or a sensor."""

import hashlib
import hmac
import re
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from enginear.errors import BadOption
from enginear.messages import Message
from enginear.service.errors import Conflict, DiskFull, NotFound, NotPaired
from enginear.service.store import audit, tokens
from enginear.service.store.database import Database
from enginear.service.store.files import DataFolder, Files
from enginear.service.store.tokens import Lockouts, Role, Token

_LEAST_LAN_CHARS = 16


@dataclass(frozen=True, repr=False)
class Access:
    """A token, and the cookie that a paired browser holds in its place."""

    token: str

    @classmethod
    def of(cls, kept: Files, *, given: str | None, renew: bool, lan: bool) -> "Access":
        """The site's own token: the given one, or else the stored one, which is made on first use."""
        if given:
            if renew:
                raise BadOption("ENGINEAR_TOKEN is set, so --new-token has nothing to replace. Change that.")
            if not re.fullmatch(r"[!-~]+", given):
                raise BadOption("ENGINEAR_TOKEN cannot go in a header. Use ASCII, without spaces.")
            if lan and len(given) < _LEAST_LAN_CHARS:
                raise BadOption(
                    f"ENGINEAR_TOKEN is short enough to guess over the network. Use {_LEAST_LAN_CHARS} "
                    "characters or more, or unset it to have one made."
                )
            return cls(given)
        if renew or not kept.read("token").strip():
            kept.write("token", f"{secrets.token_urlsafe(24)}\n".encode())
        return cls(kept.read("token").decode().strip())

    def _derived(self, purpose: bytes) -> str:
        return hmac.new(self.token.encode(), purpose, "sha256").hexdigest()

    @property
    def cookie_name(self) -> str:
        """Cookies ignore ports, so two sites on one computer need two names."""
        return f"enginear-{self._derived(b'name')[:8]}"

    @property
    def cookie(self) -> str:
        """It is derived from the token, so that replacing the token unpairs every browser."""
        return self._derived(b"cookie")

    @property
    def issuer(self) -> str:
        """A value that marks the phones that were added while this was the site's token."""
        return self._derived(b"issuer")[:16]

    def is_cookie(self, text: str) -> bool:
        return hmac.compare_digest(text.encode(), self.cookie.encode())


@dataclass(frozen=True, repr=False)
class Caller:
    role: Role | Literal["sensor"]
    cookie: str  # stands for its token in a browser
    name: str | None = None
    phone_id: str | None = None  # or a sensor's; None for the site's own token


class Phones:
    """The tokens of phones and sensors. They are cached, since the guard must not wait for the database."""

    def __init__(self, database: Database, access: Access, folder: DataFolder) -> None:
        self._database, self._access, self._lockouts = database, access, Lockouts(folder)
        self._by_digest: dict[str, Token] = {}
        self._lock = threading.Lock()
        self.reload()
        self._lockouts.hold_if_restored(token.digest for token in self.every())

    def every(self) -> list[Token]:
        found = (token for token in self._by_digest.values() if token.role != "sensor")
        return [token for token in found if not self._lockouts.is_revoked_for_good(token.digest)]

    def is_on_hold(self, token: Token) -> bool:
        return token.digest in self._lockouts.held

    def add(self, holder: str, role: Role, *, by: str | None) -> tuple[Token, str]:
        token, secret = self.make(holder, role, by=by)
        with self._database.transaction() as db:
            tokens.add(db, token)
            audit.note(db, "phone-added", after={"person": holder, "role": role})
        self.reload()
        return token, secret

    def make(
        self, holder: str, role: Role | Literal["sensor"], *, by: str | None, tied_to: Caller | None = None
    ) -> tuple[Token, str]:
        """Make a token and its secret. It works only after the caller has stored it and called `reload`."""
        secret = secrets.token_urlsafe(24)
        token = Token(
            id=secrets.token_hex(6),
            holder=holder,
            role=role,
            digest=_digest(Access(secret).cookie),
            issuer=_digest(tied_to.cookie) if tied_to and tied_to.phone_id else self._access.issuer,
            created_at=time.time(),
            created_by=by,
        )
        return token, secret

    def renew_sensor(self, sensor_id: str, *, tied_to: Caller | None = None) -> tuple[Token, str]:
        with self._database.transaction() as db:
            old = tokens.sensor(db, sensor_id)
            new, secret = self.make(old.holder, "sensor", by=old.created_by, tied_to=tied_to)
            tokens.rewrite(db, token := replace(old, digest=new.digest, issuer=new.issuer))
            audit.note(db, "sensor-token-replaced", after={"name": old.holder})
        self.reload()
        return token, secret

    def reload(self) -> None:
        """Read the tokens again. One that was deleted is also revoked, so that no backup brings it back."""
        with self._lock:
            with self._database.reading() as db:
                stored = {token.digest: token for token in tokens.every(db, self._access.issuer)}
                stored |= {token.digest: token for token in tokens.sensors(db) if token.issuer in stored}
            for digest in self._by_digest.keys() - stored.keys():
                self._lockouts.revoke(digest)
            self._by_digest = stored

    def revoke(self, phone_id: str) -> None:
        """Write a lockout and delete the row. Either is enough, since a full disk may allow only one."""
        is_saved = self._lockouts.revoke((phone := self._phone(phone_id)).digest)
        with suppress(DiskFull):
            with self._database.transaction() as db:
                tokens.remove(db, phone_id)
                audit.note(db, "phone-revoked", before={"person": phone.holder, "role": phone.role})
            is_saved = True
        self.reload()
        if not is_saved:
            raise Conflict(Message("revoked-until-restart"))

    def let_in(self, phone_id: str) -> None:
        with self._database.transaction() as db:
            audit.note(db, "phone-let-in", after={"person": (phone := self._phone(phone_id)).holder})
        self._lockouts.release(phone.digest)

    def _phone(self, phone_id: str) -> Token:
        if token := next((token for token in self.every() if token.id == phone_id), None):
            return token
        raise NotFound(Message("no-such-phone"))

    def was_revoked(self, secret: str) -> bool:
        return self._is_revoked(_digest(Access(secret).cookie))

    def _is_revoked(self, digest: str) -> bool:
        token = self._by_digest.get(digest)
        return not self._lockouts.revoked.isdisjoint([digest, token and token.issuer])

    def with_token(self, secret: str) -> Caller | None:
        return self.with_cookie(Access(secret).cookie)

    def with_cookie(self, cookie: str) -> Caller | None:
        if self._access.is_cookie(cookie):
            return Caller("admin", cookie)
        token = self._by_digest.get(_digest(cookie))
        if token is None or self._is_revoked(token.digest):
            return None
        if self.is_on_hold(token):
            raise NotPaired(Message("phone-on-hold"))
        return Caller(token.role, cookie, token.holder, token.id)


def _digest(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()
