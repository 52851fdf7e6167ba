import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from enginear import Recording

COUNTS = np.round(np.random.default_rng(0).normal(0, 0.05, 24_000) * 2**23).astype("<i4")
COUNTS[:16_000] = 0
PCM_GUID = bytes.fromhex("0100000000001000800000aa00389b71")


def read(path, words, *, bits, valid_bits=None, n_channels=1, is_finished=True):
    layout = struct.pack("<HIIHH", n_channels, 8000, 32_000 * n_channels, 4 * n_channels, bits)
    layout = (
        b"\xfe\xff" + layout + struct.pack("<HHI", 22, valid_bits, 0) + PCM_GUID
        if valid_bits
        else b"\1\0" + layout
    )
    sound = np.repeat(words, n_channels).astype("<i4").tobytes()
    body = (
        b"WAVEfmt "
        + struct.pack("<I", len(layout))
        + layout
        + b"data"
        + struct.pack("<I", len(sound) * is_finished)
    )
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body) + len(sound)) + body + sound)
    samples, _ = Recording(path).read(first_s=9, notes=(notes := []))
    return samples, [note.code for note in notes]


@pytest.mark.parametrize("n_channels", [1, 2])
@pytest.mark.parametrize(
    "header", [{"bits": 24}, {"bits": 24, "is_finished": False}, {"bits": 32, "valid_bits": 24}], ids=str
)
@pytest.mark.parametrize(
    "words", [COUNTS & 0xFFFFFF, COUNTS, COUNTS << 8], ids=["zeros above", "sign above", "zeros below"]
)
def test_24_bits_are_read_from_either_end_of_4_bytes(path, words, header, n_channels):
    assert_array_equal(read(path, words, n_channels=n_channels, **header)[0], COUNTS / 2**23)


def test_under_a_header_of_32_bits_only_zeros_above_are_proof(path):
    samples, notes = read(path, COUNTS & 0xFFFFFF, bits=32)
    assert (samples.tolist(), notes) == ((COUNTS / 2**23).tolist(), [])
    samples, notes = read(path, COUNTS, bits=32)
    assert (samples.tolist(), notes) == ((COUNTS / 2**31).tolist(), ["may-be-24-bits"])


@pytest.mark.parametrize(
    "words", [COUNTS >> 8 << 8, COUNTS + 2**23, COUNTS * 200], ids=["quiet", "unsigned", "loud"]
)
def test_true_32_bits_stay_as_they_are(path, words):
    samples, notes = read(path, words, bits=32)
    assert (samples.tolist(), notes) == ((words / 2**31).astype(np.float32).tolist(), [])
