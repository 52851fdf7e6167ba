"""Real machines beside noise, at other speeds, on a fixed microphone, and with a second take.

Unless a test says otherwise, the baseline is three parts of the first 6 s of one recording, and its later
seconds are the fresh sound.
"""

import numpy as np
import pytest
import scipy.signal
import soundfile
import soxr

import enginear
from enginear import Recording
from tests.codes import codes

pytestmark = pytest.mark.slow
RATE_HZ = 44_100


@pytest.fixture(scope="module")
def read(real_data):
    def read(name, start_s=0, end_s=10):
        samples, rate_hz = soundfile.read(real_data / f"{name}.flac")
        return soxr.resample(samples[round(start_s * rate_hz) : round(end_s * rate_hz)], rate_hz, RATE_HZ)

    return read


def trained_on(takes, **options):
    return enginear.train({"healthy": takes}, rate=RATE_HZ, **options)


def thirds(samples):
    return np.array_split(samples, 3)


def judge(model, samples):
    return model.diagnose(samples, rate=RATE_HZ)


def with_tone(samples, hz, rms):
    time_s = np.arange(len(samples)) / RATE_HZ
    return (samples + rms * np.sqrt(2) * samples.std() * np.sin(2 * np.pi * hz * time_s)) / 4


@pytest.fixture(scope="module")
def rig(read):
    return trained_on(thirds(read("fstf/healthy/air-1200rpm", 0, 6)))


@pytest.fixture(scope="module")
def fresh(read):
    return read("fstf/healthy/air-1200rpm", 6, 10)


@pytest.fixture(scope="module")
def four_speeds(read):
    return trained_on([read(f"ottawa/healthy/speed{speed}-load0") for speed in (1, 2, 3, 4)])


@pytest.mark.parametrize("load", [0, 1])
@pytest.mark.parametrize("fan", [0, 4, 7])
def test_a_fault_under_a_loud_neighbour_is_never_ok(four_speeds, read, real_data, fan, load):
    def treble(samples):
        return scipy.signal.sosfilt(
            scipy.signal.butter(4, 300, "high", fs=RATE_HZ, output="sos"), samples
        ).std()

    noise, verdicts = read(f"mimii/healthy/{fan:08}"), []
    for fault in sorted({path.name for path in (real_data / "ottawa").iterdir()} - {"healthy"}):
        motor = read(f"ottawa/{fault}/speed1-load{load}")
        verdicts.append(judge(four_speeds, motor + noise * treble(motor) / treble(noise)))
    assert "ok" not in [verdict.state for verdict in verdicts]
    assert sum(verdict.code == "background" for verdict in verdicts) >= 6


@pytest.mark.parametrize(
    "other", ["mimii/healthy/00000000", "bldc/healthy/M1-1750", "engine/healthy/1500rpm"]
)
def test_another_machine_is_never_ok(four_speeds, rig, read, other):
    for model in four_speeds, rig:
        assert judge(model, read(other)).state != "ok"


@pytest.mark.parametrize("fault", ["looseness", "ball", "inner-race", "combined"])
def test_a_fault_at_the_taught_speed_is_not_blamed_on_speed(rig, read, fault):
    assert judge(rig, read(f"fstf/{fault}/air-1200rpm")).code == "unfamiliar"


@pytest.mark.parametrize(("rpm", "code", "share"), [(600, "slower", 0.48), (1800, "faster", 0.47)])
def test_another_speed_is_measured_and_told(rig, read, rpm, code, share):
    verdict = judge(rig, read(f"fstf/healthy/air-{rpm}rpm"))
    speed = verdict.reason.values["speed"]
    assert (verdict.state, verdict.code, speed.code) == ("check", "untaught-speed", code)
    assert speed.values["share"] == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("taught", [2, 3, 4])
def test_a_motor_at_a_far_speed_asks_to_be_taught(read, taught):
    """At drive setting 1 this motor's shaft cannot be heard, so no ratio to it can be measured."""
    model = trained_on(thirds(read(f"ottawa/healthy/speed{taught}-load0")))
    for speed in {2, 3, 4} - {taught}:
        assert judge(model, read(f"ottawa/healthy/speed{speed}-load0")).code == "untaught-speed"


def test_speeds_near_or_between_taught_ones_are_ok(rig, fresh, read):
    for ratio in 0.98, 1.02:
        assert judge(rig, soxr.resample(fresh, RATE_HZ * ratio, RATE_HZ)).state == "ok"
    around = trained_on([read(f"fstf/healthy/air-{rpm}rpm") for rpm in (600, 1800)])
    assert judge(around, read("fstf/healthy/air-1200rpm")).state == "ok"


