"""Train a healthy-only model on each unit or section of a DCASE folder, and score its test clips."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from enginear.audio.recording import Recording
from enginear.datasets.dcase import Clip, Section, find_sections
from enginear.datasets.example import Example
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadOption
from enginear.evaluation.dcase.result import DcaseEvaluation, Scored
from enginear.messages import Message
from enginear.model.model import Model
from enginear.parallel import map_on_cores
from enginear.progress import Progress, quiet
from enginear.recipe import Recipe
from enginear.recipe_file import RecipeName, find_recipe
from enginear.training.extraction import extract_features
from enginear.training.train import learn


def evaluate_dcase(
    data: str | os.PathLike[str],
    *,
    recipe: RecipeName = "default",
    events: bool = False,
    fixed_microphone: bool = False,
    channel: int | str | None = None,
    jobs: int = 1,
    progress: Progress = quiet,
) -> DcaseEvaluation:
    """Train and score healthy-only models on a DCASE task 2 data set.

    A clip's score is its `novelty`. The model is told neither the clip's label nor its domain.

    Args:
        data: One machine type's folder, such as `dev_data/fan`, or a folder of those.
        recipe, events, fixed_microphone, channel, jobs, progress: As for `train`.

    >>> enginear.evaluate_dcase("dev_data").machines["fan"].auc
    1.0
    """
    if jobs < 1:
        raise BadOption(Message("below-one", option="jobs", value=jobs))
    asked = find_recipe(recipe, events=events, fixed_microphone=fixed_microphone)
    sections, results = find_sections(Path(data)), []
    for clip in (clip for section in sections for clip in section.test):
        with Recording(clip.path, channel=channel).open():
            pass  # so that a broken download is reported before the long work
    left_out: list[Message] = []
    unjudged: list[Message] = []
    with threadpool_limits(1):
        for section in sections:
            told = _telling_of(section, progress)
            model = _train(section.train, asked, left_out, channel=channel, jobs=jobs, progress=told)
            verdicts = list(_diagnose(section.test, model, channel=channel, jobs=jobs, progress=told))
            results.append((section, _scored(section.test, verdicts, unjudged)))
    notes = []
    if left_out:
        notes.append(Message("clips-left-out", n=len(left_out), first=left_out[0]))
    if unjudged:
        notes.append(Message("clips-unjudged", n=len(unjudged), first=unjudged[0]))
    return DcaseEvaluation(asked.name, sections[0].edition, tuple(results), tuple(notes))


def _telling_of(section: Section, progress: Progress) -> Progress:
    return lambda step, done, total: progress(f"{section.machine} {section.name}: {step}", done, total)


def _train(
    clips: Sequence[Clip],
    recipe: Recipe,
    left_out: list[Message],
    *,
    channel: int | str | None,
    jobs: int,
    progress: Progress,
) -> Model:
    examples = [Example(Recording(x.path, channel=channel), "normal", str(x.path)) for x in clips]
    extracted, features = extract_features(
        examples, recipe, background=None, jobs=jobs, progress=progress, left_out=left_out
    )
    return learn(extracted, features, jobs=jobs, progress=progress)


def _diagnose(
    clips: Sequence[Clip], model: Model, *, channel: int | str | None, jobs: int, progress: Progress
) -> Iterator[Verdict]:
    verdicts = map_on_cores(lambda clip: model.diagnose(clip.path, channel=channel), clips, jobs=jobs)
    for done, verdict in enumerate(verdicts, start=1):
        progress("Scoring the test clips", done, len(clips))
        yield verdict


def _scored(
    clips: Sequence[Clip], verdicts: Sequence[Verdict], unjudged: list[Message]
) -> tuple[Scored, ...]:
    """A clip that cannot be judged still needs a score. It gets one above all others, as it is not normal."""
    highest = max(verdict.novelty or 0 for verdict in verdicts) + 1
    scored = []
    for clip, verdict in zip(clips, verdicts, strict=True):
        if (score := verdict.novelty) is None:
            score = highest
            unjudged.append(Message("about", name=str(clip.path), message=verdict.reason))
        scored.append(Scored(clip, score, is_alarm=score >= 1))
    return tuple(scored)
