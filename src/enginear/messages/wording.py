"""The words for one code."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Wording(NamedTuple):
    """Templates for `str.format`, with three more kinds of field.

    `{n:# recording}` counts ("2 recordings"), `{names: or }` joins a tuple, by default with commas, and
    `{name!t}` is one of the terms in terms.py, which is translated too.
    """

    cause: str
    remedy: str = ""
    app_remedy: str | None = None  # where the remedy names a command or an option, which a phone has not
    # For a field that was added after messages with this code had been stored.
    defaults: Mapping[str, str] = MappingProxyType({})

    def template(self, *, in_app: bool) -> str:
        remedy = self.app_remedy if in_app and self.app_remedy is not None else self.remedy
        return f"{self.cause} {remedy}" if remedy else self.cause
