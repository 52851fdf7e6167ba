import dataclasses
import gc
import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enginear.audio.recording import Sound
from enginear.datasets.simulated import RATE_HZ
from enginear.diagnosis.clips import AlarmClips
from enginear.errors import BadOption
from enginear.monitoring.monitor import watch
from enginear.monitoring.normal import normal_labels


def events(readings):
    return [(reading.event, reading.end_s) for reading in readings if reading.event]


@pytest.fixture(scope="module")
def eventful(splice, listen_to):
    samples = splice(("silence", 0.3), ("healthy", 3.1), ("rattle", 7), ("silence", 2.5), ("room", 3.2))
    return samples, listen_to(samples)


@given(sizes=st.lists(st.integers(1, 100) | st.integers(1, 5 * RATE_HZ), min_size=1, max_size=12))
def test_any_chunking_gives_the_same_readings(model, eventful, sizes):
    samples, whole = eventful
    cuts = itertools.takewhile(len(samples).__gt__, itertools.accumulate(itertools.cycle([*sizes, 4000])))
    chunked = list(watch(model, Sound(RATE_HZ, iter(np.split(samples, list(cuts))))))

    assert events(whole)
    for got, wanted in zip(chunked, whole, strict=True):
        got, wanted = got.as_dict(), wanted.as_dict()
        # Windows are scored in batches, whose size can change the last digit of a float32 sum.
        assert got.pop("probabilities") == pytest.approx(wanted.pop("probabilities"), abs=2e-4)
        assert got.pop("notes") == wanted.pop("notes")
        assert got == pytest.approx(wanted, abs=2e-4)


def test_a_window_gets_the_verdict_that_it_would_as_a_file(model, splice, listen_to):
    samples = splice(("bearing", 2))
    assert [reading.verdict for reading in listen_to(samples)] == [model.diagnose(samples, rate=RATE_HZ)]


def test_a_reading_comes_before_more_sound_is_asked_for(model, splice):
    blocks = iter(np.split(splice(("healthy", 6)), 6))
    assert next(watch(model, Sound(RATE_HZ, blocks))).end_s == 2
    assert len(list(blocks)) == 4


@pytest.mark.parametrize(("fault", "label"), [("bearing", "bearing"), ("rattle", None)])
def test_a_lasting_fault_raises_the_alarm_and_lasting_health_clears_it(splice, listen_to, fault, label):
    readings = listen_to(splice(("healthy", 6), (fault, 10), ("healthy", 12)))
    (raised, cleared) = events(readings)
    assert (raised, cleared[0]) == (("raised", 12), "cleared")
    assert 22 <= cleared[1] <= 26  # a verdict may lag two windows behind the end of a fault
    assert {(r.alarm.since_s, r.alarm.label) for r in readings if r.alarm} == {(6, label)}


def test_a_new_cause_is_told_without_clearing(splice, listen_to):
    readings = listen_to(splice(("bearing", 8), ("rattle", 12)))
    assert events(readings) == [("raised", 6), ("changed", 18)]


def test_a_short_noise_across_two_windows_raises_nothing(splice, listen_to):
    readings = listen_to(splice(("healthy", 5), ("rattle", 2), ("healthy", 7), ("door", 1), ("healthy", 5)))
    assert sum(reading.verdict.status == "unknown" for reading in readings) >= 2
    assert events(readings) == []


def test_the_hold_can_be_set(splice, listen_to):
    assert events(listen_to(splice(("healthy", 4), ("bearing", 14)), hold_s=11)) == [("raised", 16)]


@pytest.mark.parametrize("gap", ["room", "silence", "clipped"])
def test_unusable_sound_never_clears_an_alarm(splice, listen_to, gap):
    readings = listen_to(splice(("bearing", 8), (gap, 40)))
    assert events(readings) == [("raised", 6)]
    assert readings[-1].verdict.status == "unusable"
    assert readings[-1].alarm
    assert readings[-1].blind


@pytest.mark.parametrize("gain", [0.01, 1, 30])
@pytest.mark.parametrize("offset_s", [0, 0.3, 1.7])
def test_a_stop_is_unusable_and_no_alarm_at_any_gain(splice, listen_to, offset_s, gain):
    readings = listen_to(gain * splice(("healthy", 6 + offset_s), ("room", 12), ("healthy", 8)))
    stopped = [reading for reading in readings if reading.start_s >= 8 and reading.end_s <= 18]
    assert {(r.verdict.status, r.verdict.novelty, r.stopped) for r in stopped} == {("unusable", None, True)}
    assert stopped[0].verdict.code == "stopped"
    assert events(readings) == []


def test_coasting_down_and_running_up_raise_nothing(splice, listen_to):
    parts = ("healthy", 6), ("coasting", 12), ("room", 6), ("starting", 10), ("healthy", 6)
    readings = listen_to(splice(*parts))
    assert sum(reading.verdict.status == "unknown" for reading in readings) >= 3
    assert events(readings) == []


def test_a_stream_may_start_with_the_machine_stopped(splice, listen_to):
    readings = listen_to(splice(("room", 11), ("healthy", 7)))
    assert readings[0].verdict.code == "probably-stopped"
    assert (readings[-1].verdict.status, events(readings)) == ("match", [])


def test_a_fault_on_a_quiet_recorder_does_not_pass_for_a_stop_for_long(splice, listen_to):
    first, *_, last = listen_to(0.01 * splice(("rattle", 64)))
    assert first.verdict.code == "probably-stopped"
    assert (last.verdict.status, last.blind) == ("unsure", True)
    assert last.verdict.code == "stopped-or-faulty"


def test_a_quiet_recorder_alarms_once_the_machine_has_been_heard(splice, listen_to):
    assert events(listen_to(0.01 * splice(("healthy", 2), ("rattle", 6)))) == [("raised", 8)]


@pytest.mark.parametrize(
    ("expect", "normal"),
    [(None, ("healthy",)), ("Bearing ", ("bearing",)), (["healthy", "bearing"], ("healthy", "bearing"))],
)
def test_what_is_normal(model, expect, normal):
    assert normal_labels(model, expect) == normal


def test_without_a_normal_name_the_first_condition_to_hold_is_normal(model, splice, listen_to):
    detectors = tuple(dataclasses.replace(detector, healthy=False) for detector in model.detectors)
    renamed = dataclasses.replace(model, labels=("lager", "gesund"), detectors=detectors)
    readings = listen_to(splice(("healthy", 8), ("bearing", 8)), model=renamed)
    assert (readings[-1].normal, events(readings)) == (("gesund",), [("raised", 14)])


@pytest.mark.parametrize("options", [{"expect": "helthy"}, {"hold_s": 0}, {"hold_s": float("nan")}])
def test_bad_options_are_refused_before_any_sound(model, options):
    with pytest.raises(BadOption):
        watch(model, Sound(RATE_HZ, iter([])), **options)


@pytest.mark.slow
def test_memory_does_not_grow_with_time(model, splice, tmp_path):
    loop = np.split(splice(("healthy", 8), ("rattle", 8), ("room", 4)), 10)
    notes = []

    def blocks():
        for block in itertools.cycle(loop):
            notes.append("Something to tell. " * 100 + str(len(block)))
            yield block.copy()

    clips = AlarmClips(Sound(RATE_HZ, blocks(), notes), tmp_path)
    readings = watch(model, clips.sound)

    def held_after(n_windows):
        for reading in itertools.islice(readings, n_windows):
            clips.see(reading)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = held_after(40), held_after(100)
    finally:
        tracemalloc.stop()
    assert late - early < 40_000  # less than the readings alone would take
