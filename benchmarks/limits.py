"""Choose the detector's limits from the data, and score each data set with those chosen on the other sets.

    python benchmarks/limits.py DATA

First each mechanism's number is tried at its other values, one at a time. A value that turns the mechanism
off is among them, and so is leaving out each cue. Then the edge and the alarm are chosen. A change is taken
only if it lowers the cost clearly. docs/internals/accuracy.md says where the product departs from that.

It needs pyroomacoustics, and about ten minutes on two cores.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from accuracy import Answer, answer, figures, show, tabulate
from folds import Clip, Row, listed, make_fold, other_speeds
from threadpoolctl import threadpool_limits
from visits import CHANGES

import enginear
from enginear.diagnosis import cues
from enginear.diagnosis.analyser import analyse
from enginear.method import METHOD
from enginear.progress import quiet
from enginear.recipe import DEFAULT
from enginear.training.detectors import fit_detector
from enginear.training.extraction import extract_features
from enginear.training.train import learn

Changes = tuple[tuple[str, object], ...]  # to the product's own limits
Answers = dict[tuple[str, str], list[Answer]]  # by table and task

SOURCES = {"loud": "dcase"}  # these have the same physical machines
LIMITS = {"edge": (0.7, 0.73, 0.76, 0.79, 0.82), "alarm": (0.95, 1.05, 1.15, 1.3)}
MECHANISMS: dict[str, Iterable[object]] = {
    "shrinkage": (0.1, 0.25, 1.0),
    "other_direction": (0.15, 1.0),
    "emphasis": (2, 4, 6),
    "single_weight": (0.0, 0.45, 0.6),
    "window_margin": (1.0, 1.75, 2.5),
    "held_out_margin": (0.0, 1.3, 1.6),
    "new_tone_db": (15.0, 18.0, math.inf),
    "clear_lines": (5.7, 6.7, math.inf),
    "covered": (1.5, 1.9, math.inf),
    "explained_alarm": (1.0, 2.0, 3.0),
    "without": cues.STEADY,
}
# The cost of one percent of each outcome, in the order of what matters to users.
COSTS = {"passed_faulty": 3.0, "false_alarm": 2.0, "passed_healthy": -1.0, "caught": -0.5}
CLEAR_GAIN = 2.0  # other training copies move the cost by about this much


def folds_of(data: Path) -> list[tuple[str, list[Row]]]:
    lists = {
        "visits": listed(data, "tasks-visits.csv"),
        "field": listed(data, "tasks-field.csv", "takes"),
        "loud": listed(data, "tasks-loud.csv"),
        "lab": listed(data, "tasks.csv", "healthy-only"),
        "other-speeds": other_speeds(data),
        "loud-neighbour": listed(data, "tasks-visits.csv"),
    }
    return [(name, rows) for name, folds in lists.items() for rows in folds]


def own_value(name: str) -> object:
    return getattr(DEFAULT.verdict, name, None) or getattr(METHOD, name, None)


@contextmanager
def limits_of(changes: Changes) -> Iterator[None]:
    values = dict(changes)
    kept = tuple(cue for cue in cues.STEADY if cue != values.get("without"))
    with patch.dict(vars(METHOD), values), patch.object(cues, "STEADY", kept):
        yield


def recording(clip: Clip, sound: np.ndarray) -> enginear.Recording:
    return enginear.Recording(sound / max(1.0, np.abs(sound).max()), clip.rate_hz)


def run_fold(
    options: argparse.Namespace, name: str, rows: list[Row], settings: list[Changes], second_takes: bool
) -> list[Answers]:
    """The answers under each setting. Sound is read, and the HMM trained, only once."""
    threadpool_limits(1)
    changes_heard = [name] * 2 if name == "loud-neighbour" else CHANGES
    fold = make_fold(options.data, rows, seed=options.seed, changes=changes_heard, second_takes=second_takes)
    if name == "loud-neighbour":
        del fold.baselines["one-visit"]
    answers: list[Answers] = [{} for _ in settings]
    analyses = []
    for baseline, takes in fold.baselines.items():
        examples = [enginear.Example(recording(x, x.sound), x.label, str(n)) for n, x in enumerate(takes)]
        extracted, features = extract_features(examples, DEFAULT, background=None, jobs=1, progress=quiet)
        trained = learn(extracted, features)
        for clip in fold.tests[len(analyses) :]:
            with recording(clip, clip.sound).open() as sound:
                analyses.append([each._replace(samples=[]) for each in analyse(sound, features)])
        for changes, own in zip(settings, answers, strict=True):
            verdict = replace(DEFAULT.verdict, **{k: v for k, v in changes if k in ("edge", "alarm")})
            changed = replace(features, recipe=replace(features.recipe, verdict=verdict))
            with limits_of(changes):
                detector = fit_detector(extracted, changed, np.ones(2), healthy=True).detector
                model = replace(trained, detectors=(detector,))
                table = baseline if name == "visits" else name
                said = {table: list(map(model.judge, model.scorer().score_recordings(analyses)))}
                if name == "visits" and second_takes:
                    said[f"{table} + take"] = list(map(partial(retaken, model), fold.tests, said[table]))
            for table, verdicts in said.items():
                pairs = zip(fold.tests, verdicts, strict=True)
                own[table, fold.task] = [answer(fold.name, takes, clip, v.as_dict()) for clip, v in pairs]
    return answers


def retaken(model: enginear.Model, clip: Clip, first: enginear.Verdict) -> enginear.Verdict:
    """As the app does: only a Check that another spot can settle gets a second take."""
    if first.code != "borderline":
        return first
    return model.diagnose_together([recording(clip, clip.sound), recording(clip, clip.second_take)])


def described(changes: Changes) -> str:
    return (
        ", ".join(f"{name} {astuple(x)[:3] if name == 'without' else x}" for name, x in changes) or "nothing"
    )


def source_of(task: str) -> str:
    first = task.split("-")[0]
    return SOURCES.get(first, first)


def cost(answers: Answers, *, without: str = "") -> float:
    """Each table counts equally, and each task within its table."""
    by_table = defaultdict(list)
    for (table, task), own in answers.items():
        if source_of(task) != without:
            shares = figures("detect", own)
            by_table[table].append(sum(weight * shares[figure] for figure, weight in COSTS.items()))
    return float(np.mean([np.mean(costs) for costs in by_table.values()]))


def choose(trials: dict[Changes, Answers], start: Changes, names: Iterable[str], without: str) -> Changes:
    """To `start`, add the best value of each name, where that is clearly better."""
    costs = {
        changes: cost(trials[changes], without=without) for changes in [start, *variations(start, names)]
    }
    best = (min(variations(start, [name]), key=costs.__getitem__) for name in names)
    return *start, *(changes[-1] for changes in best if costs[changes] < costs[start] - CLEAR_GAIN)


def variations(start: Changes, names: Iterable[str]) -> list[Changes]:
    values = MECHANISMS | LIMITS
    return [(*start, (name, value)) for name in names for value in values[name] if value != own_value(name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of recordings, with the task lists")
    parser.add_argument("--seed", type=int, default=1, help="draws other visits")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    folds = folds_of(options.data)

    def run(settings: dict[str, list[Changes]], *, second_takes: bool) -> list[Answers]:
        """With each source's own settings."""
        merged: list[Answers] = [defaultdict(list) for _ in next(iter(settings.values()))]
        with ProcessPoolExecutor(options.jobs) as pool:
            runs = [
                pool.submit(run_fold, options, name, rows, settings[source_of(rows[0]["task"])], second_takes)
                for name, rows in folds
            ]
            for results in runs:
                for whole, part in zip(merged, results.result(), strict=True):
                    for key, own in part.items():
                        whole[key] += own
        return merged

    sources = sorted({source_of(rows[0]["task"]) for _, rows in folds})

    def trials_of(tried: list[Changes]) -> dict[Changes, Answers]:
        return dict(zip(tried, run(dict.fromkeys(sources, tried), second_takes=False), strict=True))

    trials = trials_of([(), *variations((), [*MECHANISMS, *LIMITS])])
    print(f"{'The rise in cost, leaving out:':48}" + "".join(f"{name:>8}" for name in ["none", *sources]))
    for changes in list(trials)[1:]:
        rises = [cost(trials[changes], without=x) - cost(trials[()], without=x) for x in ["", *sources]]
        print(f"{described(changes):48}" + "".join(f"{rise:+8.1f}" for rise in rises))

    starts = {source: choose(trials, (), MECHANISMS, source) for source in ["", *sources]}
    wanted = [changes for start in starts.values() for changes in [start, *variations(start, LIMITS)]]
    trials |= trials_of([changes for changes in dict.fromkeys(wanted) if changes not in trials])
    chosen = {source: choose(trials, start, LIMITS, source) for source, start in starts.items()}
    print(f"\nAll sets together change: {described(chosen.pop(''))}")
    for source, changes in chosen.items():
        print(f"The sets other than {source} change: {described(changes)}")

    own, carried = run({source: [(), changes] for source, changes in chosen.items()}, second_takes=True)
    print("\nWith the product's own limits:")
    show(tabulate(own))
    print("\nEach data set with the limits chosen on the others:")
    show(tabulate(carried))


if __name__ == "__main__":
    main()
