"""Work out from its first lines how a text export is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from enginear.audio.track import MAX_CHANNELS, Refusal

SPACES = " "  # as a separator: any run of white space
CLOCK_NAME = "the clock (s)"
_SEPARATORS = ";\t|," + SPACES
_PROBE_CHARS = 32 * MAX_CHANNELS  # enough to tell a row of channels from a row of samples
_SETTLED_ROWS = 4
_ZONE = r" ?([ap]\.?m\.?)? ?(Z|UTC|[+-]\d\d:?\d\d)?"
_DATE = r"(?:[a-z]{3,9}\.? )?\d[\w./ -]{5,17}?[T _-]"
_CLOCK = re.compile(
    rf"(?i)(?:{_DATE})?(?:\d\d?:)??(\d\d?):(\d\d)(?:[.:](\d{{3}}(?::\d{{3}})*\d*)|\.(\d\d?))?{_ZONE}"
)
_COMMA_DECIMAL = re.compile(r"[+-]?\d+(,\d+)?([eE][+-]?\d+)?")
_DRESSED_NUMBER = re.compile(r"[-+(]?\d{1,3}([\s'.,]\d{3})*([.,]\d+)?\s?\D{0,4}")
_NO_VALUE = re.compile(r"-*|n/?a|null|none|#\S*[!?]|#N/A", re.IGNORECASE)
_UNIT = re.compile(r"(?i)[(\[].*[)\]]|[mun\N{MICRO SIGN}]?s|sec(onds?)?|m?V|volts?|Pa|g|m/s.*|k?Hz|dB.*|-")

Shape = tuple[bool, ...]  # which cells of a row are numbers


class Layout(NamedTuple):
    separator: str
    shape: Shape
    first_row: int  # the lines before it are titles and the header
    names: Sequence[str]  # one for each cell of `shape`, then any that the header has beyond them
    empty: frozenset[int] = frozenset()  # the named columns that hold no values


def cells_of(line: str, separator: str) -> list[str]:
    """Split a line into cells, and drop the empty ones at the end."""
    if separator == SPACES:
        cells = [cell.strip('"') for cell in line.split()]
    elif '"' in line:
        cells = next(csv.reader([line.strip("\r\n")], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def number_in(cell: str) -> float | None:
    """Parse a number with a decimal point or comma. A time of day gives its seconds past the hour."""
    cell = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("[-inf]", "-inf")
    try:
        return float(cell)
    except ValueError:
        clock = _CLOCK.fullmatch(cell)
    return clock and 60 * int(clock[1]) + float(f"{clock[2]}.{(clock[3] or clock[4] or '').replace(':', '')}")


def find_layout(lines: Sequence[str], *, later: Sequence[str]) -> Layout | None:
    """The table's layout, or None if the lines are not a table of numbers.

    `later` has lines from further on, in case the file starts with silence.
    """
    lines = [line[:_PROBE_CHARS] for line in lines]
    separators = _SEPARATORS.replace(",", "") if _has_only_decimal_commas([*lines, *later]) else _SEPARATORS
    readings = {separator: [_shape(line, separator) for line in lines] for separator in separators}
    usual = {separator: _usual_shape(shapes) for separator, shapes in readings.items()}
    tabbed, spaced = usual["\t"], usual[SPACES]
    if sum(tabbed) == sum(spaced) and readings["\t"].count(tabbed) >= readings[SPACES].count(spaced):
        del usual[SPACES]  # splitting at white space would lose an empty column
    # Splitting `0,5;0,25` at commas also gives some numbers. The right separator leaves the fewest cells that
    # are not numbers.
    separator = max(usual, key=lambda each: (any(usual[each]), -usual[each].count(False), len(usual[each])))
    shapes, shape = readings[separator], usual[separator]
    if not any(shape) or (separator == SPACES and shape.count(False) > shape.count(True)):
        return None

    filled = [row for row, each in enumerate(shapes) if each]
    n_settled = 1 if len(shape) > MAX_CHANNELS else _SETTLED_ROWS
    settled = (
        row for at, row in enumerate(filled) if {shapes[r] for r in filled[at : at + n_settled]} == {shape}
    )
    first_row = next(settled, shapes.index(shape))
    rows = [
        cells_of(lines[r], separator)[: len(shape)] for r in filled if r >= first_row and shapes[r] == shape
    ]
    _refuse_unclear_numbers(rows)
    if len(shape) > MAX_CHANNELS:
        return Layout(separator, shape, first_row + _is_numbered_header(rows), [])
    first_row = _first_of_samples([cells_of(line, separator) for line in lines[:first_row]], shape, rows)
    if _is_numbered_header([cells_of(lines[first_row], separator), *rows[1:]]):
        return Layout(separator, shape, first_row + 1, [""] * len(shape))
    names = _names(lines[:first_row], separator, rows[0])
    if separator == SPACES or (len(shape) == 1 and separator not in lines[first_row]):
        names = names[: len(shape)]  # the rest may be the words of a title
    empty = (
        at for at in range(len(names)) if all(_NO_VALUE.fullmatch("".join(r[at : at + 1])) for r in rows)
    )
    return Layout(separator, shape, first_row, names, frozenset(at for at in empty if names[at]))


def _first_of_samples(above: Sequence[Sequence[str]], shape: Shape, rows: Sequence[Sequence[str]]) -> int:
    """Find where the samples start. A line `above` the regular `rows` is a title or a flawed sample."""
    ranges = {}
    for at in (at for at, is_number in enumerate(shape) if is_number):
        values = [number_in(row[at]) or 0.0 for row in rows]
        ranges[at] = 2 * min(values) - max(values), 2 * max(values) - min(values)
    lead = min(ranges)

    first, adjoins = len(above), True
    for index, cells in reversed([(index, cells) for index, cells in enumerate(above) if cells]):
        numbers = {at: n for at, cell in enumerate(cells) if (n := number_in(cell)) is not None}
        is_whole = len(cells) == len(shape) and numbers.keys() == ranges.keys()
        # A setting such as 44100 lies far from the samples under it.
        fits = all(low <= numbers[at] <= high for at, (low, high) in ranges.items() if at in numbers)
        opening = cells[lead] if lead < len(cells) else "title"
        is_gap = _NO_VALUE.fullmatch(opening) and (numbers or opening.startswith("#"))
        is_flawed = fits and (lead in numbers or is_gap) and not is_indexed_header(cells)
        # A good row may be separated from the later samples by a row of words.
        is_cut_off = is_whole and fits and first - index <= _SETTLED_ROWS
        adjoins = is_cut_off or (adjoins and bool(is_whole or is_flawed))
        first = index if adjoins else first
    return first


def _shape(line: str, separator: str) -> Shape:
    if line.lstrip().startswith(("#", "%")):
        return ()
    return tuple(number_in(cell) is not None for cell in cells_of(line, separator)[: MAX_CHANNELS + 1])


def _usual_shape(shapes: Sequence[Shape]) -> Shape:
    """The row shape that holds most of the numbers, unless lines without numbers outweigh it."""
    weights = Counter[Shape]()
    for shape in filter(None, shapes):
        weights[shape] += max(sum(shape), 1)
    return max(weights, key=lambda shape: (weights[shape], any(shape)), default=())


def _has_only_decimal_commas(lines: Sequence[str]) -> bool:
    """Whether `0,0123` is one number, rather than two whole ones."""
    rows = [line for line in lines if re.fullmatch(r"[-+\d,eE\s]*\d\s*", line)]
    cells = [cell for row in rows for cell in row.split()]
    if 2 * len(rows) < len(list(filter(str.strip, lines))) or not all(map(_COMMA_DECIMAL.fullmatch, cells)):
        return False
    if any(re.search(r",0\d|^-0,|,\d+[eE]", cell) for cell in cells):  # no whole number is 0123 or -0
        return True
    # Detect a small signal with a large offset, whose decimals are either all padded or all trimmed.
    wholes, fractions = ({cell.partition(",")[side] for cell in cells} for side in (0, 2))
    is_regular = len(set(map(len, fractions))) == 1 or not any(digits.endswith("0") for digits in fractions)
    return len(wholes) <= 2 < len(fractions) and is_regular


def _refuse_unclear_numbers(rows: Sequence[Sequence[str]]) -> None:
    """Refuse numbers that would be silently misread as text or as decimals."""
    for column in zip(*rows, strict=True):
        marked = [cell for cell in column if re.search("[.,]", cell)]
        grouped = all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked)
        if marked and grouped and any(re.fullmatch(r"-?\d{3}", cell) for cell in column):
            raise Refusal("numbers-not-plain", example=marked[0])
        if number_in(column[0]) is None and _DRESSED_NUMBER.fullmatch(column[0]) and len(set(column)) > 1:
            raise Refusal("numbers-not-plain", example=column[0])


def is_indexed_header(cells: Sequence[str]) -> bool:
    """Whether it is a pandas header: an index with no heading, then columns named 0, 1, 2."""
    return cells == ["", *map(str, range(len(cells) - 1))]


def _is_numbered_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the headings are 0, 1, 2, as pandas writes them for unnamed columns."""
    numbered = [str(number) for number in range(len(rows[0]))]
    return len(rows) > 1 and len(numbered) > 1 and rows[0] == numbered


