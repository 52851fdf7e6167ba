"""Envelope spectra: the rates at which the loudness of a band rises and falls.

Each impact of a damaged bearing rings a resonance of the machine. That resonance is not known, and the most
impulsive band is not always the right one, so several bands are tried. Whitened bands are tried too. They
show faint impacts under loud tones, but lose impacts that ring one sharp resonance.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from enginear.arrays import Floats
from enginear.evidence.excerpt import Excerpt
from enginear.evidence.spectrum import Peak, Spectrum, averaged_spectrum
from enginear.features.spectra import frames_of, moving_mean, taper
from enginear.messages import Message

_CARRIERS_HZ = ((500, 1500), (1000, 3000), (2000, 4000), (3000, 6000), (4000, 8000), (8000, 16_000))
_WHITENED_CARRIERS_HZ = ((500, 16_000), (2000, 8000))
_WHITENING_HZ = 8.0  # narrow enough to flatten a tone, and wide enough to leave the impacts their shape
_EMPTY_SHARE = 1e-7  # of the power: such a band holds only what a codec or resampler left behind
_TOP_HZ = 4000.0
_BLOCKS, _UNITS = 4, 32  # a block's length, of which one unit at each end is margin


@dataclass(frozen=True, eq=False)
class Envelope:
    band_hz: tuple[float, float]
    is_whitened: bool
    spectrum: Spectrum  # of the envelope over its mean, so the recording's gain drops out

    @property
    def band(self) -> Message:
        return Message("band-khz", low=self.band_hz[0] / 1000, high=self.band_hz[1] / 1000)


def depth(peak: Peak) -> float:
    """A line's modulation depth: how far it swings its band's amplitude, as a share of the mean."""
    return math.sqrt(2 * 10 ** (peak.level_db / 10))


def envelope_spectra(excerpt: Excerpt, *, segment_s: float) -> tuple[Envelope, ...]:
    blocks = _Blocks(excerpt)
    plain, bin_hz = blocks.spectra, blocks.bin_hz
    power = np.mean(np.abs(plain) ** 2, axis=0)
    whitened = plain * (1 / _smoothed_amplitude(power, n_bins=max(2, round(_WHITENING_HZ / bin_hz))))
    envelopes = []
    for whole, carriers_hz in ((plain, _CARRIERS_HZ), (whitened, _WHITENED_CARRIERS_HZ)):
        for low_hz, full_hz in carriers_hz:
            high_hz = min(full_hz, excerpt.rate_hz / 2)
            bins = slice(round(low_hz / bin_hz), round(high_hz / bin_hz))
            least_hz = min(0.35 * (full_hz - low_hz), 2 * low_hz)
            if high_hz - low_hz < least_hz or power[bins].sum() < _EMPTY_SHARE * power.sum():
                continue
            top_hz = min((high_hz - low_hz) / 2, _TOP_HZ)
            # At this rate, no beat between two of the band's tones aliases into the measured range.
            envelope, rate_hz = blocks.envelope(whole[:, bins], least_rate_hz=high_hz - low_hz + top_hz)
            envelope /= envelope.mean()
            spectrum = averaged_spectrum(envelope, rate_hz, segment_s=segment_s, top_hz=top_hz)
            envelopes.append(Envelope((low_hz, high_hz), whole is whitened, spectrum))
    return tuple(envelopes)


class _Blocks:
    """The FFTs of a few consecutive blocks, which together take a third of the time of one long FFT.

    Each block overlaps its neighbours by a margin, which is faded and later dropped.
    """

    def __init__(self, excerpt: Excerpt) -> None:
        self._n_samples = len(excerpt.samples)
        self._n_units = (
            _UNITS if excerpt.duration_s >= 4 else _UNITS // 4
        )  # or the margins would be too short
        n_kept = self._n_units - 2
        self._unit = fft.next_fast_len(math.ceil(self._n_samples / (_BLOCKS * n_kept)), real=True)
        unit, hop = self._unit, n_kept * self._unit
        padded = np.pad(excerpt.samples, (unit, _BLOCKS * hop + unit - self._n_samples))
        blocks = frames_of(padded, hop + 2 * unit, hop).copy()
        blocks[:, :unit] *= taper("hann", 2 * unit)[:unit]
        blocks[:, -unit:] *= taper("hann", 2 * unit)[unit:]
        self.spectra = fft.rfft(blocks)
        self.bin_hz = excerpt.rate_hz / blocks.shape[1]

    def envelope(self, band: Floats, *, least_rate_hz: float) -> tuple[Floats, float]:
        """Transforming a band alone shifts it to 0 Hz and lowers its rate, and keeps its envelope."""
        unit = fft.next_fast_len(math.ceil(least_rate_hz / self.bin_hz / self._n_units), real=True)
        joined = np.abs(fft.ifft(band, self._n_units * unit)[:, unit:-unit]).ravel()
        return joined[: self._n_samples * unit // self._unit], self._n_units * unit * self.bin_hz


def _smoothed_amplitude(power: Floats, *, n_bins: int) -> Floats:
    """Never so low that an empty band would be raised to the level of the rest."""
    return np.asarray(np.sqrt(moving_mean(power, n_bins | 1) + _EMPTY_SHARE * power.mean()))
