"""Downgrade a match if too much of the machine's sound is missing, because of stops or a truncated file."""

from collections.abc import Sequence

from enginear.diagnosis.tracker import RUNNING_SHARE, Heard
from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message, as_message

_CUT_SHORT = {"shorter-than-header", "cut-short-by", "cut-short-at"}


def checked_for_stops(match: Verdict, heard: Sequence[Heard]) -> Verdict:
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
    """A reader's note gives the percent of the file that is left. If it gives no figure, assume none."""
    for note in map(as_message, notes):
        if note.code in _CUT_SHORT and (present := note.values.get("percent", 0)) < 100 - present:
            return match.declined("unsure", Message("mostly-missing", label=match.label))
    return match
