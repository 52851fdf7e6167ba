"""The discovery message that makes a machine a device in Home Assistant."""

from importlib.metadata import version
from typing import Any

from enginear.messages import Message, in_app_words
from enginear.messages.languages import Language
from enginear.service.fleet.states.of_recordings import WORST_FIRST
from enginear.service.store.machines import Machine

_VERSION = version("enginear")
# In any other state it is unknown, because a machine that nobody has judged must not show "no problem".
_PROBLEM = "{{ {'alarm': 'ON', 'check': 'ON', 'ok': 'OFF'}.get(value_json.state, 'None') }}"


def discovery(
    machine: Machine,
    *,
    device_id: str,
    link: str,
    state_topic: str,
    status_topic: str,
    valid_s: int,
    language: Language,
) -> dict[str, Any]:
    """Ids depend on neither the language nor the machine's name. A user's text never goes into a template."""
    components: dict[str, dict[str, Any]] = {
        "state": {
            "platform": "sensor",
            "name": in_app_words(Message("entity-state"), language),
            "device_class": "enum",
            "options": list(WORST_FIRST),
            "value_template": "{{ value_json.state }}",
        },
        "problem": {
            "platform": "binary_sensor",
            "name": in_app_words(Message("entity-problem"), language),
            "device_class": "problem",
            "value_template": _PROBLEM,
        },
        "headline": {
            "platform": "sensor",
            "name": in_app_words(Message("entity-headline"), language),
            "value_template": "{{ value_json.headline[:255] }}",  # Home Assistant's longest state
        },
    }
    device = {"identifiers": [device_id], "name": machine.name, "configuration_url": link}
    return {
        "device": device | ({"suggested_area": machine.place} if machine.place else {}),
        "origin": {"name": "enginear", "sw_version": _VERSION},
        "state_topic": state_topic,
        "availability": [{"topic": status_topic}],
        "qos": 1,
        "components": {
            # Entities expire, as no last will is sent if the broker loses power together with the service.
            key: component | {"unique_id": f"{device_id}_{key}", "expire_after": valid_s}
            for key, component in components.items()
        },
    }
