"""A simulated induction motor in the paper's eight conditions, and a gearbox, a fan and an engine.

docs/internals/testing.md lists what they assume.
"""

import math
from dataclasses import dataclass

import numpy as np

from enginear.arrays import Floats, Samples
from enginear.errors import BadOption

RATE_HZ = 16_000
NAMEPLATE_RPM = 1750.0
SUPPLY_HZ = 60.0
POLES = 4
BALLS, BALL_MM, PITCH_MM = 9, 7.94, 39.04  # a 6205
ROTOR_BARS = 34
FAN_BLADES = 11

_SHAFT_DB = (-13.0, -17.0, -21.0, -26.0, -28.0, -30.0)  # 1x to 6x when healthy, relative to the fan's noise
_HUM_DB = (-11.0, -20.0, -24.0)  # 2xLF and its harmonics
_FRAME_MODES = ((430.0, 6.0), (980.0, 9.0), (1870.0, 11.0), (3300.0, 12.0), (5200.0, 14.0))  # Hz, Q
_BEARING_MODES = ((3300.0, 12.0), (5200.0, 14.0))


@dataclass(frozen=True)
class _Signature:
    """How a condition differs from the healthy motor."""

    shaft_rise_db: tuple[float, ...] = ()  # from 1x up
    hum_rise_db: tuple[float, ...] = ()  # from 2xLF up
    once_per_turn_depth: float = 0.0
    pole_pass_depth: float = 0.0
    impact_rms: float = 0.0  # relative to the fan's noise


_SIGNATURES = {
    "healthy": _Signature(),
    "angular-misalignment": _Signature(shaft_rise_db=(14.0, 14.0, 14.0)),
    "parallel-misalignment": _Signature(shaft_rise_db=(3.0, 20.0, 3.0, 10.0)),
    "bowed-rotor": _Signature(shaft_rise_db=(14.0,), once_per_turn_depth=0.7),
    "broken-bars": _Signature(pole_pass_depth=0.7),
    "bearing": _Signature(impact_rms=0.6),
    "rotor-unbalance": _Signature(shaft_rise_db=(18.0,)),
    "phase-unbalance": _Signature(hum_rise_db=(15.0, 9.0, 5.0)),
}
CONDITIONS: tuple[str, ...] = tuple(_SIGNATURES)

# Each with the keywords of its Nameplate.
MACHINES = {
    "gearbox": {"rpm": 1450, "teeth": 23},
    "fan": {"rpm": 1320, "blades": 7},
    "engine": {"rpm": 1700, "cylinders": 4},
}
ENGINE_CONDITIONS = ("healthy", "diesel", "knock", "valve-train", "misfire", "rough-idle", "belt")
# Added to the faulty part's pulse, where a healthy one is 1.
_FAULTY_PART = {"gearbox": 5.0, "fan": 1.5, "engine": -1.0}


def simulate(condition: str, *, seed: int, duration_s: float = 4.0) -> Samples:
    """A recording at RATE_HZ. Speed, load, level and noise are drawn anew for each condition and seed."""
    if condition not in _SIGNATURES:
        raise BadOption(f"The simulated motor has no condition {condition!r}. Use {', '.join(CONDITIONS)}.")
    time_s = _times_s(seed, duration_s)
    signature = _SIGNATURES[condition]
    rng = np.random.default_rng([seed, CONDITIONS.index(condition)])

    load = rng.uniform(0.8, 1.15)
    severity = rng.uniform(0.85, 1.15)
    turns = _turns(rng, time_s, load)
    sound = _tones(rng, signature, _phase(turns), _phase(SUPPLY_HZ * time_s), load, severity)
    sound += _noise(rng, len(time_s))
    if signature.impact_rms:
        sound += severity * signature.impact_rms * _outer_race_impacts(rng, turns)

    return _recorded(rng, sound)


