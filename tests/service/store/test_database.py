import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from enginear.service.store import machines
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
