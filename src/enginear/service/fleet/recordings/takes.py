"""Decide which takes of one visit are judged together, and which clear nothing.

A Check that the phone's position may have caused gets one second take. No other recording soon after a Check
can clear it. Otherwise a person could keep recording until a take happens to pass.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from enginear.service import limits
from enginear.service.store import baselines, recordings, takes
from enginear.service.store.recordings import HEALTHY, Take
from enginear.service.store.rows import Db
from enginear.service.store.takes import TakeFacts

# The codes of a Check that another spot can settle.
OF_POSITION = {"borderline", "louder", "between-conditions"}
# The codes of a Check that is about how the sound was recorded. A new recording simply replaces it.
OF_CIRCUMSTANCE = {
    *("untaught-speed", "talking", "background", "narrow-band", "mostly-missing"),
    *("mostly-stopped", "probably-stopped", "stopped-or-faulty"),
}
Part = tuple[Take | None, str | None]  # with the id of the other take


def follow_takes(db: Db, machine_id: str, *, since: float) -> None:
    """Update the takes after recordings from that time on changed.

    Takes before the last recording that cleared the machine never change.
    """
    series = []
    for one in takes.newest_first(db, machine_id):
        if one.recorded_at < since and _clears(one) and one.take != "extra":
            break
        series.append(one)
    series.reverse()
    found = dict(parts(series, [baseline.started_at for baseline in baselines.in_force(db, machine_id)]))
    for one in series:
        take, other_id = found.get(one.id, (None, None))
        if (take, other_id) != (one.take, one.other_take_id):
            recordings.change(db, one.id, take=take, other_take_id=other_id)


@dataclass
class _Doubts:
    """What has been heard since the machine was last cleared."""

    waiting: TakeFacts | None = None  # the Check that has had no second take
    has_alarm: bool = False
    all_held_until: float = -math.inf
    # After an Alarm, only second takes are held. An ordinary recording may follow a quick repair.
    second_takes_held_until: float = -math.inf

    def holds(self, one: TakeFacts) -> bool:
        return one.recorded_at <= (
            self.second_takes_held_until if one.second_take_of else self.all_held_until
        )


def parts(series: Sequence[TakeFacts], baselines_at: Sequence[float] = ()) -> Iterator[tuple[str, Part]]:
    """The role of each recording that has one, by id. A later entry replaces an earlier one."""
    doubts, previous_at = _Doubts(), -math.inf
    for one in series:
        if any(previous_at < at <= one.recorded_at for at in baselines_at):
            doubts = _Doubts()
        previous_at = one.recorded_at
        first = None
        if doubts.waiting and _is_a_try(one):
            yield doubts.waiting.id, (None, None)
            first = (
                doubts.waiting if _is_second_take(one, of=doubts.waiting) and not doubts.has_alarm else None
            )
            doubts.waiting = None
        is_second = first is not None and (one.together_with == first.id or one.label is not None)
        is_extra = not is_second and one.label is None and doubts.holds(one)
        if first and is_second:
            yield first.id, ("first", one.id)
            yield one.id, ("second", first.id)
        elif is_extra:  # a second take too, until the two have been judged together
            yield one.id, ("extra", first.id if first else None)
        elif _wants_second_take(one) and not doubts.has_alarm:
            doubts.waiting = one
            yield one.id, ("open", None)

        if _clears(one) and not is_extra:
            doubts = _Doubts()
        else:
            _note(doubts, one, follows_doubt=is_second or is_extra)


def _is_a_try(one: TakeFacts) -> bool:
    """Whether it uses up a Check's one second take. A take that cannot be judged does not."""
    is_usable = one.own_status != "unusable" and not one.is_brief and one.own_code not in OF_CIRCUMSTANCE
    return is_usable and one.is_news


def _is_second_take(one: TakeFacts, *, of: TakeFacts) -> bool:
    return one.second_take_of == of.id and one.recorded_at <= of.recorded_at + limits.VISIT_S


def _wants_second_take(one: TakeFacts) -> bool:
    is_check = one.label is None and one.states == {"check"} and one.code in OF_POSITION
    return is_check and one.is_news and not one.stands_alone


def _clears(one: TakeFacts) -> bool:
    passed = one.label == HEALTHY if one.label else one.states == {"ok"} and not one.is_brief
    return passed and one.is_news


def _note(doubts: _Doubts, one: TakeFacts, *, follows_doubt: bool) -> None:
    is_alarm = one.label != HEALTHY if one.label else "alarm" in one.states
    is_check = one.label is None and not is_alarm and "check" in one.states
    doubts.has_alarm |= is_alarm
    if one.stands_alone or not (is_alarm or (is_check and one.code not in OF_CIRCUMSTANCE)):
        return
    doubts.second_takes_held_until = one.recorded_at + limits.VISIT_S
    if is_check or follows_doubt:
        doubts.all_held_until = doubts.second_takes_held_until
