"""Count what `explain` and `trend` find and miss on real recordings, and time `explain`.

    python benchmarks/evidence.py DATA [--jobs N]

docs/internals/accuracy.md describes DATA. A finding of `watch` or `fault` counts as an accusation.
"""

from __future__ import annotations

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import soundfile
import soxr
from threadpoolctl import threadpool_limits

import enginear

IMS_BEARING, MFPT_BEARING = "16,8.407,71.5,15.17", "8,5.969,31.623"
FSTF_SPEEDS = 600, 1200, 1800
RAMPS_HZ = {5: (15, 45), 6: (30, 60), 7: (45, 15), 8: (60, 30)}
MIX_DB = -10
TIMED = {
    "fstf/*/*-1200rpm.*": enginear.Nameplate(rpm=1200, bearing=enginear.Bearing.parse("6004")),
    "ottawa/*/speed1-*": enginear.Nameplate(),
    "engine/*/*": enginear.Nameplate(cylinders=4),
}


def run(command: str, paths: Iterable[Path], *options: object, jobs: int) -> list[dict[str, Any]]:
    arguments = [command, *paths, *options, "--json", "--jobs", jobs]
    done = subprocess.run(
        [sys.executable, "-m", "enginear", *map(str, arguments)], stdout=subprocess.PIPE, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def row(title: str, records: list[dict[str, Any]]) -> None:
    accusations = Counter(
        " + ".join(
            f"{each['code']} ({each['severity']})"
            for each in record["findings"]
            if each["severity"] != "note"
        )
        for record in records
    )
    counts = ", ".join(f"{n} {accused or 'not accused'}" for accused, n in accusations.most_common())
    print(f"{title:48} {len(records):3}: {counts}", flush=True)


def mix_into_healthy(data: Path, folder: Path) -> None:
    for path in (data / "fstf/healthy").iterdir():
        healthy, rate_hz = soundfile.read(path)
        faulty, _ = soundfile.read(data / "fstf/inner-race" / path.name)
        healthy, faulty = healthy[: len(faulty)], faulty[: len(healthy)]
        mixed = healthy + faulty * healthy.std() / faulty.std() * 10 ** (MIX_DB / 20)
        soundfile.write(folder / f"{path.stem}.wav", mixed, rate_hz, "FLOAT")


def times_real_time(paths: list[Path], nameplate: enginear.Nameplate) -> float:
    """On one core, in Python, with the files saved as WAV at 48 kHz. The median of five rounds."""
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        copies = [Path(scratch, f"{n}.wav") for n in range(len(paths))]
        for path, copy in zip(paths, copies, strict=True):
            soundfile.write(copy, 0.7 * soxr.resample(*soundfile.read(path), 48_000), 48_000)
        rounds_s = timeit.repeat(
            lambda: [enginear.explain(copy, nameplate=nameplate) for copy in copies],
            timer=time.process_time,
            number=1,
        )
        return sum(soundfile.info(copy).duration for copy in copies) / statistics.median(rounds_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    data, explain = given.data, partial(run, "explain", jobs=given.jobs)

    def at_nominal_speeds(folder: Path, *options: object) -> list[dict[str, Any]]:
        runs = (explain(sorted(folder.glob(f"*-{rpm}rpm.*")), "--rpm", rpm, *options) for rpm in FSTF_SPEEDS)
        return [record for records in runs for record in records]

    for pattern, nameplate in TIMED.items():
        speed = times_real_time(sorted(data.glob(pattern)), nameplate)
        print(f"explain on {pattern}: {speed:.0f} times real time", flush=True)

    # File N is snapshot 2N.
    for known, options in {"speed and bearing": ("--bearing", IMS_BEARING), "speed": ()}.items():
        records = explain([data / "ims"], "--rpm", 2000, *options)
        row(f"ims from snapshot 560, {known}", records[280:])
        row(f"ims before snapshot 500, {known}", records[:250])
    for race in ("inner-race", "outer-race"):
        folder = data / "mfpt" / race
        row(f"mfpt {race}, speed and bearing", explain([folder], "--rpm", 1500, "--bearing", MFPT_BEARING))
        row(f"mfpt {race}, speed", explain([folder], "--rpm", 1500))
        row(f"mfpt {race}, nothing", explain([folder]))
    for condition in ("inner-race", "healthy"):
        row(f"fstf {condition}, speed", at_nominal_speeds(data / "fstf" / condition))
    for folder in sorted((data / "fstf").iterdir()):
        row(f"fstf {folder.name}, speed and bearing", at_nominal_speeds(folder, "--bearing", 6004))
    with tempfile.TemporaryDirectory() as scratch:
        mix_into_healthy(data, Path(scratch))
        row(f"fstf inner race at {MIX_DB} dB, speed", at_nominal_speeds(Path(scratch)))
    for label in ("healthy", "anomaly"):
        row(
            f"dcase and mimii {label}, nothing",
            explain([*data.glob(f"dcase/*/{label}"), data / "mimii" / label]),
        )
    for name, is_healthy in (("healthy", True), ("faulty", False)):
        paths = [path for path in data.glob("ottawa/*/*") if (path.parent.name == "healthy") == is_healthy]
        records = []
        for setting, alike in groupby(
            sorted(paths, key=lambda path: path.name), lambda path: min(4, int(path.name[5]))
        ):
            records += explain(alike, "--supply", 15 * setting, "--poles", 2, "--bearing", 6205)
        row(f"ottawa {name}, supply, poles and a 6205", records)
    for setting, ends_hz in RAMPS_HZ.items():
        paths = sorted(data.glob(f"ottawa/healthy/speed{setting}-*"))
        records = explain(paths, "--supply", max(ends_hz), "--poles", 2)
        row(f"ottawa ramp, {ends_hz[0]} to {ends_hz[1]} Hz, supply and poles", records)
        print(
            "    mean speeds:",
            *(f"{r['speed_hz']:.1f} Hz" if r["speed_confirmed"] else "none" for r in records),
        )
    with tempfile.TemporaryDirectory() as scratch:
        steady, model = Path(scratch, "healthy"), Path(scratch, "model")
        shutil.copytree(data / "ottawa/healthy", steady, ignore=shutil.ignore_patterns("speed[5-8]-*"))
        train = [sys.executable, "-m", "enginear", "train", scratch, "-o", str(model)]
        subprocess.run(train, capture_output=True, check=True)
        verdicts = run("diagnose", [model, *data.glob("ottawa/healthy/speed[5-8]-*")], jobs=given.jobs)
    print("ottawa ramps, by a model of the steady speeds:", dict(Counter(v["state"] for v in verdicts)))
    for label in ("healthy", "bearing"):
        row(f"bldc {label}, nothing", explain([data / "bldc" / label]))
    guesses = (explain([data / "bldc/healthy"], "--rpm", rpm) for rpm in (1500, 3000, 6000))
    row("bldc healthy, three arbitrary speeds", [record for records in guesses for record in records])
    row("noise and voices, an arbitrary speed", explain([data / "noise"], "--rpm", 1750))

    for count in (72, 10, 3):
        records = run("trend", [data / "ims"], "--baseline-count", count, "--rpm", 2000, jobs=given.jobs)
        stages = groupby(enumerate(records), lambda numbered: numbered[1]["stage"])
        starts = ", ".join(f"{stage} from {2 * next(numbered)[0]}" for stage, numbered in stages)
        print(f"trend on ims, baseline of {count}: {starts}", flush=True)
    for count in (5, 3):
        with tempfile.TemporaryDirectory() as scratch:
            paths = [*sorted(data.glob("mimii/healthy/*")), *sorted(data.glob("mimii/anomaly/*"))]
            for day, path in enumerate(paths, start=1):
                shutil.copy(path, Path(scratch, f"2024-05-{day:02}.flac"))
            records = run("trend", [Path(scratch)], "--baseline-count", count, jobs=given.jobs)
        stages = "".join(record["stage"][0] for record in records)
        print(f"trend on mimii, baseline of {count}: {stages[:10]} healthy, then {stages[10:]} anomalous")


if __name__ == "__main__":
    main()
