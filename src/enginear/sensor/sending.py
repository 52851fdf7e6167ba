"""Send the waiting reports, and apply the assignments that the service returns."""

import logging
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from enginear.errors import CannotWrite, EnginearError
from enginear.model.model import Model
from enginear.sensor.client import Client, RefusedByService, ShutOut
from enginear.sensor.folder import MachineFolder
from enginear.sensor.listener import Listener
from enginear.sensor.protocol import URGENT, Assignment, Report

_PERMANENT = 409, 413, 422  # statuses after which a retry cannot help
_SOUND_RETRY_S = 20.0
_log = logging.getLogger(__name__)
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.5, 30.0


def fetch_model(client: Client, folder: MachineFolder, assignment: Assignment) -> Model | None:
    """The assigned model, from the folder or else from the service. Raises Away or RefusedByService."""
    kept = folder.assignment()
    is_kept = kept and (kept.epoch, kept.model) == (assignment.epoch, assignment.model)
    model = folder.model(assignment) if is_kept else None
    try:
        if assignment.model and not model:
            folder.keep_model(assignment, client.model(assignment.machine_id, assignment.model))
            model = folder.model(assignment)
        folder.keep(assignment)
    except CannotWrite as error:
        _log.warning("%s", error)
    except RefusedByService as refused:
        if refused.reason != "version-damaged":
            raise
        _log.warning("%s", refused)
    return model


class Sender:
    def __init__(self, client: Client, listeners: Mapping[MachineFolder, Listener]) -> None:
        self._client, self._listeners = client, listeners
        self._backoff, self._complaint = Backoff(), ""
        # When to retry the sound of reports that were sent without it.
        self._sound_due_at: dict[tuple[str, int], float] = {}
        self._refused_until: dict[MachineFolder, float] = {}
        self.refusal: RefusedByService | None = None  # set while the service refuses this sensor's reports

    def step(self) -> float | None:
        """Send one report for each machine, or only state changes if there are any.

        Returns the seconds to wait.
        """
        due = [(folder, report) for folder in self._listeners if (report := self._next(folder))]
        try:
            for folder, report in [one for one in due if one[1].purpose in URGENT] or due:
                self._send(folder, report)
        except ShutOut:
            raise
        except EnginearError as error:
            self._complain(f"{error} Reports wait on this computer.")
            refused = error if isinstance(error, RefusedByService) else None
            if refused and refused.reason == "disk-full":
                self._send_alarms_first()
            self.refusal = refused if refused and refused.status in (401, 403) else None
            return self._backoff.next_s()
        return 0 if due else None

    def _send_alarms_first(self) -> None:
        """Send alarms ahead of other reports, because a service with a full disk still forwards them."""
        for listener in self._listeners.values():
            alarms = [report for report in listener.spool.in_turn() if report.state == "alarm"]
            if alarms:
                with suppress(EnginearError):
                    self._client.send(max(alarms, key=lambda report: report.sequence), None)

    def _next(self, folder: MachineFolder) -> Report | None:
        now = time.monotonic()
        if self._refused_until.get(folder, 0) > now:
            return None
        owed = self._listeners[folder].spool.in_turn()
        return next((r for r in owed if self._sound_due_at.get((r.machine_id, r.sequence), 0) <= now), None)

    def _send(self, folder: MachineFolder, report: Report) -> None:
        listener, key = self._listeners[folder], (report.machine_id, report.sequence)
        try:
            assignment = self._deliver(report, listener.spool.sound(report))
        except RefusedByService as refused:
            if refused.reason in ("no-such-machine", "not-this-sensors"):  # keep reporting the others
                self._complain(f"{listener.assignment.name}: {refused}")
                self._refused_until[folder], self.refusal = time.monotonic() + _SOUND_RETRY_S, refused
                return
            if refused.status not in _PERMANENT or not refused.reason:
                raise
            self._complain(f"A report was refused: {refused}")
            listener.spool.settle(report)
            return
        if self._sound_due_at.get(key, 0) <= time.monotonic():
            self._sound_due_at.pop(key, None)
            listener.spool.settle(report)
        if self._complaint and not self._refused_until:
            _log.info("The service has the reports again.")
            self._complaint, self.refusal = "", None
        self._refused_until.pop(folder, None)
        self._backoff.reset()
        self._follow(folder, assignment)

    def _deliver(self, report: Report, sound: bytes | None) -> Assignment:
        """Send a report. If the service is too busy or full for an alarm's sound, send the alarm alone."""
        if sound is None:
            return self._client.send(report, None)
        key, failure = (report.machine_id, report.sequence), None
        try:
            return self._client.send(report, sound)
        except EnginearError as error:
            failure = error
        assignment = self._client.send(report, None)
        if isinstance(failure, RefusedByService) and failure.status in _PERMANENT:
            _log.warning("A recording was refused: %s", failure)
        else:
            self._sound_due_at[key] = time.monotonic() + _SOUND_RETRY_S
        return assignment

    def _follow(self, folder: MachineFolder, assignment: Assignment) -> None:
        listener = self._listeners[folder]
        is_same = replace(assignment, last=None, name="") == replace(listener.assignment, last=None, name="")
        if is_same and not listener.lacks_model:
            return
        with suppress(RefusedByService):  # a newer version has come meanwhile, and the next answer names it
            model = fetch_model(self._client, folder, assignment)
            if model or not is_same:
                listener.assign(assignment, model)

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint:
            _log.warning("%s", complaint)
        self._complaint = complaint


class Backoff:
    """After each failure the wait before the next try doubles, so that a failing peer is not flooded."""

    def __init__(self) -> None:
        self._wait_s = _FIRST_WAIT_S

    def reset(self) -> None:
        self._wait_s = _FIRST_WAIT_S

    def next_s(self) -> float:
        """The next wait, with jitter so that a site's sensors do not all retry at the same instant."""
        wait_s, self._wait_s = self._wait_s, min(2 * self._wait_s, _LONGEST_WAIT_S)
        return wait_s * random.uniform(0.5, 1)
