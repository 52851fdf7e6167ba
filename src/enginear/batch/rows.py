"""Encode a row of results. In both formats it is one line, so an incomplete row has no line ending."""

import csv
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from enginear.text import csv_line, spreadsheet_text

Row = Mapping[str, Any]


def file_stamp(path: Path) -> tuple[int | None, int | None]:
    """A file's size and time, which tell whether it has changed since it was judged."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None, None
    return status.st_size, status.st_mtime_ns


class JsonRows:
    header = b""
    opening = b'{"path": '

    def encode(self, row: Row) -> bytes:
        return json.dumps(row, allow_nan=False).encode() + b"\n"

    def decode(self, line: bytes) -> Row:
        row: Row = json.loads(line)
        return row

    def stored(self, value: object) -> object:
        """What `decode` gives back for a value."""
        return value


class CsvRows:
    _FIRST = "path", "status", "label", "confidence", "novelty", "duration_s", "level_db", "reason", "notes"
    _LAST = "uri", "model", "rate", "channel", "state", "change", "code", "size", "modified_ns"
    opening = "\ufeffpath,status,".encode()  # without the mark, Excel misreads what is not ASCII

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self.header = "\ufeff".encode() + self._line([*self._FIRST, *(f"p_{x}" for x in labels), *self._LAST])

    def encode(self, row: Row) -> bytes:
        cells = {**row, "notes": " ".join(row["notes"])}
        chances = [row["probabilities"].get(label) for label in self._labels]
        return self._line([*(cells[key] for key in self._FIRST), *chances, *(row[key] for key in self._LAST)])

    def decode(self, line: bytes) -> Row:
        """Decode a row without its probabilities, so that a model with other labels can read it too."""
        try:
            cells = next(csv.reader([line.decode()]))
        except csv.Error as error:
            raise ValueError(error) from error
        if len(cells) <= len(self._FIRST) + len(self._LAST):
            raise ValueError("too few cells")
        ends = cells[: len(self._FIRST)] + cells[-len(self._LAST) :]
        return dict(zip(self._FIRST + self._LAST, ends, strict=True))

    def stored(self, value: object) -> str:
        return "" if value is None else spreadsheet_text(value) if isinstance(value, str) else str(value)

    def _line(self, values: Sequence[object]) -> bytes:
        return csv_line(map(self.stored, values)).encode()
