"""The messages about recordings, models and machines. Each has a code, values, and a wording.

The other layers pass and store only the code and the values. They never parse or compare a sentence.
"""

from collections.abc import Mapping
from contextvars import ContextVar
from functools import partial
from numbers import Real
from typing import Any, Self

from enginear.messages import (
    actions,
    bench,
    evidence,
    outputs,
    reading,
    sensor,
    service,
    terminal,
    training,
    verdicts,
    wear,
)
from enginear.messages.languages import ENGLISH, Language
from enginear.messages.terms import HEALTHY
from enginear.messages.wording import Wording, parse

CATALOGUE: dict[str, Wording] = {
    "text": Wording("{text}"),  # text that has no code, from a caller or from an old file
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
    **terminal.WORDINGS,
}

# The service sets it for each request. Everywhere else it is English.
reader_language: ContextVar[Language] = ContextVar("reader_language", default=ENGLISH)


class Message(str):
    """A code with its values. As a string, it is the English sentence that the command line prints.

    Each value is a number, a string, another message, or a tuple of those.
    """

    code: str
    values: Mapping[str, Any]

    def __new__(cls, code: str, /, **values: Any) -> Self:
        message = super().__new__(cls, _Filler(ENGLISH, in_app=False).sentence(code, values))
        message.code, message.values = code, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, self.code, **self.values), ()


def as_message(text: str) -> Message:
    return text if isinstance(text, Message) else Message("text", text=text)


def in_app_words(text: str, language: Language | None = None) -> str:
    """Return the app's wording, which names no commands. By default it is in the reader's language."""
    message = as_message(text)
    return _Filler(language or reader_language.get(), in_app=True).sentence(message.code, message.values)


def tr(english: str, /, **values: Any) -> str:
    """Translate a heading or a label into the reader's language. Use a Message for text that is stored.

    Pass a string literal in the notation of `Wording`, so that tools/catalogues.py can find it:

        tr("Firing, in {ms:.0f} ms", ms=150.2)
    """
    return _Filler(reader_language.get(), in_app=True).fill(english, values)


def term(english: str) -> str:
    """Translate one of the terms in terms.py into the reader's language."""
    return reader_language.get().term(english)


def to_stored(value: Any) -> Any:
    """Convert a message to JSON data: {"code": ..., "values": {...}}."""
    if isinstance(value, Message):
        return {"code": value.code, "values": {name: to_stored(item) for name, item in value.values.items()}}
    return [to_stored(item) for item in value] if isinstance(value, tuple) else value


def from_stored(stored: Any) -> Any:
    """Undo `to_stored`. Raises KeyError, TypeError or ValueError for any other data."""
    if isinstance(stored, dict):
        values = {name: from_stored(item) for name, item in dict(stored["values"]).items()}
        return Message(stored["code"], **values)
    return tuple(map(from_stored, stored)) if isinstance(stored, list) else stored


class _Filler:
    def __init__(self, language: Language, *, in_app: bool) -> None:
        self._language, self._in_app = language, in_app

    def sentence(self, code: str, values: Mapping[str, Any]) -> str:
        wording = CATALOGUE[code]
        return self.fill(wording.template(in_app=self._in_app), {**wording.defaults, **values})

    def fill(self, english: str, values: Mapping[str, Any]) -> str:
        template = parse(english)
        fields = {name: self._field(values[name], *how) for name, how in template.formats.items()}
        count = values[template.count_field] if template.count_field else 1
        return self._language.sentence(template, count).format_map(fields)

    def _field(self, value: Any, conversion: str | None, spec: str) -> str:
        if conversion == "r":
            return repr(value)
        if isinstance(value, Message):
            return self.sentence(value.code, value.values) if self._in_app else str(value)
        if isinstance(value, tuple):
            return self._language.joined([self._field(item, conversion, "") for item in value], spec or ", ")
        if isinstance(value, str):
            return format(
                self._language.term(value) if conversion == "t" or value == HEALTHY else value, spec
            )
        return self._language.number(format(value, spec)) if isinstance(value, Real) else format(value, spec)
