"""Whether a window can be judged at all.

A low level does not matter, unless only quantisation noise is left.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from enginear.arrays import Flags, Samples
from enginear.audio.windows import Window
from enginear.messages import Message

Flaw = Literal["silent", "short", "long", "clipped", "narrow", "gaps", "suppressed", "fading"]
RECORDER_FLAWS: tuple[Flaw, ...] = "gaps", "suppressed"  # these would be mistaken for a fault of the machine

USABLE_BAND = 0.45  # of the sample rate: above it, anti-alias filters shape the sound
_CLIPPED_SHARE = 0.05  # knocks may touch full scale; more clipping than this changes the sound
_SPOILT_SHARE = 1 / 3  # above this share, the rest probably has the same flaw, too faint to detect
_UNFADED_SHARE = 2 / 3  # a long fade has no clear end, so a short remainder cannot be trusted
_FEW_LEVELS = 8  # a sound that spans fewer steps than this is the recorder's rounding noise
_STEP_16_BIT = 2**-15


def find_flaw(window: Window, *, shortest_s: float, longest_s: float, top_hz: float) -> Flaw | None:
    samples = window.samples
    if window.has_fade and window.sound_s < max(shortest_s, _UNFADED_SHARE * (window.end_s - window.start_s)):
        return "fading"
    if not len(samples):
        return "silent"
    if window.rate_hz * USABLE_BAND < top_hz:
        return "narrow"
    if window.sound_s < shortest_s:
        return "gaps" if window.has_gaps else "short"
    if window.sound_s > longest_s + 1 / window.rate_hz:
        return "long"
    return level_flaw(samples) or ("gaps" if window.has_gaps else None)


def spoiling_flaw(seconds: Mapping[Flaw | None, float]) -> Flaw | None:
    """The recorder's flaw that spoils a whole recording, given how long each flaw lasts in it."""
    spoilt_s = {flaw: seconds.get(flaw, 0.0) for flaw in RECORDER_FLAWS}
    share = sum(spoilt_s.values()) / (sum(spoilt_s.values()) + seconds.get(None, 0.0) or 1)
    return max(spoilt_s, key=spoilt_s.__getitem__) if round(share - _SPOILT_SHARE, 6) > 0 else None


def left_out_note(flaw: Flaw, left_out_s: float) -> Message:
    if flaw == "gaps":
        return Message("gaps-left-out", left_out_s=left_out_s)
    return Message("suppressed-left-out", left_out_s=left_out_s)


def level_flaw(samples: Samples) -> Literal["silent", "clipped"] | None:
    low, high = samples.min(), samples.max()
    if high - low < _FEW_LEVELS * _STEP_16_BIT and len(np.unique(samples)) < _FEW_LEVELS:
        return "silent"
    flat = _near(samples, low, high)
    # Only neighbours count: a pure tone touches its peaks too, but does not stay there.
    if np.count_nonzero(flat[1:] & flat[:-1]) > _CLIPPED_SHARE * len(samples):
        return "silent" if len(np.unique(samples)) < _FEW_LEVELS else "clipped"
    return None


def at_limits(samples: Samples) -> Flags:
    """Mark the samples at the sound's own extremes, because its gain may have changed after clipping."""
    return _near(samples, samples.min(), samples.max())


def _near(samples: Samples, low: np.float32, high: np.float32) -> Flags:
    margin = (high - low) * 1e-4
    return np.asarray((samples >= high - margin) | (samples <= low + margin))
