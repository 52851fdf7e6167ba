"""What to do today, and the summary of a month."""

import re
from datetime import date, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import AfterValidator, Field

from enginear.messages import Message
from enginear.service.fleet.actions import work
from enginear.service.fleet.actions.work import month_of
from enginear.service.fleet.machines.managing import Overview, overview
from enginear.service.store import actions
from enginear.service.store.actions import Outcome, Urgency
from enginear.service.store.machines import Criticality
from enginear.service.store.summaries import ActionSummary, State
from enginear.service.web.answers import Answer, Change, Time, Words
from enginear.service.web.inputs import Input, LabelInput, OptionalName, TheCaller, TheSite, Zone, naming

router = APIRouter(tags=["actions"])


def _year_and_month(text: str) -> str:
    if not re.fullmatch(r"2[0-9]{3}-(0[1-9]|1[0-2])", text):
        raise ValueError(Message("must-be-month"))
    return text


YearAndMonth = Annotated[str, AfterValidator(_year_and_month)]


class NamedMachine(Answer):
    machine_id: str
    machine_name: str
    place: str
    asset_id: str


class OpenAction(NamedMachine):
    id: str
    urgency: Urgency = Field(description="It puts the work in order, and is no forecast of remaining life.")
    criticality: Criticality
    simulated: bool
    state: State
    headline: Words = Field(description="What was heard.")
    since: Time
    change: Change
    first_check: Words
    recording_id: str | None = Field(description="The latest abnormal recording, which closing labels.")
    taken_by: str | None
    taken_at: Time | None
    work_order: str


class ActionChanges(Input):
    """Keys that are left out stay as they are."""

    taken: bool = Field(False, description="True assigns the action to the caller. False releases it.")
    work_order: OptionalName = ""


class Closing(LabelInput):
    """What was found. With neither `label` nor `fault`, the model learns nothing."""

    recording_id: str | None = Field(
        None, description="The recording that was shown. 409 if there is a newer one."
    )


class FaultOfMonth(NamedMachine):
    name: str
    at: Time


class AlarmOfMonth(NamedMachine):
    at: Time
    outcome: Outcome
    work_order: str
    closed_by: str | None
    note: str


class MonthSummary(Answer):
    month: str
    simulated: bool
    n_machines: int
    n_covered: int = Field(description="How many machines have a recording that a model or a person judged.")
    uncovered: list[NamedMachine]
    faults: list[FaultOfMonth] = Field(description="The faults that people confirmed.")
    alarms: list[AlarmOfMonth]
    n_true: int
    n_false: int
    n_unanswered: int
    false_share: float | None = Field(description="The share of answered alarms that were false, 0 to 1.")


def _open_action(owner: Overview, action: ActionSummary) -> OpenAction:
    return OpenAction.of(owner.summary, action, **owner.machine.naming())


@router.get("/actions")
def list_actions(site: TheSite) -> list[OpenAction]:
    """List the open actions, most urgent first."""
    return [_open_action(owner, action) for owner, action in work.to_do(site)]


@router.patch("/actions/{action_id}")
def change_action(site: TheSite, caller: TheCaller, action_id: str, body: ActionChanges) -> OpenAction | None:
    """Take an action, or note its work order. It then stays open until a person closes it.

    The answer is null if the action has ended.
    """
    work.assign(site, action_id, body.model_dump(exclude_unset=True), by=caller.name)
    owner = overview(site, site.read(actions.get, action_id).machine_id)
    action = owner.summary.action
    return _open_action(owner, action) if action and action.id == action_id else None


@router.post("/actions/{action_id}/close", status_code=204)
def close_action(site: TheSite, caller: TheCaller, action_id: str, body: Closing) -> None:
    """Close an action. What was found becomes the label of its recording, and the model learns from it."""
    found = naming(body.label, body.fault, body.confirm)
    work.close(site, action_id, found, note=body.note, seen_id=body.recording_id, by=caller.name)


@router.get("/summary")
def get_summary(
    site: TheSite,
    month: Annotated[YearAndMonth | None, Query(description="As in 2026-03. The default is today's.")] = None,
    tz: Zone = None,
) -> MonthSummary:
    """Summarise a month: the machines covered, the faults found, and the share of false alarms."""
    day = date.fromisoformat(f"{month}-01") if month else datetime.now(tz).date()
    found = month_of(site, day, tz)
    return MonthSummary(
        month=f"{day:%Y-%m}",
        simulated=found.is_simulated,
        n_machines=found.n_machines,
        n_covered=found.n_machines - len(found.uncovered),
        uncovered=[NamedMachine.of(**machine.naming()) for machine in found.uncovered],
        faults=[
            FaultOfMonth.of(name=one.name, at=one.at, **machine.naming()) for machine, one in found.faults
        ],
        alarms=[AlarmOfMonth.of(one, at=one.alarmed_at, **machine.naming()) for machine, one in found.alarms],
        n_true=found.outcomes["fault"],
        n_false=found.outcomes["false"],
        n_unanswered=found.outcomes["unanswered"],
        false_share=found.false_share,
    )
