"""Machines: listing, describing and deleting them, and their baselines."""

import gzip
from typing import Annotated

import segno
from fastapi import APIRouter, Query, Request, Response
from pydantic import AwareDatetime, BaseModel, Field

from enginear.service.fleet.learning import baselines
from enginear.service.fleet.machines import exports
from enginear.service.fleet.machines import managing as fleet
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.recordings.deleting import kept_until
from enginear.service.store import machines
from enginear.service.store.machines import Details
from enginear.service.web import machine_listing
from enginear.service.web.answers import MachineAnswer, attachment
from enginear.service.web.inputs import (
    ADMIN,
    Input,
    MachineChanges,
    MachineInput,
    Note,
    TheCaller,
    TheContext,
    TheSite,
)

router = APIRouter(tags=["machines"])
_ALWAYS_REPLACED = {"name", "rpm", "supply_hz", "poles", "bearing"}


class BaselineInput(Input):
    note: Note = Field("", description="What was repaired.")


class DeletedMachine(BaseModel):
    id: str
    name: str
    place: str
    deleted_at: str
    deleted_by: str | None
    kept_until: str


@router.get("/machines", response_model=list[MachineAnswer])
def list_machines(site: TheSite, request: Request, asset_id: str | None = None) -> Response:
    """Worst first; within a state, the one that has gone longest without a recording."""
    with site.database.reading() as db:
        owner = machines.with_asset_id(db, asset_id or "")
    wanted = None if asset_id is None else [owner.id] if owner else []
    content = machine_listing.as_json(fleet.overviews(site, wanted))
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(content, media_type="application/json")
    # Of 2,000 machines it has 3 MB, which a phone at the edge of the Wi-Fi would not get in time.
    packed = gzip.compress(content, compresslevel=1)
    return Response(packed, headers={"Content-Encoding": "gzip"}, media_type="application/json")


@router.get("/machines.csv", response_class=Response)
def export_machines(site: TheSite) -> Response:
    """Their details, in the form that the import reads."""
    with site.database.reading() as db:
        content = exports.machines_csv(machines.every(db))
    return Response(content, headers=attachment("machines", ".csv"), media_type="text/csv")


@router.post("/machines", status_code=201)
def add_machine(site: TheSite, machine: MachineInput) -> MachineAnswer:
    return get_machine(site, fleet.add(site, Details.from_flat(**machine.model_dump())))


@router.get("/machines/{machine_id}")
def get_machine(site: TheSite, machine_id: str) -> MachineAnswer:
    return MachineAnswer.of(fleet.overview(site, machine_id), machine_id)


@router.put("/machines/{machine_id}")
def describe_machine(site: TheSite, machine_id: str, machine: MachineChanges) -> MachineAnswer:
    """Replace its name, speed, supply, poles and bearing. Its other details stay if they are left out."""
    kept = MachineInput.model_fields.keys() - _ALWAYS_REPLACED - machine.model_fields_set
    seen = machine.seen.model_dump(exclude_unset=True) if machine.seen else {}
    fleet.describe(site, machine_id, machine.model_dump(exclude={"seen", *kept}), seen=seen)
    return get_machine(site, machine_id)


@router.delete("/machines/{machine_id}", status_code=204, dependencies=ADMIN)
def delete_machine(
    site: TheSite,
    caller: TheCaller,
    machine_id: str,
    for_good: Annotated[
        bool, Query(description="Remove its files now. Also for one that is deleted.")
    ] = False,
) -> None:
    """With its recordings and models. It can be undone for some days."""
    if for_good:
        fleet.purge(site, machine_id)
    else:
        fleet.delete(site, machine_id, by=caller.name)


@router.get("/deleted-machines")
def list_deleted_machines(site: TheSite) -> list[DeletedMachine]:
    """Those that can still be brought back, latest first."""
    with site.database.reading() as db:
        deleted = machines.deleted(db)
    return [
        DeletedMachine.model_validate(
            vars(one)
            | {
                "deleted_at": iso_time(one.deleted_at or 0),
                "kept_until": iso_time(kept_until(one.deleted_at)),
            }
        )
        for one in deleted
    ]


@router.post("/machines/{machine_id}/undelete", dependencies=ADMIN)
def undelete_machine(site: TheSite, machine_id: str) -> MachineAnswer:
    fleet.undelete(site, machine_id)
    return get_machine(site, machine_id)


@router.post("/machines/{machine_id}/baseline")
def start_new_baseline(
    site: TheSite, caller: TheCaller, machine_id: str, baseline: BaselineInput | None = None
) -> MachineAnswer:
    """After a repair: learn the healthy sound anew. History and named faults are kept."""
    baselines.start(site, machine_id, note=baseline.note if baseline else "", by=caller.name)
    return get_machine(site, machine_id)


@router.delete("/machines/{machine_id}/baseline")
def undo_baseline(
    site: TheSite,
    machine_id: str,
    seen: Annotated[
        AwareDatetime | None, Query(description="Its `baseline_at`. 409 if that has changed.")
    ] = None,
) -> MachineAnswer:
    """Go back to the baseline and the model from before."""
    baselines.undo(site, machine_id, seen_at=seen.timestamp() if seen else None)
    return get_machine(site, machine_id)


@router.get("/machines/{machine_id}/sticker.svg", response_class=Response)
def get_sticker(context: TheContext, machine_id: str) -> Response:
    """A QR code of the machine's page. It holds no token."""
    with context.site.database.reading() as db:
        link = context.address.machine_link(machines.get(db, machine_id).id)
    drawing = segno.make(link, error="q").svg_inline(omitsize=True, light="white")  # stickers get dirty
    return Response(
        drawing.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"'), media_type="image/svg+xml"
    )
