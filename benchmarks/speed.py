"""Time the library and the command line on Linux. The sound is simulated.

    python benchmarks/speed.py              # every part
    python benchmarks/speed.py peer         # beside librosa and hmmlearn
    python benchmarks/speed.py features     # each feature, in each format
    python benchmarks/speed.py memory
    python benchmarks/speed.py cores        # by the clock, so it needs two idle cores

docs/internals/speed.md describes each row. Times are CPU time on one core, except in the last part.
"""

import argparse
import compileall
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import chdir
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np
import soundfile
import soxr
from threadpoolctl import threadpool_limits

import enginear
from enginear.datasets.simulated import CONDITIONS, RATE_HZ, simulate, simulate_machine

ENGINEAR = [sys.executable, "-m", "enginear"]
PEER = [sys.executable, str(Path(__file__).resolve().with_name("peer.py"))]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
LENGTH_S, FILES_PER_HOUR, N_ROUNDS = 10, 360, 5
FORMATS = ("wav", 16_000), ("wav", 48_000), ("mp3", 16_000), ("mp3", 48_000)
VERDICT_EXIT_CODES = 0, 3, 4

# A child's peak memory starts from its parent's, so a small parent stands between.
PEAK_OF = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command_s(
    words: str, *, program: list[str] = ENGINEAR, stdin: bytes = b"", clock: Callable = children_cpu_s
) -> float:
    start = clock()
    ended = subprocess.run(
        [*program, *words.split()], input=stdin, capture_output=True, env=os.environ | ONE_THREAD
    )
    assert ended.returncode in VERDICT_EXIT_CODES, ended
    return clock() - start


