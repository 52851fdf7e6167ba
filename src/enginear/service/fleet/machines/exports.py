"""Export the machines and their histories: CSV tables, the marks for a chart, and labelled sound as a ZIP."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import PurePath
from typing import Literal

from enginear.datasets.labels import label_key
from enginear.datasets.strays import is_hidden
from enginear.messages import Message, in_app_words
from enginear.service.errors import Conflict
from enginear.service.fleet.learning.teaching import trainable
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import headline, recording_state, shown_take, worst_opinion
from enginear.service.store import points, recordings
from enginear.service.store.baselines import Baseline
from enginear.service.store.files import Files
from enginear.service.store.judgements import Judgement
from enginear.service.store.machines import Details, Machine
from enginear.service.store.recordings import HEALTHY, StoredRecording, StoredSound
from enginear.text import spreadsheet_text

_CHUNK_BYTES = 1 << 20
_NAME_BYTES = 200
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
MarkKind = Literal["baseline", "fault", "repair"]


def measured_fault(judgement: Judgement) -> str | None:
    return next(
        (in_app_words(o.finding) for o in judgement.opinions if o.source == "lines" and o.finding), None
    )


_COLUMNS = (
    *("machine", "recorded_at", "state", "label", "status", "best_guess", "measured_fault", "confidence"),
    *("novelty", "level_db", "duration_s", "model_version", "note", "id", "change", "first_state"),
    *("local_time", "time_zone", "time_source", "recorded_by", "labelled_by", "place", "simulated", "stage"),
    *("take", "other_take_id", "headline", "heard_as", "first_model_version", "asset_id", "type"),
)


def _cells(
    machine: Machine, recording: StoredRecording, second_take: StoredRecording | None, zone: tzinfo | None
) -> dict[str, object]:
    """One row as the app shows it: by the latest judgement, which for two takes is their joint one."""
    speaker, first, local_time = second_take or recording, recording.first, recording.local_time(zone)
    latest, is_dated = speaker.latest, recording.time_source != "unknown"
    signers = {what: signature.by for what, signature in recording.signatures.items()}
    return (
        vars(latest.verdict)
        | {
            "level_db": first.verdict.level_db,
            "duration_s": first.verdict.duration_s,
            "machine": machine.name,
            "recorded_at": iso_time(recording.recorded_at),
            "state": recording_state(speaker),
            "headline": in_app_words(headline(speaker)),
            "heard_as": worst_opinion(latest).state,
            "first_model_version": first.model_version,
            "label": recording.label,
            "best_guess": None if speaker.name_withdrawn else latest.verdict.best_guess,
            "measured_fault": measured_fault(latest),
            "model_version": latest.model_version,
            "note": " ".join(recording.note.splitlines()),
            "id": recording.id,
            "first_state": worst_opinion(first).state,
            "local_time": f"{local_time:%Y-%m-%d %H:%M:%S}" if is_dated else None,  # as spreadsheets take it
            "time_zone": f"UTC{local_time.isoformat(timespec='seconds')[19:]}",
            "time_source": recording.time_source,
            "recorded_by": signers.get("sound"),
            "labelled_by": signers.get("label") if recording.label else None,
            "stage": recording.stage,
            "place": machine.place,
            "asset_id": machine.asset_id,
            "type": machine.type,
            "simulated": "yes" if machine.simulated else "no",
            "take": shown_take(recording),
            "other_take_id": recording.paired_with,
        }
    )


def history_csv(machine: Machine, history: Sequence[StoredRecording], zone: tzinfo | None) -> bytes:
    second_takes = {one.other_take_id: one for one in history if one.take == "second"}
    return _as_csv(_COLUMNS, (_cells(machine, one, second_takes.get(one.id), zone) for one in history))


def machines_csv(every: Sequence[Machine]) -> bytes:
    return _as_csv(list(Details("").flat()), (machine.flat() for machine in every))


def _as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)  # a spreadsheet may split bare text at semicolons
    table.writerow(columns)
    for row in rows:
        cells = map(row.get, columns)
        table.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII


def file_name(text: str) -> str:
    """A file name that is valid on every system, is not hidden, and contains no path."""
    name = re.sub(r'[\\/:*?"<>|]', "-", text).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"({name})" if not name or is_hidden(name) or _WINDOWS_DEVICES.match(name) else name


def _folders(labelled: Sequence[StoredSound]) -> dict[str | None, str]:
    """A different folder for each label, even if their safe names are the same."""
    folders: dict[str | None, str] = {HEALTHY: HEALTHY}
    for recording in labelled:
        if recording.label not in folders:
            name = file_name(recording.label or "")
            while label_key(name) in map(label_key, folders.values()):
                name += "_"
            folders[recording.label] = name
    return folders


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, content: bytes) -> int:  # type: ignore[override]
        self._held += content
        return len(content)

    def drain(self) -> bytes:
        content, self._held = bytes(self._held), bytearray()
        return content


def labelled_zip(
    site: Site, point_id: str, name: str, zone: tzinfo | None, *, with_talk: bool
) -> Iterator[bytes]:
    """Stream the ZIP, so that it needs no memory or disk space.

    Any error is raised before streaming starts.
    """
    with site.database.reading() as db:
        labelled = trainable(db, points.get(db, point_id))
        private = set() if with_talk else recordings.with_talk(db, [sound.id for sound in labelled])
    labelled = [sound for sound in labelled if sound.id not in private]
    if not labelled:
        raise Conflict(Message("nothing-labelled"))
    if lost := [sound for sound in labelled if not site.folder.is_whole(sound)]:
        raise Conflict(Message("sound-missing", name=lost[0].title(zone)))
    return _zipped(name, labelled, site.folder.sounds, zone)


def _zipped(
    machine_name: str, labelled: Sequence[StoredSound], sounds: Files, zone: tzinfo | None
) -> Iterator[bytes]:
    pipe, folders = _Pipe(), _folders(labelled)
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for recording in labelled:
            when = f"{recording.local_time(zone):%Y-%m-%d-%H%M%S%z}"
            folder = f"{file_name(machine_name)}/{folders[recording.label]}"
            name = f"{folder}/{when}-{recording.file[:8]}{PurePath(recording.file).suffix}"
            with sounds.open(recording.file) as source, archive.open(name, "w") as member:
                while chunk := source.read(_CHUNK_BYTES):
                    member.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


@dataclass(frozen=True)
class Mark:
    kind: MarkKind
    at: float
    by: str | None
    text: str  # a baseline's note, or the fault that was found or repaired
    recording_id: str | None = None
    set_aside: bool = False  # a baseline that is not in use, since an older model was restored


def marks(history: Sequence[StoredRecording], baselines: Sequence[Baseline]) -> Iterator[Mark]:
    """The events that a chart marks, oldest first.

    A repair is the first healthy label after a fault, unless a new baseline came between them.
    """
    events: list[tuple[float, Baseline | StoredRecording]] = [(one.started_at, one) for one in baselines]
    events += [(recording.recorded_at, recording) for recording in history if recording.label]
    condition = HEALTHY
    for at, event in sorted(events, key=lambda pair: pair[0]):
        if isinstance(event, Baseline):
            condition = HEALTHY
            yield Mark("baseline", at, event.started_by, event.note, set_aside=event.status != "in force")
        elif event.label and event.label != condition:
            by = signature.by if (signature := event.signatures.get("label")) else None
            if event.label == HEALTHY:
                yield Mark("repair", at, by, condition, event.id)
            else:
                yield Mark("fault", at, by, event.label, event.id)
            condition = event.label
