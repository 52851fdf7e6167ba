"""Measure the test bench, and a DCASE evaluation at full size. Run it on an idle Linux machine.

python -m benchmarks.bench delay        # simulated sound; the microphone is a PulseAudio null sink
python -m benchmarks.bench dcase        # simulated sound
python -m benchmarks.bench units DATA   # real recordings, as in docs/internals/accuracy.md
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median

import soundfile
import soxr

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from tests.audio.test_microphone import rig

ENGINEAR = [sys.executable, "-m", "enginear"]
N_TRIALS, N_UNITS, N_LOGGED = 10, 100, 100_000


def delay() -> None:
    """Each time also holds the wait before the sound starts, so the delay after its end is shorter."""
    good = {"good": [simulate("healthy", seed=seed, duration_s=10) for seed in range(N_UNITS)]}
    enginear.train(good, rate=RATE_HZ, fixed_microphone=True).save("good.enginear")
    for length_s in (10, 60, 600):
        sound = simulate("bearing", seed=0, duration_s=length_s)  # a reject takes longest to judge
        soundfile.write(f"{length_s}.wav", soxr.resample(sound, RATE_HZ, 48_000), 48_000)
    command = [*ENGINEAR, "test", "good.enginear", "--log", "log.csv", "--save", "kept"]
    subprocess.run([*command, "10.wav", "--serial", "1"], capture_output=True)
    header, row = Path("log.csv").read_bytes().splitlines(keepends=True)
    others = re.sub(rb"[0-9a-f]{64}", lambda _: os.urandom(32).hex().encode(), N_LOGGED * row)
    Path("log.csv").write_bytes(header + others)  # each with its own sound, so that all are searched

    for length_s in (10, 60):
        _show(f"A file of {length_s} s, one command", _one_each([*command, f"{length_s}.wav"]))
        _show(f"A file of {length_s} s, a running station", _running([*command, f"{length_s}.wav"]))
    with (
        contextmanager(rig.__wrapped__)() as server,
        subprocess.Popen(["paplay", "--device=rig", "600.wav"], env=server.env) as player,
    ):
        try:
            _show("A microphone, one command", [s - 10 for s in _one_each(command, server.env)])
            _show("A microphone, a running station", [s - 10 for s in _running(command, server.env)])
        finally:
            player.kill()


def _one_each(command: list[str], env: dict[str, str] | None = None) -> list[float]:
    times = []
    for _ in range(N_TRIALS):
        start = time.perf_counter()
        ended = subprocess.run([*command, "--serial", "A"], env=env, capture_output=True)
        times.append(time.perf_counter() - start)
        assert ended.returncode == 3, ended
    return times


def _running(command: list[str], env: dict[str, str] | None = None) -> list[float]:
    times, pipes = [], dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=env, text=True, **pipes) as station:
        station.stderr.readline()
        for _ in range(N_TRIALS):
            start = time.perf_counter()
            print("A", file=station.stdin, flush=True)
            answer = station.stdout.readline()
            times.append(time.perf_counter() - start)
            assert answer.startswith("FAIL"), answer
        station.communicate()
    return times


def _show(name: str, times: list[float]) -> None:
    print(f"| {name} | {median(times):.2f} s | {max(times):.2f} s |", flush=True)


def dcase() -> None:
    parts = [("train", "normal", 1000), ("test", "normal", 100), ("test", "anomaly", 100)]
    for first_seed, (part, kind, n_clips) in zip((0, 1000, 2000), parts, strict=True):
        Path("fan", part).mkdir(parents=True, exist_ok=True)
        for n in range(n_clips):
            sound = simulate("healthy" if kind == "normal" else "bearing", seed=first_seed + n, duration_s=10)
            soundfile.write(f"fan/{part}/{kind}_id_00_{n:08}.wav", sound, RATE_HZ)
    for recipe in ("default", "paper"):
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*ENGINEAR, "evaluate", "fan", "--recipe", recipe, "--jobs", "1"], check=True)
        wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"{recipe}: {wall_s:.0f} s, {cpu_s:.0f} s of CPU, peak so far {after.ru_maxrss / 1000:.0f} MB")


def units(data: Path) -> None:
    """Two good units of a kind train each model. For `bldc`, each good motor is the new one in turn."""
    totals: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)

    def add(good: dict[Path, str], tests: dict[str, list[Path]]) -> None:
        for named in (False, True):
            examples = [
                enginear.Example(enginear.Recording(path), "healthy", unit if named else str(path))
                for path, unit in good.items()
            ]
            model = enginear.train(examples, fixed_microphone=True)
            for name, paths in tests.items():
                totals[name, named].update(str(model.diagnose(path).state) for path in paths)

    for kind in ("toycar", "fan", "pump", "slider", "valve"):
        good = {path: path.parts[-3] for path in sorted(data.glob(f"dcase/{kind}-*/healthy/*"))}
        name = "dcase toy cars, anomalies" if kind == "toycar" else "dcase others, anomalies"
        add(good, {name: sorted(data.glob(f"dcase/{kind}-*/anomaly/*"))})
    motors = {path: path.name[:2] for path in sorted(data.glob("bldc/healthy/*"))}
    faulty = [path for path in sorted(data.glob("bldc/*/*")) if path not in motors]
    for new in sorted(set(motors.values())):
        good = {path: motor for path, motor in motors.items() if motor != new}
        add(good, {"bldc, a new good motor": [x for x in motors if x not in good], "bldc, faults": faulty})
    for (name, named), states in sorted(totals.items()):
        print(
            name,
            "named" if named else "not named",
            {x: states[x] for x in ("ok", "check", "alarm", "retake")},
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("delay")
    parts.add_parser("dcase")
    parts.add_parser("units").add_argument("data", type=Path)
    options = parser.parse_args()
    if options.part == "units":
        units(options.data)
        return
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        {"delay": delay, "dcase": dcase}[options.part]()


if __name__ == "__main__":
    main()
