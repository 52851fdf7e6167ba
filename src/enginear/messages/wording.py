"""The English wording of a message, and how its template is split into text and fields."""

from collections.abc import Mapping
from functools import cache
from string import Formatter
from types import MappingProxyType
from typing import NamedTuple


class Wording(NamedTuple):
    """Templates for `str.format`, with three more kinds of field.

    `{n:# recording}` counts ("2 recordings"), `{names: or }` joins a tuple, by default with commas, and
    `{name!t}` is one of the terms in terms.py, which is translated too.
    """

    cause: str
    remedy: str = ""
    app_remedy: str | None = None  # replaces a remedy that names a command or an option
    # Values for fields that were added later, and that older stored messages lack.
    defaults: Mapping[str, str] = MappingProxyType({})

    def template(self, *, in_app: bool) -> str:
        remedy = self.app_remedy if in_app and self.app_remedy is not None else self.remedy
        return f"{self.cause} {remedy}" if remedy else self.cause


class Template(NamedTuple):
    """`singular` and `plural` are a catalogue's msgid and msgid_plural. Their fields have no format."""

    singular: str
    plural: str
    count_field: str | None  # the field that chooses between them
    formats: Mapping[str, tuple[str | None, str]]  # each field's conversion and format


@cache
def parse(english: str) -> Template:
    """Split a template that is written in the notation of `Wording`."""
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
