"""The views that one model uses, and the one step from windows to the sequences that its HMMs score."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np

from enginear.arrays import Floats, Samples, keep_scratch_memory, mean
from enginear.features.cepstral import FRAME_VIEWS, FrameLayout, Frames
from enginear.features.signature_views import SIGNATURE_VIEWS
from enginear.features.span_views import SPAN_VIEWS
from enginear.features.spans import SpanLayout, Spans
from enginear.features.view import Band, View
from enginear.recipe import FrameRecipe, Recipe

REGISTRY: Mapping[str, Mapping[str, View]] = {"frames": FRAME_VIEWS, "spans": SPAN_VIEWS}
_BATCH_SAMPLES = 200_000  # enough to spread Python's overhead, few enough to stay in the processor's cache


class Measured(NamedTuple):
    sequence: Floats  # (n_observations, n_features), which the HMMs score
    signature: Floats  # the views of the whole window, which only the detector uses


@dataclass(frozen=True)
class FeatureSet:
    recipe: Recipe
    view_ids: tuple[str, ...]
    signature_view_ids: tuple[str, ...] = ()

    @classmethod
    def for_training(cls, recipe: Recipe) -> Self:
        """Every view that a new model of this recipe uses."""
        views = REGISTRY[recipe.features.kind].values()
        wanted = tuple(v.id for v in views if not v.retired and v.events_only <= recipe.sound.events)
        # An event is one window, which is judged whole already.
        has_segments = recipe.features.kind == "spans" and not recipe.sound.events
        return cls(
            recipe, wanted, tuple(v.id for v in SIGNATURE_VIEWS.values() if has_segments and not v.retired)
        )

    @property
    def views(self) -> list[View]:
        return [REGISTRY[self.recipe.features.kind][view_id] for view_id in self.view_ids]

    @property
    def signature_views(self) -> list[View]:
        return [SIGNATURE_VIEWS[view_id] for view_id in self.signature_view_ids]

    @cached_property
    def bands(self) -> dict[str, tuple[Band, ...]]:
        return {view.id: view.bands(self.layout) for view in self.views + self.signature_views}

    @cached_property
    def columns(self) -> dict[str, slice]:
        return self._placed(self.view_ids)

    @cached_property
    def signature_columns(self) -> dict[str, slice]:
        return self._placed(self.signature_view_ids)

    @cached_property
    def profile_columns(self) -> dict[str, slice]:
        """A window's profile is its mean observation, followed by its signature."""
        return self._placed(self.view_ids + self.signature_view_ids)

    def hears_like(self, other: "FeatureSet") -> bool:
        """Whether both measure a sound in the same way, so that one measurement serves both."""
        mine, theirs = (
            (one.view_ids, one.signature_view_ids, one.recipe.sound, one.recipe.features)
            for one in (self, other)
        )
        return mine == theirs

    def view(self, view_id: str) -> View:
        return SIGNATURE_VIEWS.get(view_id) or REGISTRY[self.recipe.features.kind][view_id]

    @property
    def n_features(self) -> int:
        return sum(len(self.bands[view_id]) for view_id in self.view_ids)

    def measure(self, windows: Sequence[Samples]) -> list[Measured]:
        """Each window's numbers are the same whatever other windows come with it."""
        if not self.view_ids:
            return [Measured(np.empty((0, 0)), np.empty(0)) for _ in windows]
        keep_scratch_memory()
        by_length = defaultdict(list)
        for index, window in enumerate(windows):
            by_length[len(window)].append(index)
        measured: dict[int, Measured] = {}
        for length, indices in by_length.items():
            size = max(1, _BATCH_SAMPLES // length)
            for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
                measured.update(zip(batch, self._measure([windows[i] for i in batch]), strict=True))
        return [measured[index] for index in range(len(windows))]

    def observe(self, windows: Sequence[Samples]) -> list[Floats]:
        return [measured.sequence for measured in self.measure(windows)]

    def voicing(self, summaries: Floats) -> Floats:
        """The strength of speech in each of (n_windows, n_features). Zero if no view measures it."""
        return np.asarray(np.expm1(summaries[:, self.columns.get("speech", slice(0))]).sum(axis=1))

    @property
    def layout(self) -> FrameLayout | SpanLayout:
        sound, features = self.recipe.sound, self.recipe.features
        if isinstance(features, FrameRecipe):
            return FrameLayout(sound, features)
        return SpanLayout.of(sound, features)

    def _placed(self, view_ids: Sequence[str]) -> dict[str, slice]:
        ends = pairwise(accumulate((len(self.bands[view_id]) for view_id in view_ids), initial=0))
        return {view_id: slice(*pair) for view_id, pair in zip(view_ids, ends, strict=True)}

    def _measure(self, windows: Sequence[Samples]) -> list[Measured]:
        layout = self.layout
        batch = (
            Frames(np.array(windows), layout) if isinstance(layout, FrameLayout) else Spans(windows, layout)
        )
        sequences = batch.sequences([view.measure(batch) for view in self.views])
        parts = [view.measure(batch) for view in self.signature_views] or [np.empty((len(windows), 0))]
        return list(map(Measured, sequences, np.hstack(parts, dtype=np.float32)))


def summarise(sequences: Sequence[Floats]) -> Floats:
    """Each window's mean observation."""
    return np.array([mean(sequence, -2) for sequence in sequences])


def profile_of(sequence: Floats, signature: Floats) -> Floats:
    return np.concatenate([mean(sequence, -2), signature], dtype=np.float32)


def pool(rows: Sequence[Floats] | Floats) -> Floats:
    """The median of a segment's few windows, column by column, so that one knock does not move it."""
    ordered = list(rows)
    # Swapping whole rows is several times quicker than sorting thousands of short columns.
    for end in range(len(ordered) - 1, (len(ordered) - 1) // 2 - 1, -1):
        for at in range(end):
            pair = ordered[at], ordered[at + 1]
            ordered[at], ordered[at + 1] = np.minimum(*pair), np.maximum(*pair)
    return np.asarray((ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2)
