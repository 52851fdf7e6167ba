"""The columns of a profile that some cues read, side by side, so that all cues are measured in one pass."""

from itertools import pairwise

import numpy as np

from enginear.arrays import Floats, Integers
from enginear.diagnosis.cues import Cue
from enginear.features.feature_set import FeatureSet


class CueColumns:
    """Each view is there once, however many cues read it."""

    def __init__(self, features: FeatureSet, cues: tuple[Cue, ...], other_direction: float) -> None:
        """`other_direction` weighs a cue's harmless direction, so that its unit is never near zero."""
        views = [features.view(view_id) for view_id in dict.fromkeys(cue.view for cue in cues)]
        self._picked, self._view_edges = _joined([features.profile_columns[view.id] for view in views])
        self._view_widths = np.diff(self._view_edges)
        places = [slice(*ends) for ends in pairwise(self._view_edges.tolist())]
        self.of_view = {view.id: place for view, place in zip(views, places, strict=True)}
        # The columns and frequencies of each view whose lines move with the speed.
        self.lines = [(self.of_view[v.id], v.lines_hz(features.layout)) for v in views if v.lines_hz]

        self._read, self._cue_edges = _joined([self.of_view[cue.view] for cue in cues])
        self._cue_widths = np.diff(self._cue_edges)
        by_direction = {"both": (1, -1), "rise": (1, -other_direction), "fall": (other_direction, -1)}
        factors = np.array([by_direction[cue.direction] for cue in cues], np.float32).reshape(-1, 2)
        self._for_rise, self._for_fall = factors.T.repeat(self._cue_widths, axis=1)
        norms = np.array([cue.norm for cue in cues], str)
        self._is_largest, self._is_rms = norms == "largest", norms == "rms"

    def pick(self, profiles: Floats) -> Floats:
        """These columns of whole profiles."""
        return profiles.take(self._picked, axis=-1)

    def sum_by_view(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._view_edges[:-1], axis=-1)

    def spread(self, by_view: Floats) -> Floats:
        """Repeat each view's value in all of its columns."""
        return by_view.repeat(self._view_widths, axis=-1)

    def distances(self, gaps: Floats) -> Floats:
        """From signed differences (n_profiles, n_columns) to (n_profiles, n_cues)."""
        gaps, starts = gaps.take(self._read, axis=1), self._cue_edges[:-1]
        sizes = np.maximum(gaps * self._for_rise, gaps * self._for_fall)
        means = np.add.reduceat(sizes, starts, axis=1) / self._cue_widths
        if self._is_rms.any():
            rms = np.sqrt(np.add.reduceat(sizes**2, starts, axis=1) / self._cue_widths)
            means = np.where(self._is_rms, rms, means)
        return np.where(self._is_largest, np.maximum.reduceat(sizes, starts, axis=1), means)


def _joined(parts: list[slice]) -> tuple[Integers, Integers]:
    """The indices in all the parts, and the edges between the parts among those."""
    indices = [np.arange(part.start, part.stop) for part in parts]
    return np.concatenate([np.empty(0, np.intp), *indices]), np.cumsum([0, *map(len, indices)])
