"""Score the windows of a stream: each alone, and pooled with its neighbours against healthy sound."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from statistics import median

import numpy as np

from enginear.arrays import Floats, Integers
from enginear.diagnosis.analyser import Analysis, Inspection, WindowResult
from enginear.diagnosis.bandwidth import cut_offs_hz
from enginear.diagnosis.classifier import Classifier
from enginear.diagnosis.detector import Detector, Sounds, margins, widened
from enginear.diagnosis.recent import Alone, Member, Pooled, RecentWindows, Segment, Series
from enginear.diagnosis.scores import Distance, Scores
from enginear.diagnosis.sisters import Sister, healthy_observations
from enginear.features.feature_set import FeatureSet, pool, profile_of
from enginear.method import METHOD

_BATCH_BLOCKS = 16  # enough to spread Python's overhead, few enough to hold little memory
_BATCH_SOUNDS = 16  # their differences from the references stay in the processor's cache
_END = Analysis([], [], [])  # follows the last block of each recording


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
        return self._with_segments(self._recent.pool(*self._alone([analysis])))

    def score_recordings(
        self, recordings: Iterable[Iterable[Analysis | Inspection]]
    ) -> Iterator[list[WindowResult]]:
        """The windows of each recording. Short recordings share a batch, which changes no score.

        Each stage runs over the whole batch in turn, so that its code stays in the processor's cache.
        """
        recent, windows = RecentWindows(), list[WindowResult]()
        for batch in _batches(recordings):
            blocks = [x.analysed(self._features) if isinstance(x, Inspection) else x for x in batch]
            pooled = []
            for block, alone in zip(blocks, self._alone(blocks), strict=True):
                pooled.append(recent.pool_with_hindsight(alone, has_ended=block is _END))
                recent = RecentWindows() if block is _END else recent
            scored = iter(self._with_segments(list(chain.from_iterable(pooled))))
            for block, own in zip(blocks, pooled, strict=True):
                windows += islice(scored, len(own))
                if block is _END:
                    yield windows
                    windows = []

    def _alone(self, blocks: Sequence[Analysis]) -> list[list[Alone]]:
        scored = self._score_usable([block for block in blocks if block.observed])
        return [[(w, None) if w.flaw else next(scored) for w in block.windows] for block in blocks]

    def _score_usable(self, blocks: Sequence[Analysis]) -> Iterator[Alone]:
        fits, n_conditions = _misfits(self._classifier, blocks), len(self._detectors)
        misfits = fits[:, :n_conditions]
        as_background = fits[:, n_conditions:].min(axis=1, initial=np.inf) / misfits.min(axis=1)
        observed = [each for block in blocks for each in block.observed]
        profiles = np.array([profile_of(x.sequence, x.signature) for x in observed])
        voices = self._features.voicing(profiles) - self._voicing_limit
        # Even a faint voice changes the impact features, so speech starts to count at half of the limit.
        talk = np.clip(1 + 2 * voices / self._voicing_limit, 0, 1)
        peaks = np.array([x.peaks for x in observed])

        guesses = nearest = misfits.argmin(axis=1)
        if len(self._healthy_conditions):
            nearest = self._healthy_conditions[misfits[:, self._healthy_conditions].argmin(axis=1)]
        sounds = Sounds(profiles, peaks, misfits.min(axis=1), np.ones(len(talk), int), talk)
        to_guess = self._measure(sounds, guesses)
        matches = [
            sister.matches(_misfits(sister.classifier, blocks), sounds, self._healthy_of_type)
            if sister.faults
            else [None] * len(observed)
            for sister in self._sisters
        ]
        leads = margins(misfits, self._features.recipe.verdict.stretch)
        cut_offs = cut_offs_hz(profiles, [self._detectors[k].profiles for k in guesses], self._features)

        for i, window in enumerate(window for block in blocks for window in block.usable):
            is_guess = bool(len(self._healthy_conditions) and nearest[i] == guesses[i])
            talking, like_background = bool(voices[i] > 0), bool(as_background[i] < 1)
            alone = widened(to_guess[i], float(leads[i]), self._detectors[guesses[i]])
            drowned = bool(voices[i] > METHOD.loud_voicing) and (like_background or alone.novelty >= 1)
            member, level_change_db = None, 0.0
            if len(self._healthy_conditions):
                condition, level_db = int(nearest[i]), 10 * math.log10(window.power)
                quietest_db, loudest_db = self._detectors[condition].levels_db
                level_change_db = level_db - min(max(level_db, quietest_db), loudest_db)
                series = Series(condition, is_guess and alone.novelty < 1, talking)
                member = Member(series, profiles[i], peaks[i], misfits[i, condition], talk[i])
            scores = Scores(
                misfits=misfits[i],
                talking=talking,
                like_background=like_background,
                drowned=drowned,
                cut_off_hz=cut_offs[i],
                alone=alone,
                by_sisters=tuple(each[i] for each in matches),
                guess_is_healthy=is_guess,
                from_healthy=alone if is_guess else None,
                level_change_db=level_change_db,
            )
            yield replace(window, scores=scores), member

    def _with_segments(self, pooled: Sequence[Pooled]) -> list[WindowResult]:
        """Skip a window that is alone in its segment, and was already compared with healthy sound."""
        segments = dict.fromkeys(
            segment
            for window, segment in pooled
            if window.scores and segment and (len(segment.members) > 1 or not window.scores.from_healthy)
        )
        if not segments:
            return [window for window, _ in pooled]
        conditions = np.array([segment.series.condition for segment in segments])
        distances = dict(zip(segments, self._measure(_as_sounds(segments), conditions), strict=True))
        return [
            replace(window, scores=replace(window.scores, from_healthy=distances[segment]))
            if window.scores and segment in distances
            else window
            for window, segment in pooled
        ]

    def _measure(self, sounds: Sounds, conditions: Integers) -> list[Distance]:
        """Measure each sound against its corresponding entry of `conditions`."""
        distances: dict[int, Distance] = {}
        for condition in set(conditions.tolist()):
            detector, own = self._detectors[condition], np.flatnonzero(conditions == condition).tolist()
            for rows in (own[start : start + _BATCH_SOUNDS] for start in range(0, len(own), _BATCH_SOUNDS)):
                distances.update(zip(rows, detector.measure(sounds.only(rows)), strict=True))
        return [distances[row] for row in range(len(conditions))]


def _batches(recordings: Iterable[Iterable[Analysis | Inspection]]) -> Iterator[list[Analysis | Inspection]]:
    batch: list[Analysis | Inspection] = []
    for block in chain.from_iterable(chain(blocks, [_END]) for blocks in recordings):
        batch.append(block._replace(samples=[]) if isinstance(block, Analysis) and block.samples else block)
        n_ended = sum(each is _END for each in batch)
        if max(n_ended, len(batch) - n_ended) == _BATCH_BLOCKS:
            yield batch
            batch = []
    yield batch


def _misfits(classifier: Classifier, blocks: Sequence[Analysis]) -> Floats:
    """Block by block, because the rounding in a matrix product depends on the number of rows."""
    return np.concatenate([classifier.misfits(block.sequences) for block in blocks])


def _as_sounds(segments: Iterable[Segment]) -> Sounds:
    rows = []
    for segment in segments:
        _, profiles, peaks, misfits, talk = zip(*segment.members, strict=True)
        rows.append((pool(profiles), pool(peaks), median(misfits), len(segment.members), median(talk)))
    return Sounds(*map(np.array, zip(*rows, strict=True)))
