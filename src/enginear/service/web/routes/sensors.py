"""Sensors, as people see and manage them."""

import shlex
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from enginear.sensor.protocol import Hearing
from enginear.service import limits
from enginear.service.fleet.sensors import managing as sensors
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import WORST_FIRST
from enginear.service.store import tokens
from enginear.service.store.points import Heard
from enginear.service.store.summaries import State
from enginear.service.store.tokens import Token
from enginear.service.web.answers import Answer, SensorTrouble, Time, Words
from enginear.service.web.inputs import ADMIN, Context, Input, Name, TheCaller, TheContext, TheSite

router = APIRouter(prefix="/sensors", tags=["sensors"])
Ids = Annotated[list[str], Field(max_length=sensors.MOST_GATHERED)]
Tied = Annotated[bool, Query(description="Revoke the sensor's token when the caller's token is revoked.")]


class SensorInput(Input):
    name: Name
    machine_ids: list[str] = Field(min_length=1, max_length=limits.SENSOR_MACHINES)


class Confirmation(Input):
    healthy: Ids
    stopped: Ids = Field(default_factory=list)
    quiet_db: float | None = Field(None, le=0, description="The point's `quiet_db`, if those are stops.")


class SensorStretch(Answer):
    """An interval of ten minutes, with the figures of the first report that had its worst state."""

    starts_at: Time
    heard: Heard
    level_db: float | None
    change: float | None


class SensorPoint(Answer):
    """One machine, as this sensor alone hears it."""

    id: str = Field(
        description="Use it in place of a machine's id to reach this sensor's models and baseline."
    )
    machine_id: str
    machine_name: str
    state: State
    headline: Words
    next_step: Words
    trouble: SensorTrouble
    deciding_recording_id: str | None
    hearing: Hearing | None
    heard_at: Time | None
    source: str | None
    level_db: float | None
    quiet_db: float | None = Field(
        description="While it learns, the level of quiet periods that may be stops."
    )
    uses_own_baseline: bool
    knows_stop: bool
    training: bool
    training_error: Words | None
    hours: list[SensorStretch]


class Sensor(Answer):
    id: str
    name: str
    added_at: Time
    added_by: str | None
    points: list[SensorPoint]


class NewSensor(Sensor):
    token: str = Field(description="It is shown only this once.")
    command: str = Field(description="The shell command that starts the sensor. It contains the token.")
    config: str | None = Field(description="The content of sensor.toml, if there are several machines.")


class Gathered(Answer):
    id: str
    recorded_at: Time
    level_db: float | None
    seems_stopped: bool


def _point(one: sensors.PointOverview) -> SensorPoint:
    point, report, current = one.point, one.point.report, one.current
    return SensorPoint.of(
        point,
        current,
        one,
        machine_name=one.machine.name,
        next_step=current.by_sensor or "",
        trouble=one.deaf and one.deaf.headline,
        deciding_recording_id=current.recording and current.recording.id,
        heard_at=report and point.heard_at,
        training=bool(point.training_ticket),
        **{name: report and getattr(report, name) for name in ("hearing", "source", "level_db", "quiet_db")},
    )


def _sensor(site: Site, token: Token) -> Sensor:
    heard = list(map(_point, sensors.overviews(site, token.id)))
    return Sensor.of(
        token, name=token.holder, added_at=token.created_at, added_by=token.created_by, points=heard
    )


def _with_command(context: Context, token: Token, secret: str) -> NewSensor:
    sensor, settings = _sensor(context.site, token), {"server": context.address.url}
    if context.tls and context.tls.fingerprint:
        settings["fingerprint"] = context.tls.fingerprint.replace(":", "")
    options, config = "--config sensor.toml", None
    if len(sensor.points) == 1:
        settings["machine"] = sensor.points[0].machine_id
        options = " ".join(f"--{name} {shlex.quote(value)}" for name, value in settings.items())
    else:
        config = "".join(f'{name} = "{value}"\n' for name, value in settings.items()) + "".join(
            f'\n[[source]]  # {point.machine_name}\nmachine = "{point.machine_id}"\nchannel = {number}\n'
            for number, point in enumerate(sensor.points, 1)
        )
    command = f"ENGINEAR_TOKEN={secret} enginear sensor {options}"
    return NewSensor.of(sensor, token=secret, command=command, config=config)


@router.get("")
def list_sensors(site: TheSite) -> list[Sensor]:
    """List the sensors, worst state first, each with its last 12 hours."""
    found = [_sensor(site, token) for token in site.read(tokens.sensors)]
    return sorted(found, key=lambda one: min((WORST_FIRST.index(p.state) for p in one.points), default=99))


@router.post("", status_code=201, dependencies=ADMIN)
def add_sensor(context: TheContext, caller: TheCaller, sensor: SensorInput, tied: Tied = False) -> NewSensor:
    """Add a sensor for one or more machines, and get the command that starts it."""
    token, secret = context.phones.make(
        sensor.name, "sensor", by=caller.name, tied_to=caller if tied else None
    )
    sensors.add(context.site, token, list(dict.fromkeys(sensor.machine_ids)))
    context.phones.reload()
    return _with_command(context, token, secret)


@router.post("/{sensor_id}/token", dependencies=ADMIN)
def replace_sensor_token(
    context: TheContext, caller: TheCaller, sensor_id: str, tied: Tied = False
) -> NewSensor:
    """Replace a sensor's token. The old one stops working, and the sensor keeps its baseline and history."""
    return _with_command(context, *context.phones.renew_sensor(sensor_id, tied_to=caller if tied else None))


@router.delete("/{sensor_id}", status_code=204, dependencies=ADMIN)
def remove_sensor(context: TheContext, sensor_id: str) -> None:
    """Remove a sensor. Its recordings stay, and so does its alarm until the machine is confirmed healthy."""
    sensors.remove(context.site, sensor_id)
    context.phones.reload()


@router.get("/{sensor_id}/machines/{machine_id}/gathered")
def list_gathered(site: TheSite, sensor_id: str, machine_id: str) -> list[Gathered]:
    """List the recordings that wait for a person to confirm them as the sensor's baseline, newest first."""
    return [
        Gathered.of(one, level_db=one.first.verdict.level_db, seems_stopped=seems_stopped)
        for one, seems_stopped in sensors.gathered(site, sensor_id, machine_id)
    ]


@router.post("/{sensor_id}/machines/{machine_id}/gathered", status_code=204)
def confirm_gathered(
    site: TheSite, caller: TheCaller, sensor_id: str, machine_id: str, said: Confirmation
) -> None:
    """Confirm gathered recordings as healthy or stopped. The sensor's own model is then trained."""
    sensors.confirm(site, sensor_id, machine_id, **dict(said), by=caller.name)
