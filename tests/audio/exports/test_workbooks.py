import io
import struct
import zipfile

import openpyxl
import pytest
import python_calamine

from enginear.audio.exports.workbooks import sheets_of
from enginear.audio.track import Refusal

ODS = """<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x">
<office:body><office:spreadsheet>
<table:table table:name="A">{}</table:table></office:spreadsheet></office:body></office:document-content>"""
ROW = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
CELL, GAP = (
    '<table:table-cell office:value-type="float" office:value="7"/>',
    '<table:table-cell table:number-columns-repeated="16000"/>',
)


def xlsx(stray=None):
    book = openpyxl.Workbook()
    for n in range(3000):
        book.active.append([n])
    book.active["XFD2"].number_format = "0.00"  # which fills no cell
    book.active["XFD1"] = stray
    book.save(file := io.BytesIO())
    return file


def packed(**parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file


def ods(first_row):
    rows = ROW.format(1, first_row) + ROW.format(2999, CELL + GAP) + ROW.format(1_000_000, GAP)
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return packed(**{"mimetype": kind, "content.xml": ODS.format(rows), "META-INF/manifest.xml": "<m/>"})


def xlsb():
    size = b"\x94\x01\x10" + struct.pack("<4I", 0, 2999, 0, 16383)
    return packed(**{"xl/worksheets/sheet1.bin": b"\x81\x01\0" + size})


@pytest.mark.parametrize("make", [lambda: xlsx("note"), lambda: ods(CELL + GAP + CELL), xlsb])
def test_a_stray_cell_is_refused_before_the_sheet_is_loaded(make, monkeypatch):
    monkeypatch.setattr(python_calamine, "CalamineWorkbook", None)
    with pytest.raises(Refusal) as refusal:
        next(sheets_of(make(), most_cells=10**9))
    assert (refusal.value.args[0].code, refusal.value.args[0].values["n_rows"]) == ("stray-cell", 3000)


@pytest.mark.parametrize("make", [xlsx, lambda: ods(CELL + GAP)])
def test_cells_that_are_only_formatted_do_not_count(make):
    [widths] = (list(map(len, rows)) for _, rows in sheets_of(make(), most_cells=10**6))
    assert widths == [1] * 3000
