import os
import unicodedata
from pathlib import Path

import openpyxl
import pytest

from enginear.audio.recording import Recording
from enginear.datasets.finding import find_examples, find_files
from enginear.datasets.labels import label_key
from enginear.datasets.tables import read_sheets
from enginear.errors import BadDataset, UnreadableSound
from tests.codes import codes, raises

WAV = b"RIFF\0\0\0\0WAVEfmt "
NUMBERS = b"".join(b"%.4f\n" % (index % 17 / 20) for index in range(500))
PROSE = b"Pump 3 rattles at 1500 rpm since 2024-05-01, says the night shift.\n" * 200


@pytest.fixture
def make(tmp_path):
    def make(*names, content=WAV):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return tmp_path

    return make


@pytest.fixture
def lock(monkeypatch):
    """Makes a folder unlistable even for root."""

    def lock(folder, scandir=os.scandir):
        def guarded(path):
            if Path(path) == folder:
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        monkeypatch.setattr(os, "scandir", guarded)

    return lock


def found(root):
    return [path.relative_to(root).as_posix() for path in find_files([root])]


def labelled(data):
    return [(example.recording.source.name, example.label) for example in find_examples(data)]


def problems(data):
    with pytest.raises(BadDataset) as caught:
        find_examples(data)
    return caught.value.message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("UPPER.WAV", WAV),
        ("轴承 №1.wav", WAV),
        ("no_extension", WAV),
        ("take.001", b"\0\0\0\x20ftypM4A "),
        ("text.wav", PROSE),
        ("empty.csv", b""),
        ("export.txt", b"Bench 2\nSample rate: 8000\n" + NUMBERS),
        ("export.csv", b"File,run 3\ntime,mic\n" + NUMBERS),
        ("tagged.csv", b"0.25,healthy\n" * 5000),
        ("utf16.txt", NUMBERS.decode().encode("utf-16")),
        ("labview.tdms", b"TDSm\0"),
        ("logger.ide", bytes(range(256)) * 20),
        ("values.json", b"[" + NUMBERS.replace(b"\n", b",") + b"0]"),
        ("rows.json", b"[" + b'{"time": 0.1, "accel": 0.2},' * 2000 + b"0]"),
        ("titled.csv", b"File,run 3,Condition,good\n" + NUMBERS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_or_claims_to_be_a_recording_is_found(make, name, content):
    assert found(make(name, content=content)) == [name]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("._take.wav", WAV),
        (".DS_Store", b"\0\0\0\1Bud1"),
        (".trash/take.wav", WAV),
        ("__MACOSX/take.wav", WAV),
        ("notes.txt", PROSE),
        ("notes.csv", b"date,remark\n2024-05-01,greased\n2024-06-01,new belt\n"),
        ("README", PROSE),
        ("plate.jpg", b"\xff\xd8\xff\xe0\0"),
        ("plate.HEIC", b"\0\0\0\x18ftypheic"),
        ("manifest.json", b"[" + b'{"path": "pump.wav", "rate": 8000, "seconds": 2},' * 900 + b"0]"),
        ("manual.pdf", b"%PDF-1.4\0" + bytes(9000)),
        ("run.tdms_index", b"TDSh" + bytes(9000)),
        ("list.csv", b"Path;Label;start_s\n" + b"1.wav;2;3\n" * 5000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_strays_are_skipped_unless_named(make, name, content):
    root = make(name, content=content)
    assert found(root) == []
    assert list(find_files([root / name, root / "missing.wav"])) == [root / name, root / "missing.wav"]


def test_the_order_is_by_name_and_folders_are_read_when_reached(make):
    root = make("b/2.wav", "b/1.wav", "a.wav", "c.wav")
    files = find_files([root])
    assert next(files) == root / "a.wav"
    make("b/3.wav")
    assert [path.name for path in files] == ["1.wav", "2.wav", "3.wav", "c.wav"]


def test_numbers_in_names_go_by_their_value(make):
    names = ["day 9/a.wav", "day 10/a.wav", "take.wav", "Take 2.wav", "take 10.wav"]
    assert found(make(*names)) == names


def test_links_are_followed_but_not_in_circles(make):
    root = make("data/healthy/1.wav", "data/bearing/2.wav", "elsewhere/3.wav")
    (root / "data/healthy/more").symlink_to(root / "elsewhere")
    (root / "data/healthy/up").symlink_to(root / "data")
    (root / "elsewhere/back").symlink_to(root / "data/healthy")
    assert labelled(root / "data") == [("2.wav", "bearing"), ("1.wav", "healthy"), ("3.wav", "healthy")]
    (root / "data/self").symlink_to("self")
    assert found(root / "data") == ["bearing/2.wav", "healthy/1.wav", "healthy/more/3.wav", "self"]


def test_a_folder_that_cannot_be_listed_is_reported(make, lock):
    root = make("healthy/1.wav", "healthy/locked/2.wav")
    lock(root / "healthy/locked")
    assert found(root) == ["healthy/1.wav", "healthy/locked"]
    with raises(UnreadableSound, "read-failed"):
        Recording(root / "healthy/locked").read(first_s=1)
    assert "folder-unlisted" in codes(problems(root))


def test_a_folder_per_label(make):
    root = make("healthy/pump 1/a.wav", "轴承/b.wav")
    make("photos/plate.jpg", "notes.txt", content=PROSE)
    first, second = find_examples(root, rate_hz=8000, channel="2")
    assert (first.label, second.label) == ("healthy", "轴承")
    assert first.group == str((root / "healthy/pump 1/a.wav").resolve())
    assert (first.recording.rate_hz, first.recording.channel) == (8000, "2")


def test_one_condition_under_several_spellings(make):
    root = make("Healthy/a.wav", "healthy /b.wav", "healthy /c.wav")
    assert {label for _, label in labelled(root)} == {"healthy"}


@pytest.mark.parametrize(
    "other", ["LÜFTER LOSE", " lüfter\u00a0 lose\u200b", "Lu\u0308fter lose", "Lüfter lose."]
)
def test_label_keys(other):
    assert label_key(other) == label_key("Lüfter lose") != label_key("Lufter lose")


def test_a_healthy_folder_alone_is_one_condition(make):
    assert labelled(make("Healthy/a.wav") / "Healthy") == [("a.wav", "Healthy")]


def test_unsorted_recordings_get_directions(make):
    root = make("takes/a.wav", "takes/b.wav")
    assert problems(root / "takes").values["healthy"] == str(root / "takes" / "healthy")


def test_a_folders_problems_come_at_once(make):
    root = make("healthy/a.wav", "loose.wav", "belt/b.wav")
    (root / "bearing").mkdir()
    (root / "belt/a.wav").symlink_to(root / "healthy/a.wav")
    assert codes(problems(root)) == {"bad-dataset", "loose-recordings", "empty-folder", "two-labels"}


def test_data_that_is_no_data_set(make, tmp_path):
    assert "empty-dataset" in codes(problems(tmp_path))
    assert problems(tmp_path / "missing").code == "no-such-dataset"
    assert "not-a-manifest" in codes(problems(make("a.wav") / "a.wav"))
    assert "not-a-table" in codes(problems(make("a.xlsx", content=b"PK\3\4\0") / "a.xlsx"))
    assert "no-label-header" in codes(problems(make("a.csv", content=b"path,kind\na.wav,x") / "a.csv"))


@pytest.fixture
def manifest(make):
    def manifest(text, encoding="utf-8"):
        make("takes/a.wav", "takes/Lüfter, alt.wav")
        return make("list.csv", content=text.encode(encoding)) / "list.csv"

    return manifest


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('path,label\ntakes/a.wav,gut\n"takes/Lüfter, alt.wav",läuft unrund', "utf-8"),
        ("Label;PATH\r\ngut;takes\\a.wav\r\n;\r\nläuft unrund;takes\\Lüfter, alt.wav\r\n", "cp1252"),
        ("Pumps\t\n\n File \t Class\ntakes/a.wav \t gut\ntakes/Lüfter, alt.wav\tläuft  unrund\n", "utf-16"),
        (
            "sep=;\npath;label;notes\n# old\nTAKES/A.WAV;gut;?\n./takes/Lüfter, alt.wav;läuft unrund\n",
            "utf-8-sig",
        ),
        (
            unicodedata.normalize("NFD", "path|label\rtakes/a.wav|gut\rtakes/Lüfter, alt.wav|läuft unrund"),
            "utf-8",
        ),
    ],
    ids=["clean", "Windows", "Unicode text", "notes and case", "macOS"],
)
def test_manifests_as_they_are_saved(manifest, text, encoding):
    assert labelled(manifest(text, encoding)) == [("a.wav", "gut"), ("Lüfter, alt.wav", "läuft unrund")]


