"""Train on stored recordings. One that is damaged or unfit is left out, and must not stop the others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from enginear.datasets.example import Example
from enginear.diagnosis.gate import inspect_sound
from enginear.errors import CannotWrite, EnginearError, NotAMachine
from enginear.messages import Message, as_message
from enginear.model.model import Model
from enginear.service.errors import Refused
from enginear.service.fleet.learning.teaching import HEALTHY_NEEDED
from enginear.service.store.files import DataFolder
from enginear.service.store.models import DOUBTS
from enginear.service.store.recordings import HEALTHY, StoredSound
from enginear.training.train import train


def train_stored(
    root: Path, model_file: Path, sounds: Sequence[StoredSound], *, fixed_microphone: bool
) -> tuple[list[StoredSound], dict[str, Message]] | Message:
    """Train, and return the recordings used and the doubts about their labels, or else why it failed."""
    titles = {sound.id: sound.title() for sound in sounds}
    try:
        examples, left_out = _usable(DataFolder(root), sounds)
        model, examples = _train(examples, left_out, titles, fixed_microphone=fixed_microphone)
        warnings = model.summary.warnings
        summary = replace(model.summary, warnings=(*left_out, *(_titled(w, titles) for w in warnings)))
        replace(model, summary=summary).save(model_file)
    except CannotWrite:
        return Message("model-unwritten")
    except EnginearError as error:
        return as_message(_titled(error.message, titles))
    doubts = {w.values["name"]: _titled(w, titles) for w in warnings if w.code in DOUBTS}
    learnt = {example.group for example in examples}
    return [sound for sound in sounds if sound.id in learnt], doubts


def _usable(folder: DataFolder, sounds: Sequence[StoredSound]) -> tuple[list[Example], list[Message]]:
    """The usable recordings, named by id so that a warning can be traced to its recording."""
    examples, left_out = [], []
    for sound in sounds:
        try:
            recording = replace(folder.recording(sound), title=sound.id)
            # A recording with a low sample rate would narrow the model's band.
            if (verdict := inspect_sound(recording)).status == "unusable":
                left_out.append(Message("left-out", name=sound.title(), reason=verdict.reason))
            else:
                examples.append(Example(recording, str(sound.condition), group=sound.id))
        except EnginearError:
            left_out.append(Message("left-out-damaged", name=sound.title()))
    return examples, left_out


def _train(
    examples: list[Example],
    left_out: list[Message],
    titles: Mapping[str, Message],
    *,
    fixed_microphone: bool,
) -> tuple[Model, list[Example]]:
    while sum(example.label == HEALTHY for example in examples) >= HEALTHY_NEEDED:
        try:
            model = train(examples, healthy=[HEALTHY], fixed_microphone=fixed_microphone)
            return model, examples
        except NotAMachine as error:
            left_out += [Message("left-out-talk", name=titles[group]) for group in error.groups]
            examples = [example for example in examples if example.group not in error.groups]
    raise Refused(Message("sentences", sentences=(Message("too-few-usable"), *left_out)))


def _titled(value: Any, titles: Mapping[str, Message]) -> Any:
    """A copy with each recording's title in place of its id."""
    if isinstance(value, Message):
        return Message(value.code, **{name: _titled(item, titles) for name, item in value.values.items()})
    if isinstance(value, tuple):
        return tuple(_titled(item, titles) for item in value)
    return titles.get(value, value)
