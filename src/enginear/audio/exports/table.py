"""The result of reading any export: its columns, and what the file says about them."""

from collections.abc import Sequence
from dataclasses import dataclass

from enginear.audio.exports.rates import StatedRate
from enginear.audio.track import Numbers, Refusal

MAX_VALUES = 64_000_000
MIN_SIGNAL_FRAMES = 64  # a shorter variable or sheet holds settings, if there is also a longer one


@dataclass(frozen=True, eq=False)
class Column:
    name: str  # empty where the file gives none
    values: Numbers  # or text
    leads: bool = False  # the first column of an array, which may be an unnamed time column
    rates: Sequence[StatedRate] = ()


@dataclass(frozen=True)
class ExportTable:
    columns: Sequence[Column]
    titles: Sequence[str] = ()  # the lines above the samples


def check_value_count(n_values: int, limit: int | None = None) -> None:
    if n_values > (limit := limit or MAX_VALUES):
        raise Refusal("too-many-values", limit=limit)
