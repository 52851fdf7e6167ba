"""HTTPS with the user's certificate, or with one signed by a private authority that phones can trust."""

import ipaddress
import logging
import math
import re
import ssl
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.service.errors import CannotServe
from enginear.service.store.files import Files
from enginear.service.web.addresses import is_ip

_PUBLIC = "authority.pem"  # the certificate alone, which clients may copy
_AUTHORITY, _SERVER = "authority-key.pem", "server.pem"  # each with its key
_SERVER_LIFE = timedelta(days=800)  # iOS refuses more than 825
_AUTHORITY_LIFE = timedelta(days=3650)
_RENEW_WITHIN = timedelta(days=90)
_PRIVATE_NETWORKS = "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8"
_PEM = serialization.Encoding.PEM
_WARN_WITHIN = timedelta(days=14)  # automatic renewal normally happens well before this
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tls:
    cert: Path
    key: Path
    expires_at: datetime
    context: ssl.SSLContext = field(compare=False)
    names: tuple[str, ...] = ()  # only for the user's own certificate
    authority: x509.Certificate | None = None  # only for a certificate that the service made

    @property
    def authority_der(self) -> bytes | None:
        return self.authority.public_bytes(serialization.Encoding.DER) if self.authority else None

    @property
    def fingerprint(self) -> str | None:
        return self.authority.fingerprint(hashes.SHA256()).hex(":").upper() if self.authority else None


def given_certificate(cert: Path, key: Path) -> Tls:
    try:
        own, context = x509.load_pem_x509_certificates(cert.read_bytes())[0], _context(cert, key)
    except (OSError, ValueError) as error:
        raise CannotServe(
            f"{cert} and {key} could not be used: {error}. "
            "Give a PEM certificate and its own key, without a passphrase."
        ) from error
    names = tuple(host.lower() for host in _hosts(own) if "*" not in host and ":" not in host)
    return Tls(cert, key, own.not_valid_after_utc, context, names)


def own_certificate(kept: Files, hosts: Collection[str], *, reached_as: str) -> Tls:
    """Load or make the service's certificate. It is kept while valid, as phones must accept a new one."""
    authority, server = _read(kept.read(_AUTHORITY)), _read(kept.read(_SERVER))
    if authority is None or not _permits(authority[0], reached_as):
        authority, server = _new_authority(reached_as), None
        kept.write(_AUTHORITY, _pem(*authority))
    if kept.read(_PUBLIC) != (public := authority[0].public_bytes(_PEM)):
        kept.write(_PUBLIC, public)
    if server is None or reached_as not in _hosts(server[0]) or server[0].issuer != authority[0].subject:
        names = [host for host in dict.fromkeys([reached_as, *hosts]) if _permits(authority[0], host)]
        kept.write(_SERVER, _pem(*(server := _new_server(names, *authority))))
    path, expires_at = kept.path(_SERVER), min(pair[0].not_valid_after_utc for pair in (server, authority))
    return Tls(path, path, expires_at, _context(path, path), authority=authority[0])


def _context(cert: Path, key: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key, password="")
    return context


def move_key_aside(kept: Files) -> None:
    """Release 0.1 kept the authority's key in the file that clients are told to copy."""
    if b"PRIVATE KEY" in (content := kept.read(_PUBLIC)):
        kept.write(_AUTHORITY, content)
        kept.write(_PUBLIC, re.sub(rb"(?s)-----BEGIN PRIVATE KEY.*", b"", content))


_Pair = tuple[x509.Certificate, ec.EllipticCurvePrivateKey]


def _read(content: bytes) -> _Pair | None:
    """Read a certificate and its key. Returns None if they are missing, damaged or about to expire."""
    try:
        cert, key = x509.load_pem_x509_certificate(content), serialization.load_pem_private_key(content, None)
    except ValueError:
        return None
    lasts = cert.not_valid_after_utc - datetime.now(UTC) > _RENEW_WITHIN
    return (cert, key) if lasts and isinstance(key, ec.EllipticCurvePrivateKey) else None


def _hosts(cert: x509.Certificate) -> list[str]:
    return [
        str(name.value)
        for extension in cert.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value
        if isinstance(name, x509.DNSName | x509.IPAddress)
    ]


def _permits(authority: x509.Certificate, host: str) -> bool:
    subtrees = (
        authority.extensions.get_extension_for_class(x509.NameConstraints).value.permitted_subtrees or []
    )
    if is_ip(host):
        networks = [ipaddress.ip_network(s.value) for s in subtrees if isinstance(s, x509.IPAddress)]
        return any(ipaddress.ip_address(host) in network for network in networks)
    return any(f".{host}".endswith(f".{s.value}") for s in subtrees if isinstance(s, x509.DNSName))


def _new_authority(reached_as: str) -> _Pair:
    """Make an authority that is limited to private addresses and this server, so it cannot forge a site."""
    key = ec.generate_private_key(ec.SECP256R1())
    identifier = x509.SubjectKeyIdentifier.from_public_key(key.public_key())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"enginear {identifier.digest[:4].hex()}")])
    permitted = [
        x509.IPAddress(ipaddress.ip_network(host)) if is_ip(host.partition("/")[0]) else x509.DNSName(host)
        for host in dict.fromkeys([*_PRIVATE_NETWORKS, "localhost", "local", reached_as])
    ]
    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    cert = (
        _draft(name, key, _AUTHORITY_LIFE)
        .issuer_name(name)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .sign(key, hashes.SHA256())
    )
    return cert, key


def _new_server(hosts: list[str], authority: x509.Certificate, signer: ec.EllipticCurvePrivateKey) -> _Pair:
    key = ec.generate_private_key(ec.SECP256R1())
    names = [x509.IPAddress(ipaddress.ip_address(h)) if is_ip(h) else x509.DNSName(h) for h in hosts]
    cert = (
        _draft(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "enginear service")]), key, _SERVER_LIFE)
        .issuer_name(authority.subject)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False
        )
        .sign(signer, hashes.SHA256())
    )
    return cert, key


def _draft(subject: x509.Name, key: ec.EllipticCurvePrivateKey, life: timedelta) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - timedelta(days=1)  # a phone's clock may be behind
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + life)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _pem(cert: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> bytes:
    """One file for both, so that a crash cannot leave a certificate with another's key."""
    secret = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return cert.public_bytes(_PEM) + secret


class Https:
    """The certificate in use, which is renewed or read again while the server runs."""

    def __init__(self, load: Callable[[], Tls]) -> None:
        self._load, self.current = load, load()
        self._n_failures = 0

    @property
    def fingerprint(self) -> str | None:
        return self.current.fingerprint

    def listening_context(self) -> ssl.SSLContext:
        """A context that passes each connection to the newest one, as one in use cannot safely be changed."""

        def hand_over(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
            connection.context = self.current.context

        context = self.current.context
        context.sni_callback = hand_over  # also called for a client that names no host
        return context

    def renew(self) -> list[Message]:
        """Load the certificate again, and return any warnings. An unusable one never replaces the old one."""
        try:
            self.current, self._n_failures = self._load(), 0
        except (EnginearError, OSError) as error:
            if not self._n_failures:
                _log.warning("%s", error)
            self._n_failures += 1
        # One failure is ignored, since the new certificate may have been written but not yet its key.
        warnings = [Message("certificate-not-renewed")] if self._n_failures > 1 else []
        left = self.current.expires_at - datetime.now(UTC)
        if left <= timedelta(0):
            warnings.append(Message("certificate-ended"))
        elif left < _WARN_WITHIN:
            warnings.append(Message("certificate-ending", n_days=math.ceil(left / timedelta(days=1))))
        return warnings
