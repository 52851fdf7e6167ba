"""Read the rows of a manifest or a list of machines, from a text file or a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from enginear.audio.encoding import likely_encodings
from enginear.audio.exports.workbooks import is_workbook, sheets_of
from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.audio.track import Refusal
from enginear.datasets import asides
from enginear.datasets.header import MAX_COLUMNS, Header
from enginear.datasets.labels import folded
from enginear.errors import BadDataset
from enginear.messages import Message
from enginear.text import printable

FORMULA_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
_OPEN_QUOTE = Message("open-quote")
_CELL = re.compile(r"[^,;\t|\r\n]{1,40}")
_MOST_CELLS = 4_000_000
_WEB_PAGE = re.compile(r"(?i)\s*<(\?xml|!doctype|html|table)")  # which some systems name .xls


class Sheet(NamedTuple):
    name: str  # empty for a text file
    lines: Sequence[str]


class TableRow(NamedTuple):
    line: int  # counted from 1
    cells: Sequence[str]  # at least one for each heading
    problem: Message | None = None


class Body(NamedTuple):
    rows: list[TableRow]
    units: Sequence[str]  # for each heading, what a row of units has under it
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
            return [Sheet(title, list(map(_as_line, rows))) for title, rows in sheets]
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


def _as_line(cells: Sequence[str]) -> str:
    csv.writer(line := io.StringIO(), delimiter="\t", lineterminator="").writerow(cells)
    return line.getvalue().rstrip("\t") + "\n"


def read_body(sheet: Sheet, header: Header, *, key: int, is_entry: Callable[[Sequence[str]], bool]) -> Body:
    """The rows under the header, without units, sums and footers.

    Every data row has a cell in column `key`. A row that `is_entry` accepts is never left out.
    """
    rows, left_out, units = list(_rows(sheet, header)), {}, [""] * len(header.cells)
    filled = [[folded(cell) for cell in row.cells if cell] for row in rows]
    known = {cell for cells in filled for cell in cells}
    usual_length = median(map(len, filled or [[]]))
    footer_at = asides.start_of_footer(filled, [row.line for row in rows])
    for at, (row, cells) in enumerate(zip(rows, filled, strict=True)):
        own_key = folded(row.cells[key])
        is_bare_sum = 0 < at == len(rows) - 1 and not own_key and all(map(asides.is_figure, cells))
        has_key = not asides.is_unit_or_empty(own_key) and own_key != folded(header.cells[key])
        if at == 0 and asides.are_units(cells, has_key=has_key):
            kind, units = Message("row-of-units"), list(row.cells[: len(units)])
        elif is_bare_sum or asides.is_sum(cells, is_short=len(cells) < usual_length, known=known):
            kind = Message("row-of-sums")
        elif at >= footer_at or asides.is_remark(cells):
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
    """Every way to read it: "1,750" is 1.75 or 1750."""
    digits = re.sub(r"[\s'\u2019]", "", folded(cell))
    return {
        float(digits.replace(comma, "").replace(point, "."))
        for point, comma in (".,", ",.")
        if re.fullmatch(
            rf"\+?([1-9]\d?\d?(\{comma}\d{{3}})+|\d+|(?=.\d))(\{point}\d*)?(e[-+]?\d\d?)?", digits
        )
    }
