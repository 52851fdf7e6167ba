"""The quality gate: sound that no model could judge, and why."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from enginear.audio.quality import RECORDER_FLAWS, USABLE_BAND, Flaw, left_out_note, spoiling_flaw
from enginear.audio.recording import Recording
from enginear.diagnosis.analyser import WindowResult, analyse
from enginear.diagnosis.verdict import Verdict
from enginear.features.feature_set import FeatureSet
from enginear.messages import Message
from enginear.recipe import DEFAULT, SoundRecipe


def inspect_sound(recording: Recording) -> Verdict:
    """Check a sound when there is no model. The verdict is "unusable" with the reason, or "unsure"."""
    with recording.open() as sound:
        windows = [w for analysis in analyse(sound, FeatureSet(DEFAULT, ())) for w in analysis.windows]
    verdict = refusal(windows, DEFAULT.sound) or Verdict("unsure", reason=Message("no-model"))
    return replace(measured(verdict, windows), notes=tuple(sound.notes))


def measured(verdict: Verdict, windows: Sequence[WindowResult]) -> Verdict:
    """The verdict with its length and level filled in, and a note of any sound that the recorder spoilt."""
    sound_s = sum(w.sound_s for w in windows)
    power = sum(w.power * w.sound_s for w in windows) / sound_s if sound_s else 0.0
    notes = tuple(
        left_out_note(flaw, seconds)
        for flaw in RECORDER_FLAWS
        if verdict.status != "unusable" and (seconds := _seconds(windows)[flaw])
    )
    return replace(
        verdict,
        notes=(*verdict.notes, *(note for note in notes if note not in verdict.notes)),
        duration_s=round(windows[-1].end_s - windows[0].start_s, 4) if windows else 0.0,
        level_db=round(10 * math.log10(power), 2) if power else None,
    )


def refusal(windows: Sequence[WindowResult], recipe: SoundRecipe) -> Verdict | None:
    """The verdict on a recording that no model could judge, or None."""
    if not (flaw := ruling_flaw(windows)):
        return None
    rate_hz, sound_s = windows[0].rate_hz if windows else 0.0, sum(w.sound_s for w in windows)
    return Verdict("unusable", reason=describe_flaw(flaw, recipe, rate_hz, sound_s))


def ruling_flaw(windows: Sequence[WindowResult]) -> Flaw | None:
    """The flaw that spoils a whole recording. Silence and a short tail do not, if there is other sound."""
    flaws = Counter(window.flaw for window in windows)
    if flaws["long"]:
        return "long"
    if flaws["clipped"] > flaws[None]:
        return "clipped"
    if flaw := spoiling_flaw(_seconds(windows)):
        return flaw
    if flaws[None]:
        return None
    lesser: tuple[Flaw, ...] = "narrow", "fading", "short"
    return next((flaw for flaw in lesser if flaws[flaw]), "silent")


def _seconds(windows: Sequence[WindowResult]) -> dict[Flaw | None, float]:
    seconds: dict[Flaw | None, float] = defaultdict(float)
    for window in windows:
        seconds[window.flaw] += window.end_s - window.start_s
    return seconds


def describe_flaw(flaw: Flaw, recipe: SoundRecipe, rate_hz: float, sound_s: float) -> Message:
    needed_hz, needed_s = math.ceil(recipe.top_hz / USABLE_BAND), math.ceil(recipe.shortest_s)
    return {
        "silent": Message("silent"),
        "short": Message("too-short", sound_s=sound_s, needed_s=needed_s),
        "long": Message("too-long", limit_s=recipe.window_s),
        "clipped": Message("clipped"),
        "gaps": Message("gaps"),
        "suppressed": Message("suppressed"),
        "fading": Message("fading"),
        "narrow": Message("low-rate", rate_hz=rate_hz, top_hz=recipe.top_hz, needed_hz=needed_hz),
    }[flaw]
