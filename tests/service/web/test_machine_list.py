"""A plant's list of machines, as spreadsheets save it."""

import io
import json
import uuid

import openpyxl
import pytest

from enginear.errors import EnginearError
from enginear.service import limits
from enginear.service.web.machine_list import open_list, read_list

PUMP = {"name": "Pump 1", "place": "Kühlhaus", "rpm": 1475.5, "bearing": "6205"}


def read(content, **options):
    return read_list(open_list(content.encode() if isinstance(content, str) else content, **options))


def cells(content, **options):
    rows, problems, _ = read(content, **options)
    assert problems == []
    return [row.cells for row in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "name,place,rpm,bearing\nPump 1,Kühlhaus,1475.5,6205",
        "name,place,rpm,bearing\nPump 1,Kühlhaus,1475.5,6205.0\n---,---\nTotal,,1475.5,\n",
        "sep=;\r\nMachines;;;\r\n\r\nMachine;Location;Speed (rpm);Bearing\r\n"
        "Pump 1;Kühlhaus;1.475,5;6205\r\n;;;\r\n",
        'Id\tNAME \tArea\tRPM\tPoles\tBearing\rP1\t Pump  1\tKühlhaus\t"1,475.5 rpm"\tn/a\t6205\r',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text, encoding):
    rows, problems, _ = read(text.encode(encoding))
    assert ([row.cells for row in rows], problems) == ([PUMP], [])


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("Fan;1.750", None),
        ("Fan;1,750", None),
        ("Fan;1 750", None),
        ("Fan;12.500", "may be 12.5 or 12500"),
        ("Fan;fast", "not a number"),
        ("#REF!;1750", "spreadsheet's error"),
        (";1750", "name: it is missing"),
        ("Fan;1750;x", "more cells"),
        ('"Fan;1750\nPump;1750', "quote"),
    ],
)
def test_a_cell_is_read_rightly_or_its_line_is_named(row, said):
    rows, problems, _ = read(f"name;rpm\n\n{row}\n".encode())
    if said:
        assert (rows, problems[0].startswith("Line 3: "), said in problems[0]) == ([], True, True)
    else:
        assert [row.cells for row in rows] == [{"name": "Fan", "rpm": 1750}]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"PK\x03\x04" + bytes(99), "not-a-table"),
        (b"<html><table><tr><td>name</td>", "not-a-table"),
        (b"", "list-without-header"),
        (b"Pump,Roof\n", "list-without-header"),
        (b"name,rpm\n", "list-empty"),
        (b"name,area,room\nFan,a,b\n", "two-columns"),
        (b"name\n" + b"Fan\n" * (limits.IMPORTED_MACHINES + 1), "list-too-long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_list_is_refused_with_the_cause(content, code):
    with pytest.raises(EnginearError) as refusal:
        read(content)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("table", "expected", "cause"),
    [
        ("Frequency,Frequency Units|2,WEEKS", {"interval_days": 14}, None),
        ("Frequency,Unit,Supply|3,Month(s),50", {"interval_days": 90, "supply_hz": 50}, None),
        ("Frequency|Quarterly", {"interval_days": 90}, None),
        ("Inspection frequency (days)|7", {"interval_days": 7}, None),
        ("Frequency|60", {"supply_hz": 60}, None),
        ("Frequency (Hz)|400", {"supply_hz": 400}, None),
        ("Frequency|14", {}, "no-unit"),
        ("Interval (months)|3", {"interval_days": 90}, None),
        ("Interval in weeks|1.5", {"interval_days": 10}, None),
        ("IntervalDays|7", {"interval_days": 7}, None),
        ("Interval|every 1 year", {"interval_days": 365}, None),
        ("Interval|3", {}, "no-unit"),
        ("Interval,UOM|500,HOURS", {}, "other-unit"),
        ("Supply|400", {}, "no-unit"),
        ("Supply|230/400", {}, "no-unit"),
        ("Supply|400 V", {}, "other-unit"),
        ("Supply|230/400 V", {}, "other-unit"),
        ("Supply (V)|60", {}, "other-unit"),
        ("Supply,Frequency|400,50", {"supply_hz": 50}, None),
        ("Supply [V],Supply [Hz]|400,50", {"supply_hz": 50}, None),
        ("Supply|3~400V 50Hz", {"supply_hz": 50}, None),
        ("Speed (m/s)|12", {}, "other-unit"),
        ("Speed (min⁻¹)|1475", {"rpm": 1475}, None),
        ("Speed 1/min|1475 1/min", {"rpm": 1475}, None),
        ("Speed,Unit|1475,Unit 2", {"rpm": 1475}, None),
        ("Criticality|HIGH", {"criticality": "high"}, None),
        ("Criticality|Niedrig", {"criticality": "low"}, None),
        ("Criticality|alta", {"criticality": "high"}, None),
        ("Criticality|A", {}, "not-a-criticality"),
    ],
)
def test_a_value_goes_by_its_unit_or_is_left_out_and_said(table, expected, cause):
    headings, values = table.split("|")
    rows, problems, notes = read(f"Name,{headings}\nFan,{values}\n")
    assert (problems, [row.cells for row in rows]) == ([], [{"name": "Fan", **expected}])
    assert [note.values["cause"].code for note in notes] == [cause] * bool(cause)


