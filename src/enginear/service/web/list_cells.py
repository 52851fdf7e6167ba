"""Read one cell of a machine list as a machine's detail, and convert its unit."""

import re
from typing import NamedTuple

from enginear.datasets.labels import folded, label_key
from enginear.datasets.tables import FORMULA_ERROR, numbers_in
from enginear.messages import Message
from enginear.service.errors import Refused
from enginear.text import printable


class Quantity(NamedTuple):
    sizes: dict[str, int]  # the spellings of each unit, and how many of the stored unit it is
    low: float  # the plausible range decides whether "1,750" is 1750 or 1.75
    high: float
    usual: tuple[float, ...] | None = None  # the values accepted without a unit, or None for any


_COUNT = "no|nos|pcs|count|number|#"
QUANTITIES = {
    "interval_days": Quantity(
        {
            "d|days?|tagen?|tage?|jours?|días?": 1,
            "w|wks?|weeks?|wochen?|semaines?|semanas?": 7,
            "mos?|mths?|months?|monaten?|monate?|mois|mes(es)?": 30,
            "y|yrs?|years?|jahren?|jahre?|ans?|años?": 365,
        },
        *(1, 3650, ()),
    ),
    "rpm": Quantity({r"r\.?p\.?m|upm|(1|r|u|tr|rev)? ?/ ?min|min\W{1,2}1": 1}, 10, 200_000),
    "supply_hz": Quantity({"hz|hertz": 1}, 1, 4000, (50, 60)),
    "poles": Quantity({f"p|poles?|{_COUNT}": 1}, 2, 100),
    **{
        name: Quantity({f"{name}?|{_COUNT}": 1}, 1, 999)
        for name in ("teeth", "blades", "cylinders", "strokes")
    },
}
_OTHER_UNITS = r"k?v(ac|dc)?|volts?|k?w|hp|a|%|h|hrs?|hours?|min|minutes?|m|km|miles?|cycles?|\w+/[sh]|fpm"
_PERIODS = {
    **{"daily": "1 d", "weekly": "1 w", "fortnightly": "2 w", "monthly": "1 mo", "quarterly": "3 mo"},
    **dict.fromkeys(("yearly", "annual", "annually"), "1 y"),
}
_CRITICALITIES = {
    **dict.fromkeys(("low", "niedrig", "baja"), "low"),
    **dict.fromkeys(("normal", "medium", "mittel", "media"), "normal"),
    **dict.fromkeys(("high", "hoch", "alta"), "high"),
}
_ANSWERS = {
    **dict.fromkeys(("yes", "true", "x", "1", "ja", "wahr", "sí", "verdadero"), True),
    **dict.fromkeys(("no", "false", "0", "nein", "falsch", "falso"), None),  # as a nameplate stores it
}
_MAX_MEASURE_CHARS = 40
_VOLTS_FIRST = re.compile(r"^[\d/~x ]+k?v(ac)?[\s,/]*(?=\d.*hz$)")  # as in "3~400 V, 50 Hz"
_MEASURE = re.compile(r"(\+?\d[\d\s.,/'\u2019]*?(?:e[-+]?\d\d?)?)[ -]?((?:1 ?/ ?min|/ ?min|[^\W\d]|%)\D*1?)?")
EMPTY = re.compile(r"[-\u2013\u2014?]*|n[/.]?a\.?|none|null|nan|unknown", re.IGNORECASE)


class Unclear(Exception):
    """A value that cannot be used, and is left out with a note. It does not stop the import."""


def size_of(unit: str, field: str) -> int | None:
    """The factor from this unit to the field's own, or None if it measures something else."""
    unit = folded(unit).strip("()[]. ").removeprefix("in ").replace("(s", "s")
    return next((n for pattern, n in QUANTITIES[field].sizes.items() if re.fullmatch(pattern, unit)), None)


def is_unit(text: str) -> bool:
    return any(size_of(text, field) for field in QUANTITIES) or bool(re.fullmatch(_OTHER_UNITS, folded(text)))


def measure_of(cell: str) -> tuple[str, str] | None:
    """Split a cell into its number and its unit, as they are written."""
    text = _VOLTS_FIRST.sub("", folded(cell).removeprefix("every "))
    found = _MEASURE.fullmatch(_PERIODS.get(text, text)) if len(text) <= _MAX_MEASURE_CHARS else None
    return (found[1], found[2] or "") if found else None


def criticality_of(cell: str) -> str | None:
    return _CRITICALITIES.get(label_key(cell))


def value_of(cell: str, field: str, *, unit: str, is_sure: bool) -> object:
    """Read a cell, whose column has `unit`. With `is_sure`, a number needs no unit.

    Raises Refused for a mistake, and Unclear for what may be right but cannot be used.
    """
    if FORMULA_ERROR.fullmatch(cell):
        raise Refused(Message("formula-error", column=field, cell=cell))
    if field in QUANTITIES:
        return _quantity(cell, field, unit=unit, is_sure=is_sure)
    if field == "criticality":
        if (criticality := criticality_of(cell)) is None:
            raise Unclear(Message("not-a-criticality"))
        return criticality
    if field == "engine":
        if folded(cell) not in _ANSWERS:
            raise Unclear(Message("not-yes-or-no"))
        return _ANSWERS[folded(cell)]
    # A spreadsheet takes 6205 for a number, and may save it as 6,205 or 6205.0. A long one loses digits.
    if field == "bearing" and (size := re.fullmatch(r"(\d\d?)[\s,.']?(\d{3})([.,]0+)?", cell)):
        return size[1] + size[2]
    if field == "asset_id" and re.fullmatch(r"\d[.,]\d+E\+\d\d", cell):
        raise Refused(Message("digits-lost", cell=cell))
    return re.sub(r"^'(?=[=+@-])", "", cell)  # undo the export's guard against formulas


def _quantity(cell: str, field: str, *, unit: str, is_sure: bool) -> float:
    _, low, high, usual = QUANTITIES[field]
    written, unit = (measure[0], measure[1] or unit) if (measure := measure_of(cell)) else ("", unit)
    if written and unit and size_of(unit, field) is None:
        raise Unclear(Message("other-unit"))
    size = size_of(unit, field) or 1
    readings = {number if size == 1 else float(round(number * size)) for number in numbers_in(written)}
    if not unit and not is_sure and usual is not None:
        raise Unclear(Message("no-unit"))
    if not readings:
        raise Refused(Message("cell-not-a-number", column=field, cell=printable(cell[:40])))
    likely = {x for x in readings if low <= x <= high and (x.is_integer() or field in ("rpm", "supply_hz"))}
    if len(likely) > 1:
        raise Refused(Message("number-in-doubt", column=field, cell=cell, low=min(likely), high=max(likely)))
    return (likely or readings).pop()
