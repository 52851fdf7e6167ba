"""One machine's unsent reports, which stay on disk until the service has them."""

import json
import logging
import threading
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from enginear.atomic import write_atomically
from enginear.errors import CannotWrite
from enginear.sensor.protocol import URGENT, Report, read_report

MOST_BYTES = 50_000_000  # of sound
MOST_REPORTS = 1000
_LAST = "last.json"
_CLOCK_STEP_S = 2.0  # a smaller change is drift, and does not mean that the clock was set
_log = logging.getLogger(__name__)


class Spool:
    """A report is SEQUENCE.json, and its sound SEQUENCE.flac. The newest that was sent stays as last.json."""

    def __init__(self, folder: Path, owed: threading.Event | None = None) -> None:
        self._folder, self._lock, self._owed = folder, threading.Lock(), owed or threading.Event()
        self._is_full, self._booted_at = False, _booted_at()
        found = filter(None, map(_read, folder.glob("[0-9]*.json")))
        self._reports = {report.sequence: report for report in sorted(found, key=lambda r: r.sequence)}
        self._sizes = {
            n: path.stat().st_size for n in self._reports if (path := self._path(n, "flac")).exists()
        }
        kept = {self._path(n, "flac") for n in self._sizes}
        for stray in {*folder.glob("[0-9]*.flac"), *folder.glob(".*.part")} - kept:  # left by a crash
            stray.unlink()
        known = filter(None, [_read(folder / _LAST), *self._reports.values()])
        self.last = max(known, key=lambda report: report.sequence, default=None)
        self._inherited = set(self._reports)  # from an earlier run, whose clock may have been different

    def __len__(self) -> int:
        return len(self._reports)

    def add(self, report: Report, sound: bytes | None = None) -> None:
        """With a full disk the report is still sent, but without sound, and a restart loses it."""
        with self._lock:
            self._follow_clock()
            try:
                if sound:
                    write_atomically(self._path(report.sequence, "flac"), sound)
                    self._sizes[report.sequence] = len(sound)
                write_atomically(self._path(report.sequence, "json"), json.dumps(asdict(report)).encode())
                self._is_full = False
            except CannotWrite as error:
                if not self._is_full:
                    _log.warning("%s", error)
                self._is_full = True
            self._reports[report.sequence] = self.last = report
            self._trim()
        self._owed.set()

    def in_turn(self) -> list[Report]:
        """The order of sending: state changes oldest first, and then the other reports newest first."""
        with self._lock:
            self._follow_clock()
            reports = list(self._reports.values())
        return sorted(reports, key=lambda r: (0, r.sequence) if r.purpose in URGENT else (1, -r.sequence))

    def sound(self, report: Report) -> bytes | None:
        try:
            return self._path(report.sequence, "flac").read_bytes()
        except OSError:
            return None

    def settle(self, report: Report) -> None:
        with self._lock:
            if self.last and report.sequence == self.last.sequence:
                with suppress(OSError):
                    self._path(report.sequence, "json").replace(self._folder / _LAST)
            self._drop(report.sequence)

    def _follow_clock(self) -> None:
        """If the clock was set, shift the waiting reports' times.

        A small computer often boots with a wrong time.
        """
        if abs(step_s := _booted_at() - self._booted_at) < _CLOCK_STEP_S:
            return
        self._booted_at += step_s
        for sequence in self._reports.keys() - self._inherited:
            self._reports[sequence] = report = replace(old := self._reports[sequence], at=old.at + step_s)
            with suppress(CannotWrite):
                write_atomically(self._path(sequence, "json"), json.dumps(asdict(report)).encode())

    def _trim(self) -> None:
        """Drop the least useful reports first, oldest first. The latest report always stays."""
        rank = {"summary": 0, "routine": 1, "baseline": 2, "change": 3, "alarm": 4}
        while sum(self._sizes.values()) > MOST_BYTES:
            self._drop_sound(min(self._sizes, key=lambda n: (rank[self._reports[n].purpose], n)))
        while len(self._reports) > MOST_REPORTS:
            # Drop alarms and their ends by age alone, or old alarms would displace every newer change.
            older = list(self._reports.values())[:-1]
            self._drop(min(older, key=lambda r: min(rank[r.purpose], rank["change"])).sequence)

    def _drop(self, sequence: int) -> None:
        self._reports.pop(sequence, None)
        with suppress(OSError):
            self._path(sequence, "json").unlink()
        self._drop_sound(sequence)

    def _drop_sound(self, sequence: int) -> None:
        if self._sizes.pop(sequence, None):
            with suppress(OSError):
                self._path(sequence, "flac").unlink()

    def _path(self, sequence: int, suffix: str) -> Path:
        return self._folder / f"{sequence}.{suffix}"


def _booted_at() -> float:
    """The boot time by the clock, which changes only if the clock is set. CLOCK_BOOTTIME includes sleep."""
    since_boot = getattr(time, "CLOCK_BOOTTIME", None)
    return time.time() - (time.monotonic() if since_boot is None else time.clock_gettime(since_boot))


def _read(path: Path) -> Report | None:
    try:
        return read_report(json.loads(path.read_bytes()))
    except (OSError, KeyError, TypeError, ValueError):
        return None
