"""Pool each window with similar earlier ones into a segment."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from enginear.arrays import Floats
from enginear.diagnosis.analyser import WindowResult
from enginear.method import METHOD


class Series(NamedTuple):
    """Only windows with equal values here are pooled, so that speech or a past fault affects no others."""

    condition: int  # the index of the healthy condition
    fits: bool  # whether the window alone is familiar, with that condition as its best guess
    talking: bool


class Member(NamedTuple):
    """What a segment needs of one window."""

    series: Series
    profile: Floats
    peaks: Floats
    misfit: float
    talk: float


@dataclass(frozen=True, eq=False)
class Segment:
    series: Series
    members: tuple[Member, ...]


Alone = tuple[WindowResult, Member | None]  # None if it has a flaw, or the model has no healthy condition
Pooled = tuple[WindowResult, Segment | None]


class RecentWindows:
    """For one stream. Live sound uses `pool`, and a recording `pool_with_hindsight`."""

    def __init__(self) -> None:
        self._series: dict[Series, deque[tuple[int, Member]]] = defaultdict(
            lambda: deque(maxlen=METHOD.segment_windows)
        )
        self._n_added = 0
        self._waiting: deque[Pooled] = deque()

    def pool(self, windows: Iterable[Alone]) -> list[Pooled]:
        """Give each window the segment that it ends."""
        return [(window, member and self._add(member)) for window, member in windows]

    def pool_with_hindsight(self, windows: Iterable[Alone], *, has_ended: bool) -> list[Pooled]:
        """Give each window the fullest segment around it. The last few are held back until the end."""
        self._waiting += self.pool(windows)
        n_held = 0 if has_ended else METHOD.segment_windows - 1
        return [self._settle_first() for _ in range(len(self._waiting) - n_held)]

    def _add(self, member: Member) -> Segment:
        self._n_added += 1
        recent = self._series[member.series]
        recent.append((self._n_added, member))
        while recent[0][0] <= self._n_added - 2 * METHOD.segment_windows:
            recent.popleft()
        return Segment(member.series, tuple(each for _, each in recent))

    def _settle_first(self) -> Pooled:
        (window, own), middle = self._waiting[0], METHOD.segment_windows // 2
        around = enumerate(islice(self._waiting, METHOD.segment_windows))
        alike = [(k, s) for k, (_, s) in around if own and s and s.series == own.series]
        self._waiting.popleft()
        _, best = max(alike, key=lambda x: (len(x[1].members), -abs(x[0] - middle), x[0]), default=(0, None))
        return window, best
