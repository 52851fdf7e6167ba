"""enginear trend"""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from enginear.cli import machine_options as machine
from enginear.cli.console import (
    EXIT_FAILED,
    EXIT_UNREADABLE,
    console,
    paragraph,
    progress_bar,
    say,
    say_json,
    table,
)
from enginear.cli.options import Channel, Json, Rate, Report
from enginear.text import counted, printable

if TYPE_CHECKING:
    from enginear.wear.series import Trend

_STYLES = {"severe": "bold red", "worsening": "bold yellow"}
_LAST_SHOWN = 10


class FailOnStage(StrEnum):
    WORSENING = "worsening"
    SEVERE = "severe"


def trend(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            readable=False,
            help="One machine's recordings, folders of them, or a manifest.",
        ),
    ],
    baseline_count: Annotated[
        int, typer.Option(metavar="N", help="How many of the first recordings form the healthy baseline.")
    ] = 5,
    rpm: machine.Rpm = None,
    supply: machine.Supply = None,
    poles: machine.Poles = None,
    bearing: machine.BearingText = None,
    teeth: machine.Teeth = None,
    blades: machine.Blades = None,
    engine: machine.Engine = False,
    cylinders: machine.Cylinders = None,
    strokes: machine.Strokes = None,
    unit: machine.Unit = None,
    scale: machine.Scale = 1.0,
    fail_on: Annotated[
        FailOnStage | None, typer.Option(help="Exit with 3 if the last recording is at this stage, or worse.")
    ] = None,
    json: Json = False,
    report: Report = None,
    rate: Rate = None,
    channel: Channel = None,
    jobs: machine.Jobs = 1,
) -> None:
    """Follow one machine through its recordings, and say whether it is getting worse. Needs no model."""
    from enginear.parallel import process_pool
    from enginear.wear import series

    nameplate = machine.nameplate(rpm, supply, poles, bearing, teeth, blades, cylinders, strokes, engine)
    with process_pool(jobs) as pool, progress_bar() as progress:
        followed = series.trend(
            paths,
            baseline_count=baseline_count,
            nameplate=nameplate,
            unit=unit,
            scale=scale,
            rate=rate,
            channel=channel,
            executor=pool,
            progress=progress,
        )
    if report:
        from enginear.report.page import write_page
        from enginear.report.trend import trend_page

        write_page(report, trend_page(followed, title=_title(paths)))
    if json:
        for record in followed.as_dicts():
            say_json(record)
    else:
        _show(followed)
    for note in followed.notes:
        paragraph(note, bullet="- ", stderr=json)
    if report and not json:
        say(f"\nWrote {report}")
    if followed.skipped:
        raise typer.Exit(EXIT_UNREADABLE)
    if fail_on and followed.stage in ("severe", fail_on):
        raise typer.Exit(EXIT_FAILED)


def _title(paths: list[Path]) -> str:
    return (paths[0] if len(paths) == 1 else paths[0].parent).absolute().name


def _show(followed: Trend) -> None:
    from enginear.wear.stages import SIGN_NAMES

    points = followed.points
    if points:
        say(f"{counted(len(points), 'recording')}, from {points[0].when} to {points[-1].when}\n")
    paragraph(followed.headline, style=_STYLES.get(followed.stage or "", "bold"))
    if followed.since:
        say(f"The first signs are from {followed.since.when}.")
    signs = list(followed.norms)
    rows = table("Recorded", "Stage", *(f"{SIGN_NAMES[sign]}, dB" for sign in signs))
    for column in rows.columns[2:]:
        column.justify = "right"
    shown = {*followed.changes, *points[-_LAST_SHOWN:]}
    for point in points:
        if point in shown and (assessed := point.assessment):
            rises = [f"{round(assessed.rises_db[s]):+}" if s in assessed.rises_db else "" for s in signs]
            rows.add_row(printable(point.when), assessed.stage, *rises, style=_STYLES.get(assessed.stage))
    if points:
        say()
        console().print(rows)
    say()
    if len(shown) < len(points):
        paragraph(f"Shown: each change of stage, and the last {_LAST_SHOWN}. --json gives all.", bullet="- ")
    for point in followed.skipped:
        paragraph(f"Skipped: {point.error}", bullet="- ", style="red")
