"""The fundamental frequency of each frame, by autocorrelation."""

from functools import cache

import numpy as np

from enginear.arrays import Floats
from enginear.features.spectra import frames_of, power_spectra, taper

_RATE_HZ = 2000  # a machine's fundamental is low, so a decimated signal contains it
_FRAME = 96  # 48 ms: more than two periods of the lowest pitch
_N_FFT = 144  # leaves room for the longest lag without wrapping round
_LOWEST_HZ, _HIGHEST_HZ = 50, 500
_OCTAVE_COST = 0.1  # every multiple of a period fits too: prefer the shortest


def fundamental_hz(samples: Floats, rate_hz: int, *, centres: Floats) -> Floats:
    """The pitch of (..., n_samples) around each of the sample positions `centres`."""
    step = max(1, rate_hz // _RATE_HZ)
    groups = samples[..., : samples.shape[-1] // step * step].reshape(*samples.shape[:-1], -1, step)
    thinned = groups @ np.full(step, 1 / step, dtype=np.float32)
    starts = np.clip(centres / step - _FRAME / 2, 0, thinned.shape[-1] - _FRAME).astype(np.intp)
    frames = frames_of(thinned, _FRAME, 1)[..., starts, :]

    lags, to_fits = _lags(rate_hz / step)
    best = (power_spectra(frames, _N_FFT, weights=taper("hann", _FRAME)) @ to_fits).argmax(axis=-1)
    pitch: Floats = (rate_hz / step / lags).astype(np.float32)[best]
    return pitch


@cache
def _lags(rate_hz: float) -> tuple[Floats, Floats]:
    """Lags 2% apart, and the matrix that takes a power spectrum to its correlation at each, less a cost."""
    lags = np.geomspace(rate_hz / _HIGHEST_HZ, min(rate_hz / _LOWEST_HZ, _FRAME / 2), 117)
    cosines = np.cos(2 * np.pi * np.outer(np.arange(_N_FFT // 2 + 1), lags) / _N_FFT)
    cosines[[0, -1]] /= 2
    of_taper = power_spectra(taper("hann", _FRAME), _N_FFT) @ cosines  # the taper alone fades long lags
    return lags, (cosines / of_taper * (1 - _OCTAVE_COST * np.log2(lags / lags[0]))).astype(np.float32)
