"""How commands print and end. rich is imported on first use, so that --json starts sooner."""

from __future__ import annotations

import json
import signal
import sys
import textwrap
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from enginear.progress import Progress, quiet
from enginear.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

EXIT_UNREADABLE, EXIT_FAILED, EXIT_INTERRUPTED = 1, 3, 130
_PROSE_WIDTH = 100


def console(*, stderr: bool = False) -> Console:
    """A console with markup off, because names and labels come from the user."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 160  # a pipe has no width of its own
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", *, style: str | None = None, stderr: bool = False) -> None:
    lines = "\n".join(map(printable, text.split("\n")))
    console(stderr=stderr).print(lines, style=style, soft_wrap=True)


def paragraph(text: str, *, bullet: str = "", style: str | None = None, stderr: bool = False) -> None:
    """Print text, wrapped on a terminal. In a pipe it stays on one line, so that grep can find it."""
    out = console(stderr=stderr)
    lines = textwrap.wrap(
        printable(text),
        min(out.width, _PROSE_WIDTH) if out.file.isatty() else sys.maxsize,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
    say("\n".join(lines), style=style, stderr=stderr)


def say_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record, allow_nan=False), flush=True)


def table(*headers: str, title: str | None = None) -> Table:
    """Pass users' text through `printable` before adding it as a cell."""
    from rich import box
    from rich.table import Table

    made = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        made.add_column(printable(header), overflow="fold")
    return made


def _at_most_every(interval_s: float) -> Iterator[bool]:
    last_s = -interval_s
    while True:
        if is_due := time.monotonic() - last_s >= interval_s:
            last_s = time.monotonic()
        yield is_due


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on standard error, if that is a terminal. Print nothing there while it is shown."""
    if not sys.stderr.isatty():
        yield quiet
        return
    from rich import progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn()
    is_due = _at_most_every(0.1)
    # No refresh thread is started, because `map_on_cores` forks only if the process has a single thread.
    with progress.Progress(
        *columns, console=console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total, refresh=next(is_due)
        )


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Treat Ctrl-C and a service manager's SIGTERM as a normal end."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)
