"""Synthetic noise, voices and microphones, which training adds so that the model tolerates real ones."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.fft

from enginear.arrays import Floats, Samples
from enginear.features.feature_set import FeatureSet
from enginear.recipe import NoiseRecipe

VOICES = 1  # the kinds of copy are: with no background, under voices, and then under each noise
_N_CLIPS, _CLIP_S = 48, 3
_FORMANTS_HZ = (300, 750, 110), (900, 2200, 140), (2300, 3000, 200), (3300, 4000, 300)  # from, to, width


@dataclass(frozen=True)
class Background:
    clips: tuple[Samples, ...]
    snr_db: tuple[float, float]

    def added_to(self, samples: Samples, rng: np.random.Generator) -> Samples:
        noise = part_of(self.clips[rng.integers(len(self.clips))], len(samples), rng)
        gain = samples.std() / (noise.std() + 1e-20) * 10 ** (-rng.uniform(*self.snr_db) / 20)
        return samples + np.float32(gain) * noise


def part_of(clip: Samples, length: int, rng: np.random.Generator) -> Samples:
    start = rng.integers(max(1, len(clip) - length))
    return np.resize(clip[start : start + length], length)


def backgrounds(recipe: NoiseRecipe, rate_hz: int, *, own: tuple[Samples, ...] = ()) -> list[Background]:
    voices, noises = synthesise(rate_hz)
    synthetic = [Background(voices, recipe.voice_snr_db), Background(noises, recipe.noise_snr_db)]
    return [*synthetic, Background(own, recipe.noise_snr_db)] if own else synthetic


@cache
def background_alone(features: FeatureSet) -> list[Floats]:
    """Observations of the synthetic noises and voices, where the recipe trains with them."""
    recipe = features.recipe
    if not recipe.noise.copies_s:
        return []
    voices, noises = synthesise(recipe.sound.rate_hz)
    length = round(max(2, recipe.sound.shortest_s) * recipe.sound.rate_hz)
    return features.observe([np.resize(clip, length) for clip in voices + noises])


def recoloured(samples: Samples, rate_hz: int, ripple_db: float, rng: np.random.Generator) -> Samples:
    """The sound with a random frequency response, as from another microphone or position."""
    n_fft = scipy.fft.next_fast_len(len(samples), real=True)
    response = amplitude(random_ripple_db(n_fft, rate_hz, ripple_db, rng))
    filtered: Samples = scipy.fft.irfft(scipy.fft.rfft(samples, n_fft) * response, n_fft)
    return filtered[: len(samples)]


@cache
def synthesise(rate_hz: int, *, seed: int = 0) -> tuple[tuple[Samples, ...], tuple[Samples, ...]]:
    """Voices, and noises."""
    rng = np.random.default_rng(seed)
    length = _CLIP_S * rate_hz
    return (
        tuple(_voice(length, rate_hz, rng) for _ in range(_N_CLIPS)),
        tuple(_noise(length, rate_hz, rng) for _ in range(_N_CLIPS)),
    )


def _noise(length: int, rate_hz: int, rng: np.random.Generator) -> Samples:
    """Anything from hiss to rumble, swelling slowly."""
    hz = frequencies(length, rate_hz)
    slope_db = -rng.uniform(0, 9) * np.log2(np.maximum(hz / rng.uniform(60, 800), 1))
    colour = amplitude(slope_db + low_cut_db(hz, rng) + random_ripple_db(length, rate_hz, 4, rng))
    noise = scipy.fft.irfft(scipy.fft.rfft(rng.standard_normal(length, np.float32)) * colour, length)
    swell_db = np.interp(np.arange(length), np.linspace(0, length, 13), rng.normal(0, rng.uniform(0, 3), 13))
    return np.asarray(noise * amplitude(swell_db), np.float32)


def _voice(length: int, rate_hz: int, rng: np.random.Generator) -> Samples:
    """One talker's syllables, with a pause now and then."""
    voice = np.zeros(length + rate_hz, np.float32)
    pitch_hz = np.exp(rng.uniform(np.log(85), np.log(240)))
    start = 0
    while start < length:
        size = scipy.fft.next_fast_len(int(rng.uniform(0.08, 0.3) * rate_hz), real=True)
        voice[start : start + size] += _syllable(size, rate_hz, pitch_hz, rng)
        start += int(0.85 * size + (rng.uniform(0.1, 0.5) * rate_hz if rng.random() < 0.15 else 0))
    return voice[:length]


def _syllable(size: int, rate_hz: int, pitch_hz: float, rng: np.random.Generator) -> Floats:
    """A gliding buzz through four formants, or less often a hiss."""
    hz = np.maximum(np.fft.rfftfreq(size, 1 / rate_hz), 1)
    source, level_db = rng.standard_normal(size), rng.normal(0, 4)
    if rng.random() < 0.8:
        glide = np.linspace(rng.normal(0, 0.13), rng.normal(0, 0.13), size)
        cycles = np.cumsum(pitch_hz * np.exp(glide)) / rate_hz
        source = 0.5 - cycles % 1 + 0.01 * source
        response = (1 + (hz / 2500) ** 4) / (1 + (80 / hz) ** 4)
        for low, high, width in _FORMANTS_HZ:
            centre = rng.uniform(low, high)
            response /= np.sqrt((1 - (hz / centre) ** 2) ** 2 + (hz * width / centre**2) ** 2)
    else:
        response, level_db = 1 / (1 + (rng.uniform(2000, 5000) / hz) ** 4), level_db - 10
    sound = scipy.fft.irfft(scipy.fft.rfft(source) * response, size)
    return np.asarray(sound / sound.std() * np.sqrt(np.hanning(size)) * 10 ** (level_db / 20))


def frequencies(n_fft: int, rate_hz: int) -> Floats:
    return np.asarray(np.maximum(np.fft.rfftfreq(n_fft, 1 / rate_hz), 1), np.float32)


def random_ripple_db(n_fft: int, rate_hz: int, deviation_db: float, rng: np.random.Generator) -> Floats:
    knots = np.linspace(np.log(30), np.log(rate_hz / 2), rng.integers(5, 14))
    return np.interp(np.log(frequencies(n_fft, rate_hz)), knots, rng.normal(0, deviation_db, len(knots)))


def low_cut_db(hz: Floats, rng: np.random.Generator) -> Floats:
    return np.asarray(-10 * np.log10(1 + (rng.uniform(20, 150) / hz) ** 4))


def amplitude(level_db: Floats) -> Floats:
    return np.asarray(np.exp(level_db.astype(np.float32) * np.float32(np.log(10) / 20)))
