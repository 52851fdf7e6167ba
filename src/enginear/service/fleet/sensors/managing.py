"""What people do with sensors: add and remove them, see how they are, and confirm what they gathered."""

import secrets
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from enginear.messages import Message
from enginear.sensor.protocol import QUIET_DB
from enginear.service.errors import Conflict, NotFound
from enginear.service.fleet.changes import changing, refresh
from enginear.service.fleet.learning.teaching import HEALTHY_NEEDED, follow_labels, healthy_sounds, trainable
from enginear.service.fleet.recordings import stops
from enginear.service.fleet.sensors.assignments import assignment
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import MachineState, deafness, sensor_state
from enginear.service.fleet.verdicts.judging import without_model
from enginear.service.store import audit, points, recordings, tokens
from enginear.service.store.machines import Machine
from enginear.service.store.points import HeardStretch, Point
from enginear.service.store.recordings import HEALTHY, Signature, StoredRecording
from enginear.service.store.rows import Db
from enginear.service.store.tokens import Token

MOST_GATHERED = 50  # as many as training takes of one condition
_AWAITED = MachineState("unchecked", Message("sensor-awaited"), None, Message("next-start-sensor"))


@dataclass(frozen=True)
class PointOverview:
    point: Point
    machine: Machine
    current: MachineState  # the state by this sensor alone
    deaf: MachineState | None  # set if it gets no sound, even while `current` is an alarm
    uses_own_baseline: bool
    knows_stop: bool
    hours: list[HeardStretch]


def add(site: Site, token: Token, machine_ids: Sequence[str]) -> None:
    with changing(site, *machine_ids) as db:
        tokens.add(db, token)
        now = token.created_at
        audit.note(db, "sensor-added", after={"name": token.holder, "machine_ids": machine_ids})
        for machine_id in machine_ids:
            point = Point(
                id=secrets.token_hex(6), machine_id=machine_id, sensor_id=token.id, sensor_name=token.holder
            )
            points.add(db, replace(point, added_at=now, heard_at=now, reported_at=now))


def remove(site: Site, sensor_id: str) -> None:
    with site.database.transaction() as db:
        audit.note(db, "sensor-removed", before={"name": tokens.sensor(db, sensor_id).holder})
        tokens.remove(db, sensor_id)
        machine_ids = [point.machine_id for point in points.of_sensor(db, sensor_id)]
        points.remove_sensor(db, sensor_id)
    for machine_id in machine_ids:
        with suppress(NotFound):  # a deleted one
            refresh(site, machine_id)


def overviews(site: Site, sensor_id: str) -> list[PointOverview]:
    with site.database.reading() as db:
        return [_overview(site, db, point) for point in points.of_sensor(db, sensor_id)]


def _overview(site: Site, db: Db, point: Point) -> PointOverview:
    facts, now = Facts.read(db, point.machine_id, serving_since=site.started_at), time.time()
    (sensor,) = (one for one in facts.sensors if one.point.id == point.id)
    current = sensor_state(facts, sensor, now=now)
    if current is None and point.report:
        current = replace(_AWAITED, by_sensor=Message("next-run-it"))
    assigned = assignment(db, point)
    return PointOverview(
        point,
        facts.machine,
        current or _AWAITED,
        deafness(facts, sensor, now=now),
        uses_own_baseline=assigned.model is not None and assigned.model.owner_id == point.id,
        knows_stop=assigned.room_db is not None,
        hours=points.last_hours(db, point.id, now=now),
    )


def gathered(site: Site, sensor_id: str, machine_id: str) -> list[tuple[StoredRecording, bool]]:
    """Newest first, each with whether the machine seems to have stood still."""
    with site.database.reading() as db:
        offered = recordings.gathered(db, points.of_sensor_at(db, sensor_id, machine_id), limit=MOST_GATHERED)
    loudest_db = max(map(_level_db, offered), default=0)
    return [(one, _level_db(one) <= loudest_db - QUIET_DB) for one in offered]


def _level_db(recording: StoredRecording) -> float:
    return recording.first.verdict.level_db or 0.0


def confirm(
    site: Site,
    sensor_id: str,
    machine_id: str,
    *,
    healthy: Collection[str],
    stopped: Collection[str],
    quiet_db: float | None,
    by: str | None,
) -> None:
    """Confirm only the recordings that the person was shown. More may have arrived since."""
    with changing(site, machine_id) as db:
        point = points.of_sensor_at(db, sensor_id, machine_id)
        offered = {one.id: one for one in recordings.gathered(db, point)}
        if {*healthy, *stopped} - offered.keys() or set(healthy) & set(stopped):
            raise Conflict(Message("not-gathered"))
        for one in map(offered.__getitem__, healthy):
            _answer(db, one, point, by, label=HEALTHY)
        # Use the quietest, or a fault at a low speed would be mistaken for a stop.
        running_db = min((_level_db(offered[one]) for one in healthy), default=None)
        if quiet_db is not None:
            stops.check_quiet_enough(quiet_db, running_db=running_db)
            points.change(db, point.id, room_db=quiet_db, room_confirmed_at=time.time())
        for one in map(offered.__getitem__, stopped):
            stops.check_quiet_enough(_level_db(one), running_db=running_db)
            _answer(db, one, point, by, room_db=_level_db(one))
        if (n_healthy := len(healthy_sounds(trainable(db, point)))) < HEALTHY_NEEDED:
            raise Conflict(Message("too-few-healthy", n_needed=HEALTHY_NEEDED, n=n_healthy))
        follow_labels(db, point.id)
        said = {"healthy": list(healthy), "stopped": list(stopped), "quiet_db": quiet_db}
        audit.note(db, "baseline-confirmed", machine_id, after={"sensor": point.sensor_name, **said})


def _answer(db: Db, recording: StoredRecording, point: Point, by: str | None, **said: object) -> None:
    """Label a gathered recording.

    If the phones' model judged it, move it to the sensor and drop that verdict.
    """
    if recording.point_id != point.id:
        said |= {"point_id": point.id, "first": without_model(recording.first), "again": None}
    signatures = {**recording.signatures, "label": Signature(by, time.time())}
    recordings.change(db, recording.id, signatures=signatures, **said)
