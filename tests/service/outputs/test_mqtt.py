"""A real server and a real Mosquitto, with TLS and a password."""

import json
import signal
import socketserver
import sys
import threading
import time
from datetime import datetime

import pytest

from enginear.errors import BadOption, MissingExtra
from enginear.messages import Message, in_app_words
from enginear.messages.languages import find_language
from enginear.service.outputs.broker import Broker, BrokerTrouble, Connection
from enginear.service.outputs.configure import configure_outputs
from enginear.service.outputs.home_assistant import discovery
from enginear.service.store.machines import Machine
from tests.service.sentences import words

STATUS = "enginear/status"


def status_of(server, name="mqtt"):
    return next(one for one in server.api.get("/outputs").json() if one["name"] == name)


def is_in_step(server, broker):
    return status_of(server)["n_owed"] == 0 and broker.retained().get(STATUS) == b"online"


@pytest.mark.slow
def test_no_change_is_lost_or_repeated_when_broker_and_server_are_killed(start, broker, model_file, until):
    watcher, server = broker.watch(), start(env=broker.env)
    machine = server.add_machine("Fan")
    machine.use(model_file).raise_for_status()
    machine.record("bearing", 0)
    until(lambda: "alarm" in watcher.states(machine.id) and is_in_step(server, broker))

    broker.kill()
    machine.record("healthy", 1, label="healthy")
    machine.record("bearing", 2)
    until(lambda: status_of(server)["trouble"] and server.api.get("/alerts").json())
    assert status_of(server)["n_owed"] == 2
    server.kill()
    broker.start()
    server = start(env=broker.env, port=server.port)
    until(lambda: len(watcher.states(machine.id)) >= 4 and is_in_step(server, broker))

    server.kill()
    until(lambda: broker.retained()[STATUS] == b"offline")  # the last will
    server = start(env=broker.env, port=server.port)
    until(lambda: is_in_step(server, broker))
    server.machine(machine.id).record("healthy", 3, label="healthy")
    until(lambda: len(watcher.states(machine.id)) >= 5 and is_in_step(server, broker))
    changes = ["unchecked", "alarm", "ok", "alarm", "ok"]
    assert watcher.states(machine.id) == changes
    assert [state for state in watcher.states(machine.id, "state") if state != "learning"] == changes

    broker.kill()  # it forgets all that was retained
    broker.start()
    until(lambda: is_in_step(server, broker))
    retained = broker.retained()
    assert json.loads(retained[f"enginear/{machine.id}/state"])["state"] == "ok"
    assert sum(topic.startswith("homeassistant/device/") for topic in retained) == 1
    assert watcher.states(machine.id) == changes

    assert server.stop() == 0
    until(lambda: broker.retained()[STATUS] == b"offline")
    assert broker.password not in server.log.read_text()


def test_home_assistants_entities_are_named_in_the_sites_language_and_keep_their_ids():
    machine = Machine(id="1", name="Fan", name_key="fan")
    topics = {"device_id": "fan", "link": "", "state_topic": "state", "status_topic": "status", "valid_s": 1}
    english, spanish = (discovery(machine, **topics, language=find_language(tag)) for tag in ("en", "es"))
    for key, entity in english["components"].items():
        name = in_app_words(Message(f"entity-{key}"), find_language("es"))
        assert spanish["components"][key] == entity | {"name": name} != entity


