"""Score the windows of one stream: each alone, and pooled with its neighbours against healthy sound."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import median

import numpy as np

from enginear.arrays import Integers
from enginear.diagnosis.analyser import Analysis, WindowResult
from enginear.diagnosis.bandwidth import cut_offs_hz
from enginear.diagnosis.classifier import Classifier
from enginear.diagnosis.detector import Detector, Sounds
from enginear.diagnosis.margins import margins, widened
from enginear.diagnosis.recent import Member, Pooled, RecentWindows, Segment, Series, with_hindsight
from enginear.diagnosis.scores import Distance, Scores
from enginear.diagnosis.sisters import Sister, healthy_observations
from enginear.features.feature_set import FeatureSet, pool, profile_of
from enginear.method import METHOD

_BATCH_WINDOWS = 16  # enough to spread Python's overhead, few enough to hold little memory


class Scorer:
    def __init__(
        self,
        features: FeatureSet,
        classifier: Classifier,
        detectors: Sequence[Detector],
        *,
        voicing_limit: float,
        sisters: Sequence[Sister] = (),
    ) -> None:
        self._features, self._classifier, self._detectors = features, classifier, detectors
        self._voicing_limit = voicing_limit
        self._healthy_conditions = np.flatnonzero(
            [detector.healthy or len(detectors) == 1 for detector in detectors]
        )
        self._recent, self._sisters = RecentWindows(), sisters
        of_type = [*detectors, *(detector for sister in sisters for detector in sister.detectors)]
        self._healthy_of_type = healthy_observations(of_type if sisters else [])

    def score(self, analysis: Analysis) -> list[WindowResult]:
        """The next windows of live sound."""
        return self._with_segments(self._pooled(analysis))

    def score_recording(self, analyses: Iterable[Analysis]) -> list[WindowResult]:
        pooled = with_hindsight(each for analysis in analyses for each in self._pooled(analysis))
        windows: list[WindowResult] = []
        while batch := list(islice(pooled, _BATCH_WINDOWS)):
            windows += self._with_segments(batch)
        return windows

    def _pooled(self, analysis: Analysis) -> list[Pooled]:
        scored = self._score_usable(analysis)
        return [(window, None) if window.flaw else next(scored) for window in analysis.windows]

    def _score_usable(self, analysis: Analysis) -> Iterator[Pooled]:
        fits, n_conditions = self._classifier.misfits(analysis.sequences), len(self._detectors)
        misfits = fits[:, :n_conditions]
        as_background = fits[:, n_conditions:].min(axis=1, initial=np.inf) / misfits.min(axis=1)
        profiles = np.array([profile_of(x.sequence, x.signature) for x in analysis.observed])
        voices = self._features.voicing(profiles) - self._voicing_limit
        # Even a faint voice changes the impact features, so speech starts to count at half of the limit.
        talk = np.clip(1 + 2 * voices / self._voicing_limit, 0, 1)
        peaks = np.array([x.peaks for x in analysis.observed])

        guesses = nearest = misfits.argmin(axis=1)
        if len(self._healthy_conditions):
            nearest = self._healthy_conditions[misfits[:, self._healthy_conditions].argmin(axis=1)]
        sounds = Sounds(profiles, peaks, misfits.min(axis=1), np.ones(len(talk), int), talk)
        to_guess = self._measure(sounds, guesses)
        matches = [
            sister.matches(analysis.sequences, sounds, self._healthy_of_type) for sister in self._sisters
        ]
        leads = margins(misfits, self._features.recipe.verdict.stretch)
        cut_offs = cut_offs_hz(profiles, [self._detectors[k].profiles for k in guesses], self._features)

        for i, window in enumerate(analysis.usable):
            is_guess = bool(len(self._healthy_conditions) and nearest[i] == guesses[i])
            talking, like_background = bool(voices[i] > 0), bool(as_background[i] < 1)
            alone = widened(to_guess[i], float(leads[i]), self._detectors[guesses[i]])
            drowned = bool(voices[i] > METHOD.loud_voicing) and (like_background or alone.novelty >= 1)
            by_sisters, segment = tuple(each[i] for each in matches), None
            scores = Scores(misfits[i], talking, like_background, drowned, cut_offs[i], alone, by_sisters)
            if len(self._healthy_conditions):
                condition = int(nearest[i])
                level_db = 10 * math.log10(window.power)
                quietest_db, loudest_db = self._detectors[condition].levels_db
                scores = replace(
                    scores,
                    guess_is_healthy=is_guess,
                    from_healthy=alone if is_guess else None,
                    level_change_db=level_db - min(max(level_db, quietest_db), loudest_db),
                )
                series = Series(condition, is_guess and alone.novelty < 1, talking)
                segment = self._recent.add(
                    series, Member(profiles[i], peaks[i], misfits[i, condition], talk[i])
                )
            yield replace(window, scores=scores), segment

    def _with_segments(self, pooled: Sequence[Pooled]) -> list[WindowResult]:
        """Skip a window that is alone in its segment, and was already compared with healthy sound."""
        segments = {
            segment.number: segment
            for window, segment in pooled
            if window.scores and segment and (len(segment.members) > 1 or not window.scores.from_healthy)
        }
        if not segments:
            return [window for window, _ in pooled]
        conditions = np.array([segment.series.condition for segment in segments.values()])
        distances = dict(zip(segments, self._measure(_as_sounds(segments.values()), conditions), strict=True))
        return [
            replace(window, scores=replace(window.scores, from_healthy=distances[segment.number]))
            if window.scores and segment and segment.number in distances
            else window
            for window, segment in pooled
        ]

    def _measure(self, sounds: Sounds, conditions: Integers) -> list[Distance]:
        """Measure each sound against its corresponding entry of `conditions`."""
        distances: dict[int, Distance] = {}
        for condition in set(conditions.tolist()):
            rows = np.flatnonzero(conditions == condition).tolist()
            distances.update(zip(rows, self._detectors[condition].measure(sounds.only(rows)), strict=True))
        return [distances[row] for row in range(len(conditions))]


def _as_sounds(segments: Collection[Segment]) -> Sounds:
    rows = []
    for segment in segments:
        profiles, peaks, misfits, talk = zip(*segment.members, strict=True)
        rows.append((pool(profiles), pool(peaks), median(misfits), len(segment.members), median(talk)))
    return Sounds(*map(np.array, zip(*rows, strict=True)))
