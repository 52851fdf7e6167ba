"""The default recipe's views. None depends on the level.

Nearly every number is a logarithm, so that a relative change is the same on any machine.
"""

from itertools import pairwise

import numpy as np

from enginear.arrays import Floats, centred, deviation, mean
from enginear.features import event_shape, speech
from enginear.features.spans import BEATS_HZ, TINY, SpanLayout, Spans
from enginear.features.spectra import above_surroundings, log_power, moving_mean
from enginear.features.view import Band, Views

SPAN_VIEWS = Views[SpanLayout, Spans]()
_view = SPAN_VIEWS.add
_BAND_GAPS = 2, 5  # an impact moves distant bands together; noise does not


def _merged(bands: tuple[Band, ...], count: int) -> tuple[Band, ...]:
    size = len(bands) // count
    return tuple((bands[i][0], bands[i + size - 1][1]) for i in range(0, len(bands), size))


@_view("balance", "spectral balance", lambda at: at.colour.bands, more_of="sound")
def _balance(spans: Spans) -> Floats:
    return centred(spans.quiet_levels)


@_view("unsteadiness", "unsteadiness", lambda at: _merged(at.colour.bands, 16))
def _unsteadiness(spans: Spans) -> Floats:
    variation = np.log(deviation(spans.colour_logs, -2) + TINY)
    return mean(variation.reshape(len(variation), -1, 4))


@_view("speech", "speech", lambda _: (speech.BAND_HZ,))
def _speech(spans: Spans) -> Floats:
    return np.log1p(speech.voicing(spans.colour_spectra, spans.layout.rate_hz / spans.layout.colour.length))


@_view("tones", "tones", lambda at: at.lines.bands, lines_hz=lambda at: at.lines.corners_hz[1:-1])
def _tones(spans: Spans) -> Floats:
    return spans.tones


@_view("tonality", "tonality", lambda at: tuple(pairwise(at.tonal_edges_hz.tolist())) * 2)
def _tonality(spans: Spans) -> Floats:
    layout = spans.layout
    edges = (layout.tonal_edges_hz * layout.lines.length / layout.rate_hz).astype(np.intp)
    relief = above_surroundings(log_power(spans.line_spectrum), 61)[:, : edges[-1]]
    counts = np.maximum(edges[1:] - edges[:-1], 1).astype(np.float32)
    level, square = (np.add.reduceat(values, edges[:-1], axis=1) / counts for values in (relief, relief**2))
    spread = np.sqrt(np.maximum(square - level**2, 0.01))
    peak = np.maximum(np.maximum.reduceat(relief, edges[:-1], axis=1), 0.5)
    return np.hstack([np.log(spread), np.log(peak)])


def _each_beat_rate(layout: SpanLayout) -> tuple[Band, ...]:
    return tuple(band for band in layout.envelopes.bands for _ in BEATS_HZ[2:])


@_view("modulation", "modulation", _each_beat_rate)
def _modulation(spans: Spans) -> Floats:
    return np.log(spans.layout.beat_bank(spans.envelope_spectra))


@_view("beating", "regular beating", lambda at: at.envelopes.bands * 2)
def _beating(spans: Spans) -> Floats:
    relief = above_surroundings(np.log(spans.envelope_spectra[..., 3:-10]), 21)
    return np.hstack([np.log(deviation(relief) + TINY), np.log(np.abs(relief.max(axis=-1)) + TINY)])


@_view("rhythm", "rhythm", lambda at: at.envelopes.bands)
def _rhythm(spans: Spans) -> Floats:
    """How exactly each envelope repeats, at any rate. A damaged race is regular, and a loose ball is not.

    The spectrum is flattened first, so that slow changes of level do not look like a rhythm.
    """
    flattened = spans.envelope_spectra / (moving_mean(spans.envelope_spectra, 31) + TINY)
    correlation = np.fft.irfft(flattened.astype(np.complex64))
    peak = correlation[..., 6 : correlation.shape[-1] // 4].max(axis=-1) / correlation[..., 0]
    return np.asarray(np.log(np.maximum(peak, 0.05)))


@_view("impacts", "impacts", lambda at: at.knocks.bands * 3)
def _impacts(spans: Spans) -> Floats:
    ordered, last = np.sort(spans.knock_logs, axis=-1), spans.knock_logs.shape[-1] - 1
    low, median, high, highest = (ordered[..., round(share * last)] for share in (0.05, 0.5, 0.95, 0.99))
    return np.log(np.hstack([median - low, high - median, highest - median]) + TINY)


@_view("roughness", "roughness", lambda at: at.knocks.bands)
def _roughness(spans: Spans) -> Floats:
    return np.asarray(np.log(deviation(np.diff(spans.knock_logs)) + TINY))


def _band_pairs(layout: SpanLayout) -> tuple[Band, ...]:
    bands = layout.knocks.bands
    return tuple((a[0], b[1]) for gap in _BAND_GAPS for a, b in zip(bands, bands[gap:], strict=False))


@_view("knocking", "broadband knocking", _band_pairs)
def _knocking(spans: Spans) -> Floats:
    swings = centred(spans.knock_logs)
    unit = swings / (np.sqrt(np.vecdot(swings, swings))[..., None] + TINY)
    return np.concatenate([np.vecdot(unit[:, gap:], unit[:, :-gap]) for gap in _BAND_GAPS], axis=1)


# An event's few views get extra weight against the hundreds of columns above, because they tell events apart.
@_view("swell", "swell", lambda at: ((0.0, at.top_hz),), weight=10, events_only=True)
def _swell(spans: Spans) -> Floats:
    return spans.swell


def _glide_ranges(layout: SpanLayout) -> tuple[Band, ...]:
    lines = layout.lines.bands
    starts = event_shape.glide_starts(len(lines))
    return tuple((lines[a][0], lines[b - 1][1]) for a, b in pairwise([*starts, len(lines)]))


@_view("glide", "glide of the tones", _glide_ranges, weight=10, events_only=True)
def _glide(spans: Spans) -> Floats:
    return np.repeat(event_shape.glides(spans.by_window(spans.tones)), spans.swell.shape[1], axis=0)


def _contour_ranges(layout: SpanLayout) -> tuple[Band, ...]:
    return _merged(layout.colour.bands, event_shape.N_BANDS) * event_shape.N_SHAPES


@_view("contour", "rise and fall", _contour_ranges, weight=5, events_only=True)
def _contour(spans: Spans) -> Floats:
    levels = spans.by_window(spans.quiet_levels) + spans.swell[..., None]
    return np.repeat(event_shape.contours(levels), spans.swell.shape[1], axis=0)
