"""A recording's sound, and the evidence behind its verdict."""

from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse, HTMLResponse

from enginear.messages import Message
from enginear.service.errors import Forbidden
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.evidence import Basis, evidence_of, pictures_of, playable
from enginear.service.store import recordings
from enginear.service.web.answers import attachment, evidence_answer
from enginear.service.web.inputs import TheCaller, TheSite, Zone
from enginear.service.web.phones import Caller

router = APIRouter(prefix="/recordings/{recording_id}", tags=["evidence"])
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
)
TheBasis = Annotated[
    Basis,
    Query(description="Use the nameplate and baseline of the first verdict, of the latest, or of today."),
]


def _check_may_hear(site: Site, caller: Caller, *recording_ids: str | None) -> None:
    if caller.role == "viewer" and site.read(recordings.with_talk, list(filter(None, recording_ids))):
        raise Forbidden(Message("talk-not-for-viewers"))


@router.get("/evidence")
def get_evidence(
    site: TheSite, recording_id: str, basis: TheBasis = "first", tz: Zone = None
) -> dict[str, Any]:
    """Get the evidence behind a verdict.

    It is that of `enginear explain --json`, with `model_version`, `baseline_recording_id` and `pictures`.
    """
    evidence = evidence_of(site, recording_id, basis, tz)
    return evidence_answer(evidence.explained) | {
        "model_version": evidence.model_version,
        "baseline_recording_id": evidence.baseline_id,
        "pictures": pictures_of(site, evidence),
    }


@router.get("/report", response_class=HTMLResponse)
def get_report(
    site: TheSite, caller: TheCaller, recording_id: str, basis: TheBasis = "first", tz: Zone = None
) -> Response:
    """Get the evidence as one printable HTML page."""
    from enginear.report.explanation import explanation_page  # matplotlib would slow every start

    evidence = evidence_of(site, recording_id, basis, tz)
    _check_may_hear(site, caller, recording_id, evidence.baseline_id)  # the page has both sounds in it
    page = explanation_page(evidence.explained, in_app=True)
    return HTMLResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@router.get("/sound", response_class=Response)
def get_sound(site: TheSite, caller: TheCaller, recording_id: str) -> Response:
    """Get the sound for listening, as a 16-bit mono WAV file at full volume."""
    _check_may_hear(site, caller, recording_id)
    return Response(playable(site, recording_id), media_type="audio/wav")


@router.get("/original", response_class=Response)
def get_original(site: TheSite, caller: TheCaller, recording_id: str) -> Response:
    """Download the file as it was uploaded."""
    _check_may_hear(site, caller, recording_id)
    recording = site.read(recordings.get, recording_id)
    path = site.folder.sound_path(recording)
    headers = attachment(PurePath(recording.original_name).stem, path.suffix)
    return FileResponse(path, headers=headers, media_type="application/octet-stream")
