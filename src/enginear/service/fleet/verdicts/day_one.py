"""A machine that has no baseline yet is compared with its sisters. That gives neither an OK nor an Alarm."""

from collections.abc import Sequence
from dataclasses import replace

from enginear.audio.recording import Recording
from enginear.diagnosis.sisters import Sister
from enginear.messages import Message
from enginear.model.model import Model
from enginear.model.sisters import compare_with_sisters
from enginear.service.store.judgements import Judgement, Opinion


def by_sisters(judgement: Judgement, sound: Recording, loaded: Sequence[tuple[Model, Sister]]) -> Judgement:
    """`judgement` is that of a usable sound, without a model."""
    if not loaded:
        return judgement
    fault, is_alike = compare_with_sisters(sound, *zip(*loaded, strict=True))
    if fault is None:
        finding = Message("like-its-sisters") if is_alike else Message("unlike-its-sisters")
        verdict, opinion = (
            replace(judgement.verdict, reason=Message("day-one")),
            Opinion("sisters", "unchecked", finding),
        )
    else:
        reason = Message("day-one-fault", label=fault.label, sister=fault.sister)
        verdict = replace(judgement.verdict, label=fault.label, reason=reason)
        opinion = Opinion("sisters", "check", Message("like-sisters-fault", label=fault.label))
    return replace(judgement, verdict=verdict, opinions=(opinion,))


def warning_against_healthy(judgement: Judgement) -> Message | None:
    """Why a person must be asked before this sound is learnt as healthy."""
    if judgement.names_sisters_fault:
        return Message("may-be-faulty", finding=Message("like-sisters-fault", label=judgement.verdict.label))
    findings = [one.finding for one in judgement.opinions if one.state == "check" and one.finding]
    return Message("may-be-faulty", finding=findings[0]) if findings and not judgement.model_version else None
