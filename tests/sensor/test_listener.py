"""Samples in, reports out. All sound is the simulated motor's."""

import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from enginear.datasets.simulated import RATE_HZ
from enginear.sensor.listener import DEAF_AFTER_S, Listener
from enginear.sensor.protocol import Assignment, ModelId
from enginear.sensor.spool import Spool

pytestmark = pytest.mark.slow
SHARED = Assignment(machine_id="m", name="Pump", epoch="1", model=ModelId("m", 1), room_db=None, last=None)
OWN, UNTAUGHT = replace(SHARED, model=ModelId("own", 1)), replace(SHARED, model=None)


class Box:
    def __init__(self, folder, model):
        self.now, self._folder, self._model = 0.0, folder, model

    def start(self, assignment=SHARED):
        self.spool, model = Spool(self._folder), assignment.model and self._model
        self.listener = Listener(assignment, model, self.spool, source="test", clock=lambda: self.now)
        return self

    def hear(self, samples, rate_hz=RATE_HZ):
        self.listener.feed(samples, rate_hz)
        return self

    def reports(self, *purposes):
        owed = sorted(self.spool.in_turn(), key=lambda report: report.sequence)
        return [report for report in owed if report.purpose in purposes]

    def told(self):
        """The hearing or the state, of each change."""
        changes = self.reports("alarm", "change")
        return [r.state or r.hearing for r in changes if r.state or r.hearing != "starting"]

    def sound(self, report):
        return soundfile.read(io.BytesIO(self.spool.sound(report)), dtype="float32")[0]


@pytest.fixture
def box(tmp_path, model):
    return Box(tmp_path, model)


def level_db(samples):
    return float(20 * np.log10(samples.std()))


def quiet_room(splice, seconds, below_db=10):
    return splice(("room", seconds)) * 10 ** ((40 - below_db) / 20)


def with_talk(samples):
    """Vowels with a gliding pitch."""
    time_s = np.arange(len(samples)) / RATE_HZ
    cycles = np.cumsum(150 + 40 * np.sin(2 * np.pi * 1.3 * time_s)) / RATE_HZ
    voice = sum(np.sin(2 * np.pi * n * cycles) / n for n in range(1, 20)) * (time_s * 3 % 1 < 0.7)
    return (samples + 2 * voice * samples.std() / voice.std()).astype(np.float32)


def test_an_alarm_goes_with_its_sound_and_none_from_before(box, splice):
    samples = splice(("healthy", 12), ("bearing", 20), ("healthy", 8))
    assert box.start().hear(samples).told() == ["ok", "alarm", "ok"]
    (alarm,) = box.reports("alarm")
    assert (alarm.label, alarm.in_bursts) == ("bearing", False)
    assert box.sound(alarm) == pytest.approx(samples[12 * RATE_HZ : 18 * RATE_HZ], abs=1e-6)
    assert box.sound(box.reports("routine")[1]) == pytest.approx(
        samples[18 * RATE_HZ : 28 * RATE_HZ], abs=1e-6
    )


def test_a_machine_that_is_faulty_from_the_start_is_never_ok(box, splice):
    assert box.start().hear(splice(("bearing", 8))).told() == ["alarm"]


def test_neither_a_restart_nor_a_new_model_clears_or_repeats_an_alarm_in_bursts(box, splice, model):
    bursts = splice(*[("healthy", 14), ("bearing", 4)] * 4)
    assert box.start().hear(bursts).reports("alarm")[0].in_bursts
    box.start().hear(bursts)
    box.listener.assign(replace(SHARED, model=ModelId("m", 2)), model)
    assert box.hear(bursts).told() == ["ok", "check", "alarm"]
    assert box.start().hear(splice(("healthy", 110))).told() == ["ok", "check", "alarm"]
    assert box.hear(splice(("healthy", 12))).told() == ["ok", "check", "alarm", "ok"]


def test_a_new_baseline_forgets_the_alarm(box, splice):
    box.start().hear(splice(("bearing", 8)))
    assert box.start(replace(UNTAUGHT, epoch="2")).hear(splice(("bearing", 4))).told() == [
        "alarm",
        "learning",
    ]


def test_an_ok_is_the_word_of_the_model_that_gave_it(box, splice, model):
    box.start().hear(splice(("healthy", 8)))
    box.listener.assign(replace(SHARED, model=ModelId("m", 2)), model)
    for part, version in (("room", 1), ("healthy", 2)):
        box.hear(splice((part, 8))).listener.tick(is_last=True)
        assert (box.spool.last.state, box.spool.last.model.version) == ("ok", version)


def test_lasting_doubt_is_not_ok(box, splice):
    box.start().hear(splice(("healthy", 8), ("clipped", 28)))
    assert box.told() == ["ok"]
    box.hear(splice(("clipped", 4)))
    assert box.told() == ["ok", "check"]
    assert box.start().hear(splice(("healthy", 20))).told() == ["ok", "check"]
    assert box.hear(splice(("healthy", 12))).told() == ["ok", "check", "ok"]


def test_a_strange_microphone_gathers_in_place_of_alarming(box, splice):
    box.start().hear(splice(("rattle", 100)))
    assert box.told() == ["learning"]
    assert {report.model for report in box.reports("baseline")} == {None}


def test_a_machine_that_stood_still_at_first_is_still_recognised(box, splice):
    assert box.start().hear(splice(("room", 70), ("healthy", 60))).told() == ["learning", "ok"]


