"""The types of machine. Machines of one type are sisters: they share its nameplate and its faults."""

import secrets
from dataclasses import dataclass
from typing import Any

from enginear.datasets.labels import label_key
from enginear.messages import Message
from enginear.service.errors import Conflict, NotFound
from enginear.service.store.rows import Db, first, insert, select, update
from enginear.text import natural_order


@dataclass(frozen=True)
class MachineType:
    id: str
    name: str
    figures: dict[str, Any]  # those of its nameplate that are known


def _where(db: Db, condition: str, *values: object) -> list[MachineType]:
    return select(db, MachineType, f"SELECT *, nameplate AS figures FROM types WHERE {condition}", *values)


def get(db: Db, type_id: str) -> MachineType:
    if found := _where(db, "id = ?", type_id):
        return found[0]
    raise NotFound(Message("no-such-type"))


def named(db: Db, name: str) -> MachineType | None:
    return first(_where(db, "name_key = ?", label_key(name)))


def in_use(db: Db) -> list[MachineType]:
    found = _where(db, "EXISTS (SELECT 1 FROM machines WHERE type_id = types.id AND deleted_at IS NULL)")
    return sorted(found, key=lambda one: natural_order(label_key(one.name)))


def join(db: Db, name: str, machine_id: str, figures: dict[str, Any]) -> MachineType:
    """The type of this name, which is added if it is new.

    It takes the machine's figures if it has none, or if it has no other machine.
    """
    if (found := named(db, name)) is None:
        found = MachineType(secrets.token_hex(6), name, {})
        insert(db, "types", {"id": found.id, **_row(found)})
    others = "SELECT 1 FROM machines WHERE type_id = ? AND id != ? LIMIT 1"
    if not db.execute(others, (found.id, machine_id)).fetchone():
        found = MachineType(found.id, name, figures)
    elif not found.figures:
        found = MachineType(found.id, found.name, figures)
    update(db, "types", found.id, _row(found))
    return found


def describe(db: Db, described: MachineType) -> None:
    if (namesake := named(db, described.name)) and namesake.id != described.id:
        raise Conflict(Message("type-name-in-use", name=described.name))
    update(db, "types", described.id, _row(described))


def _row(one: MachineType) -> dict[str, object]:
    return {"name": one.name, "name_key": label_key(one.name), "nameplate": one.figures}
