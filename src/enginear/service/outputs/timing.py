"""Which changes of state are worth a person's attention, and when.

Bad news goes at once. Good news waits until it has lasted, so an alarm that comes and goes is one message.
"""

from typing import Literal

from enginear.service.store.outbox import StateChange
from enginear.service.store.recordings import HEALTHY

Timing = Literal["now", "if-it-lasts", "known", "never"]
_GRAVITY = {"ok": 0, "learning": 0, "retake": 1, "unchecked": 1, "check": 2, "alarm": 3}
_PASSING = (
    "sensor-undecided",
    "sensor-awaited",
    "to-be-judged-again",
    "not-judged",
)  # as after a restart or a new model


def timing(change: StateChange, *, told: str) -> Timing:
    """`told` is the state that the receiver believes in. "known" replaces that without a message."""
    if change.state == change.previous_state:  # a sensor's trouble, more urgency, or an alarm's name
        return "now"
    gravity, believed = _GRAVITY[change.state], _GRAVITY[told]
    if gravity == believed == 0:  # setting a machine up, which a person is doing
        return "known"
    if gravity == believed or (told, change.headline.code) == ("learning", "not-checked"):
        return "never"
    if gravity > believed:
        may_pass = change.state == "retake" or change.headline.code in _PASSING
        return "if-it-lasts" if may_pass or change.awaits_take else "now"
    # A person's word does not flap, and an alarm soon after it is news.
    is_new_baseline = change.state == "learning" and told in ("alarm", "check")
    return "now" if change.label == HEALTHY or is_new_baseline else "if-it-lasts"
