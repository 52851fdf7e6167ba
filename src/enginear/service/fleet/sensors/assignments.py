"""What each sensor needs to know of its machine."""

from enginear.sensor.protocol import Assignment, ModelId
from enginear.service.store import machines, points, recordings
from enginear.service.store.points import Point
from enginear.service.store.rows import Db


def epoch(phones: Point, point: Point) -> str:
    return f"{point.id}-{phones.baseline_at:.3f}-{point.baseline_at:.3f}"


def judging_point(phones: Point, point: Point) -> Point:
    """The point whose model a sensor uses.

    If a baseline was started for the sensor alone, that is its own.
    """
    return point if point.model_version is not None or point.baseline_at > phones.baseline_at else phones


def assignment(db: Db, point: Point) -> Assignment:
    phones, stops = points.get(db, point.machine_id), recordings.stops(db, point)
    judge, alarm_id = judging_point(phones, point), point.report.alarm_id if point.report else None
    rooms_db = [level_db for level_db, _ in stops]
    if point.room_db is not None and point.room_confirmed_at >= point.baseline_at:
        rooms_db.append(point.room_db)
    return Assignment(
        machine_id=point.machine_id,
        name=machines.get(db, point.machine_id).name,
        epoch=epoch(phones, point),
        model=None if judge.model_version is None else ModelId(judge.id, judge.model_version),
        room_db=max(rooms_db, default=None),
        last=point.report,
        false_alarm_id=alarm_id if any(one == alarm_id for _, one in stops) else None,
    )
