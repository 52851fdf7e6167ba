"""Start a new baseline after a repair, or undo one that was started by mistake."""

import time

from enginear.messages import Message
from enginear.service.errors import Conflict
from enginear.service.fleet.changes import changing, judge_backlog
from enginear.service.fleet.learning.models import renew_models_of
from enginear.service.fleet.learning.teaching import follow_labels
from enginear.service.fleet.recordings.dating import in_milliseconds
from enginear.service.fleet.site import Site
from enginear.service.store import audit, baselines, models, points
from enginear.service.store.baselines import Baseline
from enginear.service.store.points import Point
from enginear.service.store.rows import Db


def start(site: Site, point_id: str, *, note: str = "", by: str | None = None) -> None:
    with changing(site, machine_id := site.read(points.get, point_id).machine_id) as db:
        now = time.time()
        audit.note(db, "baseline-started", machine_id, after={"note": note, "point_id": point_id})
        for point in _concerned(db, point_id):
            baselines.add(db, Baseline(point.id, now, by, note, point.model_version))
            points.use_model(db, point.id, None)


def undo(site: Site, point_id: str, *, seen_at: float | None = None) -> None:
    """Undo the latest baseline. The previous model comes back, and is retrained if labels were given since.

    `seen_at` is the start of the baseline that the person means.
    """
    with changing(site, machine_id := site.read(points.get, point_id).machine_id) as db:
        started_at = points.get(db, point_id).baseline_at
        if seen_at is not None and seen_at != in_milliseconds(started_at):
            raise Conflict(Message("baseline-changed"))
        if not started_at:
            raise Conflict(Message("first-baseline"))
        audit.note(db, "baseline-undone", machine_id, after={"point_id": point_id})
        for point in _concerned(db, point_id):
            if point.baseline_at == started_at:
                _undo(db, point)
    judge_backlog(site, point_id)
    renew_models_of(site, machine_id)


def _concerned(db: Db, point_id: str) -> list[Point]:
    """The points that get a new baseline: all for a machine, or only the one for a sensor's point."""
    point = points.get(db, point_id)
    return [point] if point.sensor_id else points.of_machine(db, point.machine_id)


def _undo(db: Db, point: Point) -> None:
    *earlier, last = baselines.in_force(db, point.id)
    model = models.find(db, point.id, last.replaced_version)
    previous_at = earlier[-1].started_at if earlier else 0
    baselines.return_to(db, point, model.baseline_at if model and not model.imported else previous_at)
    baselines.mark_undone(db, last)
    points.use_model(db, point.id, last.replaced_version)
    follow_labels(db, point.id)
