"""Derive a machine's stage of wear from its signs over time. It is quick enough to run on every change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import quantiles
from typing import Literal, NamedTuple

from enginear.messages import Message
from enginear.wear.signs import WearSigns

Stage = Literal["baseline", "steady", "worsening", "severe"]

LEAST_BASELINE = 3
_DEVIATIONS = 4.0
_PRIOR_RECORDINGS = 2  # the weight of the typical spread, in recordings, against the baseline's own
_RECENT, _HELD = 4, 3  # a sign is raised when three of its last four values are
_PLAIN_DB = 6.0  # a sign is also raised when its last two values are this far past the limit
_SEVERE_ALONE_DB = 20.0  # ten times the amplitude
_CALM_RECORDINGS = 10
_SAME_SPEED_SHARE = 0.05


class _Rule(NamedTuple):
    least_rise_db: float
    usual_spread_db: float  # between healthy recordings by a hand-held phone


_RULES = {
    "level": _Rule(6.0, 4.0),
    "bearing": _Rule(6.0, 2.0),
    **dict.fromkeys(("impacts", "knock", "valve-train"), _Rule(3.0, 1.0)),
}
_LINE_RULE = _Rule(9.0, 3.0)  # a single tone's level varies strongly with the microphone's position
SIGN_NAMES = {
    "level": Message("sign-level"),
    "bearing": Message("sign-bearing"),
    "impacts": Message("sign-impacts"),
    "unbalance": Message("sign-unbalance"),
    "misalignment": Message("sign-misalignment"),
    "supply": Message("sign-supply"),
    "rotor-bars": Message("sign-rotor-bars"),
    "gear": Message("sign-gear"),
    "blades": Message("sign-blades"),
    "misfire": Message("sign-misfire"),
    "knock": Message("sign-knock"),
    "valve-train": Message("sign-valve-train"),
    "change": Message("sign-change"),
}


@dataclass(frozen=True)
class Entry:
    signs: WearSigns
    time_s: float | None = None  # seconds since 1970, if known
    is_baseline: bool = False


@dataclass(frozen=True)
class Norm:
    """One sign in the baseline."""

    usual_db: float
    limit_db: float  # the rise above `usual_db` that counts
    plain_db: float = _PLAIN_DB  # this far past the limit, two recordings are enough


# The model's distance already allows for the baseline's spread. Its alarm is at 0 dB, twice the usual value.
CHANGE_NORM = Norm(usual_db=-6.0, limit_db=6.0, plain_db=0.0)


@dataclass(frozen=True)
class Driver:
    """A sign that has been raised."""

    sign: str
    rise_db: float  # the recent rise over the baseline
    since: int  # the index of the first entry that showed it
    elapsed_s: float | None  # from the last entry before that one
    is_raised: bool  # whether it is still raised

    @property
    def message(self) -> Message:
        """The rise in words, such as "bearing lines up 6 dB in 9 days"."""
        name = SIGN_NAMES[self.sign]
        if not self.is_raised:
            return Message("sign-fell-back", name=name)
        if self.rise_db < 1:
            return Message("sign-new", name=name)
        if self.elapsed_s is None:
            return Message("sign-up", name=name, db=self.rise_db)
        return Message("sign-up-in", name=name, db=self.rise_db, span=_span(self.elapsed_s))


@dataclass(frozen=True)
class Assessment:
    stage: Stage
    rises_db: dict[str, float]  # of this recording alone, for each sign that can be compared
    drivers: tuple[Driver, ...] = ()  # the earliest first; none unless it is worsening or severe
    over_limit: tuple[str, ...] = ()  # the signs that count in this recording, raised yet or not

    @property
    def since(self) -> int | None:
        """The index of the entry at which the wear began to show."""
        return self.drivers[0].since if self.drivers else None

    @property
    def message(self) -> Message | None:
        """What drives the stage and how fast, as a sentence to show or store."""
        if not self.drivers:
            return None
        drivers = tuple(driver.message for driver in self.drivers)
        if self.stage == "severe":
            return Message("wear-severe", drivers=drivers)
        return Message("wear-worsening", drivers=drivers)


def assess(series: Sequence[Entry]) -> list[Assessment]:
    """One assessment for each entry of one machine, oldest first, from that entry and earlier ones only.

    Until there are LEAST_BASELINE baseline entries, other entries are `steady` with no `rises_db`. A baseline
    entry is known to be healthy, so it ends any earlier warning, as after a repair.
    """
    assessments: list[Assessment] = []
    baseline: list[WearSigns] = []
    follower = None
    for index, entry in enumerate(series):
        if entry.is_baseline:
            baseline.append(entry.signs)
            follower = None
            assessments.append(Assessment("baseline", {}))
        else:
            follower = follower or _Follower(baseline, series)
            assessments.append(follower.assess(index))
    return assessments


def norms(baseline: Sequence[WearSigns]) -> dict[str, Norm]:
    """The norms of the signs that enough baseline recordings have. With few, a typical spread is mixed in."""
    found = {}
    for sign in SIGN_NAMES:
        levels_db = [signs.levels_db[sign] for signs in baseline if sign in signs.levels_db]
        if len(levels_db) >= LEAST_BASELINE and sign != "change":
            rule = _RULES.get(sign, _LINE_RULE)
            low_db, usual_db, high_db = quantiles(levels_db, method="inclusive")
            own = (len(levels_db) - 1) * ((high_db - low_db) / 1.35) ** 2  # quartiles ignore one outlier
            usual = _PRIOR_RECORDINGS * rule.usual_spread_db**2
            spread_db = math.sqrt((own + usual) / (len(levels_db) - 1 + _PRIOR_RECORDINGS))
            # An intermittent line does not show in the quartiles, so also stay above its highest values.
            reached_db = sorted(levels_db)[-2 - len(levels_db) // 100] - usual_db + rule.least_rise_db / 2
            found[sign] = Norm(usual_db, max(rule.least_rise_db, _DEVIATIONS * spread_db, reached_db))
    return found


class _Follower:
    """Follows the entries after the last baseline entry."""

    def __init__(self, baseline: Sequence[WearSigns], series: Sequence[Entry]) -> None:
        self._series, self._norms = series, norms(baseline)
        if self._norms:
            self._norms["change"] = CHANGE_NORM
        self._speeds_hz = [signs.speed_hz for signs in baseline if signs.speed_hz]
        self._began_damaged = any(signs.has_damaged_bearing for signs in baseline)
        self._tracks = {sign: _Track(norm) for sign, norm in self._norms.items()}
        self._since: dict[str, int] = {}
        self._stage: Stage = "steady"
        self._n_calm = 0

    def assess(self, index: int) -> Assessment:
        signs = self._series[index].signs
        rises_db = self._rises_db(signs)
        # Noise lowers the modulation depth, so newly identified bearing damage counts at any level.
        is_new_damage = signs.has_damaged_bearing and not self._began_damaged
        for sign, rise_db in rises_db.items():
            track = self._tracks[sign]
            # After an alarm, only a pass shows that the change has gone.
            is_kept = sign == "change" and signs.is_doubted and track.is_over
            track.add(index, rise_db, counts_anyway=is_kept or (sign == "bearing" and is_new_damage))
        raised = {sign: track for sign, track in self._tracks.items() if track.is_raised}
        # A change of the recorder's gain or position is one step in level, with no other sign.
        if list(raised) == ["level"] and not self._since and raised["level"].is_a_small_step:
            raised = {}
        for sign, track in raised.items():
            self._since.setdefault(sign, track.rise_start)

        self._n_calm = 0 if raised else self._n_calm + 1
        # The model detects a lasting change in every recording, so one without it ends the warning.
        n_needed = 1 if list(self._since) == ["change"] else _CALM_RECORDINGS
        if _is_severe(raised):
            self._stage = "severe"
        elif raised and self._stage == "steady":
            self._stage = "worsening"
        # Bearing damage can go quiet for a while, but never heals. Other signs can really end.
        elif self._stage == "worsening" and "bearing" not in self._since and self._n_calm >= n_needed:
            self._stage, self._since = "steady", {}
        drivers = [self._driver(sign, index, is_raised=sign in raised) for sign in self._since]
        drivers.sort(key=lambda driver: driver.since)
        over_limit = tuple(sign for sign in rises_db if self._tracks[sign].is_over)
        return Assessment(self._stage, rises_db, tuple(drivers), over_limit)

    def _rises_db(self, signs: WearSigns) -> dict[str, float]:
        speed_hz = signs.speed_hz
        is_other_speed = bool(speed_hz and self._speeds_hz) and not any(
            math.isclose(speed_hz or 0, hz, rel_tol=_SAME_SPEED_SHARE) for hz in self._speeds_hz
        )
        rises_db = {
            sign: signs.levels_db[sign] - norm.usual_db
            for sign, norm in self._norms.items()
            if sign in signs.levels_db and (sign in ("bearing", "impacts", "change") or not is_other_speed)
        }
        return {sign: min(db, 0.0) if sign in signs.unheard else db for sign, db in rises_db.items()}

    def _driver(self, sign: str, index: int, *, is_raised: bool) -> Driver:
        since = self._since[sign]
        start_s, now_s = self._series[since - 1].time_s, self._series[index].time_s
        elapsed_s = None if start_s is None or now_s is None or now_s <= start_s else now_s - start_s
        return Driver(sign, self._tracks[sign].lately_db, since, elapsed_s, is_raised)


class _Track:
    """The rises of one sign."""

    def __init__(self, norm: Norm) -> None:
        self.limit_db, self._plain_db = norm.limit_db, norm.limit_db + norm.plain_db
        self.rise_start = 0  # the first entry after the last two normal ones in a row
        self._recent_db: list[float] = []
        self._are_over: list[bool] = []
        # The level that two recordings in a row reached, for as long as it has been rising.
        self._held_db = [0.0]

    def add(self, index: int, rise_db: float, *, counts_anyway: bool) -> None:
        usual_db = self.limit_db / 4
        if not any(self._are_over[-2:]) and max(self._recent_db[-2:], default=0.0) < usual_db:
            self.rise_start = index
        self._recent_db = [*self._recent_db, rise_db][-_RECENT:]
        self._are_over = [*self._are_over, counts_anyway or rise_db >= self.limit_db][-_RECENT:]
        held_db = min(self._recent_db[-2:])
        if held_db < usual_db:
            self._held_db = [held_db]
        elif held_db > self._held_db[-1]:
            self._held_db.append(held_db)

    @property
    def is_over(self) -> bool:
        return any(self._are_over[-1:])

    @property
    def is_raised(self) -> bool:
        is_plain = len(self._recent_db) >= 2 and min(self._recent_db[-2:]) >= self._plain_db
        return is_plain or sum(self._are_over) >= _HELD

    @property
    def lately_db(self) -> float:
        """The second highest recent rise, so that two recordings confirm it."""
        return sorted(self._recent_db[-_HELD:])[-2]

    @property
    def is_a_small_step(self) -> bool:
        step_db = max((after - before for before, after in pairwise(self._held_db)), default=0.0)
        return self.lately_db - step_db < self.limit_db / 2 and self.lately_db < self._plain_db


def _is_severe(raised: dict[str, _Track]) -> bool:
    """Early damage shows in one sign. Advanced damage is also louder, or has strong impacts."""
    # `change` reflects all the other signs, so it must not count as a second one.
    raised = {sign: track for sign, track in raised.items() if sign != "change"}
    if len(raised) >= 2 and raised.keys() & {"level", "impacts"}:
        return True
    # Level alone may come from the recorder. Modulation depth saturates early, so it cannot show severity.
    return any(
        sign not in ("level", "bearing") and track.lately_db >= max(_SEVERE_ALONE_DB, 2 * track.limit_db)
        for sign, track in raised.items()
    )


def _span(elapsed_s: float) -> Message:
    if elapsed_s >= 2 * 86_400:
        return Message("span-days", n=round(elapsed_s / 86_400))
    if elapsed_s >= 2 * 3600:
        return Message("span-hours", n=round(elapsed_s / 3600))
    return Message("span-minutes", n=max(1, round(elapsed_s / 60)))
