"""What recordings and sensors say of a machine. Pure functions of the facts; no state is decided elsewhere.

Nothing faulty or unjudged may come out as "ok".
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.sensor.protocol import SILENT_AFTER_S, URGENT, Report
from enginear.service import limits
from enginear.service.fleet.points import PointFacts
from enginear.service.store.judgements import Judgement, Opinion, RecordingState
from enginear.service.store.machines import Machine
from enginear.service.store.recordings import HEALTHY, StoredRecording, Take

State = Literal["alarm", "check", "retake", "unchecked", "learning", "ok"]
WORST_FIRST: tuple[State, ...] = get_args(State)
DAY_S = 24 * 3600
_SLACK_PARTS = 6  # a monthly round may be five days late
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


def machine_state(
    machine: Machine, recordings: Iterable[StoredRecording], sensors: Sequence[PointFacts] = (), *, now: float
) -> MachineState:
    """The worst of what the rounds found and what each sensor says. Neither clears the other's alarm."""
    recordings = list(recordings)
    rounds = _state_of_rounds(machine, recordings, now=now)
    vouched = [recording for recording in recordings if recording.label == HEALTHY]
    labelled = [_state_of_rounds(one.own, [*one.own_newest, *vouched], now=now) for one in sensors]
    findings = [one for one in (rounds, *labelled) if one.state in ("alarm", "check")]
    findings += filter(None, (sensor_state(machine, recordings, one, now=now) for one in sensors))
    return min(findings, key=lambda one: WORST_FIRST.index(one.state), default=rounds)


def sensor_state(
    machine: Machine, recordings: Sequence[StoredRecording], facts: PointFacts, *, now: float
) -> MachineState | None:
    """None where it has no say: in its first minutes, and once it is removed."""
    point, report, name = facts.point, facts.report, facts.point.sensor_name
    every = sorted([*recordings, *facts.own_newest], key=in_order_of_time)
    sent = [r for r in every if r.sensor_id == point.sensor_id and r.recorded_at >= facts.started_at]
    clip = next(
        (r for r in sent[::-1] if r.purpose in URGENT and r.recorded_at >= point.state_since - 1), None
    )
    mended_at = max((r.recorded_at for r in every if r.label == HEALTHY and not weakness(r)), default=0)

    # Going deaf ends no alarm, and neither does taking the sensor away.
    if report and report.state == "alarm" and not (point.removed and mended_at >= point.state_since):
        return MachineState("alarm", _sensor_alarm(report), clip, Message("next-inspect-sensor"))
    if point.removed:
        return None
    routine = next((r for r in sent[::-1] if r.purpose == "routine" and r.room_db is None), None)
    if routine and routine.recorded_at > mended_at and not routine.label and ruling_opinion(routine).finding:
        return _decided_by(routine)  # lines or wear, which the sensor's model may be deaf to
    if report and report.state == "check":
        return MachineState("check", Message("sensor-unsure"), clip, Message("next-listen-to-doubt"))
    if deaf := deafness(facts, now=now):
        return deaf
    if report is None or report.hearing == "starting":
        return _awaited(name) if point.state_since or now - point.added_at > SILENT_AFTER_S else None
    return _state_of_hearing(machine, facts, report)


def deafness(facts: PointFacts, *, now: float) -> MachineState | None:
    """Where a sensor is silent, or gets no sound."""
    point, report, name = facts.point, facts.report, facts.point.sensor_name
    if point.removed:
        return None
    if now - point.heard_at > SILENT_AFTER_S:
        return MachineState("unchecked", Message("sensor-silent", name=name), None, _DEAFNESS[None])
    if report and report.hearing == "deaf":
        return MachineState("unchecked", Message("sensor-deaf", name=name), None, _DEAFNESS[report.trouble])
    return None


def _state_of_hearing(machine: Machine, facts: PointFacts, report: Report) -> MachineState:
    name = facts.point.sensor_name
    if report.hearing == "learning":
        headline = Message("sensor-learning", name=name)
        return MachineState("learning", headline, None, Message("next-confirm-gathered"))
    if report.state != "ok" or report.model not in facts.trusted:
        return _awaited(name)
    if report.hearing == "running":
        return MachineState("ok", Message("sounds-healthy"), None, Message("next-sensor-listens"))
    if report.stopped_s > (n_days := _ok_lasts_days(machine)) * DAY_S:
        return MachineState("unchecked", Message("overdue", n_days=n_days), None, Message("next-run-it"))
    return MachineState("ok", Message("stopped-healthy"), None, Message("next-sensor-listens"))


