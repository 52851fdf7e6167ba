"""A machine's models."""

from typing import Annotated

from fastapi import APIRouter, Form, Path, Response, UploadFile

from enginear.errors import BadModel
from enginear.messages import Message
from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.fleet.learning.models import ask_for_training, install_imported, restore
from enginear.service.fleet.recordings.intake import Upload
from enginear.service.fleet.verdicts.sisters import Sisters
from enginear.service.store import machines, models, points
from enginear.service.web.answers import MachineAnswer, ModelVersion, attachment, model_answer, point_name
from enginear.service.web.inputs import ADMIN, STRICT_FORM, TheSite, name_of
from enginear.service.web.routes.machines import get_machine

router = APIRouter(prefix="/machines/{machine_id}", tags=["models"])
Number = Annotated[int, Path(ge=1, le=10**9)]


@router.get("/models")
def list_models(site: TheSite, machine_id: str) -> list[ModelVersion]:
    """List the latest model versions, newest first."""
    with site.database.reading() as db:
        point, withdrawn = points.get(db, machine_id), models.withdrawn_versions(db, machine_id)
        latest = models.every(db, machine_id)[: limits.MODEL_VERSIONS]
    return [
        model_answer(model, baseline_at=point.baseline_at, is_withdrawn=model.version in withdrawn)
        for model in latest
    ]


@router.post("/models", status_code=201, dependencies=[*ADMIN, *STRICT_FORM])
def import_model(
    site: TheSite,
    machine_id: str,
    file: UploadFile | None = None,
    healthy_label: Annotated[
        list[str] | None,
        Form(description="A condition that means healthy, if the model does not know. May be repeated."),
    ] = None,
) -> MachineAnswer:
    """Use a model file that `enginear train` made. Without a file, the server's `--model` is used."""
    upload = Upload(content=file.file, name=name_of(file)) if file else None
    install_imported(site, machine_id, upload, healthy=healthy_label or ())
    return get_machine(site, machine_id)


@router.get("/models/{version}", response_class=Response)
def download_model(site: TheSite, machine_id: str, version: Number) -> Response:
    """Download a model file for `enginear diagnose`. It also knows the faults of the machine's sisters."""
    with site.database.reading() as db:
        point, stored = points.get(db, machine_id), models.get(db, machine_id, version)
        machine = machines.get(db, point.machine_id)
        sisters = Sisters.read(db, machine, has_model=True, by_id=False)
    name = point_name(machine.name, point.sensor_name)
    try:
        model = sisters.added_to(own := site.folder.model(stored), site.folder)
        content = site.folder.model_bytes(stored) if model is own else model.to_bytes()
    except BadModel as error:
        raise NotFound(Message("version-missing", version=version)) from error
    headers = attachment(name, f" v{version}.enginear")
    return Response(content, headers=headers, media_type="application/octet-stream")


@router.post("/models/{version}/restore")
def restore_model(site: TheSite, machine_id: str, version: Number) -> MachineAnswer:
    """Use an earlier version and its baseline, until a label changes."""
    restore(site, machine_id, version)
    return get_machine(site, machine_id)


@router.post("/retrain", status_code=202)
def retrain(site: TheSite, machine_id: str) -> MachineAnswer:
    """Train on the labelled recordings in the background. The new model also replaces an imported one."""
    ask_for_training(site, machine_id)
    return get_machine(site, machine_id)
