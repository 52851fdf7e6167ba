"""A model's scores for one window."""

from dataclasses import dataclass

from enginear.arrays import Floats
from enginear.diagnosis.verdict import Difference


@dataclass(frozen=True, slots=True)
class Distance:
    """How far a window or a segment lies from one condition."""

    novelty: float  # the distance divided by the alarm limit
    doubt: float  # the distance divided by the match limit
    new_tone: float  # the loudest new tone divided by its alarm limit; `novelty` is at least this
    covered: float  # how far noise masks the tones, divided by the limit for an OK
    speed: float  # the ratio to the closest trained speed, or 1 within the trained range
    difference: Difference | None  # None within the match limit


@dataclass(frozen=True, slots=True)
class SisterMatch:
    """Some sound matches a fault that was taught on a sister machine."""

    sister: str
    label: str
    confidence: float  # among the sister's conditions
    novelty: float


@dataclass(frozen=True, slots=True)
class Scores:
    misfits: Floats  # (n_conditions,): the lowest is the best guess
    talking: bool
    like_background: bool  # background alone fits better than any condition
    drowned: bool  # by a voice
    cut_off_hz: float | None  # where the spectrum ends, if the trained sound goes higher
    alone: Distance  # of this window from the best guess
    by_sisters: tuple[SisterMatch | None, ...] = ()  # one for each sister of the model
    # "Healthy" here is the healthy condition that fits best, or a model's only condition.
    guess_is_healthy: bool = False
    from_healthy: Distance | None = None  # of this window, pooled with the like ones beside it
    level_change_db: float = 0.0  # above the loudest healthy segment, or below the quietest

    @property
    def distance(self) -> Distance:
        """The distance from the best guess."""
        return (self.guess_is_healthy and self.from_healthy) or self.alone

    @property
    def novelty(self) -> float:
        return self.distance.novelty

    @property
    def masked(self) -> bool:
        """Whether the machine's own sound is not heard clearly."""
        return self.like_background or (self.guess_is_healthy and self.distance.covered >= 1)
