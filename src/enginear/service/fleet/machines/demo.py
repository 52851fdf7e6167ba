"""Simulated motors to try the app on. Their labels come from the simulation."""

import io
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import soundfile

from enginear.datasets import simulated
from enginear.messages import Message, tr
from enginear.service.errors import Conflict
from enginear.service.fleet.machines.managing import add, overview
from enginear.service.fleet.recordings.dating import Times
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_machines import DAY_S
from enginear.service.store.machines import Details, Figures
from enginear.service.store.recordings import HEALTHY, StoredRecording

_FIGURES = Figures(simulated.NAMEPLATE_RPM, simulated.SUPPLY_HZ, simulated.POLES, "6205")
_N_DAYS, _N_LABELLED = 10, 5
_FAULT = "angular-misalignment"
_Day = tuple[str, str | None]  # the simulated condition, and its label
_TAUGHT: _Day = HEALTHY, HEALTHY
_HISTORY = [_TAUGHT] * _N_LABELLED + [(HEALTHY, None)] * (_N_DAYS - _N_LABELLED)


def add_demo_motor(site: Site) -> str:
    """Add the demo motor and, unless they exist, its two sisters. Returns the motor's id.

    The names are in the caller's language, as if the caller had typed them.
    """
    motor = Details(tr("Demo motor (simulated)"), _FIGURES, type=tr("Demo motor type (simulated)"))
    # One sister had a fault and was repaired. The other has that fault now.
    sisters: dict[str, list[_Day]] = {
        tr("Demo sister A (simulated)"): [*[_TAUGHT] * 3, *[(_FAULT, tr("misalignment"))] * 3, _TAUGHT],
        tr("Demo sister B (simulated)"): [*[_TAUGHT] * 4, (_FAULT, None)],
    }
    motor_id = _add(site, motor, _HISTORY, first_seed=0)
    for number, (name, history) in enumerate(sisters.items(), 1):
        with suppress(Conflict):
            _add(site, replace(motor, name=name), history, first_seed=100 * number)
    return motor_id


def _add(site: Site, details: Details, history: Sequence[_Day], *, first_seed: int) -> str:
    machine_id = add(site, details, simulated=True)
    # The labelled ones last, so that training starts when all are in.
    for day, (condition, label) in reversed(list(enumerate(history))):
        upload = _simulated(condition, seed=first_seed + day, at=time.time() - (len(history) - day) * DAY_S)
        accept(site, machine_id, replace(upload, label=Naming(label, confirmed=True) if label else None))
    return machine_id


def record_simulated(site: Site, machine_id: str, condition: str) -> StoredRecording:
    """Add a simulated recording. After a Check that needs a second take, it is that take."""
    if not (motor := overview(site, machine_id)).machine.simulated:
        raise Conflict(Message("not-simulated"))
    visit = motor.summary.visit
    first_id = visit.recording_id if visit and visit.wants_second_take else None
    upload = _simulated(condition, seed=_N_DAYS + secrets.randbits(32), at=time.time())
    return accept(site, machine_id, replace(upload, second_take_of=first_id))[0]


def _simulated(condition: str, *, seed: int, at: float) -> Upload:
    content, samples = io.BytesIO(), simulated.simulate(condition, seed=seed, duration_s=10)
    soundfile.write(content, samples, simulated.RATE_HZ, format="WAV")
    content.seek(0)
    note = tr("Simulated: {condition!t}", condition=condition.replace("-", " "))
    return Upload(content=content, name="simulated.wav", times=Times(time.time(), at), note=note)
