"""What is made from a recording on demand: its evidence, and a sound that any browser plays."""

import io
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Literal

import soundfile

from enginear.diagnosis.verdict import Difference
from enginear.errors import BadModel, UnreadableSound, UnusableSound
from enginear.evidence.excerpt import Excerpt
from enginear.evidence.explanation import Explanation, explain
from enginear.evidence.parts import read_excerpt
from enginear.messages import Message, in_app_words
from enginear.model.attribution import Neighbour
from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.fleet.recordings.intake import Upload, within_limits
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.differences import nearest, picture_of
from enginear.service.fleet.verdicts.judging import healthy_before
from enginear.service.fleet.verdicts.pictures import Picture, pictures
from enginear.service.store import machines, models, points, recordings
from enginear.service.store.machines import Figures
from enginear.service.store.models import StoredModel
from enginear.service.store.recordings import StoredSound

# Which nameplate, baseline and model to use: those of the first judgement, of the latest, or today's.
Basis = Literal["first", "latest", "today"]
_PLAYED_PEAK = 0.9
_MOST_COMPARED = 8  # healthy recordings, to find the one that sounds most alike


@dataclass(frozen=True)
class Evidence:
    explained: Explanation
    model_version: int | None
    baseline_id: str | None
    difference: Difference | None
    healthy: Sequence[StoredSound]  # the recordings that the difference may be drawn against


def evidence_of(site: Site, recording_id: str, basis: Basis, zone: tzinfo | None = None) -> Evidence:
    with site.database.reading() as db:
        recording = recordings.get(db, recording_id)
        machine = machines.get(db, recording.machine_id)
        earlier = healthy_before(db, points.get(db, recording.point_id), recording.made_by)
        judgement = recording.first if basis == "first" else recording.latest
        if basis == "today":
            first_healthy = next((sound.id for sound in earlier), None)
            judgement = replace(judgement, figures=machine.figures, baseline_id=first_healthy)
        stored = models.find(db, recording.point_id, judgement.model_version)
        healthy = recordings.find(db, judgement.baseline_id)
    learnt = [sound for sound in earlier if stored and sound.id in stored.trained_on]
    model = baseline = None
    with suppress(BadModel):
        model = site.folder.model(stored) if stored else None
    with suppress(NotFound):
        baseline = site.folder.recording(healthy, zone) if healthy else None

    name = machine.name.replace("/", "-")  # the report heads its page with what follows the last slash
    mark = in_app_words(Message("simulated-machine", name="")).strip(" ()")
    if machine.simulated and mark not in name:
        name = Message("simulated-machine", name=name)
    sound = replace(
        site.folder.recording(recording), title=Message("about", name=name, message=recording.title(zone))
    )
    with site.cores:
        explained = explain(sound, nameplate=judgement.figures.nameplate(), baseline=baseline, model=model)
    if stored and explained.drivers:
        closest = tuple(_titled(site, one, stored, zone) for one in explained.drivers.closest)
        explained = replace(explained, drivers=replace(explained.drivers, closest=closest))
    notes = list(explained.notes)
    if judgement.baseline_id and not baseline:
        notes.append(Message("baseline-gone"))
    if judgement.model_version:
        notes.append(Message("judged-by-version", version=judgement.model_version))
        explained = replace(explained, verdict=judgement.verdict)  # a later release might judge otherwise
    baseline_id = judgement.baseline_id if baseline else None
    explained, difference = replace(explained, notes=tuple(notes)), judgement.verdict.difference
    return Evidence(explained, judgement.model_version, baseline_id, difference, learnt or earlier)


def _titled(site: Site, neighbour: Neighbour, model: StoredModel, zone: tzinfo | None) -> Neighbour:
    """A model that the service trained knows its recordings by id. People know them by their time."""
    if neighbour.name not in model.trained_on:
        return neighbour
    recording = site.read(recordings.find, neighbour.name)
    return replace(
        neighbour, name=in_app_words(recording.title(zone) if recording else Message("deleted-recording"))
    )


def quick_check(site: Site, upload: Upload, figures: Figures) -> Explanation:
    """Explain a sound that belongs to no machine. Nothing is stored."""
    nameplate = figures.nameplate()
    with site.folder.draft(upload.content) as draft, site.cores:
        return explain(within_limits(site, draft, upload.name), nameplate=nameplate)


def pictures_of(site: Site, evidence: Evidence) -> list[Picture]:
    """The picture of the verdict's difference, and then the pictures of the lines."""
    others, today = pictures(evidence.explained), evidence.explained.survey.excerpt
    if evidence.difference is None:
        return others
    with site.cores:
        healthy = _excerpts(site, evidence.healthy)
        healthy_id = list(healthy)[nearest(today, list(healthy.values()))] if healthy else None
        picture = picture_of(evidence.difference, today, healthy[healthy_id] if healthy_id else None)
    if picture is None:
        return others
    return [replace(picture, baseline_recording_id=healthy_id if picture.baseline else None), *others]


def _excerpts(site: Site, sounds: Sequence[StoredSound]) -> dict[str, Excerpt]:
    """Excerpts of a few evenly spread recordings, by id. Damaged ones are left out."""
    found = {}
    for sound in sounds[:: math.ceil(len(sounds) / _MOST_COMPARED) or 1]:
        with suppress(NotFound, UnreadableSound, UnusableSound):
            found[sound.id] = read_excerpt(site.folder.recording(sound))
    return found


def playable(site: Site, recording_id: str) -> bytes:
    """The judged channel as WAV at full volume, since many recordings are too quiet for a phone's speaker."""
    recording = site.read(recordings.get, recording_id)
    with site.cores:
        samples, rate_hz = site.folder.recording(recording).read(first_s=limits.SOUND_S)
    content = io.BytesIO()
    gain = _PLAYED_PEAK / (float(abs(samples).max()) or 1)
    soundfile.write(content, gain * samples, round(rate_hz), "PCM_16", format="WAV")
    return content.getvalue()
