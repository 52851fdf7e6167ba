"""Arguments and options that several commands share."""

import math
import os
import re
from pathlib import Path
from typing import Annotated

import typer


def positive(value: float | None) -> float | None:
    if value is not None and not (math.isfinite(value) and value > 0):
        raise typer.BadParameter("must be a number above 0")
    return value


def _counted_from_one(channel: str | None) -> str | None:
    if channel and re.fullmatch(r"\s*(0+|-\d+)\s*", channel):
        raise typer.BadParameter("channels count from 1")
    return channel


def _html_file(path: Path | None) -> Path | None:
    if path and (path.suffix.lower() not in (".html", ".htm") or os.path.isdir(path)):  # noqa: PTH112
        raise typer.BadParameter("must end in .html, so that it cannot replace a recording")
    if path:
        from enginear.report.page import check_replaceable

        check_replaceable(path)  # fail now rather than after the analysis
    return path


ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file made by `enginear train`.")]
Data = Annotated[Path, typer.Argument(metavar="DATA", help="A folder per label, or a manifest CSV.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines instead of a table.")]
Rate = Annotated[
    float | None,
    typer.Option(
        "--rate", metavar="HZ", callback=positive, help="Sample rate of files that do not store one."
    ),
]
Channel = Annotated[
    str | None,
    typer.Option(
        "--channel",
        metavar="N|NAME",
        callback=_counted_from_one,
        help="Channel to read: its number from 1, or a word of its name.",
    ),
]
Report = Annotated[
    Path | None,
    typer.Option(
        "--report", metavar="FILE.html", callback=_html_file, help="Also write a one-file HTML report."
    ),
]
RecipeName = Annotated[
    str,
    typer.Option(
        "--recipe", metavar="default|paper|FILE.toml", help="The method and settings to train with."
    ),
]
Events = Annotated[bool, typer.Option("--events", help="Each recording is one event, such as a start-up.")]
FixedMicrophone = Annotated[
    bool,
    typer.Option(
        "--fixed-microphone",
        help="The microphone never moves and its gain never changes, so smaller changes are detected.",
    ),
]
Cores = Annotated[
    int | None, typer.Option("--jobs", metavar="N", min=1, help="Cores to use.", show_default="all of them")
]


def local_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
