"""List the recordings under a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from enginear.datasets.strays import claims_recording, holds_recording, is_hidden
from enginear.text import file_order


def visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not is_hidden(entry.name)]
    return sorted(visible, key=lambda entry: file_order(entry.name))


def is_folder(path: Path | os.DirEntry[str]) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False


def leads_back(link: Path) -> bool:
    """Whether this is a link to one of its own parent folders."""
    return os.path.islink(link) and any(  # noqa: PTH114, as Path.is_symlink raises on a long name
        folder.resolve().is_relative_to(link.resolve()) for folder in link.parents
    )


def is_recording(entry: os.DirEntry[str]) -> bool:
    if claims_recording(entry.name):
        return True
    path = Path(entry.path)
    if os.path.isfile(path):  # noqa: PTH113, as Path.is_file raises on what it may not look at
        return holds_recording(path)
    return entry.is_symlink() and not path.suffix  # a broken link, perhaps to a folder on an unplugged disk


def recordings_under(top: Path) -> Iterator[Path]:
    """The recordings in order of name. An unreadable folder is included, so that opening it reports why."""
    return (Path(each) for each in entries_under(top) if isinstance(each, Path) or is_recording(each))


def entries_under(top: Path) -> Iterator[os.DirEntry[str] | Path]:
    """The entry of each file, and the path of each folder that cannot be listed."""
    seen: set[Path] = set()
    # Folders may nest deeper than the recursion limit, so keep a stack of entries and their real folders.
    pending: list[tuple[Path | os.DirEntry[str], Path]] = [(top, top)]
    while pending:
        entry, within = pending.pop()
        if not isinstance(entry, Path) and not is_folder(entry):
            yield entry
            continue
        path = Path(entry)
        real = Path(os.path.realpath(path)) if entry is top or entry.is_symlink() else within / entry.name
        if real not in seen and (entry is top or not leads_back(path)):
            seen.add(real)
            try:
                pending += [(each, real) for each in reversed(visible_entries(path))]
            except OSError:
                yield path
