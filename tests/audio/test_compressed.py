import av
import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from enginear.messages import Message
from tests.codes import codes

FORMATS = {
    "flac": ("flac", "flac", {}),
    "m4a": ("ipod", "aac", {}),
    "alac": ("ipod", "alac", {}),
    "3gp": ("3gp", "aac", {}),
    "aac": ("adts", "aac", {}),
    "mp3": ("mp3", "libmp3lame", {}),
    "mp3 without a length": ("mp3", "libmp3lame", {"options": {"write_xing": "0"}}),
    "mp3 in wav": ("wav", "libmp3lame", {}),
    "opus": ("ogg", "libopus", {"rate_hz": 48_000}),
    "webm": ("webm", "libopus", {"rate_hz": 48_000}),
    "webm without a length": ("webm", "libopus", {"rate_hz": 48_000, "options": {"live": "1"}}),
    "wma": ("asf", "wmav2", {}),
    "video": ("mp4", "aac", {"video": True}),
}


def pitch_hz(samples, rate_hz):
    return np.abs(np.fft.rfft(samples)).argmax() * rate_hz / len(samples)


def packet_places(path):
    with av.open(str(path)) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


def spoil(path, places):
    content = bytearray(path.read_bytes())
    for at, size in places:
        content[at : at + size] = b"\x55" * size
    path.write_bytes(content)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_sound(sound, encode, hear, name):
    container, codec, options = FORMATS[name]
    samples, rate_hz, notes = hear(encode(sound, container, codec, **options))
    assert rate_hz == options.get("rate_hz", 16_000)
    assert len(samples) / rate_hz == pytest.approx(2, abs=0.15)
    assert pitch_hz(samples, rate_hz) == pytest.approx(440, abs=1)
    assert samples.std() == pytest.approx(sound.std(), rel=0.1)
    assert not notes


def test_vorbis(path, sound, hear):
    soundfile.write(path, sound, 16_000, format="OGG")
    assert np.std(hear(path).samples[: len(sound)] - sound) < 0.02


def test_amr(path, hear):
    frames = np.random.default_rng(0).integers(0, 256, (100, 32), np.uint8)
    frames[:, 0] = 0x3C  # 12.2 kbit/s, 20 ms each
    path.write_bytes(b"#!AMR\n" + frames.tobytes())
    samples, rate_hz, _ = hear(path)
    assert (len(samples), rate_hz) == (16_000, 8000)


def test_amr_with_pauses_is_not_called_damaged(path, hear):
    frames = np.random.default_rng(0).integers(0, 256, (100, 32), np.uint8)
    frames[:, 0] = 0x3C
    path.write_bytes(b"#!AMR\n" + frames[:50].tobytes() + b"\x7c" * 20 + frames[50:].tobytes())  # "no data"
    assert hear(path).notes == Message("pauses-skipped", n=20)


@pytest.mark.parametrize("n_channels", [2, 3, 8])
def test_channels_stay_apart(path, sound, hear, n_channels):
    frames = np.zeros((len(sound), n_channels))
    frames[:, -1] = sound
    soundfile.write(path, frames, 16_000, format="FLAC")
    assert_array_equal(hear(path).samples, sound)


def test_tags_need_not_be_utf8(sound, encode, hear):
    path = encode(sound, "flac", "flac", title="L?fter")
    path.write_bytes(path.read_bytes().replace(b"L?fter", b"L\xfcfter"))
    assert_array_equal(hear(path).samples, sound)


def test_a_name_with_a_colon_is_no_protocol(sound, encode, hear, tmp_path, monkeypatch):
    named = encode(sound, "flac", "flac").rename(tmp_path / "pump:1.m3u8")
    monkeypatch.chdir(tmp_path)
    assert_array_equal(hear(named.relative_to(tmp_path)).samples, sound)


def test_a_damaged_packet_is_skipped(sound, encode, hear):
    path = encode(sound, "ipod", "aac")
    n_frames = len(hear(path).samples)
    spoil(path, packet_places(path)[10:11])
    samples, _, notes = hear(path)
    assert len(samples) == n_frames - 1024
    assert notes == Message("packets-skipped", n=1)