def _names(titles: Sequence[str], separator: str, first_row: Sequence[str]) -> list[str]:
    """The column names, from the header and any row of units below it."""
    width = len(first_row)
    nearest = [cells for line in titles if (cells := _header_cells(line, separator))][-_SETTLED_ROWS - 2 :]
    # A title such as `Sample rate,44100` is not the header.
    worded = [cells for cells in nearest if all(number_in(cell) is None for cell in cells)]
    above, names = [[], [], *worded][-2:]
    if nearest[-1:] != [names]:  # oscilloscopes put settings and their values beside the header
        above, names = above[:width], names[:width]
    n_units = sum(bool(_UNIT.fullmatch(name)) for name in names)
    if len(names) < width or (width == 1 and re.search("[:=]", names[0])):
        names = [""] * width
    elif len(above) >= len(names) and 2 * n_units >= sum(map(bool, names)):
        pairs = zip_longest(above, names, fillvalue="")
        names = [f"{name} ({unit.strip('()[]-')})".removesuffix(" ()") for name, unit in pairs]
    clocks = [at for at, cell in enumerate(first_row) if _CLOCK.fullmatch(cell.replace(",", "."))]
    return [CLOCK_NAME if at in clocks else name for at, name in enumerate(names)]


def _header_cells(line: str, separator: str) -> list[str]:
    line = re.sub(r"^\s*[#%] ?(?=\s*\w)", "", line)
    if separator == SPACES:  # a unit in brackets stays with its name
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+(?: [(\[]\S*[)\]])?', line)]
    return cells_of(line, separator)
