"""enginear in scikit-learn: a classifier, a novelty detector and a transformer."""

# ruff: noqa: N803, as X is scikit-learn's name

import numbers
import operator
import os
from collections.abc import Iterator, Sized
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from enginear.arrays import Floats
from enginear.audio.recording import Recording, as_recording
from enginear.datasets.example import Example
from enginear.datasets.labels import label_key, tidy_label
from enginear.diagnosis.analyser import WindowResult, analyse
from enginear.diagnosis.gate import refusal
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadDataset, UnusableSound
from enginear.features.feature_set import FeatureSet
from enginear.messages import Message
from enginear.parallel import map_on_cores
from enginear.recipe import Recipe
from enginear.recipe_file import RecipeName, find_recipe
from enginear.training.extraction import narrowed_to, rate_and_length
from enginear.training.train import train


class _BadInput(BadDataset, ValueError):
    """scikit-learn expects a ValueError."""


class _SoundEstimator(BaseEstimator):  # type: ignore[misc]
    """Subclasses are dataclasses, since scikit-learn needs an `__init__` that only stores its arguments."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.three_d_array = tags.input_tags.string = True
        return tags

    def _recipe(self) -> Recipe:
        return find_recipe(self.recipe, events=self.events)

    def _recordings(self, entries: Any) -> list[Recording]:
        table = entries.to_numpy() if hasattr(entries, "to_numpy") else entries  # a frame lists its columns
        if getattr(table, "shape", ())[1:] == (1,):
            table = table[:, 0]
        listed: list[Any] = [None] if isinstance(table, str | os.PathLike | Recording) else list(table)
        if not listed:
            raise _BadInput(Message("x-empty"))
        if any(entry is None or isinstance(entry, numbers.Number) for entry in listed):
            raise _BadInput(Message("x-not-recordings"))
        recordings = [as_recording(entry, rate=self.rate, channel=self.channel) for entry in listed]
        return [
            r if r.title or isinstance(r.source, Path) else replace(r, title=f"X[{index}]")
            for index, r in enumerate(recordings)
        ]


class _ModelEstimator(_SoundEstimator):
    def diagnose(self, X: Any) -> list[Verdict]:
        """The full verdict for each recording in `X`, which also says whether to trust the prediction."""
        check_is_fitted(self)
        return [self.model_.diagnose(recording) for recording in self._recordings(X)]

    def _verdicts_with(self, attribute: str, X: Any) -> Iterator[Verdict]:
        """Raises UnusableSound for a recording whose verdict lacks the attribute."""
        check_is_fitted(self)
        for recording in self._recordings(X):
            if getattr(verdict := self.model_.diagnose(recording), attribute) is None:
                raise UnusableSound(Message("unusable-sound", name=recording.name, reason=verdict.reason))
            yield verdict


@dataclass(eq=False, repr=False)
class SoundClassifier(ClassifierMixin, _ModelEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of whole recordings.

    Each entry of X is a path, a Recording, or samples at `rate`, of any length. So a splitter can never put
    windows of one recording on both sides. y needs two or more classes, as text, integers or booleans.

    Args:
        n_states, n_mixtures: If given, they replace the recipe's values.
        recipe, events, rate, channel, jobs: As for `train`.

    Attributes:
        classes_: The labels as they were given.
        model_: The Model. Its labels are the text of `classes_`.

    >>> classifier = enginear.SoundClassifier("paper").fit(["healthy.wav", "today.wav"], ["good", "bad"])
    >>> classifier.predict(["today.wav"]).tolist()
    ['bad']
    """

    recipe: RecipeName = "default"
    _: KW_ONLY
    n_states: int | None = None
    n_mixtures: int | None = None
    events: bool = False
    rate: float | None = None
    channel: int | str | None = None
    jobs: int = 1

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train on recordings `X` with labels `y`. Calibration holds out each of the `groups` as a whole."""
        recordings, labels = self._recordings(X), column_or_1d(y, warn=True)
        _check_length(labels, "y", recordings)
        check_classification_targets(labels)
        classes, indices = np.unique(labels, return_inverse=True)
        if len(classes) == 1:
            raise _BadInput(Message("y-has-one-class"))
        if len({label_key(str(label)) for label in classes}) < len(classes):
            raise _BadInput(Message("y-spelt-twice", labels=str(classes.tolist())))
        examples = _examples(recordings, [str(classes[index]) for index in indices], groups)
        self.model_ = train(examples, recipe=self._full_recipe(), jobs=self.jobs)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities for `X`, of shape (n_recordings, n_classes). Raises UnusableSound, as for silence."""
        # A verdict's probabilities are rounded. A small term keeps the best guess highest, and none at zero.
        chances = np.array(
            [
                [verdict.probabilities[x] + 1e-6 * (1 + (x == verdict.best_guess)) for x in self._labels]
                for verdict in self._verdicts_with("best_guess", X)
            ]
        )
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        """The best guess for each recording in `X`, however doubtful it is."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    @property
    def _labels(self) -> list[str]:
        return [tidy_label(str(label)) for label in self.classes_]

    def _full_recipe(self) -> Recipe:
        recipe = self._recipe()
        # A grid made with NumPy holds NumPy integers, which a model file cannot.
        sizes = {"n_states": self.n_states, "n_mixtures": self.n_mixtures}
        given: dict[str, Any] = {name: operator.index(n) for name, n in sizes.items() if n is not None}
        return replace(recipe, hmm=replace(recipe.hmm, **given))


@dataclass(eq=False, repr=False)
class SoundDetector(_ModelEstimator):
    """A scikit-learn novelty detector, fitted on normal recordings alone.

    X is as for SoundClassifier. There is no `fit_predict`, since training recordings always look normal.

    Args:
        limit: As for `Model.with_limit`.
        recipe, fixed_microphone, events, rate, channel, jobs: As for `train`.

    Attributes:
        model_: The Model.
        offset_: The score at the alarm limit.

    >>> enginear.SoundDetector().fit(["healthy.wav"]).predict(["today.wav"]).tolist()
    [-1]
    """

    recipe: RecipeName = "default"
    _: KW_ONLY
    fixed_microphone: bool = False
    limit: float | None = None
    events: bool = False
    rate: float | None = None
    channel: int | str | None = None
    jobs: int = 1

    def fit(self, X: Any, y: object = None, groups: ArrayLike | None = None) -> Self:
        """Train on the normal recordings `X`. `y` is ignored. `groups` names the unit of each recording."""
        recordings = self._recordings(X)
        examples = _examples(recordings, ["normal"] * len(recordings), groups)
        model = train(examples, recipe=self._recipe(), fixed_microphone=self.fixed_microphone, jobs=self.jobs)
        self.model_, self.offset_ = model if self.limit is None else model.with_limit(self.limit), -1.0
        return self

    def score_samples(self, X: Any) -> Floats:
        """Minus the `novelty` of each recording in `X`. Raises UnusableSound, as for silence."""
        return -np.array([verdict.novelty for verdict in self._verdicts_with("novelty", X)], float)

    def decision_function(self, X: Any) -> Floats:
        """The scores of `X` minus `offset_`. They are negative past the alarm limit."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> NDArray[np.int_]:
        """For each recording in `X`, -1 past the alarm limit and else 1, even for doubtful sound."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "outlier_detector"
        return tags


@dataclass(eq=False, repr=False)
class SoundFeatures(TransformerMixin, _SoundEstimator):  # type: ignore[misc]
    """A scikit-learn transformer that gives one row of features for each recording.

    A row has the mean of each feature, and then the standard deviation of each. X is as for SoundClassifier.

    Args:
        recipe, events, rate, channel, jobs: As for `train`.

    Attributes:
        features_: The FeatureSet.

    >>> enginear.SoundFeatures("paper").fit_transform(["healthy.wav", "today.wav"]).shape
    (2, 86)
    """

    recipe: RecipeName = "default"
    _: KW_ONLY
    events: bool = False
    rate: float | None = None
    channel: int | str | None = None
    jobs: int = 1

    def fit(self, X: Any, y: object = None) -> Self:
        """Limit the frequency band to what every recording in `X` contains. `y` is ignored."""
        rates_hz = [rate_and_length(recording)[0] for recording in self._recordings(X)]
        recipe = narrowed_to(self._recipe(), rates_hz)
        self.features_ = FeatureSet(recipe, FeatureSet.for_training(recipe).view_ids)
        return self

    def transform(self, X: Any) -> Floats:
        """Features of `X`, of shape (n_recordings, n_features). Raises UnusableSound, as for silence."""
        check_is_fitted(self)
        rows = list(map_on_cores(self._row, self._recordings(X), jobs=self.jobs))
        return np.array(rows, float).reshape(-1, 2 * self.features_.n_features)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Names such as `mfcc_3_0-7200Hz_mean`: view, column, band, statistic. Ignores `input_features`."""
        check_is_fitted(self)
        names = [
            f"{view_id}_{number}_{low_hz:.0f}-{high_hz:.0f}Hz_{statistic}"
            for statistic in ("mean", "std")
            for view_id in self.features_.view_ids
            for number, (low_hz, high_hz) in enumerate(self.features_.bands[view_id])
        ]
        return np.array(names, object)

    def _row(self, recording: Recording) -> Floats:
        windows: list[WindowResult] = []
        sequences: list[Floats] = []
        with recording.open() as sound:
            for analysis in analyse(sound, self.features_):
                windows += analysis.windows
                sequences += analysis.sequences
        if refused := refusal(windows, self.features_.recipe.sound):
            raise UnusableSound(Message("unusable-sound", name=recording.name, reason=refused.reason))
        observations = np.concatenate(sequences, dtype=float)
        return np.concatenate([observations.mean(axis=0), observations.std(axis=0)])


def _examples(recordings: list[Recording], labels: list[str], groups: ArrayLike | None) -> list[Example]:
    names = [r.name for r in recordings] if groups is None else list(map(str, column_or_1d(groups)))
    _check_length(names, "groups", recordings)
    return list(map(Example, recordings, labels, names))


def _check_length(values: Sized, name: str, recordings: Sized) -> None:
    if len(values) != len(recordings):
        raise _BadInput(Message("lengths-differ", n=len(recordings), name=name, n_values=len(values)))
