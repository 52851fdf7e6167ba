import json
import math

import numpy as np
import pytest

from enginear import Nameplate, Recording
from enginear.datasets.simulated import MACHINES, RATE_HZ, simulate, simulate_engine, simulate_machine
from enginear.messages import from_stored, to_stored
from enginear.wear.signs import WearSigns, measure_wear
from enginear.wear.stages import Entry, assess
from tests.codes import codes

DAY_S = 86_400


def signs(level=0.0, bearing=0.0, impacts=0.0, **more):
    return WearSigns({"level": level, "bearing": bearing, "impacts": impacts}, **more)


FIXED_SENSOR = (signs(),) * 20


def daily(later, baseline=FIXED_SENSOR):
    series = [Entry(each, day * DAY_S, day < len(baseline)) for day, each in enumerate([*baseline, *later])]
    return assess(series)[len(baseline) :]


def stages(*arguments):
    return [assessment.stage for assessment in daily(*arguments)]


def test_one_odd_recording_is_no_trend():
    assert set(stages([signs(), signs(30, 30, 30), signs(), signs()] * 3)) == {"steady"}


def test_three_mild_recordings_or_two_plain_ones_are():
    assert stages([signs(bearing=7)] * 3) == ["steady", "steady", "worsening"]
    assert stages([signs(bearing=13)] * 2) == ["steady", "worsening"]


def test_it_says_since_when_and_how_fast():
    last = daily([signs(bearing=db) for db in (0, 0, 0, 2, 3, 4, 5, 5, 5, 6, 6, 6)])[-1]
    assert last.since == 23
    assert last.message.startswith("Getting worse: bearing lines up 6 dB in 9 days.")
    assert from_stored(json.loads(json.dumps(to_stored(last.message)))) == last.message


def test_a_bearing_that_goes_quiet_has_not_healed():
    assert stages([signs(bearing=8)] * 3 + [signs()] * 40)[-1] == "worsening"
    assert stages([signs(8, 8)] * 3 + [signs()] * 40)[2:] == ["severe"] * 41


def test_a_spell_of_other_noise_passes():
    assert stages([signs(impacts=4)] * 3 + [signs()] * 12)[2::12] == ["worsening", "steady"]


def test_a_step_of_gain_is_no_wear_but_a_climb_is():
    assert set(stages([signs()] * 3 + [signs(9)] * 10)) == {"steady"}
    assert stages([signs(db) for db in range(10)])[-1] == "worsening"
    assert stages([signs(30)] * 5)[-1] == "worsening"


def test_another_speed_says_nothing_by_its_level():
    baseline = [signs(speed_hz=25)] * 5
    assert set(stages([signs(20, speed_hz=27)] * 5, baseline)) == {"steady"}


def test_a_hand_held_level_wanders_without_a_warning():
    rng = np.random.default_rng(0)
    rounds = [[signs(level) for level in rng.uniform(-6, 6, 30)] for _ in range(100)]
    assert {stage for each in rounds for stage in stages(each[3:], each[:3])} == {"steady"}


def test_a_bearing_that_is_newly_accused_counts_though_noise_makes_it_shallow():
    damaged = signs(bearing=3, has_damaged_bearing=True)
    assert stages([damaged] * 3)[-1] == "worsening"
    assert stages([damaged] * 3, [damaged] * 3)[-1] == "steady"


def test_a_stage_owes_nothing_to_later_recordings():
    rng = np.random.default_rng(1)
    later = [signs(*(day / 3 + rng.normal(0, 2, 3))) for day in range(30)]
    whole = daily(later)
    assert {assessment.stage for assessment in whole} == {"steady", "worsening", "severe"}
    assert [daily(later[: n + 1])[-1] for n in range(30)] == whole


def test_a_later_baseline_recording_ends_a_warning():
    series = [Entry(signs(), is_baseline=True)] * 3 + [Entry(signs(bearing=15))] * 2
    assert codes(assess(series)[-1].message) == {"wear-worsening", "sign-up", "sign-bearing"}
    assert assess([*series, series[0], Entry(signs())])[-1].stage == "steady"


def test_too_small_a_baseline_judges_nothing():
    last = daily([signs(30, 30, 30)] * 5, [signs()] * 2)[-1]
    assert (last.stage, last.rises_db) == ("steady", {})


def measured(samples, nameplate=None):
    return measure_wear(Recording(samples, RATE_HZ), nameplate)


def test_signs_are_stored_as_json_and_only_the_level_follows_the_gain():
    samples, nameplate = simulate("bearing", seed=0), Nameplate(rpm=1750)
    loud, quiet = measured(samples, nameplate), measured(samples / 10, nameplate)
    assert WearSigns.from_dict(json.loads(json.dumps(loud.as_dict(), allow_nan=False))) == loud
    expected = {sign: db - 20 * (sign == "level") for sign, db in loud.levels_db.items()}
    assert quiet.levels_db == pytest.approx(expected, abs=0.05)


def test_a_bump_of_the_phone_is_no_impact():
    samples = simulate("healthy", seed=0)
    bumped = samples + 30 * samples * (abs(np.arange(len(samples)) - 20_000) < 100)
    assert math.isclose(*(measured(each).levels_db["impacts"] for each in (samples, bumped)), abs_tol=0.2)


@pytest.mark.parametrize(
    ("condition", "sign"), [("healthy", None), ("bearing", "bearing"), ("rotor-unbalance", "unbalance")]
)
def test_three_simulated_recordings_at_any_gain_are_baseline_enough(condition, sign):
    takes = [simulate("healthy" if seed < 6 else condition, seed=seed) for seed in range(9)]
    series = [measured(take, Nameplate(rpm=1750)) for take in takes]
    assessed = daily(series[3:], series[:3])
    assert {each.stage for each in assessed[:4]} == {"steady"}
    assert [driver.sign for driver in assessed[-1].drivers][:1] == ([sign] if sign else [])


def test_a_simulated_gear_that_wears_is_followed():
    takes = [simulate_machine("gearbox", seed=n, severity=max(0, n - 3) / 5) for n in range(9)]
    series = [measured(take, Nameplate(**MACHINES["gearbox"])) for take in takes]
    assert "gear" in [driver.sign for driver in daily(series[3:], series[:3])[-1].drivers]


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("alarm ok alarm ok", "...."),
        ("check check check check", "...."),
        ("alarm alarm check ok ok", ".www."),
        ("alarm check check check", "..ww"),
    ],
)
def test_the_verdicts_change_is_wear_from_its_alarms_until_it_passes(verdicts, expected):
    changes = {"ok": 0.5, "check": 0.85, "alarm": 30}
    later = [signs().with_change(changes[state], state) for state in verdicts.split()]
    assert stages(later) == [{".": "steady", "w": "worsening"}[each] for each in expected]


def test_a_change_that_the_verdict_excuses_is_no_sign():
    assert "change" not in signs().with_change(1.5, "check").levels_db


def test_an_engines_knock_is_a_sign():
    def measured(condition, seed):
        return measure_wear(Recording(simulate_engine(condition, seed=seed), RATE_HZ), Nameplate(engine=True))

    last = daily([measured("knock", seed) for seed in range(3)], [measured("healthy", n) for n in range(3)])[
        -1
    ]
    assert "knock" in [driver.sign for driver in last.drivers]