@pytest.mark.parametrize("name", ["Pompe à eau,Entrepôt", "Pumpe Ø50,Hal Øst", "Unità frigo,Città"])
def test_text_that_fits_two_code_pages_is_refused_rather_than_garbled(name):
    with pytest.raises(BadDataset) as refusal:
        read_sheets(f"name,place,rpm\n{name},1475\n".encode("cp1252"), name="list.csv")
    assert (refusal.value.code, refusal.value.message.values["first"]) == (
        "encoding-in-doubt",
        name.split(",")[0],
    )


@pytest.mark.parametrize(
    "row", ["Total,,12", "gut Total,,6", ",,12", "Exported on 2024-05-06,,", "2 recordings,,", "\nACME Ltd"]
)
def test_units_sums_and_footers_are_left_out_and_said(manifest, caplog, row):
    path = manifest(f"file,label,end\n,,s\ntakes/a.wav,gut,2\ntakes/a.wav,gut,3\n{row}\n")
    assert labelled(path) == [("a.wav", "gut")] * 2
    assert [record.args[1].values["line"] for record in caplog.records] == [2, 5 + row.count("\n")]


def test_a_missing_recording_is_no_footer_and_a_row_of_units_counts(manifest):
    assert "listed-file-missing" in codes(problems(manifest("file,label\ntakes/a.wav,x\nPrinted 1.wav,x\n")))
    assert problems(manifest("file,label,end\n,,ms\ntakes/a.wav,x,500\n")).code == "span-not-in-seconds"


