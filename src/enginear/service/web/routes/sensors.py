"""Sensors, as people see and manage them."""

import shlex
from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from enginear.messages import in_app_words
from enginear.sensor.protocol import Hearing
from enginear.service import limits
from enginear.service.fleet.recordings.dating import iso_time
from enginear.service.fleet.sensors import managing as sensors
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import WORST_FIRST
from enginear.service.store import tokens
from enginear.service.store.points import Heard, HeardStretch
from enginear.service.store.summaries import State
from enginear.service.store.tokens import Token
from enginear.service.web.inputs import ADMIN, Context, Input, Name, TheCaller, TheContext, TheSite

router = APIRouter(prefix="/sensors", tags=["sensors"])
Ids = Annotated[list[str], Field(max_length=sensors.MOST_GATHERED)]
Tied = Annotated[bool, Query(description="The sensor's token ends when the caller's is revoked.")]


class SensorInput(Input):
    name: Name
    machine_ids: list[str] = Field(min_length=1, max_length=limits.SENSOR_MACHINES)


class Confirmation(Input):
    healthy: Ids
    stopped: Ids = Field(default_factory=list)
    quiet_db: float | None = Field(None, le=0, description="The point's own, if those spells are stops.")


class SensorStretch(BaseModel):
    """Ten minutes, with the figures of the first report that was as bad as any."""

    starts_at: str
    heard: Heard
    level_db: float | None
    change: float | None

    @classmethod
    def of(cls, stretch: HeardStretch) -> Self:
        return cls.model_validate(stretch._asdict() | {"starts_at": iso_time(stretch.starts_at)})


class SensorPoint(BaseModel):
    """One machine, as this sensor alone hears it."""

    id: str = Field(description="Works as a machine's id, for the models and the baseline of this sensor.")
    machine_id: str
    machine_name: str
    state: State
    headline: str
    next_step: str
    trouble: str | None = Field(description="Where it is silent or gets no sound, whatever the state.")
    deciding_recording_id: str | None
    hearing: Hearing | None
    heard_at: str | None
    source: str | None
    level_db: float | None
    quiet_db: float | None = Field(description="While it learns, the level of spells that may be stops.")
    uses_own_baseline: bool
    knows_stop: bool
    training: bool
    training_error: str | None
    hours: list[SensorStretch]

    @classmethod
    def of(cls, one: sensors.PointOverview) -> Self:
        report, current = one.point.report, one.current
        return cls(
            id=one.point.id,
            machine_id=one.machine.id,
            machine_name=one.machine.name,
            state=current.state,
            headline=in_app_words(current.headline),
            next_step=in_app_words(current.by_sensor or ""),
            trouble=in_app_words(one.deaf.headline) if one.deaf else None,
            deciding_recording_id=current.recording.id if current.recording else None,
            hearing=report.hearing if report else None,
            heard_at=iso_time(one.point.heard_at) if report else None,
            source=report.source if report else None,
            level_db=report.level_db if report else None,
            quiet_db=report.quiet_db if report else None,
            uses_own_baseline=one.uses_own_baseline,
            knows_stop=one.knows_stop,
            training=bool(one.point.training_ticket),
            training_error=one.point.training_error and in_app_words(one.point.training_error),
            hours=[SensorStretch.of(stretch) for stretch in one.hours],
        )


class Sensor(BaseModel):
    id: str
    name: str
    added_at: str
    added_by: str | None
    points: list[SensorPoint]


class NewSensor(Sensor):
    token: str = Field(description="Shown this once.")
    command: str = Field(description="For the sensor's shell. It holds the token.")
    config: str | None = Field(description="The file sensor.toml, where there are several machines.")


class Gathered(BaseModel):
    id: str
    recorded_at: str
    level_db: float | None
    seems_stopped: bool


def _sensor(site: Site, token: Token) -> Sensor:
    return Sensor(
        id=token.id,
        name=token.holder,
        added_at=iso_time(token.created_at),
        added_by=token.created_by,
        points=[SensorPoint.of(one) for one in sensors.overviews(site, token.id)],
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
    return NewSensor(**dict(sensor), token=secret, command=command, config=config)


@router.get("")
def list_sensors(site: TheSite) -> list[Sensor]:
    """Worst first, each with its last 12 hours."""
    with site.database.reading() as db:
        every = tokens.sensors(db)
    found = [_sensor(site, token) for token in every]
    return sorted(found, key=lambda one: min((WORST_FIRST.index(p.state) for p in one.points), default=99))


@router.post("", status_code=201, dependencies=ADMIN)
def add_sensor(context: TheContext, caller: TheCaller, sensor: SensorInput, tied: Tied = False) -> NewSensor:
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
    """The old one stops working. The sensor keeps its baseline and its history."""
    return _with_command(context, *context.phones.renew_sensor(sensor_id, tied_to=caller if tied else None))


@router.delete("/{sensor_id}", status_code=204, dependencies=ADMIN)
def remove_sensor(context: TheContext, sensor_id: str) -> None:
    """Its recordings stay, and so does its alarm until somebody confirms the machine as healthy."""
    sensors.remove(context.site, sensor_id)
    context.phones.reload()


@router.get("/{sensor_id}/machines/{machine_id}/gathered")
def list_gathered(site: TheSite, sensor_id: str, machine_id: str) -> list[Gathered]:
    """The recordings that wait to be confirmed as a baseline, newest first."""
    return [
        Gathered(
            id=one.id,
            recorded_at=iso_time(one.recorded_at),
            level_db=one.first.verdict.level_db,
            seems_stopped=seems_stopped,
        )
        for one, seems_stopped in sensors.gathered(site, sensor_id, machine_id)
    ]


@router.post("/{sensor_id}/machines/{machine_id}/gathered", status_code=204)
def confirm_gathered(
    site: TheSite, caller: TheCaller, sensor_id: str, machine_id: str, said: Confirmation
) -> None:
    """The sensor's own model is then trained in the background."""
    sensors.confirm(site, sensor_id, machine_id, **dict(said), by=caller.name)
