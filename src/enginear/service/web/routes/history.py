"""A machine's whole history, for charts and for export."""

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from enginear.service.fleet.machines import exports
from enginear.service.fleet.machines.exports import MarkKind, marks
from enginear.service.fleet.states.of_recordings import recording_state
from enginear.service.store import baselines, machines, points, recordings
from enginear.service.store.judgements import RecordingState
from enginear.service.store.recordings import StoredRecording, TimeSource
from enginear.service.web.answers import Answer, Change, Time, attachment, point_name
from enginear.service.web.inputs import TheCaller, TheSite, Zone
from enginear.wear.stages import Stage

router = APIRouter(prefix="/machines/{machine_id}", tags=["history"])


class TrendPoint(Answer):
    id: str
    recorded_at: Time
    time_source: TimeSource
    state: RecordingState
    change: Change
    stage: Stage | None
    level_db: float | None
    model_version: int | None


class TrendMark(Answer):
    kind: MarkKind
    at: Time
    by: str | None
    text: str = Field(description="A baseline's note, or the fault that was found or repaired.")
    recording_id: str | None
    set_aside: bool = Field(description="This baseline is not in use, because an older model was restored.")


class TrendAnswer(Answer):
    points: list[TrendPoint]
    marks: list[TrendMark]


@router.get("/trend")
def get_trend(site: TheSite, machine_id: str) -> TrendAnswer:
    """Get the latest verdict on each recording, and the baselines, faults and repairs, oldest first.

    A repeated file is left out. Two takes that were judged together give one point.
    """
    with site.database.reading() as db:
        history = recordings.history(db, machines.get(db, machine_id).id)[::-1]
        started = baselines.history(db, machine_id)
    shown = [_trend_point(one) for one in history if not one.repeated and one.take != "first"]
    return TrendAnswer.of(points=shown, marks=list(marks(history, started)))


def _trend_point(recording: StoredRecording) -> TrendPoint:
    state, verdict = recording_state(recording), recording.latest.verdict
    change = None if state == "unchecked" else verdict.change
    return TrendPoint.of(recording, recording.latest, state=state, change=change, level_db=verdict.level_db)


@router.get("/history.csv", response_class=Response)
def export_history(site: TheSite, machine_id: str, tz: Zone = None) -> Response:
    """Download a table with one row for each recording, oldest first."""
    with site.database.reading() as db:
        machine, history = machines.get(db, machine_id), recordings.history(db, machine_id)
    content = exports.history_csv(machine, history[::-1], tz)
    return Response(content, headers=attachment(machine.name, ".csv"), media_type="text/csv")


@router.get("/labelled.zip", response_class=Response)
def export_labelled_sound(site: TheSite, caller: TheCaller, machine_id: str, tz: Zone = None) -> Response:
    """Download the labelled recordings for `enginear train`. Those of earlier baselines are left out."""
    with site.database.reading() as db:
        point = points.get(db, machine_id)
        name = point_name(machines.get(db, point.machine_id).name, point.sensor_name)
    return StreamingResponse(
        exports.labelled_zip(site, point.id, name, tz, with_talk=caller.role != "viewer"),
        headers=attachment(name, ".zip"),
        media_type="application/zip",
    )
