"""Lessons: the model that each machine shares with its sisters, and the faults that it may name for them."""

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from enginear.datasets.labels import label_key
from enginear.service import limits
from enginear.service.store.machines import Machine
from enginear.service.store.points import Point
from enginear.service.store.rows import Db, insert, select

_SELECT = """
    SELECT point_id, machine_id, machines.name AS machine_name, lessons.type_id, version, faults FROM lessons
    CROSS JOIN points ON points.id = point_id CROSS JOIN machines ON machines.id = machine_id
"""
_OF_TYPE = "lessons.type_id = ? AND lessons.simulated = ? AND (faults != '{}') = ?"


@dataclass(frozen=True)
class Lesson:
    point_id: str
    machine_id: str
    machine_name: str
    type_id: str
    version: int
    faults: dict[str, str | None]  # a recording id for each fault id; None for an imported model


def _where(db: Db, condition: str, *values: object, limit: int = -1) -> list[Lesson]:
    return select(db, Lesson, f"{_SELECT} WHERE {condition} ORDER BY points.rowid LIMIT {limit}", *values)


def of_machine(db: Db, machine_id: str) -> list[Lesson]:
    return _where(db, "point_id IN (SELECT id FROM points WHERE machine_id = ?)", machine_id)


def keep(db: Db, machine: Machine, offered: Sequence[Lesson]) -> None:
    db.execute(
        "DELETE FROM lessons WHERE point_id IN (SELECT id FROM points WHERE machine_id = ?)", (machine.id,)
    )
    for one in offered:
        row = {"point_id": one.point_id, "type_id": one.type_id, "version": one.version}
        insert(db, "lessons", row | {"simulated": machine.simulated, "faults": one.faults})


def with_faults(db: Db, type_id: str | None, simulated: bool) -> list[Lesson]:
    """A simulated machine and a real one are never sisters."""
    return _where(db, _OF_TYPE, type_id, simulated, True) if type_id else []


def chosen(db: Db, type_id: str | None, simulated: bool, *, for_day_one: bool) -> list[Lesson]:
    """A limited number of lessons, so that a large type is no slower.

    Each fault gets one before any gets two.
    """
    offered, n_teachers = with_faults(db, type_id, simulated), Counter[str]()
    query = "SELECT name FROM faults WHERE id IN (SELECT value FROM json_each(?))"
    names = [{label_key(n) for (n,) in db.execute(query, (json.dumps(list(one.faults)),))} for one in offered]
    found: dict[str, Lesson] = {}
    for most in (1, limits.TEACHERS_OF_A_FAULT):
        for lesson, own in zip(offered, names, strict=True):
            is_wanted = any(n_teachers[name] < most for name in own) and lesson.point_id not in found
            if is_wanted and len(found) < limits.TEACHERS:
                found[lesson.point_id] = lesson
                n_teachers.update(own)
    n_others = limits.SISTERS_ON_DAY_ONE if for_day_one else 0
    return [*found.values(), *_where(db, _OF_TYPE, type_id, simulated, False, limit=n_others)]


def consulted(db: Db, machine: Machine, *, has_model: bool) -> list[Lesson]:
    found = chosen(db, machine.type_id, machine.simulated, for_day_one=not has_model)
    return [lesson for lesson in found if lesson.machine_id != machine.id]


def stamp(machine: Machine, lessons: Sequence[Lesson], *, has_model: bool) -> str:
    """A key that is equal whenever these lessons would give the same judgement. Empty if there are none."""
    if not machine.type_id or (has_model and not lessons):
        return ""
    return f"{zlib.crc32(repr([(one.point_id, one.version, [*one.faults]) for one in lessons]).encode()):x}"


def stamp_for(db: Db, machine: Machine, point: Point) -> str:
    has_model = point.model_version is not None
    return stamp(machine, consulted(db, machine, has_model=has_model), has_model=has_model)
