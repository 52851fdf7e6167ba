"""Read the rows of a manifest or a list of machines, from a text file or a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from enginear.audio.encoding import text_encoding
from enginear.audio.exports.workbooks import is_workbook, sheets_of
from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.audio.track import Refusal
from enginear.datasets.header import Header
from enginear.datasets.labels import folded
from enginear.errors import BadDataset
from enginear.messages import Message
from enginear.text import printable

FORMULA_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
_MOST_CELLS = 4_000_000
_UNIT = re.compile(r"[(\[].*[)\]]|-+|s|secs?|seconds|ms|min|k?hz|rpm|\w+/min|k?[vw]|days?|weeks?|months?")
_FIGURE = re.compile(r"\W?[\d\s.,:'\u2019]+\S{0,4}")
_SUM = (
    r"(grand |sub[- ]?)?totals?|totale?s?|sum|count|average|(zwischen|gesamt)?(summe|ergebnis)|gesamt|итого"
)
_FOOTER = re.compile(
    r"(report )?(printed|exported|generated|created|prepared|(last )?updated)"
    r"( (on|by|at|from|with)\b.*|\W*\d.*|:.*)?"
    r"|(source|notes?|remarks?|legend|filters?|date|user) ?:.*|[^:]+:|page \d+.*|\W*end of .*|(#|\*+|©) .*"
    r"|\d+ (rows|records|items|machines|assets|files|recordings)\b.*"
)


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
    """By a file's first bytes. Some exports pad their text with NULs."""
    kind = identify(head[:HEAD_BYTES])
    is_padded = kind is Format.UNKNOWN and identify(head[:HEAD_BYTES].replace(b"\0", b"")) is Format.TEXT
    return kind in (Format.TEXT, Format.ARCHIVE) or is_padded


def read_sheets(content: bytes, *, name: str) -> list[Sheet]:
    """Raises BadDataset, which calls the file `name`, unless it is text or a workbook."""
    kind, file = identify(content[:HEAD_BYTES]), io.BytesIO(content)
    if not content or (is_table(content) and kind is not Format.ARCHIVE):
        text = content.decode(text_encoding(content), "replace").replace("\0", "").strip("\ufeff\x1a")
        return [Sheet("", io.StringIO(text, newline=None).readlines())]
    try:
        if kind is Format.ARCHIVE and is_workbook(file, most_cells=_MOST_CELLS):
            sheets = sheets_of(file, most_cells=_MOST_CELLS)
            return [Sheet(title, list(map(_as_line, rows))) for title, rows in sheets]
    except Refusal as refusal:
        raise BadDataset(refusal.about(name)) from refusal
    except Exception as error:  # the library raises whatever its parser runs into
        raise BadDataset(Message("not-a-table", name=name)) from error
    raise BadDataset(Message("not-a-table", name=name))


def _as_line(cells: Sequence[str]) -> str:
    csv.writer(line := io.StringIO(), delimiter="\t", lineterminator="").writerow(cells)
    return line.getvalue().rstrip("\t") + "\n"


def read_body(sheet: Sheet, header: Header, *, key: int, is_entry: Callable[[Sequence[str]], bool]) -> Body:
    """The rows under the header, without those of units, sums and footers.

    Every real row has a cell in column `key`. One whose cells `is_entry` accepts is never left out.
    """
    rows, left_out, units = list(_rows(sheet, header)), {}, [""] * len(header.cells)
    filled = [[folded(cell) for cell in row.cells if cell] for row in rows]
    known = {cell for cells in filled for cell in cells}
    footer_at = _start_of_footer(rows, filled)
    for at, (row, cells) in enumerate(zip(rows, filled, strict=True)):
        own_key, is_last = folded(row.cells[key]), 0 < at == len(rows) - 1
        is_bare_sum = is_last and not own_key and all(map(_FIGURE.fullmatch, cells))
        is_units = at == 0 and (
            not own_key or _UNIT.fullmatch(own_key) or own_key == folded(header.cells[key])
        )
        if is_units and any(map(_UNIT.fullmatch, cells)) and not any(map(_FIGURE.fullmatch, cells)):
            kind, units = Message("row-of-units"), list(row.cells[: len(units)])
        elif is_bare_sum or _is_sum(cells, is_short=len(cells) < len(filled[at - 1]), known=known):
            kind = Message("row-of-sums")
        elif at >= footer_at or _FOOTER.fullmatch(cells[0]):
            kind = Message("row-of-remarks")
        else:
            continue
        if not is_entry(row.cells) and not (row.problem and row.problem.code == "open-quote"):
            text = printable(", ".join(filter(None, row.cells))[:60])
            left_out[at] = Message("row-left-out", line=row.line, text=text, kind=kind)
    return Body([row for at, row in enumerate(rows) if at not in left_out], units, list(left_out.values()))


def _rows(sheet: Sheet, header: Header) -> Iterator[TableRow]:
    """Without empty rows, rules, and repeats of the header."""
    lines = [*sheet.lines[header.n_lines :], "\n"]  # only a quote that is never closed takes in the last
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
    line, width = header.n_lines + 1, len(header.cells)
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw] + [""] * (width - len(raw))
            if not re.fullmatch(r"[-=_+*:`~|\s]*", "".join(cells)) and cells != header.cells:
                if reader.line_num == len(lines):
                    raise csv.Error
                is_split = any(cells[width:]) and not sheet.name  # in a workbook, they only lack a heading
                problem = (
                    Message("too-many-cells", separator=printable(header.separator)) if is_split else None
                )
                yield TableRow(line, cells, problem)
            line = header.n_lines + reader.line_num + 1
    except csv.Error:
        yield TableRow(line, ['"'] * width, Message("open-quote"))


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


def _is_sum(cells: Sequence[str], *, is_short: bool, known: set[str]) -> bool:
    """Such as "Total", "Cellar Total" and "Total Cellar". But "Total oil pump" may be a machine."""
    words = [cell for cell in cells if not _FIGURE.fullmatch(cell)]
    if not words or re.fullmatch(rf"\W*({_SUM})(\W*|:.*)", words[0]):
        return bool(words)
    leading = re.fullmatch(rf"({_SUM})( for| of)?\W+(?P<rest>.*)", words[0])
    is_named = re.fullmatch(rf".*\W({_SUM})\W*", words[0]) or (
        leading and (is_short or leading["rest"] in known)
    )
    return len(words) == 1 and bool(is_named)


def _start_of_footer(rows: Sequence[TableRow], filled: Sequence[Sequence[str]]) -> int:
    """Lone cells after a gap, under a table that has none."""
    start = next((at for at, cells in enumerate(filled) if at and len(cells) == 1), len(rows))
    is_apart = 1 < start < len(rows) and rows[start].line > rows[start - 1].line + 1
    is_end = all(len(cells) == 1 or _FOOTER.fullmatch(cells[0]) for cells in filled[start:])
    return start if is_apart and is_end else len(rows)
