"""The only way to change a machine: store the fact, derive the state, and announce any change of state."""

import logging
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from enginear.errors import BadModel, UnreadableSound
from enginear.messages import Message
from enginear.service.errors import Conflict, DiskFull, NotFound
from enginear.service.fleet.actions.following import follow_action
from enginear.service.fleet.learning.teaching import mark_withdrawn
from enginear.service.fleet.recordings.takes import follow_takes
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.announcing import announce
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import lapses_at, machine_state, next_to_judge
from enginear.service.fleet.states.summarising import summarise
from enginear.service.fleet.verdicts.judging import judge, judge_together
from enginear.service.fleet.verdicts.sisters import follow_lessons
from enginear.service.fleet.verdicts.wear import follow_wear
from enginear.service.store import lessons, machines, models, points, recordings, summaries
from enginear.service.store.judgements import Judgement
from enginear.service.store.points import Point
from enginear.service.store.recordings import StoredRecording
from enginear.service.store.rows import Db

_MOST_JUDGED = 20  # for one change, so that no request waits while a year of recordings is judged
_log = logging.getLogger(__name__)


@contextmanager
def changing(site: Site, *machine_ids: str) -> Iterator[Db]:
    """A transaction, after which each machine is judged again if needed, and its state is announced.

    If nothing needs judging, the announcement is part of the same transaction. Otherwise it follows the
    judging, or the next start after a crash.
    """
    with site.database.transaction() as db:
        for machine_id in machine_ids:
            machines.get(db, machine_id)
        yield db
        unsettled = [machine_id for machine_id in machine_ids if settle(site, db, machine_id)]
        site.behind.update(dict.fromkeys(machine_ids))
    site.catching_up_owed.set()
    for machine_id in unsettled:
        try:
            _judge_for_state(site, machine_id)
        except (NotFound, DiskFull):
            pass  # upkeep tries again within the hour, if the machine is still there
        except Exception:  # the change itself is stored, so the caller must not report a failure
            _log.exception("Machine %s could not be judged again.", machine_id)


def refresh(site: Site, machine_id: str) -> None:
    """Update a machine's state after time has passed, or after something was stored outside `changing`."""
    with changing(site, machine_id):
        pass


def check_unchanged(
    stored: Mapping[str, object], *, seen: Mapping[str, object], new: Mapping[str, object]
) -> None:
    """Refuse to overwrite what a colleague wrote after the sender last looked."""
    for name in new.keys() & seen.keys():
        if stored[name] not in (seen[name], new[name]):
            raise Conflict(Message("changed-meanwhile"))


def settle(
    site: Site, db: Db, machine_id: str, *, skipped: Collection[str] = (), may_wait: bool = True
) -> StoredRecording | None:
    """Derive and store everything that follows from a machine's facts, without reading any sound.

    Returns the next recording that must be judged to know the state. If there is none, it announces the
    state.
    """
    if (since := machines.get(db, machine_id).changed_since) is not None:
        follow_takes(db, machine_id, since=since)
        for point in points.of_machine(db, machine_id):
            follow_wear(db, point, since=machines.get(db, machine_id).changed_since or 0)
        machines.change(db, machine_id, changed_since=None)
    facts, now = Facts.read(db, machine_id, serving_since=site.started_at), time.time()
    follow_lessons(site, db, facts.machine)
    stale = [one for one in next_to_judge(facts) if may_wait and one.id not in skipped]
    awaited = stale[0] if stale and _is_trusted(db, facts.phones) else None
    if awaited is None:
        follow_action(db, facts, machine_state(facts, now=now), now=now)
    summary = summarise(db, facts, now=now)
    summaries.keep(db, machine_id, summary, now=now, lapses_at=lapses_at(facts, now=now))
    if facts.phones.training_ticket or any(sensor.point.training_ticket for sensor in facts.sensors):
        site.training_owed.set()
    if awaited is None:
        announce(site, db, facts, summary.action, now=now)
    return awaited


def judge_backlog(site: Site, point_id: str, *, skipped: set[str] | None = None) -> bool:
    """Judge the latest recordings that have no valid judgement, and return whether there were any.

    They are added to `skipped`, so that one whose file is lost does not block the others.
    """
    skipped = set() if skipped is None else skipped
    with site.database.reading() as db:
        point = points.get(db, point_id)
        stamp = lessons.stamp_for(db, machines.get(db, point.machine_id), point)
        can_judge = point.model_version is not None and _is_trusted(db, point)
        ids = recordings.awaiting_judgement(db, point, lessons=stamp) if can_judge else []
        waiting = [
            recordings.get(db, one) for one in [one for one in ids if one not in skipped][:_MOST_JUDGED]
        ]
    skipped.update(one.id for one in waiting)
    if judged := [(one, judgement) for one in waiting if (judgement := _judge_again(site, one))]:
        with changing(site, point.machine_id) as db:
            _keep(db, judged)
    return bool(waiting)


def _is_trusted(db: Db, point: Point) -> bool:
    return point.model_version not in models.withdrawn_versions(db, point.id)


def _judge_for_state(site: Site, machine_id: str) -> None:
    """Judge the recordings that decide the state. Each result says whether an older one matters."""
    failed: set[str] = set()
    judged: list[tuple[StoredRecording, Judgement]] = []
    for _ in range(_MOST_JUDGED):
        with site.database.transaction() as db:
            _keep(db, judged)
            if (recording := settle(site, db, machine_id, skipped=failed)) is None:
                return
        judged = [(recording, judgement)] if (judgement := _judge_again(site, recording)) else []
        if not judged:
            failed.add(recording.id)
    with site.database.transaction() as db:
        _keep(db, judged)
        settle(site, db, machine_id, may_wait=False)


def _judge_again(site: Site, recording: StoredRecording) -> Judgement | None:
    """Judge a stored recording with the current model. Returns None if its sound or the model is lost."""
    try:
        with site.database.reading() as db:
            stored = models.in_use(db, points.get(db, recording.point_id), by_id=True)
            first_take = recordings.find(db, recording.first_take_id)
        if stored:
            site.folder.model(stored)
        elif recording.latest.model_version:
            return None
        if first_take:
            return judge_together(site, first_take, recording)
        return judge(site, recording.point_id, site.folder.recording(recording), made_by=recording.made_by)[0]
    except (BadModel, NotFound, UnreadableSound):
        return None


def _keep(db: Db, judged: Sequence[tuple[StoredRecording, Judgement]]) -> None:
    """Store new judgements, unless the recording or the model has changed meanwhile.

    A recording's first judgement is replaced only if it was made without a model.
    """
    for recording, judgement in judged:
        now, in_use = recordings.find(db, recording.id), points.get(db, recording.point_id).model_version
        if now is None or (now.point_id, now.latest) != (recording.point_id, recording.latest):
            continue
        if judgement.model_version == in_use and (in_use or not now.latest.model_version):
            is_first = now.first.model_version is None and not (judgement.together_with or now.again)
            recordings.change(db, now.id, **{"first" if is_first else "again": judgement})
            mark_withdrawn(db, now.point_id, only=now.id)
