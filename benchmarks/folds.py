"""The folds of a task list, as sound: what to train on, and the clips to judge.

docs/internals/accuracy.md describes the lists. One with `neighbour` rows is heard as on a later visit.
"""

import csv
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
import visits
from numpy.typing import NDArray

Sound = NDArray[np.float64]
Row = dict[str, str]

CONDITIONS = ("clean", "quiet", "microphone", "steady", "voices")
SNR_DB = {"steady": 10.0, "voices": 5.0}
NOT_A_MACHINE = "not-a-machine"


class Clip(NamedTuple):
    label: str
    sound: Sound
    rate_hz: int
    condition: str = "clean"
    second_take: Sound | None = None  # on a later visit: the same sound from another spot


@dataclass(frozen=True)
class Fold:
    kind: str
    task: str
    name: str
    baselines: dict[str, list[Clip]] = field(default_factory=dict)  # each is trained and tested on its own
    tests: list[Clip] = field(default_factory=list)


def listed(data: Path, tasks: str, only: str = "") -> list[list[Row]]:
    """The rows of each fold whose task matches the regular expression `only`."""
    folds = defaultdict(list)
    with (data / tasks).open(newline="") as file:
        for row in csv.DictReader(file):
            if re.search(only, row["task"]):
                folds[row["task"], row["fold"]].append(row)
    return list(folds.values())


def other_speeds(data: Path) -> list[list[Row]]:
    """Folds that train on thirds of one healthy recording, and test other speeds and that speed's faults."""
    patterns = ["ottawa/healthy/speed[1-4]-load0", "fstf/healthy/air-*", "fstf/healthy/stethoscope-*"]
    patterns += ["bldc/healthy/M1-1[57]50", "bldc/healthy/M2-1[57]50"]

    def row(taught: Path, role: str, path: Path, start_s: float, end_s: float) -> Row:
        fold = {"task": taught.parts[-3], "kind": "detect", "fold": taught.stem, "label": path.parent.name}
        return {**fold, "role": role, "path": str(path), "start_s": str(start_s), "end_s": str(end_s)}

    folds = []
    for speeds in (sorted(data.resolve().glob(f"{pattern}.flac")) for pattern in patterns):
        for taught in speeds:
            tests = [
                path
                for path in [*speeds, *sorted(taught.parents[1].glob(f"*/{taught.name}"))]
                if path != taught
            ]
            thirds = [row(taught, "train", taught, 3.3 * third, 3.3 * (third + 1)) for third in range(3)]
            folds.append(thirds + [row(taught, "test", path, 0, 10) for path in tests])
    return folds


def make_fold(
    data: Path,
    rows: list[Row],
    *,
    seed: int = 0,
    changes: Sequence[str] = visits.CHANGES,
    second_takes: bool = False,
) -> Fold:
    """`seed` draws other visits."""
    fold = Fold(rows[0]["kind"], rows[0]["task"], rows[0]["fold"])
    train, tests = ([_read(data, row) for row in rows if row["role"] == role] for role in ("train", "test"))
    if neighbours := [data / row["path"] for row in rows if row["role"] == "neighbour"]:
        return _on_later_visits(fold, train, tests, neighbours, seed, changes, second_takes=second_takes)
    clips = list(_degraded(fold, tests, train[0].label, data))
    shuffled = [clips[index] for index in np.random.default_rng(0).permutation(len(clips))]
    return replace(fold, baselines={fold.kind: train}, tests=shuffled)


def _read(data: Path, row: Row) -> Clip:
    path = data / row["path"]
    rate_hz = soundfile.info(path).samplerate
    start, stop = (round(float(row[key]) * rate_hz) for key in ("start_s", "end_s"))
    return Clip(row["label"], *soundfile.read(path, start=start, stop=stop))


