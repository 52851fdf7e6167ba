"""The signs of wear in one recording: a few numbers that can be stored in place of its sound."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from scipy import fft

from enginear.audio.recording import Recording
from enginear.evidence.excerpt import Excerpt
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.parts import Parts
from enginear.evidence.survey import Survey, survey

# The sign of wear for each line, apart from the bearing's lines in the envelope.
_LINE_SIGNS = {
    "1x": "unbalance",
    "2x": "misalignment",
    "2xLF": "supply",
    "pole-pass": "rotor-bars",
    "mesh sidebands": "gear",
    "blade sidebands": "blades",
    "uneven firing": "misfire",
}
_HEALTHY_DEPTH = 0.1  # the lines of a healthy bearing stay below this modulation depth
_BLOCK_S = 0.25
_LOWEST_IMPACT_HZ = 1000.0


@dataclass(frozen=True)
class WearSigns:
    """Each sign in decibels, where more is worse. All but `level` are the same at any gain."""

    levels_db: Mapping[str, float]  # `level`, `impacts`, `bearing`, and lines that could be measured
    # Signs that were not heard, so their level is only the background at that frequency.
    unheard: tuple[str, ...] = ()
    speed_hz: float | None = None  # if it was heard
    has_damaged_bearing: bool = False  # by this recording alone
    is_doubted: bool = False  # the verdict is neither OK nor an alarm

    def standing(self, sign: str) -> tuple[bool, float]:
        """Higher is worse. A sign that is heard outranks any that is not."""
        return sign in self.levels_db and sign not in self.unheard, self.levels_db.get(sign, -math.inf)

    def with_change(self, change: float | None, state: str | None) -> "WearSigns":
        """A copy with a verdict's distance from healthy, unless the verdict gives a harmless cause for it."""
        if not change or (change >= 1 and state != "alarm"):
            return self
        change_db = 20 * math.log10(max(change, 1) if state == "alarm" else change)
        levels_db = {**self.levels_db, "change": round(change_db, 2)}
        return replace(self, levels_db=levels_db, is_doubted=state == "check")

    def as_dict(self) -> dict[str, Any]:
        """JSON data of a few hundred bytes."""
        return {**asdict(self), "unheard": list(self.unheard)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "WearSigns":
        return cls(**{**stored, "unheard": tuple(stored["unheard"])})


def measure_wear(recording: Recording, nameplate: Nameplate | None = None) -> WearSigns:
    """Raises UnreadableSound or UnusableSound. Measure a series again when its nameplate changes.

    It costs as much as `explain`, so a caller that has a Survey should use `signs_of`.
    """
    return reduce(worse, (signs_of(survey(part, nameplate or Nameplate())) for part in Parts(recording)))


def worse(one: WearSigns, other: WearSigns) -> WearSigns:
    """Combine two parts of a recording, taking the worse value of each sign."""
    sources = {
        sign: max((one, other), key=lambda signs: signs.standing(sign))
        for sign in {**one.levels_db, **other.levels_db}
    }
    return WearSigns(
        {sign: signs.levels_db[sign] for sign, signs in sources.items()},
        tuple(sign for sign, signs in sources.items() if sign in signs.unheard),
        one.speed_hz or other.speed_hz,
        one.has_damaged_bearing or other.has_damaged_bearing,
    )


def signs_of(today: Survey) -> WearSigns:
    """The signs of wear from `explanation.measure(...)` or `Explanation.survey`, at little extra cost."""
    series_depth, beat_depth = _bearing_depths(today)
    levels_db = {
        "level": today.excerpt.level_db,
        "impacts": 10 * math.log10(_usual_kurtosis(today.excerpt)),
        "bearing": 20 * math.log10(max(_HEALTHY_DEPTH, series_depth or beat_depth)),
    }
    unheard = [] if series_depth else ["bearing"]
    spectrum = today.spectrum
    # A line is measured against the sound above it. Its share of the whole sound would saturate as it grows.
    for line in () if today.is_speed_guessed else today.lines:
        if today.engine and line.name in ("1x", "2x"):
            continue  # in an engine these are firing orders, which change with the load
        if line.name in _LINE_SIGNS and line.peak and line.present is not None:
            rest_db = spectrum.level_db[spectrum.hz > 1.5 * line.peak.hz]
            if rest := float(np.sum(10 ** (rest_db / 10))):
                levels_db[_LINE_SIGNS[line.name]] = line.peak.level_db - 10 * math.log10(rest)
                unheard += [] if line.present else [_LINE_SIGNS[line.name]]
    if cycle := today.cycle:
        levels_db |= {"knock": cycle.deep.excess_db, "valve-train": cycle.sharp.excess_db}
    speed, suspect = None if today.is_speed_guessed else today.speed, today.suspect
    return WearSigns(
        {sign: round(level_db, 2) for sign, level_db in levels_db.items()},
        tuple(unheard),
        round(speed.hz, 3) if speed and speed.confirmed else None,
        has_damaged_bearing=bool(suspect and suspect.is_marked),
    )


def _bearing_depths(today: Survey) -> tuple[float, float]:
    """The modulation depth of the strongest possible bearing line with harmonics, and that of any.

    A machine's own rhythm has harmonics only on some days. On others, the second value is used.
    """
    is_shaft_known = bool(today.speed and today.speed.confirmed)
    likely = [line.family for line in today.lines if line.family and line.present]
    likely += [each.family for each in today.impacts if each.origin == "bearing"]
    unknown = [each for each in today.impacts if each.origin == "unknown" and not is_shaft_known]
    series = [family for family in likely if family.repeats >= 2]
    series += [each.family for each in unknown if each.family.repeats >= 3 and not each.is_a_tone]
    beats = [*series, *(each.family for each in unknown if each.family.repeats)]
    deepest_series, deepest_beat = (
        max((each.whole_depth for each in kind), default=0.0) for kind in (series, beats)
    )
    return deepest_series, deepest_beat


def _usual_kurtosis(excerpt: Excerpt) -> float:
    """The kurtosis of the high frequencies. It is the median over blocks, so that one bump is ignored."""
    n_block = round(_BLOCK_S * excerpt.rate_hz)
    blocks = excerpt.samples[: len(excerpt.samples) // n_block * n_block].reshape(-1, n_block)
    spectra = fft.rfft(blocks)
    spectra[:, : round(min(_LOWEST_IMPACT_HZ, excerpt.rate_hz / 8) * _BLOCK_S)] = 0
    # The filter rings at both ends of a block.
    squares = fft.irfft(spectra, n_block)[:, n_block // 20 : -n_block // 20].astype(np.float64) ** 2
    kurtoses = np.mean(squares**2, axis=1) / (np.mean(squares, axis=1) ** 2 + 1e-60)
    # A kurtosis below that of noise means a tone, which is not healthier.
    return max(3.0, float(np.median(kurtoses)))
