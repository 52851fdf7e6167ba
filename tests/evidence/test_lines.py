import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enginear.audio.recording import Recording
from enginear.datasets.simulated import CONDITIONS, simulate
from enginear.errors import UnusableSound
from enginear.evidence.explanation import explain
from enginear.evidence.nameplate import Bearing, Nameplate

SHAFT = {29.2: 0.3, 58.4: 0.2, 87.6: 0.2}
BPFO_HZ = 3.5848 * 29.2


@pytest.mark.parametrize("condition", CONDITIONS)
def test_without_a_baseline_only_lines_that_healthy_motors_lack_accuse(examine, condition):
    own = {"bearing": {"BPFO"}, "broken-bars": {"pole-pass"}}.get(condition, set())
    for seed in range(5):
        explained, _ = examine(simulate(condition, seed=seed))
        assert {line.name for line in explained.lines if line.present} == {"1x", "2x", "2xLF"} | own
        assert (explained.severity != "note") == bool(own)


@pytest.mark.parametrize("speed_hz", [27.3, 29.17, 31.1])
def test_the_speed_is_refined_from_the_sound(examine, made, speed_hz):
    explained, lines = examine(made({n * speed_hz: 0.2 for n in (2, 3, 5)}), Nameplate(rpm=1750))
    assert explained.speed_hz == pytest.approx(speed_hz, abs=0.02)
    assert (lines["1x"].present, lines["2x"].present) == (False, True)


def test_supply_and_poles_are_enough_to_find_the_speed(examine, made):
    explained, lines = examine(made(SHAFT), Nameplate(supply_hz=60, poles=4))
    assert explained.speed_hz == pytest.approx(29.2, abs=0.02)
    assert lines["pole-pass"].expected_hz == pytest.approx(3.2, abs=0.05)


def test_mains_hum_is_not_taken_for_the_shaft(examine, made):
    sound = made({48.9: 0.15} | {50 * n: 1.0 for n in range(1, 9)})
    assert examine(sound, Nameplate(rpm=2950))[0].speed_hz == pytest.approx(48.9, abs=0.05)


@pytest.mark.parametrize(
    ("name", "order", "code"),
    [
        ("BPFO", 3.5848, "outer-race"),
        ("BPFI", 5.4152, "inner-race"),
        ("BSF", 4.7135, "ball"),
        ("FTF", 0.39828, "cage"),
    ],
)
def test_each_defect_is_found_at_its_frequency_with_some_slip(examine, made, name, order, code):
    beat_hz = 0.99 * order * 29.2
    explained, lines = examine(made(SHAFT, beat_hz=beat_hz))
    assert [line.name for line in explained.lines if line.accuses] == [name]
    assert [finding.code for finding in explained.headlined] == [code]
    assert lines[name].peak.hz == pytest.approx(beat_hz, abs=0.1)


def test_a_faint_flutter_accuses_nothing_until_it_grows(examine, made):
    faint = made(SHAFT, beat_hz=BPFO_HZ, burst=0.65)
    explained, lines = examine(faint)
    assert (lines["BPFO"].state, explained.severity) == ("faint", "note")
    assert examine(faint, baseline=made(SHAFT, seed=1))[0].severity == "watch"


def test_a_bearing_line_must_lie_at_its_place_to_be_named_when_the_speed_is_not_heard(examine, made):
    explained, lines = examine(made(beat_hz=3.5848 * 1750 / 60))
    assert lines["BPFO"].present
    assert [(finding.code, finding.severity) for finding in explained.findings] == [("outer-race", "fault")]
    explained, lines = examine(made(beat_hz=3.5848 * 1810 / 60))
    assert (lines["BPFO"].present, explained.headline) == (None, "Possible bearing damage")


def test_a_shaft_far_from_the_speed_given_is_not_taken_for_a_bearing(examine, made):
    explained, lines = examine(made({104.5: 0.5}, beat_hz=104.5))
    assert (lines["BPFO"].present, explained.severity) == (None, "note")


def test_hum_that_beats_at_a_bearing_frequency_is_not_measurable(examine, made):
    plate = Nameplate(rpm=1680, bearing=Bearing.parse("6205"))
    explained, lines = examine(made({28: 0.3}, beat_hz=100), plate)
    assert lines["BPFO"].present is None
    assert "hum at 100 Hz" in lines["BPFO"].reason
    assert explained.headline.startswith("Inconclusive")


