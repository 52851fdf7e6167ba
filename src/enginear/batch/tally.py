"""Count a run's verdicts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import get_args

from enginear.diagnosis.verdict import Status

STATUSES: tuple[str, ...] = get_args(Status)


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    matches: Counter[str] = field(default_factory=Counter)  # by label

    def add(self, status: str, label: str | None) -> None:
        self.statuses[status] += 1
        if status == "match" and label is not None:
            self.matches[label] += 1

    @property
    def total(self) -> int:
        return self.statuses.total()
