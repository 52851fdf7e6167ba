"""Format 3 of the model file: every key and array by name.

The JSON header also has `format`, which is "enginear-model". `views` and `baseline_views` are ids, in the
order of their columns. `baseline_views` is the stored name of the signature's views. `detectors` has an entry
for each label: its `cues`, `misfit_units`, `n_windows`, `levels_db`, `edge`, `alarm`, and the `names` of its
references. The summary's messages are stored as `code` and `values`. `former_fingerprints` lets older results
files resume.

There is an HMM for each label, and one more for background alone if the recipe trains with noise. N is a
label's number, and a profile's columns are those of `views` and then those of `baseline_views`.

    scaling.centre, .matrix          features; features x features
    hmm.log_start, .log_trans        HMMs x states; HMMs x states x states
    hmm.log_weights                  HMMs x states x Gaussians
    hmm.means, .variances            HMMs x states x Gaussians x features
    detector.N.profiles, .weights    segments x columns; columns
    detector.N.units                 2 x 2 x cues
    detector.N.ceiling               72 bands up to 20 kHz

`sisters` has an entry for each machine whose faults it can name: its `name` and those `faults`, and its own
`recipe`, `labels`, `healthy_labels`, `sharpness` and `detectors`. The names of its arrays begin `sister.N.`
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.classifier import Classifier, Scaling
from enginear.diagnosis.cues import Cue
from enginear.diagnosis.detector import Detector
from enginear.diagnosis.sisters import Sister
from enginear.features.feature_set import FeatureSet
from enginear.features.full_band import EDGES_HZ
from enginear.hmm.parameters import HMM
from enginear.model.archive import Arrays, Header
from enginear.model.summary import Summary
from enginear.recipe import Recipe
from enginear.values import from_plain, to_plain

VERSION = 3


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """All that training learns, and so all that a model file holds."""

    labels: tuple[str, ...]
    features: FeatureSet
    classifier: Classifier
    detectors: tuple[Detector, ...]  # one for each label
    voicing_limit: float  # more than this is somebody talking, and not the machine
    sharpness: float  # how far a margin over the other conditions can be trusted
    summary: Summary
    method_version: int  # of its training
    former_fingerprints: tuple[str, ...] = ()  # those that it had in older formats
    sisters: tuple[Sister, ...] = ()  # other machines of its type, whose faults it can name

    @property
    def recipe(self) -> Recipe:
        return self.features.recipe

    @property
    def all_labels(self) -> tuple[str, ...]:
        """The labels that a verdict may have: the model's own, and then its sisters' faults."""
        return tuple(dict.fromkeys([*self.labels, *(x for sister in self.sisters for x in sister.faults)]))

    @property
    def healthy_labels(self) -> tuple[str, ...]:
        return tuple(x for x, detector in zip(self.labels, self.detectors, strict=True) if detector.healthy)

    def to_stored(self) -> tuple[Header, Arrays]:
        conditions, arrays = _stored_conditions(self)
        header = {
            "version": VERSION,
            "method_version": self.method_version,
            "views": self.features.view_ids,
            "baseline_views": self.features.signature_view_ids,
            **conditions,
            "voicing_limit": float(self.voicing_limit),
            "summary": self.summary.to_stored(),
            "former_fingerprints": self.former_fingerprints,
        }
        sisters = []
        for number, sister in enumerate(self.sisters):
            conditions, own = _stored_conditions(sister)
            sisters.append({"name": sister.name, "faults": sister.faults, **conditions})
            arrays = {**arrays, **{f"sister.{number}.{name}": array for name, array in own.items()}}
        return header | {"sisters": sisters}, {name: np.ascontiguousarray(x) for name, x in arrays.items()}

    @classmethod
    def from_stored(cls, header: Header, arrays: Arrays) -> Self:
        """Raises ValueError, LookupError or TypeError unless all is there, fits, and can be scored with."""
        features = FeatureSet(
            from_plain(header["recipe"], Recipe), _texts(header["views"]), _texts(header["baseline_views"])
        )
        labels, classifier, detectors = _conditions(header, arrays, features)
        sisters = enumerate(header.get("sisters", ()))  # older formats have none
        return cls(
            labels,
            features,
            classifier,
            detectors,
            _positive(header["voicing_limit"]),
            _positive(header["sharpness"]),
            Summary.from_stored(header["summary"]),
            from_plain(header["method_version"], int),
            _texts(header["former_fingerprints"]),
            tuple(_sister(stored, arrays, f"sister.{number}.", features) for number, stored in sisters),
        )


def _stored_conditions(known: Trained | Sister) -> tuple[Header, Arrays]:
    scaling, hmms, detectors = known.classifier.scaling, known.classifier.hmms, known.detectors
    header = {
        "recipe": to_plain(detectors[0].features.recipe),
        "labels": known.labels,
        "healthy_labels": [x for x, one in zip(known.labels, detectors, strict=True) if one.healthy],
        "sharpness": float(known.sharpness),
        "detectors": [_stored_detector(detector) for detector in detectors],
    }
    arrays = {
        "scaling.centre": scaling.centre,
        "scaling.matrix": scaling.matrix,
        "hmm.log_start": hmms.log_start,
        "hmm.log_trans": hmms.log_trans,
        "hmm.log_weights": hmms.log_weights,
        "hmm.means": hmms.means,
        "hmm.variances": hmms.variances,
    }
    for number, detector in enumerate(detectors):
        arrays |= {
            f"detector.{number}.profiles": detector.profiles,
            f"detector.{number}.weights": detector.weights,
            f"detector.{number}.units": detector.units,
            f"detector.{number}.ceiling": detector.ceiling,
        }
    return header, arrays


def _conditions(
    header: Header, arrays: Arrays, features: FeatureSet
) -> tuple[tuple[str, ...], Classifier, tuple[Detector, ...]]:
    labels, healthy = _texts(header["labels"]), _texts(header["healthy_labels"])
    if not labels or len(set(labels)) < len(labels) or not set(healthy) <= set(labels):
        raise ValueError(labels)
    detectors = tuple(
        _detector(stored, arrays, number, features, healthy=label in healthy)
        for number, (label, stored) in enumerate(zip(labels, header["detectors"], strict=True))
    )
    return labels, _classifier(arrays, features, len(labels)), detectors


def _sister(stored: Header, arrays: Arrays, prefix: str, features: FeatureSet) -> Sister:
    own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
    own_features = replace(features, recipe=from_plain(stored["recipe"], Recipe))
    labels, classifier, detectors = _conditions(stored, own, own_features)
    faults, healthy = _texts(stored["faults"]), set(_texts(stored["healthy_labels"]))
    if not (healthy and set(faults) <= set(labels) - healthy and features.hears_like(own_features)):
        raise ValueError(faults)
    name, sharpness = from_plain(stored["name"], str), _positive(stored["sharpness"])
    return Sister(name, faults, labels, classifier, detectors, sharpness)


def _stored_detector(detector: Detector) -> Header:
    return {
        "cues": to_plain(detector.cues),
        "misfit_units": [float(unit) for unit in detector.misfit_units],
        "names": detector.names,
        "n_windows": float(detector.n_windows),
        "levels_db": [float(level_db) for level_db in detector.levels_db],
        "edge": float(detector.edge),
        "alarm": float(detector.alarm),
    }


def _classifier(arrays: Arrays, features: FeatureSet, n_labels: int) -> Classifier:
    recipe, n_features = features.recipe, features.n_features
    states = n_labels + bool(recipe.noise.copies_s), recipe.hmm.n_states
    gaussians = *states, arrays["hmm.log_weights"].shape[-1]
    scaling = Scaling(
        _array(arrays["scaling.centre"], [n_features]),
        _array(arrays["scaling.matrix"], [n_features, n_features]),
    )
    hmms = HMM(
        _array(arrays["hmm.log_start"], states, logs=True),
        _array(arrays["hmm.log_trans"], [*states, states[1]], logs=True),
        _array(arrays["hmm.log_weights"], gaussians, logs=True),
        _array(arrays["hmm.means"], [*gaussians, n_features]),
        _array(arrays["hmm.variances"], [*gaussians, n_features], above=0),
    )
    return Classifier(scaling, hmms, recipe.hmm.scoring)


def _detector(
    stored: Header, arrays: Arrays, number: int, features: FeatureSet, *, healthy: bool
) -> Detector:
    key, names, cues = (
        f"detector.{number}",
        _texts(stored["names"]),
        from_plain(stored["cues"], tuple[Cue, ...]),
    )
    misfit_units = tuple(map(_positive, stored["misfit_units"]))
    if not {cue.view for cue in cues} <= features.profile_columns.keys():
        raise ValueError(cues)
    if len(misfit_units) != 2 and (misfit_units or all(cue.role != "joint" for cue in cues)):
        raise ValueError(misfit_units)
    n_columns = max(columns.stop for columns in features.profile_columns.values())
    ceiling, (quietest_db, loudest_db) = arrays[f"{key}.ceiling"], map(_finite, stored["levels_db"])
    _array(np.maximum(ceiling, 0), [len(EDGES_HZ) - 1])  # -inf marks a band that was never heard
    return Detector(
        features,
        cues,
        _array(arrays[f"{key}.profiles"], [len(names), n_columns]),
        names,
        _array(arrays[f"{key}.weights"], [n_columns], above=0),
        _array(arrays[f"{key}.units"], [2, 2, len(cues)], above=0) if cues else np.ones((2, 2, 0)),
        misfit_units,
        _positive(stored["n_windows"]),
        ceiling,
        (quietest_db, loudest_db),
        _positive(stored["edge"]),
        _positive(stored["alarm"]),
        healthy,
    )


def _array(array: Floats, shape: Sequence[int], *, above: float = -np.inf, logs: bool = False) -> Floats:
    """Log probabilities may hold -inf, though not a whole row of it."""
    if array.shape != tuple(shape) or not array.size:
        raise ValueError(array.shape)
    numbers = array.max(axis=-1) if logs else array
    if not above < numbers.min() <= numbers.max() < np.inf:
        raise ValueError("out of range")
    return array


def _texts(plain: Any) -> tuple[str, ...]:
    return from_plain(plain, tuple[str, ...])


def _finite(plain: Any, *, above: float = -np.inf) -> float:
    if not above < (number := from_plain(plain, float)) < np.inf:
        raise ValueError(number)
    return number


def _positive(plain: Any) -> float:
    return _finite(plain, above=0)
