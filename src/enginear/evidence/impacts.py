"""Find the source of each family of impacts, without the bearing's geometry.

Gears, blades and cylinders act a whole number of times in each cycle. Rolling elements move at a fraction of
the shaft's speed, so only they strike at a non-integer order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from enginear.evidence.families import LEAST_DEPTH, Family, Sidebands
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.spectrum import Spectrum, multiple_of
from enginear.evidence.speed import Speed

Origin = Literal["bearing", "design", "shaft", "hum", "unknown"]

_BEARING_ORDERS = (2.4, 20.0)  # from the outer race of seven balls to the inner race of some 35 rollers
_LOCKED_SHARE = 0.004  # a line this near a whole order is the shaft's
_SLOWEST_GUESSED_HZ = 8.0  # with no speed given, a slower rhythm is more likely a machine's working cycle
_LEAST_REPEATS = 2
_LEAST_SIDEBANDS = 3
_TURNING_DB, _STILL_DB = -9.0, -14.0  # sideband levels of a rotating defect, and of a stationary one
_LEAST_INNER_ORDER = 4.0
_FASTEST_CAGE = 0.55  # of the shaft's speed; a cage makes sidebands too
_SAME_SHAFT_SHARE = 0.15  # the nameplate allows for either speed
_DRIVE_SLIP = 0.04
_PLAIN_DEPTH, _PLAIN_FLANKED_DEPTH = 0.3, 0.2  # of all harmonics together
_COARSE_BIN_HZ = 1.0  # from two seconds of sound
_LOUD_TONE_DB = -20.0  # a hundredth of the sound's power


@dataclass(frozen=True, eq=False)
class Impacts:
    family: Family
    origin: Origin
    shaft_hz: float | None = None  # if the sound confirms it
    sidebands: Sidebands | None = None  # a shaft speed apart
    is_a_tone: bool = False  # the spectrum has it as clearly as the envelope, as with blades or gears
    doubt: int = 0  # the less is known about its order, the more modulation depth it needs

    @property
    def is_flanked(self) -> bool:
        """Whether it has an inner race's sidebands.

        They must survive whitening, which beating tones do not.
        """
        return self.family.envelope.is_whitened and self.family.repeats >= 2 and self._turns_with_shaft

    @property
    def is_marked(self) -> bool:
        """Whether it is more than a healthy bearing makes: a deep series, or one with sidebands."""
        family = self.family
        if not family.outlasts_whitening:
            return False
        if self.doubt:
            return family.repeats > _LEAST_REPEATS and family.whole_depth >= (1 + self.doubt) * LEAST_DEPTH
        return family.repeats >= _LEAST_REPEATS and (
            family.is_deep or (self.is_flanked and not self.is_a_tone)
        )

    @property
    def is_plain(self) -> bool:
        """Whether it shows damage even with no baseline.

        A good sensor finds fainter series in healthy bearings.
        """
        family = self.family
        if not self.is_marked:
            return False
        if self.is_flanked:
            return family.whole_depth >= _PLAIN_FLANKED_DEPTH
        # A short series must be deeper.
        return family.whole_depth >= _PLAIN_DEPTH + LEAST_DEPTH * (family.repeats == _LEAST_REPEATS)

    @property
    def likely_part(self) -> Literal["inner-race", "outer-race"] | None:
        if self.origin != "bearing" or self.sidebands is None:
            return None
        if self._turns_with_shaft:
            return "inner-race"
        return "outer-race" if self.sidebands.level_db < _STILL_DB else None

    @property
    def _turns_with_shaft(self) -> bool:
        sides = self.sidebands
        is_fast = sides and self.family.hz > _LEAST_INNER_ORDER * sides.spacing_hz
        return bool(sides and is_fast and sides.n_lines >= _LEAST_SIDEBANDS and sides.level_db > _TURNING_DB)


def trace_impacts(
    families: Sequence[Family], sound: Spectrum, speed: Speed | None, nameplate: Nameplate
) -> tuple[Impacts, ...]:
    """The families of impacts, strongest first, without harmonics or sidebands of another family."""
    traced: list[Impacts] = []
    for family in families:
        if not any(is_echo(family, stronger) for stronger in traced) and family.root is None:
            traced.append(trace(family, sound, speed, nameplate))
    return tuple(traced)


def trace(family: Family, sound: Spectrum, speed: Speed | None, nameplate: Nameplate) -> Impacts:
    is_a_tone = _is_a_tone(family, sound)
    shaft_hz = speed.hz if speed and speed.confirmed else _heard_shaft_hz(family, sound)
    sidebands = family.sidebands(shaft_hz) if shaft_hz else None
    origin = _origin(family, shaft_hz, speed, nameplate, is_a_tone=is_a_tone)
    if speed is None or nameplate.rated_hz is None or not _is_bearing_order(family.hz / speed.hz):
        doubt = 2
    elif speed.confirmed:
        is_misheard = origin == "bearing" and family.is_deep and _has_another_shaft(family, sound, speed)
        doubt = 2 if is_misheard or _may_be_a_drive(family.hz / speed.hz) else 0
    else:
        # A short recording may lack the resolution to show the shaft. In a longer one, the nameplate may be
        # wrong.
        doubt = 1 if sound.bin_hz > _COARSE_BIN_HZ else 2
    return Impacts(family, origin, shaft_hz, sidebands, is_a_tone, doubt)


def hum_under(family: Family, nameplate: Nameplate) -> float | None:
    """The multiple of the mains or the supply that this family lies on."""
    for hum_hz in nameplate.hums_hz:
        if order := multiple_of(family.hz, hum_hz, bin_hz=family.bin_hz / 2):
            return order * hum_hz
    return None


def locked_order(family: Family, base_hz: float) -> int:
    """The multiple of the base that this family lies on, or 0."""
    order = round(family.hz / base_hz)
    return (
        order if abs(family.hz - order * base_hz) <= max(family.bin_hz / 2, _LOCKED_SHARE * family.hz) else 0
    )


def is_echo(family: Family, stronger: Impacts) -> bool:
    """Whether a family is only a harmonic or a sideband of another defect.

    One defect gives many lines: its harmonics, each with sidebands one shaft speed apart. BPFO and BPFI add
    up to a multiple of the speed, so each always coincides with one of the other's lines.
    """
    if stronger.origin not in ("bearing", "hum"):
        return False
    source_hz, sides = stronger.family.hz, stronger.sidebands
    if multiple_of(family.hz, source_hz, bin_hz=2 * family.bin_hz):
        return True
    if not (sides and sides.n_lines):
        return False
    farthest = 3 if stronger.origin == "hum" else 12
    comb_hz = np.arange(1, 4)[:, None] * source_hz + np.arange(-farthest, farthest + 1) * sides.spacing_hz
    return bool(np.abs(np.abs(comb_hz) - family.hz).min() <= family.bin_hz / 2 + 0.002 * family.hz)


def _origin(
    family: Family, shaft_hz: float | None, speed: Speed | None, nameplate: Nameplate, *, is_a_tone: bool
) -> Origin:
    is_confirmed = bool(speed and speed.confirmed)
    design_orders = [*nameplate.design_orders.values(), *[nameplate.cycle_order] * nameplate.engine]
    if speed and is_confirmed:
        if any(locked_order(family, order * speed.hz) for order in design_orders):
            return "design"
        if locked_order(family, speed.hz):
            return "shaft"
    elif (range_hz := nameplate.speed_range_hz) and any(
        range_hz[0] <= family.hz / order <= range_hz[1] for order in design_orders
    ):
        return "design"
    if hum_under(family, nameplate):
        return "hum"
    if speed and is_confirmed and nameplate.rated_hz:
        return "bearing" if _is_bearing_order(family.hz / speed.hz) else "unknown"
    if is_a_tone or nameplate.engine:
        return "unknown"
    # The rhythm that was heard may be twice the shaft's, so half orders of it prove nothing.
    if shaft_hz and not locked_order(family, shaft_hz / 2):
        return "bearing" if _is_bearing_order(family.hz / shaft_hz) else "unknown"
    is_assumed = speed and not is_confirmed and not locked_order(family, speed.hz)
    return "bearing" if speed and is_assumed and _is_bearing_order(family.hz / speed.hz) else "unknown"


def _is_a_tone(family: Family, sound: Spectrum) -> bool:
    """Impacts leave a faint tone at their rate too. That of blades or gears is a fair part of the sound."""
    tone = sound.near(family.hz)
    margin_db = -3 if tone.level_db > _LOUD_TONE_DB else 3
    return tone.prominence_db > max(sound.clear_db(), family.peak.prominence_db + margin_db)


def _is_bearing_order(order: float) -> bool:
    return _BEARING_ORDERS[0] <= order <= _BEARING_ORDERS[1]


def _may_be_a_drive(order: float) -> bool:
    """Whether it may come from a variable-speed drive, which any motor may have, even at 50 or 60 Hz.

    A drive beats at even multiples of its output frequency. Slip puts those just above the shaft's even
    orders.
    """
    return order % 2 <= _DRIVE_SLIP * order


def _has_another_shaft(family: Family, sound: Spectrum, speed: Speed) -> bool:
    """Whether the impacts' own sidebands show that the speed is not that of their shaft."""
    own_hz = _heard_shaft_hz(family, sound)
    if own_hz is None or own_hz < _FASTEST_CAGE * speed.hz:
        return False
    # Sidebands may lie one or two turns apart.
    return all(abs(own_hz / (n * speed.hz) - 1) > _SAME_SHAFT_SHARE for n in (1, 2))


def _heard_shaft_hz(family: Family, sound: Spectrum) -> float | None:
    """A slower rhythm that both modulates these impacts and is heard by itself."""
    if family.repeats < _LEAST_REPEATS:
        return None
    low_hz = max(_SLOWEST_GUESSED_HZ, family.hz / _BEARING_ORDERS[1])
    sides = family.best_sidebands(low_hz, family.hz / _BEARING_ORDERS[0])
    if sides is None or sides.n_lines < _LEAST_SIDEBANDS:
        return None
    for spectrum in (family.envelope.spectrum, sound):
        if (peak := spectrum.near(sides.spacing_hz)).prominence_db >= spectrum.clear_db():
            return peak.hz
    return None
