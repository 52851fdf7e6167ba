"""Read each recording once for each recipe, however many splits there are."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.diagnosis.analyser import Analysis, analyse
from enginear.errors import BadDataset, UnreadableSound
from enginear.evaluation.methods import Described, RecipeMethod
from enginear.features.feature_set import FeatureSet
from enginear.parallel import map_on_cores
from enginear.progress import Progress, quiet
from enginear.recipe import Recipe
from enginear.text import counted
from enginear.training.extraction import ExampleFeatures, extract_features


@dataclass(frozen=True)
class Reader:
    examples: Sequence[Example]
    tests: Sequence[Example]
    jobs: int
    progress: Progress

    def method(self, asked: Recipe) -> RecipeMethod:
        """Refuses the examples that `train` would, and the tests that `diagnose` could not read."""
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
        """Features of the test recordings, only for finding copies.

        An unusable one has none, and counts as wrong.
        """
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
                return str(error)

        every = [*self.examples, *self.tests]
        found = {}
        for example, result in zip(every, map_on_cores(attempt, every, jobs=self.jobs), strict=True):
            found[example] = result
            self.progress(f"Describing recordings ({features.recipe.name})", len(found), len(every))
        if problems := [result for result in found.values() if isinstance(result, str)]:
            heading = f"{counted(len(problems), 'test recording')} cannot be read. Fix or remove:"
            raise BadDataset("\n  ".join([heading, *problems]))
        return {example: result for example, result in found.items() if isinstance(result, Described)}


def _describe(recording: Recording, features: FeatureSet) -> Described:
    whole = Analysis(windows=[], samples=[], observed=[])  # the samples are too large to keep
    with recording.open() as sound:
        for analysis in analyse(sound, features):
            whole.windows.extend(analysis.windows)
            whole.observed.extend(analysis.observed)
    return Described(whole, tuple(sound.notes))
