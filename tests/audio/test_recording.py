import os

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from enginear.audio.channels import live_channel
from enginear.audio.recording import Recording
from enginear.audio.track import regroup
from enginear.errors import SoundTooLong, UnreadableSound
from tests.codes import codes, raises

RATE = {"rate_hz": 16_000}


@pytest.mark.parametrize(
    ("gains", "chosen"),
    [
        ((1, 1), 0),
        ((1, -1), 0),
        ((1, 0), 0),
        ((0, 1), 1),
        ((0.5, 1), 0),
        ((0.01, 1), 1),
        ((0, 0, 0, 1, -1, 0), 3),
    ],
)
@pytest.mark.parametrize("silence_s", [0, 45])
def test_a_live_channel_is_read(path, sound, hear, gains, chosen, silence_s):
    frames = np.outer(np.r_[np.zeros(silence_s * 4000), sound], gains)
    soundfile.write(path, frames, 4000, "FLOAT", format="WAV")
    samples, _, notes = hear(path)
    assert_array_equal(samples, frames[:, chosen])
    assert (f"Channel {chosen + 1} of" in notes) == (chosen > 0)


def test_a_constant_is_not_a_live_channel(sound, hear):
    assert_array_equal(hear(np.c_[np.full_like(sound, 0.9), sound], **RATE).samples, sound)


@given(st.integers(500, 50_000))
def test_the_choice_does_not_depend_on_block_size(n_frames):
    frames = np.random.default_rng(0).normal(size=(60_000, 2))
    frames[:30_000, 0] *= 0.1
    frames[30_000:, 0] *= 100
    assert live_channel(regroup([frames], n_frames), 1000, 2, []) == 1


@pytest.mark.parametrize("channel", [2, "2", " 2 ", "Right", np.int64(2)])
def test_the_channel_that_is_asked_for(sound, hear, channel):
    assert_array_equal(hear(np.c_[sound, sound / 64], channel=channel, **RATE).samples, sound / 64)


@pytest.mark.parametrize(
    ("channel", "cause"), [(3, "channel-beyond-last"), ("0", "channel-below-one"), (-1, "channel-below-one")]
)
def test_a_channel_that_is_not_there(sound, refusal, channel, cause):
    assert cause in codes(refusal(np.c_[sound, sound], channel=channel, **RATE))


@pytest.mark.parametrize(
    ("n_channels", "channel", "note"), [(1, "2", "only-one-channel"), (2, "mic", "channels-unnamed")]
)
def test_a_channel_meant_for_other_files_is_set_aside(sound, hear, n_channels, channel, note):
    samples, _, notes = hear(np.tile(sound[:, None], n_channels), channel=channel, **RATE)
    assert_array_equal(samples, sound)
    assert note in codes(notes)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        lambda sound: sound[None],
        lambda sound: np.array([0 * sound, sound]),
        lambda sound: (sound * 2**15).astype(np.int16),
        lambda sound: (sound * 2**31).astype(">i4"),
        lambda sound: (sound * 2**15 + 2**15).astype(np.uint16),
    ],
    ids=["list", "row", "channels first", "int16", "big-endian int32", "uint16"],
)
def test_arrays_in_every_form(sound, hear, form):
    assert_array_equal(hear(form(sound), **RATE).samples, sound)


def test_a_list_of_counts_is_not_scaled_to_nothing(hear):
    assert hear([100, -200, 300], **RATE).samples.tolist() == [100, -200, 300]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([], "empty-array"),
        ([0.1, np.nan], "not-finite"),
        ([[1, 2], [3]], "ragged-rows"),
        ([1j, 2j], "array-not-real"),
        (np.zeros((4, 4, 4)), "too-many-axes"),
        (np.zeros((300, 400)), "too-many-channels"),
        (np.ma.masked_equal([1.0, 2.0], 2), "masked-samples"),
        ([1e300, -1e300], "samples-too-large"),
        ([1e-60, -1e-60], "samples-too-small"),
    ],
)
def test_arrays_that_are_not_sound(refusal, values, cause):
    assert cause in codes(refusal(values, **RATE))


@pytest.mark.parametrize("rate_hz", [None, 0, -1, np.nan, np.inf])
def test_an_array_needs_a_rate(sound, refusal, rate_hz):
    assert ("array-without-rate" if rate_hz is None else "rate-out-of-range") in codes(
        refusal(sound, rate_hz=rate_hz)
    )


@pytest.mark.parametrize("n_zeros", [0, 200_000])
def test_quiet_sound_survives_air_pressure(sound, hear, n_zeros):
    samples = hear(np.r_[np.zeros(n_zeros), 101_325 + np.tile(sound, 6) / 1000], **RATE).samples
    assert not samples[:n_zeros].any()
    assert_allclose(np.diff(samples[n_zeros:]), np.diff(np.tile(sound, 6)) / 1000, atol=1e-9)


@pytest.mark.parametrize("gain", [1e-12, 1e9])
def test_any_unit_keeps_its_scale(sound, hear, gain):
    assert_allclose(hear(gain * sound, **RATE).samples, gain * sound, rtol=1e-6)


def test_spans_and_first_seconds(path, sound, hear):
    long = np.tile(sound, 12)
    soundfile.write(path, long, 16_000, format="WAV")
    assert_array_equal(hear(path, start_s=1.5, end_s=22.25).samples, long[24_000:356_000])
    assert_array_equal(hear(path, start_s=23, end_s=24.05).samples, long[368_000:])
    assert_array_equal(Recording(path, start_s=1).read(first_s=11.5)[0], long[16_000:200_000])
    assert_array_equal(Recording(path).read(first_s=np.inf)[0], long)


