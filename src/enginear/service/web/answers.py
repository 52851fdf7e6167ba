"""What answers hold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field

from enginear.diagnosis import verdict
from enginear.diagnosis.verdict import Difference
from enginear.evidence.explanation import Explanation
from enginear.messages import Message, as_message, in_app_words, term
from enginear.model.summary import Condition
from enginear.sensor.protocol import Purpose
from enginear.service.fleet.actions.first_checks import for_finding
from enginear.service.fleet.learning.models import wide_baseline
from enginear.service.fleet.learning.teaching import HEALTHY_NEEDED, days_missing
from enginear.service.fleet.machines.exports import file_name, measured_fault
from enginear.service.fleet.machines.managing import Overview, overview
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import (
    advice,
    caveat,
    headline,
    heard_fault,
    judgement_headline,
    recording_state,
    shown_take,
    worst_opinion,
)
from enginear.service.fleet.verdicts.day_one import warning_against_healthy
from enginear.service.store import judgements, lessons, recordings
from enginear.service.store.actions import Urgency
from enginear.service.store.judgements import RecordingState
from enginear.service.store.machines import Criticality
from enginear.service.store.models import StoredModel
from enginear.service.store.recordings import WITHHELD, StoredRecording, TimeSource
from enginear.service.store.summaries import PointSummary, State
from enginear.wear.stages import Stage


def _time(at: float | None) -> str | None:
    return iso_time(at) if at else None


def _words(message: str | None) -> str | None:
    return in_app_words(message) if message else None


def attachment(name: str, suffix: str) -> dict[str, str]:
    """The header of a download that has a user's name for it."""
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file_name(name) + suffix, safe='')}"}


def evidence_answer(explained: Explanation) -> dict[str, Any]:
    """That of `enginear explain --json`, with each finding's remedy, and each line in the reader's words."""
    answer = explained.as_dict(in_app=True)
    for finding in answer["findings"]:
        finding["remedy"] = in_app_words(for_finding(finding["code"]))
    for line in answer["lines"]:
        line |= {"shown_name": term(line["name"]), "shown_state": term(line["state"])}
    return answer


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy, fit to show to a person.")
    code: str = Field(description="The cause, as a stable word.")
    fields: dict[str, str] = Field({}, description="With `bad-fields`, what is wrong with each.")


class VerdictAnswer(BaseModel):
    """As `enginear diagnose --json` prints it."""

    model_config = ConfigDict(extra="allow")  # so that it never lacks a key that the command prints

    status: verdict.Status
    state: verdict.State | None
    label: str | None
    confidence: float | None
    probabilities: dict[str, float]
    novelty: float | None
    change: float | None = Field(description="The distance from healthy, where 1 is the alarm.")
    duration_s: float
    level_db: float | None
    reason: str | None
    notes: list[str]
    code: str | None = Field(description="The reason, as a stable word.")


class SignatureAnswer(BaseModel):
    by: str | None = Field(description="Null for the site's own token.")
    at: str


class JudgementAnswer(BaseModel):
    verdict: VerdictAnswer
    difference: Difference | None = Field(description="What has changed most, and in which band.")
    together_with: str | None = Field(description="The first take, where this is the verdict on both.")
    heard_as: RecordingState = Field(description="From the verdict and `measured_fault`, whatever the label.")
    heard_headline: str
    measured_fault: str | None = Field(description="What the lines point to, if the verdict is healthy.")
    model_version: int | None
    baseline_recording_id: str | None = Field(description="The healthy recording that it was compared with.")


def _judgement(judgement: judgements.Judgement) -> dict[str, object]:
    return {
        "verdict": judgement.verdict.as_dict(),
        "difference": judgement.verdict.difference,
        "together_with": judgement.together_with,
        "heard_as": worst_opinion(judgement).state,
        "heard_headline": in_app_words(judgement_headline(judgement)),
        "measured_fault": measured_fault(judgement),
        "model_version": judgement.model_version,
        "baseline_recording_id": judgement.baseline_id,
    }


class LearntOn(BaseModel):
    """The sister whose fault a verdict names."""

    machine_id: str
    machine_name: str
    recording_id: str | None = Field(description="Of that fault. Null where the sister's model was imported.")


