"""A part of a recording that is examined as a whole, and checked for flaws."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, groupby

import numpy as np
import soxr

from enginear.arrays import Samples
from enginear.audio.quality import (
    RECORDER_FLAWS,
    USABLE_BAND,
    Flaw,
    at_limits,
    left_out_note,
    level_flaw,
    spoiling_flaw,
)
from enginear.audio.suppression import SuppressionFinder
from enginear.audio.windows import Window, WindowCutter
from enginear.errors import UnusableSound
from enginear.evidence.indicators import Calibration, Indicators, measure_indicators
from enginear.messages import Message

LONGEST_S = 30.0
_SHORTEST_S = 1.0
_WINDOW_S = 2.0  # the sound that is left out for one flaw of the recorder
_LOWEST_RATE_HZ, _HIGHEST_RATE_HZ = 200.0, 48_000.0
_NOTED_CLIPPING = 0.015  # clipping adds false harmonics long before it is unusable; a pure tone reaches 1.3%


@dataclass(frozen=True, eq=False)
class Excerpt:
    name: str
    samples: Samples  # zero mean and unit RMS
    rate_hz: float
    level_db: float  # as recorded, re full scale
    indicators: Indicators
    unit: str | None  # of its RMS and peak
    notes: tuple[str, ...]
    span_s: tuple[float, float]  # in the recording, with any flawed sound that was left out

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz


def examine(samples: Samples, rate_hz: float, name: str, calibration: Calibration, start_s: float) -> Excerpt:
    """Raises UnusableSound where no line could be trusted."""
    notes: list[str] = []
    span_s = start_s, start_s + len(samples) / rate_hz
    if rate_hz < _LOWEST_RATE_HZ:
        raise UnusableSound(Message("rate-too-low-for-lines", name=name, rate_hz=rate_hz))
    if len(samples) < _SHORTEST_S * rate_hz:
        raise UnusableSound(
            Message("too-short-for-lines", name=name, duration_s=len(samples) / rate_hz, needed_s=_SHORTEST_S)
        )
    if level_flaw(samples) == "silent":
        raise UnusableSound(Message("too-quiet-for-lines", name=name))

    samples = _unspoilt(samples, rate_hz, name, notes)
    if (share := float(at_limits(samples).mean())) > _NOTED_CLIPPING:
        notes.append(Message("partly-clipped", share=share, name=name))
    indicators = measure_indicators(samples, rate_hz, calibration, notes)
    rms = indicators["rms"] / calibration.scale
    samples = (samples - np.float32(samples.mean(dtype=np.float64))) / np.float32(rms)
    if rate_hz > _HIGHEST_RATE_HZ:
        samples, rate_hz = soxr.resample(samples, rate_hz, _HIGHEST_RATE_HZ), _HIGHEST_RATE_HZ
    level_db = 20 * math.log10(rms)
    return Excerpt(name, samples, rate_hz, level_db, indicators, calibration.unit, tuple(notes), span_s)


def _unspoilt(samples: Samples, rate_hz: float, name: str, notes: list[str]) -> Samples:
    """The longest interval without gaps or noise suppression. Regular gaps would look like bearing lines."""
    windows = list(chain.from_iterable(WindowCutter(rate_hz, window_s=_WINDOW_S).cut_all([samples])))
    suppression = SuppressionFinder(rate_hz, top_hz=USABLE_BAND * rate_hz)
    flaws: dict[float, Flaw | None] = {}
    seconds: dict[Flaw | None, float] = defaultdict(float)
    for w in windows:
        flaws[w.start_s] = (
            "gaps" if w.has_gaps else "suppressed" if suppression.is_suppressed(w.samples) else None
        )
        seconds[flaws[w.start_s]] += w.end_s - w.start_s if w.sound_s else 0
    if flaw := spoiling_flaw(seconds):
        raise UnusableSound(Message("about", name=name, message=Message(flaw)))
    if not (flaw := next((flaw for flaw in RECORDER_FLAWS if seconds[flaw]), None)):
        return samples
    runs = [list(run) for spoilt, run in groupby(windows, lambda w: flaws[w.start_s]) if not spoilt]
    run: list[Window] = max(runs, key=lambda run: sum(w.sound_s for w in run))
    kept = samples[round(run[0].start_s * rate_hz) : round(run[-1].end_s * rate_hz)]
    notes.append(left_out_note(flaw, (len(samples) - len(kept)) / rate_hz))
    return kept
