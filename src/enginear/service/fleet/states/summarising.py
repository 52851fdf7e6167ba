"""Derive what the pages say of a machine: its state, its next step, and each listening point's model."""

from dataclasses import replace

from enginear.messages import Message
from enginear.service import limits
from enginear.service.fleet.actions.following import summarise_action
from enginear.service.fleet.learning.teaching import HEALTHY_NEEDED, days_missing, healthy_sounds, trainable
from enginear.service.fleet.recordings.takes import OF_CIRCUMSTANCE
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import (
    DAY_S,
    MachineState,
    awaited_take,
    deafness,
    last_dated,
    machine_state,
    usable_on_rounds,
)
from enginear.service.fleet.states.of_recordings import recording_state, ruling_opinion
from enginear.service.store import baselines, models, recordings
from enginear.service.store.points import Point
from enginear.service.store.rows import Db
from enginear.service.store.summaries import MachineSummary, PointSummary, Visit

_N_TREND_POINTS = 12


def summarise(db: Db, facts: Facts, *, now: float) -> MachineSummary:
    current, usable = machine_state(facts, now=now), usable_on_rounds(facts)
    phones, visit = _of_point(db, facts.phones, None), _visit(facts, current, now=now)
    sensors = [_of_point(db, one.point, deafness(facts, one, now=now)) for one in facts.sensors]
    next_step = current.by_sensor or _next_step(current, visit, phones)
    trend = recordings.dated_changes(db, phones.id, since=phones.baseline_at, limit=_N_TREND_POINTS)
    last = last_dated(usable)
    return MachineSummary(
        state=current.state,
        headline=current.headline,
        next_step=next_step,
        deciding_id=current.recording.id if current.recording else None,
        decided_at=current.recording.recorded_at if current.recording else None,
        wants_date=current.wants_date,
        last_recorded_at=max((one.recorded_at for one in facts.recordings), default=None),
        last_visited_at=max((one.received_at for one in usable), default=None),
        due_at=last.recorded_at + facts.machine.interval_days * DAY_S if last else None,
        wants_sound=current.state in ("retake", "unchecked") or not (phones.model or phones.is_training),
        is_watched=current.by_sensor is not None and current.state == "ok",
        visit=visit,
        action=summarise_action(db, facts, current, next_step),
        changes=[change for _, change in trend],
        points=[phones, *sensors],
    )


def _of_point(db: Db, point: Point, deaf: MachineState | None) -> PointSummary:
    model, sounds = models.in_use(db, point), trainable(db, point)
    trained_on, doubts = (model.trained_on, model.doubts) if model else ({}, {})
    return PointSummary(
        id=point.id,
        sensor_id=point.sensor_id,
        sensor_name=point.sensor_name,
        is_removed=point.removed,
        trouble=deaf.headline if deaf else None,
        baseline=next(reversed(baselines.in_force(db, point.id)), None),
        model=replace(model, trained_on={}, doubts={}) if model else None,  # keeps the stored summary small
        model_is_withdrawn=models.is_withdrawn(trained_on, recordings.vouched_for(db, point.id)),
        n_healthy=len(healthy_sounds(sounds)),
        doubts={s.id: doubts[s.id] for s in sounds if s.id in doubts and s.condition == trained_on[s.id]},
        is_training=point.training_ticket is not None,
        training_error=point.training_error,
    )


def _visit(facts: Facts, current: MachineState, *, now: float) -> Visit | None:
    if first := awaited_take(facts, current, now=now):
        return Visit(first.id, True, first.recorded_at + limits.VISIT_S)
    decider = current.recording if current.state in ("alarm", "check") else None
    if decider and not decider.sensor_id and now <= (ends_at := decider.recorded_at + limits.VISIT_S):
        return Visit(decider.id, False, ends_at)
    return None


def _next_step(current: MachineState, visit: Visit | None, phones: PointSummary) -> Message:
    state, recording = current.state, current.recording
    if current.wants_date:
        return Message("next-give-date")
    if state == "alarm" and recording and recording.label:
        return Message("next-confirm-repair")
    if state == "alarm" or (recording and not recording.label and ruling_opinion(recording).finding):
        return Message("next-inspect")
    if visit and visit.wants_second_take:
        return Message("next-second-take")
    if state == "check":
        return Message("next-inspect") if _has_had_its_takes(current, visit) else Message("next-record-again")
    if phones.model is None:
        if (n_missing := HEALTHY_NEEDED - phones.n_healthy) > 0:
            return Message("next-record-healthy", n=n_missing)
        return Message("next-wait") if phones.is_training else Message("next-record-another")
    if phones.model_is_withdrawn and phones.is_training:
        return Message("next-wait")
    if state != "ok":
        return Message("next-record-now")
    if n_days := days_missing(phones.model):
        return Message("next-more-days", n=n_days)
    return Message("next-each-round")


def _has_had_its_takes(current: MachineState, visit: Visit | None) -> bool:
    """Whether it is a Check that a second take confirmed, or that no new take could clear."""
    if (recording := current.recording) is None or recording_state(recording) != "check":
        return False
    is_held = visit is not None and recording.latest.verdict.code not in OF_CIRCUMSTANCE
    return recording.take == "second" or is_held
