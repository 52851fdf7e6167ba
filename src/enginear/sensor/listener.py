"""Listen to one machine: samples go in, and reports come out into its spool."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from enginear.arrays import Samples
from enginear.model.model import Model
from enginear.monitoring.monitor import Monitor, MonitorUpdate
from enginear.sensor.condition import TROUBLES, SensorCondition, SensorTrial, flaw_of
from enginear.sensor.gathering import Gatherer
from enginear.sensor.protocol import (
    SILENT_AFTER_S,
    SUMMARY_EVERY_S,
    Assignment,
    Hearing,
    Purpose,
    Report,
    Trouble,
)
from enginear.sensor.recent import CLIP_S, LONGEST_CLIP_S, RecentSound
from enginear.sensor.spool import Spool

DEAF_AFTER_S = 30.0  # a shorter outage of the sound is not reported
ROUTINE_EVERY_S = 3600.0
_STEP_S = 0.5
_CHANGE_CLIP_S = 6.0  # at most the time to clear an alarm, so that the clip has no faulty sound
_CLIPS_AN_HOUR = 20  # alarm sound is never deleted, so a flapping alarm must not fill the disk
_log = logging.getLogger(__name__)


class Listener:
    """`feed`, `tick` and `assign` may each be called from a thread of its own."""

    def __init__(
        self,
        assignment: Assignment,
        model: Model | None,
        spool: Spool,
        *,
        source: str,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.assignment, self.spool, self._model = assignment, spool, model
        self._source, self._clock, self._lock = source, clock, threading.Lock()
        last = max(filter(None, [spool.last, assignment.last]), key=lambda r: r.sequence, default=None)
        self._sequence = last.sequence if last else 0
        self._begin(last if last and last.epoch == assignment.epoch else None)
        self._forget_false_alarm(last, assignment)
        self._judged_at, self._reported_at = clock(), -math.inf
        self._heard_s = self._routine_due_s = 0.0
        self._clips_s: deque[float] = deque(maxlen=_CLIPS_AN_HOUR)
        self._waiting: list[Samples] = []
        self._n_waiting, self._rate_hz = 0, 0.0

    def _begin(self, last: Report | None) -> None:
        self._condition, self._recognised = SensorCondition(last), last.model if last else None
        self._alarm_id, self._label = (last.alarm_id, last.label) if last else (None, None)
        self._trouble: Trouble | None = last.trouble if last else None
        self._is_learning = bool(last and last.hearing == "learning")
        self._told = (last.state, last.label, last.hearing, last.trouble) if last else None
        if last and not 0 <= time.time() - last.at < SILENT_AFTER_S:
            self._condition.tracker.lose_track()
        self._trial = SensorTrial()
        self._recent: RecentSound | None = None
        self._level_db: float | None = None
        self._change: float | None = None

    @property
    def lacks_model(self) -> bool:
        return self.assignment.model is not None and self._model is None

    def assign(self, assignment: Assignment, model: Model | None) -> None:
        """Apply an assignment. `model` is None if none is assigned, or the assigned one cannot be used."""
        with self._lock:
            if assignment.epoch != self.assignment.epoch:
                self._begin(None)
            if assignment.model != self.assignment.model:
                self._trial = SensorTrial()
            self._forget_false_alarm(self.spool.last, assignment)
            if model and self._label not in model.all_labels:  # renamed or withdrawn
                self._label = self._condition.tracker.label = None
            self.assignment, self._model, self._recent = assignment, model, None
            self._reported_at = -math.inf

    def _forget_false_alarm(self, last: Report | None, assignment: Assignment) -> None:
        """Clear an alarm that a person said was a stop.

        The state is then unknown until the machine runs again.
        """
        if last and self._alarm_id is not None and assignment.false_alarm_id == self._alarm_id:
            told = self._told
            self._begin(replace(last, state=None, label=None, alarm_id=None, in_bursts=False))
            self._told = told

    def interrupt(self) -> None:
        """Mark a break in the sound, so that the next samples are not joined to the earlier ones."""
        with self._lock:
            self._recent, self._waiting, self._n_waiting = None, [], 0

    def feed(self, samples: Samples, rate_hz: float) -> None:
        if rate_hz != self._rate_hz:
            self.interrupt()
        with self._lock:
            self._rate_hz = rate_hz
            self._waiting.append(samples)
            self._n_waiting += len(samples)
            if self._n_waiting < (step := round(_STEP_S * rate_hz)):
                return
            waiting = np.nan_to_num(np.concatenate(self._waiting, dtype=np.float32), posinf=0, neginf=0)
            n_whole = len(waiting) // step * step
            self._waiting, self._n_waiting = [waiting[n_whole:]], len(waiting) - n_whole
            for start in range(0, n_whole, step):
                self._hear(waiting[start : start + step])

    def tick(self, *, is_last: bool = False) -> None:
        """Call about once a second, whether or not sound comes."""
        with self._lock:
            if self.lacks_model:
                self._go_deaf("model")
            # Measure from the last judged window, not the last sample: a stream that keeps failing completes
            # no window.
            elif self._clock() - self._judged_at >= DEAF_AFTER_S:
                self._go_deaf("no-sound")
            if is_last or self._clock() - self._reported_at >= SUMMARY_EVERY_S:
                self._report("summary")

    def _start(self) -> RecentSound:
        """Make a new sound buffer, monitor and gatherer. Their clocks all start at zero together."""
        running_db, self._monitor = self._condition.running_db, None
        if self._model:
            levels_db, room_db = [running_db] if running_db else [], self.assignment.room_db
            self._monitor = Monitor(self._model, self._rate_hz, running_db=levels_db, room_db=room_db)
            self._condition.start_again(self._monitor.hold_s)
        self._gatherer = Gatherer(self._rate_hz)
        self._flawed_s = self._talked_at_s = self._unsteady_at_s = 0.0
        return RecentSound(self._rate_hz)

    def _hear(self, samples: Samples) -> None:
        if self.lacks_model:
            return self._go_deaf("model")
        recent = self._recent = self._recent or self._start()
        samples = recent.add(samples)
        self._heard_s += _STEP_S
        for update in self._monitor.feed(samples) if self._monitor else ():
            self._follow(update, recent)
        if self._monitor and self._recognised:
            return None
        for window, is_wanted in self._gatherer.feed(samples, is_gathering=self._is_learning):
            if not self._monitor:
                self._level_db = round(10 * math.log10(window.power), 2) if window.power else None
                self._note_flaw(window.flaw, window.end_s - window.start_s)
                self._recognised, self._is_learning = None, True
                self._condition.tracker.lose_track()
                self._tell_any_change()
            if is_wanted:
                self._report("baseline", recent.flac(window.end_s - CLIP_S, window.end_s))
        return None

    def _follow(self, update: MonitorUpdate, recent: RecentSound) -> None:
        verdict, model_id, end_s = update.verdict, self.assignment.model, update.end_s
        self._level_db, self._change = verdict.level_db, verdict.change
        is_own = model_id is not None and model_id.owner_id != self.assignment.machine_id
        self._note_flaw(
            flaw_of(verdict, knows_microphone=is_own or bool(self._recognised)), end_s - update.start_s
        )
        scores, tracker = update.heard.window.scores, self._condition.tracker
        is_talk = scores is not None and scores.talking
        if is_talk:
            self._talked_at_s = end_s
        if is_talk or update.stopped or update.heard.kind == "ramp" or verdict.status == "unusable":
            self._unsteady_at_s = end_s

        if self._recognised and model_id and self._recognised.owner_id != model_id.owner_id:
            self._recognised = None
        updates = [update]
        if not (self._recognised or is_own):
            tracker.lose_track()
            if not self._trial.passes(update):
                self._is_learning = self._is_learning or self._trial.is_overdue
                return self._tell_any_change()
            # Reuse the trial's windows, or the first verdict would take twice as long.
            updates = [*self._trial.updates]
        before = tracker.state, self._label
        for one in updates:
            self._condition.step(one.heard)
            # Keep the fault's name during an alarm, even if some windows no longer match it.
            self._label = (tracker.label or self._label) if tracker.state == "alarm" else None
        self._condition.running_db = self._monitor.running_db if self._monitor else None
        # An OK keeps the id of the model that gave it, because the service may have withdrawn that model
        # since.
        if not self._recognised or tracker.state != "ok" or self._condition.is_sure:
            self._recognised, self._is_learning = model_id, False

        if (tracker.state, self._label) == before:
            self._tell_any_change()
            if self._heard_s >= self._routine_due_s and end_s - self._unsteady_at_s >= CLIP_S:
                self._routine_due_s = self._heard_s + ROUTINE_EVERY_S
                self._report("routine", recent.flac(end_s - CLIP_S, end_s))
        elif tracker.state == "alarm":
            # Start the clip where the change began, so that a fault label is not applied to healthy sound.
            began_s = end_s - tracker.age_s if before[0] != "alarm" else end_s
            start_s = min(max(began_s, end_s - LONGEST_CLIP_S), end_s - _CHANGE_CLIP_S)
            if sound := self._clip(recent, start_s, end_s):
                self._routine_due_s, self._unsteady_at_s = 0.0, end_s  # also record the sound after the alarm
            self._report("alarm", sound, has_talk=self._talked_at_s > max(0.0, start_s))
        else:
            start_s = max(0.0, end_s - _CHANGE_CLIP_S)
            is_private = self._talked_at_s > start_s
            self._report("change", None if is_private else self._clip(recent, start_s, end_s))
        return None

    def _clip(self, recent: RecentSound, start_s: float, end_s: float) -> bytes | None:
        if len(self._clips_s) == _CLIPS_AN_HOUR and self._heard_s - self._clips_s[0] < 3600:
            return None
        self._clips_s.append(self._heard_s)
        return recent.flac(start_s, end_s)

    def _note_flaw(self, flaw: str | None, seconds: float) -> None:
        trouble, self._judged_at = TROUBLES.get(flaw), self._clock()
        # Short bits of sound between long silences do not count as a working microphone.
        self._flawed_s = min(max(0.0, self._flawed_s + (seconds if trouble else -seconds)), DEAF_AFTER_S)
        if trouble and self._flawed_s >= DEAF_AFTER_S:
            self._go_deaf(trouble)
        elif not trouble and self._flawed_s <= DEAF_AFTER_S - _CHANGE_CLIP_S:
            self._trouble = None

    def _go_deaf(self, trouble: Trouble) -> None:
        self._trouble, self._level_db, self._change = trouble, None, None
        self._condition.tracker.lose_track()
        self._tell_any_change()

    @property
    def _hearing(self) -> Hearing:
        if self._trouble:
            return "deaf"
        if not self._recognised:
            return "learning" if self._is_learning else "starting"
        return "stopped" if self._condition.is_stopped else "running"

    @property
    def _news(self) -> tuple[Any, ...]:
        return self._condition.tracker.state, self._label, self._hearing, self._trouble

    def _tell_any_change(self) -> None:
        if self._news != self._told:
            self._report("summary")

    def _report(self, purpose: Purpose, sound: bytes | None = None, *, has_talk: bool = False) -> None:
        condition = self._condition
        if self._news != self._told:
            _log.info("%s: %s", self.assignment.name, ", ".join(filter(None, self._news)))
            # A start or a stop alone does not change the state, so its report may be dropped in a long
            # outage.
            if purpose == "summary" and _ignoring_stops(self._news) != _ignoring_stops(self._told):
                purpose = "change"
        # Using the clock keeps the sequence growing even if the sensor and the service were both restored.
        self._sequence = max(self._sequence + 1, time.time_ns() // 10**6)
        self._told, self._reported_at = self._news, self._clock()
        self._alarm_id = (self._alarm_id or self._sequence) if condition.tracker.state == "alarm" else None
        report = Report(
            machine_id=self.assignment.machine_id,
            sequence=self._sequence,
            at=time.time(),
            purpose=purpose,
            epoch=self.assignment.epoch,
            source=self._source,
            hearing=self._hearing,
            trouble=self._trouble,
            model=self._recognised,
            state=condition.tracker.state,
            label=self._label,
            alarm_id=self._alarm_id,
            in_bursts=condition.tracker.in_bursts,
            stopped_s=condition.stopped_s,
            level_db=self._level_db,
            running_db=condition.running_db,
            change=self._change,
            quiet_db=self._gatherer.quiet_db if self._recent and self._is_learning else None,
            has_talk=has_talk,
        )
        self.spool.add(report, sound)


def _ignoring_stops(news: tuple[Any, ...] | None) -> list[Any]:
    return ["running" if part == "stopped" else part for part in news or ()]
