import hmac
import json
import socket
import sqlite3
from contextlib import closing

import pytest

from enginear.errors import BadOption
from enginear.service.outputs.webhook import Webhook
from tests.service.sentences import words


@pytest.mark.slow
def test_changes_of_state_arrive_in_order_through_failures_and_a_crash(start, receiver, model_file, until):
    receiver.status, env = 500, {"ENGINEAR_WEBHOOK_SECRET": "shared"}
    first = start("--webhook", receiver.url, env=env)
    machine = first.add_machine("Fan")
    machine.use(model_file).raise_for_status()
    machine.record("bearing", 0)
    machine.record("bearing", 1)  # no change, so no call
    machine.record("healthy", label="healthy")
    until(lambda: len(receiver.calls) >= 2)
    assert first.api.get("/site").json()["webhook_trouble"] == words("webhook-refused", status=500)
    first.kill()
    assert "hook-secret" not in first.log.read_text()

    receiver.status = 200
    start("--webhook", receiver.url, env=env)
    until(lambda: json.loads(receiver.calls[-1][1])["state"] == "ok")
    events = {(e := json.loads(body))["id"]: e for status, body, _ in receiver.calls if status == 200}
    changes = [(event["previous_state"], event["state"]) for event in events.values()]
    assert changes == [("learning", "unchecked"), ("unchecked", "alarm"), ("alarm", "ok")]
    assert json.loads(receiver.calls[0][1])["id"] == next(iter(events))
    _, body, signature = receiver.calls[-1]
    assert signature == "sha256=" + hmac.new(b"shared", body, "sha256").hexdigest()


@pytest.mark.slow
def test_an_ok_that_lapses_is_announced_without_a_request(start, receiver, model_file, until):
    first = start()
    machine = first.add_machine()
    machine.use(model_file).raise_for_status()
    machine.record(label="healthy")
    first.stop()
    with closing(sqlite3.connect(first.data / "enginear.sqlite")) as db, db:
        db.execute("UPDATE recordings SET recorded_at = recorded_at - 40 * 24 * 3600")
    start("--webhook", receiver.url)
    event = json.loads(until(lambda: receiver.calls)[0][1])
    assert (event["previous_state"], event["state"]) == ("ok", "unchecked")


@pytest.mark.slow
def test_a_call_that_is_given_up_stays_listed_and_holds_up_no_other(start, receiver, until):
    receiver.status = 500
    first = start("--webhook", receiver.url)
    machine = first.add_machine("Fan")
    fault = machine.record("bearing", label="rub")
    (failing,) = until(lambda: first.api.get("/alerts").json())
    assert (failing["machine_name"], failing["state"], failing["given_up"]) == ("Fan", "alarm", False)
    assert first.api.delete(f"/alerts/{failing['id']}").status_code == 404
    first.stop()
    with closing(sqlite3.connect(first.data / "enginear.sqlite")) as db, db:
        db.execute("UPDATE outbox SET due_at = 0, change = json_set(change, '$.at', 1e9)")

    server = start("--webhook", receiver.url)
    until(lambda: server.api.get("/alerts").json()[0]["given_up"])
    receiver.status = 200
    server.machine(machine.id).label(fault, None).raise_for_status()
    until(lambda: receiver.calls[-1][0] == 200)
    site = server.api.get("/site").json()
    assert (site["webhook_trouble"], site["n_undelivered"]) == (words("webhook-refused", status=500), 1)
    server.api.delete(f"/alerts/{failing['id']}").raise_for_status()
    assert server.api.get("/site").json()["webhook_trouble"] is None


def test_a_receiver_that_is_down_is_told_in_plain_words(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert Webhook(f"http://127.0.0.1:{closed.getsockname()[1]}").post(b"{}").code == "webhook-unreached"


def test_a_redirect_is_no_delivery(receiver, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    receiver.status = 302
    assert Webhook(receiver.url).post(b"{}") == words("webhook-refused", status=302)


@pytest.mark.parametrize(
    "url", ["file:///tmp/x", "localhost/hook", "http://", "http://a:b@localhost", "http://x:y"]
)
def test_a_bad_address_is_refused_at_the_start(url):
    with pytest.raises(BadOption):
        Webhook(url)
