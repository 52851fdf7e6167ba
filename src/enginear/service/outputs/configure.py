"""Create the outputs that the command line asks for. An optional library is imported only if it is needed."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from enginear.errors import BadOption, MissingExtra
from enginear.messages.languages import ENGLISH, find_language, translated_codes
from enginear.service.outputs.output import Output
from enginear.service.outputs.webhook import Webhook


def configure_outputs(
    *,
    webhook: str | None,
    mqtt: str | None,
    mqtt_ca: Path | None,
    notify: Sequence[str],
    settle_s: float,
    environment: Mapping[str, str],
    language: str = "en",
) -> tuple[Output, ...]:
    """Secrets come from `environment`, since every user of a computer can read a process's arguments."""
    if (spoken := find_language(language)) is None:
        known = ", ".join([ENGLISH.code, *translated_codes()])
        raise BadOption(f"There is no translation into {language!r}. Give --language one of: {known}.")
    outputs: list[Output] = []
    if webhook:
        outputs.append(Webhook(webhook, environment.get("ENGINEAR_WEBHOOK_SECRET")))
    if mqtt:
        if not find_spec("paho"):
            raise MissingExtra("--mqtt", "alerts")
        from enginear.service.outputs.broker import Broker
        from enginear.service.outputs.mqtt import Mqtt

        password = environment.get("ENGINEAR_MQTT_PASSWORD")
        outputs.append(Mqtt(Broker.parse(mqtt, password=password, authority=mqtt_ca)))
    elif mqtt_ca:
        raise BadOption("--mqtt-ca needs a broker. Give one with --mqtt.")
    if notify:
        if not find_spec("apprise"):
            raise MissingExtra("--notify", "alerts")
        from enginear.service.outputs.notifications import notifiers

        outputs += notifiers(notify, settle_s=settle_s)
    for output in outputs:
        output.language = spoken
    return tuple(outputs)
