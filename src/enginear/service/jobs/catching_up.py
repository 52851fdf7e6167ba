"""Judge old recordings again and measure their signs of wear, in the background."""

from contextlib import suppress

from enginear.service.errors import NotFound
from enginear.service.fleet.changes import judge_backlog, refresh
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.wear import measure_owed
from enginear.service.store import points


def catch_up_next(site: Site) -> float | None:
    """One machine. Gives None where none is behind."""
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
