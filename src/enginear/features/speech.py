"""Measure how strongly somebody is talking over the machine.

A voice is a comb of harmonics that comes and goes. A machine's harmonics are steady, so subtracting each
bin's median removes them. Its knocks and rattles form no comb.
"""

from functools import cache

import numpy as np

from enginear.arrays import Floats, mean

BAND_HZ = 75.0, 1400.0
_PITCHES_HZ = np.geomspace(75, 330, 90)
_VOWEL_FRAMES = 4  # about a syllable


def voicing(power: Floats, bin_hz: float) -> Floats:
    """One number for each of (n_spans, n_frames, n_bins): about 0.15 for plain noise, 5 for a voice alone."""
    bins, combs = _combs(bin_hz)
    logs = np.log(power[..., bins] + np.float32(1e-9))
    median = np.sort(logs, axis=1)[:, logs.shape[1] // 2, None]
    passing = np.maximum(logs - (median + 1), 0)  # noise rarely stands a neper over its median
    match = (combs.T @ passing.reshape(-1, len(combs)).T).max(axis=0, initial=0).reshape(passing.shape[:2])
    strength = match**2 / (np.sqrt(np.vecdot(passing, passing)) + 1)
    return mean(np.sort(strength)[:, -_VOWEL_FRAMES:])


@cache
def _combs(bin_hz: float) -> tuple[slice, Floats]:
    """For each pitch, a pattern of its first eight harmonics with no mean and unit length."""
    bins = slice(int(BAND_HZ[0] / bin_hz) + 1, int(BAND_HZ[1] / bin_hz) + 1)
    harmonic = np.arange(bins.start, bins.stop)[:, None] * bin_hz / _PITCHES_HZ
    inside = (harmonic > 0.6) & (harmonic < 8.5)
    combs = np.cos(2 * np.pi * harmonic) * inside
    combs -= inside * combs.sum(axis=0) / inside.sum(axis=0)
    return bins, (combs / np.linalg.norm(combs, axis=0)).astype(np.float32)
