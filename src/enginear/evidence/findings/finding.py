"""A finding, and the phrases that all kinds of them share."""

from dataclasses import dataclass
from typing import Literal

from enginear.evidence.lines import Line
from enginear.messages import Message

Severity = Literal["fault", "watch", "note"]
SEVERITIES: tuple[Severity, ...] = ("fault", "watch", "note")

STRONG_RISE_DB = 12.0  # four times the amplitude


@dataclass(frozen=True)
class Finding:
    code: str  # for scripts: the suspected fault, `change`, or the kind of note
    severity: Severity
    title: Message
    detail: Message
    heard_s: tuple[tuple[float, float], ...] = ()  # from and to, in the recording


def has_soared(line: Line) -> bool:
    return line.change_db is not None and line.change_db >= STRONG_RISE_DB


def joined(*sentences: Message | None) -> Message:
    return Message("sentences", sentences=tuple(filter(None, sentences)))


def since(line: Line) -> Message | None:
    if line.change_db is None:
        return None
    if not line.has_risen:
        return Message("not-grown", db=line.change_db)
    if line.in_baseline:
        return Message("grown", db=line.change_db)
    return Message("grown-at-least", db=line.change_db)


def accusation(subject: Message, detail: Message, *, is_sure: bool) -> Finding:
    if is_sure:
        return Finding(subject.code, "fault", Message("signs-of", subject=subject), detail)
    return Finding(subject.code, "watch", Message("possible", subject=subject), detail)
