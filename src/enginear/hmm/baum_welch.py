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
from enginear.hmm.parameters import HMM, sum_mixtures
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
    uses: Floats  # (n_states, n_mixtures)
    sums: Floats  # (n_states, n_mixtures, n_features)
    squares: Floats

    def add(self, observations: Floats, shares: Floats) -> None:
        """Credit (n, n_features) observations to the Gaussians by (n, n_states, n_mixtures) shares."""
        self.uses += shares.sum(axis=0)
        by_gaussian = shares.reshape(len(shares), -1).T
        self.sums += (by_gaussian @ observations).reshape(self.sums.shape)
        self.squares += (by_gaussian @ np.square(observations)).reshape(self.sums.shape)


def fit_hmm(sequences: Sequence[Floats], recipe: HMMRecipe) -> Fit:
    """Baum-Welch on standardised (n_frames, n_features) sequences. It uses no random numbers."""
    observations = np.concatenate(sequences).astype(np.float64)
    whole = observations.mean(axis=0), observations.var(axis=0)
    hmm = _maximise(_first_counts(sequences, observations, recipe), whole, recipe)

    by_length = defaultdict(list)
    for sequence in sequences:
        by_length[len(sequence)].append(sequence)
    batches = [np.stack(alike, axis=1).astype(np.float64) for alike in by_length.values()]

    history: list[float] = []
    for _ in range(recipe.max_rounds):
        log_likelihood, counts = _expect(hmm, batches)
        history.append(log_likelihood / len(observations))
        if len(history) > 1 and history[-1] - history[-2] < recipe.tolerance:
            return Fit(hmm, tuple(history), converged=True)
        hmm = _maximise(counts, whole, recipe)
    return Fit(hmm, tuple(history), converged=False)


def _no_counts(n_states: int, n_mixtures: int, n_features: int) -> _Counts:
    shape = n_states, n_mixtures, n_features
    return _Counts(np.zeros((n_states, n_states)), np.zeros(shape[:2]), np.zeros(shape), np.zeros(shape))


def _first_counts(sequences: Sequence[Floats], observations: Floats, recipe: HMMRecipe) -> _Counts:
    """A left-right chain starts from equal segments of each sequence, an ergodic one from clusters."""
    n_states = recipe.n_states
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
    counts.add(observations, shares)
    for path in np.split(states, np.cumsum([len(s) for s in sequences])[:-1]):
        np.add.at(counts.moves, (path[:-1], path[1:]), 1)
    return counts


def equal_segments(sequences: Sequence[Floats], n_states: int) -> Integers:
    """The state of every observation, were each sequence shared evenly along a chain."""
    return np.concatenate([np.arange(len(s)) * min(n_states, len(s)) // len(s) for s in sequences])


def _cluster(points: Floats, n_clusters: int) -> Integers:
    """Keep halving the most scattered cluster across its longest direction."""
    clusters = np.zeros(len(points), dtype=np.intp)
    scatter = np.zeros(n_clusters)
    for new in range(1, n_clusters):
        widest = int(scatter.argmax())
        members = np.flatnonzero(clusters == widest)
        centred = points[members] - points[members].mean(axis=0)
        direction = centred[(centred**2).sum(axis=1).argmax()]
        for _ in range(5):  # power iteration: a rough principal axis is enough
            direction = centred.T @ (centred @ direction)
            direction /= np.linalg.norm(direction) + 1e-30
        beyond = centred @ direction > 0
        if beyond.all() or not beyond.any():  # the points are all the same
            break
        clusters[members[beyond]] = new
        for cluster, part in ((widest, centred[~beyond]), (new, centred[beyond])):
            scatter[cluster] = part.var(axis=0).sum() * len(part)
    return clusters


def _expect(hmm: HMM, batches: Sequence[Floats]) -> tuple[float, _Counts]:
    counts = _no_counts(*hmm.means.shape)
    log_likelihood = 0.0
    for batch in batches:  # (n_frames, n_sequences, n_features)
        components = hmm.log_components(batch)
        log_emit = sum_mixtures(components)
        totals, occupancy, moves = posteriors(hmm.log_start, hmm.log_trans, log_emit)
        shares = occupancy[..., None] * np.exp(components - log_emit[..., None])
        counts.add(batch.reshape(-1, batch.shape[-1]), shares.reshape(-1, *counts.uses.shape))
        counts.moves += moves.sum(axis=0)
        log_likelihood += float(totals.sum())
    return log_likelihood, counts


def _maximise(counts: _Counts, whole: tuple[Floats, Floats], recipe: HMMRecipe) -> HMM:
    mean, variance = whole
    n_states, pull = recipe.n_states, recipe.prior_observations
    uses = counts.uses[..., None] + pull
    means = (counts.sums + pull * mean) / uses
    if recipe.covariance == "shared":  # the observations come whitened by it
        variances = np.ones_like(means)
    else:
        variances = (counts.squares + pull * (variance + mean**2)) / uses - means**2
        variances = np.maximum(variances, recipe.variance_floor)

    if recipe.topology == "left-right":
        start, allowed = np.eye(n_states)[0], np.eye(n_states) + np.eye(n_states, k=1)
    else:
        start, allowed = np.ones(n_states), np.ones((n_states, n_states))
    return HMM(
        _log_shares(start),
        _log_shares((counts.moves + _PRIOR_COUNT) * allowed),
        _log_shares(counts.uses + _PRIOR_COUNT),
        means,
        variances,
    )


def _log_shares(counts: Floats) -> Floats:
    with np.errstate(divide="ignore"):  # a forbidden move stays at log 0
        return np.asarray(np.log(counts / counts.sum(axis=-1, keepdims=True)))
