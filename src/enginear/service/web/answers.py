"""What answers hold."""

from typing import Any, Literal, Self
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field

from enginear.diagnosis import verdict
from enginear.diagnosis.verdict import Difference
from enginear.messages import in_app_words
from enginear.model.summary import Condition
from enginear.sensor.protocol import Purpose
from enginear.service import limits
from enginear.service.fleet.dating import iso_time
from enginear.service.fleet.exports import file_name, measured_fault
from enginear.service.fleet.machines import Overview, overview
from enginear.service.fleet.models import days_missing, wide_baseline
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import (
    State,
    advice,
    caveat,
    headline,
    judgement_headline,
    recording_state,
    shown_take,
    worst_opinion,
)
from enginear.service.fleet.teaching import HEALTHY_NEEDED
from enginear.service.store import judgements, machines, recordings
from enginear.service.store.judgements import RecordingState
from enginear.service.store.models import StoredModel
from enginear.service.store.recordings import StoredRecording, TimeSource
from enginear.wear.stages import Stage


def _time(at: float | None) -> str | None:
    return iso_time(at) if at else None


def _words(message: str | None) -> str | None:
    return in_app_words(message) if message else None


def attachment(name: str, suffix: str) -> dict[str, str]:
    """The header of a download that has a user's name for it."""
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file_name(name) + suffix, safe='')}"}


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy, fit to show to a person.")
    code: str = Field(description="The cause, as a stable word.")
    fields: dict[str, str] = Field({}, description="With `bad-fields`, what is wrong with each.")


class Verdict(BaseModel):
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


class Signature(BaseModel):
    by: str | None = Field(description="Null for the site's own token.")
    at: str


class Judgement(BaseModel):
    verdict: Verdict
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


class Recording(Judgement):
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
    judged_again: Judgement | None = Field(description="By a later model, or together with a first take.")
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
    signatures: dict[str, Signature] = Field(
        description="Who set `sound`, `label`, `note` and `recorded_at`."
    )
    reading_notes: list[str]
    capture: dict[str, Any]
    sensor_id: str | None
    purpose: Purpose | None = Field(description="Why that sensor sent it.")
    stopped: bool = Field(description="A person says that the machine stood still.")

    @classmethod
    def of(cls, recording: StoredRecording, speaker: StoredRecording, owner: Overview) -> Self:
        """`speaker` is its second take, or else itself."""
        return cls.model_validate(
            vars(recording)
            | _judgement(recording.first)
            | {
                "machine_id": owner.machine.shown_id,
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
                "doubt": _words(owner.facts.doubts.get(recording.id)),
                "before_baseline": recording.recorded_at < owner.machine.baseline_at,
                "signatures": {
                    w: {"by": s.by, "at": iso_time(s.at)} for w, s in recording.signatures.items()
                },
                "reading_notes": [in_app_words(note) for note in recording.first.verdict.notes],
            }
        )


def recording_answer(site: Site, recording: StoredRecording) -> Recording:
    with site.database.transaction() as db:
        speaker = recordings.speaking_for(db, recording)
    return Recording.of(recording, speaker, overview(site, recording.machine_id))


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
    def of(cls, model: StoredModel, machine: machines.Machine, *, is_withdrawn: bool) -> Self:
        return cls(
            version=model.version,
            created_at=iso_time(model.created_at),
            imported=model.imported,
            provisional=days_missing(model) > 0,
            withdrawn=is_withdrawn,
            baseline_at=_time(model.baseline_at),
            other_baseline=not model.imported and model.baseline_at != machine.baseline_at,
            healthy_labels=model.healthy_labels,
            conditions=list(model.summary.conditions),
            trust=in_app_words(model.summary.trust),
            wide_baseline=_words(wide_baseline(model)),
            warnings=[in_app_words(warning) for warning in model.summary.warnings],
        )


class Doubt(BaseModel):
    recording_id: str
    warning: str


class Visit(BaseModel):
    """The minutes after a Check or an Alarm."""

    recording_id: str = Field(description="Send it as `second_take_of` with a recording that is made now.")
    wants_second_take: bool
    ends_at: str


class MachineDetails(BaseModel):
    name: str
    place: str
    interval_days: int
    rpm: float | None
    supply_hz: float | None
    poles: int | None
    bearing: str | None
    teeth: int | None
    blades: int | None
    cylinders: int | None
    strokes: int | None


class Machine(MachineDetails):
    id: str
    simulated: bool
    state: State
    headline: str
    deciding_recording_id: str | None
    decided_at: str | None = Field(description="When the deciding recording was made.")
    last_recorded_at: str | None
    due: bool = Field(description="Whether a round should take it in.")
    due_at: str | None
    next_step: str
    visit: Visit | None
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

    @classmethod
    def of(cls, overview: Overview) -> Self:
        machine, facts, current = overview.machine, overview.facts, overview.current
        doubt, is_open = overview.visit, overview.awaited_take is not None
        ends_at = iso_time(doubt.recorded_at + limits.VISIT_S) if doubt else ""
        return cls(
            **machine.flat(),
            id=machine.id,
            simulated=machine.simulated,
            state=current.state,
            headline=in_app_words(current.headline),
            deciding_recording_id=current.recording.id if current.recording else None,
            decided_at=_time(current.recording.recorded_at if current.recording else None),
            last_recorded_at=_time(overview.last_recorded_at),
            due=overview.is_due,
            due_at=_time(overview.due_at),
            next_step=in_app_words(overview.next_step),
            visit=Visit(recording_id=doubt.id, wants_second_take=is_open, ends_at=ends_at) if doubt else None,
            changes=facts.changes,
            doubts=[Doubt(recording_id=one, warning=in_app_words(why)) for one, why in facts.doubts.items()],
            n_healthy=facts.n_healthy,
            n_healthy_needed=HEALTHY_NEEDED,
            baseline_at=_time(machine.baseline_at),
            baseline_by=facts.baseline.started_by if facts.baseline else None,
            baseline_note=facts.baseline.note if facts.baseline else "",
            model=ModelVersion.of(facts.model, machine, is_withdrawn=facts.model_is_withdrawn)
            if facts.model
            else None,
            training=bool(machine.training_ticket),
            training_error=_words(machine.training_error),
        )
