"""Harmonic families of the envelope spectra, and their sidebands. Nothing here knows the machine.

Impacts are sharp, so their line repeats at its multiples. Two tones that beat make only one line.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from enginear.arrays import Floats
from enginear.evidence.envelope import Envelope, depth
from enginear.evidence.spectrum import FIRST_BIN, Peak, multiple_of

LEAST_DEPTH = 0.15  # even a healthy bearing is slightly modulated as its balls pass through the load zone
_HARMONICS = np.arange(1, 6)
_FASTEST_HZ = 1500.0
_TRIED_PER_BAND = 12
_VOTING_BANDS = 3
_HIGHEST_MULTIPLE = 60
_FLANKED_HARMONICS = np.arange(1, 4)


@dataclass(frozen=True)
class Sidebands:
    spacing_hz: float
    n_lines: int  # of twelve: two on each side of the first three harmonics
    n_pairs: int  # harmonics that have the first sideband on both sides
    level_db: float  # of the stronger pair, relative to their harmonics


@dataclass(frozen=True, eq=False)
class Family:
    """A line of an envelope with its multiples, in the band that shows them best."""

    envelope: Envelope
    harmonics: dict[int, Peak]  # those that are heard, always with the first
    strength: float  # the prominence of all five in the best few bands, to rank families by
    outlasts_whitening: bool  # true for impacts, and false for evenly spaced tones that beat

    @property
    def peak(self) -> Peak:
        return self.harmonics[1]

    @cached_property
    def hz(self) -> float:
        """The fundamental frequency, which the higher harmonics give more precisely than the first."""
        weights = [order * peak.prominence_db**2 for order, peak in self.harmonics.items()]
        return float(np.average([peak.hz / order for order, peak in self.harmonics.items()], weights=weights))

    @property
    def bin_hz(self) -> float:
        return self.envelope.spectrum.bin_hz

    @property
    def repeats(self) -> int:
        return len(self.harmonics) - 1

    @property
    def depth(self) -> float:
        return depth(self.peak)

    @property
    def whole_depth(self) -> float:
        """The modulation depth of all the harmonics together."""
        return math.hypot(*map(depth, self.harmonics.values()))

    @property
    def is_deep(self) -> bool:
        return self.depth >= LEAST_DEPTH

    @cached_property
    def root(self) -> Peak | None:
        """The slower beat of which this is only a harmonic, if there is one."""
        spectrum = self.envelope.spectrum
        multiples = np.arange(_HIGHEST_MULTIPLE, 1, -1)
        roots_hz = self.hz / multiples
        comb_db = spectrum.prominences_db(np.array([roots_hz, self.hz - roots_hz, self.hz + roots_hz]))
        for multiple in multiples[comb_db.min(axis=0) >= spectrum.support_db].tolist():
            root = spectrum.highest(self.hz / multiple, within_hz=spectrum.bin_hz)
            # A knock's first harmonic is its strongest. A drive's strongest may be its third, at six times
            # its output frequency.
            is_strong = root.level_db > self.peak.level_db - (10 if multiple <= 3 else 3)
            if is_strong and multiple_of(self.hz, root.hz, bin_hz=math.sqrt(multiple) * spectrum.bin_hz / 2):
                return root
        return None

    def sidebands(self, spacing_hz: float) -> Sidebands:
        spectrum = self.envelope.spectrum
        is_heard = self._flanks_db(np.array([spacing_hz]))[0] >= spectrum.support_db
        carriers_hz = [hz for hz in self.hz * _FLANKED_HARMONICS if hz + spacing_hz < spectrum.top_hz]
        carrier, *sides = (
            sum(depth(spectrum.near(hz + side * spacing_hz)) ** 2 for hz in carriers_hz) + 1e-30
            for side in (0, -1, 1, -2, 2)
        )
        return Sidebands(
            spacing_hz,
            n_lines=int(is_heard.sum()),
            n_pairs=int(is_heard[:, :2].all(axis=1).sum()),
            level_db=10 * math.log10(max(sum(sides[:2]), sum(sides[2:])) / (2 * carrier)),
        )

    def best_sidebands(self, low_hz: float, high_hz: float) -> Sidebands | None:
        """The best sidebands with a spacing in this range, if any harmonic has a pair."""
        spectrum = self.envelope.spectrum
        spacings_hz = np.arange(max(low_hz, FIRST_BIN * self.bin_hz), high_hz, self.bin_hz / 2)
        if not len(spacings_hz):
            return None
        flanks_db = self._flanks_db(spacings_hz)
        scores = flanks_db[..., :2].min(axis=2).sum(axis=1) + flanks_db[..., 2:].sum(axis=(1, 2)) / 4
        rough_hz = float(spacings_hz[scores.argmax()])
        pairs = [
            [spectrum.highest(hz + side * rough_hz, within_hz=2 * self.bin_hz) for side in (-1, 1)]
            for hz in self.hz * _FLANKED_HARMONICS
            if hz + rough_hz < spectrum.top_hz
        ]
        spacings = [
            (upper.hz - lower.hz) / 2
            for lower, upper in pairs
            if min(lower.prominence_db, upper.prominence_db) >= spectrum.support_db
        ]
        return self.sidebands(float(np.median(spacings))) if spacings else None

    def _flanks_db(self, spacings_hz: Floats) -> Floats:
        """Has shape (spacings, harmonics, sides), with the two nearer sides first."""
        offsets_hz = spacings_hz[:, None, None] * np.array([-1, 1, -2, 2])
        return self.envelope.spectrum.prominences_db(self.hz * _FLANKED_HARMONICS[:, None] + offsets_hz)


def find_families(envelopes: Sequence[Envelope]) -> tuple[Family, ...]:
    """The strongest first."""
    tried_hz: list[float] = []
    for spectrum in (envelope.spectrum for envelope in envelopes):
        peaks_hz = np.array([peak.hz for peak in spectrum.peaks if peak.hz <= _FASTEST_HZ])
        scores = spectrum.prominences_db(peaks_hz[:, None] * _HARMONICS).sum(axis=1)
        for hz in peaks_hz[np.argsort(-scores)[:_TRIED_PER_BAND]].tolist():
            if all(abs(hz - other_hz) > 0.5 * spectrum.bin_hz for other_hz in tried_hz):
                tried_hz.append(hz)
    return families_at(tried_hz, envelopes)


def families_at(rates_hz: Sequence[float], envelopes: Sequence[Envelope]) -> tuple[Family, ...]:
    """The families at these rates whose first line is clear in some band, strongest first."""
    if not (rates_hz and envelopes):
        return ()
    combs_hz = np.array(rates_hz)[:, None] * _HARMONICS
    combs_db = np.stack([envelope.spectrum.prominences_db(combs_hz) for envelope in envelopes], axis=1)
    families: list[Family] = []
    for hz, comb_db in zip(rates_hz, combs_db, strict=True):
        scores = comb_db.sum(axis=1)
        strength = float(np.sort(scores)[-_VOTING_BANDS:].mean())
        bands = [
            (peak, index)
            for index, envelope in enumerate(envelopes)
            if comb_db[index, 0] >= envelope.spectrum.clear_db()
            and abs((peak := envelope.spectrum.near(hz)).hz - hz) <= envelope.spectrum.bin_hz + 0.002 * hz
        ]
        if bands:
            is_heard = comb_db >= np.array([[envelope.spectrum.support_db] for envelope in envelopes])
            is_series = is_heard.sum(axis=1) > 2
            peak, best = max(bands, key=lambda b: (is_series[b[1]], depth(b[0]) >= LEAST_DEPTH, scores[b[1]]))
            spectrum = envelopes[best].spectrum
            repeats = {n: spectrum.near(n * hz) for n in _HARMONICS[is_heard[best]].tolist() if n > 1}
            outlasts = any(is_heard[index, 0] for index, each in enumerate(envelopes) if each.is_whitened)
            families.append(Family(envelopes[best], {1: peak} | repeats, strength, outlasts))
    distinct: list[Family] = []
    for family in sorted(families, key=lambda family: -family.strength):
        if all(abs(family.hz - other.hz) > family.bin_hz for other in distinct):
            distinct.append(family)
    return tuple(distinct)
