"""Read a recording of any length as a series of excerpts, in constant memory."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from enginear.arrays import Samples
from enginear.audio.recording import Recording
from enginear.errors import UnusableSound
from enginear.evidence.excerpt import LONGEST_S, Excerpt, examine
from enginear.evidence.indicators import Calibration, Indicators
from enginear.messages import Message, as_message

Span = tuple[float, float]  # from and to, in seconds from the recording's start
_SHORTEST_LAST_S = 10.0
_MOST_SPANS_NAMED = 4


class Parts:
    """Iterate once. The attributes are then those of the whole recording.

    A part that cannot be examined is left out. Raises UnusableSound if every part is.
    """

    def __init__(self, recording: Recording, calibration: Calibration | None = None) -> None:
        self._recording, self._calibration = recording, calibration or Calibration()
        self._reader_notes: list[str] = []
        self._part_notes: dict[str, str] = {}  # the first of each code
        self._silent: list[Span] = []
        self.spoilt: list[Span] = []  # spoilt by the recorder, so the machine's sound there is unknown
        self.count = 0
        self.duration_s = 0.0
        self.highest: Indicators = {}

    def __iter__(self) -> Generator[Excerpt]:
        refusal = None
        with self._recording.open() as sound:
            self._reader_notes = sound.notes
            for samples in _cut(sound.blocks, sound.rate_hz):
                start_s, self.count = self.duration_s, self.count + 1
                self.duration_s += len(samples) / sound.rate_hz
                try:
                    excerpt = examine(
                        samples, sound.rate_hz, self._recording.name, self._calibration, start_s
                    )
                except UnusableSound as error:
                    is_silent = error.code == "too-quiet-for-lines"
                    add_span(self._silent if is_silent else self.spoilt, (start_s, self.duration_s))
                    refusal = refusal if refusal and is_silent else error
                    continue
                for note in excerpt.notes:
                    self._part_notes.setdefault(as_message(note).code, note)
                for name, value in excerpt.indicators.items():
                    self.highest[name] = max(value, self.highest.get(name, value))
                yield excerpt
        if refusal and not self.highest:
            raise refusal

    @property
    def notes(self) -> tuple[str, ...]:
        """The notes on everything that has been read."""
        notes = [*self._reader_notes, *self._part_notes.values()]
        if self._silent:
            notes.append(Message("silent-parts", spans=spans_phrase(self._silent)))
        if self.spoilt:
            notes.append(Message("spoilt-parts", spans=spans_phrase(self.spoilt)))
        return tuple(notes)


def read_excerpt(recording: Recording, calibration: Calibration | None = None) -> Excerpt:
    """The first part that can be examined, which is all that a baseline or a picture needs."""
    parts = Parts(recording, calibration)
    with closing(iter(parts)) as excerpts:
        return replace(next(excerpts), notes=parts.notes)


def add_span(spans: list[Span], span: Span) -> None:
    """Add a later span, and merge it with the last one if they touch."""
    if spans and span[0] - spans[-1][1] < 0.01:
        spans[-1] = spans[-1][0], span[1]
    else:
        spans.append(span)


def spans_phrase(spans: Iterable[Span]) -> Message:
    """The spans in words, such as "from 1:00 to 2:30"."""
    named = tuple(Message("time-span", start=_clock(start_s), end=_clock(end_s)) for start_s, end_s in spans)
    if (n_more := len(named) - _MOST_SPANS_NAMED) > 0:
        named = (*named[:_MOST_SPANS_NAMED], Message("more-spans", n=n_more))
    return Message("time-spans", spans=named)


def _clock(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _cut(blocks: Iterable[Samples], rate_hz: float) -> Iterator[Samples]:
    """The last two parts share what is left evenly, where the last would be too short to judge."""
    n_part = round(LONGEST_S * rate_hz)
    n_needed = n_part + round(_SHORTEST_LAST_S * rate_hz)
    held: list[Samples] = []
    n_held = 0
    for block in blocks:
        held.append(block)
        n_held += len(block)
        while n_held >= n_needed:
            samples = np.concatenate(held) if len(held) > 1 else held[0]
            held, n_held = [samples[n_part:]], n_held - n_part
            yield samples[:n_part]
    yield from np.array_split(np.concatenate(held), 2 if n_held > 1.01 * n_part else 1)
