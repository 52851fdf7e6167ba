"""Train every method on the same splits, and score it on what it has not heard."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from enginear.datasets.example import Example
from enginear.datasets.labels import find_label, healthy_among, label_key
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadOption
from enginear.evaluation import caveats
from enginear.evaluation.grouping import GroupedExample, group_examples, groups_of, labels_of
from enginear.evaluation.limits import Reach, reach_finder, study_limits
from enginear.evaluation.methods import ComparedMethod, FittedModel, Loudness, Reader
from enginear.evaluation.result import Evaluation
from enginear.evaluation.rivals import make_rivals
from enginear.evaluation.scores import Trial, score_detection, score_naming
from enginear.evaluation.splits import Split, apart_from, make_splits
from enginear.messages import Message
from enginear.method import METHOD
from enginear.model.model import Model
from enginear.parallel import map_on_cores
from enginear.progress import Progress, quiet
from enginear.recipe import PAPER, Recipe
from enginear.recipe_file import RecipeName, find_recipe
from enginear.training.examples import Data, as_examples


def evaluate(
    data: Data,
    *,
    test: Data | None = None,
    shots: int | None = None,
    recipes: RecipeName | Sequence[RecipeName] = ("default", "paper"),
    events: bool = False,
    fixed_microphone: bool = False,
    healthy: str | None = None,
    rate: float | None = None,
    channel: int | str | None = None,
    jobs: int = 1,
    progress: Progress = quiet,
) -> Evaluation:
    """Compare recipes with a neural network, an SVM and loudness alone.

    It cross-validates, unless you give `test` or `shots`. It also tests a detector that is trained on the
    healthy condition alone.

    Args:
        data: As for `train`.
        test: Separate recordings to test on, in the same form.
        shots: Train on this many recordings of each condition.
        recipes: The recipes to compare, each as for `train`.
        healthy: The detector's condition. The default is the only one, or the one with a healthy name.
        events, fixed_microphone, rate, channel, jobs, progress: As for `train`.

    >>> best = enginear.evaluate("recordings", recipes="paper").naming[0]
    >>> best.method, best.accuracy.low <= best.accuracy.value <= best.accuracy.high
    ('HMM paper', True)
    """
    for option, value in (("jobs", jobs), ("shots", shots)):
        if value is not None and value < 1:
            raise BadOption(Message("below-one", option=option, value=value))
    find = partial(find_recipe, events=events, fixed_microphone=fixed_microphone)
    listed = [recipes] if isinstance(recipes, str | os.PathLike | Recipe) else recipes
    asked, paper = list(dict.fromkeys(map(find, listed))), find(PAPER)
    if not asked or len({recipe.name for recipe in asked}) < len(asked):
        raise BadOption(Message("recipe-names-repeated"))
    called = [] if healthy is None else [healthy]
    examples = list(dict.fromkeys(as_examples(data, rate, channel, called)))
    test_examples = (
        [] if test is None else [_as_test(each) for each in as_examples(test, rate, channel, called)]
    )
    labels = tuple(sorted({example.label for example in examples}))
    if len({label_key(label) for label in labels}) < len(labels):
        raise BadOption(f"Some of the labels {labels} differ only in case or spacing. Spell each one way.")
    healthy = _find_healthy(healthy, labels)

    with threadpool_limits(1):
        # Extract the paper's features first. They are fast, and reveal copies and too little data early.
        reader = Reader(examples, test_examples, jobs, progress)
        base = reader.method(paper)
        every, copies = group_examples(
            examples + test_examples, {**base.extracted, **reader.test_features(paper)}
        )
        grouped, given = every[: len(examples)], None if test is None else every[len(examples) :]
        tests = None if given is None else apart_from(grouped, given)
        if not (splits := make_splits(grouped, tests=tests, shots=shots)):
            raise caveats.too_small(grouped, tests, shots)
        detection_splits = _detection_splits(grouped, tests, healthy, shots)

        hmms, control = [base if r == paper else reader.method(r) for r in asked], Loudness(base.described)
        namers: list[ComparedMethod] = []
        if len(labels) > 1:
            namers = [*hmms, *make_rivals(base.described, events=events), control]
        named = _try_all(namers, splits, "Training and testing", jobs, progress)
        detectors: list[ComparedMethod] = []
        if healthy is not None and detection_splits:
            detectors = [*(replace(method, healthy=(healthy,)) for method in hmms), control]
        watched = _try_all(
            detectors, detection_splits, "Training on healthy sound alone", jobs, progress, with_limits=True
        )

    naming = tuple(score_naming(one.method, one.trials) for one in named)
    n_good_units, limits = len(groups_of(x for x in grouped if x.label == healthy)), None
    if watched:
        has_enough_units = n_good_units >= METHOD.enough_units
        limits = study_limits(watched[0].trials, watched[0].reaches, has_enough_units=has_enough_units)
    notes = [
        *caveats.about_splits(grouped, given, splits, shots),
        *caveats.about_units(n_good_units, detection_splits if fixed_microphone else []),
        *caveats.about_copies(copies),
        *caveats.about_loudness(naming, len(labels)),
        *dict.fromkeys(note for each in base.described.values() for note in each.notes),
    ]
    if hmms[0].narrowed:
        notes.append(Message("evaluation-narrowed", top_hz=hmms[0].features.recipe.sound.top_hz))
    if healthy is not None and not detection_splits:
        notes.append(Message("detector-untested", label=healthy))
    return Evaluation(
        protocol="test" if test is not None else "shots" if shots else "cross-validation",
        shots=shots,
        labels=labels,
        splits=tuple(splits),
        naming=naming,
        healthy=healthy,
        detection_splits=tuple(detection_splits),
        detection=tuple(score_detection(one.method, one.trials) for one in watched),
        limits=limits,
        notes=tuple(notes),
        model=(named or watched)[0].model if len(splits[0].train) == len(grouped) else None,
    )


def _as_test(example: Example) -> Example:
    """Rename a test array. Arrays are named by position, so it would share a training array's group."""
    recording = example.recording
    if isinstance(recording.source, Path) or example.group != recording.name:
        return replace(example)
    title = f"test {recording.name}"
    return Example(replace(recording, title=title), example.label, title)


