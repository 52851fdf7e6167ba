"""enginear evaluate"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import enginear
from enginear.cli.console import progress_bar, say, say_json
from enginear.cli.options import Channel, Cores, Events, FixedMicrophone, Json, Rate, Report, local_cores
from enginear.errors import BadOption
from enginear.text import counted


def evaluate(
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="A folder per label, a manifest CSV, or a DCASE task 2 folder."),
    ],
    test: Annotated[
        Path | None,
        typer.Option(metavar="DATA", help="Test on these recordings instead of cross-validating."),
    ] = None,
    shots: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Train on N recordings of each condition; the 2014 paper uses 6."
        ),
    ] = None,
    recipe: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE.toml", help="A recipe to test. May be repeated.", show_default="default, paper"
        ),
    ] = None,
    events: Events = False,
    fixed_microphone: FixedMicrophone = False,
    healthy: Annotated[
        str | None,
        typer.Option(
            metavar="LABEL",
            help="Also test a model that is trained on this condition alone.",
            show_default="healthy, normal",
        ),
    ] = None,
    submission: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", file_okay=False, help="Write DCASE's submission files here."),
    ] = None,
    as_json: Json = False,
    report: Report = None,
    rate: Rate = None,
    channel: Channel = None,
    jobs: Cores = None,
) -> None:
    """Measure how well your recordings are diagnosed, and what each limit would pass on a test bench."""
    from enginear.cli.comparison import show_dcase, show_evaluation
    from enginear.datasets.dcase import is_dcase
    from enginear.recipe import RECIPES

    shared: dict[str, Any] = {"events": events, "fixed_microphone": fixed_microphone, "channel": channel}
    shared["jobs"], written = jobs or local_cores(), []
    show: Callable[[], None]
    if is_dcase(data):
        if test or shots or healthy or rate or len(recipe or ()) > 1:
            raise BadOption(
                f"{data} is a DCASE folder, which has its own split and labels. Give one --recipe at most, "
                "and leave out --test, --shots, --healthy and --rate."
            )
        with progress_bar() as progress:
            dcase = enginear.evaluate_dcase(
                data, recipe=(recipe or ["default"])[0], progress=progress, **shared
            )
        if submission:
            written.append(f"{counted(len(dcase.write_submission(submission)), 'file')} in {submission}")
        found: enginear.Evaluation | enginear.DcaseEvaluation = dcase
        show = partial(show_dcase, dcase)
    elif submission:
        raise BadOption(f"--submission is for a DCASE task 2 folder, and {data} is not one. Leave it out.")
    else:
        own: dict[str, Any] = {"test": test, "shots": shots, "healthy": healthy, "rate": rate}
        with progress_bar() as progress:
            found = enginear.evaluate(
                data, recipes=recipe or list(RECIPES), progress=progress, **own, **shared
            )
        show = partial(show_evaluation, found)
    if report:  # written first, because printing exits if the pipe is closed, as by `head`
        from enginear.report.evaluation import evaluation_page
        from enginear.report.page import write_page

        write_page(report, evaluation_page(found, title=data.absolute().name))
        written.append(str(report))
    if as_json:
        say_json(found.as_dict())
        return
    show()
    for what in written:
        say(f"\nWrote {what}")
