"""Teach a sensor how quiet the room is while its machine is stopped.

A stop is stored as a level, and not as a condition of the model, because a healthy condition would clear
alarms.
"""

import math
from statistics import median

from enginear.audio.windows import WindowCutter
from enginear.datasets.labels import label_key
from enginear.diagnosis.stops import LEAST_DROP_DB
from enginear.messages import Message
from enginear.recipe import DEFAULT
from enginear.service.errors import Conflict
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.fleet.site import Site
from enginear.service.store import models, points, recordings
from enginear.service.store.recordings import StoredRecording
from enginear.service.store.rows import Db


def means_stopped(naming: Naming, recording: StoredRecording) -> bool:
    """Whether a label means a stop.

    Only a sensor's recording can be one, since it needs a fixed microphone.
    """
    return recording.sensor_id is not None and label_key(naming.name) == "stopped"


def room_level_db(site: Site, recording: StoredRecording) -> float:
    """The recording's median level, since an alarm's recording begins while the machine still coasts."""
    with site.folder.recording(recording).open() as sound:
        cutter = WindowCutter(sound.rate_hz, window_s=DEFAULT.sound.window_s)
        windows = [window for block in sound.blocks for window in cutter.feed(block)] or cutter.finish()
    if not (power := median(window.power for window in windows)):
        raise Conflict(Message("cannot-be-labelled"))
    return round(10 * math.log10(power), 2)


def last_running_db(db: Db, recording: StoredRecording) -> float | None:
    """The running level that this recording's sensor last heard, or else was trained on or gathered."""
    owner = points.get(db, recording.point_id)
    for point in points.of_machine(db, owner.machine_id):
        if point.sensor_id == recording.sensor_id and point.report and point.report.running_db is not None:
            return point.report.running_db
    if model := models.in_use(db, owner):
        return min(condition.level_db for condition in model.summary.conditions)
    gathered = recordings.gathered(db, owner)
    return max(filter(None, (one.first.verdict.level_db for one in gathered)), default=None)


def check_quiet_enough(room_db: float, *, running_db: float | None) -> None:
    if running_db is not None and running_db - room_db < LEAST_DROP_DB:
        raise Conflict(Message("not-quieter", needed_db=LEAST_DROP_DB))
