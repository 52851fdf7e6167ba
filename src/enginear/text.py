"""Small helpers for text: escape users' text for a terminal or a spreadsheet, sort names, and list them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import PurePath

_BIDI_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """Escape terminal control characters, and the bytes of a file name that are not Unicode."""
    return "".join(
        ascii(char)[1:-1] if char in _BIDI_CONTROLS or unicodedata.category(char) in {"Cc", "Cs"} else char
        for char in text
    )


def spreadsheet_text(text: str) -> str:
    """A CSV cell that no spreadsheet will run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_line(cells: Iterable[object], separator: str = ",", *, end: str = "\r\n") -> str:
    csv.writer(line := io.StringIO(), delimiter=separator, lineterminator=end).writerow(cells)
    return line.getvalue()


def natural_order(name: str) -> list[str | int]:
    """A sort key by which "Fan 9" comes before "Fan 10"."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def file_order(name: str) -> tuple[list[str | int], str]:
    """A natural sort key that also puts "Take.wav" before "Take 2.wav"."""
    return natural_order(PurePath(name).stem), name


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def first_few(names: Sequence[object], most: int = 3, separator: str = ", ") -> str:
    """A list that is cut short, such as "a, b, c and 2 more"."""
    return separator.join(map(str, names[:most])) + f" and {len(names) - most} more" * (len(names) > most)


def quoted(labels: Iterable[str], separator: str = ", ") -> str:
    return separator.join(f"'{label}'" for label in labels)
