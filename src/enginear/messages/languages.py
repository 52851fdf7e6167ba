"""The languages that the app, its reports and its alerts speak.

English is in the source. Each other language is one gettext catalogue in locales/, which is read as it is.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from enginear.messages.templates import Template

LOCALES = Path(__file__).with_name("locales")


class Language:
    """English. A `Translation` overrides each method."""

    code = "en"

    def sentence(self, template: Template, count: int) -> str:
        """With bare fields, in the form that the count needs."""
        return template.singular if count == 1 else template.plural

    def term(self, english: str) -> str:
        """One of terms.py. Any other text stays as it is."""
        return english

    def number(self, written: str) -> str:
        """From a number as Python writes it, such as 1,250.5 or 45%."""
        return written

    def joined(self, items: Sequence[str], separator: str) -> str:
        return separator.join(items)

    def with_local_times(self, text: str) -> str:
        """Rewrites each time such as 2026-03-02 09:14, in the same zone."""
        return text


ENGLISH = Language()


def catalogue_path(code: str) -> Path:
    return LOCALES / code / "LC_MESSAGES" / "enginear.po"


@lru_cache(maxsize=1)
def translated_codes() -> tuple[str, ...]:
    """Such as "de" or "pt_BR"."""
    return tuple(sorted(path.parts[-3] for path in LOCALES.glob("*/LC_MESSAGES/enginear.po")))


@lru_cache(maxsize=64)
def find_language(tag: str) -> Language | None:
    """By a tag such as "de" or "es-MX", whose region chooses the numbers and dates. None if there is none."""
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
