"""Open and end each machine's action as its state changes, and derive its entry in the list."""

from enginear.messages import Message
from enginear.service.fleet.actions.urgency import first_check, grows_fast, urgency_of, urgency_points
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import DAY_S, MachineState, cleared_at
from enginear.service.fleet.states.of_recordings import heard_fault, recording_state, worst_opinion
from enginear.service.store import actions, recordings
from enginear.service.store.actions import StoredAction
from enginear.service.store.recordings import StoredRecording
from enginear.service.store.rows import Db
from enginear.service.store.summaries import ActionSummary

_TROUBLE = "alarm", "check"
_N_EARLIER = 12  # how many earlier recordings are used to measure growth


def follow_action(db: Db, facts: Facts, current: MachineState, *, now: float) -> None:
    latest = actions.latest(db, facts.machine.id)
    if current.state not in _TROUBLE:
        if latest and latest.ended_at is None and not latest.is_in_hand:
            actions.change(db, latest.id, ended_at=now)
        return
    recording = _troubling(current)
    heard_at = current.since or (recording.made_by if recording else now)
    since = heard_at
    if not current.by_sensor:
        since = min(since, recordings.first_trouble(db, facts.phones, after=cleared_at(facts)) or since)
    if latest and _goes_on(latest, current, now=now):
        action = latest
        if (latest.ended_at, min(since, latest.since)) != (None, latest.since):
            actions.change(db, action.id, ended_at=None, since=min(since, latest.since))
    else:
        if latest and latest.ended_at is None:
            actions.change(db, latest.id, ended_at=now)
        action = actions.add(db, facts.machine.id, now=now, since=since)
    if recording and not recording.action_id:
        actions.add_recording(db, action.id, recording.id)
    is_by_person = recording and recording.label and worst_opinion(recording.latest).state != "alarm"
    is_first_alarm = current.state == "alarm" and not is_by_person and action.alarmed_at is None
    if is_first_alarm and not actions.has_alarmed(db, facts.machine.id, since=heard_at):
        actions.change(db, action.id, alarmed_at=heard_at)


def _troubling(current: MachineState) -> StoredRecording | None:
    """The deciding recording, if it sounded wrong.

    A healthy one can also decide a Check, if a repair is unconfirmed.
    """
    recording = current.recording
    return recording if recording and recording_state(recording) in _TROUBLE else None


def _goes_on(action: StoredAction, current: MachineState, *, now: float) -> bool:
    """Whether the trouble belongs to this action.

    A closed action covers the trouble for one more day, unless a new recording sounds wrong.
    """
    if action.closed_at is None:
        # A sensor's alarm that comes and goes is one action.
        return action.ended_at is None or (bool(current.by_sensor) and now - action.ended_at < DAY_S)
    recording = _troubling(current)
    if current.by_sensor:
        is_news = (current.since or 0) > action.closed_at
    else:
        is_news = recording is not None and recording.action_id is None
    return action.ended_at is None and not is_news and now - action.closed_at < DAY_S


def summarise_action(db: Db, facts: Facts, current: MachineState, next_step: Message) -> ActionSummary | None:
    action = actions.latest(db, facts.machine.id)
    if action is None or action.ended_at or action.closed_at:
        return None
    recording, points, first = _troubling(current), 0, Message("first-close-it")
    changes = recording.latest.verdict.change if recording else None, current.change
    change = max((one for one in changes if one is not None), default=None)
    if current.state in _TROUBLE:
        fault = current.fault or (heard_fault(recording) if recording else None)
        damage = recording.latest.damage if recording else None
        points = urgency_points(
            is_alarm=current.state == "alarm",
            criticality=facts.machine.criticality,
            change=change,
            is_growing=recording is not None and _is_growing(db, recording),
            has_fault=bool(fault or damage),
        )
        first = first_check(current, recording, fault) or next_step
    return ActionSummary(
        id=action.id,
        urgency=urgency_of(points),
        points=points,
        since=action.since,
        change=change,
        first_check=first,
        recording_id=action.recording_id,
        taken_by=action.taken_by,
        taken_at=action.taken_at,
        work_order=action.work_order,
    )


def _is_growing(db: Db, recording: StoredRecording) -> bool:
    if recording.wear is not None:
        return True
    earlier = recordings.dated_changes(db, recording.point_id, since=recording.baseline_at, limit=_N_EARLIER)
    return grows_fast(recording.latest.verdict.change or 0, recording.recorded_at, earlier)