def test_a_page_that_the_demuxer_drops_is_noted(sound, encode, hear):
    path = encode(np.tile(sound, 4), "ogg", "libopus", rate_hz=48_000)
    spoil(path, [(path.stat().st_size // 2, 10)])
    samples, rate_hz, notes = hear(path)
    assert len(samples) / rate_hz == pytest.approx(7, abs=0.05)
    assert notes == Message("sound-skipped", lost_s=1.0)


def test_a_mostly_damaged_file_is_refused(sound, encode, refusal):
    path = encode(sound, "ipod", "aac")
    spoil(path, packet_places(path)[5:25])
    assert "many-damaged-packets" in codes(refusal(path))


@pytest.mark.parametrize("name", ["flac", "mp3", "opus", "webm", "m4a"])
def test_a_cut_file_is_read_as_far_as_it_goes(sound, encode, hear, name):
    container, codec, options = FORMATS[name]
    index_first = {"options": {"movflags": "faststart"}} if name == "m4a" else {}
    path = encode(np.tile(sound, 4), container, codec, **options, **index_first)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    samples, rate_hz, notes = hear(path)
    assert 2.9 < len(samples) / rate_hz < 4.2
    assert codes(notes) & {"cut-short", "cut-short-at", "cut-short-by"}


def test_joined_files_of_two_rates_keep_their_pitch(sound, encode, hear, path):
    bare = {"write_xing": "0", "id3v2_version": "0"}
    parts = [
        encode(sound, "mp3", "libmp3lame", rate_hz=hz, options=bare).read_bytes() for hz in (16_000, 24_000)
    ]
    path.write_bytes(b"".join(parts))
    samples, rate_hz, _ = hear(path)
    assert len(samples) / rate_hz == pytest.approx(4.1, abs=0.15)
    assert pitch_hz(samples[-16_000:], rate_hz) == pytest.approx(440, abs=1)


@pytest.mark.parametrize("name", ["flac", "alac", "m4a", "mp3", "video"])
def test_a_span_is_that_part_of_the_whole(encode, hear, refusal, name):
    container, codec, options = FORMATS[name]
    sweep = 0.5 * np.sin(2 * np.pi * 100 * (np.arange(128_000) / 16_000) ** 2)
    path = encode(sweep, container, codec, **options)
    assert_allclose(hear(path, start_s=5.5, end_s=7).samples, hear(path).samples[88_000:112_000], atol=1e-3)
    assert "ends-before-span" in codes(refusal(path, start_s=60))


def test_an_m4a_without_its_index(sound, encode, refusal):
    path = encode(sound, "ipod", "aac")
    path.write_bytes(path.read_bytes()[:5000])
    assert "mp4-index-lost" in codes(refusal(path))


def test_a_video_without_sound(encode, refusal):
    assert "no-sound-track" in codes(refusal(encode(None, "mp4", None, video=True)))


@pytest.mark.parametrize("ending", [b"", b"#\0\1\2"], ids=["as text", "as binary"])
@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp3\n#EXT-X-ENDLIST\n"),
        ("list.ffconcat", "ffconcat version 1.0\nfile other.mp3\n"),
    ],
)
def test_a_file_that_names_another_is_not_followed(
    sound, encode, refusal, tmp_path, monkeypatch, name, script, ending
):
    encode(sound, "mp3", "libmp3lame").rename(tmp_path / "other.mp3")
    (tmp_path / name).write_bytes(script.encode() + ending)
    monkeypatch.chdir(tmp_path)
    assert "not a" in refusal(tmp_path / name)


def test_only_listed_containers_are_opened(sound, encode, refusal):
    assert "foreign-format" in codes(refusal(encode(sound, "nut", "flac")))


def test_a_pyav_without_the_metadata_option(encode, hear, sound, monkeypatch):
    path, open_today = encode(sound, "flac", "flac"), av.open

    def open_later(file, mode, *, container_options):
        return open_today(file, mode, container_options=container_options)

    monkeypatch.setattr(av, "open", open_later)
    monkeypatch.setattr("enginear.audio.compressed.Container", object)
    assert np.array_equal(hear(path).samples, sound)


def test_a_short_stereo_file_is_decoded_once(sound, path, hear, monkeypatch):
    soundfile.write(path, np.c_[0 * sound, sound], 16_000, format="FLAC")
    opened, really_open = [], av.open
    monkeypatch.setattr(
        av, "open", lambda *args, **options: opened.append(1) or really_open(*args, **options)
    )
    assert_array_equal(hear(path).samples, sound)
    assert len(opened) == 2  # first for its rate and channels
