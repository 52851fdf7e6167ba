"""enginear sensor"""

import logging
import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from enginear.cli.console import until_interrupted
from enginear.errors import BadOption, MissingExtra


def sensor(
    server: Annotated[str | None, typer.Option(metavar="URL", help="The service's address.")] = None,
    machine: Annotated[str | None, typer.Option(metavar="ID", help="The machine's id.")] = None,
    device: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Part of a microphone's name, or its port.", show_default="the system's own"
        ),
    ] = None,
    stream: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="ENGINEAR_STREAM",
            help="An RTSP or HTTP stream. If its address has a password, use the variable or --config.",
        ),
    ] = None,
    stdin: Annotated[bool, typer.Option("--stdin", help="Read 16-bit mono PCM at --rate.")] = False,
    rate: Annotated[
        int | None, typer.Option(metavar="HZ", help="Sample rate of standard input or the microphone.")
    ] = None,
    channel: Annotated[int | None, typer.Option(metavar="N", help="The channel, counted from 1.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="A file of settings for several machines.")
    ] = None,
    fingerprint: Annotated[
        str | None,
        typer.Option(metavar="SHA256", help="The fingerprint of the service's certificate authority."),
    ] = None,
    ca: Annotated[
        Path | None, typer.Option(metavar="FILE.pem", help="The CA that signed the service's certificate.")
    ] = None,
    data: Annotated[
        Path,
        typer.Option(
            metavar="DIR", envvar="STATE_DIRECTORY", help="Where models and unsent reports are kept."
        ),
    ] = Path("~/.local/state/enginear-sensor"),
) -> None:
    """Listen to a machine round the clock, and report to the service. Set ENGINEAR_TOKEN first."""
    from enginear.sensor.config import Channel, Config, Source, read_config

    if config:
        if any((server, machine, device, stream, stdin, rate, channel, fingerprint, ca)):
            raise BadOption("--config takes the place of the other options. Put them in the file.")
        settings = read_config(config, data=data.expanduser())
    elif server and machine:
        source = Source(device=device, stream=stream, stdin=stdin, rate_hz=rate)
        channels = (Channel(machine, source, 1 if channel is None else channel),)
        settings = Config(server, channels, data.expanduser(), ca, fingerprint)
    else:
        raise BadOption("Give --server and --machine, or --config. The app's Sensors page has the command.")
    if not re.fullmatch(r"[!-~]+", token := os.environ.get("ENGINEAR_TOKEN", "").strip()):
        raise BadOption("Set ENGINEAR_TOKEN to the sensor's token. The app's Sensors page makes one.")

    used = [one.source for one in settings.channels]
    if any(one.stdin for one in used) and (sys.stdin is None or sys.stdin.isatty()):
        raise BadOption("--stdin reads sound from a pipe, and there is none.")
    if os.name != "posix":
        raise BadOption("The sensor runs on Linux. On this computer, use `enginear listen`.")
    if not find_spec("httpx"):
        raise MissingExtra("A sensor", "sensor")
    if any(not (one.stdin or one.stream) for one in used) and not find_spec("sounddevice"):
        raise MissingExtra("Listening to a microphone", "microphone")
    from enginear.sensor.running import run

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("enginear").setLevel(logging.INFO)
    os.umask(0o077)
    with until_interrupted():  # unsent reports are already on the disk
        run(settings, token)
