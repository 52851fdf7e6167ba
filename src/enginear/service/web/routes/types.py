"""Types of machine, and their machines side by side."""

from fastapi import APIRouter
from pydantic import Field

from enginear.service.fleet.machines import types as fleet
from enginear.service.store import faults, lessons, machines, types
from enginear.service.store.machines import Figures
from enginear.service.web.answers import (
    Answer,
    Change,
    LearntOn,
    MachineAnswer,
    NameplateFigures,
    machine_answer,
)
from enginear.service.web.inputs import Name, NameplateInput, TheSite

router = APIRouter(prefix="/types", tags=["types"])


class TypeInput(NameplateInput):
    name: Name


class TypeDetails(NameplateFigures):
    id: str
    name: str


class SharedFault(LearntOn):
    name: str


class RankedMachine(Answer):
    machine: MachineAnswer
    recording_id: str | None = Field(description="Its latest usable recording, which gives the two figures.")
    change: Change
    oddness: float | None = Field(description="How unlike its sisters it is: 1 is usual. Null if too few.")


class TypeOverview(TypeDetails):
    faults: list[SharedFault]
    machines: list[RankedMachine] = Field(description="The most unusual machine is first.")


def _details(one: types.MachineType) -> TypeDetails:
    return TypeDetails.of(one, Figures(**one.figures))


@router.get("")
def list_types(site: TheSite) -> list[TypeDetails]:
    """List the types in use. A type is created when a machine is first given its name."""
    return list(map(_details, site.read(types.in_use)))


@router.get("/{type_id}")
def get_type(site: TheSite, type_id: str) -> TypeOverview:
    """Get a type with its shared faults, and compare its machines with each other."""
    with site.database.reading() as db:
        details = _details(types.get(db, type_id))
        is_simulated = all(machine.simulated for machine in machines.of_type(db, type_id))
        shared = [
            SharedFault.of(lesson, name=faults.name_of(db, fault_id), recording_id=recording_id)
            for lesson in lessons.chosen(db, type_id, is_simulated, for_day_one=False)
            for fault_id, recording_id in lesson.faults.items()
        ]
    compared = fleet.side_by_side(site, type_id)
    ranked = [RankedMachine.of(one, machine=machine_answer(one.overview)) for one in compared]
    return TypeOverview.of(details, faults=shared, machines=ranked)


@router.put("/{type_id}")
def describe_type(site: TheSite, type_id: str, described: TypeInput) -> TypeDetails:
    """Replace a type's name and nameplate. The nameplate applies to machines that have none of their own."""
    fleet.describe(site, type_id, described.name, Figures(**described.model_dump(exclude={"name"})))
    return _details(site.read(types.get, type_id))
