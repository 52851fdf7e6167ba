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
    """`template` says how a file is read where its row does not. What is wrong is added to `problems`."""
    if (manifest := open_manifest(path, ("path", "label"))) is None:
        raise BadDataset(
            f"{path} has no header with `path` and `label` columns. Add one, or give a folder that holds "
            "a folder of recordings for each condition."
        )

    def read_row(cells: Mapping[str, str]) -> Iterator[Example]:
        recordings = row_recordings(cells, path.parent, template, needed=("path", "label"))
        return (Example(recording, cells["label"], cells.get("group", "")) for recording in recordings)

    return _with_groups(read_rows(manifest, ("label", "group"), read_row, problems))


def open_manifest(path: Path, *needed: Sequence[str]) -> Manifest | None:
    """None unless it has a header with one of these sets of columns."""
    with path.open("rb") as file:
        content = file.read(MAX_MANIFEST_BYTES + 1)
    if content and not is_table(content):
        raise BadDataset(
            f"{path} is neither a folder nor a manifest. Put recordings in a folder for each "
            "condition, such as recordings/healthy, and give the folder above those."
        )
    if len(content) > MAX_MANIFEST_BYTES:
        raise BadDataset(
            f"{path} is over the {MAX_MANIFEST_BYTES // 10**6} MB of a manifest. List fewer files."
        )
    found = [
        Manifest(path, sheet, header)
        for sheet in read_sheets(content, name=str(path))
        if (header := next(filter(None, (find_header(sheet.lines, columns) for columns in needed)), None))
    ]
    if len(found) > 1:
        names = ", ".join(each.sheet.name for each in found)
        raise BadDataset(f"{path} has a manifest on several sheets ({names}). Keep one, or hide the others.")
    return found[0] if found else None


def read_rows(
    manifest: Manifest,
    columns: Sequence[str],
    read_row: Callable[[Mapping[str, str]], Iterable[_Item]],
    problems: list[str],
) -> list[_Item]:
    """`read_row` gets the cells of a recording and of these other columns by name, and may raise BadRow.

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
            raise BadDataset(f"{path} has a column {named}. Give spans in seconds, as start_s and end_s.")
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
                    raise BadRow(f"`{cell}` may have a decimal comma or one of thousands. Use only a point.")
            items += read_row(named_cells)
        except BadRow as cause:
            problems.append(f"{path}, line {line}: {cause}")
    return items


def _positions(manifest: Manifest, columns: Sequence[str]) -> dict[str, int]:
    found = {column: manifest.header.positions(column) for column in columns}
    for column, positions in found.items():
        if len(positions) > 1:
            raise BadDataset(
                f"{manifest.path} has {len(positions)} columns that may be `{column}`. Keep one."
            )
    return {column: positions[0] for column, positions in found.items() if positions}


def row_recordings(
    cells: Mapping[str, str], folder: Path, template: Recording, *, needed: Sequence[str]
) -> list[Recording]:
    for column in needed:
        if not tidy_label(cells[column]):
            raise BadRow(f"the {column} is empty. Fill it in, or remove the row.")
    for column, cell in cells.items():
        if FORMULA_ERROR.fullmatch(cell):
            raise BadRow(f"the {column} is {cell}, from a formula that failed. Fill it in.")
    start_s, end_s = _seconds(cells, "start_s") or 0.0, _seconds(cells, "end_s")
    if end_s is not None and end_s <= start_s:
        raise BadRow(f"end_s ({end_s:g}) is not after start_s ({start_s:g}). Correct them.")
    rate_hz = template.rate_hz
    if cells.get("rate"):
        if (stated := rate_of_setting("rate", cells["rate"])) is None:
            raise BadRow(f"the rate `{cells['rate']}` is not a sample rate. Give it in Hz, such as 44100.")
        rate_hz = stated.hz
    channel = re.sub(r"^(\d+)[.,]0+$", r"\1", cells.get("channel", "")) or template.channel

    path = _locate(cells["path"], folder)
    paths = list(recordings_under(path)) if is_folder(path) else [path]
    if not paths:
        raise BadRow(f"{path} holds no recordings. Add some, or remove the row.")
    return [Recording(path, rate_hz, channel, start_s, end_s) for path in paths]


def _seconds(cells: Mapping[str, str], column: str) -> float | None:
    if not (cell := cells.get(column)):
        return None
    if not (readings := numbers_in(cell.removesuffix("s"))):
        raise BadRow(f"{column} is `{cell}`. Give the seconds from the start of the file, such as 90.5.")
    return min(readings)  # 1.750 means seconds with milliseconds, not 1750


def _locate(written: str, folder: Path) -> Path:
    """Find a file, ignoring case and Unicode form, as Windows and macOS do where the manifest may be from."""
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
                raise BadRow(f"{wanted} does not exist. Paths count from the manifest's folder.")
            part = alike[0]
        path /= part
    return path


def _with_groups(examples: list[Example]) -> list[Example]:
    """A row without a group takes the one that its file has elsewhere, or else the file itself."""
    spellings = usual_spellings(example.group for example in examples)
    files = [os.path.realpath(example.recording.name) for example in examples]
    given = [spellings[example.group] for example in examples]
    of_file = {file: group for file, group in zip(files, given, strict=True) if group}
    return [
        replace(example, group=group or of_file.get(file, file))
        for example, file, group in zip(examples, files, given, strict=True)
    ]
