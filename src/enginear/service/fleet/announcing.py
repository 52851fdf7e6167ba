"""Put a machine's news in the outbox: a new state, or a sensor's deafness that the state does not show."""

import time
import uuid
from collections.abc import Sequence

from enginear.service.fleet.points import PointFacts
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import MachineState, awaited_take, deafness, machine_state
from enginear.service.store import machines, outbox, points
from enginear.service.store.machines import Machine
from enginear.service.store.outbox import Delivery, StateChange
from enginear.service.store.recordings import StoredRecording
from enginear.service.store.schema import Db

_OUTAGES_APART_S = 600  # a loose cable that comes and goes is one message


def announce(
    site: Site, db: Db, machine: Machine, newest: Sequence[StoredRecording], sensors: Sequence[PointFacts]
) -> None:
    now = time.time()
    current = machine_state(machine, newest, sensors, now=now)
    if is_changed := current.state != machine.announced_state:
        machines.change(db, machine.id, announced_state=current.state)
        is_open = awaited_take(machine, newest, current, now=now) is not None
        _post(site, db, machine, current, previous_state=machine.announced_state, awaits_take=is_open)
    # Under a Check that lasts for weeks, people would otherwise go on counting on a dead sensor.
    for sensor in sensors:
        if deaf := deafness(sensor, now=now):
            is_told = is_changed and deaf.headline == current.headline
            if not is_told and site.may_be_own_silence(deaf.headline, at=now):
                continue
            if points.note_deafness(db, sensor.point.id, now=now, apart_s=_OUTAGES_APART_S) and not is_told:
                trouble = MachineState(current.state, deaf.headline)
                _post(site, db, machine, trouble, previous_state=current.state)


def _post(
    site: Site,
    db: Db,
    machine: Machine,
    news: MachineState,
    *,
    previous_state: str,
    awaits_take: bool = False,
) -> None:
    recording = news.recording
    change = StateChange(
        id=str(uuid.uuid4()),
        at=time.time(),
        machine_id=machine.id,
        machine_name=machine.name,
        simulated=bool(machine.simulated),
        state=news.state,
        previous_state=previous_state,
        headline=news.headline,
        recording_id=recording.id if recording else None,
        label=recording.label if recording else None,
        verdict=recording.latest.verdict if recording else None,
        awaits_take=awaits_take,
    )
    for output, owed in site.outputs.items():
        outbox.add(db, Delivery(output, change, due_at=change.at))
        owed.set()  # the sender then waits for this transaction to end
