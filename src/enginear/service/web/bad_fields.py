"""Say in plain words why a field was refused."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from enginear.messages import Message, in_app_words
from enginear.text import printable


def describe_bad_fields(faults: Iterable[Mapping[str, Any]]) -> Message:
    """Turn pydantic's errors into a message. Its own sentences are in English, and for programmers."""
    return Message("bad-fields", faults=tuple(map(_describe, faults)))


def by_field(message: Message) -> dict[str, dict[str, str]]:
    """Each bad field's cause by its name, so that a form can show it under its own label."""
    faults = message.values["faults"] if message.code == "bad-fields" else ()
    causes = {
        one.values["field"]: in_app_words(one.values["cause"]) for one in faults if "cause" in one.values
    }
    return {"fields": causes} if causes else {}


def _describe(fault: Mapping[str, Any]) -> Message:
    if fault["type"] == "json_invalid" or fault["loc"] in (("body",), ()):
        return Message("body-not-json")
    if fault["loc"] == ("body", "file"):
        return Message("file-not-a-file")
    return Message("bad-field", field=printable(str(fault["loc"][-1])[:80]), cause=_cause(fault))


def _cause(fault: Mapping[str, Any]) -> Message:
    context = fault.get("ctx", {})
    match fault["type"].split("_"):
        case ["value", "error"] if isinstance(message := context["error"].args[0], Message):
            return message
        case ["missing"]:
            return Message("is-missing")
        case ["extra", "forbidden"]:
            return Message("is-unknown")
        case ["int", *_]:
            return Message("must-be-whole")
        case ["float" | "finite", *_]:
            return Message("must-be-number")
        case ["bool", *_]:
            return Message("must-be-true-or-false")
        case ["datetime" | "timezone", *_]:
            return Message("must-be-time")
        case ["zoneinfo", *_]:
            return Message("must-be-zone")
        case ["greater", "than", "equal"]:
            return Message("must-be-at-least", least=context["ge"])
        case ["greater", "than"]:
            return Message("must-be-over", least=context["gt"])
        case ["less", "than", "equal"]:
            return Message("must-be-at-most", most=context["le"])
        case ["string", "too", "long"] | ["too", "long"]:
            return Message("is-too-long", most=context["max_length"])
        case ["string", "pattern", "mismatch"]:
            return Message("must-be-id")
        case ["string", *_]:
            return Message("must-be-text")
        case ["literal", "error"]:
            return Message("must-be-one-of", choices=tuple(re.findall("'.*?'", context["expected"])))
    return Message("has-wrong-form")
