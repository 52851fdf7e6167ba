"""What has changed since a healthy recording, whatever the gain and at a slightly different speed."""

from dataclasses import dataclass, replace

import numpy as np

from enginear.evidence.bearing_lines import beat_hz, sought_hz
from enginear.evidence.families import Family
from enginear.evidence.lines import Line
from enginear.evidence.spectrum import Peak
from enginear.evidence.survey import Survey

_SHARED_TONES = 5  # enough for their median to ignore the few that a fault has raised
_DRIFT_SHARE = 0.03
_NEW_TONE_DB = 12.0
_LOWEST_TONE_HZ = 10.0  # below this are wind and handling
_OCTAVES_HZ = tuple(125 * 2**octave for octave in range(7))


@dataclass(frozen=True, eq=False)
class Comparison:
    baseline: Survey
    offset_db: float  # add this to the baseline's spectrum to bring it to today's gain
    lines: tuple[Line, ...]  # today's, with their changes
    harmonics: tuple[Line, ...]
    new_tones: tuple[tuple[Peak, float], ...]  # with their rise in dB, greatest first
    noise_change_db: dict[int, float]  # by the octave's lower edge in hertz

    def beat_change_db(self, family: Family, today: Survey) -> float | None:
        """How much deeper these impacts are than anything in the baseline at about their frequency."""
        if (envelope := self.baseline.envelope_like(family.envelope)) is None:
            return None
        hz = family.hz / (speed_ratio(today, self.baseline) or 1.0)
        return family.peak.level_db - envelope.spectrum.highest(hz, within_hz=_DRIFT_SHARE * hz).level_db


def compare(today: Survey, baseline: Survey) -> Comparison:
    offset_db = _offset_db(today, baseline)
    top_hz = 0.9 * min(today.spectrum.top_hz, baseline.spectrum.top_hz)
    is_same_shaft = not today.is_speed_guessed or speed_ratio(today, baseline)
    lines, harmonics = (
        tuple(_changed(line, baseline, offset_db) if is_same_shaft else line for line in each)
        for each in (today.lines, today.harmonics)
    )
    return Comparison(
        baseline,
        offset_db,
        lines,
        harmonics,
        new_tones=_new_tones(today, baseline, offset_db, top_hz),
        noise_change_db={
            low_hz: _floor_change_db(today, baseline, low_hz, min(2 * low_hz, top_hz)) - offset_db
            for low_hz in _OCTAVES_HZ
            if 1.5 * low_hz < top_hz
        },
    )


def speed_ratio(today: Survey, baseline: Survey) -> float | None:
    if today.engine and baseline.engine and today.engine.firing_hz and baseline.engine.firing_hz:
        return today.engine.firing_hz / baseline.engine.firing_hz
    if today.speed and baseline.speed and today.speed.confirmed and baseline.speed.confirmed:
        ratio = today.speed.hz / baseline.speed.hz
        # Two guessed speeds that differ may belong to two different shafts.
        return None if today.is_speed_guessed and abs(ratio - 1) > _DRIFT_SHARE else ratio
    return None


def _offset_db(today: Survey, baseline: Survey) -> float:
    """The gain difference, from shared tones.

    Without those it uses the noise floor, which may be the room's.
    """
    ratio = speed_ratio(today, baseline) or 1.0
    changes_db = []
    for before in sorted(baseline.spectrum.peaks, key=lambda peak: -peak.prominence_db)[:100]:
        # A mechanical tone follows the speed; an electrical one stays where it is.
        for hz in (before.hz * ratio, before.hz):
            now = today.spectrum.highest(hz, within_hz=today.spectrum.bin_hz + 0.001 * hz)
            if hz < today.spectrum.top_hz and now.prominence_db >= today.spectrum.clear_db():
                changes_db.append(now.level_db - before.level_db)
                break
    if len(changes_db) >= _SHARED_TONES:
        return float(np.median(changes_db))
    top_hz = 0.8 * min(today.spectrum.top_hz, baseline.spectrum.top_hz, 8000)
    return _floor_change_db(today, baseline, top_hz / 64, top_hz)


def _floor_change_db(today: Survey, baseline: Survey, low_hz: float, high_hz: float) -> float:
    hz = np.geomspace(low_hz, high_hz, 64)
    return float(np.median(today.spectrum.density_db(hz) - baseline.spectrum.density_db(hz)))


def _changed(line: Line, baseline: Survey, offset_db: float) -> Line:
    """Add the change to a line. Each recording is measured at its own speed.

    If the baseline has only noise there, the change is a lower bound.
    """
    before = next((each for each in baseline.lines + baseline.harmonics if each.name == line.name), None)
    if before is None:
        return line  # its speed was neither given nor heard
    if line.envelope:
        offset_db = 0.0  # an envelope's lines are already relative
        envelope = baseline.envelope_like(line.envelope)
        if envelope is None or baseline.speed is None:
            return line
        hz = beat_hz(line.name, before.expected_hz)
        peak = envelope.spectrum.highest(hz, within_hz=sought_hz(hz, baseline.speed))
        before = replace(before, peak=peak, present=bool(before.present))
    if line.present is None or before.present is None or not (line.peak and before.peak):
        return line
    is_only_noise = not (line.present or line.faint or before.present)
    change_db = None if is_only_noise else line.peak.level_db - before.peak.level_db - offset_db
    return replace(line, change_db=change_db, in_baseline=before.present)


def _new_tones(
    today: Survey, baseline: Survey, offset_db: float, top_hz: float
) -> tuple[tuple[Peak, float], ...]:
    ratio = speed_ratio(today, baseline) or 1.0
    risen = []
    for peak in today.spectrum.tones:
        if _LOWEST_TONE_HZ < peak.hz < top_hz and peak.prominence_db >= _NEW_TONE_DB:
            before_db = max(
                spectrum.highest(hz, within_hz=_DRIFT_SHARE * hz).level_db
                for spectrum in (baseline.spectrum, baseline.recorded_spectrum)
                for hz in (peak.hz, peak.hz / ratio)
            )
            if (rise_db := peak.level_db - before_db - offset_db) >= _NEW_TONE_DB:
                risen.append((peak, rise_db))
    return tuple(sorted(risen, key=lambda tone: -tone[1]))
