"""Choose recordings for a baseline: steady, without speech, and spread over time and operating modes."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from enginear.arrays import Floats, Samples
from enginear.diagnosis.analyser import Analyser, WindowResult
from enginear.features.feature_set import FeatureSet, summarise
from enginear.method import METHOD
from enginear.recipe import DEFAULT
from enginear.sensor.protocol import QUIET_DB
from enginear.sensor.recent import CLIP_S

_N_WINDOWS = round(CLIP_S / DEFAULT.sound.window_s)
_STEADY_DB = 3.0  # the allowed level range of a recording's windows; more means a start, a stop or a door
_OTHER_MODE_DB = 3.0  # spectra that differ by more, as RMS over the bands, are of different modes
_BAND_EDGES_HZ = np.geomspace(40, DEFAULT.sound.top_hz, 24)
_MOST_MODES = 8
_FIRST_WAIT_S, _LONGEST_WAIT_S = 15.0, 4 * 3600.0
_VOICING_WINDOWS, _QUIET_WINDOWS = 150, 1800


@dataclass
class _Mode:
    """One operating mode of the machine, or a stop. After each recording of it, the wait doubles."""

    bands_db: Floats
    level_db: float
    due_s: float = 0.0
    wait_s: float = _FIRST_WAIT_S


class Gatherer:
    def __init__(self, rate_hz: float) -> None:
        self._features = FeatureSet.for_training(DEFAULT)
        self._analyser = Analyser(self._features, rate_hz)
        self._run: deque[tuple[WindowResult, Floats]] = deque(maxlen=_N_WINDOWS)
        self._voicings: deque[float] = deque(maxlen=_VOICING_WINDOWS)
        self._modes: list[_Mode] = []
        self._quiet_db: deque[float] = deque(maxlen=_QUIET_WINDOWS)

    @property
    def quiet_db(self) -> float | None:
        """The level of quiet periods. It is reported because room noise is seldom steady enough to record."""
        return round(float(np.median(self._quiet_db)), 2) if len(self._quiet_db) >= 2 * _N_WINDOWS else None

    def feed(self, samples: Samples, *, is_gathering: bool) -> list[tuple[WindowResult, bool]]:
        """The windows that these samples complete, each with whether a suitable recording ends there."""
        analysis, found = self._analyser.feed(samples), []
        usable = zip(analysis.samples, analysis.sequences, strict=True)
        for window in analysis.windows:
            loudest_db = max((mode.level_db for mode in self._modes), default=-math.inf)
            if window.flaw is None and (level_db := 10 * math.log10(window.power)) <= loudest_db - QUIET_DB:
                self._quiet_db.append(level_db)
            if window.flaw is None and not self._is_talk((heard := next(usable))[1]):
                self._run.append((window, _bands_db(heard[0])))
            else:
                self._run.clear()
            found.append((window, is_gathering and self._is_wanted()))
        return found

    def _is_talk(self, sequence: Floats) -> bool:
        """Detect speech without a model, by comparing the voicing with that of the calmer windows."""
        self._voicings.append(voicing := float(self._features.voicing(summarise([sequence]))[0]))
        own = METHOD.voicing_margin * float(np.quantile(self._voicings, 0.1))
        is_known = len(self._voicings) == _VOICING_WINDOWS  # so long a time includes pauses in any speech
        return voicing > METHOD.noise_voicing + min(max(own * is_known - METHOD.noise_voicing, 0), 1)

    def _is_wanted(self) -> bool:
        levels_db = [10 * np.log10(window.power) for window, _ in self._run]
        if len(levels_db) < _N_WINDOWS or np.ptp(levels_db) > _STEADY_DB:
            return False
        bands_db, now_s = np.median([bands for _, bands in self._run], axis=0), self._run[-1][0].end_s
        distances = [np.sqrt(np.mean((bands_db - mode.bands_db) ** 2)) for mode in self._modes]
        if min(distances, default=np.inf) > _OTHER_MODE_DB and len(self._modes) < _MOST_MODES:
            self._modes.append(mode := _Mode(bands_db, float(np.median(levels_db))))
        else:
            mode = self._modes[int(np.argmin(distances))]
        if now_s < mode.due_s:
            return False
        mode.due_s, mode.wait_s = now_s + mode.wait_s, min(2 * mode.wait_s, _LONGEST_WAIT_S)
        self._run.clear()
        return True


def _bands_db(samples: Samples) -> Floats:
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    edges = np.round(_BAND_EDGES_HZ * len(samples) / DEFAULT.sound.rate_hz).astype(int)
    return np.asarray(10 * np.log10(np.add.reduceat(power, edges)[:-1] / len(samples) ** 2 + 1e-20))
