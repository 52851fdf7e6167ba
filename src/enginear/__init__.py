"""Diagnose motor and engine faults from their sound."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from enginear.audio.microphone import open_microphone as open_microphone
    from enginear.audio.recording import Recording as Recording
    from enginear.audio.recording import Sound as Sound
    from enginear.datasets.example import Example as Example
    from enginear.diagnosis.verdict import Verdict as Verdict
    from enginear.errors import EnginearError as EnginearError
    from enginear.estimators import SoundClassifier as SoundClassifier
    from enginear.estimators import SoundDetector as SoundDetector
    from enginear.estimators import SoundFeatures as SoundFeatures
    from enginear.evaluation.dcase.evaluate import evaluate_dcase as evaluate_dcase
    from enginear.evaluation.dcase.result import DcaseEvaluation as DcaseEvaluation
    from enginear.evaluation.evaluate import evaluate as evaluate
    from enginear.evaluation.result import Evaluation as Evaluation
    from enginear.evidence.explanation import Explanation as Explanation
    from enginear.evidence.explanation import explain as explain
    from enginear.evidence.nameplate import Bearing as Bearing
    from enginear.evidence.nameplate import Nameplate as Nameplate
    from enginear.model.model import Model as Model
    from enginear.model.model import load as load
    from enginear.monitoring.monitor import watch as watch
    from enginear.monitoring.timeline import timeline as timeline
    from enginear.recipe import Recipe as Recipe
    from enginear.training.train import train as train
    from enginear.wear.series import Trend as Trend
    from enginear.wear.series import trend as trend

# Each name is imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "Bearing": "evidence.nameplate",
    "DcaseEvaluation": "evaluation.dcase.result",
    "EnginearError": "errors",
    "Evaluation": "evaluation.result",
    "Example": "datasets.example",
    "Explanation": "evidence.explanation",
    "Model": "model.model",
    "Nameplate": "evidence.nameplate",
    "Recipe": "recipe",
    "Recording": "audio.recording",
    "Sound": "audio.recording",
    "SoundClassifier": "estimators",
    "SoundDetector": "estimators",
    "SoundFeatures": "estimators",
    "Trend": "wear.series",
    "Verdict": "diagnosis.verdict",
    "evaluate": "evaluation.evaluate",
    "evaluate_dcase": "evaluation.dcase.evaluate",
    "explain": "evidence.explanation",
    "load": "model.model",
    "open_microphone": "audio.microphone",
    "timeline": "monitoring.timeline",
    "train": "training.train",
    "trend": "wear.series",
    "watch": "monitoring.monitor",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'enginear' has no attribute {name!r}")
    return getattr(import_module(f"enginear.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
