"""Measure how long a sound takes to fade in. For a fade out, give the samples in reverse."""

import numpy as np

from enginear.arrays import Samples, mean

LONGEST_FADE_S = 1.5
_STEP_S = 0.005
_EDGE_RATIO = 0.25  # of the amplitude at a fade's start to that in its middle
_PLATEAU_STEPS = 50
_RISEN_SHARE = 0.85  # of the steady amplitude
_MOST_CODEC_STEPS = 12
_SURVEY_STRIDE = 11  # a first look at so few steps rules out a fade in most sound


def recorder_fade(samples: Samples, rate_hz: float) -> int:
    """The length in samples of a fade from near silence, as recording apps and editors add.

    Room noise before a machine starts is not a fade, because its level is steady.
    """
    step = _step(rate_hz)
    samples = samples[: round(2 * LONGEST_FADE_S * rate_hz)]
    steps = samples[: len(samples) // step * step].reshape(-1, step)
    if len(steps) < 2 * _PLATEAU_STEPS:
        return 0
    some = _levels(steps[::_SURVEY_STRIDE])
    if some[0] >= _EDGE_RATIO * some.max():
        return 0
    levels = _levels(steps)
    if levels[0] >= _EDGE_RATIO * mean(levels):
        return 0
    # Medians ignore knocks. Take the highest, because a short recording may soon fade out again.
    stretches = levels[: len(levels) // _PLATEAU_STEPS * _PLATEAU_STEPS].reshape(-1, _PLATEAU_STEPS)
    plateau = stretches[np.median(stretches, axis=1).argmax()]
    is_low = levels < _RISEN_SHARE * np.median(plateau)
    n_low = 1 + int(np.argmax(np.cumsum(is_low - 0.5)))  # up to here, most steps are low
    # A knocking machine has quiet moments as low as a fade's start, but also after the level has settled.
    if levels[0] >= min(_EDGE_RATIO * np.median(levels[:n_low]), plateau.min() / 2):
        return 0
    return min(round(n_low / _RISEN_SHARE), round(LONGEST_FADE_S / _STEP_S)) * step


def codec_fade(samples: Samples, rate_hz: float, extent: float) -> int:
    """The length of a codec's very short fade-in, which would be mistaken for a knock."""
    step = _step(rate_hz)
    if len(samples) < 8 * _MOST_CODEC_STEPS * step or np.ptp(samples[:step]) > 0.1 * extent:
        return 0
    ranges = np.ptp(samples[: len(samples) // step * step].reshape(-1, step), axis=1)
    lull = np.quantile(ranges, 0.2)  # so that the quiet moments of a knocking machine do not count as a fade
    if ranges[0] > 0.35 * lull:
        return 0
    return step * int(np.argmax(np.r_[ranges[:_MOST_CODEC_STEPS] >= 0.7 * lull, True]))


def _levels(steps: Samples) -> Samples:
    changes = steps[:, 1:] - steps[:, :-1]  # differences, because a hum's own level varies within a step
    return np.asarray(np.sqrt(np.vecdot(changes, changes)))


def _step(rate_hz: float) -> int:
    return max(2, round(4 * _STEP_S * rate_hz) // 4)
