"""Add and update a plant's machines from a list. If any row is wrong, nothing is imported."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from enginear.datasets.labels import folded, label_key
from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.service.errors import Refused
from enginear.service.fleet.changes import settle
from enginear.service.fleet.machines.managing import follow_type
from enginear.service.fleet.site import Site
from enginear.service.store import machines, summaries
from enginear.service.store.machines import Details, Machine
from enginear.service.store.rows import Db

Action = Literal["add", "update", "keep"]
_N_SHOWN = 10


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, Any]  # details by name, without the empty ones. It has a name or an asset number

    def applied_to(self, machine: Machine | None) -> dict[str, Any]:
        """An empty cell erases nothing. A new machine without a name is called by its number."""
        return (machine.flat() if machine else {"name": self.cells.get("asset_id")}) | dict(self.cells)


@dataclass(frozen=True)
class Step:
    """What the list does to one machine."""

    line: int | None  # None for a machine that is not listed, and gets a nameplate through its type
    before: Machine | None
    after: Details
    is_held_back: bool = False  # its row differs, but no update was asked for

    @property
    def replaced(self) -> dict[str, Any]:
        """The earlier values of the details that change."""
        after = self.after.flat()
        return (
            {k: value for k, value in self.before.flat().items() if value != after[k]} if self.before else {}
        )

    @property
    def action(self) -> Action:
        return "add" if self.before is None else "update" if self.replaced else "keep"


def import_rows(
    site: Site, rows: Sequence[Row], problems: Sequence[Message], *, update: bool, dry_run: bool
) -> list[Step]:
    """`problems` are those of the rows that could not be read. Raises Refused if there are any.

    A preview runs the import and rolls it back, so it shows exactly what would be stored.
    """
    found = list(problems)
    with site.database.transaction() as db:
        every = machines.every(db)
        pairs = _matched(rows, every, found)
        writes = [(row, known) for row, known in pairs if known is None or (update and _differs(row, known))]
        ids = _write(db, writes, found)
        after = {machine.id: machine for machine in machines.every(db)}
        if found:
            shown = sorted(found, key=lambda problem: problem.values["line"])[:_N_SHOWN]
            raise Refused(Message("bad-list", n=len(found), problems=tuple(shown)))
        if dry_run:
            db.rollback()
        else:
            _follow(site, db, [known.id if known else ids[row.line] for row, known in writes])
    steps = [
        Step(row.line, known, after[known.id], not update and _differs(row, known))
        if known
        else Step(row.line, None, after[ids[row.line]])
        for row, known in pairs
    ]
    listed = {known.id for _, known in pairs if known}
    sisters = (Step(None, machine, after[machine.id]) for machine in every if machine.id not in listed)
    return steps + [step for step in sisters if step.replaced]


_Pair = tuple[Row, Machine | None]


def _matched(rows: Sequence[Row], every: Sequence[Machine], problems: list[Message]) -> list[_Pair]:
    """Match each row to the machine with its asset number, or else with its place and name.

    If the row or the machine has no place, the name alone is enough if it is unique on both sides.
    """
    by_asset_id = {folded(machine.asset_id): machine for machine in every if machine.asset_id}
    known = {row.line: by_asset_id.get(folded(row.cells.get("asset_id", ""))) for row in rows}
    taken = {machine.id for machine in known.values() if machine}
    free: dict[str, dict[str, Machine]] = defaultdict(dict)  # by name, and then by place
    for machine in (machine for machine in every if machine.id not in taken):
        free[machine.name_key][label_key(machine.place)] = machine

    def may_be(row: Row, machine: Machine | None) -> bool:
        return machine is not None and not (machine.asset_id and "asset_id" in row.cells)

    for row in (row for row in rows if not known[row.line]):
        name, place = _key(row.applied_to(None))
        if may_be(row, free[name].get(place)):
            known[row.line] = free[name].pop(place)
    loose = {}
    for row in (row for row in rows if not known[row.line]):
        name, place = _key(row.applied_to(None))
        namesakes = [free[name].get("")] if place else list(free[name].values())
        loose[row.line] = [machine for machine in namesakes if machine and may_be(row, machine)]
    n_claims = Counter(machine.id for near in loose.values() for machine in near)

    pairs, lines = [], dict[object, int]()
    for row in rows:
        near, name, asset_id = (
            loose.get(row.line, []),
            row.applied_to(None)["name"],
            row.cells.get("asset_id"),
        )
        machine_meant = known[row.line] or next(iter(near), None)
        key = _key(row.applied_to(machine_meant))
        if asset_id and (first := lines.setdefault(folded(asset_id), row.line)) != row.line:
            cause = Message("listed-twice", name=asset_id, line=first)
        elif (first := lines.setdefault(key, row.line)) != row.line:
            cause = Message("listed-twice", name=name, line=first)
        elif len(near) > 1 or any(n_claims[machine.id] > 1 for machine in near):
            cause = Message("which-machine", name=name)
        else:
            pairs.append((row, machine_meant))
            continue
        problems.append(Message("on-line", line=row.line, cause=cause))
    return pairs


def _key(details: Mapping[str, Any]) -> tuple[str, str]:
    return label_key(details["name"]), label_key(details.get("place", ""))


def _differs(row: Row, machine: Machine) -> bool:
    return row.applied_to(machine) != machine.flat()


def _in_the_way(writes: Sequence[_Pair]) -> list[Machine]:
    """The machines whose name an earlier row needs before their own row frees it, as when two swap names."""
    wanted, blockers = set(), []
    for row, known in writes:
        if known and _key(known.flat()) in wanted:
            blockers.append(known)
        wanted.add(_key(row.applied_to(known)))
    return blockers


def _write(db: Db, writes: Sequence[_Pair], problems: list[Message]) -> dict[int, str]:
    """Write the rows, and return the ids of the new machines by line."""
    ids = {}
    for machine in _in_the_way(writes):
        machines.change(db, machine.id, name_key=machine.id)
    for row, known in writes:
        try:
            if known is None:
                ids[row.line] = machines.create(db, Details.from_flat(**row.applied_to(None))).id
            else:
                details = row.applied_to(machines.get(db, known.id))
                machines.describe(db, known.id, Details.from_flat(**details))
        except EnginearError as error:
            problems.append(Message("on-line", line=row.line, cause=error.message))
    return ids


def _follow(site: Site, db: Db, machine_ids: Sequence[str]) -> None:
    """Update the states. Judging is left to the background, because no sound is read in a transaction."""
    for machine_id in machine_ids:
        follow_type(db, machine_id)
        if settle(site, db, machine_id):
            summaries.lapse(db, machine_id)
            site.summaries_lapsed.set()
