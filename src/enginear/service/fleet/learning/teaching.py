"""Which recordings a listening point's model learns from, and keeping the model in step with them."""

from collections import defaultdict
from collections.abc import Iterable

from enginear.service.store import lessons, machines, models, points, recordings
from enginear.service.store.models import StoredModel
from enginear.service.store.points import Point
from enginear.service.store.recordings import HEALTHY, StoredSound
from enginear.service.store.rows import Db

HEALTHY_NEEDED = 3
_DAYS_NEEDED = 3
# The earliest recordings are always kept, so that the baseline cannot drift with a slowly growing fault.
N_EARLIEST, N_LATEST = 10, 40


def days_missing(model: StoredModel) -> int:
    """A model is provisional until its healthy recordings span enough days."""
    return 0 if model.imported else max(_DAYS_NEEDED - model.n_days, 0)


def trainable(db: Db, point: Point) -> list[StoredSound]:
    """The labelled recordings to learn from, oldest first. A file that was sent twice counts once.

    Faults are kept after a new baseline, and healthy recordings are not.
    """
    distinct: dict[str, StoredSound] = {}
    for sound in [*recordings.rest_of_named_alarms(db, point), *recordings.labelled(db, point.id)]:
        if sound.label != HEALTHY:
            distinct[sound.sha256] = sound  # where copies disagree, the sound must not be learnt as healthy
        elif sound.recorded_at >= point.baseline_at:
            distinct.setdefault(sound.sha256, sound)
    return sorted(distinct.values(), key=lambda sound: sound.recorded_at)


def training_set(db: Db, point: Point) -> list[StoredSound]:
    """A limited number of the trainable recordings, so that retraining does not slow down over the years."""
    by_label = defaultdict(list)
    for sound in trainable(db, point):
        by_label[sound.condition].append(sound)
    return [s for own in by_label.values() for s in own[:N_EARLIEST] + own[N_EARLIEST:][-N_LATEST:]]


def owed_training_set(db: Db, point: Point) -> list[StoredSound]:
    if (renewed := models.find(db, point.id, point.renewed_version)) is None:
        return training_set(db, point)
    return [sound for sound in trainable(db, point) if renewed.trained_on.get(sound.id) == sound.condition]


def healthy_sounds(sounds: Iterable[StoredSound]) -> list[StoredSound]:
    return [sound for sound in sounds if sound.label == HEALTHY]


def labels_by_id(sounds: Iterable[StoredSound]) -> dict[str, str]:
    return {sound.id: sound.condition for sound in sounds if sound.condition}


def mark_withdrawn(db: Db, point_id: str, *, only: str | None = None) -> None:
    """Mark the verdicts that depend on a removed label. Pass `only` for a recording that was just judged."""
    withdrawn = models.withdrawn_versions(db, point_id)
    imported = [one for is_imported, known in models.fault_ids(db, point_id) if is_imported for one in known]
    machine = machines.get(db, points.get(db, point_id, deleted_too=True).machine_id, deleted_too=True)
    offered = lessons.with_faults(db, machine.type_id, machine.simulated)
    lent = [one for lesson in offered if lesson.machine_id != machine.id for one in lesson.faults]
    recordings.mark_withdrawn(db, point_id, versions=withdrawn, vouched=[*imported, *lent], only=only)


def follow_labels(db: Db, point_id: str) -> None:
    """Call after any label changed.

    It invalidates what depended on the label, and retrains or drops the model.
    """
    mark_withdrawn(db, point_id)
    withdrawn, point = models.withdrawn_versions(db, point_id), points.get(db, point_id, deleted_too=True)
    model, chosen = models.in_use(db, point), training_set(db, point)
    if model and model.imported and not point.training_ticket:
        return
    if model and model.trained_on == labels_by_id(chosen):
        points.use_model(db, point.id, model.version)
    elif len(healthy_sounds(chosen)) >= HEALTHY_NEEDED:
        points.ask_for_training(db, point.id)
    else:
        points.use_model(db, point.id, None if point.model_version in withdrawn else point.model_version)
