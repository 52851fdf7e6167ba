"""What a model makes of one window."""

from dataclasses import dataclass

from enginear.arrays import Floats
from enginear.diagnosis.verdict import Difference


@dataclass(frozen=True, slots=True)
class Distance:
    """How far a window or a segment lies from one condition."""

    novelty: float  # over the alarm limit
    doubt: float  # over the edge, within which sound may match
    new_tone: float  # the loudest one, over its own alarm limit; `novelty` is at least this
    covered: float  # how far the tones have sunk into noise, over the limit for an OK
    speed: float  # over the closest trained speed, if it was measured to lie outside them all; else 1
    difference: Difference | None  # None within the edge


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
    cut_off_hz: float | None  # where the sound ends, if the trained sound goes on
    alone: Distance  # of this window from the best guess
    by_sisters: tuple[SisterMatch | None, ...] = ()  # one for each sister of the model
    # The baseline is the healthy condition that fits best, or a model's only condition.
    guess_is_baseline: bool = False
    from_baseline: Distance | None = None  # of this window, pooled with the like ones beside it
    level_change_db: float = 0.0  # above the baseline's loudest segment, or below its quietest

    @property
    def distance(self) -> Distance:
        """From the best guess."""
        return (self.guess_is_baseline and self.from_baseline) or self.alone

    @property
    def novelty(self) -> float:
        return self.distance.novelty

    @property
    def masked(self) -> bool:
        """Whether the machine's own sound is not heard clearly."""
        return self.like_background or (self.guess_is_baseline and self.distance.covered >= 1)
