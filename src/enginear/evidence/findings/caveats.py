"""Notes on what limits the findings, and how to remove each limit."""

from collections.abc import Iterator

from enginear.evidence.baseline import Comparison, speed_ratio
from enginear.evidence.lines import UNCONFIRMED_SHARE
from enginear.evidence.survey import Survey
from enginear.messages import Message


def caveats(today: Survey, comparison: Comparison | None) -> Iterator[str]:
    nameplate, speed = today.nameplate, today.speed
    yield from today.excerpt.notes
    if today.engine and not nameplate.rated_hz:
        if not nameplate.cylinders:
            yield Message("give-cylinders")
    elif speed is None or today.is_speed_guessed:
        yield Message("speed-guessed", rpm=60 * speed.hz) if speed else Message("speed-unknown")
        yield Message("give-speed")
    elif not (speed.confirmed or today.speed_varies) and (range_hz := nameplate.speed_range_hz):
        low_rpm, high_rpm = (60 * hz for hz in range_hz)
        yield Message(
            "speed-assumed", low_rpm=low_rpm, high_rpm=high_rpm, rpm=60 * speed.hz, sought=UNCONFIRMED_SHARE
        )
    if today.drift and not today.speed_varies:
        yield Message("drift-followed", span=today.drift.span)
    if nameplate.bearing and not nameplate.bearing.orders:
        yield Message("bearing-not-listed", typed=nameplate.bearing.designation)
    if speed and not (nameplate.bearing or today.engine):
        yield Message("give-bearing")
    if speed and not (today.engine or (nameplate.supply_hz and nameplate.likely_poles)):
        yield Message("give-supply")
    if comparison:
        yield from comparison.baseline.excerpt.notes
        ratio = speed_ratio(today, comparison.baseline)
        if speed and speed.confirmed and ratio is None and not today.is_speed_guessed:
            yield Message("baseline-speed-unheard")
        elif ratio and abs(ratio - 1) > 0.03:
            yield Message("speed-differs", change=ratio - 1)
