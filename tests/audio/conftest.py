"""A known sound, and short ways to write and read it."""

import json
from typing import NamedTuple

import av
import numpy as np
import pytest

from enginear.audio.recording import Recording
from enginear.errors import UnreadableSound
from enginear.messages import Message, from_stored, to_stored
from enginear.messages.reading import REFUSALS


class Heard(NamedTuple):
    samples: np.ndarray
    rate_hz: float
    notes: str


@pytest.fixture(scope="session")
def sound():
    """Two seconds at 16 kHz of a hum in noise, on 16-bit steps so that lossless formats keep it exactly."""
    hum = 0.3 * np.sin(2 * np.pi * 440 * np.arange(32_000) / 16_000)
    return np.round((hum + np.random.default_rng(0).normal(0, 0.02, 32_000)) * 2**15) / 2**15


@pytest.fixture(scope="session")
def hear():
    def hear(source, **options):
        with Recording(source, **options).open() as opened:
            blocks = list(opened.blocks)
        assert all(block.dtype == np.float32 and block.ndim == 1 and len(block) for block in blocks)
        assert from_stored(json.loads(json.dumps(to_stored(tuple(opened.notes))))) == tuple(opened.notes)
        return Heard(
            np.concatenate(blocks), opened.rate_hz, Message("sentences", sentences=tuple(opened.notes))
        )

    return hear


@pytest.fixture(scope="session")
def refusal(hear):
    def refusal(source, **options):
        with pytest.raises(UnreadableSound) as caught:
            hear(source, title="the upload", **options)
        assert str(caught.value).startswith("the upload ")
        assert caught.value.code in REFUSALS
        assert from_stored(json.loads(json.dumps(to_stored(caught.value.message)))) == str(caught.value)
        return caught.value.message

    return refusal


@pytest.fixture
def path(tmp_path):
    """Its extension says nothing, so every test shows that the content decides."""
    return tmp_path / "recording.bin"


@pytest.fixture
def encode(path):
    """Writes 16 kHz mono samples, or none, with PyAV."""

    def encode(samples, container, codec, *, rate_hz=16_000, video=False, options=None, title=None):
        with av.open(str(path), "w", format=container, container_options=options or {}) as output:
            if title:
                output.metadata["title"] = title
            if video:
                pictures = output.add_stream("mpeg4", rate=1, width=16, height=16)
            if samples is not None:
                stream = output.add_stream(codec, rate=rate_hz, layout="mono", bit_rate=48_000)
            if video:
                picture = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
                output.mux(pictures.encode(picture) + pictures.encode(None))
            if samples is not None:
                frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
                frame.sample_rate, frame.pts = 16_000, 0
                output.mux(stream.encode(frame) + stream.encode(None))
        return path

    return encode
