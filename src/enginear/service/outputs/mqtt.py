"""Publish each change of state as an MQTT event, and keep the broker's retained topics up to date.

The retained topics are read back at each connection. So a restart repeats nothing, a broker that lost its
data is filled again, and the topics of a machine that was deleted meanwhile are cleared.
"""

import json
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from typing import Any

from enginear.messages import Message
from enginear.service.errors import NotFound
from enginear.service.fleet.machines.managing import overview
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.site import Site
from enginear.service.outputs.broker import OFFLINE, ONLINE, Broker, BrokerTrouble, Connection
from enginear.service.outputs.events import alert_words, change_event, trial_event, warning_event
from enginear.service.outputs.home_assistant import discovery
from enginear.service.outputs.output import Links, Output
from enginear.service.outputs.warnings import ServiceWarning, Warnings
from enginear.service.store import machines, outbox
from enginear.service.store.machines import Machine
from enginear.service.store.outbox import StateChange

VALID_S = 900  # how long a retained state is valid, so that an OK expires soon after the service stops
RENEW_S = 300
_LOOK_S = 2  # how often to look for added, renamed or deleted machines, which the outbox does not report
_LONGEST_WAIT_S = 30
_log = logging.getLogger(__name__)


class Mqtt(Output):
    def __init__(self, broker: Broker) -> None:
        super().__init__("mqtt", title="MQTT")
        self._broker, self._lock = broker, threading.RLock()
        self._connection: Connection | None = None
        self._n_failures, self._connect_at = 0, 0.0
        # The messages that the broker retains, by machine id.
        self._states: dict[str, dict[str, Any]] = {}
        self._devices: dict[str, dict[str, Any]] = {}
        self._online_at = 0.0

    @contextmanager
    def running(self, site: Site, links: Links, warnings: Warnings, stop: threading.Event) -> Iterator[None]:
        try:
            with super().running(site, links, warnings, stop):
                yield
        finally:
            if connection := self._connection:
                connection.close()

    def step(self) -> float | None:
        if self._connection is None and time.monotonic() >= self._connect_at:
            with self._talking():
                self._connect()
        if (wait_s := super().step()) == 0:
            return 0
        with self._talking():
            if self._connection and not self._keep_in_step(self._connection):
                return 0
        return min(wait_s or _LOOK_S, _LOOK_S)

    def send(self, change: StateChange) -> Message | None:
        try:
            machine = self.site.read(machines.get, change.machine_id)
        except NotFound:
            machine = None
        with self._talking():
            if connection := self._connection:
                # The state goes first, because a retry skips it but would repeat the event.
                if machine and not change.is_sensor_trouble:
                    self._retain_state(connection, machine, change.state, change.headline, change.urgency)
                topic = self._topic(change.machine_id, "sensor" if change.is_sensor_trouble else "event")
                event = change_event(change, self.links.machine_link(change.machine_id), self.language)
                connection.publish(topic, event, retain=False)
                return None
        return self.trouble

    def send_warning(self, warning: ServiceWarning) -> Message | None:
        topic, event = f"{self._broker.prefix}/warning", warning_event(warning, self.language)
        with self._talking():
            if connection := self._connection:
                connection.publish(topic, event, retain=False)
                return None
        return self.trouble

    def send_test(self) -> Message | None:
        with self._talking():
            connection = self._connection or self._connect()
            connection.publish(f"{self._broker.prefix}/test", trial_event(), retain=False)
            return None
        return self.trouble

    @contextmanager
    def _talking(self) -> Iterator[None]:
        """Use the connection. An error closes it, and schedules the next try."""
        with self._lock:
            try:
                yield
            except BrokerTrouble as error:
                if error.message != self.trouble:
                    _log.warning("The MQTT broker is in trouble, and will be tried again: %s.", error)
                self.trouble = error.message
                if connection := self._connection:
                    self._connection = None
                    connection.close()
                self._connect_at = time.monotonic() + min(2**self._n_failures, _LONGEST_WAIT_S)
                self._n_failures += 1

    def _connect(self) -> Connection:
        connection = self._connection = Connection(self._broker, f"enginear-{self._site_id}", self.wake.set)
        self._states, self._devices, self._online_at = {}, {}, 0
        topics = [self._topic("+", "state")]
        if prefix := self._broker.discovery_prefix:
            topics += [f"{prefix}/device/+/config", f"{prefix}/status"]
        connection.subscribe(topics)
        connection.publish(self._broker.status_topic, OFFLINE, retain=True)  # until the outbox is empty
        self._read_back(connection)
        self.retry_now()
        return connection

    def _read_back(self, connection: Connection) -> None:
        """Note what the broker retains. Other sites' messages are ignored, so that they are never cleared."""
        for message in connection.received():
            if message.topic == f"{self._broker.discovery_prefix}/status":
                if message.payload == ONLINE and not message.retain:  # Home Assistant started: send all again
                    self._states = {machine_id: {} for machine_id in self._states}
                    self._devices = {machine_id: {} for machine_id in self._devices}
            elif message.retain and isinstance(content := _json(message.payload), dict):
                machine_id = message.topic.split("/")[-2].removeprefix(self._device_id(""))
                if message.topic == self._discovery_topic(machine_id):
                    self._devices.setdefault(machine_id, content)
                elif content.get("site") == self._site_id:
                    self._states.setdefault(machine_id, content)

    def _keep_in_step(self, connection: Connection) -> bool:
        """Update the retained topics. Returns False if it stopped early to let a new alert go first."""
        self._read_back(connection)
        with self.site.database.reading() as db:
            present, owed = machines.every(db), outbox.machines_owed(db, self.name)
        for machine in present:
            if self.wake.is_set():
                return False
            if self._broker.discovery_prefix:
                self._retain_device(connection, machine)
            if alarm := self.warnings.unsaved_alarms.get(machine.id):
                self._retain_state(connection, machine, alarm.state, alarm.headline, alarm.urgency)
            elif machine.id not in owed and self._is_behind(machine):
                with suppress(NotFound):
                    self._renew_state(connection, machine)
        known = {machine.id for machine in present}
        for machine_id in self._devices.keys() - known:
            connection.publish(self._discovery_topic(machine_id), b"", retain=True)
            del self._devices[machine_id]
        for machine_id in self._states.keys() - known:
            connection.publish(self._topic(machine_id, "state"), b"", retain=True)
            del self._states[machine_id]
        if not owed:
            if abs(time.time() - self._online_at) > RENEW_S:
                connection.publish(self._broker.status_topic, ONLINE, retain=True, expiry_s=VALID_S)
                self._online_at = time.time()
            self.trouble, self._n_failures = None, 0
        return True

    def _is_behind(self, machine: Machine) -> bool:
        retained = self._states.get(machine.id, {})
        wanted = self._description(machine) | {"state": machine.announced_state}
        return not _is_fresh(retained, wanted)

    def _renew_state(self, connection: Connection, machine: Machine) -> None:
        now = overview(self.site, machine.id)
        if machine.id in self.site.read(outbox.machines_owed, self.name):
            return  # it has just changed, and the outbox keeps its changes in order
        urgency = now.summary.action.urgency if now.summary.action else None
        self._retain_state(connection, now.machine, now.summary.state, now.summary.headline, urgency)

    def _retain_state(
        self, connection: Connection, machine: Machine, state: str, headline: Message, urgency: str | None
    ) -> None:
        content = {"state": state, "headline": alert_words(headline, self.language), "urgency": urgency}
        content |= self._description(machine)
        if _is_fresh(self._states.get(machine.id, {}), content):
            return
        content["valid_until"] = iso_time(time.time() + VALID_S)
        expiry_s = VALID_S if state == "ok" else None  # an old alarm is still worth knowing
        topic = self._topic(machine.id, "state")
        connection.publish(topic, json.dumps(content).encode(), retain=True, expiry_s=expiry_s)
        self._states[machine.id] = content

    def _retain_device(self, connection: Connection, machine: Machine) -> None:
        content = discovery(
            machine,
            device_id=self._device_id(machine.id),
            link=self.links.machine_link(machine.id),
            state_topic=self._topic(machine.id, "state"),
            status_topic=self._broker.status_topic,
            valid_s=VALID_S,
            language=self.language,
        )
        if self._devices.get(machine.id) != content:
            connection.publish(self._discovery_topic(machine.id), json.dumps(content).encode(), retain=True)
            self._devices[machine.id] = content

    def _description(self, machine: Machine) -> dict[str, Any]:
        return {
            "name": machine.name,
            "place": machine.place,
            "asset_id": machine.asset_id,
            "simulated": machine.simulated,
            "url": self.links.machine_link(machine.id),
            "site": self._site_id,
        }

    @cached_property
    def _site_id(self) -> str:
        return self.site.folder.site_id()

    def _topic(self, machine_id: str, leaf: str) -> str:
        return f"{self._broker.prefix}/{machine_id}/{leaf}"

    def _device_id(self, machine_id: str) -> str:
        return f"enginear_{self._site_id}_{machine_id}"

    def _discovery_topic(self, machine_id: str) -> str:
        return f"{self._broker.discovery_prefix}/device/{self._device_id(machine_id)}/config"


def _is_fresh(retained: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Whether a retained state has the wanted values, and does not need renewing yet."""
    try:
        age_s = time.time() + VALID_S - datetime.fromisoformat(retained["valid_until"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return False
    return abs(age_s) < RENEW_S and wanted.items() <= retained.items()  # the clock may have been set back


def _json(payload: bytes | bytearray) -> object:
    try:
        return json.loads(payload)
    except (ValueError, RecursionError):
        return None
