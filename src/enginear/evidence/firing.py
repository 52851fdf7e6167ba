"""Find an engine's firing rate from the sound alone.

Each firing makes a pressure pulse and a clatter, so the rate's harmonics are in the spectrum and in the
envelopes. Both are needed, because a phone cuts the lowest tones and a quiet engine has little clatter.
"""

from collections.abc import Sequence

import numpy as np

from enginear.arrays import Floats
from enginear.evidence.envelope import Envelope
from enginear.evidence.nameplate import MAINS_HZ
from enginear.evidence.spectrum import FIRST_BIN, Spectrum, multiple_of

_STEP = 0.001  # of the rate
_HARMONICS = np.arange(1, 6)
_WEIGHTS = _HARMONICS**-0.7  # favours low harmonics, since half the rate has the same lines as higher ones
_FULL_VOTE_DB = 35.0
_NOISE_MARGIN_DB = 4.0  # under what noise reaches at one place in a thousand
_VOTING_BANDS = 3
_LEAST_VOTES_DB = 15.0  # rooms and white noise reach about 10
_LEAST_BEAT_DB = 3.0
_MOST_FIRINGS, _LEAST_CONTRAST_DB = 8, 6.0


def find_firing_hz(
    spectrum: Spectrum, envelopes: Sequence[Envelope], low_hz: float, high_hz: float
) -> float | None:
    """The rate in this range whose harmonics stand out most, or None if none does."""
    rates_hz = np.exp(np.arange(np.log(low_hz), np.log(high_hz), _STEP))
    combs_hz = rates_hz[:, None] * _HARMONICS
    tones_db = _votes_db(spectrum, combs_hz)
    bands_db = [_votes_db(envelope.spectrum, combs_hz) for envelope in envelopes] or [0 * tones_db]
    beats_db = np.sort(bands_db, axis=0)[-_VOTING_BANDS:].mean(axis=0)
    scores = (tones_db + beats_db) @ _WEIGHTS
    best = int(scores.argmax())
    hz = float(rates_hz[best])
    # An engine may run at the frequency of the mains, but only the engine clatters.
    is_hum = beats_db[best].max() < _LEAST_BEAT_DB and any(
        multiple_of(hz, mains_hz / 2, bin_hz=spectrum.bin_hz) for mains_hz in MAINS_HZ
    )
    if scores[best] < _LEAST_VOTES_DB or is_hum:
        return None
    # One faulty cylinder adds lines at every multiple of the cycle rate. The firing's harmonics are still
    # higher.
    contrasts_db = {
        n: _contrast_db(spectrum, hz, n) for n in range(2, min(_MOST_FIRINGS, int(high_hz / hz)) + 1)
    }
    n = max(contrasts_db, key=contrasts_db.__getitem__, default=1)
    return n * hz if contrasts_db.get(n, 0) >= _LEAST_CONTRAST_DB else hz


def _contrast_db(spectrum: Spectrum, hz: float, n: int) -> float:
    """The smallest margin of the nth harmonic's first three multiples over the harmonics next to them."""
    levels_db = [[spectrum.near((n * k + side) * hz).level_db for side in (-1, 0, 1)] for k in (1, 2, 3)]
    return min(level_db - (below_db + above_db) / 2 for below_db, level_db, above_db in levels_db)


def _votes_db(spectrum: Spectrum, hz: Floats) -> Floats:
    bins = np.arange(FIRST_BIN, min(len(spectrum.level_db), int(hz.max() / spectrum.bin_hz) + 2))
    above_db = spectrum.level_db[bins] - spectrum.floor_db[bins]
    # Interpolation is quickest along rising frequencies.
    prominence_db = (
        np.interp(hz.T / spectrum.bin_hz, bins, above_db, left=0, right=0).T if len(bins) else 0 * hz
    )
    return np.asarray(np.clip(prominence_db - spectrum.support_db + _NOISE_MARGIN_DB, 0, _FULL_VOTE_DB))
