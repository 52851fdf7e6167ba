"""A Recording says where some sound is. Opening it gives a Sound."""

import math
import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from enginear.arrays import Samples
from enginear.audio.channels import asked_channel, live_channel, tidy_channel
from enginear.audio.exports.signal import table_track
from enginear.audio.exports.table import ExportTable
from enginear.audio.files import open_file
from enginear.audio.memory import as_frames, memory_track
from enginear.audio.samples import as_samples
from enginear.audio.track import Numbers, Refusal, Track
from enginear.errors import SoundTooLong, UnreadableSound
from enginear.messages import Message

_END_TOLERANCE_S = 0.1  # people round a file's length up
_MAX_SPAN_S = 1e9
_ROUGH_RATE = 0.98  # allows for the error in a rate from a table's first rows
_SAME_RATE = 1e-3  # a rate from time stamps is seldom a round number
_KEPT_BLOCKS = 2  # with the one after them, as much sound as choosing a channel reads anyway
_PADDING_S = 0.5  # what an encoder may add to a sound of just the longest length


@dataclass
class Sound:
    """An open recording or microphone, which gives mono samples in blocks.

    Attributes:
        rate_hz: The source's own sample rate.
        blocks: Float32 arrays of finite samples. There is at least one, and none is empty.
        notes: Problems in reading, for the user. The list is complete once `blocks` has ended.
        stated_s: The length according to the header. A damaged compressed file may be shorter.

    >>> with enginear.Recording("today.wav").open() as sound:
    ...     sum(len(block) for block in sound.blocks) / sound.rate_hz
    10.0
    """

    rate_hz: float
    blocks: Iterator[Samples]
    notes: list[str] = field(default_factory=list)
    stated_s: float | None = None


