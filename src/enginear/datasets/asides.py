"""Recognise table rows that are not data: units, sums and footers.

The cells given are folded and not empty.
"""

import re
from collections.abc import Collection, Sequence

_SURE_UNIT = re.compile(r"k?hz|rpm|\w+/min|kw")
_UNIT = re.compile(rf"{_SURE_UNIT.pattern}|[(\[].*[)\]]|-+|s|secs?|seconds|ms|min|v|days?|weeks?|months?")
_FIGURE = re.compile(r"(?!1/min)\W?[\d\s.,:'\u2019]+\S{0,4}")
_SUM = r"(grand |sub[- ]?)?totale?s?|sum|count|average|(zwischen|gesamt)?(summe|ergebnis)|gesamt|итого"
_ONLY_SUM = re.compile(rf"\W*({_SUM}|mean|m(in|ax)(imum)?|number of \w+)(\W*|\s*[:(].*)")
_SUM_FIRST, _SUM_LAST = re.compile(rf"({_SUM})( for| of)?\W+(?P<rest>.*)"), re.compile(rf".*\W({_SUM})\W*")
_PAGE = re.compile(r"page \d+( ?(of|/) ?\d+)?")
_REMARK = re.compile(
    r"(report )?(printed|exported|generated|created|prepared|(last )?updated)"
    r"( (on|by|at|from|with)\b.*|\W*\d.*|:.*)?"
    r"|(source|notes?|remarks?|legend|filters?|date|user) ?:.*|[^:]+:|\W*end of .*|(#|\*+|©) .*"
    r"|\d+ (row|record|item|machine|asset|file|recording)\(?s\b.*"
)
_SENTENCE_WORDS = 6


def are_units(cells: Sequence[str], *, has_key: bool) -> bool:
    """Whether it is a row of units. `has_key` says that it has a name or path, as with a place called "V"."""
    return any(map((_SURE_UNIT if has_key else _UNIT).fullmatch, cells)) and not any(map(is_figure, cells))


def is_unit_or_empty(cell: str) -> bool:
    return not cell or bool(_UNIT.fullmatch(cell))


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def is_sum(cells: Sequence[str], *, is_short: bool, known: Collection[str]) -> bool:
    """Whether a row is a sum, such as "Total" or "Cellar Total". `known` has all the cells of the table.

    "Total oil pump" is a machine, unless its row is shorter than the others.
    """
    first, *others = [cell for cell in cells if not is_figure(cell)] or [""]
    leading = _SUM_FIRST.fullmatch(first)
    is_named = _SUM_LAST.fullmatch(first) or (leading and (is_short or leading["rest"] in known))
    return bool(_ONLY_SUM.fullmatch(first) or (is_named and not others))


def is_remark(cells: Sequence[str]) -> bool:
    return bool(_REMARK.fullmatch(cells[0])) or any(map(_PAGE.fullmatch, cells))


def start_of_footer(rows: Sequence[Sequence[str]], lines: Sequence[int]) -> int:
    """Where the footer starts: final one-cell rows that are set apart, or that read like a sentence."""
    start = next((at for at, cells in enumerate(rows) if at and len(cells) == 1), len(rows))
    if not 1 < start < len(rows) or not all(len(cells) == 1 or is_remark(cells) for cells in rows[start:]):
        return len(rows)
    for at in range(start, len(rows)):
        if (
            lines[at] > lines[at - 1] + 1
            or ": " in rows[at][0]
            or len(rows[at][0].split()) >= _SENTENCE_WORDS
        ):
            return at
    return len(rows)
