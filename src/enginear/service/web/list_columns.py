"""Find the table in a list of machines, and which of its columns holds which detail."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from enginear.datasets.header import Header, heading_key, possible_headers
from enginear.datasets.labels import folded
from enginear.datasets.tables import Body, Sheet, numbers_in
from enginear.messages import Message
from enginear.service.errors import Refused
from enginear.service.web.list_cells import EMPTY, QUANTITIES, is_unit, measure_of, size_of
from enginear.text import printable

# Patterns for each detail's heading without its unit, best first. A person must assign any other heading.
SPELLINGS = {
    "name": ("name", "(machine|motor|asset|equipment)(name|s)?", "(asset|equipment)?description"),
    "place": ("place", "location|area|room", "location(name|description)|functionalloc(ation)?"),
    "asset_id": ("assetid", "(asset|equipment)(id|no|num|number|code|tag)", "tag"),
    "type": ("(machine)?type",),
    "criticality": ("criticality",),
    "interval_days": ("(check|checking)?(interval|every)",),
    "rpm": ("(rated|nominal)?(rpm|speed)",),
    "supply_hz": ("supply|(supply|mains)?frequency|mains|hz",),
    "poles": ("(numberof)?poles",),
    "bearing": ("bearings?(type)?",),
    "teeth": ("(numberof|gear)?teeth",),
    "blades": ("(numberof)?(blades|vanes)",),
    "cylinders": ("(numberof)?cylinders",),
    "strokes": ("strokes",),
    "engine": ("engine",),
}
Choices = Mapping[str, int | str | None]  # each detail's column, as a number, a heading or None


@dataclass(frozen=True)
class ListColumn:
    number: int  # counted from 1
    heading: str
    key: str  # the normalised heading, without its unit
    cells: Sequence[str]
    units: Sequence[str]  # each cell's unit, from the heading, a row of units or a unit column

    @property
    def example(self) -> str:
        return next((cell for cell in self.cells if not EMPTY.fullmatch(cell)), "")

    def measures(self, field: str) -> bool:
        """Whether the column's units or its typical values show that it holds this quantity."""
        own = (measure[1] for measure in map(measure_of, set(self.cells)) if measure)
        return self.is_usual(field) or any(size_of(unit, field) for unit in {*self.units, *own})

    def is_usual(self, field: str) -> bool:
        """Whether all its bare numbers are typical. A "frequency" of 50 or 60 is in hertz, but 30 is not."""
        bare = (cell for cell, unit in zip(self.cells, self.units, strict=True) if not unit)
        numbers = {number for cell in set(bare) for number in numbers_in(cell)}
        return field in QUANTITIES and bool(numbers) and numbers <= {*(QUANTITIES[field].usual or ())}


def best_header(sheet: Sheet) -> tuple[Header, tuple[int, ...]] | None:
    """Find the header row, and its score. It is the row that names the most details.

    A title such as "Machines" names one too. If no row names any, the first with the most words is taken.
    """

    def merit(header: Header) -> tuple[int, ...]:
        keys = [_split(cell)[0] for cell in header.cells if cell]
        known = {field for key in keys for field in _fields_of(key)}
        is_named = "name" in known and (len(keys) > 1 or keys == ["name"])
        n_words = len(keys) * (not any(map(measure_of, header.cells)))
        return len(known) * (len(known) > 1), is_named, n_words, len(known), len(header.cells)

    merits = ((header, merit(header)) for header in possible_headers(sheet.lines) if any(header.cells))
    return max(merits, key=lambda pair: pair[1], default=None)


def key_position(header: Header, choices: Choices) -> int:
    """The index of the column that every machine must fill, judged from the headings alone."""
    columns = [ListColumn(n, cell, _split(cell)[0], [], []) for n, cell in enumerate(header.cells, 1)]
    if choices.get("name") is not None:
        return _chosen(columns, choices["name"]).number - 1
    return next((one.number - 1 for field in ("name", "asset_id") for one in _likely(columns, field)), 0)


