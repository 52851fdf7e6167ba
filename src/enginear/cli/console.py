"""What every command prints with. rich is imported on first use, so that --json starts sooner."""

from __future__ import annotations

import json
import sys
import textwrap
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from enginear.progress import Progress, quiet
from enginear.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

_PROSE_WIDTH = 100


def console(*, stderr: bool = False) -> Console:
    """A console with markup off, because names and labels come from the user."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 160  # a pipe has no width to wrap at
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", *, style: str | None = None, stderr: bool = False) -> None:
    lines = "\n".join(map(printable, text.split("\n")))
    console(stderr=stderr).print(lines, style=style, soft_wrap=True)


def paragraph(text: str, *, bullet: str = "", style: str | None = None, stderr: bool = False) -> None:
    """Prose, wrapped between words on a terminal. A pipe gets one line, which can be searched."""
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
    """Draws on standard error, and only on a terminal. Print nothing to that terminal meanwhile."""
    if not sys.stderr.isatty():
        yield quiet
        return
    from rich import progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn()
    is_due = _at_most_every(0.1)
    # No refresh thread, because the work is forked only from a process with a single thread.
    with progress.Progress(
        *columns, console=console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total, refresh=next(is_due)
        )
