"""A machine's whole history: for charts, and to take away."""

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from enginear.service.fleet.machines import exports
from enginear.service.fleet.machines.history import MarkKind, marks
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.states.of_recordings import recording_state
from enginear.service.store import baselines, machines, points, recordings
from enginear.service.store.judgements import RecordingState
from enginear.service.store.recordings import TimeSource
from enginear.service.web.answers import attachment, point_name
from enginear.service.web.inputs import TheCaller, TheSite, Zone
from enginear.wear.stages import Stage

router = APIRouter(prefix="/machines/{machine_id}", tags=["history"])


class TrendPoint(BaseModel):
    id: str
    recorded_at: str
    time_source: TimeSource
    state: RecordingState
    change: float | None = Field(description="The distance from healthy, where 1 is the alarm.")
    stage: Stage | None
    level_db: float | None
    model_version: int | None


class TrendMark(BaseModel):
    kind: MarkKind
    at: str
    by: str | None
    text: str = Field(description="A baseline's note, or the fault that was found or mended.")
    recording_id: str | None
    set_aside: bool = Field(description="A baseline that is not in use, since an older model was restored.")


class TrendAnswer(BaseModel):
    points: list[TrendPoint]
    marks: list[TrendMark]


@router.get("/trend")
def get_trend(site: TheSite, machine_id: str) -> TrendAnswer:
    """Every recording but repeated files, as last judged, with baselines and repairs. Oldest first.

    Two takes that were judged together are one point.
    """
    with site.database.reading() as db:
        history = recordings.history(db, machines.get(db, machine_id).id)[::-1]
        started = baselines.history(db, machine_id)
    return TrendAnswer(
        points=[
            TrendPoint(
                id=one.id,
                recorded_at=iso_time(one.recorded_at),
                time_source=one.time_source,
                state=recording_state(one),
                change=None if recording_state(one) == "unchecked" else one.latest.verdict.change,
                stage=one.stage,
                level_db=one.latest.verdict.level_db,
                model_version=one.latest.model_version,
            )
            for one in history
            if not one.repeated and one.take != "first"
        ],
        marks=[
            TrendMark.model_validate(vars(mark) | {"at": iso_time(mark.at)})
            for mark in marks(history, started)
        ],
    )


@router.get("/history.csv", response_class=Response)
def export_history(site: TheSite, machine_id: str, tz: Zone = None) -> Response:
    """Every recording, oldest first."""
    with site.database.reading() as db:
        machine, history = machines.get(db, machine_id), recordings.history(db, machine_id)
    content = exports.history_csv(machine, history[::-1], tz)
    return Response(content, headers=attachment(machine.name, ".csv"), media_type="text/csv")


@router.get("/labelled.zip", response_class=Response)
def export_labelled_sound(site: TheSite, caller: TheCaller, machine_id: str, tz: Zone = None) -> Response:
    """A folder per label, as `enginear train` takes it. Earlier baselines are left out."""
    with site.database.reading() as db:
        point = points.get(db, machine_id)
        name = point_name(machines.get(db, point.machine_id).name, point.sensor_name)
    return StreamingResponse(
        exports.labelled_zip(site, point.id, name, tz, with_talk=caller.role != "viewer"),
        headers=attachment(name, ".zip"),
        media_type="application/zip",
    )
