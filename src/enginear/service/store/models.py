"""The models that each listening point has had."""

import json
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass

from enginear.messages import Message
from enginear.model.summary import Summary
from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.store import faults, recordings
from enginear.service.store.points import Point
from enginear.service.store.recordings import HEALTHY
from enginear.service.store.rows import Db, from_row, insert

DOUBTS = "sounds-like-another", "unlike-its-label", "duplicate-with-two-labels"  # the codes of those warnings


@dataclass(frozen=True, kw_only=True)
class StoredModel:
    point_id: str
    version: int
    created_at: float
    file: str
    imported: bool  # trained elsewhere, so labels given here do not retrain it
    baseline_at: float  # when the baseline that it was trained on was started
    healthy_labels: list[str]  # a match to any other label is an alarm
    n_days: int  # the number of days on which its healthy recordings were made
    trained_on: dict[str, str]  # for each recording's id, "healthy" or a fault's id
    doubts: dict[str, Message]  # by id, the warnings that a recording looks mislabelled
    summary: Summary

    @property
    def labels(self) -> tuple[str, ...]:
        """The current labels, in the file's order. The file itself has fault ids, or older names."""
        return tuple(condition.label for condition in self.summary.conditions)


def is_withdrawn(trained_on: dict[str, str], vouched_for: Collection[str]) -> bool:
    """Whether a model was trained on a healthy label that has since been removed."""
    return any(label == HEALTHY and one not in vouched_for for one, label in trained_on.items())


def versions(db: Db, point_id: str) -> set[int]:
    return {one for (one,) in db.execute("SELECT version FROM models WHERE point_id = ?", (point_id,))}


def withdrawn_versions(db: Db, point_id: str) -> set[int]:
    healthy = recordings.vouched_for(db, point_id)
    rows = db.execute("SELECT version, trained_on FROM models WHERE point_id = ?", (point_id,))
    return {version for version, trained_on in rows if is_withdrawn(json.loads(trained_on), healthy)}


def fault_ids(db: Db, point_id: str) -> list[tuple[bool, set[str]]]:
    """For each model, whether it was imported, and the faults that it knows."""
    query = "SELECT imported, json_extract(summary, '$.conditions') FROM models WHERE point_id = ?"
    return [
        (imported, set(filter(faults.is_id, (one["label"] for one in json.loads(conditions)))))
        for imported, conditions in db.execute(query, (point_id,))
    ]


def _named(db: Db, row: sqlite3.Row) -> StoredModel:
    return from_row(StoredModel, faults.with_names(db, row, "summary", "doubts"))


def add(db: Db, model: StoredModel) -> None:
    """Store a model, whose faults must be named by id."""
    insert(db, "models", vars(model))


def remove_unneeded(db: Db, newest: StoredModel) -> None:
    """Remove versions past the limit, unless a recording's evidence or an undo of a baseline needs them."""
    query = """
        DELETE FROM models WHERE point_id = :id AND version <= :version AND version NOT IN (
            SELECT coalesce(first_version, 0) FROM recordings WHERE point_id = :id
            UNION SELECT coalesce(version, 0) FROM recordings WHERE point_id = :id
            UNION SELECT coalesce(replaced_version, 0) FROM baselines WHERE point_id = :id
        )
    """
    db.execute(query, {"id": newest.point_id, "version": newest.version - limits.MODEL_VERSIONS})


def find(db: Db, point_id: str, version: int | None, *, by_id: bool = False) -> StoredModel | None:
    """Find a version. With `by_id`, its faults are named by id, as a stored verdict needs."""
    query = "SELECT * FROM models WHERE point_id = ? AND version = ?"
    if (row := db.execute(query, (point_id, version)).fetchone()) is None:
        return None
    return from_row(StoredModel, row) if by_id else _named(db, row)


def get(db: Db, point_id: str, version: int) -> StoredModel:
    if model := find(db, point_id, version):
        return model
    raise NotFound(Message("no-such-version", version=version, n_kept=limits.MODEL_VERSIONS))


def in_use(db: Db, point: Point, *, by_id: bool = False) -> StoredModel | None:
    return find(db, point.id, point.model_version, by_id=by_id)


def every(db: Db, point_id: str) -> list[StoredModel]:
    query = "SELECT * FROM models WHERE point_id = ? ORDER BY version DESC"
    return [_named(db, row) for row in db.execute(query, (point_id,))]
