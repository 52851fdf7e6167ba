"""An English template, taken apart into what a translator sees and how its fields are formatted."""

from collections.abc import Mapping
from functools import cache
from string import Formatter
from typing import NamedTuple


class Template(NamedTuple):
    """`singular` and `plural` are a catalogue's msgid and msgid_plural. Their fields are bare, as `{hz}`."""

    singular: str
    plural: str
    count_field: str | None  # the field that chooses between them
    formats: Mapping[str, tuple[str | None, str]]  # each field's conversion and format


@cache
def parse(english: str) -> Template:
    """The notation is that of `Wording`."""
    singular, plural, count_field, formats = "", "", None, {}
    for literal, name, spec, conversion in Formatter().parse(english):
        piece, ending = literal.replace("{", "{{").replace("}", "}}"), ""
        if name:
            piece += f"{{{name}}}"
            if spec and spec.startswith("# "):
                piece, ending, count_field, spec = piece + spec[1:], "s", name, ""
            formats[name] = conversion, spec or ""
        singular, plural = singular + piece, plural + piece + ending
    return Template(singular, plural, count_field, formats)
