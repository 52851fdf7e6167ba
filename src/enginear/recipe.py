"""Recipes: every setting of the method, as one frozen value that is saved whole in the model."""

from dataclasses import dataclass, replace
from typing import Literal

from enginear.errors import BadRecipe

LONGEST_EVENT_S = 60.0
LIMIT_RANGE = 0.1, 10.0  # of a limit that the user chooses, in multiples of the recipe's alarm


def _check_ranges(section: object, **ranges: tuple[float, float]) -> None:
    for setting, (low, high) in ranges.items():
        if not low <= (value := getattr(section, setting)) <= high:
            raise BadRecipe(f"`{setting}` is {value}. Set it between {low:g} and {high:g}.")


@dataclass(frozen=True)
class SoundRecipe:
    rate_hz: int = 16_000
    """The sample rate of the analysis"""
    top_hz: float = 7200.0
    """The highest frequency. Training lowers it to what every recording contains"""
    window_s: float = 2.0
    """The length of sound that is scored as one sequence"""
    shortest_s: float = 0.9
    """The minimum length of a window"""
    events: bool = False
    """Set by `--events`: the whole recording is one window"""

    def __post_init__(self) -> None:
        _check_ranges(self, rate_hz=(4000, 96_000), window_s=(0.25, LONGEST_EVENT_S))
        _check_ranges(self, top_hz=(400, self.rate_hz / 2), shortest_s=(0.2, self.window_s))


@dataclass(frozen=True)
class FrameRecipe:
    """The paper's features: MFCC, their deltas and four more numbers for each short frame."""

    kind: Literal["frames"] = "frames"
    """`spans`, or `frames` for the paper's 43 features"""
    pre_emphasis: float = 0.97
    """The pre-emphasis coefficient"""
    silence_db: float = 40.0
    """Frames this far below the window's loudest are dropped"""
    frame_s: float = 0.025
    """The length of a Hamming frame"""
    hop_s: float = 0.0125
    """The step between frames"""
    n_mel_bands: int = 26
    """The number of triangular filters"""
    n_mfcc: int = 13
    """The number of cepstral coefficients"""
    delta_reach: int = 2
    """Frames on each side of a delta"""

    def __post_init__(self) -> None:
        _check_ranges(self, pre_emphasis=(0, 1), silence_db=(1, 200), frame_s=(0.005, 0.2))
        _check_ranges(self, hop_s=(0.002, 0.2), n_mel_bands=(2, 128), delta_reach=(1, 10))
        _check_ranges(self, n_mfcc=(1, self.n_mel_bands - 1))


@dataclass(frozen=True)
class SpanRecipe:
    """Spectrum, tones, modulation and impacts over spans long enough to hold several turns of a shaft."""

    kind: Literal["spans"] = "spans"
    span_s: float = 1.0
    """The length of a span"""
    hop_s: float = 1.0
    """The step between frames, or the largest step between spans"""

    def __post_init__(self) -> None:
        _check_ranges(self, span_s=(0.5, 8), hop_s=(0.05, 8))


@dataclass(frozen=True)
class NoiseRecipe:
    """The training copies: through other microphones, under noise and voices, and as on another visit."""

    copies_s: float = 20.0
    """Seconds of each kind of noisy copy of a recording's first 10 s. Also scales the simulated visits"""
    ripple_db: float = 3.0
    """The random change of the copies' frequency response"""
    noise_snr_db: tuple[float, float] = (5.0, 20.0)
    """The signal-to-noise range of copies with noise"""
    voice_snr_db: tuple[float, float] = (2.0, 14.0)
    """The same, with voices"""
    fixed_microphone: bool = False
    """Set by `--fixed-microphone`"""

    def __post_init__(self) -> None:
        _check_ranges(self, copies_s=(0, 200), ripple_db=(0, 20))
        if not all(-20 <= low <= high <= 60 for low, high in (self.noise_snr_db, self.voice_snr_db)):
            raise BadRecipe("A signal-to-noise range is wrong. Give [low, high], between -20 and 60 dB.")


