"""Real recordings as a later visit would hear them. The room, the phone and the speed are SIMULATED.

The room is a box with mirror sources, and so not the random echo of the product's own training copies.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray
from scipy.signal import fftconvolve

Sound = NDArray[np.float64]

CHANGES = ("same", "spot", "speed", "phone", "neighbour", "all")
ROOM_M, MACHINE_M, STICKER_M = (9.0, 7.0, 4.0), (4.0, 3.0, 0.6), (4.3, 3.1, 0.9)
HAND_M, SPOT_M, SECOND_TAKE_M = 0.02, 0.15, 0.10  # how far the phone strays, moves, and is moved on purpose


@dataclass(frozen=True)
class Visit:
    offset_m: tuple[float, ...] = (0.0, 0.0, 0.0)
    speed: float = 1.0
    phone: int = 0  # the seed of its response
    neighbour: Path | None = None
    neighbour_db: float = -12.0

    def moved(self, rng: np.random.Generator) -> "Visit":
        return replace(self, offset_m=tuple(self.offset_m + _step(SECOND_TAKE_M, rng)))


def changed(change: str, neighbours: list[Path], rng: np.random.Generator) -> Visit:
    """A visit that differs from the first in one way, or in all."""
    changes = {
        "spot": {"offset_m": tuple(_step(SPOT_M, rng))},
        "speed": {"speed": 1 + rng.choice([-1, 1]) * rng.uniform(0.01, 0.03)},
        "phone": {"phone": int(rng.integers(1, 2**31))},
        "neighbour": {"neighbour": neighbours[rng.integers(len(neighbours))]},
    }
    if change == "loud-neighbour":
        return Visit(**changes["neighbour"], neighbour_db=0.0)
    chosen = changes.values() if change == "all" else [changes.get(change, {})]
    return replace(Visit(), **{key: value for fields in chosen for key, value in fields.items()})


def heard(sound: Sound, rate_hz: int, visit: Visit, rng: np.random.Generator) -> Sound:
    sound = soxr.resample(sound - sound.mean(), rate_hz * visit.speed, rate_hz)
    response = _room_response(np.add(STICKER_M, visit.offset_m) + _step(HAND_M, rng), rate_hz)
    sound = fftconvolve(np.r_[sound[len(response) : 0 : -1], sound], response, mode="valid")
    if visit.neighbour:
        other = np.resize(soxr.resample(*soundfile.read(visit.neighbour), rate_hz), len(sound))
        sound = sound + other * sound.std() / other.std() * 10 ** (visit.neighbour_db / 20)
    return 0.05 * _through_phone(sound, rate_hz, visit.phone)


def _step(length_m: float, rng: np.random.Generator) -> Sound:
    direction = rng.normal(size=3)
    return length_m * direction / np.linalg.norm(direction)


def _room_response(spot_m: Sound, rate_hz: int) -> Sound:
    import pyroomacoustics  # only later visits need it

    room = pyroomacoustics.ShoeBox(ROOM_M, fs=rate_hz, materials=pyroomacoustics.Material(0.25), max_order=12)
    room.add_source(MACHINE_M)
    room.add_microphone(spot_m)
    room.compute_rir()
    return room.rir[0][0]


def _through_phone(sound: Sound, rate_hz: int, phone: int) -> Sound:
    rng = np.random.default_rng(phone)
    hertz = np.maximum(np.fft.rfftfreq(len(sound), 1 / rate_hz), 1e-3)
    ripple_db = np.interp(np.log(hertz), np.log(np.geomspace(100, 16000, 8)), rng.normal(0, 2, 8))
    gain_db, low_cut_hz = rng.uniform(-3, 3), rng.uniform(50, 150)
    response = 10 ** ((ripple_db + gain_db) / 20) / np.sqrt(1 + (low_cut_hz / hertz) ** 4)
    return np.fft.irfft(np.fft.rfft(sound) * response, len(sound))
