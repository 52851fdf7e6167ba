"""The API sends many messages only as sentences. These helpers let a test name such a message by its code."""

import re
from string import Formatter

from enginear.messages import CATALOGUE, Message, in_app_words


def words(code, /, **values):
    """The English sentence that the app shows for this message."""
    return in_app_words(Message(code, **values))


def titles(name, *states):
    """The titles of the notifications that a machine is in these states."""
    return [words(f"title-{state}", name=name) for state in states]


def says(text, code):
    """Whether the text contains this message, with any values."""
    parts = Formatter().parse(CATALOGUE[code].template(in_app=True))
    pattern = "".join(re.escape(literal) + (".*" if field else "") for literal, field, *_ in parts)
    return re.search(pattern, text, re.DOTALL) is not None
