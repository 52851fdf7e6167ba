"""Detect a phone's noise suppression, which removes a machine's steady sound as if it were noise.

It leaves one of two traces. Either scattered points of the spectrum remain (musical noise), or the level
falls in the first seconds while the spectrum keeps its shape. When a machine stops or slows, the shape
changes.
"""

from functools import cache

import numpy as np

from enginear.arrays import Samples, centred, mean

_FRAME_S = 0.032
_TOP_HZ = 7200.0
_N_FRAMES = 24  # from the end of each window
_N_OPENING_FRAMES = 3  # the first frames, before even a fast suppressor has adapted
_BAND_BINS = 16
_LEARNING_S = 3.0
# The limits lie between what real machines and simulated suppressors give.
_SPECKLE_DB = 3.5  # steady sound of any spectrum gives 2.2
_STEADY_DB = 4.0  # between the quartiles of the frames' levels; speech is speckled too, but not steady
_SUNK_DB = 5.0
_SAME_SHAPE_DB = 2.0  # standard deviation over the bands
_LOST_TONE_DB = 13.0


class SuppressionFinder:
    """Give it the windows of one recording in order.

    An event may fade, so only musical noise counts there.
    """

    def __init__(self, rate_hz: float, *, top_hz: float = _TOP_HZ, is_event: bool = False) -> None:
        self._rate_hz, self._frame = rate_hz, 2 * round(_FRAME_S * rate_hz / 2)
        self._n_bins = int(min(top_hz, _TOP_HZ) * _FRAME_S) // _BAND_BINS * _BAND_BINS
        self._opening: Samples | None = None
        self._heard_s = _LEARNING_S if is_event else 0.0
        self._has_sunk = False

    def is_suppressed(self, samples: Samples) -> bool:
        if self._n_bins < 3 * _BAND_BINS or len(samples) < _N_FRAMES * self._frame:
            return False
        levels_db = self._levels_db(samples[-_N_FRAMES * self._frame :])
        if not self._heard_s:
            self._opening = self._levels_db(samples[: _N_OPENING_FRAMES * self._frame])
        may_sink = self._has_sunk or self._heard_s < _LEARNING_S
        self._heard_s += len(samples) / self._rate_hz
        if may_sink and self._opening is not None and _has_sunk(self._opening, levels_db):
            self._has_sunk = True
            return True
        return _is_speckled(levels_db)

    def _levels_db(self, samples: Samples) -> Samples:
        """Shape (n_frames, n_bins)."""
        frames = samples.reshape(-1, self._frame) * _taper(self._frame)
        magnitudes = np.abs(np.fft.rfft(frames, norm="forward")[:, 1 : self._n_bins + 1])
        magnitudes += 1e-7 * float(magnitudes.max()) + 1e-30
        return np.asarray(20 * np.log10(magnitudes))


@cache
def _taper(length: int) -> Samples:
    return np.hanning(length).astype(np.float32)


def _is_speckled(levels_db: Samples) -> bool:
    """Whether there is musical noise.

    Each bin's and band's own level is removed, to ignore tones and knocks.
    """
    bands = centred(levels_db, -2).reshape(-1, _BAND_BINS)
    powers = np.exp(bands * np.float32(np.log(10) / 10))
    unevenness_db = 10 * np.log10(mean(powers)) - mean(bands)
    if np.count_nonzero(unevenness_db > _SPECKLE_DB) < len(bands) / 2:
        return False
    return bool(np.ptp(np.quantile(levels_db.mean(axis=1), [0.25, 0.75])) < _STEADY_DB)


def _has_sunk(opening_db: Samples, levels_db: Samples) -> bool:
    if mean(opening_db[:-1]).min() - np.sort(mean(levels_db))[-_N_FRAMES // 4] < _SUNK_DB:
        return False
    drops_db = opening_db.mean(axis=0) - np.median(levels_db, axis=0)
    is_even = drops_db.reshape(-1, _BAND_BINS).mean(axis=1).std() < _SAME_SHAPE_DB
    return bool(is_even and drops_db.max() - drops_db.mean() < _LOST_TONE_DB)
