"""Recordings: sending, correcting and deleting them."""

import uuid
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from enginear.messages import Message
from enginear.service.errors import Forbidden, Refused
from enginear.service.fleet.recordings import corrections, deleting
from enginear.service.fleet.recordings.dating import Times, iso_time
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.store import deleted_recordings, machines, recordings
from enginear.service.store.judgements import RecordingState
from enginear.service.web.answers import RecordingAnswer, recording_answer, recording_answers
from enginear.service.web.inputs import (
    ID_PATTERN,
    STRICT_FORM,
    Input,
    Label,
    Note,
    TheCaller,
    TheSite,
    name_of,
)

router = APIRouter(tags=["recordings"])
_CAPTURE = TypeAdapter(dict[str, str | bool | int | float | None])
_CONFIRM = "The name is a fault's though it may read as healthy, or the sound is healthy despite a warning."
KeepModel = Annotated[bool, Query(description="Refuse with 409 if the machine would lose its model.")]


class SeenRecording(Input):
    label: str | None = None
    note: str = ""
    recorded_at: AwareDatetime | None = None


class RecordingChanges(Input):
    """Keys that are left out stay as they are."""

    label: Label | None = Field(None, description="`healthy`, a fault's name, or null to take a label back.")
    fault: Label | None = Field(
        None, description="In place of `label`, a name that is never taken as healthy."
    )
    confirm: bool = Field(False, description=_CONFIRM)
    note: Note = ""
    recorded_at: AwareDatetime | None = None
    seen: SeenRecording | None = Field(None, description="Refuse with 409 if these have changed meanwhile.")

    def changes(self) -> dict[str, Any]:
        given = self.model_dump(include={"label", "note"}, exclude_unset=True)
        if self.fault and "label" in given:
            raise Refused(Message("label-and-fault"))
        if name := self.fault or self.label:
            given["label"] = Naming(name, as_fault=bool(self.fault), confirmed=self.confirm)
        return given | ({"recorded_at": self.recorded_at.timestamp()} if self.recorded_at else {})


class Destination(Input):
    machine_id: str


class DeletedRecording(BaseModel):
    id: str
    machine_id: str
    machine_name: str
    recorded_at: str
    state: RecordingState = Field(description="When it was deleted.")
    deleted_at: str
    deleted_by: str | None
    kept_until: str


def _seconds(time: datetime | None) -> float | None:
    return time.timestamp() if time else None


@router.post("/machines/{machine_id}/recordings", status_code=201, dependencies=STRICT_FORM)
def add_recording(
    site: TheSite,
    caller: TheCaller,
    request: Request,
    response: Response,
    machine_id: str,
    file: UploadFile,
    id: Annotated[str | None, Form(pattern=ID_PATTERN, description="Makes retries safe.")] = None,
    recorded_at: Annotated[
        AwareDatetime | None, Form(description="By default the file's own, or now.")
    ] = None,
    modified_at: Annotated[AwareDatetime | None, Form(description="Of a file of unknown age.")] = None,
    sent_at: Annotated[AwareDatetime | None, Form(description="By the same clock, to correct it.")] = None,
    label: Annotated[Label | None, Form(description="Only where a person knows the condition.")] = None,
    fault: Annotated[Label | None, Form(description="In place of `label`, never taken as healthy.")] = None,
    confirm: Annotated[bool, Form(description=_CONFIRM)] = False,
    note: Annotated[Note, Form()] = "",
    capture: Annotated[str, Form(max_length=4000, description="The microphone's settings, as JSON.")] = "{}",
    second_take_of: Annotated[
        str | None, Form(pattern=ID_PATTERN, description="The Check that it follows, from another spot.")
    ] = None,
) -> RecordingAnswer:
    """Keep and judge a recording. Answers once it is on the disk: 201, or 200 for a repeated `id`."""
    try:
        settings = _CAPTURE.validate_json(capture)
    except ValidationError as error:
        raise Refused(Message("bad-capture")) from error
    if label and fault:
        raise Refused(Message("label-and-fault"))
    upload = Upload(
        content=file.file,
        name=name_of(file),
        id=id or str(uuid.uuid4()),
        times=Times(
            request.state.arrived_at, _seconds(recorded_at), _seconds(sent_at), _seconds(modified_at)
        ),
        label=Naming(name, as_fault=bool(fault), confirmed=confirm) if (name := fault or label) else None,
        note=note,
        capture=settings,
        second_take_of=second_take_of,
        by=caller.name,
    )
    recording, is_new = accept(site, machine_id, upload)
    response.status_code = 201 if is_new else 200
    return recording_answer(site, recording)


