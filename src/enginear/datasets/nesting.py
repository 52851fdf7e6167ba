"""Find the level of folders that names the conditions. Data sets put machines or splits above it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from enginear.datasets.labels import HEALTHY_WORDS, label_key, means_healthy, names_a_fault, says_how_it_ran

_SPLIT = re.compile(r"((source|target) )?(train(ing)?|test(ing)?|val(id(ation)?)?|eval|dev)( ?(set|data))?")
_FROM_THE_APP = re.compile(r"\d{4}-\d\d-\d\d-\d{6}([+-]\d{4})?-\w{8}")  # a name in its labelled.zip
_ABNORMAL = re.compile(r"abnormal|anomal", re.IGNORECASE)
_REMEDY = "Make one folder for each condition, or give a manifest with path and label columns."
_Places = dict[Path, tuple[str, ...]]  # for each recording, the folders that it is in


def labelled_recordings(
    data: Path, paths: Sequence[Path], problems: list[str], *, healthy: Collection[str] = ()
) -> list[tuple[str, Path]]:
    """Each recording in the folders of `data`, with its label. What is wrong is added to `problems`.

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
        problems.append(
            f"{data / splits[0]} is a split of a data set, not a condition. Give the part to train on, "
            "with a folder for each condition in it, or a manifest CSV with path and label columns."
        )
    elif level is None and well:
        inner = next(path.parent for path, place in places.items() if well.intersection(place[1:]))
        problems.append(f"{inner} looks like a condition inside another folder's condition. {_REMEDY}")
    elif mixed := _mixed_by_name(labelled):
        problems.append(
            f"{mixed[0]} and {mixed[1]} have one label, but their file names differ on it. {_REMEDY}"
        )
    elif level is None:
        problems.append(
            f"{data} has folders within folders, and their names do not show which are the conditions: "
            f"{', '.join(tops[:3])}, or {', '.join(_inner_names(places, tops)[:3])}. Name the healthy one "
            "with --healthy, or give a manifest with path and label columns."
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
    """The folder depth that has the conditions, where 0 is directly in the data folder.

    None if it is unclear.
    """
    if well.intersection(tops):
        return None if _has_unlike_twins(places, well) else 0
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


def _has_unlike_twins(places: _Places, well: set[str]) -> bool:
    """Whether a folder holds both `healthy` and a fault's folder, which would be learnt as one."""
    parents = {place[:at] for place in places.values() for at in range(1, len(place)) if place[at] in well}
    return any(names_a_fault(p[at]) for p in places.values() for at in range(1, len(p)) if p[:at] in parents)


def _mixed_by_name(labelled: Sequence[tuple[str, Path]]) -> tuple[Path, Path] | None:
    """Two recordings under one label, of which one is named as healthy and the other as faulty."""
    examples: dict[str, dict[bool, Path]] = defaultdict(dict)
    for label, path in labelled:
        is_healthy = not set(HEALTHY_WORDS).isdisjoint(re.findall(r"[^\W\d_]+", path.stem.casefold()))
        # In a condition's own folder, `bearing` may be only where the microphone was.
        is_clear = means_healthy(label) or names_a_fault(label)
        is_faulty = bool(_ABNORMAL.search(path.stem)) or (not is_clear and names_a_fault(path.stem))
        if is_healthy != is_faulty:
            examples[label].setdefault(is_healthy, path)
    return next(((pair[True], pair[False]) for pair in examples.values() if len(pair) == 2), None)