def call_s(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_mb(words: str) -> float:
    command = [sys.executable, "-c", PEAK_OF, *ENGINEAR, *words.split()]
    return int(subprocess.check_output(command, env=os.environ | ONE_THREAD)) * 1024 / 1e6


def write(path: str, sounds: Iterable[np.ndarray], rate_hz: int = RATE_HZ) -> None:
    """The sounds, one after the other."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", rate_hz, 1) as file:
        for sound in sounds:
            file.write(soxr.resample(sound, RATE_HZ, rate_hz))


def write_motors(folder: str, seeds: range, *, by_label: bool = True) -> None:
    for condition in CONDITIONS:
        for seed in seeds:
            sound = simulate(condition, seed=seed, duration_s=LENGTH_S)
            write(f"{folder}/{condition}{'/' if by_label else '-'}{seed}.wav", [sound])


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def beside_the_peer() -> None:
    """Each round runs the programs in turn, so that other work on the machine slows them alike."""
    write_motors("train", range(6))
    write_motors("hour", range(100, 100 + FILES_PER_HOUR // len(CONDITIONS)), by_label=False)
    write("one/one.wav", [simulate("healthy", seed=99, duration_s=LENGTH_S)])
    command_s("train train -o peer", program=PEER)  # librosa compiles its functions on first use

    def times(name: str) -> dict[str, float]:
        program, options = (PEER, "") if name == "peer" else (ENGINEAR, f"--recipe {name} --jobs 1")
        training = command_s(f"train train -o {name} {options}", program=program)
        first, hour = (command_s(f"diagnose {name} {x} --json", program=program) for x in ("one", "hour"))
        return {"An hour in files": hour - first, "The first verdict": first, "Training": training}

    runs = [{name: times(name) for name in ("default", "peer", "paper")} for _ in range(N_ROUNDS)]
    heading("Work", "Recipe", "enginear", "The peer", "Times quicker")
    for work in runs[0]["peer"]:
        for recipe in ("default", "paper"):
            ours, theirs = (np.array([run[name][work] for run in runs]) for name in (recipe, "peer"))
            ratio = f"{median(theirs / ours):.1f} ({min(theirs / ours):.1f} to {max(theirs / ours):.1f})"
            row(work, f"`{recipe}`", f"{median(ours):.2f} s", f"{median(theirs):.2f} s", ratio)
    for recipe in ("default", "paper"):
        print(f"\n`{recipe}` spends {share_in_ffts(recipe, 'hour'):.0%} of the hour inside FFTs.")


def share_in_ffts(model_file: str, folder: str) -> float:
    spent = 0.0

    def timed(transform: Callable) -> Callable:
        def run(*arguments, **options):
            nonlocal spent
            start = time.process_time()
            result = transform(*arguments, **options)
            spent += time.process_time() - start
            return result

        return run

    model = enginear.load(model_file)
    with mock.patch.multiple(np.fft, rfft=timed(np.fft.rfft), irfft=timed(np.fft.irfft)):
        whole = call_s(lambda: list(map(model.diagnose, Path(folder).iterdir())))
    return spent / whole


def each_feature() -> None:
    """On a gearbox, which is not the sound that the peer's part was profiled with. Each cell is run once."""
    columns = {}
    for suffix, rate_hz in FORMATS:
        Path(name := f"{suffix.upper()}, {rate_hz // 1000} kHz").mkdir()
        with chdir(name):
            _write_gearboxes(suffix, rate_hz)
            columns[name] = _feature_times(suffix, rate_hz)
    heading("Seconds: command / Python", *columns)
    for feature in columns[name]:
        pairs = (column[feature] for column in columns.values())
        row(feature, *(" / ".join("-" if s is None else f"{s:.2f}" for s in pair) for pair in pairs))


def _write_gearboxes(suffix: str, rate_hz: int) -> None:
    def gearbox(seed: int, label: str, length_s: float = LENGTH_S) -> list[np.ndarray]:
        return [simulate_machine("gearbox", seed=seed, severity=label == "worn", duration_s=length_s)]

    for folder, seeds in {"few": range(8), "many": range(100, 140)}.items():
        for seed in seeds:
            label = "healthy" if seed < median(seeds) else "worn"
            write(f"{folder}/{label}/{seed}.{suffix}", gearbox(seed, label), rate_hz)
    write(f"long.{suffix}", 5 * gearbox(200, "healthy", 60) + 5 * gearbox(200, "worn", 60), rate_hz)


def _feature_times(suffix: str, rate_hz: int) -> Mapping[str, tuple[float | None, float | None]]:
    def both(words: str, work: Callable[[], object], stdin: bytes = b"") -> tuple[float, float]:
        return command_s(words, stdin=stdin), call_s(work)

    def listen(path: str) -> tuple[float | None, float]:
        """The command takes no file, so it gets raw samples."""
        raw = soundfile.read(path, dtype="int16")[0].tobytes() if suffix == "wav" else None
        with enginear.Recording(path).open() as sound:
            watching = call_s(lambda: list(enginear.watch(model, sound)))
        return raw and command_s(f"listen model - --rate {rate_hz} --json", stdin=raw), watching

    one, long, many = f"many/worn/120.{suffix}", f"long.{suffix}", sorted(Path("many").glob("*/*"))
    labels, serials = [path.parent.name for path in many], "\n".join(path.stem for path in many[20:])
    enginear.evaluate("few")  # so that no call pays for imports
    (model := enginear.train("few")).save("model")
    (sisters := enginear.train("few/healthy", sisters=[enginear.load("model") for _ in range(8)])).save(
        "type"
    )
    classifier, detector = enginear.SoundClassifier(), enginear.SoundDetector()
    return {
        "`train`, 8 files": both("train few -o new --jobs 1", lambda: enginear.train("few")),
        "`train`, 40 files": both("train many -o new --jobs 1", lambda: enginear.train("many")),
        "`diagnose`, 1 file": both(f"diagnose model {one}", lambda: model.diagnose(one)),
        "`diagnose`, 40 files": both("diagnose model many", lambda: list(map(model.diagnose, many))),
        "The same with 8 sisters": both("diagnose type many", lambda: list(map(sisters.diagnose, many))),
        "`diagnose`, 10 minutes": both(f"diagnose model {long}", lambda: model.diagnose(long)),
        "`timeline`, 1 file": both(f"timeline model {one}", lambda: enginear.timeline(model, one)),
        "`timeline`, 10 minutes": both(f"timeline model {long}", lambda: enginear.timeline(model, long)),
        "`listen`, 1 file": listen(one),
        "`listen`, 10 minutes": listen(long),
        "`evaluate`, 8 files": both("evaluate few --jobs 1", lambda: enginear.evaluate("few")),
        "`evaluate`, 40 files": both("evaluate many --jobs 1", lambda: enginear.evaluate("many")),
        "`test`, 1 unit": (command_s(f"test model {one} --serial A --log one.csv"), None),
        "`test`, 20 units": (command_s("test model many/worn --log all.csv", stdin=serials.encode()), None),
        "`explain`, 40 files": (command_s("explain many --rpm 1500 --json"), None),
        "`trend`, 20 files": (command_s("trend many/worn --rpm 1500 --json"), None),
        "`SoundClassifier`, 40 files": (None, call_s(lambda: classifier.fit(many, labels).predict(many))),
        "`SoundDetector`, 40 files": (None, call_s(lambda: detector.fit(many[:20]).predict(many))),
        "`SoundFeatures`, 40 files": (None, call_s(lambda: enginear.SoundFeatures().fit_transform(many))),
    }


def memory() -> None:
    write_motors("train", range(6))
    command_s("train train -o model")
    minute = [simulate("healthy", seed=999, duration_s=60)]
    heading("Work", "Peak memory")
    for minutes in (6, 60):
        write("long.wav", minutes * minute, 44_100)
        row(f"Diagnosing {minutes} minutes", f"{peak_mb('diagnose model long.wav --json'):.0f} MB")
    for hours in (2, 8):
        write("long/healthy/long.wav", 60 * hours * minute)
        row(f"Training on {hours} hours", f"{peak_mb('train long -o long.enginear --jobs 1'):.0f} MB")


def two_cores() -> None:
    write_motors("48", range(6))
    write_motors("480", range(60))
    heading("Work", "One core", "Two cores")
    for words in ("train 48 -o model", "train 480 -o model", "evaluate 48", "diagnose model 480"):
        runs = [
            [command_s(f"{words} --jobs {jobs}", clock=time.perf_counter) for jobs in (1, 2)]
            for _ in range(2)
        ]
        row(f"`{words}`", *(f"{best:.1f} s" for best in np.min(runs, axis=0)))


PARTS = {"peer": beside_the_peer, "features": each_feature, "memory": memory, "cores": two_cores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=PARTS)
    options = parser.parse_args()
    compileall.compile_dir(Path(enginear.__file__).parent, quiet=1)  # as pip did for the peer's libraries
    for part in [options.part] if options.part else PARTS:
        with tempfile.TemporaryDirectory() as work, chdir(work), threadpool_limits(1):
            PARTS[part]()


if __name__ == "__main__":
    main()
