"""Name a fault that was taught on another machine of the same type.

The sister's own model is used, so its healthy sound competes with its faults. It supplies only a name. Only
the machine's own model decides whether the machine is healthy.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from enginear.arrays import Flags, Floats
from enginear.diagnosis.classifier import Classifier, probabilities
from enginear.diagnosis.detector import Detector, Sounds, margins, widened
from enginear.diagnosis.scores import Scores, SisterMatch
from enginear.method import METHOD


@dataclass(frozen=True, eq=False)
class Sister:
    """The parts of another machine's model that are needed to name its faults."""

    name: str
    faults: tuple[str, ...]  # those of its labels that may be named
    labels: tuple[str, ...]
    classifier: Classifier
    detectors: tuple[Detector, ...]  # one for each label
    sharpness: float

    def matches(self, misfits: Floats, sounds: Sounds, healthy: Floats) -> list[SisterMatch | None]:
        """The match of each window, given its `misfits` under this sister's classifier.

        `healthy` has the mean observation of each healthy sound in the type.
        """
        found: list[SisterMatch | None] = [None] * len(misfits)
        recipe, misfits = self.detectors[0].features.recipe.verdict, misfits[:, : len(self.labels)]
        chances, leads = probabilities(misfits, self.sharpness), margins(misfits, recipe.stretch)
        sounds = sounds._replace(misfits=misfits.min(axis=1))
        observations = sounds.profiles[:, : healthy.shape[1]]
        is_named = (chances >= max(recipe.confidence, 0.5)) & self._moved_towards(observations, healthy)
        for number in np.flatnonzero(is_named.any(axis=0)).tolist():
            if (label := self.labels[number]) not in self.faults:
                continue
            detector, rows = self.detectors[number], np.flatnonzero(is_named[:, number]).tolist()
            for row, distance in zip(rows, detector.measure(sounds.only(rows)), strict=True):
                distance = widened(distance, float(leads[row]), detector)
                if distance.novelty < 1 and distance.doubt < METHOD.sister_edge:
                    found[row] = SisterMatch(self.name, label, float(chances[row, number]), distance.novelty)
        return found

    def _moved_towards(self, observations: Floats, healthy: Floats) -> Flags:
        """Whether each window differs from every healthy sound in the way that each fault changed the sister.

        Otherwise a unit that merely sounds like the faulty sister would get the fault's name.
        """
        directions, lengths = self._changes
        moves = (observations[:, None] - healthy) @ directions
        return np.asarray((moves > METHOD.sister_share * lengths).all(axis=1))

    @cached_property
    def _changes(self) -> tuple[Floats, Floats]:
        """Each condition's scaled change from healthy: the weights that project onto it, and its square."""
        own = np.array([detector.mean_observation for detector in self.detectors])
        matrix = self.classifier.scaling.matrix
        changes = (own - healthy_observations(self.detectors).mean(axis=0)) @ matrix
        return matrix @ changes.T, np.vecdot(changes, changes)


def healthy_observations(detectors: Sequence[Detector]) -> Floats:
    """(n_healthy, n_features)"""
    return np.array([detector.mean_observation for detector in detectors if detector.healthy])


def sister_fault(windows: Sequence[Scores]) -> SisterMatch | None:
    """The fault that one sister hears in most of these windows. Of several, the closest."""
    found = []
    for by_one in zip(*(scores.by_sisters for scores in windows), strict=True):
        for label, n_windows in Counter(match.label for match in by_one if match).items():
            if 2 * n_windows > len(windows):
                alike = [match for match in by_one if match and match.label == label]
                confidence, novelty = median(m.confidence for m in alike), median(m.novelty for m in alike)
                found.append(SisterMatch(alike[0].sister, label, confidence, novelty))
    return min(found, key=lambda match: match.novelty, default=None)
