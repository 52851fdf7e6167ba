"""FLAC, MP3, m4a, videos and the rest, through the FFmpeg libraries in PyAV."""

import io
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby
from typing import Any, BinaryIO

import av
from av.container import Container, InputContainer

from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.audio.track import Numbers, Refusal, Track, block_frames, regroup
from enginear.messages import Message

# Allow only containers that hold their own sound. A playlist or script would make FFmpeg open other files.
_CONTAINERS = "aac,ac3,aiff,amr,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv"
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
_LENGTH_FROM_BIT_RATE = frozenset({"aac", "ac3", "amr", "eac3", "mp3"})
_EXACT_SEEKING = frozenset({"flac", "mov"})
_SEEK_LEAD_S = 2  # a lossy decoder needs the packets before the one that is wanted
_LENGTH_TOLERANCE_S = 0.3  # encoders pad, and containers count the padding differently
_MAX_JITTER_S = 0.07
_MAX_DAMAGED_SHARE = 0.25
_AMR_PAUSE_BYTES = 7  # a packet this small marks a pause in AMR, and FFmpeg rejects it
_MAX_OGG_PAGE_BYTES = 65_307
_JOINED_SAMPLES = 1 << 15


def open_compressed(file: BinaryIO, notes: list[str]) -> Track:
    # The first frame gives the true rate and channels; headers understate both for HE-AAC.
    with _open_stream(file) as (container, stream):
        first = next(_Decoding(container, stream).frames(), None)
        can_seek = container.format.name.split(",")[0] in _EXACT_SEEKING
        stated_s = None if container.format.name in _LENGTH_FROM_BIT_RATE else _stated_s(container, stream)
    if first is None:
        raise Refusal("nothing-decoded")
    rate_hz, n_channels = first.sample_rate, first.layout.nb_channels

    def pieces_from(start: int) -> Generator[Numbers]:
        with _open_stream(file) as (container, stream):
            decoding = _Decoding(container, stream)
            frames, at = decoding.frames(), 0
            if can_seek and first.time is not None and start > _SEEK_LEAD_S * rate_hz:
                container.seek(round((first.time + start / rate_hz - _SEEK_LEAD_S) * av.time_base))
                if (landed := next(frames, None)) is None or landed.time is None:
                    return
                frames, at = chain([landed], frames), round((landed.time - first.time) * rate_hz)
            try:
                for piece in _as_floats(frames, like=first):
                    yield piece[max(start - at, 0) :]
                    at += len(piece)
            finally:
                decoding.note_damage(notes)
            decoding.check_damage()
            if note := _cut_short_note(
                file, container, stream, read_s=at / rate_hz + max(decoding.lost_s, 0)
            ):
                notes.append(note)

    def blocks_from(start: int) -> Iterator[Numbers]:
        with closing(pieces_from(start)) as pieces:
            yield from regroup(pieces, block_frames(rate_hz, n_channels))

    return Track(rate_hz, n_channels, blocks_from, stated_s or None)


def read_tags(file: BinaryIO) -> dict[str, str]:
    """The tags of the container and its audio stream, by lower-case name."""
    with _open_stream(file) as (container, stream):
        return {name.lower(): text for name, text in (stream.metadata | container.metadata).items()}


@contextmanager
def _open_stream(file: BinaryIO) -> Iterator[tuple[InputContainer, av.AudioStream]]:
    file.seek(0)
    head = file.read(HEAD_BYTES)
    # Up to PyAV 18, a tag that is not UTF-8 raises an error without this option. Later versions do not need
    # it.
    tags: dict[str, Any] = {"metadata_errors": "replace"} if hasattr(Container, "metadata_errors") else {}
    try:
        with av.open(_Nameless(file), "r", container_options=_OPTIONS, **tags) as container:
            if not container.streams.audio:
                raise Refusal("no-sound-track")
            # Phones add a spatial track that only their maker can decode.
            stream = next((stream for stream in container.streams.audio if stream.codec_context), None)
            if stream is None:
                raise Refusal("unknown-codec")
            yield container, stream
    except av.FFmpegError as error:
        if head[4:8] == b"ftyp":
            raise Refusal("mp4-index-lost") from error
        if identify(head) is Format.UNKNOWN:
            raise Refusal("foreign-format") from error
        raise Refusal("unknown-format") from error


