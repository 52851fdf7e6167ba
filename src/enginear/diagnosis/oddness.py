"""How much each of several machines of one type differs from the others. It needs no baseline."""

import numpy as np

from enginear.arrays import Floats
from enginear.audio.recording import Recording
from enginear.diagnosis.analyser import analyse
from enginear.diagnosis.cues import cues_for
from enginear.diagnosis.detector import combined
from enginear.diagnosis.references import References
from enginear.features.feature_set import FeatureSet, pool, profile_of
from enginear.method import METHOD
from enginear.recipe import DEFAULT

LEAST_COMPARED = 3  # two machines are equally far from each other
_N_NEAREST = 6
_BATCH = 64  # bounds the memory
_FEATURES = FeatureSet.for_training(DEFAULT)


def profile_of_recording(recording: Recording) -> Floats | None:
    """The profile of the first ten usable seconds, or None if there are none. Raises UnreadableSound."""
    profiles: list[Floats] = []
    with recording.open() as sound:
        for analysis in analyse(sound, _FEATURES):
            profiles += (profile_of(one.sequence, one.signature) for one in analysis.observed)
            if len(profiles) >= METHOD.segment_windows:
                break
    return pool(profiles[: METHOD.segment_windows]) if profiles else None


def oddness(profiles: Floats) -> Floats:
    """Each one's distance from its nearest sisters, where about 1 is usual among them."""
    cues, observations = cues_for(_FEATURES), profiles[:, : _FEATURES.n_features]
    apart = (observations**2).sum(axis=1) - 2 * observations @ observations.T
    np.fill_diagonal(apart, np.inf)
    nearest = apart.argsort(axis=1)[:, : min(_N_NEAREST, len(profiles) - 1)]
    references = References(_FEATURES, cues, profiles, np.ones(profiles.shape[1], np.float32))
    batches = (slice(start, start + _BATCH) for start in range(0, len(profiles), _BATCH))
    by_cue = np.concatenate(
        [
            references.compare(profiles[rows], among=nearest[rows], in_orders=False).distances
            for rows in batches
        ]
    )
    # Copies of one file have zero distance, which must not make every other machine infinitely odd.
    usual = np.maximum(np.median(by_cue, axis=0), by_cue.mean(axis=0) / 2) + 1e-9
    return combined(by_cue / usual, cues)
