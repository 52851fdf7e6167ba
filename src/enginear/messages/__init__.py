"""Everything that enginear says of a recording, a model or a machine: a code, its values, and its words.

Layers pass and store the code and the values. No code reads a sentence.
"""

from collections.abc import Mapping
from functools import partial
from string import Formatter
from typing import Any, Self

from enginear.messages import (
    actions,
    bench,
    evidence,
    outputs,
    reading,
    sensor,
    service,
    training,
    verdicts,
    wear,
)
from enginear.messages.wording import Wording
from enginear.text import counted

CATALOGUE: dict[str, Wording] = {
    "text": Wording("{text}"),  # words from outside: a caller's own, or those that a file was stored with
    **verdicts.WORDINGS,
    **training.WORDINGS,
    **reading.WORDINGS,
    **evidence.WORDINGS,
    **wear.WORDINGS,
    **service.WORDINGS,
    **actions.WORDINGS,
    **sensor.WORDINGS,
    **outputs.WORDINGS,
    **bench.WORDINGS,
}


class Message(str):
    """To a caller it is the terminal's sentence. Values are numbers, text, messages, or tuples of those."""

    code: str
    values: Mapping[str, Any]

    def __new__(cls, code: str, /, **values: Any) -> Self:
        message = super().__new__(cls, _Filler(in_app=False).sentence(code, values))
        message.code, message.values = code, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, self.code, **self.values), ()


def as_message(text: str) -> Message:
    return text if isinstance(text, Message) else Message("text", text=text)


def in_app_words(text: str) -> str:
    """For somebody who holds a phone, and never opens a terminal."""
    message = as_message(text)
    return _Filler(in_app=True).sentence(message.code, message.values)


def to_stored(value: Any) -> Any:
    """A message as JSON data: {"code": ..., "values": {...}}."""
    if isinstance(value, Message):
        return {"code": value.code, "values": {name: to_stored(item) for name, item in value.values.items()}}
    return [to_stored(item) for item in value] if isinstance(value, tuple) else value


def from_stored(stored: Any) -> Any:
    """Raises KeyError, TypeError or ValueError where it is not what `to_stored` gives."""
    if isinstance(stored, dict):
        values = {name: from_stored(item) for name, item in dict(stored["values"]).items()}
        return Message(stored["code"], **values)
    return tuple(map(from_stored, stored)) if isinstance(stored, list) else stored


class _Filler(Formatter):
    def __init__(self, *, in_app: bool) -> None:
        self._in_app = in_app

    def sentence(self, code: str, values: Mapping[str, Any]) -> str:
        wording = CATALOGUE[code]
        return self.vformat(wording.template(in_app=self._in_app), (), {**wording.defaults, **values})

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            return self.sentence(value.code, value.values) if self._in_app else str(value)
        if isinstance(value, tuple):
            return (format_spec or ", ").join(self.format_field(item, "") for item in value)
        if format_spec.startswith("# "):
            return counted(value, format_spec.removeprefix("# "))
        return format(value, format_spec)
