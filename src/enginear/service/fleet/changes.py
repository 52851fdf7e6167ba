"""The one way to change a machine, after which its state follows from the facts as they then stand."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from enginear.errors import BadModel, UnreadableSound
from enginear.messages import Message
from enginear.service.errors import Conflict, DiskFull, NotFound
from enginear.service.fleet.announcing import announce
from enginear.service.fleet.judging import judge, judge_together
from enginear.service.fleet.points import point_facts
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import next_to_judge
from enginear.service.fleet.takes import follow_takes
from enginear.service.fleet.teaching import check_fresh_judgement
from enginear.service.fleet.wear import follow_wear
from enginear.service.store import machines, models, recordings
from enginear.service.store.machines import Machine
from enginear.service.store.recordings import StoredRecording
from enginear.service.store.schema import Db

_MOST_JUDGED = 20  # at one change, so that no request waits for a year of recordings
_log = logging.getLogger(__name__)


@contextmanager
def changing(site: Site, *machine_ids: str) -> Iterator[Db]:
    """A transaction, after which each machine's recordings are judged anew if need be, and its state told.

    Where nothing needs judging, the announcement is in the same transaction. Otherwise it waits for the
    outcome, and after a crash the next start makes it.
    """
    with site.database.transaction() as db:
        for machine_id in machine_ids:
            site.remembered.pop(machines.get(db, machine_id).shown_id, None)
        yield db
        for machine_id in machine_ids:
            follow_wear(site, db, machine_id)
            follow_takes(db, machine_id)
        unsettled = [
            machine_id for machine_id in machine_ids if _next_or_announce(site, db, machine_id, skipped=set())
        ]
    for machine_id in unsettled:
        try:
            _catch_up(site, machine_id)
        except (NotFound, DiskFull):
            pass  # upkeep tries again within the hour, if the machine is still there
        except Exception:  # the change itself is stored, so the caller must not take it for failed
            _log.exception("Machine %s could not be judged again.", machine_id)


def refresh(site: Site, machine_id: str) -> None:
    """For when only time has passed, or something was stored outside `changing`."""
    with changing(site, machine_id):
        pass


def check_unchanged(
    stored: Mapping[str, object], *, seen: Mapping[str, object], new: Mapping[str, object]
) -> None:
    """Refuse to overwrite what a colleague wrote after the sender last looked."""
    for name in new.keys() & seen.keys():
        if stored[name] not in (seen[name], new[name]):
            raise Conflict(Message("changed-meanwhile"))


def judge_backlog(site: Site, machine_id: str) -> None:
    """The latest recordings that came while there was no model, so that the history has their verdicts."""
    with site.database.transaction() as db:
        since = machines.get(db, machine_id).baseline_at
        waiting = recordings.never_judged(db, machine_id, since=since, limit=_MOST_JUDGED)
    for recording in waiting:
        _judge_again(site, recording)


def _catch_up(site: Site, machine_id: str) -> None:
    """One at a time, since each outcome says whether an older recording matters."""
    failed: set[str] = set()
    for _ in range(_MOST_JUDGED):
        with site.database.transaction() as db:
            if (recording := _next_or_announce(site, db, machine_id, skipped=failed)) is None:
                return
        if not _judge_again(site, recording):
            failed.add(recording.id)
    with site.database.transaction() as db:
        machine = machines.get(db, machine_id)
        _announce(site, db, machine, recordings.newest_of_each_kind(db, machine_id))


def _next_or_announce(site: Site, db: Db, machine_id: str, *, skipped: set[str]) -> StoredRecording | None:
    """The next recording to judge. Where there is none, the state is final and is announced."""
    machine, newest = machines.get(db, machine_id), recordings.newest_of_each_kind(db, machine_id)
    if machine.training_ticket:
        site.training_owed.set()
    stale = [recording for recording in next_to_judge(machine, newest) if recording.id not in skipped]
    if stale and machine.model_version not in {None, *models.withdrawn_versions(db, machine_id)}:
        return stale[0]
    _announce(site, db, machine, newest)
    return None


def _judge_again(site: Site, recording: StoredRecording) -> bool:
    """Whether it could be done. What was first said stays, unless there was no model to say it."""
    machine_id = recording.machine_id
    try:
        with site.database.transaction() as db:
            stored = models.in_use(db, machines.get(db, machine_id))
            first_take = recordings.find(db, recording.first_take_id)
        if stored is None:
            return False
        site.folder.model(stored)
        if first_take:
            judgement = judge_together(site, first_take, recording)
        else:
            sound = site.folder.recording(recording)
            judgement, _ = judge(site, machine_id, sound, recorded_at=recording.recorded_at)
    except (BadModel, NotFound, UnreadableSound):
        return False
    with site.database.transaction() as db:
        site.remembered.pop(machines.get(db, machine_id).shown_id, None)
        now = recordings.find(db, recording.id)
        in_use = machines.get(db, machine_id).model_version
        if now and now.machine_id == machine_id and in_use is not None and judgement.model_version == in_use:
            is_first = now.first.model_version is None and not first_take
            recordings.rewrite(
                db, replace(now, first=judgement) if is_first else replace(now, again=judgement)
            )
            check_fresh_judgement(db, now)
            follow_takes(db, machine_id)
    return True


def _announce(site: Site, db: Db, machine: Machine, newest: list[StoredRecording]) -> None:
    if machine.parent_id:
        machine = machines.get(db, machine.parent_id)
        newest = recordings.newest_of_each_kind(db, machine.id)
    announce(site, db, machine, newest, point_facts(db, machine))