def simulate_machine(machine: str, *, seed: int, severity: float = 0.0, duration_s: float = 4.0) -> Samples:
    """One of MACHINES at RATE_HZ. At severity 0 it is healthy, and at 1 its fault is obvious."""
    if machine not in MACHINES:
        raise BadOption(f"There is no simulated machine {machine!r}. Use {', '.join(MACHINES)}.")
    if not 0 <= severity <= 1:
        raise BadOption(f"A simulated fault's severity is from 0 to 1, not {severity:g}.")
    time_s = _times_s(seed, duration_s)
    rng = np.random.default_rng([seed, len(CONDITIONS) + list(MACHINES).index(machine)])
    figures = MACHINES[machine]
    wander = 0.0005 * _wave(rng, _phase(rng.uniform(0.1, 0.4) * time_s)).astype(np.float64)
    turns = np.cumsum(figures["rpm"] / 60 * rng.uniform(0.98, 1.02) * (1 + wander)) / RATE_HZ

    # Each tooth, blade or cylinder makes one pulse in a cycle. No two are quite alike, and one is the fault.
    n_parts = figures.get("teeth") or figures.get("blades") or figures["cylinders"]
    strengths = 1 + rng.normal(0, 0.02, n_parts)
    strengths[0] += severity * _FAULTY_PART[machine]
    pulses = n_parts * (turns / 2 if machine == "engine" else turns)
    train = strengths[pulses.astype(int) % n_parts] * np.exp(4 * (np.cos(2 * np.pi * (pulses % 1 - 0.5)) - 1))
    shaft = sum(_amplitude(db) * _wave(rng, _phase(n * turns)) for n, db in enumerate(_SHAFT_DB[:3], 1))
    # Air or gas rushes with each pulse.
    rush = _noise(rng, len(time_s)) * (1 if machine == "gearbox" else 0.7 + train)
    return _recorded(rng, 8 * (train - train.mean()) + shaft + rush)


def simulate_engine(
    condition: str,
    *,
    seed: int,
    rpm: float = 800,
    cylinders: int = 4,
    severity: float = 1.0,
    duration_s: float = 6.0,
) -> Samples:
    """A four-stroke engine in one of ENGINE_CONDITIONS, at RATE_HZ. At severity 1 its fault is obvious."""
    if condition not in ENGINE_CONDITIONS:
        raise BadOption(
            f"The simulated engine has no condition {condition!r}. Use {', '.join(ENGINE_CONDITIONS)}."
        )
    time_s = _times_s(seed, duration_s)
    rng = np.random.default_rng([seed, len(CONDITIONS) + len(MACHINES)])
    size = {name: severity * (name == condition) for name in ENGINE_CONDITIONS}
    hz = np.fft.rfftfreq(len(time_s), 1 / RATE_HZ).astype(np.float32)

    cycles_s = np.arange(0, duration_s + 1, 120 / rpm)
    wander = rng.normal(0, 0.002 + 0.07 * size["rough-idle"], len(cycles_s))
    cycles = np.cumsum(rpm / 120 * (1 + np.interp(time_s, cycles_s, wander))) / RATE_HZ
    strengths = 1 + rng.normal(0, 0.04, cylinders)
    strengths[1 % cylinders] *= 1 - size["misfire"]
    strength = strengths[(cylinders * cycles).astype(int) % cylinders]

    def strikes(per_cycle: int, centre_hz: float, decay_s: float) -> Floats:
        """Bursts of noise through a broad resonance, each with an RMS of 1 as it starts."""
        ringing = np.fft.irfft(
            np.fft.rfft(rng.normal(size=len(time_s))) * _mode(hz, centre_hz, 1.5) ** 2, len(time_s)
        )
        since_s = per_cycle * cycles % 1 * 120 / rpm / per_cycle
        return np.asarray(ringing / ringing.std() * np.exp(-since_s / decay_s))

    puffs = strength * np.exp(4 * (np.cos(2 * np.pi * (cylinders * cycles % 1 - 0.5)) - 1))
    sound = 6 * (puffs - puffs.mean()) + _noise(rng, len(time_s))
    sound += (1.0 + 2.5 * size["diesel"]) * strength * strikes(cylinders, 1600, 0.005)
    sound += (0.5 + 1.0 * size["diesel"]) * strength * strikes(cylinders, 4500, 0.005)
    sound += 5 * size["knock"] * strikes(2, 1300, 0.006) + 2.5 * size["valve-train"] * strikes(1, 5000, 0.004)
    note = np.cumsum(3400 + 40 * _wave(rng, _phase(cycles))) / RATE_HZ
    return _recorded(rng, sound + 2.5 * size["belt"] * _wave(rng, _phase(note)))


def _times_s(seed: int, duration_s: float) -> Floats:
    if seed < 0:
        raise BadOption(f"A seed cannot be negative, and {seed} is. Use 0 or more.")
    if not 0.1 <= duration_s <= 600:
        raise BadOption(f"A simulated recording lasts from 0.1 to 600 s, not {duration_s:g} s.")
    return np.arange(round(duration_s * RATE_HZ)) / RATE_HZ


def _recorded(rng: np.random.Generator, sound: Floats) -> Samples:
    """Scale to a random level that is independent of the condition, so that loudness gives no clue."""
    gain = min(_amplitude(rng.uniform(-36.0, -22.0)) / sound.std(), 0.95 / np.abs(sound).max())
    return np.asarray(gain * sound, np.float32)


