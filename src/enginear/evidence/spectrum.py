"""An averaged spectrum with its noise floor, which shows which peaks are significant."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, special

from enginear.arrays import Floats, Integers

FIRST_BIN = 8  # below this, too few cycles fit in a segment and too few bins lie around a line
_CLEAR_DB = 10.0  # the minimum prominence of a line, however long the average
_SUPPORT_DB = 6.0
_WANDER_SHARE = 0.002
_FLOOR_BINS = 20  # either side of a line
_FLOOR_DRAWS = 10  # the number of independent values that those overlapping bins are equal to
_HANN_BINS = 1.5  # the window's noise bandwidth


@dataclass(frozen=True)
class Peak:
    hz: float
    prominence_db: float  # over the floor around it
    level_db: float  # the tone's power, whatever the segment's length


@dataclass(frozen=True, eq=False)
class Spectrum:
    power: Floats  # a steady tone's peak reads its power
    level_db: Floats  # the same
    floor_db: Floats
    bin_hz: float
    n_averages: float

    @property
    def hz(self) -> Floats:
        return np.arange(len(self.level_db)) * self.bin_hz

    @property
    def top_hz(self) -> float:
        return (len(self.level_db) - 1) * self.bin_hz

    def clear_db(self, chance: float = 1e-6) -> float:
        """The prominence that a line needs. A bin of noise reaches it only with the given probability."""
        return max(_CLEAR_DB, _noise_reach_db(self.n_averages, chance))

    @property
    def support_db(self) -> float:
        """The lower prominence that a harmonic or a sideband needs, since its frequency is known."""
        return max(_SUPPORT_DB, _noise_reach_db(self.n_averages, 1e-3))

    def prominences_db(self, hz: Floats) -> Floats:
        """The prominence of the highest point near each frequency, as for `near`.

        It is 0 outside the spectrum.
        """
        index = np.round(hz / self.bin_hz).astype(int)
        is_inside = (index >= FIRST_BIN) & (index < len(self.level_db) - 1)
        return np.where(is_inside, self._widened_db[np.where(is_inside, index, 0)], 0.0)

    @cached_property
    def _widened_db(self) -> Floats:
        prominence_db = self.level_db - self.floor_db
        widened_db = prominence_db.copy()
        for reach in range(1, 2 + int(_WANDER_SHARE * len(widened_db))):
            start = max(reach, round((reach - 1) / _WANDER_SHARE))
            widened_db[start:] = np.maximum(widened_db[start:], prominence_db[start - reach : -reach])
            widened_db[start:-reach] = np.maximum(widened_db[start:-reach], prominence_db[start + reach :])
        return widened_db

    def near(self, hz: float) -> Peak:
        """The highest point within the range that a line of known frequency may wander over."""
        return self.highest(hz, within_hz=self.bin_hz + _WANDER_SHARE * hz)

    def highest(self, hz: float, *, within_hz: float) -> Peak:
        """The highest point near a frequency, whether or not it is a line."""
        last = len(self.level_db) - 2
        low = min(max(1, round((hz - within_hz) / self.bin_hz)), last)
        high = min(max(low, round((hz + within_hz) / self.bin_hz)), last)
        return self._peak(low + int(self.level_db[low : high + 1].argmax()))

    def lowest_db(self, one_hz: float, other_hz: float) -> float:
        low, high = sorted(round(hz / self.bin_hz) for hz in (one_hz, other_hz))
        return float(self.level_db[low : high + 1].min())

    def density_db(self, hz: Floats) -> Floats:
        """The floor's power per hertz."""
        return np.asarray(np.interp(hz, self.hz, self.floor_db) - 10 * math.log10(_HANN_BINS * self.bin_hz))

    @cached_property
    def peaks(self) -> tuple[Peak, ...]:
        """Every clear line, in order of frequency."""
        clear = np.flatnonzero(self.level_db - self.floor_db >= self.clear_db())
        clear = clear[(clear >= FIRST_BIN) & (clear < len(self.level_db) - 3)]
        summits = self.level_db[clear] >= sliding_window_view(self.level_db, 5)[clear - 2].max(axis=1)
        return tuple(map(self._peak, clear[summits].tolist()))

    @cached_property
    def tones(self) -> tuple[Peak, ...]:
        """The peaks, without those that are only on the skirt of another."""
        return tuple(peak for peak in self.peaks if self.highest(peak.hz, within_hz=0.005 * peak.hz) == peak)

    def _peak(self, index: int) -> Peak:
        before, top, after = self.level_db[index - 1 : index + 2].tolist()
        is_summit = top > max(before, after)
        shift = 0.5 * (before - after) / (before - 2 * top + after) if is_summit else 0.0
        # Summed over its width, a line keeps its power when the speed wanders.
        reach = max(2, round(_WANDER_SHARE * index))
        power = sum(self.power[max(0, index - reach) : index + reach + 1].tolist()) / _HANN_BINS
        return Peak((index + shift) * self.bin_hz, top - float(self.floor_db[index]), 10 * math.log10(power))


