"""The audit log. No route changes it."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from enginear.service.store import audit
from enginear.service.web.answers import Answer, Time
from enginear.service.web.inputs import TheSite

router = APIRouter(tags=["audit"])


class Logged(Answer):
    position: int = Field(description="It rises by one with each entry.")
    at: Time
    by: str | None = Field(description="The person's name. It is null for the site's token and the service.")
    role: str = Field(description="The caller's role, or `service` for what the service did by itself.")
    phone_id: str | None
    act: audit.Act
    machine_id: str | None
    machine_name: str | None = Field(description="The name that the machine had at that time.")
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
    """List who added, changed or deleted what, newest first."""
    entries = site.read(audit.entries, machine_id=machine_id, older_than=older_than, limit=limit)
    return list(map(Logged.of, entries))
