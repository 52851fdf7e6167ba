"""Derive a machine's state from its recordings and sensors. These pure functions alone decide it.

Nothing faulty or unjudged may come out as "ok".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from enginear.messages import Message
from enginear.sensor.protocol import SILENT_AFTER_S, URGENT, Report
from enginear.service import limits
from enginear.service.fleet.states.facts import Facts, SensorFacts
from enginear.service.fleet.states.of_recordings import (
    WORST_FIRST,
    has_passed,
    headline,
    in_order_of_time,
    recording_state,
    ruling_opinion,
    sisters_fault,
    weakness,
)
from enginear.service.store.machines import Machine
from enginear.service.store.points import Point
from enginear.service.store.recordings import DOUBTFUL, HEALTHY, StoredRecording, written_time
from enginear.service.store.summaries import State

DAY_S = 24 * 3600
_SLACK_PARTS = 6  # a round may be late by a sixth of its interval, which is five days for a monthly one
_DEAFNESS = {
    None: Message("next-check-sensor"),
    "no-sound": Message("sensor-no-sound"),
    "silence": Message("sensor-silence"),
    "low-rate": Message("sensor-low-rate"),
    "gaps": Message("sensor-gaps"),
    "suppressed": Message("sensor-suppressed"),
    "model": Message("sensor-bad-model"),
}


@dataclass(frozen=True)
class MachineState:
    state: State
    headline: Message
    recording: StoredRecording | None = None  # the one that decides it
    by_sensor: Message | None = None  # what to do next, where a sensor decides it
    since: float | None = None  # when it began, where that is known
    fault: str | None = None  # the name that a sensor gives its alarm
    wants_date: bool = False  # that recording's time is in doubt
    change: float | None = None  # the largest distance from healthy that a sensor reported in its alarm


def machine_state(facts: Facts, *, now: float) -> MachineState:
    """The worst state of the rounds and of each sensor.

    Neither clears the other's alarm; only a person can.
    """
    rounds = _state_of_rounds(facts, now=now)
    findings = [rounds] if rounds.state in ("alarm", "check") else []
    findings += filter(None, (sensor_state(facts, sensor, now=now) for sensor in facts.sensors))
    return _after_removal(facts, min(findings, key=lambda one: WORST_FIRST.index(one.state), default=rounds))


def _after_removal(facts: Facts, current: MachineState) -> MachineState:
    """If removing a recording ended the trouble, the headline says so until there is a new recording."""
    removal = facts.machine.cleared_by_removal
    if removal is None or current.by_sensor or current.state in ("alarm", removal.state):
        return current
    if max([facts.phones.baseline_at, *(one.received_at for one in facts.recordings)]) > removal.at:
        return current
    before, person = current.headline, removal.by or Message("somebody")
    ended = Message("its-alarm") if removal.state == "alarm" else Message("its-check")
    if removal.is_moved:
        return replace(current, headline=Message("after-move", headline=before, ended=ended, person=person))
    return replace(current, headline=Message("after-deletion", headline=before, ended=ended, person=person))


def lapses_at(facts: Facts, *, now: float) -> float | None:
    """The next time at which the summary may change with no new facts, apart from a sensor going silent."""
    spans_s = limits.VISIT_S, _ok_lasts_days(facts.machine) * DAY_S
    moments = [recording.recorded_at + span_s for recording in _current(facts) for span_s in spans_s]
    for sensor in facts.sensors:
        moments += [sensor.point.added_at + SILENT_AFTER_S, facts.serving_since + SILENT_AFTER_S]
    return min((at for at in moments if at >= now), default=None)


def sensor_state(facts: Facts, sensor: SensorFacts, *, now: float) -> MachineState | None:
    """A sensor's state, or None if it does not count: in its first minutes, and after it is removed."""
    point, report, sent = sensor.point, sensor.report, _sent_by(facts, sensor.point)
    clip = next(
        (r for r in sent[::-1] if r.purpose in URGENT and r.recorded_at >= point.state_since - 1), None
    )
    mended_at, since = _confirmed_healthy_at(facts), point.state_since
    is_stop = bool(report and report.alarm_id) and any(
        r.room_db is not None and report and r.alarm_id == report.alarm_id for r in sent
    )

    # An alarm does not end when the sensor fails or is removed.
    if report and report.state == "alarm" and not is_stop:
        fault = report.label or (sisters_fault(clip) if clip else None)  # the sensor's model has no sisters
        alarm = MachineState(
            "alarm", _sensor_alarm(report, fault), clip, None, since, fault, change=point.alarm_change
        )
        if not point.removed:
            return replace(alarm, by_sensor=Message("next-inspect-sensor"))
        if mended_at < since:
            others = (_heard_healthy(facts, other, after=since) for other in facts.sensors)
            return next(filter(None, others), replace(alarm, by_sensor=Message("next-confirm-removed")))
    if point.removed:
        return None
    routine = next((r for r in sent[::-1] if r.purpose == "routine" and r.room_db is None), None)
    if routine and routine.recorded_at > mended_at and not routine.label and ruling_opinion(routine).finding:
        return _decided_by(routine)  # spectral lines or wear, which the sensor's model may not notice
    if report and report.state == "check":
        return MachineState("check", Message("sensor-unsure"), clip, Message("next-listen-to-doubt"), since)
    if deaf := deafness(facts, sensor, now=now):
        return deaf
    if now - point.heard_at > SILENT_AFTER_S:
        return MachineState("unchecked", Message("sensor-awaited"), None, Message("next-await-sensor"))
    if report is None or report.hearing == "starting":
        has_say = point.state_since or now - point.added_at > SILENT_AFTER_S
        return _awaited(point.sensor_name) if has_say else None
    return _state_of_hearing(facts.machine, sensor, report)


