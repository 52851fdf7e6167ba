"""An MQTT broker's address, and one connection to it on which every message is acknowledged."""

import queue
import re
import ssl
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from enginear.errors import BadOption, EnginearError
from enginear.messages import Message
from enginear.service.outputs.output import TIMEOUT_S, unreached

ONLINE, OFFLINE = b"online", b"offline"
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_PREFIX = re.compile(r"[\w-]+(/[\w-]+)*", re.ASCII)
_KEEPALIVE_S = 30  # the broker publishes the last will after 1.5 times this long without a packet


class BrokerTrouble(EnginearError):
    """The connection has failed, and must be closed."""


class _MayBeOld(BrokerTrouble):
    """The broker may not support MQTT 5. Some brokers say so, and others hang up or do not answer."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Broker:
    host: str
    port: int
    user: str | None
    password: str | None
    tls: ssl.SSLContext | None
    prefix: str
    discovery_prefix: str | None  # None if Home Assistant discovery is off

    @classmethod
    def parse(cls, url: str, *, password: str | None, authority: Path | None) -> Self:
        """Read the --mqtt address. Errors never quote it, because it may contain the password."""
        try:
            parts = urlsplit(url)
            port = _PORTS[parts.scheme] if parts.port is None else parts.port
            options = dict(parse_qsl(parts.query, strict_parsing=True, keep_blank_values=True))
            prefix, discovery = parts.path.strip("/") or "enginear", options.pop("discovery", "homeassistant")
            has_prefixes = all(map(_PREFIX.fullmatch, (prefix, discovery)))
            host = (parts.hostname or "").encode("idna").decode()
            is_valid = parts.scheme in _PORTS and host and port and has_prefixes and not options
        except (KeyError, ValueError):
            is_valid = False
        if not is_valid or parts.fragment:
            raise BadOption(
                "--mqtt must be like mqtt://HOST:1883, or mqtts://USER@HOST:8883 for TLS. It may end in "
                "/PREFIX and ?discovery=PREFIX, each of letters, digits, - and _."
            )
        password = password or (parts.password and unquote(parts.password)) or None
        if password and not parts.username:
            raise BadOption("The MQTT password needs a user. Write --mqtt like mqtts://USER@HOST.")
        if authority and parts.scheme != "mqtts":
            raise BadOption("--mqtt-ca is for TLS. Start --mqtt with mqtts://.")
        try:
            tls = ssl.create_default_context(cafile=authority) if parts.scheme == "mqtts" else None
        except OSError as error:
            raise BadOption(f"--mqtt-ca: {authority} cannot be read as a PEM certificate.") from error
        return cls(
            host=host,
            port=port,
            user=unquote(parts.username) if parts.username else None,
            password=password,
            tls=tls,
            prefix=prefix,
            discovery_prefix=None if discovery == "off" else discovery,
        )

    @property
    def status_topic(self) -> str:
        return f"{self.prefix}/status"


class Connection:
    """A connection for one thread at a time. It never reconnects or resends, because the outbox does that.

    Every method except `close` may raise BrokerTrouble.
    """

    def __init__(self, broker: Broker, client_id: str, wake: Callable[[], None]) -> None:
        self._broker, self._client_id, self._wake = broker, client_id, wake
        try:
            self._open(MQTTProtocolVersion.MQTTv5)  # it has message expiry, and reports refused messages
        except _MayBeOld:
            self._open(MQTTProtocolVersion.MQTTv311)

    def _open(self, version: MQTTProtocolVersion) -> None:
        answers = self._answers = queue.SimpleQueue[ReasonCode | None]()  # None once the connection is lost
        messages = self._messages = queue.SimpleQueue[MQTTMessage]()
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, self._client_id, protocol=version, reconnect_on_failure=False
        )

        def on_disconnect(*_: object) -> None:
            answers.put(None)
            self._wake()

        def on_message(_client: Client, _data: None, message: MQTTMessage) -> None:
            messages.put(message)
            self._wake()

        client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.put(reason)
        client.on_publish = lambda _client, _data, _id, reason, _properties: answers.put(reason)
        client.on_disconnect, client.on_message = on_disconnect, on_message
        client.connect_timeout = TIMEOUT_S
        client.username_pw_set(self._broker.user, self._broker.password)
        client.will_set(self._broker.status_topic, OFFLINE, qos=1, retain=True)
        if self._broker.tls:
            client.tls_set_context(self._broker.tls)
        try:
            client.connect(self._broker.host, self._broker.port, _KEEPALIVE_S)
        except OSError as error:
            raise BrokerTrouble(unreached(error)) from error
        client.loop_start()
        try:
            self._await_welcome()
        except BrokerTrouble:
            self.close()
            raise

    def _await_welcome(self) -> None:
        try:
            reason = self._answer()
        except BrokerTrouble as error:
            raise _MayBeOld(error.message) from None
        if reason in ("Bad user name or password", "Not authorized"):
            raise BrokerTrouble(Message("broker-wrong-password"))
        if reason.is_failure:
            raise _MayBeOld(Message("broker-refused", reason=str(reason)))

    def _answer(self) -> ReasonCode:
        try:
            reason = self._answers.get(timeout=TIMEOUT_S)
        except queue.Empty:
            raise BrokerTrouble(unreached(TimeoutError())) from None
        if reason is None:
            raise BrokerTrouble(Message("broker-hung-up"))
        return reason

    def publish(self, topic: str, payload: bytes, *, retain: bool, expiry_s: int | None = None) -> None:
        properties = None
        if expiry_s and self._client.protocol == MQTTProtocolVersion.MQTTv5:
            properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
            properties.MessageExpiryInterval = expiry_s
        self._client.publish(topic, payload, qos=1, retain=retain, properties=properties)
        if self._answer().is_failure:
            raise BrokerTrouble(Message("broker-refused-topic", topic=topic))

    def subscribe(self, topics: Sequence[str]) -> None:
        """Subscribe at QoS 0, so that retained messages arrive before the next `publish` is acknowledged."""
        if self._client.protocol == MQTTProtocolVersion.MQTTv5:
            self._client.subscribe([(topic, SubscribeOptions(qos=0, noLocal=True)) for topic in topics])
        else:
            self._client.subscribe([(topic, 0) for topic in topics])

    def received(self) -> list[MQTTMessage]:
        if not self._answers.empty():  # no request is waiting, so this reports a lost connection
            raise BrokerTrouble(Message("broker-hung-up"))
        return [self._messages.get() for _ in range(self._messages.qsize())]

    def close(self) -> None:
        """Publish "offline" first, because the broker sends no last will after a clean disconnect."""
        self._client.publish(self._broker.status_topic, OFFLINE, retain=True)
        self._client.disconnect()
        self._client.loop_stop()
