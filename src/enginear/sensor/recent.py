"""The last half minute of one channel, from which recordings are cut."""

import io
from collections import deque

import numpy as np
import soundfile

from enginear.arrays import Samples

CLIP_S = 10.0
LONGEST_CLIP_S = 30.0
_LOOP_S, _LOOP_SAMPLES = 1.5, 1024


class RecentSound:
    """A buffer of recent sound. Its times are seconds of sound since it was created."""

    def __init__(self, rate_hz: float) -> None:
        self.rate_hz = rate_hz
        self._blocks: deque[Samples] = deque()
        self._first = self._end = 0
        self._tail = b""

    def add(self, samples: Samples) -> Samples:
        """Add samples, and return those to judge.

        A buffer that a frozen driver repeats is replaced by silence.
        """
        self._tail = (self._tail + samples.tobytes())[-4 * round(_LOOP_S * self.rate_hz) :]
        # Real sound contains noise, so it never repeats exactly.
        before, last = self._tail[: -4 * _LOOP_SAMPLES], self._tail[-4 * _LOOP_SAMPLES :]
        if last in before and np.ptp(samples[-_LOOP_SAMPLES:]):
            samples = np.zeros_like(samples)
        self._blocks.append(samples)
        self._end += len(samples)
        while self._end - self._first - len(self._blocks[0]) > LONGEST_CLIP_S * self.rate_hz:
            self._first += len(self._blocks.popleft())
        return samples

    def between(self, start_s: float, end_s: float) -> Samples:
        """The sound between two times, as far as it is still in the buffer."""
        start, end = (max(0, round(at_s * self.rate_hz) - self._first) for at_s in (start_s, end_s))
        return np.concatenate(self._blocks)[start:end]

    def flac(self, start_s: float, end_s: float) -> bytes:
        content, samples = io.BytesIO(), np.clip(self.between(start_s, end_s), -1, 1)
        soundfile.write(content, samples, round(self.rate_hz), "PCM_24", format="FLAC")
        return content.getvalue()