def test_a_knock_once_a_turn_is_not_a_bearing_whose_line_is_near_a_harmonic(examine, made):
    _, lines = examine(made(SHAFT, beat_hz=29.2), Nameplate(rpm=1750, bearing=Bearing.parse("6203")))
    assert lines["BPFO"].present is None
    assert "3x" in lines["BPFO"].reason


def test_an_idling_two_pole_motor_has_lines_that_coincide(examine, made):
    sound = made({n * 49.85: 0.3 for n in range(1, 7)} | {100: 0.3})
    _, lines = examine(sound, Nameplate(rpm=2990, supply_hz=50, poles=2))
    assert [lines[name].present for name in ("2x", "2xLF", "pole-pass")] == [None] * 3


def test_a_supply_too_slow_for_the_shaft_is_pointed_out(examine, made):
    _, lines = examine(made({30.7: 0.3, 92.1: 0.3}), Nameplate(supply_hz=30, poles=2))
    assert lines["2xLF"].present is None
    assert "Check the supply" in lines["2xLF"].reason


def test_pole_pass_needs_four_of_its_periods(examine, made):
    tones = {29.8: 1.0, 29.0: 0.3, 30.6: 0.3}
    assert "too short" in examine(made(tones, duration_s=4))[1]["pole-pass"].reason
    assert examine(made(tones, duration_s=10))[1]["pole-pass"].present


@pytest.mark.parametrize("duration_s", [1, 3, 10])
def test_noise_has_no_lines(examine, made, duration_s):
    for seed in range(8):
        explained, _ = examine(made(duration_s=duration_s, seed=seed))
        assert not any(line.present for line in explained.lines)
        assert not explained.findings
        assert not explained.survey.speed.confirmed


def test_with_no_nameplate_it_gives_tones_and_beats(examine, made):
    record = examine(made({440: 1.0, 100: 0.5}, beat_hz=37), None)[0].as_dict()
    assert (record["speed_hz"], record["lines"]) == (None, [])
    assert [(round(tone["hz"]), tone["source"]) for tone in record["tones"]] == [
        (440, None),
        (100, "electrical hum"),
    ]
    assert record["beat"]["hz"] == pytest.approx(37, abs=0.1)


def test_clipping_is_pointed_out(examine, made):
    assert "clipped" in examine(made(SHAFT).clip(-0.015, 0.015))[0].notes[0]


def test_a_pure_tone_is_not_clipped_and_a_low_gain_is_not_silence(examine):
    explained, _ = examine(1e-6 * np.sin(2 * np.pi * 29.2 * np.arange(64_000) / 16_000))
    assert not any(note.code == "partly-clipped" for note in explained.notes)


@pytest.mark.parametrize(
    ("samples", "message"),
    [(np.zeros(32_000), "silent"), (np.full(32_000, 0.3), "silent"), (np.ones(9), "too short")],
)
def test_unusable_sound_is_refused(examine, made, samples, message):
    with pytest.raises(UnusableSound, match=message):
        examine(samples)
    with pytest.raises(UnusableSound, match=f"the baseline is {message}"):
        examine(made(), baseline=samples)


@given(
    rates=st.tuples(*[st.sampled_from([200, 1000, 2500, 8000, 22_050, 96_000])] * 2),
    duration_s=st.floats(1.01, 2.5),
    rpm=st.sampled_from([None, 10, 100, 1750, 30_000, 200_000]),
    supply_hz=st.sampled_from([None, 1, 60, 4000]),
    noise=st.sampled_from([0, 1]),
)
def test_any_rate_and_nameplate_give_finite_figures(motor, rates, duration_s, rpm, supply_hz, noise):
    def sound(rate_hz):
        time_s = np.arange(round(duration_s * rate_hz)) / rate_hz
        samples = np.sin(2 * np.pi * 29.2 * time_s) + noise * np.random.default_rng(0).normal(
            size=len(time_s)
        )
        return Recording(samples, rate_hz)

    nameplate = Nameplate(rpm=rpm, supply_hz=supply_hz, bearing=motor.bearing)
    explained = explain(sound(rates[0]), baseline=sound(rates[1]), nameplate=nameplate)
    json.dumps(explained.as_dict(), allow_nan=False)
    assert all(line.reason for line in explained.lines if line.present is None)
