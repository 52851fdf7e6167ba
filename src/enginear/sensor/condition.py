"""A machine's state in the sensor. It is kept when the monitor restarts, and stored in each report."""

from dataclasses import replace

from enginear.diagnosis.tracker import Heard, Tracker
from enginear.diagnosis.verdict import Verdict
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


def flaw_of(verdict: Verdict, *, knows_microphone: bool) -> str | None:
    """The microphone's problem, if any.

    A narrow band is not one, since the sensor can learn its own baseline.
    """
    return None if verdict.code == "narrow-band" and not knows_microphone else verdict.code


class SensorCondition:
    """The tracker is kept across restarts and new models, so neither clears or repeats an alarm."""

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
