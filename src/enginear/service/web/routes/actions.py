"""What to do today, and the summary of a month."""

import re
from datetime import date, datetime
from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import AfterValidator, BaseModel, Field

from enginear.messages import Message, in_app_words
from enginear.service.errors import Refused
from enginear.service.fleet.actions import work
from enginear.service.fleet.actions.month import month_of
from enginear.service.fleet.machines.managing import Overview, overview
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.store.actions import Outcome, Urgency
from enginear.service.store.machines import Criticality, Machine
from enginear.service.store.summaries import ActionSummary, State
from enginear.service.web.inputs import Input, Label, Note, OptionalName, TheCaller, TheSite, Zone

router = APIRouter(tags=["actions"])


def _year_and_month(text: str) -> str:
    if not re.fullmatch(r"2[0-9]{3}-(0[1-9]|1[0-2])", text):
        raise ValueError(Message("must-be-month"))
    return text


YearAndMonth = Annotated[str, AfterValidator(_year_and_month)]


class NamedMachine(BaseModel):
    machine_id: str
    machine_name: str
    place: str
    asset_id: str


def _named(machine: Machine) -> dict[str, str]:
    return {
        "machine_id": machine.id,
        "machine_name": machine.name,
        "place": machine.place,
        "asset_id": machine.asset_id,
    }


class OpenAction(NamedMachine):
    id: str
    urgency: Urgency = Field(description="An order of work, and no forecast of remaining life.")
    criticality: Criticality
    simulated: bool
    state: State
    headline: str = Field(description="What was heard.")
    since: str
    change: float | None = Field(description="The distance from healthy, where 1 is the alarm.")
    first_check: str
    recording_id: str | None = Field(description="The latest that sounded wrong. Closing labels it.")
    taken_by: str | None
    taken_at: str | None
    work_order: str

    @classmethod
    def of(cls, owner: Overview, action: ActionSummary) -> Self:
        machine, summary = owner.machine, owner.summary
        return cls.model_validate(
            vars(action)
            | _named(machine)
            | {
                "criticality": machine.criticality,
                "simulated": machine.simulated,
                "state": summary.state,
                "headline": in_app_words(summary.headline),
                "since": iso_time(action.since),
                "first_check": in_app_words(action.first_check),
                "taken_at": action.taken_at and iso_time(action.taken_at),
            }
        )


class ActionChanges(Input):
    """Keys that are left out stay as they are."""

    taken: bool = Field(False, description="True gives it to the caller, and false gives it back.")
    work_order: OptionalName = ""


class Closing(Input):
    """With neither `label` nor `fault`, it teaches nothing."""

    label: Label | None = Field(None, description="`healthy` where nothing was wrong, or a fault's name.")
    fault: Label | None = Field(None, description="In place of `label`, never taken as healthy.")
    confirm: bool = Field(False, description="As for a recording's label.")
    note: Note = ""
    recording_id: str | None = Field(None, description="As it was shown. 409 if there is a newer one.")


class FaultOfMonth(NamedMachine):
    name: str
    at: str


class AlarmOfMonth(NamedMachine):
    at: str
    outcome: Outcome
    work_order: str
    closed_by: str | None
    note: str


class MonthSummary(BaseModel):
    month: str
    simulated: bool
    n_machines: int
    n_covered: int = Field(description="Machines with a recording that a model or a person judged.")
    uncovered: list[NamedMachine]
    faults: list[FaultOfMonth] = Field(description="Those that people confirmed.")
    alarms: list[AlarmOfMonth]
    n_true: int
    n_false: int
    n_unanswered: int
    false_share: float | None = Field(description="Of the alarms that have an answer, from 0 to 1.")


@router.get("/actions")
def list_actions(site: TheSite) -> list[OpenAction]:
    """The open ones, most urgent first."""
    return [OpenAction.of(owner, action) for owner, action in work.to_do(site)]


@router.patch("/actions/{action_id}")
def change_action(site: TheSite, caller: TheCaller, action_id: str, body: ActionChanges) -> OpenAction | None:
    """Take it, or note a work order's number. It then stays until it is closed. Null if it is over."""
    work.assign(site, action_id, body.model_dump(exclude_unset=True), by=caller.name)
    owner = overview(site, work.stored(site, action_id).machine_id)
    action = owner.summary.action
    return OpenAction.of(owner, action) if action and action.id == action_id else None


@router.post("/actions/{action_id}/close", status_code=204)
def close_action(site: TheSite, caller: TheCaller, action_id: str, body: Closing) -> None:
    """What was found teaches the model."""
    if body.label and body.fault:
        raise Refused(Message("label-and-fault"))
    name = body.fault or body.label
    found = Naming(name, as_fault=bool(body.fault), confirmed=body.confirm) if name else None
    work.close(site, action_id, found, note=body.note, seen_id=body.recording_id, by=caller.name)


@router.get("/summary")
def get_summary(
    site: TheSite,
    month: Annotated[YearAndMonth | None, Query(description="Such as 2026-03. By default this one.")] = None,
    tz: Zone = None,
) -> MonthSummary:
    day = date.fromisoformat(f"{month}-01") if month else datetime.now(tz).date()
    found = month_of(site, day, tz)
    return MonthSummary(
        month=f"{day:%Y-%m}",
        simulated=found.is_simulated,
        n_machines=found.n_machines,
        n_covered=found.n_machines - len(found.uncovered),
        uncovered=[NamedMachine(**_named(machine)) for machine in found.uncovered],
        faults=[
            FaultOfMonth(**_named(machine), name=one.name, at=iso_time(one.at))
            for machine, one in found.faults
        ],
        alarms=[
            AlarmOfMonth.model_validate(vars(one) | _named(machine) | {"at": iso_time(one.alarmed_at or 0)})
            for machine, one in found.alarms
        ],
        n_true=found.outcomes["fault"],
        n_false=found.outcomes["false"],
        n_unanswered=found.outcomes["unanswered"],
        false_share=found.false_share,
    )
