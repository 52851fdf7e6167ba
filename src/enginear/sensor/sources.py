"""Read a microphone, a stream or standard input, in blocks with all channels."""

import errno
import sys
import time
from collections.abc import Generator
from io import BufferedReader, FileIO

import numpy as np

from enginear.arrays import Samples
from enginear.audio.pcm import pcm_sound
from enginear.errors import UnreadableSound
from enginear.messages import Message
from enginear.sensor.config import Source
from enginear.sensor.microphone import microphone_blocks

STALL_S = 10.0
_NO_SOUND_TRACK = Message("stream-without-sound")
Block = tuple[float, Samples]  # the sample rate, and samples of shape (n_frames, n_channels)


def blocks(source: Source, *, n_channels: int) -> Generator[Block]:
    """Only standard input ends normally. Other sources raise UnreadableSound, which shows no password."""
    if source.stdin:
        return _standard_input(source.rate_hz or 0)
    return _stream(source) if source.stream else microphone_blocks(source, n_channels, STALL_S)


def _standard_input(rate_hz: int) -> Generator[Block]:
    # Use a separate reader, because Python cannot shut down while a thread waits on sys.stdin.
    pipe = BufferedReader(FileIO(sys.stdin.fileno(), closefd=False))
    for samples in pcm_sound(pipe, rate_hz=rate_hz).blocks:
        yield rate_hz, samples[:, None]


def _stream(source: Source) -> Generator[Block]:
    import av
    import certifi

    options = {
        "protocol_whitelist": "rtsp,rtsps,rtp,tcp,tls,http,https,crypto",  # but no local files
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
                    yield frame.sample_rate, np.asarray(frame.to_ndarray().T, np.float32)
                    heard_at = time.monotonic()
    except av.ExitError:
        raise UnreadableSound(f"It has not answered for {STALL_S:g} s.") from None
    except av.FFmpegError as error:  # not shown whole, because its text has the address and the password
        # Do not connect again after a wrong password, because a camera may lock the account.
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
