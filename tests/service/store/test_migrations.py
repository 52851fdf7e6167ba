"""The steps from each released schema. tests/released opens the same folders through the API."""

import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from string import Formatter

import pytest

from enginear.messages import CATALOGUE, from_stored, in_app_words
from enginear.messages.languages import find_language
from enginear.service.errors import CannotServe
from enginear.service.fleet.states.of_recordings import recording_state
from enginear.service.store import baselines, machines, migrations, models, recordings
from enginear.service.store.database import Database
from enginear.service.store.migrations import version1_sentences

RELEASED = Path(__file__).parents[2] / "released"
# Dies once every step has run, before the transaction ends.
KILLED = """
import os, pathlib, signal, sys
from enginear.service.store import database, migrations
last = migrations.STEPS[migrations.VERSION]
migrations.STEPS[migrations.VERSION] = lambda db: (last(db), os.kill(os.getpid(), signal.SIGKILL))
database.Database(pathlib.Path(sys.argv[1]))
"""


@pytest.fixture
def path(tmp_path):
    return shutil.copy(RELEASED / "0.1.0/data/enginear.sqlite", tmp_path)


@pytest.fixture(params=sorted(RELEASED.glob("*/data/enginear.sqlite")), ids=lambda file: file.parts[-3])
def released(request, tmp_path):
    return shutil.copy(request.param, tmp_path)


def as_it_was_written(stored):
    code, values = stored["code"], stored["values"]
    if code in ("sentences", "gravest-findings"):
        (parts,) = values.values()
        return (" " if code == "sentences" else ". ").join(map(as_it_was_written, parts))
    if code == "text":
        return values["text"]
    words = {name: as_it_was_written(v) if isinstance(v, dict) else v for name, v in values.items()}
    return (
        version1_sentences._TEMPLATES[code]
        .replace("{n:# damaged packet}", "1 damaged packet")
        .format(**words)
    )


def message(sentence):
    return from_stored(version1_sentences.message(sentence))


