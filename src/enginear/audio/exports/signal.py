"""Find the sound column and its sample rate in an export, or say which option is needed."""

import re

import numpy as np

from enginear.audio.channels import Channel, asked_channel
from enginear.audio.exports.rates import rate_of_setting, rates_in_titles, settle_rate, words
from enginear.audio.exports.table import Column, ExportTable
from enginear.audio.exports.timing import is_axis, rate_of_times, unevenness
from enginear.audio.exports.waveform import check_channels, check_waveform
from enginear.audio.memory import memory_track
from enginear.audio.track import Refusal, Track
from enginear.messages import Message

_ALIKE_CORRELATION = 0.99
_MAX_LISTED = 20


@np.errstate(all="ignore")  # values that are not finite are refused later, if they are the ones read
def table_track(table: ExportTable, *, channel: Channel, rate_hz: float | None, notes: list[str]) -> Track:
    """The one column that is the sound. Channels are numbered without the time and index columns."""
    axes, signals, stated = [], [], rates_in_titles(table.titles)
    for column in (c for c in table.columns if c.values.dtype.kind != "U" and len(c.values)):
        if is_axis(column, alone=len(table.columns) == 1):
            axes.append(column)
        elif (rate := rate_of_setting(column.name, str(column.values[0]))) and not np.ptp(column.values):
            stated.append(rate)
        else:
            signals.append(column)
    if not signals:
        raise Refusal("no-signal-column")
    timed = {axis: rate for axis in axes if (rate := rate_of_times(axis))}
    is_timed = any((axis.values[1:] > axis.values[:-1]).all() for axis in timed)
    check_channels(signals, table.titles, timed=is_timed)
    if (signal := _pick(signals, channel, notes)) is None:
        if rate_hz or stated or signals[0].rates or timed:
            raise Refusal("unlike-channels", n=len(signals), channels=_listed(signals))
        raise Refusal("unlike-channels-no-rate", n=len(signals), channels=_listed(signals))

    beside = [c for c in table.columns if len(c.values) == len(signal.values) or c.values.dtype.kind == "U"]
    timed = {axis: rate for axis, rate in timed.items() if axis in beside}
    check_waveform(signal, beside, table.titles, timed=is_timed and bool(timed))
    uneven = (
        None if timed else next(filter(None, (unevenness(axis) for axis in axes if axis in beside)), None)
    )
    rates = [*(signal.rates or stated), *timed.values()]
    if rates and not timed and any(c not in beside and c.rates == signal.rates for c in signals):
        notes.append(Message("rate-shared", rate_hz=rates[0].hz))
    return memory_track(signal.values[:, None], settle_rate(rates, uneven, rate_hz, notes))


def _pick(signals: list[Column], channel: Channel, notes: list[str]) -> Column | None:
    if isinstance(channel, str) and any(column.name for column in signals):
        return _named(signals, channel)
    if isinstance(channel, int) and 1 < len(signals) < channel:
        raise Refusal("no-such-column", channel=channel, channels=_listed(signals))
    index = asked_channel(channel, len(signals), notes)
    if index is None:
        # Keep a named column of zeros. It may be an unplugged microphone, which no other may replace.
        live = [column for column in signals if column.name or column.values.any()] or signals[:1]
        return live[0] if all(_alike(live[0], other) for other in live[1:]) else None
    if len(signals) > 1 and signals[index].name:
        notes.append(Message("channel-named", number=index + 1, name=signals[index].name))
    return signals[index]


def _named(signals: list[Column], wanted: str) -> Column:
    """Find a column by its exact name, or else ignoring case, then unit and path, then other words."""
    ways = [
        [each for each in signals if tidy(each.name) == tidy(wanted)] for tidy in (str, str.casefold, _bare)
    ]
    for found in *ways, [each for each in signals if f" {words(wanted)} " in f" {words(each.name)} "]:
        if len(found) == 1:
            return found[0]
    raise Refusal("no-column-named", channel=wanted, channels=_listed(signals))


def _bare(name: str) -> str:
    return re.split(r"\.|: ", re.sub(r"[(\[].*?[)\]]", "", name))[-1].strip().casefold()


def _alike(one: Column, other: Column) -> bool:
    """Whether the columns hold the same sound. First differences are compared, to ignore a shared drift."""
    if len(one.values) != len(other.values) or len(one.values) < 2:
        return False
    first, second = np.diff(np.array([one.values, other.values], dtype=np.float64))
    return bool(abs(first @ second) > _ALIKE_CORRELATION * np.linalg.norm(first) * np.linalg.norm(second))


def _listed(signals: list[Column]) -> str:
    listed = []
    for number, column in enumerate(signals[:_MAX_LISTED], 1):
        low, high = float(np.fmin.reduce(column.values)), float(np.fmax.reduce(column.values))
        extent = "(empty)" if np.isnan(low) else f"({low:.3g} … {high:.3g})"
        listed.append(" ".join(filter(None, [str(number), column.name[:60], extent])))
    return ", ".join(listed) + (", …" if len(signals) > _MAX_LISTED else "")
