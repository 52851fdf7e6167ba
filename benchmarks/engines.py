"""Count what enginear finds and misses in real engines, through the command line alone.

    python benchmarks/engines.py DATA [--cars FOLDER]

docs/internals/accuracy.md describes DATA. FOLDER is a copy of
github.com/AwaisSabit/Car-Engine-Sounds-Dataset, which states no licence.
docs/internals/evidence.md says which limits each half of its videos chose.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

# These hold one and the same sound under other names.
SAME_SOUND = dict.fromkeys(("toyota camry", "kia optima", "nissan titan"), "ford focus")


def enginear(*arguments: object) -> list[dict[str, Any]]:
    """A recording that is refused gives a record too, so the exit code is not checked."""
    command = [sys.executable, "-m", "enginear", *map(str, arguments), "--json"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout.splitlines()
    return list(map(json.loads, lines))


def half_of(video: Path) -> str:
    """By make and model, so that the videos of one car stay together."""
    model = " ".join(re.findall("[a-z]+", video.stem.lower())[:2])
    return "AB"[hashlib.sha256(SAME_SOUND.get(model, model).encode()).digest()[0] % 2]


def outcome(record: dict[str, Any]) -> str:
    if record["severity"] is None:
        return "refused"
    if record["severity"] != "note":
        return f"flagged as {record['findings'][0]['code']}"
    if any(finding["code"] == "clatter" for finding in record["findings"]):
        return "clatter noted"
    return "nothing found" if record["conclusive"] else "inconclusive"


def row(title: str, outcomes: list[str]) -> None:
    counts = ", ".join(f"{n} {name}" for name, n in sorted(Counter(outcomes).items()))
    print(f"{title:44} {len(outcomes):3}: {counts}", flush=True)


def cars(folder: Path) -> None:
    rates_hz = []
    for label in ("Abnormal", "Normal"):
        records = enginear("explain", folder / f"{label} Car Sounds", "--engine")
        rates_hz += [record["firing_hz"] for record in records if record.get("firing_hz")]
        for half in "AB":
            row(
                f"{label} cars, half {half}",
                [outcome(r) for r in records if half_of(Path(r["path"])) == half],
            )
    low, *_, high = statistics.quantiles(rates_hz, n=10)
    print(f"Firing heard in {len(rates_hz)} cars, four in five of them at {low:.0f} to {high:.0f} a second")


def one_engine(folder: Path) -> None:
    records = enginear("explain", folder, "--cylinders", 4)
    errors = [abs(60 * (r["speed_hz"] or 0) / int(Path(r["path"]).stem[:-3]) - 1) for r in records]
    print(f"Speed of {len(errors)} recordings: the worst is {max(errors):.2%} out")
    for label in sorted({Path(record["path"]).parent.name for record in records}):
        row(f"{label}, no baseline", [outcome(r) for r in records if Path(r["path"]).parent.name == label])
    compared: dict[str, list[str]] = {}
    for baseline in sorted(folder.glob("healthy/*")):
        others = [path for path in sorted(folder.glob("*/*")) if path != baseline]
        for record in enginear("explain", *others, "--cylinders", 4, "--baseline", baseline):
            path = Path(record["path"])
            label = "healthy" if path.parent.name == "healthy" else "faulty"
            speed = "the same" if path.name == baseline.name else "another"
            compared.setdefault(f"{label}, baseline at {speed} speed", []).append(outcome(record))
    for title, outcomes in sorted(compared.items()):
        row(title, outcomes)


def across_speeds(folder: Path, trained: str) -> None:
    """Train on the conditions that match `trained` at all speeds but one, and test all conditions at that."""
    verdicts = []
    for name in sorted({path.name for path in folder.glob("*/*")}):
        with tempfile.TemporaryDirectory() as scratch:
            data, model = Path(scratch, "data"), Path(scratch, "model")
            for condition in folder.glob(trained):
                shutil.copytree(condition, data / condition.name, ignore=shutil.ignore_patterns(name))
            train = [sys.executable, "-m", "enginear", "train", str(data), "-o", str(model)]
            subprocess.run(train, capture_output=True, check=True)
            verdicts += enginear("diagnose", model, *sorted(folder.glob(f"*/{name}")))
    truths = [Path(verdict["path"]).parent.name for verdict in verdicts]
    for is_healthy, label in ((True, "healthy"), (False, "faulty")):
        states = [
            v["state"]
            for v, truth in zip(verdicts, truths, strict=True)
            if (truth == "healthy") == is_healthy
        ]
        row(f"Trained on {trained} at other speeds, {label}", states)
    if trained == "*":
        n_right = sum(verdict["label"] == truth for verdict, truth in zip(verdicts, truths, strict=True))
        print(f"The best guess is the right condition in {n_right} of {len(verdicts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cars", type=Path)
    given = parser.parse_args()
    if given.cars:
        cars(given.cars)
    one_engine(given.data / "engine")
    for trained in ("healthy", "*"):
        across_speeds(given.data / "engine", trained)


if __name__ == "__main__":
    main()
