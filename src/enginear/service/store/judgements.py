"""A judgement: the opinions on one recording at one time, and the inputs that they used."""

from dataclasses import dataclass, field
from typing import Literal

from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message, as_message
from enginear.service.store.machines import Figures

RecordingState = Literal["alarm", "check", "retake", "unchecked", "ok"]


@dataclass(frozen=True)
class Opinion:
    """The result of one source, such as the model or the spectral lines, for one recording."""

    source: Literal["model", "lines", "wear", "sensor", "sisters"]
    state: RecordingState
    finding: Message | None = None  # None for the model, whose finding is the recording's verdict


@dataclass(frozen=True)
class Damage:
    """The fault that the measured lines show."""

    code: str
    title: Message


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    model_version: int | None
    opinions: tuple[Opinion, ...]
    is_brief: bool = False  # too little sound to show that a fault is gone
    # The inputs that are needed to reproduce its evidence.
    figures: Figures = field(default_factory=Figures)
    baseline_id: str | None = None
    excused_by: str | None = None  # the healthy recording that has the same lines
    together_with: str | None = None  # the first take, where this is the judgement of both
    damage: Damage | None = None
    lessons: str = ""  # identifies the sisters' models that were used

    @property
    def names_sisters_fault(self) -> bool:
        codes = (as_message(text).code for text in (*self.verdict.notes, self.verdict.reason or ""))
        return any(code in ("learnt-on-sister", "day-one-fault") for code in codes)
