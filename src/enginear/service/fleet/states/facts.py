"""The stored facts from which a machine's state is derived."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from enginear.sensor.protocol import ModelId, Report
from enginear.service.fleet.sensors.assignments import epoch, judging_point
from enginear.service.store import lessons, machines, models, points, recordings
from enginear.service.store.machines import Machine
from enginear.service.store.points import Point
from enginear.service.store.recordings import StoredRecording
from enginear.service.store.rows import Db


@dataclass(frozen=True)
class SensorFacts:
    point: Point
    report: Report | None  # its latest, unless that is from before a new baseline
    trusted: frozenset[ModelId]  # the models whose OK counts


@dataclass(frozen=True)
class Facts:
    machine: Machine
    phones: Point
    recordings: Sequence[StoredRecording]  # of all points. The newest of each kind are enough
    sensors: Sequence[SensorFacts] = ()
    serving_since: float = 0  # no sensor could report before that
    lessons: str = ""  # identifies the sisters' models that the phones' point uses

    @classmethod
    def read(cls, db: Db, machine_id: str, *, serving_since: float = 0) -> Self:
        machine = machines.get(db, machine_id)
        phones, *others = points.of_machine(db, machine_id)
        sensors = [_sensor_facts(db, phones, point) for point in others]
        newest = recordings.newest_of_each_kind(db, machine_id)
        return cls(machine, phones, newest, sensors, serving_since, lessons.stamp_for(db, machine, phones))


def _sensor_facts(db: Db, phones: Point, point: Point) -> SensorFacts:
    """Earlier model versions are trusted too, or the machine would briefly lose its OK at each retraining."""
    judge, report = judging_point(phones, point), point.report
    versions = models.versions(db, judge.id) - models.withdrawn_versions(db, judge.id)
    trusted = frozenset(ModelId(judge.id, one) for one in versions if judge.model_version is not None)
    return SensorFacts(point, report if report and report.epoch == epoch(phones, point) else None, trusted)
