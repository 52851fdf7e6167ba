"""Read the rows of a manifest or a list of machines, from a text file or a workbook."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from enginear.audio.encoding import likely_encodings
from enginear.audio.exports.workbooks import is_workbook, sheets_of
from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.audio.track import Refusal
from enginear.datasets.header import MAX_COLUMNS, Header
from enginear.datasets.labels import folded
from enginear.errors import BadDataset
from enginear.messages import Message
from enginear.text import csv_line, printable

FORMULA_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
_OPEN_QUOTE = Message("open-quote")
_CELL = re.compile(r"[^,;\t|\r\n]{1,40}")
_MOST_CELLS = 4_000_000
_WEB_PAGE = re.compile(r"(?i)\s*<(\?xml|!doctype|html|table)")  # which some systems name .xls
# Rows that are not data: units, sums and footers. These patterns are for cells that have been `folded`.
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


class Sheet(NamedTuple):
    name: str  # empty for a text file
    lines: Sequence[str]


class TableRow(NamedTuple):
    line: int  # counted from 1
    cells: Sequence[str]  # at least one for each heading
    problem: Message | None = None


class Body(NamedTuple):
    rows: list[TableRow]
    units: Sequence[str]  # for each heading, its cell in the row of units
    left_out: list[Message]


def is_table(head: bytes) -> bool:
    """Whether a file's first bytes are those of a table. Some exports pad their text with NULs."""
    kind = identify(head[:HEAD_BYTES])
    is_padded = kind is Format.UNKNOWN and identify(head[:HEAD_BYTES].replace(b"\0", b"")) is Format.TEXT
    return kind in (Format.TEXT, Format.ARCHIVE) or is_padded


def read_sheets(content: bytes, *, name: str) -> list[Sheet]:
    """Read a text file or a workbook. Raises BadDataset for anything else, and calls the file `name`."""
    kind, file = identify(content[:HEAD_BYTES]), io.BytesIO(content)
    if not content or (is_table(content) and kind is not Format.ARCHIVE):
        text = _decoded(content, name).replace("\0", "").strip("\ufeff\x1a")
        if _WEB_PAGE.match(text):
            raise BadDataset(Message("not-a-table", name=name))
        return [Sheet("", io.StringIO(text, newline=None).readlines())]
    try:
        if kind is Format.ARCHIVE and is_workbook(file, most_cells=_MOST_CELLS):
            sheets = sheets_of(file, most_cells=_MOST_CELLS)
            return [
                Sheet(title, [csv_line(row, "\t", end="").rstrip("\t") + "\n" for row in rows])
                for title, rows in sheets
            ]
    except Refusal as refusal:
        raise BadDataset(refusal.about(name)) from refusal
    except Exception as error:  # the library raises any kind of error on a damaged file
        raise BadDataset(Message("not-a-table", name=name)) from error
    raise BadDataset(Message("not-a-table", name=name))


def _decoded(content: bytes, name: str) -> str:
    """Raises BadDataset if a rarer code page fits best, but the usual Windows-1252 fits nearly as well."""
    text, *rivals = (content.decode(encoding, "replace") for encoding in likely_encodings(content))
    if rivals and (western := content.decode("cp1252", "replace")) != text and western in rivals:
        cells = zip(_CELL.findall(western), _CELL.findall(text), strict=False)
        first, second = map(printable, next((pair for pair in cells if pair[0] != pair[1]), ("", "")))
        raise BadDataset(Message("encoding-in-doubt", name=name, first=first, second=second))
    return text


