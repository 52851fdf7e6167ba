"""Types of machine, and their machines side by side."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from enginear.service.fleet.machines import types as fleet
from enginear.service.store import faults, lessons, machines, types
from enginear.service.store.machines import Figures
from enginear.service.web.answers import LearntOn, MachineAnswer, NameplateFigures
from enginear.service.web.inputs import Name, NameplateInput, TheSite

router = APIRouter(prefix="/types", tags=["types"])


class TypeInput(NameplateInput):
    name: Name


class TypeDetails(NameplateFigures):
    id: str
    name: str


class SharedFault(LearntOn):
    name: str


class RankedMachine(BaseModel):
    machine: MachineAnswer
    recording_id: str | None = Field(description="Its latest usable one, which the two figures are of.")
    change: float | None = Field(description="The distance from its own baseline, where 1 is the alarm.")
    oddness: float | None = Field(
        description="About 1 is usual among its sisters. Null where too few compare."
    )


class TypeOverview(TypeDetails):
    faults: list[SharedFault]
    machines: list[RankedMachine] = Field(description="The odd one out first.")


def _details(one: types.MachineType) -> TypeDetails:
    return TypeDetails(id=one.id, name=one.name, **vars(Figures(**one.figures)))


@router.get("")
def list_types(site: TheSite) -> list[TypeDetails]:
    """A type begins when a machine is given its name."""
    with site.database.reading() as db:
        return [_details(one) for one in types.in_use(db)]


@router.get("/{type_id}")
def get_type(site: TheSite, type_id: str) -> TypeOverview:
    with site.database.reading() as db:
        details = _details(types.get(db, type_id))
        is_simulated = all(machine.simulated for machine in machines.of_type(db, type_id))
        shared = [
            SharedFault(
                name=faults.name_of(db, fault_id),
                machine_id=lesson.machine_id,
                machine_name=lesson.machine_name,
                recording_id=recording_id,
            )
            for lesson in lessons.chosen(db, type_id, is_simulated, for_day_one=False)
            for fault_id, recording_id in lesson.faults.items()
        ]
    ranked = [
        RankedMachine(
            machine=MachineAnswer.of(one.overview),
            recording_id=one.recording_id,
            change=one.change,
            oddness=one.oddness,
        )
        for one in fleet.side_by_side(site, type_id)
    ]
    return TypeOverview(**dict(details), faults=shared, machines=ranked)


@router.put("/{type_id}")
def describe_type(site: TheSite, type_id: str, described: TypeInput) -> TypeDetails:
    """Replace its name and its nameplate, for all its machines that have none of their own."""
    fleet.describe(site, type_id, described.name, Figures(**described.model_dump(exclude={"name"})))
    with site.database.reading() as db:
        return _details(types.get(db, type_id))
