"""`explain`: the evidence in one recording, in an engineer's terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from enginear.audio.recording import Recording, Source, as_recording
from enginear.evidence.baseline import Comparison, compare
from enginear.evidence.findings.caveats import caveats
from enginear.evidence.findings.finding import SEVERITIES, Finding, Severity, joined
from enginear.evidence.findings.gather import doubt, find, gravest, headline
from enginear.evidence.indicators import Calibration, Indicators
from enginear.evidence.lines import Line
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.parts import Parts, Span, add_span, read_excerpt, spans_phrase
from enginear.evidence.survey import Survey, survey
from enginear.messages import Message, in_app_words

if TYPE_CHECKING:
    from enginear.diagnosis.verdict import Verdict
    from enginear.model.attribution import Attribution
    from enginear.model.model import Model


@dataclass(frozen=True, eq=False)
class Explanation:
    """The result of `explain`.

    `headline` and `findings` come from the spectral lines alone. They do not depend on a model's `verdict`.

    >>> explained = enginear.explain("today.wav", nameplate=enginear.Nameplate(rpm=1750))
    >>> round(explained.speed_hz), explained.as_dict()["duration_s"]
    (29, 10.0)
    """

    survey: Survey  # of the worst part, if the recording has several
    comparison: Comparison | None  # with a baseline
    headline: Message
    findings: tuple[Finding, ...]  # worst first
    notes: tuple[str, ...]  # what limits the findings
    doubt: Message | None  # why the recording cannot pass, even with no finding
    duration_s: float
    indicators: Indicators  # the highest of any part
    verdict: Verdict | None = None  # with a model
    drivers: Attribution | None = None

    @property
    def lines(self) -> tuple[Line, ...]:
        """The lines whose frequencies follow from the nameplate."""
        return (self.comparison or self.survey).lines

    @property
    def harmonics(self) -> tuple[Line, ...]:
        """The lines at multiples of the shaft's speed."""
        return (self.comparison or self.survey).harmonics

    @property
    def speed_hz(self) -> float | None:
        """The speed of the shaft or crankshaft, or None if it is unknown."""
        return self.survey.speed.hz if self.survey.speed else None

    @property
    def firing_hz(self) -> float | None:
        """An engine's firing rate, or None."""
        return self.survey.engine.firing_hz if self.survey.engine else None

    @property
    def severity(self) -> Severity:
        """The worst severity of any finding: "fault", "watch" or "note"."""
        return self.findings[0].severity if self.findings else "note"

    @property
    def headlined(self) -> list[Finding]:
        """The findings whose title is the whole headline, and need not be shown twice."""
        leading = gravest(self.findings)
        return leading if len({(finding.code, finding.title.code) for finding in leading}) == 1 else []

    def as_dict(self, *, in_app: bool = False) -> dict[str, Any]:
        """What `enginear explain --json` prints. With `in_app`, no sentence names a command or an option."""
        today, beat, verdict = self.survey, self.survey.beat, self.verdict
        cycle = today.cycle
        words: Callable[[str], str] = in_app_words if in_app else str
        return {
            "path": today.excerpt.name,
            "duration_s": round(self.duration_s, 3),
            "shown_s": _rounded(today.excerpt.span_s),
            "level_db": round(today.excerpt.level_db, 1),
            "speed_hz": self.speed_hz and round(self.speed_hz, 3),
            "speed_confirmed": bool(today.speed and today.speed.confirmed),
            "firing_hz": self.firing_hz and round(self.firing_hz, 3),
            "speed_drift": today.drift and round(today.drift.span, 3),
            "indicators": self.indicators,
            "headline": words(self.headline),
            "severity": self.severity,
            "conclusive": self.severity != "note" or self.doubt is None,
            "findings": [
                {
                    **vars(finding),
                    "title": words(finding.title),
                    "detail": words(finding.detail),
                    "heard_s": list(map(_rounded, finding.heard_s)),
                }
                for finding in self.findings
            ],
            "lines": [line.as_dict(words) for line in self.lines],
            "harmonics": [line.as_dict(words) for line in self.harmonics],
            "tones": [
                {
                    "hz": round(tone.hz, 2),
                    "prominence_db": round(tone.prominence_db, 1),
                    "source": today.source_of(tone.hz),
                }
                for tone in today.tones
            ],
            "beat": beat
            and {
                "hz": round(beat.family.hz, 2),
                "depth": round(beat.family.depth, 3),
                "band_hz": list(beat.family.envelope.band_hz),
                "origin": beat.origin,
                "likely_part": beat.likely_part,
            },
            "cycle": cycle
            and {
                "duration_s": round(cycle.duration_s, 4),
                **{
                    f"{name}_db": band.strikes_db.astype(float).round(1).tolist()
                    for name, band in cycle.bands.items()
                },
            },
            "baseline": self.comparison and self.comparison.baseline.excerpt.name,
            "verdict": verdict
            and {
                **verdict.as_dict(),
                "reason": verdict.reason and words(verdict.reason),
                "notes": list(map(words, verdict.notes)),
            },
            "why": self.drivers
            and {
                "question": words(self.drivers.question),
                "drivers": [vars(one) | {"sentence": words(one.sentence)} for one in self.drivers.drivers],
                "closest": list(map(asdict, self.drivers.closest)),
            },
            "notes": list(map(words, self.notes)),
        }


