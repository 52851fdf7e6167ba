"""The catalogues are in step with the source, and each language fills every sentence."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from babel.messages import Catalog

from enginear.evidence.lines import POINTS_TO
from enginear.features.cepstral import FRAME_VIEWS
from enginear.features.signature_views import SIGNATURE_VIEWS
from enginear.features.span_views import SPAN_VIEWS
from enginear.messages import Message, in_app_words, languages, reader_language, tr
from enginear.messages.languages import find_language, translated_codes
from enginear.messages.terms import TERMS
from enginear.messages.translation import Translation, read_catalogue
from tools.catalogues import SOURCE, problems, update, wanted_entries


@pytest.fixture(scope="module")
def wanted():
    return wanted_entries()


@contextmanager
def reading(tag):
    token = reader_language.set(find_language(tag))
    yield
    reader_language.reset(token)


def test_german_and_spanish_are_there():
    assert {"de", "es"} <= set(translated_codes())


@pytest.mark.parametrize("code", translated_codes())
def test_a_catalogue_is_whole(code, wanted):
    assert list(problems(read_catalogue(code), wanted)) == [], "Run `make catalogues`, and translate these."


def test_the_check_finds_each_kind_of_problem():
    wanted, catalogue = Catalog(), Catalog("de")
    for english in ("absent", "empty", "doubted", "{a} lost", "{a} renamed", "{a} open", "{a} spec", "good"):
        wanted.add(english)
    wanted.add(("{n} day", "{n} days"))
    wanted.add("now in the app", locations=[("page.js", 0)])
    translations = {"empty": "", "{a} lost": "x", "{a} renamed": "{b}", "{a} open": "{a", "{a} spec": "{a:d}"}
    for english, german in (translations | {"good": "gut", "old": "alt", "now in the app": "x"}).items():
        catalogue.add(english, german)
    catalogue.add("doubted", "x", flags=["fuzzy"])
    catalogue.add(("{n} day", "{n} days"), ("{n} Tag", ""))
    assert {english: kind for kind, english in problems(catalogue, wanted)} == {
        **dict.fromkeys(["absent", "empty", "doubted", "{n} day"], "missing"),
        **dict.fromkeys(["{a} lost", "{a} renamed", "{a} open", "{a} spec"], "wrong placeholders"),
        **dict.fromkeys(["old", "now in the app"], "stale"),
    }


def test_every_call_in_the_script_gives_a_literal_that_is_extracted(wanted):
    """Babel passes over a call that it cannot parse, such as one among another's arguments."""
    call = re.compile(r'(?<![\w.])(?:t|plural)\(\s*((?:"[^"]*"\s*\+?\s*)*)')
    scripts = (path.read_text(encoding="utf-8") for path in SOURCE.glob("service/static/js/**/*.js"))
    given = {"".join(found.split('"')[1::2]) for script in scripts for found in call.findall(script)}
    assert len(given) > 500
    assert [english for english in given if not english or english not in wanted] == []


def test_every_view_and_every_line_with_a_word_in_its_name_is_a_term():
    views = [view for kind in (SIGNATURE_VIEWS, FRAME_VIEWS, SPAN_VIEWS) for view in kind.values()]
    names = {name for view in views for name in (view.name, view.more_of) if name}
    assert (names | {name for name in POINTS_TO if name[0].islower()}) - set(TERMS) == set()


def test_numbers_follow_the_region_and_the_terminal_stays_english():
    with reading("de"):
        message = Message("differs-new-tone", hz=1250.0)
        assert (message, in_app_words(message)) == ("a new tone at 1,250 Hz", "ein neuer Ton bei 1.250 Hz")
        assert tr("varies by {span:.0%}", span=0.12) == "schwankt um 12\xa0%"
    beat = Message("new-beat", hz=7.5)
    assert "7,5 Hz" in in_app_words(beat, find_language("es"))
    assert "a 7.5 Hz" in in_app_words(beat, find_language("es-MX"))


def test_counts_lists_terms_and_inner_messages_are_translated_but_not_a_persons_words():
    spanish = find_language("es")
    assert [in_app_words(Message("span-days", n=n), spanish) for n in (1, 2)] == ["1 día", "2 días"]
    cleared = Message("no-line-found", parts=("bearing", "rotor-bar"))
    assert "de rodamiento o barras del rotor" in in_app_words(cleared, spanish)
    assert in_app_words(Message("possible", subject=Message("looseness")), spanish) == "Posible holgura"
    assert in_app_words(Message("sounds-like", label="bearing 1.5 {x}"), spanish).endswith("bearing 1.5 {x}")


def test_a_time_is_rewritten_only_if_it_is_one():
    local = find_language("de").with_local_times("2026-03-02 09:14:07 UTC, 2026-99-99 09:14")
    assert local == "02.03.2026, 09:14 UTC, 2026-99-99 09:14"


def test_a_new_language_is_one_file_with_its_own_plurals(wanted, tmp_path, monkeypatch):
    monkeypatch.setattr(languages, "LOCALES", tmp_path)
    assert {kind for kind, _ in problems(update("pl", wanted), wanted)} == {"missing"}
    (path,) = tmp_path.rglob("*.*")
    empty = 'msgid_plural "{n} machines"\nmsgstr[0] ""\nmsgstr[1] ""\nmsgstr[2] ""'
    forms = "{n} maszyna", "{n} maszyny", "{n} maszyn"
    path.write_text(path.read_text("utf-8").replace(empty, empty.replace('""', '"%s"') % forms), "utf-8")
    with monkeypatch.context() as polish:
        polish.setattr("enginear.messages.translation.read_catalogue", read_catalogue.__wrapped__)
        language = Translation("pl")
    assert in_app_words(Message("looseness"), language) == "looseness"
    script = language.for_script()
    assert script["name"] == "Polski"
    assert script["plurals"]["{n} machine"] == dict(zip(["one", "few", "many"], forms, strict=True))


@pytest.mark.parametrize("mistyped", ["Alarm: {nmae}", "Alarm: {name", "Alarm: {}", "Alarm: {name:d}"])
def test_an_entry_that_cannot_be_filled_shows_in_english(mistyped, monkeypatch):
    monkeypatch.setattr(read_catalogue("es")["Alarm: {name}"], "string", mistyped)
    assert in_app_words(Message("title-alarm", name="Fan"), find_language("es")) == "Alarm: Fan"


def test_the_app_is_not_sent_an_entry_that_it_cannot_fill(monkeypatch):
    monkeypatch.setattr(read_catalogue("es")["Kept until {day}"], "string", "Hasta el {dia}")
    words = Translation("es").for_script()["words"]
    assert (words["Kept until {day}"], words["Save"]) == ("", "Guardar")


def test_english_needs_no_babel():
    script = "import sys, enginear.cli, enginear.report.page; sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
