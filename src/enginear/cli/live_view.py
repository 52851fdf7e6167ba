"""What `listen` draws on a terminal: the verdict, the level, the alarm and the recent past."""

from collections import deque

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from enginear.diagnosis.verdict import Verdict
from enginear.monitoring.monitor import MonitorUpdate
from enginear.monitoring.wording import alarm_cause, clock
from enginear.text import printable

_HISTORY = 240  # windows to keep, which is more than a terminal has columns
_METER_CELLS, _METER_FLOOR_DB = 30, -80.0
_STEPS = "▁▂▃▄▅▆▇█"
_TRACE_RANGE_DB = 16.0  # the minimum range of the plot, so that a steady level looks steady
# The marks differ as well as the colours, for monochrome terminals and colour-blind users.
_MARKS = {
    "normal": ("=", "green"),
    "other": ("!", "bold red"),
    "unknown": ("X", "bold red"),
    "unsure": ("?", "yellow"),
    "unusable": (".", "dim"),
}


def _mark_of(verdict: Verdict, normal: tuple[str, ...]) -> tuple[str, str]:
    if verdict.status != "match":
        return _MARKS[verdict.status]
    return _MARKS["other" if normal and verdict.best_guess not in normal else "normal"]


def style_of(verdict: Verdict, normal: tuple[str, ...]) -> str:
    return _mark_of(verdict, normal)[1]


class LiveView:
    """A rich renderable."""

    def __init__(self, source: str) -> None:
        self.waiting = False  # no sound is coming, so the last verdict is stale
        self._source = source
        self._updates: deque[MonitorUpdate] = deque(maxlen=_HISTORY)

    def add(self, update: MonitorUpdate) -> None:
        self._updates.append(update)
        self.waiting = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        updates = list(self._updates)[-max(1, options.max_width - 14) :]
        title = Text(printable(self._source))
        if not updates:
            yield Panel(Text("Waiting for the first window of sound."), title=title, title_align="left")
            return
        now = updates[-1]
        rows = Table.grid(padding=(0, 2))
        rows.add_column(style="dim", no_wrap=True, min_width=7)
        rows.add_column(overflow="fold")
        rows.add_row("Now", _verdict(now))
        rows.add_row("Level", _meter(now.verdict.level_db))
        rows.add_row("Levels", _trace(updates))
        rows.add_row("History", Text.assemble(*(_mark_of(r.verdict, r.normal) for r in updates)))
        legend = [(f"{mark} {name}  ", style) for name, (mark, style) in _MARKS.items()]
        rows.add_row("", Text.assemble(*legend, style="dim"))
        if now.verdict.reason:
            rows.add_row("Why", Text(printable(now.verdict.reason)))
        state, colour = self._state(now)
        yield Panel(
            Group(Text(printable(state), style=f"bold {colour}"), Text(), rows),
            title=title,
            title_align="left",
            subtitle=Text(f"{clock(now.end_s)} heard · Ctrl-C ends"),
            subtitle_align="right",
            border_style=colour,
        )

    def _state(self, now: MonitorUpdate) -> tuple[str, str]:
        if now.alarm:
            alarm = f"ALARM since {clock(now.alarm.since_s)}: {alarm_cause(now.alarm)}"
            return alarm + " (no sound is coming)" * self.waiting, "red"
        if self.waiting:
            return "No sound is coming", "yellow"
        if now.why_check:
            return f"CHECK: {now.why_check}", "yellow"
        if now.stopped and now.verdict.status == "unusable":
            return "No alarm: the machine is stopped", "blue"
        if now.blind:
            return f"No clear verdict for {clock(now.undecided_s)}", "yellow"
        return "No alarm", "green"


def _verdict(update: MonitorUpdate) -> Text:
    verdict = update.verdict
    name = printable(verdict.short_name(stopped=update.stopped))
    confidence = f"  confidence {verdict.shown_confidence}" if verdict.shown_confidence else ""
    novelty = "" if verdict.novelty is None else f"  novelty {verdict.novelty:.2f}"
    return Text.assemble((name, style_of(verdict, update.normal)), confidence, novelty)


def _meter(level_db: float | None) -> Text:
    share = 0.0 if level_db is None else 1 - level_db / _METER_FLOOR_DB
    filled = round(_METER_CELLS * min(1.0, max(0.0, share)))
    figure = " no sound" if level_db is None else f" {level_db:.1f} dB"
    return Text.assemble(("█" * filled, "cyan"), ("░" * (_METER_CELLS - filled), "dim"), figure)


def _trace(updates: list[MonitorUpdate]) -> Text:
    levels_db = [update.verdict.level_db for update in updates]
    heard_db = [level_db for level_db in levels_db if level_db is not None] or [0.0]
    span_db = max(_TRACE_RANGE_DB, max(heard_db) - min(heard_db))
    bottom_db = (max(heard_db) + min(heard_db) - span_db) / 2
    steps = (
        " " if level_db is None else _STEPS[round((level_db - bottom_db) / span_db * (len(_STEPS) - 1))]
        for level_db in levels_db
    )
    return Text("".join(steps), style="cyan")
