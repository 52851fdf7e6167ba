"""Take in what a sensor sends. A report that comes twice, or late, changes no state."""

import math
import time
from dataclasses import dataclass, replace
from typing import BinaryIO

from enginear.errors import BadModel
from enginear.messages import Message
from enginear.sensor.protocol import SILENT_AFTER_S, Assignment, ModelId, Report
from enginear.service.errors import Conflict, NotFound
from enginear.service.fleet.changes import settle
from enginear.service.fleet.recordings.dating import Dated, Times, checked
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.fleet.sensors.assignments import assignment
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_machines import DAY_S, is_behind
from enginear.service.store import models, points
from enginear.service.store.points import Heard, HeardStretch, Point

_FOLLOWED = "report", "heard_at", "reported_at", "state_since", "alarm_since", "alarm_change", "healthy_since"


@dataclass(frozen=True)
class Arrival:
    report: Report
    sent_at: float  # by the sensor's clock
    arrived_at: float

    def is_newest(self, point: Point) -> bool:
        return point.report is None or self.report.sequence > point.report.sequence

    def date(self, point: Point) -> Dated:
        """Date a report by its age, because a small computer's clock cannot be trusted.

        If that puts it before the previous report, the sensor's clock was set meanwhile.
        """
        at = self.arrived_at - (self.sent_at - self.report.at)
        not_before = point.reported_at if self.is_newest(point) else point.added_at
        return checked((at, "sender"), arrived_at=self.arrived_at, not_before=not_before)


def assignments(site: Site, sensor_id: str) -> list[Assignment]:
    with site.database.reading() as db:
        return [assignment(db, point) for point in points.of_sensor(db, sensor_id)]


def model_bytes(site: Site, sensor_id: str, machine_id: str, wanted: ModelId) -> bytes:
    with site.database.reading() as db:
        if wanted.owner_id not in (machine_id, points.of_sensor_at(db, sensor_id, machine_id).id):
            raise NotFound(Message("not-this-sensors"))
        stored = models.get(db, wanted.owner_id, wanted.version)
    try:
        return site.folder.model_bytes(stored)
    except BadModel as error:
        raise Conflict(Message("version-damaged", version=wanted.version)) from error


def take_recording(site: Site, sensor_id: str, arrival: Arrival, content: BinaryIO) -> None:
    """Store a sensor's recording.

    It joins the phones' point only if that model recognises this microphone.
    """
    report = arrival.report
    point = site.read(points.of_sensor_at, sensor_id, report.machine_id)
    is_shared = report.model is not None and report.model.owner_id == point.machine_id
    at, source = arrival.date(point)
    upload = Upload(
        content=content,
        name=f"{report.purpose}.flac",
        id=f"{point.id}-{report.sequence}",
        times=Times(time.time(), **{"modified_at" if source == "unknown" else "recorded_at": at}),
        by=point.sensor_name,
        sensor_id=sensor_id,
        point_id=None if is_shared else point.id,
        purpose=report.purpose,
        alarm_id=report.alarm_id,
        has_talk=report.purpose == "alarm" if report.has_talk is None else report.has_talk,
    )
    accept(site, point.machine_id, upload)


def take_report(site: Site, sensor_id: str, arrival: Arrival) -> Assignment:
    """Store a report. It avoids `changing`, because a thousand sensors each report no change every 30 s."""
    report = arrival.report
    with site.database.transaction() as db:
        point = points.of_sensor_at(db, sensor_id, report.machine_id)
        at, source = arrival.date(point)
        if source != "unknown" or report.state in ("alarm", "check"):
            points.note_stretch(
                db, point.id, HeardStretch(at, _heard(report), report.level_db, report.change)
            )
        if arrival.is_newest(point):
            before, point = point, _after(point, report, (at, source))
            points.change(db, point.id, **{name: getattr(point, name) for name in _FOLLOWED})
            was_silent = point.heard_at - before.heard_at > SILENT_AFTER_S
            if _gist(point) != _gist(before) or was_silent or report.hearing == "deaf":
                settle(site, db, point.machine_id, may_wait=False)
        return assignment(db, point)


def _after(point: Point, report: Report, dated: Dated) -> Point:
    """If a report's time is unknown, trouble counts from its arrival, and an OK waits for the next report."""
    (at, source), last, now = dated, point.report, time.time()
    is_sure = source != "unknown"
    is_same = last is not None and last.state == report.state and last.alarm_id in (None, report.alarm_id)
    if not point.state_since:
        since = 0 if report.hearing == "starting" else at
    else:
        since = point.state_since if is_same else at
    alarm_since = since if report.state == "alarm" else point.alarm_since
    changes = filter(None, (report.change, point.alarm_change if is_same else None))
    is_healthy_again = report.state == "ok" and is_sure and point.healthy_since <= alarm_since
    return replace(
        point,
        report=report,
        heard_at=now,
        reported_at=at if is_sure else min(point.reported_at, now - SILENT_AFTER_S - 1),
        state_since=since,
        alarm_since=alarm_since,
        alarm_change=max(changes, default=None) if report.state == "alarm" else None,
        healthy_since=at if is_healthy_again else point.healthy_since,
    )


def _gist(point: Point) -> object:
    """The parts of a sensor's report that affect a machine's state. Most levels and times do not."""
    if (report := point.report) is None:
        return None
    told = report.epoch, report.model, report.hearing, report.trouble, report.state, report.label
    times = point.state_since, point.healthy_since, is_behind(point), math.ceil(report.stopped_s / DAY_S)
    return told, times, report.in_bursts, report.alarm_id, point.alarm_change


def _heard(report: Report) -> Heard:
    if report.state in ("alarm", "check"):
        return report.state
    if report.hearing in ("deaf", "stopped"):
        return report.hearing
    return report.state or "learning"
