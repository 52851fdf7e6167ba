"""When a recording was made, by its own tags. A file's modification time changes with every copy."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from enginear.audio.track import Refusal

# A recorder whose clock was never set writes 1904, 1970, 1980 or the first day of 2000.
EARLIEST = datetime(2000, 1, 3, tzinfo=UTC)
_CLOCK_ERROR = timedelta(days=1)  # a recorder that is set to another time zone
_DAY = r"(\d{4})[-:/._ ]?(\d\d)[-:/._ ]?(\d\d)"
_TIME = r"(\d\d)[-:._ ]?(\d\d)(?:[-:._ ]?(\d\d)(?:\.\d+)?)?"
_STAMP = re.compile(rf"{_DAY}(?:[T_ ]+{_TIME} ?(Z|[+-]\d\d:?\d\d)?)?")


class Tagged(NamedTuple):
    time: datetime  # with a time zone: this computer's, if the tag names none
    has_hour: bool  # a day without its hour counts as midnight


def recorded_at(path: Path, *, day_will_do: bool = False) -> datetime | None:
    """None where there is no believable time. A day without its hour counts only with `day_will_do`."""
    found = tagged(path)
    is_believable = found and found.time <= datetime.now(UTC) + _CLOCK_ERROR
    return found.time if found and is_believable and (found.has_hour or day_will_do) else None


def tagged(path: Path) -> Tagged | None:
    """The earliest time in the tags of an m4a, MP4, QuickTime, Matroska, broadcast WAV, FLAC, Ogg or MP3.

    An export or an edit adds a later one. None where there is none, or the file cannot be read.
    """
    from enginear.audio.compressed import read_tags  # slow to import

    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return None
        with path.open("rb") as file:
            tags = read_tags(file)
    except (OSError, Refusal):
        return None
    stamps = (_STAMP.fullmatch(text.strip()) for text in _candidates(tags))
    found = [one for stamp in stamps if stamp and (one := _parsed(stamp))]
    # A day without its hour is earlier only if it has ended by then, in any time zone.
    return min(
        found, key=lambda one: one.time - EARLIEST + (not one.has_hour) * 2 * _CLOCK_ERROR, default=None
    )


def _candidates(tags: Mapping[str, str]) -> Iterator[str]:
    """An iPhone's `creation_time` is that of the export, where its own tag keeps the take's."""
    yield tags.get("com.apple.quicktime.creationdate", "")
    yield f"{tags.get('origination_date', '')} {tags.get('origination_time', '')}"
    yield f"{tags.get('date', '')} {tags.get('creation_time', '')}"  # FFmpeg's names for those of a BWF
    for name in ("creation_time", "date_recorded", "date", "recorded date"):
        yield tags.get(name, "")


def _parsed(stamp: re.Match[str]) -> Tagged | None:
    year, month, day, hour, minute, second, zone = stamp.groups("")
    with suppress(ValueError, OverflowError, OSError):
        time = datetime.fromisoformat(f"{year}-{month}-{day}T{hour:0>2}:{minute:0>2}:{second:0>2}{zone}")
        time = time if time.tzinfo else time.astimezone()
        if time >= EARLIEST:
            return Tagged(time, has_hour=bool(hour))
    return None
