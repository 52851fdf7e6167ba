"""Retrain one listening point at a time, in a process of its own, so that uploads stay quick."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path

from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.parallel import Worker
from enginear.service import limits
from enginear.service.errors import Conflict, NotFound, Refused
from enginear.service.fleet.changes import changing
from enginear.service.fleet.learning.models import install_trained
from enginear.service.fleet.learning.teaching import owed_training_set
from enginear.service.fleet.site import Site
from enginear.service.store import points
from enginear.service.store.points import Point
from enginear.service.store.recordings import StoredSound

# The recordings that a model was trained on, and the doubts about their labels.
Outcome = tuple[list[StoredSound], dict[str, Message]]
_LOOK_EVERY_S = 0.25
# A first model trains at normal priority, because somebody may be waiting for it. A later one gets a third of
# that CPU share, and no less, because the machine's OKs may not count until it is ready.
_NICENESS_FIRST, _NICENESS_LATER = 0, 5
_log = logging.getLogger(__name__)


class _GaveWay(Exception):
    """The training was stopped to let a first model train. It stays in the queue."""


def retrain_next(site: Site, stop: threading.Event) -> float | None:
    """Retrain the next point in the queue. Returns None if the queue is empty."""
    with site.database.transaction() as db:
        point = points.next_to_train(db)
        if point is None or point.training_ticket is None:
            return None
        chosen = owed_training_set(db, point)
    failure = None
    try:
        site.folder.check_room(0)
        with site.folder.draft() as draft:
            install_trained(site, point, draft, *_train(site, point, chosen, draft, stop))
    except _GaveWay:
        return 0
    except (Conflict, NotFound):  # a newer request replaced this one, or the machine was deleted
        if stop.is_set():
            return None
    except EnginearError as error:
        _log.error("Retraining machine %s failed: %r", point.machine_id, str(error))
        failure = error.message
    with suppress(NotFound), changing(site, point.machine_id) as db:
        points.end_training(db, point.id, point.training_ticket, failure)
    return 0


def _train(
    site: Site, point: Point, chosen: Sequence[StoredSound], draft: Path, stop: threading.Event
) -> Outcome:
    try:
        worker = Worker(niceness=_NICENESS_LATER if point.model_version else _NICENESS_FIRST)
    except OSError as error:
        raise Refused(Message("training-not-started", cause=error.strerror)) from error
    try:
        worker.give(partial(_in_worker, site.folder.root, draft, chosen, point.sensor_id is not None))
        _wait(worker, site, point, stop)
        outcome: Outcome | Message = worker.result()
    except ChildProcessError as error:
        raise Refused(Message("training-stopped", exit_code=error.errno)) from error
    finally:
        worker.stop()
    if isinstance(outcome, Message):
        raise Refused(outcome)
    return outcome


def _in_worker(root: Path, draft: Path, chosen: Sequence[StoredSound], is_fixed: bool) -> Outcome | Message:
    from enginear.service.jobs.training import train_stored  # the server itself need not hold this in memory

    return train_stored(root, draft, chosen, fixed_microphone=is_fixed)


def _wait(worker: Worker, site: Site, point: Point, stop: threading.Event) -> None:
    deadline = time.monotonic() + limits.TRAINING_S
    while not wait([worker.pipe], _LOOK_EVERY_S):
        with site.database.reading() as db:
            if stop.is_set() or points.get(db, point.id).training_ticket != point.training_ticket:
                raise Conflict(Message("training-overtaken"))
            if point.model_version and (first := points.next_to_train(db)) and not first.model_version:
                raise _GaveWay
        if time.monotonic() > deadline:
            raise Refused(Message("training-too-slow", limit_min=limits.TRAINING_S // 60))
