"""Examples from a manifest: a table with a row for each recording."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from enginear.audio.exports.rates import rate_of_setting
from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.datasets.header import RECORDING_COLUMNS, Header, find_header, heading_key
from enginear.datasets.labels import folded, tidy_label, usual_spellings
from enginear.datasets.strays import claims_recording
from enginear.datasets.tables import FORMULA_ERROR, Sheet, is_table, numbers_in, read_body, read_sheets
from enginear.datasets.walking import is_folder, recordings_under
from enginear.errors import BadDataset
from enginear.messages import Message
from enginear.text import printable

MAX_MANIFEST_BYTES = 64_000_000
_OTHER_SPAN = re.compile(r"(start|end|stop)(time)?s?(ms|min|minutes|samples?|frames?)")
_Item = TypeVar("_Item")
_log = logging.getLogger(__name__)


class BadRow(Exception):
    """What is wrong with one row, and the remedy."""


class Manifest(NamedTuple):
    path: Path
    sheet: Sheet
    header: Header


def manifest_examples(path: Path, template: Recording, problems: list[str]) -> list[Example]:
    """`template` has the default rate and channel. Problems are appended to `problems`."""
    if (manifest := open_manifest(path, ("path", "label"))) is None:
        raise BadDataset(Message("no-label-header", name=str(path)))

    def read_row(cells: Mapping[str, str]) -> Iterator[Example]:
        recordings = row_recordings(cells, path.parent, template, needed=("path", "label"))
        return (Example(recording, cells["label"], cells.get("group", "")) for recording in recordings)

    return _with_groups(read_rows(manifest, ("label", "group"), read_row, problems))


def open_manifest(path: Path, *needed: Sequence[str]) -> Manifest | None:
    """Open a manifest. Returns None unless its header has one of the `needed` sets of columns."""
    with path.open("rb") as file:
        content = file.read(MAX_MANIFEST_BYTES + 1)
    if content and not is_table(content):
        raise BadDataset(Message("not-a-manifest", name=str(path)))
    if len(content) > MAX_MANIFEST_BYTES:
        raise BadDataset(Message("manifest-too-large", name=str(path), limit_mb=MAX_MANIFEST_BYTES // 10**6))
    found = [
        Manifest(path, sheet, header)
        for sheet in read_sheets(content, name=str(path))
        if (header := next(filter(None, (find_header(sheet.lines, columns) for columns in needed)), None))
    ]
    if len(found) > 1:
        names = ", ".join(each.sheet.name for each in found)
        raise BadDataset(Message("several-manifests", name=str(path), sheets=names))
    return found[0] if found else None


def read_rows(
    manifest: Manifest,
    columns: Sequence[str],
    read_row: Callable[[Mapping[str, str]], Iterable[_Item]],
    problems: list[str],
) -> list[_Item]:
    """Call `read_row` with each row's recording cells and `columns`, by name. It may raise BadRow.

    A row of units or sums, or a footer, is left out with a warning in the log.
    """
    path, sheet, header = manifest
    positions = _positions(manifest, (*RECORDING_COLUMNS, *columns))

    def exists(written: str) -> bool:
        return bool(written) and os.path.lexists(path.parent / written)

    def names_a_file(cells: Sequence[str]) -> bool:
        return claims_recording(cells[positions["path"]]) or exists(cells[positions["path"]])

    body = read_body(sheet, header, key=positions["path"], is_entry=names_a_file)
    for heading, unit in zip(header.cells, body.units, strict=True):
        if _OTHER_SPAN.fullmatch(heading_key(heading + unit)):
            named = f"{heading} {unit}".strip()
            raise BadDataset(Message("span-not-in-seconds", name=str(path), column=named))
    for note in body.left_out:
        _log.warning("%s: %s", printable(str(path)), note)
    items: list[_Item] = []
    for line, cells, problem in body.rows:
        named_cells = {column: cells[at] for column, at in positions.items()}
        is_remark = cells[0].startswith("#") and not FORMULA_ERROR.fullmatch(cells[0])
        if is_remark and not exists(named_cells["path"]):
            continue
        try:
            if problem:
                raise BadRow(problem)
            for cell in (named_cells.get(column, "") for column in ("start_s", "end_s")):
                if header.separator == "," and "," in cell and len(numbers_in(cell)) > 1:
                    raise BadRow(Message("comma-in-doubt", cell=cell))
            items += read_row(named_cells)
        except BadRow as cause:
            problems.append(Message("bad-row", name=str(path), line=line, problem=cause.args[0]))
    return items


def raise_problems(data: Path, problems: Sequence[str]) -> None:
    """Raises one BadDataset with all the problems of a folder or a manifest, if there are any."""
    if len(problems) > 1:
        raise BadDataset(Message("bad-dataset", name=str(data), n=len(problems), problems=tuple(problems)))
    if problems:
        raise BadDataset(problems[0])


def _positions(manifest: Manifest, columns: Sequence[str]) -> dict[str, int]:
    found = {column: manifest.header.positions(column) for column in columns}
    for column, positions in found.items():
        if len(positions) > 1:
            raise BadDataset(
                Message("column-repeated", name=str(manifest.path), n=len(positions), column=column)
            )
    return {column: positions[0] for column, positions in found.items() if positions}


def row_recordings(
    cells: Mapping[str, str], folder: Path, template: Recording, *, needed: Sequence[str]
) -> list[Recording]:
    for column in needed:
        if not tidy_label(cells[column]):
            raise BadRow(Message("cell-empty", column=column))
    for column, cell in cells.items():
        if FORMULA_ERROR.fullmatch(cell):
            raise BadRow(Message("formula-failed", column=column, cell=cell))
    start_s, end_s = _seconds(cells, "start_s") or 0.0, _seconds(cells, "end_s")
    if end_s is not None and end_s <= start_s:
        raise BadRow(Message("span-reversed", end_s=end_s, start_s=start_s))
    rate_hz = template.rate_hz
    if cells.get("rate"):
        if (stated := rate_of_setting("rate", cells["rate"])) is None:
            raise BadRow(Message("bad-rate-cell", cell=cells["rate"]))
        rate_hz = stated.hz
    channel = re.sub(r"^(\d+)[.,]0+$", r"\1", cells.get("channel", "")) or template.channel

    path = _locate(cells["path"], folder)
    paths = list(recordings_under(path)) if is_folder(path) else [path]
    if not paths:
        raise BadRow(Message("empty-folder-in-row", folder=str(path)))
    return [Recording(path, rate_hz, channel, start_s, end_s) for path in paths]


def _seconds(cells: Mapping[str, str], column: str) -> float | None:
    if not (cell := cells.get(column)):
        return None
    if not (readings := numbers_in(cell.removesuffix("s"))):
        raise BadRow(Message("bad-seconds-cell", column=column, cell=cell))
    return min(readings)  # 1.750 means seconds with milliseconds, not 1750


def _locate(written: str, folder: Path) -> Path:
    """Find a file, ignoring case and Unicode form, since the manifest may come from Windows or macOS."""
    written = written.strip('"') or written  # as "Copy as path" gives it
    if os.path.exists(folder / written):  # noqa: PTH110, as Path.exists raises on a name that is too long
        return folder / written
    wanted = folder / os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111, which raises too
    path = Path()
    for part in wanted.parts:
        if not os.path.lexists(path / part):
            names = (
                [each.name for each in path.iterdir()] if os.access(path, os.R_OK) and is_folder(path) else []
            )
            alike = [name for name in names if folded(name) == folded(part)]
            if len(alike) != 1:
                raise BadRow(Message("listed-file-missing", path=str(wanted)))
            part = alike[0]
        path /= part
    return path


def _with_groups(examples: list[Example]) -> list[Example]:
    """Fill in missing groups. A row takes the group of another row of its file, or else the file's path."""
    spellings = usual_spellings(example.group for example in examples)
    files = [os.path.realpath(example.recording.name) for example in examples]
    given = [spellings[example.group] for example in examples]
    of_file = {file: group for file, group in zip(files, given, strict=True) if group}
    return [
        replace(example, group=group or of_file.get(file, file))
        for example, file, group in zip(examples, files, given, strict=True)
    ]
