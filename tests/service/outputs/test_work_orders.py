"""The worked example in deploy/, against a real service on loopback."""

import json
import os
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest

from tests.service.sentences import words

EXAMPLE = Path(__file__).parents[3] / "deploy" / "work_orders.py"
SECRETS = {"ENGINEAR_WEBHOOK_SECRET": "shared", "ENGINEAR_TOKEN": "the-sites-own-token"}


@pytest.mark.slow
def test_an_alarm_opens_one_work_order_with_no_lookup(start, model_file, until, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, orders = free.getsockname()[1], tmp_path / "orders.jsonl"
    server = start("--webhook", f"http://127.0.0.1:{port}", env=SECRETS)
    command = [sys.executable, EXAMPLE, str(port), server.url, orders]
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env | SECRETS) as example:
        try:
            example.stdout.readline()
            assert httpx.post(f"http://127.0.0.1:{port}", json={}, trust_env=False).status_code == 403
            machine = server.add_machine(
                "Pump P1", place="Boiler house", asset_id="10-4711", criticality="high"
            )
            machine.use(model_file).raise_for_status()
            machine.record("bearing", 1)
            (action,) = until(lambda: [one for one in server.api.get("/actions").json() if one["work_order"]])
        finally:
            example.kill()
    heard, first_check = (words(code, label="bearing") for code in ("sounds-like", "first-named-fault"))
    assert [json.loads(line) for line in orders.read_text().splitlines()] == [
        {
            "number": action["work_order"],
            "action": action["id"],
            "asset": "10-4711",
            "place": "Boiler house",
            "priority": 1,
            "text": f"Pump P1: {heard}. {first_check}",
            "link": f"{server.url}/#/machines/{machine.id}",
        }
    ]


@pytest.mark.slow
def test_an_alarm_that_grows_more_urgent_is_told_again(start, receiver, model_file, until):
    machine = start("--webhook", receiver.url).add_machine(criticality="low")
    machine.use(model_file).raise_for_status()
    machine.record("phase-unbalance", 1, recorded_at=(datetime.now(UTC) - timedelta(days=1)).isoformat())
    machine.record("bearing", 1)
    machine.record("bearing", 2)
    machine.record("healthy", 3, label="healthy")
    until(lambda: receiver.calls and json.loads(receiver.calls[-1][1])["state"] == "ok")
    events = [json.loads(body) for _, body, _ in receiver.calls][1:]
    assert [(one["event"], one["state"]) for one in events] == [
        ("state_changed", "alarm"),
        ("urgency_rose", "alarm"),
        ("state_changed", "ok"),
    ]
    assert events[0]["urgency"] == "this-week" != events[1]["urgency"]


@pytest.mark.slow
def test_people_and_the_broker_are_told_enough_for_a_work_order(start, receiver, broker, model_file, until):
    server = start("--notify", receiver.apprise, env=broker.env)
    machine = server.add_machine("Pump P1", place="Boiler house", asset_id="10-4711")
    machine.use(model_file).raise_for_status()
    machine.record("bearing", 1)
    (sent,) = until(receiver.taken)
    link = f"{server.url}/#/machines/{machine.id}"
    assert sent["message"].splitlines()[3:] == [
        words("line-asset", asset_id="10-4711"),
        words("line-place", place="Boiler house"),
        words("urgency-now"),
        words("first-named-fault", label="bearing"),
        link,
    ]

    def retained():
        return json.loads(broker.retained().get(f"enginear/{machine.id}/state", "{}"))

    until(lambda: retained().get("state") == "alarm")
    told = [retained()[key] for key in ("asset_id", "place", "urgency", "url")]
    assert told == ["10-4711", "Boiler house", "now", link]
