"""WAV files with 24 bits in 4 bytes. The standard leaves the low byte empty, and `arecord` the high one."""

import io
import struct
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from enginear.audio.chunks import find_chunk
from enginear.messages import Message

_PCM, _EXTENSIBLE = 1, 0xFFFE
_BITS_AT = 14  # in the format chunk
_N_PROBES, _PROBE_BYTES = 16, 2**14


class Padding(NamedTuple):
    high_bits: int  # the unused ones above each sample
    patches: dict[int, bytes]  # which make the header state 32 bits, so that libsndfile guesses nothing


def padding_of(file: BinaryIO, notes: list[str]) -> Padding:
    """Find which byte is unused from samples all over the file, because the header does not say."""
    layout = find_chunk(file, b"fmt ")
    file.seek(0)
    if layout is None or file.read(4) not in (b"RIFF", b"RF64"):
        return Padding(0, {})
    file.seek(layout.start)
    fields = struct.unpack("<HH8xHH2xH4xH", file.read(26).ljust(26, b"\0"))
    tag, n_channels, frame_bytes, bits, valid_bits, inner_tag = fields
    if (inner_tag if tag == _EXTENSIBLE else tag) != _PCM or frame_bytes != 4 * n_channels:
        return Padding(0, {})
    if (sound := find_chunk(file, b"data")) is None:
        return Padding(0, {})
    is_standard = bits == 32
    bits = valid_bits if is_standard and tag == _EXTENSIBLE else bits
    spare = 32 - bits if 16 < bits < 32 else 8
    words = _probes(file, sound)
    samples = words << spare >> spare
    # An unsigned signal also has a zero high byte, but read as signed it stays near full scale.
    crosses_zero = (samples < 0).any() and np.median(np.abs(samples)) < 2 ** (30 - spare)
    has_zeros_above = (words >> 32 - spare == 0).all() and (crosses_zero or not is_standard)
    has_sign_above = (words == samples).all() and (not is_standard or (words << 32 - spare).any())
    if has_zeros_above or (has_sign_above and bits < 32):
        return Padding(spare, {layout.start + _BITS_AT: struct.pack("<H", 32)})
    if has_sign_above and tag == _PCM:  # a very quiet recording of 32 bits looks the same
        notes.append(Message("may-be-24-bits"))
    return Padding(0, {})


def _probes(file: BinaryIO, sound: range) -> NDArray[np.int32]:
    stop = min(sound.stop if sound else np.inf, file.seek(0, io.SEEK_END))  # a header may state no length
    pieces = []
    for at in np.linspace(0, (stop - sound.start) // 4, _N_PROBES, endpoint=False, dtype=int):
        start = file.seek(sound.start + 4 * int(at))
        piece = file.read(int(min(_PROBE_BYTES, stop - start)))
        pieces.append(np.frombuffer(piece, "<i4", len(piece) // 4))
    return np.concatenate(pieces)
