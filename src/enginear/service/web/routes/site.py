"""The site as a whole: its faults' names, the alerts that did not arrive, and the demo motor."""

import time

from fastapi import APIRouter
from pydantic import Field

from enginear.datasets.simulated import CONDITIONS
from enginear.messages import Message
from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.fleet.machines import demo
from enginear.service.fleet.recordings import labels
from enginear.service.store import audit, faults, machines, outbox, types
from enginear.service.store.summaries import State
from enginear.service.store.tokens import Role
from enginear.service.web.answers import Answer, MachineAnswer, RecordingAnswer, Time, Words, recording_answer
from enginear.service.web.inputs import ADMIN, Input, Label, TheCaller, TheContext, TheSite
from enginear.service.web.routes.machines import get_machine

router = APIRouter(tags=["site"])


class About(Answer):
    url: str
    now: Time = Field(description="The time by the server's clock.")
    is_shared: bool = Field(description="Other computers than the server's own can connect.")
    has_model: bool
    certificate_sha256: str | None = Field(
        description="The fingerprint of the authority at /certificate.crt."
    )
    certificate_expires_at: Time | None = Field(description="It is null if the service does not use HTTPS.")
    warnings: list[Words] = Field(description="Warnings about the server's disk and its certificate.")
    webhook_trouble: str | None = Field(description="Why the latest undelivered webhook call failed.")
    n_undelivered: int
    faults: list[str] = Field(description="The faults that people have named, most common first.")
    places: list[str]
    types: list[str]
    simulated_conditions: list[str]
    upload_limit_bytes: int
    undelete_days: int
    person: str | None = Field(description="The caller's name, or null for the site's own token.")
    role: Role
    phone_id: str | None


class Alert(Answer):
    id: str
    output: str = Field(description="An alert that waits for several outputs is listed once for each.")
    at: Time
    machine_id: str
    machine_name: str
    state: State
    headline: Words
    trouble: Words | None = Field(description="The last error, or null if it waits behind another alert.")
    given_up: bool


class Renaming(Input):
    name: Label
    new_name: Label
    confirm: bool = Field(False, description="Confirms a `new_name` that may read as healthy.")


class Simulation(Input):
    condition: str


@router.get("/site")
def get_site(context: TheContext, caller: TheCaller) -> About:
    """Get the site's settings and warnings, the names that are in use, and the caller's role."""
    site, alerts = context.site, list_undelivered_alerts(context.site)
    return About.of(
        context.address,
        caller,
        now=time.time(),
        has_model=site.model is not None,
        certificate_sha256=context.tls and context.tls.fingerprint,
        certificate_expires_at=context.tls and context.tls.current.expires_at.timestamp(),
        warnings=context.warnings.messages(),
        webhook_trouble=next(
            (alert.trouble for alert in alerts if alert.trouble and alert.output == outbox.WEBHOOK), None
        ),
        n_undelivered=len(alerts),
        faults=site.read(faults.names_in_use),
        places=site.read(machines.places),
        types=[one.name for one in site.read(types.in_use)],
        simulated_conditions=list(CONDITIONS),
        upload_limit_bytes=limits.UPLOAD_BYTES,
        undelete_days=limits.UNDELETE_DAYS,
        person=caller.name,
    )


@router.post("/faults/rename", status_code=204)
def rename_fault(site: TheSite, renaming: Renaming) -> None:
    """Rename a fault on every machine. If another fault has the new name, the two are merged."""
    new = labels.Naming(renaming.new_name, as_fault=True, confirmed=renaming.confirm)
    labels.rename_everywhere(site, renaming.name, new)


@router.get("/alerts")
def list_undelivered_alerts(site: TheSite) -> list[Alert]:
    """List the alerts whose delivery is failing or was given up, newest first."""
    return [
        Alert.of(one.change, one, trouble=one.last_error, given_up=one.due_at is None)
        for one in site.read(outbox.undelivered, site.outputs)
    ]


@router.delete("/alerts/{alert_id}", status_code=204)
def dismiss_alert(site: TheSite, alert_id: str) -> None:
    """Dismiss an alert whose delivery was given up."""
    with site.database.transaction() as db:
        if not outbox.dismiss(db, alert_id, site.outputs):
            raise NotFound(Message("no-such-alert"))
        audit.note(db, "alert-dismissed", before={"id": alert_id})


@router.post("/demo", status_code=201, dependencies=ADMIN)
def add_demo_motor(site: TheSite) -> MachineAnswer:
    """Add a simulated motor with ten days of history, and two simulated sisters."""
    return get_machine(site, demo.add_demo_motor(site))


@router.post("/machines/{machine_id}/simulated", status_code=201)
def record_simulated(site: TheSite, machine_id: str, simulation: Simulation) -> RecordingAnswer:
    """Add a recording to the demo motor, in one of the site's `simulated_conditions`."""
    return recording_answer(site, demo.record_simulated(site, machine_id, simulation.condition))
