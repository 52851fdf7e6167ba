"""The supply's hum and the sidebands of broken rotor bars, in the spectrum of the sound itself."""

import math

from enginear.evidence.excerpt import LONGEST_S, Excerpt
from enginear.evidence.lines import Line, out_of_reach
from enginear.evidence.spectrum import Peak, Spectrum, averaged_spectrum, multiple_of
from enginear.evidence.speed import Speed
from enginear.messages import Message

_SUPPLY_SHARE = 0.005
_POLE_PASS_PERIODS = 4
_SIDEBAND_ORDERS = (1, 2, 3, 4)
_FAINTEST_SIDEBAND_DB = -20.0  # relative to its harmonic: 20% modulation, since no rotor is perfectly even
_LOPSIDED_DB = 6.0


def electrical_lines(
    excerpt: Excerpt, spectrum: Spectrum, speed: Speed | None, supply_hz: float, poles: int | None
) -> list[Line]:
    """Measured before the drift is removed, because the supply does not drift with the shaft."""
    hum = _supply_line(spectrum, speed, supply_hz)
    if not (speed and poles):
        return [hum]
    lines = [hum, _pole_pass_line(excerpt, spectrum, speed, hum, poles)]
    if poles * speed.hz > (1 + _SUPPLY_SHARE) * hum.expected_hz:
        reason = Message("supply-too-slow", supply_hz=supply_hz)
        return [Line(line.name, line.expected_hz, None, reason=reason) for line in lines]
    return lines


def _supply_line(spectrum: Spectrum, speed: Speed | None, supply_hz: float) -> Line:
    hz = 2 * supply_hz
    if reason := out_of_reach(hz, spectrum):
        return Line("2xLF", hz, None, reason=reason)
    peak = spectrum.highest(hz, within_hz=_SUPPLY_SHARE * hz)
    if peak.prominence_db < spectrum.clear_db():
        return Line("2xLF", hz, False, peak)
    if speed and (order := multiple_of(peak.hz, speed.hz, bin_hz=3 * spectrum.bin_hz)):
        return Line("2xLF", hz, None, peak, Message("on-shaft-harmonic", order=order))
    return Line("2xLF", hz, True, peak)


def _pole_pass_line(excerpt: Excerpt, spectrum: Spectrum, speed: Speed, hum: Line, poles: int) -> Line:
    """Sidebands on both sides of a shaft harmonic. One side is no evidence: 2xLF itself falls there."""
    hum_hz = hum.peak.hz if hum.present and hum.peak else hum.expected_hz
    hz = max(0.0, hum_hz - poles * speed.hz)
    if not speed.confirmed:
        return Line("pole-pass", hz, None, reason=Message("slip-unknown"))
    if hz * LONGEST_S < _POLE_PASS_PERIODS:
        return Line("pole-pass", hz, None, reason=Message("hardly-slips"))
    if hz * excerpt.duration_s < _POLE_PASS_PERIODS:
        reason = Message("line-needs-longer", needed_s=math.ceil(_POLE_PASS_PERIODS / hz))
        return Line("pole-pass", hz, None, reason=reason)
    if multiple_of(2 * hz, speed.hz, bin_hz=4 * spectrum.bin_hz):
        return Line("pole-pass", hz, None, reason=Message("sidebands-overlap"))
    if hz < 6 * spectrum.bin_hz:
        spectrum = averaged_spectrum(excerpt.samples, excerpt.rate_hz, segment_s=6 / hz, top_hz=6 * speed.hz)

    pairs = [
        pair for order in _SIDEBAND_ORDERS if (pair := _sideband_pair(spectrum, order * speed.hz, hz, speed))
    ]
    if not pairs:
        return Line("pole-pass", hz, None, reason=Message("no-clear-harmonic"))
    true = [weaker for weaker, is_true in pairs if is_true]
    best = max(true or [weaker for weaker, _ in pairs], key=lambda side: side.prominence_db)
    # Broken bars modulate the torque, and so every harmonic. A pair around only one of several is a
    # coincidence.
    is_present = len(true) > sum(is_true is False for _, is_true in pairs)
    return Line("pole-pass", hz, is_present, best, repeats=max(0, len(true) - 1))


def _sideband_pair(
    spectrum: Spectrum, centre_hz: float, hz: float, speed: Speed
) -> tuple[Peak, bool | None] | None:
    """The weaker sideband of a clear harmonic, and whether the pair is its modulation. None in noise."""
    clear_db = spectrum.clear_db(1e-3)  # both sidebands must pass at once
    if out_of_reach(centre_hz - hz, spectrum) or out_of_reach(centre_hz + hz, spectrum):
        return None
    centre = spectrum.highest(centre_hz, within_hz=spectrum.bin_hz)
    if centre.prominence_db < clear_db:
        return None
    lower, upper = sides = [spectrum.highest(centre_hz + side * hz, within_hz=0.1 * hz) for side in (-1, 1)]
    weaker = min(sides, key=lambda side: side.level_db)
    if weaker.level_db < centre.level_db + _FAINTEST_SIDEBAND_DB:
        return weaker, False
    if weaker.prominence_db < clear_db:
        return weaker, None
    # Hum that the shaft modulates falls only on the upper sideband, so that one may be much stronger.
    is_even = lower.level_db < upper.level_db + _LOPSIDED_DB and (
        abs(lower.hz + upper.hz - 2 * centre.hz) <= spectrum.bin_hz
    )
    # A wandering speed gives a harmonic wide skirts, but no dip between it and them.
    is_apart = all(
        spectrum.lowest_db(centre_hz, side.hz) < weaker.level_db - 6
        and spectrum.highest(side.hz, within_hz=0.3 * hz) == side
        for side in sides
    )
    # A damaged bearing fills the spectrum with lines, and among so many, some pair always fits.
    n_rivals = sum(
        all(abs(abs(peak.hz - centre.hz) - n * hz) > 0.1 * hz + spectrum.bin_hz for n in range(4))
        for peak in spectrum.peaks
        if abs(peak.hz - centre.hz) < speed.hz / 2 and peak.level_db > weaker.level_db - 3
    )
    return weaker, is_even and is_apart and n_rivals < 2
