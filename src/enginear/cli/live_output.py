"""Print the results of `listen`: as JSON Lines, as a live view on a terminal, or as plain lines in a pipe."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from enginear.cli.console import console, say, say_json
from enginear.monitoring.monitor import MonitorUpdate
from enginear.monitoring.wording import alarm_cause, clock
from enginear.text import printable, quoted

if TYPE_CHECKING:
    from rich.live import Live

    from enginear.cli.live_view import LiveView


class LiveOutput:
    """Verdicts go to standard output. Events go to standard error, or above the live view."""

    def __init__(self, source: str, *, as_json: bool) -> None:
        self._source, self._as_json = source, as_json
        self._last: MonitorUpdate | None = None
        self._last_heard = time.monotonic()
        self._stalled = False
        self._view: LiveView | None = None
        self._live: Live | None = None

    @contextmanager
    def running(self, *, patience_s: float) -> Iterator[None]:
        """Show the live view, and warn if no window arrives for `patience_s` seconds."""
        with ExitStack() as stack:
            if not self._as_json and sys.stdout.isatty():
                from rich.live import Live

                from enginear.cli.live_view import LiveView

                self._view = LiveView("Standard input" if self._source == "-" else self._source)
                live = Live(self._view, console=console(), refresh_per_second=2, redirect_stderr=False)
                self._live = stack.enter_context(live)
            ended = threading.Event()
            threading.Thread(target=self._notice_stalls, args=(ended, patience_s), daemon=True).start()
            stack.callback(ended.set)
            yield

    def show(self, update: MonitorUpdate) -> None:
        self._last_heard, self._stalled = time.monotonic(), False
        if self._as_json:
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            say_json({"path": self._source, **update.as_dict(), "time": now})
        elif self._view:
            self._view.add(update)
        else:
            say(_plain_line(update))
        for note in update.verdict.notes:
            self.tell(note, style="yellow")
        self._tell_changes(update)
        self._last = update

    def _notice_stalls(self, ended: threading.Event, patience_s: float) -> None:
        while not ended.wait(patience_s / 10):
            if not self._stalled and time.monotonic() - self._last_heard > patience_s:
                self._stalled = True
                if self._view:
                    self._view.waiting = True
                self.tell(
                    f"Nothing has been judged for {patience_s:g} s. Check the source of the sound, and "
                    "whatever reads this output.",
                    style="yellow",
                )

    def tell(self, text: str, *, style: str | None = None) -> None:
        line = printable(f"{datetime.now():%Y-%m-%d %H:%M:%S}  {text}")
        if self._live and sys.stderr.isatty():
            self._live.console.print(line, style=style)
        else:
            say(line, style=style, stderr=True)

    def _tell_changes(self, update: MonitorUpdate) -> None:
        at = clock(update.end_s)
        if update.normal and not (self._last and self._last.normal):
            self.tell(
                f"Normal is {quoted(update.normal, ' or ')}. Any other sound that lasts raises the alarm."
            )
        if update.event and update.alarm:
            self.tell(f"ALARM at {at}: {alarm_cause(update.alarm)}.", style="bold red")
        elif update.event:
            self.tell(f"The alarm cleared at {at}.", style="green")
        was_check = self._last is not None and self._last.state == "check"
        if update.state == "check" and not was_check:
            self.tell(f"CHECK at {at}: {update.why_check}", style="bold yellow")
        elif update.state == "ok" and was_check:
            self.tell(f"The check cleared at {at}.", style="green")

        was_blind = self._last is not None and _unwatched(self._last)
        if _unwatched(update) and not was_blind:
            self.tell(
                f"No clear verdict for {clock(update.undecided_s)}. {update.verdict.reason}", style="yellow"
            )
        elif was_blind and not update.undecided_s:
            self.tell(f"Clear verdicts again at {at}.")
        if update.stopped and not (self._last and self._last.stopped):
            self.tell(f"At {at}: {update.verdict.reason}")


def _unwatched(update: MonitorUpdate) -> bool:
    """Whether there has been no clear verdict for too long. A known stop does not count."""
    return update.blind and not (update.stopped and update.verdict.status == "unusable")


def _plain_line(update: MonitorUpdate) -> str:
    verdict = update.verdict
    level = "-" if verdict.level_db is None else f"{verdict.level_db:.0f} dB"
    name = printable(verdict.short_name(stopped=update.stopped))
    why = f"  {printable(str(verdict.reason))}" if verdict.status == "unusable" and not update.stopped else ""
    state = update.state.upper() if update.state and update.state != "ok" else ""
    return f"{clock(update.start_s, decimals=1):>10}  {level:>7}  {state:5}  {name}{why}"