@pytest.mark.parametrize("rpm", [600, 1200, 1800])
def test_speed_excuses_no_new_tone(rig, read, rpm):
    verdict = judge(rig, with_tone(read(f"fstf/healthy/air-{rpm}rpm", 6, 10), 12_000, rms=3))
    assert verdict.state == "alarm"
    assert verdict.reason.values["aspect"].values == {"hz": 12_200}


def test_the_reason_says_what_changed(rig, fresh, read):
    aspect = judge(rig, with_tone(fresh, 418, rms=2)).reason.values["aspect"]
    assert (aspect.code, aspect.values) == ("differs-new-tone", {"hz": 418})
    knocking = judge(rig, read("fstf/ball/air-1200rpm"))
    assert knocking.difference.kind == "knocking"
    assert "differs-knocking" in codes(knocking.reason)
    assert "differs-rhythm" in codes(judge(rig, read("fstf/inner-race/air-1200rpm")).reason)
    assert judge(rig, fresh).difference is None


def test_change_grows_with_the_fault(rig, fresh, read):
    loose = read("fstf/looseness/air-1200rpm", 6, 10)
    loose *= fresh.std() / loose.std()
    changes = [judge(rig, fresh + share * loose).change for share in (0, 0.3, 0.6, 1, 2, 4)]
    assert np.all(np.diff(changes) > 0.02)
    assert changes[0] < 0.7 < 1.2 < changes[-1]


@pytest.mark.parametrize("first", [0, 2, 4])
def test_a_fixed_microphone_hears_the_subtle_faults_of_a_fan(real_data, first):
    healthy, faulty = (sorted((real_data / "mimii" / label).iterdir()) for label in ("healthy", "anomaly"))
    taught = healthy[first : first + 6]
    model = enginear.train({"healthy": taught}, fixed_microphone=True)
    states = [model.diagnose(path).state for path in faulty]
    assert states.count("alarm") >= 8
    assert "ok" not in states
    assert [model.diagnose(path).state for path in healthy if path not in taught].count("ok") >= 3
    assert "wide-baseline" not in codes(model.summary.trust)


def test_level_counts_both_ways_only_on_a_fixed_microphone(rig, read, fresh):
    fixed = trained_on(thirds(read("fstf/healthy/air-1200rpm", 0, 6)), fixed_microphone=True)
    gains = [10 ** (db / 20) for db in (-20, 0, 10)]
    assert [judge(fixed, gain * fresh).code for gain in gains] == ["quieter", None, "louder"]
    assert [judge(rig, gain * fresh).code for gain in gains] == [None, None, None]


def test_a_second_take_settles_a_spot_and_keeps_a_fault(rig, fresh, read):
    def from_spot(samples, echo):
        return samples + echo * np.roll(samples, 45)

    def together(*takes):
        return rig.diagnose_together(takes, rate=RATE_HZ).state

    first = from_spot(fresh, 0.55)
    assert judge(rig, first).code == "borderline"
    assert together(first, from_spot(fresh, -0.2)) == "ok"
    assert together(first, from_spot(fresh, -0.55)) == "check"
    mild = read("fstf/looseness/air-1200rpm", 6, 10)
    mild = fresh + 0.6 * mild * fresh.std() / mild.std()
    assert together(from_spot(mild, 0.3), from_spot(mild, -0.2)) != "ok"
    assert together(fresh, read("fstf/inner-race/air-1200rpm")) == "alarm"


def test_training_says_when_ok_would_mean_little(real_data, rig):
    units = sorted((real_data / "dcase").glob("*/healthy"))
    mixed = enginear.train({"healthy": [Recording(min(unit.iterdir())) for unit in units[::2]]})
    assert "wide-baseline" in codes(mixed.summary.trust)
    assert "wide-baseline" not in codes(rig.summary.trust)


def test_teaching_a_fault_changes_no_alarm_on_other_sound(rig, read):
    takes = {x: thirds(read(f"fstf/{x}/air-1200rpm", 0, 6)) for x in ("healthy", "inner-race")}
    taught = enginear.train(takes, rate=RATE_HZ)
    for name in "healthy/air-600", "healthy/air-1800", "combined/air-1200", "looseness/air-1200":
        alone, beside = (judge(model, read(f"fstf/{name}rpm")) for model in (rig, taught))
        assert beside.state == alone.state
        assert beside.status == "match" or "'healthy'" in beside.reason
