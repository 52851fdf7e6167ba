"""An example: open a work order for each alarm, and note its number on the action.

    export ENGINEAR_WEBHOOK_SECRET=... ENGINEAR_TOKEN=...
    python work_orders.py 8100 http://127.0.0.1:8000 orders.jsonl
    enginear serve --webhook http://127.0.0.1:8100

The file stands in for your maintenance system. To use the real one, replace `open_work_order`.
"""

import hmac
import json
import os
import sys
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

PORT, SERVICE, ORDERS = int(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
SECRET, TOKEN = os.environ["ENGINEAR_WEBHOOK_SECRET"], os.environ["ENGINEAR_TOKEN"]
PRIORITIES = {"now": 1, "today": 2, "this-week": 3, "next-round": 4}


def open_work_order(event: dict[str, Any]) -> str:
    """Gives its number. An event may come twice, and an action may grow more urgent: each has one order."""
    orders = [json.loads(line) for line in ORDERS.read_text().splitlines()] if ORDERS.exists() else []
    order = next((one for one in orders if one["action"] == event["action_id"]), None)
    if order is None:
        orders.append(order := {"number": f"WO-{len(orders) + 1}", "action": event["action_id"]})
    order |= {
        "asset": event["machine"]["asset_id"],
        "place": event["machine"]["place"],
        "priority": PRIORITIES[event["urgency"]],
        "text": f"{event['machine']['name']}: {event['headline']}. {event['first_check']}",
        "link": event["url"],
    }
    ORDERS.write_text("".join(f"{json.dumps(one)}\n" for one in orders))
    return str(order["number"])


def note_on_action(action_id: str, number: str) -> None:
    request = urllib.request.Request(
        f"{SERVICE}/api/v1/actions/{action_id}",
        json.dumps({"work_order": number}).encode(),
        {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"},
        method="PATCH",
    )
    try:
        urllib.request.urlopen(request, timeout=5).close()
    except HTTPError as error:
        if error.code not in (404, 409):  # the machine is gone, or somebody has closed the action
            raise


class Handler(BaseHTTPRequestHandler):
    """If it fails, it gives no answer, and the service sends the event again."""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        expected = f"sha256={hmac.new(SECRET.encode(), body, 'sha256').hexdigest()}"
        is_signed = hmac.compare_digest(
            self.headers.get("X-Enginear-Signature", "").encode(), expected.encode()
        )
        event = json.loads(body) if is_signed else {}
        if event.get("state") == "alarm" and event["action_id"] and not event["machine"]["simulated"]:
            note_on_action(event["action_id"], open_work_order(event))
        self.send_response(204 if is_signed else 403)
        self.end_headers()


with HTTPServer(("127.0.0.1", PORT), Handler) as server:
    print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
