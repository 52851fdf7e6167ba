"""The addresses at which phones reach this computer. They are read from its interfaces, with no traffic."""

import ipaddress
import re
import socket
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

import ifaddr

from enginear.errors import BadOption

_VIRTUAL = re.compile(r"docker|br-|veth|virbr|vboxnet|vmnet|bridge|u?tun|tap|wg|.*virtual", re.IGNORECASE)
_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?")


@dataclass(frozen=True)
class Address:
    url: str  # used in links and QR codes
    is_shared: bool  # whether other computers can reach it
    names: frozenset[str]  # the names that a Host header may have, besides IP addresses

    def answers_to(self, host_header: str) -> bool:
        """Check the Host header. This stops DNS rebinding, since such a page still sends its own name."""
        try:
            host = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        return is_ip(host) or host.removesuffix(".") in self.names

    def pairing_link(self, token: str) -> str:
        """The token is in the fragment, which browsers never send, so no server or proxy can log it."""
        return f"{self.url}/#token={quote(token, safe='')}"

    def machine_link(self, machine_id: str) -> str:
        return f"{self.url}/#/machines/{machine_id}"


def is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def lan_addresses() -> list[str]:
    """This computer's IPv4 addresses. Those of physical interfaces on private networks come first."""
    found = [
        (bool(_VIRTUAL.match(adapter.nice_name)), not address.is_private, str(address))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
        and not (address := ipaddress.IPv4Address(ip.ip)).is_loopback
        and not address.is_link_local
    ]
    return [address for *_, address in sorted(found, key=lambda entry: entry[:2])]


def own_names() -> list[str]:
    name = socket.gethostname().lower()
    return [name, f"{name.partition('.')[0]}.local"] if _HOST_NAME.fullmatch(name) else []


def checked_url(url: str) -> str:
    """Normalise --url, which may have only a scheme, a host and a port. Raises BadOption."""
    try:
        parts = urlsplit(url.strip().lower())
        host = parts.hostname or ""
        is_bare = parts.path in ("", "/") and not (parts.query or parts.fragment or parts.username)
        if parts.scheme in ("http", "https") and is_bare and parts.port != 0 and _HOST_NAME.fullmatch(host):
            # A browser leaves the usual port out of the origin that it sends.
            is_usual = parts.port in (None, {"http": 80, "https": 443}[parts.scheme])
            return f"{parts.scheme}://{host}" + ("" if is_usual else f":{parts.port}")
    except ValueError:
        pass
    raise BadOption(f"--url is {url!r}. Write it like https://motors.example.com:8000, with no path.")


def find_address(
    *, url: str | None, scheme: str, port: int, lan: bool, certified: Collection[str]
) -> Address:
    """Choose the server's address. `certified` are the host names in the user's own certificate."""
    hosts = [*certified, *lan_addresses(), *own_names()] if lan else []
    found = url or f"{scheme}://{next(iter(hosts), 'localhost' if certified else '127.0.0.1')}:{port}"
    names = {"localhost", urlsplit(found).hostname or "", *certified, *own_names()}
    return Address(found, is_shared=lan or url is not None, names=frozenset(names - {""}))
