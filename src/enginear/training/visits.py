"""Copies of a recording as another visit might hear it: another spot, phone, speed and neighbour.

The detector learns from them what is harmless. The HMMs do not: echo blurs what tells one fault from another.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import scipy.fft

from enginear.arrays import Samples
from enginear.method import METHOD
from enginear.recipe import NoiseRecipe
from enginear.training.backgrounds import (
    amplitude,
    frequencies,
    low_cut_db,
    part_of,
    random_ripple_db,
    synthesise,
)

_ECHO_S = 0.25
_REVERBERATION_S = 0.1, 0.6  # from a workshop to a hall
_REFLECTION_S = 0.0005, 0.006  # the machine's own casing, or the floor
_STRONGEST_REFLECTION = 0.35


def another_visit(
    windows: Sequence[Samples], rate_hz: int, recipe: NoiseRecipe, rng: np.random.Generator
) -> list[Samples]:
    """All the windows through one random room and phone, at one random speed."""
    n_echo, longest = round(_ECHO_S * rate_hz), max(map(len, windows))
    n_in = scipy.fft.next_fast_len(round((n_echo + longest) * (1 + 2 * METHOD.visit_speed)), real=True)
    # An inverse transform of another length resamples.
    n_out = scipy.fft.next_fast_len(round(n_in * (1 + rng.uniform(-1.2, 0.8) * METHOD.visit_speed)))
    response = np.ones(1, np.complex64)
    if not recipe.fixed_microphone:
        phone_db = random_ripple_db(n_in, rate_hz, recipe.ripple_db, rng) + low_cut_db(
            frequencies(n_in, rate_hz), rng
        )
        response = scipy.fft.rfft(_room(n_echo, rate_hz, rng), n_in) * amplitude(phone_db)
    padded = np.stack([np.pad(w, (n_echo, n_in - n_echo - len(w)), mode="reflect") for w in windows])
    heard = scipy.fft.irfft(scipy.fft.rfft(padded) * response, n_out)[:, n_echo * n_out // n_in :]
    return [copy[: len(window)] for copy, window in zip(heard, windows, strict=True)]


def _room(length: int, rate_hz: int, rng: np.random.Generator) -> Samples:
    """The direct sound, one early reflection, and echoes that grow denser as they die away."""
    time_s = np.arange(length) / rate_hz
    decay = 10 ** (-3 * time_s / rng.uniform(*_REVERBERATION_S))
    echoes = rng.standard_normal(length) * decay * (rng.random(length) < 0.02 + time_s / _ECHO_S)
    echoes *= 10 ** (-rng.uniform(*METHOD.echo_below_db) / 20) / np.linalg.norm(echoes)
    echoes[round(rng.uniform(*_REFLECTION_S) * rate_hz)] = rng.uniform(0, _STRONGEST_REFLECTION)
    echoes[0] = 1
    return np.asarray(echoes, np.float32)


def beside_a_neighbour(
    windows: Sequence[Samples], clips: Sequence[Samples], recipe: NoiseRecipe, rng: np.random.Generator
) -> list[Samples]:
    """Mix one of the clips into all the windows, at one level.

    It stays as far below the machine in the treble as overall. Otherwise it would mask a machine that mostly
    rumbles, and the model would learn that masked sound is healthy.
    """
    clip, share = clips[int(rng.integers(len(clips)))], 10 ** (-rng.uniform(*recipe.noise_snr_db) / 20)
    first = windows[0]
    gain = min(first.std() / (clip.std() + 1e-20), np.diff(first).std() / (np.diff(clip).std() + 1e-20))
    return [window + np.float32(share * gain) * part_of(clip, len(window), rng) for window in windows]


@cache
def neighbours(rate_hz: int) -> tuple[Samples, ...]:
    """Synthetic machines."""
    rng = np.random.default_rng(0)
    return tuple(_machine(noise, rate_hz, rng) for noise in synthesise(rate_hz)[1])


def _machine(noise: Samples, rate_hz: int, rng: np.random.Generator) -> Samples:
    """Noise that swells with a shaft, and some of that shaft's harmonics."""
    length, shaft_hz = len(noise), np.exp(rng.uniform(np.log(10), np.log(200)))
    phase = np.arange(length, dtype=np.float32) * np.float32(2 * np.pi * shaft_hz / rate_hz)
    swelling = noise * (1 + rng.uniform(0, 0.5) * np.sin(phase))
    harmonics_hz = shaft_hz * np.exp(rng.uniform(0, np.log(rate_hz / 4 / shaft_hz), 8)).round()
    heights = rng.exponential(1, 8) / np.sqrt(1 + harmonics_hz / 500)
    spectrum = np.zeros(length // 2 + 1, np.complex64)
    spectrum[(harmonics_hz * length / rate_hz).astype(int)] = heights * np.exp(2j * np.pi * rng.random(8))
    tones = scipy.fft.irfft(spectrum, length)
    return np.asarray(swelling / swelling.std() + rng.uniform(0, 1) * tones / tones.std(), np.float32)
