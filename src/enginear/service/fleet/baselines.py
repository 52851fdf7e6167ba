"""After a repair a machine learns its healthy sound anew. A slip of the finger can be undone."""

import time

from enginear.messages import Message
from enginear.service.errors import Conflict
from enginear.service.fleet.changes import changing, judge_backlog
from enginear.service.fleet.models import renew_with_sensors
from enginear.service.fleet.site import Site
from enginear.service.fleet.teaching import follow_labels
from enginear.service.store import baselines, machines, models
from enginear.service.store.baselines import Baseline
from enginear.service.store.schema import Db


def start(site: Site, machine_id: str, *, note: str = "", by: str | None = None) -> None:
    with changing(site, machine_id) as db:
        now = time.time()
        for one in (machines.get(db, machine_id), *machines.parts(db, machine_id)):
            baselines.add(db, Baseline(one.id, now, by, note, one.model_version))
            machines.use_model(db, one.id, None)


def undo(site: Site, machine_id: str) -> None:
    """The model from before comes back, and is retrained if labels were given since."""
    with changing(site, machine_id) as db:
        if not (started_at := machines.get(db, machine_id).baseline_at):
            raise Conflict(Message("first-baseline"))
        _undo(db, machine_id)
        for part in machines.parts(db, machine_id):
            if part.baseline_at == started_at:
                _undo(db, part.id)
    judge_backlog(site, machine_id)
    renew_with_sensors(site, machine_id)


def _undo(db: Db, machine_id: str) -> None:
    *earlier, last = baselines.in_force(db, machine_id)
    model = models.find(db, machine_id, last.replaced_version)
    previous_at = earlier[-1].started_at if earlier else 0
    baselines.return_to(db, machine_id, model.baseline_at if model and not model.imported else previous_at)
    machines.use_model(db, machine_id, last.replaced_version)
    follow_labels(db, machine_id)
