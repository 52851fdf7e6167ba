"""Tell a webhook when a machine's state changes: at least once, and in order."""

import hmac
import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from enginear.errors import BadOption
from enginear.messages import Message
from enginear.service.outputs.events import change_event, trial_event, warning_event
from enginear.service.outputs.output import TIMEOUT_S, Output, unreached
from enginear.service.outputs.warnings import ServiceWarning
from enginear.service.store.outbox import WEBHOOK, StateChange


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would turn the POST into a GET, and its 200 would be mistaken for a delivery."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Webhook(Output):
    def __init__(self, url: str, secret: str | None = None) -> None:
        super().__init__(WEBHOOK, title="Webhook")
        self._url, self._secret = url, secret
        try:
            parts = urlsplit(url)
            is_plain = url.isascii() and " " not in url and not parts.username and parts.port != 0
            is_valid = is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)
        except ValueError:
            is_valid = False
        if not is_valid:
            raise BadOption(
                "The webhook must be an http:// or https:// address, with no user name or spaces."
            )

    def send(self, change: StateChange) -> Message | None:
        return self.post(change_event(change, self.links.machine_link(change.machine_id), self.language))

    def send_warning(self, warning: ServiceWarning) -> Message | None:
        return self.post(warning_event(warning, self.language))

    def send_test(self) -> Message | None:
        return self.post(trial_event())

    def post(self, body: bytes) -> Message | None:
        """Send one event. Returns the error, or None on success."""
        headers = {"Content-Type": "application/json", "User-Agent": "enginear"}
        if self._secret:
            digest = hmac.new(self._secret.encode(), body, "sha256").hexdigest()
            headers["X-Enginear-Signature"] = f"sha256={digest}"
        request = urllib.request.Request(self._url, body, headers)
        try:
            urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_S).close()
        except HTTPError as error:
            error.close()
            return Message("webhook-refused", status=error.code)
        except (OSError, HTTPException, ValueError) as error:
            return unreached(error.reason if isinstance(error, URLError) else error)
        return None
