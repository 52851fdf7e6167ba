"""Add a plant's machines from a list: all of them, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from enginear.datasets.labels import label_key
from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.service.errors import Refused
from enginear.service.fleet.changes import refresh
from enginear.service.fleet.site import Site
from enginear.service.store import machines
from enginear.service.store.machines import Details
from enginear.service.store.schema import Db

Action = Literal["add", "update", "keep"]
_N_SHOWN = 10


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, Any]  # details by name, without the empty ones


@dataclass(frozen=True)
class Step:
    line: int
    action: Action
    details: Details  # as they will be
    machine_id: str | None  # of the machine that has this name already


def _plan(db: Db, rows: Sequence[Row], *, update: bool, problems: list[Message]) -> list[Step]:
    """What is wrong is added to `problems`. An empty cell never erases what a machine has."""
    steps, lines = [], dict[str, int]()
    for row in rows:
        name = row.cells["name"]
        if (first := lines.setdefault(label_key(name), row.line)) != row.line:
            problems.append(
                Message("on-line", line=row.line, cause=Message("listed-twice", name=name, line=first))
            )
            continue
        place, namesakes = row.cells.get("place", ""), machines.namesakes(db, name)
        known = machines.named(db, name, place)
        if not known and len(namesakes) == 1 and not (place and namesakes[0].place):
            known = namesakes[0]
        before = (known or Details(name)).flat()
        details = Details.from_flat(**before | dict(row.cells) if update or not known else before)
        try:
            details.figures.nameplate()
        except EnginearError as error:
            problems.append(Message("on-line", line=row.line, cause=error.message))
            continue
        action: Action = "add" if not known else "keep" if details.flat() == before else "update"
        steps.append(Step(row.line, action, details, known.id if known else None))
    return steps


def import_rows(
    site: Site, rows: Sequence[Row], problems: Sequence[Message], *, update: bool, dry_run: bool
) -> list[Step]:
    """`problems` are those of the rows that could not be read. Raises Refused if there are any."""
    found = list(problems)
    with site.database.transaction() as db:
        steps = _plan(db, rows, update=update, problems=found)
        if found:
            shown = sorted(found, key=lambda problem: problem.values["line"])[:_N_SHOWN]
            raise Refused(Message("bad-list", n=len(found), problems=tuple(shown)))
        if dry_run:
            return steps
        for step in steps:
            if step.machine_id is None:
                machines.create(db, step.details)
            elif step.action == "update":
                machines.describe(db, step.machine_id, step.details)
    for step in steps:
        if step.machine_id and step.action == "update":
            refresh(site, step.machine_id)  # a shorter interval may end an OK
    return steps
