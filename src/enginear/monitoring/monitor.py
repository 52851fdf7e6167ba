"""Follow a stream window by window, for as long as it lasts and in constant memory."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from enginear.arrays import Samples
from enginear.audio.recording import Sound
from enginear.diagnosis.analyser import Analyser, WindowResult
from enginear.diagnosis.stops import Sorter
from enginear.diagnosis.tracker import DOUBT_S, Heard, Lasting, Tracker, default_hold_s
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadOption
from enginear.messages import Message
from enginear.model.model import Model
from enginear.monitoring.normal import Expect, check_continuous, normal_labels, trained_level_db

Event = Literal["raised", "changed", "cleared"]


@dataclass(frozen=True)
class Alarm:
    since_s: float  # where the change began, which is before the alarm was raised
    label: str | None  # the trained condition that was matched, or None for any other abnormal sound


@dataclass(frozen=True)
class MonitorUpdate:
    """The verdict on one window, and the machine's state after it."""

    heard: Heard
    state: Lasting | None  # None until enough has been heard
    why_check: Message | None
    alarm: Alarm | None
    event: Event | None  # what this window did to the alarm
    normal: tuple[str, ...]  # the conditions that raise no alarm; empty until one is chosen
    undecided_s: float  # since a window was last healthy or abnormal

    @property
    def verdict(self) -> Verdict:
        return self.heard.verdict

    @property
    def start_s(self) -> float:
        return round(self.heard.window.start_s, 4)

    @property
    def end_s(self) -> float:
        return round(self.heard.window.end_s, 4)

    @property
    def stopped(self) -> bool:
        return self.heard.stopped

    @property
    def blind(self) -> bool:
        """Whether there has been no clear verdict for so long that the lack of an alarm means nothing."""
        return self.undecided_s >= DOUBT_S

    def as_dict(self) -> dict[str, Any]:
        return {
            **self.verdict.as_dict(),
            "start_s": self.start_s,
            "end_s": self.end_s,
            "machine_state": self.state,
            "alarm": self.alarm is not None,
            "alarm_event": self.event,
            "alarm_label": self.alarm.label if self.alarm else None,
            "alarm_since_s": self.alarm.since_s if self.alarm else None,
            "stopped": self.stopped,
            "undecided_s": self.undecided_s,
        }


class Monitor:
    """Judges live samples as they are fed to it. `expect` names the normal condition, or several.

    `hold_s` is how long a change must last to raise or clear the alarm. `running_db` and `room_db` are
    what is known of this microphone's levels: see Sorter.
    """

    def __init__(
        self,
        model: Model,
        rate_hz: float,
        *,
        expect: Expect = None,
        hold_s: float | None = None,
        running_db: Sequence[float] = (),
        room_db: float | None = None,
    ) -> None:
        check_continuous(model)
        hold_s = default_hold_s(model.recipe.sound) if hold_s is None else hold_s
        if not (math.isfinite(hold_s) and hold_s > 0):
            raise BadOption(f"hold_s is {hold_s}. Give a number of seconds above 0.")
        self._rules, self._analyser, self._scorer = (
            model.rules,
            Analyser(model.features, rate_hz),
            model.scorer(),
        )
        self._sorter = Sorter(
            normal_labels(model, expect),
            running_db=running_db,
            trained_db=trained_level_db(model),
            room_db=room_db,
        )
        self._tracker = Tracker(hold_s)
        self._alarm: Alarm | None = None
        self._matched_s: defaultdict[str, float] = defaultdict(float)
        self._decided_at_s = 0.0

    @property
    def hold_s(self) -> float:
        return self._tracker.hold_s

    @property
    def running_db(self) -> float | None:
        return self._sorter.running_db

    def feed(self, samples: Samples) -> list[MonitorUpdate]:
        """An update for each window that these samples complete."""
        return [self.step(window) for window in self._scorer.score(self._analyser.feed(samples))]

    def finish(self) -> list[MonitorUpdate]:
        windows = self._scorer.score(self._analyser.finish())
        return [self.step(window, is_last=window is windows[-1]) for window in windows]

    def step(self, window: WindowResult, *, is_last: bool = False) -> MonitorUpdate:
        """Follow the next window, which has been scored."""
        verdict, tracker = self._rules.judge_together([window]), self._tracker
        self._settle_on_normal(verdict)
        tracker.step(heard := self._sorter.sort(window, verdict))
        if is_last:
            tracker.end_burst()
        if heard.kind in ("healthy", "abnormal"):
            self._decided_at_s = window.end_s
        why_check = None
        if tracker.state == "check":
            why_check = Message("comes-and-goes") if tracker.in_bursts else Message("lasting-doubt")
        event = self._move_alarm(window.end_s)
        undecided_s = round(window.end_s - self._decided_at_s, 4)
        return MonitorUpdate(
            heard, tracker.state, why_check, self._alarm, event, self._sorter.normal, undecided_s
        )

    def _settle_on_normal(self, verdict: Verdict) -> None:
        """With no normal condition, use the first that lasts the hold time and is not named like a fault."""
        if not self._sorter.normal and verdict.status == "match" and verdict.state != "alarm":
            self._matched_s[label := str(verdict.label)] += verdict.duration_s
            if self._matched_s[label] >= self.hold_s:
                self._sorter.normal = (label,)

    def _move_alarm(self, now_s: float) -> Event | None:
        before, tracker = self._alarm, self._tracker
        if tracker.state != "alarm":
            self._alarm = None
            return "cleared" if before else None
        self._alarm = Alarm(
            before.since_s if before else max(0.0, round(now_s - tracker.age_s, 4)), tracker.label
        )
        return None if self._alarm == before else "changed" if before else "raised"


def watch(
    model: Model, sound: Sound, *, expect: Expect = None, hold_s: float | None = None
) -> Iterator[MonitorUpdate]:
    """Judge live sound window by window, and raise an alarm when a change lasts.

    Each update comes as soon as its samples have arrived, with any new notes of `sound` in its verdict.

    Args:
        model: A model that was not trained on events.
        sound: From `open_microphone` or `Recording.open`.
        expect: The labels that count as healthy. The default is the model's healthy labels.
        hold_s: How long a change must last to raise or clear the alarm. The default is 5 s.

    >>> with enginear.Recording("today.wav").open() as sound:
    ...     [one.event for one in enginear.watch(enginear.load("pump.enginear"), sound) if one.event]
    ['raised']
    """
    sound.notes += model.notes
    monitor = Monitor(model, sound.rate_hz, expect=expect, hold_s=hold_s)

    def updates() -> Iterator[MonitorUpdate]:
        for block in sound.blocks:
            yield from monitor.feed(block)
        yield from monitor.finish()

    def with_notes(update: MonitorUpdate) -> MonitorUpdate:
        notes = tuple(sound.notes)
        del sound.notes[: len(notes)]
        return replace(update, heard=replace(update.heard, verdict=replace(update.verdict, notes=notes)))

    return (with_notes(update) for update in updates())
