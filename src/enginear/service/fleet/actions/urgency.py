"""How soon to inspect a machine at Alarm or Check, and what to check first.

The urgency only puts the work in order. It is no forecast of the machine's remaining life.
"""

from collections.abc import Sequence
from typing import get_args

from enginear.messages import Message
from enginear.service.fleet.states.of_machines import MachineState
from enginear.service.store.actions import Urgency
from enginear.service.store.machines import Criticality
from enginear.service.store.recordings import StoredRecording

MOST_URGENT_FIRST: tuple[Urgency, ...] = get_args(Urgency)
_WEEK_S = 7 * 24 * 3600
_LARGE_CHANGE = 2.0  # times the alarm limit
_FAST_GROWTH = 1.0  # alarm limits in a week
_BY_CRITICALITY = {"low": -1, "normal": 0, "high": 1}
_BY_FINDING = {
    **dict.fromkeys(("outer-race", "inner-race", "ball", "cage", "bearing"), Message("first-bearing")),
    "unbalance": Message("first-unbalance"),
    "misalignment": Message("first-misalignment"),
    "supply": Message("first-supply"),
    "rotor-bars": Message("first-rotor-bars"),
    "looseness": Message("first-looseness"),
    "gear": Message("first-gear"),
    "blades": Message("first-blades"),
    "misfire": Message("first-misfire"),
    "knock": Message("check-knock"),
    "valve-train": Message("check-valves"),
    "belt": Message("check-belt"),
}
_BY_DIFFERENCE = {
    "knocking": Message("first-for-knocking"),
    "new-tone": Message("first-for-tone"),
    "rhythm": Message("first-for-rhythm"),
}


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
    """Whether the change has risen fast since any of the `earlier` pairs of a time and a change.

    Less than a week is counted as a full week, since recordings scatter.
    """
    rises = ((change - before) / max((at - then) / _WEEK_S, 1) for then, before in earlier if then < at)
    return max(rises, default=0) >= _FAST_GROWTH


def for_finding(code: str) -> Message:
    """The remedy for a finding of the measured lines."""
    return _BY_FINDING.get(code, Message("first-inspect"))


def first_check(
    current: MachineState, recording: StoredRecording | None, fault: str | None
) -> Message | None:
    """None if the machine's next step is better advice, as for a Check that needs a second take."""
    if recording and recording.label:
        return Message("first-repair", label=recording.label)
    if current.wants_date:
        return None
    if fault:
        return Message("first-named-fault", label=fault)
    if recording and (damage := recording.latest.damage):
        return Message("first-measured", title=damage.title, remedy=for_finding(damage.code))
    if current.state != "alarm":
        return None
    difference = recording.latest.verdict.difference if recording else None
    return _BY_DIFFERENCE.get(difference.kind if difference else "", Message("first-for-change"))
