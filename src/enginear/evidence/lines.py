"""A line whose frequency follows from the nameplate, and the shaft's own lines."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from enginear.evidence.envelope import Envelope
from enginear.evidence.families import Family
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.spectrum import FIRST_BIN, Peak, Spectrum, multiple_of
from enginear.evidence.speed import Speed
from enginear.messages import Message

UNCONFIRMED_SHARE = 0.05  # the search range around a line, if the speed is only the nameplate's
RISE_DB = 6.0  # twice the amplitude

ONLY_IN_DAMAGE = ("pole-pass", "BPFO", "BPFI", "BSF", "FTF")  # healthy machines have all the others
POINTS_TO = {
    "1x": Message("unbalance"),
    "2x": Message("misalignment"),
    "2xLF": Message("supply"),
    "pole-pass": Message("rotor-bars"),
    "BPFO": Message("outer-race"),
    "BPFI": Message("inner-race"),
    "BSF": Message("ball"),
    "FTF": Message("cage"),
    "mesh": Message("gear"),
    "mesh sidebands": Message("gear"),
    "blade pass": Message("blades"),
    "blade sidebands": Message("blades"),
    "uneven firing": Message("misfire"),
}


@dataclass(frozen=True)
class Line:
    name: str
    expected_hz: float
    present: bool | None  # None where it cannot be measured
    peak: Peak | None = None  # the highest point at its frequency, even if that is only noise
    reason: Message | None = None  # why it cannot be measured, or why a peak does not count
    faint: bool = False  # a real line of the envelope, but no deeper than healthy bearings make
    envelope: Envelope | None = None  # for a line of the envelope, the band that it is measured in
    family: Family | None = None  # and if it is clear, its harmonics
    is_beat_only: bool = False  # a shaft line that the envelope has, though the spectrum has not
    repeats: int = 0  # further harmonics, or further pairs of sidebands, that confirm it
    change_db: float | None = None  # since the baseline
    in_baseline: bool | None = None

    @property
    def band_hz(self) -> tuple[float, float] | None:
        return self.envelope.band_hz if self.envelope else None

    @property
    def prominence_db(self) -> float | None:
        return self.peak.prominence_db if self.peak else None

    @property
    def has_risen(self) -> bool:
        return bool((self.present or self.faint) and self.change_db is not None and self.change_db >= RISE_DB)

    @property
    def accuses(self) -> bool:
        """Whether it points to a fault.

        Shaft harmonics and hum must have risen, and others need only be present.
        """
        return (self.has_risen and not self.faint) or bool(self.present and self.name in ONLY_IN_DAMAGE)

    @property
    def state(self) -> str:
        if self.present is None:
            return "not measurable"
        return (
            "present"
            if self.present
            else "faint"
            if self.faint
            else "beat only"
            if self.is_beat_only
            else "absent"
        )

    def as_dict(self, words: Callable[[str], str] = str) -> dict[str, object]:
        return {
            "name": self.name,
            "expected_hz": round(self.expected_hz, 3),
            "found_hz": round(self.peak.hz, 3) if self.peak and self.present else None,
            "prominence_db": round(self.peak.prominence_db, 1) if self.peak else None,
            "present": self.present,
            "state": self.state,
            "change_db": None if self.change_db is None else round(self.change_db, 1),
            "in_baseline": self.in_baseline,
            "band_hz": list(self.band_hz) if self.band_hz else None,
            "reason": self.reason and words(self.reason),
        }


def out_of_reach(hz: float, spectrum: Spectrum) -> Message | None:
    """Why a spectrum cannot show this frequency, if it cannot."""
    if hz < FIRST_BIN * spectrum.bin_hz:
        return Message("line-needs-longer", needed_s=math.ceil(2 * FIRST_BIN / hz))
    if hz > 0.95 * spectrum.top_hz:
        return Message("line-too-high")
    return None


def shaft_line(
    order: int, spectrum: Spectrum, envelopes: Sequence[Envelope], speed: Speed, nameplate: Nameplate
) -> Line:
    name, hz = f"{order}x", order * speed.hz
    if reason := out_of_reach(hz, spectrum):
        return Line(name, hz, None, reason=reason)
    share = 0.002 if speed.confirmed else UNCONFIRMED_SHARE
    peak = spectrum.highest(hz, within_hz=spectrum.bin_hz + share * hz)
    if peak.prominence_db < spectrum.clear_db():
        beats = speed.confirmed and any(
            each.spectrum.prominences_db(np.array(hz)) >= each.spectrum.clear_db() for each in envelopes
        )
        return Line(name, hz, False, peak, is_beat_only=beats)
    for hum_hz in nameplate.hums_hz:
        # Even multiples of the supply are always present, and merge with a nearby line. Other multiples may
        # be absent, so a peak must match them exactly.
        supply_hz = nameplate.supply_hz
        is_motor_hum = supply_hz and multiple_of(round(peak.hz / hum_hz) * hum_hz, 2 * supply_hz, bin_hz=0)
        blur_hz = (3 if is_motor_hum else 1) * spectrum.bin_hz
        if multiple := multiple_of(peak.hz, hum_hz, bin_hz=blur_hz):
            return Line(name, hz, None, peak, Message("on-hum", hz=multiple * hum_hz))
    if not speed.confirmed:
        return Line(name, hz, None, peak, Message("tone-near"))
    # 1x lies in low-frequency noise, which shifts its peak.
    if multiple_of(peak.hz, speed.hz, bin_hz=(2 if order == 1 else 1.2) * spectrum.bin_hz) != order:
        return Line(name, hz, None, peak, Message("tone-covers", hz=peak.hz))
    return Line(name, hz, True, peak)
