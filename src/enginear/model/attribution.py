"""Which aspects and frequency bands drove a verdict, worked out from the model's own scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enginear.arrays import Floats
from enginear.audio.recording import Recording
from enginear.diagnosis.analyser import analyse
from enginear.diagnosis.classifier import Classifier
from enginear.features.view import Band, View
from enginear.hmm.inference import viterbi_path
from enginear.hmm.parameters import sum_mixtures
from enginear.messages import Message
from enginear.model.model import Model

_MOST_WINDOWS = 60
_N_CONTRIBUTIONS, _N_CLOSEST = 5, 3
_LEAST_SHARE = 0.03


@dataclass(frozen=True)
class Contribution:
    aspect: str
    low_hz: float
    high_hz: float
    share: float  # of all the evidence for the answer
    sentence: Message


@dataclass(frozen=True)
class Neighbour:
    name: str
    label: str
    distance: float  # RMS, in the model's scaled features


@dataclass(frozen=True)
class Attribution:
    question: Message
    drivers: tuple[Contribution, ...]  # greatest first
    closest: tuple[Neighbour, ...]


def attribute(model: Model, recording: Recording) -> Attribution:
    """Split the margin over the second best by view and band. If nothing trained fits, split the misfit."""
    sequences, novelties = _first_windows(model, recording)
    if not sequences:
        return Attribution(Message("nothing-scored"), (), ())
    classifier = model.classifier
    best, *rest = np.argsort(
        classifier.misfits(sequences).mean(axis=0)[: len(model.labels)], kind="stable"
    ).tolist()
    misfit, residual = split_misfit(classifier, sequences, best)
    label = model.labels[best]
    if rest and np.median(novelties) < 1:
        rival_misfit, residual = split_misfit(classifier, sequences, rest[0])
        question, reference = (
            Message("why-not-rival", label=label, rival=model.labels[rest[0]]),
            model.labels[rest[0]],
        )
        evidence: Floats = rival_misfit - misfit
    else:
        question, reference = Message("where-it-differs", label=label), label
        # Every feature has a small random misfit, which would add up to a false finding in a large view.
        evidence = np.maximum(misfit - np.quantile(misfit, 0.9), 0)
    summary = np.concatenate(sequences).mean(axis=0)
    return Attribution(question, _strongest(model, evidence, residual, reference), _closest(model, summary))


def _first_windows(model: Model, recording: Recording) -> tuple[list[Floats], list[float]]:
    sequences, novelties, scorer = [], [], model.scorer()
    with recording.open() as sound:
        for analysis in analyse(sound, model.features):
            sequences += analysis.sequences
            novelties += [window.scores.novelty for window in scorer.score(analysis) if window.scores]
            if len(sequences) >= _MOST_WINDOWS:
                break
    return sequences[:_MOST_WINDOWS], novelties[:_MOST_WINDOWS]


def split_misfit(
    classifier: Classifier, sequences: Sequence[Floats], condition: int
) -> tuple[Floats, Floats]:
    """Each feature's part of -2 log density along the best path, and its mean residual in its own units."""
    hmms, matrix = classifier.hmms, classifier.scaling.matrix.astype(np.float64)
    scaled, variances = [], []
    for sequence in sequences:
        observations = classifier.scaling(sequence).astype(np.float64)
        components = hmms.log_components(observations)[:, condition]
        states = viterbi_path(hmms.log_start[condition], hmms.log_trans[condition], sum_mixtures(components))
        gaussians = components[np.arange(len(states)), states].argmax(axis=-1)
        scaled.append(observations - hmms.means[condition, states, gaussians])
        variances.append(hmms.variances[condition, states, gaussians])
    residuals, spread = np.concatenate(scaled), np.concatenate(variances)
    natural = np.linalg.solve(matrix.T, residuals.T).T
    # r' P r is the sum over features of r times P r, so the parts add up to the score itself.
    parts = natural * ((residuals / spread) @ matrix.T) + np.log(spread)
    return parts.mean(axis=0), natural.mean(axis=0)


def _strongest(model: Model, evidence: Floats, residual: Floats, reference: str) -> tuple[Contribution, ...]:
    columns = [(view, band) for view in model.features.views for band in model.features.bands[view.id]]
    groups = defaultdict(list)
    for index, (view, band) in enumerate(columns):
        groups[view, _octave(band)].append(index)
    totals = {key: float(evidence[members].sum()) for key, members in groups.items()}
    whole = sum(total for total in totals.values() if total > 0)

    drivers = []
    for key in sorted(totals, key=totals.__getitem__, reverse=True)[:_N_CONTRIBUTIONS]:
        if totals[key] <= _LEAST_SHARE * whole:
            break
        members = np.array(groups[key])
        telling = members[evidence[members] >= 0.25 * evidence[members].max()]
        low_hz, high_hz = min(columns[i][1][0] for i in telling), max(columns[i][1][1] for i in telling)
        lean = float(np.average(np.sign(residual[telling]), weights=evidence[telling]))
        sentence = _sentence(key[0], (low_hz, high_hz), lean, reference)
        drivers.append(
            Contribution(key[0].name, round(low_hz), round(high_hz), round(totals[key] / whole, 3), sentence)
        )
    return tuple(drivers)


def _octave(band: Band) -> int:
    return int(np.log2(max(sum(band) / 2, 32) / 31.25))


def _sentence(view: View, band: Band, lean: float, reference: str) -> Message:
    (low_hz, high_hz), noun = band, view.name if view.more_of is None else view.more_of
    if abs(lean) < 0.5 or not noun:
        return Message("pattern-differs", aspect=view.name, low_hz=low_hz, high_hz=high_hz, label=reference)
    if lean > 0:
        return Message("stronger", aspect=noun, low_hz=low_hz, high_hz=high_hz, label=reference)
    return Message("weaker", aspect=noun, low_hz=low_hz, high_hz=high_hz, label=reference)


def _closest(model: Model, summary: Floats) -> tuple[Neighbour, ...]:
    scaling = model.classifier.scaling
    nearest: dict[tuple[str, str], float] = {}
    for label, detector in zip(model.labels, model.detectors, strict=True):
        references = detector.profiles[:, : len(summary)]
        distances = np.sqrt(((scaling(references) - scaling(summary)) ** 2).mean(axis=1))
        for name, distance in zip(detector.names, distances.tolist(), strict=True):
            nearest[name, label] = min(distance, nearest.get((name, label), distance))
    ranked = sorted(nearest, key=nearest.__getitem__)[:_N_CLOSEST]
    return tuple(Neighbour(name, label, round(nearest[name, label], 3)) for name, label in ranked)
