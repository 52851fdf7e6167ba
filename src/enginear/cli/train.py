"""enginear train"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import enginear
from enginear.cli.console import progress_bar, say
from enginear.cli.info import show_summary
from enginear.cli.options import Channel, Cores, Data, Events, FixedMicrophone, Rate, RecipeName, local_cores
from enginear.errors import BadOption
from enginear.recipe import LIMIT_RANGE


def train(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    recipe: RecipeName = "default",
    events: Events = False,
    fixed_microphone: FixedMicrophone = False,
    limit: Annotated[
        float | None,
        typer.Option(
            metavar="NUMBER",
            min=LIMIT_RANGE[0],
            max=LIMIT_RANGE[1],
            help="The pass limit for a test bench. Choose it from the table of `enginear evaluate`.",
        ),
    ] = None,
    healthy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL",
            help="A label that means healthy. May be repeated.",
            show_default="a label such as healthy",
        ),
    ] = None,
    sister: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="The model or recordings of a machine of this type, to learn its faults. May be repeated.",
        ),
    ] = None,
    background: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A recording of the place without the machine.")
    ] = None,
    rate: Rate = None,
    channel: Channel = None,
    jobs: Cores = None,
) -> None:
    """Learn a machine's conditions from a few recordings of each, or from healthy ones alone."""
    from enginear.model.archive import may_be_replaced

    if not may_be_replaced(output):
        raise BadOption(f"{output} exists and is not a model. Give -o the name of a new file.")
    with progress_bar() as progress:
        model = enginear.train(
            data,
            recipe=recipe,
            events=events,
            fixed_microphone=fixed_microphone,
            healthy=healthy or (),
            sisters=sister or (),
            background=background,
            rate=rate,
            channel=channel,
            jobs=jobs or local_cores(),
            progress=progress,
        )
    model = model if limit is None else model.with_limit(limit)
    model.save(output)
    show_summary(model)
    say(f"\nSaved. Next: enginear diagnose {shlex.quote(str(output))} RECORDING")