def test_its_own_model_needs_no_trial(box, splice):
    assert box.start(OWN).hear(splice(("rattle", 8))).told() == ["running", "alarm"]


def test_gathering_is_spread_over_time_and_ways_of_running(box, splice):
    parts = splice(("healthy", 150)), quiet_room(splice, 12), with_talk(splice(("healthy", 120)))
    gathered = box.start(UNTAUGHT).hear(np.concatenate(parts)).reports("baseline")
    below_db = [round(level_db(parts[0]) - level_db(box.sound(report))) for report in gathered]
    assert below_db == [0, 0, 0, 0, 10]  # after 0, 15, 45 and 105 s; then the stop; and no talk
    assert box.told() == ["learning"]


def test_routine_recordings_hold_no_talk(box, splice):
    box.start().hear(splice(("healthy", 8))).hear(with_talk(splice(("healthy", 30))))
    assert (box.reports("routine"), box.told()) == ([], ["ok"])
    assert len(box.hear(splice(("healthy", 30))).reports("routine")) == 1


def test_what_passes_for_talk_does_not_stay_ok(box, splice):
    box.start().hear(splice(("healthy", 8))).hear(with_talk(splice(("healthy", 124))))
    assert box.told() == ["ok", "check"]
    assert box.spool.sound(box.reports("change")[-1]) is None


def test_a_room_full_of_talk_is_offered_by_its_level_alone(box, splice):
    room = with_talk(quiet_room(splice, 30, below_db=17))
    box.start(UNTAUGHT).hear(splice(("healthy", 12))).hear(room).listener.tick(is_last=True)
    assert len(box.reports("baseline")) == 1
    assert box.spool.last.quiet_db == pytest.approx(level_db(room), abs=1)


@pytest.mark.parametrize(("is_taught", "told"), [(False, ["ok", "check"]), (True, ["ok"])])
def test_a_stop_in_a_loud_room_can_be_taught(box, splice, is_taught, told):
    room = quiet_room(splice, 40)
    box.start(replace(SHARED, room_db=level_db(room) if is_taught else None))
    assert box.hear(splice(("healthy", 10))).hear(room).hear(splice(("healthy", 10))).told() == told
    assert ("stopped" in [report.hearing for report in box.reports("summary")]) == is_taught


def test_a_taught_stop_hides_no_fault_and_clears_no_alarm(box, splice):
    room, healthy, faulty = quiet_room(splice, 40), splice(("healthy", 10)), splice(("rattle", 40))
    box.start(replace(SHARED, room_db=level_db(room))).hear(healthy).hear(room)
    box.hear(faulty * 10 ** ((level_db(healthy) - 5 - level_db(faulty)) / 20))
    assert box.told() == ["ok", "check"]
    sister_machine = splice(("healthy", 20)) * 10 ** (-10 / 20)
    assert box.hear(faulty).hear(sister_machine).told() == ["ok", "check", "alarm"]


@pytest.mark.parametrize("trouble", ["no-sound", "silence", "stuck", "low-rate", "model"])
def test_it_never_goes_deaf_unnoticed(box, splice, model, trouble):
    healthy = splice(("healthy", 40))
    box.start().hear(healthy[: 8 * RATE_HZ])
    if trouble == "no-sound":
        box.now += DEAF_AFTER_S
        box.listener.tick()
    elif trouble == "model":
        box.listener.assign(SHARED, None)
        box.hear(healthy).listener.assign(SHARED, model)
    elif trouble == "low-rate":
        box.hear(healthy[::2], RATE_HZ // 2)
    else:
        box.hear(np.resize(healthy[:4096], len(healthy)) * (trouble == "stuck"))
    assert (box.told(), box.spool.last.trouble) == (["ok", "deaf"], trouble.replace("stuck", "silence"))
    assert "ok" not in box.hear(splice(("bearing", 12))).told()[2:]
    assert (box.spool.last.state, box.spool.last.hearing) == ("alarm", "running")


@pytest.mark.parametrize(("part", "seconds", "told"), [("healthy", 1, "deaf"), ("rattle", 8, "learning")])
def test_a_stream_that_keeps_dying_is_noticed(box, splice, part, seconds, told):
    box.start()
    for _ in range(10):
        box.now += 8
        box.hear(splice((part, seconds))).listener.interrupt()
        box.listener.tick()
    assert box.told() == [told]


def test_an_alarm_that_flaps_sends_every_change_but_not_every_sound(box, splice):
    box.start().hear(splice(*[("healthy", 8), ("bearing", 8)] * 12))
    changes = [report for report in box.reports("alarm", "change") if report.state]
    assert [bool(box.spool.sound(report)) for report in changes] == [True] * 20 + [False] * 4


def test_an_alarm_keeps_its_name_and_its_id_while_it_lasts_also_over_a_restart(box, splice):
    noise = np.random.default_rng(0).standard_normal(14 * RATE_HZ).astype(np.float32)
    fault = splice(("bearing", 14))
    box.start(OWN).hear(splice(("healthy", 8))).hear(fault).hear(noise * fault.std())
    box.start(OWN).hear(noise * fault.std()).hear(fault).listener.tick(is_last=True)
    (alarm,) = box.reports("alarm")
    during = [r for r in box.spool.in_turn() if r.sequence >= alarm.sequence]
    assert {(r.state, r.label, r.alarm_id) for r in during} == {("alarm", "bearing", alarm.sequence)}
