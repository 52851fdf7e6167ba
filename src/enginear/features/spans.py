"""Cut windows into spans, and transform them once for all of the default recipe's views.

Short frames cannot hold a turn of a shaft. A span can, so it shows shaft lines, what repeats with them,
and knocks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from enginear.arrays import Floats, Samples, centred, mean
from enginear.features.spectra import (
    Bank,
    above_surroundings,
    frames_of,
    log_power,
    mel_spaced,
    power_spectra,
    taper,
)
from enginear.features.view import Band
from enginear.recipe import SoundRecipe, SpanRecipe

BEATS_HZ = np.array([0, 3, 6, 12, 24, 48, 96, 160, 250.0])  # corners of the modulation bands
TINY = np.float32(1e-4)  # keeps the log of a perfectly steady tone's variation finite
_CARRIERS = np.array([0, 0.05, 0.1, 0.18, 0.3, 0.49, 0.74, 1])  # corners, as shares of the band


@dataclass(frozen=True)
class Resolution:
    """Power in bands, frame by frame."""

    length: int
    hop: int
    corners_hz: Floats
    bank: Bank

    def spectra(self, spans: Floats) -> Floats:
        return power_spectra(frames_of(spans, self.length, self.hop), weights=taper("hann", self.length))

    def logs(self, spectra: Floats) -> Floats:
        """Shape (n_spans, n_frames, n_bands)."""
        return log_power(self.bank(spectra))

    @property
    def bands(self) -> tuple[Band, ...]:
        return tuple(zip(self.corners_hz[:-2].tolist(), self.corners_hz[2:].tolist(), strict=True))


@dataclass(frozen=True)
class SpanLayout:
    rate_hz: int
    top_hz: float
    span: int
    hop: float
    lines: Resolution  # half a span: resolves shaft harmonics
    colour: Resolution  # 64 ms
    detail: Resolution  # the same frames in more bands
    knocks: Resolution  # 16 ms
    envelopes: Resolution  # 4 ms: follows modulation up to 250 Hz
    tonal_edges_hz: Floats
    n_beat_fft: int
    beat_bank: Bank

    @property
    def line_bin_hz(self) -> float:
        return self.rate_hz / self.lines.length

    @staticmethod
    @cache
    def of(sound: SoundRecipe, recipe: SpanRecipe) -> "SpanLayout":
        rate_hz, top_hz, span = sound.rate_hz, sound.top_hz, round(recipe.span_s * sound.rate_hz)

        def resolution(frame_s: float, corners_hz: Floats, *, n_frames: int | None = None) -> Resolution:
            length = 2 * round(frame_s * rate_hz / 2)
            hop = length // 2 if n_frames is None else (span - length) // (n_frames - 1)
            return Resolution(length, hop, corners_hz, Bank(corners_hz, length, rate_hz))

        # Even steps while a step is wider than 2%, which is how far a motor's speed slips under load.
        step_hz = 4 / recipe.span_s
        knee_hz = min(50 * step_hz, top_hz / 2)
        geometric = np.geomspace(knee_hz, top_hz, round(math.log(top_hz / knee_hz) / math.log(1.02)) + 1)
        line_corners_hz = np.r_[np.arange(step_hz, knee_hz, step_hz), geometric]
        envelopes = resolution(0.004, _CARRIERS * top_hz)
        n_beat_fft = 1 << (span // envelopes.hop - 1).bit_length()
        return SpanLayout(
            rate_hz,
            top_hz,
            span,
            hop=recipe.hop_s * rate_hz,
            lines=resolution(0.512 * recipe.span_s, line_corners_hz, n_frames=3),
            colour=resolution(0.064, mel_spaced(20, top_hz, 66)),
            detail=resolution(0.064, mel_spaced(30, top_hz, 98)),
            knocks=resolution(0.016, mel_spaced(60, top_hz, 18)),
            envelopes=envelopes,
            tonal_edges_hz=np.geomspace(20, top_hz, 13),
            n_beat_fft=n_beat_fft,
            beat_bank=Bank(BEATS_HZ, n_beat_fft, rate_hz / envelopes.hop),
        )


@lru_cache(maxsize=16)
def _span_starts(spare: int, hop: float) -> list[int]:
    """Spread evenly over a window that is `spare` samples longer than a span."""
    return [int(start) for start in np.linspace(0, spare, math.ceil(spare / hop - 0.2) + 1)]


class BandStatistics(NamedTuple):
    """Log powers over all of a window's frames, each (n_windows, n_bands)."""

    usual: Floats  # the mean of the logs, which bursts hardly move
    mean: Floats
    peak: Floats


class Spans:
    """The spans of some windows of one length, each at unit RMS, and the transforms that views share."""

    def __init__(self, windows: Sequence[Samples], layout: SpanLayout) -> None:
        span, spare = layout.span, len(windows[0]) - layout.span
        if spare < 0:
            windows = [np.pad(window, (0, -spare), mode="reflect") for window in windows]
        starts = _span_starts(max(0, spare), layout.hop)
        spans = np.array([[window[start : start + span] for start in starts] for window in windows])
        spans -= mean(spans)[..., None]
        power = np.vecdot(spans, spans) / span
        power += 1e-12 * power.max(axis=1, keepdims=True) + np.float32(1e-37)
        spans *= power[..., None] ** -0.5
        self.layout, self.samples = layout, spans.reshape(-1, span)
        self.swell: Floats = np.log(power / mean(power)[:, None] + TINY)  # (n_windows, n_spans)

        self.colour_spectra = layout.colour.spectra(self.samples)
        self.colour_logs = logs = layout.colour.logs(self.colour_spectra)
        # Each band's level over the quieter half of the frames, which falls between a talker's words.
        self.quiet_levels: Floats = mean(np.sort(logs, axis=1)[:, : logs.shape[1] // 2], -2)
        self.band_statistics = self._statistics()
        line_spectra = layout.lines.spectra(self.samples)
        self.line_spectrum: Floats = mean(line_spectra, -2)
        self.tones = above_surroundings(mean(layout.lines.logs(line_spectra), -2), 15)
        self.envelope_spectra = self._envelope_spectra()  # (n_spans, n_carriers, n_bins)
        self.knock_logs = self._series(layout.knocks)  # (n_spans, n_bands, n_frames)

    def sequences(self, views: Sequence[Floats]) -> list[Floats]:
        """One (n_spans, n_features) sequence for each window, from views with a row for each span."""
        rows = np.concatenate([v.reshape(len(self.samples), -1) for v in views], axis=1, dtype=np.float32)
        return list(self.by_window(rows))

    def by_window(self, rows: Floats) -> Floats:
        return rows.reshape(*self.swell.shape, -1)

    def _statistics(self) -> BandStatistics:
        power = self.layout.detail.bank(self.colour_spectra) * np.exp(self.swell).reshape(-1, 1, 1)
        power = power.reshape(len(self.swell), -1, power.shape[-1])
        logs = log_power(power)
        return BandStatistics(mean(logs, -2), log_power(mean(power, -2)), logs.max(axis=1))

    def _envelope_spectra(self) -> Floats:
        # The log of an envelope needs no scaling, and a loud syllable cannot dominate it.
        envelopes = centred(self._series(self.layout.envelopes))
        weights = 0.5 * taper("hann", envelopes.shape[-1])  # half the log of a power is that of an amplitude
        return power_spectra(envelopes, self.layout.n_beat_fft, weights=weights) + TINY

    def _series(self, resolution: Resolution) -> Floats:
        return np.ascontiguousarray(resolution.logs(resolution.spectra(self.samples)).swapaxes(1, 2))
