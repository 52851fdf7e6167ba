"""The machines of the site."""

import json
import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from enginear.datasets.labels import folded, label_key
from enginear.evidence.nameplate import Bearing, Nameplate
from enginear.messages import Message
from enginear.service.errors import Conflict, NotFound
from enginear.service.store import audit, points, types
from enginear.service.store.points import Point
from enginear.service.store.rows import Db, first, from_row, insert, update
from enginear.text import natural_order

USUAL_INTERVAL_DAYS = 30
Criticality = Literal["low", "normal", "high"]
_SELECT = """
    SELECT machines.*, coalesce(types.name, '') AS type,
        coalesce(nullif(machines.nameplate, '{}'), types.nameplate, '{}') AS figures,
        machines.nameplate = '{}' AND types.id IS NOT NULL AS shares_nameplate
    FROM machines LEFT JOIN types ON types.id = type_id
"""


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
    engine: bool | None = None

    def __post_init__(self) -> None:
        # Store False as None, so that it does not count as nameplate data.
        object.__setattr__(self, "engine", self.engine or None)

    def nameplate(self) -> Nameplate:
        """Raises BadOption where the figures cannot be right."""
        bearing = Bearing.parse(self.bearing) if self.bearing else None
        return replace(Nameplate(**replace(self, bearing=None).known()), bearing=bearing)

    def known(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Details:
    """The details that a person enters for a machine."""

    name: str
    figures: Figures = Figures()
    place: str = ""
    interval_days: int = USUAL_INTERVAL_DAYS
    type: str = ""
    asset_id: str = ""
    criticality: Criticality = "normal"

    def flat(self) -> dict[str, Any]:
        """The details as one flat mapping, for forms and tables."""
        return {name: getattr(self, name) for name in _PLAIN_DETAILS} | vars(self.figures)

    @staticmethod
    def from_flat(**flat: Any) -> "Details":
        plain = {name: flat.pop(name) for name in _PLAIN_DETAILS if name in flat}
        return Details(figures=Figures(**flat), **plain)


_PLAIN_DETAILS = tuple(name for name in Details.__dataclass_fields__ if name != "figures")


@dataclass(frozen=True)
class Removal:
    """Somebody deleted a recording or moved it away, and so ended an alarm or a check."""

    at: float
    by: str | None
    state: str  # the one that ended
    is_moved: bool


@dataclass(frozen=True, kw_only=True)
class Machine(Details):
    """A stored machine. `figures` is the nameplate in use: its own, or else its type's."""

    id: str
    name_key: str
    simulated: bool = False
    type_id: str | None = None
    shares_nameplate: bool = False
    announced_state: str = "learning"
    announced_fault: str | None = None
    # Takes and wear must be derived again for recordings from this time on.
    changed_since: float | None = None
    cleared_by_removal: Removal | None = None
    deleted_at: float | None = None
    deleted_by: str | None = None

    def naming(self) -> dict[str, Any]:
        """The fields that identify this machine in an alert or an action."""
        own = {"machine_id": self.id, "machine_name": self.name, "machine_type": self.type}
        return own | {name: getattr(self, name) for name in ("simulated", "place", "asset_id", "criticality")}


@lru_cache(maxsize=4096)  # a list of machines reads them all, and few have changed
def _machine(row: sqlite3.Row) -> Machine:
    return from_row(Machine, row)


def create(db: Db, details: Details, *, simulated: bool = False, machine_id: str | None = None) -> Machine:
    """Add a machine, and its listening point for phones."""
    machine_id = machine_id or secrets.token_hex(6)  # short, so that the QR code scans from a distance
    fresh = {"id": machine_id, "simulated": simulated, "announced_state": "learning"}
    insert(db, "machines", fresh | _details_row(db, machine_id, details))
    points.add(db, Point(id=machine_id, machine_id=machine_id))
    given = {name: value for name, value in details.flat().items() if value}
    audit.note(db, "machine-added", machine_id, after=given)
    return get(db, machine_id)


def describe(db: Db, machine_id: str, details: Details) -> None:
    before = get(db, machine_id)
    joined = types.named(db, details.type) if before.shares_nameplate else None
    # It keeps using the type's nameplate, even in a new type.
    if joined and joined.figures and details.figures == before.figures:
        details = replace(details, figures=Figures(**joined.figures))
    change(db, machine_id, **_details_row(db, machine_id, details))
    audit.note_difference(
        db, "machine-changed", machine_id, before=before.flat(), after=get(db, machine_id).flat()
    )


def _details_row(db: Db, machine_id: str, details: Details) -> dict[str, object]:
    """The row's columns.

    The place gets the spelling that other machines use, so that they share one round.
    """
    details.figures.nameplate()
    if (namesake := named(db, details.name, details.place)) and namesake.id != machine_id:
        raise Conflict(Message("name-in-use", name=details.name))
    if (owner := with_asset_id(db, details.asset_id)) and owner.id != machine_id:
        raise Conflict(Message("asset-id-in-use", asset_id=details.asset_id, name=owner.name))
    query = "SELECT place FROM machines WHERE deleted_at IS NULL AND place_key = ? AND id != ?"
    usual = db.execute(query, (label_key(details.place), machine_id)).fetchone()
    figures = details.figures.known()
    joined = types.join(db, details.type, machine_id, figures) if details.type else None
    return {
        "name": details.name,
        "name_key": label_key(details.name),
        "place": usual["place"] if usual else details.place,
        "place_key": label_key(details.place),
        "interval_days": details.interval_days,
        "asset_id": details.asset_id,
        "asset_key": folded(details.asset_id),
        "criticality": details.criticality,
        "type_id": joined and joined.id,
        "nameplate": {} if joined and joined.figures == figures else figures,
    }


def _where(db: Db, condition: str, *values: object) -> list[Machine]:
    return [_machine(row) for row in db.execute(f"{_SELECT} WHERE {condition}", values)]


def named(db: Db, name: str, place: str) -> Machine | None:
    """Find a machine by place and name. Two places may each have a machine with the same name."""
    condition = "deleted_at IS NULL AND place_key = ? AND machines.name_key = ?"
    return first(_where(db, condition, label_key(place), label_key(name)))


def with_asset_id(db: Db, asset_id: str) -> Machine | None:
    condition = "deleted_at IS NULL AND asset_key != '' AND asset_key = ?"
    return first(_where(db, condition, folded(asset_id)))


def get(db: Db, machine_id: str, *, deleted_too: bool = False) -> Machine:
    if found := _where(db, "machines.id = ? AND (? OR deleted_at IS NULL)", machine_id, deleted_too):
        return found[0]
    if (point := points.find(db, machine_id)) and point.sensor_id:
        raise Conflict(Message("part-of-a-machine"))
    raise NotFound(Message("no-such-machine"))


def every(db: Db) -> list[Machine]:
    return _by_name(_where(db, "deleted_at IS NULL"))


def among(db: Db, machine_ids: Sequence[str]) -> list[Machine]:
    condition = "deleted_at IS NULL AND machines.id IN (SELECT value FROM json_each(?))"
    return _by_name(_where(db, condition, json.dumps(machine_ids)))


def of_type(db: Db, type_id: str) -> list[Machine]:
    return _by_name(_where(db, "deleted_at IS NULL AND type_id = ?", type_id))


def _by_name(found: list[Machine]) -> list[Machine]:
    return sorted(found, key=lambda machine: natural_order(machine.name_key))


def deleted(db: Db) -> list[Machine]:
    return _where(db, "deleted_at IS NOT NULL ORDER BY deleted_at DESC")


def places(db: Db) -> list[str]:
    query = "SELECT DISTINCT place FROM machines WHERE deleted_at IS NULL AND place != ''"
    found = (place for (place,) in db.execute(query))
    return sorted(found, key=lambda place: natural_order(label_key(place)))


def change(db: Db, machine_id: str, **changes: object) -> None:
    update(db, "machines", machine_id, changes)


def derive_place_keys(db: Db) -> None:
    """Recompute the keys after a migration, because they must follow the current rule for equal spellings."""
    for machine_id, place in db.execute("SELECT id, place FROM machines").fetchall():
        change(db, machine_id, place_key=label_key(place))


def note_change(db: Db, machine_id: str, *, since: float) -> None:
    query = "UPDATE machines SET changed_since = min(coalesce(changed_since, :at), :at) WHERE id = :id"
    db.execute(query, {"id": machine_id, "at": since})


def undelete(db: Db, machine: Machine) -> None:
    if named(db, machine.name, machine.place):
        raise Conflict(Message("name-taken-since", name=machine.name))
    if owner := with_asset_id(db, machine.asset_id):
        raise Conflict(Message("asset-id-in-use", asset_id=machine.asset_id, name=owner.name))
    change(db, machine.id, deleted_at=None, deleted_by=None)


def remove(db: Db, machine_id: str) -> None:
    db.execute("DELETE FROM machines WHERE id = ?", (machine_id,))
