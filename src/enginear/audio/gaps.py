"""Find dropouts: moments in which a recorder lost the sound, and wrote zeros or repeated a sample.

A machine's quiet moments come gradually and recur. A dropout starts and ends abruptly, and is far quieter.
"""

import math

import numpy as np
from numpy.typing import NDArray

from enginear.arrays import Samples, mean

_CELL_S = 0.0004  # a gap of 1 ms always covers a whole cell
_LEAST_CELL = 6  # samples
_NULL_HZ = 8000  # differences are taken over one period of this, near which resampling rings
_EMPTY = 10 ** (-30 / 10)
# Each scale has the number of cells that are joined, the power relative to the quiet moments, and the longest
# gap in seconds. Resampling and lossy codecs fill a gap with noise, so a longer dip need not be as deep.
_SCALES = (1, _EMPTY, math.inf), (4, 10 ** (-20 / 10), 0.06), (16, 10 ** (-15 / 10), 0.06)
_SHALLOWEST = _SCALES[-1][1]
_CLIPPING_MARGIN = 0.1  # of the range


def has_gaps(samples: Samples, rate_hz: float) -> bool:
    """Whether the samples have a dropout. Silence at either end does not count."""
    lag, cell = max(1, round(rate_hz / _NULL_HZ)), max(_LEAST_CELL, round(_CELL_S * rate_hz))
    changes = samples[lag:] - samples[:-lag]
    powers = _means(np.square(changes), cell)
    usual = float(changes @ changes) / max(1, len(changes))
    for n_joined, depth, longest_s in _SCALES:
        joined = _means(powers, n_joined)
        # Joining more cells cannot deepen a dip, so a shallow one ends the search.
        if not len(joined) or (lowest := float(joined.min())) >= _SHALLOWEST * usual:
            break
        if lowest >= depth * usual or not len(_dips(joined, depth)):
            continue
        # A very quiet sound can stay on one quantisation step by chance.
        step = np.abs(changes).min(where=changes != 0, initial=np.inf)
        starts, stops = _dips(joined + float(step) ** 2 / 6, depth).T * n_joined * cell
        levels = samples[(starts + stops) // 2][stops - starts <= longest_s * rate_hz]
        if len(levels) and not _are_flat_tops(levels, samples):
            return True
    return False


def _means(values: Samples, n: int) -> Samples:
    """The mean of each `n` consecutive values. A matrix product is faster than many short means."""
    return values if n == 1 else mean(values[: len(values) // n * n].reshape(-1, n).T, -2)


def _dips(powers: Samples, depth: float) -> NDArray[np.intp]:
    """The start and stop of each run `depth` below the quiet moments, with normal sound on both sides."""
    ordered = np.sort(powers)
    sounding = ordered[np.searchsorted(ordered, _EMPTY * ordered[len(ordered) // 2]) :]
    if ordered[0] >= depth * (lull := sounding[len(sounding) // 5]):
        return np.empty((0, 2), np.intp)
    runs = np.flatnonzero(np.diff(powers < depth * lull, prepend=False, append=False)).reshape(-1, 2)
    runs = runs[(runs[:, 0] >= 2) & (runs[:, 1] < len(powers) - 1)]
    beside = np.minimum(powers[runs[:, 0] - 2], powers[runs[:, 1] + 1])  # the nearest cells are part gap
    return np.asarray(runs[beside >= lull / 2])


def _are_flat_tops(levels: Samples, samples: Samples) -> bool:
    """Whether the runs are clipped peaks.

    Zero never is, even if a large offset makes it the sound's extreme.
    """
    low, high = np.quantile(samples, [0.01, 0.99])  # resampling adds an overshoot to flat tops
    margin = _CLIPPING_MARGIN * (high - low)
    return bool(np.all((np.minimum(levels - low, high - levels) < margin) & (np.abs(levels) > margin)))
