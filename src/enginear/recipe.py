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
    top_hz: float = 7200.0  # training lowers it to what every recording holds
    window_s: float = 2.0
    shortest_s: float = 0.9
    events: bool = False  # the window is the whole recording, of window_s at most

    def __post_init__(self) -> None:
        _check_ranges(self, rate_hz=(4000, 96_000), window_s=(0.25, LONGEST_EVENT_S))
        _check_ranges(self, top_hz=(400, self.rate_hz / 2), shortest_s=(0.2, self.window_s))


@dataclass(frozen=True)
class FrameRecipe:
    """The paper's features: MFCC, their deltas and four more numbers for each short frame."""

    kind: Literal["frames"] = "frames"
    pre_emphasis: float = 0.97
    silence_db: float = 40.0  # frames this far below the window's loudest are dropped
    frame_s: float = 0.025
    hop_s: float = 0.0125
    n_mel_bands: int = 26
    n_mfcc: int = 13
    delta_reach: int = 2

    def __post_init__(self) -> None:
        _check_ranges(self, pre_emphasis=(0, 1), silence_db=(1, 200), frame_s=(0.005, 0.2))
        _check_ranges(self, hop_s=(0.002, 0.2), n_mel_bands=(2, 128), delta_reach=(1, 10))
        _check_ranges(self, n_mfcc=(1, self.n_mel_bands - 1))


@dataclass(frozen=True)
class SpanRecipe:
    """Spectrum, tones, modulation and impacts over spans long enough to hold several turns of a shaft."""

    kind: Literal["spans"] = "spans"
    span_s: float = 1.0
    hop_s: float = 1.0  # at most: spans are spread evenly over the window

    def __post_init__(self) -> None:
        _check_ranges(self, span_s=(0.5, 8), hop_s=(0.05, 8))


@dataclass(frozen=True)
class NoiseRecipe:
    """Training also hears each recording through other microphones, under noise and voices, and as on
    another visit.
    """

    copies_s: float = 20.0  # of each kind, for up to 10 s of a recording; 0 turns the copies off
    ripple_db: float = 3.0
    noise_snr_db: tuple[float, float] = (5.0, 20.0)
    voice_snr_db: tuple[float, float] = (2.0, 14.0)
    fixed_microphone: bool = False  # visits keep the room and the microphone, and level counts both ways

    def __post_init__(self) -> None:
        _check_ranges(self, copies_s=(0, 200), ripple_db=(0, 20))
        if not all(-20 <= low <= high <= 60 for low, high in (self.noise_snr_db, self.voice_snr_db)):
            raise BadRecipe("A signal-to-noise range is wrong. Give [low, high], between -20 and 60 dB.")


@dataclass(frozen=True)
class HMMRecipe:
    topology: Literal["left-right", "ergodic"] = "left-right"
    scoring: Literal["viterbi", "forward"] = "viterbi"
    n_states: int = 5
    n_mixtures: int = 2  # at most: a condition with little sound gets fewer
    observations_per_gaussian: int = 40
    covariance: Literal["diagonal", "shared"] = "diagonal"
    shrinkage: float = 0.88  # of a shared covariance, toward having no correlations
    prior_observations: float = 1.0  # how hard each Gaussian is pulled toward its condition as a whole
    variance_floor: float = 0.01  # of standardised features
    tolerance: float = 0.01  # stop when a round gains less log-likelihood per observation
    max_rounds: int = 20

    def __post_init__(self) -> None:
        _check_ranges(self, n_states=(1, 32), n_mixtures=(1, 64), observations_per_gaussian=(1, 10_000))
        _check_ranges(self, prior_observations=(1e-9, 1e4), variance_floor=(1e-9, 10))
        _check_ranges(self, tolerance=(0, 100), max_rounds=(1, 1000), shrinkage=(0.01, 1))


@dataclass(frozen=True)
class VerdictRecipe:
    confidence: float = 0.85  # below this, the best guess is "unsure"
    edge: float = 1.2  # a match lies within this many of the detector's units
    alarm: float = 1.35  # and "unknown" starts at this many, or further where held-out recordings need it
    stretch: float = (
        2.0  # how far a clear lead over the other conditions widens a fault's limits; 0 for not at all
    )

    def __post_init__(self) -> None:
        _check_ranges(self, confidence=(0, 1), stretch=(0, 20), alarm=(0.1, 100))
        _check_ranges(self, edge=(0.1, self.alarm))


@dataclass(frozen=True)
class Recipe:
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
        """For one-off sounds, such as a start-up, whose course in time tells the conditions apart."""
        sound = replace(self.sound, events=True, window_s=LONGEST_EVENT_S)
        features = SpanRecipe(span_s=0.5, hop_s=0.25) if self.features == SpanRecipe() else self.features
        hmm = replace(self.hmm, n_states=3) if self.hmm.n_states == 1 else self.hmm
        return replace(self, sound=sound, features=features, hmm=hmm)

    def for_fixed_microphone(self) -> "Recipe":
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
