"""The tokens of phones and sensors. Only digests are stored, so a copy of the database gives no access."""

from dataclasses import dataclass
from typing import Literal

from enginear.messages import Message
from enginear.service.errors import NotFound
from enginear.service.store.schema import Db, insert, update
from enginear.text import natural_order

Role = Literal["admin", "technician", "viewer"]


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
    query = "SELECT * FROM tokens WHERE issuer = ? ORDER BY created_at"
    return [Token(**row) for row in db.execute(query, (issuer,))]


def remove(db: Db, token_id: str) -> None:
    if not db.execute("DELETE FROM tokens WHERE id = ? AND role != 'sensor'", (token_id,)).rowcount:
        raise NotFound(Message("no-such-phone"))


def sensors(db: Db) -> list[Token]:
    """All sensors, including those whose token ended with the site's, so that they are reported as silent."""
    found = (Token(**row) for row in db.execute("SELECT * FROM tokens WHERE role = 'sensor'"))
    return sorted(found, key=lambda token: natural_order(token.holder))


def sensor(db: Db, sensor_id: str) -> Token:
    if row := db.execute("SELECT * FROM tokens WHERE id = ? AND role = 'sensor'", (sensor_id,)).fetchone():
        return Token(**row)
    raise NotFound(Message("no-such-sensor"))


def rewrite(db: Db, token: Token) -> None:
    update(db, "tokens", token.id, vars(token))


def remove_sensor(db: Db, sensor_id: str) -> None:
    db.execute("DELETE FROM tokens WHERE id = ?", (sensor(db, sensor_id).id,))
