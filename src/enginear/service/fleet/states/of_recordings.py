"""The state of one recording, and its messages. A person's label overrules every opinion."""

from typing import get_args

from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.service import limits
from enginear.service.store.judgements import Judgement, Opinion, RecordingState
from enginear.service.store.recordings import HEALTHY, StoredRecording, Take
from enginear.service.store.summaries import State

WORST_FIRST: tuple[State, ...] = get_args(State)


def has_passed(recording: StoredRecording) -> bool:
    return recording.label == HEALTHY if recording.label else ruling_opinion(recording).state == "ok"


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
    return weakness(recording) if has_passed(recording) else None


def in_order_of_time(recording: StoredRecording) -> tuple[float, float]:
    return recording.recorded_at, recording.received_at


def recording_state(recording: StoredRecording) -> RecordingState:
    """A person's label overrules every opinion."""
    if recording.label is not None:
        return "ok" if recording.label == HEALTHY else "alarm"
    if recording.room_db is not None:
        return "unchecked"
    return "unchecked" if _is_void(recording) else ruling_opinion(recording).state


def _is_void(recording: StoredRecording) -> bool:
    """Whether it is an OK that depends on a withdrawn label, or on a first take that no longer counts."""
    has_lost_take = recording.has_wrong_takes and recording.latest.together_with is not None
    return bool(recording.withdrawn or has_lost_take) and has_passed(recording)


def ruling_opinion(recording: StoredRecording) -> Opinion:
    """Wear that gets worse is at least a check, and severe wear an alarm, whatever the model heard."""
    opinion = worst_opinion(recording.latest)
    # The sensor judged more sound than this clip.
    if recording.purpose == "alarm" and opinion.state != "alarm":
        return Opinion("sensor", "alarm", Message("sensor-alarm"))
    if recording.wear is None or opinion.state in ("alarm", "retake"):
        return opinion
    if recording.stage == "severe":
        return Opinion("wear", "alarm", Message("severe-wear"))
    return Opinion("wear", "check", Message("getting-worse"))


def worst_opinion(judgement: Judgement) -> Opinion:
    """The worst opinion, or the first of equally bad ones."""
    return min(judgement.opinions, key=lambda opinion: WORST_FIRST.index(opinion.state))


def heard_fault(recording: StoredRecording) -> str | None:
    """The name that a person, a model or a sister gives its fault."""
    if recording.label or recording.name_withdrawn:
        return recording.label if recording.label != HEALTHY else None
    verdict = recording.latest.verdict
    is_match = verdict.status == "match" and verdict.state == "alarm"
    return verdict.label if is_match else sisters_fault(recording)


def sisters_fault(recording: StoredRecording) -> str | None:
    is_standing = recording.label is None and not recording.name_withdrawn
    return recording.latest.verdict.label if is_standing and recording.latest.names_sisters_fault else None


def headline(recording: StoredRecording) -> Message:
    if recording.label == HEALTHY:
        return Message("confirmed-healthy")
    if recording.label is not None:
        return Message("confirmed-fault", label=recording.label)
    if recording.room_db is not None:
        return Message("confirmed-stopped")
    if _is_void(recording):
        return Message("ok-void") if _is_past(recording) else Message("to-be-judged-again")
    opinion = ruling_opinion(recording)
    if opinion.source == "sisters" and recording.name_withdrawn:
        return Message("unlike-its-sisters")
    if opinion.finding:
        return opinion.finding
    if recording.name_withdrawn and recording_state(recording) in ("alarm", "check"):
        return Message("sound-changed")
    return judgement_headline(recording.latest)


def _is_past(recording: StoredRecording) -> bool:
    """Whether it is from before the current baseline, so that no model will judge it again."""
    return recording.made_by < recording.baseline_at


def judgement_headline(judgement: Judgement) -> Message:
    opinion = worst_opinion(judgement)
    if opinion.state == "unchecked":
        return opinion.finding or Message("not-judged")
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
    if _is_void(recording) and _is_past(recording):
        return Message("ok-withdrawn-for-good")
    if _is_void(recording):
        return Message("ok-withdrawn") if recording.withdrawn else Message("first-take-gone")
    opinion = ruling_opinion(recording)
    if opinion.source == "sensor":
        return Message("next-inspect-sensor")
    if opinion.source == "wear":
        return Message("wear-stays", wear=recording.wear)
    if opinion.source == "lines":
        return Message("lines-disagree") if recording.latest.model_version else Message("day-one-damage")
    if recording.name_withdrawn and opinion.state in ("alarm", "check"):
        return Message("name-withdrawn")
    if reason := recording.latest.verdict.reason:
        return reason
    if opinion.state == "ok" and recording.take == "second":
        return Message("like-healthy-together")
    return Message("like-healthy") if opinion.state == "ok" else Message("like-fault")
