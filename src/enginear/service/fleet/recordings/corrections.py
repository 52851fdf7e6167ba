"""What people change of a recording: its label, note, time or machine."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from enginear.messages import Message
from enginear.service.errors import Conflict, NotFound
from enginear.service.fleet.changes import changing, check_unchanged
from enginear.service.fleet.learning.teaching import HEALTHY_NEEDED, follow_labels, mark_withdrawn
from enginear.service.fleet.recordings import labels, stops
from enginear.service.fleet.recordings.dating import given_by_person, in_milliseconds, iso_time
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import machine_state
from enginear.service.fleet.states.of_recordings import worst_opinion
from enginear.service.fleet.verdicts.judging import judge
from enginear.service.fleet.verdicts.sisters import warning_against_healthy
from enginear.service.store import audit, faults, machines, points, recordings
from enginear.service.store.judgements import Judgement
from enginear.service.store.machines import Removal
from enginear.service.store.recordings import HEALTHY, Signature, StoredRecording
from enginear.service.store.rows import Db
from enginear.service.store.summaries import State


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
    """Change any of `label` (a Naming or None), `note` and `recorded_at`. `seen` has their old values."""
    naming: Naming | None = changes.get("label")
    room_db = None
    if naming and stops.means_stopped(naming, recording := site.read(recordings.get, recording_id)):
        changes, naming, room_db = {**changes, "label": None}, None, stops.room_level_db(site, recording)
    with editing(site, recording_id, keep_model=keep_model) as (db, before):
        new = dict(changes) | ({"label": labels.usual_label(db, naming)} if naming else {})
        if room_db is not None:
            stops.check_quiet_enough(room_db, running_db=stops.last_running_db(db, before))
        shown = vars(before) | {"recorded_at": in_milliseconds(before.recorded_at)}
        check_unchanged(shown, seen=seen, new=new)
        label = new.get("label", before.label)
        if label and label != before.label and not can_be_labelled(before.latest):
            raise Conflict(Message("cannot-be-labelled"))
        is_asked = naming is None or naming.confirmed or before.name_withdrawn or before.label == HEALTHY
        if label == HEALTHY and not is_asked and (warning := warning_against_healthy(before.latest)):
            raise Conflict(warning)
        if label and before.fault_id and _mends_a_name(db, before, label):
            faults.rename(db, before.fault_id, label)
        recordings.change(db, recording_id, **_columns(db, before, new, room_db, by))
        after = recordings.get(db, recording_id)
        difference = {"before": _audited(before), "after": _audited(after)}
        audit.note_difference(db, "recording-changed", after.machine_id, after.id, **difference)
        if after.condition != before.condition or (after.label and after.recorded_at != before.recorded_at):
            follow_labels(db, after.point_id)
    # The same name in other capitals changes the fault's spelling everywhere.
    if naming and naming.name != after.label and after.label == before.label != HEALTHY:
        labels.rename_everywhere(site, naming.name, naming)
    return site.read(recordings.get, recording_id)


def _audited(recording: StoredRecording) -> dict[str, object]:
    said = {"label": recording.label, "stopped": recording.room_db is not None, "note": recording.note}
    return said | {"recorded_at": iso_time(recording.recorded_at), "time_source": recording.time_source}


def _columns(
    db: Db, before: StoredRecording, new: Mapping[str, Any], room_db: float | None, by: str | None
) -> dict[str, Any]:
    """The columns that change, and who changed them."""
    now, changed = time.time(), {name: value for name, value in new.items() if value != getattr(before, name)}
    signed = set(changed)
    if "label" in changed:
        changed["label"] = recordings.condition_for(db, before.machine_id, changed["label"])
    if "label" in new and room_db != before.room_db:
        signed.add("label")
        changed["room_db"] = room_db
    if "recorded_at" in new:  # also where a person only confirms it
        signed.add("recorded_at")
        changed |= {
            "recorded_at": given_by_person(new["recorded_at"], received_at=before.received_at, now=now),
            "time_source": "person",
            "repeated": before.repeated and len(recordings.copies(db, before.machine_id, before.sha256)) > 1,
        }
    return changed | {"signatures": {**before.signatures, **dict.fromkeys(signed, Signature(by, now))}}


def _mends_a_name(db: Db, before: StoredRecording, label: str) -> bool:
    """Whether a machine's only recording of a fault gets a new name.

    In that case the fault itself is renamed.
    """
    is_new = label != HEALTHY and not faults.named(db, label, before.machine_id)
    return is_new and recordings.n_labelled(db, str(before.fault_id)) == 1


def move(
    site: Site, recording: StoredRecording, machine_id: str, *, keep_model: bool = False
) -> StoredRecording:
    """Move a recording with its label and note. The old machine's verdicts are dropped."""
    if machine_id == recording.machine_id:
        return recording
    with site.database.reading() as db:
        target = machines.get(db, machine_id)
        origin = machines.get(db, recording.machine_id, deleted_too=True)
    judgement, _ = judge(site, machine_id, site.folder.recording(recording), made_by=recording.made_by)
    with changing(site, machine_id, *([] if origin.deleted_at else [origin.id])) as db:
        now = recordings.find(db, recording.id)
        if now is None or now.machine_id != origin.id:
            raise Conflict(Message("changed-meanwhile"))
        moved = {
            "machine_id": machine_id,
            "point_id": machine_id,
            "first": judgement,
            "label": recordings.condition_for(db, machine_id, now.label),
            "repeated": bool(recordings.copies(db, machine_id, now.sha256)),
        }
        # After a move, it counts as a person's recording and no longer as a sensor's.
        dropped = "again", "sensor_id", "purpose", "alarm_id", "room_db", "take", "other_take_id", "action_id"
        old, new = ({"machine": one.name, "machine_id": one.id} for one in (origin, target))
        for concerned in (origin, target):
            audit.note(db, "recording-moved", concerned.id, now.id, before=old, after=new)
        with _keeping_model(db, now.point_id, keep_model), taking_away(site, db, origin.id, is_moved=True):
            recordings.change(db, now.id, **moved, **dict.fromkeys(dropped))
            if now.label:
                follow_labels(db, now.point_id)
                follow_labels(db, machine_id)
        mark_withdrawn(db, machine_id, only=now.id)
    return site.read(recordings.get, recording.id)


