"""Cut a stream of samples into windows. The result never depends on how the stream was chunked."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import soxr

from enginear.arrays import Samples
from enginear.audio.fades import LONGEST_FADE_S, codec_fade, recorder_fade
from enginear.audio.gaps import has_gaps

_GAP_S = 0.02  # the shortest run of silence that is not just a quiet moment of the waveform
_SILENT_RATIO = 10 ** (-55 / 20)  # of the window's range; lossy codecs turn zeros into less than this


@dataclass(frozen=True)
class Window:
    """Windows follow one another without gap or overlap. `samples` leaves out silence and fades."""

    start_s: float
    end_s: float
    samples: Samples
    rate_hz: float
    has_gaps: bool = False
    has_fade: bool = False

    @property
    def sound_s(self) -> float:
        return len(self.samples) / self.rate_hz

    @cached_property
    def _centred(self) -> Samples:
        """Remove the DC offset, which would cause ringing at both ends when resampled."""
        return self.samples - self.samples.mean() if len(self.samples) else self.samples

    @property
    def power(self) -> float:
        return float(self._centred @ self._centred) / max(1, len(self._centred))

    def resampled(self, rate_hz: int) -> Samples:
        return (
            self._centred if rate_hz == self.rate_hz else soxr.resample(self._centred, self.rate_hz, rate_hz)
        )


class WindowCutter:
    """Cuts windows. Leading silence gets its own window, so it does not shift the windows of the sound.

    Fades are not removed from an event, because they are part of the machine's sound.
    """

    def __init__(self, rate_hz: float, *, window_s: float, is_event: bool = False) -> None:
        self._rate_hz, self._is_event = rate_hz, is_event
        self._length, self._gap = round(window_s * rate_hz), max(2, round(_GAP_S * rate_hz))
        self._waiting: list[Samples] = []
        self._n_waiting = self._position = 0
        self._fade_in_end: int | None = 0 if is_event else None  # None until some sound has come
        self._fade_out_start = math.inf

    def feed(self, samples: Samples) -> list[Window]:
        """The windows that these samples complete."""
        self._waiting.append(samples)
        self._n_waiting += len(samples)
        return self._cut(at_least=self._length)

    def finish(self) -> list[Window]:
        return self._cut(at_least=1)

    def cut_all(self, blocks: Iterable[Samples]) -> Iterator[list[Window]]:
        """Cut sound that is not live. Its last seconds are held back, so that a fade out is found in time."""
        held, n_held = np.empty(0, np.float32), round(2 * LONGEST_FADE_S * self._rate_hz)
        for block in blocks:
            if len(held) > n_held:
                yield self.feed(held[:-n_held])
            held = np.concatenate([held[-n_held:], block]) if len(held) else block
        if len(held) and not self._is_event:
            backwards = held[::-1]
            n_silent = _silent_run(backwards[:n_held], self._gap, float(np.ptp(held[-n_held:])))
            if n_fading := recorder_fade(backwards[n_silent:], self._rate_hz):
                self._fade_out_start = self._position + self._n_waiting + len(held) - n_silent - n_fading
        yield self.feed(held) + self.finish()

    def _cut(self, *, at_least: int) -> list[Window]:
        if self._n_waiting < at_least:
            return []
        rest = self._waiting[0] if len(self._waiting) == 1 else np.concatenate(self._waiting)
        windows = []
        while len(rest) >= at_least:
            used, window = self._next_window(rest[: self._length])
            windows.append(window)
            rest, self._position = rest[used:], self._position + used
        self._waiting, self._n_waiting = [rest] if len(rest) else [], len(rest)
        return windows

    def _next_window(self, samples: Samples) -> tuple[int, Window]:
        """The next window, and the number of these samples that it covers."""
        rate_hz, at, extent = self._rate_hz, self._position, float(np.ptp(samples))
        if lead := _silent_run(samples, self._gap, extent):
            return lead, Window(at / rate_hz, (at + lead) / rate_hz, samples[:0], rate_hz)
        whole = samples[: len(samples) - _silent_run(samples[::-1], self._gap, extent)]
        if self._fade_in_end is None:
            self._fade_in_end = at + recorder_fade(whole, rate_hz)
        steady = whole[
            max(0, self._fade_in_end - at) : int(min(max(self._fade_out_start - at, 0), len(whole)))
        ]
        sound = _without_dropouts(steady, self._gap)
        sound = sound[
            codec_fade(sound, rate_hz, extent) : len(sound) - codec_fade(sound[::-1], rate_hz, extent)
        ]
        start_s, end_s = at / rate_hz, (at + len(samples)) / rate_hz
        return len(samples), Window(
            start_s, end_s, sound, rate_hz, has_gaps(steady, rate_hz), has_fade=len(steady) < len(whole)
        )


def _silent_run(samples: Samples, gap: int, extent: float) -> int:
    # A quick check on one sample usually rules out silence.
    if abs(samples[:gap][-1] - samples[0]) > (quiet := extent * _SILENT_RATIO):
        return 0
    if np.abs(samples[:gap] - samples[0]).max() > quiet:
        return 0
    # Do not compare with the peak here, or one knock would make the quiet sound around it count as silence.
    swings = np.abs(samples - samples[0])
    audible = swings > 2 * np.quantile(swings, 0.98) * _SILENT_RATIO
    if audible[:gap].any():
        return 0
    return int(audible.argmax()) if audible.any() else len(samples)


def _without_dropouts(samples: Samples, gap: int) -> Samples:
    changes = samples[1:] != samples[:-1]
    if len(changes) - np.count_nonzero(changes) < gap:
        return samples
    half = gap // 2  # a silent run of `gap` samples always fills one aligned block of this size
    if changes[: len(changes) // half * half].reshape(-1, half).any(axis=1).all():
        return samples
    runs = np.diff(np.flatnonzero(np.r_[True, changes, True]))
    return samples[np.repeat(runs < gap, runs)]
