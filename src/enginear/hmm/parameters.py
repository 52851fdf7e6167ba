"""An HMM's parameters as a frozen value, and the emission densities that they define."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from enginear.arrays import Floats


@dataclass(frozen=True)
class HMM:
    """One model, or a stack of them along a leading axis. Covariances are diagonal."""

    log_start: Floats  # (..., n_states)
    log_trans: Floats  # (..., n_states, n_states)
    log_weights: Floats  # (..., n_states, n_mixtures)
    means: Floats  # (..., n_states, n_mixtures, n_features)
    variances: Floats  # like means

    @cached_property
    def _coefficients(self) -> Floats:
        """The log densities as a polynomial of the observation, so that scoring is one matrix product."""
        precisions = 1 / self.variances
        constant = -0.5 * (np.log(2 * np.pi * self.variances) + self.means**2 * precisions).sum(axis=-1)
        terms = np.concatenate([constant[..., None], self.means * precisions, -0.5 * precisions], axis=-1)
        return np.ascontiguousarray(terms.reshape(-1, terms.shape[-1]).T)

    def log_components(self, observations: Floats) -> Floats:
        """The weighted log density of every Gaussian: observations' leading axes, then log_weights'."""
        return self.log_components_of(moments_of(observations))

    def log_components_of(self, moments: Floats) -> Floats:
        densities = moments.reshape(-1, moments.shape[-1]) @ self._coefficients
        densities += self.log_weights.ravel()
        return densities.reshape(*moments.shape[:-1], *self.log_weights.shape)

    def log_emit(self, observations: Floats) -> Floats:
        """The log density under every state: observations' leading axes, then log_start's."""
        return sum_mixtures(self.log_components(observations))


def moments_of(observations: Floats) -> Floats:
    """A one, the features and their squares, along the last axis. Sums of these define a Gaussian."""
    n_features = observations.shape[-1]
    moments = np.empty((*observations.shape[:-1], 2 * n_features + 1))
    moments[..., 0], moments[..., 1 : n_features + 1] = 1, observations
    np.square(moments[..., 1 : n_features + 1], out=moments[..., n_features + 1 :])
    return moments


def sum_mixtures(log_components: Floats) -> Floats:
    # Reducing a short last axis is slow in numpy, so the mixtures go first.
    components = np.ascontiguousarray(np.moveaxis(log_components, -1, 0))
    peak = components.max(axis=0)
    total: Floats = peak + np.log(np.exp((components - peak).astype(np.float32)).sum(axis=0))
    return total


def stack(hmms: Sequence[HMM]) -> HMM:
    """Join models that have the same states. Those with fewer Gaussians get weightless ones."""
    n_mixtures = max(hmm.log_weights.shape[-1] for hmm in hmms)

    def padded(values: Floats, filler: float) -> Floats:
        widths = [(0, 0)] * values.ndim
        widths[1] = (0, n_mixtures - values.shape[1])
        return np.pad(values, widths, constant_values=filler)

    return HMM(
        np.stack([hmm.log_start for hmm in hmms]),
        np.stack([hmm.log_trans for hmm in hmms]),
        np.stack([padded(hmm.log_weights, -np.inf) for hmm in hmms]),
        np.stack([padded(hmm.means, 0.0) for hmm in hmms]),
        np.stack([padded(hmm.variances, 1.0) for hmm in hmms]),
    )
