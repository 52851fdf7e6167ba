"""Fit one HMM to many sequences.

Every estimate is pulled a little toward the data as a whole. That is what keeps one short clip, digital
silence or a constant feature from giving NaN, a collapsed variance or an empty state.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enginear.arrays import Floats, Integers
from enginear.hmm.inference import posteriors
from enginear.hmm.parameters import HMM, moments_of, sum_mixtures
from enginear.recipe import HMMRecipe

_PRIOR_COUNT = 0.1  # a pseudo-count for every allowed transition and every Gaussian


@dataclass(frozen=True)
class Fit:
    hmm: HMM
    log_likelihoods: tuple[float, ...]  # per observation, at the start of each round
    converged: bool  # False when the rounds ran out first


@dataclass
class _Counts:
    moves: Floats  # (n_states, n_states)
    moments: Floats  # (n_states, n_mixtures, n_moments)

    def add(self, moments: Floats, shares: Floats) -> None:
        """Credit the `moments_of` n observations to the Gaussians by (n, n_states, n_mixtures) shares."""
        by_gaussian = shares.reshape(len(shares), -1).T
        self.moments += (by_gaussian @ moments).reshape(self.moments.shape)


def fit_hmm(sequences: Sequence[Floats], recipe: HMMRecipe) -> Fit:
    """Baum-Welch on standardised (n_frames, n_features) sequences. It uses no random numbers."""
    n_observations, counts = sum(map(len, sequences)), _first_counts(sequences, recipe)
    whole = counts.moments.sum(axis=(0, 1)) / n_observations
    hmm = _maximise(counts, whole, recipe)

    by_length = defaultdict(list)
    for sequence in sequences:
        by_length[len(sequence)].append(sequence)
    batches = [moments_of(np.stack(alike, axis=1)) for alike in by_length.values()]

    history: list[float] = []
    for _ in range(recipe.max_rounds):
        log_likelihood, counts = _expect(hmm, batches)
        history.append(log_likelihood / n_observations)
        if len(history) > 1 and history[-1] - history[-2] < recipe.tolerance:
            return Fit(hmm, tuple(history), converged=True)
        hmm = _maximise(counts, whole, recipe)
    return Fit(hmm, tuple(history), converged=False)


def _no_counts(n_states: int, n_mixtures: int, n_features: int) -> _Counts:
    return _Counts(np.zeros((n_states, n_states)), np.zeros((n_states, n_mixtures, 2 * n_features + 1)))


def _first_counts(sequences: Sequence[Floats], recipe: HMMRecipe) -> _Counts:
    """A left-right chain starts from equal segments of each sequence, an ergodic one from clusters."""
    n_states, observations = recipe.n_states, np.concatenate(sequences)
    affordable = len(observations) // (n_states * recipe.observations_per_gaussian)
    n_mixtures = max(1, min(recipe.n_mixtures, affordable))
    if recipe.topology == "left-right":
        states = equal_segments(sequences, n_states)
    else:
        states = _cluster(observations, n_states)

    shares = np.zeros((len(observations), n_states, n_mixtures))
    for state in np.unique(states):
        members = np.flatnonzero(states == state)
        shares[members, state, _cluster(observations[members], n_mixtures)] = 1
    counts = _no_counts(n_states, n_mixtures, observations.shape[1])
    counts.add(moments_of(observations), shares)
    owners = np.repeat(np.arange(len(sequences)), [len(s) for s in sequences])
    np.add.at(counts.moves, (states[:-1], states[1:]), owners[:-1] == owners[1:])
    return counts


def equal_segments(sequences: Sequence[Floats], n_states: int) -> Integers:
    """The state of every observation, were each sequence shared evenly along a chain."""
    by_length = {n: np.arange(n) * min(n_states, n) // n for n in set(map(len, sequences))}
    return np.concatenate([by_length[len(sequence)] for sequence in sequences])


def _cluster(points: Floats, n_clusters: int) -> Integers:
    """Keep halving the most scattered cluster across its longest direction."""
    clusters = np.zeros(len(points), dtype=np.intp)
    scatter = np.zeros(n_clusters)
    for new in range(1, n_clusters):
        widest = int(scatter.argmax())
        members = np.flatnonzero(clusters == widest)
        centred = points[members].astype(np.float64)
        centred -= centred.mean(axis=0)
        squares = np.vecdot(centred, centred)
        direction = centred[squares.argmax()]
        for _ in range(5):  # power iteration: a rough principal axis is enough
            direction = centred.T @ (centred @ direction)
            direction /= np.linalg.norm(direction) + 1e-30
        beyond = centred @ direction > 0
        if beyond.all() or not beyond.any():  # the points are all the same
            break
        clusters[members[beyond]] = new
        for cluster, part in ((widest, ~beyond), (new, beyond)):
            scatter[cluster] = squares @ part - np.square(part @ centred).sum() / part.sum()
    return clusters


def _expect(hmm: HMM, batches: Sequence[Floats]) -> tuple[float, _Counts]:
    counts = _no_counts(*hmm.means.shape)
    log_likelihood = 0.0
    for batch in batches:  # (n_frames, n_sequences, n_moments)
        components = hmm.log_components_of(batch)
        log_emit = sum_mixtures(components)
        totals, occupancy, moves = posteriors(hmm.log_start, hmm.log_trans, log_emit)
        shares = occupancy[..., None] * np.exp(components - log_emit[..., None])
        counts.add(batch.reshape(-1, batch.shape[-1]), shares.reshape(-1, *hmm.log_weights.shape))
        counts.moves += moves.sum(axis=0)
        log_likelihood += float(totals.sum())
    return log_likelihood, counts


def _maximise(counts: _Counts, whole: Floats, recipe: HMMRecipe) -> HMM:
    """`whole` holds the mean moments of all the observations."""
    n_states, pulled = recipe.n_states, counts.moments + recipe.prior_observations * whole
    means, mean_squares = np.split(pulled[..., 1:] / pulled[..., :1], 2, axis=-1)
    if recipe.covariance == "shared":  # the observations come whitened by it
        variances = np.ones_like(means)
    else:
        variances = np.maximum(mean_squares - means**2, recipe.variance_floor)

    if recipe.topology == "left-right":
        start, allowed = np.eye(n_states)[0], np.eye(n_states) + np.eye(n_states, k=1)
    else:
        start, allowed = np.ones(n_states), np.ones((n_states, n_states))
    return HMM(
        _log_shares(start),
        _log_shares((counts.moves + _PRIOR_COUNT) * allowed),
        _log_shares(counts.moments[..., 0] + _PRIOR_COUNT),
        means,
        variances,
    )


def _log_shares(counts: Floats) -> Floats:
    with np.errstate(divide="ignore"):  # a forbidden move stays at log 0
        return np.asarray(np.log(counts / counts.sum(axis=-1, keepdims=True)))
