"""One station at the end of a production line. It tests a unit, stores the result, and only then answers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from enginear.atomic import write_atomically
from enginear.batch import bench_log
from enginear.batch.bench_sources import Take
from enginear.batch.rows import Row
from enginear.diagnosis.verdict import State, Verdict
from enginear.errors import BadOption, EnginearError
from enginear.messages import Message
from enginear.model.model import Model

Result = Literal["PASS", "FAIL", "AGAIN", "ERROR"]
LONGEST_SERIAL = 200
_RESULTS: dict[State | None, Result] = {
    "ok": "PASS",
    "alarm": "FAIL",
    "check": "AGAIN",
    "retake": "AGAIN",
    None: "ERROR",
}
_SERIAL_IN_NAME = 150  # characters; a file name has 255 at most


@dataclass
class Shift:
    """The yield of one run. A unit counts once, however often it is tested."""

    started: datetime = field(default_factory=datetime.now)
    n_tests: int = 0
    n_passed_at_once: int = 0  # in their first test
    n_passed: int = 0  # in their latest test
    _latest: dict[str, Result] = field(default_factory=dict)

    @property
    def n_units(self) -> int:
        return len(self._latest)

    def add(self, serial: str, result: Result) -> None:
        """Count a test. An ERROR is not counted, because it says nothing about the unit."""
        self.n_tests += 1
        if result != "ERROR":
            before, self._latest[serial] = self._latest.get(serial), result
            self.n_passed_at_once += before is None and result == "PASS"
            self.n_passed += (result == "PASS") - (before == "PASS")


class Station:
    def __init__(
        self,
        model: Model,
        take: Callable[[str], Take],
        *,
        log: Path | None,
        save: Path | None,
        needs_new_sound: bool = True,
    ) -> None:
        """`take` records and judges the sound for a serial. `save` is a folder to keep each sound in.

        The same sound under a second serial means a stuck recorder, and gives AGAIN. If `needs_new_sound` is
        false, because the user chose each unit's file, it gets only a note.
        """
        if not model.healthy_labels:
            raise BadOption(Message("bench-needs-healthy"))
        self.shift = Shift()
        self._take, self._log, self._save, self._fingerprint = take, log, save, model.fingerprint
        self._needs_new_sound = needs_new_sound
        self._owners: dict[str, str] = {}  # each sound's first serial, by its hash, as the log spells it
        if log:
            bench_log.append(log)

    def test(self, serial: str) -> Row:
        """The row for the log. Whatever goes wrong, also with the log, gives the result ERROR."""
        time, take, saved = datetime.now(UTC), None, None
        try:
            check_serial(serial)
            take = self._take(serial)
            verdict = self._checked_for_repeat(take, serial)
            if self._save and take.sha256:
                path = self._save / _file_name(serial, time, take.suffix)
                write_atomically(path, take.content())
                saved = str(path)
        except EnginearError as error:
            verdict = Verdict("error", reason=error.message)
        facts = {
            "serial": serial[:LONGEST_SERIAL],
            "time": time.astimezone().isoformat(timespec="milliseconds"),
            "source": take and take.source,
            "saved": saved,
            "sha256": take and take.sha256,
            "model": self._fingerprint,
        }
        try:
            if self._log:
                bench_log.append(self._log, [_row(facts, verdict)])
        except EnginearError as error:
            verdict = Verdict("error", reason=error.message)
        self.shift.add(serial, _RESULTS[verdict.state])
        return _row(facts, verdict)

    def _checked_for_repeat(self, take: Take, serial: str) -> Verdict:
        verdict, spelt = take.verdict, bench_log.serial_cell(serial)
        if not take.sha256:
            return verdict
        if take.sha256 not in self._owners:
            logged = self._log and bench_log.first_serial(self._log, take.sha256)
            self._owners[take.sha256] = logged or spelt
        if (owner := self._owners[take.sha256]) == spelt:
            return verdict
        repeat = Message("same-sound", serial=owner)
        if self._needs_new_sound and verdict.status not in ("unusable", "error"):
            return Verdict("unusable", duration_s=verdict.duration_s, reason=repeat, notes=verdict.notes)
        return replace(verdict, notes=(*verdict.notes, repeat))


def check_serial(serial: str) -> None:
    if not 0 < len(serial) <= LONGEST_SERIAL:
        raise BadOption(Message("bad-serial", longest=LONGEST_SERIAL))


def _row(facts: Row, verdict: Verdict) -> Row:
    return {**facts, "result": _RESULTS[verdict.state], **verdict.as_dict()}


def _file_name(serial: str, time: datetime, suffix: str) -> str:
    """The time comes first, so that a serial cannot make the name a hidden file, an option or a device."""
    spelt = quote(serial, safe="", errors="surrogateescape")[:_SERIAL_IN_NAME]
    return f"{time:%Y%m%dT%H%M%S.%fZ}_{spelt}{suffix}"