def test_one_usual_value_does_not_make_a_column_a_supply():
    assert cells("Name,Frequency\nFan,30\nPump,60\n") == [{"name": "Fan"}, {"name": "Pump"}]


def test_a_row_of_units_or_of_more_headings_counts():
    assert cells("Name,Speed\nUnit,1/min\nFan,960\n") == [{"name": "Fan", "rpm": 960}]
    expected = [{"name": "Fan", "interval_days": 90, "poles": 4}]
    assert cells("Name,Interval,Supply,Nameplate\n-,[months],V,Poles\nFan,3,400,4\n") == expected


@pytest.mark.parametrize(
    "row",
    [
        *("Grand Total,,2435", "Roof Total,,960", ",Roof Total,960", "2,Roof Count,", "Total Roof,,960"),
        *("Gesamtergebnis,,", "Total:,2 machines,", ",,2435", "2 rows selected", "Page 1 of 1"),
        *("TOTAL (2 machines),,", "Record count: 2,,", "2 record(s) found", "Mean,,1217", "6/5/24,,Page 1/1"),
        *("Printed on 6 May 2024,,Page 1", "Exported by:,Bob,", "* estimated", "\nACME Ltd"),
    ],
)
def test_a_sum_or_a_footer_is_left_out_and_said(row):
    rows, problems, [note] = read(f"name,place,rpm\nPump,Cellar,1475\nFan,Roof,960\n{row}\n")
    assert (len(rows), problems, note.values["line"]) == (2, [], 4 + row.count("\n"))


@pytest.mark.parametrize(
    "row",
    ["Total oil pump,Yard,960", "Sump pump,,", "Printed circuit fan,,", "#1 Pump,,", "Mixer", "Notes fan,,"],
)
def test_a_machine_that_only_looks_like_one_stays(row):
    assert len(cells(f"name,place,rpm\nPump,Cellar,1475\nFan,Roof,960\n{row}\n")) == 3


def test_a_maintenance_systems_headings_are_read():
    table = "ASSETNUM,DESCRIPTION,Area,Location Name,ASSETTYPE\n7001,Feed pump,,CELLAR,PUMP\n"
    assert cells(table) == [{"asset_id": "7001", "name": "Feed pump", "place": "CELLAR"}]


