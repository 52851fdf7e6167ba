"""Check each request's host, origin, token and size before any of its body is read."""

import asyncio
import re
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as AsgiEvent

from enginear.errors import EnginearError, SoundTooLong
from enginear.messages import Message, in_app_words, reader_language
from enginear.service import limits
from enginear.service.errors import (
    Busy,
    Conflict,
    DiskFull,
    Forbidden,
    NotFound,
    NotPaired,
    Stalled,
    TooLarge,
)
from enginear.service.store import audit
from enginear.service.store.files import DataFolder
from enginear.service.web.addresses import Address
from enginear.service.web.bad_fields import by_field
from enginear.service.web.languages import language_of
from enginear.service.web.phones import Caller, Phones

OPENAPI_PATH = "/api/v1/openapi.json"
_PAIRING_PATH = "/api/v1/pairing"
_SENSOR_ROUTES, _SENSOR_UPLOAD = "/api/v1/sensor/", "/api/v1/sensor/recordings"
_UPLOAD = re.compile(r"/api/v1/(diagnose|explain|demo|machines/[^/]+/(recordings|models|simulated))/?")
_RENDERING = re.compile(r"/api/v1/recordings/[^/]+/(evidence|report|sound)/?")
_HEADERS = {
    # blob: is for the recorder's worklet and for playback, which must both work offline.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' blob:; media-src blob:; "
    "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES: dict[type[EnginearError], int] = {
    NotPaired: 401,
    Forbidden: 403,
    NotFound: 404,
    Stalled: 408,
    Conflict: 409,
    TooLarge: 413,
    SoundTooLong: 413,
    Busy: 503,
    DiskFull: 507,
}


def refusal(error: EnginearError) -> JSONResponse:
    status = _STATUSES.get(type(error), 422)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}.get(status)
    problem = {"detail": in_app_words(error.message), "code": error.code}
    return JSONResponse(problem | by_field(error.message), status, headers)


class _Slots:
    """Limits how many requests run at once. Only the event loop uses it, so it needs no lock."""

    def __init__(self, n_free: float) -> None:
        self._n_free = n_free

    def __enter__(self) -> None:
        if self._n_free < 1:
            raise Busy(Message("busy"))
        self._n_free -= 1

    def __exit__(self, *_: object) -> None:
        self._n_free += 1


class Guard:
    def __init__(
        self, app: ASGIApp, *, phones: Phones, cookie_name: str, address: Address, folder: DataFolder
    ) -> None:
        self._app, self._address, self._folder = app, address, folder
        self._phones, self._cookie_name = phones, cookie_name
        self._uploads, self._renderings = _Slots(limits.UPLOADS_AT_ONCE), _Slots(limits.RENDERINGS_AT_ONCE)
        self._from_sensors, self._others = _Slots(limits.SENSOR_UPLOADS_AT_ONCE), _Slots(float("inf"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # the service has no WebSocket, so none can slip past these checks
            return await send({"type": "websocket.close"})
        request, path = Request(scope), scope["path"]
        request.state.arrived_at = time.time()
        reader_language.set(language_of(request))
        is_api = path.startswith(("/api/", "/metrics"))

        async def send_with_headers(event: AsgiEvent) -> None:
            if event["type"] == "http.response.start":
                headers = MutableHeaders(scope=event)
                caching = {"Cache-Control": "no-store" if is_api else "no-cache"}
                for name, value in (_HEADERS | caching).items():
                    headers.setdefault(name, value)
            await send(event)

        try:
            if not self._address.answers_to(request.headers.get("host", "")):
                raise Forbidden(
                    "The server does not answer to this name. Start it with --url to give it one."
                )
            if is_api and path != OPENAPI_PATH:
                caller = request.state.caller = self._caller(request)
                audit.acting.set(audit.Actor(caller.name, caller.role, caller.phone_id))
            slots, most_bytes = self._limits(request.method, path)
            if (n_bytes := int(request.headers.get("content-length", 0))) > most_bytes:
                raise _too_large(most_bytes)
            if most_bytes > limits.BODY_BYTES:
                self._folder.check_room(2 * n_bytes)  # for the upload buffer and the stored copy
            with slots:
                await self._app(scope, _limited(receive, most_bytes), send_with_headers)
        except EnginearError as error:
            await refusal(error)(scope, receive, send_with_headers)
        return None

    def _limits(self, method: str, path: str) -> tuple[_Slots, int]:
        if method == "POST" and _UPLOAD.fullmatch(path):
            return self._uploads, limits.UPLOAD_BYTES
        if method == "POST" and path == _SENSOR_UPLOAD:
            return self._from_sensors, limits.SENSOR_UPLOAD_BYTES
        return self._renderings if _RENDERING.fullmatch(path) else self._others, limits.BODY_BYTES

    def _caller(self, request: Request) -> Caller:
        headers, origin = request.headers, request.headers.get("origin")
        # SameSite is not enough, because cookies treat another port of this computer as the same site.
        is_foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if is_foreign or (origin is not None and not self._is_own(origin, headers["host"])):
            raise Forbidden(Message("foreign-origin"))
        scheme, _, token = headers.get("authorization", "").partition(" ")
        path, is_change = request.scope["path"], request.method not in ("GET", "HEAD")
        is_for_sensors = path.startswith(_SENSOR_ROUTES)
        if scheme:
            if scheme.lower() != "bearer" or not (caller := self._phones.with_token(token.strip())):
                is_revoked = is_for_sensors and self._phones.was_revoked(token.strip())
                raise NotPaired(Message("sensor-revoked") if is_revoked else Message("wrong-token"))
        elif not (caller := self._phones.with_cookie(request.cookies.get(self._cookie_name, ""))):
            raise NotPaired(Message("token-needed"))
        elif origin is None and is_change:
            raise Forbidden(Message("origin-needed"))
        if (caller.role == "sensor") != is_for_sensors:
            raise Forbidden(Message("sensors-only") if is_for_sensors else Message("sensors-only-report"))
        if caller.role == "viewer" and is_change and path != _PAIRING_PATH:
            raise Forbidden(Message("viewers-only-look"))
        return caller

    def _is_own(self, origin: str, host: str) -> bool:
        return origin == self._address.url or origin.partition("://")[2] == host


def _too_large(most_bytes: int) -> TooLarge:
    return TooLarge(Message("over-size-limit", limit_mb=most_bytes // 10**6))


def _limited(receive: Receive, most_bytes: int) -> Receive:
    """Limit the body's size and pauses while it arrives, since a chunked body states no length."""
    n_bytes, is_whole = 0, False

    async def receive_within_limits() -> AsgiEvent:
        nonlocal n_bytes, is_whole
        try:
            async with asyncio.timeout(None if is_whole else limits.SILENT_CLIENT_S):
                event = await receive()
        except TimeoutError:
            raise Stalled(Message("upload-stalled")) from None
        is_whole = not event.get("more_body")
        if (n_bytes := n_bytes + len(event.get("body", b""))) > most_bytes:
            raise _too_large(most_bytes)
        return event

    return receive_within_limits
