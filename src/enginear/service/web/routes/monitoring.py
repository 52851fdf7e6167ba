"""For the programs that watch the service itself. Both routes are outside /api/v1, where those look."""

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
    """Whether it can take a recording. It is public, so it says no more."""
    try:
        site.folder.check_room(0)
        with site.database.reading() as db:
            points.next_to_train(db)  # any read shows that the database answers
    except DiskFull:
        return PlainTextResponse("failing\n", 503)
    return PlainTextResponse("ok\n")
