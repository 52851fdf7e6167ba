"""Assert the code of a message, so that rewording a sentence breaks no test."""

from contextlib import contextmanager

import pytest

from enginear.messages import Message


def codes(said):
    """The codes of a message, or of several, and of all the messages inside them."""
    if isinstance(said, Message):
        return {said.code} | codes(list(said.values.values()))
    return set().union(*map(codes, said)) if isinstance(said, list | tuple) else set()


@contextmanager
def raises(kind, code):
    with pytest.raises(kind) as caught:
        yield caught
    assert code in codes(caught.value.message), caught.value
