"""A timeline as the text file that Audacity imports as a label track."""

import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from enginear.atomic import write_atomically
from enginear.errors import BadOption
from enginear.monitoring.timeline import Stretch
from enginear.text import spreadsheet_text

_MOST_BYTES = 2**26
# The format has no comments, and a track made by hand looks like ours. So ours has a checksum in extra
# decimals of its first time. They add less than a nanosecond, and reveal any edit.
_SIGNED = re.compile(rb"(\d+\.\d{6})000\d{6}(\t.*)", re.DOTALL)


def audacity_labels(stretches: Iterable[Stretch]) -> str:
    """A line for each stretch: its start, its end and its name, with tabs between."""
    return "".join(f"{s.start_s:.6f}\t{s.end_s:.6f}\t{spreadsheet_text(s.name)}\n" for s in stretches)


def write_labels(path: Path, stretches: Iterable[Stretch]) -> None:
    check_replaceable(path)
    write_atomically(path, _signed(audacity_labels(stretches).encode()))


def check_replaceable(path: Path) -> None:
    """Raises BadOption unless the path is free, or holds a track just as `write_labels` left it."""
    if os.path.lexists(path) and not _is_ours(path):
        raise BadOption(
            f"{path} exists, and is not a label track as enginear wrote it. "
            "Give --labels the name of a new file."
        )


def _signed(track: bytes) -> bytes:
    return track.replace(b"\t", b"%09d\t" % (zlib.crc32(track) % 10**6), 1)


def _is_ours(path: Path) -> bool:
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            return False
        content = path.read_bytes()
    except OSError:
        return False
    parts = _SIGNED.fullmatch(content)
    return _signed(parts[1] + parts[2]) == content if parts else not content