@pytest.mark.parametrize(
    ("start_s", "end_s", "cause"),
    [
        (2, None, "ends-before-span"),
        (1, 5, "ends-within-span"),
        (1, 1, "impossible-span"),
        (-1, 1, "impossible-span"),
        (np.nan, 1, "impossible-span"),
    ],
)
def test_a_span_outside_the_sound(sound, refusal, start_s, end_s, cause):
    assert cause in codes(refusal(sound, start_s=start_s, end_s=end_s, **RATE))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty-file"),
        (b"Pump 3 rattles since 2 May, says the night shift.\n" * 20, "is-other-text"),
        (b"\0\5\x16\7" + bytes(4092), "is-a-sidecar"),
        (b"\xff\xd8\xff\xe0" + bytes(99), "is-a-picture"),
        (b"PK\3\4" + bytes(99), "is-an-archive"),
        (bytes(range(256)) * 20, "foreign-format"),
        (b'{"payload": {"values": [0.1, 0.2]}}', "is-json"),
        (b"[\n  0.1,\n  0.2\n]", "is-json"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 16044\n", "is-an-lfs-pointer"),
    ],
    ids=["empty", "text", "sidecar", "picture", "workbook", "unknown", "object", "list", "pointer"],
)
def test_files_that_are_no_recordings(path, refusal, content, cause):
    path.write_bytes(content)
    assert cause in codes(refusal(path))


def test_paths_that_are_no_files(path, refusal):
    assert "no-such-file" in codes(refusal(path))
    assert "is-a-folder" in codes(refusal(path.parent))
    assert "read-failed" in codes(refusal(path.with_name("long" * 100)))
    os.mkfifo(path)
    assert "is-a-pipe" in codes(refusal(path))


def test_the_real_acquisition_files(real_data, hear, refusal):
    ottawa = real_data / "daq" / "ottawa-F_B_1_0.mat"
    assert "unlike-channels-no-rate" in codes(refusal(ottawa))
    samples = hear(ottawa, channel="2", rate_hz=42_000).samples
    assert (len(samples), samples[0]) == (420_000, pytest.approx(-0.230419))

    fstf = real_data / "daq" / "fstf-2-Outer-1200rpm-ws.mat"
    assert "no-rate" in codes(refusal(fstf))
    samples = hear(fstf, rate_hz=44_100).samples
    assert (len(samples), samples[0]) == (88_201, pytest.approx(-0.0607605))

    samples, rate_hz, _ = hear(real_data / "daq" / "bldc-healthy-M1-1450.wav")
    assert (len(samples), rate_hz, samples[0]) == (164_240, 16_000, 40 / 2**15)


def test_a_path_may_be_text(sound, encode, hear):
    assert np.array_equal(hear(str(encode(sound, "flac", "flac"))).samples, sound)


def test_decoding_stops_at_the_length_limit_and_allows_for_padding():
    samples = np.random.default_rng(0).normal(size=60 * 1000)
    assert len(Recording(samples[:20_500], 1000, longest_s=20).read(first_s=99)[0]) == 20_500
    assert len(Recording(samples, 1000, start_s=30, end_s=45, longest_s=15).read(first_s=99)[0]) == 15_000
    with Recording(samples, 1000, longest_s=20).open() as sound:
        assert len(next(sound.blocks)) + len(next(sound.blocks)) == 20_000
        with pytest.raises(SoundTooLong, match="the array is longer than 20 s") as refused:
            next(sound.blocks)
    assert not isinstance(refused.value, UnreadableSound)


@pytest.mark.parametrize("channel", [None, 1])
def test_the_sample_limit_counts_every_channel(channel):
    stereo = np.random.default_rng(0).normal(size=(5000, 2))
    Recording(stereo, 1000, channel, most_samples=10_000).read(first_s=99)
    with raises(SoundTooLong, "over-sample-limit"):
        Recording(stereo, 1000, channel, most_samples=9999).read(first_s=99)


@pytest.mark.parametrize(("kind", "stated_s"), [("WAV", 2), ("FLAC", 2), ("MP3", None)])
def test_the_length_is_known_before_decoding_where_the_header_can_be_trusted(path, sound, kind, stated_s):
    soundfile.write(path, sound, 16_000, format=kind)
    with Recording(path).open() as whole, Recording(path, start_s=0.5, end_s=1.25).open() as span:
        assert (whole.stated_s, span.stated_s) == (stated_s, stated_s and 0.75)


def test_a_rate_that_is_overruled_gets_a_note(path, sound, hear):
    soundfile.write(path, sound, 16_000, format="WAV")
    assert hear(path, rate_hz=16_000).notes == ""
    assert hear(path, rate_hz=8000)[1:] == (
        16_000,
        "The file gives its own rate, 16000 Hz, so --rate 8000 was not used.",
    )


@pytest.mark.parametrize("through_a_sound_card", [False, True])
@pytest.mark.parametrize("first", [False, True])
def test_tachometer_pulses_are_not_the_sound(sound, hear, first, through_a_sound_card):
    pulses = np.where(np.arange(32_000) % 640 < 200, 0.9, 0)
    if through_a_sound_card:
        pulses = np.convolve(np.diff(pulses, prepend=0), 0.99 ** np.arange(999))[:32_000]
    pair = [pulses, sound / 16] if first else [sound / 16, pulses]
    samples, _, notes = hear(np.array(pair), rate_hz=16_000)
    assert_array_equal(samples, sound / 16)
    assert f"channel {2 - first} holds tachometer pulses" in notes
