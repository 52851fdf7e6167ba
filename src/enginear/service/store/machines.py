"""The machines of the site."""

import json
import secrets
import sqlite3
from dataclasses import dataclass, replace
from typing import Any

from enginear.datasets.labels import label_key
from enginear.evidence.nameplate import Bearing, Nameplate
from enginear.messages import Message
from enginear.service.errors import Conflict, NotFound
from enginear.service.store import points
from enginear.service.store.points import Point
from enginear.service.store.schema import Db, insert, update
from enginear.text import natural_order

USUAL_INTERVAL_DAYS = 30


@dataclass(frozen=True)
class Figures:
    """A nameplate as a person typed it."""

    rpm: float | None = None
    supply_hz: float | None = None
    poles: int | None = None
    bearing: str | None = None
    teeth: int | None = None
    blades: int | None = None
    cylinders: int | None = None
    strokes: int | None = None

    def nameplate(self) -> Nameplate:
        """Raises BadOption where the figures cannot be right."""
        bearing = Bearing.parse(self.bearing) if self.bearing else None
        return replace(Nameplate(**vars(replace(self, bearing=None))), bearing=bearing)

    def known(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Details:
    """What a person says of a machine."""

    name: str
    figures: Figures = Figures()
    place: str = ""
    interval_days: int = USUAL_INTERVAL_DAYS

    def flat(self) -> dict[str, Any]:
        """As forms and tables have them."""
        return {"name": self.name, "place": self.place, "interval_days": self.interval_days} | vars(
            self.figures
        )

    @staticmethod
    def from_flat(*, name: str, place: str, interval_days: int, **figures: Any) -> "Details":
        return Details(name, Figures(**figures), place, interval_days)


@dataclass(frozen=True, kw_only=True)
class Machine(Details):
    id: str
    name_key: str
    simulated: bool = False
    announced_state: str = "learning"
    announced_fault: str | None = None
    changed_since: float | None = None  # takes and wear must be derived again from this time of recording on
    deleted_at: float | None = None
    deleted_by: str | None = None


def _machine(row: sqlite3.Row) -> Machine:
    fields = dict(zip(row.keys(), row, strict=True))
    figures = Figures(**json.loads(fields.pop("nameplate")))
    return Machine(figures=figures, **fields)


def add(db: Db, machine: Machine) -> None:
    """With the point at which phones listen to it."""
    row = vars(machine) | _details_row(machine)
    del row["figures"]
    insert(db, "machines", row)
    points.add(db, Point(id=machine.id, machine_id=machine.id))


def _details_row(details: Details) -> dict[str, object]:
    return {
        "name": details.name,
        "name_key": label_key(details.name),
        "place": details.place,
        "interval_days": details.interval_days,
        "nameplate": json.dumps(details.figures.known()),
    }


def create(db: Db, details: Details, *, simulated: bool = False) -> Machine:
    machine_id = secrets.token_hex(6)  # short, for a sticker that scans from afar
    details = _checked(db, machine_id, details)
    machine = Machine(**vars(details), id=machine_id, name_key=label_key(details.name), simulated=simulated)
    add(db, machine)
    return machine


def describe(db: Db, machine_id: str, details: Details) -> None:
    change(db, machine_id, **_details_row(_checked(db, machine_id, details)))


def _checked(db: Db, machine_id: str, details: Details) -> Details:
    """With the spelling that other machines have for its place, so that one round takes in all."""
    details.figures.nameplate()
    if (namesake := named(db, details.name)) and namesake.id != machine_id:
        raise Conflict(Message("name-in-use", name=details.name))
    query = "SELECT DISTINCT place FROM machines WHERE deleted_at IS NULL AND id != ?"
    usual = {label_key(place): place for (place,) in db.execute(query, (machine_id,))}
    return replace(details, place=usual.get(label_key(details.place), details.place))


def _where(db: Db, condition: str, *values: object) -> list[Machine]:
    return [_machine(row) for row in db.execute(f"SELECT * FROM machines WHERE {condition}", values)]


def named(db: Db, name: str) -> Machine | None:
    return next(iter(_where(db, "deleted_at IS NULL AND name_key = ?", label_key(name))), None)


def get(db: Db, machine_id: str, *, deleted_too: bool = False) -> Machine:
    if found := _where(db, "id = ? AND (? OR deleted_at IS NULL)", machine_id, deleted_too):
        return found[0]
    if (point := points.find(db, machine_id)) and point.sensor_id:
        raise Conflict(Message("part-of-a-machine"))
    raise NotFound(Message("no-such-machine"))


def every(db: Db) -> list[Machine]:
    found = _where(db, "deleted_at IS NULL")
    return sorted(found, key=lambda machine: natural_order(machine.name_key))


def deleted(db: Db) -> list[Machine]:
    return _where(db, "deleted_at IS NOT NULL ORDER BY deleted_at DESC")


def places(db: Db) -> list[str]:
    query = "SELECT DISTINCT place FROM machines WHERE deleted_at IS NULL AND place != ''"
    found = (place for (place,) in db.execute(query))
    return sorted(found, key=lambda place: natural_order(label_key(place)))


def change(db: Db, machine_id: str, **changes: object) -> None:
    update(db, "machines", machine_id, changes)


def note_change(db: Db, machine_id: str, *, since: float) -> None:
    query = "UPDATE machines SET changed_since = min(coalesce(changed_since, :at), :at) WHERE id = :id"
    db.execute(query, {"id": machine_id, "at": since})


def undelete(db: Db, machine: Machine) -> None:
    if named(db, machine.name):
        raise Conflict(Message("name-taken-since", name=machine.name))
    change(db, machine.id, deleted_at=None, deleted_by=None)


def remove(db: Db, machine_id: str) -> None:
    db.execute("DELETE FROM machines WHERE id = ?", (machine_id,))
