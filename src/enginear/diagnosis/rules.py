"""The verdict on a whole recording: the gate, then the table, then the tracker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from enginear.diagnosis.analyser import WindowResult
from enginear.diagnosis.episodes import describe, episodes, starts
from enginear.diagnosis.gate import measured, refusal
from enginear.diagnosis.stops import sort_recording
from enginear.diagnosis.table import Table
from enginear.diagnosis.tracker import RUNNING_SHARE, Heard, Lasting, default_hold_s
from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message, as_message

_CUT_SHORT = {"shorter-than-header", "cut-short-by", "cut-short-at"}


@dataclass(frozen=True)
class Rules:
    table: Table

    def judge(self, windows: Sequence[WindowResult], notes: Sequence[str] = ()) -> Verdict:
        """The verdict on the running machine, or any worse one that the tracker reaches on the way.

        `notes` are the reader's.
        """
        if refused := refusal(windows, self.table.recipe.sound):
            return measured(replace(refused, notes=tuple(notes)), windows)
        verdict = self._follow(windows) if len(windows) > 1 else self._together(windows)
        if verdict.status == "match" and verdict.state != "alarm":
            verdict = checked_for_cut(verdict, notes)
        return measured(replace(verdict, notes=(*notes, *verdict.notes)), windows)

    def judge_together(self, windows: Sequence[WindowResult]) -> Verdict:
        """One verdict on these windows, whatever their order."""
        return measured(self._together(windows), windows)

    def raised(self, whole: Verdict, state: Lasting, causes: Sequence[Heard], label: str | None) -> Verdict:
        """The verdict on sound that is mostly `label`, after some windows raised the tracker to `state`."""
        reason = describe(causes, label)
        if state == "alarm":
            part = self._together([one.window for one in [one for one in causes if one.fault] or causes])
            if part.status != "match":
                return part.declined("unknown", reason)
            if part.state == "alarm":
                return replace(part, notes=(reason, *part.notes))
        return whole.declined("unsure", reason)

    def _follow(self, windows: Sequence[WindowResult]) -> Verdict:
        verdicts = [self._together([window]) for window in windows]
        [(usual, _)] = Counter(v.best_guess for v in verdicts if v.best_guess).most_common(1)
        normal = self.table.healthy or (usual,)
        heard = sort_recording(windows, verdicts, normal)
        whole = self._together([one.window for one in heard if one.window.scores and not one.stopped])
        if whole.state == "alarm" or (self.table.healthy and whole.best_guess not in self.table.healthy):
            return whole
        found = episodes(heard, default_hold_s(self.table.recipe.sound))
        state: Lasting = "alarm" if any(episode.state == "alarm" for episode in found) else "check"
        causes = {index for episode in found if episode.state == state for index in episode.causes}
        if causes and (state == "alarm" or whole.status == "match"):
            whole = self.raised(whole, state, [heard[index] for index in sorted(causes)], whole.best_guess)
        elif whole.status == "match":
            whole = _checked_for_stops(whole, heard)
        else:
            return whole
        if others := [one for index, one in enumerate(heard) if one.is_suspect and index not in causes]:
            return replace(whole, notes=(*whole.notes, Message("passed-over", times=starts(others))))
        return whole

    def _together(self, windows: Sequence[WindowResult]) -> Verdict:
        scored = [window.scores for window in windows if window.scores]
        refused = refusal(windows, self.table.recipe.sound) if len(scored) < len(windows) else None
        return refused or self.table.verdict(scored)


def _checked_for_stops(match: Verdict, heard: Sequence[Heard]) -> Verdict:
    """Downgrade a match if the machine was stopped for most of the recording."""
    windows = [one.window for one in heard]
    running_s = sum(one.window.sound_s for one in heard if one.window.scores and not one.stopped)
    judged_s = sum(w.end_s - w.start_s for w in windows if w.scores or w.flaw == "silent")
    if running_s >= RUNNING_SHARE * judged_s:
        return match
    total_s = sum(window.end_s - window.start_s for window in windows)
    return match.declined(
        "unsure", Message("mostly-stopped", label=match.label, running_s=running_s, total_s=total_s)
    )


def checked_for_cut(match: Verdict, notes: Sequence[str]) -> Verdict:
    """Downgrade a match if most of the file is missing. A note with no percent counts as nothing left."""
    for note in map(as_message, notes):
        if note.code in _CUT_SHORT and (present := note.values.get("percent", 0)) < 100 - present:
            return match.declined("unsure", Message("mostly-missing", label=match.label))
    return match
