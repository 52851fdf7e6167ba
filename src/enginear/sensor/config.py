"""What a sensor listens to and reports to, from options or from a TOML file."""

import ipaddress
import re
from collections import Counter
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from enginear.audio.track import MAX_RATE_HZ, MIN_RATE_HZ
from enginear.errors import BadOption
from enginear.messages import Message
from enginear.text import printable
from enginear.values import from_plain, read_toml

_SCHEMES = "rtsp", "rtsps", "http", "https"
_MOST_CHANNELS = 256


@dataclass(frozen=True)
class Source:
    """A source of sound. Without `stream` or `stdin` it is a microphone, by default the system's own."""

    device: str | None = None
    stream: str | None = field(default=None, repr=False)
    stdin: bool = False
    rate_hz: int | None = None
    ca: Path | None = None  # the certificate authority of an encrypted stream

    def __post_init__(self) -> None:
        if (self.device is not None) + (self.stream is not None) + self.stdin > 1:
            raise BadOption(Message("several-sources"))
        if self.stdin and self.rate_hz is None:
            raise BadOption(Message("pcm-needs-rate"))
        if self.rate_hz is not None and not MIN_RATE_HZ <= self.rate_hz <= MAX_RATE_HZ:
            raise BadOption(Message("sensor-rate-out-of-range", low_hz=MIN_RATE_HZ, high_hz=MAX_RATE_HZ))
        if self.stream is not None and self.stream.partition("://")[0].lower() not in _SCHEMES:
            raise BadOption(Message("bad-stream-address"))
        if self.stream and self.stream.lower().startswith("rtsps") and not _checks_rtsps_certificates():
            raise BadOption(Message("rtsps-unchecked"))
        if self.stream and self.rate_hz:
            raise BadOption(Message("stream-has-rate"))
        if self.device is not None and self.device.strip().isdecimal():
            raise BadOption(Message("device-by-number"))

    @property
    def title(self) -> str:
        """A name to show. For a stream it has only the host, since the rest may hold a password."""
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
            raise BadOption(Message("bad-machine-id"))
        if not 1 <= self.number <= (1 if self.source.stdin else _MOST_CHANNELS):
            raise BadOption(Message("bad-sensor-channel", limit=_MOST_CHANNELS))


@dataclass(frozen=True)
class Config:
    server: str
    channels: tuple[Channel, ...]
    data: Path
    ca: Path | None = None
    fingerprint: str | None = None  # SHA-256 of the service's own certificate authority

    def __post_init__(self) -> None:
        _check_server(self.server)
        if not self.channels:
            raise BadOption(Message("no-sources"))
        [(machine_id, n_times)] = Counter(one.machine_id for one in self.channels).most_common(1)
        if n_times > 1:
            raise BadOption(Message("machine-repeated", machine_id=machine_id, n=n_times))
        if sum(one.source.stdin for one in self.channels) > 1:
            raise BadOption(Message("stdin-shared"))
        if self.fingerprint and not re.fullmatch(r"([0-9a-fA-F]{2}[: ]?){32}", self.fingerprint):
            raise BadOption(Message("bad-fingerprint"))


def _checks_rtsps_certificates() -> bool:
    """PyAV before 16 accepts any certificate. Apple silicon has no later wheel before macOS 14."""
    return int(version("av").partition(".")[0]) >= 16


def _shown(title: str) -> str:
    return printable(title)[:100]


def _check_server(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or parts.username or parts.fragment or parts.query:
        raise BadOption(Message("bad-server-address"))
    if parts.scheme == "http" and not _is_loopback(str(parts.hostname)):
        raise BadOption(Message("server-not-encrypted"))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class _ConfigFile:
    server: str
    ca: str = ""
    fingerprint: str | None = None
    data: str = ""
    source: tuple[dict, ...] = ()  # type: ignore[type-arg]


@dataclass(frozen=True)
class _SourceTable:
    machine: str
    device: str | None = None
    stream: str | None = None
    stdin: bool = False
    rate: int | None = None
    channel: int = 1
    ca: str = ""


def read_config(path: Path, *, data: Path) -> Config:
    """`data` is used unless the file names a folder. Paths in the file start from the file's own folder."""
    return read_toml(path, lambda table: _config(table, path.parent, data), BadOption)


def _config(table: dict[str, Any], folder: Path, data: Path) -> Config:
    def path(name: str) -> Path | None:
        return folder / Path(name).expanduser() if name else None

    if not isinstance(tables := table.get("source", []), list):
        raise BadOption(Message("source-not-a-list"))
    if any(isinstance(one, dict) and "token" in one for one in [table, *tables]):
        raise BadOption(Message("token-in-file"))
    file, channels = from_plain(table, _ConfigFile), []
    for number, plain in enumerate(file.source, 1):
        try:
            one = from_plain(plain, _SourceTable)
            source = Source(one.device, one.stream, one.stdin, one.rate, path(one.ca))
            channels.append(Channel(one.machine, source, one.channel))
        except (ValueError, BadOption) as error:
            raise BadOption(Message("about", name=f"source {number}", message=error.args[0])) from error
    return Config(file.server, tuple(channels), path(file.data) or data, path(file.ca), file.fingerprint)
