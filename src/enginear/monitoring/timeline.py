"""Divide a long recording into stretches of one condition. Its samples are never held whole."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from enginear.audio.recording import Recording, Source, as_recording
from enginear.diagnosis.analyser import Analysis, analyse
from enginear.diagnosis.completeness import checked_for_cut
from enginear.diagnosis.gate import measured
from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.method import METHOD
from enginear.model.model import Model
from enginear.monitoring.alarm import default_hold_s
from enginear.monitoring.boundaries import Run, place_change
from enginear.monitoring.normal import is_normal
from enginear.monitoring.smoothing import State, smooth
from enginear.monitoring.stops import (
    JudgedWindow,
    StopTracker,
    check_continuous,
    judge_alone,
    running_levels,
    trained_level_db,
)
from enginear.progress import Progress, quiet

_LEAST_RUN_S = 10.0  # in a long recording with stops: one segment, which is what hears a subtle fault
_REMARK_WINDOWS = 2  # talk that touches no more than this never speaks for a stretch


@dataclass(frozen=True)
class Stretch:
    verdict: Verdict
    start_s: float
    end_s: float
    stopped: bool  # only the room is heard
    disturbed: bool  # mostly under talk or background noise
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
    windows: tuple[JudgedWindow, ...]  # the windows, before smoothing
    notes: tuple[str, ...]  # what happened while reading

    def keeps_to(self, normal: tuple[str, ...]) -> bool:
        """Whether the machine ran, and matched one of these conditions whenever it did."""
        running = [s.verdict for s in self.stretches if not s.stopped]
        ran_s = sum(verdict.duration_s for verdict in running)
        has_run = ran_s >= min(_LEAST_RUN_S, METHOD.least_running_share * self.stretches[-1].end_s)
        return bool(running) and has_run and all(is_normal(verdict, normal) for verdict in running)


def timeline(
    model: Model,
    source: Source,
    *,
    rate: float | None = None,
    channel: int | str | None = None,
    progress: Progress = quiet,
) -> Timeline:
    """Map a file, or samples at `rate`. Raises UnreadableSound, and BadModel for a model of events."""
    check_continuous(model)
    recording = as_recording(source, rate=rate, channel=channel)
    with recording.open() as sound:
        scored = model.score(_reporting(analyse(sound, model.features), progress))
    judged = [judge_alone(model, window) for window in scored]
    windows = tuple(map(StopTracker(model, running_db=running_levels(judged)).step, judged))

    states = smooth(windows, model.labels, hold_s=default_hold_s(model))
    runs = _joined(model, _runs(states, windows))
    edges_s = [0.0, *(place_change(*pair) for pair in pairwise(runs)), windows[-1].end_s]
    stretches = [
        _stretch(model, run, *span, _inner(run, is_first=run is runs[0], is_last=run is runs[-1]))
        for run, span in zip(runs, pairwise(edges_s), strict=True)
    ]
    if (last := stretches[-1]).verdict.status == "match":
        stretches[-1] = replace(last, verdict=checked_for_cut(last.verdict, sound.notes))
    return Timeline(recording, tuple(stretches), windows, (*sound.notes, *model.notes))


def _reporting(analyses: Iterable[Analysis], progress: Progress) -> Iterator[Analysis]:
    for analysis in analyses:
        if analysis.windows:
            progress(f"Listening: {analysis.windows[-1].end_s // 60:.0f} min heard", 0, 1)
        yield analysis


def _runs(states: Sequence[State], windows: Sequence[JudgedWindow]) -> list[Run]:
    pairs = groupby(zip(states, windows, strict=True), key=lambda pair: pair[0])
    return [Run(state, [window for _, window in run]) for state, run in pairs]


def _joined(model: Model, runs: Sequence[Run]) -> list[Run]:
    """Neighbours of one condition, where pooling their windows leaves them with the same verdict."""
    groups = groupby(runs, key=lambda run: (run.state.label or run.state, _pooled(model, run).status))
    joined = [list(group) for _, group in groups]
    return [Run(group[0].state, [window for run in group for window in run.windows]) for group in joined]


def _pooled(model: Model, run: Run) -> Verdict:
    own = run.own or run.windows
    undisturbed = [window for window in own if not window.talking]
    if undisturbed and (run.state.kind == "match" or len(own) - len(undisturbed) <= _REMARK_WINDOWS):
        own = undisturbed
    if stopped := [window for window in own if window.stopped]:
        reason = Counter(window.verdict.reason for window in stopped).most_common(1)[0][0]
        return measured(Verdict("unusable", reason=reason), stopped)
    silent = [window for window in own if window.idle] if run.state.kind == "idle" else []
    return replace(model.judge(silent or own), notes=())


def _inner(run: Run, *, is_first: bool, is_last: bool) -> Sequence[JudgedWindow]:
    """Its running windows, less those at its ends that hold a change to another stretch."""
    owned = [index for index, window in enumerate(run.windows) if run.state.owns(window)] or [0]
    inner = run.windows[0 if is_first else owned[0] : None if is_last else owned[-1] + 1]
    return [window for window in inner if not (window.stopped or window.ramping)]


def _stretch(model: Model, run: Run, start_s: float, end_s: float, inner: Sequence[JudgedWindow]) -> Stretch:
    start_s, end_s = round(start_s, 2), round(end_s, 2)
    verdict = replace(_pooled(model, run), duration_s=round(end_s - start_s, 2))
    if verdict.status == "match":
        verdict = replace(
            model.rules.checked_for_interruptions(verdict, [w for w in inner if not w.talking]), notes=()
        )
    if verdict.status == "unknown" and (verdict.level_db or 0) <= trained_level_db(model) - METHOD.stopped_db:
        reason = Message("unfamiliar-and-quiet", reason=verdict.reason)
        verdict = replace(verdict, reason=reason)
    stopped = verdict.status == "unusable" and any(window.stopped for window in run.own)
    disturbed = 2 * sum(window.talking or window.masked for window in run.windows) >= len(run.windows)
    return Stretch(verdict, start_s, end_s, stopped, disturbed, run.interruptions())
