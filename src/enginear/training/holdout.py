"""Score every recording with a model that has never heard it, nor a copy of it, nor its group."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enginear.arrays import Floats
from enginear.datasets.groups import assign_folds
from enginear.diagnosis.classifier import Classifier
from enginear.features.feature_set import FeatureSet
from enginear.parallel import map_on_cores
from enginear.progress import Progress
from enginear.training.extraction import ExampleFeatures
from enginear.training.fitting import fit_classifier

N_FOLDS = 6  # the paper's six recordings are then held out one at a time
_COPY_CORRELATION = 0.98  # two recordings this similar are copies, and must not test each other


@dataclass(frozen=True)
class HeldOut:
    example: ExampleFeatures
    misfits: Floats  # (n_windows, n_conditions)
    copy_misfits: list[Floats]  # likewise, of each kind of copy


def find_copies(examples: Sequence[ExampleFeatures]) -> list[tuple[ExampleFeatures, ExampleFeatures]]:
    """Each example that repeats an earlier one, after that one."""
    waveforms = np.array([example.waveform for example in examples], dtype=np.float32)
    pairs = []
    for later in range(1, len(examples)):
        likeness = np.abs(waveforms[:later] @ waveforms[later])
        if likeness.max() > _COPY_CORRELATION:
            pairs.append((examples[int(np.argmax(likeness > _COPY_CORRELATION))], examples[later]))
    return pairs


def scored(example: ExampleFeatures, classifier: Classifier) -> HeldOut:
    segments = example.segments
    kinds = zip(*(segment.copies for segment in segments), strict=True)
    return HeldOut(
        example,
        classifier.misfits([sequence for segment in segments for sequence in segment.clean]),
        [classifier.misfits([sequence for copies in kind for sequence in copies]) for kind in kinds],
    )


def hold_out(
    examples: Sequence[ExampleFeatures],
    labels: Sequence[str],
    features: FeatureSet,
    *,
    jobs: int,
    progress: Progress,
) -> list[HeldOut]:
    """An example is left out of the result where its condition would have nothing left to learn from."""
    labels_by_group = defaultdict(set)
    for example in examples:
        labels_by_group[example.group].add(example.label)
    folds = assign_folds(labels_by_group, N_FOLDS)

    def left_out(fold: int) -> list[ExampleFeatures]:
        taught = {x.label for x in examples if folds[x.group] != fold}
        return [x for x in examples if folds[x.group] == fold and x.label in taught]

    def run(fold: int) -> list[HeldOut]:
        taught, out = {x.label for x in examples if folds[x.group] != fold}, left_out(fold)
        if not out:
            return []
        kept = [x for x in examples if folds[x.group] != fold or x.label not in taught]
        conditions = [[s for x in kept if x.label == label for s in x.segments] for label in labels]
        classifier = fit_classifier(conditions, features)
        return [scored(example, classifier) for example in out]

    held: list[HeldOut] = []
    for fold, results in enumerate(map_on_cores(run, range(N_FOLDS), jobs=jobs)):
        held += results
        progress("Testing on held-out recordings", fold + 1, N_FOLDS)
    return held
