"""enginear restore"""

from pathlib import Path
from typing import Annotated

import typer

from enginear.cli.backup import USUAL_DATA, Data, list_files
from enginear.cli.console import paragraph, say
from enginear.text import counted


def restore(
    backup: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The folder that `enginear backup` wrote.")
    ],
    data: Data = USUAL_DATA,
    date: Annotated[
        str | None,
        typer.Option(
            "--date",
            metavar="DATE",
            help="The backup to restore, such as 2026-03-02 or 2026-03-02_0230.",
            show_default="the latest",
        ),
    ] = None,
) -> None:
    """Replace the service's data with a backup. Stop the service first."""
    from enginear.service.store import restore as restoring

    done = restoring.restore(backup.expanduser(), data.expanduser(), date=date)
    which = f"the backup of {done.date}" if done.date else "the backup"
    say(f"Restored {which}, with {counted(done.n_files, 'file')}, to {data}")
    if done.moved_to:
        say(f"What was there is now in {done.moved_to}. Delete that when all is well.")
    if done.holds_phones:
        paragraph(
            "Phones are on hold, since some may have been revoked after the backup. Start the server, pair "
            "with its own token, and let them in again under Settings, People and phones."
        )
    if done.lost:
        list_files(f"Left out {counted(len(done.lost), 'file')}, damaged or missing in {backup}.", done.lost)
        raise typer.Exit(1)
