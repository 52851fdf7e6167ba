"""What every part of the service shares."""

import operator
import os
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from enginear.model.model import Model
from enginear.service.fleet.fair_semaphore import FairSemaphore
from enginear.service.store.database import Database
from enginear.service.store.files import DataFolder


@dataclass(frozen=True)
class Site:
    folder: DataFolder
    database: Database
    model: Model | None = None  # --model
    # For each output's name, the event that wakes it.
    outputs: Mapping[str, threading.Event] = field(default_factory=dict)
    started_at: float = field(default_factory=time.time)
    training_owed: threading.Event = field(default_factory=threading.Event)
    catching_up_owed: threading.Event = field(default_factory=threading.Event)
    summaries_lapsed: threading.Event = field(default_factory=threading.Event)
    # More threads than cores would only slow one another, and each holds decoded sound.
    cores: FairSemaphore = field(default_factory=lambda: FairSemaphore(min(os.cpu_count() or 1, 4)))
    run_apart: Callable[[Callable[[], Any]], Any] = operator.call  # a server gives IdleWorkers.run
    # A queue of the ids of machines that may have old recordings to judge or measure. Use it only inside a
    # transaction.
    behind: dict[str, None] = field(default_factory=dict)
