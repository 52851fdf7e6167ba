"""Normalise labels, so that `Healthy` and `healthy ` are one condition, and tell which mean healthy."""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from enginear.errors import BadOption
from enginear.messages import Message

HEALTHY_WORDS = "healthy", "normal", "nominal", "good", "ok", "baseline"
_FINE_WORDS = {*HEALTHY_WORDS, "okay", "fine", "repaired", "mended"}
_RUNNING_WORDS = {
    *HEALTHY_WORDS,
    *("idle", "idling", "run", "running", "operation", "state", "condition", "cold", "warm", "day", "night"),
    *("load", "loaded", "unloaded", "no", "full", "half", "part", "low", "mid", "medium", "high"),
    *("min", "max", "speed", "slow", "fast", "at", "rpm", "hz", "hp", "kw", "nm", "forward", "reverse"),
    *("machine", "motor", "engine", "pump", "fan", "unit", "data", "sound", "sounds", "recordings"),
}
_FAULT_STEMS = (
    *("fault", "fail", "bad", "broke", "damag", "defect", "abnormal", "anomal", "unhealthy", "wear", "worn"),
    *("bearing", "race", "unbalanc", "imbalanc", "misalign", "loose", "crack", "leak", "knock", "cavitat"),
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def tidy_label(text: str) -> str:
    """The label as it is stored and shown: one Unicode form, and no stray spaces."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())


def folded(text: str) -> str:
    """A key that is equal for names that differ only in case, spacing or Unicode form."""
    return tidy_label(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()))


def label_key(text: str) -> str:
    """Like `folded`, but also ignores a final full stop and a `-` or `_` between words."""
    return re.sub(r"(?<=[^\W\d_])[_-](?=[^\W\d_])", " ", folded(text)).removesuffix(".")


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map each label as written to the most common tidy spelling of that label."""
    counts = Counter(labels)
    usual: dict[str, str] = {}
    for label, _ in counts.most_common():
        usual.setdefault(label_key(label), tidy_label(label))
    return {label: usual[label_key(label)] for label in counts}


def means_healthy(label: str) -> bool:
    """Whether it is a healthy word, alone or with an operating point, as in "Normal idle" or "ok_1200rpm".

    Any other word may name a fault, as in "normal wear", and a fault taken for healthy raises no alarm.
    """
    first, *rest = _words(label) or [""]
    return first in HEALTHY_WORDS and all(word in _RUNNING_WORDS or len(word) == 1 for word in rest)


def is_ambiguous(label: str) -> bool:
    """Whether a label that does not count as healthy may have been meant so, such as "no fault"."""
    words = _words(label)
    denies = bool({"no", "not", "without", "free"} & set(words)) and names_a_fault(label)
    return not means_healthy(label) and (denies or any(word in _FINE_WORDS for word in words))


def says_how_it_ran(name: str) -> bool:
    """Whether a folder's name is only a number, a day or an operating point, and so not a condition."""
    words = set(_words(name)) - _RUNNING_WORDS - {day.casefold() for day in calendar.day_name}
    return not words or (any(map(str.isdigit, name)) and not names_a_fault(name))


def names_a_fault(label: str) -> bool:
    return any(word.startswith(_FAULT_STEMS) for word in _words(label))


def healthy_among(labels: Sequence[str], asked: Iterable[str] = ()) -> tuple[str, ...]:
    """Which of a model's labels are healthy: those that the user gave, or else those with a healthy name.

    A model's only label is healthy too, unless its name suggests otherwise.
    """
    if named := {find_label(label, labels, option="--healthy") for label in asked}:
        return tuple(label for label in labels if label in named)
    if len(labels) == 1 and not (names_a_fault(labels[0]) or is_ambiguous(labels[0])):
        return tuple(labels)
    return tuple(filter(means_healthy, labels))


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(label))


def find_label(asked: str, labels: Sequence[str], *, option: str) -> str:
    """The one of `labels` that a user means. Raises BadOption, which names the option and the choices."""
    for label in labels:
        if label_key(label) == label_key(asked):
            return label
    raise BadOption(Message("no-such-condition", asked=asked, option=option, labels=tuple(labels)))
