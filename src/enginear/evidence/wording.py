"""Phrases for the terminal and the report, in the reader's language."""

from enginear.diagnosis.verdict import Verdict
from enginear.evidence.indicators import Indicators
from enginear.evidence.lines import ONLY_IN_DAMAGE, POINTS_TO, Line
from enginear.evidence.survey import Survey
from enginear.messages import Message, term, tr


def band_name(band: str) -> str:
    return {"deep": tr("Deep (knock)"), "sharp": tr("Sharp (tick)")}[band]


def line_headers() -> tuple[str, ...]:
    return tr("Line"), tr("Expected"), tr("Found"), tr("Prominence"), tr("Change")


def line_cells(line: Line) -> tuple[str, ...]:
    """One for each of `line_headers`. A pole-pass line is a spacing, and is found at no one frequency."""
    is_found = (line.present or line.faint) and line.name != "pole-pass"
    expected = tr("{hz:.2f} Hz", hz=line.expected_hz)
    return (
        term(line.name),
        {"BSF": tr("twice {hz}", hz=expected), "pole-pass": f"±{expected}"}.get(line.name, expected),
        tr("{hz:.2f} Hz", hz=line.peak.hz) if line.peak and is_found else "",
        f"{int(line.peak.prominence_db)} dB" if line.peak and line.present is not None else "",
        "" if line.change_db is None else f"{round(line.change_db):+} dB",
    )


def line_remark(line: Line) -> str:
    if line.reason or not line.present or line.name not in POINTS_TO:
        return line.reason or ""
    if line.name in ONLY_IN_DAMAGE:
        return Message("points-to", subject=POINTS_TO[line.name])
    return Message("rise-points-to", subject=POINTS_TO[line.name])


def speed_phrases(survey: Survey) -> dict[str, str]:
    """Each by its heading."""
    speed, engine = survey.speed, survey.engine
    if survey.drift and survey.speed_varies:
        phrase = tr("varies by {span:.0%}", span=survey.drift.span)
    elif speed is None:
        phrase = tr("not known")
    else:
        origin = tr("from the harmonics") if survey.is_speed_guessed else tr("measured")
        origin = origin if speed.confirmed else tr("assumed")
        phrase = tr("{rpm:.0f} rpm ({hz:.2f} Hz), {origin}", rpm=60 * speed.hz, hz=speed.hz, origin=origin)
        if survey.drift and survey.is_a_sweep:
            low, high = (60 * speed.hz * extreme(survey.drift.ratios) for extreme in (min, max))
            phrase += ": " + tr("the mean of {low:.0f} to {high:.0f} rpm", low=low, high=high)
    if engine is None:
        return {tr("Shaft speed"): phrase}
    firing = tr("{hz:.1f} a second", hz=engine.firing_hz) if engine.firing_hz else tr("not heard")
    return {tr("Engine speed"): phrase, tr("Firings"): firing}


def indicator_phrases(indicators: Indicators, unit: str | None) -> dict[str, str]:
    """Each figure by its heading."""
    amplitude = f" {unit}" if unit else ""
    shown = {
        "rms": (tr("RMS"), amplitude),
        "peak": (tr("Peak"), amplitude),
        "crest_factor": (tr("Crest factor"), ""),
        "kurtosis": (tr("Kurtosis"), ""),
        "velocity_mm_s": (tr("Velocity"), " mm/s RMS"),
        "level_dba": (tr("Sound level"), " dB(A)"),
    }
    return {shown[name][0]: tr("{x:.3g}", x=value) + shown[name][1] for name, value in indicators.items()}


def tone_phrases(survey: Survey) -> list[str]:
    return [
        tr("{hz:.1f} Hz", hz=tone.hz)
        + (tr(" ({source!t})", source=source) if (source := survey.source_of(tone.hz)) else "")
        for tone in survey.tones
    ]


def verdict_phrase(verdict: Verdict) -> str:
    if verdict.status == "match" and verdict.shown_confidence:
        share = min(verdict.confidence or 0, 0.99)
        return tr("sounds like {label} ({share:.0%} confident)", label=verdict.label, share=share)
    return {
        "match": tr("sounds like {label}", label=verdict.label),
        "unsure": tr("unsure; its best guess is {label}", label=verdict.best_guess),
        "unknown": tr("unlike anything trained; the nearest is {label}", label=verdict.best_guess),
    }.get(verdict.status, tr("cannot judge this recording"))
