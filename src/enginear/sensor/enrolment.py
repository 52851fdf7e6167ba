"""A sensor that is given an admin's token registers itself once, and gets a token of its own.

That token is revoked together with the admin's, because the sensor's computer holds both.
"""

import hashlib
import logging
import socket

from enginear.atomic import write_atomically
from enginear.sensor.client import Client, RefusedByService
from enginear.sensor.config import Config
from enginear.sensor.protocol import Assignment

_log = logging.getLogger(__name__)


def sign_in(client: Client, config: Config, given: str) -> list[Assignment]:
    """Register if needed.

    The client gets the sensor's own token, if it has one, even when this raises Away.
    """
    machine_ids = sorted(channel.machine_id for channel in config.channels)
    name = hashlib.sha256(" ".join([given, *machine_ids]).encode()).hexdigest()[:16]
    kept = config.data / f"{name}.token"
    client.token = kept.read_text().strip() if kept.exists() else given
    try:
        return client.assignments()
    except RefusedByService as refused:
        if refused.reason != "sensors-only":
            raise
    token = _enrol(client, machine_ids)
    write_atomically(kept, token.encode())
    client.token = token
    return client.assignments()


def _enrol(client: Client, machine_ids: list[str]) -> str:
    name, tied = socket.gethostname(), {"tied": True}
    # Do not add a second sensor with this name, or the first would be reported as silent for ever.
    for sensor in client.call("GET", "/sensors"):
        if (sensor["name"], sorted(point["machine_id"] for point in sensor["points"])) == (name, machine_ids):
            return str(client.call("POST", f"/sensors/{sensor['id']}/token", params=tied)["token"])
    sensor = {"name": name, "machine_ids": machine_ids}
    token = str(client.call("POST", "/sensors", json=sensor, params=tied)["token"])
    _log.info(
        "Added this sensor as “%s”. A token from the app's Sensors page is safer than an admin's.", name
    )
    return token
