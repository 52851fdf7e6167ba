"""WAV, AIFF and CAF, through libsndfile, which opens them much faster and more reliably than FFmpeg."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

import soundfile

from enginear.audio.chunks import Patched, true_length
from enginear.audio.padding import padding_of
from enginear.audio.track import Numbers, Refusal, Track, block_frames

_DTYPES = {"DOUBLE": "float64", "PCM_16": "int16"}  # numpy scales 16 bits several times faster


def open_uncompressed(file: BinaryIO, notes: list[str], stack: ExitStack) -> Track | None:
    """None where the container holds a codec that is better left to FFmpeg. `file` is unbuffered."""
    padding = padding_of(file, notes)
    patches = true_length(file, notes) | padding.patches
    mended = Patched(file, patches) if patches else None
    file.seek(0)
    try:
        # libsndfile always closes a descriptor that it fails to read, so give it a duplicate.
        source = mended or (os.dup(file.fileno()) if isinstance(file, io.FileIO) else file)
        sound = stack.enter_context(soundfile.SoundFile(source))
    except soundfile.SoundFileError:
        return None
    if sound.subtype.startswith("MPEG") or not sound.seekable():
        return None
    dtype = "int32" if padding.high_bits else _DTYPES.get(sound.subtype, "float32")

    def blocks_from(start: int) -> Iterator[Numbers]:
        n_frames = block_frames(sound.samplerate, sound.channels)
        try:
            for at in range(start, sound.frames, n_frames):
                sound.seek(at)
                if not len(block := sound.read(n_frames, dtype, always_2d=True)):
                    return
                yield block << padding.high_bits if padding.high_bits else block
        except soundfile.SoundFileError as error:
            raise Refusal("decoder-failed", cause=str(error)) from error

    return Track(sound.samplerate, sound.channels, blocks_from, sound.frames / sound.samplerate)
