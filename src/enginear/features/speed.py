"""The ratio of two speeds of one machine, from the shift of its tones and beats along a logarithmic axis."""

from functools import cache

import numpy as np

from enginear.arrays import Flags, Floats, Integers
from enginear.features.log_axis import LogAxis, correlations
from enginear.features.spans import SpanLayout
from enginear.features.spectra import above_surroundings
from enginear.method import METHOD

BEAT_BINS = slice(3, -10)  # below are slow swells, and above is the edge of the envelope spectrum
_STEP = 0.0025  # of the frequency, along the logarithmic axis
_MOST_STEPS = 600  # to four and a half times the speed
_LOWEST_TONE_HZ = 20.0
_SURROUNDINGS = 17  # steps
_TONES_SHARE = 0.8  # of the correlation; the beats have the rest


def line_edges(layout: SpanLayout) -> Integers:
    """The first FFT bin of each column of the line spectrum, which is one step or one bin wide."""
    return _line_edges(layout.top_hz, layout.line_bin_hz)


@cache
def _line_edges(top_hz: float, bin_hz: float) -> Integers:
    steps_hz = np.exp(np.arange(np.log(_LOWEST_TONE_HZ), np.log(top_hz), _STEP))
    return np.unique(np.round(steps_hz / bin_hz).astype(np.intp))


def beats_hz(layout: SpanLayout) -> Floats:
    return np.fft.rfftfreq(layout.n_beat_fft, layout.envelopes.hop / layout.rate_hz)[BEAT_BINS]


def _pattern(heights: Floats) -> Floats:
    """Scale to zero mean and unit length, so that the product of two patterns is their correlation."""
    pattern = above_surroundings(heights, _SURROUNDINGS)
    return np.asarray(pattern / (np.linalg.norm(pattern, axis=1, keepdims=True) + np.float32(1e-9)))


def _highest_nearby(values: Floats) -> Floats:
    """Within 15 steps or 4% along the last axis, since a load moves the point of symmetry."""
    for reach in (1, 2, 4, 8):
        wider = values.copy()
        np.maximum(wider[..., reach:], values[..., :-reach], out=wider[..., reach:])
        np.maximum(wider[..., :-reach], values[..., reach:], out=wider[..., :-reach])
        values = wider
    return values


class SpeedMeter:
    def __init__(self, layout: SpanLayout) -> None:
        edges = line_edges(layout)
        self._tones = LogAxis.of((edges[:-1] + edges[1:] - 1) / 2 * layout.line_bin_hz, _STEP)
        self._beats, self._n_beats = LogAxis.of(beats_hz(layout), _STEP), len(beats_hz(layout))
        longest = max(len(self._tones.below), len(self._beats.below))
        self._n_fft = -(-(longest + _MOST_STEPS + 1) // 512) * 512

    def patterns(self, line_spectra: Floats, beat_lines: Floats) -> Floats:
        """The Fourier transforms of each row's tones and of its beats: (n_rows, 2, n_bins)."""
        tones = np.maximum(above_surroundings(self._tones.stretch(line_spectra), _SURROUNDINGS), 0)
        beats = self._beats.stretch(beat_lines.reshape(len(beat_lines), -1, self._n_beats).mean(axis=1))
        both = np.zeros((len(tones), 2, self._n_fft), np.float32)
        both[:, 0, : tones.shape[1]] = _pattern(tones) * _TONES_SHARE**0.5
        both[:, 1, : beats.shape[1]] = _pattern(beats) * (1 - _TONES_SHARE) ** 0.5
        return np.asarray(np.fft.rfft(both, norm="forward"))

    def compare(self, now: Floats, before: Floats) -> tuple[Floats, Flags]:
        """The ratio of the speeds, or 1 where none shows, and whether one does."""
        correlation = correlations((now * before.conj()).sum(axis=-2), self._n_fft, _MOST_STEPS)
        # In multiples of the usual correlation at a wrong ratio.
        correlation /= np.abs(correlation).mean(axis=-1, keepdims=True) + np.float32(1e-30)
        # Hum and resonances match at a ratio of 1 at any speed, so a clear peak elsewhere has priority. But a
        # peak at both a ratio and its inverse only shows harmonics matching each other, and is not a change
        # of speed.
        reach = round(METHOD.same_speed / _STEP)
        near = slice(_MOST_STEPS - reach, _MOST_STEPS + reach + 1)
        elsewhere = correlation - 0.5 * _highest_nearby(correlation[..., ::-1])
        elsewhere[..., near] = 0
        is_near = correlation[..., near].max(axis=-1) >= METHOD.clear_lines
        steps = np.where(is_near, correlation[..., near].argmax(axis=-1) - reach, 0)
        is_elsewhere = elsewhere.max(axis=-1) >= METHOD.clear_lines
        steps = np.where(is_elsewhere, elsewhere.argmax(axis=-1) - _MOST_STEPS, steps)
        return np.exp(steps * _STEP), is_near | is_elsewhere