@pytest.mark.slow
def test_home_assistant_follows_a_machine_and_keeps_no_ghost(start, broker, until):
    watcher, server = broker.watch(), start(env=broker.env)
    foreign = {
        "enginear/0123456789ab/state": b'{"state": "alarm", "site": "another"}',
        "enginear/junk/state": b"[" * 100_000,
        "homeassistant/device/lamp/config": b'{"device": {}}',
    }
    name = "Pump #1/+ {{ 7*7 }} Ü"
    machine, other = server.add_machine(name, place="Roof"), server.add_machine("Other")
    configs, state = "homeassistant/device/+/config", f"enginear/{machine.id}/state"

    def device():
        found = [body for topic, body in broker.retained().items() if topic.endswith(f"{machine.id}/config")]
        return found and json.loads(found[0])

    config = until(device)
    assert (config["device"]["name"], config["device"]["suggested_area"]) == (name, "Roof")
    assert (config["state_topic"], config["availability"]) == (state, [{"topic": STATUS}])
    assert "7*7" not in json.dumps(config["components"])
    until(lambda: watcher.states(other.id, "state"))
    watcher.publish("homeassistant/status", b"online")
    until(lambda: len(watcher.heard(configs)) == 4 and len(watcher.heard(state)) == 2)

    server.api.put(machine.path, json={"name": "Pump"}).raise_for_status()
    until(lambda: device()["device"]["name"] == json.loads(watcher.heard(state)[-1])["name"] == "Pump")
    server.api.delete(machine.path).raise_for_status()
    until(lambda: not any(machine.id in topic for topic in broker.retained()))
    server.api.post(f"{machine.path}/undelete").raise_for_status()
    until(lambda: device() and state in broker.retained())

    for topic, payload in foreign.items():
        watcher.publish(topic, payload, retain=True)
    broker.stop()
    machine.record("bearing", label="rub")  # still owed when the machine is gone
    for gone in (machine, other):
        server.api.delete(gone.path, params={"for_good": True}).raise_for_status()
    server.kill()
    broker.start()
    server = start(env=broker.env, port=server.port)
    until(lambda: is_in_step(server, broker))
    assert broker.retained() == foreign | {STATUS: b"online"}
    until(lambda: watcher.states(machine.id) == ["alarm"])


@pytest.mark.slow
def test_an_ok_is_renewed_while_the_service_lives_and_expires_after_it(
    start, broker, model_file, until, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text(
        "from enginear.service.outputs import mqtt\nmqtt.VALID_S, mqtt.RENEW_S = 4, 1\n"
    )
    watcher = broker.watch()
    server = start(env=broker.env | {"PYTHONPATH": str(tmp_path)})
    fine, faulty = server.add_machine(), server.add_machine()
    fine.use(model_file).raise_for_status()
    fine.record(label="healthy")
    faulty.record("bearing", label="rub")
    until(lambda: watcher.states(fine.id, "state").count("ok") >= 2 and watcher.states(faulty.id))
    assert watcher.states(fine.id) == ["unchecked", "ok"]

    server.kill()
    until(lambda: f"enginear/{fine.id}/state" not in broker.retained())
    last = json.loads(broker.retained()[f"enginear/{faulty.id}/state"])
    assert last["state"] == "alarm"
    until(lambda: datetime.fromisoformat(last["valid_until"]).timestamp() < time.time())


@pytest.mark.slow
def test_a_broker_that_hangs_holds_up_no_other_output(start, broker, receiver, until):
    watcher = broker.watch()
    server = start(env=broker.env | {"ENGINEAR_NOTIFY": receiver.apprise})
    until(lambda: is_in_step(server, broker))
    broker.process.send_signal(signal.SIGSTOP)
    machine = server.add_machine("Fan")
    machine.record("bearing", label="rub")
    until(lambda: receiver.titles() == ["Alarm: Fan"])
    assert status_of(server)["n_owed"] == 1
    broker.process.send_signal(signal.SIGCONT)
    until(lambda: watcher.states(machine.id) == ["alarm"])


@pytest.mark.slow
def test_a_topic_that_the_broker_forbids_is_no_delivery(start, broker, until):
    broker.kill()
    (rights := broker.folder / "rights").write_text(f"user {broker.user}\ntopic readwrite plant/2/status\n")
    broker.start(f"acl_file {rights}")
    server = start(env=broker.env | {"ENGINEAR_MQTT": f"{broker.url}/plant/2?discovery=off"})
    answer = server.api.post("/outputs/mqtt/test").json()
    assert answer == {"delivered": False, "trouble": words("broker-refused-topic", topic="plant/2/test")}
    machine = server.add_machine()
    machine.record("bearing", label="rub")
    until(
        lambda: (
            status_of(server)["trouble"] == words("broker-refused-topic", topic=f"plant/2/{machine.id}/state")
        )
    )
    assert status_of(server)["n_owed"] == 1

    broker.kill()
    broker.start()
    until(lambda: server.api.post("/outputs/mqtt/test").json()["delivered"])
    until(lambda: broker.retained().get("plant/2/status") == b"online")
    assert broker.retained().keys() == {"plant/2/status", f"plant/2/{machine.id}/state"}
    until(lambda: status_of(server)["trouble"] is None)


def test_what_keeps_it_from_connecting_is_told_in_plain_words(broker):
    def trouble(url=broker.url, password=broker.password, authority=broker.authority):
        with pytest.raises(BrokerTrouble) as raised:
            Connection(Broker.parse(url, password=password, authority=authority), "test", lambda: None)
        return raised.value.code

    assert trouble(password="wrong") == "broker-wrong-password"
    assert trouble(authority=None) == "webhook-untrusted"
    assert trouble(broker.url.replace("mqtts", "mqtt"), authority=None) == "broker-hung-up"
    broker.kill()
    assert trouble() == "webhook-unreached"


@pytest.mark.parametrize("refusal", [b"\x20\x02\x00\x01", b"\x20\x02\x00\x02", "hangs up", "says nothing"])
def test_a_broker_that_lacks_version_5_is_spoken_to_in_3_1_1(refusal, monkeypatch):
    """Mosquitto cannot be made to refuse it, so this one is scripted."""
    if refusal == "says nothing":
        monkeypatch.setattr("enginear.service.outputs.broker.TIMEOUT_S", 2)
    versions, published = [], []

    class Old(socketserver.StreamRequestHandler):
        def handle(self):
            while header := self.rfile.read(2):
                packet = self.rfile.read(header[1])
                if header[0] == 0x10:  # CONNECT
                    versions.append(packet[6])
                    if packet[6] == 4 or isinstance(refusal, bytes):
                        self.wfile.write(b"\x20\x02\x00\x00" if packet[6] == 4 else refusal)
                    elif refusal == "hangs up":
                        return
                elif header[0] == 0x33:  # PUBLISH, retained, at QoS 1
                    published.append(packet[5:])
                    self.wfile.write(b"\x40\x02" + packet[3:5])

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Old) as old:
        old.daemon_threads = True
        threading.Thread(target=old.serve_forever, args=[0.05], daemon=True).start()
        address = Broker.parse(f"mqtt://127.0.0.1:{old.server_address[1]}", password=None, authority=None)
        connection = Connection(address, "test", lambda: None)
        connection.subscribe(["t"])
        connection.publish("t", b"ok", retain=True, expiry_s=900)
        connection.close()
        old.shutdown()
    assert (versions, published) == ([5, 4], [b"ok"])


