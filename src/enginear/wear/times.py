"""Put the recordings of a series in order of time: by a manifest, by their names, or by their own tags."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import compress, pairwise, zip_longest
from pathlib import Path

from enginear.audio.formats import HEAD_BYTES
from enginear.audio.metadata import tagged
from enginear.audio.recording import Recording
from enginear.audio.timestamps import CLOCK_ERROR, MONTH, WrittenDate, date_of_cell
from enginear.datasets.dates import one_reading, times_of_files
from enginear.datasets.finding import find_files
from enginear.datasets.header import heading_key
from enginear.datasets.manifest import BadRow, open_manifest, raise_problems, read_rows, row_recordings
from enginear.datasets.tables import is_table
from enginear.errors import BadDataset
from enginear.messages import Message
from enginear.text import natural_order

_PART_OF_A_DATE = re.compile(rf"(?i)(?<!\d)(\d\d?)[-_./ ]*((?<!\d)\d\d?(?!\d)|20\d\d(?!\d)|[ap]m\b|{MONTH})")


@dataclass(frozen=True)
class TimedRecording:
    recording: Recording
    time: datetime | None  # with no time zone, it is this computer's


def timed_recordings(paths: Sequence[Path], template: Recording) -> list[TimedRecording]:
    """Oldest first, and then any without a time. Raises BadDataset where the order would be a guess.

    A single table is read as a manifest, because one export alone cannot be a series.
    """
    if len(paths) == 1 and _is_a_table(paths[0]):
        timed = _from_manifest(paths[0], template)
    else:
        files = {path.resolve(): path for path in find_files(paths)}  # a file named twice is one recording
        in_order = sorted(files.values(), key=lambda path: natural_order(_stem(path)))
        times = _times_of(in_order)
        if len(known := set(times) - {None}) < 2:
            _check_numbered(list(compress(in_order, times)) if known else in_order)
        timed = list(map(TimedRecording, (replace(template, source=path) for path in in_order), times))
    if not timed:
        raise BadDataset(Message("empty-series", name=str(paths[0])))
    return sorted(timed, key=lambda each: (each.time is None, each.time.timestamp() if each.time else 0))


def _times_of(paths: Sequence[Path]) -> list[datetime | None]:
    """A folder's name counts only for files that have no time of their own."""
    latest = datetime.now(UTC) + CLOCK_ERROR
    tags = [tag if tag and tag.time <= latest else None for tag in map(tagged, paths)]
    own = times_of_files([_stem(Path(path.name)) for path in paths], tags)
    undated = [path for path, stamp in zip(paths, own, strict=True) if stamp is None]
    folders = list(map(_in_its_folder, undated)) if len({path.parent for path in paths}) > 1 else []
    others = iter(times_of_files(folders, [None] * len(folders)))
    return [found.time if (found := stamp or next(others, None)) else None for stamp in own]


def _stem(path: Path) -> str:
    """The name without its extension. The .15 of 14.30.15 is not an extension."""
    return re.sub(r"\.\d?[A-Za-z]\w*$", "", str(path))


def _in_its_folder(path: Path) -> str:
    """The folder's name, followed by the file's name if that may be a time of day, such as 143015."""
    *_, year, month, day = "", "", *path.absolute().parent.parts
    folder = f"{year}/{month}/{day}" if f"{year}{month}{day}".isdigit() else day
    return f"{folder} {path.stem}" if re.fullmatch(r"\d\d(\D?\d\d){2}", path.stem) else folder


def _check_numbered(paths: Sequence[Path]) -> None:
    """Refuse names that are not numbered. Alphabetical order or a partial date is not an order in time."""
    for pair in pairwise(paths):
        parts = (re.findall(r"\d+|[^\W\d_]+", _stem(path.absolute()).casefold()) for path in pair)
        difference = next((each for each in zip_longest(*parts, fillvalue="0") if len(set(each)) > 1), ())
        if not all(map(str.isdecimal, difference)):
            raise BadDataset(Message("order-unknown", first=str(pair[0]), second=str(pair[1])))
    n_shared = len(os.path.commonpath([path.absolute().parent for path in paths])) if paths else 0
    halves = {
        found.group(1, 2): str(path)
        for path in paths
        if (found := _PART_OF_A_DATE.search(_stem(path.absolute())[n_shared:]))
    }
    for (day, month), path in halves.items():
        if other := next(
            (name for half, name in halves.items() if half[0] != day and half[1] != month), None
        ):
            raise BadDataset(Message("order-unknown", first=path, second=other))


def _is_a_table(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return is_table(file.read(HEAD_BYTES))
    return False


def _from_manifest(path: Path, template: Recording) -> list[TimedRecording]:
    """Read a manifest of recordings and times. If no row has a time, the order of the rows is used."""
    if (manifest := open_manifest(path, ("path", "time"), ("path", "date"))) is None:
        raise BadDataset(Message("no-time-header", name=str(path)))
    header, columns = manifest.header, ("time", "date")
    headings = (heading_key(header.cells[at]) for column in columns for at in header.positions(column))
    zone = UTC if any(heading.endswith(("utc", "gmt")) for heading in headings) else None

    def read_row(cells: Mapping[str, str]) -> Iterator[tuple[Recording, WrittenDate | None]]:
        recordings = row_recordings(cells, path.parent, template, needed=("path",))
        date = _date_of_row(cells.get("date", ""), cells.get("time", ""))
        return ((recording, date) for recording in recordings)

    problems: list[str] = []
    rows = read_rows(manifest, columns, read_row, problems)
    raise_problems(path, problems)
    stamps = one_reading(_with_points_day_first([date for _, date in rows]))
    own = iter(_times_of([Path(recording.name) for recording, date in rows if date is None]))
    times = (stamp.time.replace(tzinfo=stamp.time.tzinfo or zone) if stamp else next(own) for stamp in stamps)
    timed = map(TimedRecording, (recording for recording, _ in rows), times)
    return list({(each.time, *vars(each.recording).values()): each for each in timed}.values())


def _date_of_row(day: str, time: str) -> WrittenDate | None:
    if not (written := f"{day.removesuffix(' 00:00:00')} {time}".strip() if time else day):
        return None
    if (date := date_of_cell(written) or date_of_cell(time)) is None:
        raise BadRow(Message("bad-time-cell", cell=written))
    return date


def _with_points_day_first(dates: Sequence[WrittenDate | None]) -> Sequence[WrittenDate | None]:
    """Read dates with points as day first, as spreadsheets write them, unless a row rules that out."""
    if not all(
        "." in date.day and "dmy" in date.readings for date in dates if date and "mdy" in date.readings
    ):
        return dates
    return [
        date and replace(date, readings={k: v for k, v in date.readings.items() if k != "mdy"})
        for date in dates
    ]
