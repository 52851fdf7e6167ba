"""A change of speed multiplies the frequency of every tone and every beat by one ratio.

On a logarithmic axis that is a shift, which a cross-correlation finds. `speed.py` compares two recordings
in this way, and `drift.py` the moments of one.
"""

from dataclasses import dataclass

import numpy as np

from enginear.arrays import Floats, Integers


@dataclass(frozen=True)
class LogAxis:
    """Linear interpolation from columns at rising frequencies to even steps of their logarithm."""

    hz: Floats  # of each step
    below: Integers
    above_share: Floats

    @staticmethod
    def of(columns_hz: Floats, step: float, band_hz: tuple[float, float] | None = None) -> "LogAxis":
        """Over all the columns, or only over `band_hz`. `step` is a share of the frequency."""
        low_hz, high_hz = band_hz or (columns_hz[0], columns_hz[-1])
        logs = np.arange(np.log(low_hz), np.log(high_hz), step)
        places = np.interp(logs, np.log(columns_hz), np.arange(len(columns_hz)))
        below = np.minimum(places.astype(np.intp), len(columns_hz) - 2)
        return LogAxis(np.exp(logs), below, (places - below).astype(np.float32))

    def stretch(self, rows: Floats) -> Floats:
        """From (n_rows, n_columns) to (n_rows, n_steps)."""
        lower = rows.take(self.below, axis=1)
        return np.asarray(lower + (rows.take(self.below + 1, axis=1) - lower) * self.above_share)


def correlations(cross_spectra: Floats, n_fft: int, reach: int) -> Floats:
    """At each shift from -reach to reach steps, given one transform times the conjugate of the other."""
    circle = np.fft.irfft(cross_spectra, n_fft)
    return np.concatenate([circle[..., -reach:], circle[..., : reach + 1]], axis=-1)
