"""enginear timeline"""

from pathlib import Path
from typing import Annotated

import typer

import enginear
from enginear.cli.console import (
    EXIT_FAILED,
    console,
    paragraph,
    progress_bar,
    say,
    say_json,
    table,
)
from enginear.cli.options import Channel, Json, ModelFile, Rate, Report
from enginear.errors import BadOption
from enginear.monitoring.audacity import check_replaceable, write_labels
from enginear.monitoring.normal import normal_labels
from enginear.monitoring.timeline import Timeline
from enginear.monitoring.wording import STRETCH_HEADERS, remarks, stretch_cells
from enginear.text import printable


def timeline(
    model_file: ModelFile,
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="A long recording.")],
    as_json: Json = False,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE.txt", help="Also write a label track for Audacity.")
    ] = None,
    report: Report = None,
    expect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL", help="Exit with 3 unless the running machine always matches. May be repeated."
        ),
    ] = None,
    rate: Rate = None,
    channel: Channel = None,
) -> None:
    """Divide a long recording into parts, each with one condition."""
    if labels and labels.suffix.lower() != ".txt":
        raise BadOption("--labels must end in .txt, which Audacity expects.")
    if labels:
        check_replaceable(labels)  # fail now rather than after the analysis
    model = enginear.load(model_file)
    normal = normal_labels(model, expect)
    with progress_bar() as progress:
        mapped = enginear.timeline(model, file, rate=rate, channel=channel, progress=progress)

    # Write the files first, because printing exits if the pipe is closed, as by `head`.
    if labels:
        write_labels(labels, mapped.stretches)
    if report:
        from enginear.report.page import write_page
        from enginear.report.timeline import timeline_page

        write_page(report, timeline_page(mapped, model, expect=expect))
    if as_json:
        for stretch in mapped.stretches:
            notes = [*mapped.notes, *stretch.verdict.notes]
            say_json({"path": str(file), **stretch.as_dict(), "notes": notes})
    else:
        _show(mapped, normal)
    for path in filter(None, [] if as_json else [labels, report]):
        say(f"Wrote {printable(str(path))}")
    if expect and not mapped.keeps_to(normal):
        raise typer.Exit(EXIT_FAILED)


def _show(mapped: Timeline, normal: tuple[str, ...]) -> None:
    from enginear.cli.live_view import style_of

    rows = table(*STRETCH_HEADERS)
    for index, column in enumerate(rows.columns):
        column.justify = "left" if index in (3, 4) else "right"
    for stretch in mapped.stretches:
        rows.add_row(*map(printable, stretch_cells(stretch)), style=style_of(stretch.verdict, normal))
    say(f"{printable(mapped.recording.name)}\n")
    console().print(rows)
    say()
    for remark in remarks(mapped):
        paragraph(remark)