def _awaited(name: str) -> MachineState:
    return MachineState("unchecked", Message("sensor-undecided", name=name), None, Message("next-run-it"))


def _sensor_alarm(report: Report) -> Message:
    heard = Message("sounds-like", label=report.label) if report.label else Message("sound-changed")
    return Message("in-bursts", heard=heard) if report.in_bursts else heard


def _ok_lasts_days(machine: Machine) -> int:
    return machine.interval_days + math.ceil(machine.interval_days / _SLACK_PARTS)


def _state_of_rounds(machine: Machine, recordings: Iterable[StoredRecording], *, now: float) -> MachineState:
    """The worst that was heard since the machine last sounded healthy: a doubtful recording clears nothing.

    Of recordings that are of one kind only the newest counts, so the others may be left out.
    """
    current = _current(machine, recordings)
    newest = {recording_state(recording): recording for recording in _since_cleared(machine, current)}
    fine = newest.get("ok")
    last_label = next((r.label for r in reversed(current) if _settles_label(r)), HEALTHY)
    unjudged = [r for state in ("retake", "unchecked") if (r := newest.get(state))]

    if troubling := newest.get("alarm") or newest.get("check"):
        return _decided_by(troubling)
    if machine.model_version is None:
        return MachineState("learning", Message("learning"))
    # The model may be deaf to a fault that a person found, so only a person ends it.
    if last_label != HEALTHY:
        return MachineState("check", Message("not-confirmed-mended", label=last_label), fine)
    for recording in unjudged:
        if fine is None or recording.recorded_at >= fine.recorded_at:
            return _decided_by(recording)
    if fine is None:
        return MachineState("unchecked", Message("not-checked"))
    if fine.label is None and fine.latest.model_version != machine.model_version:
        return MachineState("unchecked", Message("to-be-judged-again"), fine)
    if now - fine.recorded_at > (n_days := _ok_lasts_days(machine)) * DAY_S:
        return MachineState("unchecked", Message("overdue", n_days=n_days), fine)
    return _decided_by(fine)


def next_to_judge(machine: Machine, recordings: Iterable[StoredRecording]) -> list[StoredRecording]:
    """Those that bear on the state, and that the model in use has not judged. Newest first."""
    stale = []
    for recording in reversed(_since_cleared(machine, _current(machine, recordings))):
        is_stale = recording.withdrawn or recording.latest.model_version != machine.model_version
        if (is_stale or recording.has_wrong_takes) and recording.label is None:
            stale.append(recording)
        elif recording_state(recording) == "alarm":  # nothing older can add to that
            break
    return stale


def awaited_take(
    machine: Machine, recordings: Iterable[StoredRecording], current: MachineState, *, now: float
) -> StoredRecording | None:
    """The Check that a second take, made now, could settle."""
    if current.state != "check":
        return None
    for recording in reversed(_since_cleared(machine, _current(machine, recordings))):
        if recording.take == "open" and ruling_opinion(recording).source == "model":
            return recording if now <= recording.recorded_at + limits.VISIT_S else None
    return None


def due_at(machine: Machine, recordings: Iterable[StoredRecording]) -> float | None:
    """When the next recording is wanted. None where there is no usable one yet, which is due at once."""
    usable = [r for r in _current(machine, recordings) if recording_state(r) != "retake" and not r.repeated]
    return usable[-1].recorded_at + machine.interval_days * DAY_S if usable else None


def _current(machine: Machine, recordings: Iterable[StoredRecording]) -> list[StoredRecording]:
    """Oldest first. A healthy file that is sent again is no news.

    Nor is a sensor's sound that nobody has labelled: it may fall between two bursts of a fault.
    """
    news = (r for r in recordings if not (r.repeated and _passed(r)) and (r.label or not r.sensor_id))
    return sorted((r for r in news if r.recorded_at >= machine.baseline_at), key=in_order_of_time)


def _since_cleared(machine: Machine, current: list[StoredRecording]) -> list[StoredRecording]:
    # While a withdrawn OK waits to be judged again, it is too early to bring back the alarms before it.
    will_be_judged = machine.model_version is not None and machine.training_error is None
    cleared = (
        r.recorded_at
        for r in reversed(current)
        if _passed(r) and not weakness(r) and (will_be_judged or recording_state(r) == "ok")
    )
    cleared_at = next(cleared, -math.inf)
    return [recording for recording in current if recording.recorded_at >= cleared_at]


def _passed(recording: StoredRecording) -> bool:
    return recording.label == HEALTHY if recording.label else ruling_opinion(recording).state == "ok"


