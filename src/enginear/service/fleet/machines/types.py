"""A type of machine: changing it, and its machines side by side."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import median

import numpy as np

from enginear.arrays import Floats
from enginear.diagnosis.oddness import LEAST_COMPARED, oddness, profile_of_recording
from enginear.errors import UnreadableSound
from enginear.service.errors import NotFound
from enginear.service.fleet.changes import refresh
from enginear.service.fleet.machines.managing import Overview, overviews
from enginear.service.fleet.site import Site
from enginear.service.store import audit, machines, recordings, types
from enginear.service.store.files import DataFolder
from enginear.service.store.machines import Figures
from enginear.service.store.recordings import StoredRecording, StoredSound
from enginear.service.store.types import MachineType

_N_WITH_BASELINE = 12  # how many machines with a baseline are compared with those that have none


@dataclass(frozen=True)
class Compared:
    overview: Overview
    recording_id: str | None
    change: float | None  # from its own baseline
    oddness: float | None  # about 1 is usual among its sisters


def describe(site: Site, type_id: str, name: str, figures: Figures) -> None:
    figures.nameplate()
    with site.database.transaction() as db:
        old = types.get(db, type_id)
        types.describe(db, MachineType(type_id, name, figures.known()))
        before, after = {"name": old.name, **vars(Figures(**old.figures))}, {"name": name, **vars(figures)}
        changed = [key for key in after if key == "name" or after[key] != before[key]]
        audit.note(
            db, "type-changed", before={k: before[k] for k in changed}, after={k: after[k] for k in changed}
        )
        sharing = [one.id for one in machines.of_type(db, type_id) if one.shares_nameplate]
    for machine_id in sharing if figures.known() != old.figures else ():
        with suppress(NotFound):
            refresh(site, machine_id)  # its signs of wear are measured again


def side_by_side(site: Site, type_id: str) -> list[Compared]:
    """A type's machines with the most unusual first: by Alarm and Check, and then by oddness."""
    with site.database.reading() as db:
        machine_ids = [machine.id for machine in machines.of_type(db, types.get(db, type_id).id)]
        latest = {one: last for one in machine_ids if (last := recordings.latest_usable(db, one))}
    changes = {
        one: change
        for one, recording in latest.items()
        if (change := recording.latest.verdict.change) is not None and not recording.withdrawn
    }
    odd, compared = _oddness(site, latest, changes), []
    for overview in overviews(site, machine_ids):
        one = overview.machine.id
        compared.append(
            Compared(overview, latest[one].id if one in latest else None, changes.get(one), odd.get(one))
        )
    gravity = {"alarm": 2, "check": 1}
    return sorted(
        compared, key=lambda one: (-gravity.get(one.overview.summary.state, 0), -(one.oddness or 0))
    )


def _oddness(site: Site, latest: dict[str, StoredRecording], changes: dict[str, float]) -> dict[str, float]:
    """How unusual each machine is. Its own baseline is used if it has one, since healthy units differ too."""
    own = {}
    if len(changes) > 1:
        own = {one: change / max(median(changes.values()), 1e-9) for one, change in changes.items()}
    if not (others := [one for one in latest if one not in own]):
        return own
    profiles = {}
    for machine_id in [*others, *list(own)[:_N_WITH_BASELINE]]:
        sound = latest[machine_id]
        with suppress(NotFound, UnreadableSound), site.cores:
            plain = StoredSound(sound.id, sound.recorded_at, sound.file, sound.sha256, None)
            if (profile := _profile(site.folder.root, plain)) is not None:
                profiles[machine_id] = profile
    if len(profiles) < LEAST_COMPARED:
        return own
    return dict(zip(profiles, oddness(np.array(list(profiles.values()))).tolist(), strict=True)) | own


@lru_cache(maxsize=2048)  # 15 kB each
def _profile(root: Path, sound: StoredSound) -> Floats | None:
    return profile_of_recording(DataFolder(root).recording(sound))
