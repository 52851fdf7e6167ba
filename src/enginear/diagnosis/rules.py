"""Pool the scores of some windows into one verdict, with a reason for anything but a match."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from enginear.arrays import Floats
from enginear.datasets.labels import names_a_fault
from enginear.diagnosis.analyser import WindowResult
from enginear.diagnosis.classifier import probabilities
from enginear.diagnosis.completeness import checked_for_cut, checked_for_stops
from enginear.diagnosis.episodes import describe, episodes, starts
from enginear.diagnosis.gate import measured, refusal
from enginear.diagnosis.scores import Scores
from enginear.diagnosis.stops import sort_recording
from enginear.diagnosis.tracker import Heard, Lasting, default_hold_s
from enginear.diagnosis.verdict import Difference, State, Verdict
from enginear.messages import Message
from enginear.method import METHOD
from enginear.recipe import Recipe

_DIGITS = 4  # float32 features support no more


@dataclass(frozen=True)
class Rules:
    recipe: Recipe
    labels: tuple[str, ...]
    healthy: tuple[str, ...]
    sharpness: float

    def judge(self, windows: Sequence[WindowResult], notes: Sequence[str] = ()) -> Verdict:
        """The verdict on the running machine, or any worse one that the tracker reaches on the way.

        `notes` are the reader's.
        """
        if refused := refusal(windows, self.recipe.sound):
            return measured(replace(refused, notes=tuple(notes)), windows)
        verdict = self._follow(windows) if len(windows) > 1 else self._together(windows)
        if verdict.status == "match" and verdict.state != "alarm":
            verdict = checked_for_cut(verdict, notes)
        return measured(replace(verdict, notes=(*notes, *verdict.notes)), windows)

    def judge_together(self, windows: Sequence[WindowResult]) -> Verdict:
        """One verdict on these windows, whatever their order."""
        return measured(self._together(windows), windows)

    def raised(self, whole: Verdict, state: Lasting, causes: Sequence[Heard], label: str | None) -> Verdict:
        """For sound that is mostly `label`, where some windows have raised the tracker to `state`."""
        reason = describe(causes, label)
        if state == "alarm":
            part = self._together([one.window for one in [one for one in causes if one.fault] or causes])
            if part.status != "match":
                return part.declined("unknown", reason)
            if part.state == "alarm":
                return replace(part, notes=(reason,))
        return whole.declined("unsure", reason)

    def _follow(self, windows: Sequence[WindowResult]) -> Verdict:
        verdicts = [self._together([window]) for window in windows]
        [(usual, _)] = Counter(v.best_guess for v in verdicts if v.best_guess).most_common(1)
        normal = self.healthy or (usual,)
        heard = sort_recording(windows, verdicts, normal)
        whole = self._together([one.window for one in heard if one.window.scores and not one.stopped])
        if whole.state == "alarm" or (self.healthy and whole.best_guess not in self.healthy):
            return whole
        found = episodes(heard, default_hold_s(self.recipe.sound))
        state: Lasting = "alarm" if any(episode.state == "alarm" for episode in found) else "check"
        causes = {index for episode in found if episode.state == state for index in episode.causes}
        if causes and (state == "alarm" or whole.status == "match"):
            whole = self.raised(whole, state, [heard[index] for index in sorted(causes)], whole.best_guess)
        elif whole.status == "match":
            whole = checked_for_stops(whole, heard)
        else:
            return whole
        if others := [one for index, one in enumerate(heard) if one.is_suspect and index not in causes]:
            return replace(whole, notes=(*whole.notes, Message("passed-over", times=starts(others))))
        return whole

    def _together(self, windows: Sequence[WindowResult]) -> Verdict:
        scored = [(window, window.scores) for window in windows if window.scores]
        refused = refusal(windows, self.recipe.sound) if len(scored) < len(windows) else None
        return refused or self._pool(scored)

    def _pool(self, running: Sequence[tuple[WindowResult, Scores]]) -> Verdict:
        windows = [scores for _, scores in running]
        novelty = median(scores.novelty for scores in windows)
        # A door slam fits nothing, and would outvote the windows that do.
        voters = [(s, window.sound_s) for window, s in running if s.novelty < 1 or novelty >= 1]
        misfits = sum(s.misfits * seconds for s, seconds in voters) / sum(seconds for _, seconds in voters)
        chances = probabilities(np.asarray(misfits), self.sharpness)
        best = int(chances.argmax())
        changes = [scores.change for scores in windows if scores.change is not None and self.healthy]
        change = median(changes) if changes else None
        if change and change >= 1 and _is_no_known_fault(windows):
            novelty = max(novelty, change)
        verdict = Verdict(
            "match",
            self.labels[best],
            round(float(chances[best]), _DIGITS),
            {label: round(p, _DIGITS) for label, p in zip(self.labels, chances.tolist(), strict=True)},
            round(novelty, _DIGITS),
            change=change and round(change, _DIGITS),
            state=self._state_of_match(self.labels[best]),
        )
        if reason := _spoilt(windows):  # there is still a best guess, but none to put a number on
            return replace(verdict.declined("unusable", reason), confidence=None, novelty=None, change=None)
        aspect = Counter(scores.aspect for scores in windows).most_common(1)[0][0]
        if novelty >= 1 or (change or 0) >= 1:
            verdict = replace(verdict, difference=Difference("spectrum", 0, self.recipe.sound.top_hz))
        if novelty >= 1:
            return verdict.declined("unknown", Message("unfamiliar", label=verdict.label, aspect=aspect))
        reason = self._doubt(windows, chances, aspect)
        return verdict.declined("unsure", reason) if reason else verdict

    def _state_of_match(self, label: str) -> State:
        """Where no label is known to be healthy, a match says nothing of the machine's health."""
        return "ok" if label in self.healthy else "alarm" if self.healthy or names_a_fault(label) else "check"

    def _doubt(self, windows: Sequence[Scores], chances: Floats, aspect: str) -> Message | None:
        label, *rivals = (self.labels[index] for index in np.argsort(-chances, kind="stable"))
        moved = _mostly(
            s.guess_is_baseline and s.segment is not None and s.segment.tones > 0 for s in windows
        )
        talking = _mostly(s.talking or (s.segment is not None and s.segment.talking) for s in windows)
        if _mostly(scores.masked for scores in windows):
            return Message("untaught-speed", label=label) if moved and not talking else Message("background")
        if _mostly(map(_is_louder, windows)):
            return Message("louder", label=label, db=median(scores.louder_db for scores in windows))
        if median(scores.doubt for scores in windows) >= 1:
            if talking:
                return Message("talking", label=label)
            if moved:
                return Message("untaught-speed", label=label)
            return Message("borderline", label=label, aspect=aspect)
        if rivals and chances.max() < self.recipe.verdict.confidence:
            return Message("between-conditions", label=label, rival=rivals[0])
        return None


def _mostly(flags: Iterable[bool]) -> bool:
    counts = Counter(flags)
    return counts[True] >= counts[False]


def _is_no_known_fault(windows: Sequence[Scores]) -> bool:
    """Then the distance from healthy decides, or teaching one fault would silence the alarm for others."""
    if _mostly(scores.masked and not scores.talking for scores in windows):  # a fault may roar like noise
        return True
    changed = _mostly(scores.is_changed_at_any_speed and not scores.talking for scores in windows)
    return changed and median(scores.doubt for scores in windows) >= 1


def _is_louder(scores: Scores) -> bool:
    return scores.guess_is_baseline and scores.louder_db > METHOD.louder_db


def _spoilt(windows: Sequence[Scores]) -> Message | None:
    if _mostly(scores.drowned for scores in windows):
        return Message("drowned-out")
    if _mostly(scores.cut_off_hz is not None for scores in windows):
        return Message("narrow-band", top_hz=round(median(s.cut_off_hz for s in windows if s.cut_off_hz), -2))
    return None
