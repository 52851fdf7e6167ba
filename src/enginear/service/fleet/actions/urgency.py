"""How soon a machine in trouble should be looked at. It orders the work, and forecasts no remaining life."""

from collections.abc import Sequence
from typing import get_args

from enginear.service.store.actions import Urgency
from enginear.service.store.machines import Criticality

MOST_URGENT_FIRST: tuple[Urgency, ...] = get_args(Urgency)
_WEEK_S = 7 * 24 * 3600
_LARGE_CHANGE = 2.0  # times the alarm limit
_FAST_GROWTH = 1.0  # alarm limits in a week
_BY_CRITICALITY = {"low": -1, "normal": 0, "high": 1}


def urgency_points(
    *,
    is_alarm: bool,
    criticality: Criticality,
    change: float | None = None,
    is_growing: bool = False,
    has_fault: bool = False,
) -> int:
    """docs/reference/actions.md states this rule."""
    is_large = is_alarm and (change or 0) >= _LARGE_CHANGE
    points = 1 + is_alarm + is_large + is_growing + has_fault + _BY_CRITICALITY[criticality]
    return max(points, 2) if is_alarm else points


def urgency_of(points: int) -> Urgency:
    return MOST_URGENT_FIRST[min(max(4 - points, 0), 3)]


def grows_fast(change: float, at: float, earlier: Sequence[tuple[float, float]]) -> bool:
    """`earlier` has times and changes.

    Less than a week is counted as a full week, since recordings scatter.
    """
    rises = ((change - before) / max((at - then) / _WEEK_S, 1) for then, before in earlier if then < at)
    return max(rises, default=0) >= _FAST_GROWTH
