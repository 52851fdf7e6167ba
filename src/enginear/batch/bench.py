"""One station at the end of a production line. It tests a unit, keeps the proof, and only then answers."""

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
        """An ERROR is the bench's fault, and says nothing of the unit."""
        self.n_tests += 1
        if result != "ERROR":
            before, self._latest[serial] = self._latest.get(serial), result
            self.n_passed_at_once += before is None and result == "PASS"
            self.n_passed += (result == "PASS") - (before == "PASS")


class Station:
    def __init__(
        self, model: Model, take: Callable[[str], Take], *, log: Path | None, save: Path | None
    ) -> None:
        """`take` gets and judges the sound of a serial. `save` is a folder to keep each sound in."""
        if not model.healthy_labels:
            raise BadOption(Message("bench-needs-healthy"))
        self.shift = Shift()
        self._take, self._log, self._save, self._fingerprint = take, log, save, model.fingerprint
        self._last_serial = ""
        self._last_sha256: str | None = None
        if log:
            bench_log.append(log)

    def test(self, serial: str) -> Row:
        """The row for the log. Whatever goes wrong, also with the log, gives the result ERROR."""
        time, take, saved = datetime.now(UTC), None, None
        try:
            check_serial(serial)
            take = self._take(serial)
            verdict = self._with_repeat_noted(take, serial)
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

    def _with_repeat_noted(self, take: Take, serial: str) -> Verdict:
        verdict = take.verdict
        if take.sha256 and take.sha256 == self._last_sha256 and serial != self._last_serial:
            verdict = replace(
                verdict, notes=(*verdict.notes, Message("same-sound", serial=self._last_serial))
            )
        self._last_serial, self._last_sha256 = serial, take.sha256
        return verdict


def check_serial(serial: str) -> None:
    if not 0 < len(serial) <= LONGEST_SERIAL:
        raise BadOption(Message("bad-serial", longest=LONGEST_SERIAL))


def _row(facts: Row, verdict: Verdict) -> Row:
    return {**facts, "result": _RESULTS[verdict.state], **verdict.as_dict()}


def _file_name(serial: str, time: datetime, suffix: str) -> str:
    """The time comes first, so that no serial makes a hidden file, an option or a device's name."""
    spelt = quote(serial, safe="", errors="surrogateescape")[:_SERIAL_IN_NAME]
    return f"{time:%Y%m%dT%H%M%S.%fZ}_{spelt}{suffix}"
