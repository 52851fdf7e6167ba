"""Migrate a results file of format 1, which enginear 0.1 wrote. No other module knows that format."""

import csv
import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from enginear.batch.rows import file_stamp
from enginear.datasets.labels import names_a_fault
from enginear.text import csv_line, spreadsheet_text

_NEW_KEYS = "state", "change", "code", "size", "modified_ns"
_CSV_START, _CSV_END = "\ufeffpath,status,".encode(), b",uri,model,rate,channel"


def is_version1(first_line: bytes) -> bool:
    if first_line.startswith(_CSV_START):
        return first_line.endswith(b"\n") and first_line.rstrip().endswith(_CSV_END)
    return (
        first_line.startswith(b'{"path": ') and first_line.endswith(b"}\n") and b'"size": ' not in first_line
    )


def migrate(path: Path, healthy: Collection[str]) -> bytes:
    """Every row keeps its values, and gains the new keys. A line that is no row stays as it is.

    `healthy` has the model's healthy labels.
    """
    written_ns = path.stat().st_mtime_ns
    *lines, torn = path.read_bytes().split(b"\n")
    if lines[0].startswith(_CSV_START):
        healthy = list(map(spreadsheet_text, healthy))
        rows = [_extended(lines[0], _NEW_KEYS), *(_csv_row(line, written_ns, healthy) for line in lines[1:])]
    else:
        rows = [_json_row(line, written_ns, healthy) for line in lines]
    return b"\n".join([*rows, torn])


def _new_values(row: Mapping[str, Any], written_ns: int, healthy: Collection[str]) -> list[Any]:
    """Format 1 stored no file size or time, so a file that is newer than the results may have changed."""
    from urllib.request import url2pathname  # slow to import

    address = urlsplit(row["uri"])
    size, modified_ns = file_stamp(
        Path(url2pathname(f"//{address.netloc}" * bool(address.netloc) + address.path))
    )
    return [
        _state(row["status"], row["label"], healthy),
        None,
        None,
        *([size, modified_ns] if (modified_ns or 0) <= written_ns else [None, None]),
    ]


def _state(status: str, label: str, healthy: Collection[str]) -> str | None:
    """The `state` of an old row, by the rule of format 2."""
    if status == "match":
        return "ok" if label in healthy else "alarm" if healthy or names_a_fault(label) else "check"
    return {"unsure": "check", "unknown": "alarm", "unusable": "retake"}.get(status)


def _json_row(line: bytes, written_ns: int, healthy: Collection[str]) -> bytes:
    try:
        row = json.loads(line)
        return json.dumps(
            row | dict(zip(_NEW_KEYS, _new_values(row, written_ns, healthy), strict=True))
        ).encode()
    except (ValueError, LookupError, TypeError, AttributeError):
        return line


def _csv_row(line: bytes, written_ns: int, healthy: Collection[str]) -> bytes:
    try:
        cells = next(csv.reader([line.decode()]))
        row = {"status": cells[1], "label": cells[2], "uri": cells[-4]}
        return _extended(line, _new_values(row, written_ns, healthy))
    except (ValueError, LookupError, csv.Error):
        return line


def _extended(line: bytes, cells: Any) -> bytes:
    return line.rstrip(b"\r") + csv_line(["", *cells], end="\r").encode()