@router.get("/machines/{machine_id}/recordings")
def list_recordings(
    site: TheSite,
    machine_id: str,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[RecordingAnswer]:
    """Newest first."""
    with site.database.reading() as db:
        history = recordings.history(db, machines.get(db, machine_id).id, limit=limit, offset=offset)
    return recording_answers(site, machine_id, history)


@router.get("/recordings/{recording_id}")
def get_recording(site: TheSite, recording_id: str) -> RecordingAnswer:
    return recording_answer(site, corrections.stored(site, recording_id))


@router.patch("/recordings/{recording_id}")
def correct_recording(
    site: TheSite, caller: TheCaller, recording_id: str, body: RecordingChanges, keep_model: KeepModel = False
) -> RecordingAnswer:
    """Say what was found, write a note, or correct its time. A new label retrains the model."""
    seen = body.seen.model_dump(exclude_unset=True) if body.seen else {}
    if "recorded_at" in seen:
        seen["recorded_at"] = _seconds(seen["recorded_at"])
    changed = corrections.correct(
        site, recording_id, body.changes(), seen=seen, by=caller.name, keep_model=keep_model
    )
    return recording_answer(site, changed)


@router.post("/recordings/{recording_id}/move")
def move_recording(
    site: TheSite, recording_id: str, to: Destination, keep_model: KeepModel = False
) -> RecordingAnswer:
    """To the machine that it was really made at, whose model judges it."""
    recording = corrections.stored(site, recording_id)
    return recording_answer(site, corrections.move(site, recording, to.machine_id, keep_model=keep_model))


@router.delete("/recordings/{recording_id}", status_code=204)
def delete_recording(
    site: TheSite,
    caller: TheCaller,
    recording_id: str,
    keep_model: KeepModel = False,
    for_good: Annotated[
        bool, Query(description="For admins: remove its file now, also if it is deleted.")
    ] = False,
) -> None:
    """It can be brought back for some days."""
    if for_good and caller.role != "admin":
        raise Forbidden(Message("admins-only"))
    (deleting.purge if for_good else deleting.delete)(site, recording_id, keep_model=keep_model)


@router.get("/deleted-recordings")
def list_deleted_recordings(site: TheSite, machine_id: str | None = None) -> list[DeletedRecording]:
    """Those that can still be brought back, latest first."""
    with site.database.reading() as db:
        deleted = [one for one in deleted_recordings.every(db) if machine_id in (None, one.machine_id)]
        names = {one.id: one.name for one in machines.among(db, [one.machine_id for one in deleted])}
    return [
        DeletedRecording(
            id=one.id,
            machine_id=one.machine_id,
            machine_name=names[one.machine_id],
            recorded_at=iso_time(one.recorded_at),
            state=one.state,
            deleted_at=iso_time(one.deleted_at),
            deleted_by=one.deleted_by,
            kept_until=iso_time(deleting.kept_until(one.deleted_at)),
        )
        for one in deleted
        if one.machine_id in names
    ]


@router.post("/recordings/{recording_id}/undelete")
def undelete_recording(site: TheSite, recording_id: str) -> RecordingAnswer:
    deleting.undelete(site, recording_id)
    return get_recording(site, recording_id)
