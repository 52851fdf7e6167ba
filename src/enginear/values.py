"""Convert frozen dataclasses, such as recipes and settings, to and from plain data. Types are checked."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from enginear.audio.encoding import text_encoding
from enginear.errors import EnginearError
from enginear.messages import Message

_Value = TypeVar("_Value")
_MOST_BYTES = 1_000_000
_TYPE_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text in quotes"}
_LARGEST = 2**63  # Python's whole numbers have no limit, but floats and NumPy's do


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        # 30 and 30.0 are one setting, and must give one fingerprint.
        items = ((field, getattr(value, field.name)) for field in fields(value))
        return {f.name: float(item) if f.type is float else to_plain(item) for f, item in items}
    return [to_plain(item) for item in value] if isinstance(value, tuple) else value


def read_toml(path: Path, build: Callable[[dict[str, Any]], _Value], error: type[EnginearError]) -> _Value:
    """Build a value from a TOML file. Any problem with the file or a setting is raised as `error`."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise error(Message("settings-too-large"))
        return build(_parsed(content.decode(text_encoding(content), "replace").removeprefix("\ufeff")))
    except OSError as cause:
        raise error(Message("path-unread", name=str(path), cause=cause.strerror)) from cause
    except (ValueError, error) as cause:
        raise error(Message("bad-settings", name=str(path), problem=cause.args[0])) from cause


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", text))
    except RecursionError as error:
        raise ValueError(Message("nested-too-deeply")) from error
    except ValueError as error:  # also for a number with thousands of digits
        raise ValueError(Message("not-toml", cause=str(error))) from error


def from_plain(plain: Any, kind: type[_Value]) -> _Value:
    """Raises ValueError if `plain` does not fit `kind`. It shows no value, because that may be a password."""
    return cast(_Value, _build(plain, kind, "this table"))


def _build(plain: Any, kind: Any, name: str) -> Any:
    origin, options = get_origin(kind), get_args(kind)
    if origin is UnionType:  # either optional, or dataclasses that are told apart by their `kind`
        asked = plain.get("kind") if isinstance(plain, dict) else None
        kind = next((option for option in options if getattr(option, "kind", "") == asked), options[0])
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(plain, dict):
        hints = get_type_hints(kind)
        if unknown := plain.keys() - hints.keys():
            raise ValueError(Message("no-such-setting", key=min(unknown), name=name, keys=tuple(hints)))
        if missing := [
            f.name for f in fields(kind) if f.name not in plain and f.default is f.default_factory is MISSING
        ]:
            raise ValueError(Message("setting-missing", key=missing[0]))
        return kind(**{key: _build(item, hints[key], f"`{key}`") for key, item in plain.items()})
    if origin is tuple and isinstance(plain, list) and (options[-1] is ... or len(plain) == len(options)):
        return tuple(_build(item, options[0], name) for item in plain)
    if origin is Literal:
        if plain not in options:
            raise ValueError(Message("not-a-choice", name=name, choices=options))
        return plain
    if type(plain) is int and abs(plain) > _LARGEST:
        raise ValueError(Message("number-too-large", name=name))
    if kind is float and type(plain) in (int, float):
        return float(plain)
    if type(plain) is kind:
        return plain
    raise ValueError(
        Message("wrong-type", name=name, wanted=_TYPE_NAMES.get(kind, "laid out as in the docs"))
    )
