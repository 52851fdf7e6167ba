"""Fit the confidence, the voicing limit and the usual misfit to held-out recordings."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.classifier import Classifier, probabilities
from enginear.features.feature_set import FeatureSet, summarise
from enginear.method import METHOD
from enginear.training.backgrounds import VOICES
from enginear.training.extraction import ExampleFeatures
from enginear.training.holdout import HeldOut, scored

_CAUTIOUS_SHARPNESS = 4.0  # a runner-up must fit a third worse before the best guess reaches 90%
_USUAL_SHARPNESS = 40.0  # the centre of a prior on its logarithm
_SHARPNESS_SPREAD = 0.6  # and that prior's deviation
_NOISY_SAY = 0.3  # total weight of a recording's noisy copies; the recording and its copies sum to 1
_ODD_RECORDINGS = 0.03  # the share that may be mislabelled, so that one cannot lower all confidence
_UNTESTED_MISFIT = 1.5  # the assumed ratio of new to trained misfit, if nothing can be held out
_LEAST_MISFIT = 0.1  # copies of one sound fit perfectly, which must not make all other sound unknown


def fit_sharpness(held: Sequence[HeldOut], labels: Sequence[str]) -> float:
    """The sharpness under which held-out recordings, clean and noisy, were likeliest."""
    candidates = np.geomspace(0.5, 300, 80)
    cost = 0.5 * (np.log(candidates / _USUAL_SHARPNESS) / _SHARPNESS_SPREAD) ** 2
    counts = Counter(one.example.label for one in held)
    for one in held:
        # A recording counts once however long it is, and every condition alike.
        weight = len(held) / len(counts) / counts[one.example.label]
        noisy = [(misfits, _NOISY_SAY / len(one.copy_misfits[1:])) for misfits in one.copy_misfits[1:]]
        for misfits, say in [(one.misfits, 1 - sum(say for _, say in noisy)), *noisy]:
            chances = probabilities(misfits, candidates[:, None, None])[..., labels.index(one.example.label)]
            cost -= weight * say * np.log(chances + _ODD_RECORDINGS).mean(axis=1)
    best = float(candidates[cost.argmin()])
    # Move toward the cautious value, in proportion to the conditions that could not be held out.
    tested = len(counts) / len(labels)
    return min(best, float(best**tested * _CAUTIOUS_SHARPNESS ** (1 - tested)))


def fit_voicing_limit(examples: Sequence[ExampleFeatures], features: FeatureSet) -> float:
    voicing = features.voicing(
        summarise([s for x in examples for segment in x.segments for s in segment.clean])
    )
    # The median, since somebody may have talked during training too.
    return max(METHOD.noise_voicing, METHOD.voicing_margin * float(np.median(voicing)))


def fit_misfit_units(
    label: str,
    labels: Sequence[str],
    examples: Sequence[ExampleFeatures],
    held: Sequence[HeldOut],
    classifier: Classifier,
) -> Floats:
    """The square root of a new recording's usual misfit, without speech and with it.

    A condition that could not be held out uses that of the others, or else a multiple of its training misfit.
    """
    tested = [one for one in held if one.example.label == label] or held
    misfits = []
    for one in tested or [scored(example, classifier) for example in examples]:
        own = labels.index(one.example.label)
        clean, *copies = (float(each[:, own].mean()) for each in (one.misfits, *one.copy_misfits))
        talked_over = copies.pop(VOICES) if copies else clean
        quiet = max(clean, *copies or [clean])
        misfits.append((quiet, max(quiet, talked_over)))
    units = np.sqrt(np.median(misfits, axis=0)) * (1 if tested else _UNTESTED_MISFIT)
    return np.asarray(np.maximum(units, _LEAST_MISFIT))
