"""Warnings about the service itself. They are held in memory, so they can be sent when the disk is full."""

import logging
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from enginear.messages import Message
from enginear.sensor.protocol import SILENT_AFTER_S, Report
from enginear.service import limits
from enginear.service.errors import DiskFull
from enginear.service.fleet.actions.urgency import urgency_of, urgency_points
from enginear.service.fleet.sensors.reports import assignments
from enginear.service.fleet.site import Site
from enginear.service.store import machines
from enginear.service.store.outbox import StateChange

LOW_DISK_BYTES = 1_000_000_000  # room for some hundreds of recordings, which leaves time to act
_FULL_DISK_BYTES = limits.SPARE_BYTES + 10_000_000  # uploads already fail just above the spare room
_REPEAT_S = 24 * 3600
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServiceWarning:
    id: str
    at: float
    message: Message


class Warnings:
    """The current warnings. Each output remembers the ids that it has sent, and sends the others."""

    def __init__(self, wakes: Iterable[threading.Event] = ()) -> None:
        self._wakes = list(wakes)
        self.standing: list[ServiceWarning] = []
        self.unsaved_alarms: dict[str, StateChange] = {}  # by machine
        self._latest: dict[str, ServiceWarning] = {}  # by code, also those that have ended
        self._refused_at, self._is_refusing = 0.0, False  # of the last report that could not be saved

    def replace(self, messages: Iterable[Message | None]) -> None:
        """Set the current warnings. Each gets a new id at most once a day, even if it comes and goes."""
        now, standing = time.time(), []
        for message in filter(None, messages):
            latest = self._latest.get(message.code)
            if latest is None or abs(now - latest.at) >= _REPEAT_S:
                latest = self._latest[message.code] = ServiceWarning(str(uuid.uuid4()), now, message)
                _log.warning("%s", message)
            standing.append(replace(latest, message=message))
        self.standing = standing
        # If the disk has room again and the sensor has not repeated its alarm, it counts as silent instead.
        is_full = any(warning.message.code == "disk-has-filled" for warning in standing)
        if self.unsaved_alarms and not is_full and self._refusals_have_ended:
            self.unsaved_alarms.clear()
            self._wake()
        if standing:
            self._wake()

    def of_disk(self, free_bytes: int) -> Message | None:
        """The warning about the disk, if any. Writes can fail with free space, as under a quota."""
        if free_bytes < _FULL_DISK_BYTES or (self._is_refusing and not self._refusals_have_ended):
            return Message("disk-has-filled")
        return Message("disk-filling", free_mb=free_bytes // 10**6) if free_bytes < LOW_DISK_BYTES else None

    @property
    def _refusals_have_ended(self) -> bool:
        return time.monotonic() - self._refused_at > SILENT_AFTER_S

    def messages(self) -> list[Message]:
        """The warnings to show in the app, worst first."""
        alarms = [Message("alarm-unsaved", name=one.machine_name) for one in self.alarms()]
        return alarms + [warning.message for warning in self.standing]

    def alarms(self) -> list[StateChange]:
        return list(self.unsaved_alarms.values())

    @contextmanager
    def saving(self, site: Site, sensor_id: str, report: Report, *, at: float) -> Iterator[None]:
        """If a report cannot be saved, its alarm is sent anyway. The sensor sends the report again later."""
        try:
            yield
        except DiskFull:
            self._refused_at, self._is_refusing = time.monotonic(), True
            if report.state == "alarm" and (alarm := _new_alarm(site, sensor_id, report, at)):
                self.unsaved_alarms.setdefault(report.machine_id, alarm)
                self._wake()
            raise
        self._is_refusing = False
        if report.state == "alarm" and report.machine_id in self.unsaved_alarms:
            self.unsaved_alarms.pop(report.machine_id, None)
            self._wake()

    def _wake(self) -> None:
        for wake in self._wakes:
            wake.set()


def _new_alarm(site: Site, sensor_id: str, report: Report, at: float) -> StateChange | None:
    """The alert for an unsaved report, or None if it is already announced or the report is out of date."""
    assigned = next((one for one in assignments(site, sensor_id) if one.epoch == report.epoch), None)
    if assigned is None or assigned.machine_id != report.machine_id:
        return None
    machine = site.read(machines.get, report.machine_id)
    if machine.announced_state == "alarm" or (assigned.last and assigned.last.sequence >= report.sequence):
        return None
    return StateChange(
        id=str(uuid.uuid4()),
        at=at,
        **machine.naming(),
        urgency=urgency_of(
            urgency_points(is_alarm=True, criticality=machine.criticality, change=report.change)
        ),
        state="alarm",
        previous_state=machine.announced_state,
        headline=Message("sensor-alarm-unsaved"),
    )
