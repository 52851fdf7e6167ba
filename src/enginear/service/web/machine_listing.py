"""The list of machines as JSON. Every phone asks for it twice a minute, and few machines change meanwhile."""

import time
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from enginear.messages import reader_language
from enginear.messages.languages import Language
from enginear.service.fleet.machines.managing import Overview
from enginear.service.web.answers import MachineAnswer


class _Timing(NamedTuple):
    """What changes with time alone. The due date of a machine that a sensor watches moves along with it."""

    is_due: bool
    hour: int | None


def as_json(overviews: Iterable[Overview]) -> bytes:
    language, hour = reader_language.get(), int(time.time() // 3600)
    answers = (
        _answer(one, language, _Timing(one.is_due, hour if one.summary.is_watched else None))
        for one in overviews
    )
    return b"[%b]" % b",".join(answers)


@lru_cache(maxsize=16_384)  # about 2 kB each
def _answer(overview: Overview, _language: Language, _timing: _Timing) -> bytes:
    return MachineAnswer.of(overview).model_dump_json().encode()