@contextmanager
def taking_away(site: Site, db: Db, machine_id: str, *, is_moved: bool) -> Iterator[None]:
    """If removing a recording ends the machine's Alarm or Check, store that so the headline can say it."""
    before = _state(site, db, machine_id)
    yield
    if before in ("alarm", "check") and _state(site, db, machine_id) not in ("alarm", before):
        removal = Removal(time.time(), audit.acting.get().name, before, is_moved)
        machines.change(db, machine_id, cleared_by_removal=removal)


def _state(site: Site, db: Db, machine_id: str) -> State | None:
    with suppress(NotFound):  # a deleted machine
        return machine_state(Facts.read(db, machine_id, serving_since=site.started_at), now=time.time()).state
    return None


@contextmanager
def editing(site: Site, recording_id: str, *, keep_model: bool) -> Iterator[tuple[Db, StoredRecording]]:
    seen = site.read(recordings.get, recording_id)
    with changing(site, seen.machine_id) as db, _keeping_model(db, seen.point_id, keep_model):
        if (recording := recordings.get(db, recording_id)).point_id != seen.point_id:
            raise Conflict(Message("changed-meanwhile"))
        yield db, recording


@contextmanager
def _keeping_model(db: Db, point_id: str, is_asked: bool) -> Iterator[None]:
    """If asked to, refuse a change after which the machine would have no model."""
    had_one = points.get(db, point_id, deleted_too=True).model_version is not None
    yield
    if is_asked and had_one and points.get(db, point_id, deleted_too=True).model_version is None:
        raise Conflict(Message("would-lose-model", n_needed=HEALTHY_NEEDED))