def columns_of(header: Header, body: Body) -> list[ListColumn]:
    columns = []
    for at, (heading, under) in enumerate(zip(header.cells, body.units, strict=True)):
        if _fields_of(_split(under)[0]) and not _fields_of(_split(heading)[0]):
            heading, under = under, ""  # a second row of headings
        key, unit = _split(heading)
        unit = unit or (under if not EMPTY.fullmatch(under) else "")
        cells = [row.cells[at] for row in body.rows]
        columns.append(ListColumn(at + 1, heading, key, cells, [unit] * len(cells)))
    beside = {after.key: before.key for before, after in pairwise(columns)}
    units = {
        found[1] or beside.get(column.key): column.cells
        for column in columns
        if (found := re.fullmatch("(.*?)(units?|uom|unitofmeasure)", column.key))
        and (found[1] or is_unit(column.example))  # "Unit" may also mean a part of the plant
    }
    for at, column in enumerate(columns):
        if column.key in units:
            pairs = zip(units[column.key], column.units, strict=True)
            columns[at] = replace(column, units=[own or general for own, general in pairs])
    return columns


def assign(columns: Sequence[ListColumn], choices: Choices) -> dict[str, list[ListColumn]]:
    """For each detail, the columns that may hold it. If there are several, a person must choose."""
    if strangers := choices.keys() - SPELLINGS.keys():
        raise Refused(Message("no-such-field", field=printable(min(strangers)[:80]), known=tuple(SPELLINGS)))
    chosen = {field: [_chosen(columns, wanted)] for field, wanted in choices.items() if wanted is not None}
    taken = {column.number for [column] in chosen.values()}
    free = [column for column in columns if column.number not in taken]
    guessed = {field: _likely(free, field) for field in SPELLINGS if field not in choices}
    return {field: alike for field, alike in (guessed | chosen).items() if alike}


def _likely(columns: Sequence[ListColumn], field: str) -> list[ListColumn]:
    """The best columns for a detail. Those with values are preferred, and then those with the right unit."""
    ranks = {}
    for column in columns:
        # In a maintenance plan, "frequency" means the interval between checks.
        is_period = column.key.endswith("frequency") and column.measures("interval_days")
        if (rank := _rank("interval" if is_period else column.key, field)) is not None:
            lacks_unit = field in QUANTITIES and not column.measures(field)
            ranks[column.number] = not column.example, lacks_unit, lacks_unit and any(column.units), rank
    best = [column for column in columns if ranks and ranks.get(column.number) == min(ranks.values())]
    return best if any(column.example for column in best) else best[:1]


def _chosen(columns: Sequence[ListColumn], wanted: int | str | None) -> ListColumn:
    found = [x for x in columns if wanted == x.number or folded(str(wanted)) == folded(x.heading)]
    if len(found) != 1:
        raise Refused(Message("no-such-heading", wanted=printable(str(wanted)[:80])))
    return found[0]


def _rank(key: str, field: str) -> int | None:
    return next((at for at, pattern in enumerate(SPELLINGS[field]) if re.fullmatch(pattern, key)), None)


def _fields_of(key: str) -> set[str]:
    return {field for field in SPELLINGS if _rank(key, field) is not None}


def _split(heading: str) -> tuple[str, str]:
    """The key and the unit of "Speed (1/min)", "interval_days", "Interval in weeks" or "RPM"."""
    text = folded(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading[:200])).rstrip("*: ").replace(" #", " no")
    for pattern in r"(.+?)[(\[](?:in )?(.+)[)\]]", r"(.+?)[ _,/]+(?:in[ _])?(\S+)":
        if (found := re.fullmatch(pattern, text)) and is_unit(found[2]):
            key = heading_key(found[1])
            is_quantity = key.endswith("frequency") or not _fields_of(key).isdisjoint(QUANTITIES)
            return key if is_quantity else heading_key(text), found[2]
    return heading_key(text), text if is_unit(text) else ""
