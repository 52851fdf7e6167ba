"""Every measurement of one recording, before anything is concluded from them."""

from dataclasses import dataclass, replace

from enginear.arrays import keep_scratch_memory
from enginear.evidence.bearing_lines import bearing_lines
from enginear.evidence.cycle import Cycle
from enginear.evidence.electrical_lines import electrical_lines
from enginear.evidence.engine import EngineSound, measure_engine
from enginear.evidence.envelope import Envelope, envelope_spectra
from enginear.evidence.excerpt import Excerpt
from enginear.evidence.families import find_families
from enginear.evidence.impacts import Impacts, trace_impacts
from enginear.evidence.lines import Line, shaft_line
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.order_lines import order_lines
from enginear.evidence.spectrum import Peak, Spectrum, averaged_spectrum, multiple_of
from enginear.evidence.speed import Speed, refine_speed
from enginear.features.drift import Drift, follow_speed
from enginear.messages import Message

_TOP_HZ = 16_000.0
_SEGMENT_S, _SEGMENT_TURNS = 4.0, 40
_SHORT_SEGMENT_S = 2.0  # rolling elements slip and an idle wanders, so longer segments gain nothing
_HIGHER_ORDERS = range(3, 9)
_TONES = 6


@dataclass(frozen=True, eq=False)
class Survey:
    excerpt: Excerpt
    nameplate: Nameplate
    drift: Drift | None
    spectrum: Spectrum  # with any drift taken out, like the envelopes
    recorded_spectrum: Spectrum  # with the drift left in, so that hum stays sharp
    envelopes: tuple[Envelope, ...]
    speed: Speed | None
    lines: tuple[Line, ...]
    harmonics: tuple[Line, ...]  # 3x and up
    impacts: tuple[Impacts, ...]  # the strongest first
    engine: EngineSound | None  # if the nameplate is an engine's

    @property
    def cycle(self) -> Cycle | None:
        return self.engine.cycle if self.engine else None

    @property
    def is_a_sweep(self) -> bool:
        return bool(self.drift and self.drift.is_a_sweep)

    @property
    def speed_varies(self) -> bool:
        """Whether the speed was lost: following a sweep did not reveal the shaft or the firing."""
        is_heard = (self.speed and self.speed.confirmed) or (self.engine and self.engine.firing_hz)
        return self.is_a_sweep and not is_heard

    @property
    def is_speed_guessed(self) -> bool:
        """Whether the speed is from harmonics alone, which may be another shaft's or a belt's."""
        return bool(self.speed and not (self.nameplate.rated_hz or self.engine))

    @property
    def beat(self) -> Impacts | None:
        """The deepest regular knock, tick or flutter."""
        repeating = (each for each in self.impacts if each.family.repeats)
        return max(repeating, key=lambda each: each.family.whole_depth, default=None)

    @property
    def suspect(self) -> Impacts | None:
        """The impacts that are most like those of a damaged bearing, however faint."""
        like = (each for each in self.impacts if each.origin == "bearing" and each.family.repeats)
        return max(like, key=lambda each: (each.is_plain, each.is_marked), default=None)

    @property
    def tones(self) -> list[Peak]:
        """The loudest few."""
        return sorted(self.spectrum.tones, key=lambda tone: -tone.level_db)[:_TONES]

    def envelope_like(self, other: Envelope) -> Envelope | None:
        """The envelope of this band, though another sample rate may have cut its top elsewhere."""
        kind = other.band_hz[0], other.is_whitened
        return next((each for each in self.envelopes if (each.band_hz[0], each.is_whitened) == kind), None)

    def source_of(self, hz: float) -> str | None:
        """What is known to make this frequency."""
        speed, bin_hz = self.speed, self.spectrum.bin_hz
        for line in self.lines:
            if line.present and line.peak and multiple_of(hz, line.peak.hz, bin_hz=bin_hz) == 1:
                return line.name
        # At high orders, every frequency is close to some multiple.
        if speed and speed.confirmed and 0 < (order := multiple_of(hz, speed.hz, bin_hz=bin_hz)) <= 40:
            return f"{order}x"
        firing_hz = self.engine and self.engine.firing_hz
        if firing_hz and 0 < (order := multiple_of(hz, firing_hz, bin_hz=bin_hz)) <= 20:
            return "firing" if order == 1 else Message("firing-multiple", order=order)
        if any(0 < multiple_of(hz, hum_hz, bin_hz=bin_hz) <= 12 for hum_hz in self.nameplate.hums_hz):
            return "electrical hum"
        return None


