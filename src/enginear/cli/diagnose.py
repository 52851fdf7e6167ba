"""enginear diagnose"""

import sys
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

import enginear
from enginear.batch.results import is_same_file, open_results
from enginear.batch.task import Tally, Task, list_inputs
from enginear.cli.console import (
    EXIT_FAILED,
    EXIT_INTERRUPTED,
    EXIT_UNREADABLE,
    paragraph,
    progress_bar,
    say,
    say_json,
)
from enginear.cli.options import Channel, Json, ModelFile, Rate
from enginear.cli.verdicts import VerdictTable, tally_phrase
from enginear.datasets.labels import find_label
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadOption
from enginear.progress import quiet
from enginear.text import printable


def diagnose(
    model_file: ModelFile,
    paths: Annotated[
        list[Path],
        # Not checked here, so that an unreadable file gets an error row and does not stop the others.
        typer.Argument(metavar="PATH...", readable=False, help="Recordings, or folders of them."),
    ],
    as_json: Json = False,
    expect: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Exit with 3 unless every recording has this label.")
    ] = None,
    rate: Rate = None,
    channel: Channel = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=256, help="Work in N processes on this machine.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="The scheduler of a Dask cluster to work on.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write results to a new .jsonl or .csv file."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Skip recordings that are already in --output.")
    ] = False,
) -> None:
    """Name the condition of each recording, or say why that cannot be done."""
    if jobs and scheduler is not None:
        raise BadOption("--jobs is for this machine and --scheduler for a cluster. Give one of them.")
    if scheduler is not None and not scheduler.strip():
        raise BadOption("--scheduler is empty. Give an address, such as tcp://HOST:8786.")
    if resume and not output:
        raise BadOption("--resume continues a file of results. Name it with --output.")
    if output and any(path == output or is_same_file(path, output) for path in [model_file, *paths]):
        raise BadOption(f"{output} is one of the inputs. Give --output another name, such as results.csv.")

    task = Task(enginear.load(model_file), rate, channel)
    expected = None if expect is None else find_label(expect, task.model.all_labels, option="--expect")
    names, tally = list_inputs(paths), Tally()
    table = None if as_json or output else VerdictTable(task.model.all_labels, told=task.model.notes)
    try:
        with ExitStack() as stack:
            results = stack.enter_context(open_results(output, task, resume=resume)) if output else None
            if results:
                names = results.catch_up(names, tally, trust_older_method=expected is None)
            total = tally.total + len(names)
            shows_rows = (table or as_json) and sys.stdout.isatty()  # a progress bar would overwrite the rows
            progress = quiet if shows_rows or len(names) < 2 else stack.enter_context(progress_bar())
            verdicts = stack.enter_context(closing(_verdicts(task, names, jobs, scheduler)))
            for name, verdict in zip(names, verdicts, strict=True):
                if results:
                    results.add(name, verdict)
                tally.add(verdict.status, verdict.label)
                if table:
                    table.add(name, verdict)
                if as_json:
                    say_json({"path": name, **verdict.as_dict()})
                progress("Diagnosing", tally.total, total)
    except KeyboardInterrupt:
        say("Stopped." + " Run it again with --resume to continue." * bool(output), stderr=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None

    if not as_json:
        for note in task.model.notes:
            paragraph(f"Note: {note}")
        _conclude(tally, expected, output)
    if tally.statuses["error"]:
        raise typer.Exit(EXIT_UNREADABLE)
    if expected is not None and not _passes(tally, expected):
        raise typer.Exit(EXIT_FAILED)


def _verdicts(task: Task, names: Sequence[str], jobs: int | None, address: str | None) -> Generator[Verdict]:
    if address and names:
        from enginear.batch.cluster import diagnose_on_cluster

        yield from diagnose_on_cluster(task, names, address=address)
    elif jobs:
        from enginear.batch.local import diagnose_on_cores

        yield from diagnose_on_cores(task, names, jobs=jobs)
    else:
        yield from task.each(names)


def _passes(tally: Tally, expected: str) -> bool:
    return tally.matches[expected] == tally.total > 0


def _conclude(tally: Tally, expected: str | None, output: Path | None) -> None:
    if output:
        say(f"{tally_phrase(tally)}\nThe results are in {printable(str(output))}")
    elif tally.total > 1:
        say()
        paragraph(tally_phrase(tally))
    if expected is not None:
        word, style = ("PASS", "bold green") if _passes(tally, expected) else ("FAIL", "bold red")
        say(
            f"{word}: {tally.matches[expected]} of {tally.total} matched '{printable(expected)}'.",
            style=style,
        )
