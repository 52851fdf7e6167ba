"""Date recordings by their names and tags. The other names in a series often resolve an ambiguous one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import chain, pairwise, product
from pathlib import PurePath

from enginear.audio.timestamps import CLOCK_ERROR, Form, Stamp, WrittenDate, dates_in
from enginear.errors import BadDataset
from enginear.messages import Message

_LONGEST_USUAL_GAP = timedelta(days=366)
_ZONE_STEP, _WIDEST_ZONE = timedelta(minutes=30), timedelta(hours=14)
_TAG_DELAY = timedelta(minutes=3)  # some recorders name a file when it begins, and tag it when it ends
_NAMED_IN_UTC = re.compile(r"PXL_\d{8}_")  # by Pixel phones
_COUNT = re.compile(r"00(?!00)\d\d")  # in `240527_0001`, 0001 is a counter and not the time 00:01


def times_of_files(names: Sequence[str], tags: Sequence[Stamp | None]) -> list[Stamp | None]:
    """For each file, the time in its name, or else that of its tags. Raises BadDataset for a name in doubt.

    >>> times_of_files(["pump 06.05.2024.wav", "pump 20.05.2024.wav"], [None, None])[0].time
    datetime.datetime(2024, 5, 6, 0, 0)
    """
    dates = _dates_of_names(names)
    dates = [date and _as_tagged(date, tag) for date, tag in zip(dates, tags, strict=True)]
    return list(map(_joined, names, one_reading(dates), tags))


def one_reading(dates: Sequence[WrittenDate | None]) -> list[Stamp | None]:
    """Read all dates of one format in the same order of day, month and year. Raises BadDataset if unclear."""
    by_form: dict[Form, list[WrittenDate]] = defaultdict(list)
    for date in filter(None, dates):
        by_form[date.form].append(date)
    certain = [one[0].time for date in dates if date and len(one := [*date.readings.values()]) == 1]
    orders = {form: _order_of(alike, certain) for form, alike in by_form.items()}
    return [date.readings[orders[date.form]] if date else None for date in dates]


def _order_of(dates: Sequence[WrittenDate], certain: Sequence[datetime]) -> str:
    orders = list(dates[0].readings)
    for date in dates:
        if not (fitting := [order for order in orders if order in date.readings]):
            other = next(each for each in dates if not each.readings.keys() >= date.readings.keys())
            raise BadDataset(Message("dates-unlike", first=other.day, second=date.day))
        orders = fitting
    times = {order: [date.readings[order].time for date in dates] for order in orders}
    orders = [order for order in orders if _is_plausible([*times[order], *certain])] or orders
    # Recorders write 240527_1430 with the year first. Assume that, unless another order is more plausible.
    is_from_recorder = "ymd" in orders and all(date.day.isdigit() and date.clock for date in dates)
    if is_from_recorder and all(_is_stretched(times[order], times["ymd"]) for order in orders):
        return "ymd"
    for date in dates:
        if len(days := sorted({str(date.readings[order].time.date()) for order in orders})) > 1:
            raise BadDataset(Message("date-in-doubt", written=date.day, days=tuple(days)))
    return orders[0]


def _is_stretched(times: Sequence[datetime], others: Sequence[datetime]) -> bool:
    """Whether `times` are in the same order as `others`, with gaps that are at least as long."""
    pairs = sorted({(other.date(), time.date()) for other, time in zip(others, times, strict=True)})
    return all(later[1] - earlier[1] >= later[0] - earlier[0] for earlier, later in pairwise(pairs))


def _is_plausible(times: Iterable[datetime]) -> bool:
    """Reject an order that reads days as years, which would put the recordings years apart."""
    days = sorted({time.date() for time in times})
    has_come = days[-1] <= (datetime.now() + CLOCK_ERROR).date()
    return has_come and days[-1] - days[0] <= _LONGEST_USUAL_GAP * (len(days) - 1)


def _dates_of_names(names: Sequence[str]) -> list[WrittenDate | None]:
    """The date in each name. Of several candidates, take the one that all names have and that varies."""
    found = [_unhidden(dates_in(name)) for name in names]
    if all(_COUNT.fullmatch(date.clock) for date in chain(*found) if date.clock):
        found = [list(map(_without_clock, dates)) for dates in found]
    slots: dict[tuple[Form, int], list[WrittenDate]] = defaultdict(list)
    for dates in found:
        for slot, date in _by_slot(dates).items():
            slots[slot].append(date)
    n_dated, ranks = sum(map(bool, found)), {}
    for (form, nth), alike in slots.items():
        day_changes = len({date.day for date in alike}) > 1
        clock_changes = all(date.clock for date in alike) and len({date.clock for date in alike}) > 1
        is_fixed = not (day_changes or clock_changes) and len(alike) == n_dated
        has_hour = all(stamp.has_hour for stamp in alike[0].readings.values())
        is_number = form.may_be_number and is_fixed and (n_dated > 1 or not has_hour)
        is_chance = form.may_be_number and not has_hour and 2 * n_dated <= len(names)
        if not (is_number or is_chance):
            is_sure = not form.may_be_number
            has_own_clock = len(alike[0].span) > len(alike[0].day)
            changes = day_changes or (clock_changes and has_own_clock) or len(alike) < n_dated
            ranks[form, nth] = len(alike), changes, is_sure, is_sure and day_changes
    chosen = []
    for name, dates in zip(names, found, strict=True):
        ranked = [(ranks[slot], date) for slot, date in _by_slot(dates).items() if slot in ranks]
        best = [date for rank, date in ranked if rank == max(rank for rank, _ in ranked)]
        rivals = (date for date in best if not _is_near(date.readings.values(), best[0].readings.values()))
        if rival := next(rivals, None):
            raise BadDataset(Message("two-dates", name=name, first=best[0].day, second=rival.day))
        chosen.append(best[0] if best else None)
    return chosen


def _unhidden(dates: Sequence[WrittenDate]) -> list[WrittenDate]:
    """Drop candidates that overlap an unambiguous date or its time of day."""
    taken = {at for date in dates if not date.form.may_be_number for at in date.span}
    return [date for date in dates if not (date.form.may_be_number and date.span.start in taken)]


def _by_slot(dates: Sequence[WrittenDate]) -> dict[tuple[Form, int], WrittenDate]:
    return {(date.form, sum(x.form == date.form for x in dates[:at])): date for at, date in enumerate(dates)}


def _without_clock(date: WrittenDate) -> WrittenDate:
    days = {order: Stamp(time.replace(minute=0), False) for order, (time, _) in date.readings.items()}
    return replace(date, clock="", readings=days) if date.clock else date


def _is_near(some: Iterable[Stamp], others: Iterable[Stamp]) -> bool:
    return any(
        abs(one.time.date() - other.time.date()) <= CLOCK_ERROR for one, other in product(some, others)
    )


def _as_tagged(date: WrittenDate, tag: Stamp | None) -> WrittenDate:
    """Keep only the interpretations that fall on the tag's day, if there are any."""
    agreeing = {order: stamp for order, stamp in date.readings.items() if tag and _is_near([stamp], [tag])}
    return replace(date, readings=agreeing) if agreeing else date


def _joined(name: str, named: Stamp | None, tag: Stamp | None) -> Stamp | None:
    """Combine a name's time with a tag's. The name has priority, because an editor rewrites tags."""
    if named and named.has_hour and _NAMED_IN_UTC.match(PurePath(name).name):
        named = Stamp(named.time.replace(tzinfo=UTC), has_hour=True)
    if named is None or tag is None or not tag.has_hour or named.time.tzinfo:
        return named or tag
    if not named.has_hour:
        return tag if named.time.date() in (tag.time.date(), tag.time.astimezone().date()) else named
    # If the two differ by a time zone's offset, they are the same moment.
    gap = named.time - tag.time.replace(tzinfo=None)
    shift = round(gap / _ZONE_STEP) * _ZONE_STEP
    offset = shift + (tag.time.utcoffset() or timedelta())
    is_one_moment = abs(gap - shift) <= _TAG_DELAY and abs(offset) <= _WIDEST_ZONE
    return Stamp(named.time.replace(tzinfo=timezone(offset)), has_hour=True) if is_one_moment else named
