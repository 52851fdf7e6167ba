"""A slipping belt sticks and slips, and rings at one high note that is louder than the rest of the engine."""

from dataclasses import dataclass

import numpy as np

from enginear.evidence.excerpt import Excerpt
from enginear.features.spectra import frames_of, moving_mean, power_spectra, taper

_FRAME_S = 0.032  # short, since the note wavers and may come only in chirps
_BAND_HZ = (1500.0, 10_000.0)  # at idle, a healthy alternator or pump whines below this
_REST_FROM_HZ = 300.0  # phones differ too much below this
_NOTE_BINS, _AROUND_BINS = 11, 61
_LEAST_POWER_SHARE = 0.7  # a whistle of air reaches half at times
_LEAST_PURITY = 0.7  # of the power around it; a resonance that is struck is wider


@dataclass(frozen=True)
class Squeal:
    hz: float
    share: float  # of the time


def find_squeal(excerpt: Excerpt) -> Squeal | None:
    """None if no moment of the sound squeals."""
    n_frame = 2 * round(_FRAME_S * excerpt.rate_hz / 2)
    hz = np.fft.rfftfreq(n_frame, 1 / excerpt.rate_hz)
    if hz[-1] < 2 * _BAND_HZ[0]:
        return None
    power = power_spectra(frames_of(excerpt.samples, n_frame, n_frame) * taper("hann", n_frame))
    low, high = np.searchsorted(hz, _BAND_HZ)
    notes, around = (
        n * moving_mean(power[:, : high + n], n)[:, low:high] for n in (_NOTE_BINS, _AROUND_BINS)
    )
    loudest = np.arange(len(notes)), notes.argmax(axis=1)
    squeals = (
        notes[loudest] > _LEAST_POWER_SHARE * power[:, np.searchsorted(hz, _REST_FROM_HZ) :].sum(axis=1)
    ) & (notes[loudest] > _LEAST_PURITY * around[loudest])
    if not squeals.any():
        return None
    return Squeal(float(np.median(hz[low + loudest[1][squeals]])), float(squeals.mean()))
