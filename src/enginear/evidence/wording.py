"""Phrases for the terminal and the report."""

from enginear.diagnosis.verdict import Verdict
from enginear.evidence.indicators import Indicators
from enginear.evidence.lines import ONLY_IN_DAMAGE, POINTS_TO, Line
from enginear.evidence.survey import Survey

LINE_HEADERS = ("Line", "Expected", "Found", "Prominence", "Change")
BAND_NAMES = {"deep": "Deep (knock)", "sharp": "Sharp (tick)"}
_PREFIXES = {"BSF": "twice ", "pole-pass": "±"}
_INDICATORS = {
    "rms": "RMS",
    "peak": "Peak",
    "crest_factor": "Crest factor",
    "kurtosis": "Kurtosis",
    "velocity_mm_s": "Velocity",
    "level_dba": "Sound level",
}


def line_cells(line: Line) -> tuple[str, ...]:
    """One for each of LINE_HEADERS. A pole-pass line is a spacing, and is found at no one frequency."""
    is_found = (line.present or line.faint) and line.name != "pole-pass"
    return (
        line.name,
        f"{_PREFIXES.get(line.name, '')}{line.expected_hz:.2f} Hz",
        f"{line.peak.hz:.2f} Hz" if line.peak and is_found else "",
        f"{int(line.peak.prominence_db)} dB" if line.peak and line.present is not None else "",
        "" if line.change_db is None else f"{round(line.change_db):+} dB",
    )


def line_remark(line: Line) -> str:
    if line.reason or not line.present or line.name not in POINTS_TO:
        return line.reason or ""
    lead = "Points to" if line.name in ONLY_IN_DAMAGE else "A rise points to"
    return f"{lead} {POINTS_TO[line.name]}."


def speed_phrases(survey: Survey) -> dict[str, str]:
    """Each by its heading."""
    speed, engine = survey.speed, survey.engine
    if survey.drift and survey.speed_varies:
        phrase = f"varies by {survey.drift.span:.0%}"
    elif speed is None:
        phrase = "not known"
    else:
        origin = "from the harmonics" if survey.is_speed_guessed else "measured"
        phrase = f"{60 * speed.hz:.0f} rpm ({speed.hz:.2f} Hz), {origin if speed.confirmed else 'assumed'}"
        if survey.drift and survey.is_a_sweep:
            low_rpm, high_rpm = (60 * speed.hz * extreme(survey.drift.ratios) for extreme in (min, max))
            phrase += f": the mean of {low_rpm:.0f} to {high_rpm:.0f} rpm"
    if engine is None:
        return {"Shaft speed": phrase}
    firing = f"{engine.firing_hz:.1f} a second" if engine.firing_hz else "not heard"
    return {"Engine speed": phrase, "Firings": firing}


def indicator_phrases(indicators: Indicators, unit: str | None) -> dict[str, str]:
    """Each figure by its heading."""
    amplitude = f" {unit}" if unit else ""
    units = {"rms": amplitude, "peak": amplitude, "velocity_mm_s": " mm/s RMS", "level_dba": " dB(A)"}
    return {_INDICATORS[name]: f"{value:.3g}{units.get(name, '')}" for name, value in indicators.items()}


def tone_phrases(survey: Survey) -> list[str]:
    return [
        f"{tone.hz:.1f} Hz" + (f" ({source})" if (source := survey.source_of(tone.hz)) else "")
        for tone in survey.tones
    ]


def verdict_phrase(verdict: Verdict) -> str:
    confident = f" ({min(verdict.confidence or 0, 0.99):.0%} confident)" if verdict.shown_confidence else ""
    return {
        "match": f"sounds like {verdict.label}{confident}",
        "unsure": f"unsure; its best guess is {verdict.best_guess}",
        "unknown": f"unlike anything trained; the nearest is {verdict.best_guess}",
    }.get(verdict.status, "cannot judge this recording")