def _turns(rng: np.random.Generator, time_s: Floats, load: float) -> Floats:
    """The shaft's angle. Slip is proportional to load, and the load wanders a little."""
    synchronous_hz = 2 * SUPPLY_HZ / POLES
    slip_hz = load * (synchronous_hz - NAMEPLATE_RPM / 60)
    wander = 0.01 * _wave(rng, _phase(rng.uniform(0.1, 0.4) * time_s))
    return np.cumsum(synchronous_hz - slip_hz * (1 + wander.astype(np.float64))) / RATE_HZ


def _tones(
    rng: np.random.Generator,
    signature: _Signature,
    turns: Floats,
    supply_cycles: Floats,
    load: float,
    severity: float,
) -> Floats:
    def tone(cycles: Floats, level_db: float) -> Floats:
        return math.sqrt(2) * _amplitude(level_db + rng.uniform(-1.5, 1.5)) * _wave(rng, cycles)

    def harmonics(cycles: Floats, levels_db: tuple[float, ...], rises_db: tuple[float, ...]) -> Floats:
        raised_db = np.array(levels_db)
        raised_db[: len(rises_db)] += severity * np.array(rises_db)
        return np.asarray(sum(tone(n * cycles, float(db)) for n, db in enumerate(raised_db, start=1)))

    shaft = harmonics(turns, _SHAFT_DB, signature.shaft_rise_db)
    hum = harmonics(2 * supply_cycles, _HUM_DB, signature.hum_rise_db)
    slots = load * sum(
        tone(ROTOR_BARS * order * turns + 2 * side * supply_cycles, -11.0 - 5 * order - 3 * abs(side))
        for order in (1, 2)
        for side in (-1, 0, 1)
    )
    fan = tone(FAN_BLADES * turns, -16.0) + tone(2 * FAN_BLADES * turns, -23.0)

    # A bow narrows the air gap once per turn; a broken bar weakens the field each time a pole slips past it.
    air_gap = 1 + severity * signature.once_per_turn_depth * _wave(rng, turns)
    field = 1 + severity * signature.pole_pass_depth * _wave(rng, 2 * supply_cycles - POLES * turns)
    return np.asarray(field * (shaft + air_gap * (hum + slots)) + fan)


def _noise(rng: np.random.Generator, n_samples: int) -> Floats:
    """Fan noise through the frame's resonances at unit RMS, plus random room noise."""
    hz = np.fft.rfftfreq(n_samples, 1 / RATE_HZ).astype(np.float32)
    frame = 1 + sum(rng.uniform(4, 7) * np.abs(_mode(hz, *mode)) ** 2 for mode in _FRAME_MODES)
    fan = frame * hz**2 / (hz**2 + 60.0**2) / (1 + (hz / rng.uniform(800, 1000)) ** 2)
    room = (hz + 40.0) ** -rng.uniform(0.6, 1.4)
    power = fan / fan.sum() + _amplitude(rng.uniform(-22, -12)) ** 2 * room / room.sum()
    spectrum = np.sqrt(power) * rng.standard_normal(2 * len(hz), np.float32).view(np.complex64)
    spectrum[0] = 0
    noise = np.fft.irfft(spectrum, n_samples)
    return np.asarray(noise / noise.std())


def _outer_race_impacts(rng: np.random.Generator, turns: Floats) -> Floats:
    """Each ball strikes the spall and rings the housing. Balls skid, so the beat is slow and uneven."""
    passes = turns * BALLS / 2 * (1 - BALL_MM / PITCH_MM) * rng.uniform(0.993, 1.0)
    strikes = np.arange(rng.uniform(), passes[-1])
    places = np.searchsorted(passes, strikes + rng.normal(0, 0.01, len(strikes)))
    force = np.zeros(len(turns), np.float32)
    force[np.minimum(places, len(turns) - 1)] = rng.lognormal(0, 0.25, len(strikes))
    hz = np.fft.rfftfreq(len(turns), 1 / RATE_HZ).astype(np.float32)
    ringing = np.fft.irfft(np.fft.rfft(force) * sum(_mode(hz, *mode) for mode in _BEARING_MODES), len(turns))
    return np.asarray(ringing / ringing.std())


def _mode(hz: Floats, centre_hz: float, quality: float) -> np.ndarray:
    """The complex response of one damped resonance, 1 at its centre."""
    damping = 1j * hz * centre_hz / quality
    return np.asarray(damping / (centre_hz**2 - hz**2 + damping))


def _phase(cycles: Floats) -> Floats:
    """Whole cycles are removed first, so that single precision, which is several times faster, is enough."""
    return np.asarray(cycles - np.floor(cycles), np.float32)


def _wave(rng: np.random.Generator, cycles: Floats) -> Floats:
    return np.asarray(np.sin(2 * math.pi * (cycles + rng.uniform())))


def _amplitude(level_db: float) -> float:
    return float(10 ** (level_db / 20))