def explain(
    sound: Source,
    *,
    nameplate: Nameplate | None = None,
    baseline: Source | Survey | None = None,
    model: Model | None = None,
    unit: str | None = None,
    scale: float = 1.0,
    rate: float | None = None,
    channel: int | str | None = None,
) -> Explanation:
    """Find faults from a recording's spectral lines, with no training.

    A long recording is examined in parts of up to 30 s, and the worst part is shown. Raises UnusableSound if
    a sound is silent or shorter than a second.

    Args:
        sound: A path, an array or a Recording.
        nameplate: What is known about the machine.
        baseline: A healthy recording of the same machine.
        model: If given, the result also has this model's verdict.
        unit: "g", "m/s2" or "Pa", for a calibrated sensor.
        scale: How many of those units a sample of 1.0 stands for.
        rate, channel: As for `train`.

    >>> nameplate = enginear.Nameplate(rpm=1750, bearing=enginear.Bearing.parse("6205"))
    >>> enginear.explain("today.wav", nameplate=nameplate).findings[0].code
    'outer-race'
    """
    nameplate = nameplate or Nameplate()
    recording = as_recording(sound, rate=rate, channel=channel)
    parts = Parts(recording, Calibration(unit, scale))
    if baseline is not None and not isinstance(baseline, Survey):
        before = as_recording(baseline, rate=rate, channel=channel)
        if not isinstance(before.source, Path):
            before = replace(before, title=before.title or "the baseline")
        baseline = measure_baseline(before, nameplate)
    explained = _of_whole(parts, (interpret(survey(part, nameplate), baseline) for part in parts))
    if model is None:
        return explained
    from enginear.model.attribution import attribute

    verdict = model.diagnose(recording)
    drivers = None if verdict.status == "unusable" else attribute(model, recording)
    return replace(explained, verdict=verdict, drivers=drivers)


def measure(recording: Recording, nameplate: Nameplate) -> Survey:
    """The slow half of `explain`: measure the worst part. Keep the result to `interpret` it several times."""
    return explain(recording, nameplate=nameplate).survey


def measure_baseline(recording: Recording, nameplate: Nameplate) -> Survey:
    """Measure the first part that can be examined."""
    return survey(read_excerpt(recording), nameplate)


def interpret(today: Survey, baseline: Survey | None = None) -> Explanation:
    """The quick half of `explain`. A baseline that was measured with another nameplate is measured again."""
    if baseline and baseline.nameplate != today.nameplate:
        baseline = survey(baseline.excerpt, today.nameplate)
    comparison = compare(today, baseline) if baseline else None
    findings = find(today, comparison)
    notes = tuple(caveats(today, comparison))
    return Explanation(
        today,
        comparison,
        headline(today, findings, comparison),
        findings,
        notes,
        doubt(today, findings, comparison),
        today.excerpt.duration_s,
        today.excerpt.indicators,
    )


def _of_whole(parts: Parts, each_part: Iterable[Explanation]) -> Explanation:
    """The worst part's explanation, with the other parts' findings, and when each was heard."""
    shown, reason = None, None
    worst: dict[str, Finding] = {}
    heard: dict[tuple[str, bool], list[Span]] = {}  # by the code, and whether it is more than a note
    for part in each_part:
        shown, reason = min(shown or part, part, key=_gravity), reason or part.doubt
        for finding in part.findings:
            worst[finding.code] = min(worst.get(finding.code, finding), finding, key=_rank)
        for key in {(finding.code, finding.severity != "note") for finding in part.findings}:
            add_span(heard.setdefault(key, []), part.survey.excerpt.span_s)
    assert shown
    today = replace(shown.survey, excerpt=replace(shown.survey.excerpt, notes=parts.notes))
    notes = tuple(caveats(today, shown.comparison))
    if parts.count == 1:
        return replace(shown, survey=today, notes=notes)

    def timed(finding: Finding) -> Finding:
        spans = heard[finding.code, finding.severity != "note"]
        detail = joined(Message("heard-when", spans=spans_phrase(spans)), finding.detail)
        return replace(finding, detail=detail, heard_s=tuple(spans))

    own = [finding for finding in shown.findings if _rank(finding) <= _rank(worst[finding.code])]
    codes = {finding.code for finding in own}
    others = [each for each in worst.values() if each.code not in codes and each.severity != "note"]
    findings = tuple(map(timed, sorted([*own, *others], key=_rank)))
    spoilt = Message("parts-unheard", spans=spans_phrase(parts.spoilt)) if parts.spoilt else None
    return replace(
        shown,
        survey=today,
        headline=spoilt if spoilt and not gravest(findings) else headline(today, findings, shown.comparison),
        findings=findings,
        notes=(Message("part-shown", n=parts.count, span=spans_phrase([today.excerpt.span_s])), *notes),
        doubt=reason or spoilt,
        duration_s=parts.duration_s,
        indicators=parts.highest,
    )


def _rank(graded: Finding | Explanation) -> int:
    return SEVERITIES.index(graded.severity)


def _gravity(part: Explanation) -> tuple[int, bool, bool]:
    """A sort key that is lowest for the worst. A hint or a doubt is worse than nothing."""
    return _rank(part), not gravest(part.findings), part.doubt is None


def _rounded(span: Span) -> list[float]:
    return [round(time_s, 2) for time_s in span]
