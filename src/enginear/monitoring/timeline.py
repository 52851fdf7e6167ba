"""Divide a long recording into stretches of one condition. It is read in blocks, to save memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from enginear.audio.recording import Recording, Source, as_recording
from enginear.diagnosis.analyser import Analysis, WindowResult, analyse
from enginear.diagnosis.episodes import episodes, spans_s
from enginear.diagnosis.gate import measured
from enginear.diagnosis.rules import checked_for_cut
from enginear.diagnosis.stops import sort_recording
from enginear.diagnosis.tracker import RUNNING_SHARE, STOPPED_DB, Heard, default_hold_s
from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message, as_message
from enginear.model.model import Model
from enginear.monitoring.normal import check_continuous, is_normal, trained_level_db
from enginear.monitoring.runs import MIXED, Run, runs, sound_of
from enginear.progress import Progress, quiet


@dataclass(frozen=True)
class Stretch:
    verdict: Verdict
    start_s: float
    end_s: float
    stopped: bool  # only the room is heard
    passed_over: tuple[tuple[float, float], ...]  # the start and end of each brief other sound within it

    @property
    def name(self) -> str:
        return self.verdict.short_name(stopped=self.stopped)

    def as_dict(self) -> dict[str, Any]:
        return {
            **self.verdict.as_dict(),
            "start_s": self.start_s,
            "end_s": self.end_s,
            "stopped": self.stopped,
            "passed_over": [list(span) for span in self.passed_over],
        }


@dataclass(frozen=True)
class Timeline:
    recording: Recording
    stretches: tuple[Stretch, ...]  # from 0 s to the end, without gap or overlap
    windows: tuple[Heard, ...]
    notes: tuple[str, ...]  # what happened while reading
    hold_s: float

    def keeps_to(self, normal: tuple[str, ...]) -> bool:
        """Whether the machine ran, and matched one of these conditions whenever it did."""
        running = [s.verdict for s in self.stretches if not s.stopped]
        ran_s = sum(verdict.duration_s for verdict in running)
        has_run = ran_s >= min(2 * self.hold_s, RUNNING_SHARE * self.stretches[-1].end_s)
        return bool(running) and has_run and all(is_normal(verdict, normal) for verdict in running)


def timeline(
    model: Model,
    source: Source,
    *,
    rate: float | None = None,
    channel: int | str | None = None,
    progress: Progress = quiet,
) -> Timeline:
    """Divide a long recording into intervals of one condition.

    Raises UnreadableSound, and BadModel for a model that was trained on events.

    Args:
        model: The machine's model.
        source, rate, channel: As for `Model.diagnose`.
        progress: As for `train`.

    >>> [one.name for one in enginear.timeline(enginear.load("pump.enginear"), "night-shift.wav").stretches]
    ['healthy', 'bearing']
    """
    check_continuous(model)
    recording = as_recording(source, rate=rate, channel=channel)
    with recording.open() as sound:
        windows = model.score(_reporting(analyse(sound, model.features), progress))
    heard, stretches = divide(model, windows)
    if (last := stretches[-1]).verdict.status == "match":
        stretches[-1] = replace(last, verdict=checked_for_cut(last.verdict, sound.notes))
    notes = *sound.notes, *model.notes
    return Timeline(recording, tuple(stretches), tuple(heard), notes, default_hold_s(model.recipe.sound))


def divide(model: Model, windows: Sequence[WindowResult]) -> tuple[list[Heard], list[Stretch]]:
    hold_s = default_hold_s(model.recipe.sound)
    verdicts = [model.rules.judge_together([window]) for window in windows]
    heard = sort_recording(windows, verdicts, model.healthy_labels or model.labels)
    found = runs(heard, episodes(heard, hold_s), hold_s)
    edges_s = [0.0, *(_change_s(*pair) for pair in pairwise(found)), windows[-1].end_s]
    stretches = [
        _stretch(model, run, heard, *span) for run, span in zip(found, pairwise(edges_s), strict=True)
    ]
    alike = groupby(
        stretches, key=lambda stretch: (stretch.name, stretch.verdict.code, stretch.verdict.notes)
    )
    return heard, [_joined(list(group)) for _, group in alike]


def _reporting(analyses: Iterable[Analysis], progress: Progress) -> Iterator[Analysis]:
    for analysis in analyses:
        if analysis.windows:
            progress(f"Listening: {analysis.windows[-1].end_s // 60:.0f} min heard", 0, 1)
        yield analysis


def _change_s(before: Run, after: Run) -> float:
    """The time of the change between two runs. If a window holds both sounds, take its middle."""
    last, first = before.heard[-1], after.heard[0]
    if first.window.flaw == "silent" and last.window.sound_s:
        return last.window.start_s + last.window.sound_s
    for run, one in (before, last), (after, first):
        if run.sound != MIXED and sound_of(one) != run.sound and one.window.scores:
            return (one.window.start_s + one.window.end_s) / 2
    return first.window.start_s


def _stretch(model: Model, run: Run, heard: Sequence[Heard], start_s: float, end_s: float) -> Stretch:
    start_s, end_s = round(start_s, 2), round(end_s, 2)
    stops = [one for one in run.heard if one.stopped]
    if stops:
        verdict = measured(stops[0].verdict, [one.window for one in stops])
    elif len(run.heard) == len(heard):
        verdict = model.judge([one.window for one in heard])
        verdict = replace(
            verdict, notes=tuple(n for n in verdict.notes if as_message(n).code != "passed-over")
        )
    else:
        verdict = _part(model, run, heard)
    if verdict.status == "unknown" and (verdict.level_db or 0) <= trained_level_db(model) - STOPPED_DB:
        verdict = replace(verdict, reason=Message("unfamiliar-and-quiet", reason=verdict.reason))
    verdict = replace(verdict, duration_s=round(end_s - start_s, 2))
    return Stretch(verdict, start_s, end_s, bool(stops), _passed_over(run))


def _part(model: Model, run: Run, heard: Sequence[Heard]) -> Verdict:
    """The verdict on one run. Its own windows give the condition, and its episode gives the state."""
    own = [one for one in run.heard if sound_of(one) == run.sound] or run.heard
    verdict = model.rules.judge_together([one.window for one in own])
    labels = [one.verdict.label for one in run.heard if one.kind == "healthy"]
    usual = [*labels, *model.healthy_labels, verdict.best_guess][0]
    if run.episode and verdict.state not in (run.episode.state, "retake"):
        causes = [heard[index] for index in run.episode.causes]
        return replace(
            model.rules.raised(verdict, run.episode.state, causes, usual), level_db=verdict.level_db
        )
    if verdict.status == "unknown" and not run.episode:
        return model.rules.raised(verdict, "check", own, usual)
    return verdict


def _passed_over(run: Run) -> tuple[tuple[float, float], ...]:
    """The brief other sounds in a run. Doubtful windows and those at the run's ends are not listed."""
    others = [
        one
        for one in (() if run.sound == MIXED else run.heard[1:-1])
        if sound_of(one) != run.sound and (one.is_suspect or one.kind in ("healthy", "talk"))
    ]
    return tuple((round(start_s, 2), round(end_s, 2)) for start_s, end_s in spans_s(others))


def _joined(alike: Sequence[Stretch]) -> Stretch:
    """Neighbours with the same verdict are one stretch, which has the figures of the longest."""
    longest = max(alike, key=lambda stretch: stretch.verdict.duration_s)
    start_s, end_s = alike[0].start_s, alike[-1].end_s
    verdict = replace(longest.verdict, duration_s=round(end_s - start_s, 2))
    return Stretch(
        verdict, start_s, end_s, longest.stopped, tuple(s for one in alike for s in one.passed_over)
    )
