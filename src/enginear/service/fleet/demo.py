"""A simulated motor to try the app on. Its labels come from the simulation."""

import io
import secrets
import time

import soundfile

from enginear.datasets import simulated
from enginear.messages import Message
from enginear.service.errors import Conflict
from enginear.service.fleet.dating import Times
from enginear.service.fleet.intake import Upload, accept
from enginear.service.fleet.labels import Naming
from enginear.service.fleet.machines import overview
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import DAY_S
from enginear.service.store import machines
from enginear.service.store.machines import Details, Figures
from enginear.service.store.recordings import HEALTHY, StoredRecording

_MOTOR = Details(
    "Demo motor (simulated)", Figures(simulated.NAMEPLATE_RPM, simulated.SUPPLY_HZ, simulated.POLES, "6205")
)
_N_DAYS, _N_LABELLED = 10, 5


def add_demo_motor(site: Site) -> str:
    """With a recording for each of the last days. The first ones train its model, which judges the rest."""
    with site.database.transaction() as db:
        machine = machines.create(db, _MOTOR, simulated=True)
    for day in reversed(range(_N_DAYS)):  # the labelled ones last, so that training starts when all are in
        at = time.time() - (_N_DAYS - day) * DAY_S
        _record(site, machine.id, HEALTHY, seed=day, at=at, label=HEALTHY if day < _N_LABELLED else None)
    return machine.id


def record_simulated(site: Site, machine_id: str, condition: str) -> StoredRecording:
    """After a Check that wants a second take, it is that take."""
    if not (motor := overview(site, machine_id)).machine.simulated:
        raise Conflict(Message("not-simulated"))
    seed, first_id = _N_DAYS + secrets.randbits(32), None
    if (visit := motor.summary.visit) and visit.wants_second_take:
        first_id = visit.recording_id
    return _record(site, machine_id, condition, seed=seed, at=time.time(), second_take_of=first_id)


def _record(
    site: Site,
    machine_id: str,
    condition: str,
    *,
    seed: int,
    at: float,
    label: str | None = None,
    second_take_of: str | None = None,
) -> StoredRecording:
    content = io.BytesIO()
    soundfile.write(
        content, simulated.simulate(condition, seed=seed, duration_s=10), simulated.RATE_HZ, format="WAV"
    )
    content.seek(0)
    upload = Upload(
        content=content,
        name="simulated.wav",
        times=Times(time.time(), at),
        label=Naming(label) if label else None,
        note=f"Simulated: {condition}",
        second_take_of=second_take_of,
    )
    return accept(site, machine_id, upload)[0]