def test_an_address_gives_its_parts():
    plain = Broker.parse("mqtt://localhost", password=None, authority=None)
    assert (plain.port, plain.tls, plain.user, plain.status_topic) == (1883, None, None, STATUS)
    full = Broker.parse("mqtts://a%40b:c%2Fd@[::1]/site/2/?discovery=ha", password=None, authority=None)
    assert (full.host, full.port, full.user, full.password) == ("::1", 8883, "a@b", "c/d")
    assert (full.prefix, full.discovery_prefix, full.tls.check_hostname) == ("site/2", "ha", True)


@pytest.mark.parametrize(
    "url",
    [
        *("localhost:1883", "http://u:secret@localhost:80", "mqtt://", "mqtt://u:secret@localhost:x"),
        *("mqtt://localhost:0", "mqtt://localhost/+", "mqtt://localhost/a#b", "mqtt://localhost?tls=1"),
        *("mqtt://:secret@localhost", "mqtt://a..b"),
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(BadOption) as raised:
        Broker.parse(url, password=None, authority=None)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("module", "wanted"),
    [("paho", {"mqtt": "mqtt://localhost"}), ("apprise", {"notify": ["json://localhost"]})],
)
def test_a_missing_library_names_its_extra(monkeypatch, module, wanted):
    monkeypatch.setitem(sys.modules, module, None)
    nothing = {"webhook": None, "mqtt": None, "mqtt_ca": None, "notify": [], "settle_s": 0, "environment": {}}
    with pytest.raises(MissingExtra, match="alerts"):
        configure_outputs(**nothing | wanted)
