"""The certificate in use, which is renewed or read again while the server runs."""

import logging
import math
import ssl
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.service.web.certificates import Tls

_WARN_WITHIN = timedelta(days=14)  # a public authority's client has renewed it well before that
_log = logging.getLogger(__name__)


class Https:
    def __init__(self, load: Callable[[], Tls]) -> None:
        self._load, self.current = load, load()
        self._n_failures = 0

    @property
    def fingerprint(self) -> str | None:
        return self.current.fingerprint

    @property
    def authority_der(self) -> bytes | None:
        return self.current.authority_der

    def listening_context(self) -> ssl.SSLContext:
        """It hands each connection to the newest context, since one in use cannot safely be changed."""

        def hand_over(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
            connection.context = self.current.context

        context = self.current.context
        context.sni_callback = hand_over  # also called for a client that names no host
        return context

    def renew(self) -> list[Message]:
        """Gives what a person must see to. A certificate that cannot be used never replaces the old one."""
        try:
            self.current, self._n_failures = self._load(), 0
        except (EnginearError, OSError) as error:
            if not self._n_failures:
                _log.warning("%s", error)
            self._n_failures += 1
        # The first failure may have fallen between the writing of the certificate and of its key.
        warnings = [Message("certificate-not-renewed")] if self._n_failures > 1 else []
        left = self.current.expires_at - datetime.now(UTC)
        if left <= timedelta(0):
            warnings.append(Message("certificate-ended"))
        elif left < _WARN_WITHIN:
            warnings.append(Message("certificate-ending", n_days=math.ceil(left / timedelta(days=1))))
        return warnings
