"""A test bench's log: a CSV file with one line for each test, which several stations may share."""

import csv
import json
import os
import re
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from enginear.atomic import sync_to_disk, try_lock, write_all
from enginear.batch.rows import Row
from enginear.errors import CannotWrite
from enginear.messages import Message
from enginear.text import csv_line, printable, spreadsheet_text

COLUMNS = (
    *("serial", "time", "result", "state", "status", "label", "confidence", "novelty", "change"),
    *("duration_s", "level_db", "code", "reason", "notes", "probabilities"),
    *("source", "saved", "sha256", "model"),
)
_MARK = "\ufeff"  # without it, Excel misreads what is not ASCII
_WAIT_S = 5.0  # a station holds the log for a few milliseconds
_LONGEST_LINE_BYTES = 1 << 16
_SEARCH_BYTES = 1 << 18
_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|nov|dec)(ember)?|oct(ober)?"
)
# A spreadsheet reads these as a number, a date, a time or a boolean, and changes them on saving.
_CONVERTED = re.compile(
    rf"([\d\s.,:/%$€£()+-]|(?<=\d)e(?=[\d+-])|{_MONTH}|[ap]m$)+|true|false", re.IGNORECASE
)
_KEPT_NUMBER = re.compile(r"[1-9][0-9]{0,10}")  # with more digits it is shown as 1.2E+11
_START_OF_ROW = re.compile(rb'("([^"]|"")*"|[^,]*),\d{4}-\d\d-\d\dT')


def append(path: Path, rows: Iterable[Row] = ()) -> None:
    """Append rows and sync them to the disk. With no rows, create the log and check that it is writable.

    The file is opened for each call, so it may be moved away between tests. Raises CannotWrite.
    """
    content = "".join(csv_line(_cell(key, row[key]) for key in COLUMNS) for row in rows).encode()
    try:
        if path.suffix.lower() != ".csv" or (path.exists() and not stat.S_ISREG(path.stat().st_mode)):
            raise CannotWrite(Message("not-a-log", name=str(path)))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b", buffering=0) as file:
            _wait_for_lock(file, path)
            _write_whole(file, _prepare(file, path) + content)
    except OSError as error:
        raise CannotWrite(Message("log-unwritten", name=str(path), cause=error.strerror)) from error


def first_serial(path: Path, sha256: str) -> str | None:
    """The serial of the first row with this sound, as the log spells it. Raises CannotWrite.

    The bytes are searched, and only that row is parsed, so a long log costs little more than reading it.
    """
    wanted = sha256.encode()
    try:
        with path.open("rb") as file:
            while lines := file.read(_SEARCH_BYTES) + file.readline(_LONGEST_LINE_BYTES):
                if wanted in lines:
                    return _cells(next(line for line in lines.splitlines() if wanted in line))[0]
    except FileNotFoundError:
        pass  # it was moved away
    except OSError as error:
        raise CannotWrite(Message("log-unwritten", name=str(path), cause=error.strerror)) from error
    return None


def serial_cell(serial: str) -> str:
    """The serial as a CSV cell. If a spreadsheet would change it, as with 007, an apostrophe comes first."""
    is_changed = _CONVERTED.fullmatch(serial) and not _KEPT_NUMBER.fullmatch(serial)
    return f"'{printable(serial)}" if is_changed or serial.startswith("'") else spreadsheet_text(serial)


def _cell(key: str, value: object) -> object:
    match value:
        case str() if key == "serial":
            return serial_cell(value)
        case str():
            return spreadsheet_text(value)
        case list():
            return spreadsheet_text(" ".join(value))
        case dict():
            return json.dumps(value)
    return value


def _prepare(file: BinaryIO, path: Path) -> bytes:
    """The bytes needed before the next row: the header, or a line ending that an editor removed.

    A partial row from a power cut is removed. That test never gave an answer.
    """
    if not (size := file.seek(0, os.SEEK_END)):
        return (_MARK + csv_line(COLUMNS)).encode()
    file.seek(0)
    if tuple(_cells(file.read(_LONGEST_LINE_BYTES).splitlines()[0])[: len(COLUMNS)]) != COLUMNS:
        raise CannotWrite(Message("not-a-log", name=str(path)))
    file.seek(max(0, size - _LONGEST_LINE_BYTES))
    unended = re.split(rb"[\r\n]", file.read())[-1]
    if _START_OF_ROW.match(unended) and len(_cells(unended)) < len(COLUMNS):
        file.truncate(size - len(unended))
        return b""
    return b'"' * (unended.count(b'"') % 2) + b"\r\n" if unended else b""


def _cells(line: bytes) -> list[str]:
    return next(csv.reader([line.decode(errors="replace").removeprefix(_MARK)]), [])


def _write_whole(file: BinaryIO, content: bytes) -> None:
    size = file.seek(0, os.SEEK_END)
    try:
        write_all(file, content)
        sync_to_disk(file.fileno())
    except BaseException:
        file.truncate(size)
        raise


def _wait_for_lock(file: BinaryIO, path: Path) -> None:
    give_up_at = time.monotonic() + _WAIT_S
    while not try_lock(file):
        if time.monotonic() > give_up_at:
            raise CannotWrite(Message("log-busy", name=str(path), wait_s=_WAIT_S))
        time.sleep(0.005)
