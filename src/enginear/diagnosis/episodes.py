"""The parts of a recording that the tracker raises to Check or Alarm, and the words for them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from enginear.diagnosis.tracker import ROUNDING_S, Heard, Lasting, Tracker
from enginear.messages import Message

_TIMES_LISTED = 6


class Episode(NamedTuple):
    state: Lasting
    causes: list[int]  # the indices of the windows that raised it, or kept it up


def episodes(heard: Sequence[Heard], hold_s: float) -> list[Episode]:
    """The episodes in order of time. An Alarm may include the Check before it."""
    tracker, steps = Tracker(hold_s), []
    for index, one in enumerate(heard):
        tracker.step(one)
        if index == len(heard) - 1:
            tracker.end_burst()
        steps.append((tracker.state, index, tracker.age_s, tracker.in_bursts))

    found = []
    for state, group in groupby(steps, key=lambda step: step[0]):
        if state == "check" or state == "alarm":
            run = list(group)
            (_, first, age_s, in_bursts), last = run[0], run[-1][1]
            while (age_s := age_s - heard[first].window.end_s + heard[first].window.start_s) > ROUNDING_S:
                first -= 1
            span = range(first, last + 1)
            found.append(Episode(state, [i for i in span if _is_cause(heard[i], state, in_bursts)]))
    # A burst is ignored only if there is enough healthy sound for an OK.
    if not found and sum(one.window.sound_s for one in heard if one.kind == "healthy") < hold_s:
        suspects = [index for index, one in enumerate(heard) if one.is_suspect]
        return [Episode("check", suspects)] if suspects else []
    return found


def _is_cause(heard: Heard, state: Lasting, in_bursts: bool) -> bool:
    if state == "alarm":
        return heard.kind == "abnormal"
    return heard.is_suspect if in_bursts else heard.kind not in ("healthy", "stopped")


def describe(causes: Sequence[Heard], label: str | None) -> Message:
    """The reason why sound that is mostly `label` does not match it."""
    if faults := Counter(one.fault for one in causes if one.fault):
        [(fault, _)] = faults.most_common(1)
        times = starts([one for one in causes if one.fault == fault])
        return Message("fault-at-times", label=label, fault=fault, times=times)
    if any(one.is_suspect or (one.kind != "talk" and one.verdict.status != "unusable") for one in causes):
        return Message("partly-different", label=label, times=starts(causes))
    return Message("partly-unusable", label=label, times=starts(causes), reason=causes[0].verdict.reason)


def spans_s(windows: Sequence[Heard]) -> list[tuple[float, float]]:
    """The start and end of each run of windows that follow one another."""
    spans: list[tuple[float, float]] = []
    for one in windows:
        is_joined = bool(spans) and spans[-1][1] == one.window.start_s
        spans.append((spans.pop()[0] if is_joined else one.window.start_s, one.window.end_s))
    return spans


def starts(windows: Sequence[Heard]) -> Message:
    times_s = tuple(round(start_s) for start_s, _ in spans_s(windows))
    if len(times_s) > _TIMES_LISTED:
        return Message("many-times", times_s=times_s[:_TIMES_LISTED], n=len(times_s) - _TIMES_LISTED)
    return Message("times", times_s=times_s)