def _settles_label(recording: StoredRecording) -> bool:
    return recording.label is not None and not (recording.label == HEALTHY and weakness(recording))


def weakness(recording: StoredRecording) -> Message | None:
    """Why it cannot show that a fault is gone, however healthy it sounds."""
    if recording.repeated:
        return Message("repeated-file")
    if recording.time_source == "unknown":
        return Message("undated-file")
    if recording.latest.is_brief and recording.label is None:
        return Message("brief-recording", needed_s=limits.BRIEF_S)
    if recording.take == "extra":
        return Message("extra-take", visit_min=limits.VISIT_S // 60)
    return None


def shown_take(recording: StoredRecording) -> Take | None:
    """A Check that has had no second take is an ordinary recording."""
    return None if recording.take == "open" else recording.take


def caveat(recording: StoredRecording) -> Message | None:
    return weakness(recording) if _passed(recording) else None


def _decided_by(recording: StoredRecording) -> MachineState:
    return MachineState(recording_state(recording), headline(recording), recording)


def in_order_of_time(recording: StoredRecording) -> tuple[float, float]:
    return recording.recorded_at, recording.received_at


def recording_state(recording: StoredRecording) -> RecordingState:
    """A person's word overrules every opinion."""
    if recording.label is not None:
        return "ok" if recording.label == HEALTHY else "alarm"
    if recording.room_db is not None:
        return "unchecked"
    return "unchecked" if _is_void(recording) else ruling_opinion(recording).state


def _is_void(recording: StoredRecording) -> bool:
    """An OK that rests on a withdrawn label, or on a first take that no longer counts. Any other stands."""
    has_lost_take = recording.has_wrong_takes and recording.latest.together_with is not None
    return bool(recording.withdrawn or has_lost_take) and _passed(recording)


def ruling_opinion(recording: StoredRecording) -> Opinion:
    """Wear that gets worse is at least a check, and severe wear an alarm, whatever the model heard."""
    opinion = worst_opinion(recording.latest)
    if recording.purpose == "alarm" and opinion.state != "alarm":  # the sensor heard more than this piece
        return Opinion("sensor", "alarm", Message("sensor-alarm"))
    if recording.wear is None or opinion.state in ("alarm", "retake"):
        return opinion
    if recording.stage == "severe":
        return Opinion("wear", "alarm", Message("severe-wear"))
    return Opinion("wear", "check", Message("getting-worse"))


def worst_opinion(judgement: Judgement) -> Opinion:
    """Of equally bad ones, the first."""
    return min(judgement.opinions, key=lambda opinion: WORST_FIRST.index(opinion.state))


def headline(recording: StoredRecording) -> Message:
    if recording.label == HEALTHY:
        return Message("confirmed-healthy")
    if recording.label is not None:
        return Message("confirmed-fault", label=recording.label)
    if recording.room_db is not None:
        return Message("confirmed-stopped")
    if _is_void(recording):
        return Message("to-be-judged-again")
    return ruling_opinion(recording).finding or judgement_headline(recording.latest)


def judgement_headline(judgement: Judgement) -> Message:
    opinion = worst_opinion(judgement)
    if opinion.state == "unchecked":
        return Message("not-judged")
    return opinion.finding or verdict_headline(judgement.verdict)


def verdict_headline(verdict: Verdict) -> Message:
    guess, has_rivals = verdict.best_guess, len(verdict.probabilities) > 1
    if verdict.status == "match":
        return Message("sounds-healthy") if verdict.state == "ok" else Message("sounds-like", label=guess)
    if verdict.status == "unsure":
        return Message("not-sure", label=guess) if has_rivals else Message("not-sure-healthy")
    if verdict.status != "unknown":
        return Message("record-again")
    return Message("unfamiliar-sound", label=guess) if has_rivals else Message("sound-changed")


def advice(recording: StoredRecording) -> Message:
    if recording.label is not None:
        return Message("labelled-healthy") if recording.label == HEALTHY else Message("labelled-fault")
    if recording.room_db is not None:
        return Message("labelled-stopped")
    if _is_void(recording):
        return Message("ok-withdrawn") if recording.withdrawn else Message("first-take-gone")
    opinion = ruling_opinion(recording)
    if opinion.source == "sensor":
        return Message("next-inspect-sensor")
    if opinion.source == "wear":
        return Message("wear-stays", wear=recording.wear)
    if opinion.source == "lines":
        return Message("lines-disagree")
    if reason := recording.latest.verdict.reason:
        return reason
    if opinion.state == "ok" and recording.take == "second":
        return Message("like-healthy-together")
    return Message("like-healthy") if opinion.state == "ok" else Message("like-fault")
