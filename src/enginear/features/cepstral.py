"""The paper's 43 features for each short frame."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from enginear.arrays import Floats
from enginear.features.pitch import fundamental_hz
from enginear.features.spectra import frames_of, mel_spaced, power_spectra, taper, triangles
from enginear.features.view import Band, Views
from enginear.recipe import FrameRecipe, SoundRecipe

_TINY_POWER = 1e-14  # keeps the log of digital silence finite


class FrameLayout(NamedTuple):
    sound: SoundRecipe
    recipe: FrameRecipe


class Frames:
    """The pre-emphasised frames of (n_windows, n_samples). Views are (n_windows, n_frames, n_columns)."""

    def __init__(self, windows: Floats, layout: FrameLayout) -> None:
        self.windows, (self.sound, self.recipe) = windows, layout
        self.length, self.hop = (
            round(s * self.sound.rate_hz) for s in (self.recipe.frame_s, self.recipe.hop_s)
        )
        self.bright = pre_emphasise(windows, self.recipe.pre_emphasis)
        frames = frames_of(self.bright, self.length, self.hop)
        self.cepstra = mfcc(frames, *layout)
        self.mean_square: Floats = np.vecdot(frames, frames) / self.length

    def sequences(self, views: Sequence[Floats]) -> list[Floats]:
        """One (n_frames, n_features) sequence for each window, without its silent frames."""
        floor = self.mean_square.max(axis=1, keepdims=True) * 10 ** (-self.recipe.silence_db / 10)
        pairs = zip(np.concatenate(views, axis=-1), self.mean_square >= floor, strict=True)
        return [sequence if audible.all() else sequence[audible] for sequence, audible in pairs]


FRAME_VIEWS = Views[FrameLayout, Frames]()
_view = FRAME_VIEWS.add


def _whole_band(*, per_mfcc: int = 0, more: int = 0) -> Callable[[FrameLayout], tuple[Band, ...]]:
    return lambda at: ((0.0, at.sound.top_hz),) * (per_mfcc * at.recipe.n_mfcc + more)


@_view("mfcc", "timbre", _whole_band(per_mfcc=1), more_of="")
def _cepstra(frames: Frames) -> Floats:
    return frames.cepstra


@_view("mfcc-deltas", "change of timbre", _whole_band(per_mfcc=2), more_of="")
def _cepstral_deltas(frames: Frames) -> Floats:
    velocity = deltas(frames.cepstra, frames.recipe.delta_reach)
    return np.concatenate([velocity, deltas(velocity, frames.recipe.delta_reach)], axis=-1)


@_view("energy", "loudness", _whole_band(more=2))
def _energy(frames: Frames) -> Floats:
    return np.stack([np.log(frames.mean_square + _TINY_POWER), np.sqrt(frames.mean_square)], axis=-1)


@_view("zero-crossings", "brightness", _whole_band(more=1))
def _zero_crossings(frames: Frames) -> Floats:
    return zero_crossing_rate(frames.bright, frames.length, frames.hop)[..., None]


@_view("pitch-change", "wavering of pitch", _whole_band(more=1))
def _pitch_change(frames: Frames) -> Floats:
    centres = np.arange(frames.cepstra.shape[1]) * frames.hop + frames.length / 2
    pitch = fundamental_hz(frames.windows, frames.sound.rate_hz, centres=centres)
    change: Floats = np.abs(np.diff(pitch, prepend=pitch[:, :1])) / pitch.mean(axis=1, keepdims=True)
    return change[..., None]


def pre_emphasise(samples: Floats, coefficient: float) -> Floats:
    bright = np.empty_like(samples)
    # Treat the sample before the first as equal to it.
    bright[..., 0] = samples[..., 0] * np.float32(1 - coefficient)
    np.subtract(samples[..., 1:], np.float32(coefficient) * samples[..., :-1], out=bright[..., 1:])
    return bright


def mfcc(frames: Floats, sound: SoundRecipe, recipe: FrameRecipe) -> Floats:
    """Coefficients 1 to n_mfcc. The 0th would repeat the energy."""
    length = frames.shape[-1]
    n_fft = 1 << (length - 1).bit_length()
    bank, cosines = _transforms(n_fft, sound, recipe)
    power = power_spectra(frames, n_fft, weights=taper("hamming", length))
    return np.log(power @ bank + _TINY_POWER) @ cosines


@cache
def _transforms(n_fft: int, sound: SoundRecipe, recipe: FrameRecipe) -> tuple[Floats, Floats]:
    n_bands = recipe.n_mel_bands
    bank = triangles(mel_spaced(0, sound.top_hz, n_bands + 2), np.fft.rfftfreq(n_fft, 1 / sound.rate_hz))
    angles = np.pi * np.outer(np.arange(n_bands) + 0.5, np.arange(1, recipe.n_mfcc + 1)) / n_bands
    return bank, (np.sqrt(2 / n_bands) * np.cos(angles)).astype(np.float32)


def deltas(values: Floats, reach: int) -> Floats:
    """The slope of a line through `reach` frames on either side, for (..., n_frames, n_values)."""
    n_frames = values.shape[-2]
    padded = values.take(np.arange(-reach, n_frames + reach), axis=-2, mode="clip")
    slope = np.zeros_like(values)
    for k in range(1, reach + 1):
        later, earlier = (padded[..., start : start + n_frames, :] for start in (reach + k, reach - k))
        slope += k * (later - earlier)
    return slope / (2 * sum(k * k for k in range(1, reach + 1)))


def zero_crossing_rate(samples: Floats, length: int, hop: int) -> Floats:
    """The share of each frame's samples whose sign differs from the one before."""
    negative = np.signbit(samples)
    crossings = frames_of((negative[..., 1:] != negative[..., :-1]).astype(np.float32), length - 1, hop)
    rate: Floats = np.einsum("...i->...", crossings) / length
    return rate
