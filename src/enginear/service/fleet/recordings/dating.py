"""When a recording or a report was made. A doubtful time may raise a state, and never clears one.

- A time is sure where a sender or a person gives it, and it can be true.
- The time in a file's name or tags may be slow. Healthy sound counts from it, and trouble until it arrived.
- A time that cannot be true is unknown, like a missing one. Healthy sound then clears nothing.

`states/of_machines.py` applies this, using each recording's `recorded_at`, `made_by` and `time_source`.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from enginear.audio import metadata
from enginear.datasets.dates import times_of_files
from enginear.errors import BadDataset
from enginear.messages import Message
from enginear.service.errors import Refused
from enginear.service.store.recordings import TimeSource

_EARLIEST = 86_400  # local time has no date before 1970 on some systems
_SLACK_S = 60  # two clocks that are both right may differ by this, and a request may take it to arrive
_SLOWEST_BYTES_PER_S = 25_000
Dated = tuple[float, TimeSource]


@dataclass(frozen=True)
class Times:
    """The times that come with an upload. All except `arrived_at` are by the sender's clock."""

    arrived_at: float  # when the request began, however long the upload took
    recorded_at: float | None = None
    sent_at: float | None = None
    modified_at: float | None = None  # of a file whose time of recording the sender does not know

    def date(self, file: Path, name: str = "") -> Dated:
        """Decide when a file was recorded. `name` is the file name that it was sent with."""
        at, source = self._claimed(file, name)
        _check_dated(at)
        return checked((at, source), arrived_at=self.arrived_at)

    def _claimed(self, file: Path, name: str) -> Dated:
        if self.recorded_at is not None:
            return self.recorded_at + self._clock_error_s(file), "sender"
        tag = metadata.tagged(file)
        try:
            [named], is_in_doubt = times_of_files([name], [tag]), False
        except BadDataset:
            named, is_in_doubt = None, True
        if named and not named.has_hour and named.time.date() == date.fromtimestamp(self.arrived_at):
            named = None  # today's date with no hour adds nothing to the arrival time
        if own := metadata.earliest(filter(None, (tag, named))):
            return own.time.timestamp(), "file" if own.has_hour else "unknown"
        if self.modified_at is None:
            return self.arrived_at, "unknown" if is_in_doubt else "sender"
        is_known = self.modified_at > metadata.EARLIEST.timestamp()  # a missing date appears as 1601 or 1980
        return self.modified_at + self._clock_error_s(file) if is_known else self.arrived_at, "unknown"

    def _clock_error_s(self, file: Path) -> float:
        """The sender's clock error.

        A delay that the upload can explain is ignored, since a proxy may buffer it.
        """
        gap_s = 0 if self.sent_at is None else self.arrived_at - self.sent_at
        return 0 if 0 <= gap_s <= _SLACK_S + file.stat().st_size / _SLOWEST_BYTES_PER_S else gap_s


def checked(claimed: Dated, *, arrived_at: float, not_before: float = 0) -> Dated:
    """Treat an impossible time as unknown, and use the arrival time in its place."""
    at, source = claimed
    is_possible = not_before - _SLACK_S <= at <= arrived_at + _SLACK_S
    return (min(at, arrived_at), source) if is_possible else (arrived_at, "unknown")


def given_by_person(at: float, *, received_at: float, now: float) -> float:
    """Raises Refused for an impossible time. "Now" for a file that arrived earlier means its arrival time."""
    _check_dated(at)
    if at > now + _SLACK_S:
        raise Refused(Message("in-the-future"))
    return min(at, received_at)


def _check_dated(at: float) -> None:
    if at < _EARLIEST:
        raise Refused(Message("before-1970"))


def in_milliseconds(at: float) -> float:
    """Rounded to milliseconds, as the API gives it."""
    return datetime.fromisoformat(iso_time(at)).timestamp()


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
