"""The messages between a sensor and the service. Both sides import these definitions."""

from dataclasses import dataclass, fields
from typing import Any, Literal

SUMMARY_EVERY_S = 30.0
SILENT_AFTER_S = 180.0  # several summaries in a row may be late, or lost to a restart

QUIET_DB = 7.0  # sound this far below the loudest running level is offered to a person as a stop

SensorState = Literal["ok", "check", "alarm"]
Hearing = Literal["starting", "learning", "running", "stopped", "deaf"]
# Why the sensor gets no usable sound.
Trouble = Literal["no-sound", "silence", "low-rate", "gaps", "suppressed", "model"]
Purpose = Literal["alarm", "change", "baseline", "routine", "summary"]
URGENT: tuple[Purpose, ...] = "alarm", "change"


@dataclass(frozen=True)
class ModelId:
    owner_id: str  # a listening point's id: the machine's, or the sensor's own
    version: int


@dataclass(frozen=True, kw_only=True)
class Report:
    """All that a sensor knows about one machine.

    The sensor restores its state from the latest one at a restart.
    """

    machine_id: str
    sequence: int  # grows with each report, so that a late or repeated one changes nothing
    at: float  # by the sensor's clock
    purpose: Purpose
    epoch: str  # the epoch of the assignment in use
    source: str  # a name to show, without any password
    hearing: Hearing
    trouble: Trouble | None = None
    model: ModelId | None = None  # None until the model has recognised this microphone's sound
    state: SensorState | None = None  # when the machine last ran, or None if unknown
    label: str | None = None  # the trained fault behind an alarm
    alarm_id: int | None = None  # the sequence of the report that raised the present alarm
    in_bursts: bool = False
    stopped_s: float = 0.0
    level_db: float | None = None
    running_db: float | None = None
    change: float | None = None
    quiet_db: float | None = None  # while learning: the level of quiet periods, which may be stops
    has_talk: bool | None = None  # whether the attached sound has speech, or None if unknown


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """How to listen to one machine. It comes back with the answer to each report."""

    machine_id: str
    name: str
    epoch: str  # changes with a new baseline, which invalidates everything heard before
    model: ModelId | None
    room_db: float | None  # the level that a person confirmed as stopped
    last: Report | None  # the latest report, in case the sensor has lost its stored state
    false_alarm_id: int | None = None  # the present alarm's id, if a person labelled it as a stop


def read_report(plain: Any) -> Report:
    """Build a Report from JSON data. Raises KeyError, TypeError or ValueError."""
    return Report(**_known(plain, Report))


def read_assignment(plain: Any) -> Assignment:
    """Build an Assignment from JSON data. Raises KeyError, TypeError or ValueError."""
    last: Any = plain["last"] and read_report(plain["last"])
    return Assignment(**_known(plain, Assignment) | {"last": last})


def _known(plain: Any, kind: type[Report | Assignment]) -> dict[str, Any]:
    """Ignore unknown keys, so that the service can be upgraded before its sensors."""
    known = {field.name: plain[field.name] for field in fields(kind) if field.name in plain}
    return known | {
        "model": plain["model"] and ModelId(plain["model"]["owner_id"], plain["model"]["version"])
    }
