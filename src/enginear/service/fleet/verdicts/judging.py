"""Gather the opinions on a recording, or on two takes: the model's, then that of the measured lines."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial, reduce
from pathlib import Path

from enginear.audio.recording import Recording
from enginear.diagnosis.gate import inspect_sound
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadModel, UnreadableSound, UnusableSound
from enginear.evidence.explanation import interpret, measure_baseline
from enginear.evidence.parts import Parts
from enginear.evidence.survey import Survey, survey
from enginear.features.feature_set import FeatureSet
from enginear.messages import Message
from enginear.model.model import Model
from enginear.recipe import DEFAULT
from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.fleet.learning.teaching import healthy_sounds, trainable
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import WORST_FIRST, worst_opinion
from enginear.service.fleet.verdicts.sisters import Sisters, by_sisters
from enginear.service.store import baselines, machines, models, points
from enginear.service.store.files import DataFolder
from enginear.service.store.judgements import Damage, Judgement, Opinion
from enginear.service.store.machines import Figures
from enginear.service.store.points import Point
from enginear.service.store.recordings import StoredRecording, StoredSound
from enginear.service.store.rows import Db
from enginear.wear.signs import WearSigns, signs_of, worse
from enginear.wear.stages import LEAST_BASELINE

_N_LATEST_HEALTHY = 3
_USUAL_FEATURES = FeatureSet.for_training(DEFAULT)
_log = logging.getLogger(__name__)
_Judged = tuple[Judgement, WearSigns | None]


def judge(site: Site, point_id: str, sound: Recording, *, made_by: float) -> _Judged:
    """Judge a recording, and return its signs of wear if the lines were measured. Raises UnreadableSound.

    Without a model, it still detects an unusable recording. Faults are named by id.
    """
    return _judge(site, point_id, [sound], made_by)


def judge_together(site: Site, first: StoredRecording, second: StoredRecording) -> Judgement:
    """Judge two takes of one visit together. Raises NotFound or UnreadableSound."""
    sounds = [site.folder.recording(take) for take in (first, second)]
    judgement, _ = _judge(site, second.point_id, sounds, second.made_by)
    return replace(judgement, together_with=first.id)


def _judge(site: Site, point_id: str, takes: Sequence[Recording], made_by: float) -> _Judged:
    with site.database.reading() as db:
        point = points.get(db, point_id)
        machine = machines.get(db, point.machine_id)
        stored, healthy = models.in_use(db, point, by_id=True), healthy_before(db, point, made_by)
        sisters = Sisters.read(db, machine, has_model=stored is not None, by_id=True)
    baseline_id = healthy[0].id if healthy else None
    with site.cores:
        try:
            model = sisters.added_to(site.folder.model(stored), site.folder) if stored else None
        except BadModel as error:
            _log.error("%s", error)
            model = None
        verdict = _verdict(model, takes) if model else inspect_sound(takes[-1])
        is_brief = verdict.duration_s < limits.BRIEF_S and not (model and model.recipe.sound.events)
        opinion = Opinion("model", verdict.state or "retake")
        judgement = Judgement(
            verdict,
            point.model_version,
            (opinion,),
            is_brief,
            machine.figures,
            baseline_id,
            lessons=sisters.stamp,
        )
        if model is None:
            judgement = _unjudged(judgement, is_lost=stored is not None)
            if stored or point.sensor_id or not machine.type_id or verdict.status == "unusable":
                return judgement, None
            judgement = by_sisters(judgement, takes[-1], sisters.load(site.folder, _USUAL_FEATURES))
            return site.run_apart(partial(_measured, site.folder, judgement, takes[-1], healthy))[0], None
        # The model may miss an early fault, so check the lines too. They are reliable only with a nameplate
        # or a baseline.
        if not (machine.figures.known() or len(healthy) >= LEAST_BASELINE):
            return judgement, None
        if verdict.status == "unknown":  # the lines may show what to check first
            lined, _ = site.run_apart(partial(_measured, site.folder, judgement, takes[-1], healthy))
            return replace(judgement, damage=lined.damage), None
        measured: _Judged = judgement, None
        for sound in takes:
            if worst_opinion(measured[0]).state == "ok":
                measured = site.run_apart(partial(_measured, site.folder, measured[0], sound, healthy))
        return measured


def _verdict(model: Model, takes: Sequence[Recording]) -> Verdict:
    """Takes pass together only if none of them is an alarm or unusable on its own."""
    alone = [model.diagnose(sound) for sound in takes]
    if len(alone) == 1:
        return alone[0]
    together = model.diagnose_together(takes)
    may_pass = together.state == "ok" and all(one.state in ("ok", "check") for one in alone)
    if may_pass or together.state in ("check", "alarm"):
        return together
    return min(alone, key=lambda one: WORST_FIRST.index(one.state or "retake"))


def _measured(
    folder: DataFolder, judgement: Judgement, sound: Recording, healthy: Sequence[StoredSound]
) -> _Judged:
    """Measure the spectral lines and the signs of wear. The first part that shows a fault decides."""
    lined, signs = judgement, []
    with suppress(UnreadableSound, UnusableSound):  # too short or faint for lines
        for part in Parts(sound):
            signs.append(signs_of(surveyed := survey(part, judgement.figures.nameplate())))
            lined = lined if lined.damage else _with_lines(folder, judgement, surveyed, healthy)
    return lined, reduce(worse, signs) if signs else None


def _unjudged(judgement: Judgement, *, is_lost: bool) -> Judgement:
    verdict = judgement.verdict
    if verdict.status == "unusable":
        return replace(judgement, model_version=None)
    verdict = replace(verdict, reason=Message("model-lost")) if is_lost else verdict
    return replace(judgement, verdict=verdict, model_version=None, opinions=(Opinion("model", "unchecked"),))


def without_model(judgement: Judgement) -> Judgement:
    """The verdict on a usable sound when there is no model. It has only the measurements."""
    old = judgement.verdict
    verdict = Verdict("unsure", duration_s=old.duration_s, level_db=old.level_db, reason=Message("no-model"))
    return Judgement(verdict, None, (Opinion("model", "unchecked"),), judgement.is_brief, judgement.figures)


def healthy_before(db: Db, point: Point, at: float) -> list[StoredSound]:
    """The confirmed healthy recordings in the baseline that applied at that time, oldest first."""
    starts = [one.started_at for one in baselines.in_force(db, point.id) if one.started_at <= at]
    healthy = healthy_sounds(trainable(db, replace(point, baseline_at=max(starts, default=0))))
    return [sound for sound in healthy if sound.recorded_at < at]


@lru_cache(maxsize=24)  # some megabytes each
def _baseline_survey(root: Path, sound: StoredSound, figures: Figures) -> Survey:
    return measure_baseline(DataFolder(root).recording(sound), figures.nameplate())


def _with_lines(
    folder: DataFolder, judgement: Judgement, today: Survey, healthy: Sequence[StoredSound]
) -> Judgement:
    """The lines count only if they show a fault against both the first and the latest healthy recordings.

    With the first alone, a line that a person has since accepted would be flagged on every round.
    """
    compared: list[StoredSound | None] = [*healthy[:1], *healthy[1:][-_N_LATEST_HEALTHY:]]
    headline = damage = None
    for baseline in compared or [None]:
        try:
            explained = interpret(
                today, _baseline_survey(folder.root, baseline, judgement.figures) if baseline else None
            )
        except (NotFound, UnreadableSound, UnusableSound):
            continue  # this healthy recording is damaged
        if explained.severity != "fault":
            return replace(judgement, excused_by=baseline.id if baseline else None)
        headline = headline or explained.headline
        damage = damage or Damage(explained.findings[0].code, explained.findings[0].title)
    if headline is None:
        return judgement
    return replace(
        judgement, opinions=(*judgement.opinions, Opinion("lines", "check", headline)), damage=damage
    )
