"""Delete some of the sensors' routine recordings as they age, and more if they exceed the disk limit."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from enginear.service.errors import DiskFull, NotFound
from enginear.service.fleet.changes import changing
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_machines import DAY_S
from enginear.service.fleet.states.of_recordings import recording_state
from enginear.service.store import machines, recordings
from enginear.service.store.recordings import Thinnable
from enginear.service.store.rows import Db

_EVERY_S = 3600
_ALL_DAYS, _DAILY_DAYS, _WEEKLY_DAYS = 2, 60, 730
_OTHER_DAYS = 30  # for gathered recordings, and those of a change that was no alarm


def thin(site: Site, *, most_bytes: int) -> float:
    """Delete surplus recordings, and return the seconds until the next run."""
    site.remove_discarded()  # files left by a crash
    found = [
        one for machine in site.read(machines.every) for one in site.read(recordings.thinnable, machine.id)
    ]
    by_machine = defaultdict(list)
    for one in surplus(found, site.folder.sounds.size, most_bytes=most_bytes, now=time.time()):
        by_machine[one.machine_id].append(one.id)
    for machine_id, ids in by_machine.items():
        with suppress(NotFound, DiskFull), changing(site, machine_id) as db:
            _remove(db, machine_id, ids)
        site.remove_discarded()
    return _EVERY_S


def _remove(db: Db, machine_id: str, ids: Iterable[str]) -> None:
    """Delete these recordings, except alarms and any that a person has touched since they were listed."""
    for recording_id in {one.id for one in recordings.thinnable(db, machine_id)}.intersection(ids):
        if recording_state(recordings.get(db, recording_id)) != "alarm":
            recordings.remove(db, recording_id)


def surplus(
    found: Sequence[Thinnable], size_of: Callable[[str], int], *, most_bytes: int, now: float
) -> Iterable[Thinnable]:
    """The recordings to delete. A sensor's latest routine one always stays, as the state depends on it."""
    latest, periods, n_bytes = set(), set(), 0
    for one in sorted(found, key=lambda one: -one.recorded_at):
        series, period = (one.machine_id, one.sensor_id), _period(one, now)
        is_latest = one.purpose == "routine" and series not in latest
        if is_latest:
            latest.add(series)
        elif period is None or (series, period) in periods:
            yield one
            continue
        periods.add((series, period))
        if (n_bytes := n_bytes + size_of(one.file)) > most_bytes and not is_latest:
            yield one


def _period(one: Thinnable, now: float) -> str | None:
    """The period that a recording falls in, or None if it is too old.

    One recording is kept for each period.
    """
    age_days, day = (now - one.recorded_at) / DAY_S, int(one.recorded_at // DAY_S)
    if one.purpose != "routine":
        return one.id if age_days <= _OTHER_DAYS else None
    if age_days <= _DAILY_DAYS:
        return one.id if age_days <= _ALL_DAYS else f"day {day}"
    return f"week {day // 7}" if age_days <= _WEEKLY_DAYS else None
