"""Bring the gettext catalogues into step with the source, and list what is wrong in them.

python tools/catalogues.py       # every language
python tools/catalogues.py fr    # also starts French
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

import enginear
from enginear.messages import CATALOGUE, bench, terminal
from enginear.messages.languages import catalogue_path, translated_codes
from enginear.messages.terms import TERMS
from enginear.messages.wording import parse

SOURCE = Path(enginear.__file__).parent
_FIELDS_AND_UNITS = re.compile(r"\{\w+\}|\b(k?Hz|dB|s)\b")


def wanted_entries() -> Catalog:
    """Every English sentence that the app, its reports or its alerts can show."""
    wanted = Catalog()

    def add(english: str, file: str, code: str | None = None) -> None:
        template = parse(english)
        if any(map(str.isalpha, _FIELDS_AND_UNITS.sub("", template.singular))):
            forms = (template.singular, template.plural) if template.count_field else template.singular
            wanted.add(forms, locations=[(file, 0)], auto_comments=[code] if code else [])

    for code, wording in CATALOGUE.items():
        if code not in bench.WORDINGS | terminal.WORDINGS:  # only the command line shows those
            add(wording.template(in_app=True), "messages", code)
    for name in TERMS:
        add(name, "messages/terms.py")
    for method, pattern in (("python", "**/*.py"), ("jinja2.ext:babel_extract", "report/templates/*.html")):
        for file, english in _calls(method, pattern, {"tr": None}):
            add(english, file)
    for file, forms in _calls("javascript", "service/static/js/**/*.js", {"t": None, "plural": (1, 2)}):
        wanted.add(forms, locations=[(file, 0)])
    return wanted


def _calls(method: str, pattern: str, keywords: dict) -> Iterator[tuple]:
    options = {"parse_template_string": True, "jsx": False, "silent": "false"}
    for path in sorted(SOURCE.glob(pattern)):
        if re.search(rf"\b({'|'.join(keywords)})\(", path.read_text(encoding="utf-8")):
            for _, english, _, _ in extract_from_file(method, path, keywords, options=options):
                yield path.relative_to(SOURCE).as_posix(), english


def problems(catalogue: Catalog, wanted: Catalog) -> Iterator[tuple[str, str]]:
    """Yield the kind and the English of each problem: "missing", "stale" or "wrong placeholders"."""
    for source in filter(lambda entry: entry.id, wanted):
        english, entry = _forms(source.id), catalogue.get(source.id)
        if entry is None or entry.fuzzy or not all(_forms(entry.string)):
            yield "missing", english[0]
        elif _forms(entry.id) != english or _is_for_script(entry) != _is_for_script(source):
            yield "stale", english[0]
        elif any(_fields(form) != _fields(english[-1]) for form in _forms(entry.string)):
            yield "wrong placeholders", english[0]
    for entry in catalogue:
        if entry.id and entry.id not in wanted:
            yield "stale", _forms(entry.id)[0]


def _forms(text: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (text or "",) if isinstance(text, str | None) else tuple(text)


def _is_for_script(entry) -> bool:
    """The server sends the app only the entries whose places are in its script."""
    return any(file.endswith(".js") for file, _ in entry.locations)


def _fields(text: str) -> set[tuple] | None:
    """Return the text's placeholders, or None if a brace is not closed."""
    try:
        return {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}
    except ValueError:
        return None


def update(code: str, wanted: Catalog) -> Catalog:
    """Rewrite a catalogue. A reworded sentence keeps its old translation, marked as fuzzy."""
    path = catalogue_path(code)
    catalogue = Catalog(code, project="enginear", header_comment="#", fuzzy=False)
    if path.exists():
        with path.open("rb") as file:
            catalogue = read_po(file, locale=code)
    catalogue.update(wanted, update_creation_date=False)
    for entry in catalogue:
        entry.flags &= {"fuzzy"}  # Babel takes "5% of" for a printf format
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=110, ignore_obsolete=True, include_lineno=False)
    return catalogue


if __name__ == "__main__":
    entries = wanted_entries()
    found = [
        f"{code}: {kind}: {english}"
        for code in sorted({*translated_codes(), *sys.argv[1:]})
        for kind, english in problems(update(code, entries), entries)
    ]
    sys.exit("\n".join(found) or None)
