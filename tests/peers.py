"""What the service sends to, on loopback: a real Mosquitto, and a receiver of webhooks and notifications."""

import getpass
import json
import shutil
import signal
import subprocess
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from paho.mqtt import client as mqtt

from tests.processes import PATIENCE_S, free_port


def _write_certificate(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test broker")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "broker.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "broker.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


class Mosquitto:
    """With TLS and a password. `env` points `enginear serve` at it."""

    user, password = "plant", "p@ss word/1"

    def __init__(self, program, folder):
        self._program, self.folder, self._watchers = program, folder, []
        self.port = free_port()
        _write_certificate(folder)
        subprocess.run(
            ["mosquitto_passwd", "-c", "-b", folder / "passwords", self.user, self.password], check=True
        )
        self.url, self.authority = f"mqtts://{self.user}@127.0.0.1:{self.port}", folder / "broker.pem"
        self.env = {
            "ENGINEAR_MQTT": self.url,
            "ENGINEAR_MQTT_CA": str(self.authority),
            "ENGINEAR_MQTT_PASSWORD": self.password,
        }

    def start(self, *settings):
        """It remembers what is retained, and its watchers' messages, only if it was ended with `stop`."""
        lines = [
            f"user {getpass.getuser()}",  # under root it would become another, who cannot read the folder
            "persistence true",
            f"persistence_location {self.folder}/",
            f"password_file {self.folder}/passwords",
            "set_tcp_nodelay true",
            *settings,
            f"listener {self.port} 127.0.0.1",
            f"certfile {self.folder}/broker.pem",
            f"keyfile {self.folder}/broker.key",
        ]
        (self.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        command = [self._program, "-c", self.folder / "mosquitto.conf"]
        with (log := self.folder / "mosquitto.log").open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        while " running" not in log.read_text():
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.02)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def watch(self):
        self._watchers.append(Watcher(self, f"watcher-{len(self._watchers)}"))
        return self._watchers[-1]

    def retained(self):
        """By topic, what a newcomer is given."""
        watcher = Watcher(self, "")
        watcher.close()
        return {message.topic: message.payload for message in watcher.messages if message.retain}

    def close(self):
        for watcher in self._watchers:
            watcher.close()
        self.kill()


class Watcher:
    """Hears every topic. Its session is saved, so a broker that was killed keeps messages for it."""

    def __init__(self, broker, client_id):
        self.messages, subscribed = [], threading.Event()
        client = self._client = mqtt.Client(
            mqtt.CallbackAPIVersion.VERSION2, client_id, clean_session=not client_id
        )
        client.username_pw_set(broker.user, broker.password)
        client.tls_set(str(broker.authority))
        client.reconnect_delay_set(0.1, 0.1)
        client.on_message = lambda _client, _data, message: self.messages.append(message)
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        client.subscribe("#", qos=1 if client_id else 0)
        assert subscribed.wait(PATIENCE_S)
        self.publish("watcher", b"")  # its answer comes after what is retained
        if client_id:
            self._save_session(broker)

    @staticmethod
    def _save_session(broker):
        (saved := broker.folder / "mosquitto.db").unlink(missing_ok=True)
        broker.process.send_signal(signal.SIGUSR1)
        while not saved.exists():
            assert broker.process.poll() is None
            time.sleep(0.02)

    def publish(self, topic, payload, *, retain=False):
        self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(PATIENCE_S)

    def heard(self, topic):
        """The payloads so far. The topic may have wildcards."""
        return [m.payload for m in list(self.messages) if mqtt.topic_matches_sub(topic, m.topic)]

    def states(self, machine_id, leaf="event"):
        """Each change of state, or with "state" each state that was retained."""
        return [json.loads(body)["state"] for body in self.heard(f"enginear/{machine_id}/{leaf}") if body]

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()


@pytest.fixture
def broker(tmp_path_factory):
    if not (program := shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")):
        pytest.skip("needs Mosquitto: apt install mosquitto")
    broker = Mosquitto(program, tmp_path_factory.mktemp("broker"))
    broker.start()
    yield broker
    broker.close()


class Receiver(ThreadingHTTPServer):
    """Answers with its `status`, and keeps every call. `url` is for --webhook, and `apprise` for --notify."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, body = self.server.status, self.rfile.read(int(self.headers["Content-Length"]))
            self.server.calls.append((status, body, self.headers["X-Enginear-Signature"]))
            self.send_response(status)
            self.send_header("Location", "/moved")
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.status, self.calls = 200, []
        self.url = f"http://127.0.0.1:{self.server_port}/hook-secret"
        self.apprise = self.url.replace("http", "json", 1)

    def taken(self):
        """The bodies that it answered with 200. A notification has `title`, `message` and `type`."""
        return [json.loads(body) for status, body, _ in list(self.calls) if status == 200]

    def titles(self):
        return [notification["title"] for notification in self.taken()]


def serving(server):
    """The body of a fixture."""
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def receiver():
    yield from serving(Receiver())
