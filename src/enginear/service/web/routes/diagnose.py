"""Diagnose or explain a single file, without storing anything."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response, UploadFile

from enginear.service.fleet.recordings import intake
from enginear.service.fleet.verdicts.evidence import quick_check
from enginear.service.fleet.verdicts.pictures import pictures
from enginear.service.store.machines import Figures
from enginear.service.web.answers import VerdictAnswer, evidence_answer
from enginear.service.web.inputs import STRICT_FORM, TheSite, name_of

router = APIRouter(tags=["diagnose"])


class Diagnosis(VerdictAnswer):
    path: str


@router.post("/diagnose", dependencies=STRICT_FORM)
def diagnose(
    site: TheSite,
    response: Response,
    file: UploadFile,
    rate: Annotated[
        float | None,
        Form(gt=0, allow_inf_nan=False, description="The sample rate in Hz, if the file stores none."),
    ] = None,
    channel: Annotated[
        str | None, Form(max_length=200, description="Its name, or its number from 1.")
    ] = None,
) -> Diagnosis:
    """Diagnose a file with the server's `--model`. The answer is that of `enginear diagnose --json`.

    A file that cannot be read gets 422, and this same object with the status `error`.
    """
    upload = intake.Upload(content=file.file, name=name_of(file))
    verdict = intake.diagnose(site, upload, rate_hz=rate, channel=channel)
    response.status_code = 422 if verdict.status == "error" else 200
    return Diagnosis(path=upload.name, **verdict.as_dict())


@router.post("/explain", dependencies=STRICT_FORM)
def explain(
    site: TheSite,
    file: UploadFile,
    engine: Annotated[bool, Form(description="It is a piston engine.")] = False,
    cylinders: Annotated[int | None, Form(description="This implies `engine`.")] = None,
    rpm: Annotated[float | None, Form(allow_inf_nan=False, description="The speed on the nameplate.")] = None,
) -> dict[str, Any]:
    """Explain a file without a model. The answer is that of `enginear explain --json`, with `pictures`."""
    upload = intake.Upload(content=file.file, name=name_of(file))
    explained = quick_check(site, upload, Figures(rpm=rpm, cylinders=cylinders, engine=engine))
    return evidence_answer(explained) | {"pictures": pictures(explained)}
