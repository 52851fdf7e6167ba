"""A results file that grows one row at a time, and from which an interrupted run can resume.

Each row names its file, model and options, so no separate state file is needed.
"""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from enginear.atomic import try_lock, write_all, write_atomically
from enginear.batch import version1
from enginear.batch.rows import CsvRows, JsonRows, Row, file_stamp
from enginear.batch.task import STATUSES, Tally, Task
from enginear.datasets.strays import claims_recording
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadOption, CannotWrite
from enginear.messages import Message

_MISLEADING_SUFFIXES = frozenset({".enginear", ".htm", ".html", ".ods", ".parquet", ".tsv", ".xls", ".xlsx"})
_LONGEST_LINE_BYTES = 1 << 20


class _Earlier(NamedTuple):
    status: str
    label: object
    model: str
    file_stamp: tuple[object, object]


def is_same_file(name: str | Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return other.samefile(name)
    return False


@contextmanager
def open_results(path: Path, task: Task, *, resume: bool) -> Iterator["Results"]:
    if claims_recording(path.name) or path.suffix.lower() in _MISLEADING_SUFFIXES:
        raise BadOption(f"Results cannot be written as {path.suffix}. End the name in .jsonl or .csv.")
    with _naming_failures(path):
        if path.exists() and not path.is_file():
            raise BadOption(f"{path} is not an ordinary file. Give --output a name such as results.csv.")
        path.parent.mkdir(parents=True, exist_ok=True)
        if resume and path.exists():
            _migrate(path, task)
        file = path.open("a+b", buffering=0)
    with file:
        _lock(file, path)
        if os.fstat(file.fileno()).st_size and not resume:
            raise BadOption(Message("results-exist", name=str(path)))
        yield Results(path, file, task)


def _migrate(path: Path, task: Task) -> None:
    with path.open("rb") as file:
        if not version1.is_version1(file.readline(_LONGEST_LINE_BYTES)):
            return
        _lock(file, path)
        content = version1.migrate(path, task.model.healthy_labels)
        for _ in Results(path, file, task).rows_of(io.BytesIO(content)):
            pass  # reading refuses rows from another model, before anything is changed
    write_atomically(path, content)


class Results:
    def __init__(self, path: Path, file: BinaryIO, task: Task) -> None:
        self._path, self._file, self._folder, self._labels = path, file, task.folder, task.model.all_labels
        self._rows = CsvRows(self._labels) if path.suffix.lower() == ".csv" else JsonRows()
        self._former_models = task.model.former_fingerprints
        self._stamp = {"model": task.model.fingerprint, "rate": task.rate_hz, "channel": task.channel}

    def catch_up(self, names: Sequence[str], tally: Tally, *, trust_older_method: bool = True) -> list[str]:
        """Before `add`, count the still valid earlier rows into `tally`, and return the names to do.

        A file that has changed is done again, and its new row overrules the old one. The results file is
        changed only if all its rows are from this model and these options.
        """
        names = [n for n in names if not (n.endswith(self._path.name) and is_same_file(n, self._path))]
        # Note sizes and times before the sound is read, so that a growing file is done again.
        self._file_stamps = {name: file_stamp(self._folder / name) for name in names}
        latest: dict[str, list[_Earlier]] = {}
        uri_of = {}
        with _naming_failures(self._path):
            self._file.seek(0)
            with open(self._file.fileno(), "rb", closefd=False) as file:
                for row in self.rows_of(file):
                    earlier = _Earlier(
                        row["status"], row["label"], row["model"], (row["size"], row["modified_ns"])
                    )
                    alike = [x for x in latest.get(row["uri"], ()) if x[2:] == earlier[2:]]
                    latest[row["uri"]], uri_of[row["path"]] = [*alike, earlier], row["uri"]
            to_do, current = [], []
            for name in names:
                rows = latest.get(uri := self._uri(name), [])
                if rows and self._is_current(rows[0], name, trust_older_method=trust_older_method):
                    current.append(rows.pop())
                else:
                    latest.pop(uri, None)
                    to_do.append(name)
            labels = {self._rows.stored(label): label for label in self._labels}
            for earlier in chain(current, *latest.values()):
                tally.add(earlier.status, labels.get(earlier.label))
            for name in to_do:
                if latest.get(uri_of.get(self._rows.stored(name), "")):
                    raise BadOption(Message("results-of-other-folder", name=str(self._path), file=name))
            self._file.truncate(self._whole_bytes)
        if not self._whole_bytes:
            self._write(self._rows.header)
        return to_do

    def add(self, name: str, verdict: Verdict) -> None:
        size, modified_ns = self._file_stamps[name]
        row = {"path": name, **verdict.as_dict(), "uri": self._uri(name), **self._stamp}
        self._write(self._rows.encode(row | {"size": size, "modified_ns": modified_ns}))

    def _is_current(self, earlier: _Earlier, name: str, *, trust_older_method: bool) -> bool:
        is_unchanged = earlier.file_stamp == tuple(map(self._rows.stored, self._file_stamps[name]))
        return is_unchanged and (trust_older_method or earlier.model == self._stamp["model"])

    def _uri(self, name: str) -> str:
        """An ASCII name that is unique for each file, unlike a path that was escaped for a spreadsheet."""
        return Path(os.path.normpath(self._folder / name)).as_uri()

    def _write(self, content: bytes) -> None:
        with _naming_failures(self._path):
            write_all(self._file, content)

    def rows_of(self, file: BinaryIO) -> Iterator[Row]:
        self._whole_bytes, header, opening = 0, self._rows.header, self._rows.opening
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE_BYTES), b""), start=1):
            too_long = len(line) == _LONGEST_LINE_BYTES
            if too_long or (number == 1 and not opening.startswith(line[: len(opening)])):
                raise self._not_a_row(number)
            if not line.endswith(b"\n"):
                break
            self._whole_bytes += len(line)
            if number == 1 and header:
                header = line
            elif line.strip():
                yield self._checked(line, number)
        if header.rstrip() != self._rows.header.rstrip():
            raise self._not_a_row(1)

    def _checked(self, line: bytes, number: int) -> Row:
        try:
            row = self._rows.decode(line)
            changed = [key for key, value in self._stamp.items() if row[key] != self._rows.stored(value)]
            texts = row["path"], row["uri"], row["label"] or ""
            is_typed = row["status"] in STATUSES and all(isinstance(text, str) for text in texts)
            if not (is_typed and {"size", "modified_ns"} <= row.keys()):
                raise self._not_a_row(number)
        except (ValueError, KeyError, TypeError) as error:
            raise self._not_a_row(number) from error
        if row["model"] in self._former_models:
            changed.remove("model")
        if "model" in changed:
            raise CannotWrite(Message("results-of-other-model", name=str(self._path)))
        if changed:
            key = changed[0]
            then = f"with --{key} {row[key]}" if row[key] else f"without --{key}"
            raise CannotWrite(Message("results-of-other-options", name=str(self._path), how=then))
        return row

    def _not_a_row(self, number: int) -> CannotWrite:
        return CannotWrite(Message("not-results", name=str(self._path), line=number))


def _lock(file: BinaryIO, path: Path) -> None:
    """Refuse a second run into this file, such as an overlapping nightly job, which would repeat rows."""
    with suppress(OSError):  # some network file systems have no locks
        if sys.platform != "win32" and not try_lock(file):  # there, a lock would also keep readers out
            raise CannotWrite(Message("results-busy", name=str(path)))


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotWrite(
            f"{path} could not be written: {error.strerror}. Choose another place, or free some space and "
            "add --resume."
        ) from error
