"""Say what a new model can be trusted for, which recordings look wrong, and what to record next."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from enginear.diagnosis.classifier import probabilities
from enginear.messages import Message
from enginear.method import METHOD
from enginear.model.summary import Condition, Confusion, Summary
from enginear.training.detectors import Fitted
from enginear.training.extraction import ExampleFeatures
from enginear.training.holdout import HeldOut

_ENOUGH_RECORDINGS = 6
_WIDE_DB = 3.0  # between recordings; on the factory machines that differ this much, a fifth of faults pass
_SURELY = 0.95
_STANDS_OUT = 2.0  # times as far as its condition's median recording


def review(
    examples: Sequence[ExampleFeatures],
    labels: Sequence[str],
    held: Sequence[HeldOut],
    copies: Sequence[tuple[ExampleFeatures, ExampleFeatures]],
    *,
    fitted: Sequence[Fitted],
    sharpness: float,
    narrowed_hz: float | None,
) -> Summary:
    guesses = Counter((one.example.label, labels[one.misfits.mean(axis=0).argmin()]) for one in held)
    conditions = tuple(_condition(label, examples, guesses) for label in labels)
    confusions = tuple(
        Confusion(label, guess, n) for (label, guess), n in guesses.most_common() if label != guess
    )
    warnings = [
        *(_copy_warning(first, second) for first, second in copies),
        *_suspects(held, labels, fitted, sharpness),
        *(
            Message("about", name=example.name, message=note)
            for example in examples
            for note in example.notes
        ),
    ]
    if narrowed_hz:
        slowest = min(examples, key=lambda example: example.rate_hz)
        warnings.append(Message("narrowed", top_hz=narrowed_hz, name=slowest.name, rate_hz=slowest.rate_hz))
    summary = Summary(
        conditions,
        confusions,
        Message("accuracy-unknown"),
        tuple(warnings),
        tuple(_advice(conditions, confusions)),
    )
    return replace(summary, trust=Message("sentences", sentences=(*_trust(summary), *_spread(fitted))))


def _condition(
    label: str, examples: Sequence[ExampleFeatures], guesses: Counter[tuple[str, str]]
) -> Condition:
    own = [example for example in examples if example.label == label]
    return Condition(
        label,
        n_recordings=len(own),
        sound_s=round(sum(example.sound_s for example in own), 2),
        level_db=round(
            10 * math.log10(median(segment.power for example in own for segment in example.segments)), 2
        ),
        n_held_out=sum(n for (truth, _), n in guesses.items() if truth == label),
        n_right=guesses[label, label],
    )


def _copy_warning(first: ExampleFeatures, second: ExampleFeatures) -> Message:
    if first.label == second.label:
        return Message("duplicate", name=second.name, original=first.name)
    return Message(
        "duplicate-with-two-labels",
        name=second.name,
        label=second.label,
        original=first.name,
        original_label=first.label,
    )


def _suspects(
    held: Sequence[HeldOut], labels: Sequence[str], fitted: Sequence[Fitted], sharpness: float
) -> Iterator[Message]:
    """The recordings that may be mislabelled. If many of one condition are wrong, the model is the cause."""
    for label, condition in zip(labels, fitted, strict=True):
        own = [one for one in held if one.example.label == label]
        chances = [probabilities(one.misfits.mean(axis=0), sharpness) for one in own]
        guesses = [labels[int(each.argmax())] for each in chances]
        distances = [condition.held_out.get(one.example.group, 0.0) for one in own]
        mostly_right = guesses.count(label) >= max(1, 0.75 * (len(own) - 1))
        for one, each, guess, distance in zip(own, chances, guesses, distances, strict=True):
            name = one.example.name
            if guess != label and each.max() >= _SURELY and mostly_right:
                yield Message("sounds-like-another", name=name, label=label, guess=guess)
            elif len(own) >= 4 and distance > max(
                condition.detector.features.recipe.verdict.alarm, _STANDS_OUT * median(distances)
            ):
                yield Message("unlike-its-label", name=name, label=label)


def _trust(summary: Summary) -> Iterator[Message]:
    n_tested = sum(c.n_held_out for c in summary.conditions)
    if len(summary.conditions) == 1:
        yield Message("one-condition", label=summary.conditions[0].label)
        if n_tested:
            yield Message("limits-from", n=n_tested)
    elif (accuracy := summary.held_out_accuracy) is None:
        yield Message("accuracy-unknown")
    else:
        yield Message("held-out-accuracy", accuracy=accuracy, n=n_tested)
        if accuracy < 0.9:
            yield Message("confuses-conditions")
        elif min(c.n_held_out for c in summary.conditions) < _ENOUGH_RECORDINGS:
            yield Message("few-recordings")
        else:
            yield Message("trustworthy")
    if untested := tuple(c.label for c in summary.conditions if not c.n_held_out):
        yield Message("nothing-held-out", labels=untested)


def _spread(fitted: Sequence[Fitted]) -> Iterator[Message]:
    baselines = [one for one in fitted if one.detector.healthy or len(fitted) == 1]
    if any(one.spread_db > _WIDE_DB for one in baselines):
        yield Message("wide-baseline")
    if n := min((one.n_named_groups for one in baselines if one.n_named_groups), default=0):
        is_bench, needed = baselines[0].detector.features.recipe.noise.fixed_microphone, METHOD.enough_units
        if n >= needed:
            yield from [Message("limits-from-units", n=n)] * is_bench
        elif is_bench:
            yield Message("few-units", n=n, needed=needed)
        elif n > 1:
            yield Message("few-groups", n=n, needed=needed)


def _advice(conditions: Sequence[Condition], confusions: Sequence[Confusion]) -> Iterator[Message]:
    wanted = tuple(
        Message("more-of", n=_ENOUGH_RECORDINGS - have, label=c.label)
        for c in conditions
        if (have := c.n_held_out or 1) < _ENOUGH_RECORDINGS
    )
    if wanted:
        yield Message("record-more", wanted=wanted)
    if confusions:
        yield Message("record-apart", label=confusions[0].label, rival=confusions[0].taken_for)
    if len(conditions) == 1:
        yield Message("record-faults")
    elif not wanted and not confusions:
        yield Message("add-doubtful")
