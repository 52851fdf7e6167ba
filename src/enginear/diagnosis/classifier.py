"""Score sequences of observations under every condition's HMM."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from enginear.arrays import Floats
from enginear.hmm.inference import log_score
from enginear.hmm.parameters import HMM

_CLEAR_LEAD = 12.0  # extra sharpness for large margins: held-out mistakes calibrate only small ones


@dataclass(frozen=True)
class Scaling:
    """Standardises features. A matrix that is not diagonal also removes a shared covariance."""

    centre: Floats  # (n_features,)
    matrix: Floats  # (n_features, n_features), float32

    def __call__(self, observations: Floats) -> Floats:
        rows = (observations - self.centre).reshape(-1, len(self.centre))  # the matrix is then read only once
        return (rows @ self.matrix).reshape(observations.shape)


@dataclass(frozen=True)
class Classifier:
    scaling: Scaling
    hmms: HMM  # stacked: one per condition, and after them any for background alone
    scoring: Literal["viterbi", "forward"]

    @cached_property
    def _peak(self) -> float:
        """The highest log density that any Gaussian reaches."""
        return float(-0.5 * np.log(2 * np.pi * self.hmms.variances).sum(axis=-1).min())

    def misfits(self, sequences: Sequence[Floats]) -> Floats:
        """Each sequence's negative log-likelihood under each HMM, from a perfect score: (n_sequences,
        n_hmms).

        This "misfit" is per observation and feature, so it is like a mean squared distance. Lower is more
        likely.
        """
        combine = np.maximum if self.scoring == "viterbi" else np.logaddexp
        by_shape = defaultdict(list)
        for index, sequence in enumerate(sequences):
            by_shape[sequence.shape].append(index)
        misfits = np.empty((len(sequences), len(self.hmms.log_start)))
        for (n_frames, n_features), indices in by_shape.items():
            size = max(1, 4000 // n_frames)  # bounds the memory that the densities take
            for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
                scaled = self.scaling(np.array([sequences[i] for i in batch])).swapaxes(0, 1)
                log_emit = self.hmms.log_emit(scaled)
                scores = log_score(self.hmms.log_start, self.hmms.log_trans, log_emit, combine=combine)
                misfits[batch] = 2 * (self._peak - scores / n_frames) / n_features
        return np.maximum(misfits, 1e-9)


def probabilities(misfits: Floats, sharpness: float | Floats) -> Floats:
    """The probability of each condition, along the last axis.

    Raw likelihoods are overconfident, because the features are not independent. The ratio of two misfits is
    used instead, so a margin counts for less when nothing fits well. Training fits the sharpness.
    """
    leads = np.log(misfits / misfits.min(axis=-1, keepdims=True))
    weights = np.exp(-leads * (sharpness + _CLEAR_LEAD * leads))
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares
