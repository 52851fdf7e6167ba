"""Floors on real recordings. benchmarks/accuracy.py gives the full figures."""

import numpy as np
import pytest
import soundfile
import soxr

import enginear
from enginear import Recording

pytestmark = pytest.mark.slow


def spans(folder, pattern, start_s, end_s):
    return {
        c.name: [Recording(p, start_s=start_s, end_s=end_s) for p in c.glob(pattern)]
        for c in folder.iterdir()
    }


def test_the_papers_recipe_names_later_seconds_of_the_same_takes(real_data):
    model = enginear.train(spans(real_data / "ottawa", "speed1-*", 0, 6), recipe="paper")
    for label, recordings in spans(real_data / "ottawa", "speed1-*", 6, 8).items():
        assert [model.diagnose(recording).label for recording in recordings] == [label] * 2


@pytest.fixture(scope="module")
def two_speeds(real_data):
    return enginear.train(spans(real_data / "fstf", "*-*[68]00rpm*", 0, 2))


def test_the_default_recipe_names_faults_at_a_new_speed(real_data, two_speeds):
    tests = spans(real_data / "fstf", "*-1200rpm*", 0, 2)
    verdicts = [(label, two_speeds.diagnose(r)) for label, recordings in tests.items() for r in recordings]
    assert sum(verdict.label == label for label, verdict in verdicts) >= 11
    assert sum(verdict.status == "match" for _, verdict in verdicts) >= 7
    assert all(verdict.label == label for label, verdict in verdicts if verdict.status == "match")


def test_rooms_and_talk_are_not_taken_for_a_machine(real_data, two_speeds):
    assert "match" not in {two_speeds.diagnose(path).status for path in (real_data / "noise").rglob("*.ogg")}


def test_an_unheard_fault_raises_the_alarm_beside_trained_ones(real_data):
    data = spans(real_data / "fstf", "stethoscope-600rpm*", 0, 6)
    model = enginear.train({label: data[label] for label in ("ball", "inner-race", "healthy")})
    assert model.diagnose(data["looseness"][0]).status != "match"
    assert model.diagnose(data["combined"][0]).status == "unknown"


def test_healthy_only_passes_healthy_catches_faults_and_bears_talk(real_data):
    folder = real_data / "bldc"
    model = enginear.train({"healthy": [folder / f"healthy/M2-{n}.flac" for n in (1400, 1550, 1750, 1950)]})
    states = [model.diagnose(path).state for path in folder.glob("propeller/M2-*")]
    assert "ok" not in states
    assert states.count("alarm") >= 5  # a broken propeller can pass for a voice, which excuses some
    healthy, rate = soundfile.read(folder / "healthy/M2-1650.flac")
    assert model.diagnose(healthy, rate=rate).code in {None, "untaught-speed", "borderline"}
    for path in (real_data / "noise/voices").iterdir():
        talk = soxr.resample(*soundfile.read(path), rate)[: len(healthy)]
        talked_over = healthy + talk * healthy.std() / talk.std() / np.sqrt(10**0.5)
        assert model.diagnose(talked_over, rate=rate).status in {"match", "unsure"}


def test_events_trained_unloaded_tell_loaded_run_ups_from_run_downs(real_data):
    def ramps(load):
        settings = {"up": (5, 6), "down": (7, 8)}
        return {
            k: [real_data / f"ottawa/healthy/speed{n}-load{load}.flac" for n in v]
            for k, v in settings.items()
        }

    model = enginear.train(ramps(0), events=True)
    for label, paths in ramps(1).items():
        assert [model.diagnose(path).label for path in paths] == [label] * 2


def test_a_healthy_motor_that_sweeps_between_trained_speeds_raises_no_alarm(real_data):
    folder = real_data / "ottawa/healthy"
    model = enginear.train({"healthy": sorted(folder.glob("speed[1-4]-*"))})
    states = [model.diagnose(path).state for path in folder.glob("speed[5-8]-*")]
    assert set(states) <= {"ok", "check"}
    assert states.count("ok") >= 4