class _Nameless:
    """A file object that hides its name, so that FFmpeg detects the format from the content alone."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        self._file, self.read, self.tell = file, file.read, file.tell

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError:  # FFmpeg seeks to bad offsets in damaged files, and expects -1 as from C
            return -1


class _Decoding:
    """One pass over a stream, which skips damaged packets and counts them."""

    def __init__(self, container: InputContainer, stream: av.AudioStream) -> None:
        self._container, self._stream = container, stream
        self._n_bytes = self._n_damaged_bytes = self._n_damaged = 0
        self.lost_s = 0.0  # measured by time stamps, because demuxers drop damaged pages silently

    def frames(self) -> Iterator[av.AudioFrame]:
        due_s = None
        for frame in self._decoded():
            if frame.time is not None:
                self.lost_s += 0 if due_s is None else frame.time - due_s
                due_s = frame.time
            if due_s is not None:
                due_s += frame.samples / frame.sample_rate
            yield frame

    def _decoded(self) -> Iterator[av.AudioFrame]:
        try:
            for packet in self._container.demux(self._stream):
                self._n_bytes += packet.size
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:
                    self._n_damaged += 1
                    self._n_damaged_bytes += packet.size
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when damage looks like a new stream
            self._n_damaged += 1

    @property
    def _are_pauses(self) -> bool:
        is_amr = self._stream.codec_context.name.startswith("amr")
        return is_amr and self._n_damaged_bytes <= _AMR_PAUSE_BYTES * self._n_damaged

    def note_damage(self, notes: list[str]) -> None:
        if self._n_damaged and self._are_pauses:
            notes.append(Message("pauses-skipped", n=self._n_damaged))
        elif self._n_damaged:
            notes.append(Message("packets-skipped", n=self._n_damaged))
        elif self.lost_s > _MAX_JITTER_S:
            notes.append(Message("sound-skipped", lost_s=self.lost_s))

    def check_damage(self) -> None:
        if self._n_damaged > 1 and self._n_damaged_bytes > _MAX_DAMAGED_SHARE * self._n_bytes:
            if self._are_pauses:
                raise Refusal("stored-as-pauses")
            raise Refusal("many-damaged-packets", share=self._n_damaged_bytes / self._n_bytes)


def _as_floats(frames: Iterable[av.AudioFrame], *, like: av.AudioFrame) -> Iterator[Numbers]:
    """Interleaved floats at one rate and channel layout, even if a joined file changes them midway."""
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        converter = av.AudioResampler("flt", like.layout, like.sample_rate)
        for frame in chain(_joined(run), [None]):
            for converted in converter.resample(frame):
                yield converted.to_ndarray().reshape(-1, like.layout.nb_channels)


def _joined(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Fewer and longer frames, since converting a frame costs about as much as decoding it."""
    waiting = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # the queue would refuse the time stamps after a lost packet
        waiting.write(frame)
        if waiting.samples >= _JOINED_SAMPLES and (joined := waiting.read()):
            yield joined
    if rest := waiting.read():
        yield rest


def _stated_s(container: InputContainer, stream: av.AudioStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base


def _cut_short_note(
    file: BinaryIO, container: InputContainer, stream: av.AudioStream, *, read_s: float
) -> Message | None:
    file_size = file.seek(0, io.SEEK_END)
    if container.format.name == "ogg":  # states no length, but flags its last page
        file.seek(max(file_size - _MAX_OGG_PAGE_BYTES, 0))
        page = file.read().rpartition(b"OggS\0")[2]
        is_whole = (
            len(page) >= 22 and page[0] & 4 and len(page) >= 22 + page[21] + sum(page[22 : 22 + page[21]])
        )
        return None if is_whole else Message("cut-short-at", read_s=read_s)
    stated_s = _stated_s(container, stream)
    if (
        container.format.name in _LENGTH_FROM_BIT_RATE
        and stated_s * (stream.bit_rate or 0) / 8 <= 1.01 * file_size
    ):
        return None  # the length was only estimated from the file's size
    is_short = stated_s - read_s > _LENGTH_TOLERANCE_S
    return Message("cut-short-by", percent=int(100 * read_s / stated_s)) if is_short else None
