import struct
from datetime import UTC, datetime

import av
import numpy as np
import pytest
import soundfile

from enginear.audio import metadata

SAMPLES = np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
NOON_UTC = datetime(2024, 5, 6, 12, 30, 15, tzinfo=UTC)
NOON_HERE = datetime(2024, 5, 6, 12, 30, 15).astimezone()


def recorded_at(path):
    return (found := metadata.tagged(path)) and found.time


def with_chunk(path, name, content, *, at_end=False):
    soundfile.write(path, SAMPLES, 16_000)
    chunk = name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)
    body = b"WAVE" + b"".join([chunk, path.read_bytes()[12:]][:: -1 if at_end else 1])
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    return path


def tagged(path, tags, *, kind="mp4", codec="aac", **options):
    with av.open(path, "w", format=kind, options=options) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(SAMPLES[None], format="fltp", layout="mono")
        frame.sample_rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(("name", "kind"), [("a.m4a", "ipod"), ("a.qta", "mov"), ("a.mkv", "matroska")])
def test_a_phone_writes_its_creation_time(tmp_path, name, kind):
    path = tagged(tmp_path / name, {"creation_time": "2024-05-06T12:30:15Z"}, kind=kind)
    assert recorded_at(path) == NOON_UTC


def test_the_time_of_the_take_beats_that_of_its_export(tmp_path):
    tags = {
        "creation_time": "2024-06-01T08:00:00Z",
        "com.apple.quicktime.creationdate": "2024-05-06T14:30:15+0200",
    }
    assert recorded_at(tagged(tmp_path / "a.mov", tags, kind="mov", movflags="use_metadata_tags")) == NOON_UTC


@pytest.mark.parametrize("stamp", [b"2024-05-0612:30:15", b"2024:05:0612-30-15"])
def test_a_broadcast_wav_has_local_time(tmp_path, stamp):
    path = with_chunk(tmp_path / "a.wav", b"bext", (bytes(320) + stamp).ljust(602, b"\0"))
    assert recorded_at(path) == NOON_HERE


@pytest.mark.parametrize(
    "stamp", ["12:30:15 06/05/2024 (UTC)", "18:00:15 06/05/2024 (UTC+5:30)", "23:30:15 06/05/2024 (UTC+11)"]
)
def test_an_audiomoth_has_its_time_and_zone_in_a_comment(tmp_path, stamp):
    comment = f"Recorded at {stamp} by AudioMoth 0123456789ABCDEF at medium gain.".encode().ljust(128, b"\0")
    path = with_chunk(tmp_path / "a.wav", b"LIST", b"INFOICMT" + struct.pack("<I", 128) + comment)
    assert recorded_at(path) == NOON_UTC


@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize(
    ("stamp", "time"), [("2024-05-06 08:30:15.123-04:00", NOON_UTC), ("2024-05-06T12:30:15", NOON_HERE)]
)
def test_a_logger_has_its_time_in_guano(tmp_path, stamp, time, at_end):
    content = f"GUANO|Version: 1.0\nWA|Timestamp: 2020-01-05\nTimestamp:{stamp}\0".encode()
    assert recorded_at(with_chunk(tmp_path / "a.wav", b"guan", content, at_end=at_end)) == time


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg"])
def test_a_day_without_its_hour_is_marked(tmp_path, name):
    def dated(text):
        with soundfile.SoundFile(tmp_path / name, "w", 16_000, 1) as file:
            file.date = text
            file.write(SAMPLES)
        return tmp_path / name

    assert recorded_at(dated("2024-05-06 12:30:15")) == NOON_HERE
    assert metadata.tagged(dated("2024-05-06")) == (datetime(2024, 5, 6).astimezone(), False)


@pytest.mark.parametrize("text", ["1970-01-01T00:00:09Z", "2024-13-45 10:00", "2024"])
def test_a_clock_that_was_never_set_is_not_believed(tmp_path, text):
    path = tagged(tmp_path / "a.flac", {"date": text}, kind="flac", codec="flac")
    assert recorded_at(path) is None


def test_a_file_without_tags_or_sound_has_no_time(tmp_path):
    soundfile.write(tmp_path / "a.wav", SAMPLES, 16_000)
    (tmp_path / "b.csv").write_text("1\n2\n")
    (tmp_path / "c.wav").touch()
    assert {recorded_at(tmp_path / name) for name in ("a.wav", "b.csv", "c.wav", "missing", "")} == {None}
