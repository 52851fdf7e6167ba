"""A language other than English: its catalogue, and its formats for numbers, lists and dates."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from gettext import c2py
from typing import Any, Literal

from babel import Locale, localedata
from babel.dates import format_date, format_time
from babel.lists import format_list
from babel.messages import Catalog
from babel.messages.pofile import read_po
from babel.numbers import get_decimal_symbol, get_group_symbol

from enginear.messages.languages import Language, catalogue_path
from enginear.messages.wording import Template

_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?")
_FIELD = re.compile(r"\{(\w+)\}")
_LIST_STYLES: dict[str, Literal["standard", "or"]] = {" and ": "standard", " or ": "or"}
_SAMPLE_COUNTS = (*range(200), 1_000_000)  # these reach every plural category that a whole number can have


@cache
def read_catalogue(code: str) -> Catalog:
    with catalogue_path(code).open("rb") as file:
        return read_po(file, locale=code)


class Translation(Language):
    """An entry that is missing, empty, marked fuzzy or cannot be filled falls back to English."""

    def __init__(self, code: str, *, locale: str = "") -> None:
        self.code, self._catalogue = code, read_catalogue(code)
        self._locale = Locale.parse(locale if locale in localedata.locale_identifiers() else code)
        self._form_of = c2py(self._catalogue.plural_expr)
        point, comma = get_decimal_symbol(self._locale), get_group_symbol(self._locale)
        symbols = {".": point, ",": comma}
        if "\xa0%" in self._locale.percent_formats[None].pattern:
            symbols["%"] = "\xa0%"
        self._symbols = str.maketrans(symbols)

    def sentence(self, template: Template, count: int) -> str:
        return self._find(template.singular, count) or super().sentence(template, count)

    def term(self, english: str) -> str:
        return self._find(english, 1) or english

    def number(self, written: str) -> str:
        return written.translate(self._symbols)

    def joined(self, items: Sequence[str], separator: str) -> str:
        if style := _LIST_STYLES.get(separator):
            return format_list(items, style, self._locale)
        return separator.join(items)

    def with_local_times(self, text: str) -> str:
        def local(found: re.Match[str]) -> str:
            try:
                time = datetime.fromisoformat(found[0])
            except ValueError:  # a person's own text, which only looks like a time
                return found[0]
            clock = format_time(time, "short", locale=self._locale)
            return f"{format_date(time, 'medium', self._locale)}, {clock}"

        return _TIME.sub(local, text)

    def for_script(self) -> dict[str, Any]:
        """Return the entries that the app's script uses, with plurals named as in `Intl.PluralRules`."""
        counts = {self._locale.plural_form(count): count for count in _SAMPLE_COUNTS}
        words: dict[str, str] = {}
        plurals: dict[str, dict[str, str]] = {}
        for entry in self._catalogue:
            if not any(file.endswith(".js") for file, _ in entry.locations):
                continue
            if isinstance(entry.id, str):
                words[entry.id] = self._find(entry.id, 1)
            else:
                plurals[entry.id[0]] = {name: self._find(entry.id[0], n) for name, n in counts.items()}
        name = str(self._locale.display_name)
        return {"name": name[0].upper() + name[1:], "words": words, "plurals": plurals}

    def _find(self, english: str, count: int) -> str:
        entry = self._catalogue.get(english)
        if entry is None or entry.fuzzy or not entry.string:
            return ""
        translated = entry.string if isinstance(entry.string, str) else entry.string[self._form_of(count)]
        try:
            translated.format_map(dict.fromkeys(_FIELD.findall(str(entry.id)), ""))
        except (AttributeError, LookupError, ValueError):  # a mistyped placeholder must not stop an alarm
            return ""
        return translated
