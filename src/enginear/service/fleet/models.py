"""Put a model to use on a machine: a newly trained one, one from elsewhere, or an earlier one."""

import io
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from enginear.datasets.labels import find_label
from enginear.errors import BadModel
from enginear.messages import Message
from enginear.model.model import Model, load
from enginear.service.errors import Conflict, Refused
from enginear.service.fleet.changes import changing, judge_backlog
from enginear.service.fleet.intake import Upload
from enginear.service.fleet.site import Site
from enginear.service.fleet.teaching import HEALTHY_NEEDED, healthy_sounds, labels_by_id, trainable
from enginear.service.store import baselines, machines, models
from enginear.service.store.machines import Machine
from enginear.service.store.models import StoredModel
from enginear.service.store.recordings import HEALTHY, StoredSound

_DAYS_NEEDED = 3


def days_missing(model: StoredModel) -> int:
    """A model is provisional until its healthy recordings span enough days."""
    return 0 if model.imported else max(_DAYS_NEEDED - model.n_days, 0)


def wide_baseline(model: StoredModel) -> Message | None:
    """Training's warning that the healthy recordings vary so much that an OK means little."""
    return _within(model.summary.trust, "wide-baseline")


def _within(value: object, code: str) -> Message | None:
    if isinstance(value, Message):
        return value if value.code == code else _within(tuple(value.values.values()), code)
    found = (_within(item, code) for item in value) if isinstance(value, tuple) else iter(())
    return next(filter(None, found), None)


def ask_for_training(site: Site, machine_id: str) -> None:
    with changing(site, machine_id) as db:
        n_healthy = len(healthy_sounds(trainable(db, machines.get(db, machine_id))))
        if n_healthy < HEALTHY_NEEDED:
            raise Conflict(Message("too-few-healthy", n_needed=HEALTHY_NEEDED, n=n_healthy))
        machines.ask_for_training(db, machine_id)


def renew_if_outdated(site: Site, machine_id: str) -> None:
    """Train again what the service trained with an earlier release. The old model judges meanwhile.

    One that a person restored learns the same recordings again. It is left alone if they preferred it to a
    model of this release.
    """
    with site.database.transaction() as db:
        machine = machines.get(db, machine_id)
        own = [model for model in models.every(db, machine_id) if not model.imported]
    in_use = next((model for model in own if model.version == machine.model_version), None)
    if in_use is None or machine.training_ticket:
        return
    latest = next(model for model in own if model.baseline_at == in_use.baseline_at)
    try:
        if not all(site.folder.model(model).is_outdated for model in (in_use, latest)):
            return
    except BadModel:
        return
    with changing(site, machine_id) as db:
        now = machines.get(db, machine_id)
        if now.model_version == in_use.version and not now.training_ticket:
            restored = None if in_use.version == latest.version else in_use.version
            machines.ask_for_training(db, machine_id, renewed_version=restored)


def renew_with_sensors(site: Site, machine_id: str) -> None:
    """For models that come back into use, and so were passed over when the server started."""
    with site.database.transaction() as db:
        parts = machines.parts(db, machine_id)
    for one in (machine_id, *(part.id for part in parts)):
        renew_if_outdated(site, one)


def install_trained(
    site: Site,
    machine: Machine,
    draft: Path,
    trained_on: Sequence[StoredSound],
    doubts: Mapping[str, Message],
) -> None:
    """`machine` is as training found it. Raises Conflict where its labels or model have changed since."""
    _install(site, machine.id, draft, load(draft), [HEALTHY], trained_on, doubts, machine.training_ticket)


def install_imported(site: Site, machine_id: str, upload: Upload | None, *, healthy: Sequence[str]) -> None:
    """The uploaded model, or else the server's own."""
    if upload is None:
        if site.model is None:
            raise Conflict(Message("no-model-to-offer"))
        upload = Upload(content=io.BytesIO(site.model.to_bytes()), name=Message("servers-model"))
    with site.folder.draft(upload.content) as draft:
        model = load(draft, name=upload.name)
        asked = dict.fromkeys(find_label(label, model.labels, option="healthy_label") for label in healthy)
        if not (healthy_labels := list(asked or model.healthy_labels)):
            raise Refused(Message("which-is-healthy", name=upload.name, labels=model.labels))
        _install(site, machine_id, draft, model, healthy_labels, (), {}, None)


def _install(
    site: Site,
    machine_id: str,
    draft: Path,
    model: Model,
    healthy_labels: list[str],
    trained_on: Sequence[StoredSound],
    doubts: Mapping[str, Message],
    ticket: str | None,
) -> None:
    with site.folder.models.keeping(draft, ".enginear") as name, changing(site, machine_id) as db:
        machine = machines.get(db, machine_id)
        if ticket and ticket != machine.training_ticket:
            raise Conflict(Message("training-overtaken"))
        stored = StoredModel(
            machine_id=machine_id,
            version=machine.last_version + 1,
            created_at=time.time(),
            file=name,
            imported=ticket is None,
            baseline_at=machine.baseline_at,
            healthy_labels=healthy_labels,
            n_days=len({sound.local_time().date() for sound in healthy_sounds(trained_on)}),
            trained_on=labels_by_id(trained_on),
            doubts=dict(doubts),
            summary=model.summary,
        )
        models.add(db, stored)
        machines.use_model(db, machine_id, stored.version)
        # The machine counts as training until its recordings are judged, so that its state is final by then.
        machines.change(db, machine_id, last_version=stored.version, training_ticket=ticket)
        dropped = models.remove_unneeded(db, stored)
    site.folder.models.remove(*dropped)
    judge_backlog(site, machine_id)


def restore(site: Site, machine_id: str, version: int) -> None:
    """With the baseline that it was trained on, or new labels would teach it nothing."""
    with site.database.transaction() as db:
        stored = models.get(db, machines.get(db, machine_id).id, version)
    try:
        site.folder.model(stored)
    except BadModel as error:
        raise Conflict(Message("version-damaged", version=version)) from error
    with changing(site, machine_id) as db:
        if version in models.withdrawn_versions(db, machine_id):
            raise Conflict(Message("version-withdrawn", version=version))
        machines.use_model(db, machine_id, models.get(db, machine_id, version).version)
        if not stored.imported:
            baselines.return_to(db, machine_id, stored.baseline_at)
    judge_backlog(site, machine_id)
