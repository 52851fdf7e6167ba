"""Views of a whole window, which the detector uses and the HMMs do not. Each number is a logarithm."""

from itertools import pairwise

import numpy as np

from enginear.arrays import Floats, centred, mean
from enginear.features import speed
from enginear.features.spans import SpanLayout, Spans
from enginear.features.spectra import above_surroundings, log_power
from enginear.features.view import Band, Views

SIGNATURE_VIEWS = Views[SpanLayout, Spans]()
_view = SIGNATURE_VIEWS.add
_FINE_BINS, _FIRST_FINE_BIN = 4, 8  # 8 Hz steps from 16 Hz: below that are wind and handling
_N_BEAT_BANDS = 32


def _mel_bands(layout: SpanLayout) -> tuple[Band, ...]:
    return layout.detail.bands


@_view("mean-spectrum", "the spectrum", _mel_bands)
def _mean_spectrum(spans: Spans) -> Floats:
    return centred(spans.band_statistics.mean)


@_view("peak-spectrum", "its loudest moments", _mel_bands)
def _peak_spectrum(spans: Spans) -> Floats:
    """A valve or a slider is heard only now and then."""
    levels = spans.band_statistics
    return levels.peak - mean(levels.usual)[:, None]


def _fine_bands(layout: SpanLayout) -> tuple[Band, ...]:
    bin_hz = layout.rate_hz / layout.lines.length
    edges = np.arange(_FIRST_FINE_BIN, layout.top_hz / bin_hz, _FINE_BINS) - 0.5
    return tuple(pairwise((edges * bin_hz).tolist()))


@_view("fine-spectrum", "its tones", _fine_bands, retired=True)
def _fine_spectrum(spans: Spans) -> Floats:
    n_bands = int(
        spans.layout.top_hz * spans.layout.lines.length / spans.layout.rate_hz - _FIRST_FINE_BIN - 1e-9
    )
    n_bands //= _FINE_BINS
    power = spans.line_spectrum[:, _FIRST_FINE_BIN : _FIRST_FINE_BIN + n_bands * _FINE_BINS]
    power = (spans.by_window(power) * np.exp(spans.swell)[..., None]).mean(axis=1)
    return centred(
        log_power(power.reshape(len(power), n_bands, _FINE_BINS) @ np.ones(_FINE_BINS, np.float32))
    )


@_view("burstiness", "how bursty it is", _mel_bands, retired=True)
def _burstiness(spans: Spans) -> Floats:
    return spans.band_statistics.mean - spans.band_statistics.usual


@_view("crest", "the height of its bursts", _mel_bands)
def _crest(spans: Spans) -> Floats:
    return spans.band_statistics.peak - spans.band_statistics.usual


def _each_beat_band(layout: SpanLayout) -> tuple[Band, ...]:
    return tuple(band for band in layout.envelopes.bands for _ in range(_N_BEAT_BANDS))


@_view("envelope-spectrum", "its modulation", _each_beat_band, retired=True)
def _envelope_spectrum(spans: Spans) -> Floats:
    spectra = spans.envelope_spectra[..., 1:]
    bands = spectra.reshape(*spectra.shape[:2], _N_BEAT_BANDS, -1).mean(axis=-1)
    return np.asarray(np.log(spans.by_window(bands).mean(axis=1)))


@_view("spectral-peaks", "its resonances", _mel_bands)
def _spectral_peaks(spans: Spans) -> Floats:
    """The peak spectrum without its slopes, which a phone's response changes."""
    return above_surroundings(spans.band_statistics.peak, 17)


def _line_bands(layout: SpanLayout) -> tuple[Band, ...]:
    return tuple(pairwise(((speed.line_edges(layout) - 0.5) * layout.line_bin_hz).tolist()))


@_view("line-spectrum", "its tones", _line_bands)
def _line_spectrum(spans: Spans) -> Floats:
    """Each line's height over its surroundings, finely enough to measure a speed by."""
    edges = speed.line_edges(spans.layout)
    logs = log_power(mean(spans.by_window(spans.line_spectrum), -2)[:, : edges[-1]])
    return np.asarray(np.maximum.reduceat(above_surroundings(logs, 41), edges[:-1], axis=1))


def _each_beat_line(layout: SpanLayout) -> tuple[Band, ...]:
    return tuple(band for band in layout.envelopes.bands for _ in speed.beats_hz(layout))


@_view("beat-lines", "its beats", _each_beat_line, lines_hz=speed.beats_hz)
def _beat_lines(spans: Spans) -> Floats:
    """The lines in each band's envelope spectrum: what knocks or swells, and how many times a second."""
    spectra = spans.envelope_spectra.reshape(*spans.swell.shape, *spans.envelope_spectra.shape[1:])
    lines = above_surroundings(np.log(spectra.mean(axis=1)), 21)
    return np.maximum(lines[..., speed.BEAT_BINS], 0).reshape(len(lines), -1)
