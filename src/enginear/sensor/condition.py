"""What a sensor keeps when its monitor restarts: the machine's state, and the trial of a new model."""

from collections import deque
from dataclasses import replace

from enginear.diagnosis.tracker import Heard, Tracker
from enginear.diagnosis.verdict import Verdict
from enginear.monitoring.monitor import MonitorUpdate
from enginear.monitoring.normal import is_normal
from enginear.sensor.protocol import Report, Trouble

# The verdict codes and window flaws that mean a problem with the microphone, not with the machine.
TROUBLES: dict[str | None, Trouble] = {
    "silent": "silence",
    "low-rate": "low-rate",
    "narrow": "low-rate",
    "narrow-band": "low-rate",
    "gaps": "gaps",
    "suppressed": "suppressed",
}
TRIAL_S = 60.0
_LEAST_MATCHED_S, _EARLY_SHARE = 6.0, 0.6
_LATE_SHARE = 0.9  # over several days, a different microphone would pass a looser test by chance


def flaw_of(verdict: Verdict, *, knows_microphone: bool) -> str | None:
    """The verdict's code. A narrow band is ignored for a new microphone, which can learn its own baseline."""
    return None if verdict.code == "narrow-band" and not knows_microphone else verdict.code


class SensorCondition:
    """A machine's state. It is kept across restarts and new models, so neither clears or repeats an alarm."""

    def __init__(self, last: Report | None = None) -> None:
        self.tracker = Tracker()
        if last:
            self.tracker.resume(last.state, last.label, in_bursts=last.in_bursts)
        self.stopped_s = last.stopped_s if last else 0.0
        self.running_db = last.running_db if last else None
        self._healthy_s = 0.0

    @property
    def is_stopped(self) -> bool:
        return self.stopped_s >= self.tracker.hold_s

    @property
    def is_sure(self) -> bool:
        """Whether the present monitor has heard enough healthy sound for an OK."""
        return self._healthy_s >= self.tracker.hold_s

    def start_again(self, hold_s: float) -> None:
        """Prepare for a new monitor, which may have a new model."""
        self.tracker.hold_s, self._healthy_s = hold_s, 0.0

    def step(self, heard: Heard) -> None:
        if heard.verdict.code in TROUBLES:  # time passes, but nothing is heard of the machine
            heard = replace(heard, window=replace(heard.window, sound_s=0.0))
        self.tracker.step(heard)
        if heard.kind == "stopped":
            self.stopped_s += heard.window.end_s - heard.window.start_s
        elif heard.kind != "ramp" and heard.verdict.status != "unusable":
            self.stopped_s = 0.0
        if heard.kind == "healthy":
            self._healthy_s += heard.window.sound_s


class SensorTrial:
    """Tests whether a model that was trained on other microphones recognises this microphone's sound.

    In the first minute a trained fault also passes, so that an already faulty machine gets its alarm.
    After that, only a whole minute of healthy sound passes. This covers a machine that was stopped at first.
    """

    def __init__(self) -> None:
        self._heard_s = 0.0  # counted here, because a monitor's clock restarts with each connection
        self.updates: deque[MonitorUpdate] = deque()  # of the last minute

    @property
    def is_overdue(self) -> bool:
        return self._heard_s > TRIAL_S

    def passes(self, update: MonitorUpdate) -> bool:
        self._heard_s += update.end_s - update.start_s
        self.updates.append(update)
        while sum(one.end_s - one.start_s for one in self.updates) > TRIAL_S:
            self.updates.popleft()
        if self.is_overdue:
            healthy_s = sum(u.verdict.duration_s for u in self.updates if is_normal(u.verdict, u.normal))
            return healthy_s >= _LATE_SHARE * TRIAL_S
        judged = [u.verdict for u in self.updates if u.verdict.status != "unusable" and not u.stopped]
        matched_s = sum(verdict.duration_s for verdict in judged if verdict.status == "match")
        return matched_s >= max(_LEAST_MATCHED_S, _EARLY_SHARE * sum(v.duration_s for v in judged))
