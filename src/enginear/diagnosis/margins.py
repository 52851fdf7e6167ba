"""A fault's limits depend on its margin over the other conditions."""

from dataclasses import replace

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.detector import Detector
from enginear.diagnosis.scores import Distance
from enginear.method import METHOD


def margins(misfits: Floats, strength: float) -> Floats:
    """A clear margin raises a fault's limits, since a fault stays recognisable at a new speed or on a sister.

    A narrow margin lowers them, because an untrained fault often falls between trained ones.
    """
    if misfits.shape[1] == 1:
        return np.ones(len(misfits))
    best, rival = np.sort(misfits, axis=1)[:, :2].T
    leads = np.log(rival / best)
    return np.asarray(np.clip(np.exp(strength * (leads - METHOD.usual_lead)), 1e-9, METHOD.widest_margin))


def widened(distance: Distance, margin: float, detector: Detector) -> Distance:
    """A healthy condition's limits never rise, because passing an untrained fault is the worst error."""
    if detector.healthy:
        return distance
    return replace(distance, novelty=distance.novelty / max(1, margin), doubt=distance.doubt / margin)
