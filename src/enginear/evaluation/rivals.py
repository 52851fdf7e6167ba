"""The neural network and the SVM that the paper compares with, tuned so that the comparison is fair.

Each gets the standardised mean and deviation of the paper's 43 features in every window, with equal weight
for each condition. Its settings are chosen by cross-validation within the training data. A recording's
windows are pooled, as for the HMMs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from enginear.arrays import Floats
from enginear.datasets.example import Example
from enginear.diagnosis.verdict import Verdict
from enginear.evaluation.grouping import GroupedExample, labels_of
from enginear.evaluation.methods import Described, Fitted, Kind
from enginear.evaluation.metrics import Outcome, share
from enginear.evaluation.splits import make_splits

_MOST_WINDOWS = 3000  # an SVM's training time grows with the square of their number
_EVENT_PARTS = 3


@dataclass(frozen=True)
class Rival:
    name: str
    candidates: Sequence[Any]  # scikit-learn classifiers; the first is used unless another does better
    vectors: Mapping[Example, Floats]  # (n_windows, n_values)
    kind: Kind = "rival"

    def fit(self, train: Sequence[GroupedExample]) -> Fitted:
        inner = make_splits(train, tests=None, shots=None)
        if {example.label for split in inner for example in split.test} != labels_of(train):
            # Some condition cannot be tested, so tuning would favour a setting that never predicts it.
            return self._fit(self.candidates[0], train)

        def accuracy(candidate: Any) -> float:
            outcomes = []
            for split in inner:
                judge = self._fit(candidate, split.train)
                outcomes += [
                    Outcome(example, judge(example).label == example.label) for example in split.test
                ]
            return found.value if (found := share(outcomes, by_condition=True)) else 0.0

        return self._fit(max(self.candidates, key=accuracy), train)

    def _fit(self, candidate: Any, train: Sequence[GroupedExample]) -> Fitted:
        labels = sorted(labels_of(train))
        ordered = sorted(train, key=lambda example: example.rank)
        own = [np.concatenate([self.vectors[c.original] for c in ordered if c.label == x]) for x in labels]
        n_each = max(1, min(max(map(len, own)), _MOST_WINDOWS // len(labels)))
        evened = [windows[np.arange(n_each) * len(windows) // n_each] for windows in own]
        classifier = make_pipeline(StandardScaler(), clone(candidate))
        if len(labels) > 1:
            classifier.fit(np.concatenate(evened), np.repeat(np.arange(len(labels)), n_each))

        def judge(example: GroupedExample) -> Verdict:
            if not len(windows := self.vectors[example.original]):
                return Verdict("unusable")
            return Verdict("match", labels[_pooled(classifier, windows) if len(labels) > 1 else 0])

        return judge


def _pooled(classifier: Any, windows: Floats) -> int:
    if hasattr(classifier, "predict_proba"):
        return int(classifier.predict_proba(windows).mean(axis=0).argmax())
    margins = classifier.decision_function(windows).mean(axis=0)
    return int(margins.argmax() if margins.ndim else margins > 0)  # two conditions have one margin


def make_rivals(described: Mapping[Example, Described], *, events: bool) -> list[Rival]:
    """An event is summarised part by part, so that the rivals can use its order too."""
    vectors = {
        example: np.array(
            [_summary(s, _EVENT_PARTS if events else 1) for s in each.analysis.sequences], np.float64
        )
        for example, each in described.items()
    }
    n_values = max(windows.shape[-1] for windows in vectors.values())
    networks = [
        MLPClassifier((64,), alpha=alpha, solver="lbfgs", max_iter=100, random_state=0) for alpha in (1, 0.01)
    ]
    # Linear first: with only a few windows, an RBF kernel finds all new data equally distant.
    machines = [SVC(kernel="linear", C=0.1)]
    machines += [SVC(C=c, gamma=width / n_values) for c, width in ((10, 1), (1, 1), (10, 0.1), (100, 0.1))]
    return [Rival("Neural network", networks, vectors), Rival("SVM", machines, vectors)]


def _summary(sequence: Floats, n_parts: int) -> Floats:
    parts = np.array_split(sequence, n_parts) if len(sequence) >= n_parts else [sequence] * n_parts
    return np.concatenate([moment for part in parts for moment in (part.mean(axis=0), part.std(axis=0))])