def deafness(facts: Facts, sensor: SensorFacts, *, now: float) -> MachineState | None:
    """The state to show if a sensor does not report or gets no sound, or else None."""
    point, report, name = sensor.point, sensor.report, sensor.point.sensor_name
    if point.removed:
        return None
    if now - point.heard_at > SILENT_AFTER_S:
        # No sensor could report while the service was down, and each needs a moment to reconnect.
        if now - facts.serving_since <= SILENT_AFTER_S and point.deaf_at <= point.heard_at:
            return None
        silent = Message("sensor-silent", name=name)
        return MachineState("unchecked", silent, None, _DEAFNESS[None], point.heard_at)
    if report and report.hearing == "deaf" and not is_behind(point):
        return MachineState("unchecked", Message("sensor-deaf", name=name), None, _DEAFNESS[report.trouble])
    return None


def is_behind(point: Point) -> bool:
    """Whether a sensor's latest report was already old when it arrived, and so may be out of date."""
    return point.heard_at - point.reported_at > SILENT_AFTER_S


def _sent_by(facts: Facts, point: Point) -> list[StoredRecording]:
    """A sensor's recordings since its baseline began, oldest first."""
    since = max(facts.phones.baseline_at, point.baseline_at)
    sent = (r for r in facts.recordings if r.sensor_id == point.sensor_id and r.made_by >= since)
    return sorted(sent, key=in_order_of_time)


def _heard_healthy(facts: Facts, sensor: SensorFacts, *, after: float) -> MachineState | None:
    """The Check for a sensor that has heard healthy sound since a fault. A person must confirm the repair."""
    point = sensor.point
    if point.healthy_since <= after:
        return None
    passed = [r for r in _sent_by(facts, point) if r.recorded_at >= point.healthy_since - 1 and has_passed(r)]
    return MachineState(
        "check",
        Message("heard-healthy-since", time=written_time(point.healthy_since)),
        passed[-1] if passed else None,
        Message("next-confirm-heard") if passed else Message("next-confirm-repair"),
        point.healthy_since,
    )


def _state_of_hearing(machine: Machine, sensor: SensorFacts, report: Report) -> MachineState:
    name = sensor.point.sensor_name
    if is_behind(sensor.point):
        return replace(_awaited(name), by_sensor=Message("next-await-backlog"))
    if report.hearing == "learning":
        headline = Message("sensor-learning", name=name)
        return MachineState("learning", headline, None, Message("next-confirm-gathered"))
    if report.state != "ok" or report.model not in sensor.trusted:
        return _awaited(name)
    if report.hearing == "running":
        return MachineState("ok", Message("sounds-healthy"), None, Message("next-sensor-listens"))
    if report.stopped_s > (n_days := _ok_lasts_days(machine)) * DAY_S:
        return MachineState("unchecked", Message("overdue", n_days=n_days), None, Message("next-run-it"))
    return MachineState("ok", Message("stopped-healthy"), None, Message("next-sensor-listens"))


