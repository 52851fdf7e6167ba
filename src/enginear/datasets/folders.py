"""Examples from a folder per label."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.datasets.labels import HEALTHY_WORDS, label_key
from enginear.datasets.nesting import labelled_recordings
from enginear.datasets.strays import is_aside, is_packed
from enginear.datasets.walking import (
    entries_under,
    is_folder,
    is_recording,
    leads_back,
    recordings_under,
    visible_entries,
)
from enginear.text import counted


def folder_examples(
    data: Path, template: Recording, problems: list[str], *, healthy: Collection[str] = ()
) -> Iterator[Example]:
    """`template` says how each file is read. What is wrong is added to `problems`."""
    entries = visible_entries(data)
    folders = [
        data / entry.name for entry in entries if is_folder(entry) and not leads_back(data / entry.name)
    ]
    loose = [data / entry.name for entry in entries if not is_folder(entry) and is_recording(entry)]
    found = {folder: list(recordings_under(folder)) for folder in folders}
    labelled = labelled_recordings(data, list(chain(*found.values())), problems, healthy=healthy)
    if labelled:  # a workbook or archive beside the label folders is their list or the original download
        loose = [path for path in loose if not is_packed(path.name)]

    # Any other name, such as `recordings`, may hold faults too, and they must not be learnt as normal.
    own_name = Path(os.path.abspath(data)).name  # noqa: PTH100, as a link's own name is the label
    if loose and not labelled and label_key(own_name) in (*HEALTHY_WORDS, *map(label_key, healthy)):
        labelled = [(own_name, path) for path in loose]
    elif loose:
        problems.append(_unlabelled(data, loose, has_labels=bool(labelled)))
    problems += [
        f"{folder} holds no recordings. Add some, or remove the folder."
        for folder, paths in found.items()
        if not paths and not _holds_only_asides(folder)
    ]
    for label, path in labelled:
        if is_folder(path):
            problems.append(f"{path} cannot be listed. Check its permissions.")
        else:
            yield Example(replace(template, source=path), label, os.path.realpath(path))


def _holds_only_asides(folder: Path) -> bool:
    """Whether the folder has only notes or pictures, and so is not a condition with missing recordings."""
    names = [entry.name for entry in entries_under(folder)]
    return bool(names) and all(is_aside(name) or name.lower().endswith((".json", ".txt")) for name in names)


def _unlabelled(data: Path, loose: list[Path], *, has_labels: bool) -> str:
    names = ", ".join(path.name for path in loose[:3]) + (", ..." if len(loose) > 3 else "")
    remedy = (
        "Move each into its condition's folder, or out of this one."
        if has_labels
        else f"If the machine was healthy in all of them, move them into {data / 'healthy'} and retry. "
        "Otherwise make a folder for each condition, or give a manifest CSV with path and label columns."
    )
    return f"{data} has {counted(len(loose), 'recording')} in no condition's folder ({names}). {remedy}"
