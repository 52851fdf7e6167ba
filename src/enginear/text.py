"""Keep users' text as text, wherever it is shown."""

import re
import unicodedata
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


def natural_order(name: str) -> list[str | int]:
    """A sort key by which "Fan 9" comes before "Fan 10"."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def file_order(name: str) -> tuple[list[str | int], str]:
    """A natural sort key that also puts "Take.wav" before "Take 2.wav"."""
    return natural_order(PurePath(name).stem), name


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
