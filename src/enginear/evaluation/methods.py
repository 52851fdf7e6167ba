"""The methods that are compared. Each learns from some examples, and then gives verdicts on others."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from typing import Literal, Protocol

from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.diagnosis.analyser import Analysis, analyse
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadDataset, UnreadableSound
from enginear.evaluation.grouping import GroupedExample, labels_of
from enginear.features.feature_set import FeatureSet
from enginear.messages import Message
from enginear.model.model import Model
from enginear.parallel import map_on_cores
from enginear.progress import Progress, quiet
from enginear.recipe import Recipe
from enginear.training.extraction import ExampleFeatures, extract_features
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
    """A control that copies the label of the recording nearest in level. If it works, the test is weak."""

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


@dataclass(frozen=True)
class Reader:
    """Reads each recording once for each recipe, however many splits there are."""

    examples: Sequence[Example]
    tests: Sequence[Example]
    jobs: int
    progress: Progress

    def method(self, asked: Recipe) -> RecipeMethod:
        """Extract a recipe's features. Raises BadDataset for examples or tests that cannot be used."""
        extracted, used = extract_features(
            self.examples,
            asked,
            background=None,
            jobs=self.jobs,
            progress=lambda step, done, total: self.progress(f"{step} ({asked.name})", done, total),
        )
        taught = dict(zip(self.examples, extracted, strict=True))
        return RecipeMethod(used, used.recipe != asked, taught, self._describe_all(used))

    def test_features(self, recipe: Recipe) -> dict[Example, ExampleFeatures]:
        """Features of the usable test recordings. They serve only to find copies of training recordings."""
        extracted = {}
        for done, test in enumerate(self.tests, start=1):
            with suppress(BadDataset):
                [extracted[test]], _ = extract_features(
                    [test], recipe, background=None, jobs=1, progress=quiet
                )
            self.progress("Looking for copies", done, len(self.tests))
        return extracted

    def _describe_all(self, features: FeatureSet) -> dict[Example, Described]:
        def attempt(example: Example) -> Described | str:
            try:
                return _describe(example.recording, features)
            except UnreadableSound as error:
                return error.message

        every = [*self.examples, *self.tests]
        found = {}
        for example, result in zip(every, map_on_cores(attempt, every, jobs=self.jobs), strict=True):
            found[example] = result
            self.progress(f"Describing recordings ({features.recipe.name})", len(found), len(every))
        if problems := [result for result in found.values() if isinstance(result, str)]:
            raise BadDataset(Message("bad-test-recordings", n=len(problems), problems=tuple(problems)))
        return {example: result for example, result in found.items() if isinstance(result, Described)}


def _describe(recording: Recording, features: FeatureSet) -> Described:
    whole = Analysis(windows=[], samples=[], observed=[])  # the samples are too large to keep
    with recording.open() as sound:
        for analysis in analyse(sound, features):
            whole.windows.extend(analysis.windows)
            whole.observed.extend(analysis.observed)
    return Described(whole, tuple(sound.notes))
