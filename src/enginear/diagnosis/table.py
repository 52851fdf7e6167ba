"""The one table that turns the scores of some windows into a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from enginear.arrays import Floats
from enginear.datasets.labels import names_a_fault
from enginear.diagnosis.classifier import probabilities
from enginear.diagnosis.differences import in_words
from enginear.diagnosis.scores import Distance, Scores, SisterMatch
from enginear.diagnosis.sisters import sister_fault
from enginear.diagnosis.verdict import State, Status, Verdict
from enginear.messages import Message
from enginear.method import METHOD
from enginear.recipe import Recipe

_DIGITS = 4  # float32 features support no more


@dataclass(frozen=True)
class Table:
    recipe: Recipe
    labels: tuple[str, ...]
    healthy: tuple[str, ...]
    sharpness: float

    def verdict(self, windows: Sequence[Scores]) -> Verdict:
        """The verdict on the sound that most of these windows share.

        The tracker handles intermittent sound.
        """
        # Speech has pauses. A wavering fault that resembles a voice has none.
        is_talk = any(s.talking for s in windows) and min(s.novelty for s in windows) < METHOD.talk_alarm
        windows = _without_talk(windows)
        distance = _typical([scores.distance for scores in windows])
        from_healthy = [each for scores in windows if (each := scores.from_healthy) and self.healthy]
        change = _typical(from_healthy) if from_healthy else None
        # A door slam fits nothing, and would outvote the windows that do.
        voters = [scores.misfits for scores in windows if scores.novelty < 1 or distance.novelty >= 1]
        chances = self._chances(voters)
        label, *rivals = sorted(chances, key=chances.__getitem__, reverse=True)
        against = label
        if change and distance.doubt >= 1 and label not in self.healthy:
            # No trained fault fits, so the distance from healthy decides whether this is an alarm. Otherwise
            # teaching one fault would change the verdict on other sound.
            distance = replace(change, doubt=max(change.doubt, distance.doubt))
            against = max(self.healthy, key=chances.__getitem__)
        verdict = Verdict(
            "match",
            label,
            chances[label],
            chances,
            round(distance.novelty, _DIGITS),
            change=round(change.novelty, _DIGITS) if change else None,
            state=self._state_of_match(label),
            difference=(change or distance).difference,
        )
        if reason := _spoilt(windows):  # there is still a best guess, but no confidence
            declined = verdict.declined("unusable", reason)
            return replace(declined, confidence=None, novelty=None, change=None, difference=None)
        if objection := self._objection(windows, distance, against, rivals, chances[label], is_talk):
            if match := sister_fault(windows):
                return _named(verdict, match)
            return verdict.declined(*objection)
        return verdict

    def _chances(self, misfits: Sequence[Floats]) -> dict[str, float]:
        if len(self.labels) == 1:
            return {self.labels[0]: 1.0}
        chances = probabilities(np.add.reduce(misfits) / len(misfits), self.sharpness).round(_DIGITS)
        return dict(zip(self.labels, chances.tolist(), strict=True))

    def _objection(
        self,
        windows: Sequence[Scores],
        distance: Distance,
        label: str,
        rivals: list[str],
        confidence: float,
        is_talk: bool,
    ) -> tuple[Status, Message] | None:
        """The first row that applies to a distance from `label`. With none, the sound matches."""
        is_healthy = label in self.healthy or len(self.labels) == 1
        masked = _mostly(scores.masked for scores in windows)
        other_speed = is_healthy and distance.speed != 1
        level_db = median(scores.level_change_db for scores in windows) if is_healthy else 0.0
        is_fixed = self.recipe.noise.fixed_microphone
        covered = distance.covered if is_healthy else 0.0
        # Another speed, or noise over the machine's tones, accounts for part of a distance.
        alarm = METHOD.explained_alarm if other_speed else min(max(1, covered), METHOD.explained_alarm)

        if is_talk and distance.doubt >= 1 and distance.new_tone < 1 and is_healthy:
            return "unsure", Message("talking", label=label)
        if distance.novelty >= alarm or distance.new_tone >= 1:
            return "unknown", Message("unfamiliar", label=label, aspect=in_words(distance.difference))
        if other_speed and (distance.doubt >= 1 or masked):
            return "unsure", Message("untaught-speed", label=label, speed=_speed_in_words(distance.speed))
        if masked:
            return "unsure", Message("background")
        if level_db > (METHOD.fixed_level_db if is_fixed else METHOD.louder_db):
            return "unsure", Message("louder", label=label, db=level_db)
        if is_fixed and level_db < -METHOD.fixed_level_db:
            return "unsure", Message("quieter", label=label, db=-level_db)
        if distance.doubt >= 1:
            return "unsure", Message("borderline", label=label, aspect=in_words(distance.difference))
        if confidence < self.recipe.verdict.confidence:
            return "unsure", Message("between-conditions", label=label, rival=rivals[0])
        return None

    def _state_of_match(self, label: str) -> State:
        """Where no label is known to be healthy, a match says nothing of the machine's health."""
        return "ok" if label in self.healthy else "alarm" if self.healthy or names_a_fault(label) else "check"


def _named(verdict: Verdict, match: SisterMatch) -> Verdict:
    """The verdict with a sister's fault name. It keeps the distance from this machine's healthy sound."""
    confidence = round(match.confidence, _DIGITS)
    chances = {label: round(p * (1 - confidence), _DIGITS) for label, p in verdict.probabilities.items()}
    chances[match.label] = round(confidence + chances.get(match.label, 0), _DIGITS)
    return replace(
        verdict,
        label=match.label,
        confidence=chances[match.label],
        probabilities=chances,
        novelty=round(match.novelty, _DIGITS),
        state="alarm",
        notes=(Message("learnt-on-sister", sister=match.sister),),
    )


def _without_talk(windows: Sequence[Scores]) -> Sequence[Scores]:
    quiet = [scores for scores in windows if not scores.talking]
    return quiet if 2 * len(quiet) >= len(windows) else windows


def _typical(distances: Sequence[Distance]) -> Distance:
    """The median window's value. An alarm and a match each need more than half of the windows."""
    ordered = sorted(distances, key=lambda distance: distance.novelty)
    nearer, further = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    if nearer is further:
        return further
    return replace(further, novelty=nearer.novelty, new_tone=nearer.new_tone)


def _mostly(flags: Iterable[bool]) -> bool:
    return sum(1 if flag else -1 for flag in flags) >= 0


def _spoilt(windows: Sequence[Scores]) -> Message | None:
    if _mostly(scores.drowned for scores in windows):
        return Message("drowned-out")
    if _mostly(scores.cut_off_hz is not None for scores in windows):
        return Message("narrow-band", top_hz=round(median(s.cut_off_hz for s in windows if s.cut_off_hz), -2))
    return None


def _speed_in_words(ratio: float) -> Message:
    share = round(abs(ratio - 1), 2)
    return Message("faster", share=share) if ratio > 1 else Message("slower", share=share)
