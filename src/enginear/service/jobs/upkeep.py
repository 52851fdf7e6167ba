"""Periodic maintenance, and retraining after an upgrade."""

import time
from contextlib import suppress

from enginear.service.errors import DiskFull, NotFound
from enginear.service.fleet.changes import refresh
from enginear.service.fleet.learning.models import renew_models_of
from enginear.service.fleet.machines.managing import purge
from enginear.service.fleet.recordings import deleting
from enginear.service.fleet.recordings.deleting import kept_until
from enginear.service.fleet.site import Site
from enginear.service.store import deleted_recordings, machines

_EVERY_S = 3600


def keep_up(site: Site) -> float:
    """Finish what a crash cut off, and purge. Gives the seconds to wait."""
    with site.database.reading() as db:
        in_use = machines.every(db)
    for machine in in_use:
        with suppress(NotFound, DiskFull):
            refresh(site, machine.id)
    with site.database.reading() as db:
        expired = [
            machine for machine in machines.deleted(db) if kept_until(machine.deleted_at) < time.time()
        ]
        sounds = [one for one in deleted_recordings.every(db) if kept_until(one.deleted_at) < time.time()]
    for sound in sounds:
        with suppress(NotFound, DiskFull):
            deleting.purge_deleted(site, sound.id)
    for machine in expired:
        with suppress(NotFound, DiskFull):
            purge(site, machine.id)
    return _EVERY_S


def renew_models(site: Site) -> None:
    """Once at each start, since only a new release makes a model outdated."""
    with site.database.reading() as db:
        in_use = machines.every(db)
    for machine in in_use:
        with suppress(NotFound, DiskFull):
            renew_models_of(site, machine.id)
