"""Decide what lasts, for files, timelines, live sound and sensors. A file is a stream that ends.

Each window is healthy, abnormal, doubtful or stopped: see stops.py. Abnormal sound is an Alarm once it fills
half of the last 10 s. Shorter bursts add up over two minutes: 5 s of them are a Check and 10 s an Alarm, and
a trained fault is one step worse. Doubt is a Check once it outweighs healthy sound by 30 s. Only healthy
sound brings OK: 5 s of it after lasting sound, two minutes after bursts, and 30 s after doubt.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from enginear.diagnosis.analyser import WindowResult
from enginear.diagnosis.verdict import Verdict
from enginear.recipe import DEFAULT, SoundRecipe

HOLD_S = 5.0  # a door or a cough can span two windows, but not three
MEMORY_S = 120.0  # holds five bursts of a fault that comes twice a minute, but seldom three doors
DOUBT_S = 30.0  # a run-down or a passing truck is over sooner
STOPPED_DB = 20.0  # unfamiliar sound this far below the running machine is the room
STEADY_DB = 2.5  # the level of a steady machine or room wanders less than this within the hold time
RUNNING_SHARE = 1 / 3  # of a recording, at least: a bench may start its recorder early, and stop it late
ROUNDING_S = 1e-6  # the error in a sum of times, and no setting

# "odd", "talk" and "ramp" are kinds of doubt. Odd sound may be a burst of a fault, but gives at most a Check.
Kind = Literal["healthy", "abnormal", "doubtful", "odd", "talk", "ramp", "stopped"]
Lasting = Literal["ok", "check", "alarm"]


def default_hold_s(recipe: SoundRecipe) -> float:
    """Longer windows need a longer hold time, or one door slam would fill it."""
    return HOLD_S * max(1, recipe.window_s / DEFAULT.sound.window_s)


@dataclass(frozen=True, slots=True)
class Heard:
    """One window, with its own verdict and the kind of evidence that it is."""

    window: WindowResult
    verdict: Verdict
    kind: Kind
    stopped: bool = False  # also where a stop is only presumed, which is doubtful

    @property
    def fault(self) -> str | None:
        """The trained condition that makes it abnormal."""
        return self.verdict.label if self.kind == "abnormal" and self.verdict.status == "match" else None

    @property
    def is_suspect(self) -> bool:
        return self.kind in ("abnormal", "odd")


class Tracker:
    """Show it each window in order. It counts seconds itself, so one tracker can follow several streams."""

    def __init__(self, hold_s: float = HOLD_S) -> None:
        self.hold_s = hold_s
        self.state: Lasting | None = None  # until there is enough evidence
        self.label: str | None = None  # the trained fault behind an alarm
        self._now_s = self._since_s = self._healthy_at_s = self._doubt_since_s = 0.0
        self._owed_s = hold_s  # healthy sound that must still be heard before OK
        self._doubt_s = self._waited_s = 0.0
        self._suspects: deque[tuple[float, Heard]] = deque()  # each with its start
        self._is_in_burst = False

    @property
    def age_s(self) -> float:
        """How long ago the sound began that raised the present Check or Alarm."""
        return self._now_s - self._since_s

    @property
    def in_bursts(self) -> bool:
        return self._owed_s > self.hold_s

    def resume(self, state: Lasting | None, label: str | None, *, in_bursts: bool) -> None:
        """Resume from a stored state. Clearing it then needs the full amount of healthy sound."""
        self.state, self.label = state, label
        self._owed_s = self._memory_s if in_bursts else self.hold_s
        self._doubt_s = DOUBT_S if state == "check" and not in_bursts else 0.0

    def lose_track(self) -> None:
        """After a time without sound, an OK needs new healthy sound."""
        self._owed_s = max(self._owed_s, self.hold_s)
        if self.state == "ok":
            self.state = None

    def step(self, heard: Heard) -> None:
        start_s = self._now_s
        self._now_s += heard.window.end_s - heard.window.start_s
        while self._suspects and self._suspects[0][0] < self._now_s - self._memory_s:
            self._suspects.popleft()
        if not heard.window.sound_s:  # digital silence is no evidence
            return
        if heard.kind == "stopped":
            self._count_stop()
        if heard.is_suspect:
            self._count_suspect(start_s, heard)
        elif heard.kind != "ramp":
            self.end_burst()
        if heard.kind == "healthy":
            self._count_healthy(heard.window.sound_s)
        elif heard.kind != "stopped":
            self._count_doubt(start_s, heard)

    def end_burst(self) -> None:
        """Also call it when the stream ends. Until a burst is over, it may be the start of lasting sound."""
        was_in_burst, self._is_in_burst = self._is_in_burst, False
        if not was_in_burst or not self._suspects or (self.state == "alarm" and not self.in_bursts):
            return
        suspects = [heard for _, heard in self._suspects]
        faults = [heard for heard in suspects if heard.fault]
        abnormal_s = _seconds(heard for heard in suspects if heard.kind == "abnormal")
        # A door slam never matches a trained fault, so a shorter time of such a match is enough.
        if abnormal_s >= 2 * self.hold_s or _seconds(faults) >= self.hold_s:
            self._raise("alarm", self._suspects[0][0], faults[-1].fault if faults else None)
        elif faults or _seconds(suspects) >= self.hold_s:
            self._raise("check", self._suspects[0][0])
        else:
            return
        self._owed_s = self._memory_s

    @property
    def _memory_s(self) -> float:
        return MEMORY_S * self.hold_s / HOLD_S

    def _count_suspect(self, start_s: float, heard: Heard) -> None:
        self._suspects.append((start_s, heard))
        self._is_in_burst, self._owed_s = True, max(self._owed_s, self.hold_s)
        from_s = min(start_s, self._now_s - 2 * self.hold_s - ROUNDING_S)
        recent = [(at_s, one) for at_s, one in self._suspects if one.kind == "abnormal" and at_s >= from_s]
        if _seconds(one for _, one in recent) >= self.hold_s:
            faults = [one.fault for _, one in recent]
            self._raise("alarm", recent[0][0], next(filter(None, reversed(faults)), None))
            if len(set(faults)) == 1:  # the cause changes only when all the recent windows agree
                self.label = faults[0]

    def _count_stop(self) -> None:
        """The unfamiliar sound just before a stop was the run-down."""
        self._waited_s = 0.0
        while self._suspects and self._suspects[-1][0] >= self._healthy_at_s:
            if (last := self._suspects[-1][1]).fault or last.window.flaw:
                break
            self._suspects.pop()

    def _count_doubt(self, start_s: float, heard: Heard) -> None:
        if not (self._doubt_s or self._waited_s):
            self._doubt_since_s = start_s
        # Speech and ramps are forgotten when they end. They count while they last, since a squeal can
        # resemble a voice.
        if heard.kind == "talk":
            self._waited_s += heard.window.sound_s * DOUBT_S / MEMORY_S
        elif heard.kind == "ramp":
            self._waited_s += heard.window.sound_s
        else:
            self._doubt_s += heard.window.sound_s
        if self._doubt_s + self._waited_s >= DOUBT_S:
            self._doubt_s = DOUBT_S
            self._raise("check", self._doubt_since_s)

    def _count_healthy(self, seconds: float) -> None:
        self._healthy_at_s, self._waited_s = self._now_s, 0.0
        self._owed_s, self._doubt_s = max(0.0, self._owed_s - seconds), max(0.0, self._doubt_s - seconds)
        if self._owed_s or (self.state == "check" and self._doubt_s):
            return
        if self.state == "alarm":  # what raised it must not raise it again
            self._suspects.clear()
            self._doubt_s = 0.0
        self.state, self.label = "ok", None

    def _raise(self, state: Lasting, since_s: float, label: str | None = None) -> None:
        if self.state not in (state, "alarm"):
            self.state, self._since_s, self.label = state, since_s, label


def _seconds(windows: Iterable[Heard]) -> float:
    """Rounded, since a window may have lost a moment of silence."""
    return round(sum(heard.window.sound_s for heard in windows))
