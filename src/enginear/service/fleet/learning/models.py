"""Install a model at a listening point: a newly trained one, an imported one or an earlier one."""

import io
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from enginear.datasets.labels import find_label
from enginear.errors import BadModel
from enginear.messages import Message
from enginear.model.model import Model, load
from enginear.model.summary import Summary
from enginear.service.errors import Conflict, Refused
from enginear.service.fleet.changes import changing, judge_backlog
from enginear.service.fleet.learning.teaching import HEALTHY_NEEDED, healthy_sounds, labels_by_id, trainable
from enginear.service.fleet.recordings.intake import Upload
from enginear.service.fleet.site import Site
from enginear.service.store import audit, baselines, faults, models, points
from enginear.service.store.models import StoredModel
from enginear.service.store.points import Point
from enginear.service.store.recordings import HEALTHY, StoredSound
from enginear.service.store.rows import Db


def wide_baseline(model: StoredModel) -> Message | None:
    """Training's warning that the healthy recordings vary so much that an OK means little."""
    return _within(model.summary.trust, "wide-baseline")


def _within(value: object, code: str) -> Message | None:
    if isinstance(value, Message):
        return value if value.code == code else _within(tuple(value.values.values()), code)
    found = (_within(item, code) for item in value) if isinstance(value, tuple) else iter(())
    return next(filter(None, found), None)


def ask_for_training(site: Site, point_id: str) -> None:
    with changing(site, machine_id := site.read(points.get, point_id).machine_id) as db:
        n_healthy = len(healthy_sounds(trainable(db, points.get(db, point_id))))
        if n_healthy < HEALTHY_NEEDED:
            raise Conflict(Message("too-few-healthy", n_needed=HEALTHY_NEEDED, n=n_healthy))
        points.ask_for_training(db, point_id)
        audit.note(db, "model-retrained", machine_id, after={"point_id": point_id})


def _renew_if_outdated(site: Site, point_id: str) -> None:
    """Retrain a model that the service trained with an earlier release. The old model is used meanwhile.

    A restored model is retrained on the same recordings, unless a person chose it over a model of this
    release.
    """
    with site.database.reading() as db:
        point = points.get(db, point_id)
        own = [model for model in models.every(db, point_id) if not model.imported]
    in_use = next((model for model in own if model.version == point.model_version), None)
    if in_use is None or point.training_ticket:
        return
    latest = next(model for model in own if model.baseline_at == in_use.baseline_at)
    try:
        if not all(site.folder.model(model).is_outdated for model in (in_use, latest)):
            return
    except BadModel:
        return
    with changing(site, point.machine_id) as db:
        now = points.get(db, point_id)
        if now.model_version == in_use.version and not now.training_ticket:
            restored = None if in_use.version == latest.version else in_use.version
            points.ask_for_training(db, point_id, renewed_version=restored)


def renew_models_of(site: Site, machine_id: str) -> None:
    """Renew outdated models. Called at a start, and when a model comes back into use."""
    for point in site.read(points.of_machine, machine_id):
        _renew_if_outdated(site, point.id)


def install_trained(
    site: Site,
    point: Point,
    draft: Path,
    trained_on: Sequence[StoredSound],
    doubts: Mapping[str, Message],
) -> None:
    """Install a trained model. Raises Conflict if the point's labels or model changed during training."""
    _install(site, point.id, draft, load(draft), [HEALTHY], trained_on, doubts, point.training_ticket)


def install_imported(site: Site, point_id: str, upload: Upload | None, *, healthy: Sequence[str]) -> None:
    """Install an uploaded model, or else the server's own."""
    if upload is None:
        if site.model is None:
            raise Conflict(Message("no-model-to-offer"))
        upload = Upload(content=io.BytesIO(site.model.to_bytes()), name=Message("servers-model"))
    with site.folder.draft(upload.content) as draft:
        model = load(draft, name=upload.name)
        asked = dict.fromkeys(find_label(label, model.labels, option="healthy_label") for label in healthy)
        if not (healthy_labels := list(asked or model.healthy_labels)):
            raise Refused(Message("which-is-healthy", name=upload.name, labels=model.labels))
        _install(site, point_id, draft, model, healthy_labels, (), {}, None)


def _install(
    site: Site,
    point_id: str,
    draft: Path,
    model: Model,
    healthy_labels: list[str],
    trained_on: Sequence[StoredSound],
    doubts: Mapping[str, Message],
    ticket: str | None,
) -> None:
    machine_id = site.read(points.get, point_id).machine_id
    with site.folder.models.keeping(draft, ".enginear") as name, changing(site, machine_id) as db:
        point = points.get(db, point_id)
        if ticket and ticket != point.training_ticket:
            raise Conflict(Message("training-overtaken"))
        stored = StoredModel(
            point_id=point_id,
            version=point.last_version + 1,
            created_at=time.time(),
            file=name,
            imported=ticket is None,
            baseline_at=point.baseline_at,
            healthy_labels=healthy_labels,
            n_days=len({sound.local_time().date() for sound in healthy_sounds(trained_on)}),
            trained_on=labels_by_id(trained_on),
            doubts=dict(doubts),
            summary=model.summary if ticket else _by_id(db, machine_id, model.summary, healthy_labels),
        )
        models.add(db, stored)
        if stored.imported:
            audit.note(
                db, "model-imported", machine_id, after={"version": stored.version, "point_id": point_id}
            )
        points.use_model(db, point_id, stored.version)
        # The machine counts as training until its recordings are judged, so that its state is final by then.
        points.change(db, point_id, last_version=stored.version, training_ticket=ticket)
        models.remove_unneeded(db, stored)
    site.remove_discarded()
    judge_backlog(site, point_id)


def _by_id(db: Db, machine_id: str, summary: Summary, healthy_labels: Sequence[str]) -> Summary:
    """Add an imported model's faults to the machine, and return its summary with their ids."""
    labels = (condition.label for condition in summary.conditions)
    ids = {one: one if one in healthy_labels else faults.id_for(db, machine_id, one) for one in labels}
    conditions = tuple(replace(one, label=ids[one.label]) for one in summary.conditions)
    confusions = (replace(c, label=ids[c.label], taken_for=ids[c.taken_for]) for c in summary.confusions)
    return replace(summary, conditions=conditions, confusions=tuple(confusions))


def restore(site: Site, point_id: str, version: int) -> None:
    """Restore a model together with its baseline. Otherwise new labels would not be used for it."""
    machine_id, stored = site.read(points.get, point_id).machine_id, site.read(models.get, point_id, version)
    try:
        site.folder.model(stored)
    except BadModel as error:
        raise Conflict(Message("version-damaged", version=version)) from error
    with changing(site, machine_id) as db:
        if version in models.withdrawn_versions(db, point_id):
            raise Conflict(Message("version-withdrawn", version=version))
        point = points.get(db, point_id)
        before, after = {"version": point.model_version}, {"version": version, "point_id": point_id}
        audit.note(db, "model-restored", point.machine_id, before=before, after=after)
        points.use_model(db, point_id, models.get(db, point_id, version).version)
        if not stored.imported:
            baselines.return_to(db, points.get(db, point_id), stored.baseline_at)
    judge_backlog(site, point_id)
