"""What every part of the service shares."""

import operator
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Concatenate, ParamSpec, TypeVar

from enginear.model.model import Model
from enginear.service.store.database import Database
from enginear.service.store.files import DataFolder
from enginear.service.store.rows import Db

_P = ParamSpec("_P")
_T = TypeVar("_T")


class FairSemaphore:
    """A semaphore that admits threads in the order in which they asked.

    The standard one lets a new thread overtake those that wait, which doubles the longest waits under load.
    """

    def __init__(self, n_at_once: int) -> None:
        self._n_free = n_at_once
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            if self._n_free:
                self._n_free -= 1
                return
            self._waiting.append(turn := threading.Event())
        turn.wait()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.popleft().set()
            else:
                self._n_free += 1


@dataclass(frozen=True)
class Site:
    folder: DataFolder
    database: Database
    model: Model | None = None  # the one given with --model
    # For each output's name, the event that wakes it.
    outputs: Mapping[str, threading.Event] = field(default_factory=dict)
    started_at: float = field(default_factory=time.time)
    training_owed: threading.Event = field(default_factory=threading.Event)
    catching_up_owed: threading.Event = field(default_factory=threading.Event)
    summaries_lapsed: threading.Event = field(default_factory=threading.Event)
    # More threads than cores would only slow one another, and each holds decoded sound.
    cores: FairSemaphore = field(default_factory=lambda: FairSemaphore(min(os.cpu_count() or 1, 4)))
    run_apart: Callable[[Callable[[], Any]], Any] = operator.call  # a server uses worker processes
    # A queue of the ids of machines that may have old recordings to judge or measure. Use it only inside a
    # transaction.
    behind: dict[str, None] = field(default_factory=dict)

    def read(self, query: Callable[Concatenate[Db, _P], _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """Run one of the store's queries on a read-only connection."""
        with self.database.reading() as db:
            return query(db, *args, **kwargs)

    def remove_discarded(self) -> None:
        """Delete the files of deleted recordings and models."""
        self.folder.remove_discarded(self.database)
