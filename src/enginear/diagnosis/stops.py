"""Classify each window as evidence for the tracker, from its verdict and the machine's running level.

Without this, a model would take the room noise around a stopped machine for an unknown fault.
"""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from statistics import median

from enginear.diagnosis.analyser import WindowResult
from enginear.diagnosis.scores import Scores
from enginear.diagnosis.tracker import DOUBT_S, HOLD_S, STEADY_DB, STOPPED_DB, Heard, Kind
from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.recipe import DEFAULT

LEAST_DROP_DB = 2 * STEADY_DB  # from the running machine to a taught room, so that their levels never meet
_N_LEVELS = round(DOUBT_S / DEFAULT.sound.window_s)
_N_HELD = math.ceil(HOLD_S / DEFAULT.sound.window_s)
_STOPPED, _TAUGHT_STOP = Message("stopped", below_db=STOPPED_DB), Message("taught-stop")


class Sorter:
    """For one stream. The running level is the median of its latest matches, so the gain does not matter."""

    def __init__(
        self,
        normal: tuple[str, ...],
        *,
        running_db: Iterable[float] = (),
        trained_db: float = -math.inf,
        room_db: float | None = None,
    ) -> None:
        """`running_db` are levels of the running machine that the caller has seen. Until there are any,
        `trained_db` stands in. `room_db` is a level that a person confirmed as stopped, on this microphone.
        """
        self.normal = normal
        self._levels_db = deque(running_db, maxlen=_N_LEVELS)
        self._trained_db, self._room_db = trained_db, room_db
        self._last: Heard | None = None
        self._is_starting = True
        self._presumed_s, self._undisturbed_s = 0.0, math.inf

    @property
    def running_db(self) -> float | None:
        return median(self._levels_db) if self._levels_db else None

    def sort(self, window: WindowResult, verdict: Verdict) -> Heard:
        if (scores := window.scores) is None:
            # A fault may be what overloaded the recorder.
            return Heard(window, verdict, "odd" if window.flaw == "clipped" else "doubtful")
        level_db = _level_db(window)
        below_db = (median(self._levels_db) if self._levels_db else self._trained_db) - level_db
        # At the room's level it is a stop, whatever it sounds like. A nearby sister must not give this
        # machine an OK.
        if self._room_db is not None and level_db <= self._room_db + STEADY_DB and below_db >= LEAST_DROP_DB:
            heard = Heard(window, _unusable(verdict, _TAUGHT_STOP), "stopped", stopped=True)
        elif below_db >= STOPPED_DB and _is_unfamiliar(verdict, scores):
            heard = self._stop(window, verdict)
        elif verdict.status == "match":
            heard = Heard(window, verdict, self._kind_of_match(verdict))
            self._levels_db.append(level_db)
        elif self._is_ramp(window, level_db, below_db):
            heard = Heard(window, verdict, "ramp")
        else:
            heard = Heard(window, verdict, self._kind_of_other(verdict, scores))

        if not self._levels_db and below_db <= STEADY_DB and not _is_unfamiliar(verdict, scores):
            self._levels_db.append(level_db)  # a much louder recorder may never give a match
        is_unsteady = heard.stopped or heard.kind in ("ramp", "talk")
        self._is_starting = heard.stopped or (self._is_starting and (is_unsteady or self._last is None))
        self._undisturbed_s = 0.0 if is_unsteady or scores.masked else self._undisturbed_s + window.sound_s
        self._last = heard
        return heard

    def _stop(self, window: WindowResult, verdict: Verdict) -> Heard:
        if self._levels_db:
            return Heard(window, _unusable(verdict, _STOPPED), "stopped", stopped=True)
        # The machine has not been heard yet, so this may be a fault on a much quieter recorder.
        self._presumed_s += window.sound_s
        if self._presumed_s < DOUBT_S or verdict.status == "unusable":
            return Heard(window, _unusable(verdict, Message("probably-stopped")), "doubtful", stopped=True)
        return Heard(
            window, verdict.declined("unsure", Message("stopped-or-faulty")), "doubtful", stopped=True
        )

    def _kind_of_match(self, verdict: Verdict) -> Kind:
        if verdict.label in self.normal:
            return "healthy"
        return "abnormal" if self.normal or verdict.state == "alarm" else "doubtful"

    def _is_ramp(self, window: WindowResult, level_db: float, below_db: float) -> bool:
        """Whether the sound is dying away, or has yet to rise out of a stop."""
        if self._last and self._last.stopped:  # this window holds the start
            return True
        rise_db = (level_db - _level_db(self._last.window)) * HOLD_S / window.sound_s if self._last else 0.0
        # A taught room may be little quieter than the machine, so a noise in it does not show a start.
        is_rising = self._is_starting and (rise_db > STEADY_DB or self._room_db is not None)
        return below_db > STEADY_DB and (rise_db < -STEADY_DB or is_rising)

    def _kind_of_other(self, verdict: Verdict, scores: Scores) -> Kind:
        if scores.talking:
            return "talk"
        # A verdict includes earlier windows, so it lags after a stop, speech or noise has ended.
        is_lagging = self._undisturbed_s < HOLD_S and scores.alone.novelty < 1 and not scores.masked
        if verdict.status == "unknown" and not is_lagging:
            return "abnormal"
        # Noise or another speed can explain unfamiliar sound once, but not repeatedly, so each onset counts.
        is_onset = self._last is not None and self._last.kind == "healthy"
        return "odd" if is_onset and scores.alone.novelty >= 1 else "doubtful"


def sort_recording(
    windows: Sequence[WindowResult], verdicts: Sequence[Verdict], normal: tuple[str, ...]
) -> list[Heard]:
    """Classify a whole recording's windows. Its running level is that of its first matches.

    With no match, it is the loudest level that lasts for the hold time, so a quiet recorder is not taken for
    a stop.
    """
    matched = [w for w, verdict in zip(windows, verdicts, strict=True) if verdict.status == "match"]
    running = matched[:_N_LEVELS] or sorted((w for w in windows if w.scores), key=_level_db)[-_N_HELD:][:1]
    return list(map(Sorter(normal, running_db=map(_level_db, running)).sort, windows, verdicts))


def _level_db(window: WindowResult) -> float:
    return 10 * math.log10(window.power)


def _is_unfamiliar(verdict: Verdict, scores: Scores) -> bool:
    return verdict.status == "unknown" or scores.alone.novelty >= 1 or scores.masked


def _unusable(verdict: Verdict, reason: Message) -> Verdict:
    return Verdict("unusable", duration_s=verdict.duration_s, level_db=verdict.level_db, reason=reason)
