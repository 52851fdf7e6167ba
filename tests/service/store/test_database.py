import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import pytest

from enginear.messages import Message
from enginear.service.store import machines, rows
from enginear.service.store.database import Database
from tests.processes import PATIENCE_S


def test_a_reader_waits_for_no_writer_sees_only_what_is_finished_and_cannot_write(tmp_path):
    def names():
        with database.reading() as db:
            return [machine.name for machine in machines.every(db)]

    with closing(Database(tmp_path / "what? 100%.sqlite")) as database, ThreadPoolExecutor() as pool:
        with database.transaction() as db:
            machines.create(db, machines.Details("Pump"))
            assert pool.submit(names).result(PATIENCE_S) == []
        assert names() == ["Pump"]
        with pytest.raises(sqlite3.OperationalError, match="readonly"), database.reading() as db:
            machines.create(db, machines.Details("Fan"))


@dataclass(frozen=True)
class Part:
    notes: tuple[str, ...]
    size: float | None = None


@dataclass(frozen=True)
class Whole:
    text: str
    is_on: bool
    message: Message | None
    parts: dict[str, Part]


def test_a_dataclass_comes_back_from_its_row_with_its_messages_and_plain_text_stays_text():
    message = Message("sounds-like", label="rub")
    whole = Whole('{"code": "busy"}', True, message, {"code": Part((message, "plain"))})
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        db.execute("CREATE TABLE wholes (text, is_on, message, parts, unknown)")
        rows.insert(db, "wholes", vars(whole))
        (read,) = rows.select(db, Whole, "SELECT * FROM wholes")
    assert (read, read.is_on is True, type(read.text)) == (whole, True, str)
    assert (read.message.values, read.parts["code"].notes[0].code) == ({"label": "rub"}, "sounds-like")