class RecordingAnswer(JudgementAnswer):
    """With what was first said of it. `state`, `headline` and `advice` are as things now stand."""

    id: str
    machine_id: str
    recorded_at: str
    time_source: TimeSource
    received_at: str
    name: str
    sha256: str
    state: RecordingState = Field(description="From the label where there is one, else the latest judgement.")
    headline: str
    advice: str
    judged_again: JudgementAnswer | None = Field(
        description="By a later model, or together with a first take."
    )
    named_fault: str | None = Field(description="The name that a model or a sister now gives its fault.")
    learnt_on: LearntOn | None
    second_take_of: str | None = Field(description="As it was sent.")
    take: Literal["first", "second", "extra"] | None = Field(
        description="A first and a second take have one state. An extra one clears nothing."
    )
    other_take_id: str | None = Field(description="Of a first or a second take.")
    caveat: str | None = Field(description="Why it is healthy, and yet clears no alarm.")
    doubt: str | None = Field(description="Why its label looks wrong.")
    stage: Stage | None = Field(description="Of wear, as in `enginear trend`. Null until it is known.")
    wear: str | None = Field(description="What is getting worse, and how fast.")
    repeated: bool
    before_baseline: bool = Field(description="Then it has no say in the machine's state.")
    label: str | None = Field(description="Given by a person.")
    note: str
    signatures: dict[str, SignatureAnswer] = Field(
        description="Who set `sound`, `label`, `note` and `recorded_at`."
    )
    reading_notes: list[str]
    capture: dict[str, Any]
    sensor_id: str | None
    purpose: Purpose | None = Field(description="Why that sensor sent it.")
    has_talk: bool = Field(description="A sensor may have heard people in it, so viewers cannot hear it.")
    stopped: bool = Field(description="A person says that the machine stood still.")

    @classmethod
    def of(
        cls, recording: StoredRecording, speaker: StoredRecording, owner: Overview, learnt_on: LearntOn | None
    ) -> Self:
        """`speaker` is its second take, or else itself."""
        doubt = owner.point(recording.point_id).doubts.get(recording.id)
        if WITHHELD in recording.signatures and not recording.label:
            doubt = Message("not-learnt", warning=warning_against_healthy(recording.latest) or "")
        return cls.model_validate(
            vars(recording)
            | _judgement(recording.first)
            | {
                "stopped": recording.room_db is not None,
                "recorded_at": iso_time(recording.recorded_at),
                "received_at": iso_time(recording.received_at),
                "name": recording.original_name,
                "state": recording_state(speaker),
                "headline": in_app_words(headline(speaker)),
                "advice": in_app_words(advice(speaker)),
                "take": shown_take(recording),
                "other_take_id": recording.paired_with,
                "judged_again": recording.again and _judgement(recording.again),
                "wear": _words(recording.wear),
                "caveat": _words(caveat(recording)),
                "doubt": _words(doubt),
                "named_fault": None if speaker.label else heard_fault(speaker),
                "learnt_on": learnt_on,
                "before_baseline": recording.recorded_at < recording.baseline_at,
                "signatures": {
                    w: {"by": s.by, "at": iso_time(s.at)} for w, s in recording.signatures.items()
                },
                "reading_notes": [
                    in_app_words(note)
                    for note in recording.first.verdict.notes
                    if as_message(note).code != "learnt-on-sister"
                ],
            }
        )


def recording_answer(site: Site, recording: StoredRecording) -> RecordingAnswer:
    return recording_answers(site, recording.machine_id, [recording])[0]


def recording_answers(site: Site, machine_id: str, some: Sequence[StoredRecording]) -> list[RecordingAnswer]:
    owner = overview(site, machine_id)
    with site.database.reading() as db:
        speakers = [recordings.speaking_for(db, recording) for recording in some]
        offered = lessons.with_faults(db, owner.machine.type_id, owner.machine.simulated)
    sources = {
        fault_id: LearntOn(machine_id=one.machine_id, machine_name=one.machine_name, recording_id=heard_id)
        for one in offered
        for fault_id, heard_id in one.faults.items()
        if one.machine_id != machine_id
    }
    return [
        RecordingAnswer.of(recording, speaker, owner, sources.get(speaker.guess or ""))
        for recording, speaker in zip(some, speakers, strict=True)
    ]


class ModelVersion(BaseModel):
    version: int
    created_at: str
    imported: bool
    provisional: bool = Field(description="Its healthy recordings come from too few days.")
    withdrawn: bool = Field(
        description="It learnt a healthy label that was taken back, so its OKs do not count."
    )
    baseline_at: str | None = Field(description="When its baseline began. Null for a machine's first.")
    other_baseline: bool = Field(description="Restoring it also goes back to that baseline.")
    healthy_labels: list[str]
    conditions: list[Condition]
    trust: str
    wide_baseline: str | None = Field(description="The part of `trust` that says that an OK means little.")
    warnings: list[str]

    @classmethod
    def of(cls, model: StoredModel, *, baseline_at: float, is_withdrawn: bool) -> Self:
        return cls(
            version=model.version,
            created_at=iso_time(model.created_at),
            imported=model.imported,
            provisional=days_missing(model) > 0,
            withdrawn=is_withdrawn,
            baseline_at=_time(model.baseline_at),
            other_baseline=not model.imported and model.baseline_at != baseline_at,
            healthy_labels=model.healthy_labels,
            conditions=list(model.summary.conditions),
            trust=in_app_words(model.summary.trust),
            wide_baseline=_words(wide_baseline(model)),
            warnings=[in_app_words(warning) for warning in model.summary.warnings],
        )


