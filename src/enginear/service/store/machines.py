"""The machines of the site."""

import json
import secrets
import sqlite3
import time
from dataclasses import dataclass, replace
from typing import Any

from enginear.datasets.labels import label_key
from enginear.evidence.nameplate import Bearing, Nameplate
from enginear.messages import Message
from enginear.service.errors import Conflict, NotFound
from enginear.service.store.schema import Db, insert, read_message, update, write_message
from enginear.text import natural_order

USUAL_INTERVAL_DAYS = 30
_SELECT = """
SELECT *, (
    SELECT coalesce(max(started_at), 0) FROM baselines WHERE machine_id = machines.id AND NOT undone
) AS baseline_at FROM machines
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
    baseline_at: float = 0  # what was recorded earlier says nothing of the machine as it is now
    model_version: int | None = None
    last_version: int = 0
    training_ticket: str | None = None  # while a retraining is owed; a new ticket voids the one under way
    waiting_since: float | None = None  # for that retraining
    renewed_version: int | None = None  # where that retraining uses an earlier model's recordings
    training_error: Message | None = None
    announced_state: str = "learning"
    deleted_at: float | None = None
    deleted_by: str | None = None
    # A sensor's own baseline is a machine to training and judging, and part of its parent to people.
    parent_id: str | None = None

    @property
    def shown_id(self) -> str:
        return self.parent_id or self.id


def _machine(row: sqlite3.Row) -> Machine:
    fields = dict(zip(row.keys(), row, strict=True))
    figures = Figures(**json.loads(fields.pop("nameplate")))
    return Machine(figures=figures, training_error=read_message(fields.pop("training_error")), **fields)


def add(db: Db, machine: Machine) -> None:
    row = vars(machine) | _details_row(machine) | {"training_error": write_message(machine.training_error)}
    del row["figures"], row["baseline_at"]
    if machine.parent_id:
        row["name_key"] = machine.name_key
    insert(db, "machines", row)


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


def create_part(db: Db, parent: Machine, name: str) -> Machine:
    """For a sensor's own baseline. Its key is its id, so that it takes no name away."""
    part_id = secrets.token_hex(6)
    details = Details(name, parent.figures, parent.place, parent.interval_days)
    add(
        db,
        Machine(
            **vars(details), id=part_id, name_key=part_id, simulated=parent.simulated, parent_id=parent.id
        ),
    )
    return get(db, part_id)


def parts(db: Db, machine_id: str) -> list[Machine]:
    return _where(db, "parent_id = ?", machine_id)


def describe(db: Db, machine_id: str, details: Details) -> None:
    change(db, machine_id, **(row := _details_row(_checked(db, machine_id, details))))
    for part in parts(db, machine_id):
        change(db, part.id, **row | {"name": part.name, "name_key": part.name_key})


def _checked(db: Db, machine_id: str, details: Details) -> Details:
    """With the spelling that other machines have for its place, so that one round takes in all."""
    details.figures.nameplate()
    if (namesake := named(db, details.name)) and namesake.id != machine_id:
        raise Conflict(Message("name-in-use", name=details.name))
    query = "SELECT DISTINCT place FROM machines WHERE deleted_at IS NULL AND parent_id IS NULL AND id != ?"
    usual = {label_key(place): place for (place,) in db.execute(query, (machine_id,))}
    return replace(details, place=usual.get(label_key(details.place), details.place))


def _where(db: Db, condition: str, *values: object) -> list[Machine]:
    return [_machine(row) for row in db.execute(f"{_SELECT} WHERE {condition}", values)]


def named(db: Db, name: str) -> Machine | None:
    return next(iter(_where(db, "deleted_at IS NULL AND name_key = ?", label_key(name))), None)


def get(db: Db, machine_id: str, *, deleted_too: bool = False) -> Machine:
    if found := _where(db, "id = ? AND (? OR deleted_at IS NULL)", machine_id, deleted_too):
        return found[0]
    raise NotFound(Message("no-such-machine"))


def every(db: Db, *, parts_too: bool = False) -> list[Machine]:
    found = _where(db, "deleted_at IS NULL AND (? OR parent_id IS NULL)", parts_too)
    return sorted(found, key=lambda machine: natural_order(machine.name_key))


def deleted(db: Db) -> list[Machine]:
    return _where(db, "deleted_at IS NOT NULL AND parent_id IS NULL ORDER BY deleted_at DESC")


def places(db: Db) -> list[str]:
    query = "SELECT DISTINCT place FROM machines WHERE deleted_at IS NULL AND place != ''"
    found = (place for (place,) in db.execute(query))
    return sorted(found, key=lambda place: natural_order(label_key(place)))


def longest_waiting(db: Db) -> Machine | None:
    """For a retraining."""
    owed = "deleted_at IS NULL AND training_ticket IS NOT NULL"
    return next(iter(_where(db, f"{owed} ORDER BY waiting_since LIMIT 1")), None)


def change(db: Db, machine_id: str, **changes: object) -> None:
    update(db, "machines", machine_id, changes)


def ask_for_training(db: Db, machine_id: str, *, renewed_version: int | None = None) -> None:
    """One that waits already keeps its turn."""
    db.execute(
        "UPDATE machines SET waiting_since = iif(training_ticket IS NULL, ?, waiting_since), "
        "training_ticket = ?, renewed_version = ?, training_error = NULL WHERE id = ?",
        (time.time(), secrets.token_hex(8), renewed_version, machine_id),
    )


def end_training(db: Db, machine_id: str, ticket: str, error: Message | None) -> None:
    """A machine that was given a new ticket meanwhile has had its turn, and goes to the back."""
    change(db, machine_id, waiting_since=time.time())
    db.execute(
        "UPDATE machines SET training_ticket = NULL, training_error = ? WHERE id = ? AND training_ticket = ?",
        (write_message(error), machine_id, ticket),
    )


def use_model(db: Db, machine_id: str, version: int | None) -> None:
    change(db, machine_id, model_version=version, training_ticket=None, training_error=None)


def mark_deleted(db: Db, machine_id: str, *, at: float | None, by: str | None) -> None:
    query = "UPDATE machines SET deleted_at = :at, deleted_by = :by WHERE id = :id OR parent_id = :id"
    db.execute(query, {"id": machine_id, "at": at, "by": by})


def undelete(db: Db, machine: Machine) -> None:
    if named(db, machine.name):
        raise Conflict(Message("name-taken-since", name=machine.name))
    mark_deleted(db, machine.id, at=None, by=None)


def remove(db: Db, machine_id: str) -> None:
    db.execute("DELETE FROM machines WHERE id = ?", (machine_id,))
