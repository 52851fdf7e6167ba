"""When a recording was made, by its own tags. A file's modification time changes with every copy."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from enginear.audio.chunks import find_chunk
from enginear.audio.timestamps import CLOCK_ERROR, Stamp, date_of_cell
from enginear.audio.track import Refusal

# A recorder whose clock was never set writes 1904, 1970, 1980 or the first day of 2000.
EARLIEST = datetime(2000, 1, 3, tzinfo=UTC)
_AUDIOMOTH = re.compile(r"Recorded at (\S+) (\d\d)/(\d\d)/(\d{4}) \((UTC[^)]*)\)")
_GUANO = re.compile(r"^\s*Timestamp\s*:(.*)", re.MULTILINE)
_MAX_TAG_CHARS, _MAX_GUANO_BYTES = 100, 2**16


def tagged(path: Path) -> Stamp | None:
    """The earliest time in a file's tags, or None if there is none or the file cannot be read.

    The earliest is used because an export or an edit adds a later one. A tag without a zone gets this
    computer's.
    """
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return None
        with path.open("rb") as file:
            texts = list(_tags_of_times(file))
    except (OSError, Refusal):
        return None
    return earliest(filter(None, map(_parsed, texts)))


def earliest(stamps: Iterable[Stamp]) -> Stamp | None:
    """The earliest stamp. A date without an hour is earlier only if that day has ended in every time zone."""
    day_s = CLOCK_ERROR.total_seconds()
    return min(stamps, key=lambda one: one.time.timestamp() + (not one.has_hour) * 2 * day_s, default=None)


def _tags_of_times(file: BinaryIO) -> Iterator[str]:
    """The tags that may hold a time.

    Those with a zone come first, because the first of equal times is used.
    """
    from enginear.audio.compressed import read_tags  # slow to import

    tags = read_tags(file)
    if comment := _AUDIOMOTH.search(tags.get("comment", "")):
        yield comment.expand(r"\4-\3-\2 \1 \5")
        return  # skip its GUANO tag, which may lack the zone
    if guano := find_chunk(file, b"guan"):
        file.seek(guano.start)
        yield from _GUANO.findall(file.read(min(len(guano), _MAX_GUANO_BYTES)).decode(errors="replace"))
    yield tags.get("com.apple.quicktime.creationdate", "")  # an iPhone's `creation_time` is the export's
    yield f"{tags.get('origination_date', '')} {tags.get('origination_time', '')}"
    yield f"{tags.get('date', '')} {tags.get('creation_time', '')}"  # FFmpeg's names for those of a BWF
    for name in ("creation_time", "date_recorded", "date", "recorded date"):
        yield tags.get(name, "")


def _parsed(text: str) -> Stamp | None:
    date = date_of_cell(text[:_MAX_TAG_CHARS].strip("\0"))
    if date and len(date.form.orders) == 1:
        [(time, has_hour)] = date.readings.values()
        with suppress(ValueError, OverflowError, OSError):
            if (time := time if time.tzinfo else time.astimezone()) >= EARLIEST:
                return Stamp(time, has_hour)
    return None
