"""Import a list of machines."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile
from pydantic import Field, TypeAdapter, ValidationError

from enginear.messages import Message
from enginear.service.errors import Refused
from enginear.service.fleet.machines import importing as plant
from enginear.service.web.answers import Answer, MachineDetails, Words
from enginear.service.web.inputs import ADMIN, STRICT_FORM, TheSite
from enginear.service.web.machine_list import open_list, read_list
from enginear.text import printable

router = APIRouter(tags=["machines"], dependencies=[*ADMIN, *STRICT_FORM])
SheetName = Annotated[str | None, Form(description="A workbook's sheet. By default the headings decide.")]
_CHOICES = TypeAdapter(dict[str, int | str | None])
_SHOWN_CHARS = 40


class ListedMachine(MachineDetails):
    line: int | None = Field(description="It is null for an unlisted machine that changes with its type.")
    action: plant.Action
    replaces: dict[str, Any] = Field(description="The earlier values of the details that change.")


class ImportedList(Answer):
    machines: list[ListedMachine]
    unused_columns: list[str]
    notes: list[Words] = Field(description="The rows, values and sheets that are left out, and why.")


class ColumnHeading(Answer):
    number: int
    heading: str
    example: str


class ListLayout(Answer):
    sheet: str
    sheets: list[str]
    columns: list[ColumnHeading]
    fields: dict[str, int] = Field(description="For each detail that was recognised, its column's number.")


@router.post("/machines/import")
def import_machines(
    site: TheSite,
    file: UploadFile,
    sheet: SheetName = None,
    columns: Annotated[
        str, Form(description="A JSON object with each detail's column, as a heading, a number or null.")
    ] = "{}",
    update: Annotated[bool, Form(description="Also update machines that already exist.")] = False,
    dry_run: Annotated[bool, Form(description="Show the result without storing it.")] = False,
) -> ImportedList:
    """Add the machines of a CSV file or a workbook. If any row is wrong, none is added."""
    try:
        choices = _CHOICES.validate_json(columns)
    except ValidationError as error:
        raise Refused(Message("columns-not-json")) from error
    listed = open_list(file.file.read(), sheet=sheet, choices=choices)
    rows, problems, notes = read_list(listed)
    steps = plant.import_rows(site, rows, problems, update=update, dry_run=dry_run)
    if n_held_back := sum(step.is_held_back for step in steps):
        notes.insert(0, Message("updates-held-back", n=n_held_back))
    machines = [
        ListedMachine(line=step.line, action=step.action, replaces=step.replaced, **step.after.flat())
        for step in steps
    ]
    return ImportedList(machines=machines, unused_columns=listed.unused, notes=list(notes))


@router.post("/machines/import/columns")
def list_columns(file: UploadFile, sheet: SheetName = None) -> ListLayout:
    """List a file's sheets and columns, so that a person can choose among them. Nothing is imported."""
    listed = open_list(file.file.read(), sheet=sheet)
    columns = [
        ColumnHeading(number=one.number, heading=_shown(one.heading), example=_shown(one.example))
        for one in listed.columns
        if one.heading or one.example
    ]
    fields = {field: column.number for field, column in listed.recognised.items()}
    return ListLayout(sheet=listed.sheet, sheets=list(listed.sheets), columns=columns, fields=fields)


def _shown(text: str) -> str:
    return printable(text[:_SHOWN_CHARS])
