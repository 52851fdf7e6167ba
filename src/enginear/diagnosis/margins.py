"""A fault's limits follow its lead over the other conditions."""

from dataclasses import replace

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.detector import Detector
from enginear.diagnosis.scores import Distance
from enginear.method import METHOD


def margins(misfits: Floats, strength: float) -> Floats:
    """A fault keeps its character at a new speed or on a sister machine, so a clear lead widens its limits.

    A narrow lead tightens them, since a new fault tends to fall between old ones.
    """
    if misfits.shape[1] == 1:
        return np.ones(len(misfits))
    best, rival = np.sort(misfits, axis=1)[:, :2].T
    leads = np.log(rival / best)
    return np.asarray(np.clip(np.exp(strength * (leads - METHOD.usual_lead)), 1e-9, METHOD.widest_margin))


def widened(distance: Distance, margin: float, detector: Detector) -> Distance:
    """Passing an untrained fault as healthy is the worst error, so a healthy condition's never widen."""
    if detector.healthy:
        return distance
    return replace(distance, novelty=distance.novelty / max(1, margin), doubt=distance.doubt / margin)
