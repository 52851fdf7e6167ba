"""Framing, power spectra and filter banks, which every feature set shares."""

from functools import cache
from typing import Literal

import numpy as np

from enginear.arrays import Floats, mean


def frames_of(samples: Floats, length: int, hop: int) -> Floats:
    """A view of (..., n_samples) as (..., n_frames, length)."""
    samples = np.ascontiguousarray(samples)
    *outer, step = samples.strides
    shape = *samples.shape[:-1], max(0, (samples.shape[-1] - length) // hop + 1), length
    return np.ndarray(shape, samples.dtype, samples.data.toreadonly(), 0, (*outer, hop * step, step))


def neighbours(values: Floats, reach: int) -> Floats:
    """Each value with `reach` others on either side, along a new last axis. The ends are mirrored."""
    mirrored = [values[..., reach:0:-1], values, values[..., -2 : -reach - 2 : -1]]
    return frames_of(np.concatenate(mirrored, axis=-1), 2 * reach + 1, 1)


def moving_median(values: Floats, reach: int, *, step: int = 1) -> Floats:
    """The median of every `step`th value's `neighbours`. Sorting is several times faster than np.median."""
    return np.sort(neighbours(values, reach)[..., ::step, :])[..., reach]


@cache
def taper(kind: Literal["hann", "hamming"], length: int) -> Floats:
    periodic = (np.hanning if kind == "hann" else np.hamming)(length + 1)[:-1]
    return periodic.astype(np.float32)


def power_spectra(frames: Floats, n_fft: int | None = None, *, weights: Floats | float = 1.0) -> Floats:
    """The squared magnitudes of the transform of `frames * weights`, padded with zeros to `n_fft`."""
    length = frames.shape[-1]
    # numpy transforms several frames at once only if it need not pad them.
    padded = np.empty((*frames.shape[:-1], n_fft or length), frames.dtype)
    padded[..., length:] = 0
    # Unless it is asked to scale, numpy works in double precision. So the weights undo that scale.
    np.multiply(frames, weights * padded.shape[-1], out=padded[..., :length])
    magnitudes: Floats = np.abs(np.fft.rfft(padded, norm="forward"))
    return np.square(magnitudes, out=magnitudes)


def mel_spaced(low_hz: float, high_hz: float, count: int) -> Floats:
    spaced: Floats = np.geomspace(700 + low_hz, 700 + high_hz, count) - 700
    return spaced


def triangles(corners_hz: Floats, bins_hz: Floats) -> Floats:
    """A (n_bins, n_bands) filter bank: band i rises from corner i, peaks at i + 1 and ends at i + 2."""
    low, peak, high = corners_hz[:-2], corners_hz[1:-1], corners_hz[2:]
    rising, falling = (bins_hz[:, None] - low) / (peak - low), (high - bins_hz[:, None]) / (high - peak)
    return np.maximum(0, np.minimum(rising, falling)).astype(np.float32)


class Bank:
    """Triangles that average their bins. One too narrow to hold a bin takes the nearest.

    It is kept in blocks of bands, which leave out most of the zeros.
    """

    def __init__(self, corners_hz: Floats, n_fft: int, rate_hz: float) -> None:
        all_hz, n_bands = np.fft.rfftfreq(n_fft, 1 / rate_hz), len(corners_hz) - 2
        self._blocks = []
        for bands in np.array_split(np.arange(n_bands), -(-n_bands // 8)):
            corners = corners_hz[bands[0] : bands[-1] + 3]
            first, last = np.searchsorted(all_hz, corners[[0, -1]])
            bins = slice(max(0, first - 1), last + 1)
            weights = triangles(corners, all_hz[bins])
            empty = np.flatnonzero(weights.sum(axis=0) == 0)
            weights[np.abs(all_hz[bins, None] - corners[1:-1][empty]).argmin(axis=0), empty] = 1
            self._blocks.append((bins, weights / weights.sum(axis=0)))

    def __call__(self, spectra: Floats) -> Floats:
        rows = spectra.reshape(-1, spectra.shape[-1])  # or numpy multiplies each span on its own
        bands = np.concatenate([rows[:, bins] @ block for bins, block in self._blocks], axis=-1)
        return bands.reshape(*spectra.shape[:-1], -1)


def log_power(power: Floats) -> Floats:
    """The log power, with a floor 70 dB under each span's mean. Below that is only rounding noise."""
    rows = power.reshape(len(power), -1)
    raised: Floats = rows + (1e-7 * mean(rows) + 1e-20)[:, None]
    return np.log(raised, out=raised).reshape(power.shape)


def moving_mean(values: Floats, width: int) -> Floats:
    """Along the last axis, mirrored at the ends. The width is odd."""
    reach = width // 2
    mirrored = np.concatenate(
        [values[..., :reach][..., ::-1], values, values[..., : -reach - 1 : -1]], axis=-1, dtype=np.float32
    )
    # Sums over 1, 2, 4... neighbours, by the width's binary digits. A running sum cannot use vector units.
    # All rows are summed as one. The mirrored ends keep them apart.
    sums, total = mirrored.ravel(), np.zeros(mirrored.size, np.float32)
    start, length = 0, mirrored.size - 2 * reach
    for run in (1 << digit for digit in range(width.bit_length())):
        if run > 1:
            sums = sums[: -run // 2] + sums[run // 2 :]
        if width & run:
            total[:length] += sums[start : start + length]
            start += run
    return total.reshape(*values.shape[:-1], -1)[..., : -2 * reach or None] * np.float32(1 / width)


def above_surroundings(logs: Floats, width: int) -> Floats:
    """Subtract the moving mean, which also removes a microphone's or a room's frequency response."""
    return logs - moving_mean(logs, width)
