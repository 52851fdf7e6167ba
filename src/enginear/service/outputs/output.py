"""The base class of outputs. Each has its own thread, which sends its part of the outbox in order.

A delivery leaves the outbox only after it has arrived, so a crash at that moment sends it twice.
"""

import logging
import socket
import ssl
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from enginear.messages import Message
from enginear.messages.languages import ENGLISH, Language
from enginear.service.errors import DiskFull
from enginear.service.fleet.site import Site
from enginear.service.jobs.worker import working
from enginear.service.outputs.warnings import ServiceWarning, Warnings
from enginear.service.store import outbox
from enginear.service.store.outbox import Delivery, OutputBacklog, StateChange
from enginear.service.store.rows import Db

TIMEOUT_S = 10
_LONGEST_WAIT_S = 300
_FULL_DISK_WAIT_S = 10
_GIVE_UP_S = 3 * 24 * 3600  # a receiver may be down over a weekend
_log = logging.getLogger(__name__)


class Links(Protocol):
    """The links to the app that alerts contain."""

    @property
    def url(self) -> str: ...

    def machine_link(self, machine_id: str) -> str: ...


class Output(ABC):
    """A destination for alerts. Its address often contains a secret, so no name or message may quote it."""

    site: Site  # `running` sets this and `links`
    links: Links
    language: Language = ENGLISH  # the site's language

    def __init__(self, name: str, *, title: str) -> None:
        self.name, self.title = name, title
        self.wake = threading.Event()
        self.trouble: Message | None = None  # a connection can be down while no alert waits
        self.last_failure: Message | None = None  # of a test or a warning; the next success clears it
        self.warnings = Warnings()
        self._sent: set[str] = set()  # ids of warnings, and of changes that a full disk keeps in the outbox
        self._n_warning_failures, self._warn_at = 0, 0.0

    @abstractmethod
    def send(self, change: StateChange) -> Message | None:
        """Send a change of state. Returns the error, or None on success."""

    @abstractmethod
    def send_warning(self, warning: ServiceWarning) -> Message | None:
        """Send a warning about the service itself. Returns the error, or None on success."""

    @abstractmethod
    def send_test(self) -> Message | None:
        """Send a test message, on the request's thread. Returns the error, or None on success."""

    @contextmanager
    def running(self, site: Site, links: Links, warnings: Warnings, stop: threading.Event) -> Iterator[None]:
        self.site, self.links, self.warnings = site, links, warnings
        with working(self.step, wake=self.wake, stop=stop):
            yield

    def test(self) -> Message | None:
        """Send a test message. If it arrives, the waiting alerts are tried at once."""
        trouble = self.last_failure = self.send_test()
        if trouble is None:
            self.retry_now()
            self.wake.set()
        return trouble

    def retry_now(self) -> None:
        self._warn_at = 0
        with suppress(DiskFull), self.site.database.transaction() as db:
            outbox.make_due(db, self.name)

    def step(self) -> float | None:
        """Send what is due. Returns the seconds until there is more to do, or None."""
        try:
            outbox_wait_s = self._send_due()
        except DiskFull:
            self._send_owed_alarms()
            outbox_wait_s = _FULL_DISK_WAIT_S
        return min((wait_s for wait_s in (outbox_wait_s, self._warn()) if wait_s is not None), default=None)

    def _send_due(self) -> float | None:
        with self.site.database.transaction() as db:
            # An older OK must not follow an alarm that could not be saved.
            delivery = outbox.soonest(db, self.name, but_machines=list(self.warnings.unsaved_alarms))
            if delivery is None or delivery.due_at is None:
                return None
            if (wait_s := delivery.due_at - time.time()) > 0:
                return wait_s
            if self.hold_back(db, delivery):
                return 0
        error = self._send_once(delivery.change)
        with self.site.database.transaction() as db:
            if error is None:
                self.note_sent(db, delivery)
            else:
                self._note_failure(db, delivery, error)
        self._sent.discard(delivery.change.id)
        return 0

    def _send_owed_alarms(self) -> None:
        """Send waiting alarms while the disk is full. Earlier changes are sent too, to keep the order."""
        for delivery in self.site.read(outbox.up_to_last_alarms, self.name):
            if self._send_once(delivery.change):
                return

    def _warn(self) -> float | None:
        news: list[StateChange | ServiceWarning] = [*self.warnings.alarms(), *self.warnings.standing]
        if not (unsent := [one for one in news if one.id not in self._sent]):
            return None
        if (wait_s := self._warn_at - time.monotonic()) > 0:
            return wait_s
        if error := self._send_once(unsent[0]):
            self._warn_at = time.monotonic() + _retry_wait_s(self._n_warning_failures)
            self.last_failure = error
        self._n_warning_failures = self._n_warning_failures + 1 if error else 0
        return 0

    def _send_once(self, news: StateChange | ServiceWarning) -> Message | None:
        if news.id not in self._sent:
            if error := self.send(news) if isinstance(news, StateChange) else self.send_warning(news):
                return error
            self._sent.add(news.id)
            self.last_failure = None
        return None

    def hold_back(self, db: Db, delivery: Delivery) -> bool:
        """Let a subclass delay or drop a delivery. Returns True if it must not be sent now."""
        return False

    def note_sent(self, db: Db, delivery: Delivery) -> None:
        outbox.remove(db, delivery)

    def _note_failure(self, db: Db, delivery: Delivery, error: Message) -> None:
        if delivery.n_attempts and time.time() - delivery.change.at > _GIVE_UP_S:
            _log.error("Gave up a delivery to %s after three days: %s.", self.name, error)
            outbox.note_failure(db, delivery, error, due_at=None)
            return
        if error != delivery.last_error:
            _log.warning("A delivery to %s failed, and will be tried again: %s.", self.name, error)
        outbox.note_failure(db, delivery, error, due_at=time.time() + _retry_wait_s(delivery.n_attempts))


def _retry_wait_s(n_failures: int) -> int:
    return min(1 << n_failures, _LONGEST_WAIT_S)


def unreached(cause: object) -> Message:
    """Say why a server was not reached. MQTT shares these codes, which stored failures already use."""
    if isinstance(cause, TimeoutError):
        return Message("webhook-timed-out", limit_s=TIMEOUT_S)
    if isinstance(cause, socket.gaierror):
        return Message("webhook-unknown-name")
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Message("webhook-untrusted")
    return Message("webhook-unreached")


@dataclass(frozen=True)
class OutputHealth(OutputBacklog):
    name: str
    title: str
    trouble: Message | None
    is_running: bool


def health_of(site: Site, outputs: Sequence[Output]) -> Iterator[OutputHealth]:
    """The health of each output, and of any that is no longer configured but still has deliveries."""
    running = {output.name: output for output in outputs}
    for name in dict.fromkeys([*running, *site.read(outbox.outputs)]):
        backlog = site.read(outbox.backlog, name)
        if output := running.get(name):
            title, trouble = output.title, output.trouble or backlog.last_error or output.last_failure
        else:
            title, trouble = name, Message("output-left-out")
        yield OutputHealth(**vars(backlog), name=name, title=title, trouble=trouble, is_running=bool(output))
