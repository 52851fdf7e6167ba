"""The raw distances between some sound and the segments that one condition was trained on."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from enginear.arrays import Flags, Floats, Integers
from enginear.diagnosis.cues import Cue
from enginear.features.feature_set import FeatureSet
from enginear.features.spans import SpanLayout
from enginear.features.speed import SpeedMeter
from enginear.method import METHOD

_N_NEAREST = 6  # more references would only find chance likenesses, and slowly
_TINY = np.float32(1e-9)


class RawDistances(NamedTuple):
    """Of some profiles with the references."""

    distances: Floats  # (n_profiles, n_cues)
    gaps: list[Floats]  # for each cue, (n_profiles, n_columns): the signed differences that count
    speeds: Floats  # (n_profiles,): over the closest trained speed, if it lies outside them all; else 1


class References:
    def __init__(self, features: FeatureSet, cues: Sequence[Cue], profiles: Floats, weights: Floats) -> None:
        """`profiles` has a row for each segment, and `weights` a number for each column."""
        self._features, self._cues, self._profiles, self._weights = features, cues, profiles, weights
        self._columns, self._views = features.profile_columns, {cue.view for cue in cues}

    def compare(
        self, profiles: Floats, *, among: Integers | None = None, in_orders: bool = True
    ) -> RawDistances:
        """With the nearest references, or with those in each profile's row of `among`.

        `in_orders` measures the speed first, and moves the references' lines to it.
        """
        nearest, ratios = self._nearest(profiles) if among is None else among, None
        speeds: Floats = np.ones(len(profiles))
        if in_orders and "line-spectrum" in self._columns:
            ratios, is_clear = self._meter.compare(
                self._patterns(profiles)[:, None], self._own_patterns[nearest]
            )
            speeds = _untaught_speeds(ratios, is_clear)
        by_view = {view: self._gaps(view, profiles, nearest, ratios) for view in self._views}
        distances, gaps = np.empty((len(profiles), len(self._cues))), []
        for number, cue in enumerate(self._cues):
            gaps.append(_counted(by_view[cue.view], cue))
            distances[:, number] = _NORMS[cue.norm](np.abs(gaps[-1]))
        return RawDistances(distances, gaps, speeds)

    def _nearest(self, profiles: Floats) -> Integers:
        if len(self._profiles) <= _N_NEAREST:
            return np.tile(np.arange(len(self._profiles)), (len(profiles), 1))
        scaled = self._observations
        own = profiles[:, : scaled.shape[1]] * self._weights[: scaled.shape[1]]
        return np.argpartition((scaled**2).sum(axis=1) - 2 * own @ scaled.T, _N_NEAREST, axis=1)[
            :, :_N_NEAREST
        ]

    def _gaps(self, view_id: str, profiles: Floats, nearest: Integers, ratios: Floats | None) -> Floats:
        """The weighted differences from a blend of the references, which is steadier than any one of them."""
        columns, lines_hz = self._columns[view_id], self._features.view(view_id).lines_hz
        own, references = profiles[:, None, columns], self._profiles[:, columns][nearest]
        if lines_hz and ratios is not None:
            references = _in_orders(own, references, lines_hz(self._features.layout), ratios)
        gaps = (own - references) * self._weights[columns]
        shares = (np.einsum("...i,...i->...", gaps, gaps) + _TINY) ** -1.5
        return np.asarray(((shares / shares.sum(axis=1, keepdims=True))[:, None] @ gaps)[:, 0])

    def _patterns(self, profiles: Floats) -> Floats:
        lines, beats = self._columns["line-spectrum"], self._columns["beat-lines"]
        return self._meter.patterns(profiles[:, lines], profiles[:, beats])

    @cached_property
    def _own_patterns(self) -> Floats:
        return self._patterns(self._profiles)

    @cached_property
    def _observations(self) -> Floats:
        return (self._profiles * self._weights)[:, : self._features.n_features]

    @property
    def _meter(self) -> SpeedMeter:
        return _speed_meter(self._features)


@lru_cache(maxsize=32)
def _speed_meter(features: FeatureSet) -> SpeedMeter:
    assert isinstance(features.layout, SpanLayout)
    return SpeedMeter(features.layout)


def _untaught_speeds(ratios: Floats, is_clear: Flags) -> Floats:
    """Most references must agree, and none may differ: a neighbour's harmonics can match one by chance."""
    logs = np.log(ratios)
    n_slower, n_faster = ((side * logs > METHOD.same_speed).sum(axis=1) for side in (-1, 1))
    n_agreeing = np.maximum(n_slower, n_faster)
    is_untaught = (2 * n_agreeing > logs.shape[1]) & (n_agreeing == is_clear.sum(axis=1))
    closest = np.where(is_clear, np.abs(logs), np.inf).argmin(axis=1)
    return np.where(is_untaught, ratios[np.arange(len(ratios)), closest], 1)


def _in_orders(own: Floats, references: Floats, hz: Floats, ratios: Floats) -> Floats:
    """Each line of the references, either where it was or where the speed has moved it, whichever fits.

    Hum and resonances stay in place while the shaft's lines move.
    """
    sources = np.interp(hz / ratios[..., None], hz, np.arange(len(hz))).round().astype(np.intp)
    rows = np.arange(0, references.size, len(hz)).reshape(*ratios.shape, -1, 1)
    moved = references.take(rows + sources[..., None, :]).reshape(references.shape)
    return np.asarray(
        np.minimum(np.maximum(own, np.minimum(references, moved)), np.maximum(references, moved))
    )


def _counted(gaps: Floats, cue: Cue) -> Floats:
    """The harmless direction still counts a little, so that a cue's unit is never near zero."""
    if cue.direction == "both":
        return gaps
    stronger = np.maximum if cue.direction == "rise" else np.minimum
    return np.asarray(stronger(gaps, gaps * np.float32(METHOD.other_direction)))


_NORMS = {
    "mean": lambda sizes: sizes.sum(axis=1) / sizes.shape[1],
    "rms": lambda sizes: np.sqrt((sizes**2).mean(axis=1)),
    "largest": lambda sizes: sizes.max(axis=1),
}
