"""Score a diagnoser on real recordings, through its command line alone.

    python benchmarks/accuracy.py DATA
    python benchmarks/accuracy.py DATA --train-args="--recipe paper"
    python benchmarks/accuracy.py DATA --command "python benchmarks/peer.py" --train-args="--method svm"
    python benchmarks/accuracy.py DATA --tasks tasks-field.csv
    python benchmarks/accuracy.py DATA --tasks tasks-visits.csv      # needs pyroomacoustics

For each fold of DATA/tasks.csv it trains on one folder per label, then diagnoses clips whose names say
nothing. docs/internals/accuracy.md describes DATA and defines the figures.
"""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from folds import CONDITIONS, NOT_A_MACHINE, SNR_DB, Clip, Row, listed, make_fold

Tables = dict[str, dict[str, dict[str, float]]]  # by the kind of baseline, then the task, then the figure


@dataclass(frozen=True)
class Answer:
    """What the diagnoser said of one clip, beside the truth."""

    fold: str
    condition: str
    truth: str
    trained: bool  # whether the true label was among the training labels
    status: str
    label: str | None
    novelty: float | None
    confidence: float | None


def write(path: Path, clip: Clip) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, clip.sound / max(1.0, np.abs(clip.sound).max()), clip.rate_hz, subtype="FLOAT")


def run_fold(rows: list[Row], options: argparse.Namespace) -> dict[str, list[Answer]]:
    """The answers with each of the fold's baselines."""
    fold, command, answers = (
        make_fold(options.data, rows, seed=options.seed),
        shlex.split(options.command),
        {},
    )
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for number, clip in enumerate(fold.tests):
            write(work / "test" / f"{number}.wav", clip)
        for baseline, takes in fold.baselines.items():
            for number, take in enumerate(takes):
                write(work / baseline / take.label / f"take{number}.wav", take)
            model = str(work / f"{baseline}.model")
            extra = shlex.split(options.train_args)
            if (trained := call([*command, "train", str(work / baseline), "-o", model, *extra])).returncode:
                sys.exit(f"train failed on {fold.task}: {trained.stderr}")
            said = call([*command, "diagnose", model, str(work / "test"), "--json"])
            verdicts = {int(Path(v["path"]).stem): v for v in map(json.loads, said.stdout.splitlines())}
            if len(verdicts) != len(fold.tests):
                sys.exit(f"{len(verdicts)} verdicts for {len(fold.tests)} clips: {said.stderr}")
            answers[baseline] = [
                answer(fold.name, takes, clip, verdicts[n]) for n, clip in enumerate(fold.tests)
            ]
    return answers


def answer(fold: str, takes: list[Clip], clip: Clip, verdict: dict) -> Answer:
    trained = any(take.label == clip.label for take in takes)
    said = (verdict.get(key) for key in ("status", "label", "novelty", "confidence"))
    return Answer(fold, clip.condition, clip.label, trained, *said)


def call(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def percent(values: Iterable[float]) -> float:
    return round(100 * float(np.mean(list(values))), 1)


def balanced_accuracy(answers: list[Answer]) -> float:
    truths = {a.truth for a in answers}
    return percent(np.mean([a.label == t for a in answers if a.truth == t]) for t in truths)


def area_under_curve(answers: list[Answer]) -> float:
    scores = np.array([np.inf if a.novelty is None else a.novelty for a in answers])
    healthy = np.array([a.trained for a in answers])
    faulty, fine = scores[~healthy, None], scores[None, healthy]
    return float(np.mean((faulty > fine) + 0.5 * (faulty == fine)))


def calibration_error(answers: list[Answer]) -> float:
    """The gap between confidence and accuracy in ten bins of confidence, weighted by their clips."""
    gaps = defaultdict(list)
    for a in answers:
        if a.confidence is not None:
            gaps[min(int(10 * a.confidence), 9)].append(a.confidence - (a.label == a.truth))
    n_clips = sum(map(len, gaps.values()))
    return round(100 * sum(abs(sum(gap)) for gap in gaps.values()) / n_clips, 1) if n_clips else float("nan")


def figures(kind: str, answers: list[Answer]) -> dict[str, float]:
    noisy = [a for a in answers if a.condition in SNR_DB]
    if kind == "name":
        under = {c: [a for a in answers if a.condition == c] for c in (*CONDITIONS, NOT_A_MACHINE)}
        machines = [a for a in answers if a.trained]
        return {
            **{c: balanced_accuracy(under[c]) for c in CONDITIONS},
            "sure_right": percent(a.status == "match" and a.label == a.truth for a in under["clean"]),
            "sure_in_noise": percent(a.status == "match" and a.label == a.truth for a in noisy),
            "sure_wrong": percent(a.status == "match" and a.label != a.truth for a in machines),
            "fooled": percent(a.status == "match" for a in under[NOT_A_MACHINE]),
            "calibration": calibration_error(machines),
        }
    answers = [a for a in answers if a.condition not in ("same", *SNR_DB)]
    known = [a for a in answers if a.trained]
    strange = [a for a in answers if not a.trained]
    if kind != "unseen":
        folds = {a.fold for a in strange}
        return {
            "auc": percent(area_under_curve([a for a in answers if a.fold == f]) for f in folds),
            "false_alarm": percent(a.status == "unknown" for a in known),
            **({"noise_alarm": percent(a.status == "unknown" for a in noisy)} if noisy else {}),
            "passed_healthy": percent(a.status == "match" for a in known),
            "caught": percent(a.status == "unknown" for a in strange),
            "passed_faulty": percent(a.status == "match" for a in strange),
        }
    return {
        "sure_right": percent(a.status == "match" and a.label == a.truth for a in known),
        "fooled": percent(a.status == "match" for a in strange),
    }


def tabulate(answers: dict[tuple[str, str], list[Answer]]) -> Tables:
    """From the answers of each kind of baseline and task. A mean weighs each task equally."""
    tables: Tables = defaultdict(dict)
    for (kind, task), own in answers.items():
        tables[kind][task] = figures(kind.split()[0], own)
    for table in tables.values():
        rows = list(table.values())
        table["mean"] = {
            column: round(float(np.mean([row[column] for row in rows])), 1) for column in rows[0]
        }
    return tables


def show(tables: Tables) -> None:
    for kind, table in tables.items():
        print(f"\n{kind:24}" + "".join(f"{column:>15}" for column in table["mean"]))
        for task, values in table.items():
            print(f"{task:24}" + "".join(f"{value:15.1f}" for value in values.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of recordings, with tasks.csv")
    parser.add_argument("--command", default=shlex.join([sys.executable, "-m", "enginear"]))
    parser.add_argument("--train-args", default="")
    parser.add_argument("--tasks", default="tasks.csv", help="a list of folds in DATA")
    parser.add_argument("--only", default="", help="a regular expression on task names")
    parser.add_argument("--seed", type=int, default=0, help="draws other visits")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--save", type=Path)
    options = parser.parse_args()

    folds, answers = listed(options.data, options.tasks, options.only), defaultdict(list)
    with ThreadPoolExecutor(options.jobs) as pool:
        for rows, by_baseline in zip(
            folds, pool.map(lambda rows: run_fold(rows, options), folds), strict=True
        ):
            for baseline, own in by_baseline.items():
                answers[baseline, rows[0]["task"]] += own
    results = tabulate(answers)
    show(results)
    if options.save:
        options.save.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
