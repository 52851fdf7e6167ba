"""All the findings of a recording, and the headline over them."""

from collections.abc import Sequence
from dataclasses import replace

from enginear.evidence.baseline import Comparison, speed_ratio
from enginear.evidence.findings import machine
from enginear.evidence.findings.bearing import bearing_damage
from enginear.evidence.findings.beats import other_impacts
from enginear.evidence.findings.changes import other_changes
from enginear.evidence.findings.engine import engine_noises
from enginear.evidence.findings.finding import SEVERITIES, Finding
from enginear.evidence.survey import Survey
from enginear.messages import Message

_SAME_SPEED_SHARE = 0.03
_PARTS = {"bearing": {"BPFO", "BPFI"}, "rotor-bar": {"pole-pass"}}
_HINTS = ("gear", "blades", "misfire", "clatter", "faint-impacts")


def find(today: Survey, comparison: Comparison | None) -> tuple[Finding, ...]:
    """All findings, worst first."""
    lines = (comparison or today).lines
    baseline = comparison.baseline if comparison else None
    ratio = baseline and speed_ratio(today, baseline)
    is_sweep = today.is_a_sweep or bool(baseline and baseline.is_a_sweep)
    is_sure = bool(ratio) and not (is_sweep or today.is_speed_guessed)
    findings = bearing_damage(today, comparison)
    is_bearing = any(finding.code != "faint-line" for finding in findings)
    findings += [*engine_noises(today, baseline), *machine.rotor_bars(lines)]
    findings += machine.uneven_parts(lines, today.nameplate.cylinders, is_sure=is_sure)
    if comparison is None:
        findings += () if today.engine else machine.ordinary(lines)
    else:
        findings += machine.supply(lines)
        # One bad tooth or blade raises every low order, and in an engine the firing causes those orders.
        if not (today.engine or any(each.code in _HINTS and each.severity == "fault" for each in findings)):
            findings += machine.shaft(comparison, is_sure=is_sure)
    # An engine has other tones at another speed, and a mechanic cannot set the speed exactly.
    is_explained = _accuses(findings) or bool(today.engine and ratio and abs(ratio - 1) > _SAME_SPEED_SHARE)
    if not (is_bearing or (today.engine and _accuses(findings))):
        findings += other_impacts(today, comparison)
    if comparison:
        findings += other_changes(today, comparison, "note" if is_explained else "watch")
    if today.drift and today.speed_varies:
        detail = Message("speed-span", span=today.drift.span)
        findings.append(Finding("speed-varies", "note", Message("speed-varies"), detail))
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    # The cycle and the lines may both show one.
    misfires = [finding for finding in findings if finding.code == "misfire"]
    return tuple(
        replace(finding, heard_s=(today.excerpt.span_s,))
        for finding in findings
        if finding not in misfires[1:]
    )


def gravest(findings: Sequence[Finding]) -> list[Finding]:
    """The worst findings, which make the headline. If no fault is suspected, these are the hints."""
    accusing = [finding for finding in findings if finding.severity == findings[0].severity != "note"]
    return accusing or [finding for finding in findings if finding.code in _HINTS]


def doubt(today: Survey, findings: Sequence[Finding], comparison: Comparison | None) -> Message | None:
    """Why the recording cannot pass even if no finding accuses it, or None."""
    if today.engine and not today.engine.cycle:
        return Message("cycle-unmeasured") if today.engine.firing_hz else Message("firing-unheard")
    if today.speed_varies:
        return Message("inconclusive-speed")
    if today.cycle and today.cycle.n_firings == 1 and not comparison:
        return Message("one-cylinder")
    if not comparison and any(finding.code == "clatter" for finding in findings):
        return Message("clatter")
    if today.speed and not today.speed.confirmed:
        return Message("speed-unheard")
    if hidden := [line.name for line in today.lines if line.envelope and line.present is None]:
        return Message("lines-hidden", names=tuple(hidden))
    return None if comparison or today.engine or _cleared_parts(today) else Message("too-little-known")


def headline(today: Survey, findings: Sequence[Finding], comparison: Comparison | None) -> Message:
    """The headline. Any unexplained sound is mentioned before what was not found."""
    if titles := tuple(dict.fromkeys(finding.title for finding in gravest(findings))):
        return Message("gravest-findings", titles=titles)
    codes, beat = {finding.code for finding in findings}, today.beat
    if (reason := doubt(today, findings, comparison)) and reason.code != "too-little-known":
        return reason
    if comparison:
        return Message("no-rise")
    if beat and "beat" in codes and beat.origin != "design":
        if not today.nameplate.rated_hz and beat.family.repeats >= 2:
            return Message("only-impacts", hz=beat.family.hz)
        if today.nameplate.rated_hz and beat.origin != "hum":
            return Message("unexplained-beat", hz=beat.family.hz)
    if "irregular-impacts" in codes:
        return Message("only-irregular-impacts")
    if today.engine:
        return Message("no-engine-noise")
    return reason or Message("no-line-found", parts=_cleared_parts(today))


def _cleared_parts(today: Survey) -> tuple[str, ...]:
    """The parts whose lines were sought at the right frequencies."""
    if not today.nameplate.rated_hz:
        return ()
    absent = {line.name for line in today.lines if line.present is False}
    parts = [part for part, names in _PARTS.items() if names <= absent]
    if today.envelopes and "bearing" not in parts:
        parts.insert(0, "bearing")  # it was searched without its geometry
    return tuple(parts)


def _accuses(findings: Sequence[Finding]) -> bool:
    return any(finding.severity != "note" for finding in findings)
