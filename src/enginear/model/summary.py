"""What training found out about its own recordings. It is saved in the model, for `enginear info`."""

from dataclasses import dataclass
from typing import Any, Self

from enginear.messages import Message, from_stored, to_stored
from enginear.values import from_plain, to_plain


@dataclass(frozen=True)
class Condition:
    label: str
    n_recordings: int
    sound_s: float
    level_db: float  # the median, re full scale
    n_held_out: int  # 0 if it has one recording or one group, in which case its limits are cautious defaults
    n_right: int


@dataclass(frozen=True)
class Confusion:
    label: str
    taken_for: str
    n_recordings: int


@dataclass(frozen=True)
class Summary:
    conditions: tuple[Condition, ...]
    confusions: tuple[Confusion, ...]
    trust: Message  # what the model can be trusted for
    warnings: tuple[Message, ...]  # recordings that look mislabelled, duplicated or damaged
    advice: tuple[Message, ...]  # what to record next
    limit: float | None = None  # where the user chose one in place of those that training set

    @property
    def held_out_accuracy(self) -> float | None:
        """Averaged over the conditions that could be tested. None for a model of one condition."""
        shares = [c.n_right / c.n_held_out for c in self.conditions if c.n_held_out]
        return sum(shares) / len(shares) if shares and len(self.conditions) > 1 else None

    def to_stored(self) -> dict[str, Any]:
        return {
            "conditions": to_plain(self.conditions),
            "confusions": to_plain(self.confusions),
            "trust": to_stored(self.trust),
            "warnings": to_stored(self.warnings),
            "advice": to_stored(self.advice),
            "limit": self.limit,
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        return cls(
            from_plain(stored["conditions"], tuple[Condition, ...]),
            from_plain(stored["confusions"], tuple[Confusion, ...]),
            _message(stored["trust"]),
            tuple(map(_message, stored["warnings"])),
            tuple(map(_message, stored["advice"])),
            None if stored.get("limit") is None else from_plain(stored["limit"], float),
        )


def _message(stored: Any) -> Message:
    return from_plain(from_stored(stored), Message)
