"""The events of a machine's life that a chart marks beside its recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from enginear.service.store.baselines import Baseline
from enginear.service.store.recordings import HEALTHY, StoredRecording

MarkKind = Literal["baseline", "fault", "repair"]


@dataclass(frozen=True)
class Mark:
    kind: MarkKind
    at: float
    by: str | None
    text: str  # a baseline's note, or the fault that was found or mended
    recording_id: str | None = None
    set_aside: bool = False  # a baseline that is not in use, since an older model was restored


def marks(history: Sequence[StoredRecording], baselines: Sequence[Baseline]) -> Iterator[Mark]:
    """Oldest first. A repair is the first healthy label after a fault, unless a new baseline came between."""
    events: list[tuple[float, Baseline | StoredRecording]] = [(one.started_at, one) for one in baselines]
    events += [(recording.recorded_at, recording) for recording in history if recording.label]
    condition = HEALTHY
    for at, event in sorted(events, key=lambda pair: pair[0]):
        if isinstance(event, Baseline):
            condition = HEALTHY
            yield Mark("baseline", at, event.started_by, event.note, set_aside=event.status != "in force")
        elif event.label and event.label != condition:
            by = signature.by if (signature := event.signatures.get("label")) else None
            is_mended = event.label == HEALTHY
            yield Mark(
                "repair" if is_mended else "fault", at, by, condition if is_mended else event.label, event.id
            )
            condition = event.label
