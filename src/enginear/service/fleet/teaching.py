"""Which recordings a machine's model learns from, and keeping the model in step with them."""

from collections import defaultdict
from collections.abc import Iterable

from enginear.service.store import machines, models, recordings
from enginear.service.store.machines import Machine
from enginear.service.store.recordings import HEALTHY, StoredRecording, StoredSound
from enginear.service.store.schema import Db

HEALTHY_NEEDED = 3
# The earliest always stay, so that a baseline cannot creep along with a slowly growing fault.
_N_EARLIEST, _N_LATEST = 10, 40


def trainable(db: Db, machine: Machine) -> list[StoredSound]:
    """Oldest first. Faults outlive a repair and healthy recordings do not. A file sent twice counts once."""
    distinct: dict[str, StoredSound] = {}
    for sound in recordings.labelled(db, machine.id):
        if sound.label != HEALTHY:
            distinct[sound.sha256] = sound  # where copies disagree, the sound must not be learnt as healthy
        elif sound.recorded_at >= machine.baseline_at:
            distinct.setdefault(sound.sha256, sound)
    return sorted(distinct.values(), key=lambda sound: sound.recorded_at)


def training_set(db: Db, machine: Machine) -> list[StoredSound]:
    """A bounded share of what is trainable, so that retraining does not slow down over the years."""
    by_label = defaultdict(list)
    for sound in trainable(db, machine):
        by_label[sound.label].append(sound)
    return [s for own in by_label.values() for s in own[:_N_EARLIEST] + own[_N_EARLIEST:][-_N_LATEST:]]


def owed_training_set(db: Db, machine: Machine) -> list[StoredSound]:
    if (renewed := models.find(db, machine.id, machine.renewed_version)) is None:
        return training_set(db, machine)
    return [sound for sound in trainable(db, machine) if renewed.trained_on.get(sound.id) == sound.label]


def healthy_sounds(sounds: Iterable[StoredSound]) -> list[StoredSound]:
    return [sound for sound in sounds if sound.label == HEALTHY]


def labels_by_id(sounds: Iterable[StoredSound]) -> dict[str, str]:
    return {sound.id: sound.label for sound in sounds if sound.label}


def check_fresh_judgement(db: Db, recording: StoredRecording) -> None:
    """Call after one was stored. Its model may be withdrawn, or a label taken back while it was made."""
    withdrawn = models.withdrawn_versions(db, recording.machine_id)
    recordings.mark_withdrawn(db, recording.machine_id, withdrawn, only=recording.id)


def follow_labels(db: Db, machine_id: str) -> None:
    """Call after any label changed. It voids the OKs that rested on it, and retrains or drops the model."""
    withdrawn = models.withdrawn_versions(db, machine_id)
    recordings.mark_withdrawn(db, machine_id, withdrawn)
    machine = machines.get(db, machine_id, deleted_too=True)
    model, chosen = models.in_use(db, machine), training_set(db, machine)
    if model and model.imported and not machine.training_ticket:
        return
    if model and model.trained_on == labels_by_id(chosen):
        machines.use_model(db, machine.id, model.version)
    elif len(healthy_sounds(chosen)) >= HEALTHY_NEEDED:
        machines.ask_for_training(db, machine.id)
    else:
        machines.use_model(
            db, machine.id, None if machine.model_version in withdrawn else machine.model_version
        )