def survey(excerpt: Excerpt, nameplate: Nameplate) -> Survey:
    keep_scratch_memory()
    samples, drift = follow_speed(excerpt.samples, excerpt.rate_hz)
    steady = replace(excerpt, samples=samples) if drift else excerpt
    sweep = drift if drift and drift.is_a_sweep else None

    def spectrum_of(sound: Excerpt) -> Spectrum:
        segment_s = _segment_s(_SHORT_SEGMENT_S if nameplate.engine else _SEGMENT_S, excerpt, nameplate)
        return averaged_spectrum(sound.samples, sound.rate_hz, segment_s=segment_s, top_hz=_TOP_HZ)

    spectrum = spectrum_of(steady)
    recorded = spectrum if steady is excerpt else spectrum_of(excerpt)
    least_s = _SHORT_SEGMENT_S if nameplate.rated_hz or nameplate.engine else _SEGMENT_S
    envelopes = envelope_spectra(steady, segment_s=_segment_s(least_s, excerpt, nameplate))
    # An engine has impacts at so many rates that a bearing is sought only if it is given.
    families = () if nameplate.engine else find_families(envelopes)

    range_hz, engine = nameplate.speed_range_hz, None
    if range_hz and sweep:  # the speed that was given may be any that it passed through
        range_hz = range_hz[0] / sweep.ratios.max(), range_hz[1] / sweep.ratios.min()
    if nameplate.engine:
        engine = measure_engine(excerpt, steady, spectrum, envelopes, nameplate, range_hz)
    heard_hz = (
        engine.crankshaft_hz if engine else refine_speed(spectrum, envelopes, families, nameplate, range_hz)
    )
    speed = Speed(hz, confirmed=bool(heard_hz)) if (hz := heard_hz or nameplate.rated_hz) else None
    varies = bool(sweep and not heard_hz)
    impacts = trace_impacts(families, spectrum, None if varies else speed, nameplate)

    lines, harmonics = [], []
    if speed:
        lines += [shaft_line(order, spectrum, envelopes, speed, nameplate) for order in (1, 2)]
        harmonics += [shaft_line(order, spectrum, envelopes, speed, nameplate) for order in _HIGHER_ORDERS]
    if nameplate.supply_hz:
        electrical = electrical_lines(excerpt, recorded, speed, nameplate.supply_hz, nameplate.likely_poles)
        lines += map(_unsteady, electrical) if sweep else electrical  # a drive's output sweeps too
    if speed:
        lines += bearing_lines(spectrum, envelopes, impacts, speed, nameplate)
        lines += order_lines(spectrum, speed, nameplate)
    if varies:
        lines, harmonics = list(map(_unsteady, lines)), list(map(_unsteady, harmonics))
    if any(each.origin == "bearing" and each.is_marked for each in impacts):
        lines = list(map(_unless_a_bearings_comb, lines))
    return Survey(
        excerpt,
        nameplate,
        drift,
        spectrum,
        recorded,
        envelopes,
        speed,
        tuple(lines),
        tuple(harmonics),
        impacts,
        engine,
    )


def _segment_s(least_s: float, excerpt: Excerpt, nameplate: Nameplate) -> float:
    """A segment long enough to resolve a slow shaft's lines. At least three must fit in the sound."""
    cycles_s = _SEGMENT_TURNS / nameplate.rated_hz if nameplate.rated_hz else 0.0
    return min(max(least_s, cycles_s), excerpt.duration_s / 2)


def _unsteady(line: Line) -> Line:
    return Line(line.name, line.expected_hz, None, reason=Message("speed-unsteady"))


def _unless_a_bearings_comb(line: Line) -> Line:
    if line.name == "pole-pass" and line.present:
        return replace(line, present=None, reason=Message("sidebands-of-bearing"))
    return line
