import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from enginear.audio.recording import Recording
from tests.codes import codes


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body + bytes(len(body) % 2)


def wav(samples, *, rate_hz=16_000, n_channels=1, before=b"", after=b"", riff_size=None, data_size=None):
    fmt = struct.pack("<HHIIHH", 1, n_channels, rate_hz, 32_000, 2 * n_channels % 2**16, 16)
    data = chunk(b"data", (samples * 2**15).astype("<i2").tobytes(), data_size)
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", fmt) + before + data + after, riff_size)


@pytest.mark.parametrize(
    ("container", "subtype", "endian"),
    [
        *[("WAV", subtype, "FILE") for subtype in ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")],
        *[(container, "PCM_24", "FILE") for container in ("WAVEX", "RF64", "W64", "AIFF", "CAF", "AU")],
        ("WAV", "PCM_16", "BIG"),
        ("AIFF", "PCM_16", "LITTLE"),
    ],
)
def test_every_layout_gives_the_same_samples(path, sound, hear, container, subtype, endian):
    soundfile.write(path, sound, 16_000, subtype, endian, container)
    samples, rate_hz, notes = hear(path)
    assert_array_equal(samples, sound)
    assert (rate_hz, notes) == (16_000, "")


@pytest.mark.parametrize(("subtype", "error"), [("PCM_U8", 0.01), ("ULAW", 0.01), ("IMA_ADPCM", 0.03)])
def test_coarse_wav_codecs(path, sound, hear, subtype, error):
    soundfile.write(path, sound, 16_000, subtype, format="WAV")
    assert np.std(hear(path).samples[: len(sound)] - sound) < error


def test_24_bits_in_32_bit_words(path, sound, hear):
    soundfile.write(path, sound, 16_000, "PCM_32", format="WAVEX")
    content = bytearray(path.read_bytes())
    struct.pack_into("<H", content, 38, 24)
    path.write_bytes(content)
    assert_array_equal(hear(path).samples, sound)


@pytest.mark.parametrize(
    "extras",
    [
        {"before": chunk(b"bext", b"odd" * 201)},
        {"after": chunk(b"iXML", b"<take/>" * 500)},
        {"after": b"ID3\x03" + b"tag" * 500},
        {"after": bytes(4096)},
        {"riff_size": 0xFFFFFFFF, "data_size": 0xFFFFFFFF},
        {"data_size": 0x7FFFEFFF},
    ],
    ids=["broadcast", "trailing chunk", "appended tag", "padding", "piped", "piped by sox"],
)
def test_what_surrounds_the_sound_is_not_sound(path, sound, hear, extras):
    path.write_bytes(wav(sound, **extras))
    samples, _, notes = hear(path)
    assert_array_equal(samples, sound)
    assert not notes


@pytest.mark.parametrize(("riff_size", "data_size"), [(0, 0), (36, 0), (16_036, 16_000), (None, 16_000)])
def test_an_unfinished_header_hides_no_sound(path, sound, hear, riff_size, data_size):
    path.write_bytes(wav(sound, riff_size=riff_size, data_size=data_size))
    samples, _, notes = hear(path)
    assert_array_equal(samples, sound)
    assert "header-unfinished" in codes(notes)


@pytest.mark.parametrize("container", ["WAV", "RF64", "AIFF", "CAF"])
def test_a_header_last_updated_midway(path, sound, hear, container):
    soundfile.write(path, sound, 16_000, "PCM_24", format=container)
    whole = path.read_bytes()
    soundfile.write(path, sound[:8000], 16_000, "PCM_24", format=container)
    path.write_bytes(path.read_bytes() + whole[-3 * 24_000 :])
    samples, _, notes = hear(path)
    assert_array_equal(samples, sound)
    assert "header-unfinished" in codes(notes)


@pytest.mark.parametrize("container", ["WAV", "RF64", "AIFF", "CAF"])
def test_a_cut_file_is_read_as_far_as_it_goes(path, sound, hear, container):
    soundfile.write(path, sound, 16_000, "PCM_16", format=container)
    path.write_bytes(path.read_bytes()[: -2 * 12_000 + 1])
    samples, _, notes = hear(path)
    assert_array_equal(samples, sound[:20_000])
    assert "shorter-than-header" in codes(notes)


@pytest.mark.parametrize("rate_hz", [4000, 192_000])
def test_the_rate_is_the_files_own(path, sound, hear, rate_hz):
    path.write_bytes(wav(sound, rate_hz=rate_hz))
    assert hear(path).rate_hz == rate_hz


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"rate_hz": 1}, "rate-out-of-range"),
        ({"rate_hz": 2_000_000_000}, "rate-out-of-range"),
        ({"n_channels": 1000}, "too-many-channels"),
        ({"n_channels": 60_000}, "nothing-decoded"),
    ],
)
def test_absurd_headers_are_refused(path, sound, refusal, header, cause):
    path.write_bytes(wav(sound, **header))
    assert cause in codes(refusal(path))


def test_a_header_alone_is_refused(path, sound, refusal):
    path.write_bytes(wav(sound[:0]))
    assert "only-a-header" in codes(refusal(path))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_sample_that_is_no_number_is_located(path, sound, refusal, value):
    soundfile.write(path, np.r_[np.tile(sound, 6), value, sound], 16_000, "FLOAT", format="WAV")
    assert refusal(path).values["refusal"].values == {"at_s": 12}


def test_pascals_keep_their_scale(path, sound, hear):
    soundfile.write(path, 40 * sound + 3, 16_000, "FLOAT", format="WAV")
    assert_allclose(hear(path).samples, 40 * sound + 3, rtol=1e-6)


def test_a_long_file_is_never_held_whole(path, sound):
    path.write_bytes(wav(sound[:0], n_channels=2, data_size=100_000_000))
    with path.open("ab") as file:
        file.truncate(44 + 100_000_000)
    tracemalloc.start()
    try:
        with Recording(path).open() as opened:
            n_frames = sum(map(len, opened.blocks))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert n_frames == 25_000_000
    assert peak_bytes < 10_000_000


def test_a_wav_file_needs_no_slow_import(path, sound):
    path.write_bytes(wav(sound))
    script = (
        "import sys, pathlib, enginear.datasets.finding, enginear.audio.recording as r;"
        "r.Recording(pathlib.Path(sys.argv[1])).read(first_s=1);"
        "print({'av', 'scipy', 'h5py', 'charset_normalizer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"


def test_a_wav_after_an_id3_tag(path, sound, hear):
    soundfile.write(path, sound, 16_000, format="WAV")
    tagged = b"ID3\3\0\0\0\0\x10\x14" + bytes(2068) + path.read_bytes()
    path.write_bytes(tagged)
    assert_array_equal(hear(path).samples, sound)
    path.write_bytes(tagged[:-32_000])
    assert_array_equal(hear(path).samples, sound[:16_000])
    assert "shorter-than-header" in codes(hear(path).notes)