def _find_healthy(asked: str | None, labels: Sequence[str]) -> str | None:
    if asked is not None:
        return find_label(asked, labels, option="--healthy")
    return labels[0] if len(labels) == 1 else min(healthy_among(labels), key=len, default=None)


def _detection_splits(
    examples: Sequence[GroupedExample],
    tests: Sequence[GroupedExample] | None,
    healthy: str | None,
    shots: int | None,
) -> list[Split]:
    """Splits that train on healthy sound alone. Each also tests every fault outside its training groups."""
    own = [example for example in examples if example.label == healthy]
    splits = make_splits(own, tests=tests, shots=shots) if own else []
    return splits if tests is not None else [Split(s.train, apart_from(s.train, examples)) for s in splits]


class _Tried(NamedTuple):
    method: ComparedMethod
    trials: list[Trial]
    reaches: list[Reach]  # one for each trial, where the limits were tried
    model: Model | None  # from the first split, if the method gives a Model


def _try_all(
    methods: Sequence[ComparedMethod],
    splits: Sequence[Split],
    step: str,
    jobs: int,
    progress: Progress,
    *,
    with_limits: bool = False,
) -> list[_Tried]:
    """`with_limits` also tries each limit on the first method's models."""

    def run(turn: tuple[int, int]) -> tuple[list[Verdict], list[Reach], Model | None]:
        fitted, tests = methods[turn[0]].fit(splits[turn[1]].train), splits[turn[1]].test
        verdicts = [fitted(example) for example in tests]
        if not isinstance(fitted, FittedModel):
            return verdicts, [], None
        reaches = list(map(reach_finder(fitted), tests, verdicts)) if with_limits and not turn[0] else []
        return verdicts, reaches, None if turn[1] else fitted.model

    turns = [(method, split) for method in range(len(methods)) for split in range(len(splits))]
    results: dict[int, _Tried] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the network's iteration limit is deliberate
        progress(step, 0, len(turns))
        for done, (verdicts, reaches, model) in enumerate(map_on_cores(run, turns, jobs=jobs)):
            index, number = turns[done]
            tests, trained = splits[number].test, labels_of(splits[number].train)
            tried = results.setdefault(index, _Tried(methods[index], [], [], model))
            tried.trials.extend(
                Trial(x, number, x.label in trained, v) for x, v in zip(tests, verdicts, strict=True)
            )
            tried.reaches.extend(reaches)
            progress(step, done + 1, len(turns))
    return list(results.values())
