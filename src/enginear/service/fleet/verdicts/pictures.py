"""Curves of a recording beside its baseline, thinned to what a phone can draw."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from enginear.arrays import Floats
from enginear.evidence.cycle import Cycle
from enginear.evidence.envelope import Envelope
from enginear.evidence.explanation import Explanation
from enginear.evidence.families import Family
from enginear.evidence.spectrum import FIRST_BIN, Spectrum
from enginear.messages import Message, in_app_words, term

N_POINTS = 600
_LOWEST_HZ = 10.0
_BEATS_HZ = 400.0  # three harmonics of most bearings' lines


@dataclass(frozen=True)
class Marker:
    name: str
    hz: float


@dataclass(frozen=True)
class Picture:
    """A spectrum is in dB, at the recording's gain. An envelope is a depth of modulation, in percent.

    A level runs over time, and is a multiple of its own median.
    A cycle is an engine's, in dB over its median.
    """

    kind: Literal["spectrum", "envelope", "level", "cycle"]
    band_hz: tuple[float, float] | None  # the band that is shown, or for a spectrum the band to mark
    hz: list[float] | None
    recording: list[float]
    baseline: list[float] | None
    markers: list[Marker]  # the lines that are present
    seconds: list[float] | None = None  # of a level, in place of `hz`
    firings: list[float] | None = None  # of a cycle, in place of `hz`
    caption: str | None = None  # only where it shows the verdict's difference
    baseline_recording_id: str | None = None  # set together with `caption`


def pictures(explained: Explanation) -> list[Picture]:
    """The pictures, with the most informative first."""
    today = explained.survey
    if today.cycle:
        both = [_cycle(explained, today.cycle), _spectrum(explained)]
        return both[::-1] if explained.findings and explained.findings[0].code == "belt" else both
    families = [line.family for line in explained.lines if line.present and line.envelope and line.family]
    families += [impacts.family for impacts in (today.suspect, today.beat) if impacts]
    if not families:
        return [_spectrum(explained)]
    both = [_envelope(explained, families[0]), _spectrum(explained)]
    is_of_bearing = any(line.present and line.envelope for line in explained.lines) or today.suspect
    return both if is_of_bearing else both[::-1]


def _spectrum(explained: Explanation) -> Picture:
    today, comparison = explained.survey, explained.comparison
    top_hz = min(today.spectrum.top_hz, (comparison.baseline if comparison else today).spectrum.top_hz)
    hz = np.geomspace(max(_LOWEST_HZ, FIRST_BIN * today.spectrum.bin_hz), top_hz, N_POINTS)
    level_db = today.excerpt.level_db
    before = None
    if comparison:
        before = listed(thinned(comparison.baseline.spectrum, hz) + level_db + comparison.offset_db)
    now = listed(thinned(today.spectrum, hz) + level_db)
    return Picture("spectrum", None, listed(hz), now, before, _markers(explained, in_envelope=False))


def _cycle(explained: Explanation, cycle: Cycle) -> Picture:
    """The picture of an engine's cycle, in the band where the strikes stand out most."""
    name, band = max(cycle.bands.items(), key=lambda named: named[1].excess_db + named[1].clatter_db / 2)
    before = None
    if explained.comparison and (earlier := explained.comparison.baseline.cycle):
        healthy = earlier.bands[name]
        before = listed(np.interp(band.firings, healthy.firings, healthy.level_db, period=healthy.n_firings))
    return Picture(
        "cycle", band.band_hz, None, listed(band.level_db), before, [], firings=listed(band.firings)
    )


def _envelope(explained: Explanation, family: Family) -> Picture:
    def percent(one: Envelope) -> list[float]:
        return listed(100 * np.sqrt(2 * 10 ** (thinned(one.spectrum, hz) / 10)))

    envelope = family.envelope
    markers = _markers(explained, in_envelope=True) or [
        Marker(in_app_words(Message("impacts-marker")), round(family.hz, 2))
    ]
    top_hz = min(max([_BEATS_HZ, *(2.3 * marker.hz for marker in markers)]), envelope.spectrum.top_hz)
    hz = np.linspace(FIRST_BIN * envelope.spectrum.bin_hz, top_hz, N_POINTS)
    earlier = explained.comparison.baseline.envelope_like(envelope) if explained.comparison else None
    before = percent(earlier) if earlier else None
    return Picture("envelope", envelope.band_hz, listed(hz), percent(envelope), before, markers)


def _markers(explained: Explanation, *, in_envelope: bool) -> list[Marker]:
    lines = (line for line in explained.lines if line.present and bool(line.band_hz) == in_envelope)
    markers = [Marker(term(line.name), round(line.peak.hz, 2)) for line in lines if line.peak]
    engine, is_heard = explained.survey.engine, any(finding.code == "belt" for finding in explained.findings)
    if engine and engine.squeal and is_heard and not in_envelope:
        markers.append(Marker(in_app_words(Message("belt")), round(engine.squeal.hz)))
    return markers


def thinned(spectrum: Spectrum, hz: Floats) -> Floats:
    """The highest bin of each step, so that no tone falls between the points."""
    bins = np.minimum(np.round(hz / spectrum.bin_hz).astype(int), len(spectrum.level_db) - 1)
    return np.maximum.reduceat(spectrum.level_db[: bins[-1] + 1], bins)


def listed(values: Floats) -> list[float]:
    return [round(value, 2) for value in values.tolist()]
