"""Fit the scaling and one HMM per condition."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.classifier import Classifier, Scaling
from enginear.features.feature_set import FeatureSet
from enginear.hmm.baum_welch import equal_segments, fit_hmm
from enginear.hmm.parameters import stack
from enginear.training.extraction import TrainingSegment

_COPY_VARIANCE_SHARE = 0.01  # keeps a feature that only noise changes from being scaled up too far
_LEAST_SHRINKAGE_SHARE = 0.5  # of the recipe's, however many segments there are
_LEAST_DEVIATION = 1e-4  # of a feature, relative to its size: a constant must not be blown up


def fit_classifier(
    conditions: Sequence[Sequence[TrainingSegment]],
    features: FeatureSet,
    *,
    background: Sequence[Floats] = (),
) -> Classifier:
    """`background` holds sequences of noise and voices with no machine, which get an HMM of their own."""
    recipe = features.recipe
    sequences = [
        [s for segment in segments for kind in segment.copies or [segment.clean] for s in kind]
        for segments in conditions
    ]
    clean = np.concatenate([s for segments in conditions for segment in segments for s in segment.clean])
    if recipe.hmm.covariance == "shared":
        scaling = _whitening(clean, sequences, features, n_segments=sum(map(len, conditions)))
    else:
        scaling = Scaling(clean.mean(axis=0), np.diag(1 / _deviations(clean)))
    hmms = [fit_hmm(_scaled(own, scaling), recipe.hmm).hmm for own in sequences]
    if background:
        broad = replace(  # backgrounds vary far more than a machine does
            recipe.hmm,
            covariance="diagonal",
            variance_floor=1,
            n_mixtures=4,
            observations_per_gaussian=20,
            prior_observations=2,
        )
        hmms.append(fit_hmm(_scaled(background, scaling), broad).hmm)
    return Classifier(scaling, stack(hmms), recipe.hmm.scoring)


def _scaled(sequences: Sequence[Floats], scaling: Scaling) -> list[Floats]:
    return np.split(scaling(np.concatenate(sequences)), np.cumsum([len(s) for s in sequences])[:-1])


def _deviations(observations: Floats) -> Floats:
    deviations, size = observations.std(axis=0), np.abs(observations).mean(axis=0)
    return np.where(deviations > _LEAST_DEVIATION * size, deviations, np.where(size > 0, size, np.float32(1)))


def _whitening(
    clean: Floats, sequences: Sequence[Sequence[Floats]], features: FeatureSet, *, n_segments: int
) -> Scaling:
    """Remove the covariance within conditions, so that normal variation has little weight."""
    recipe = features.recipe
    residuals = [_within_states(own, recipe.hmm.n_states) for own in sequences]
    # A few recordings estimate one feature's variance poorly, so it is averaged with that of its view.
    variances = (
        clean.var(axis=0) + _COPY_VARIANCE_SHARE * np.concatenate(residuals).var(axis=0) + np.float32(1e-8)
    )
    weights = np.ones_like(variances)
    for view in features.views:
        columns = features.columns[view.id]
        variances[columns] = (variances[columns] + variances[columns].mean()) / 2
        weights[columns] = view.weight
    scale = 1 / np.sqrt(variances)

    # Every condition has equal weight, however many recordings it has.
    covariance = sum(((own * scale).T @ (own * scale)).astype(np.float64) / len(own) for own in residuals)
    covariance = np.asarray(covariance) / len(residuals)
    sphere = max(np.trace(covariance) / len(covariance), 1e-6) * np.eye(len(covariance))
    # Correlations become reliable once there are about as many segments as features.
    shrinkage = recipe.hmm.shrinkage * max(
        _LEAST_SHRINKAGE_SHARE, 1 / (1 + (n_segments / len(covariance)) ** 2)
    )
    shrunk = (1 - shrinkage) * covariance + shrinkage * sphere
    whiten = np.linalg.inv(np.linalg.cholesky(shrunk)).T
    return Scaling(clean.mean(axis=0), ((scale * np.sqrt(weights))[:, None] * whiten).astype(np.float32))


def _within_states(sequences: Sequence[Floats], n_states: int) -> Floats:
    """Subtract the mean of each part of the sequence, so that an event's development is not noise."""
    observations = np.concatenate(sequences)
    parts = equal_segments(sequences, n_states)
    for part in np.unique(parts):
        observations[parts == part] -= observations[parts == part].mean(axis=0)
    return observations
