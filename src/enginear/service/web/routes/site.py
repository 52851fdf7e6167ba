"""The site as a whole: its faults' names, the alerts that did not arrive, and the demo motor."""

import time
from typing import cast

from fastapi import APIRouter
from pydantic import BaseModel, Field

from enginear.datasets.simulated import CONDITIONS
from enginear.messages import Message, in_app_words
from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.fleet.machines import demo
from enginear.service.fleet.recordings import labels
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.store import audit, faults, machines, outbox, types
from enginear.service.store.summaries import State
from enginear.service.store.tokens import Role
from enginear.service.web.answers import MachineAnswer, RecordingAnswer, recording_answer
from enginear.service.web.inputs import ADMIN, Input, Label, TheCaller, TheContext, TheSite
from enginear.service.web.routes.machines import get_machine

router = APIRouter(tags=["site"])


class About(BaseModel):
    url: str
    now: str = Field(description="By the server's clock.")
    is_shared: bool = Field(description="Whether anything but the server's own computer can connect.")
    has_model: bool
    certificate_sha256: str | None = Field(description="Of the service's own authority, at /certificate.crt.")
    certificate_expires_at: str | None = Field(description="Null where the service speaks no HTTPS itself.")
    warnings: list[str] = Field(description="Of the service itself: its disk and its certificate.")
    webhook_trouble: str | None = Field(description="Why the latest of the undelivered webhook calls failed.")
    n_undelivered: int
    faults: list[str] = Field(description="The faults that people have named, commonest first.")
    places: list[str]
    types: list[str]
    simulated_conditions: list[str]
    upload_limit_bytes: int
    undelete_days: int
    person: str | None = Field(description="The caller, or null for the site's own token.")
    role: Role
    phone_id: str | None


class Alert(BaseModel):
    id: str
    output: str = Field(description="A change that is owed to several is listed for each.")
    at: str
    machine_id: str
    machine_name: str
    state: State
    headline: str
    trouble: str | None = Field(description="Null while it waits behind an earlier one.")
    given_up: bool


class Renaming(Input):
    name: Label
    new_name: Label
    confirm: bool = Field(False, description="`new_name` is a fault, though it may read as healthy.")


class Simulation(Input):
    condition: str


@router.get("/site")
def get_site(context: TheContext, caller: TheCaller) -> About:
    with context.site.database.reading() as db:
        known, places, kinds = faults.names_in_use(db), machines.places(db), types.in_use(db)
    alerts = list_undelivered_alerts(context.site)
    return About(
        url=context.address.url,
        now=iso_time(time.time()),
        is_shared=context.address.is_shared,
        has_model=context.site.model is not None,
        certificate_sha256=context.tls.fingerprint if context.tls else None,
        certificate_expires_at=iso_time(context.tls.current.expires_at.timestamp()) if context.tls else None,
        warnings=[in_app_words(warning) for warning in context.warnings.messages()],
        webhook_trouble=next(
            (alert.trouble for alert in alerts if alert.trouble and alert.output == outbox.WEBHOOK), None
        ),
        n_undelivered=len(alerts),
        faults=known,
        places=places,
        types=[one.name for one in kinds],
        simulated_conditions=list(CONDITIONS),
        upload_limit_bytes=limits.UPLOAD_BYTES,
        undelete_days=limits.UNDELETE_DAYS,
        person=caller.name,
        role=cast(Role, caller.role),
        phone_id=caller.phone_id,
    )


@router.post("/faults/rename", status_code=204)
def rename_fault(site: TheSite, renaming: Renaming) -> None:
    """On every machine, in labels, verdicts and models. Another fault's name joins the two."""
    new = labels.Naming(renaming.new_name, as_fault=True, confirmed=renaming.confirm)
    labels.rename_everywhere(site, renaming.name, new)


@router.get("/alerts")
def list_undelivered_alerts(site: TheSite) -> list[Alert]:
    """The deliveries that are failing or were given up, newest first."""
    with site.database.reading() as db:
        deliveries = outbox.undelivered(db, site.outputs)
    return [
        Alert.model_validate(
            vars(one.change)
            | {
                "output": one.output,
                "at": iso_time(one.change.at),
                "headline": in_app_words(one.change.headline),
                "trouble": one.last_error and in_app_words(one.last_error),
                "given_up": one.due_at is None,
            }
        )
        for one in deliveries
    ]


@router.delete("/alerts/{alert_id}", status_code=204)
def dismiss_alert(site: TheSite, alert_id: str) -> None:
    """One that was given up."""
    with site.database.transaction() as db:
        if not outbox.dismiss(db, alert_id, site.outputs):
            raise NotFound(Message("no-such-alert"))
        audit.note(db, "alert-dismissed", before={"id": alert_id})


@router.post("/demo", status_code=201, dependencies=ADMIN)
def add_demo_motor(site: TheSite) -> MachineAnswer:
    """A simulated motor with ten days of simulated history."""
    return get_machine(site, demo.add_demo_motor(site))


@router.post("/machines/{machine_id}/simulated", status_code=201)
def record_simulated(site: TheSite, machine_id: str, simulation: Simulation) -> RecordingAnswer:
    """A new recording of the demo motor, in one of `simulated_conditions`."""
    return recording_answer(site, demo.record_simulated(site, machine_id, simulation.condition))
