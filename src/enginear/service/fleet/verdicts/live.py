"""Live mode: verdicts as the sound arrives. Nothing of it is kept."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from enginear.arrays import Samples
from enginear.errors import BadModel
from enginear.messages import Message
from enginear.monitoring.monitor import Monitor, MonitorUpdate
from enginear.service import limits
from enginear.service.errors import Busy, Conflict, NotFound
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import verdict_headline
from enginear.service.fleet.verdicts.sisters import Sisters
from enginear.service.store import machines, models, points
from enginear.service.store.judgements import RecordingState
from enginear.service.store.models import StoredModel


@dataclass(frozen=True)
class LiveUpdate:
    window: MonitorUpdate
    state: RecordingState
    headline: Message
    advice: Message | None


class _Judges(NamedTuple):
    model: StoredModel
    sisters: Sisters

    @property
    def key(self) -> object:
        """A key that changes whenever a verdict could."""
        fault_names = [names for *_, names in self.sisters.taught]
        return self.model.version, self.model.labels, self.sisters.stamp, fault_names


@dataclass
class LiveSession:
    machine_id: str
    rate_hz: float
    monitor: Monitor
    judges: _Judges  # those that the monitor uses now
    is_trusted: bool = True  # whether that model may give an OK
    n_samples: int = 0  # by the sender's count, including any that it dropped
    latest: list[LiveUpdate] = field(default_factory=list)
    fed_at: float = field(default_factory=time.monotonic)
    feeding: threading.Lock = field(default_factory=threading.Lock)

    def feed(self, site: Site, samples: Samples, *, offset: int | None = None) -> list[LiveUpdate]:
        """The windows that these samples complete.

        `offset` is the number of samples before these. With it, repeated samples are judged only once, and
        the answer is the latest window.
        """
        if not self.feeding.acquire(blocking=offset is not None):
            raise Conflict(Message("live-out-of-order"))
        try:
            self._follow_model(site)
            start = self.n_samples if offset is None else offset
            n_heard = max(self.n_samples - start, 0)
            self.n_samples = max(self.n_samples, start + len(samples))
            fresh = samples[n_heard:]
            updates = [self.told(window) for window in self.monitor.feed(fresh)] if len(fresh) else []
            self.latest = updates[-1:] or self.latest
            return [self._trusted(update) for update in updates or (self.latest if n_heard else [])]
        finally:
            self.fed_at = time.monotonic()
            self.feeding.release()

    def _follow_model(self, site: Site) -> None:
        """Switch to the machine's current model. If it has none, the old one keeps raising alarms."""
        try:
            judges, self.is_trusted = _in_use(site, self.machine_id)
            if judges.key != self.judges.key:
                self.monitor, self.judges, self.latest = _monitor(site, judges, self.rate_hz), judges, []
        except Conflict:
            self.is_trusted = False

    def _trusted(self, update: LiveUpdate) -> LiveUpdate:
        if self.is_trusted or update.state != "ok":
            return update
        return LiveUpdate(update.window, "unchecked", Message("no-verdict-now"), Message("live-model-gone"))

    @property
    def silent_s(self) -> float:
        return 0 if self.feeding.locked() else time.monotonic() - self.fed_at

    def told(self, window: MonitorUpdate) -> LiveUpdate:
        if window.alarm:
            label = window.alarm.label
            headline = Message("sounds-like", label=label) if label else Message("sound-changed")
            return LiveUpdate(window, "alarm", headline, Message("inspect-and-record"))
        verdict, kind = window.verdict, window.heard.kind
        if window.why_check:
            return LiveUpdate(window, "check", Message("unusual-sound"), window.why_check)
        if kind == "abnormal":
            return LiveUpdate(window, "check", Message("unusual-sound"), Message("alarm-if-it-lasts"))
        if verdict.status == "unusable":
            return LiveUpdate(window, "retake", Message("cannot-judge"), verdict.reason)
        if verdict.status == "match":
            return LiveUpdate(window, verdict.state or "check", verdict_headline(verdict), None)
        # A short doubt keeps showing OK. A longer one is shown, so that the person can fix its cause.
        if window.state == "ok" and window.undecided_s < self.monitor.hold_s:
            return LiveUpdate(window, "ok", Message("sounds-healthy"), None)
        if verdict.status == "unknown":  # under talk, or on the way to or from a stop
            return LiveUpdate(window, "check", Message("unusual-sound"), None)
        return LiveUpdate(window, "check", verdict_headline(verdict), verdict.reason)


def _in_use(site: Site, machine_id: str) -> tuple[_Judges, bool]:
    """The machine's model, and whether its OKs count. Raises Conflict where it has none."""
    with site.database.reading() as db:
        machine = machines.get(db, machine_id)
        if (stored := models.in_use(db, points.get(db, machine.id))) is None:
            raise Conflict(Message("still-learning"))
        judges = _Judges(stored, Sisters.read(db, machine, has_model=True, by_id=False))
        return judges, stored.version not in models.withdrawn_versions(db, machine_id)


def _monitor(site: Site, judges: _Judges, rate_hz: float) -> Monitor:
    try:
        model = judges.sisters.added_to(site.folder.model(judges.model), site.folder)
    except BadModel as error:
        raise Conflict(Message("model-lost")) from error
    if model.recipe.sound.events:
        raise Conflict(Message("events-model"))
    return Monitor(model, rate_hz)


class LiveSessions:
    def __init__(self) -> None:
        self._sessions: dict[str, LiveSession] = {}
        self._lock = threading.Lock()

    def start(self, site: Site, machine_id: str, *, rate_hz: float, key: str | None = None) -> str:
        """Start a session. Repeating the sender's `key` resumes the same session and keeps its alarm."""
        judges, _ = _in_use(site, machine_id)
        key = key or secrets.token_hex(8)
        session = LiveSession(machine_id, rate_hz, _monitor(site, judges, rate_hz), judges)
        with self._lock:
            earlier = self._sessions.pop(key, None)
            if earlier and (earlier.machine_id, earlier.rate_hz) == (machine_id, rate_hz):
                session = earlier if earlier.silent_s <= limits.LIVE_RESUME_S else session
            if len(self._sessions) >= limits.LIVE_SESSIONS:
                self._make_room()
            self._sessions[key], session.fed_at = session, time.monotonic()
        return key

    def _make_room(self) -> None:
        key, session = max(self._sessions.items(), key=lambda item: item[1].silent_s)
        if session.silent_s <= limits.LIVE_IDLE_S:
            raise Busy(Message("live-full", n=limits.LIVE_SESSIONS))
        del self._sessions[key]

    def get(self, key: str) -> LiveSession:
        session = self._sessions.get(key)
        if session is None or session.silent_s > limits.LIVE_RESUME_S:
            raise NotFound(Message("live-ended"))
        return session

    def end(self, key: str) -> None:
        with self._lock:
            if self._sessions.pop(key, None) is None:
                raise NotFound(Message("live-ended"))
