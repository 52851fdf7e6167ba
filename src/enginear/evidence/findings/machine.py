"""Findings in the lines of the shaft, the supply, gears, blades and cylinders."""

from collections.abc import Iterator, Sequence

from enginear.evidence.baseline import Comparison
from enginear.evidence.findings.finding import Finding, accusation, has_soared, joined, since
from enginear.evidence.lines import POINTS_TO, Line
from enginear.evidence.order_lines import UNEVEN_ROWS
from enginear.messages import Message

_LOOSE_HARMONICS = 5
_SURE_SIDEBAND_PAIRS = 3
_ORDINARY = ("1x", "2x", "2xLF", *UNEVEN_ROWS.values())
_UNEVEN_DB = -10.0  # relative to the main line: about 50% modulation
_DEAD_CYLINDER_DB = -6.0  # a train of four pulses with one missing gives about -4
_EVENLY_FIRING = (3, 4)  # cylinders; a healthy V engine sounds uneven


def rotor_bars(lines: Sequence[Line]) -> Iterator[Finding]:
    for line in lines:
        if line.name == "pole-pass" and line.present and line.peak:
            measured = Message(
                "sidebands", hz=line.expected_hz, n=line.repeats + 1, db=int(line.peak.prominence_db)
            )
            detail = joined(measured, since(line), Message("confirm-from-current"))
            is_sure = line.repeats + 1 >= _SURE_SIDEBAND_PAIRS if line.change_db is None else line.has_risen
            yield accusation(POINTS_TO[line.name], detail, is_sure=is_sure)


def shaft(comparison: Comparison, *, is_sure: bool) -> Iterator[Finding]:
    series = [line for line in comparison.lines if line.name in ("1x", "2x")] + list(comparison.harmonics)
    risen = [line for line in series if line.has_risen]
    names = {line.name for line in risen}
    if len(risen) >= _LOOSE_HARMONICS:
        subject, advice = Message("looseness"), Message("check-mounting")
    elif names & {"1x", "2x"}:
        subject, advice = POINTS_TO["2x" if "2x" in names else "1x"], Message("check-with-gauge")
    else:
        return
    rises = tuple(Message("line-change", name=line.name, db=line.change_db) for line in risen)
    is_sure = is_sure and any(has_soared(line) for line in risen)
    yield accusation(subject, joined(Message("since-baseline", changes=rises), advice), is_sure=is_sure)


def supply(lines: Sequence[Line]) -> Iterator[Finding]:
    for line in lines:
        if line.name == "2xLF" and line.has_risen:
            detail = joined(
                Message("hum-grown", hz=line.expected_hz), since(line), Message("measure-currents")
            )
            yield accusation(POINTS_TO[line.name], detail, is_sure=has_soared(line))


def ordinary(lines: Sequence[Line]) -> Iterator[Finding]:
    if names := [line.name for line in lines if line.name in _ORDINARY and line.present]:
        title = Message("ordinary-lines", names=tuple(names))
        yield Finding("ordinary-lines", "note", title, Message("only-a-rise-counts"))


def uneven_parts(lines: Sequence[Line], cylinders: int | None, *, is_sure: bool) -> Iterator[Finding]:
    """Findings for gears, blades and cylinders. Some healthy ones are uneven, so only a rise counts."""
    by_name = {line.name: line for line in lines}
    for uneven_name, even_name in UNEVEN_ROWS.items():
        uneven, even = by_name.get(uneven_name), by_name.get(even_name)
        risen = [line for line in (uneven, even) if line and line.has_risen and line.name in POINTS_TO]
        if risen:
            rises = tuple(Message("line-change", name=line.name, db=line.change_db) for line in risen)
            detail = Message("since-baseline", changes=rises)
            # The main line also changes with the load.
            has_broken = is_sure and risen[0] is uneven and has_soared(uneven)
            if risen[0] is even:
                detail = joined(detail, Message("load-does-so-too"))
            if even_name == "firing":
                detail = joined(detail, Message("check-ignition"))
            yield accusation(POINTS_TO[uneven_name], detail, is_sure=has_broken)
        elif uneven and even and uneven.present and uneven.change_db is None:
            yield from _hint(uneven, even, cylinders)


def _hint(uneven: Line, even: Line, cylinders: int | None) -> Iterator[Finding]:
    if uneven.peak and even.peak and (db := uneven.peak.level_db - even.peak.level_db) >= _UNEVEN_DB:
        subject = POINTS_TO[uneven.name]
        if (
            even.name == "firing"
            and cylinders in _EVENLY_FIRING
            and db >= _DEAD_CYLINDER_DB
            and uneven.repeats >= 2
        ):
            detail = joined(Message("strong-half-orders", db=db), Message("check-ignition"))
            yield accusation(subject, detail, is_sure=False)
        else:
            detail = Message("strong-for-its-row", name=uneven.name, db=db, even=even.name)
            yield Finding(subject.code, "note", Message("hint-of", subject=subject), detail)
