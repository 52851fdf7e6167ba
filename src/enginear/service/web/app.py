"""The web application: the API, the phone app's files, and the error handlers."""

import hashlib
import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.routing import Route

from enginear.errors import EnginearError
from enginear.messages import Message
from enginear.service.errors import DiskFull, NotFound, Refused
from enginear.service.web import languages
from enginear.service.web.answers import Problem
from enginear.service.web.bad_fields import describe_bad_fields
from enginear.service.web.guard import OPENAPI_PATH, Guard, refusal
from enginear.service.web.inputs import Context
from enginear.service.web.routes import (
    actions,
    audit,
    diagnose,
    evidence,
    history,
    lists,
    live,
    machines,
    models,
    monitoring,
    outputs,
    pairing,
    recordings,
    reports,
    sensors,
    site,
    types,
)

_STATIC = Path(__file__).parent.with_name("static")
_IN_MEMORY_BYTES = 4_000_000  # enough for a recording from the app, so that it is written to disk only once


def api_router() -> APIRouter:
    api = APIRouter(
        prefix="/api/v1",
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for OpenAPI; the guard does the checking
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    rounds = diagnose, lists, machines, history, recordings, evidence, models, live
    for part in (*rounds, actions, types, audit, sensors, reports, site, outputs, pairing):
        api.include_router(part.router)
    return api


def create_app(context: Context) -> FastAPI:
    app = FastAPI(
        title="enginear",
        summary="Diagnose motor and engine faults from their sound.",
        version=version("enginear"),
        openapi_url=OPENAPI_PATH,
        docs_url=None,  # FastAPI's two viewers load their scripts from other sites
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    MultiPartParser.spool_max_size = _IN_MEMORY_BYTES
    app.state.context = context
    app.add_middleware(
        Guard,
        phones=context.phones,
        cookie_name=context.access.cookie_name,
        address=context.address,
        folder=context.site.folder,
    )
    app.exception_handler(EnginearError)(_tell)
    app.exception_handler(RequestValidationError)(_tell_invalid)
    app.exception_handler(400)(_tell_unparsed)
    for status in (404, 405):  # the static files match every path, so these two cannot be told apart
        app.exception_handler(status)(_tell_unrouted)

    app.include_router(api_router())
    app.include_router(monitoring.router)
    app.routes.append(
        Route(languages.SCRIPT_PATH, languages.catalogues, middleware=[Middleware(GZipMiddleware)])
    )

    @app.get("/certificate.crt", include_in_schema=False)
    def authority() -> Response:
        if not (context.tls and context.tls.current.authority_der):
            raise NotFound(Message("no-own-certificate"))
        return Response(context.tls.current.authority_der, media_type="application/x-x509-ca-cert")

    @app.get("/shell.json", include_in_schema=False)
    def shell(response: Response) -> list[str]:
        """List the files that the service worker caches. The ETag changes whenever one of them does."""
        paths = sorted(_STATIC.rglob("*.*"))
        content = b"".join([languages.script()[0], *(path.read_bytes() for path in paths)])
        response.headers["ETag"] = f'"{hashlib.sha256(content).hexdigest()[:32]}"'
        files = (f"/{path.relative_to(_STATIC).as_posix()}" for path in paths)
        return ["/", languages.SCRIPT_PATH, *files]

    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, and browsers then run nothing
    app.mount("/", GZipMiddleware(StaticFiles(directory=_STATIC, html=True), compresslevel=5))
    return app


def _tell(_: Request, error: EnginearError) -> Response:
    return refusal(error)


def _tell_invalid(_: Request, error: RequestValidationError) -> Response:
    return refusal(Refused(describe_bad_fields(error.errors())))


def _tell_unrouted(request: Request, _: Exception) -> Response:
    return refusal(NotFound(Message("no-such-route", method=request.method, listing=OPENAPI_PATH)))


def _tell_unparsed(_: Request, error: Exception) -> Response:
    """FastAPI answers 400 to any error while it reads a body, even a size limit or a full disk."""
    if isinstance(cause := error.__cause__, EnginearError):
        return refusal(cause)
    return refusal(DiskFull() if isinstance(cause, OSError) else Refused(Message("body-malformed")))