def read_body(sheet: Sheet, header: Header, *, key: int, is_entry: Callable[[Sequence[str]], bool]) -> Body:
    """The rows under the header, without units, sums and footers.

    Every data row has a cell in column `key`. A row that `is_entry` accepts is never left out.
    """
    rows, left_out, units = list(_rows(sheet, header)), {}, [""] * len(header.cells)
    filled = [[folded(cell) for cell in row.cells if cell] for row in rows]
    known = {cell for cells in filled for cell in cells}
    usual_length = median(map(len, filled or [[]]))
    footer_at = _start_of_footer(filled, [row.line for row in rows])
    for at, (row, cells) in enumerate(zip(rows, filled, strict=True)):
        own_key = folded(row.cells[key])
        is_bare_sum = 0 < at == len(rows) - 1 and not own_key and all(map(_is_figure, cells))
        has_key = own_key not in ("", folded(header.cells[key])) and not _UNIT.fullmatch(own_key)
        if at == 0 and _are_units(cells, has_key=has_key):
            kind, units = Message("row-of-units"), list(row.cells[: len(units)])
        elif is_bare_sum or _is_sum(cells, is_short=len(cells) < usual_length, known=known):
            kind = Message("row-of-sums")
        elif at >= footer_at or _is_remark(cells):
            kind = Message("row-of-remarks")
        else:
            continue
        if not is_entry(row.cells) and row.problem is not _OPEN_QUOTE:
            text = printable(", ".join(filter(None, row.cells))[:60])
            left_out[at] = Message("row-left-out", line=row.line, text=text, kind=kind)
    return Body([row for at, row in enumerate(rows) if at not in left_out], units, list(left_out.values()))


def _rows(sheet: Sheet, header: Header) -> Iterator[TableRow]:
    """The rows, without empty ones, ruled lines and repeats of the header."""
    # The added line ends up in a cell only if a quote is never closed.
    lines = [*sheet.lines[header.n_lines :], "\n"]
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
    line, width = header.n_lines + 1, len(header.cells)
    too_many = Message("too-many-cells", separator=printable(header.separator))
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw[:MAX_COLUMNS]] + [""] * (width - len(raw))
            if not re.fullmatch(r"[-=_+*:`~|\s]*", "".join(cells)) and cells != header.cells:
                if reader.line_num == len(lines):
                    raise csv.Error
                # In a workbook, extra cells only lack a heading.
                is_split = any(cells[width:]) and not sheet.name
                yield TableRow(line, cells, too_many if is_split else None)
            line = header.n_lines + reader.line_num + 1
    except csv.Error:
        yield TableRow(line, ['"'] * width, _OPEN_QUOTE)


def numbers_in(cell: str) -> set[float]:
    """Every number that the cell may mean: "1,750" is 1.75 or 1750."""
    digits = re.sub(r"[\s'\u2019]", "", folded(cell))
    return {
        float(digits.replace(comma, "").replace(point, "."))
        for point, comma in (".,", ",.")
        if re.fullmatch(
            rf"\+?([1-9]\d?\d?(\{comma}\d{{3}})+|\d+|(?=.\d))(\{point}\d*)?(e[-+]?\d\d?)?", digits
        )
    }


def _are_units(cells: Sequence[str], *, has_key: bool) -> bool:
    """Whether it is a row of units. A row with a name (`has_key`) needs a clear unit: "V" may be a place."""
    return any(map((_SURE_UNIT if has_key else _UNIT).fullmatch, cells)) and not any(map(_is_figure, cells))


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def _is_sum(cells: Sequence[str], *, is_short: bool, known: Collection[str]) -> bool:
    """Whether a row is a sum, such as "Total" or "Cellar Total". `known` has all the cells of the table.

    "Total oil pump" is a machine, unless its row is shorter than the others.
    """
    first, *others = [cell for cell in cells if not _is_figure(cell)] or [""]
    leading = _SUM_FIRST.fullmatch(first)
    is_named = _SUM_LAST.fullmatch(first) or (leading and (is_short or leading["rest"] in known))
    return bool(_ONLY_SUM.fullmatch(first) or (is_named and not others))


def _is_remark(cells: Sequence[str]) -> bool:
    return bool(_REMARK.fullmatch(cells[0])) or any(map(_PAGE.fullmatch, cells))


def _start_of_footer(rows: Sequence[Sequence[str]], lines: Sequence[int]) -> int:
    """Where the footer starts: final one-cell rows that are set apart, or that read like a sentence."""
    start = next((at for at, cells in enumerate(rows) if at and len(cells) == 1), len(rows))
    if not 1 < start < len(rows) or not all(len(cells) == 1 or _is_remark(cells) for cells in rows[start:]):
        return len(rows)
    for at in range(start, len(rows)):
        if (
            lines[at] > lines[at - 1] + 1
            or ": " in rows[at][0]
            or len(rows[at][0].split()) >= _SENTENCE_WORDS
        ):
            return at
    return len(rows)
