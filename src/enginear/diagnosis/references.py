"""The raw distances between some sound and the segments that one condition was trained on."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from enginear.arrays import Flags, Floats, Integers
from enginear.diagnosis.cue_columns import CueColumns
from enginear.diagnosis.cues import Cue
from enginear.features.feature_set import FeatureSet
from enginear.features.spans import SpanLayout
from enginear.features.speed import SpeedMeter
from enginear.method import METHOD

_N_NEAREST = 6  # more references would be slower, and find only chance similarities
_TINY = np.float32(1e-9)
_cue_columns = lru_cache(maxsize=32)(CueColumns)  # training makes many References with the same cues


class RawDistances(NamedTuple):
    """The distances of some profiles from the references."""

    distances: Floats  # (n_profiles, n_cues)
    gaps: Floats  # (n_profiles, n_columns): the weighted differences, laid out by `CueColumns`
    speeds: Floats  # (n_profiles,): the ratio to the closest trained speed, or 1 within the trained range


class References:
    def __init__(self, features: FeatureSet, cues: Sequence[Cue], profiles: Floats, weights: Floats) -> None:
        """`profiles` has a row for each segment, and `weights` a number for each column."""
        self._features, self._profiles, self._weights = features, profiles, weights
        self.columns = _cue_columns(features, tuple(cues), METHOD.other_direction)
        self._cue_profiles, self._cue_weights = self.columns.pick(profiles), self.columns.pick(weights)

    def compare(
        self, profiles: Floats, *, among: Integers | None = None, in_orders: bool = True
    ) -> RawDistances:
        """Compare profiles with the nearest references, or with those in each profile's row of `among`.

        `in_orders` measures the speed first, and shifts the references' lines to it.
        """
        speeds: Floats = np.ones(len(profiles))
        if not self.columns.of_view:
            return RawDistances(profiles[:, :0], profiles[:, :0], speeds)
        nearest = self._nearest(profiles) if among is None else among
        own, references = self.columns.pick(profiles)[:, None], self._cue_profiles[nearest]
        if in_orders and "line-spectrum" in self._features.profile_columns:
            ratios, is_clear = self._meter.compare(
                self._patterns(profiles)[:, None], self._own_patterns[nearest]
            )
            speeds = _untaught_speeds(ratios, is_clear)
            if (ratios != 1).any():
                for columns, hz in self.columns.lines:
                    lines = references[..., columns]
                    lines[:] = _in_orders(own[..., columns], lines, hz, ratios)
        differences = np.subtract(own, references, out=references)
        gaps = self._blended(np.multiply(differences, self._cue_weights, out=differences))
        return RawDistances(self.columns.distances(gaps), gaps, speeds)

    def _nearest(self, profiles: Floats) -> Integers:
        if len(self._profiles) <= _N_NEAREST:
            return np.array([range(len(self._profiles))] * len(profiles))
        scaled, squares = self._observations
        own = profiles[:, : scaled.shape[1]] * self._weights[: scaled.shape[1]]
        return np.argpartition(squares - 2 * own @ scaled.T, _N_NEAREST, axis=1)[:, :_N_NEAREST]

    def _blended(self, gaps: Floats) -> Floats:
        """The differences from a blend of the references, in each view.

        A blend varies less than one reference.
        """
        shares = (self.columns.sum_by_view(np.square(gaps)) + _TINY) ** -1.5
        shares /= shares.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("prc,prc->pc", self.columns.spread(shares), gaps))

    def _patterns(self, profiles: Floats) -> Floats:
        columns = self._features.profile_columns
        return self._meter.patterns(profiles[:, columns["line-spectrum"]], profiles[:, columns["beat-lines"]])

    @cached_property
    def _own_patterns(self) -> Floats:
        return self._patterns(self._profiles)

    @cached_property
    def _observations(self) -> tuple[Floats, Floats]:
        """The references' weighted mean observations, and the squared length of each."""
        n_features = self._features.n_features
        scaled = self._profiles[:, :n_features] * self._weights[:n_features]
        return scaled, (scaled**2).sum(axis=1)

    @cached_property
    def _meter(self) -> SpeedMeter:
        return _speed_meter(self._features)


@lru_cache(maxsize=32)
def _speed_meter(features: FeatureSet) -> SpeedMeter:
    assert isinstance(features.layout, SpanLayout)
    return SpeedMeter(features.layout)


def _untaught_speeds(ratios: Floats, is_clear: Flags) -> Floats:
    """Most references must agree, and none disagree: another machine can match one of them by chance."""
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
