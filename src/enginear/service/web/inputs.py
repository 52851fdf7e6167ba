"""The parameters that routes share: the parts of the server, and the fields of a request."""

import re
from dataclasses import dataclass
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Depends, Query, Request, UploadFile
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from enginear.datasets.labels import label_key, tidy_label
from enginear.messages import Message
from enginear.service import limits
from enginear.service.errors import Forbidden, Refused
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.live import LiveSessions
from enginear.service.outputs.output import Output
from enginear.service.outputs.warnings import Warnings
from enginear.service.store.machines import USUAL_INTERVAL_DAYS, Criticality
from enginear.service.web.addresses import Address
from enginear.service.web.certificates import Https
from enginear.service.web.phones import Access, Caller, Phones
from enginear.text import printable


@dataclass(frozen=True)
class Context:
    site: Site
    access: Access
    phones: Phones
    address: Address
    tls: Https | None
    live: LiveSessions
    outputs: tuple[Output, ...]
    warnings: Warnings


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _site(request: Request) -> Site:
    return (await _context(request)).site


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _check_admin(request: Request) -> None:
    if (await _caller(request)).role != "admin":
        raise Forbidden(Message("admins-only"))


ADMIN = [Depends(_check_admin)]  # the guard already keeps viewers from changing anything
TheCaller = Annotated[Caller, Depends(_caller)]
TheContext = Annotated[Context, Depends(_context)]
TheSite = Annotated[Site, Depends(_site)]


def _one_line(text: str) -> str:
    if not label_key(text):
        raise ValueError(Message("blank-text"))
    if printable(tidy := tidy_label(text)) != tidy:
        raise ValueError(Message("control-character"))
    return tidy


def _lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs()) for line in text.strip().splitlines())


Name = Annotated[str, Field(max_length=limits.NAME_CHARS), AfterValidator(_one_line)]
OptionalName = Annotated[
    str,
    Field(max_length=limits.NAME_CHARS),
    BeforeValidator(lambda text: "" if text is None else text),
    AfterValidator(lambda text: text.strip() and _one_line(text)),
]
Zone = Annotated[
    ZoneInfo | None, Query(description="A time zone such as Europe/Berlin. The default is the server's.")
]
ID_PATTERN = r"^[A-Za-z0-9_-]{8,64}$"
Label = Annotated[str, Field(max_length=limits.LABEL_CHARS), AfterValidator(_one_line)]
Note = Annotated[str, Field(max_length=limits.NOTE_CHARS), AfterValidator(_lines)]


LABEL = "`healthy` or a fault's name. Send it only if a person knows the condition."
FAULT = "A fault's name, in place of `label`. It is never taken to mean healthy."
CONFIRM = "Confirms a fault's name that may read as healthy, or a healthy label despite a warning."


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)  # a misspelt key must not pass unnoticed


class NameplateInput(Input):
    rpm: float | None = None
    supply_hz: float | None = None
    poles: int | None = None
    bearing: Name | None = Field(None, description="A size such as 6205-2RS, or BALLS,BALL_MM,PITCH_MM.")
    teeth: int | None = Field(None, description="The number of teeth of the gear on this shaft.")
    blades: int | None = Field(None, description="The number of blades or vanes of the fan or impeller.")
    cylinders: int | None = None
    strokes: int | None = Field(None, description="The strokes in an engine's cycle. The default is four.")
    engine: bool | None = Field(None, description="It is a piston engine. `cylinders` implies this.")


class MachineInput(NameplateInput):
    name: Name
    place: OptionalName = ""
    interval_days: int = Field(USUAL_INTERVAL_DAYS, ge=1, le=3650, description="The days between checks.")
    type: OptionalName = Field("", description="Machines of one type share its nameplate and its faults.")
    asset_id: OptionalName = Field("", description="Its number in the plant's own records.")
    criticality: Criticality = Field("normal", description="How costly it is if the machine stops.")


class MachineChanges(MachineInput):
    seen: MachineInput | None = Field(
        None, description="The old values, to detect a colleague's change (409)."
    )


class LabelInput(Input):
    label: Label | None = Field(None, description=LABEL)
    fault: Label | None = Field(None, description=FAULT)
    confirm: bool = Field(False, description=CONFIRM)
    note: Note = ""


def naming(label: str | None, fault: str | None, confirm: bool) -> Naming | None:
    if label and fault:
        raise Refused(Message("label-and-fault"))
    return Naming(name, as_fault=bool(fault), confirmed=confirm) if (name := fault or label) else None


async def _check_form(request: Request) -> None:
    """Refuse an unknown field or a second file, which FastAPI would silently drop."""
    form = await request.form()
    known = tuple(field.alias for field in request.scope["route"].dependant.body_params)
    if unknown := [key for key in form if key not in known]:
        raise Refused(Message("no-such-field", field=printable(unknown[0][:80]), known=known))
    if len(form.getlist("file")) > 1:
        raise Refused(Message("several-files"))


STRICT_FORM = [Depends(_check_form)]


def name_of(file: UploadFile) -> str:
    """The file's name without its folders, since some clients send the whole path."""
    return printable(re.split(r"[/\\]", file.filename or "")[-1])[-200:] or Message("the-upload")
