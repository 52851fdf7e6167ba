"""Findings of impacts that are not attributed to a bearing."""

from collections.abc import Iterator

from enginear.evidence.baseline import Comparison
from enginear.evidence.findings.finding import STRONG_RISE_DB, Finding, joined
from enginear.evidence.impacts import Impacts, locked_order
from enginear.evidence.lines import RISE_DB
from enginear.evidence.survey import Survey
from enginear.messages import Message

_STRONG_DEPTH = 0.75  # of all harmonics together: the band is nearly silent between the impacts
_IMPULSIVE_KURTOSIS = 6.0  # twice that of noise


def other_impacts(today: Survey, comparison: Comparison | None) -> Iterator[Finding]:
    beat = today.beat
    if beat and beat.family.is_deep:
        yield _regular(beat, today, comparison)
    elif (kurtosis := today.excerpt.indicators["kurtosis"]) >= _IMPULSIVE_KURTOSIS:
        title, detail = Message("irregular-impacts"), Message("high-kurtosis", kurtosis=kurtosis)
        yield Finding("irregular-impacts", "note", title, detail)


def _regular(beat: Impacts, today: Survey, comparison: Comparison | None) -> Finding:
    family, speed = beat.family, today.speed
    detail = Message("band-swings", band=family.envelope.band, depth=family.depth, hz=family.hz)
    if speed and beat.origin == "shaft":
        detail = joined(detail, Message("beat-locked", n=locked_order(family, speed.hz)))
    elif source := today.source_of(family.hz):
        detail = joined(detail, Message("beat-matches", source=source))
    elif speed and speed.confirmed:
        detail = joined(detail, Message("beat-order", order=family.hz / speed.hz))

    change_db = comparison.beat_change_db(family, today) if comparison else None
    if change_db is not None and change_db >= STRONG_RISE_DB:
        title = Message("new-beat", hz=family.hz)
        return Finding("change", "watch", title, joined(detail, Message("not-in-baseline")))
    # A given speed shows that the machine rotates. Without one, it may be a valve or a press, where impacts
    # are normal.
    is_unexplained = bool(today.nameplate.rated_hz) and beat.origin not in ("design", "hum")
    is_strong = family.whole_depth >= _STRONG_DEPTH and family.repeats >= 2 and family.outlasts_whitening
    if is_unexplained and is_strong and (change_db is None or change_db >= RISE_DB):
        title = Message("strong-impacts", hz=family.hz)
        return Finding("impacts", "watch", title, joined(detail, Message("unless-by-design")))
    return Finding("beat", "note", Message("regular-beat", hz=family.hz), detail)
