"""Put a machine's news in the outbox: a new state, an alarm's name, or a sensor's deafness."""

import time
import uuid
from dataclasses import replace

from enginear.service.fleet.facts import Facts
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import MachineState, awaited_take, deafness, machine_state
from enginear.service.store import machines, outbox, points
from enginear.service.store.machines import Machine
from enginear.service.store.outbox import Delivery, StateChange
from enginear.service.store.schema import Db

_OUTAGES_APART_S = 600  # a loose cable that comes and goes is one message


def announce(site: Site, db: Db, facts: Facts, *, now: float) -> None:
    machine, current = facts.machine, machine_state(facts, now=now)
    # Just after a start a sensor is only awaited. It becomes news if it stays silent.
    is_awaited = current.headline.code == "sensor-awaited" and machine.announced_state in ("ok", "learning")
    is_named = current.fault is not None and machine.announced_fault is None
    if is_changed := (current.state != machine.announced_state and not is_awaited) or is_named:
        machines.change(db, machine.id, announced_state=current.state, announced_fault=current.fault)
        is_open = awaited_take(facts, current, now=now) is not None
        _post(site, db, machine, current, previous_state=machine.announced_state, awaits_take=is_open)
    # Under a Check that lasts for weeks, people would otherwise go on counting on a dead sensor.
    for sensor in facts.sensors:
        if deaf := deafness(facts, sensor, now=now):
            is_told = is_changed and deaf.headline == current.headline
            if points.note_deafness(db, sensor.point.id, now=now, apart_s=_OUTAGES_APART_S) and not is_told:
                _post(site, db, machine, replace(deaf, state=current.state), previous_state=current.state)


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
        since=None if news.state in ("ok", "learning") else news.since,
        fault=news.fault,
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
