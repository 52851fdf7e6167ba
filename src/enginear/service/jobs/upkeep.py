"""Background maintenance. Each function is a step for `worker.working`, which says what it returns."""

import time
from contextlib import suppress

from enginear.service.errors import DiskFull, NotFound
from enginear.service.fleet.changes import judge_backlog, refresh
from enginear.service.fleet.learning.models import renew_models_of
from enginear.service.fleet.machines.managing import purge
from enginear.service.fleet.recordings import deleting
from enginear.service.fleet.recordings.deleting import kept_until
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.wear import measure_owed
from enginear.service.store import deleted_recordings, machines, points, summaries

_UPKEEP_EVERY_S, _CLOCK_EVERY_S = 3600, 5


def keep_up(site: Site) -> float:
    """Finish any change that a crash interrupted, and remove what was deleted long enough ago."""
    for machine in site.read(machines.every):
        with suppress(NotFound, DiskFull):
            refresh(site, machine.id)
    for sound in site.read(deleted_recordings.every):
        if kept_until(sound.deleted_at) < time.time():
            with suppress(NotFound, DiskFull):
                deleting.purge_deleted(site, sound.id)
    for machine in site.read(machines.deleted):
        if kept_until(machine.deleted_at) < time.time():
            with suppress(NotFound, DiskFull):
                purge(site, machine.id)
    return _UPKEEP_EVERY_S


def renew_models(site: Site) -> None:
    """Retrain outdated models. It runs once at a start, since only a new release makes a model outdated."""
    for machine in site.read(machines.every):
        with suppress(NotFound, DiskFull):
            renew_models_of(site, machine.id)


def follow_clock(site: Site) -> float:
    """Announce changes that time alone causes, such as a silent sensor or an expired OK."""
    with site.database.transaction() as db:  # this waits for the transaction that woke the job
        overtaken = summaries.overtaken(db, now=time.time())
    for machine_id in overtaken:
        with suppress(NotFound, DiskFull):
            refresh(site, machine_id)
    return _CLOCK_EVERY_S


def catch_up_next(site: Site) -> float | None:
    """Judge the next machine's old recordings again, and measure their signs of wear."""
    with site.database.transaction() as db:
        if (machine_id := next(iter(site.behind), None)) is None:
            return None
        del site.behind[machine_id]
        every = points.of_machine(db, machine_id)
    with suppress(NotFound):
        for point in every:
            tried: set[str] = set()
            while judge_backlog(site, point.id, skipped=tried):
                pass
            if measure_owed(site, point.id):
                refresh(site, machine_id)
    return 0