def _awaited(name: str) -> MachineState:
    return MachineState("unchecked", Message("sensor-undecided", name=name), None, Message("next-run-it"))


def _sensor_alarm(report: Report, fault: str | None) -> Message:
    heard = Message("sounds-like", label=fault) if fault else Message("sound-changed")
    return Message("in-bursts", heard=heard) if report.in_bursts else heard


def _ok_lasts_days(machine: Machine) -> int:
    return machine.interval_days + math.ceil(machine.interval_days / _SLACK_PARTS)


def _state_of_rounds(facts: Facts, *, now: float) -> MachineState:
    """The worst state since the machine last sounded healthy. A doubtful recording clears nothing.

    Only the newest recording of each kind matters, so the caller may leave out the others.
    """
    standing = [r for r in _since_cleared(facts) if not _is_over(facts, r)]
    newest = {recording_state(recording): recording for recording in standing}
    fine = last_dated([recording for recording in standing if recording_state(recording) == "ok"])
    version = facts.phones.model_version
    named = next((r for r in reversed(_current(facts)) if _settles_label(r)), None)
    unjudged = [r for state in ("retake", "unchecked") if (r := newest.get(state))]

    if troubling := newest.get("alarm") or newest.get("check"):
        return _decided_by(troubling)
    # The model may not notice a fault that a person found, so only a person can end it.
    if named and named.label != HEALTHY:
        unconfirmed = MachineState("check", Message("not-confirmed-mended", label=named.label), fine)
        return _is_over(facts, named) or unconfirmed
    for recording in _perhaps_later(facts):
        if recording_state(recording) in ("alarm", "check"):
            found = Message("undated-trouble", finding=headline(recording))
            return MachineState("check", found, recording, wants_date=True)
    if version is None:
        finding = ruling_opinion(newest["unchecked"]).finding if "unchecked" in newest else None
        return MachineState(
            "learning", Message("learning-and", finding=finding) if finding else Message("learning")
        )
    for recording in unjudged:
        if fine is None or recording.recorded_at >= fine.recorded_at:
            return _decided_by(recording)
    if fine is None:
        return MachineState("unchecked", Message("not-checked"))
    if fine.label is None and fine.latest.model_version != version:
        return MachineState("unchecked", Message("to-be-judged-again"), fine)
    if now - fine.recorded_at > (n_days := _ok_lasts_days(facts.machine)) * DAY_S:
        return MachineState("unchecked", Message("overdue", n_days=n_days), fine)
    return _decided_by(fine)


def _is_over(facts: Facts, recording: StoredRecording) -> MachineState | None:
    """Whether a sensor has heard healthy sound since a person named a fault on a sensor's recording.

    It must be the same sensor, which has shown that it can raise an alarm, or any other once that is removed.
    """
    if recording.label in (None, HEALTHY) or recording.sensor_id is None:
        return None
    own = [one for one in facts.sensors if one.point.sensor_id == recording.sensor_id]
    hearers = (
        facts.sensors if all(one.point.removed for one in own) else [s for s in own if s.point.alarm_since]
    )
    return next(filter(None, (_heard_healthy(facts, one, after=recording.made_by) for one in hearers)), None)


def _perhaps_later(facts: Facts) -> list[StoredRecording]:
    """Recordings that arrived after the machine was cleared, and whose older date is doubtful."""
    passed_at, confirmed_at = cleared_at(facts), _confirmed_healthy_at(facts)
    found = [
        r
        for r in facts.recordings
        if r.time_source in DOUBTFUL and _is_news(r) and r.take != "first"
        if r.made_by >= max(_baseline_at(facts, r), confirmed_at if r.label else passed_at)
    ]
    return sorted(found, key=lambda recording: -recording.made_by)


