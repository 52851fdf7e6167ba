"""Accept an uploaded recording. It is stored only once, and before the upload is acknowledged."""

import io
import math
import time
import uuid
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.audio.recording import Recording
from enginear.datasets.strays import claims_recording
from enginear.diagnosis.verdict import Verdict
from enginear.errors import SoundTooLong, UnreadableSound
from enginear.messages import Message
from enginear.sensor.protocol import Purpose
from enginear.service import limits
from enginear.service.errors import Conflict
from enginear.service.fleet.changes import changing
from enginear.service.fleet.learning.teaching import follow_labels, mark_withdrawn
from enginear.service.fleet.recordings.corrections import can_be_labelled, move
from enginear.service.fleet.recordings.dating import Times
from enginear.service.fleet.recordings.labels import Naming, usual_label
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.judging import judge
from enginear.service.fleet.verdicts.sisters import warning_against_healthy
from enginear.service.fleet.verdicts.wear import measure_owed
from enginear.service.store import audit, machines, recordings, signs
from enginear.service.store.files import DataFolder, sha256_of
from enginear.service.store.recordings import DOUBTFUL, HEALTHY, WITHHELD, Signature, StoredRecording
from enginear.service.store.rows import Db
from enginear.wear.signs import WearSigns

_MOST_MEASURED = 8  # earlier recordings that are measured while the sender waits
_QUICK_BYTES = 4_000_000  # parsed in under a second
_SAMPLE_BYTES = 250_000
_MARGIN = 1.05  # nearer to the limit than this, the reader decides


@dataclass(frozen=True, kw_only=True)
class Upload:
    content: BinaryIO
    name: str
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    times: Times = field(default_factory=lambda: Times(time.time()))
    label: Naming | None = None
    note: str = ""
    capture: dict[str, Any] = field(default_factory=dict)
    second_take_of: str | None = None
    by: str | None = None
    sensor_id: str | None = None
    point_id: str | None = None  # None for the phones' point
    purpose: Purpose | None = None
    alarm_id: int | None = None
    has_talk: bool = False


def accept(site: Site, machine_id: str, upload: Upload) -> tuple[StoredRecording, bool]:
    """Judge and store an upload, and return whether it is new too. Raises UnreadableSound or SoundTooLong."""
    with site.folder.draft(upload.content) as draft:
        sha256 = sha256_of(draft)
        _mend_copies(site, machine_id, draft, sha256)
        with site.database.reading() as db:
            earlier = _already_here(db, machine_id, upload.id, sha256)
            label = usual_label(db, upload.label) if upload.label and not earlier else None
        # If it is under another machine, that machine was deleted before the phone got the answer.
        if earlier:
            return earlier if earlier.machine_id == machine_id else move(site, earlier, machine_id), False

        sound = within_limits(site, draft, upload.name)
        recorded_at, time_source = upload.times.date(draft, upload.name)
        point_id = upload.point_id or machine_id
        made_by = upload.times.arrived_at if time_source in DOUBTFUL else recorded_at
        judgement, wear_signs = judge(site, point_id, sound, made_by=made_by)
        if wear_signs:  # it may pass as healthy, so its stage of wear is needed now
            measure_owed(site, point_id, n_latest=_MOST_MEASURED)
        label = label if can_be_labelled(judgement) else None
        is_unasked = label == HEALTHY and upload.label is not None and not upload.label.confirmed
        # Withhold only the label, because a refusal would lose a recording that was made offline.
        is_withheld = is_unasked and warning_against_healthy(judgement) is not None
        label = None if is_withheld else label
        given = {"sound": True, "label": label, "note": upload.note, WITHHELD: is_withheld}
        with (
            site.folder.sounds.keeping(draft, _suffix(upload.name)) as name,
            changing(site, machine_id) as db,
        ):
            recording = StoredRecording(
                id=upload.id,
                machine_id=machine_id,
                point_id=point_id,
                recorded_at=recorded_at,
                received_at=time.time(),
                time_source=time_source,
                file=name,
                original_name=str(upload.name),
                sha256=sha256,
                repeated=bool(recordings.copies(db, machine_id, sha256)),
                capture=upload.capture,
                first=judgement,
                label=label,
                note=upload.note,
                signatures={what: Signature(upload.by, time.time()) for what in given if given[what]},
                sensor_id=upload.sensor_id,
                purpose=upload.purpose,
                alarm_id=upload.alarm_id,
                has_talk=upload.has_talk,
                second_take_of=upload.second_take_of,
            )
            # A phone that lost the answer may have sent it again while this one was judged.
            if not (earlier := _already_here(db, machine_id, upload.id, sha256)):
                _add(db, recording, wear_signs)
    if earlier:
        site.folder.sounds.remove(name)
    return site.read(recordings.get, upload.id), not earlier


