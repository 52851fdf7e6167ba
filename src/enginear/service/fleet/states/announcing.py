"""Put a machine's changes in the outbox: a new state, an alarm's name, more urgency or a failed sensor."""

import time
import uuid
from dataclasses import replace
from typing import Any

from enginear.service.fleet.actions.urgency import MOST_URGENT_FIRST
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import MachineState, awaited_take, deafness, machine_state
from enginear.service.store import actions, machines, outbox, points
from enginear.service.store.machines import Machine
from enginear.service.store.outbox import Delivery, StateChange
from enginear.service.store.rows import Db
from enginear.service.store.summaries import ActionSummary

_OUTAGES_APART_S = 600  # a loose cable that comes and goes is one message


def announce(site: Site, db: Db, facts: Facts, action: ActionSummary | None, *, now: float) -> None:
    machine, current = facts.machine, machine_state(facts, now=now)

    def post(news: MachineState, **details: Any) -> None:
        change = _change(machine, news, action, **details)
        for output, wake in site.outputs.items():
            outbox.add(db, Delivery(output, change, due_at=change.at))
            wake.set()  # the output then waits for this transaction to end

    # Just after a start, a sensor has had no time to report. Announce it only if it stays silent.
    is_awaited = current.headline.code == "sensor-awaited" and machine.announced_state in ("ok", "learning")
    is_named = current.fault is not None and machine.announced_fault is None
    if is_changed := (current.state != machine.announced_state and not is_awaited) or is_named:
        machines.change(db, machine.id, announced_state=current.state, announced_fault=current.fault)
        is_open = awaited_take(facts, current, now=now) is not None
        post(current, previous_state=machine.announced_state, awaits_take=is_open)
    if _note_urgency(db, current, action) and not is_changed:
        post(current, previous_state=current.state, is_more_urgent=True)
    # Announce a failed sensor even if the state does not change, as during a Check that lasts for weeks.
    for sensor in facts.sensors:
        if deaf := deafness(facts, sensor, now=now):
            is_told = is_changed and deaf.headline == current.headline
            if points.note_deafness(db, sensor.point.id, now=now, apart_s=_OUTAGES_APART_S) and not is_told:
                post(replace(deaf, state=current.state), previous_state=current.state)


def _note_urgency(db: Db, current: MachineState, action: ActionSummary | None) -> bool:
    """Whether the action has just become due today or now, for another reason than a person's label."""
    if action is None:
        return False
    told = actions.get(db, action.id).told_urgency
    if told and MOST_URGENT_FIRST.index(told) <= MOST_URGENT_FIRST.index(action.urgency):
        return False
    actions.change(db, action.id, told_urgency=action.urgency)
    is_heard = current.recording.label is None if current.recording else current.by_sensor is not None
    return told is not None and is_heard and action.urgency in ("now", "today")


def _change(
    machine: Machine, news: MachineState, action: ActionSummary | None, **details: Any
) -> StateChange:
    recording = news.recording
    return StateChange(
        id=str(uuid.uuid4()),
        at=time.time(),
        since=None if news.state in ("ok", "learning") else news.since,
        fault=news.fault,
        **machine.naming(),
        state=news.state,
        headline=news.headline,
        recording_id=recording.id if recording else None,
        label=recording.label if recording else None,
        verdict=recording.latest.verdict if recording else None,
        action_id=action.id if action else None,
        urgency=action.urgency if action else None,
        first_check=action.first_check if action else None,
        **details,
    )
