"""Convert stored numbers to finite float32 samples, without losing precision that the sound needs."""

from collections.abc import Iterable, Iterator

import numpy as np

from enginear.arrays import Samples
from enginear.audio.track import Numbers, Refusal

MIN_PEAK, MAX_PEAK = 1e-15, 1e12  # the power spectrum of anything between them fits in float32
_OFFSET_FRAMES = 4096
_MAX_OFFSET_RATIO = 1000  # beyond it, float32 keeps fewer than 14 bits of the sound


def as_samples(blocks: Iterable[Numbers], *, rate_hz: float, start_s: float) -> Iterator[Samples]:
    """`blocks` are one channel's. Floats keep their scale; integers are scaled to full scale."""
    n_frames, peak = 0, 0.0
    offset: float | None = None
    for stored in blocks:
        block = full_scale(stored)
        block_peak = max(float(block.max()), -float(block.min()))
        if not np.isfinite(block_peak):
            at_s = start_s + (n_frames + int(np.argmin(np.isfinite(block)))) / rate_hz
            raise Refusal("not-finite", at_s=at_s)
        peak = max(peak, block_peak)
        if peak > MAX_PEAK:
            raise Refusal("samples-too-large", peak=peak, limit=MAX_PEAK)
        if block.dtype.itemsize > 4:
            offset = _swamping_offset(block) if offset is None else offset
            if offset:
                block = np.where(block == 0, 0, block - offset)  # padding stays silent
        n_frames += len(block)
        yield np.require(block, np.float32, ["C", "A", "W", "E"])
    if 0 < peak < MIN_PEAK:
        raise Refusal("samples-too-small", peak=peak, limit=MIN_PEAK)


def full_scale(block: Numbers) -> Numbers:
    """Integers as fractions of their range; floats as they are."""
    if block.dtype.kind == "f":
        return block
    if block.dtype.itemsize == 8:  # no converter has 64 bits, so these are raw counts, as from a list of ints
        return block.astype(np.float64)
    half_range = 2.0 ** (8 * block.dtype.itemsize - 1)
    scaled: Numbers = np.multiply(block, 1 / half_range, dtype=np.result_type(block.dtype, np.float32))
    return scaled - 1 if block.dtype.kind == "u" else scaled


def _swamping_offset(block: Numbers) -> float | None:
    """A DC offset so large that it must be removed before the cast to float32, such as air pressure in Pa.

    Returns 0 if there is none, and None if there has been no sound yet to compare it with.
    """
    onset = int(np.argmax(block != block[0]))
    if not onset:
        return None
    low, middle, high = np.percentile(block[onset : onset + _OFFSET_FRAMES], [10, 50, 90])
    return float(middle) if 0 < _MAX_OFFSET_RATIO * (high - low) < abs(middle) else 0.0
