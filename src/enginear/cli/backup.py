"""enginear backup"""

from pathlib import Path
from typing import Annotated

import typer

from enginear.cli.console import paragraph, say
from enginear.service.limits import BACKUP_DAYS
from enginear.text import counted

Data = Annotated[Path, typer.Option(metavar="DIR", help="The service's data folder.")]
USUAL_DATA = Path("~/enginear-data")


def backup(
    destination: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A new folder, or one with this site's earlier backups.")
    ],
    data: Data = USUAL_DATA,
    keep_days: Annotated[
        int, typer.Option(metavar="N", min=1, help="Keep the backups of the N most recent backup days.")
    ] = BACKUP_DAYS,
) -> None:
    """Back up the service's data. This is safe while the service is running."""
    from enginear.service.store.backup import back_up

    made = back_up(data.expanduser(), destination.expanduser(), kept_days=keep_days)
    say(f"Backed up the database and {counted(made.n_files, 'file')} ({made.n_copied} new) to {destination}")
    say(f"It holds {counted(len(made.dates), 'backup')}, from {made.dates[0]} on.")
    if made.only_in_copy:
        n_files = counted(len(made.only_in_copy), "file")
        list_files(f"Kept the good copy of {n_files}, damaged or missing in {data}.", made.only_in_copy)
    if made.lost:
        list_files(f"Left out {counted(len(made.lost), 'file')}, damaged or missing in {data}.", made.lost)
        raise typer.Exit(1)


def list_files(trouble: str, names: list[str]) -> None:
    paragraph(f"{trouble} Check its disk.", style="red", stderr=True)
    say("\n".join(names), stderr=True)
