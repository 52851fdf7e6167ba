from dataclasses import replace

import pytest

from enginear.errors import CannotWrite
from enginear.sensor import spool as module
from enginear.sensor.client import Away, RefusedByService
from enginear.sensor.folder import MachineFolder
from enginear.sensor.listener import Listener
from enginear.sensor.protocol import Assignment, Report
from enginear.sensor.sending import Sender
from enginear.sensor.spool import Spool

ASSIGNED = Assignment(machine_id="m", name="Pump", epoch="1", model=None, room_db=None, last=None)


def filled(folder, purposes, sound=None):
    spool = Spool(folder)
    for n, purpose in enumerate(purposes.split(), 1):
        fields = {"machine_id": folder.name, "epoch": "1", "source": "", "hearing": "running"}
        spool.add(
            Report(**fields, sequence=n, at=n, purpose=purpose), None if purpose == "summary" else sound
        )
    return spool


def order(spool):
    return [report.sequence for report in spool.in_turn()]


def test_changes_go_first_and_in_order_also_after_a_restart(tmp_path):
    filled(tmp_path, "summary change routine alarm summary", b"sound")
    (tmp_path / "9.flac").write_bytes(b"its report was never written")
    (tmp_path / "8.json").write_text("{damaged")
    spool = Spool(tmp_path)
    assert order(spool) == [2, 4, 5, 3, 1]
    for report in spool.in_turn():
        spool.settle(report)
    assert (len(Spool(tmp_path)), Spool(tmp_path).last.sequence) == (0, 5)
    assert not list(tmp_path.glob("*.flac"))


def test_it_is_bounded_and_gives_up_alarms_last(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MOST_REPORTS", 4)
    monkeypatch.setattr(module, "MOST_BYTES", 10)
    filled(tmp_path, "alarm summary routine change routine alarm summary", b"12345")
    assert order(Spool(tmp_path)) == [1, 4, 6, 7]
    assert sorted(file.name for file in tmp_path.glob("*.flac")) == ["1.flac", "6.flac"]


def test_with_a_full_disk_an_alarm_is_still_owed(tmp_path, monkeypatch):
    def refuse(*_):
        raise CannotWrite("No space left on device")

    monkeypatch.setattr(module, "write_atomically", refuse)
    assert order(filled(tmp_path, "alarm", b"sound")) == [1]


class Service:
    """Stands in for the client. `refuse` gives the error for a report, if any."""

    def __init__(self, refuse):
        self.taken, self._refuse = [], refuse

    def send(self, report, sound):
        if error := self._refuse(report, sound):
            raise error
        self.taken.append((report.machine_id, report.sequence))
        return ASSIGNED


def sent(service, *spools):
    listeners = {MachineFolder(n): Listener(ASSIGNED, None, one, source="") for n, one in enumerate(spools)}
    sender = Sender(service, listeners)
    while sender.step() == 0:
        pass
    return service.taken


@pytest.mark.parametrize(("status", "still_owed"), [(503, [1, 2]), (507, [1, 2]), (422, [])])
def test_a_change_does_not_wait_for_its_sound(tmp_path, status, still_owed):
    spool = filled(tmp_path / "a", "alarm change", b"sound")
    service = Service(lambda _, sound: sound and RefusedByService(status, "any", ""))
    assert (sent(service, spool), order(spool)) == ([("a", 1), ("a", 2)], still_owed)


@pytest.mark.parametrize(
    "error", [Away(""), RefusedByService(401, "wrong-token", ""), RefusedByService(413, "", "a proxy")]
)
def test_nothing_is_dropped_while_the_service_is_away(tmp_path, error):
    spool = filled(tmp_path / "a", "alarm summary", b"sound")
    assert (sent(Service(lambda *_: error), spool), order(spool)) == ([], [1, 2])


def test_a_deleted_machine_holds_up_no_other(tmp_path):
    service = Service(
        lambda report, _: report.machine_id == "a" and RefusedByService(404, "not-this-sensors", "")
    )
    assert sent(service, filled(tmp_path / "a", "alarm"), filled(tmp_path / "b", "summary")) == [("b", 1)]


def test_waiting_reports_keep_their_age_when_the_clock_is_set(tmp_path, monkeypatch):
    filled(tmp_path, "change")
    spool, booted_at = Spool(tmp_path), module._booted_at()
    spool.add(replace(spool.last, sequence=2, at=100, purpose="alarm"))
    monkeypatch.setattr(module, "_booted_at", lambda: booted_at + 1e9)
    for owed in (spool.in_turn(), Spool(tmp_path).in_turn()):  # also after a restart
        assert [report.at for report in owed] == [1, pytest.approx(1e9 + 100, abs=1)]
