"""The audit log. No route changes it."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.store import audit
from enginear.service.web.inputs import TheSite

router = APIRouter(tags=["audit"])


class Logged(BaseModel):
    position: int = Field(description="It rises by one with each entry.")
    at: str
    by: str | None = Field(description="Null for the site's own token, and for the service itself.")
    role: str = Field(description="The caller's, or `service` for what comes with time.")
    phone_id: str | None
    act: audit.Act
    machine_id: str | None
    machine_name: str | None = Field(description="As it was then.")
    recording_id: str | None
    before: dict[str, Any]
    after: dict[str, Any]


@router.get("/audit")
def list_audit_log(
    site: TheSite,
    machine_id: str | None = None,
    older_than: Annotated[int | None, Query(ge=1, le=2**53, description="An entry's `position`.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[Logged]:
    """Who changed or deleted what. Newest first."""
    with site.database.reading() as db:
        entries = audit.entries(db, machine_id=machine_id, older_than=older_than, limit=limit)
    return [Logged.model_validate(vars(entry) | {"at": iso_time(entry.at)}) for entry in entries]
