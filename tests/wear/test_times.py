from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pytest
import soundfile

from enginear import Recording
from enginear.errors import BadDataset
from enginear.wear.times import timed_recordings
from tests.codes import raises

AFTERNOON, DAY = datetime(2024, 5, 6, 14, 30, 15), datetime(2024, 5, 6)


def listed(*paths):
    return [
        (Path(each.recording.name).name, each.time) for each in timed_recordings(paths, Recording(paths[0]))
    ]


@pytest.fixture
def series(tmp_path):
    def series(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / f"{name}.wav").touch()
        return listed(tmp_path)

    return series


@pytest.mark.parametrize(
    ("tag", "time"), [("2024-05-06 14:30:15", AFTERNOON.astimezone()), ("2099-01-01", None)]
)
def test_tags_give_the_time_that_a_name_lacks_unless_it_has_not_come(tmp_path, tag, time):
    with soundfile.SoundFile(tmp_path / "memo.flac", "w", 8000, 1) as file:
        file.date = tag
        file.write([0.0] * 800)
    assert listed(tmp_path) == [("memo.flac", time)]


@pytest.mark.parametrize(
    ("first", "last", "time"),
    [("06.05.2024/z", "20.05.2024/a", DAY), ("2024/05/06/143015", "2024/05/20/090000", AFTERNOON)],
)
def test_a_folder_gives_the_time_that_its_files_lack(series, first, last, time):
    assert series(first, last)[0] == (f"{Path(first).name}.wav", time)


@pytest.mark.parametrize(
    "names",
    [
        ["New Recording", "New Recording 2", "New Recording 10"],
        ["1 new", "2 greased", "3 after trip"],
        ["06.05.2024/take1", "06.05.2024/take2"],
        ["day1/take1", "day1/take2", "day2/take1"],
        ["20010412_9", "20010412_10", "20010412_11"],
    ],
)
def test_names_that_count_give_the_order(series, names):
    assert series(*names) == [(f"{Path(name).name}.wav", None) for name in names]


@pytest.mark.parametrize(
    "names",
    [
        ["new", "greased", "loud"],
        ["pump 15.04", "pump 21.04", "pump 03.05"],
        ["15 April", "3 May"],
        ["9am", "2pm"],
        ["11-2023", "01-2024"],
        ["2024-05-06 before", "2024-05-06 after"],
    ],
)
def test_an_order_that_would_be_a_guess_is_refused(series, names):
    with pytest.raises(BadDataset) as refusal:
        series(*names)
    assert refusal.value.code == "order-unknown"


def test_untimed_files_go_by_their_numbers_and_once_each(tmp_path):
    for n in (10, 9, 1):
        (tmp_path / f"take-{n}.wav").touch()
    assert listed(tmp_path, tmp_path / "take-9.wav") == [(f"take-{n}.wav", None) for n in (1, 9, 10)]


@pytest.fixture
def manifest(tmp_path):
    def manifest(text):
        for name in ("a.wav", "b.wav"):
            (tmp_path / name).touch()
        (tmp_path / "rounds.csv").write_text(text)
        return tmp_path / "rounds.csv"

    return manifest


@pytest.mark.parametrize(
    "text",
    [
        "path,time\na.wav,2024-05-20 14:30\nb.wav,2024-05-06T00:00\n",
        "Pump 3\n\nFile;Date;Time\na.wav;20.05.2024;14:30\nb.wav;06.05.2024;\n",
        "path,time\na.wav,20/05/2024 14:30\nb.wav,06/05/2024\n",
        "path,recorded at\na.wav,5/20/24 2:30 PM\nb.wav,5/6/24\n",
        'path,date\na.wav,"May 20, 2024 14:30"\nb.wav,6-May-2024\n',
        "path,time\na.wav,24-05-20 14:30\nb.wav,24-05-06\nTotal: 2 files,\n",
        "path,date,time\na.wav,2024-05-20 00:00:00,2.30pm\nb.wav,2024-05-06,\n",
        "path,time\na.wav,05.20.2024 14:30\nb.wav,05.06.2024\n",
        "path,time\na.wav,45432.6041667\nb.wav,45418\n",
    ],
)
def test_a_manifest_as_people_write_it(manifest, text):
    assert listed(manifest(text)) == [("b.wav", DAY), ("a.wav", datetime(2024, 5, 20, 14, 30))]


def test_a_workbook_gives_its_own_dates(manifest):
    book, path = openpyxl.Workbook(), manifest("").with_suffix(".xlsx")
    for row in ("File", "Date", "Time"), ("a.wav", DAY.date(), AFTERNOON.time()), ("b.wav", DAY):
        book.active.append(row)
    book.save(path)
    assert listed(path) == [("b.wav", DAY), ("a.wav", AFTERNOON)]


@pytest.mark.parametrize("year", ["2024", "24"])
def test_with_points_the_day_is_first(manifest, year):
    assert listed(manifest(f"path;date\na.wav;01.06.{year}\nb.wav;06.05.{year}\n"))[0] == ("b.wav", DAY)


def test_a_heading_may_give_the_zone(manifest):
    assert listed(manifest("path,Time (UTC)\na.wav,2024-05-06 14:30:15\n"))[0][1] == AFTERNOON.replace(
        tzinfo=UTC
    )


def test_time_zones_are_compared_by_the_moment(manifest):
    text = "path,time\na.wav,2024-05-06T10:00Z\nb.wav,2024-05-06T11:00+02:00\n"
    assert [name for name, _ in listed(manifest(text))] == ["b.wav", "a.wav"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("path,time\na.wav,05/06/2024\n", "date-in-doubt"),
        ("path,time\na.wav,14:30\n", "bad-time-cell"),
        ("path,time\na.wav,3\n", "bad-time-cell"),
        ("path,time\na.wav,2024-05-06 10:00 CST\n", "bad-time-cell"),
        ("path,time\nc.wav,2024-05-06\n", "listed-file-missing"),
        ("path,label\na.wav,healthy\n", "no-time-header"),
        ("path,time\n", "empty-series"),
    ],
)
def test_a_manifest_in_doubt_is_refused(manifest, text, code):
    with raises(BadDataset, code):
        listed(manifest(text))
