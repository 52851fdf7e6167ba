"""The response bodies that several routes share. Their docstrings and descriptions appear in OpenAPI."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from enginear.diagnosis import verdict
from enginear.diagnosis.verdict import Difference
from enginear.evidence.explanation import Explanation
from enginear.messages import Message, as_message, in_app_words, term
from enginear.model.summary import Condition
from enginear.sensor.protocol import Purpose
from enginear.service.fleet.actions.urgency import for_finding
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
from enginear.service.fleet.verdicts.sisters import warning_against_healthy
from enginear.service.store import lessons, recordings
from enginear.service.store.actions import Urgency
from enginear.service.store.judgements import Judgement, RecordingState
from enginear.service.store.machines import Criticality
from enginear.service.store.models import StoredModel
from enginear.service.store.recordings import WITHHELD, StoredRecording, TimeSource
from enginear.service.store.summaries import PointSummary, State
from enginear.wear.stages import Stage

# A field that takes seconds since 1970, and gives ISO 8601.
Time = Annotated[str, BeforeValidator(lambda at: at if isinstance(at, str) else iso_time(at))]
# A field that takes a message, and gives its sentence in the caller's language.
Words = Annotated[
    str, BeforeValidator(lambda text: in_app_words(text) if isinstance(text, Message) else text)
]
Change = Annotated[
    float | None, Field(description="The distance from the healthy sound. The alarm limit is 1.")
]
SensorTrouble = Annotated[
    Words | None, Field(description="Set if the sensor is silent or gets no sound, whatever the state is.")
]


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def of(cls, *sources: object, **fields: Any) -> Self:
        """Fill each field from `fields`, or else from the last source that has an attribute of its name."""
        found = {name: value for source in sources for name, value in vars(source).items()}
        return cls.model_validate(found | fields)


class Problem(Answer):
    detail: str = Field(description="The cause and the remedy, in words that can be shown to a person.")
    code: str = Field(description="A stable code for the cause.")
    fields: dict[str, str] = Field(
        {}, description="For the code `bad-fields`, what is wrong with each field."
    )


class VerdictAnswer(Answer):
    """The object that `enginear diagnose --json` prints."""

    model_config = ConfigDict(extra="allow")  # so that it never lacks a key that the command prints

    status: verdict.Status
    state: verdict.State | None
    label: str | None
    confidence: float | None
    probabilities: dict[str, float]
    novelty: float | None
    change: Change
    duration_s: float
    level_db: float | None
    reason: str | None
    notes: list[str]
    code: str | None = Field(description="A stable code for the reason.")


class SignatureAnswer(Answer):
    by: str | None = Field(description="The person's name, or null for the site's own token.")
    at: Time


class JudgementAnswer(Answer):
    verdict: VerdictAnswer
    difference: Difference | None = Field(description="What has changed most, and in which frequency band.")
    together_with: str | None = Field(
        description="The id of the first take, if this verdict is on two takes."
    )
    heard_as: RecordingState = Field(description="The state from `verdict` and `measured_fault` alone.")
    heard_headline: Words
    measured_fault: str | None = Field(
        description="A fault that the spectral lines show and the model missed."
    )
    model_version: int | None
    baseline_recording_id: str | None = Field(description="The healthy recording that it was compared with.")


class LearntOn(Answer):
    """The sister machine on which a fault was taught."""

    machine_id: str
    machine_name: str
    recording_id: str | None = Field(description="A recording of that fault, or null for an imported model.")


class RecordingAnswer(JudgementAnswer):
    """A recording with its first verdict. `state`, `headline` and `advice` are always up to date."""

    id: str
    machine_id: str
    recorded_at: Time
    time_source: TimeSource
    received_at: Time
    name: str
    sha256: str
    state: RecordingState = Field(description="It follows from the label, or else from the latest verdict.")
    headline: Words
    advice: Words
    judged_again: JudgementAnswer | None = Field(description="The verdict of a later model, or on two takes.")
    named_fault: str | None = Field(description="The name that a model or a sister now gives its fault.")
    learnt_on: LearntOn | None
    second_take_of: str | None = Field(description="The value that was sent with the upload.")
    take: Literal["first", "second", "extra"] | None = Field(
        description="A first and a second take share one state. An extra take clears no Check or Alarm."
    )
    other_take_id: str | None = Field(description="For a first or a second take, the id of the other one.")
    caveat: Words | None = Field(description="Why it clears no alarm, although it sounds healthy.")
    doubt: Words | None = Field(description="Why its label looks wrong.")
    stage: Stage | None = Field(description="The stage of wear as in `enginear trend`, once it is known.")
    wear: Words | None = Field(description="What is getting worse, and how fast.")
    repeated: bool = Field(description="The same file was sent to this machine before.")
    before_baseline: bool = Field(
        description="It is older than the baseline, so it does not affect the state."
    )
    label: str | None = Field(description="The condition that a person gave it.")
    note: str
    signatures: dict[str, SignatureAnswer] = Field(
        description="Who set `sound`, `label`, `note` or `recorded_at`."
    )
    reading_notes: list[Words]
    capture: dict[str, Any]
    sensor_id: str | None
    purpose: Purpose | None = Field(description="Why the sensor sent it.")
    has_talk: bool = Field(
        description="The sensor may have recorded people talking, so viewers cannot hear it."
    )
    stopped: bool = Field(description="A person says that the machine stood still.")


class ModelVersion(Answer):
    version: int
    created_at: Time
    imported: bool
    provisional: bool = Field(description="Its healthy recordings were made on too few different days.")
    withdrawn: bool = Field(
        description="It learnt a healthy label that was later removed, so its OKs are void."
    )
    baseline_at: Time | None = Field(description="When its baseline began, or null for the first baseline.")
    other_baseline: bool = Field(description="Restoring this version also goes back to another baseline.")
    healthy_labels: list[str]
    conditions: list[Condition]
    trust: Words
    wide_baseline: Words | None = Field(description="A warning that its healthy recordings vary too much.")
    warnings: list[Words]


class MachineSensor(Answer):
    id: str
    name: str
    point_id: str
    trouble: SensorTrouble
    model: ModelVersion | None = Field(description="The sensor's own model, or null while it has none.")


class Doubt(Answer):
    recording_id: str
    warning: Words


class VisitAnswer(Answer):
    """The minutes after a Check or an Alarm, in which a new recording counts as another take."""

    recording_id: str = Field(description="Send this as `second_take_of` with a recording that is made now.")
    wants_second_take: bool
    ends_at: Time


class NameplateFigures(Answer):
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
    machine_id: str = Field(description="It equals `id`, unless the request gave the id of a sensor's point.")
    simulated: bool
    type_id: str | None
    shares_nameplate: bool = Field(description="It has no nameplate of its own, and uses that of its type.")
    state: State
    headline: Words
    action_id: str | None = Field(description="The id of its open action.")
    urgency: Urgency | None
    deciding_recording_id: str | None
    decided_at: Time | None = Field(description="When the recording that decides the state was made.")
    wants_date: bool = Field(description="That recording's time is in doubt, and a person should give it.")
    last_recorded_at: Time | None
    last_visited_at: Time | None = Field(description="When the last usable recording from a person arrived.")
    due: bool = Field(description="The next inspection round should include it.")
    due_at: Time | None
    next_step: Words
    visit: VisitAnswer | None
    changes: list[float] = Field(description="The `change` of its latest recordings, oldest first.")
    doubts: list[Doubt] = Field(description="The recordings whose labels look wrong.")
    n_healthy: int = Field(description="How many recordings were labelled healthy since the baseline began.")
    n_healthy_needed: int
    baseline_at: Time | None = Field(description="When its baseline began, or null for the first baseline.")
    baseline_by: str | None
    baseline_note: str
    model: ModelVersion | None
    training: bool
    training_error: Words | None
    sensors: list[MachineSensor]


def attachment(name: str, suffix: str) -> dict[str, str]:
    """The header that gives a download its file name."""
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file_name(name) + suffix, safe='')}"}


def point_name(machine_name: str, sensor_name: str) -> str:
    return f"{machine_name} ({sensor_name})" if sensor_name else machine_name


def evidence_answer(explained: Explanation) -> dict[str, Any]:
    """The object of `enginear explain --json`, with each finding's remedy and each line's translated name."""
    answer = explained.as_dict(in_app=True)
    for finding in answer["findings"]:
        finding["remedy"] = in_app_words(for_finding(finding["code"]))
    for line in answer["lines"]:
        line |= {"shown_name": term(line["name"]), "shown_state": term(line["state"])}
    return answer


def recording_answer(site: Site, recording: StoredRecording) -> RecordingAnswer:
    return recording_answers(site, recording.machine_id, [recording])[0]


def recording_answers(site: Site, machine_id: str, some: Sequence[StoredRecording]) -> list[RecordingAnswer]:
    owner = overview(site, machine_id)
    sisters = {
        fault_id: LearntOn.of(lesson, recording_id=recording_id)
        for lesson in site.read(lessons.with_faults, owner.machine.type_id, owner.machine.simulated)
        for fault_id, recording_id in lesson.faults.items()
        if lesson.machine_id != machine_id
    }
    with site.database.reading() as db:
        return [_recording(one, recordings.speaking_for(db, one), owner, sisters) for one in some]


def _recording(
    recording: StoredRecording, deciding: StoredRecording, owner: Overview, sisters: dict[str, LearntOn]
) -> RecordingAnswer:
    """`deciding` is the recording's second take, or else the recording itself."""
    doubt = owner.point(recording.point_id).doubts.get(recording.id)
    if WITHHELD in recording.signatures and not recording.label:
        doubt = Message("not-learnt", warning=warning_against_healthy(recording.latest) or "")
    return RecordingAnswer.of(
        recording,
        _judgement(recording.first),
        stopped=recording.room_db is not None,
        name=recording.original_name,
        state=recording_state(deciding),
        headline=headline(deciding),
        advice=advice(deciding),
        take=shown_take(recording),
        other_take_id=recording.paired_with,
        judged_again=recording.again and _judgement(recording.again),
        caveat=caveat(recording),
        doubt=doubt,
        named_fault=None if deciding.label else heard_fault(deciding),
        learnt_on=sisters.get(deciding.guess or ""),
        before_baseline=recording.recorded_at < recording.baseline_at,
        reading_notes=[n for n in recording.first.verdict.notes if as_message(n).code != "learnt-on-sister"],
    )


