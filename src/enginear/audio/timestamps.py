"""Find the dates and times in a name, a cell or a tag, with every possible interpretation of each."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from time import tzname
from typing import NamedTuple

CLOCK_ERROR = timedelta(days=1)  # of a recorder that is set to another time zone
# In English, German, Spanish and French. The first three or more letters of a name are enough.
_MONTHS = (
    *("january januar jänner enero janvier", "february februar febrero février", "march märz mrz marzo mars"),
    *("april abril avril", "may mai mayo", "june juni junio juin", "july juli julio juillet"),
    *("august agosto août", "september septiembre septembre", "october oktober octubre octobre"),
    *("november noviembre novembre", "december dezember diciembre décembre"),
)
_MONTH_NUMBERS = {
    name[:n]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for n in range(3, 11)
}
del _MONTH_NUMBERS["jui"]  # juin or juillet
MONTH = rf"(?<![^\W\d_])({'|'.join(_MONTH_NUMBERS)})(?![^\W\d_])"
_YEAR, _PART, _DAY = r"((?:19|20)\d\d)", r"(\d\d?)", r"(\d\d?)(?:st|nd|rd|th|er)?"
_MARK, _SPACE = r"(?P<mark>[-_./: ]|\. )", r"(?:[-_./, ]{0,2}| de | of )"
_YEAR_FIRST, _YEAR_LAST, _ANY = ("ymd",), ("dmy", "mdy"), ("ymd", "dmy", "mdy")


class Form(NamedTuple):
    """A date format. `orders` lists which of the pattern's three groups may be day, month and year."""

    pattern: str
    orders: tuple[str, ...]
    may_be_number: bool = False  # an equipment or a serial number may look the same
    first_year: int = 1990


_FORMS = (
    Form(rf"{_YEAR}{_MARK}{_PART}(?P=mark){_PART}", _YEAR_FIRST),
    Form(rf"{_YEAR}[年년] ?{_PART}[月월] ?{_PART}[日일]", _YEAR_FIRST),
    Form(rf"{_YEAR}{_SPACE}{MONTH}{_SPACE}{_PART}", _YEAR_FIRST),
    Form(rf"{_PART}{_MARK}{_PART}(?P=mark){_YEAR}", _YEAR_LAST),
    Form(rf"{_DAY}{_SPACE}{MONTH}{_SPACE}{_YEAR}", ("dmy",)),
    Form(rf"{MONTH}{_SPACE}{_DAY}[-_./, ]{{1,2}}{_YEAR}", ("mdy",)),
    Form(rf"{_DAY}{_SPACE}{MONTH}{_SPACE}(\d\d)(?![.:]\d)", ("dmy",), may_be_number=True),
    Form(rf"{_PART}(?P<mark>[-_./]){_PART}(?P=mark){_PART}", _ANY, may_be_number=True, first_year=2000),
    Form(rf"{_YEAR}(\d\d)(\d\d)", _YEAR_FIRST, may_be_number=True),
    Form(rf"(\d\d)(\d\d){_YEAR}", _YEAR_LAST, may_be_number=True),
    Form(r"(\d\d)(\d\d)(\d\d)", _ANY, may_be_number=True, first_year=2010),
)
_UNIX = Form(r"(?<!\d)(1[3-9]\d{8})(?:\d{3}|\.\d+)?(?!\d)", _YEAR_FIRST, may_be_number=True)  # 2011 to 2033
# Only unambiguous abbreviations, so not CST or IST. A separate Z in a name is taken as an axis.
_ZONE_HOURS = {
    **{"utc": 0, "gmt": 0, "z": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3},
    **{"jst": 9, "kst": 9, "aest": 10, "aedt": 11, "edt": -4, "est": -5, "mdt": -6, "pdt": -7, "pst": -8},
}
_CLOCK = re.compile(
    r"(?P<early_half>(?:오전|오후|午前|午後|上午|下午) ?)?"
    r"(?P<hour>\d\d|\d(?!\d)|\d(?=\d\d ?[ap]m))"
    r"(?:(?P<mark>[-_.:h ]?)(?P<minute>\d\d)(?:(?:(?P=mark)|m)(?P<second>\d\d)(?:[.,]\d+|\d{3}|s)?)?)?(?!\d)"
    r"(?:[-_ ]?(?P<half>[ap])\.? ?m(?![a-z])\.?)?(?! ?(?:rpm|k?hz|kw|db))"
    rf"(?:(?:[-_ (]{{1,2}}(?!z))?(?P<letters>{'|'.join(_ZONE_HOURS)})(?![a-z]))?"
    r"(?: ?(?P<sign>[-+\u2212])(?P<hours>0?\d|1[0-4])(?:[-_.:]?(?P<minutes>00|30|45))?(?!\d))?\)?",
    re.IGNORECASE,
)
_TO_CLOCK = re.compile(r"\.?,? (?:at|um|à|a las?) |[-_.,T (]{0,3}", re.IGNORECASE)
_AFTERNOON = "p", "P", "오후", "午後", "下午"
_SPREADSHEET_DAYS = re.compile(r"([345]\d{4})(?: 0)?(?:[.,](\d+))?")
_SPREADSHEET_ZERO = datetime(1899, 12, 30)
# What may follow a date in a cell: a word for the hour, this computer's own zone, or a remark in brackets.
_TRIMMINGS = rf"(?i)\W*(uhr|h|hrs|{'|'.join(map(re.escape, tzname))})?\W*([(\[]\D*)?"


