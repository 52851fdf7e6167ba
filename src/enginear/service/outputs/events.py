"""The JSON events that the webhook and MQTT both send."""

import json
import time
import uuid

from enginear.messages import in_app_words
from enginear.messages.languages import Language
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.outputs.warnings import ServiceWarning
from enginear.service.store.outbox import StateChange


def alert_words(message: str, language: Language) -> str:
    return language.with_local_times(in_app_words(message, language))


def change_event(change: StateChange, link: str, language: Language) -> bytes:
    kind = "urgency_rose" if change.is_more_urgent else "state_changed"
    event = {
        "id": change.id,
        "event": "sensor_trouble" if change.is_sensor_trouble else kind,
        "at": iso_time(change.at),
        "since": iso_time(change.since or change.at),
        "machine": {
            "id": change.machine_id,
            "name": change.machine_name,
            "simulated": change.simulated,
            "asset_id": change.asset_id,
            "place": change.place,
            "type": change.machine_type,
            "criticality": change.criticality,
        },
        "url": link,
        "state": change.state,
        "previous_state": change.previous_state,
        "headline": alert_words(change.headline, language),
        "urgency": change.urgency,
        "action_id": change.action_id,
        "first_check": change.first_check and alert_words(change.first_check, language),
        "recording": change.verdict
        and {"id": change.recording_id, "label": change.label, "verdict": change.verdict.as_dict()},
    }
    return json.dumps(event).encode()


def warning_event(warning: ServiceWarning, language: Language) -> bytes:
    event = {"id": warning.id, "event": "service_warning", "at": iso_time(warning.at)}
    words = {"code": warning.message.code, "headline": alert_words(warning.message, language)}
    return json.dumps(event | words).encode()


def trial_event() -> bytes:
    return json.dumps({"id": str(uuid.uuid4()), "event": "test", "at": iso_time(time.time())}).encode()
