"""Read the training recordings once, and keep only their observations."""

import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from enginear.arrays import Floats, Samples
from enginear.audio.quality import USABLE_BAND
from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.diagnosis.analyser import Observed, WindowResult, analyse
from enginear.diagnosis.gate import refusal
from enginear.errors import BadDataset, BadRecipe, EnginearError, UnusableSound
from enginear.features.feature_set import FeatureSet, Measured, pool, profile_of
from enginear.messages import Message, as_message
from enginear.method import METHOD
from enginear.parallel import map_on_cores
from enginear.progress import Progress
from enginear.recipe import DEFAULT, Recipe, SoundRecipe
from enginear.training.backgrounds import VOICES, Background, backgrounds, recoloured
from enginear.training.examples import has_named_group
from enginear.training.visits import another_visit, beside_a_neighbour, neighbours

MOST_SOUND_H = 10
_MOST_SEGMENTS = 360  # up to twice this, shared among long recordings: more only costs memory
_MOST_COPY_ROUNDS = 8  # more copies of one short recording teach nothing new
_OUTLYING_LEVEL_DB = 30.0  # wider than a stop needs, since a run-up is quiet at first
_LOWEST_RATE_HZ = 1000
_WAVEFORM_SAMPLES = 3000
_SEED_PEAKS = 8


@dataclass(frozen=True)
class TrainingSegment:
    """A few windows of one recording, as sequences of observations."""

    clean: list[Floats]
    copies: list[list[Floats]]  # recoloured alone, then under each background; each some rounds of `clean`
    signatures: Floats  # (n_windows, n_columns)
    profile: Floats  # (2, n_columns): of the segment, and of one of its windows
    visits: list[Floats]  # likewise, of its copies as on another visit
    talked_over: list[Floats]  # and of those under voices
    peaks: Floats  # (n_windows, n_bands)
    power: float


@dataclass(frozen=True)
class ExampleFeatures:
    """All that training keeps of one example."""

    name: str
    label: str
    group: str
    has_named_group: bool
    segments: list[TrainingSegment]
    sound_s: float
    rate_hz: float
    waveform: Floats  # its start, at unit length: finds copies at any gain or in any format
    rank: int  # a sort key that comes from the sound, so that file names do not affect a split
    notes: tuple[Message, ...]


class _Window(NamedTuple):
    result: WindowResult
    samples: Samples
    observed: Observed


