"""Group a recording's windows into runs of one sound. A sound must last for the hold time to get a run."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from enginear.diagnosis.episodes import Episode
from enginear.diagnosis.tracker import DOUBT_S, Heard


class RunKind(NamedTuple):
    kind: Literal["healthy", "abnormal", "idle", "flawed", "mixed"]
    label: str | None = None


class Run(NamedTuple):
    sound: RunKind
    heard: Sequence[Heard]
    episode: Episode | None  # with only the causes that lie in this run


IDLE, MIXED = RunKind("idle"), RunKind("mixed")


def sound_of(heard: Heard) -> RunKind | None:
    """The kind of a window's sound. None if it is doubtful, so that it joins the runs around it."""
    if heard.stopped or heard.window.flaw == "silent":
        return IDLE
    if heard.kind == "healthy":
        return RunKind("healthy", heard.verdict.label)
    if heard.kind == "abnormal":
        return RunKind("abnormal", heard.fault)
    return None if heard.window.flaw in (None, "short", "fading") else RunKind("flawed")


def runs(heard: Sequence[Heard], episodes: Sequence[Episode], hold_s: float) -> list[Run]:
    sounds = _held(heard, hold_s)
    for episode in episodes:
        _mark_episode(sounds, episode.causes, heard, hold_s)
    for gap in _gaps(sounds):
        _fill_gap(sounds, gap, heard, hold_s)

    states = {index: episode.state for episode in episodes for index in episode.causes}
    found = []
    for sound, group in groupby(range(len(heard)), key=lambda index: sounds[index] or MIXED):
        indices = list(group)
        causes = [i for i in indices if i in states and sound.kind in ("abnormal", "mixed")]
        alarms = [i for i in causes if states[i] == "alarm"]
        episode_here = Episode("alarm", alarms) if alarms else Episode("check", causes) if causes else None
        found.append(Run(sound, [heard[i] for i in indices], episode_here))
    return found


def _held(heard: Sequence[Heard], hold_s: float) -> list[RunKind | None]:
    """Each window's kind of sound if that lasts the hold time, or else None.

    Brief doubtful windows do not interrupt a sound. A stop or a whole silent window counts however short.
    """
    sounds = [sound_of(one) for one in heard]
    for doubt in _gaps(sounds):
        if _seconds(heard, doubt) >= DOUBT_S:
            sounds[doubt.start : doubt.stop] = [None if heard[i].kind == "ramp" else MIXED for i in doubt]
    window_s = max(_seconds(heard, [index]) for index in range(len(heard)))
    held: list[RunKind | None] = [None] * len(heard)
    for sound, group in groupby((i for i, one in enumerate(sounds) if one), key=sounds.__getitem__):
        own = list(group)
        is_idle = sound == IDLE and (any(heard[i].stopped for i in own) or _seconds(heard, own) >= window_s)
        if is_idle or _seconds(heard, own) >= hold_s:
            for index in own if is_idle else range(own[0], own[-1] + 1):
                held[index] = sound
    return held


def _mark_episode(
    sounds: list[RunKind | None], causes: list[int], heard: Sequence[Heard], hold_s: float
) -> None:
    """Mark an episode and the gaps between its bursts as mixed. A short one joins nearby abnormal sound."""
    span, own = range(causes[0], causes[-1] + 1), set(causes)
    free = {
        i
        for i in span
        if ((sound := sounds[i]) is None or sound.kind == "healthy") and (i in own or heard[i].kind != "ramp")
    }
    for piece in (list(group) for is_free, group in groupby(span, free.__contains__) if is_free):
        beside = [s for s in sounds[max(0, piece[0] - 1) : piece[-1] + 2] if s and s.kind == "abnormal"]
        is_short = beside and _seconds(heard, piece) < hold_s
        sounds[piece[0] : piece[-1] + 1] = [beside[0] if is_short else MIXED] * len(piece)


def _fill_gap(sounds: list[RunKind | None], gap: range, heard: Sequence[Heard], hold_s: float) -> None:
    """Give unassigned windows to their neighbours.

    A start-up or run-down joins the stop beside it. Other windows join any running neighbour if they are
    brief, and otherwise only a healthy one.
    """
    before = sounds[gap.start - 1] if gap.start else None
    after = sounds[gap.stop] if gap.stop < len(sounds) else None
    for neighbour, inwards in (before, gap), (after, gap[::-1]):
        for index in inwards if neighbour == IDLE else ():
            if heard[index].kind != "ramp" and heard[index].window.flaw in (None, "clipped"):
                break
            sounds[index] = IDLE
    rest = [index for index in gap if sounds[index] is None]
    is_brief = _seconds(heard, rest) < hold_s
    takers = [s for s in (before, after) if s and s != IDLE and (is_brief or s.kind == "healthy")]
    takers = takers or [IDLE if is_brief and (before or after) else MIXED]
    for position, index in enumerate(rest):
        sounds[index] = takers[position * len(takers) // len(rest)]


def _gaps(sounds: Sequence[RunKind | None]) -> list[range]:
    gaps = [list(group) for sound, group in groupby(range(len(sounds)), sounds.__getitem__) if not sound]
    return [range(gap[0], gap[-1] + 1) for gap in gaps]


def _seconds(heard: Sequence[Heard], indices: Iterable[int]) -> float:
    return round(sum(heard[i].window.end_s - heard[i].window.start_s for i in indices), 6)
