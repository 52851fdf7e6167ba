"""What enginear says of some sound."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from enginear.messages import Message

Status = Literal["match", "unsure", "unknown", "unusable", "error"]
State = Literal["ok", "check", "alarm", "retake"]
_STATES: dict[Status, State] = {"unsure": "check", "unknown": "alarm", "unusable": "retake"}
DifferenceKind = Literal["new-tone", "lost-tone", "spectrum", "knocking", "smoother", "rhythm"]


@dataclass(frozen=True)
class Difference:
    """What has changed most since the healthy recordings, and in which band."""

    kind: DifferenceKind
    low_hz: float
    high_hz: float


@dataclass(frozen=True)
class Verdict:
    """What a model says about a recording.

    Act on `state`. Trust `label` only if `status` is "match". Other statuses have a `reason` with a remedy.
    The fields are the JSON keys in docs/reference/diagnosing.md, and `difference`, which has the `kind`,
    `low_hz` and `high_hz` of what changed most.

    >>> verdict = enginear.load("pump.enginear").diagnose("healthy.wav")
    >>> verdict.state, verdict.best_guess, verdict.as_dict()["status"]
    ('ok', 'healthy', 'match')
    """

    status: Status
    label: str | None = None  # None where the model has one condition, and this is no match
    confidence: float | None = None  # the chance that `label` is the right one of the trained conditions
    probabilities: dict[str, float] = field(default_factory=dict)
    novelty: float | None = None  # grows with the distance from what was trained; "unknown" starts at 1
    duration_s: float = 0.0
    level_db: float | None = None  # RMS re full scale
    reason: Message | None = None
    notes: tuple[str, ...] = ()  # what happened while reading, such as a file that was cut short
    change: float | None = None  # the distance from healthy, whatever `label` is; 1 is its alarm
    state: State | None = None  # for the machine. It follows from `status`, except for a match
    difference: Difference | None = None  # None where it sounds healthy, or cannot be judged

    def __post_init__(self) -> None:
        if self.status != "match":
            object.__setattr__(self, "state", _STATES.get(self.status))

    @property
    def best_guess(self) -> str | None:
        """The most probable condition. It is set even where `label` is None."""
        return self.label or max(self.probabilities, key=self.probabilities.__getitem__, default=None)

    @property
    def shown_confidence(self) -> str | None:
        """The confidence as a percentage, or None if the model has one condition or the sound fits none."""
        is_telling = self.confidence and self.status != "unknown" and len(self.probabilities) > 1
        return f"{self.confidence:.0%}" if is_telling else None

    @property
    def code(self) -> str | None:
        """The reason as a stable code, for programs."""
        return self.reason.code if self.reason else None

    def declined(self, status: Status, reason: Message) -> "Verdict":
        """A copy with another `status` and `reason`.

        A model of one condition loses its label and confidence, since "healthy, 100%" looks like good news.
        """
        verdict = replace(self, status=status, reason=reason)
        return verdict if len(self.probabilities) > 1 else replace(verdict, label=None, confidence=None)

    def short_name(self, *, stopped: bool) -> str:
        """A word or two for a table or a chart. `stopped` says that only the room is heard."""
        if stopped:
            return "stopped" if self.status == "unusable" else "stopped?"
        if self.status == "match":
            return str(self.label)
        if self.status == "unsure":
            return f"unsure: {self.best_guess}?"
        return "silent" if self.level_db is None else self.status

    def as_dict(self) -> dict[str, Any]:
        """The keys of `enginear diagnose --json`, without `path`."""
        return {
            **{key: value for key, value in vars(self).items() if key != "difference"},
            "probabilities": dict(self.probabilities),
            "reason": self.reason and str(self.reason),
            "notes": [str(note) for note in self.notes],
            "code": self.code,
        }
