"""What people change of a recording: its label, note, time or machine. Or they delete it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from enginear.datasets.labels import label_key
from enginear.messages import Message
from enginear.service.errors import Conflict
from enginear.service.fleet import labels, stops
from enginear.service.fleet.changes import changing, check_unchanged
from enginear.service.fleet.dating import believable, in_milliseconds
from enginear.service.fleet.judging import judge
from enginear.service.fleet.labels import Naming
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import worst_opinion
from enginear.service.fleet.teaching import HEALTHY_NEEDED, check_fresh_judgement, follow_labels
from enginear.service.store import machines, recordings
from enginear.service.store.judgements import Judgement
from enginear.service.store.recordings import HEALTHY, Signature, StoredRecording
from enginear.service.store.schema import Db


def can_be_labelled(judgement: Judgement) -> bool:
    return worst_opinion(judgement).state != "retake"


def correct(
    site: Site,
    recording_id: str,
    changes: Mapping[str, Any],
    *,
    seen: Mapping[str, object],
    by: str | None,
    keep_model: bool = False,
) -> StoredRecording:
    """`changes` has any of `label` (a Naming or None), `note` and `recorded_at`; `seen`, their old values."""
    naming: Naming | None = changes.get("label")
    room_db = None
    if naming and stops.means_stopped(naming, recording := stored(site, recording_id)):
        changes, naming, room_db = {**changes, "label": None}, None, stops.room_level_db(site, recording)
    with _editing(site, recording_id, keep_model=keep_model) as (db, before):
        new = dict(changes) | ({"label": labels.usual_label(db, naming)} if naming else {})
        if room_db is not None:
            stops.check_quiet_enough(room_db, running_db=stops.last_running_db(db, before))
        shown = vars(before) | {"recorded_at": in_milliseconds(before.recorded_at)}
        check_unchanged(shown, seen=seen, new=new)
        after = _signed(db, before, new, by)
        if "label" in new:
            after = stops.marked(after, room_db, by=by)
        if after.label and after.label != before.label and not can_be_labelled(before.latest):
            raise Conflict(Message("cannot-be-labelled"))
        if after.label and _mends_a_name(db, before, after.label):
            labels.rename(db, before.machine_id, str(before.label), after.label)
            renamed = recordings.get(db, recording_id)
            after = replace(after, first=renamed.first, again=renamed.again)
        recordings.rewrite(db, after)
        if after.label != before.label or (after.label and after.recorded_at != before.recorded_at):
            follow_labels(db, after.machine_id)
    if naming and naming.name != after.label and after.label == before.label != HEALTHY:  # other capitals
        labels.rename_everywhere(site, naming.name, naming)
    return stored(site, recording_id)


def _signed(db: Db, before: StoredRecording, new: Mapping[str, Any], by: str | None) -> StoredRecording:
    changed = {name: value for name, value in new.items() if value != getattr(before, name)}
    signatures = dict.fromkeys(changed, Signature(by, time.time()))
    if "recorded_at" in new:  # also where a person only confirms it
        signatures["recorded_at"] = Signature(by, time.time())
        changed |= {
            "recorded_at": believable(new["recorded_at"], latest=before.received_at),
            "time_source": "person",
            "repeated": before.repeated and len(recordings.copies(db, before.machine_id, before.sha256)) > 1,
        }
    return replace(before, **changed, signatures={**before.signatures, **signatures})


def _mends_a_name(db: Db, before: StoredRecording, label: str) -> bool:
    """Whether a machine's only recording of a fault gets a name that is new there: then the fault does."""
    others = {sound.label for sound in recordings.labelled(db, before.machine_id) if sound.id != before.id}
    if before.label is None or label_key(before.label) == label_key(label):
        return False
    return not {before.label, label} & {HEALTHY, *others}


def move(
    site: Site, recording: StoredRecording, machine_id: str, *, keep_model: bool = False
) -> StoredRecording:
    """What the wrong machine's model said of it is dropped. Its label and note go with it."""
    if machine_id == recording.machine_id:
        return recording
    judgement, _ = judge(
        site, machine_id, site.folder.recording(recording), recorded_at=recording.recorded_at
    )
    with site.database.transaction() as db:
        origin = machines.get(db, recording.machine_id, deleted_too=True)
    with changing(site, machine_id, *([] if origin.deleted_at else [origin.id])) as db:
        now = recordings.find(db, recording.id)
        if now is None or now.machine_id != origin.id:
            raise Conflict(Message("changed-meanwhile"))
        repeated = bool(recordings.copies(db, machine_id, now.sha256))
        moved = replace(now, machine_id=machine_id, first=judgement, again=None, repeated=repeated)
        moved = replace(moved, sensor_id=None, purpose=None, room_db=None)  # it is now a person's doing
        moved = replace(moved, take=None, other_take_id=None)
        with _keeping_model(db, origin.id, keep_model):
            recordings.rewrite(db, moved)
            if moved.label:
                follow_labels(db, origin.id)
                follow_labels(db, machine_id)
        check_fresh_judgement(db, moved)
    return stored(site, recording.id)


def remove(site: Site, recording_id: str, *, keep_model: bool = False) -> None:
    with _editing(site, recording_id, keep_model=keep_model) as (db, recording):
        recordings.remove(db, recording.id)
        if recording.label:
            follow_labels(db, recording.machine_id)
    site.folder.sounds.remove(recording.file)


@contextmanager
def _editing(site: Site, recording_id: str, *, keep_model: bool) -> Iterator[tuple[Db, StoredRecording]]:
    machine_id = stored(site, recording_id).machine_id
    with changing(site, machine_id) as db, _keeping_model(db, machine_id, keep_model):
        if (recording := recordings.get(db, recording_id)).machine_id != machine_id:
            raise Conflict(Message("changed-meanwhile"))
        yield db, recording


@contextmanager
def _keeping_model(db: Db, machine_id: str, is_asked: bool) -> Iterator[None]:
    """Where asked, refuse a change that turns out to cost the machine its model."""
    had_one = machines.get(db, machine_id, deleted_too=True).model_version is not None
    yield
    if is_asked and had_one and machines.get(db, machine_id, deleted_too=True).model_version is None:
        raise Conflict(Message("would-lose-model", n_needed=HEALTHY_NEEDED))


def stored(site: Site, recording_id: str) -> StoredRecording:
    with site.database.transaction() as db:
        return recordings.get(db, recording_id)
