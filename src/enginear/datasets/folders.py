"""Examples from a folder per label. Data sets may put folders for machines or splits above the labels."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.datasets.labels import HEALTHY_WORDS, label_key, means_healthy, names_a_fault, says_how_it_ran
from enginear.datasets.strays import is_aside, is_packed
from enginear.datasets.walking import (
    entries_under,
    is_folder,
    is_recording,
    leads_back,
    recordings_under,
    visible_entries,
)
from enginear.messages import Message
from enginear.text import first_few

_SPLIT = re.compile(r"((source|target) )?(train(ing)?|test(ing)?|val(id(ation)?)?|eval|dev)( ?(set|data))?")
_FROM_THE_APP = re.compile(r"\d{4}-\d\d-\d\d-\d{6}([+-]\d{4})?-\w{8}")  # a name in its labelled.zip
_ABNORMAL = re.compile(r"abnormal|anomal", re.IGNORECASE)
_Places = dict[Path, tuple[str, ...]]  # for each recording, the folders that it is in


def folder_examples(
    data: Path, template: Recording, problems: list[str], *, healthy: Collection[str] = ()
) -> Iterator[Example]:
    """`template` has the rate and channel for each file. Problems are appended to `problems`."""
    entries = visible_entries(data)
    folders = [
        data / entry.name for entry in entries if is_folder(entry) and not leads_back(data / entry.name)
    ]
    loose = [data / entry.name for entry in entries if not is_folder(entry) and is_recording(entry)]
    found = {folder: list(recordings_under(folder)) for folder in folders}
    labelled = labelled_recordings(data, list(chain(*found.values())), problems, healthy=healthy)
    if labelled:  # a workbook or archive beside the label folders is their list or the original download
        loose = [path for path in loose if not is_packed(path.name)]

    # Loose recordings are accepted only in a folder with a healthy name. Any other may hold faults too.
    own_name = Path(os.path.abspath(data)).name  # noqa: PTH100, because resolve() would lose a link's name
    if loose and not labelled and label_key(own_name) in (*HEALTHY_WORDS, *map(label_key, healthy)):
        labelled = [(own_name, path) for path in loose]
    elif loose:
        problems.append(_unlabelled(data, loose, has_labels=bool(labelled)))
    problems += [
        Message("empty-folder", name=str(folder))
        for folder, paths in found.items()
        if not paths and not _holds_only_asides(folder)
    ]
    for label, path in labelled:
        if is_folder(path):
            problems.append(Message("folder-unlisted", name=str(path)))
        else:
            yield Example(replace(template, source=path), label, os.path.realpath(path))


def _holds_only_asides(folder: Path) -> bool:
    """Whether the folder has only notes or pictures, and so is not a condition with missing recordings."""
    names = [entry.name for entry in entries_under(folder)]
    return bool(names) and all(is_aside(name) or name.lower().endswith((".json", ".txt")) for name in names)


def _unlabelled(data: Path, loose: list[Path], *, has_labels: bool) -> Message:
    n, names = len(loose), first_few([path.name for path in loose])
    if has_labels:
        return Message("loose-recordings", name=str(data), n=n, names=names)
    return Message("no-label-folders", name=str(data), n=n, names=names, healthy=str(data / "healthy"))


def labelled_recordings(
    data: Path, paths: Sequence[Path], problems: list[str], *, healthy: Collection[str] = ()
) -> list[tuple[str, Path]]:
    """Each recording in the folders of `data`, with its label. Problems are appended to `problems`.

    `healthy` has the labels that the user called healthy. They show which level has the conditions.
    """
    places = {path: path.relative_to(data).parts[:-1] or (path.name,) for path in paths}
    tops = sorted({place[0] for place in places.values()})
    names = {name for place in places.values() for name in place}
    asked = {name for name in names if label_key(name) in map(label_key, healthy)}
    well = asked or set(filter(_sounds_healthy, names))
    level = _level_of_conditions(places, tops, well, is_asked=bool(asked))
    labelled = [(place[level or 0], path) for path, place in places.items()]
    if splits := [top for top in tops if _SPLIT.fullmatch(label_key(top))]:
        problems.append(Message("folder-is-a-split", name=str(data / splits[0])))
    elif level is None and well:
        inner = next(path.parent for path, place in places.items() if well.intersection(place[1:]))
        problems.append(Message("nested-conditions", name=str(inner)))
    elif mixed := _mixed_by_name(labelled):
        problems.append(Message("names-contradict-label", first=str(mixed[0]), second=str(mixed[1])))
    elif level is None:
        problems.append(
            Message(
                "conditions-unclear",
                name=str(data),
                outer=", ".join(tops[:3]),
                inner=", ".join(_inner_names(places, tops)[:3]),
            )
        )
    return labelled


def _sounds_healthy(name: str) -> bool:
    """A looser test than for labels, so that a folder such as `NormalSound_IND` also marks the level."""
    first_word = re.match(r"[A-Z]?[a-z]+|[A-Z]+|", name)
    is_led = first_word is not None and first_word[0].casefold() in HEALTHY_WORDS
    return means_healthy(name) or (is_led and not names_a_fault(name))


def _level_of_conditions(
    places: _Places, tops: Sequence[str], well: set[str], *, is_asked: bool
) -> int | None:
    """The depth of the folders that name the conditions, from 0, or None if that is unclear."""
    if well.intersection(tops):
        return None if _mixes_conditions(places, well) else 0
    if len(tops) == 1 and all(len(p) == 2 and _FROM_THE_APP.fullmatch(f.stem) for f, p in places.items()):
        return 1
    levels = {level for place in places.values() for level, name in enumerate(place) if name in well}
    if not levels:
        if any(map(names_a_fault, tops)):
            return 0
        if all(len(p) > 1 and names_a_fault(p[1]) for p in places.values()):
            return 1
        return None if len(_inner_names(places, tops)) > 1 else 0
    level = min(levels)
    if any(len(place) <= level or any(map(names_a_fault, place[:level])) for place in places.values()):
        return None
    # Under several top folders, `normal` next to `heavy` may be a load. Next to a fault, it is a condition.
    is_clear = is_asked or len(tops) == 1 or any(names_a_fault(place[level]) for place in places.values())
    return level if is_clear and len(levels) == 1 else None


def _inner_names(places: _Places, tops: Sequence[str]) -> list[str]:
    """The names of the inner folders that could be conditions. Under numbered folders, all could."""
    names = {name for place in places.values() for name in place[1:]}
    are_numbered = len(tops) > 1 and all(re.search(r"\d", top) for top in tops)
    return sorted(name for name in names if are_numbered or not says_how_it_ran(name))


def _mixes_conditions(places: _Places, well: set[str]) -> bool:
    """Whether a folder holds both `healthy` and a fault's folder, which would be learnt as one."""
    parents = {place[:at] for place in places.values() for at in range(1, len(place)) if place[at] in well}
    return any(names_a_fault(p[at]) for p in places.values() for at in range(1, len(p)) if p[:at] in parents)


def _mixed_by_name(labelled: Sequence[tuple[str, Path]]) -> tuple[Path, Path] | None:
    """Two recordings under one label, of which one is named as healthy and the other as faulty."""
    examples: dict[str, dict[bool, Path]] = defaultdict(dict)
    for label, path in labelled:
        is_healthy = not set(HEALTHY_WORDS).isdisjoint(re.findall(r"[^\W\d_]+", path.stem.casefold()))
        # Under a clear label, `bearing` in a file's name may only say where the microphone was.
        is_clear = means_healthy(label) or names_a_fault(label)
        is_faulty = bool(_ABNORMAL.search(path.stem)) or (not is_clear and names_a_fault(path.stem))
        if is_healthy != is_faulty:
            examples[label].setdefault(is_healthy, path)
    return next(((pair[True], pair[False]) for pair in examples.values() if len(pair) == 2), None)
