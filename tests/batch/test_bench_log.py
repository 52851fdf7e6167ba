import csv
import fcntl
import multiprocessing
import resource
import signal
import time

import pytest

from enginear.batch import bench_log
from enginear.batch.bench_log import COLUMNS, append
from enginear.errors import CannotWrite


def row(serial, **cells):
    given = {"serial": serial, "time": "2027-01-02T08:00:00.000+01:00", "model": "abc", **cells}
    return dict.fromkeys(COLUMNS) | given


def read(log):
    with log.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, strict=True))


def serials(log):
    header, *rows = read(log)
    assert {len(cells) for cells in rows} <= {len(COLUMNS)}
    assert tuple(header) == COLUMNS
    return [cells[0] for cells in rows]


@pytest.fixture
def log(tmp_path):
    append(path := tmp_path / "line 1" / "log.csv", [row("A")])
    return path


@pytest.mark.parametrize("serial", ["SN-0042", "1001", "M1", "E5", 'a,"b"', "Größe 7", "2027A17"])
def test_a_serial_that_a_spreadsheet_keeps_is_written_as_it_is(log, serial):
    append(log, [row(serial)])
    assert serials(log)[-1] == serial


@pytest.mark.parametrize(
    "serial", ["007", "1E5", "123456789012", "12-03", "1.50", "MAR-27", "TRUE", "=1+1", "@A", "-x", "'007"]
)
def test_any_other_serial_gets_an_apostrophe(log, serial):
    append(log, [row(serial)])
    assert serials(log)[-1] == f"'{serial}"


def test_a_row_is_one_line(log):
    append(log, [row("a\nb", reason="=one\r\ntwo", notes=["x\ny"], probabilities={"a\n": 1})])
    assert len(log.read_bytes().splitlines()) == 3
    assert read(log)[-1][COLUMNS.index("reason")].startswith("'=")


@pytest.mark.parametrize("n_lost", [2, 8, 20])
def test_a_line_without_its_end_cannot_swallow_the_next(log, n_lost):
    append(log, [row("B", reason="far, far too long")])
    log.write_bytes(log.read_bytes()[:-n_lost])
    append(log, [row("C")])
    assert serials(log) == (["A", "B", "C"] if n_lost == 2 else ["A", "C"])


def test_a_remark_typed_into_the_log_is_kept(log):
    log.write_bytes(log.read_bytes() + b'"new microphone, at noon')
    append(log, [row("B")])
    assert [cells[0] for cells in read(log)[1:]] == ["A", "new microphone, at noon", "B"]


@pytest.mark.parametrize(
    "content", [b"path,label\na.wav,ok\n", ";".join(COLUMNS).encode(), b"\xff\0\n", b"\n"]
)
def test_another_file_is_left_alone(log, content):
    log.write_bytes(content)
    with pytest.raises(CannotWrite) as raised:
        append(log, [row("B")])
    assert (raised.value.code, log.read_bytes()) == ("not-a-log", content)


def test_a_full_disk_leaves_no_part_of_a_row(log):
    before, limits = log.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 10, limits[1]))
    try:
        with pytest.raises(CannotWrite) as raised:
            append(log, [row("B")])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (raised.value.code, log.read_bytes()) == ("log-unwritten", before)


def test_a_frozen_station_does_not_hang_the_others(log, monkeypatch):
    monkeypatch.setattr(bench_log, "_WAIT_S", 0.05)
    with log.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(CannotWrite) as raised:
            append(log, [row("B")])
    assert raised.value.code == "log-busy"


@pytest.mark.slow
def test_stations_that_start_together_and_are_killed_lose_no_answered_row(tmp_path):
    log, context = tmp_path / "log.csv", multiprocessing.get_context("fork")
    n_answered = context.RawArray("i", 4)

    def station(number):
        while True:
            append(log, [row(f"S{number}x{n_answered[number]}", reason="long, " * 100)])
            n_answered[number] += 1
            time.sleep(0.002)

    stations = [context.Process(target=station, args=[number], daemon=True) for number in range(4)]
    for one in stations:
        one.start()
    while min(n_answered) < 20 and all(one.is_alive() for one in stations):
        time.sleep(0.01)
    for one in stations:
        one.kill()
        one.join()
    append(log)
    assert [one.exitcode for one in stations] == [-signal.SIGKILL] * 4
    assert set(logged := serials(log)) >= {f"S{k}x{n}" for k in range(4) for n in range(n_answered[k])}
    assert len(logged) == len(set(logged))


def test_a_sound_is_found_under_its_first_serial_wherever_its_row_lies(log, monkeypatch):
    monkeypatch.setattr(bench_log, "_SEARCH_BYTES", 100)
    hashes = [f"{n:064x}" for n in range(40)]
    append(log, [row(f"{turn},{n}x", sha256=each) for turn in "ab" for n, each in enumerate(hashes)])
    assert [bench_log.first_serial(log, each) for each in hashes] == [f"a,{n}x" for n in range(40)]
    assert bench_log.first_serial(log, "f" * 64) is None