def test_a_workbook_is_a_manifest(manifest):
    book, path = openpyxl.Workbook(), manifest("").with_suffix(".xlsx")
    book.active.append(["Notes"])
    sheet = book.create_sheet("Takes")
    for row in [], [None, "File", "Label", "End\n(s)"], [None, "takes\\a.wav", 7, 2.5, "seen"]:
        sheet.append(row)
    book.save(path)
    assert [(each.label, each.recording.end_s) for each in find_examples(path)] == [("7", 2.5)]
    book.copy_worksheet(sheet)
    book.save(path)
    assert "several-manifests" in codes(problems(path))


def test_cells_override_the_arguments(manifest):
    path = manifest(
        "path;label;Start (s);end_s;rate;channel\ntakes/a.wav;x;1,5;3;44,1 kHz;2.0\ntakes/a.wav;x;3\n"
    )
    examples = find_examples(path, rate_hz=8000, channel="mic")
    settings = [(r.start_s, r.end_s, r.rate_hz, r.channel) for r in (each.recording for each in examples)]
    assert settings == [(1.5, 3, 44_100, "2"), (3, None, 8000, "mic")]


@pytest.mark.parametrize(
    ("cell", "end_s"), [("1.500,5", 1500.5), ("1\u00a0500", 1500), ("1,250", 1.25), (".5\0", 0.5)]
)
def test_seconds_as_spreadsheets_write_them(manifest, cell, end_s):
    assert find_examples(manifest(f"path;label;end\ntakes/a.wav;x;{cell}\n"))[0].recording.end_s == end_s


