"""Train a model: read, test on held-out recordings, fit on all, calibrate, review."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from threadpoolctl import threadpool_limits

from enginear.audio.recording import Source, as_recording
from enginear.datasets.example import Example
from enginear.datasets.groups import merge_groups
from enginear.datasets.labels import healthy_among, label_key
from enginear.errors import BadOption
from enginear.features.feature_set import FeatureSet
from enginear.method import METHOD
from enginear.model.archive import is_model_file
from enginear.model.model import Model, load
from enginear.model.sisters import with_sister
from enginear.progress import Progress, quiet
from enginear.recipe import Recipe
from enginear.recipe_file import find_recipe
from enginear.training.backgrounds import background_alone
from enginear.training.calibration import fit_misfit_units, fit_sharpness, fit_voicing_limit
from enginear.training.detectors import fit_detector
from enginear.training.examples import Data, as_examples
from enginear.training.extraction import ExampleFeatures, extract_features
from enginear.training.fitting import fit_classifier
from enginear.training.holdout import find_copies, hold_out
from enginear.training.review import review
from enginear.training.talk import refuse_talk


def train(
    data: Data,
    *,
    recipe: str | os.PathLike[str] | Recipe = "default",
    events: bool = False,
    fixed_microphone: bool = False,
    healthy: str | Iterable[str] = (),
    sisters: Iterable[Data | Model] = (),
    background: Source | None = None,
    rate: float | None = None,
    channel: int | str | None = None,
    jobs: int = 1,
    progress: Progress = quiet,
) -> Model:
    """Learn a machine's conditions from recordings.

    Args:
        data: A folder with a subfolder for each label, a manifest, Examples, or {label: [paths or arrays]}.
        recipe: "default", "paper", a TOML file or a Recipe.
        events: Treat each recording as one event, such as a start-up.
        fixed_microphone: The microphone never moves and its gain never changes, so smaller changes count.
        healthy: The labels that mean healthy, if their names do not show it.
        sisters: Other machines of this type, each as a model or as its healthy and faulty recordings. The
            model also names their faults, but judges health by this machine's recordings alone.
        background: A recording of the place with the machine off.
        rate: The sample rate in Hz of arrays, and of files that store none.
        channel: A number from 1, or a name.
        jobs: The number of cores to use. It does not change the model.
        progress: Called as `progress(step, done, total)`.

    >>> enginear.train({"healthy": ["healthy.wav"]}).diagnose("today.wav").state
    'alarm'
    """
    if jobs < 1:
        raise BadOption(f"jobs is {jobs}. Use 1 or more.")
    asked = find_recipe(recipe).for_events() if events else find_recipe(recipe)
    asked = asked.for_fixed_microphone() if fixed_microphone else asked
    healthy = [healthy] if isinstance(healthy, str) else list(healthy)
    examples = as_examples(data, rate, channel, healthy)
    labels = sorted({example.label for example in examples})
    healthy = healthy_among(labels, healthy)
    given = list(
        enumerate([sisters] if isinstance(sisters, str | os.PathLike | Mapping | Model) else sisters)
    )
    taught = [(_name_of(one, number), _opened(one, rate, channel)) for number, one in given]
    noise = None if background is None else as_recording(background, rate=rate, channel=channel)
    # The work already runs in parallel. BLAS threads would compete with it and change the rounding.
    with threadpool_limits(1):
        extracted, features = extract_features(
            examples, asked, background=noise, jobs=jobs, progress=progress
        )
        refuse_talk(extracted, features, lambda others: learn(others, features, jobs=jobs))
        model = learn(
            extracted,
            features,
            healthy=healthy,
            narrowed=features.recipe != asked,
            jobs=jobs,
            progress=progress,
        )
    for name, sister in taught:
        if not isinstance(sister, Model):
            named = [x.label for x in sister if label_key(x.label) in map(label_key, healthy)]
            sister = train(sister, recipe=model.recipe, healthy=named, jobs=jobs, progress=progress)
        model = with_sister(model, sister, name)
    return model


def _opened(sister: Data | Model, rate: float | None, channel: int | str | None) -> Model | list[Example]:
    """Before any training, so that a wrong path is told at once."""
    if isinstance(sister, str | os.PathLike) and is_model_file(Path(sister)):
        return load(sister)
    return sister if isinstance(sister, Model) else as_examples(sister, rate, channel)


def _name_of(sister: Data | Model, number: int) -> str:
    """Models are shared, so it shows no more of a path than its end."""
    return Path(sister).resolve().name if isinstance(sister, str | os.PathLike) else f"sister {number + 1}"


def learn(
    examples: Sequence[ExampleFeatures],
    features: FeatureSet,
    *,
    healthy: Sequence[str] = (),
    narrowed: bool = False,
    jobs: int = 1,
    progress: Progress = quiet,
) -> Model:
    """Training from recordings that are already read, so that many splits can share one reading."""
    examples = _with_short_names(examples)
    copies = find_copies(examples)
    # Put copies in one group, so that they are never tested against each other.
    groups = merge_groups(
        (x.group for x in examples), ((first.group, second.group) for first, second in copies)
    )
    examples = sorted((replace(x, group=groups[x.group]) for x in examples), key=lambda x: (x.label, x.rank))
    labels = tuple(sorted({example.label for example in examples}))
    healthy = healthy_among(labels, healthy)
    held = hold_out(examples, labels, features, jobs=jobs, progress=progress)
    progress("Fitting the model", 0, 1)
    conditions = [[s for x in examples if x.label == label for s in x.segments] for label in labels]
    classifier = fit_classifier(conditions, features, background=background_alone(features))
    fitted = [
        fit_detector(
            [example for example in examples if example.label == label],
            features,
            fit_misfit_units(label, labels, examples, held, classifier),
            healthy=label in healthy,
        )
        for label in labels
    ]
    sharpness, narrowed_hz = fit_sharpness(held, labels), features.recipe.sound.top_hz if narrowed else None
    summary = review(
        examples, labels, held, copies, fitted=fitted, sharpness=sharpness, narrowed_hz=narrowed_hz
    )
    detectors, voicing_limit = tuple(one.detector for one in fitted), fit_voicing_limit(examples, features)
    return Model(labels, features, classifier, detectors, voicing_limit, sharpness, summary, METHOD.version)


def _with_short_names(examples: Sequence[ExampleFeatures]) -> list[ExampleFeatures]:
    """Models are shared, so they should not reveal paths.

    A name keeps its folder only if that is its label, or tells it from another file.
    """
    paths = {example.name: PurePath(example.name).parts for example in examples}
    n_sharing = Counter(parts[start:] for parts in set(paths.values()) for start in range(len(parts)))

    def short(example: ExampleFeatures) -> str:
        parts = paths[example.name]
        length = 2 if parts[-2:-1] == (example.label,) else 1
        while length < len(parts) and n_sharing[parts[-length:]] > 1:
            length += 1
        return "/".join(parts[-length:])

    return [replace(example, name=short(example)) for example in examples]
