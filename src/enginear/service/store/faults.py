"""The faults of each machine. Labels, verdicts and models store a fault's id, and are read with its name."""

import json
import re
import secrets
import sqlite3
from dataclasses import dataclass
from typing import Any

from enginear.datasets.labels import label_key
from enginear.service.store.rows import Db, as_dict, insert, update

_ID = re.compile(r"fault-[0-9a-f]{12}")


@dataclass(frozen=True)
class Fault:
    id: str
    machine_id: str
    name: str


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def named(db: Db, name: str, machine_id: str | None = None) -> list[Fault]:
    """The faults with this name in any spelling, of one machine or all.

    Those in use as a label come first.
    """
    query = f"""
        SELECT * FROM faults WHERE machine_id {"= :id" if machine_id else "IS NOT NULL"}
        ORDER BY NOT EXISTS (SELECT 1 FROM recordings WHERE label = faults.id), rowid
    """
    found = (Fault(**row) for row in db.execute(query, {"id": machine_id}))
    return [fault for fault in found if label_key(fault.name) == label_key(name)]


def id_for(db: Db, machine_id: str, name: str) -> str:
    """The id of the machine's fault with this name. The fault is added if it is new."""
    if known := named(db, name, machine_id):
        return known[0].id
    insert(db, "faults", vars(fault := Fault(f"fault-{secrets.token_hex(6)}", machine_id, name)))
    return fault.id


def name_of(db: Db, fault_id: str) -> str:
    return str(db.execute("SELECT name FROM faults WHERE id = ?", (fault_id,)).fetchone()["name"])


def rename(db: Db, fault_id: str, name: str) -> None:
    """Rename a fault, and invalidate the summaries of the machine's sisters, which may hold the old name."""
    update(db, "faults", fault_id, {"name": name})
    query = """
        UPDATE summaries SET lapses_at = 0 WHERE machine_id IN (
            SELECT sister.id FROM faults CROSS JOIN machines AS owner ON owner.id = faults.machine_id
            CROSS JOIN machines AS sister USING (type_id)
            WHERE faults.id = ? AND sister.announced_state IN ('alarm', 'check')
        )
    """
    db.execute(query, (fault_id,))


def names_in_use(db: Db) -> list[str]:
    """The fault names that people have given to recordings on the whole site, most common first."""
    query = """
        SELECT faults.name FROM faults CROSS JOIN machines ON machines.id = faults.machine_id
        CROSS JOIN recordings ON label = faults.id
        WHERE deleted_at IS NULL GROUP BY faults.name ORDER BY count(*) DESC, faults.name
    """
    return [name for (name,) in db.execute(query)]


def with_names(db: Db, row: sqlite3.Row, *columns: str) -> dict[str, Any]:
    """A copy of a row, with each fault's name in place of its id in these JSON columns."""
    fields, names = as_dict(row), {}
    columns = tuple(column for column in columns if fields[column])
    for fault_id in {one for column in columns for one in _ID.findall(fields[column])}:
        fault = db.execute("SELECT name FROM faults WHERE id = ?", (fault_id,)).fetchone()
        names[fault_id] = json.dumps(fault["name"])[1:-1] if fault else fault_id
    return fields | {column: _ID.sub(lambda found: names[found[0]], fields[column]) for column in columns}