def test_spans_of_one_file_share_a_group(manifest):
    path = manifest(
        "path;label;start_s;group\ntakes/a.wav;x;0\ntakes/../takes/a.wav;x;5\n"
        "takes/Lüfter, alt.wav;x;0;M1\ntakes/Lüfter, alt.wav;x;5;m1 \ntakes/Lüfter, alt.wav;x;9\n"
    )
    file = str((path.parent / "takes/a.wav").resolve())
    assert [example.group for example in find_examples(path)] == [file, file, "M1", "M1", "M1"]


def test_a_row_may_name_a_folder_and_repeats_count_once(manifest):
    assert labelled(manifest("path,label\ntakes,x\ntakes/a.wav,X")) == [
        ("a.wav", "x"),
        ("Lüfter, alt.wav", "x"),
    ]


def test_a_manifests_problems_come_at_once(manifest):
    rows = {
        "takes/b.wav,x": "listed-file-missing",
        "takes/a.wav,": "cell-empty",
        "takes/a.wav,x,1:30": "bad-seconds-cell",
        'takes/a.wav,x,"1,250"': "comma-in-doubt",
        "takes/a.wav,x,5,2": "span-reversed",
        "takes/a.wav,x,,,fast": "bad-rate-cell",
        "takes/a.wav,x,1,5,2,5": "too-many-cells",
    }
    found = problems(manifest("\n".join(["path,label,start_s,end_s,rate", *rows]))).values["problems"]
    assert [(one.values["line"], one.values["problem"].code) for one in found] == list(
        enumerate(rows.values(), 2)
    )


@pytest.mark.parametrize(
    ("header", "cause"), [("start_ms", "span-not-in-seconds"), ("Label", "column-repeated")]
)
def test_unclear_headers(manifest, header, cause):
    assert problems(manifest(f"path,label,{header}\ntakes/a.wav,x,5")).code == cause


def test_an_open_quote_swallows_no_rows(manifest):
    assert "open-quote" in codes(problems(manifest('path,label\ntakes/a.wav,"x\ntakes/b.wav,y\n')))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run.xlsx", b"PK\x03\x04" + bytes(40_000), "is-an-archive"),
        ("run.XLS", b"\xd0\xcf\x11\xe0" + bytes(40_000), "is-an-archive"),
        ("run.csv.gz", b"\x1f\x8b" + bytes(40_000), "is-an-archive"),
        ("run.tdms", b"TDSm\x0e\0\0\0", "no-signal-column"),
        ("run.npz", b"PK\x03\x04" + bytes(26) + b"mic.npy", "export-unread"),
    ],
    ids=["xlsx", "xls", "gz", "tdms", "npz"],
)
def test_an_export_that_cannot_be_read_is_never_passed_over(make, name, content, cause):
    make("healthy/a.wav", "list.xlsx", content=b"PK\x03\x04" + bytes(40_000))
    make("healthy/notes.xlsx", content=b"PK\x03\x04" + bytes(6000))
    root = make(f"healthy/{name}", content=content)
    assert labelled(root) == [("a.wav", "healthy"), (name, "healthy")]
    with raises(UnreadableSound, cause):
        Recording(root / "healthy" / name).read(first_s=1)


def test_what_joins_two_words_makes_no_new_condition(make):
    root = make("inner race/1.wav", "inner race/2.wav", "Inner_Race/3.wav", "x-5/4.wav", "x 5/5.wav")
    assert {label for _, label in labelled(root)} == {"inner race", "x-5", "x 5"}


