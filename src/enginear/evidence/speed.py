"""The shaft's true speed: near the nameplate's, or with no nameplate where its harmonics leave no doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enginear.arrays import Flags, Floats, Integers
from enginear.evidence.envelope import Envelope
from enginear.evidence.families import Family
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.spectrum import Spectrum, multiple_of

_ORDERS = np.arange(1, 13)
_FULL_VOTE_DB = 25.0  # so that one loud tone cannot outvote a series
# For each order from 2 up, which orders are its multiples.
_MULTIPLES = _ORDERS % _ORDERS[1:, None] == 0
_ONE_SOURCE_DISCOUNT = 0.75
_LONE_TONE_SHARE = 0.045  # one tone this close to the rated speed is enough
_FAMILIES_TRIED = 3
_LEAST_SIDEBANDS = 4
_DOMINANT_DB = 6.0
_UNKNOWN_RANGE_HZ = (8.0, 62.0)  # of motors on the mains; a faster series is as likely a fan's or a bearing's
_LEAST_TONES, _LEAST_ORDERS = 3, 4  # that make a series clear
_LEAST_EXPLAINED = 0.15  # of the tones in its range; the rest may be hum, a belt or another shaft


@dataclass(frozen=True)
class Speed:
    hz: float
    confirmed: bool  # by the sound; otherwise it is the nameplate's


def refine_speed(
    spectrum: Spectrum,
    envelopes: Sequence[Envelope],
    families: Sequence[Family],
    nameplate: Nameplate,
    range_hz: tuple[float, float] | None,
) -> float | None:
    """The speed in this range that the sound confirms, or None."""
    # In a wide range, a guess from a line or two is often an octave out.
    if range_hz is None or range_hz[1] > 1.5 * range_hz[0]:
        return _by_clear_series(spectrum, envelopes, nameplate, *range_hz or _UNKNOWN_RANGE_HZ)
    heard_hz = _by_design(spectrum, nameplate, *range_hz) or _by_harmonics(
        spectrum, envelopes, nameplate, *range_hz
    )
    # Sidebands always come from the shaft, while a harmonic series may come from a drive. But a series is
    # more precise.
    spacing_hz = _by_sidebands(families, nameplate, *range_hz)
    if spacing_hz and not (
        heard_hz and abs(heard_hz - spacing_hz) < 0.004 * spacing_hz + spectrum.bin_hz / 8
    ):
        heard_hz = spacing_hz
    return heard_hz


def _is_hum(hz: float, nameplate: Nameplate, *, bin_hz: float) -> bool:
    return any(multiple_of(hz, hum_hz, bin_hz=bin_hz) for hum_hz in nameplate.hums_hz)


def _by_design(spectrum: Spectrum, nameplate: Nameplate, low_hz: float, high_hz: float) -> float | None:
    """The speed from a mesh or blade tone. The tone has a strong harmonic, which its sidebands lack."""
    for order in nameplate.design_orders.values():
        tones = [
            (peak.level_db + second.level_db, second.hz / (2 * order))
            for peak in spectrum.peaks
            if low_hz <= peak.hz / order <= high_hz
            and (second := spectrum.near(2 * peak.hz)).prominence_db >= spectrum.clear_db()
            and multiple_of(second.hz, peak.hz, bin_hz=2 * spectrum.bin_hz) == 2
            and not (peak.hz < 400 and _is_hum(peak.hz, nameplate, bin_hz=spectrum.bin_hz))
        ]
        tones.sort(reverse=True)
        if tones and (len(tones) == 1 or tones[0][0] > tones[1][0] + _DOMINANT_DB):
            return tones[0][1]
    return None


def _by_sidebands(
    families: Sequence[Family], nameplate: Nameplate, low_hz: float, high_hz: float
) -> float | None:
    """A defect that turns through the load has sidebands a shaft speed apart."""
    for family in families[:_FAMILIES_TRIED]:
        if (
            family.hz < 2 * high_hz
            or not family.repeats
            or _is_hum(family.hz, nameplate, bin_hz=family.bin_hz)
        ):
            continue
        sides = family.best_sidebands(low_hz, high_hz)
        if sides and sides.n_pairs >= 2 and sides.n_lines >= _LEAST_SIDEBANDS:
            # The neighbours of a harmonic are no sidebands, and may be a drive's.
            order = family.hz / sides.spacing_hz
            if abs(order - round(order)) > 0.01 * order:
                return sides.spacing_hz
    return None


class _Peaks:
    """The lines that may be a shaft's harmonics, in the sound and in its envelopes."""

    def __init__(
        self,
        spectrum: Spectrum,
        envelopes: Sequence[Envelope],
        nameplate: Nameplate,
        high_hz: float,
        blur: int = 1,
    ) -> None:
        rows = [
            (peak.hz, min(peak.prominence_db, _FULL_VOTE_DB), source is spectrum)
            for source in (spectrum, *(envelope.spectrum for envelope in envelopes))
            for peak in source.peaks
            if peak.hz < (_ORDERS[-1] + 0.5) * high_hz
            and not _is_hum(peak.hz, nameplate, bin_hz=source.bin_hz)
        ]
        self._hz, self._votes, self._is_tone = np.array(rows).reshape(-1, 3).T
        self._bin_hz = blur * spectrum.bin_hz

    def speeds_hz(self, low_hz: float, high_hz: float) -> Floats:
        """The speeds that have some peak as a harmonic."""
        speeds_hz = (self._hz[:, None] / _ORDERS).ravel()
        return np.asarray(speeds_hz[(speeds_hz >= low_hz) & (speeds_hz <= high_hz)])

    def votes(self, speeds_hz: Floats) -> Floats:
        """Has shape (speeds, 2, orders). A harmonic votes once for all the envelopes, and once as a tone."""
        rows, columns, orders, nearness = self._fits(speeds_hz)
        votes = np.zeros((len(speeds_hz), 2, len(_ORDERS)))
        places = rows, self._is_tone[columns].astype(int), orders - 1
        np.maximum.at(votes, places, self._votes[columns] * nearness)
        return votes

    def refined_hz(self, speed_hz: float) -> float:
        _, columns, orders, _ = self._fits(np.array([speed_hz]))
        return float(np.average(self._hz[columns] / orders, weights=self._votes[columns] * orders))

    def explained(self, speed_hz: float) -> float:
        """The share of the tones, up to its last harmonic, that are its harmonics."""
        tones = self._votes * self._is_tone * (self._hz < (_ORDERS[-1] + 0.5) * speed_hz)
        return float(tones[self._fits(np.array([speed_hz]))[1]].sum() / tones.sum())

    def _fits(self, speeds_hz: Floats) -> tuple[Integers, Integers, Integers, Floats]:
        """For each pair that fits: the speed's index, the peak's, its order, and from 0 to 1 how well."""
        orders = np.round(self._hz / speeds_hz[:, None])
        miss = np.abs(self._hz - orders * speeds_hz[:, None]) / (0.4 * self._bin_hz + 0.002 * self._hz)
        fits = (miss < 1) & (orders >= 1) & (orders <= _ORDERS[-1])
        rows, columns = np.nonzero(fits)
        return rows, columns, orders[fits].astype(int), 1 - miss[fits] ** 2


