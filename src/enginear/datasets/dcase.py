"""The folders of the DCASE challenge's task 2, where file names say what each clip is.

2020: fan/train/normal_id_00_00000000.wav, fan/test/anomaly_id_00_00000000.wav
2021: fan/train/section_00_source_train_normal_0000_….wav, with fan/source_test and fan/target_test
2022 and later: the same names, with fan/test

The test clips of an evaluation set do not say whether they are normal, nor from 2022 their domain.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from enginear.datasets.walking import is_folder, recordings_under, visible_entries
from enginear.errors import BadDataset
from enginear.messages import Message
from enginear.text import first_few

Edition = Literal["2020", "2021", "2022"]  # the first year with this layout and these figures
_TEST_FOLDERS = "test", "source_test", "target_test"
_NAMES = (
    re.compile(r"(?:(?P<kind>normal|anomaly)_)?(?P<section>id_\d+)_\d+"),
    re.compile(
        r"(?P<section>section_\d+)(?:_(?P<domain>source|target)_(?:train|test))?"
        r"(?:_(?P<kind>normal|anomaly))?_\d+(?:_.*)?"
    ),
)


@dataclass(frozen=True)
class Clip:
    path: Path
    section: str
    domain: str | None
    is_anomaly: bool | None  # None where the name does not say


@dataclass(frozen=True)
class Section:
    """What one model is trained and tested on. In 2020 it is one unit."""

    machine: str
    name: str  # such as id_00 or section_00
    edition: Edition
    train: tuple[Clip, ...]
    test: tuple[Clip, ...]


def is_dcase(data: Path) -> bool:
    return bool(_machine_folders(data))


def find_sections(data: Path) -> list[Section]:
    """The sections in one machine type's folder, or in a folder of those. Raises BadDataset."""
    sections = [section for folder in _machine_folders(data) for section in _sections(folder)]
    if not sections:
        raise BadDataset(Message("not-dcase", name=str(data)))
    if len({section.edition for section in sections}) > 1:
        raise BadDataset(Message("dcase-years-mixed", name=str(data)))
    return sections


def _machine_folders(data: Path) -> list[Path]:
    def is_machine(folder: Path) -> bool:
        """Whether it is a machine's folder. One subfolder is enough, so that a missing one is reported."""
        parts = [folder / name for name in ("train", *_TEST_FOLDERS) if is_folder(folder / name)]
        return any(_clip(Path(entry.name)) for part in parts for entry in visible_entries(part))

    try:
        if not is_folder(data):
            return []
        return [data] if is_machine(data) else [Path(x) for x in visible_entries(data) if is_machine(Path(x))]
    except OSError as error:
        raise BadDataset(Message("path-unread", name=str(error.filename), cause=error.strerror)) from error


def _sections(folder: Path) -> Iterator[Section]:
    train, test = _by_section(folder, ("train",)), _by_section(folder, _TEST_FOLDERS)
    if not test:
        raise BadDataset(Message("dcase-without-tests", name=str(folder), test=str(folder / "test")))
    if faulty := [clip for clips in train.values() for clip in clips if clip.is_anomaly]:
        raise BadDataset(Message("dcase-anomaly-in-training", name=str(faulty[0].path)))
    for name, clips in sorted(test.items()):
        if name not in train:
            raise BadDataset(
                Message("dcase-without-training", name=str(folder), section=name, train=str(folder / "train"))
            )
        if len({clip.is_anomaly is None for clip in clips}) > 1:
            raise BadDataset(Message("dcase-partly-labelled", name=str(folder), section=name))
        if len({clip.path.name for clip in clips}) < len(clips):
            raise BadDataset(Message("dcase-clip-repeated", name=str(folder), section=name))
        is_2021 = not clips[0].path.is_relative_to(folder / "test")
        edition: Edition = "2020" if name.startswith("id") else "2021" if is_2021 else "2022"
        machine = Path(os.path.abspath(folder)).name  # noqa: PTH100, because resolve() would lose a link's name
        yield Section(machine, name, edition, tuple(train[name]), tuple(clips))


def _by_section(folder: Path, parts: tuple[str, ...]) -> dict[str, list[Clip]]:
    found, misnamed = defaultdict(list), []
    for path in (x for part in parts if is_folder(folder / part) for x in recordings_under(folder / part)):
        if clip := _clip(path):
            found[clip.section].append(clip)
        else:
            misnamed.append(str(path))
    if misnamed:
        raise BadDataset(Message("dcase-misnamed", names=first_few(misnamed)))
    return found


def _clip(path: Path) -> Clip | None:
    if not (match := next(filter(None, (name.fullmatch(path.stem) for name in _NAMES)), None)):
        return None
    is_anomaly = match["kind"] == "anomaly" if match["kind"] else None
    return Clip(path, match["section"], match.groupdict().get("domain"), is_anomaly)