def _judgement(judgement: Judgement) -> JudgementAnswer:
    return JudgementAnswer.of(
        judgement,
        verdict=judgement.verdict.as_dict(),
        difference=judgement.verdict.difference,
        heard_as=worst_opinion(judgement).state,
        heard_headline=judgement_headline(judgement),
        measured_fault=measured_fault(judgement),
        baseline_recording_id=judgement.baseline_id,
    )


def model_answer(model: StoredModel, *, baseline_at: float, is_withdrawn: bool) -> ModelVersion:
    """`baseline_at` is the start of the baseline that is in use now."""
    return ModelVersion.of(
        model,
        model.summary,
        provisional=days_missing(model) > 0,
        withdrawn=is_withdrawn,
        baseline_at=model.baseline_at or None,
        other_baseline=not model.imported and model.baseline_at != baseline_at,
        wide_baseline=wide_baseline(model),
    )


def _model_in_use(point: PointSummary) -> ModelVersion | None:
    if point.model is None:
        return None
    return model_answer(point.model, baseline_at=point.baseline_at, is_withdrawn=point.model_is_withdrawn)


def machine_answer(found: Overview, point_id: str | None = None) -> MachineAnswer:
    """A machine with the baseline and the model of one listening point, by default that of the phones."""
    machine, summary, point = found.machine, found.summary, found.point(point_id)
    return MachineAnswer.of(
        machine,
        machine.figures,
        summary,
        point,
        name=point_name(machine.name, point.sensor_name),
        machine_id=machine.id,
        action_id=summary.action and summary.action.id,
        urgency=summary.action and summary.action.urgency,
        deciding_recording_id=summary.deciding_id,
        due=found.is_due,
        due_at=found.due_at,
        doubts=[Doubt(recording_id=one, warning=why) for one, why in point.doubts.items()],
        n_healthy_needed=HEALTHY_NEEDED,
        baseline_at=point.baseline_at or None,
        baseline_by=point.baseline and point.baseline.started_by,
        baseline_note=point.baseline.note if point.baseline else "",
        model=_model_in_use(point),
        training=point.is_training,
        sensors=[
            MachineSensor.of(
                one, id=one.sensor_id, name=one.sensor_name, point_id=one.id, model=_model_in_use(one)
            )
            for one in summary.points
            if one.sensor_id and not one.is_removed
        ],
    )