def _by_harmonics(
    spectrum: Spectrum, envelopes: Sequence[Envelope], nameplate: Nameplate, low_hz: float, high_hz: float
) -> float | None:
    """The speed whose harmonics account for the most lines."""
    peaks = _Peaks(spectrum, envelopes, nameplate, high_hz)
    speeds_hz = peaks.speeds_hz(low_hz, high_hz)
    votes = peaks.votes(speeds_hz)
    is_near = np.abs(speeds_hz / (nameplate.rated_hz or np.inf) - 1) <= _LONE_TONE_SHARE
    scores = _scores(votes) * _is_a_series(votes > 0, is_near)
    return peaks.refined_hz(speeds_hz[scores.argmax()]) if (scores > 0).any() else None


def _by_clear_series(
    spectrum: Spectrum, envelopes: Sequence[Envelope], nameplate: Nameplate, low_hz: float, high_hz: float
) -> float | None:
    """The speed from harmonics, if it is unambiguous. A slower series that contains this one has priority."""
    # A given speed has a wide range only in a sweep, whose lines stay a little blurred.
    peaks = _Peaks(spectrum, envelopes, nameplate, high_hz, blur=3 if nameplate.rated_hz else 1)
    speeds_hz = peaks.speeds_hz(low_hz, high_hz)
    votes = peaks.votes(speeds_hz)
    scores = _scores(votes) * _is_clear(votes > 0)
    if not (scores > 0).any():
        return None
    hz = peaks.refined_hz(speeds_hz[scores.argmax()])
    for divisor in (4, 3, 2):
        heard = peaks.votes(np.array([hz / divisor]))[0] > 0
        n_between = (heard.any(axis=0) & (np.gcd(_ORDERS, divisor) == 1)).sum()
        if heard[1, 0] or (heard[0, 0] and n_between >= _LEAST_TONES):
            if divisor == 4:
                return None  # so dense a comb is a bearing's cage, or an engine
            hz /= divisor
            break
    is_likely = nameplate.rated_hz or peaks.explained(hz) >= _LEAST_EXPLAINED
    return hz if hz >= low_hz and is_likely else None


def _scores(votes: Floats) -> Floats:
    """Low orders are harder to hit by chance, and count for more.

    Multiples of one order count for less: they may all be a drive's, or a bearing's that lies near it.
    """
    weighted = votes.sum(axis=1) / np.sqrt(_ORDERS)
    return np.asarray(weighted.sum(axis=1) - _ONE_SOURCE_DISCOUNT * (weighted @ _MULTIPLES.T).max(axis=1))


def _is_a_series(heard: Flags, is_near: Flags) -> Flags:
    """`heard` has shape (speeds, 2, orders): in the envelopes, and in the sound."""
    is_heard = np.asarray(heard.any(axis=1))
    has_first = heard[:, 1, 0] & (is_near | is_heard[:, 1:4].any(axis=1) | heard[:, 0, 0])
    # Among many tones, a few fit any speed.
    is_many = (is_heard[:, :6].sum(axis=1) >= 3) | (is_heard.sum(axis=1) >= 5)
    return np.asarray(has_first | (is_many & _has_strays(is_heard)))


def _is_clear(heard: Flags) -> Flags:
    """Whether the first harmonic and others are tones of the sound itself, which a bearing's seldom are."""
    is_heard = np.asarray(heard.any(axis=1))
    is_many = (heard[:, 1].sum(axis=1) >= _LEAST_TONES) & (is_heard.sum(axis=1) >= _LEAST_ORDERS)
    return np.asarray(heard[:, 1, 0] & is_many & _has_strays(is_heard))


def _has_strays(is_heard: Flags) -> Flags:
    """Even harmonics alone would also fit twice the speed, and every third one could be from a bearing."""
    n_strays = is_heard.astype(int) @ ~_MULTIPLES.T
    return np.asarray((n_strays[:, 0] >= 1) & (n_strays[:, 1:].min(axis=1) >= 2))