def test_a_person_says_which_column_is_which():
    table = 'Anlagen;;;\n\nBezeichnung;Standort;"Turnus\n(Monate)";Netz;Poles\nLüfter;Dach;3;400;4\n'
    choices = {"name": "bezeichnung", "place": 2, "interval_days": 3, "supply_hz": "Netz", "poles": None}
    assert cells(table, choices=choices) == [
        {"name": "Lüfter", "place": "Dach", "interval_days": 90, "supply_hz": 400}
    ]
    for wrong, code in ({"name": 9}, "no-such-heading"), ({"owner": 1}, "no-such-field"):
        with pytest.raises(EnginearError) as refusal:
            read(table, choices=wrong)
        assert refusal.value.code == code


def test_a_workbook_with_merged_cells_and_several_sheets():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for name in "North", "South":
        sheet = book.create_sheet(name)
        for row in ["Place", "Name", "Asset ID", "Bearing"], [name, "Fan", 7001, 6205], [None, "Pump", 7002]:
            sheet.append(row)
        sheet.merge_cells("A2:A3")
    book.save(file := io.BytesIO())
    assert cells(file.getvalue(), sheet="South") == [
        {"place": "South", "name": "Fan", "asset_id": "7001", "bearing": "6205"},
        {"place": "South", "name": "Pump", "asset_id": "7002"},
    ]
    assert read(file.getvalue())[2][0].values == {"read": "North", "others": ("Sheet", "South")}


def test_the_columns_of_a_list_are_offered_and_then_chosen(server):
    files = {"file": b"Bezeichnung,Location,Interval\nFan,Roof,7\n"}
    layout = server.api.post("/machines/import/columns", files=files).json()
    assert (layout["fields"], layout["columns"][0]) == (
        {"place": 2},
        {"number": 1, "heading": "Bezeichnung", "example": "Fan"},
    )
    fields = {"dry_run": True, "columns": json.dumps({"name": 1, "interval_days": 3})}
    [fan] = server.api.post("/machines/import", files=files, data=fields).json()["machines"]
    assert (fan["name"], fan["place"], fan["interval_days"]) == ("Fan", "Roof", 7)
    assert (
        server.api.post("/machines/import", files=files, data={"columns": "[1"}).json()["code"]
        == "columns-not-json"
    )


def test_a_list_is_imported_whole_or_not_at_all_and_overwrites_only_when_asked(server):
    def send(rows, **fields):
        content = "name,place,poles,owner\n" + rows.format(old=old, new=new)
        return server.api.post("/machines/import", files={"file": content.encode()}, data=fields).json()

    def sites():
        return {m["name"]: (m["place"], m["rpm"]) for m in server.api.get("/machines").json()}

    old, new = uuid.uuid4().hex, uuid.uuid4().hex
    server.add_machine(old, rpm=1750)
    before, good = sites(), "{old},Roof,,x\n{new},Roof,4,x\n"
    refused = send(good + "{new},Roof,4,x\nFan,Yard,3,x\n")
    assert (refused["code"], "Line 4" in refused["detail"], "Line 5" in refused["detail"]) == (
        "bad-list",
        True,
        True,
    )
    preview = send(good, dry_run=True, update=True)
    assert ([m["action"] for m in preview["machines"]], preview["unused_columns"]) == (
        ["update", "add"],
        ["owner"],
    )
    assert sites() == before

    send(good)
    assert sites() == before | {new: ("Roof", None)}
    assert [m["action"] for m in send(good, update=True)["machines"]] == ["update", "keep"]
    assert sites()[old] == ("Roof", 1750)


def test_an_engine_is_exported_and_imported_as_one(server):
    def send(content):
        return server.api.post("/machines/import", files={"file": content}, data={"update": True}).json()

    name = uuid.uuid4().hex
    listed = send(f"name,engine\n{name} 1,Yes\n{name} 2,no\n{name} 3,2.0 TDI\n".encode())["machines"]
    assert [machine["engine"] for machine in listed] == [True, None, None]
    header, *rows = server.api.get("/machines.csv").text.splitlines()
    own = [row.replace(name, f"copy of {name}") for row in rows if name in row]
    assert [one["engine"] for one in send("\n".join([header, *own]).encode())["machines"]] == [
        True,
        None,
        None,
    ]
