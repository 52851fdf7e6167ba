"""Retrain one machine at a time, in a process of its own, so that uploads stay quick."""

import io
import json
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from enginear.errors import EnginearError
from enginear.messages import Message, from_stored
from enginear.service import limits
from enginear.service.errors import Conflict, NotFound, Refused
from enginear.service.fleet.changes import changing
from enginear.service.fleet.models import install_trained
from enginear.service.fleet.site import Site
from enginear.service.fleet.teaching import owed_training_set
from enginear.service.store import machines
from enginear.service.store.machines import Machine
from enginear.service.store.recordings import StoredSound

_COMMAND = sys.executable, "-P", "-m", "enginear.service.jobs.training_process"
_LOOK_EVERY_S = 0.25
_log = logging.getLogger(__name__)


def retrain_next(site: Site, stop: threading.Event) -> float | None:
    """The machine that has waited longest. Gives None where none is owed a retraining."""
    with site.database.transaction() as db:
        machine = machines.longest_waiting(db)
        if machine is None or machine.training_ticket is None:
            return None
        chosen = owed_training_set(db, machine)
    failure = None
    try:
        site.folder.check_room(0)
        with site.folder.draft() as draft:
            install_trained(site, machine, draft, *_train(site, machine, chosen, draft, stop))
    except (Conflict, NotFound):  # overtaken by a newer wish, or the machine is gone
        if stop.is_set():
            return None
    except EnginearError as error:
        _log.error("Retraining machine %s failed: %r", machine.id, str(error))
        failure = error.message
    with suppress(NotFound), changing(site, machine.id) as db:
        machines.end_training(db, machine.id, machine.training_ticket, failure)
    return 0


def _train(
    site: Site, machine: Machine, chosen: Sequence[StoredSound], draft: Path, stop: threading.Event
) -> tuple[list[StoredSound], dict[str, Message]]:
    """The recordings that the model in `draft` was trained on, and the doubts about their labels."""
    order = {"rows": [vars(sound) for sound in chosen], "fixed_microphone": machine.parent_id is not None}
    with site.folder.draft(io.BytesIO(json.dumps(order).encode())) as exchange:
        try:
            process = subprocess.Popen(
                [*_COMMAND, site.folder.root, exchange, draft],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
            )
        except OSError as error:
            raise Refused(Message("training-not-started", cause=error.strerror)) from error
        with process:
            try:
                _wait(process, site, machine, stop)
            finally:
                process.kill()
        if process.returncode:
            raise Refused(Message("training-stopped", exit_code=process.returncode))
        outcome = json.loads(exchange.read_text())
    if "error" in outcome:
        raise Refused(from_stored(outcome["error"]))
    doubts = {one: from_stored(doubt) for one, doubt in outcome["doubts"].items()}
    return [sound for sound in chosen if sound.id in outcome["trained_on"]], doubts


def _wait(process: subprocess.Popen[bytes], site: Site, machine: Machine, stop: threading.Event) -> None:
    deadline = time.monotonic() + limits.TRAINING_S
    while process.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_LOOK_EVERY_S)  # which also keeps its pipe from filling
        with site.database.transaction() as db:
            if stop.is_set() or machines.get(db, machine.id).training_ticket != machine.training_ticket:
                raise Conflict(Message("training-overtaken"))
        if time.monotonic() > deadline:
            raise Refused(Message("training-too-slow", limit_min=limits.TRAINING_S // 60))
