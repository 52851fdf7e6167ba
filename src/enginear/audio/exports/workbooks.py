"""Excel and OpenDocument workbooks, as the text that their cells would be saved as."""

import os
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import IO, Any, BinaryIO, NamedTuple

from enginear.audio.exports.table import check_value_count
from enginear.audio.track import Refusal

_CELL_BYTES = 16  # the least that a workbook takes for a value, unpacked
# Above this size, a sheet may have at most 20 empty cells for each filled one.
_SMALL_CELLS, _MOST_EMPTY = 2**20, 20
_PIECE_BYTES = 2**20
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>(?!</)""")
_ODS_SHEETS = "content.xml"
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^>]*)?>")
_ODS_REPEATS = re.compile(rb"-repeated=.(\d+)")
_XLSB_SIZE = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)
_Rows = Iterator[list[str]]


class Extent(NamedTuple):
    n_rows: int
    n_columns: int
    n_filled: int


def is_workbook(file: BinaryIO, *, most_cells: int) -> bool:
    """Raises Refusal if it would unpack to too many cells."""
    file.seek(0)
    head = file.read(128)
    # The container of .xls, which has small sheets, and of other Office files.
    if head.startswith(b"\xd0\xcf"):
        check_value_count(file.seek(0, os.SEEK_END) // 8, most_cells)
        file.seek(0)
        return "Workbook".encode("utf-16-le") in file.read()
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(file) as archive:
        if b"opendocument.spreadsheet" in head or any(n.startswith("xl/") for n in archive.namelist()):
            check_value_count(
                sum(member.file_size for member in archive.infolist()) // _CELL_BYTES, most_cells
            )
            return True
    return False


def sheets_of(file: BinaryIO, *, most_cells: int, hidden_too: bool = False) -> Iterator[tuple[str, _Rows]]:
    """Each sheet's name and rows. Raises Refusal, or any of the library's errors for a damaged file."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    file.seek(0)
    has_merges = True
    # The library takes memory for empty cells too, so the sheets are measured first.
    if file.read(2) == b"PK":
        with zipfile.ZipFile(file) as archive:
            has_merges = _ODS_SHEETS not in archive.namelist()
            for n_rows, n_columns, n_filled in _extents(archive):
                if n_rows * n_columns > max(_SMALL_CELLS, _MOST_EMPTY * n_filled):
                    raise Refusal("stray-cell", n_rows=n_rows, n_columns=n_columns)
                check_value_count(n_rows * n_columns, most_cells)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    sheets = (each for each in book.sheets_metadata if hidden_too or each.visible == SheetVisibleEnum.Visible)
    for name in (each.name for each in sheets):
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        rows: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
            # A merged cell, such as a place beside all its machines, fills each of its rows.
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        yield name, (list(map(_cell_text, row)) for row in rows)


def _cell_text(cell: object) -> str:
    if type(cell) is float:
        return str(cell).removesuffix(".0")
    if type(cell) is date:  # the library also returns a time of midnight as a date
        return f"{cell} 00:00:00"
    return " ".join(str(getattr(cell, "value", cell)).split())  # a failed formula has a value


def _extents(archive: zipfile.ZipFile) -> Iterator[Extent]:
    for member in archive.infolist():
        with archive.open(member) as part:
            if member.filename == _ODS_SHEETS:
                yield from _ods_extents(part)
            elif not member.filename.endswith(".bin"):
                yield _xlsx_extent(part)
            elif "sheets/" in member.filename and (size := _XLSB_SIZE.search(part.read(1024))):
                _, last_row, _, last_column = struct.unpack("<4I", size[1])
                yield Extent(last_row + 1, last_column + 1, member.file_size // _CELL_BYTES)


def _pieces(part: IO[bytes]) -> Iterator[bytes]:
    """The content in pieces, each of which ends at the end of an XML tag."""
    rest = b""
    while piece := part.read(_PIECE_BYTES):
        whole, end, rest = (rest[-_PIECE_BYTES:] + piece).rpartition(b">")
        yield whole + end


def _xlsx_extent(part: IO[bytes]) -> Extent:
    n_rows = n_columns = n_filled = 0
    for piece in _pieces(part):
        if cells := _XLSX_CELL.findall(piece):
            columns, rows = map(set, zip(*cells, strict=True))
            numbers = (sum((letter - 64) * 26**at for at, letter in enumerate(c[::-1])) for c in columns)
            n_rows, n_columns = max(n_rows, *map(int, rows)), max(n_columns, *numbers)
            n_filled += len(cells)
    return Extent(n_rows, n_columns, n_filled)


def _ods_extents(part: IO[bytes]) -> Iterator[Extent]:
    extent, row, column = Extent(0, 0, 0), 0, 0
    for tag, attributes in (found for piece in _pieces(part) for found in _ODS_TAG.findall(piece)):
        n_times = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            yield extent
            extent, row = Extent(0, 0, 0), 0
        elif tag == b"table-row":
            row, column = row + n_times, 0
        elif (column := column + n_times) and b"value-type" in attributes:
            extent = Extent(row, max(extent.n_columns, column), extent.n_filled + 1)
    yield extent
