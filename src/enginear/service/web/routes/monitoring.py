"""Routes for programs that monitor the service. They are at the usual paths, outside /api/v1."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse, Response
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest

from enginear.service.errors import DiskFull
from enginear.service.outputs.metrics import SiteMetrics
from enginear.service.store import points
from enginear.service.web.inputs import TheContext, TheSite

router = APIRouter(include_in_schema=False)


@router.get("/metrics")
def metrics(context: TheContext) -> Response:
    registry = CollectorRegistry()
    registry.register(SiteMetrics(context.site, context.outputs))
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), media_type="text/plain; version=0.0.4; charset=utf-8")


@router.api_route("/healthz", methods=["GET", "HEAD"])
def health(site: TheSite) -> Response:
    """Say whether the service can store a recording. It needs no token, so it gives no details."""
    try:
        site.folder.check_room(0)
        site.read(points.next_to_train)  # any read shows that the database answers
    except DiskFull:
        return PlainTextResponse("failing\n", 503)
    return PlainTextResponse("ok\n")
