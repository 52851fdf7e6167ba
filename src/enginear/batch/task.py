"""The function that serial runs, local workers and cluster workers all call, and a count of its verdicts."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from enginear.audio.recording import Recording
from enginear.datasets.finding import find_files
from enginear.datasets.walking import is_folder
from enginear.diagnosis.verdict import Status, Verdict
from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.model.model import Model

STATUSES: tuple[str, ...] = get_args(Status)


def list_inputs(paths: Iterable[Path]) -> list[str]:
    """The inputs to diagnose. A folder with no recordings is listed itself, so that it gets an error row."""
    return [name for path in paths for name in [str(file) for file in find_files([path])] or [str(path)]]


@dataclass(frozen=True)
class Task:
    model: Model
    rate_hz: float | None = None
    channel: int | str | None = None
    folder: Path = field(default_factory=Path.cwd)  # relative names start here, on every worker

    def __call__(self, name: str) -> Verdict:
        """Diagnose a file. Any error becomes a verdict, so that one bad file cannot end a long run."""
        try:
            return self._empty_folder(name) or self.model.diagnose(self._recording(name))
        except EnginearError as error:
            return Verdict("error", reason=error.message)
        except Exception as error:
            reason = Message("unexpected-error", name=name, kind=type(error).__name__, detail=str(error))
            return Verdict("error", reason=reason)

    def each(self, names: Sequence[str]) -> Iterator[Verdict]:
        """The same verdicts as calling it on each name, but sooner, since short files share a batch."""
        n_done = 0
        with suppress(Exception):  # the remaining files are then taken singly, which finds the one to blame
            for verdict in self.model.diagnose_each(map(self._recording, names)):
                yield self._empty_folder(names[n_done]) or verdict
                n_done += 1
        yield from map(self, names[n_done:])

    def _empty_folder(self, name: str) -> Verdict | None:
        """The error for a folder. Only one with no recordings is still in the list of names."""
        if is_folder(path := self.folder / name) and os.access(path, os.R_OK):
            return Verdict("error", reason=Message("no-recordings", name=name))
        return None

    def _recording(self, name: str) -> Recording:
        return Recording(self.folder / name, self.rate_hz, self.channel, title=name)


def fatal_to_workers(name: str) -> Verdict:
    return Verdict("error", reason=Message("killed-workers", name=name))


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    matches: Counter[str] = field(default_factory=Counter)  # by label

    def add(self, status: str, label: str | None) -> None:
        self.statuses[status] += 1
        if status == "match" and label is not None:
            self.matches[label] += 1

    @property
    def total(self) -> int:
        return self.statuses.total()
