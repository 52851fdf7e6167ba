"""Sound that was recorded at a low rate and saved at a high one, as from a Bluetooth headset."""

from collections.abc import Sequence

import numpy as np

from enginear.arrays import Floats
from enginear.features.feature_set import FeatureSet

# The app's sound/bandwidth.js is another test with another limit: it has no healthy recording to subtract.
_CLIFF_DB = 20.0  # within a sixth of an octave: a machine's or a stethoscope's own slope is gentler
_SHELF_BANDS, _SLOPE_BANDS, _LEAST_EMPTY_BANDS = 6, 3, 3


def cut_offs_hz(summaries: Floats, references: Sequence[Floats], features: FeatureSet) -> list[float | None]:
    """The frequency at which each window's spectrum drops sharply and stays low, if no reference does.

    Only a filter makes such an edge. The sound above it is missing, and may have held a fault.
    """
    cut_offs: list[float | None] = [None] * len(summaries)
    if columns := features.columns.get("balance"):
        drops = _drops(summaries[:, columns])
        for window in np.flatnonzero(drops.max(axis=1) >= _CLIFF_DB).tolist():
            new = drops[window] - _drops(references[window][:, columns]).max(axis=0, initial=0)
            if new.max() >= _CLIFF_DB:
                cut_offs[window] = features.bands["balance"][int(new.argmax()) + _SHELF_BANDS][1]
    return cut_offs


def _drops(levels: Floats) -> Floats:
    """At each band, the drop in dB from the lowest band just below it to the highest of all bands above."""
    above = np.maximum.accumulate(levels[:, ::-1], axis=1)[:, ::-1]
    above = above[:, _SHELF_BANDS + _SLOPE_BANDS : 1 - _LEAST_EMPTY_BANDS]
    shelf = np.min([levels[:, k : k + above.shape[1]] for k in range(_SHELF_BANDS)], axis=0)
    return np.asarray((shelf - above) * 10 / np.log(10))
