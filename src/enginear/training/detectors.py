"""Fit one condition's detector: its normal variation, and the usual distance of another visit."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.cues import SPECTRUM, Cue, cues_for
from enginear.diagnosis.detector import Detector, combined, recipe_limits
from enginear.diagnosis.references import References
from enginear.features.feature_set import FeatureSet, pool, profile_of
from enginear.method import METHOD
from enginear.training.extraction import ExampleFeatures, TrainingSegment
from enginear.training.holdout import N_FOLDS

_Item = TypeVar("_Item")
_MOST_SEGMENTS = 60  # enough for a mean; more only cost time
_ENOUGH_FOR_EDGE = 10  # with fewer recordings, one outlier could raise the match limit


class Fitted(NamedTuple):
    detector: Detector
    held_out: dict[str, float]  # each group's distance from the others, in units
    spread_db: float  # the mean difference between the peak spectra of two recordings
    n_named_groups: int  # on a fixed microphone, these are the units of a test bench


def fit_detector(
    examples: Sequence[ExampleFeatures], features: FeatureSet, misfit_units: Floats, *, healthy: bool
) -> Fitted:
    """`misfit_units` are the HMM's usual misfits, without talk and with it."""
    segments = [segment for example in examples for segment in example.segments]
    groups = [example.group for example in examples for _ in example.segments]
    # With no copies and one recording, no cue can be given a unit.
    cues = cues_for(features) if segments[0].copies or len(set(groups)) > 1 else ()
    profiles, weights = _profiles(segments), _weights(segments, features)

    between = _between_groups(segments, groups, features, cues)
    usual = _robust_rms(np.array(list(between.values()) or _within(segments, features, cues, weights)))
    visits = _from_copies(segments, References(features, cues, profiles, weights), len(cues))
    units = np.hypot(usual, visits) + 1e-6
    units[:, 1] = units[:, 0] + METHOD.window_margin * np.maximum(units[:, 1] - units[:, 0], 0)
    units[1] = units.max(axis=0)

    held_out = {group: float(combined(own[0] / units[0, 0], cues)) for group, own in between.items()}
    levels_db = [10 * math.log10(segment.power) for segment in segments]
    edge, alarm = _limits(list(held_out.values()), features)
    n_named_groups = _count_named_groups(examples)
    if healthy and features.recipe.noise.fixed_microphone and n_named_groups > 1:
        # A few good units may differ by as much as a fault does. That spread can prevent an alarm for a new
        # unit, but must not give it an OK.
        edge *= min(1, n_named_groups / METHOD.enough_units)
    detector = Detector(
        features=features,
        cues=cues,
        profiles=profiles,
        names=tuple(example.name for example in examples for _ in example.segments),
        weights=weights,
        units=units,
        # The misfit changes with the position and the phone, so it is used only if there are no cues.
        misfit_units=() if cues else tuple(misfit_units.tolist()),
        n_windows=float(np.median([len(segment.clean) for segment in segments])),
        ceiling=np.nan_to_num(np.fmax.reduce([np.median(s.peaks, axis=0) for s in segments]), nan=-np.inf),
        levels_db=(min(levels_db), max(levels_db)),
        edge=edge,
        alarm=alarm,
        healthy=healthy,
    )
    spread = usual[0, cues.index(SPECTRUM)] if SPECTRUM in cues else 0.0
    return Fitted(detector, held_out, float(spread * 10 / math.log(10)), n_named_groups)


def _count_named_groups(examples: Sequence[ExampleFeatures]) -> int:
    """Beside named groups, all recordings without one count as one more."""
    groups = {example.group if example.has_named_group else None for example in examples}
    return 0 if groups == {None} else len(groups)


def _profiles(segments: Sequence[TrainingSegment]) -> Floats:
    return np.array([segment.profile[0] for segment in segments])