@pytest.mark.parametrize("row", ["a-b.wav,#N/A,1", "#REF!,ok,1", "a-b.wav,ok,#VALUE!", "a_b.wav,ok,1"])
def test_a_failed_formula_or_another_name_is_a_bad_row(make, row):
    make("a-b.wav")
    assert (
        problems(make("m.csv", content=f"path,label,group\n{row}\n".encode()) / "m.csv").values["line"] == 2
    )


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        ("id_00/abnormal/1 id_00/normal/2 id_02/normal/3", "abnormal normal normal"),
        ("0_dB/fan/id_00/abnormal/1 0_dB/fan/id_00/normal/2", "abnormal normal"),
        ("Pump/healthy/1 Pump/rattle/2", "healthy rattle"),
        ("Pump/bearing/1 Pump/unbalance/2", "bearing unbalance"),
        (
            "Pump/hum/2024-05-01-093000+0200-0a1b2c3d Pump/rattle/2024-05-02-093000+0200-1a1b2c3d",
            "hum rattle",
        ),
        ("case1/AnomalousSound_IND/1 case1/NormalSound_IND/2", "AnomalousSound_IND NormalSound_IND"),
        ("M1/bearing/1 M1/unbalance/2 M2/bearing/3", "bearing unbalance bearing"),
        ("gut/Pumpe1/1 gut/Pumpe2/2 laut/Pumpe1/3", "gut gut laut"),
        ("belt/normal/1 belt/heavy/2 healthy/normal/3", "belt belt healthy"),
        ("pump/monday/1 pump/tuesday/2", "pump pump"),
        ("healthy/bearing_side healthy/normal_1", "healthy healthy"),
    ],
)
def test_conditions_below_machines(make, paths, labels):
    assert [
        label for _, label in labelled(make(*(f"{path}.wav" for path in paths.split())))
    ] == labels.split()


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        ("train/normal_1 test/normal_2 test/anomaly_3", "folder-is-a-split"),
        ("Training/healthy/1 Validation/healthy/2", "folder-is-a-split"),
        ("fan/train/normal_1 fan/test/anomaly_2", "names-contradict-label"),
        ("bearing/train/normal_1 bearing/test/anomaly_2", "names-contradict-label"),
        ("belt/normal/1 belt/heavy/2 gear/normal/3", "nested-conditions"),
        ("Pumpe1/gut/1 Pumpe1/laut/2 Pumpe2/gut/3", "conditions-unclear"),
        ("M1/class0/1 M1/class1/2 M2/class0/3", "conditions-unclear"),
        ("Pumpe/gut/1 Pumpe/laut/2", "conditions-unclear"),
        ("id_00/normal/1 id_00/abnormal/2 id_02/3", "nested-conditions"),
        ("healthy/1 Pump/healthy/2 Pump/bearing/3", "nested-conditions"),
    ],
)
def test_folders_that_are_not_conditions(make, paths, cause):
    assert cause in codes(problems(make(*(f"{path}.wav" for path in paths.split()))))


@pytest.mark.parametrize(("healthy", "labels"), [("Gut", "gut laut gut"), ("nord", "Nord Nord Süd")])
def test_the_healthy_label_shows_the_level_of_the_conditions(make, healthy, labels):
    root = make("Nord/gut/1.wav", "Nord/laut/2.wav", "Süd/gut/3.wav")
    assert [example.label for example in find_examples(root, healthy=[healthy])] == labels.split()


@pytest.mark.slow
def test_folders_may_nest_deeper_than_calls(tmp_path):
    folders = [tmp_path / "healthy"]
    for _ in range(1100):
        folders[-1].mkdir()
        folders.append(folders[-1] / "a")
    try:
        assert "empty-folder" in codes(problems(tmp_path))
        (file := folders[-2] / "1.wav").write_bytes(WAV)
        assert labelled(tmp_path) == [("1.wav", "healthy")]
        file.unlink()
    finally:
        for folder in reversed(folders[:-1]):  # pytest's own clean-up is recursive
            folder.rmdir()
