"""Name what has changed, and in which band, from the columns behind a distance."""

import math
from bisect import bisect_left, bisect_right

from enginear.arrays import Floats
from enginear.diagnosis.cues import Cue
from enginear.diagnosis.verdict import Difference, DifferenceKind
from enginear.features.feature_set import FeatureSet
from enginear.features.full_band import EDGES_HZ
from enginear.messages import Message

_BURSTS: tuple[DifferenceKind, DifferenceKind] = "knocking", "smoother"
# By view: what a rise is, and what a fall is. A change in any other view is one of the spectrum.
_KINDS: dict[str, tuple[DifferenceKind, DifferenceKind]] = {
    "tones": ("new-tone", "lost-tone"),
    **dict.fromkeys(("crest", "burstiness", "knocking", "impacts", "roughness", "unsteadiness"), _BURSTS),
    **dict.fromkeys(
        ("beat-lines", "envelope-spectrum", "modulation", "beating", "rhythm"), ("rhythm", "smoother")
    ),
}


def describe_gaps(features: FeatureSet, profile: Floats, cue: Cue, gaps: Floats) -> Difference:
    # Large gaps count most. A plain sum would be zero in a view that is relative to its own mean.
    has_risen = cue.direction == "rise" or (cue.direction == "both" and gaps @ abs(gaps) > 0)
    kind = _KINDS.get(cue.view, ("spectrum", "spectrum"))[not has_risen]
    low_hz, high_hz = features.bands[cue.view][int(gaps.argmax() if has_risen else gaps.argmin())]
    if kind == "new-tone":
        return _tone(features, profile, low_hz, high_hz)
    if kind != "lost-tone":  # one narrow column stands for a wider change, so give at least an octave
        centre_hz, top_hz = (low_hz + high_hz) / 2, features.recipe.sound.top_hz
        low_hz, high_hz = min(low_hz, centre_hz / 2**0.5), max(high_hz, min(centre_hz * 2**0.5, top_hz))
        low_hz, high_hz = _rounded(low_hz), _rounded(high_hz)
    return Difference(kind, round(low_hz), round(high_hz))


def describe_tone(features: FeatureSet, profile: Floats, tones_db: Floats) -> Difference:
    band = int(tones_db.argmax())
    return _tone(features, profile, float(EDGES_HZ[band]), float(EDGES_HZ[band + 1]))


def _tone(features: FeatureSet, profile: Floats, low_hz: float, high_hz: float) -> Difference:
    """Narrowed to the highest line in or beside the band, where the line spectrum covers it."""
    if columns := features.profile_columns.get("line-spectrum"):
        bands, margin_hz = features.bands["line-spectrum"], (high_hz - low_hz) / 4
        first = bisect_right(bands, low_hz - margin_hz, key=lambda band: band[1])
        last = bisect_left(bands, high_hz + margin_hz, key=lambda band: band[0])
        if first < last and high_hz <= bands[-1][1]:
            low_hz, high_hz = bands[first + int(profile[columns][first:last].argmax())]
    return Difference("new-tone", round(low_hz), round(high_hz))


def _rounded(hz: float) -> float:
    return float(f"{hz:.2g}")


def in_words(difference: Difference | None) -> Message:
    if difference is None:
        return Message("differs-overall")
    low_hz, high_hz = difference.low_hz, difference.high_hz
    # Round to the precision of the band's width.
    hz = round((low_hz + high_hz) / 2, -math.floor(math.log10(max(1, high_hz - low_hz))))
    match difference.kind:
        case "new-tone":
            return Message("differs-new-tone", hz=hz)
        case "lost-tone":
            return Message("differs-lost-tone", hz=hz)
        case "spectrum":
            return Message("differs-spectrum", low_hz=low_hz, high_hz=high_hz)
        case "knocking":
            return Message("differs-knocking", low_hz=low_hz, high_hz=high_hz)
        case "smoother":
            return Message("differs-smoother", low_hz=low_hz, high_hz=high_hz)
        case "rhythm":
            return Message("differs-rhythm", low_hz=low_hz, high_hz=high_hz)
