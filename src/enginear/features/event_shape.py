"""How an event develops: which way its tones glide, and how its loudness rises and falls.

A change of load or microphone affects every span equally, and so does not change these features.
"""

import numpy as np

from enginear.arrays import Floats

N_BANDS, N_SHAPES = 4, 3
_LAGS = 1, 2, 4  # spans apart: a start-up glides within one, a slow ramp needs several


def glides(tones: Floats) -> Floats:
    """From (n_events, n_spans, n_bands): above 0 where the tones in a range rise, below where they fall."""
    moving = tones - tones.mean(axis=1, keepdims=True)  # resonances stay put
    upward = np.zeros((len(tones), tones.shape[2] - 1))
    for lag in _LAGS:
        before, after = moving[:, :-lag], moving[:, lag:]
        upward += (before[..., :-1] * after[..., 1:] - before[..., 1:] * after[..., :-1]).sum(axis=1)
    starts = glide_starts(tones.shape[2])
    energy = np.add.reduceat((moving**2).sum(axis=1), starts, axis=1)
    return np.asarray(np.add.reduceat(upward, starts, axis=1) / (energy + 0.1))


def glide_starts(n_bands: int) -> list[int]:
    """Narrower ranges at the low end, where a shaft's harmonics stand apart."""
    return [round(share * n_bands) for share in (0, 0.1, 0.25, 0.5)]


def contours(levels: Floats) -> Floats:
    """From (n_events, n_spans, n_bands) log powers: the rise, hump and wave of each of four ranges."""
    n_events, n_spans, _ = levels.shape
    ranges = levels.reshape(n_events, n_spans, N_BANDS, -1).mean(axis=-1)
    shapes = -np.cos(np.pi * np.outer(np.arange(1, N_SHAPES + 1), (np.arange(n_spans) + 0.5) / n_spans))
    return np.asarray(shapes @ (ranges - ranges.mean(axis=1, keepdims=True)) / n_spans).reshape(n_events, -1)
