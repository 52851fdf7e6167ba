"""Follow a speed that wanders or sweeps, with no tachometer, and resample the sound as if it were steady."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from enginear.arrays import Flags, Floats, Samples
from enginear.features.log_axis import LogAxis, correlations
from enginear.features.spectra import moving_median, power_spectra, taper

_LEAST_SWEEP = 0.1  # past this, resonances and the load have changed too
_LEAST_FOLLOWED = 0.004  # less than this widens no line that matters
_FRAME_S, _LEAST_FRAMES = 0.5, 5
_RATE_HZ, _BAND_HZ = 4000, (16.0, 1600.0)
_N_FRAME, _PADDING = round(_FRAME_S * _RATE_HZ), 4
_STEP = 0.001  # of the logarithmic axis
_MOST_SLIDE = 200  # the most steps that the speed may move from one frame to the next
_N_SLID = 5760  # steps: the band, and room to slide by a factor of three
_FLOOR_BINS, _FLOOR_STEP = 41, 8
_NOISE_DB, _FULL_VOTE_DB = 6.0, 25.0
_LEAST_LIKENESS = 0.2  # frames of noise reach about half of this at their best shift
_LEAST_GAIN = 1.05
_OVERSAMPLING = 4  # so that linear interpolation does not attenuate the treble


@dataclass(frozen=True, eq=False)
class Drift:
    """How the speed moves within one recording."""

    ratios: Floats  # of the speed in each frame to its mean

    @property
    def span(self) -> float:
        """The range from the slowest to the fastest speed, as a share of the mean."""
        return float(np.ptp(self.ratios))

    @property
    def is_a_sweep(self) -> bool:
        return self.span > _LEAST_SWEEP


def follow_speed(samples: Samples, rate_hz: float) -> tuple[Samples, Drift | None]:
    """The sound at even steps of the shaft's angle, as if at its mean speed, and how the speed moved.

    If the speed is steady, or nothing in the sound shows it, these are the same samples and None.
    """
    if (drift := _measure(samples, rate_hz)) is None:
        return samples, None
    steady = _steadied(samples, rate_hz, drift)
    # A sweep blurs the tones in each frame, so the remaining drift can be measured only now.
    if drift.is_a_sweep and (rest := _measure(steady, rate_hz)) and not rest.is_a_sweep:
        steady = _steadied(steady, rate_hz, rest)
    return steady, drift


def _measure(samples: Samples, rate_hz: float) -> Drift | None:
    if len(samples) < _LEAST_FRAMES * _FRAME_S * rate_hz:
        return None
    # Impacts show the speed too, where there are no tones.
    envelope = np.abs(np.diff(samples, prepend=samples[:1]))
    frames = np.stack([_salience(soxr.resample(x, rate_hz, _RATE_HZ, "LQ")) for x in (samples, envelope)], 1)
    frames /= np.linalg.norm(frames, axis=(1, 2), keepdims=True) + np.float32(1e-9)

    spectra = fft.rfft(frames)
    slides = np.r_[0, np.cumsum(_best_slides(spectra[1:], spectra[:-1], reach=_MOST_SLIDE))]
    # Errors add up from frame to frame, so each frame is then aligned with all the others.
    for _ in range(2):
        aligned = fft.rfft(_slid(frames, slides))
        slides += (moves := _best_slides(aligned, aligned.sum(axis=0) - aligned, reach=_MOST_SLIDE // 4))
        if not moves.any():
            break
    # A shaft has inertia, so one frame that is far from both of its neighbours is an error.
    slides = np.median(sliding_window_view(np.pad(slides, 1, "reflect", reflect_type="odd"), 3), axis=1)
    ratios = np.exp(_STEP * slides)
    drift = Drift(ratios / ratios.mean())
    if drift.span < _LEAST_FOLLOWED:
        return None
    # The larger the drift, the more the alignment must improve the similarity of the frames.
    least = max(_LEAST_LIKENESS, (_LEAST_GAIN + min(drift.span, 0.2)) * _likeness(frames))
    return drift if _likeness(_slid(frames, slides)) >= least else None


def _steadied(samples: Samples, rate_hz: float, drift: Drift) -> Samples:
    # The speed goes on changing in the half frames at both ends.
    ratios = np.pad(drift.ratios, 1, "reflect", reflect_type="odd")
    knots = np.linspace(0, len(samples) - 1, 100 * len(ratios))
    speeds = np.interp(knots, (np.arange(len(ratios)) - 0.5) * _FRAME_S * rate_hz, ratios)
    angles = np.r_[0, np.cumsum((speeds[1:] + speeds[:-1]) / 2)]
    places = np.interp(np.arange(len(samples)), angles * knots[-1] / angles[-1], _OVERSAMPLING * knots)
    fine = soxr.resample(samples, 1, _OVERSAMPLING, "LQ")
    before = places.astype(np.intp)
    lower, upper = fine.take(before, mode="clip"), fine[1:].take(before, mode="clip")
    return np.asarray(lower + (places - before).astype(np.float32) * (upper - lower))


def _salience(samples: Samples) -> Floats:
    """For each frame, how far its tones stand out, along a logarithmic axis with room to slide."""
    frames = samples[: len(samples) // _N_FRAME * _N_FRAME].reshape(-1, _N_FRAME)
    frames = (frames - frames.mean(axis=1, keepdims=True)) * taper("hann", _N_FRAME)
    power = power_spectra(frames, _PADDING * _N_FRAME)
    level_db = 10 * np.log10(power + 1e-8 * power.max() + 1e-30)
    floor_db = moving_median(level_db[:, ::_PADDING], _FLOOR_BINS // 2, step=_FLOOR_STEP)

    levels, floors, is_mains = _axes()
    above_db = levels.stretch(level_db) - floors.stretch(floor_db)
    # A low tone covers more of this axis than a high one, and would otherwise outvote it.
    salience = np.clip(above_db - _NOISE_DB, 0, _FULL_VOTE_DB) * (levels.hz**0.25).astype(np.float32)
    # Mains hum does not move, and would make the speed look steady.
    at_mains = salience[:, is_mains]
    salience[:, is_mains] = np.maximum(at_mains - np.sort(at_mains, axis=0)[len(at_mains) // 4], 0)
    return np.pad(salience, ((0, 0), (0, _N_SLID - salience.shape[1])))


@cache
def _axes() -> tuple[LogAxis, LogAxis, Flags]:
    """The axis of a frame's levels, the axis of its floor, and the steps that may hold mains hum."""
    bins_hz = np.maximum(np.fft.rfftfreq(_PADDING * _N_FRAME, 1 / _RATE_HZ), 1e-3)
    levels, floors = (LogAxis.of(bins_hz[::n], _STEP, _BAND_HZ) for n in (1, _PADDING * _FLOOR_STEP))
    hz = levels.hz
    off_mains_hz = np.minimum(abs((hz + 25) % 50 - 25), abs((hz + 30) % 60 - 30))
    return levels, floors, (off_mains_hz < 2 / _FRAME_S) & (hz < 750)


def _best_slides(spectra: Floats, references: Floats, *, reach: int) -> Floats:
    """By how many steps each frame lies above its reference, given the transforms of both."""
    fits = correlations((spectra * references.conj()).sum(axis=1), _N_SLID, reach)
    return np.where(fits.any(axis=1), fits.argmax(axis=1) - reach, 0.0)


def _slid(frames: Floats, slides: Floats) -> Floats:
    return np.array([np.roll(frame, -round(slide), -1) for frame, slide in zip(frames, slides, strict=True)])


def _likeness(frames: Floats) -> float:
    """The mean correlation of two different frames."""
    rows = frames.reshape(len(frames), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + np.float32(1e-9)
    total = rows.sum(axis=0)
    return float((total @ total - np.vdot(rows, rows)) / math.perm(len(rows), 2))
