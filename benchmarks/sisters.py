"""Faults that are taught on one machine and met on its sister, measured through the API of a real service.

    python benchmarks/sisters.py DATA [--seed 0] [--only names|day-one|ranking]

DATA is the folder of real recordings. The later visits are SIMULATED, as in visits.py.
"""

import argparse
import io
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import soundfile
from service_load import serving
from visits import CHANGES, Visit, changed, heard

N_FAULT_TAKES, N_BASELINE = 4, 3
Answer = dict[str, Any]


class Plant:
    """Machines of one new type."""

    def __init__(self, api: httpx.Client) -> None:
        self.api, self.type = api, uuid.uuid4().hex

    def add(self, healthy: Sequence[bytes] = (), faulty: Sequence[bytes] = ()) -> str:
        added = self.api.post("/machines", json={"name": uuid.uuid4().hex, "type": self.type})
        machine = f"/machines/{added.raise_for_status().json()['id']}"
        for content in faulty:
            self.send(machine, content, fault="taught")
        for content in healthy:
            self.send(machine, content, label="healthy", confirm="true")
        while self.api.get(machine).json()["training"]:
            time.sleep(0.2)
        return machine

    def send(self, machine: str, content: bytes, **fields: str) -> Answer:
        sent = self.api.post(f"{machine}/recordings", files={"file": content}, data=fields)
        return dict(sent.raise_for_status().json())

    def judged(self, machine: str, contents: Sequence[bytes]) -> Counter[str]:
        """Each alone, so that none is a second take or a sign of wear for the next."""
        outcomes = Counter[str]()
        for content in contents:
            answer = self.send(machine, content)
            self.api.delete(f"/recordings/{answer['id']}", params={"for_good": True}).raise_for_status()
            is_alike = answer["headline"] == "Like its sisters"
            outcomes["named" if answer["named_fault"] else "alike" if is_alike else answer["state"]] += 1
        return outcomes

    def first(self, machine: str) -> str:
        type_id = self.api.get(machine).json()["type_id"]
        return f"/machines/{self.api.get(f'/types/{type_id}').json()['machines'][0]['machine']['id']}"


def as_recorded(paths: Sequence[Path]) -> list[bytes]:
    return [path.read_bytes() for path in paths]


def on_visits(paths: Sequence[Path], visits: Iterator[Visit], rng: np.random.Generator) -> list[bytes]:
    contents = []
    for path, visit in zip(paths, visits, strict=False):
        samples, rate_hz = soundfile.read(path)
        soundfile.write(
            content := io.BytesIO(), heard(samples, rate_hz, visit, rng), rate_hz, "FLOAT", format="WAV"
        )
        contents.append(content.getvalue())
    return contents


def show(title: str, outcomes: Counter[str]) -> None:
    shares = ", ".join(f"{name} {n} ({n / outcomes.total():.0%})" for name, n in outcomes.most_common())
    print(f"  {title:24} of {outcomes.total():3}: {shares}", flush=True)


def names(api: httpx.Client, data: Path, rng: np.random.Generator) -> None:
    """The bldc motors M1 and M2, each taught every second healthy speed."""
    neighbours = sorted(data.glob("dcase/*/healthy/*.flac"))

    def files(condition: str, motor: str) -> list[Path]:
        return sorted(data.glob(f"bldc/{condition}/{motor}-*.flac"))

    def first_visit(paths: Sequence[Path]) -> list[bytes]:
        return on_visits(paths, (Visit() for _ in paths), rng)

    def later_visits(paths: Sequence[Path]) -> list[bytes]:
        later = (on_visits(paths, (changed(c, neighbours, rng) for _ in paths), rng) for c in CHANGES[1:])
        return [content for contents in later for content in contents]

    for way, taught, tested in (
        ("as recorded", as_recorded, as_recorded),
        ("later visits", first_visit, later_visits),
    ):
        for teacher, sister in (("M1", "M2"), ("M2", "M1")):
            print(f"bldc, {way}: taught on {teacher}, met on {sister}")
            plant = Plant(api)
            plant.add(
                taught(files("healthy", teacher)[::2]), taught(files("propeller", teacher)[:N_FAULT_TAKES])
            )
            machine = plant.add(taught(files("healthy", sister)[::2]))
            for title, paths in {
                "propeller": files("propeller", sister),
                "its other healthy takes": files("healthy", sister)[1::2],
                "M4's bearing": files("bearing", "M4"),
                "the teacher's healthy": files("healthy", teacher),
            }.items():
                show(title, plant.judged(machine, tested(paths)))


