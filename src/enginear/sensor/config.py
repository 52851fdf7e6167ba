"""What a sensor listens to and reports to, from options or from a TOML file."""

import ipaddress
import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from enginear.audio.encoding import text_encoding
from enginear.audio.track import MAX_RATE_HZ, MIN_RATE_HZ
from enginear.errors import BadOption
from enginear.text import printable

_SCHEMES = "rtsp", "rtsps", "http", "https"
_MOST_BYTES, _MOST_CHANNELS = 1_000_000, 256
_TOP_KEYS: dict[str, type] = {"server": str, "ca": str, "fingerprint": str, "data": str, "source": list}
_SOURCE_KEYS: dict[str, type] = {
    "machine": str,
    "device": str,
    "stream": str,
    "stdin": bool,
    "rate": int,
    "channel": int,
    "ca": str,
}
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "written as [[source]], with two brackets",
}


@dataclass(frozen=True, kw_only=True)
class Source:
    """With neither `stream` nor `stdin` it is a microphone, by default the system's."""

    device: str | None = None
    stream: str | None = field(default=None, repr=False)
    stdin: bool = False
    rate_hz: int | None = None
    ca: Path | None = None  # the certificate authority of an encrypted stream

    def __post_init__(self) -> None:
        if (self.device is not None) + (self.stream is not None) + self.stdin > 1:
            raise BadOption("Give one of device, stream and stdin for each machine.")
        if self.stdin and self.rate_hz is None:
            raise BadOption("Raw PCM stores no sample rate. Give it, such as --rate 16000.")
        if self.rate_hz is not None and not MIN_RATE_HZ <= self.rate_hz <= MAX_RATE_HZ:
            raise BadOption(f"Give a rate from {MIN_RATE_HZ} to {MAX_RATE_HZ:,} Hz.")
        if self.stream is not None and self.stream.partition("://")[0].lower() not in _SCHEMES:
            raise BadOption("A stream's address starts with rtsp://, rtsps://, http:// or https://.")
        if self.stream and self.rate_hz:
            raise BadOption("A stream has a sample rate of its own. Leave the rate out.")
        if self.device is not None and self.device.strip().isdecimal():
            raise BadOption(
                "A microphone's number can change at a reboot. Give part of its name, or its port: "
                "see `enginear listen --list-devices`."
            )

    @property
    def title(self) -> str:
        """A name to show, with only the host. Cameras also take passwords in the path and the query."""
        if self.stream is None:
            return "standard input" if self.stdin else _shown(f"microphone {self.device or '(default)'}")
        scheme, _, rest = self.stream.partition("://")
        authority = re.split(r"[/?#]", rest)[0]
        is_plain = rest.count("@") == authority.count("@")
        return _shown(f"{scheme}://{authority.rpartition('@')[2] if is_plain else '…'}")


@dataclass(frozen=True)
class Channel:
    machine_id: str
    source: Source
    number: int = 1

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.machine_id):
            raise BadOption("Give the machine's id, not its name. The app's Sensors page shows it.")
        if not 1 <= self.number <= (1 if self.source.stdin else _MOST_CHANNELS):
            raise BadOption(f"Channels count from 1 to {_MOST_CHANNELS}, and standard input has only one.")


@dataclass(frozen=True, kw_only=True)
class Config:
    server: str
    channels: tuple[Channel, ...]
    data: Path
    ca: Path | None = None
    fingerprint: str | None = None  # SHA-256 of the service's own authority

    def __post_init__(self) -> None:
        _check_server(self.server)
        if not self.channels:
            raise BadOption("There is nothing to listen to. Add a [[source]] with a machine.")
        [(machine_id, n_times)] = Counter(one.machine_id for one in self.channels).most_common(1)
        if n_times > 1:
            raise BadOption(f"Machine {machine_id} is listed {n_times} times. Give each machine one channel.")
        if sum(one.source.stdin for one in self.channels) > 1:
            raise BadOption("Standard input can feed only one machine.")
        if self.fingerprint and not re.fullmatch(r"([0-9a-fA-F]{2}[: ]?){32}", self.fingerprint):
            raise BadOption("The fingerprint has 64 hexadecimal digits. Copy it from the app's Sensors page.")


def _shown(title: str) -> str:
    return printable(title)[:100]


def _check_server(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or parts.username or parts.fragment or parts.query:
        raise BadOption("Give the server's address alone, such as https://192.168.1.20:8000.")
    if parts.scheme == "http" and not _is_loopback(str(parts.hostname)):
        raise BadOption("Over http:// anyone on the network could read the token. Write https://.")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_config(path: Path, *, data: Path) -> Config:
    """`data` is used unless the file names a folder. Paths in the file start from the file's own folder."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise BadOption("It is over 1 MB, so it is no configuration file.")
        text = content.decode(text_encoding(content)).removeprefix("\ufeff")
        return _config(tomllib.loads(text), path.parent, data)
    except OSError as error:
        raise BadOption(f"{path} could not be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadOption(f"{path} is not text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise BadOption(f"{path} is nested too deeply. See docs/reference/sensor.md.") from error
    except ValueError as error:  # also for a number of thousands of digits
        raise BadOption(
            f"{path}: {error}. Put text in straight quotes, or in 'single quotes' if it holds a backslash."
        ) from error
    except BadOption as error:
        raise BadOption(f"{path}: {error}") from error


def _config(table: dict[str, Any], folder: Path, data: Path) -> Config:
    _check_keys(table, _TOP_KEYS, needed="server")
    channels = []
    for number, entry in enumerate(table.get("source", []), 1):
        try:
            _check_keys(entry, _SOURCE_KEYS, needed="machine")
            source = Source(
                device=entry.get("device"),
                stream=entry.get("stream"),
                stdin=entry.get("stdin", False),
                rate_hz=entry.get("rate"),
                ca=_path(folder, entry.get("ca")),
            )
            channels.append(Channel(entry["machine"], source, entry.get("channel", 1)))
        except BadOption as error:
            raise BadOption(f"source {number}: {error}") from error
    return Config(
        server=table["server"],
        channels=tuple(channels),
        data=_path(folder, table.get("data")) or data,
        ca=_path(folder, table.get("ca")),
        fingerprint=table.get("fingerprint"),
    )


def _path(folder: Path, name: str | None) -> Path | None:
    return folder / Path(name).expanduser() if name else None


def _check_keys(table: object, kinds: dict[str, type], *, needed: str) -> None:
    if not isinstance(table, dict):
        raise BadOption(f"It must be {_KINDS[list]}.")
    for key, value in table.items():
        if key == "token":
            raise BadOption("The token does not go in this file. Set ENGINEAR_TOKEN.")
        if key not in kinds:
            raise BadOption(f"There is no setting `{key}` here. Use {', '.join(kinds)}.")
        if type(value) is not kinds[key]:
            raise BadOption(f"`{key}` must be {_KINDS[kinds[key]]}.")
    if needed not in table:
        raise BadOption(f"`{needed}` is missing.")
