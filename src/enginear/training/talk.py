"""Find training recordings with speech and no machine. Training on them would make all speech a match."""

from collections.abc import Callable, Sequence

import numpy as np

from enginear.diagnosis.analyser import Analysis, Observed, WindowResult
from enginear.errors import NotAMachine
from enginear.features.feature_set import FeatureSet, summarise
from enginear.messages import Message
from enginear.method import METHOD
from enginear.model.model import Model
from enginear.training.extraction import ExampleFeatures


def refuse_talk(
    examples: Sequence[ExampleFeatures],
    features: FeatureSet,
    learn: Callable[[Sequence[ExampleFeatures]], Model],
) -> None:
    """A model of the other recordings decides. If a whole condition sounds voiced, that is the machine."""
    voiced = [
        _voicing(example, features) > METHOD.noise_voicing + METHOD.loud_voicing for example in examples
    ]
    others = [example for example, is_voiced in zip(examples, voiced, strict=True) if not is_voiced]
    labels = {example.label for example in others}
    suspects = [x for x, is_voiced in zip(examples, voiced, strict=True) if is_voiced and x.label in labels]
    if not suspects:
        return
    model = learn(others)
    if talk := [x for x in suspects if model.judge(model.score([_analysis(x)])).code == "drowned-out"]:
        problems = tuple(Message("about", name=x.name, message=Message("drowned-out")) for x in talk)
        raise NotAMachine(
            Message("bad-recordings", n=len(talk), problems=problems), tuple(x.group for x in talk)
        )


def _voicing(example: ExampleFeatures, features: FeatureSet) -> float:
    return float(
        np.median(features.voicing(summarise([s for segment in example.segments for s in segment.clean])))
    )


def _analysis(example: ExampleFeatures) -> Analysis:
    """Rebuild an example's Analysis from the windows that training kept."""
    windows: list[WindowResult] = []
    observed: list[Observed] = []
    for segment in example.segments:
        observed += map(Observed, segment.clean, segment.signatures, segment.peaks)
        windows += [WindowResult(0, 1, 1, example.rate_hz, segment.power, None)] * len(segment.clean)
    return Analysis(windows, [], observed)
