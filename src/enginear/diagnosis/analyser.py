"""The one loop over windows. Files, live sound, training, evaluation and the service all feed it samples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from enginear.arrays import Floats, Samples
from enginear.audio.quality import USABLE_BAND, Flaw, find_flaw
from enginear.audio.recording import Sound
from enginear.audio.suppression import SuppressionFinder
from enginear.audio.windows import Window, WindowCutter
from enginear.diagnosis.scores import Scores
from enginear.features.feature_set import FeatureSet
from enginear.features.full_band import full_band_peaks


@dataclass(frozen=True)
class WindowResult:
    """What is known of one window. A model adds scores to those that have no flaw."""

    start_s: float
    end_s: float
    sound_s: float  # without digital silence
    rate_hz: float
    power: float  # mean square of the sound, re full scale
    flaw: Flaw | None
    scores: Scores | None = None


class Observed(NamedTuple):
    """What was measured of a window that has no flaw."""

    sequence: Floats  # of observations
    signature: Floats  # the views of the whole window, for the detector
    peaks: Floats  # over the full band


class Analysis(NamedTuple):
    """Some windows in order. `samples` and `observed` have an entry for each one that has no flaw."""

    windows: list[WindowResult]
    samples: list[Samples]  # at the recipe's rate
    observed: list[Observed]

    @property
    def sequences(self) -> list[Floats]:
        return [observed.sequence for observed in self.observed]

    @property
    def usable(self) -> list[WindowResult]:
        return [window for window in self.windows if window.flaw is None]


class Inspection(NamedTuple):
    """Half of an analysis: the windows have been checked for flaws, but their views are not yet measured."""

    windows: list[WindowResult]
    samples: list[Samples]
    peaks: Floats

    def analysed(self, features: FeatureSet) -> Analysis:
        measured = zip(features.measure(self.samples), self.peaks, strict=True)
        return Analysis(self.windows, self.samples, [Observed(*views, band) for views, band in measured])


class Analyser:
    """Feed it samples in chunks of any size: the windows and their observations are the same."""

    def __init__(self, features: FeatureSet, rate_hz: float) -> None:
        self._features, self._recipe, self._rate_hz = features, features.recipe.sound, rate_hz
        recipe = self._recipe
        # An event's window is one second longer than the limit, so that a longer event is refused and not
        # split in two.
        self._cutter = WindowCutter(rate_hz, window_s=recipe.window_s + recipe.events, is_event=recipe.events)
        self._suppression = SuppressionFinder(recipe.rate_hz, top_hz=recipe.top_hz, is_event=recipe.events)

    def feed(self, samples: Samples) -> Analysis:
        """The windows that these samples complete."""
        return self._inspect(self._cutter.feed(samples)).analysed(self._features)

    def finish(self) -> Analysis:
        return self._inspect(self._cutter.finish()).analysed(self._features)

    def inspect_all(self, blocks: Iterable[Samples]) -> Iterator[Inspection]:
        return map(self._inspect, self._cutter.cut_all(blocks))

    def _inspect(self, windows: Sequence[Window]) -> Inspection:
        if not windows:
            return Inspection([], [], np.empty(0))
        recipe = self._recipe
        results, samples, watched = [], [], []
        for w in windows:
            flaw = find_flaw(w, shortest_s=recipe.shortest_s, longest_s=recipe.window_s, top_hz=recipe.top_hz)
            if flaw is None and self._suppression.is_suppressed(resampled := w.resampled(recipe.rate_hz)):
                flaw = "suppressed"
            results.append(WindowResult(w.start_s, w.end_s, w.sound_s, w.rate_hz, w.power, flaw))
            if flaw is None:
                samples.append(resampled)
                watched.append(w.samples if self._features.signature_view_ids else w.samples[:0])
        rate_hz = self._rate_hz
        peaks = full_band_peaks(watched, rate_hz, top_hz=recipe.top_hz, held_hz=USABLE_BAND * rate_hz)
        return Inspection(results, samples, peaks)


def inspect(sound: Sound, features: FeatureSet) -> Iterator[Inspection]:
    """A file is a stream that ends. Its windows come a block's worth at a time."""
    return Analyser(features, sound.rate_hz).inspect_all(sound.blocks)


def analyse(sound: Sound, features: FeatureSet) -> Iterator[Analysis]:
    return (inspection.analysed(features) for inspection in inspect(sound, features))