def multiple_of(hz: float, base_hz: float, *, bin_hz: float) -> int:
    """Which multiple of the base a measured frequency cannot be told from, or 0."""
    order = round(hz / base_hz)
    return order if abs(hz - order * base_hz) <= 0.5 * bin_hz + 0.0015 * hz else 0


@lru_cache(maxsize=64)
def _noise_reach_db(n_averages: float, chance: float) -> float:
    freedom = 2 * n_averages
    over_mean = special.fdtri(freedom, _FLOOR_DRAWS * freedom, 1 - chance)
    median = special.gammaincinv(n_averages, 0.5) / n_averages
    return 10 * math.log10(over_mean / median)


def averaged_spectrum(samples: Floats, rate_hz: float, *, segment_s: float, top_hz: float) -> Spectrum:
    """Welch's method, with Hann segments that overlap by about half and cover all the samples."""
    n_segment = min(len(samples), round(segment_s * rate_hz))
    n_averages = 2 * len(samples) / n_segment - 1
    starts = np.linspace(0, len(samples) - n_segment, math.ceil(n_averages - 0.01)).astype(int)
    window = _hann(n_segment)
    n_fft = fft.next_fast_len(n_segment, real=True)
    n_bins = min(n_fft // 2, int(top_hz * n_fft / rate_hz)) + 1
    # Transformed together, so that they use vector instructions.
    segments = sliding_window_view(samples, n_segment)[starts]
    segments -= segments.mean(axis=1, keepdims=True)
    segments *= window
    power = np.square(np.abs(fft.rfft(segments, n_fft, overwrite_x=True)[:, :n_bins])).sum(axis=0)
    power *= 2 / (len(starts) * float(window.sum()) ** 2)
    power += 1e-11 * power.max() + 1e-30  # rounding errors are not lines
    level_db = (10 * np.log10(power)).astype(np.float64)
    return Spectrum(power, level_db, _floor_db(level_db), rate_hz / n_fft, n_averages)


@lru_cache(maxsize=16)
def _hann(length: int) -> Floats:
    return np.hanning(length).astype(np.float32)


def _floor_db(level_db: Floats) -> Floats:
    """A running median, centred so that a slope is not taken for a line, and wider at high frequencies."""
    centres, groups = _floor_plan(len(level_db))
    single = np.concatenate([level_db, np.zeros(len(level_db) + 2 * _FLOOR_BINS)], dtype=np.float32)
    medians = []
    for starts, padding in groups:
        rows = sliding_window_view(single, padding.shape[1])[starts] + padding
        rows.partition(middle := padding.shape[1] // 2)
        medians.append(rows[:, middle])
    return np.asarray(np.interp(np.arange(len(level_db)), centres, np.concatenate(medians)))


@lru_cache(maxsize=16)
def _floor_plan(n_bins: int) -> tuple[list[int], list[tuple[Integers, Floats]]]:
    """Plan the running median: the centres, and for each group of similar width, the starts and the padding.

    Equal numbers of +inf and -inf do not move a median, so a padded group can be computed in one step.
    """
    centres, stretches = [], []
    centre = FIRST_BIN
    while centre < n_bins:
        reach = min(centre - 1, max(_FLOOR_BINS, round(0.04 * centre)))
        centres.append(centre)
        stretches.append((centre - reach, min(centre + reach + 1, n_bins) - (centre - reach)))
        centre += reach // 3
    groups = []
    for _, group in groupby(stretches, key=lambda stretch: stretch[1].bit_length()):
        starts, widths = np.array(list(group)).T
        places, widths = np.arange(widths.max() | 1), widths[:, None]
        padding = np.where(places < (widths + len(places)) // 2, -np.inf, np.inf)
        groups.append((starts, np.where(places < widths, 0, padding).astype(np.float32)))
    return centres, groups
