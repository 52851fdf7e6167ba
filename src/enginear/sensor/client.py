"""The sensor's calls to the service."""

import hashlib
import json
import logging
import socket
import ssl
import time
from dataclasses import asdict
from typing import Any

import httpx

from enginear.atomic import write_atomically
from enginear.errors import BadOption, EnginearError
from enginear.sensor.config import Config
from enginear.sensor.protocol import Assignment, ModelId, Report, read_assignment

_TIMEOUT = httpx.Timeout(30, connect=5)
_NOT_THE_SERVICE = "The answer is not enginear's. Check the server's address, and that both run one release."
_UNKNOWN_TOKEN = (
    "The service does not know this sensor's token. Check ENGINEAR_TOKEN and the server's address, or get a "
    "new command in the app, under Settings and then Sensors."
)
_log = logging.getLogger(__name__)


class Away(EnginearError):
    """The service cannot be reached, or cannot accept this request now."""


class Untrusted(Away):
    """The server's certificate could not be verified as the service's."""


class RefusedByService(EnginearError):
    """The service answered, and refused the request."""

    def __init__(self, status: int, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.reason = status, reason


class ShutOut(EnginearError):
    """The service does not accept the token. It may accept it later, such as after a restore."""


class Revoked(ShutOut, BadOption):
    """The token is revoked for good. The exit status tells a service manager not to restart the sensor."""


class Client:
    def __init__(self, config: Config, token: str) -> None:
        self._config, self.token = config, token
        self._url = config.server.rstrip("/")
        self._http: httpx.Client | None = None

    def assignments(self) -> list[Assignment]:
        return [_assignment(one) for one in self.call("GET", "/sensor/machines")]

    def model(self, machine_id: str, model: ModelId) -> bytes:
        return self._request("GET", f"/sensor/machines/{machine_id}/model", params=asdict(model)).content

    def send(self, report: Report, sound: bytes | None) -> Assignment:
        sent = {"report": asdict(report), "sent_at": time.time()}
        if sound is None:
            return _assignment(self.call("POST", "/sensor/reports", json=sent))
        form = {"sent": json.dumps(sent)}
        return _assignment(self.call("POST", "/sensor/recordings", data=form, files={"file": sound}))

    def call(self, method: str, path: str, **content: Any) -> Any:
        try:
            return self._request(method, path, **content).json()
        except ValueError as error:  # a proxy's own page may have status 200
            raise Away(_NOT_THE_SERVICE) from error

    def _request(self, method: str, path: str, **content: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.token}"}
        try:
            self._http = self._http or httpx.Client(verify=self._trust(), timeout=_TIMEOUT, trust_env=False)
            answer = self._http.request(method, f"{self._url}/api/v1{path}", headers=headers, **content)
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Untrusted(
                    f"The certificate of {self._url} is not trusted ({error}). Give --fingerprint as the "
                    "app's Sensors page shows it, or --ca. Check this computer's clock too."
                ) from error
            raise Away(f"{self._url} cannot be reached: {str(error) or 'no answer'}.") from error
        if answer.is_success:
            return answer
        try:
            problem = answer.json()
            if problem["code"] == "sensor-revoked":
                raise Revoked(problem["detail"])
            if problem["code"] == "wrong-token":
                raise ShutOut(_UNKNOWN_TOKEN)
            raise RefusedByService(answer.status_code, problem["code"], problem["detail"])
        except (ValueError, KeyError, TypeError):
            raise RefusedByService(
                answer.status_code, "", f"{self._url} answered {answer.status_code}."
            ) from None

    def _trust(self) -> ssl.SSLContext:
        config = self._config
        if config.ca or not config.fingerprint:
            try:
                return ssl.create_default_context(cafile=config.ca)
            except OSError as error:
                raise BadOption(f"{config.ca} is missing, or is no PEM certificate.") from error
        # Fetch the certificate unverified and without the token. It is trusted only if its fingerprint
        # matches.
        answer = httpx.get(f"{self._url}/certificate.crt", verify=False, timeout=_TIMEOUT, trust_env=False)
        if answer.is_server_error:
            raise Away(f"{self._url} answered {answer.status_code}.")
        if hashlib.sha256(answer.content).digest() != bytes.fromhex(config.fingerprint.replace(":", "")):
            raise Untrusted(f"{self._url} has another certificate than the fingerprint names. Check both.")
        return ssl.create_default_context(cadata=answer.content)


def _assignment(plain: object) -> Assignment:
    try:
        return read_assignment(plain)
    except (KeyError, TypeError, ValueError) as error:
        raise Away(_NOT_THE_SERVICE) from error


def sign_in(client: Client, config: Config, given: str) -> list[Assignment]:
    """Get the assignments. If `given` is an admin's token, first register the sensor to get its own token.

    That token is revoked together with the admin's, because the sensor's computer holds both. The client is
    given the sensor's own stored token even if this raises Away.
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