def _degraded(fold: Fold, tests: list[Clip], healthy: str, data: Path) -> Iterator[Clip]:
    for seed, clip in enumerate(tests):
        if fold.kind == "detect":  # loudness must not give the answer away
            clip = clip._replace(sound=clip.sound * 10 ** np.random.default_rng(seed).uniform(-1.5, 0))
        noisy = fold.kind == "detect" and clip.label == healthy
        for condition in CONDITIONS if fold.kind == "name" else ["clean", *SNR_DB] if noisy else ["clean"]:
            yield clip._replace(sound=_degrade(clip, condition, data, seed), condition=condition)
    rng, rate_hz = np.random.default_rng(list(fold.name.encode())), tests[-1].rate_hz
    for source in 10 * list(SNR_DB) if fold.kind == "name" else []:
        yield Clip("", _noise(data / "noise" / source, rate_hz, 2 * rate_hz, rng), rate_hz, NOT_A_MACHINE)


def _degrade(clip: Clip, condition: str, data: Path, seed: int) -> Sound:
    sound, rng = clip.sound, np.random.default_rng(seed)
    if condition == "quiet":
        return sound * 0.1
    if condition == "microphone":
        hertz = np.maximum(np.fft.rfftfreq(len(sound), 1 / clip.rate_hz), 1e-3)
        ripple_db = np.interp(np.log(hertz), np.log(np.geomspace(50, 8000, 9)), rng.normal(0, 4, 9))
        response = 10 ** (ripple_db / 20) / np.sqrt(1 + (100 / hertz) ** 4)
        return np.fft.irfft(np.fft.rfft(sound) * response, len(sound))
    if condition in SNR_DB:
        noise = _noise(data / "noise" / condition, clip.rate_hz, len(sound), rng)
        return sound + noise * sound.std() / noise.std() * 10 ** (-SNR_DB[condition] / 20)
    return sound


@cache
def _noises(folder: Path, rate_hz: int) -> list[Sound]:
    loaded = (soundfile.read(path, always_2d=True) for path in sorted(folder.iterdir()))
    return [soxr.resample(sound.mean(axis=1), native_hz, rate_hz) for sound, native_hz in loaded]


def _noise(folder: Path, rate_hz: int, length: int, rng: np.random.Generator) -> Sound:
    choices = _noises(folder, rate_hz)
    noise = choices[rng.integers(len(choices))]
    if len(noise) <= length:
        noise = np.resize(noise, 2 * length)
    start = rng.integers(len(noise) - length)
    return noise[start : start + length]


def _on_later_visits(
    fold: Fold,
    train: list[Clip],
    tests: list[Clip],
    neighbours: list[Path],
    seed: int,
    changes: Sequence[str],
    *,
    second_takes: bool,
) -> Fold:
    name = zlib.crc32(f"{fold.task} {fold.name}".encode())
    rng, second_rng = np.random.default_rng([seed, name]), np.random.default_rng([seed, name, 2])
    baselines: dict[str, list[Clip]] = {"one-visit": [], "three-visits": []}
    for number, clip in enumerate(train):
        first = later = visits.Visit()
        if number:
            later = replace(visits.changed("all", neighbours, rng), phone=0, neighbour=None)
        for baseline, visit in zip(baselines.values(), (first, later), strict=True):
            baseline.append(clip._replace(sound=visits.heard(clip.sound, clip.rate_hz, visit, rng)))
    wanted, clips = [(change, clip) for clip in tests for change in changes], []
    for change, clip in (wanted[index] for index in rng.permutation(len(wanted))):
        visit = visits.changed(change, neighbours, rng)
        sound, second = visits.heard(clip.sound, clip.rate_hz, visit, rng), None
        gain = 10 ** rng.uniform(-1, 0)
        if second_takes:
            second = gain * visits.heard(clip.sound, clip.rate_hz, visit.moved(second_rng), second_rng)
        clips.append(Clip(clip.label, gain * sound, clip.rate_hz, change, second))
    return replace(fold, baselines=baselines, tests=clips)
