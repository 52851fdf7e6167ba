"""The one function that serial runs, local workers and cluster workers all call."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from enginear.audio.recording import Recording
from enginear.datasets.finding import find_files
from enginear.datasets.walking import is_folder
from enginear.diagnosis.verdict import Verdict
from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.model.model import Model


def list_inputs(paths: Iterable[Path]) -> list[str]:
    """The inputs to diagnose. A folder with no recordings is listed itself, so that it gets an error row."""
    return [name for path in paths for name in [str(file) for file in find_files([path])] or [str(path)]]


@dataclass(frozen=True)
class Task:
    model: Model
    rate_hz: float | None = None
    channel: int | str | None = None
    folder: Path = field(default_factory=Path.cwd)  # relative names count from here, wherever a worker runs

    def __call__(self, name: str) -> Verdict:
        """Never raises, since one file must not end a night's run."""
        path = self.folder / name
        if is_folder(path) and os.access(path, os.R_OK):
            return Verdict("error", reason=Message("no-recordings", name=name))
        try:
            return self.model.diagnose(Recording(path, self.rate_hz, self.channel, title=name))
        except EnginearError as error:
            return Verdict("error", reason=error.message)
        except Exception as error:
            reason = Message("unexpected-error", name=name, kind=type(error).__name__, detail=str(error))
            return Verdict("error", reason=reason)


def fatal_to_workers(name: str) -> Verdict:
    return Verdict("error", reason=Message("killed-workers", name=name))
