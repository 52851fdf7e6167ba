"""Recognise a time or index column, and derive the sample rate from it if that is unambiguous."""

import re

import numpy as np

from enginear.audio.exports.rates import MIN_UNITLESS_RATE_HZ, StatedRate, is_called, tidy_rate_hz, words
from enginear.audio.exports.table import Column
from enginear.audio.track import Numbers
from enginear.messages import Message

_TIME = r"time ?stamps?|times?|t|tt|zeit|temps|tiempo|tempo|tijd|czas|время|时间|時間|x value"
_INDEX = r"index|idx|n|no|nr|i|samples?|frame|row"
_REMARK = (
    r"[ck]omm?ent\w*|remar\w+|bemerkung\w*|not(e|es|iz|a|as)|annotations?|mark(er)?s?|events?|labels?|tags?"
    r"|flags?|status|state|errors?|alarms?|triggers?|info|description|text|date|units?|unnamed"
)
_UNITS_S = {
    r"s|secs?|seconds?|sek|sekunden": 1.0,
    r"ms|msecs?|millis(?:econds?)?": 1e-3,
    r"us|usecs?|micros(?:econds?)?": 1e-6,
    r"ns|nsecs?|nanos(?:econds?)?": 1e-9,
}
_MIN_TICKS = 50  # with fewer distinct stamps, rounding hides the rate
_WANDER_STEPS, _WANDER_SHARE = 3, 5e-4  # allowed clock error, in a short and in a long recording
# Leading digits of rates whose rounded time steps alternate.
_ROUNDED_RATES = 5.12, 6, 6.4, 8, 8.19, 8.82, 9.6


def is_axis(column: Column, *, alone: bool) -> bool:
    """Whether the column counts time or samples. Such a column only rises, which sound never does."""
    name, values = _own_name(column.name), column.values
    n_falls = np.count_nonzero(values[1:] < values[:-1])
    if is_called(_TIME, name) or _unit_s(name):  # a clock may be reset, and a "time signal" is not a clock
        return len(values) > 1 and bool(n_falls <= len(values) // 100)
    may_count = column.leads or is_called(_INDEX, name) or is_called("x", column.name)
    return may_count and not alone and not n_falls and bool(values[-1] > values[0])


def may_name_signal(name: str) -> bool:
    """Whether a column of this name could be a sensor's, rather than for times, counts or remarks."""
    return not (is_called(_REMARK, name) or _unit_s(name) or re.fullmatch(f"{_TIME}|{_INDEX}", words(name)))


def rate_of_times(column: Column) -> StatedRate | None:
    name, values, unit_s = column.name, column.values, _unit_s(column.name)
    has_other_unit = re.search(r"[(\[](?!:|\d+\))", name) or is_called("min|minutes?|h|hours?|days?", name)
    if not unit_s and (has_other_unit or not (column.leads or is_called(f"{_TIME}|x", name))):
        return None
    step = _even_step(values)
    if step is None or np.count_nonzero(values[1:] != values[:-1]) < min(_MIN_TICKS, len(values) - 1):
        return None
    hz = 1 / step / (unit_s or 1)
    return (
        StatedRate(tidy_rate_hz(hz)) if (0 if unit_s else MIN_UNITLESS_RATE_HZ - 1e-3) < hz < np.inf else None
    )


def unevenness(column: Column) -> Message | None:
    """Where the column is most uneven; None if it is even."""
    if _even_step(values := column.values) is not None or (values == values[0]).all():
        return None
    steps = np.diff(values.astype(np.float64))
    at = int(np.argmax(np.abs(steps - np.median(steps))))
    before, after = (f"{stamp:.10g}" for stamp in values[at : at + 2])  # as text, since JSON has no NaN
    name = column.name or Message("first-column")
    return Message("uneven-steps", column=name, before=before, after=after, number=at + 1)


def _own_name(name: str) -> str:
    """The name without its structure, group or sheet."""
    return re.sub(r"^[^(\[]*\.(?=\w)", "", name)


def _unit_s(name: str) -> float | None:
    is_speed = re.search(r"\b(m|mm|in|rad|deg|rev)/s", name)
    units = (unit for spellings, unit in _UNITS_S.items() if is_called(spellings, _own_name(name)))
    return None if is_speed else next(units, None)


def _even_step(values: Numbers) -> float | None:
    """The time step, if the stamps lie on a straight line apart from rounding and clock error."""
    times = (values - values[0]).astype(np.float64)
    counts, steps = np.arange(len(times)) - (len(times) - 1) / 2, np.diff(times)
    step = float(counts @ times / (counts @ counts))
    if not 0 < step < np.inf or _drops_samples(steps, step):
        return None
    # Repeated stamps were rounded. With rounding to significant digits, the last ones are the coarsest.
    rounding = np.median(steps[steps > 0][-5:]) if (steps == 0).any() else 0
    is_smooth = np.abs(steps - step).max() <= _WANDER_STEPS * step
    allowed = max(step + rounding, is_smooth * step * max(_WANDER_STEPS, _WANDER_SHARE * len(times)))
    return step if np.abs(times - times.mean() - step * counts).max() <= allowed else None


def _drops_samples(steps: Numbers, mean_step: float) -> bool:
    """Whether some steps are multiples of the usual one. A merely late stamp is followed by a short step."""
    usual = np.percentile(steps, 25)
    n_long, n_short = np.count_nonzero(steps > 1.7 * usual), np.count_nonzero(steps < 0.6 * usual)
    is_apart = 2 * np.count_nonzero(np.abs(steps / usual - 1.5) < 0.15) < n_long  # unlike jitter
    is_digit = abs((np.log10(usual) + 0.5) % 1 - 0.5) < 0.01 and steps.max() < 2.25 * usual
    is_rounding = is_digit and round(10 ** (-np.log10(mean_step) % 1), 2) in _ROUNDED_RATES
    return bool(
        usual > 0 and is_apart and not is_rounding and n_long > 2 * n_short + max(2, len(steps) / 2000)
    )
