"""What is measured of an engine, whether or not its speed and cylinders are given."""

from collections.abc import Sequence
from dataclasses import dataclass

from enginear.evidence.cycle import Cycle, fold_cycles
from enginear.evidence.envelope import Envelope
from enginear.evidence.excerpt import Excerpt
from enginear.evidence.firing import find_firing_hz
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.spectrum import Spectrum
from enginear.evidence.squeal import Squeal, find_squeal

_RUNNING_RPM = (450, 4500)
_SMALL_TOP_RPM = 9000  # with one or two cylinders
# For three or more cylinders, from idle. A slower beat counts as a knock, unless fewer cylinders are given.
# The top is four cylinders at 4,000 rpm. Above it lie the tones of fans and pumps at idle.
_CAR_FIRING_HZ = (17.0, 135.0)


@dataclass(frozen=True, eq=False)
class EngineSound:
    firing_hz: float | None  # None if it cannot be heard, and then there is no cycle
    cycle: Cycle | None
    squeal: Squeal | None
    crankshaft_hz: float | None  # needs the cylinders, or a rough speed


def measure_engine(
    recorded: Excerpt,
    steady: Excerpt,
    spectrum: Spectrum,
    envelopes: Sequence[Envelope],
    nameplate: Nameplate,
    range_hz: tuple[float, float] | None,
) -> EngineSound:
    """`range_hz` is where the crankshaft's speed lies, if that is known."""
    squeal, cylinders = find_squeal(recorded), nameplate.cylinders
    low_hz, high_hz = _CAR_FIRING_HZ
    if cylinders:
        low_rpm, high_rpm = _RUNNING_RPM[0], _SMALL_TOP_RPM if cylinders <= 2 else _RUNNING_RPM[1]
        order = cylinders * nameplate.cycle_order
        low_hz, high_hz = (order * hz for hz in range_hz or (low_rpm / 60, high_rpm / 60))
    if (firing_hz := find_firing_hz(spectrum, envelopes, low_hz, high_hz)) is None:
        return EngineSound(None, None, squeal, None)
    if range_hz and not cylinders:
        counts = [
            n for n in range(1, 13) if range_hz[0] <= firing_hz / (n * nameplate.cycle_order) <= range_hz[1]
        ]
        cylinders = counts[0] if len(counts) == 1 else None
    crankshaft_hz = firing_hz / (cylinders * nameplate.cycle_order) if cylinders else None
    return EngineSound(firing_hz, fold_cycles(steady, firing_hz, cylinders), squeal, crankshaft_hz)
