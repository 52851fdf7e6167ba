"""What is compared. A method learns from some examples, and then gives verdicts on others."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal, Protocol

from enginear.datasets.example import Example
from enginear.diagnosis.analyser import Analysis
from enginear.diagnosis.verdict import Verdict
from enginear.evaluation.grouping import GroupedExample, labels_of
from enginear.features.feature_set import FeatureSet
from enginear.model.model import Model
from enginear.training.extraction import ExampleFeatures
from enginear.training.train import learn

Kind = Literal["hmm", "rival", "control"]
Fitted = Callable[[GroupedExample], Verdict]


@dataclass(frozen=True)
class Described:
    """A recording analysed once, for the models of every split to judge."""

    analysis: Analysis
    notes: tuple[str, ...]


class ComparedMethod(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Kind: ...

    def fit(self, train: Sequence[GroupedExample]) -> Fitted: ...


@dataclass(frozen=True)
class FittedModel:
    model: Model
    described: Mapping[Example, Described]

    def __call__(self, example: GroupedExample) -> Verdict:
        described = self.described[example.original]
        return self.model.judge(self.model.score([described.analysis]), described.notes)


@dataclass(frozen=True)
class RecipeMethod:
    """A recipe as `train` and `diagnose` use it, with calibration and refusals."""

    features: FeatureSet
    narrowed: bool
    extracted: Mapping[Example, ExampleFeatures]
    described: Mapping[Example, Described]
    healthy: tuple[str, ...] = ()
    kind: Kind = "hmm"

    @property
    def name(self) -> str:
        return f"HMM {self.features.recipe.name}"

    def fit(self, train: Sequence[GroupedExample]) -> FittedModel:
        extracted = [self.extracted[example.original] for example in train]
        model = learn(extracted, self.features, healthy=self.healthy, narrowed=self.narrowed)
        return FittedModel(model, self.described)


@dataclass(frozen=True)
class Loudness:
    """Takes the label of the recording nearest in level. Where that works, the data proves little."""

    described: Mapping[Example, Described]
    name: str = "Loudness only"
    kind: Kind = "control"

    def fit(self, train: Sequence[GroupedExample]) -> Fitted:
        levels = [(self._level_db(example), example.label) for example in train]
        usual_db = {label: median(db for db, own in levels if own == label) for label in labels_of(train)}

        def judge(example: GroupedExample) -> Verdict:
            if not self.described[example.original].analysis.usable:
                return Verdict("unusable")
            level_db = self._level_db(example)
            _, label = min((abs(db - level_db), label) for db, label in levels)
            return Verdict("match", label, novelty=abs(level_db - usual_db[label]))

        return judge

    def _level_db(self, example: GroupedExample) -> float:
        heard = self.described[example.original].analysis.usable
        return 10 * math.log10(sum(h.power * h.sound_s for h in heard) / sum(h.sound_s for h in heard))
