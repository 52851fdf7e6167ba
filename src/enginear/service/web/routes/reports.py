"""The routes that a sensor calls. The guard admits only sensors' tokens here, and those nowhere else."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import Field, ValidationError, field_validator

from enginear.messages import Message
from enginear.sensor.protocol import Assignment, ModelId, Report
from enginear.service import limits
from enginear.service.errors import Refused
from enginear.service.fleet.sensors import reports
from enginear.service.web.bad_fields import describe_bad_fields
from enginear.service.web.inputs import STRICT_FORM, Input, TheCaller, TheContext, TheSite
from enginear.text import printable

router = APIRouter(prefix="/sensor", tags=["from a sensor"])
_MOST_CHARS = 4 * limits.NAME_CHARS


class Sent(Input):
    report: Report
    sent_at: float = Field(description="The sensor's clock at sending, in seconds since 1970.")

    @field_validator("report")
    @classmethod
    def _check(cls, report: Report) -> Report:
        texts = report.machine_id, report.epoch, report.source, report.label or ""
        if any(printable(text) != text for text in texts):
            raise ValueError(Message("control-character"))
        if max(map(len, texts)) > _MOST_CHARS or not all(
            0 <= n < 2**53 for n in (report.sequence, report.alarm_id or 0)
        ):
            raise ValueError(Message("has-wrong-form"))
        return report

    def arrival(self, request: Request) -> reports.Arrival:
        return reports.Arrival(self.report, self.sent_at, request.state.arrived_at)


@router.get("/machines")
def list_assignments(site: TheSite, caller: TheCaller) -> list[Assignment]:
    """List the machines that this sensor listens to, each with the model to use."""
    return reports.assignments(site, str(caller.phone_id))


@router.get("/machines/{machine_id}/model", response_class=Response)
def fetch_model(
    site: TheSite,
    caller: TheCaller,
    machine_id: str,
    owner_id: str,
    version: Annotated[int, Query(ge=1, le=10**9)],
) -> Response:
    """Download the model that an assignment names."""
    content = reports.model_bytes(site, str(caller.phone_id), machine_id, ModelId(owner_id, version))
    return Response(content, media_type="application/octet-stream")


@router.post("/reports")
def add_report(context: TheContext, caller: TheCaller, request: Request, sent: Sent) -> Assignment:
    """Send a report. The answer comes once it is on the disk. It is safe to repeat a report."""
    site, sensor_id, arrival = context.site, str(caller.phone_id), sent.arrival(request)
    with context.warnings.saving(site, sensor_id, sent.report, at=arrival.arrived_at):
        return reports.take_report(site, sensor_id, arrival)


@router.post("/recordings", dependencies=STRICT_FORM)
def add_report_with_sound(
    site: TheSite,
    caller: TheCaller,
    request: Request,
    file: UploadFile,
    sent: Annotated[str, Form(max_length=8000, description="The JSON that /sensor/reports takes.")],
) -> Assignment:
    """Send a report together with a recording."""
    try:
        parsed = Sent.model_validate_json(sent)
    except ValidationError as error:
        raise Refused(describe_bad_fields(error.errors())) from error
    reports.take_recording(site, str(caller.phone_id), parsed.arrival(request), file.file)
    return add_report(request.app.state.context, caller, request, parsed)
