"""The distance of a sound from one condition, in units of the change between two visits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from enginear.arrays import Floats, Integers
from enginear.diagnosis.cues import Cue
from enginear.diagnosis.differences import describe_gaps, describe_tone
from enginear.diagnosis.references import References
from enginear.diagnosis.scores import Distance
from enginear.features.feature_set import FeatureSet
from enginear.features.full_band import new_tones_db
from enginear.method import METHOD
from enginear.recipe import Recipe

_MISFIT = Cue("misfit")


class Sounds(NamedTuple):
    """Windows, or segments that pool several. Each array has a row for each."""

    profiles: Floats
    peaks: Floats  # over the full band
    misfits: Floats  # under this condition's HMM
    n_windows: Integers
    talk: Floats  # from 0 with no sign of a voice, to 1 where somebody is talking

    def only(self, rows: Sequence[int]) -> "Sounds":
        """`rows` are in rising order."""
        return self if len(rows) == len(self.talk) else Sounds(*map(itemgetter(rows), self))


@dataclass(frozen=True)
class Detector:
    features: FeatureSet
    cues: tuple[Cue, ...]
    profiles: Floats  # (n_segments, n_columns): the references, one for each segment trained on
    names: tuple[str, ...]  # the recording behind each reference
    weights: Floats  # (n_columns,): lower where a column varies anyway
    units: Floats  # each cue's harmless distance: [without talk, with talk] x [segment, window] x cues
    misfit_units: tuple[float, ...]  # of the HMM's misfit, without talk and with it; empty if it is no cue
    n_windows: float  # in a usual segment trained on
    ceiling: Floats  # (n_bands,): the highest full-band peaks trained on; -inf where none held the band
    levels_db: tuple[float, float]  # of the quietest and the loudest segment trained on
    edge: float  # the match limit: the distance, in units, up to which sound may match
    alarm: float  # the alarm limit: the distance from which sound is unknown
    healthy: bool

    @cached_property
    def mean_observation(self) -> Floats:
        return np.asarray(self.profiles[:, : self.features.n_features].mean(axis=0))

    def measure(self, sounds: Sounds) -> list[Distance]:
        """The speed takes long to measure, so it is measured only for sound that does not match as it is."""
        tones_db = new_tones_db(sounds.peaks, self.ceiling, top_hz=self.features.recipe.sound.top_hz)
        distances = self._measure(sounds, tones_db, in_orders=False)
        if rows := [row for row, each in enumerate(distances) if max(each.doubt, each.covered) >= 1]:
            again = self._measure(sounds.only(rows), tones_db[rows], in_orders=True)
            for row, distance in zip(rows, again, strict=True):
                distances[row] = distance
        return distances

    def _measure(self, sounds: Sounds, tones_db: Floats, *, in_orders: bool) -> list[Distance]:
        compared = self._references.compare(sounds.profiles, in_orders=in_orders)
        by_cue = compared.distances / self._units_by_length.take(sounds.n_windows - 1, axis=1, mode="clip")
        covered = by_cue[0] @ [(cue.role == "covered") / METHOD.covered for cue in self.cues]
        cues = self.cues
        if self.misfit_units:
            misfits = np.sqrt(sounds.misfits) / np.array(self.misfit_units)[:, None]
            by_cue, cues = np.concatenate([by_cue, misfits[..., None]], axis=-1), (*cues, _MISFIT)
        by_cue[1] = by_cue[0] + sounds.talk[:, None] * (by_cue[1] - by_cue[0])  # with the talk that was heard
        quiet, as_heard = combined(by_cue, cues).tolist()

        distances = []
        for row, tone_db in enumerate(tones_db.max(axis=1).tolist()):
            # Speech may hide a fault, so it can prevent an alarm but cannot give an OK.
            novelty, doubt = (
                as_heard[row] / self.alarm,
                (quiet if self.healthy else as_heard)[row] / self.edge,
            )
            tone_novelty = 10 ** ((tone_db - METHOD.new_tone_db) / 20)
            tone_doubt, profile, difference = METHOD.new_tone_doubt * tone_novelty, sounds.profiles[row], None
            if in_orders and tone_doubt >= 1:
                difference = describe_tone(self.features, profile, tones_db[row])
            elif (
                in_orders
                and doubt >= 1
                and (cue := _foremost(by_cue[1, row], cues, as_heard[row])) is not _MISFIT
            ):
                gaps = compared.gaps[row, self._references.columns.of_view[cue.view]]
                difference = describe_gaps(self.features, profile, cue, gaps)
            distances.append(
                Distance(
                    novelty=max(novelty, tone_novelty),
                    doubt=max(doubt, tone_doubt),
                    new_tone=tone_novelty,
                    covered=float(covered[row]),
                    speed=float(compared.speeds[row]),
                    difference=difference,
                )
            )
        return distances

    @cached_property
    def _units_by_length(self) -> Floats:
        """(2, n_lengths, n_cues), from one window to a segment. Pooling lowers the variance."""
        n_windows = np.arange(1, METHOD.segment_windows + 1)
        shortness = (1 / n_windows - 1 / self.n_windows) / max(1 - 1 / self.n_windows, 1e-9)
        segment, window = self.units[:, :1] ** 2, self.units[:, 1:] ** 2
        return np.asarray(np.sqrt(segment + shortness.clip(0, 1)[:, None] * (window - segment)))

    @cached_property
    def _references(self) -> References:
        return References(self.features, self.cues, self.profiles, self.weights)


def recipe_limits(recipe: Recipe) -> tuple[float, float]:
    """The recipe's match limit and alarm limit, before held-out recordings adjust them."""
    scale = METHOD.fixed_microphone_limits if recipe.noise.fixed_microphone else 1
    return scale * recipe.verdict.edge, scale * recipe.verdict.alarm


def combined(by_cue: Floats, cues: Sequence[Cue]) -> Floats:
    """One distance from those of the cues, along the last axis. Of the joint cues, the largest count most."""
    joint, single = np.array([[cue.role == role for cue in cues] for role in ("joint", "single")], float)
    mean = (by_cue**METHOD.emphasis @ joint / joint.sum()) ** (1 / METHOD.emphasis)
    return np.asarray(np.maximum(mean, METHOD.single_weight * (by_cue * single).max(axis=-1)))


def _foremost(by_cue: Floats, cues: Sequence[Cue], distance: float) -> Cue:
    """The cue that best explains the combined distance."""
    heard = list(zip(by_cue.tolist(), cues, strict=True))
    single = max((size for size, cue in heard if cue.role == "single"), default=0)
    role = "single" if METHOD.single_weight * single >= distance else "joint"
    return max(heard, key=lambda pair: (pair[1].role == role, pair[0]))[1]


def margins(misfits: Floats, strength: float) -> Floats:
    """The factor for a fault's limits, from its margin over the other conditions.

    A clear margin raises them, since a fault stays recognisable at a new speed or on a sister.
    A narrow margin lowers them, because an untrained fault often falls between trained ones.
    """
    if misfits.shape[1] == 1:
        return np.ones(len(misfits))
    best, rival = np.sort(misfits, axis=1)[:, :2].T
    leads = np.log(rival / best)
    return np.asarray(np.clip(np.exp(strength * (leads - METHOD.usual_lead)), 1e-9, METHOD.widest_margin))


def widened(distance: Distance, margin: float, detector: Detector) -> Distance:
    """A healthy condition's limits never rise, because passing an untrained fault is the worst error."""
    if detector.healthy:
        return distance
    return replace(distance, novelty=distance.novelty / max(1, margin), doubt=distance.doubt / margin)
