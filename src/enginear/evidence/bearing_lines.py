"""Measure a known bearing's lines, and separate them from other peaks in the envelope spectrum."""

from collections.abc import Sequence
from dataclasses import replace

from enginear.evidence.envelope import Envelope
from enginear.evidence.families import Family, families_at
from enginear.evidence.impacts import Impacts, hum_under, is_echo, locked_order, trace
from enginear.evidence.lines import UNCONFIRMED_SHARE, Line, out_of_reach
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.spectrum import Spectrum
from enginear.evidence.speed import Speed
from enginear.messages import Message

_SLIP_SHARE = 0.02


def beat_hz(name: str, expected_hz: float) -> float:
    """The frequency at which a line appears. A damaged ball strikes both races in each of its turns."""
    return 2 * expected_hz if name == "BSF" else expected_hz


def sought_hz(hz: float, speed: Speed) -> float:
    """How far a bearing line may lie from its expected frequency."""
    return (_SLIP_SHARE if speed.confirmed else UNCONFIRMED_SHARE) * hz


def bearing_lines(
    sound: Spectrum,
    envelopes: Sequence[Envelope],
    impacts: Sequence[Impacts],
    speed: Speed,
    nameplate: Nameplate,
) -> list[Line]:
    lines = []
    for name, order in (nameplate.bearing.orders if nameplate.bearing else {}).items():
        unheard, families = _search(name, order * speed.hz, envelopes, speed)
        tries = [
            _judged(unheard, trace(family, sound, speed, nameplate), speed, nameplate) for family in families
        ]
        tries = [_unless_an_echo(line, impacts) for line in tries]
        lines.append(
            max(tries, key=lambda line: (line.present is True, line.present is None), default=unheard)
        )
    return lines


def _search(
    name: str, expected_hz: float, envelopes: Sequence[Envelope], speed: Speed
) -> tuple[Line, tuple[Family, ...]]:
    """The line as it would be if absent, and the harmonic families that are found near it."""
    hz = beat_hz(name, expected_hz)
    reasons = [out_of_reach(hz, envelope.spectrum) for envelope in envelopes]
    reaching = [envelope for envelope, reason in zip(envelopes, reasons, strict=True) if not reason]
    if not reaching:
        return Line(name, expected_hz, None, reason=reasons[0] if reasons else Message("no-carrier")), ()
    peaks = [envelope.spectrum.highest(hz, within_hz=sought_hz(hz, speed)) for envelope in reaching]
    # A clear peak without a family is the skirt of a line outside the search range.
    peak, envelope = max(
        zip(peaks, reaching, strict=True),
        key=lambda pair: (pair[0].prominence_db < pair[1].spectrum.clear_db(), pair[0].prominence_db),
    )
    near_hz = [
        peak.hz
        for each in reaching
        for peak in each.spectrum.peaks
        if abs(peak.hz - hz) <= sought_hz(hz, speed)
    ]
    return Line(name, expected_hz, False, peak, envelope=envelope), families_at(near_hz, reaching)


def _judged(unheard: Line, impacts: Impacts, speed: Speed, nameplate: Nameplate) -> Line:
    family = impacts.family
    line = replace(unheard, peak=family.peak, envelope=family.envelope, family=family, repeats=family.repeats)
    if reason := _coincidence(line.name, impacts, speed, nameplate):
        return replace(line, present=None, reason=reason)
    if not (family.is_deep or (speed.confirmed and impacts.is_flanked and line.name == "BPFI")):
        return replace(line, faint=True, reason=Message("shallow-beat", depth=family.depth))
    if not family.repeats:
        return replace(line, faint=True, reason=Message("has-no-harmonics"))
    hz = beat_hz(line.name, line.expected_hz)
    if not speed.confirmed and abs(family.hz - hz) > _SLIP_SHARE * hz:
        return replace(line, present=None, reason=Message("beat-near", hz=family.hz))
    return replace(line, present=True)


def _coincidence(name: str, impacts: Impacts, speed: Speed, nameplate: Nameplate) -> Message | None:
    """Another source that would give a line at exactly this frequency."""
    family, spectrum = impacts.family, impacts.family.envelope.spectrum
    if speed.confirmed and (order := locked_order(family, nameplate.cycle_order * speed.hz)):
        return Message("on-shaft-harmonic", order=order * nameplate.cycle_order)
    if hum_hz := hum_under(family, nameplate):
        return Message("on-hum", hz=hum_hz)
    neighbour = spectrum.highest(family.hz, within_hz=2 * spectrum.bin_hz + 0.005 * family.hz)
    if neighbour != family.peak:
        return Message("on-skirt", hz=neighbour.hz)
    if family.root and not (name == "BSF" and round(family.hz / family.root.hz) == 2):
        return Message("on-beat-harmonic", hz=family.root.hz)
    # If the shaft's speed is not confirmed, a beat that is also a plain tone more likely comes from the shaft
    # or a fan.
    if not speed.confirmed and (impacts.is_a_tone or impacts.origin == "design"):
        return Message("beat-may-be-shaft", hz=family.hz)
    return None


def _unless_an_echo(line: Line, impacts: Sequence[Impacts]) -> Line:
    if (family := line.family) and line.present is not None:
        for other in impacts:
            is_stronger = other.family.strength > family.strength and other.is_marked
            is_own_half = line.name == "BSF" and round(family.hz / other.family.hz, 1) == 2
            is_another = abs(other.family.hz - family.hz) > family.bin_hz and not is_own_half
            if is_stronger and is_another and is_echo(family, other):
                return replace(line, present=None, faint=False, reason=Message("on-comb", hz=other.family.hz))
    return line