def extract_features(
    examples: Sequence[Example],
    recipe: Recipe,
    *,
    background: Recording | None,
    jobs: int,
    progress: Progress,
    left_out: list[Message] | None = None,
) -> tuple[list[ExampleFeatures], FeatureSet]:
    """Also returns the views, limited to the band that all recordings have, so the rate cannot reveal a
    label.

    If `left_out` is given, bad recordings are reported there, unless most of them are bad.
    """
    problems: list[Message] = []
    stated: list[tuple[Example, float, float]] = []
    for example in examples:
        try:
            stated.append((example, *rate_and_length(example.recording)))
        except EnginearError as error:
            problems.append(error.message)
    _check_amount(sum(length_s for *_, length_s in stated))
    recipe = narrowed_to(recipe, [rate_hz for _, rate_hz, _ in stated])
    features, noises = FeatureSet.for_training(recipe), _backgrounds(recipe, background)
    most_segments = max(1, _MOST_SEGMENTS // len(examples))

    def attempt(example: Example) -> ExampleFeatures | Message:
        try:
            return _extract(example, features, noises, most_segments=most_segments)
        except EnginearError as error:
            return error.message

    extracted: list[ExampleFeatures] = []
    sound_s = 0.0
    with closing(map_on_cores(attempt, [example for example, *_ in stated], jobs=jobs)) as results:
        for result in results:
            if isinstance(result, Message):
                problems.append(result)
                continue
            extracted.append(result)
            progress("Reading recordings", len(extracted), len(examples))
            _check_amount(sound_s := sound_s + result.sound_s)
    if left_out is not None and len(problems) < len(extracted):
        left_out += problems
    elif problems:
        raise BadDataset(Message("bad-recordings", n=len(problems), problems=tuple(problems)))
    return extracted, features


def _check_amount(sound_s: float) -> None:
    if sound_s > MOST_SOUND_H * 3600:
        raise BadDataset(Message("too-much-sound", limit_h=MOST_SOUND_H))


def narrowed_to(recipe: Recipe, rates_hz: Sequence[float]) -> Recipe:
    top_hz = min([recipe.sound.top_hz, *(USABLE_BAND * rate_hz for rate_hz in rates_hz)])
    return replace(recipe, sound=replace(recipe.sound, top_hz=top_hz))


def rate_and_length(recording: Recording) -> tuple[float, float]:
    """The length is the header's, or else 0, so that too much sound is refused before it is read."""
    with recording.open() as sound:
        if sound.rate_hz < _LOWEST_RATE_HZ:
            reason = Message("rate-too-low-to-train", rate_hz=sound.rate_hz)
            raise UnusableSound(Message("about", name=recording.name, message=reason))
        return sound.rate_hz, sound.stated_s or 0.0


def _backgrounds(recipe: Recipe, own: Recording | None) -> list[Background]:
    if not recipe.noise.copies_s:
        if own:
            raise BadRecipe(
                f"The recipe '{recipe.name}' trains without noise, so it cannot use {own.name}. "
                "Use the default recipe, or set `copies_s` under [noise]."
            )
        return []
    clips: list[Samples] = []
    if own:
        plain = replace(DEFAULT, sound=SoundRecipe(recipe.sound.rate_hz, top_hz=400))
        for windows in _usable_windows(own, FeatureSet(plain, ()), notes=[]):
            clips += [window.samples for window in windows]
            if len(clips) >= 300:  # ten minutes are plenty
                break
    return backgrounds(recipe.noise, recipe.sound.rate_hz, own=tuple(clips))


def _usable_windows(
    recording: Recording, features: FeatureSet, *, notes: list[str]
) -> Iterator[list[_Window]]:
    """A segment's worth at a time. Refuses a recording that `diagnose` would."""
    results: list[WindowResult] = []
    waiting: list[_Window] = []
    with recording.open() as sound:
        for analysis in analyse(sound, features):
            results += analysis.windows
            waiting += map(_Window, analysis.usable, analysis.samples, analysis.observed)
            while len(waiting) >= METHOD.segment_windows:
                yield waiting[: METHOD.segment_windows]
                del waiting[: METHOD.segment_windows]
        notes += sound.notes
    if refused := refusal(results, features.recipe.sound):
        raise UnusableSound(Message("about", name=recording.name, message=refused.reason))
    if waiting:
        yield waiting


def _extract(
    example: Example, features: FeatureSet, noises: Sequence[Background], *, most_segments: int
) -> ExampleFeatures:
    notes: list[str] = []
    segments: list[TrainingSegment] = []
    sound_s, waveform, rank, stride = 0.0, np.empty(0), 0, 1
    for number, windows in enumerate(_usable_windows(example.recording, features, notes=notes)):
        _check_amount(sound_s := sound_s + sum(window.result.sound_s for window in windows))
        if not number % stride and len(segments) == 2 * most_segments:  # what is kept stays evenly spread
            segments, stride = segments[::2], 2 * stride
        if number % stride:
            continue
        # The second loudest window, since the loudest may be a bump of the phone.
        power = min(sorted(window.result.power for window in windows)[-2:])
        running = [window for window in windows if _is_near(window.result.power, power)]
        if not segments:
            waveform = np.diff(running[0].samples[: _WAVEFORM_SAMPLES + 1].astype(np.float64))
            rank = _seed_from(running[0].samples)
        segments.append(_segment(running, power, features, noises, first=not segments))
    if stride > 1:
        notes.append(Message("thinned", stride=stride))
    loudest = max(segment.power for segment in [t for t in segments if len(t.clean) > 1] or segments)
    return ExampleFeatures(
        example.recording.name,
        example.label,
        example.group,
        has_named_group(example),
        [segment for segment in segments if _is_near(segment.power, loudest)],
        sound_s,
        windows[0].result.rate_hz,
        np.resize(waveform / (np.linalg.norm(waveform) + 1e-300), _WAVEFORM_SAMPLES),
        rank,
        tuple(map(as_message, notes)),
    )


def _is_near(power: float, running_power: float) -> bool:
    """Whether a level is near the running level. Much quieter sound is the room, and much louder a bump."""
    return abs(10 * math.log10(power / running_power)) <= _OUTLYING_LEVEL_DB


def _segment(
    windows: Sequence[_Window],
    power: float,
    features: FeatureSet,
    noises: Sequence[Background],
    *,
    first: bool,
) -> TrainingSegment:
    samples, recipe = [window.samples for window in windows], features.recipe
    # Seeded by the sound itself, so that neither names nor order nor the number of cores changes a model.
    rng = np.random.default_rng(_seed_from(samples[0]))
    wanted = math.ceil(recipe.noise.copies_s * recipe.sound.rate_hz / sum(map(len, samples)) - 0.1)
    n_rounds = max(1, min(wanted, _MOST_COPY_ROUNDS)) if first else 1
    copies = _copies(samples * n_rounds, features, noises, rng) if noises else []
    voiced = [copies[VOICES][k * len(samples) :][: len(samples)] for k in range(n_rounds)] if noises else []
    visits = _visits(samples, features, noises, n_rounds + first, rng) if noises else []
    observed = [window.observed for window in windows]
    return TrainingSegment(
        clean=[each.sequence for each in observed],
        copies=[[copy.sequence for copy in kind] for kind in copies],
        signatures=np.array([each.signature for each in observed]),
        profile=_profiles([Measured(each.sequence, each.signature) for each in observed], 0),
        visits=[_profiles(visit, turn) for turn, visit in enumerate(visits)],
        talked_over=[_profiles(copy, turn) for turn, copy in enumerate(voiced)],
        peaks=np.array([each.peaks for each in observed]),
        power=power,
    )


def _seed_from(samples: Floats) -> int:
    """A checksum of where the peaks are. Unlike the samples, these do not move with the gain or the CPU."""
    peaks = [int(part.argmax()) for part in np.array_split(np.abs(samples), _SEED_PEAKS)]
    return zlib.crc32(str(peaks).encode())


def _profiles(windows: Sequence[Measured], turn: int) -> Floats:
    profiles = [profile_of(*window) for window in windows]
    return np.array([pool(profiles), profiles[(len(windows) // 2 + turn) % len(windows)]])


def _copies(
    windows: Sequence[Samples], features: FeatureSet, noises: Sequence[Background], rng: np.random.Generator
) -> list[list[Measured]]:
    recipe = features.recipe
    others = [recoloured(window, recipe.sound.rate_hz, recipe.noise.ripple_db, rng) for window in windows]
    mixed = [[noise.added_to(window, rng) for window in others] for noise in noises]
    return [features.measure(copies) for copies in (others, *mixed)]


def _visits(
    windows: Sequence[Samples],
    features: FeatureSet,
    noises: Sequence[Background],
    n_rounds: int,
    rng: np.random.Generator,
) -> list[list[Measured]]:
    """Each round has a quiet visit, one beside a machine, and one in any background that the user gave."""
    recipe, rate_hz = features.recipe.noise, features.recipe.sound.rate_hz
    visits = []
    for clips in [(), neighbours(rate_hz), *(own.clips for own in noises[2:])] * n_rounds:
        heard = another_visit(windows, rate_hz, recipe, rng)
        visits.append(features.measure(beside_a_neighbour(heard, clips, recipe, rng) if clips else heard))
    return visits
