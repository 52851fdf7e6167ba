"""Convert between dataclasses and rows. `migrations/version3_tables.py` has the tables.

A number, a plain text or None is stored as it is. Any other value is stored as JSON, and is read back by the
type annotation of its field.
"""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from enginear.messages import Message, from_stored, to_stored

Db = sqlite3.Connection
_Row = TypeVar("_Row")
_Reader = Callable[[Any], Any]


def insert(db: Db, table: str, row: Mapping[str, object]) -> None:
    """Add a row. The names of the table and its columns come from the code, never from a request."""
    query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    db.execute(query, list(map(to_column, row.values())))


def update(db: Db, table: str, row_id: str, changes: Mapping[str, object]) -> None:
    assignments = ", ".join(f"{name} = ?" for name in changes)
    db.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", (*map(to_column, changes.values()), row_id))


def select(db: Db, kind: type[_Row], query: str, *values: object) -> list[_Row]:
    return [from_row(kind, row) for row in db.execute(query, values)]


def first(found: Sequence[_Row]) -> _Row | None:
    return found[0] if found else None


def to_column(value: object) -> object:
    is_plain = isinstance(value, int | float | str | None) and not isinstance(value, Message)
    return value if is_plain else json.dumps(_to_json(value))


def as_dict(row: sqlite3.Row) -> dict[str, Any]:
    return dict(zip(row.keys(), row, strict=True))  # `dict(row)` searches the columns for each name


def from_row(kind: type[_Row], row: sqlite3.Row | dict[str, Any]) -> _Row:
    """Build a dataclass from a row. Columns for which it has no field are ignored."""
    return cast(_Row, _build(kind, row if isinstance(row, dict) else as_dict(row), _column_reader))


def from_json(kind: type[_Row], column: str) -> _Row:
    return cast(_Row, _build(kind, json.loads(column), _json_reader))


def _to_json(value: Any) -> Any:
    if is_dataclass(value):  # a field that is None by default is left out while it is None
        optional = {field.name for field in fields(value) if field.default is None}
        value = {name: item for name, item in vars(value).items() if item is not None or name not in optional}
    if isinstance(value, Mapping):
        return {name: _to_json(item) for name, item in value.items()}
    return list(map(_to_json, value)) if isinstance(value, list | tuple) else to_stored(value)


def _build(kind: Any, stored: dict[str, Any], reader_for: Callable[[Any], _Reader | None]) -> Any:
    values = {}
    for name, read in _readers(kind, reader_for):
        if name in stored:
            value = stored[name]
            values[name] = value if read is None or value is None else read(value)
    return kind(**values)


@cache
def _readers(kind: type, reader_for: Callable[[Any], _Reader | None]) -> list[tuple[str, _Reader | None]]:
    """Each field's name and reader. A union, such as `Message | None`, is read as its first type."""
    return [
        (name, reader_for(get_args(hint)[0] if get_origin(hint) in (Union, UnionType) else hint))
        for name, hint in get_type_hints(kind).items()
    ]


def _column_reader(hint: Any) -> _Reader | None:
    """How to read a column of this type, or None if SQLite already returns that type."""
    if hint in (int, float, str) or get_origin(hint) is Literal:
        return None
    if read := _json_reader(hint):
        return lambda column: read(json.loads(column))
    return bool if hint is bool else json.loads


def _json_reader(hint: Any) -> _Reader | None:
    """How to read JSON data of this type, or None if it needs no conversion."""
    origin, item_types = get_origin(hint), get_args(hint)
    if isinstance(hint, type) and is_dataclass(hint):
        return lambda stored: _build(hint, stored, _json_reader)
    if origin in (list, tuple):
        read = _json_reader(item_types[0])
        return lambda stored: origin(map(read, stored) if read else stored)
    if origin in (dict, Mapping) and (read_value := _json_reader(item_types[1])):
        return lambda stored: {name: read_value(item) for name, item in stored.items()}
    return from_stored if hint in (Message, str) else None  # a text, such as a note, may be a message
