"""Pool each window with similar earlier ones into a segment."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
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
    profile: Floats
    peaks: Floats
    misfit: float
    talk: float


class Segment(NamedTuple):
    series: Series
    members: tuple[Member, ...]
    number: int  # of its last window in the stream


Pooled = tuple[WindowResult, Segment | None]


class RecentWindows:
    def __init__(self) -> None:
        self._series: dict[Series, deque[tuple[int, Member]]] = defaultdict(
            lambda: deque(maxlen=METHOD.segment_windows)
        )
        self._n_added = 0

    def add(self, series: Series, member: Member) -> Segment:
        """The segment that this window ends."""
        self._n_added += 1
        recent = self._series[series]
        recent.append((self._n_added, member))
        while recent[0][0] <= self._n_added - 2 * METHOD.segment_windows:
            recent.popleft()
        return Segment(series, tuple(each for _, each in recent), self._n_added)


def with_hindsight(pooled: Iterable[Pooled]) -> Iterator[Pooled]:
    """Give each window of a recording the fullest segment around it. Live sound can use only earlier ones."""
    waiting: deque[Pooled] = deque()

    def settle_first() -> Pooled:
        (window, own), middle = waiting[0], METHOD.segment_windows // 2
        alike = [(k, s) for k, (_, s) in enumerate(waiting) if own and s and s.series == own.series]
        waiting.popleft()
        _, best = max(alike, key=lambda x: (len(x[1].members), -abs(x[0] - middle), x[0]), default=(0, None))
        return window, best

    for each in pooled:
        waiting.append(each)
        if len(waiting) == METHOD.segment_windows:
            yield settle_first()
    while waiting:
        yield settle_first()
