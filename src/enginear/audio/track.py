"""The result of every decoder, and the limits that apply to all of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enginear.messages import Message
from enginear.messages.reading import KIND_OF_REFUSAL

Numbers = NDArray[Any]  # integers or floats, as they were stored

BLOCK_S = 10
MAX_BLOCK_VALUES = 2**22
MAX_CHANNELS = 256
MIN_RATE_HZ, MAX_RATE_HZ = 100, 1_000_000


class Refusal(Exception):
    """One of messages.reading.REFUSALS, from a decoder that does not know the recording's name."""

    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(Message(code, **values))

    def about(self, name: str) -> Message:
        return Message(KIND_OF_REFUSAL[self.args[0].code], name=name, refusal=self.args[0])


@dataclass(frozen=True)
class Track:
    """Decoded sound, before a channel is picked."""

    rate_hz: float
    n_channels: int
    blocks_from: Callable[[int], Iterator[Numbers]]  # (n_frames, n_channels) from a frame on; may be repeated
    stated_s: float | None = None  # the length, where it is known without decoding

    def __post_init__(self) -> None:
        if not MIN_RATE_HZ <= self.rate_hz <= MAX_RATE_HZ:
            raise Refusal("rate-out-of-range", rate_hz=self.rate_hz, low_hz=MIN_RATE_HZ, high_hz=MAX_RATE_HZ)
        check_channel_count(self.n_channels)


def check_channel_count(n_channels: int) -> None:
    if n_channels > MAX_CHANNELS:
        raise Refusal("too-many-channels", n_channels=n_channels, limit=MAX_CHANNELS)


def block_frames(rate_hz: float, n_channels: int) -> int:
    return min(round(BLOCK_S * rate_hz), MAX_BLOCK_VALUES // n_channels)


def regroup(blocks: Iterable[Numbers], n_frames: int) -> Iterator[Numbers]:
    """The same frames in blocks of `n_frames`, and then what is left."""
    held: list[Numbers] = []
    room = n_frames
    for block in blocks:
        while len(block) >= room:
            yield np.concatenate([*held, block[:room]]) if held else block[:room]
            block, held, room = block[room:], [], n_frames
        if len(block):
            held.append(block)
            room -= len(block)
    if held:
        yield np.concatenate(held)