@dataclass(frozen=True)
class HMMRecipe:
    topology: Literal["left-right", "ergodic"] = "left-right"
    """`left-right`, from the first state, or `ergodic`"""
    scoring: Literal["viterbi", "forward"] = "viterbi"
    """`viterbi` or `forward`"""
    n_states: int = 5
    """The number of states"""
    n_mixtures: int = 2
    """The maximum number of Gaussians in a state"""
    observations_per_gaussian: int = 40
    """A condition with less data gets fewer Gaussians"""
    covariance: Literal["diagonal", "shared"] = "diagonal"
    """`diagonal`, or one full `shared` matrix"""
    shrinkage: float = 0.88
    """Shrinks a shared covariance toward a diagonal one. Hundreds of recordings halve it"""
    prior_observations: float = 1.0
    """The weight of the whole condition in each Gaussian"""
    variance_floor: float = 0.01
    """The minimum diagonal variance of standardised features"""
    tolerance: float = 0.01
    """Baum-Welch stops below this gain in log-likelihood per observation"""
    max_rounds: int = 20
    """The maximum number of Baum-Welch rounds"""

    def __post_init__(self) -> None:
        _check_ranges(self, n_states=(1, 32), n_mixtures=(1, 64), observations_per_gaussian=(1, 10_000))
        _check_ranges(self, prior_observations=(1e-9, 1e4), variance_floor=(1e-9, 10))
        _check_ranges(self, tolerance=(0, 100), max_rounds=(1, 1000), shrinkage=(0.01, 1))


@dataclass(frozen=True)
class VerdictRecipe:
    confidence: float = 0.85
    """The minimum confidence for a `match`"""
    edge: float = 1.2
    """The match limit, in the detector's units"""
    alarm: float = 1.35
    """The alarm limit, where `unknown` starts. Training may raise it"""
    stretch: float = 2.0
    """How much a margin over the other conditions raises a fault's limits"""

    def __post_init__(self) -> None:
        _check_ranges(self, confidence=(0, 1), stretch=(0, 20), alarm=(0.1, 100))
        _check_ranges(self, edge=(0.1, self.alarm))


@dataclass(frozen=True)
class Recipe:
    """Every setting of the method.

    `DEFAULT` and `PAPER` in `enginear.recipe` are ready to use. Make your own with `dataclasses.replace`.

    Args:
        name: What reports call it.
        sound, features, noise, hmm, verdict: The sections that docs/reference/recipes.md describes.

    >>> from dataclasses import replace
    >>> from enginear.recipe import PAPER
    >>> replace(PAPER, name="three-states", hmm=replace(PAPER.hmm, n_states=3)).hmm.n_states
    3
    """

    name: str
    sound: SoundRecipe
    features: FrameRecipe | SpanRecipe
    noise: NoiseRecipe
    hmm: HMMRecipe
    verdict: VerdictRecipe

    def __post_init__(self) -> None:
        if isinstance(self.features, SpanRecipe):  # a window a little short of a span is padded
            _check_ranges(self.sound, shortest_s=(0.8 * self.features.span_s, LONGEST_EVENT_S))

    def for_events(self) -> "Recipe":
        """A copy for sounds in which the order in time matters, such as a start-up."""
        sound = replace(self.sound, events=True, window_s=LONGEST_EVENT_S)
        features = SpanRecipe(span_s=0.5, hop_s=0.25) if self.features == SpanRecipe() else self.features
        hmm = replace(self.hmm, n_states=3) if self.hmm.n_states == 1 else self.hmm
        return replace(self, sound=sound, features=features, hmm=hmm)

    def for_fixed_microphone(self) -> "Recipe":
        """A copy for a microphone that never moves, and whose gain never changes."""
        return replace(self, noise=replace(self.noise, fixed_microphone=True))


PAPER = Recipe(
    "paper",
    SoundRecipe(shortest_s=0.25),
    FrameRecipe(),
    NoiseRecipe(copies_s=0),
    HMMRecipe(),
    VerdictRecipe(stretch=0),
)
DEFAULT = Recipe(
    "default",
    SoundRecipe(),
    SpanRecipe(),
    NoiseRecipe(),
    HMMRecipe(
        n_states=1,  # a machine that runs steadily has no order in time; for_events adds states
        n_mixtures=6,
        observations_per_gaussian=70,
        covariance="shared",
        prior_observations=30,
        tolerance=0.5,
        max_rounds=5,
    ),
    VerdictRecipe(edge=0.76, alarm=1.05),
)
RECIPES = {recipe.name: recipe for recipe in (DEFAULT, PAPER)}
