"""The names that people give to conditions."""

from contextlib import suppress
from dataclasses import dataclass

from enginear.datasets.labels import is_ambiguous, label_key, means_healthy
from enginear.messages import Message
from enginear.service.errors import Conflict, NotFound
from enginear.service.fleet.changes import changing
from enginear.service.fleet.learning.teaching import follow_labels
from enginear.service.fleet.recordings.healthy_words import may_mean_healthy, only_means_healthy
from enginear.service.fleet.site import Site
from enginear.service.store import audit, faults, models, points, recordings
from enginear.service.store.faults import Fault
from enginear.service.store.recordings import HEALTHY
from enginear.service.store.rows import Db


@dataclass(frozen=True)
class Naming:
    """A label as it was typed."""

    name: str
    as_fault: bool = False  # typed where a fault's name was asked for
    confirmed: bool = False  # the person was asked, and confirmed the name


def usual_label(db: Db, naming: Naming) -> str:
    """The spelling that the site has for this condition. Raises Conflict where the person must be asked."""
    if label_key(naming.name) == HEALTHY and not naming.as_fault:
        return HEALTHY
    in_use = {label_key(name): name for name in reversed(faults.names_in_use(db))}
    if known := in_use.get(label_key(naming.name)):
        return known
    if means_healthy(naming.name):
        if naming.as_fault:
            raise Conflict(Message("means-healthy", label=naming.name))
        return HEALTHY
    if naming.as_fault and only_means_healthy(naming.name) and not naming.confirmed:
        raise Conflict(Message("means-healthy", label=naming.name))
    if (is_ambiguous(naming.name) or may_mean_healthy(naming.name)) and not naming.confirmed:
        raise Conflict(Message("ambiguous-label", label=naming.name))
    return naming.name


def rename_everywhere(site: Site, old: str, new: Naming) -> None:
    """Rename a fault on every machine. If another fault has the new name, the two are merged."""
    with site.database.reading() as db:
        name = new.name if label_key(new.name) == label_key(old) else usual_label(db, new)
        found = faults.named(db, old)
    if not found:
        raise NotFound(Message("no-such-fault", label=old))
    for fault in found:  # one at a time, so that uploads go on meanwhile
        with suppress(NotFound), changing(site, fault.machine_id) as db:
            audit.note(
                db, "fault-renamed", fault.machine_id, before={"name": fault.name}, after={"name": name}
            )
            _rename(db, fault, name)


def _rename(db: Db, fault: Fault, name: str) -> None:
    twin = next((one for one in faults.named(db, name, fault.machine_id) if one.id != fault.id), None)
    if twin is None:
        faults.rename(db, fault.id, name)
        return
    every = points.of_machine(db, fault.machine_id)
    # A model that knows both keeps both names, since only training can join two conditions.
    if not any(
        {fault.id, twin.id} <= known for point in every for _, known in models.fault_ids(db, point.id)
    ):
        faults.rename(db, fault.id, name)
    faults.rename(db, twin.id, name)
    recordings.relabel(db, fault.id, twin.id)
    for point in every:
        follow_labels(db, point.id)
