"""The typical cycle of an engine in a recording: its level at each crank angle.

In a healthy engine every firing sounds the same, even if it clatters like a diesel. A fault in one part is
heard once in each turn, or once in each cycle.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from enginear.arrays import Floats
from enginear.evidence.excerpt import Excerpt
from enginear.features.spectra import frames_of, moving_mean, power_spectra, taper

# The block rings low, when a rod, a piston or the combustion strikes it. Valves are small, and ring high.
# Above these, healthy injectors tick, and a phone's codec cuts holes.
DEEP_HZ, SHARP_HZ = (750.0, 2750.0), (3000.0, 7000.0)
_RATE_HZ, _N_FRAME, _HOP = 16_000, 64, 16
_LEVELS_HZ = _RATE_HZ / _HOP
_STRIKE_FRAMES, _SWELL_FRAMES = 7, 301
_RISE_STEPS = 8  # the smoothing above spreads the start of a strike over about this many
_EMPTY_SHARE = 1e-6  # of the loudest bin: such a bin holds only what a codec or resampler left behind
_USUAL_FIRINGS = (4, 3, 6, 8, 5)  # in a cycle, the commonest first
_CLEARLY_BETTER = 1.15
_LONGEST_CYCLE_S = 0.27  # four strokes at 450 rpm
_LAG_SHARE = 0.03
_SLACK = 0.3  # of the time between two firings: how early or late a strike or a cycle may come
_LEAST_CYCLES = 5
_INTERVAL_S = 3.0
_LEAST_STRIKING_SHARE = 0.02  # of the time: 3 ms in each cycle at idle
_LEAST_INTERVAL_LEAD_DB = 3.0  # over the whole sound. A median of few cycles varies more by chance


@dataclass(frozen=True, eq=False)
class Band:
    """The level of one band through the usual cycle."""

    band_hz: tuple[float, float]
    level_db: (
        Floats  # over its median, at even steps. The loudest strike is in the middle of the first firing
    )
    n_firings: int

    @staticmethod
    def of(band_hz: tuple[float, float], level_db: Floats, n_firings: int) -> "Band":
        """Build a Band from levels that start at any point of the cycle."""
        start = int(level_db.argmax()) - len(level_db) // (2 * n_firings)
        return Band(band_hz, np.roll(level_db, -start) - np.median(level_db), n_firings)

    @property
    def firings(self) -> Floats:
        """Where each step is: 1 at the loudest strike, 2 a firing later, and so on."""
        return np.linspace(0.5, self.n_firings + 0.5, len(self.level_db), endpoint=False)

    @cached_property
    def strikes_db(self) -> Floats:
        """The highest level around each firing."""
        firings = np.arange(1, self.n_firings + 1)[:, None]
        return np.asarray(np.where(abs(self.firings - firings) <= _SLACK, self.level_db, -np.inf).max(axis=1))

    @property
    def clatter_db(self) -> float:
        """How far the typical strike stands out. Up to half of the strikes may be louder."""
        return float(np.sort(self.strikes_db)[(self.n_firings - 1) // 2])

    @property
    def excess_db(self) -> float:
        """How much louder the loudest strike is than the typical one."""
        return float(self.strikes_db[0]) - self.clatter_db

    @property
    def shortfall_db(self) -> float:
        """By how much the weakest strike falls short of the next weakest."""
        return float(np.ptp(np.sort(self.strikes_db)[:2]))

    @property
    def suddenness(self) -> float:
        """The skewness of the level's changes: 0 if it swells and fades alike, more if it jumps and rings."""
        rises_db = self.level_db - np.roll(self.level_db, _RISE_STEPS)
        return float(np.mean(rises_db**3) / (np.mean(rises_db**2) ** 1.5 + 1e-9))

    @property
    def comes_twice(self) -> bool:
        """Whether the loudest strike is there again half a cycle later."""
        n = len(self.level_db)
        opposite_db = np.roll(self.level_db, n // 2 - int(self.level_db.argmax()))[np.r_[-n // 24 : n // 24]]
        return self.n_firings > 2 and bool(opposite_db.max() > self.strikes_db[0] - self.excess_db / 2)


@dataclass(frozen=True, eq=False)
class Cycle:
    duration_s: float
    n_firings: int  # the cylinders, if given; otherwise the number of firings after which the sound repeats
    deep: Band
    sharp: Band
    likeness: float  # the median correlation of one cycle with the typical cycle
    roughness: float  # the usual change of length from one cycle to the next, as a share of it

    @property
    def bands(self) -> dict[str, Band]:
        return {"deep": self.deep, "sharp": self.sharp}

    @property
    def excess_db(self) -> float:
        """The excess of the loudest strike, in the band where it is greater."""
        return max(self.deep.excess_db, self.sharp.excess_db)

    @property
    def shortfall_db(self) -> float:
        """The shortfall of the weakest firing, as far as both bands confirm it."""
        return min(self.deep.shortfall_db, self.sharp.shortfall_db)


def fold_cycles(steady: Excerpt, firing_hz: float, cylinders: int | None) -> Cycle | None:
    """The typical cycle of the whole sound, or of a few seconds in which one strike stands out far more.

    A knock may be heard only at one speed, or while the phone is near it. The result is None if the sound
    is too short, or does not reach the band of the valves.
    """
    if steady.rate_hz < 2.5 * SHARP_HZ[0]:
        return None
    levels_db = _band_levels_db(steady)
    fold = partial(_fold, firing=_LEVELS_HZ / firing_hz, cylinders=cylinders, top_hz=steady.rate_hz / 2)
    whole, n_intervals = fold(levels_db), int(steady.duration_s / _INTERVAL_S)
    if whole is None or n_intervals < 2:
        return whole
    least_db = whole.excess_db + _LEAST_INTERVAL_LEAD_DB
    # Folding is slow, and an interval whose level is seldom this high cannot have such a strike.
    intervals = (
        interval_db
        for interval_db in np.array_split(levels_db, n_intervals, axis=1)
        if (interval_db > least_db).mean(axis=1).max() > _LEAST_STRIKING_SHARE
    )
    worst = max(filter(None, map(fold, intervals)), key=lambda cycle: cycle.excess_db, default=whole)
    return worst if worst.excess_db >= least_db else whole


def _fold(levels_db: Floats, *, firing: float, cylinders: int | None, top_hz: float) -> Cycle | None:
    """`firing` is the number of steps from one firing to the next."""
    n_firings = cylinders or _firings_in_a_cycle(levels_db, firing)
    length, slack = n_firings * firing, max(1, round(_SLACK * firing))
    if levels_db.shape[1] < (_LEAST_CYCLES + 1) * (length + slack):
        return None
    # (n_starts, 2, n_steps): the cycle that would start at each moment.
    candidates = sliding_window_view(levels_db, round(length), axis=1).swapaxes(0, 1)
    usual_db = candidates[np.round(len(candidates) // 2 + length * np.arange(-1, 2)).astype(int)].mean(axis=0)
    for _ in range(2):
        starts = _follow(levels_db, usual_db, length, slack)
        cycles_db = candidates[np.round(starts).astype(int)]
        usual_db = np.median(cycles_db, axis=0)
    return Cycle(
        length / _LEVELS_HZ,
        n_firings,
        Band.of(DEEP_HZ, usual_db[0], n_firings),
        Band.of((SHARP_HZ[0], min(SHARP_HZ[1], top_hz)), usual_db[1], n_firings),
        likeness=float(np.median(_unit(cycles_db) @ _unit(usual_db[None])[0])),
        roughness=float(np.median(np.abs(np.diff(starts, 2)))) / length,
    )


def _band_levels_db(steady: Excerpt) -> Floats:
    """(2, n_steps). Each bin is relative to its usual power, so that no tone dominates a band."""
    samples = soxr.resample(steady.samples, steady.rate_hz, _RATE_HZ, "LQ")
    power = power_spectra(frames_of(np.diff(samples), _N_FRAME, _HOP) * taper("hann", _N_FRAME))
    usual = np.median(power[::5], axis=0)
    hz = np.fft.rfftfreq(_N_FRAME, 1 / _RATE_HZ)
    weights = np.array([(low <= hz) & (hz < high) for low, high in (DEEP_HZ, SHARP_HZ)], np.float32)
    weights /= usual + _EMPTY_SHARE * usual.max() + np.float32(1e-20)
    bands = moving_mean(weights @ power.T, _STRIKE_FRAMES)
    levels_db = 10 * np.log10(bands + 0.05 * np.median(bands, axis=1, keepdims=True) + np.float32(1e-20))
    return np.asarray(levels_db - moving_mean(levels_db, _SWELL_FRAMES))


def _firings_in_a_cycle(levels_db: Floats, firing: float) -> int:
    """After how many firings the levels repeat best."""
    n_fft = fft.next_fast_len(2 * levels_db.shape[1], real=True)
    repeats = fft.irfft((np.abs(fft.rfft(levels_db, n_fft)) ** 2).sum(axis=0), n_fft)
    best, best_repeat = _USUAL_FIRINGS[0], 0.0
    for count in _USUAL_FIRINGS:
        lag = count * firing
        repeat = repeats[round((1 - _LAG_SHARE) * lag) : round((1 + _LAG_SHARE) * lag) + 1].max()
        if lag <= _LONGEST_CYCLE_S * _LEVELS_HZ and repeat > _CLEARLY_BETTER * best_repeat:
            best, best_repeat = count, repeat
    return best


def _follow(levels_db: Floats, usual_db: Floats, length: float, slack: int) -> Floats:
    """The start of each cycle: the times, about a cycle apart, that fit the typical cycle best."""
    fits = np.sum(list(map(np.correlate, levels_db, usual_db - usual_db.mean(axis=1, keepdims=True))), axis=0)
    shortest, n_steps = round(length) - slack, 2 * slack + 1
    # The best total of any sequence that ends at each time, padded with zeros for times before the sound.
    totals, before = np.r_[np.zeros(shortest + n_steps), fits], np.zeros(len(fits), int)
    earlier = sliding_window_view(totals[1:], n_steps)  # a view: the totals about a cycle before each moment
    for first in range(0, len(fits), shortest):
        stop = min(first + shortest, len(fits))
        options = earlier[first:stop]
        totals[first + shortest + n_steps : stop + shortest + n_steps] += options.max(axis=1)
        before[first:stop] = np.arange(first, stop) - shortest - 2 * slack + options.argmax(axis=1)
    starts = [len(fits) - round(length) + int(totals[-round(length) :].argmax())]
    while before[starts[-1]] >= 0:
        starts.append(before[starts[-1]])
    return np.array(starts[::-1], float)


def _unit(cycles_db: Floats) -> Floats:
    rows = (cycles_db - cycles_db.mean(axis=2, keepdims=True)).reshape(len(cycles_db), -1)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))
