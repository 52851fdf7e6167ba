"""Refuse a column that is not a single waveform, because its verdict would look valid."""

import re
from collections.abc import Sequence

import numpy as np

from enginear.audio.exports.rates import is_called, words
from enginear.audio.exports.table import MIN_SIGNAL_FRAMES, Column
from enginear.audio.track import Numbers, Refusal

_DECIBELS = r"d ?b ?(a|c|z|v|u|m|fs|spl)?|decibels?"
_DECIBEL_TITLE = rf"(?i)\b({_DECIBELS}) scale|\b(in|units?|scale|values)[\s:=,;(\[]+({_DECIBELS})\b(?!\W*\d)"
_LEVELS = r"rms|la?eq|spl|fft|psd|spectrum|spektrum"
_FREQUENCIES = r"fre[qk]\w*|f|k? ?hz|orders?|cpm"
_KEYS = r"(axis|achse|chan(nel)?|kanal|sensor|signal|variable|tag)( (id|name|no|number))?|name|id"
# Title words that suggest a single column is interleaved or decimated, unless each sample has a time.
_UNCLEAR_TITLE = (
    r"(?i)interleaved(?!\W*(no|false|off))|alternate (lines|rows)|(?<![\d.])\b[2-9] channels"
    r"|\b(channels|channel count|decimation|downsampl\w+)( factor)?[\s:=,;]+(1\d|[2-9])"
)
_PROBE_FRAMES = 2**16


def check_waveform(signal: Column, beside: Sequence[Column], titles: Sequence[str], *, timed: bool) -> None:
    """Refuse a column that is not a waveform.

    `beside` has the table's columns of the same length. `timed` says that each sample has its own time.
    """
    values = signal.values[:_PROBE_FRAMES].astype(np.float64)
    floor, low, middle, high, top = np.percentile(values, [0, 1, 50, 99, 100], method="nearest")
    is_long = len(values) >= MIN_SIGNAL_FRAMES
    if sign := _title(_DECIBEL_TITLE, titles) or (is_called(_DECIBELS, signal.name) and signal.name):
        raise Refusal("is-in-decibels", sign=sign)
    # A waveform in decibels has a long tail of low values, from its zero crossings.
    if is_long and floor < 0 >= top and middle > -120 and middle - low > max(20, 2 * (high - middle)):
        raise Refusal("is-in-decibels", sign=f"{low:.0f} … {top:.0f}")
    for column in beside:
        start = column.values[:_PROBE_FRAMES]
        if (
            not timed
            and is_called(_FREQUENCIES, column.name)
            and len(start) > 1
            and (start[1:] > start[:-1]).all()
        ):
            raise Refusal("is-a-spectrum", sign=column.name)
        if column is not signal and (keys := _channel_keys(column)):
            raise Refusal("is-in-long-form", keys=keys)
    if floor >= 0 and (sign := _title(rf"(?i)\b({_LEVELS})\b", [signal.name, *([] if timed else titles)])):
        raise Refusal("is-a-spectrum", sign=sign)
    if is_long and not timed and 0 <= 2 * floor < middle < top / 10:  # a spectrum: peaks on a floor near zero
        raise Refusal("is-a-spectrum", sign=f"{floor:.2g} … {top:.2g}")
    if len(values) > 4000 and not timed and (n := _interleaved(values)):
        raise Refusal("is-interleaved", n=n)


def check_channels(signals: Sequence[Column], titles: Sequence[str], *, timed: bool) -> None:
    """Refuses one column that holds several channels, and several columns that hold one."""
    n, n_frames = len(signals), len(signals[0].values)
    if n == 1 and not timed and (line := _title(_UNCLEAR_TITLE, titles)):
        raise Refusal("header-not-understood", line=line)
    if n > 1 and n_frames > 256 and len({(re.sub(r"\d", "", c.name), len(c.values)) for c in signals}) == 1:
        # If the columns are one signal, a line's last value correlates with the next line's first, as
        # neighbouring values do.
        first, second, last = (signals[at].values[:_PROBE_FRAMES].astype(np.float64) for at in (0, 1, -1))
        wrap, along, down = (np.mean(d**2) for d in (first[1:] - last[:-1], second - first, np.diff(first)))
        is_counted = not signals[0].name and _title(
            rf"(?i)(samples|points|length)\W+{n * n_frames}\b", titles
        )
        if is_counted or 0.8 * along < wrap < min(1.25 * along, 0.75 * down, 1.5 * first.var()):
            raise Refusal("several-to-a-line", n=n)


def _title(pattern: str, titles: Sequence[str]) -> str:
    return next((line.strip()[:80] for line in titles if re.search(pattern, line[:1000])), "")


def _channel_keys(column: Column) -> tuple[str, ...]:
    """The values of a column that names each row's channel. They alternate or come in blocks."""
    values, is_named = column.values, re.fullmatch(_KEYS, words(column.name))
    keys = np.unique(np.r_[values[:1000], values[:: 1 + len(values) // 1000]])
    if not 1 < len(keys) <= (64 if is_named else 8) or len(values) < MIN_SIGNAL_FRAMES:
        return ()
    n_changes = np.count_nonzero(values[1:] != values[:-1])
    is_key = n_changes > 0.95 * len(values) or (
        is_named and (n_changes < len(keys) or keys.dtype.kind == "U")
    )
    return tuple(map(str, keys[:8])) if is_key else ()


def _interleaved(values: Numbers) -> int | None:
    """The number of interleaved channels. With n, samples correlate at a lag of n but not below it."""
    values = values - values.mean()
    likeness = [values[lag:] @ values[:-lag] / (values @ values or 1) for lag in range(1, 9)]
    for n in range(2, 9):
        offsets = values[: len(values) // n * n].reshape(-1, n).mean(axis=0)
        is_apart = max(map(abs, likeness[: n - 1])) < likeness[n - 1] - 0.55  # a tone reaches 0.5
        if is_apart or (n <= 3 and offsets.var() > values.var() / 2):
            return n
    return None
