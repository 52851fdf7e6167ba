"""The picture of what a verdict says has changed, beside a healthy recording."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from enginear.arrays import Floats
from enginear.diagnosis.verdict import Difference
from enginear.evidence.excerpt import Excerpt
from enginear.evidence.spectrum import Spectrum, averaged_spectrum
from enginear.messages import Message, in_app_words
from enginear.service.fleet.verdicts.pictures import N_POINTS, Marker, Picture, listed, thinned

_LOWEST_HZ = 20.0
_SEGMENT_S = 0.5
_CONTEXT = 6  # a spectrum is shown from its band divided by this, to its band times this
_N_BANDS = 90  # of a smoothed spectrum
_ONE_WAY = 0.7  # the share of a band's change in one direction that makes it "louder" or "quieter"
_LEVELS_S = 1.5  # long enough for a slow knock, and short enough to tell fast ones apart
_LEAST_WIDTH_HZ = 100.0  # a narrower band cannot follow a knock
_SLOWEST_BEAT_HZ, _FASTEST_BEAT_HZ, _BEAT_SEGMENT_S = 2.0, 400.0, 2.0


def nearest(today: Excerpt, healthy: Sequence[Excerpt]) -> int:
    """The index of the most similar healthy recording.

    One at another speed or spot would show false changes.
    """
    hz = np.geomspace(_LOWEST_HZ, _top_hz(today, *healthy), _N_BANDS)
    now_db = _smoothed(_spectrum(today), hz)
    changes_db = [now_db - _smoothed(_spectrum(one), hz) for one in healthy]
    return int(np.argmin([np.abs(change - np.median(change)).mean() for change in changes_db]))


def picture_of(difference: Difference, today: Excerpt, healthy: Excerpt | None) -> Picture | None:
    """Draw a difference, or return None if its band is above the recording's highest frequency."""
    if difference.low_hz >= _top_hz(today):
        return None
    sounds = [today, healthy] if healthy and difference.low_hz < _top_hz(healthy) else [today]
    if difference.kind in ("knocking", "smoother"):
        return _levels(difference, sounds)
    return _rhythm(difference, sounds) if difference.kind == "rhythm" else _spectra(difference, sounds)


def _spectra(difference: Difference, sounds: Sequence[Excerpt]) -> Picture:
    low_hz, high_hz = max(difference.low_hz, _LOWEST_HZ), max(difference.high_hz, _LOWEST_HZ)
    ends_hz = max(_LOWEST_HZ, low_hz / _CONTEXT), min(_top_hz(*sounds), high_hz * _CONTEXT)
    spectra = list(map(_spectrum, sounds))
    if difference.kind == "spectrum":
        hz = np.geomspace(*ends_hz, _N_BANDS)
        curves = [_smoothed(spectrum, hz) for spectrum in spectra]
    else:
        hz = np.geomspace(*ends_hz, N_POINTS)
        curves = [thinned(spectrum, hz) for spectrum in spectra]
    # Remove the difference in gain. It is estimated from the whole spectrum, so the band hardly affects it.
    whole_hz = np.geomspace(_LOWEST_HZ, _top_hz(*sounds), _N_BANDS)
    gain_db = np.median(_smoothed(spectra[0], whole_hz) - _smoothed(spectra[-1], whole_hz))
    curves = [curves[0], *(curve + gain_db for curve in curves[1:])]

    rise_db = np.interp(np.geomspace(low_hz, high_hz, _N_BANDS), hz, curves[0] - curves[-1])
    caption = _spectrum_caption(difference, rise_db)
    curves = [curve + sounds[0].level_db for curve in curves]
    return replace(_picture(difference, caption, curves), hz=listed(hz))


def _spectrum_caption(difference: Difference, rise_db: Floats) -> Message:
    """`rise_db` is how much louder the recording is at each frequency of the band."""
    hz, band = (difference.low_hz + difference.high_hz) / 2, _band(difference)
    if difference.kind == "new-tone":
        return Message("shows-new-tone", hz=hz)
    if difference.kind == "lost-tone":
        return Message("shows-lost-tone", hz=hz)
    if abs(rise_db.mean()) <= _ONE_WAY * np.abs(rise_db).mean():
        return Message("shows-band", band=band)
    if rise_db.mean() > 0:
        return Message("shows-louder-band", band=band)
    return Message("shows-quieter-band", band=band)


