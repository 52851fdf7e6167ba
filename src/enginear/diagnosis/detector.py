"""How far some sound lies from one condition, in units of what another visit would change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.cues import Cue
from enginear.diagnosis.differences import describe_gaps, describe_tone
from enginear.diagnosis.new_tones import new_tones_db
from enginear.diagnosis.references import References
from enginear.diagnosis.scores import Distance
from enginear.features.feature_set import FeatureSet
from enginear.method import METHOD
from enginear.recipe import Recipe

_MISFIT = Cue("misfit")


class Sounds(NamedTuple):
    """Windows, or segments that pool several. Each array has a row for each."""

    profiles: Floats
    peaks: Floats  # over the full band
    misfits: Floats  # under this condition's HMM
    n_windows: Floats
    talk: Floats  # from 0 with no sign of a voice, to 1 where somebody is talking

    def only(self, rows: Sequence[int]) -> "Sounds":
        return Sounds(*(column[rows] for column in self))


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
    edge: float  # the distance, in units, up to which sound may match
    alarm: float  # and from which it is unknown
    healthy: bool

    def measure(self, sounds: Sounds) -> list[Distance]:
        """The speed takes long to measure, so it is measured only for sound that does not match as it is."""
        distances = self._measure(sounds, in_orders=False)
        if rows := [row for row, each in enumerate(distances) if max(each.doubt, each.covered) >= 1]:
            for row, distance in zip(rows, self._measure(sounds.only(rows), in_orders=True), strict=True):
                distances[row] = distance
        return distances

    def _measure(self, sounds: Sounds, *, in_orders: bool) -> list[Distance]:
        compared = self._references.compare(sounds.profiles, in_orders=in_orders)
        by_cue = compared.distances / self._units_for(sounds.n_windows)
        covered = by_cue[0][:, [cue.role == "covered" for cue in self.cues]].sum(axis=1) / METHOD.covered
        cues = self.cues
        if self.misfit_units:
            misfits = np.sqrt(sounds.misfits) / np.array(self.misfit_units)[:, None]
            by_cue, cues = np.concatenate([by_cue, misfits[..., None]], axis=-1), (*cues, _MISFIT)
        quiet, as_heard = by_cue[0], by_cue[0] + sounds.talk[:, None] * (by_cue[1] - by_cue[0])
        # Talk may hide a fault, so it can excuse healthy sound from an alarm but cannot earn it an OK.
        novelties = combined(as_heard, cues) / self.alarm
        doubts = combined(quiet if self.healthy else as_heard, cues) / self.edge
        tones_db = new_tones_db(sounds.peaks, self.ceiling, top_hz=self.features.recipe.sound.top_hz)
        tone_novelties = 10 ** ((tones_db.max(axis=1) - METHOD.new_tone_db) / 20)
        tone_doubts = METHOD.new_tone_doubt * tone_novelties

        distances = []
        for row, profile in enumerate(sounds.profiles):
            difference = None
            if in_orders and tone_doubts[row] >= 1:
                difference = describe_tone(self.features, profile, tones_db[row])
            elif (
                in_orders and doubts[row] >= 1 and cues[cue := _foremost(as_heard[row], cues)] is not _MISFIT
            ):
                difference = describe_gaps(self.features, profile, cues[cue], compared.gaps[cue][row])
            distances.append(
                Distance(
                    novelty=float(max(novelties[row], tone_novelties[row])),
                    doubt=float(max(doubts[row], tone_doubts[row])),
                    new_tone=float(tone_novelties[row]),
                    covered=float(covered[row]),
                    speed=float(compared.speeds[row]),
                    difference=difference,
                )
            )
        return distances

    def _units_for(self, n_windows: Floats) -> Floats:
        """(2, n_sounds, n_cues). The variance of pooled windows falls with their number."""
        shortness = (1 / n_windows - 1 / self.n_windows) / max(1 - 1 / self.n_windows, 1e-9)
        segment, window = self.units[:, :1] ** 2, self.units[:, 1:] ** 2
        return np.asarray(np.sqrt(segment + shortness.clip(0, 1)[:, None] * (window - segment)))

    @cached_property
    def _references(self) -> References:
        return References(self.features, self.cues, self.profiles, self.weights)


def recipe_limits(recipe: Recipe) -> tuple[float, float]:
    """The edge and the alarm, before held-out recordings move them."""
    scale = METHOD.fixed_microphone_limits if recipe.noise.fixed_microphone else 1
    return scale * recipe.verdict.edge, scale * recipe.verdict.alarm


def combined(by_cue: Floats, cues: Sequence[Cue]) -> Floats:
    """One distance from those of the cues, along the last axis. Of the joint cues, the largest count most."""
    joint, single = (by_cue[..., [cue.role == role for cue in cues]] for role in ("joint", "single"))
    mean = (joint**METHOD.emphasis).mean(axis=-1) ** (1 / METHOD.emphasis)
    return np.asarray(np.maximum(mean, METHOD.single_weight * single.max(axis=-1, initial=0)))


def _foremost(by_cue: Floats, cues: Sequence[Cue]) -> int:
    """The number of the cue that best explains the combined distance."""
    singles = by_cue * [cue.role == "single" for cue in cues]
    is_single = METHOD.single_weight * singles.max() >= combined(by_cue, cues)
    return int((singles if is_single else by_cue * [cue.role == "joint" for cue in cues]).argmax())
