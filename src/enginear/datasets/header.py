"""Find the header of a manifest or another table, however a spreadsheet or a person wrote it."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from enginear.datasets.labels import label_key

MAX_COLUMNS = 500  # further columns are ignored
_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES, _MAX_HEADER_LINES, _MAX_HEADER_CHARS = 50, 16, 8192
_SPELLINGS = {
    "path": r"paths?|files?|filepath|filename|recording",
    "label": r"labels?|class|condition",
    "group": r"groups?",
    "start_s": r"start(time)?(s|secs?|seconds)?",
    "end_s": r"(end|stop)(time)?(s|secs?|seconds)?",
    "rate": r"(sample|sampling)?rate(hz)?",
    "channel": r"channel",
    "time": r"(time|timestamp|date(and)?time|recorded(at|on)?|when)(utc|gmt|local)?",
    "date": r"(date|day)(utc|gmt|local)?",
}
RECORDING_COLUMNS = "path", "start_s", "end_s", "rate", "channel"


@dataclass(frozen=True)
class Header:
    n_lines: int  # including the lines above it
    separator: str
    cells: Sequence[str]

    def positions(self, column: str) -> list[int]:
        """The positions of a manifest's column. The exact name `label` beats a synonym such as `class`."""
        keys = list(map(heading_key, self.cells))
        exact = [at for at, key in enumerate(keys) if key == heading_key(column)]
        return exact or [at for at, key in enumerate(keys) if re.fullmatch(_SPELLINGS[column], key)]


def find_header(lines: Sequence[str], needed: Sequence[str] = ("path", "label")) -> Header | None:
    """The first line that names every needed column of a manifest."""
    return next((one for one in possible_headers(lines) if all(map(one.positions, needed))), None)


def possible_headers(lines: Sequence[str]) -> Iterator[Header]:
    """Each of the first lines, split at each separator. A heading in quotes may run on over more lines."""
    for index in range(min(len(lines), _MAX_TITLE_LINES)):
        following = [line[:_MAX_HEADER_CHARS] for line in lines[index : index + _MAX_HEADER_LINES]]
        for separator in _SEPARATORS:
            rows = csv.reader(following, delimiter=separator, skipinitialspace=True)
            cells = [" ".join(cell.split()) for cell in next(rows)[:MAX_COLUMNS]]
            yield Header(index + rows.line_num, separator, cells)


def heading_key(cell: str) -> str:
    """A key for comparing headings, which is equal for `Start (s)` and `start_s`."""
    return re.sub(r"[\W_]", "", label_key(cell))
