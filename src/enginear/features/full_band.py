"""The steady peaks in a recording's whole band, up to 20 kHz, where a whine or a leak would show.

The other views stop at the recipe's top frequency, so this one is measured before resampling.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from enginear.arrays import Floats, Integers, Samples, centred, mean
from enginear.features.spectra import moving_median, neighbours, power_spectra, taper

BANDS_PER_OCTAVE = 12
EDGES_HZ = 20_000 * 2 ** (np.arange(-72, 1) / BANDS_PER_OCTAVE)  # from 312 Hz, where a band is one bin wide
_FRAME_S, _N_FRAMES = 0.06, 9  # the median of these frames ignores words and knocks
_FLOOR = 1e-5  # of the power: anything fainter, such as what a codec leaves at the top, is no evidence
_DB = 10 / np.log(10)
_REACH = 2  # bands on either side, or 12%: a known tone that moved this far is not new


def full_band_peaks(windows: Sequence[Samples], rate_hz: float, *, top_hz: float, held_hz: float) -> Floats:
    """Rows of the log of each band's highest peak, over the usual one below `top_hz`; NaN above `held_hz`."""
    length, edges = _bins(rate_hz, held_hz)
    peaks = np.full((len(windows), len(EDGES_HZ) - 1), np.nan, np.float32)
    long = {row: samples for row, samples in enumerate(windows) if len(samples) >= length + _N_FRAMES}
    if len(edges) > 1 and long:
        frames = centred(_spread_frames(long.values(), length))
        frames /= np.abs(frames).max(axis=(0, 2))[:, None] + np.float32(1e-35)
        spectra = power_spectra(frames, weights=taper("hann", length))
        power = _median_of_nine(spectra[..., edges[0] : edges[-1]])
        starts, n_low = edges[:-1] - edges[0], max(1, int(np.searchsorted(EDGES_HZ[1:], top_hz)))
        low_power = power[:, : edges[min(n_low, len(starts))] - edges[0] + 1].sum(axis=1, keepdims=True)
        logs = np.log(np.maximum.reduceat(power, starts, axis=1) + (_FLOOR * low_power + 1e-20))
        peaks[list(long), : len(starts)] = logs - mean(logs[:, :n_low])[:, None]
    return peaks


def new_tones_db(peaks: Floats, ceiling: Floats, *, top_hz: float) -> Floats:
    """How far each band of (n_profiles, n_bands) rises over the trained peaks near it, in dB.

    Only the bands that both hold count: a codec's missing top is no evidence.
    """
    tones_db = np.zeros(peaks.shape)
    counts = np.isfinite(peaks + ceiling).sum(axis=1)
    for n_bands in {count for count in counts.tolist() if count > 2 * _REACH + 2}:
        rows = counts == n_bands
        own = peaks[rows, :n_bands]
        rise = own - neighbours(ceiling[:n_bands], _REACH).max(axis=1)
        tone = np.minimum(rise, own - moving_median(own, _REACH + 1))
        # No view covers sound above the recipe's top frequency, so there a hiss counts too.
        tones_db[rows, :n_bands] = _DB * np.where(EDGES_HZ[:n_bands] >= top_hz, rise, tone)
        tones_db[rows, n_bands:] = -np.inf
    return tones_db


def _spread_frames(windows: Iterable[Samples], length: int) -> Floats:
    """Shape (n_frames, n_windows, length)."""
    with_hops = [(samples, (len(samples) - length) // (_N_FRAMES - 1)) for samples in windows]
    return np.array([[samples[k * hop :][:length] for samples, hop in with_hops] for k in range(_N_FRAMES)])


def _median_of_nine(rows: Floats) -> Floats:
    """The median of nine rows, column by column. It is several times faster than sorting."""
    lowest, middle, highest = _in_order(*rows.reshape(3, 3, *rows.shape[1:]))
    return _in_order(lowest.max(axis=0), _in_order(*middle)[1], highest.min(axis=0))[1]


def _in_order(a: Floats, b: Floats, c: Floats) -> tuple[Floats, Floats, Floats]:
    low, high = np.minimum(a, b), np.maximum(a, b)
    return np.minimum(low, c), np.maximum(low, np.minimum(high, c)), np.maximum(high, c)


@lru_cache(maxsize=64)
def _bins(rate_hz: float, held_hz: float) -> tuple[int, Integers]:
    """A frame has about the same duration at any rate, so that a tone has the same height above the noise."""
    lengths = np.outer([8, 9, 10, 12, 15], 2 ** np.arange(14)).ravel()  # quick to transform
    length = int(lengths[np.abs(lengths - _FRAME_S * rate_hz).argmin()])
    edges_hz = EDGES_HZ[: np.searchsorted(EDGES_HZ, 1.01 * held_hz, side="right")]
    return length, np.round(edges_hz * length / rate_hz).astype(np.intp)
