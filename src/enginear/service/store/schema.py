"""The connection, and how values are written in rows. `migrations/version3_tables.py` has the tables."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from enginear.diagnosis.verdict import Difference, Verdict
from enginear.messages import Message, from_stored, to_stored

Db = sqlite3.Connection


def insert(db: Db, table: str, row: Mapping[str, object]) -> None:
    """The names of the table and its columns come from the code, never from a request."""
    db.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(f':{name}' for name in row)})", row
    )


def update(db: Db, table: str, row_id: str, changes: Mapping[str, object]) -> None:
    assignments = ", ".join(f"{name} = ?" for name in changes)
    db.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", (*changes.values(), row_id))


def write_message(message: Message | None) -> str | None:
    return json.dumps(to_stored(message)) if message else None


def read_message(column: str | None) -> Message | None:
    return from_stored(json.loads(column)) if column else None


def verdict_to_stored(verdict: Verdict) -> dict[str, Any]:
    stored = {name: to_stored(value) for name, value in vars(verdict).items()}
    return stored | {"difference": verdict.difference and vars(verdict.difference)}


def verdict_from_stored(stored: dict[str, Any]) -> Verdict:
    fields = stored | {name: from_stored(stored[name]) for name in ("reason", "notes")}
    if difference := stored.get("difference"):
        fields["difference"] = Difference(**difference)
    return Verdict(**fields)
