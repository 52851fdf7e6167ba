"""The languages that the app, its reports and its alerts speak.

English is in the source. Each other language is one gettext catalogue in locales/, which needs no compiling.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from enginear.messages.wording import Template

LOCALES = Path(__file__).with_name("locales")


class Language:
    """English, and the base class of `Translation`, which overrides each method."""

    code = "en"

    def sentence(self, template: Template, count: int) -> str:
        """Return the singular or the plural, as the count needs. Its fields are not filled in yet."""
        return template.singular if count == 1 else template.plural

    def term(self, english: str) -> str:
        """Translate one of the terms in terms.py. Any other text is returned unchanged."""
        return english

    def number(self, written: str) -> str:
        """Localise a number that Python has formatted, such as 1,250.5 or 45%."""
        return written

    def joined(self, items: Sequence[str], separator: str) -> str:
        return separator.join(items)

    def with_local_times(self, text: str) -> str:
        """Localise each time in the text, such as 2026-03-02 09:14. The time zone stays the same."""
        return text


ENGLISH = Language()


def catalogue_path(code: str) -> Path:
    return LOCALES / code / "LC_MESSAGES" / "enginear.po"


@lru_cache(maxsize=1)
def translated_codes() -> tuple[str, ...]:
    """Return the codes that have a catalogue, such as "de" or "pt_BR"."""
    return tuple(sorted(path.parts[-3] for path in LOCALES.glob("*/LC_MESSAGES/enginear.po")))


@lru_cache(maxsize=64)
def find_language(tag: str) -> Language | None:
    """Return the language of a tag such as "es-MX", or None. The region sets how numbers and dates look."""
    base, _, region = tag.replace("-", "_").partition("_")
    base, region = base.lower(), region.upper()
    if base == ENGLISH.code:
        return ENGLISH
    alike = [code for code in translated_codes() if code.partition("_")[0] == base]
    if not alike:
        return None
    from enginear.messages.translation import Translation  # only the service needs Babel

    exact = f"{base}_{region}"
    return Translation(exact if exact in alike else alike[0], locale=exact)
