"""Who changed what, and when. Rows are only added: triggers refuse to change or delete one."""

import time
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from enginear.service.store.rows import Db, insert, select

Act = Literal[
    "machine-added",
    "machine-changed",
    "machine-deleted",
    "machine-restored",
    "machine-purged",
    "type-changed",
    "recording-added",
    "recording-changed",
    "recording-moved",
    "recording-deleted",
    "recording-restored",
    "recording-purged",
    "fault-renamed",
    "baseline-started",
    "baseline-undone",
    "baseline-confirmed",
    "model-imported",
    "model-restored",
    "model-retrained",
    "action-changed",
    "action-closed",
    "phone-added",
    "phone-revoked",
    "phone-let-in",
    "sensor-added",
    "sensor-token-replaced",
    "sensor-removed",
    "alert-dismissed",
    "backup-restored",
]


class Actor(NamedTuple):
    name: str | None  # None for the site's own token
    role: str
    phone_id: str | None = None


# The guard sets it for each request. Background work runs as the service itself.
acting: ContextVar[Actor] = ContextVar("acting", default=Actor(None, "service"))  # noqa: B039


@dataclass(frozen=True)
class AuditEntry:
    position: int
    at: float
    by: str | None
    role: str
    phone_id: str | None
    act: Act
    machine_id: str | None
    machine_name: str | None  # as it was then, since the log outlives the machine
    recording_id: str | None
    before: dict[str, Any]
    after: dict[str, Any]


def note(
    db: Db,
    act: Act,
    machine_id: str | None = None,
    recording_id: str | None = None,
    *,
    before: Mapping[str, object] | None = None,
    after: Mapping[str, object] | None = None,
) -> None:
    """Call it in the transaction that makes the change."""
    actor = acting.get()
    named = db.execute("SELECT name FROM machines WHERE id = ?", (machine_id,)).fetchone()
    who = {"at": time.time(), "by": actor.name, "role": actor.role, "phone_id": actor.phone_id}
    what = {"machine_id": machine_id, "machine_name": named and named["name"], "recording_id": recording_id}
    insert(db, "audit", {**who, "act": act, **what, "before": before or {}, "after": after or {}})


def note_difference(
    db: Db,
    act: Act,
    machine_id: str | None = None,
    recording_id: str | None = None,
    *,
    before: Mapping[str, object],
    after: Mapping[str, object],
) -> None:
    """Log only the values that differ, and nothing if none does."""
    if names := [name for name in after if after[name] != before[name]]:
        old, new = ({name: values[name] for name in names} for values in (before, after))
        note(db, act, machine_id, recording_id, before=old, after=new)


def entries(db: Db, *, machine_id: str | None, older_than: int | None, limit: int) -> list[AuditEntry]:
    """Newest first."""
    of_machine = "machine_id = ?2" if machine_id else "TRUE"
    query = f"SELECT * FROM audit WHERE position < ?1 AND {of_machine} ORDER BY position DESC LIMIT ?3"
    return select(db, AuditEntry, query, older_than or 2**62, machine_id, limit)


def add_missing(db: Db, other: Db) -> None:
    """Append the entries of another copy of this site's log that this one lacks."""
    known = set(map(tuple, db.execute("SELECT at, act FROM audit")))
    for row in other.execute("SELECT * FROM audit ORDER BY position"):
        if (row["at"], row["act"]) not in known:
            insert(db, "audit", dict(row) | {"position": None})
