"""Machines: listing, describing and deleting them, and their baselines."""

import gzip
import time
from functools import lru_cache
from typing import Annotated

import segno
from fastapi import APIRouter, Query, Request, Response
from pydantic import AwareDatetime, Field

from enginear.messages import reader_language
from enginear.service.fleet.learning import baselines
from enginear.service.fleet.machines import exports
from enginear.service.fleet.machines import managing as fleet
from enginear.service.fleet.recordings.deleting import kept_until
from enginear.service.store import machines
from enginear.service.store.machines import Details
from enginear.service.web.answers import Answer, MachineAnswer, Time, attachment, machine_answer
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


class DeletedMachine(Answer):
    id: str
    name: str
    place: str
    deleted_at: Time
    deleted_by: str | None
    kept_until: Time


@lru_cache(maxsize=16_384)  # about 2 kB each
def _as_json(overview: fleet.Overview, _cache_key: object) -> bytes:
    """Cached, because every phone asks for the list twice a minute, and few machines change meanwhile."""
    return machine_answer(overview).model_dump_json().encode()


@router.get("/machines", response_model=list[MachineAnswer])
def list_machines(site: TheSite, request: Request, asset_id: str | None = None) -> Response:
    """List the machines, worst state first. Within a state, the one unheard for longest is first."""
    wanted = None
    if asset_id is not None:
        wanted = [owner.id] if (owner := site.read(machines.with_asset_id, asset_id)) else []
    language, hour = reader_language.get(), int(time.time() // 3600)
    content = b"[%b]" % b",".join(
        # Only `due` changes with time alone, and `due_at` while a sensor watches the machine.
        _as_json(one, (language, one.is_due, one.summary.is_watched and hour))
        for one in fleet.overviews(site, wanted)
    )
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(content, media_type="application/json")
    # A list of 2,000 machines has 3 MB, which is too slow for a phone with weak Wi-Fi.
    packed = gzip.compress(content, compresslevel=1)
    return Response(packed, headers={"Content-Encoding": "gzip"}, media_type="application/json")


@router.get("/machines.csv", response_class=Response)
def export_machines(site: TheSite) -> Response:
    """Download the machines' details, in the form that the import reads."""
    content = exports.machines_csv(site.read(machines.every))
    return Response(content, headers=attachment("machines", ".csv"), media_type="text/csv")


@router.post("/machines", status_code=201)
def add_machine(site: TheSite, machine: MachineInput) -> MachineAnswer:
    """Add a machine."""
    return get_machine(site, fleet.add(site, Details.from_flat(**machine.model_dump())))


@router.get("/machines/{machine_id}")
def get_machine(site: TheSite, machine_id: str) -> MachineAnswer:
    """Get a machine. With the id of a sensor's point, the answer has that sensor's baseline and model."""
    return machine_answer(fleet.overview(site, machine_id), machine_id)


@router.put("/machines/{machine_id}")
def describe_machine(site: TheSite, machine_id: str, machine: MachineChanges) -> MachineAnswer:
    """Replace a machine's name, speed, supply, poles and bearing. Other details stay if they are left out."""
    kept = MachineInput.model_fields.keys() - _ALWAYS_REPLACED - machine.model_fields_set
    seen = machine.seen.model_dump(exclude_unset=True) if machine.seen else {}
    fleet.describe(site, machine_id, machine.model_dump(exclude={"seen", *kept}), seen=seen)
    return get_machine(site, machine_id)


@router.delete("/machines/{machine_id}", status_code=204, dependencies=ADMIN)
def delete_machine(
    site: TheSite,
    caller: TheCaller,
    machine_id: str,
    for_good: Annotated[bool, Query(description="Remove it for good, even if already deleted.")] = False,
) -> None:
    """Delete a machine with its recordings and models. This can be undone for the site's `undelete_days`."""
    if for_good:
        fleet.purge(site, machine_id)
    else:
        fleet.delete(site, machine_id, by=caller.name)


@router.get("/deleted-machines")
def list_deleted_machines(site: TheSite) -> list[DeletedMachine]:
    """List the deleted machines that can still be brought back, latest first."""
    return [
        DeletedMachine.of(one, kept_until=kept_until(one.deleted_at)) for one in site.read(machines.deleted)
    ]


@router.post("/machines/{machine_id}/undelete", dependencies=ADMIN)
def undelete_machine(site: TheSite, machine_id: str) -> MachineAnswer:
    """Bring back a deleted machine, with its recordings and models."""
    fleet.undelete(site, machine_id)
    return get_machine(site, machine_id)


@router.post("/machines/{machine_id}/baseline")
def start_new_baseline(
    site: TheSite, caller: TheCaller, machine_id: str, baseline: BaselineInput | None = None
) -> MachineAnswer:
    """Learn the healthy sound again, as after a repair. The history and the named faults are kept."""
    baselines.start(site, machine_id, note=baseline.note if baseline else "", by=caller.name)
    return get_machine(site, machine_id)


@router.delete("/machines/{machine_id}/baseline")
def undo_baseline(
    site: TheSite,
    machine_id: str,
    seen: Annotated[
        AwareDatetime | None, Query(description="The `baseline_at` that was shown. 409 if it has changed.")
    ] = None,
) -> MachineAnswer:
    """Go back to the previous baseline and its model."""
    baselines.undo(site, machine_id, seen_at=seen.timestamp() if seen else None)
    return get_machine(site, machine_id)


@router.get("/machines/{machine_id}/sticker.svg", response_class=Response)
def get_sticker(context: TheContext, machine_id: str) -> Response:
    """Get a QR code that links to the machine's page. It contains no token."""
    link = context.address.machine_link(context.site.read(machines.get, machine_id).id)
    drawing = segno.make(link, error="q").svg_inline(omitsize=True, light="white")  # stickers get dirty
    return Response(
        drawing.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"'), media_type="image/svg+xml"
    )