def test_a_machine_of_a_release_is_found_by_its_place_and_name(released):
    with closing(Database(Path(released))) as database, database.reading() as db:
        every = machines.every(db)
        assert [machines.named(db, one.name, one.place.upper()) for one in every] == every != []


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def run(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def tables(path):
    """Each statement without its comments and spaces."""
    rows = run(path, "SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    return {name: re.sub(r"--.*|\s", "", sql) for name, sql in rows}


def test_the_tables_end_up_as_in_a_new_database_and_hold_no_sentence(released, tmp_path):
    Database(released).close()
    Database(tmp_path / "new").close()
    assert tables(released) == tables(tmp_path / "new")
    assert [line for line in dump(released)[1] if json.dumps({"code": "text"})[:-1] in line] == []


def test_no_migrated_label_verdict_or_model_holds_the_name_of_a_fault(released):
    Database(released).close()
    names = {name for (name,) in run(released, "SELECT name FROM faults")}
    rows = run(
        released,
        "SELECT json_quote(label), first, again FROM recordings "
        "UNION ALL SELECT trained_on, summary, doubts FROM models",
    )
    stored = " ".join(filter(None, (cell for row in rows for cell in row)))
    assert {"Worn bearing", "bearing"} <= names
    assert re.findall(r'Worn bearing|"bearing": [\d]|: "bearing"', stored) == []
    assert run(released, "PRAGMA foreign_key_check") == run(released, "SELECT * FROM discarded") == []
    assert run(released, "SELECT DISTINCT stands_alone FROM recordings") == [(1,)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_migration_changes_nothing_and_runs_again(released):
    before = dump(released)
    assert subprocess.run([sys.executable, "-c", KILLED, released], check=False).returncode == -signal.SIGKILL
    assert dump(released) == before
    Database(released).close()
    assert dump(released)[0] == migrations.VERSION


def test_there_is_a_step_to_each_version_and_none_imports_todays_classes():
    assert list(migrations.STEPS) == list(range(2, migrations.VERSION + 1))
    source = "".join(file.read_text() for file in Path(migrations.__file__).parent.glob("*.py"))
    outside = re.findall(r"(?m)^ *(?:from|import) enginear(?!\.service\.store\.migrations).*", source)
    assert set(outside) == {"from enginear.service.store.rows import Db"}  # a name for SQLite's connection


def test_a_migration_happens_whole_or_not_at_all(path):
    run(path, "UPDATE outbox SET body = ?", "{}")
    before = dump(path)
    with pytest.raises(CannotServe, match="restore a backup"):
        Database(path)
    assert dump(path) == before


def test_a_newer_schema_is_refused(path):
    run(path, "PRAGMA user_version = 99")
    with pytest.raises(CannotServe, match="Upgrade enginear"):
        Database(path)


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("too-long", "Too long for one event: the limit is 12 s. Trim it to the event."),
        ("background", "It sounds more like background noise than like the machine. Record closer to it."),
        ("talking", "Close to '2. it's {x}', but somebody is talking. Record again when it is quiet."),
        (
            "between-conditions",
            "Between '1' and 'rub'. Record again closer to the machine, or train on more recordings of both.",
        ),
        (
            "model-lost",
            "The machine's model is damaged or missing. Under Model, retrain it or restore an earlier one.",
        ),
        ("packets-skipped", "Skipped 1 damaged packet of sound."),
        ("gravest-findings", "Signs of misalignment. Signs of damage to the bearing's cage"),
        ("confirmed-fault", "Confirmed fault: Loose. Again"),
        (
            "sentences",
            "Too few healthy recordings can be used. Record more. "
            "Recording of 2025-03-10 09:00:00 was left out: its file is damaged or missing.",
        ),
        ("text", "Words that no release wrote, with {braces}."),
        ("text", "Its accuracy is not known. And then something else."),
    ],
)
def test_a_sentence_gets_its_code_and_loses_nothing(code, sentence):
    assert (message(sentence).code, as_it_was_written(version1_sentences.message(sentence))) == (
        code,
        sentence,
    )


@pytest.mark.parametrize("code", version1_sentences._TEMPLATES)
def test_todays_words_need_no_value_that_a_stored_message_lacks(code):
    def fields(template):
        return {name for _, name, _, _ in Formatter().parse(template) if name}

    stored = fields(version1_sentences._TEMPLATES[code]) | set(version1_sentences._NOT_STORED.get(code, ()))
    assert fields(" ".join(filter(None, CATALOGUE[code]))) <= stored


def test_a_reworded_sentence_keeps_its_code_and_values():
    then = "Too short: it holds 6.3e-05 s of sound. Record 1 s or more."
    assert (message(then).code, message(then).values) == ("too-short", {"sound_s": 6.3e-05, "needed_s": 1})


def test_a_stored_remedy_is_told_in_the_apps_words():
    note = message("Channel 1 of 2 was read. Pass --channel for another.")
    assert (note.values, in_app_words(note)) == ({"n_channels": 2}, "Channel 1 of 2 was read.")


def test_a_released_ok_on_a_label_that_was_taken_back_does_not_survive(path):
    (machine_id, lessons), *_ = run(path, "SELECT machine_id, lessons FROM versions WHERE number = 3")
    taken_back, passed = [one for one, label in json.loads(lessons).items() if label == "healthy"][1:]
    run(path, "UPDATE takes SET label = NULL WHERE id IN (?, ?)", taken_back, passed)
    run(path, "UPDATE takes SET heard_as = 'ok', model_version = 3 WHERE id = ?", passed)
    with closing(Database(path)) as database, database.transaction() as db:
        assert recording_state(recordings.get(db, passed)) == "unchecked"
        assert [model.baseline_at > 0 for model in models.every(db, machine_id)] == [True, False, False]
        assert [baseline.replaced_version for baseline in baselines.in_force(db, machine_id)] == [2]


def test_what_a_release_stored_with_a_verdict_can_be_translated(released):
    with closing(Database(Path(released))) as database, database.reading() as db:
        stored = [recordings.get(db, row[0]) for row in db.execute("SELECT id FROM recordings").fetchall()]
    said = {text for one in stored for text in (one.first.verdict.reason, *one.first.verdict.notes) if text}
    assert said
    english = re.compile(r"\b(the|its|of|and)\b")
    assert [text for text in said if english.search(in_app_words(text, find_language("de")))] == []
