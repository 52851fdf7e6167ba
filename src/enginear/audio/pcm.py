"""Raw 16-bit mono PCM from a pipe, as a Sound."""

import time
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np

from enginear.arrays import Samples
from enginear.audio.recording import Sound
from enginear.audio.samples import full_scale
from enginear.audio.track import MAX_RATE_HZ, MIN_RATE_HZ
from enginear.errors import BadOption, UnreadableSound
from enginear.messages import Message

_READ_BYTES = 1 << 16
_FILE_SIGNATURES = b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS", b"caff", b"ID3\x03", b"ID3\x04"
_LAG_S = 5.0


def pcm_sound(stream: BufferedIOBase, *, rate_hz: float, name: str = "Standard input") -> Sound:
    """Signed little-endian samples, passed on as they come. Reading the blocks raises UnreadableSound."""
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise BadOption(f"The rate is {rate_hz:g} Hz. Give one from {MIN_RATE_HZ} to {MAX_RATE_HZ:,} Hz.")
    notes: list[str] = []
    return Sound(rate_hz, _noting_lag(_blocks(stream, name, notes), rate_hz, notes), notes)


def _blocks(stream: BufferedIOBase, name: str, notes: list[str]) -> Iterator[Samples]:
    try:
        waiting = stream.read(4)
        if waiting in _FILE_SIGNATURES:
            raise UnreadableSound(
                f"{name} starts with a sound file's header, and is not raw PCM. Send raw 16-bit mono samples "
                "(arecord -t raw -f S16_LE, or ffmpeg -f s16le -ac 1), or use `enginear timeline` on it."
            )
        if len(waiting) < 2:
            raise UnreadableSound(f"{name} ended before any sound came. Check the program that feeds it.")
        while True:
            if n_samples := len(waiting) // 2:
                yield full_scale(np.frombuffer(waiting, "<i2", n_samples))
            waiting = waiting[2 * n_samples :]
            if not (more := stream.read1(_READ_BYTES)):
                break
            waiting += more
    except OSError as error:
        raise UnreadableSound(
            f"{name} could not be read: {error.strerror or error}. Check the program that feeds it."
        ) from error
    if waiting:
        notes.append(Message("half-a-sample", name=name))


def _noting_lag(blocks: Iterator[Samples], rate_hz: float, notes: list[str]) -> Iterator[Samples]:
    """Note when reading falls behind.

    A pipe has no clock, so compare the time spent with the sound's length.
    """
    lag_s, worth_telling_s = 0.0, _LAG_S
    for block in blocks:
        started = time.monotonic()
        yield block
        lag_s = max(0.0, lag_s + time.monotonic() - started - len(block) / rate_hz)
        if lag_s >= worth_telling_s:
            notes.append(Message("fell-behind", lag_s=lag_s))
            worth_telling_s = 2 * lag_s
        elif not lag_s:
            worth_telling_s = _LAG_S
