"""Compare the length in a WAV, AIFF or CAF header with the bytes in the file.

A recorder writes the length last. If it is interrupted, decoders silently stop too early.
"""

import io
import re
import struct
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.messages import Message

_MAX_CHUNKS = 1000
_MIN_LOST_BYTES = 512  # less than this after the sound is padding
_APPENDED_TAG = re.compile(rb"\0?(ID3[\x02-\x04]|TAG|APETAGEX|LIST|id3 )")
_CHUNK_NAME = re.compile(rb"[\w ]{4}")


@dataclass(frozen=True)
class _Layout:
    first_chunk: int
    size_format: str
    sound_chunk: bytes
    alignment: int


_LAYOUTS = {
    b"RIFF": _Layout(12, "<I", b"data", 2),
    b"RF64": _Layout(12, "<I", b"data", 2),
    b"RIFX": _Layout(12, ">I", b"data", 2),
    b"FORM": _Layout(12, ">I", b"SSND", 2),
    b"caff": _Layout(8, ">Q", b"data", 1),
}
_RF64_SIZE_AT = 28  # in the ds64 chunk, which always comes first


class Patched(io.RawIOBase):
    """A view of a file from `start` on, with a few bytes replaced."""

    def __init__(self, file: BinaryIO, patches: dict[int, bytes], start: int = 0) -> None:
        self._file, self._start = file, start
        self._bytes = {at + i: byte for at, patch in patches.items() for i, byte in enumerate(patch)}

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return self._file.seek(offset + self._start * (whence == io.SEEK_SET), whence) - self._start
        except OSError:  # libsndfile calls this, and expects a failed seek to return
            return self._file.tell() - self._start

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        content = bytearray(self._file.read(len(buffer)))
        for at, byte in self._bytes.items():
            if start <= at < start + len(content):
                content[at - start] = byte
        buffer[: len(content)] = content
        return len(content)


def without_leading_tag(file: BinaryIO, head: bytes) -> BinaryIO | None:
    """A view of the uncompressed sound that follows an ID3 tag, if that is what the file holds."""
    if not head.startswith(b"ID3") or len(head) < 10:
        return None
    start = 10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1])) + 10 * bool(head[5] & 16)
    is_uncompressed = identify(_read_at(file, start, HEAD_BYTES)) is Format.UNCOMPRESSED
    return cast(BinaryIO, Patched(file, {}, start)) if is_uncompressed else None


def find_chunk(file: BinaryIO, name: bytes) -> range | None:
    """The byte range of the body of the first such chunk, according to its header."""
    file_size = file.seek(0, io.SEEK_END)
    if (layout := _LAYOUTS.get(_read_at(file, 0, 4))) is None:
        return None
    at = layout.first_chunk
    for _ in range(_MAX_CHUNKS):
        if at >= file_size or (size := _size_at(file, at + 4, layout.size_format)) is None:
            break
        body = at + 4 + struct.calcsize(layout.size_format)
        if _read_at(file, at, 4) == name:
            return range(body, body + size)
        at = body + size + size % layout.alignment
    return None


def true_length(file: BinaryIO, notes: list[str]) -> dict[int, bytes]:
    """The patches that correct the length in the header. Empty if it is already correct."""
    file_size = file.seek(0, io.SEEK_END)
    magic = _read_at(file, 0, 4)
    layout = _LAYOUTS.get(magic)
    if layout is None or (sound := find_chunk(file, layout.sound_chunk)) is None:
        return {}
    start = sound.start
    size_at, size_format = start - struct.calcsize(layout.size_format), layout.size_format
    if magic == b"RF64":
        size_at, size_format = _RF64_SIZE_AT, "<Q"
    stated, present = _size_at(file, size_at, size_format), file_size - start
    if stated is None or stated == present:
        return {}

    if stated < present and not _holds_sound(file, layout, start + stated, file_size):
        return {}
    if stated > present and not _is_placeholder(stated):
        notes.append(Message("shorter-than-header", percent=present * 100 // stated))
    elif stated < present:
        notes.append(Message("header-unfinished"))

    if magic in {b"RIFF", b"RIFX"}:  # libsndfile reads to the end on these sizes, even past 4 GB
        return {4: struct.pack(size_format, 8), size_at: bytes(4)}
    return {size_at: struct.pack(size_format, min(present, 256 ** struct.calcsize(size_format) - 1))}


def _is_placeholder(size: int) -> bool:
    """Whether the size is a placeholder. A program that writes to a pipe states nearly the largest size."""
    return any(0 <= 2**bits - size < 2**16 for bits in (31, 32, 63, 64))


def _read_at(file: BinaryIO, at: int, n_bytes: int) -> bytes:
    file.seek(at)
    return file.read(n_bytes)


def _size_at(file: BinaryIO, at: int, size_format: str) -> int | None:
    n_bytes = struct.calcsize(size_format)
    field = _read_at(file, at, n_bytes)
    return struct.unpack(size_format, field)[0] if len(field) == n_bytes else None


def _holds_sound(file: BinaryIO, layout: _Layout, at: int, file_size: int) -> bool:
    """Whether the bytes from `at` on are more sound, rather than chunks, tags or padding."""
    if file_size - at < _MIN_LOST_BYTES or _APPENDED_TAG.match(_read_at(file, at, 12)):
        return False
    for chunk in {at, at + at % layout.alignment}:  # not every writer pads
        size = _size_at(file, chunk + 4, layout.size_format)
        if _CHUNK_NAME.match(_read_at(file, chunk, 4)) and size is not None and chunk + size < file_size:
            return False
    file.seek(at)
    return any(piece.strip(b"\0") for piece in iter(lambda: file.read(2**20), b""))