def _model(point: PointSummary) -> ModelVersion | None:
    if point.model is None:
        return None
    return ModelVersion.of(point.model, baseline_at=point.baseline_at, is_withdrawn=point.model_is_withdrawn)


class MachineSensor(BaseModel):
    id: str
    name: str
    point_id: str
    trouble: str | None = Field(description="Where it is silent or gets no sound, whatever the state.")
    model: ModelVersion | None = Field(description="Its own. Null while it has none, or uses the machine's.")

    @classmethod
    def of(cls, point: PointSummary) -> Self:
        return cls(
            id=str(point.sensor_id),
            name=point.sensor_name,
            point_id=point.id,
            trouble=_words(point.trouble),
            model=_model(point),
        )


class Doubt(BaseModel):
    recording_id: str
    warning: str


class VisitAnswer(BaseModel):
    """The minutes after a Check or an Alarm."""

    recording_id: str = Field(description="Send it as `second_take_of` with a recording that is made now.")
    wants_second_take: bool
    ends_at: str


class NameplateFigures(BaseModel):
    rpm: float | None
    supply_hz: float | None
    poles: int | None
    bearing: str | None
    teeth: int | None
    blades: int | None
    cylinders: int | None
    strokes: int | None
    engine: bool | None


class MachineDetails(NameplateFigures):
    name: str
    place: str
    interval_days: int
    type: str
    asset_id: str
    criticality: Criticality


class MachineAnswer(MachineDetails):
    id: str
    machine_id: str = Field(description="The same, unless it was asked for by the id of a sensor's point.")
    simulated: bool
    type_id: str | None
    shares_nameplate: bool = Field(description="It has no figures of its own, so these are its type's.")
    state: State
    headline: str
    action_id: str | None = Field(description="Of its open action.")
    urgency: Urgency | None
    deciding_recording_id: str | None
    decided_at: str | None = Field(description="When the deciding recording was made.")
    wants_date: bool = Field(description="That time is in doubt, and a person should give it.")
    last_recorded_at: str | None
    last_visited_at: str | None = Field(description="When the last usable recording from a person arrived.")
    due: bool = Field(description="Whether a round should take it in.")
    due_at: str | None
    next_step: str
    visit: VisitAnswer | None
    changes: list[float] = Field(description="The `change` of its latest recordings, oldest first.")
    doubts: list[Doubt] = Field(description="Recordings that look mislabelled.")
    n_healthy: int = Field(description="Recordings labelled healthy since the baseline began.")
    n_healthy_needed: int
    baseline_at: str | None = Field(description="Null under its first baseline.")
    baseline_by: str | None
    baseline_note: str
    model: ModelVersion | None
    training: bool
    training_error: str | None
    sensors: list[MachineSensor]

    @classmethod
    def of(cls, overview: Overview, point_id: str | None = None) -> Self:
        """With the baseline and the model of one point: by default the phones'."""
        machine, summary, point = overview.machine, overview.summary, overview.point(point_id)
        baseline, visit = point.baseline, summary.visit
        return cls(
            **replace(machine, name=point_name(machine.name, point.sensor_name)).flat(),
            id=point.id,
            machine_id=machine.id,
            simulated=machine.simulated,
            type_id=machine.type_id,
            shares_nameplate=machine.shares_nameplate,
            state=summary.state,
            headline=in_app_words(summary.headline),
            action_id=summary.action.id if summary.action else None,
            urgency=summary.action.urgency if summary.action else None,
            deciding_recording_id=summary.deciding_id,
            decided_at=_time(summary.decided_at),
            wants_date=summary.wants_date,
            last_recorded_at=_time(summary.last_recorded_at),
            last_visited_at=_time(summary.last_visited_at),
            due=overview.is_due,
            due_at=_time(overview.due_at),
            next_step=in_app_words(summary.next_step),
            visit=VisitAnswer.model_validate(vars(visit) | {"ends_at": iso_time(visit.ends_at)})
            if visit
            else None,
            changes=summary.changes,
            doubts=[Doubt(recording_id=one, warning=in_app_words(why)) for one, why in point.doubts.items()],
            n_healthy=point.n_healthy,
            n_healthy_needed=HEALTHY_NEEDED,
            baseline_at=_time(point.baseline_at),
            baseline_by=baseline.started_by if baseline else None,
            baseline_note=baseline.note if baseline else "",
            model=_model(point),
            training=point.is_training,
            training_error=_words(point.training_error),
            sensors=[MachineSensor.of(one) for one in summary.points if one.sensor_id and not one.is_removed],
        )


def point_name(machine_name: str, sensor_name: str) -> str:
    return f"{machine_name} ({sensor_name})" if sensor_name else machine_name
