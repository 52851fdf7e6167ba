"""Announce changes that time alone causes, such as a silent sensor or an expired OK."""

import time
from contextlib import suppress

from enginear.service.errors import DiskFull, NotFound
from enginear.service.fleet.changes import refresh
from enginear.service.fleet.site import Site
from enginear.service.store import summaries

_EVERY_S = 5


def follow_clock(site: Site) -> float:
    """Announce what time has changed, and return the seconds until the next run."""
    with site.database.transaction() as db:  # this waits for the transaction that woke the job
        overtaken = summaries.overtaken(db, now=time.time())
    for machine_id in overtaken:
        with suppress(NotFound, DiskFull):
            refresh(site, machine_id)
    return _EVERY_S
