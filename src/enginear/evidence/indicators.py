"""Numbers that an engineer can put a limit on."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from enginear.arrays import Floats, Samples
from enginear.errors import BadOption
from enginear.messages import Message

Indicators = dict[str, float]

UNITS = ("g", "m/s2", "Pa")
_M_S2 = {"g": 9.80665, "m/s2": 1.0}
_VELOCITY_BAND_HZ = (10.0, 1000.0)
_REFERENCE_PA = 20e-6
_A_POLES_HZ = (20.599, 107.653, 737.862, 12_194.217)  # IEC 61672-1
_A_WEIGHTED_TOP_HZ = 8000.0  # most machines have little above this, once weighted
_FADE_S = 0.25


@dataclass(frozen=True)
class Calibration:
    """What the samples measure: `scale` of `unit` for each 1.0 in the file."""

    unit: str | None = None
    scale: float = 1.0

    def __post_init__(self) -> None:
        if self.unit is not None and self.unit not in UNITS:
            raise BadOption(Message("bad-unit", unit=self.unit, units=UNITS))
        if not 1e-15 <= self.scale <= 1e15:
            raise BadOption(Message("bad-scale", scale=self.scale))

    @property
    def indicator_names(self) -> tuple[str, ...]:
        calibrated = () if self.unit is None else ("level_dba",) if self.unit == "Pa" else ("velocity_mm_s",)
        return "rms", "peak", "crest_factor", "kurtosis", *calibrated


def measure_indicators(
    samples: Samples, rate_hz: float, calibration: Calibration, notes: list[str]
) -> Indicators:
    """The indicators of non-constant samples, without their mean. Limits on a figure are added to `notes`."""
    deviations = samples.astype(np.float64)
    deviations -= deviations.mean()
    power, peak = deviations @ deviations / len(samples), max(deviations.max(), -deviations.min())
    squares = np.square(deviations)
    indicators = {
        "rms": calibration.scale * math.sqrt(power),
        "peak": calibration.scale * peak,
        "crest_factor": peak / math.sqrt(power),
        "kurtosis": squares @ squares / len(samples) / power**2,
    }
    if calibration.unit:
        hz, powers = _power_spectrum(calibration.scale * deviations, rate_hz)
        if calibration.unit == "Pa":
            top_hz = _A_WEIGHTED_TOP_HZ
            weighted = float(np.sum(powers * (_a_weight(hz) / _a_weight(np.array(1000.0))) ** 2))
            indicators["level_dba"] = 10 * math.log10(max(weighted, 1e-60) / _REFERENCE_PA**2)
        else:
            low_hz, top_hz = _VELOCITY_BAND_HZ
            band = (hz >= low_hz) & (hz <= top_hz)
            integrated = math.sqrt(np.sum(powers[band] / (2 * np.pi * hz[band]) ** 2))
            indicators["velocity_mm_s"] = 1000 * _M_S2[calibration.unit] * integrated
        if rate_hz / 2 < top_hz:
            notes.append(Message("band-cut-short", reached_hz=rate_hz / 2, wanted_hz=top_hz))
    return {name: float(f"{value:.5g}") for name, value in indicators.items()}


def _power_spectrum(values: Floats, rate_hz: float) -> tuple[Floats, Floats]:
    """The power spectrum, whose bins sum to the mean square. The ends are faded to prevent leakage."""
    edge = np.minimum(np.arange(len(values)), np.arange(len(values))[::-1]) / (_FADE_S * rate_hz)
    window = np.sin(np.pi / 2 * np.minimum(edge, 1)) ** 2
    n_fft = fft.next_fast_len(len(values), real=True)
    powers = 2 * np.abs(fft.rfft(values * window, n_fft)) ** 2 / (n_fft * np.sum(window**2))
    return fft.rfftfreq(n_fft, 1 / rate_hz), powers


def _a_weight(hz: Floats) -> Floats:
    first, second, third, fourth = (hz**2 + pole_hz**2 for pole_hz in _A_POLES_HZ)
    return np.asarray(hz**4 / (first * np.sqrt(second * third) * fourth))
