"""Recordings: sending, correcting and deleting them."""

import uuid
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError

from enginear.messages import Message
from enginear.service.errors import Forbidden, Refused
from enginear.service.fleet.recordings import corrections, deleting
from enginear.service.fleet.recordings.dating import Times
from enginear.service.fleet.recordings.deleting import kept_until
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.store import deleted_recordings, machines, recordings
from enginear.service.store.judgements import RecordingState
from enginear.service.web.answers import Answer, RecordingAnswer, Time, recording_answer, recording_answers
from enginear.service.web.inputs import (
    CONFIRM,
    FAULT,
    ID_PATTERN,
    LABEL,
    STRICT_FORM,
    Input,
    Label,
    LabelInput,
    Note,
    TheCaller,
    TheSite,
    name_of,
    naming,
)

router = APIRouter(tags=["recordings"])
_CAPTURE = TypeAdapter(dict[str, str | bool | int | float | None])
KeepModel = Annotated[bool, Query(description="Refuse with 409 if the machine would lose its model.")]


class SeenRecording(Input):
    label: str | None = None
    note: str = ""
    recorded_at: AwareDatetime | None = None


class RecordingChanges(LabelInput):
    """Keys that are left out stay as they are. A `label` of null removes the label."""

    recorded_at: AwareDatetime | None = None
    seen: SeenRecording | None = Field(
        None, description="The old values, to detect a colleague's change (409)."
    )

    def changes(self) -> dict[str, Any]:
        given = self.model_dump(include={"label", "note"}, exclude_unset=True)
        if self.fault and "label" in given:
            raise Refused(Message("label-and-fault"))
        if found := naming(self.label, self.fault, self.confirm):
            given["label"] = found
        return given | ({"recorded_at": self.recorded_at.timestamp()} if self.recorded_at else {})


class Destination(Input):
    machine_id: str


class DeletedRecording(Answer):
    id: str
    machine_id: str
    machine_name: str
    recorded_at: Time
    state: RecordingState = Field(description="Its state when it was deleted.")
    deleted_at: Time
    deleted_by: str | None
    kept_until: Time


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
    id: Annotated[str | None, Form(pattern=ID_PATTERN, description="It makes retries safe.")] = None,
    recorded_at: Annotated[AwareDatetime | None, Form(description="By default the file's own time.")] = None,
    modified_at: Annotated[AwareDatetime | None, Form(description="The file's modification time.")] = None,
    sent_at: Annotated[AwareDatetime | None, Form(description="The sender's clock at sending.")] = None,
    label: Annotated[Label | None, Form(description=LABEL)] = None,
    fault: Annotated[Label | None, Form(description=FAULT)] = None,
    confirm: Annotated[bool, Form(description=CONFIRM)] = False,
    note: Annotated[Note, Form()] = "",
    capture: Annotated[str, Form(max_length=4000, description="The microphone's settings, as JSON.")] = "{}",
    second_take_of: Annotated[
        str | None, Form(pattern=ID_PATTERN, description="The id of the Check that this is a second take of.")
    ] = None,
) -> RecordingAnswer:
    """Store and judge a recording. Once it is on the disk, the answer is 201, or 200 for a repeated `id`."""
    try:
        settings = _CAPTURE.validate_json(capture)
    except ValidationError as error:
        raise Refused(Message("bad-capture")) from error
    upload = Upload(
        content=file.file,
        name=name_of(file),
        id=id or str(uuid.uuid4()),
        times=Times(request.state.arrived_at, *map(_seconds, (recorded_at, sent_at, modified_at))),
        label=naming(label, fault, confirm),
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
    """List a machine's recordings, newest first."""
    history = site.read(
        recordings.history, site.read(machines.get, machine_id).id, limit=limit, offset=offset
    )
    return recording_answers(site, machine_id, history)


@router.get("/recordings/{recording_id}")
def get_recording(site: TheSite, recording_id: str) -> RecordingAnswer:
    """Get a recording with its verdicts."""
    return recording_answer(site, site.read(recordings.get, recording_id))


@router.patch("/recordings/{recording_id}")
def correct_recording(
    site: TheSite, caller: TheCaller, recording_id: str, body: RecordingChanges, keep_model: KeepModel = False
) -> RecordingAnswer:
    """Change a recording's label, note or time. A new label retrains the model."""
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
    """Move a recording to the machine at which it was really made. That machine's model then judges it."""
    recording = site.read(recordings.get, recording_id)
    return recording_answer(site, corrections.move(site, recording, to.machine_id, keep_model=keep_model))


@router.delete("/recordings/{recording_id}", status_code=204)
def delete_recording(
    site: TheSite,
    caller: TheCaller,
    recording_id: str,
    keep_model: KeepModel = False,
    for_good: Annotated[
        bool, Query(description="Remove it for good, even if already deleted. Only an admin may.")
    ] = False,
) -> None:
    """Delete a recording. This can be undone for the site's `undelete_days`."""
    if for_good and caller.role != "admin":
        raise Forbidden(Message("admins-only"))
    (deleting.purge if for_good else deleting.delete)(site, recording_id, keep_model=keep_model)


@router.get("/deleted-recordings")
def list_deleted_recordings(site: TheSite, machine_id: str | None = None) -> list[DeletedRecording]:
    """List the deleted recordings that can still be brought back, latest first."""
    with site.database.reading() as db:
        deleted = [one for one in deleted_recordings.every(db) if machine_id in (None, one.machine_id)]
        names = {one.id: one.name for one in machines.among(db, [one.machine_id for one in deleted])}
    return [
        DeletedRecording.of(one, machine_name=names[one.machine_id], kept_until=kept_until(one.deleted_at))
        for one in deleted
        if one.machine_id in names
    ]


@router.post("/recordings/{recording_id}/undelete")
def undelete_recording(site: TheSite, recording_id: str) -> RecordingAnswer:
    """Bring back a deleted recording."""
    deleting.undelete(site, recording_id)
    return get_recording(site, recording_id)
