"""Each recording's stage of wear, by the code of `enginear trend`. Healthy labels make the baseline."""

from collections.abc import Sequence

from enginear.errors import UnreadableSound, UnusableSound
from enginear.service.errors import NotFound
from enginear.service.fleet.learning.teaching import N_EARLIEST, N_LATEST
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import worst_opinion
from enginear.service.store import machines, points, recordings, signs
from enginear.service.store.machines import Figures
from enginear.service.store.points import Point
from enginear.service.store.recordings import HEALTHY, StoredRecording
from enginear.service.store.rows import Db, to_column
from enginear.service.store.signs import StoredSigns
from enginear.wear.signs import WearSigns, measure_wear
from enginear.wear.stages import LEAST_BASELINE, Assessment, Entry, assess

# A stage is derived from all recordings since wear began to show, and this many before that. It is more than
# a sensor keeps in two years, and equals five years of weekly rounds.
_N_CALM = 250


def follow_wear(db: Db, point: Point, *, since: float) -> None:
    """Bring up to date the stages of the recordings of that time or later."""
    series, assessed, latest = signs.series(db, point, since=since), {}, None
    if series and _has_baseline(db, point):
        if signs.n_healthy(db, point, most=LEAST_BASELINE, before=since) < LEAST_BASELINE:
            since = 0  # the baseline may be new, and then no earlier one has a stage
        start = signs.start_of_run(db, point, before=since, n_calm=_N_CALM)
        series = signs.series(db, point, since=start)
        earlier = signs.healthy_before(db, point, start, n_earliest=N_EARLIEST, n_latest=N_LATEST)
        assessed = _assess([*earlier, *series])
    for one in series:
        if one.id in assessed:
            latest = assessed[one.id]
        # A recording that was not measured cannot show that the wear has gone.
        own = latest if one.id in assessed or (latest and latest.drivers) else None
        stage, wear = (own.stage, own.message) if own else (None, None)
        if one.recorded_at >= since and (stage, to_column(wear)) != (one.stage, one.wear):
            recordings.change(db, one.id, stage=stage, wear=wear)


def _has_baseline(db: Db, point: Point) -> bool:
    return signs.n_healthy(db, point, most=LEAST_BASELINE) >= LEAST_BASELINE


def _assess(series: Sequence[StoredSigns]) -> dict[str, Assessment]:
    # A healthy label ends a warning, but an undated one must not, so those are sorted first.
    ordered = sorted(series, key=lambda one: not (one.is_undated and one.label == HEALTHY))
    entries = {
        one.id: Entry(one.signs, one.recorded_at, is_baseline=one.label == HEALTHY)
        for one in ordered
        if one.signs and not one.is_counted_elsewhere
    }
    return dict(zip(entries, assess(list(entries.values())), strict=True))


def measure_owed(site: Site, point_id: str, *, n_latest: int = -1) -> bool:
    """Measure the recordings that lack signs, and return whether there were any. Call `changing` afterwards.

    They are stored together, because signs that were measured with different nameplates cannot be compared.
    """
    with site.database.reading() as db:
        point = points.get(db, point_id)
        machine = machines.get(db, point.machine_id)
        owed = signs.owed(db, point, machine.figures, n_latest=n_latest) if _has_baseline(db, point) else []
    if not owed:
        return False
    measured = {}
    for recording_id in owed:
        recording = site.read(recordings.find, recording_id)
        measured[recording_id] = _measure(site, recording, machine.figures) if recording else None
    with site.database.transaction() as db:
        for recording_id, found in measured.items():
            signs.keep(db, recording_id, machine.figures, found)
    return True


def _measure(site: Site, recording: StoredRecording, figures: Figures) -> WearSigns | None:
    if worst_opinion(recording.latest).state == "retake":
        return None
    try:
        with site.cores:
            return measure_wear(site.folder.recording(recording), figures.nameplate())
    except (NotFound, UnreadableSound, UnusableSound):
        return None
