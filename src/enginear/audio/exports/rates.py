"""Read the sample rates that an export states in words, and choose between them."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from enginear.audio.track import MAX_RATE_HZ, MIN_RATE_HZ, Refusal
from enginear.messages import Message

# Below this, a number without a unit could also be a rate in kHz or a time step in ms.
MIN_UNITLESS_RATE_HZ = 1000
_AGREEMENT = 0.03  # the rounding error of a time step that is printed with two digits
_SIZES = {"": 1, "hz": 1, "khz": 1e3, "mhz": 1e6, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_RATE = (
    r"(?:sampl(?:e|ing)|scan|acquisition)[ _-]?(?:rate|freq(?:uency)?)|abtast(?:rate|frequenz)"
    r"|f_?s|s_?r(?:ate)?|(?<![a-z] )rate"
)
_STEP = r"(?:sampl(?:e|ing)|time|t)[ _-]?(?:interval|period|step)|dt|delta[ _]?[xt]|(?:x|wf)?_?incr(?:ement)?"
_UNIT = r"[km]?(?:hz|sa?/s|sps)|samples/s(?:ec)?|[mun]?s(?:ec(?:onds?)?)?"
_NUMBER = r"\d{1,3}[ '.,]\d{3}(?![\d.e])|\d+(?:[.,]\d+)?(?:e[+-]?\d+)?"
_KEY = rf"(?:(?P<rate>{_RATE})|{_STEP})(?:[ _(\[]*(?:in )?(?P<key_unit>{_UNIT})[)\]]?)?"
_STATEMENT = rf"\b{_KEY}[\s:=,;|\"]+(?P<number>{_NUMBER})(?:[\s,;\"]*(?P<unit>{_UNIT})\b|(?! ?[\w%]|\.\d))"
_FULL_SCALE = r"\b(range|scale|span)\W{1,2}fs\b|\bfs\W{1,2}(range|scale|span)"
_QUOTES = '"#% \n'


class StatedRate(NamedTuple):
    hz: float
    from_step: bool = False  # steps are often printed with too few digits


def words(name: str) -> str:
    """`Time_µs`, `timeUs` and `time [us]` all become `time us`."""
    return " ".join(re.findall(r"[^\W_]+", _plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def is_called(pattern: str, name: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", words(name)))


def _plain(text: str) -> str:
    """Fold the case, and read any non-ASCII letter before `s` as µ, since its encoding may be misdetected."""
    return re.sub(r"(?<![^\W\d_])[^\0-\x7f\W](?=s(ec\w*)?\b)|\u03bc", "u", text[:1000].casefold())


def rates_in_titles(lines: Sequence[str]) -> list[StatedRate]:
    """Find rates in lines such as `Sample rate,44100` and `# fs = 51.2 kHz`, or in a value under its name."""
    texts = [re.sub(_FULL_SCALE, "", _plain(line)) for line in lines]
    rows = [re.split(r"[;\t]" if re.search(r"[;\t]", text) else ",", text) for text in texts]
    rates = [_rate(match) for text in texts for match in re.finditer(_STATEMENT, text)]
    for names, values in (pair for pair in pairwise(rows) if len(pair[0]) > 1):
        rates += map(rate_of_setting, names, values)
    return [rate for rate in rates if rate]


def rate_of_setting(name: str, value: str) -> StatedRate | None:
    """Read a rate from a setting such as `SampleRate` or `dt`, with a value like `44,100` or `44.1 kHz`."""
    match = re.match(_STATEMENT, _plain(f"{name.strip(_QUOTES)}: {' '.join(value.split())}"))
    return _rate(match) if match and match.start("number") > len(name.strip(_QUOTES)) else None


def _rate(statement: re.Match[str]) -> StatedRate | None:
    number, is_rate = statement["number"], bool(statement["rate"])
    unit = re.sub(r"sa?/s|sps|samples/s(ec)?", "hz", statement["unit"] or statement["key_unit"] or "")
    if is_rate and unit in {"", "hz"} and re.fullmatch(r"[1-9]\d{0,2}\D\d{3}", number):
        number = re.sub(r"\D", "", number)  # 44,100 and 44.100 are thousands: no sound has 44.1 Hz
    value = float(re.sub("[ ']", "", number).replace(",", "."))
    size = value * _SIZES.get(re.sub(r"ec.*", "", unit), 0)
    hz = size if is_rate else 1 / (size or math.inf)
    lowest_hz = 1 if unit else MIN_UNITLESS_RATE_HZ
    if (unit and unit.endswith("hz") != is_rate) or not lowest_hz <= hz < math.inf:
        return None
    is_rough = not is_rate and float(f"{value:.2e}") == value and abs(hz - round(hz)) > 1e-6
    # Too few digits: 0.000023 s could be 42.6 to 44.4 kHz.
    return None if is_rough else StatedRate(tidy_rate_hz(hz), not is_rate)


def tidy_rate_hz(hz: float) -> float:
    """Round a rate, to remove the error that comes from rounded figures in the file."""
    return next((float(near) for near in (round(hz, -2), round(hz)) if abs(near - hz) < 2e-5 * hz), hz)


def settle_rate(
    rates: list[StatedRate], uneven: Message | None, given_hz: float | None, notes: list[str]
) -> float:
    """The file's own rate where it gives one, else the user's. `uneven` describes a bad time column."""
    figures = [rate.hz for rate in sorted(rates, key=lambda rate: rate.from_step)]
    if uneven:
        doubt = uneven
    elif figures and max(figures) > (1 + _AGREEMENT) * min(figures):
        doubt = Message("rates-disagree", low_hz=min(figures), high_hz=max(figures))
    elif figures and not MIN_RATE_HZ <= figures[0] <= MAX_RATE_HZ:
        doubt = Message("rate-not-of-sound", rate_hz=figures[0])
    elif figures:
        return figures[0]
    elif given_hz is None:
        raise Refusal("no-rate")
    else:
        return given_hz
    if given_hz is None:
        raise Refusal("rate-in-doubt", doubt=doubt)
    notes.append(Message("rate-as-asked", doubt=doubt, rate_hz=given_hz))
    return given_hz