def _weights(segments: Sequence[TrainingSegment], features: FeatureSet) -> Floats:
    """Each column's variance is shrunk toward its view's, because a few recordings estimate it poorly."""
    some = _some(segments)
    variances = _profiles(some).var(axis=0, ddof=min(1, len(some) - 1)) + np.float32(1e-6)
    if shifts := [visit[0] - segment.profile[0] for segment in some for visit in segment.visits]:
        variances += np.square(shifts).mean(axis=0)
    for columns in features.profile_columns.values():
        relative = variances[columns] / variances[columns].mean()
        variances[columns] = relative + METHOD.shrinkage * (1 - relative)
    return np.asarray(variances**-0.5)


def _between_groups(
    segments: Sequence[TrainingSegment], groups: Sequence[str], features: FeatureSet, cues: Sequence[Cue]
) -> dict[str, Floats]:
    """Each group's distances from the others: (2, n_cues), for a segment and for one window."""
    names, between = list(dict.fromkeys(groups)), {}
    n_folds = min(len(names), N_FOLDS)
    for fold in range(n_folds if n_folds > 1 and cues else 0):
        left_out = set(names[fold::n_folds])
        others = [segment for segment, group in zip(segments, groups, strict=True) if group not in left_out]
        references = References(features, cues, _profiles(others), _weights(others, features))
        for name in names[fold::n_folds]:
            own = _some([segment for segment, group in zip(segments, groups, strict=True) if group == name])
            distances = references.compare(np.concatenate([segment.profile for segment in own])).distances
            between[name] = _rms(distances.reshape(len(own), 2, len(cues)))
    return between


def _within(
    segments: Sequence[TrainingSegment], features: FeatureSet, cues: Sequence[Cue], weights: Floats
) -> list[Floats]:
    """Each window's distances from the rest of its segment, laid out as those of a group.

    Copies share their recording's random detail, so with one recording only this shows how that varies.
    """
    distances = []
    for segment in _some(segments) if cues else []:
        windows = np.array(list(map(profile_of, segment.clean, segment.signatures)))
        for number in range(len(windows) if len(windows) > 1 else 0):
            rest = References(features, cues, pool(np.delete(windows, number, axis=0))[None], weights)
            distances.append(rest.compare(windows[[number, number]]).distances)
    return distances or [np.zeros((2, len(cues)))]


def _from_copies(segments: Sequence[TrainingSegment], references: References, n_cues: int) -> Floats:
    """How far copies lie from their own segment: (2, 2, n_cues), laid out as `Detector.units`."""
    if not (segments[0].copies and n_cues):
        return np.zeros((2, 2, n_cues))
    visits, talked_over = [], []
    for number in _some(range(len(segments))):
        segment = segments[number]
        rows = np.concatenate([*segment.visits, *segment.talked_over])
        distances = references.compare(rows, among=np.full((len(rows), 1), number)).distances
        by_copy = list(distances.reshape(-1, 2, n_cues))
        visits += by_copy[: len(segment.visits)]
        talked_over += by_copy[len(segment.visits) :]
    return np.array([_rms(np.array(visits)), _rms(np.array(talked_over))])


def _limits(held_out: Sequence[float], features: FeatureSet) -> tuple[float, float]:
    """The recipe's match limit and alarm limit, raised if the held-out recordings need it."""
    edge, alarm = recipe_limits(features.recipe)
    furthest = float(np.quantile(held_out, 0.9, method="higher")) if held_out else alarm
    # The furthest recording may be mislabelled, so its effect is capped.
    alarm = min(max(alarm, METHOD.held_out_margin * furthest), METHOD.explained_alarm * alarm)
    if len(held_out) >= _ENOUGH_FOR_EDGE:
        edge = max(edge, float(np.quantile(held_out, 0.8, method="lower")))
    return min(edge, alarm), alarm


def _some(items: Sequence[_Item]) -> Sequence[_Item]:
    return items[:: 1 + (len(items) - 1) // _MOST_SEGMENTS]


def _rms(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(values).mean(axis=0)))


def _robust_rms(values: Floats) -> Floats:
    """The RMS with values capped at twice the median, so that one mislabelled recording cannot dominate."""
    return _rms(np.minimum(values, 2 * np.median(values, axis=0)))
