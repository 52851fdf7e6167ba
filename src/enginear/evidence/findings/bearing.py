"""Findings of bearing damage: at a known bearing's lines, or else at any non-integer order."""

from collections.abc import Iterator, Sequence

from enginear.evidence.baseline import Comparison
from enginear.evidence.families import LEAST_DEPTH, Family
from enginear.evidence.findings.finding import Finding, accusation, joined, since
from enginear.evidence.impacts import Impacts, trace
from enginear.evidence.lines import POINTS_TO, RISE_DB, Line
from enginear.evidence.survey import Survey
from enginear.messages import Message

_RACES = ("BPFO", "BPFI")
_SURE_REPEATS = 2
_SURE_SHARE = 0.01  # how close a line must be to its expected frequency, if the speed is only the nameplate's
_SURE_DEPTH = 0.3  # of all harmonics together; a damaged ball makes the races' lines fainter than this
_RIVAL_SHARE, _RIVAL_RACE_SHARE = 0.6, 0.85  # of a line's strength


def bearing_damage(today: Survey, comparison: Comparison | None) -> list[Finding]:
    lines = [line for line in (comparison or today).lines if line.family and line.present is not None]
    findings = [finding for line in lines for finding in _at_line(line, lines, today)]
    if any(finding.code not in ("bearing", "faint-line") for finding in findings):
        # The damaged part that was named explains these.
        findings = [finding for finding in findings if finding.code != "bearing"]
    suspect = today.suspect
    if (
        suspect
        and suspect.is_marked
        and not any(_is_at(line, suspect.family) for line in lines if line.present)
    ):
        is_accused = any(finding.severity != "note" for finding in findings)
        if not is_accused or all(_strength(line) < suspect.family.strength for line in lines):
            findings.append(_blind(suspect, today, comparison))
    return findings


def _is_at(line: Line, family: Family) -> bool:
    return bool(line.family and abs(line.family.hz - family.hz) <= family.bin_hz)


def _strength(line: Line) -> float:
    return line.family.strength if line.family else 0.0


def _at_line(line: Line, lines: Sequence[Line], today: Survey) -> Iterator[Finding]:
    if not (line.family and today.speed):
        return
    family = line.family
    name = "twice BSF" if line.name == "BSF" else line.name
    db = int(family.peak.prominence_db)
    detail = [Message("bearing-beat", hz=family.hz, name=name, db=db, depth=family.depth), since(line)]
    # If the baseline has only noise there, even a faint modulation shows as a large rise.
    has_grown = line.has_risen and family.repeats and family.depth >= LEAST_DEPTH / 2
    if line.faint and not has_grown:
        if family.depth >= LEAST_DEPTH / 2:
            title = Message("faint-line", name=line.name)
            yield Finding("faint-line", "note", title, joined(*detail, Message("as-healthy-bearings")))
        return
    detail.append(Message("has-harmonics"))
    impacts = trace(family, today.spectrum, today.speed, today.nameplate)
    is_named = bool(line.present) and not _is_in_doubt(line, impacts, lines, today)
    is_placed = today.speed.confirmed or (
        line.name in _RACES and abs(family.hz / line.expected_hz - 1) <= _SURE_SHARE
    )
    if not is_named:
        detail.append(Message("part-in-doubt"))
    if not is_placed:
        detail.append(Message("may-be-chance"))
    if not ((is_named and is_placed) or impacts.is_plain or has_grown):
        title = Message("faint-line", name=line.name)
        yield Finding("faint-line", "note", title, joined(*detail, Message("compare-soon")))
        return
    is_old = bool(line.in_baseline) and not line.has_risen
    # Belts, and defects elsewhere in the bearing, beat near the cage's speed too.
    is_sure = is_placed and _is_plain(family) and line.name != "FTF" and not is_old
    detail.append(Message("inspect-bearing") if is_sure else Message("compare-soon"))
    yield accusation(
        POINTS_TO[line.name] if is_named else Message("bearing"), joined(*detail), is_sure=is_sure
    )


def _is_plain(family: Family) -> bool:
    return family.is_deep and family.repeats >= _SURE_REPEATS


def _is_in_doubt(line: Line, impacts: Impacts, lines: Sequence[Line], today: Survey) -> bool:
    """Whether the part is uncertain. A damaged ball also gives the lines of both races and the cage."""
    if not (line.family and today.speed):
        return True
    if line.repeats < _SURE_REPEATS or not (today.speed.confirmed or line.name in _RACES):
        return True
    # Clearer impacts from another bearing or another part.
    suspect = today.suspect
    if suspect and suspect.is_marked and _strength(line) < _RIVAL_SHARE * suspect.family.strength:
        return True
    if line.name not in _RACES:
        return False
    if line.family.whole_depth < _SURE_DEPTH and not (line.name == "BPFI" and impacts.is_flanked):
        return True
    if any(_strength(other) >= _RIVAL_SHARE * _strength(line) for other in lines if other.name not in _RACES):
        return True
    # Each race's line lies on the other's sidebands, so it counts only where it is about as strong.
    races = [_strength(other) for other in today.lines if other.name in _RACES and other.name != line.name]
    if max(races, default=0) >= _RIVAL_RACE_SHARE * _strength(line):
        return True
    cage = next((other for other in today.lines if other.name == "FTF"), None)
    if cage is None:
        return False
    by_cage, by_shaft = (line.family.sidebands(hz) for hz in (cage.expected_hz, today.speed.hz))
    return by_cage.n_pairs >= 2 and by_cage.level_db > max(by_shaft.level_db, -10)


def _blind(suspect: Impacts, today: Survey, comparison: Comparison | None) -> Finding:
    family, speed = suspect.family, today.speed
    detail = [Message("bearing-impacts", hz=family.hz, band=family.envelope.band, depth=family.depth)]
    if shaft_hz := suspect.shaft_hz or (speed and speed.hz):
        detail.append(Message("not-a-whole-order", order=family.hz / shaft_hz, rpm=60 * shaft_hz))
    if suspect.likely_part:
        detail.append(Message("sidebands-suggest", subject=Message(suspect.likely_part)))
    is_confirmed = bool(speed and speed.confirmed)
    if (
        is_confirmed
        and all(line.present is not None for line in today.lines if line.name in _RACES)
        and any(line.name in _RACES for line in today.lines)
    ):
        detail.append(Message("other-bearing"))
    change_db = comparison.beat_change_db(family, today) if comparison else None
    is_old = change_db is not None and change_db < RISE_DB
    if change_db is not None:
        detail.append(Message("not-grown", db=change_db) if is_old else Message("grown", db=change_db))
    if not (suspect.is_plain or (change_db is not None and not is_old)):
        title, detail = Message("faint-impacts"), [*detail, Message("as-healthy-bearings")]
        return Finding("faint-impacts", "note", title, joined(*detail, Message("compare-soon")))
    is_strong = family.whole_depth >= 2 * LEAST_DEPTH and family.repeats > _SURE_REPEATS
    is_sure = is_strong and not (suspect.doubt or suspect.is_a_tone or is_old)
    detail.append(Message("inspect-bearing") if is_sure else Message("compare-soon"))
    return accusation(Message("bearing"), joined(*detail), is_sure=is_sure)