def _levels(difference: Difference, sounds: Sequence[Excerpt]) -> Picture:
    span_s = min(_LEVELS_S, *(sound.duration_s for sound in sounds))
    curves = [_busiest(_level(sound, difference, step_s=span_s / N_POINTS)) for sound in sounds]
    band = _band(difference)
    is_knocking = difference.kind == "knocking"
    caption = Message("shows-knocking", band=band) if is_knocking else Message("shows-smoother", band=band)
    picture = _picture(difference, caption, curves)
    seconds = np.arange(N_POINTS) * span_s / N_POINTS
    return replace(picture, kind="level", seconds=np.round(seconds, 4).tolist())


def _level(sound: Excerpt, difference: Difference, *, step_s: float) -> Floats:
    """The band's RMS in each step, as a multiple of its median."""
    envelope = _envelope(sound, difference)
    n_steps = max(N_POINTS, int(sound.duration_s / step_s))
    starts = np.linspace(0, len(envelope), n_steps, endpoint=False).astype(int)
    power = np.add.reduceat(envelope**2, starts) / np.diff(starts, append=len(envelope)).clip(1)
    return np.asarray(np.sqrt(power / np.median(power)))


def _busiest(level: Floats) -> Floats:
    """The interval with the strongest peaks.

    It is chosen separately for each sound, to compare them fairly.
    """
    stretches = sliding_window_view(level, N_POINTS)[:: N_POINTS // 10]
    return np.asarray(stretches[np.mean(stretches**2, axis=1).argmax()])


def _rhythm(difference: Difference, sounds: Sequence[Excerpt]) -> Picture:
    low_hz, high_hz = _widened(difference)
    hz = np.linspace(_SLOWEST_BEAT_HZ, min(_FASTEST_BEAT_HZ, high_hz - low_hz), N_POINTS)
    segment_s = min(_BEAT_SEGMENT_S, *(sound.duration_s for sound in sounds))
    curves = []
    for sound in sounds:
        envelope = _envelope(sound, difference)
        beats = averaged_spectrum(
            envelope / envelope.mean(), sound.rate_hz, segment_s=segment_s, top_hz=hz[-1]
        )
        curves.append(100 * np.sqrt(2 * 10 ** (thinned(beats, hz) / 10)))
    beat_hz = float(hz[np.abs(curves[0] - (curves[1] if len(curves) > 1 else 0)).argmax()])
    marker = Marker(in_app_words(Message("per-second", hz=beat_hz)), round(beat_hz, 2))
    picture = _picture(difference, Message("shows-rhythm", band=_band(difference)), curves)
    return replace(picture, kind="envelope", hz=listed(hz), markers=[marker])


def _picture(difference: Difference, caption: Message, curves: Sequence[Floats]) -> Picture:
    now, before = listed(curves[0]), listed(curves[1]) if len(curves) > 1 else None
    band_hz = difference.low_hz, difference.high_hz
    return Picture("spectrum", band_hz, None, now, before, [], caption=in_app_words(caption))


def _band(difference: Difference) -> Message:
    return Message("shown-band", low_hz=difference.low_hz, high_hz=difference.high_hz)


def _envelope(sound: Excerpt, difference: Difference) -> Floats:
    """The amplitude of the band at each sample."""
    low_hz, high_hz = _widened(difference)
    n_fft = fft.next_fast_len(len(sound.samples) + round(sound.rate_hz))  # padding prevents wrap-around
    hz = fft.rfftfreq(n_fft, 1 / sound.rate_hz)
    band = fft.rfft(sound.samples, n_fft) * ((hz >= low_hz) & (hz <= high_hz))
    return np.asarray(np.abs(fft.ifft(band, n_fft))[: len(sound.samples)] + np.finfo(np.float32).eps)


def _widened(difference: Difference) -> tuple[float, float]:
    spare_hz = max(0.0, _LEAST_WIDTH_HZ - (difference.high_hz - difference.low_hz)) / 2
    return difference.low_hz - spare_hz, difference.high_hz + spare_hz


def _top_hz(*sounds: Excerpt) -> float:
    return 0.49 * min(sound.rate_hz for sound in sounds)


def _spectrum(sound: Excerpt) -> Spectrum:
    return averaged_spectrum(sound.samples, sound.rate_hz, segment_s=_SEGMENT_S, top_hz=sound.rate_hz / 2)


def _smoothed(spectrum: Spectrum, hz: Floats) -> Floats:
    """The mean power around each frequency, in dB."""
    half_step = np.sqrt(hz[1] / hz[0])
    edges = np.round(np.append(hz / half_step, hz[-1] * half_step) / spectrum.bin_hz).astype(int)
    starts = np.minimum(edges[:-1], len(spectrum.level_db) - 1)
    power = 10 ** (spectrum.level_db[: edges[-1] + 1] / 10)
    return np.asarray(
        10 * np.log10(np.add.reduceat(power, starts) / np.diff(starts, append=len(power)).clip(1))
    )
