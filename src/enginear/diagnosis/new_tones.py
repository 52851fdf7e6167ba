"""A whine or a hiss that no training recording had. It may lie above every view, so it is measured in dB."""

import numpy as np

from enginear.arrays import Floats
from enginear.features.full_band import EDGES_HZ
from enginear.features.spectra import moving_median, neighbours

_DB = 10 / np.log(10)
_REACH = 2  # bands on either side, or 12%: a known tone that moved this far is not new


def new_tones_db(peaks: Floats, ceiling: Floats, *, top_hz: float) -> Floats:
    """How far each band of (n_profiles, n_bands) rises over the trained peaks near it.

    Only the bands that both hold count: a codec's missing top is no evidence.
    """
    n_bands = int((np.isfinite(peaks).all(axis=0) & np.isfinite(ceiling)).sum())
    if n_bands <= 2 * _REACH + 2:
        return np.zeros((len(peaks), 1))
    peaks = peaks[:, :n_bands]
    rise = peaks - neighbours(ceiling[:n_bands], _REACH).max(axis=1)
    tone = np.minimum(rise, peaks - moving_median(peaks, _REACH + 1))
    # No view covers sound above the recipe's top frequency, so there a hiss counts too.
    return np.asarray(_DB * np.where(EDGES_HZ[:n_bands] >= top_hz, rise, tone))
