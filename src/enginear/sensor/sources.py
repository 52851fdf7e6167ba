"""Microphones, streams and standard input, each as blocks of all its channels. All of them time out."""

import errno
import json
import os
import select
import subprocess
import sys
import time
from collections.abc import Generator
from io import BufferedReader, FileIO
from typing import NamedTuple

import numpy as np

from enginear.arrays import Samples
from enginear.audio.pcm import pcm_sound
from enginear.errors import UnreadableSound
from enginear.sensor.config import Source

STALL_S = 10.0
_START_S = 30.0  # time to import PortAudio on a small, busy computer
_MICROPHONE = sys.executable, "-P", "-m", "enginear.sensor.microphone_process"
_NO_SOUND_TRACK = "It has no sound track. Turn the camera's microphone on."


class Block(NamedTuple):
    rate_hz: float
    samples: Samples  # (n_frames, n_channels)


def blocks(source: Source, *, n_channels: int) -> Generator[Block]:
    """The source's blocks.

    Only standard input ends normally. Others raise UnreadableSound, with no password.
    """
    if source.stdin:
        return _standard_input(source.rate_hz or 0)
    return _stream(source) if source.stream else _microphone(source, n_channels)


def _standard_input(rate_hz: int) -> Generator[Block]:
    # A reader of its own, since Python cannot shut down while a thread waits on sys.stdin.
    pipe = BufferedReader(FileIO(sys.stdin.fileno(), closefd=False))
    for samples in pcm_sound(pipe, rate_hz=rate_hz).blocks:
        yield Block(rate_hz, samples[:, None])


def _stream(source: Source) -> Generator[Block]:
    import av
    import certifi

    options = {
        "protocol_whitelist": "rtsp,rtsps,rtp,tcp,tls,http,https,crypto",  # a playlist must open no file
        "rtsp_transport": "tcp",  # a packet lost over UDP would sound like a knock
        "tls_verify": "1",
        "ca_file": str(source.ca or certifi.where()),
        "analyzeduration": "500000",
    }
    sound_only = options | {"allowed_media_types": "audio"}
    try:
        with av.open(str(source.stream), "r", container_options=sound_only, timeout=STALL_S) as container:
            if not container.streams.audio:
                raise UnreadableSound(_NO_SOUND_TRACK)
            track, to_floats = container.streams.audio[0], av.AudioResampler("fltp")
            heard_at = time.monotonic()
            for packet in container.demux():
                if time.monotonic() - heard_at > STALL_S:  # the picture may go on without the sound
                    raise UnreadableSound(f"It has sent no sound for {STALL_S:g} s.")
                if packet.stream is not track:
                    continue
                for frame in (one for raw in track.decode(packet) for one in to_floats.resample(raw)):
                    yield Block(frame.sample_rate, np.asarray(frame.to_ndarray().T, np.float32))
                    heard_at = time.monotonic()
    except av.ExitError:
        raise UnreadableSound(f"It has not answered for {STALL_S:g} s.") from None
    except av.FFmpegError as error:  # its own text holds the whole address
        # A camera may lock its user out after a few wrong passwords.
        is_login = isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError)
        if isinstance(error, av.HTTPError) and not is_login and _has_picture_alone(source, options):
            raise UnreadableSound(_NO_SOUND_TRACK) from None
        may_be_tls = error.errno == errno.EIO and str(source.stream).lower().startswith(("https", "rtsps"))
        hint = " Its certificate may not be trusted: see `ca`." if may_be_tls else ""
        raise UnreadableSound(f"{error.strerror}.{hint}") from None
    raise UnreadableSound("The stream has ended.")


def _has_picture_alone(source: Source, options: dict[str, str]) -> bool:
    """Whether the stream has only video. An RTSP server's own error does not give that cause."""
    import av

    if not str(source.stream).lower().startswith("rtsp"):
        return False
    try:
        with av.open(str(source.stream), "r", container_options=options, timeout=STALL_S) as container:
            return not container.streams.audio
    except av.FFmpegError:
        return False


def _microphone(source: Source, n_channels: int) -> Generator[Block]:
    """Read a microphone in a separate process.

    PortAudio lists devices only once, and can hang on a driver.
    """
    command = [*_MICROPHONE, source.device or "", str(source.rate_hz or 0), str(n_channels)]
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=pipe, stderr=nowhere) as process:
        try:
            assert process.stdout
            descriptor, waiting = process.stdout.fileno(), b""
            while b"\n" not in waiting:
                waiting += _read(descriptor, _START_S)
            line, _, waiting = waiting.partition(b"\n")
            if "error" in (header := json.loads(line)):
                raise UnreadableSound(header["error"])
            width = header["n_channels"]
            while True:
                waiting += _read(descriptor, STALL_S)
                n_values = len(waiting) // (4 * width) * width
                frames = np.frombuffer(waiting, np.float32, n_values).reshape(-1, width)
                yield Block(header["rate_hz"], frames)
                waiting = waiting[4 * n_values :]
        finally:
            process.kill()


def _read(descriptor: int, patience_s: float) -> bytes:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    if poll.poll(1000 * patience_s) and (content := os.read(descriptor, 1 << 16)):
        return content
    raise UnreadableSound("It has stopped sending sound. Check that it is still connected.")
