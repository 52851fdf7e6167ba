"""Format times, stretches and alarms for tables, reports and the live view."""

from collections import defaultdict
from collections.abc import Sequence

from enginear.monitoring.monitor import Alarm
from enginear.monitoring.timeline import Stretch, Timeline
from enginear.text import first_few

STRETCH_HEADERS = "Start", "End", "Length", "Status", "Condition", "Confidence", "Novelty", "Level"
_TIMES_LISTED = 6


def clock(seconds: float, *, decimals: int = 0) -> str:
    """Format seconds as 1:05.5 or 2:01:05.5."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    lead = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{lead}:{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"


def alarm_cause(alarm: Alarm) -> str:
    return "the sound is not normal" if alarm.label is None else f"it sounds like '{alarm.label}'"


def stretch_cells(stretch: Stretch) -> tuple[str, ...]:
    verdict = stretch.verdict
    # Put a guess in brackets, so that nobody reads "unknown healthy" as good news.
    condition = f"({verdict.best_guess})" if verdict.status in ("unsure", "unknown") else stretch.name
    return (
        *(clock(seconds, decimals=1) for seconds in (stretch.start_s, stretch.end_s, verdict.duration_s)),
        verdict.status,
        "-" if condition == "unusable" and verdict.status != "match" else condition,
        verdict.shown_confidence or "-",
        "-" if verdict.novelty is None else f"{verdict.novelty:.2f}",
        "-" if verdict.level_db is None else f"{verdict.level_db:.0f} dB",
    )


def remarks(mapped: Timeline) -> list[str]:
    """What goes under the table of stretches."""
    return [*_reasons(mapped.stretches), *_passed_over(mapped.stretches), *mapped.notes]


def _reasons(stretches: Sequence[Stretch]) -> list[str]:
    """Each reason once, after the starts of the stretches that have it."""
    starts_s = defaultdict(list)
    for stretch in stretches:
        for reason in stretch.verdict.reason, *stretch.verdict.notes:
            starts_s[reason].append(stretch.start_s)
    return [f"From {_times(times_s)}: {reason}" for reason, times_s in starts_s.items() if reason]


def _passed_over(stretches: Sequence[Stretch]) -> list[str]:
    starts_s = [start_s for stretch in stretches for start_s, _ in stretch.passed_over]
    return [f"A short, different sound was ignored at {_times(starts_s)}."] if starts_s else []


def _times(times_s: Sequence[float]) -> str:
    return first_few([clock(time_s, decimals=1) for time_s in times_s], _TIMES_LISTED)
