"""What the detector listens for. Each cue is one distance, in one view of the sound."""

from dataclasses import dataclass
from typing import Literal

from enginear.features.feature_set import FeatureSet


@dataclass(frozen=True)
class Cue:
    view: str
    direction: Literal["rise", "fall", "both"] = "both"
    norm: Literal["mean", "rms", "largest"] = "mean"  # over the view's columns
    # "joint" cues are averaged. A "single" one counts alone, because a mean would hide one changed line or
    # band. "covered" measures masking by noise. It is not a sign of a fault, and is reported separately.
    role: Literal["joint", "single", "covered"] = "joint"


_COVERED = Cue("tonality", "fall", role="covered")  # the noise of a nearby machine masks the tones
SPECTRUM = Cue("peak-spectrum")
STEADY = (
    # Noise only adds sound, so it cannot explain a loss.
    Cue("balance", "fall"),
    Cue("mean-spectrum", "fall"),
    SPECTRUM,
    Cue("spectral-peaks"),
    # The sound's variation in time changes little with the position or the phone.
    Cue("crest"),
    Cue("knocking"),
    Cue("rhythm"),
    # Noise and echo smooth the sound, so they cannot explain more knocking or beating.
    Cue("knocking", "rise"),
    Cue("beating", "rise"),
    Cue("beat-lines", "rise"),
    Cue("beat-lines", "rise", "largest"),
    # A new tone, and one band that swells slowly, as with a broken rotor bar.
    Cue("tones", "rise", "largest", "single"),
    Cue("unsteadiness", "rise", "largest", "single"),
)
_EVENT = Cue("modulation"), Cue("impacts"), Cue("glide"), Cue("contour")


def cues_for(features: FeatureSet) -> tuple[Cue, ...]:
    """The cues whose views the recipe has. The paper's recipe has none, and is judged by its HMM alone."""
    wanted = *STEADY, *(_EVENT if features.recipe.sound.events else ()), _COVERED
    return tuple(cue for cue in wanted if cue.view in features.profile_columns)
