"""enginear serve"""

from __future__ import annotations

import io
import logging
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from enginear.cli.console import say
from enginear.cli.options import positive
from enginear.errors import CannotWrite, MissingExtra
from enginear.service.limits import SENSOR_DISK_GB

if TYPE_CHECKING:
    from enginear.service.web.inputs import Context

_EXTRA_MODULES = (
    "babel",
    "cryptography",
    "fastapi",
    "ifaddr",
    "prometheus_client",
    "python_multipart",
    "segno",
    "uvicorn",
)


def serve(
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="Where recordings, models and the token are kept.")
    ] = Path("~/enginear-data"),
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="The model for POST /api/v1/diagnose.")
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port, or 0 for any.")] = 8000,
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on the network connect, by HTTPS.")] = False,
    cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A PEM certificate, in place of the service's own.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The key of --cert.")] = None,
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="The address for QR codes, such as https://motors.lan:8000."
        ),
    ] = None,
    webhook: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="ENGINEAR_WEBHOOK", help="A URL to call at each change of state."),
    ] = None,
    mqtt: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="ENGINEAR_MQTT",
            help="A broker to publish states to: mqtt://HOST:PORT, or mqtts://USER@HOST for TLS. "
            "Put the password in ENGINEAR_MQTT_PASSWORD.",
        ),
    ] = None,
    mqtt_ca: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", envvar="ENGINEAR_MQTT_CA", help="The CA that signed the broker's certificate."
        ),
    ] = None,
    notify: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL",
            envvar="ENGINEAR_NOTIFY",
            help="An Apprise address (mail, ntfy, Teams) to send alarms to. May be repeated.",
        ),
    ] = None,
    notify_settle: Annotated[
        float,
        typer.Option(
            metavar="MINUTES",
            min=0,
            max=1440,
            envvar="ENGINEAR_NOTIFY_SETTLE",
            help="An improved state is reported only after it has lasted this long.",
        ),
    ] = 10,
    language: Annotated[
        str,
        typer.Option(
            metavar="CODE",
            envvar="ENGINEAR_LANGUAGE",
            help="The language of alerts, such as en, es or de. The app follows each browser.",
        ),
    ] = "en",
    sensor_disk: Annotated[
        float,
        typer.Option(
            metavar="GB",
            callback=positive,
            envvar="ENGINEAR_SENSOR_DISK",
            help="Disk space for sensors' routine recordings. The oldest are deleted first.",
        ),
    ] = SENSOR_DISK_GB,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace the token, which unpairs every phone.")
    ] = False,
) -> None:
    """Run the phone app and the diagnosis service."""
    if not all(map(find_spec, _EXTRA_MODULES)):
        raise MissingExtra("enginear serve", "service")
    from enginear.service.outputs.configure import configure_outputs
    from enginear.service.server import Settings, run

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    settings = Settings(
        data=data,
        port=port,
        model=model,
        lan=lan,
        cert=cert,
        key=key,
        url=url,
        token=os.environ.get("ENGINEAR_TOKEN", "").strip(),
        new_token=new_token,
        sensor_disk_gb=sensor_disk,
        outputs=configure_outputs(
            webhook=webhook,
            mqtt=mqtt,
            mqtt_ca=mqtt_ca,
            notify=notify or [],
            settle_s=60 * notify_settle,
            environment=os.environ,
            language=language,
        ),
    )
    run(settings, on_ready=_welcome)


def _welcome(context: Context) -> None:
    import segno

    folder, address = context.site.folder, context.address
    link = address.pairing_link(context.access.token)
    say(f"Serving {address.url}", style="bold")
    say(f"Data: {folder.root}")
    if context.tls:
        say(f"The certificate is valid until {context.tls.current.expires_at.astimezone():%Y-%m-%d}.")
    if context.tls and context.tls.fingerprint:
        say("It is the service's own, so browsers warn at first. Its authority's SHA-256:")
        say(context.tls.fingerprint)
    if not sys.stdout.isatty():  # other output may go to a log, and the QR code holds the token
        segno.make(link).save(content := io.BytesIO(), kind="png", scale=8)
        with suppress(CannotWrite):  # a full disk must not keep paired phones out
            folder.secrets.write("pairing.png", content.getvalue())
            say(f"This is not a terminal, so the pairing code is in {folder.secrets.path('pairing.png')}")
        say(f"The token is ENGINEAR_TOKEN, or else in {folder.secrets.path('token')}")
    elif address.is_shared:
        say("\nScan this with a phone's camera to pair it. Whoever has it can use the service.")
        segno.make(link).terminal(compact=True)
        say(link)
    else:
        say(f"\nOpen {link}")
    if not address.is_shared:
        say("Only this computer can connect. Add --lan for phones.")
    say("Press Ctrl-C to stop.")