def unit_pairs(data: Path) -> Iterator[tuple[str, Path, Path]]:
    """Each unit of `dcase` and `loud`, with the other unit of its kind."""
    for name in ("dcase", "loud"):
        units = sorted((data / name).iterdir())
        for unit in units:
            kind = unit.name.rpartition("-")[0]
            yield from (
                (name, unit, other) for other in units if other != unit and other.name.startswith(f"{kind}-")
            )


def clips(unit: Path, condition: str) -> list[bytes]:
    """One microphone of the array, so that no sound is on both sides of a split."""
    return as_recorded([path for path in sorted((unit / condition).iterdir()) if "mic5" not in path.name])


def day_one(api: httpx.Client, data: Path, _: np.random.Generator) -> None:
    outcomes: dict[str, Counter[str]] = {}
    for new in ("M1", "M2", "M3"):
        plant = Plant(api)
        for motor in sorted({"M1", "M2", "M3"} - {new}):
            healthy, faulty = (
                sorted(data.glob(f"bldc/{c}/{motor}-*.flac")) for c in ("healthy", "propeller")
            )
            plant.add(as_recorded(healthy[::2]), as_recorded(faulty[:N_FAULT_TAKES]))
        machine = plant.add()
        for condition, motor in (("healthy", new), ("propeller", new), ("bearing", "M4")):
            contents = as_recorded(sorted(data.glob(f"bldc/{condition}/{motor}-*.flac")))
            outcomes.setdefault(f"bldc {condition}", Counter()).update(plant.judged(machine, contents))
    for name, unit, other in unit_pairs(data):
        if name == "loud":
            plant, healthy = Plant(api), clips(unit, "healthy")
            plant.add(clips(other, "healthy")[:5], clips(other, "anomaly")[:N_FAULT_TAKES])
            # The one with a baseline comes last, or it would vouch for the new one as its sister.
            for title, baseline in (("loud healthy", []), ("the same, with a baseline", healthy[:5])):
                judged = plant.judged(plant.add(baseline), healthy[5:])
                outcomes.setdefault(title, Counter()).update(judged)
    print("Day one")
    for title, counts in outcomes.items():
        show(title, counts)


def ranking(api: httpx.Client, data: Path, rng: np.random.Generator) -> None:
    """How often the machine with the anomalous clip comes first."""
    outcomes: dict[str, Counter[str]] = {}

    def rank(title: str, plant: Plant, machines: Sequence[str], contents: Sequence[bytes]) -> None:
        """The first of `contents` is the anomalous one."""
        order = rng.permutation(len(machines))
        sent = [plant.send(machines[at], contents[at]) for at in order]
        outcomes.setdefault(title, Counter())[
            "first" if plant.first(machines[0]) == machines[0] else "not first"
        ] += 1
        for answer in sent:
            api.delete(f"/recordings/{answer['id']}", params={"for_good": True}).raise_for_status()

    for name, unit, other in unit_pairs(data):
        own, others = clips(unit, "healthy"), clips(other, "healthy")
        if min(len(own), len(others)) >= 2:
            # The service wants three takes, so a unit with few clips has them cut in three.
            plant = Plant(api)
            pair = [plant.add(_baseline(own)), plant.add(_baseline(others))]
            for number, anomaly in enumerate(clips(unit, "anomaly")):
                spare = others[N_BASELINE:] or others[-1:]
                rank(f"{name}, two units", plant, pair, [anomaly, spare[number % len(spare)]])
        if len(own) >= 4:
            plant = Plant(api)
            five = [plant.add() for _ in range(5)]
            for anomaly in clips(unit, "anomaly"):
                rank(
                    f"{name}, five, no baselines",
                    plant,
                    five,
                    [anomaly, *(own[at] for at in rng.permutation(len(own))[:4])],
                )
    print("The odd one out. In the rows of five, four clips of the same unit stand in for its sisters")
    for title, counts in outcomes.items():
        show(title, counts)


def _baseline(healthy: Sequence[bytes]) -> list[bytes]:
    """It never holds the last clip, which is kept for the test."""
    if len(healthy) > N_BASELINE:
        return list(healthy[:N_BASELINE])
    samples, rate_hz = soundfile.read(io.BytesIO(healthy[0]))
    thirds = []
    for third in np.array_split(samples, N_BASELINE):
        soundfile.write(content := io.BytesIO(), third, rate_hz, format="WAV")
        thirds.append(content.getvalue())
    return thirds


def main() -> None:
    parts = {"names": names, "day-one": day_one, "ranking": ranking}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder), https=False) as connect,
        connect() as api,
    ):
        for name in [options.only] if options.only else parts:
            parts[name](api, options.data, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