def next_to_judge(facts: Facts) -> list[StoredRecording]:
    """Recordings that affect the state, and that the current model and sisters have not judged.

    Newest first.
    """
    stale: dict[str, StoredRecording] = {}
    for recording in [*reversed(_since_cleared(facts)), *_perhaps_later(facts)]:
        if _is_stale(facts, recording) and recording.label is None:
            stale[recording.id] = recording
        elif recording_state(recording) == "alarm" and not _is_over(facts, recording):
            break  # no older recording can change the state
    return list(stale.values())


def _is_stale(facts: Facts, recording: StoredRecording) -> bool:
    latest, version = recording.latest, facts.phones.model_version
    has_other_sisters = latest.lessons != facts.lessons and recording_state(recording) not in ("ok", "retake")
    if version is None:  # sisters must not overrule what the machine's own model said
        return has_other_sisters and latest.model_version is None
    return (
        has_other_sisters
        or recording.withdrawn
        or latest.model_version != version
        or recording.has_wrong_takes
    )


def awaited_take(facts: Facts, current: MachineState, *, now: float) -> StoredRecording | None:
    """The Check that a second take, made now, could settle."""
    if current.state != "check":
        return None
    for recording in reversed(_since_cleared(facts)):
        if recording.take == "open" and ruling_opinion(recording).source == "model":
            return recording if now <= recording.recorded_at + limits.VISIT_S else None
    return None


def last_dated(oldest_first: Sequence[StoredRecording]) -> StoredRecording | None:
    """The latest dated recording. An undated one may be of any age, so it is used only if none has a date."""
    dated = [recording for recording in oldest_first if recording.time_source != "unknown"]
    return next(reversed(dated or oldest_first), None)


def usable_on_rounds(facts: Facts) -> list[StoredRecording]:
    """The usable recordings from phones under the current baseline, oldest first."""
    by_phones = (r for r in _current(facts) if r.point_id == facts.phones.id)
    return [r for r in by_phones if recording_state(r) != "retake" and not r.repeated]


def _is_news(recording: StoredRecording) -> bool:
    """Whether a recording counts for the state of the rounds.

    A repeated healthy file does not, nor a sensor's unlabelled sound, which may fall between two bursts of
    a fault.
    """
    is_by_people = recording.label is not None or recording.sensor_id is None
    return is_by_people and not (recording.repeated and has_passed(recording))


def _baseline_at(facts: Facts, recording: StoredRecording) -> float:
    """From when a recording counts.

    A sensor's new baseline drops its faults, but not a person's healthy label.
    """
    return max(facts.phones.baseline_at, 0 if recording.label == HEALTHY else recording.baseline_at)


def _current(facts: Facts) -> list[StoredRecording]:
    """The recordings that count for the state of the rounds, oldest first."""
    news = (r for r in facts.recordings if _is_news(r) and r.recorded_at >= _baseline_at(facts, r))
    return sorted(news, key=in_order_of_time)


def _confirmed_healthy_at(facts: Facts) -> float:
    confirmed = (r.recorded_at for r in facts.recordings if r.label == HEALTHY and not weakness(r))
    return max(confirmed, default=-math.inf)


def cleared_at(facts: Facts) -> float:
    """When the machine last sounded healthy in a recording that clears earlier trouble."""
    # While a withdrawn OK waits to be judged again, do not yet bring back the alarms before it.
    will_be_judged = facts.phones.model_version is not None and facts.phones.training_error is None
    cleared = (
        r.recorded_at
        for r in _current(facts)
        if has_passed(r) and not weakness(r) and (will_be_judged or recording_state(r) == "ok")
    )
    return max(cleared, default=-math.inf)


def _since_cleared(facts: Facts) -> list[StoredRecording]:
    since = cleared_at(facts)
    return [recording for recording in _current(facts) if recording.recorded_at >= since]


def _settles_label(recording: StoredRecording) -> bool:
    return recording.label is not None and not (recording.label == HEALTHY and weakness(recording))


def _decided_by(recording: StoredRecording) -> MachineState:
    since = None if recording.time_source in DOUBTFUL else recording.recorded_at
    return MachineState(recording_state(recording), headline(recording), recording, since=since)