@dataclass(frozen=True, eq=False)
class Recording:
    """A file, an array or a part of one, which is read only when it is needed.

    Args:
        source: A path, or samples. The longer axis of an array is time.
        rate_hz: The sample rate, used only if the source stores none.
        channel: A number from 1, or a name. The default is the first channel with sound.
        start_s, end_s: The part to read. The default is all of it.
        title: What messages call it, in place of the path.
        longest_s: Decoding raises SoundTooLong half a second past this length, which allows for an
            encoder's padding. Use it for files from others, since a small file can unpack to hours.
        most_samples: The same kind of limit, on the samples of all channels together.

    >>> samples, rate_hz = enginear.Recording("today.wav", start_s=2, end_s=5).read(first_s=60)
    >>> len(samples) / rate_hz
    3.0
    """

    source: Path | ArrayLike
    rate_hz: float | None = None
    channel: int | str | None = None
    start_s: float = 0.0
    end_s: float | None = None
    title: str | None = None

    longest_s: float | None = None
    most_samples: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.source, str | os.PathLike) and not isinstance(self.source, Path):
            object.__setattr__(self, "source", Path(self.source))

    @property
    def name(self) -> str:
        """What messages call this recording."""
        return self.title or (str(self.source) if isinstance(self.source, Path) else "the array")

    @contextmanager
    def open(self) -> Iterator[Sound]:
        """Open it as a Sound, in a `with` block. It may raise UnreadableSound or SoundTooLong."""
        notes: list[str] = []
        with ExitStack() as stack:
            with self._naming_refusals():
                self._check_span()
                track, index = self._open_channel(notes, stack)
            if self.rate_hz and not math.isclose(self.rate_hz, track.rate_hz, rel_tol=_SAME_RATE):
                notes.append(Message("rate-overruled", rate_hz=track.rate_hz, given_hz=self.rate_hz))
            blocks = stack.enter_context(closing(self._samples(track, index)))
            yield Sound(track.rate_hz, blocks, notes, self._stated_s(track))

    def read(self, *, first_s: float, notes: list[str] | None = None) -> tuple[Samples, float]:
        """Return up to `first_s` seconds as one array, and their rate. Problems are appended to `notes`."""
        with self.open() as sound:
            blocks, room = [], first_s * sound.rate_hz
            for block in sound.blocks:
                blocks.append(block[: round(min(room, len(block)))])
                if (room := room - len(block)) <= 0:
                    break
            if notes is not None:
                notes += sound.notes
            return np.concatenate(blocks), sound.rate_hz

    @contextmanager
    def _naming_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise UnreadableSound(refusal.about(self.name)) from refusal.__cause__
        except OSError as error:
            failed = Refusal("read-failed", cause=error.strerror or str(error))
            raise UnreadableSound(failed.about(self.name)) from error

    def _check_span(self) -> None:
        end_s = _MAX_SPAN_S if self.end_s is None else self.end_s
        if not 0 <= self.start_s < end_s <= _MAX_SPAN_S:
            raise Refusal("impossible-span", span=self._span)

    @property
    def _span(self) -> str:
        return f"from {self.start_s:g} s to " + ("its end" if self.end_s is None else f"{self.end_s:g} s")

    def _stated_s(self, track: Track) -> float | None:
        if track.stated_s is None:
            return None
        return max(min(track.stated_s, self.end_s or math.inf) - self.start_s, 0)

    def _open_channel(self, notes: list[str], stack: ExitStack) -> tuple[Track, int]:
        channel = tidy_channel(self.channel)
        if isinstance(self.source, Path):
            opened = open_file(self.source, notes, stack, self._watch_table)
        else:
            samples = as_frames(self.source)
            if self.rate_hz is None:
                raise Refusal("array-without-rate")
            opened = memory_track(samples, self.rate_hz)
        if isinstance(opened, ExportTable):
            return table_track(opened, channel=channel, rate_hz=self.rate_hz, notes=notes), 0

        index = asked_channel(channel, opened.n_channels, notes)
        return self._survey(opened, notes) if index is None else (opened, index)

    def _survey(self, track: Track, notes: list[str]) -> tuple[Track, int]:
        """Choose a channel by its sound. A short recording is kept, so that it is decoded only once."""
        lasting, n_earlier = notes.copy(), len(notes)
        with closing(self._frames(track)) as frames:
            opening = list(islice(frames, _KEPT_BLOCKS + 1))
            index = live_channel(chain(opening, frames), track.rate_hz, track.n_channels, lasting)
        if len(opening) > _KEPT_BLOCKS:
            notes[:] = lasting  # drop the decoder's notes from this pass, since the next pass repeats them
            return track, index
        notes[:] = lasting + notes[n_earlier:]
        return replace(track, blocks_from=lambda _: iter(opening)), index

    def _watch_table(self, start: ExportTable, n_rows: int) -> None:
        """Stops the parsing of a table that is too long, at the rate that its first rows give."""
        if self.longest_s is None and self.most_samples is None:
            return
        with suppress(Refusal):  # the complete table may resolve the refusal
            track = table_track(start, channel=tidy_channel(self.channel), rate_hz=self.rate_hz, notes=[])
            stop = min(n_rows, (self.end_s or math.inf) * track.rate_hz)
            self._check_length(track, n_frames=int(_ROUGH_RATE * stop - self.start_s * track.rate_hz))

    def _samples(self, track: Track, index: int) -> Generator[Samples]:
        with self._naming_refusals(), closing(self._frames(track)) as frames:
            one_channel = (block[:, index] for block in frames)
            yield from as_samples(one_channel, rate_hz=track.rate_hz, start_s=self.start_s)

    def _frames(self, track: Track) -> Generator[Numbers]:
        """The span's frames, with every channel."""
        at = start = round(self.start_s * track.rate_hz)
        stop = math.inf if self.end_s is None else max(round(self.end_s * track.rate_hz), start + 1)
        for block in track.blocks_from(start):
            wanted = block[: int(min(stop - at, len(block)))]
            self._check_length(track, n_frames=at - start + len(wanted))
            yield wanted
            if (at := at + len(block)) >= stop:
                return
        if at == 0:
            raise Refusal("only-a-header")
        if at == start:
            raise Refusal("ends-before-span", span=self._span)
        if self.end_s is not None and self.end_s - at / track.rate_hz > _END_TOLERANCE_S:
            raise Refusal("ends-within-span", end_s=at / track.rate_hz, span=self._span)

    def _check_length(self, track: Track, *, n_frames: int) -> None:
        if self.longest_s is not None and n_frames > (self.longest_s + _PADDING_S) * track.rate_hz:
            raise SoundTooLong(Message("over-length-limit", name=self.name, limit_s=self.longest_s))
        if self.most_samples is not None and n_frames * track.n_channels > self.most_samples:
            raise SoundTooLong(Message("over-sample-limit", name=self.name, limit=self.most_samples))


Source = str | os.PathLike[str] | ArrayLike | Recording  # the ways in which callers may name some sound


def as_recording(source: Source, *, rate: float | None = None, channel: int | str | None = None) -> Recording:
    if isinstance(source, Recording):
        return source
    return Recording(Path(source) if isinstance(source, str | os.PathLike) else source, rate, channel)