def diagnose(site: Site, upload: Upload, *, rate_hz: float | None, channel: str | None) -> Verdict:
    """Diagnose a file with the server's own model. Nothing is stored."""
    if site.model is None:
        raise Conflict("The server has no model for this route. Start it with --model.")
    with site.folder.draft(upload.content) as draft, site.cores:
        try:
            return site.model.diagnose(within_limits(site, draft, upload.name, rate_hz, channel))
        except UnreadableSound as error:
            return Verdict("error", reason=error.message)


def _add(db: Db, recording: StoredRecording, wear_signs: WearSigns | None) -> None:
    recordings.add(db, recording)
    if recording.sensor_id is None:
        audit.note(
            db, "recording-added", recording.machine_id, recording.id, after={"label": recording.label}
        )
    if wear_signs:
        signs.keep(db, recording.id, recording.first.figures, wear_signs)
    if recording.label:
        follow_labels(db, recording.point_id)
    else:
        mark_withdrawn(db, recording.point_id, only=recording.id)


def _mend_copies(site: Site, machine_id: str, draft: Path, sha256: str) -> None:
    """Restore a lost or damaged stored copy from a file that was sent again."""
    with site.database.reading() as db:
        copies = recordings.copies(db, machines.get(db, machine_id).id, sha256)
    for sound in copies:
        if not site.folder.is_whole(sound):
            with draft.open("rb") as content, site.folder.draft(content) as copy:
                site.folder.sounds.keep(copy, sound.file)
            with changing(site, machine_id) as db:
                signs.forget(db, sound.id)
                if sound.label:
                    follow_labels(db, recordings.get(db, sound.id).point_id)


def within_limits(
    site: Site, draft: Path, name: str, rate_hz: float | None = None, channel: str | None = None
) -> Recording:
    sound = Recording(
        draft, rate_hz, channel, title=name, longest_s=limits.SOUND_S, most_samples=limits.SOUND_SAMPLES
    )
    refuse_if_too_long(site.folder, draft, sound)
    return sound


def _already_here(db: Db, machine_id: str, recording_id: str, sha256: str) -> StoredRecording | None:
    if (recording := recordings.find(db, recording_id)) is None:
        return None
    owner = machines.get(db, recording.machine_id, deleted_too=True)
    if recording.sha256 != sha256 or not (owner.id == machine_id or owner.deleted_at):
        raise Conflict(Message("id-in-use", id=recording_id))
    return recording


def _suffix(name: str) -> str:
    """A safe suffix for the stored file. No other part of a user's file name is used on the disk."""
    suffix = PurePath(name).suffix.lower()
    return suffix if suffix.isascii() and (claims_recording(suffix) or suffix == ".csv") else ".dat"


def refuse_if_too_long(folder: DataFolder, draft: Path, sound: Recording) -> None:
    """Estimate a text export's length from its first lines, which is faster than parsing it all."""
    if draft.stat().st_size < _QUICK_BYTES:
        return
    with draft.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
        if identify(head[:HEAD_BYTES]) is not Format.TEXT or b"\n" not in head:
            return
        n_lines = head.count(b"\n") + sum(part.count(b"\n") for part in iter(partial(file.read, 2**20), b""))
    end = head.rindex(b"\n") + 1
    whole_lines = head[: end + head.startswith(b"\0", end)]  # UTF-16 has one more byte to a line's end
    with folder.draft(io.BytesIO(whole_lines)) as start:
        try:
            samples, rate_hz = replace(sound, source=start, longest_s=None).read(first_s=math.inf)
        except UnreadableSound:
            return  # the complete file may still be readable
    if len(samples) / rate_hz * n_lines / whole_lines.count(b"\n") > _MARGIN * limits.SOUND_S:
        raise SoundTooLong(Message("over-length-limit", name=sound.name, limit_s=limits.SOUND_S))
