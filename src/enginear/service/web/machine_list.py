"""Read a plant's list of machines, as a spreadsheet or a maintenance system saves it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import ValidationError

from enginear.datasets.header import heading_key
from enginear.datasets.tables import Body, read_body, read_sheets
from enginear.messages import Message
from enginear.service import limits
from enginear.service.errors import Refused, TooLarge
from enginear.service.fleet.machines.exports import machines_csv
from enginear.service.fleet.machines.importing import Row
from enginear.service.web.bad_fields import describe_bad_fields
from enginear.service.web.inputs import MachineInput
from enginear.service.web.list_cells import EMPTY, QUANTITIES, Unclear, criticality_of, value_of
from enginear.service.web.list_columns import (
    SPELLINGS,
    Choices,
    ListColumn,
    assign,
    best_header,
    columns_of,
    key_position,
)
from enginear.text import printable

_N_LINES_SHOWN = 5
_MOST_LINES = 10 * limits.IMPORTED_MACHINES  # a cell may contain line breaks
_TOO_LONG = Message("list-too-long", limit=limits.IMPORTED_MACHINES)
_WITHOUT_HEADER = Message("list-without-header", columns=tuple(SPELLINGS))


@dataclass(frozen=True)
class MachineList:
    """A list whose table is found, and whose cells are not yet read."""

    sheet: str  # empty for a text file
    sheets: Sequence[str]  # the names of all sheets that are not empty
    body: Body
    columns: Sequence[ListColumn]
    fields: dict[str, list[ListColumn]]  # for each detail, the columns that may hold it
    choices: Choices
    is_own_export: bool

    @cached_property
    def sure(self) -> set[str]:
        """The details whose numbers need no unit: a person chose the column, or its values leave no doubt."""
        return {
            field
            for field, (first, *_) in self.fields.items()
            if field in self.choices or first.is_usual(field)
        }

    @property
    def recognised(self) -> dict[str, ListColumn]:
        """The column for each detail. One that lacks a needed unit is left for a person to confirm."""
        needing = {field for field, quantity in QUANTITIES.items() if quantity.usual is not None}
        alone = {field: alike[0] for field, alike in self.fields.items() if len(alike) == 1}
        return {
            field: column for field, column in alone.items() if field not in needing or column.measures(field)
        }

    @property
    def unused(self) -> list[str]:
        used = {column.number for alike in self.fields.values() for column in alike}
        return [printable(x.heading) for x in self.columns if x.heading and x.number not in used]


def open_list(content: bytes, *, sheet: str | None = None, choices: Choices | None = None) -> MachineList:
    """Find the table in a file. The headings decide the sheet and the columns, unless they are given."""
    choices, sheets = choices or {}, read_sheets(content, name=Message("the-list"))
    tables = [(one, *found) for one in sheets if (found := best_header(one))]
    if not (asked := [table for table in tables if sheet in (None, table[0].name)]):
        raise Refused(Message("no-such-sheet", name=printable(sheet[:80])) if sheet else _WITHOUT_HEADER)
    chosen, header, _ = max(asked, key=lambda table: table[2][:3])
    if sum(any(map(str.isalnum, line)) for line in chosen.lines) > _MOST_LINES:
        raise TooLarge(_TOO_LONG)
    graded = [at for at, heading in enumerate(header.cells) if heading_key(heading) == "criticality"]
    body = read_body(
        chosen,
        header,
        key=key_position(header, choices),
        is_entry=lambda cells: any(criticality_of(cells[at]) for at in graded),
    )
    if len(body.rows) > limits.IMPORTED_MACHINES:
        raise TooLarge(_TOO_LONG)
    columns, names = columns_of(header, body), [table[0].name for table in tables if table[0].name]
    is_own_export = content.startswith(machines_csv([]))
    return MachineList(chosen.name, names, body, columns, assign(columns, choices), choices, is_own_export)


def read_list(listed: MachineList) -> tuple[list[Row], list[Message], list[Message]]:
    """Return the good rows, the errors of the other rows, and notes on what was left out."""
    for field, alike in listed.fields.items():
        if len(alike) > 1:
            raise Refused(
                Message("two-columns", column=field, headings=tuple(printable(x.heading) for x in alike))
            )
    if listed.fields.keys().isdisjoint(("name", "asset_id")):
        raise Refused(_WITHOUT_HEADER)
    if not listed.body.rows:
        raise Refused(Message("list-empty"))
    rows, problems, unclear = [], [], defaultdict[tuple[str, Message], list[int]](list)
    for at, (line, _, problem) in enumerate(listed.body.rows):
        try:
            if problem:
                raise Refused(problem)
            details, doubts = _details(listed, at)
        except Refused as refusal:
            problems.append(Message("on-line", line=line, cause=refusal.message))
            continue
        rows.append(Row(line, details))
        for doubt in doubts:
            unclear[doubt].append(at)
    notes = [_left_out(listed, field, cause, positions) for (field, cause), positions in unclear.items()]
    if others := tuple(printable(name) for name in listed.sheets if name != listed.sheet):
        notes.append(Message("sheets-left-out", read=printable(listed.sheet), others=others))
    return rows, problems, [*notes, *listed.body.left_out]


def _details(listed: MachineList, at: int) -> tuple[dict[str, object], list[tuple[str, Message]]]:
    given, doubts = dict[str, object](), []
    for field, [column] in listed.fields.items():
        cell = column.cells[at]
        if not cell or (EMPTY.fullmatch(cell) and field != "name" and not listed.is_own_export):
            continue
        if listed.is_own_export and field in QUANTITIES and cell.replace(".", "", 1).isdecimal():
            given[field] = float(cell)  # here a point is never a thousands separator
            continue
        try:
            given[field] = value_of(cell, field, unit=column.units[at], is_sure=field in listed.sure)
        except Unclear as doubt:
            doubts.append((field, doubt.args[0]))
    by_number = {"name": given["asset_id"]} if "asset_id" in given else {}
    try:
        return MachineInput.model_validate(by_number | given).model_dump(include=set(given)), doubts
    except ValidationError as error:
        raise Refused(describe_bad_fields(error.errors())) from error


def _left_out(listed: MachineList, field: str, cause: Message, positions: Sequence[int]) -> Message:
    [column], lines = listed.fields[field], [str(listed.body.rows[at].line) for at in positions]
    return Message(
        "values-left-out",
        heading=printable(column.heading),
        n=len(positions),
        lines=(*lines[:_N_LINES_SHOWN], *["…"][: len(lines) > _N_LINES_SHOWN]),
        example=printable(f"{column.cells[positions[0]]} {column.units[positions[0]]}".strip()[:40]),
        cause=cause,
    )
