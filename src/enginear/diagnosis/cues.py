"""What the detector listens for. Each cue is one distance, in one view of the sound."""

from dataclasses import dataclass
from typing import Literal

from enginear.features.feature_set import FeatureSet


@dataclass(frozen=True)
class Cue:
    view: str
    direction: Literal["rise", "fall", "both"] = "both"
    norm: Literal["mean", "rms", "largest"] = "mean"  # over the view's columns
    # "joint" cues are averaged. A "single" one counts on its own, since a mean would lose one changed line
    # or band. "covered" is no sign of a fault, and is reported apart.
    role: Literal["joint", "single", "covered"] = "joint"


_COVERED = Cue("tonality", "fall", role="covered")  # tones sink into the noise of a loud neighbour
SPECTRUM = Cue("peak-spectrum")
STEADY = (
    # Noise only adds, so sound that is lost is not noise.
    Cue("balance", "fall"),
    Cue("mean-spectrum", "fall"),
    SPECTRUM,
    Cue("spectral-peaks"),
    # How the sound moves in time changes little with the spot or the phone.
    Cue("crest"),
    Cue("knocking"),
    Cue("rhythm"),
    # Noise and echo smooth the sound, so more knocking or beating is neither.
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
    """Those that the recipe has the views for. The paper's has none, and is judged by its HMM alone."""
    wanted = *STEADY, *(_EVENT if features.recipe.sound.events else ()), _COVERED
    return tuple(cue for cue in wanted if cue.view in features.profile_columns)