class Stamp(NamedTuple):
    time: datetime  # with no time zone, it is this computer's
    has_hour: bool  # a day without its hour counts as midnight


@dataclass(frozen=True)
class WrittenDate:
    form: Form
    day: str  # as written
    clock: str  # the time of day as written, or empty
    span: range  # the position in the text of the date and any time after it
    readings: Mapping[str, Stamp]  # by the order of the parts, such as "dmy"


def dates_in(text: str) -> list[WrittenDate]:
    """All that may be one. They overlap where the digits can be divided in several ways.

    >>> [list(date.readings) for date in dates_in("pump 06.05.2024 2.30pm")]
    [['dmy', 'mdy']]
    """
    text = unicodedata.normalize("NFKC", text)
    found = [date for form in _FORMS for date in _dates_of_form(text, form)]
    for unix in re.finditer(_UNIX.pattern, text):
        if (time := datetime.fromtimestamp(int(unix[1]), UTC)) < datetime.now(UTC) + CLOCK_ERROR:
            found.append(WrittenDate(_UNIX, unix[0], "", range(*unix.span()), {"ymd": Stamp(time, True)}))
    return found


def date_of_cell(cell: str) -> WrittenDate | None:
    """None unless the cell is a date and nothing else."""
    cell = " ".join(unicodedata.normalize("NFKC", cell).split())
    cell = re.sub(r"(?i)^(\D+\d\d?) (\d\d:.*) (\d{4})$", r"\1 \3 \2", cell)  # as `date` prints it
    if days := _SPREADSHEET_DAYS.fullmatch(cell):
        time = _SPREADSHEET_ZERO + timedelta(seconds=round(86_400 * float(f"{days[1]}.{days[2] or 0}")))
        cell = time.isoformat()
    for date in dates_in(cell):
        before, after = (
            part.replace(date.clock, "", 1) for part in (cell[: date.span.start], cell[date.span.stop :])
        )
        if not re.search(r"\d", before) and re.fullmatch(_TRIMMINGS, after):
            return date
    return None


def _dates_of_form(text: str, form: Form) -> Iterator[WrittenDate]:
    pattern = re.compile(rf"(?<!\d){form.pattern}(?=\D|$|\d{{4}}(?:\d\d|\d{{5}})?(?!\d))", re.IGNORECASE)
    at = 0
    while found := pattern.search(text, at):
        at, end = found.start() + 1, found.end()
        parts = [part for n, part in enumerate(found.groups(), 1) if n != pattern.groupindex.get("mark")]
        start = gap.end() if (gap := _TO_CLOCK.match(text, end)) else end
        clock = _clock_at(text, start, is_beside_date=True)
        if text[end : end + 1].isdigit() and (not clock or len(found[0]) < 8):
            continue  # it is the start of a longer number
        end = start + len(clock.text) if clock else end
        clock = clock or _clock_elsewhere(f"{text[: found.start()]} {text[end:]}")
        readings = {order: stamp for order in form.orders if (stamp := _read(parts, order, form, clock))}
        if readings:
            yield WrittenDate(form, found[0], clock.text if clock else "", range(at - 1, end), readings)


class _Clock(NamedTuple):
    text: str
    since_midnight: timedelta
    zone: timezone | None


def _read(parts: list[str], order: str, form: Form, clock: _Clock | None) -> Stamp | None:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    with suppress(ValueError):
        number = _MONTH_NUMBERS.get(month.lower()) or int(month)
        time = datetime(int(year) + 2000 * (len(year) == 2), number, int(day))
        if time.year >= form.first_year and not (form.may_be_number and time > datetime.now() + CLOCK_ERROR):
            time = time.replace(tzinfo=clock.zone) + clock.since_midnight if clock else time
            return Stamp(time, has_hour=clock is not None)
    return None


def _clock_elsewhere(text: str) -> _Clock | None:
    starts = (digits.start() for digits in re.finditer(r"(?<![^\W_])\d", text))
    return next(filter(None, (_clock_at(text, start, is_beside_date=False) for start in starts)), None)


def _clock_at(text: str, start: int, *, is_beside_date: bool) -> _Clock | None:
    """Parse a time of day.

    Plain digits count only right after a date, since they may be a count or a speed.
    """
    if (found := _CLOCK.match(text, start)) is None:
        return None
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    half, mark = found["half"] or found["early_half"], found["mark"]
    is_bare = not half and mark not in (":", "h")
    is_whole = found["second"] or (
        found["minute"] and mark != " " and (len(found["hour"]) == 2 or mark == ".")
    )
    if (is_bare and not (is_beside_date and is_whole)) or hour > 23 or max(minute, second) > 59:
        return None
    hour = hour % 12 + 12 * (half.strip() in _AFTERNOON) if half and hour <= 12 else hour
    letters, end = found["letters"], found.end()
    zone = timezone(timedelta(hours=_ZONE_HOURS[letters.casefold()])) if letters else None
    # In a name, a hyphen may also introduce a count or a speed.
    is_iso = mark == ":" or text[start - 1 : start] == "T"
    is_padded = found["second"] and (found["hours"] or "").startswith("0")
    is_offset = zone == UTC or found["sign"] == "+" or (found["minutes"] and (is_iso or is_padded))
    if found["sign"] and (is_offset or (mark == ":" and len(found["hours"]) == 2)):
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        zone = timezone(offset if found["sign"] == "+" else -offset)
    elif found["sign"]:
        end = found.start("sign")
    return _Clock(text[start:end], timedelta(hours=hour, minutes=minute, seconds=second), zone)
