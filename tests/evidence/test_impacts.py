"""Bearing damage with little or nothing known of the machine. All the sound here is simulated."""

import numpy as np
import pytest
from scipy import signal

from enginear import Bearing, Nameplate, Recording
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.evidence.explanation import interpret, measure

SPEED_HZ = 29.4
SPEED, FULL = Nameplate(rpm=1750), Nameplate(rpm=1750, supply_hz=60, poles=4, bearing=Bearing.parse("6205"))
ORDERS = FULL.bearing.orders
TIME_S = np.arange(6 * RATE_HZ) / RATE_HZ


def knocks(order, *, swing_order=1.0, swing=0.0, size=30.0, seed=0):
    """Impacts that ring a resonance, and whose strength swings as their source turns through the load."""
    rng = np.random.default_rng(seed)
    turns = np.arange(1, 5.9 * SPEED_HZ * order) / order
    force = np.zeros(len(TIME_S))
    places = RATE_HZ * (turns + rng.normal(0, 0.005 / order, len(turns))) / SPEED_HZ
    force[places.astype(int)] = size * (1 + swing * np.cos(2 * np.pi * swing_order * turns))
    return signal.lfilter(*signal.iirpeak(3100, 8, fs=RATE_HZ), 3 * force)


def machine(*parts, shaft=0.4, tones=None, seed=0):
    tones = {n * SPEED_HZ: shaft for n in (1, 2, 3, 4)} | (tones or {})
    sines = sum(size * np.sin(2 * np.pi * hz * TIME_S + hz) for hz, size in tones.items())
    return 0.01 * (np.random.default_rng(seed).normal(size=len(TIME_S)) + sines + sum(parts))


def accused(explained):
    return [(finding.code, finding.severity) for finding in explained.findings if finding.severity != "note"]


@pytest.mark.parametrize(("order", "swing", "part"), [(3.58, 0, "outer-race"), (7.42, 0.9, "inner-race")])
def test_a_speed_alone_finds_damage_and_sidebands_tell_the_race(examine, order, swing, part):
    explained, _ = examine(machine(knocks(order, swing=swing)), SPEED)
    assert accused(explained) == [("bearing", "fault")]
    beat = explained.as_dict()["beat"]
    assert (beat["hz"], beat["likely_part"]) == (pytest.approx(order * SPEED_HZ, abs=0.1), part)


@pytest.mark.parametrize("bearing", ["NU 210", "6203", "BPFO=7.1,BPFI=8.9"])
def test_an_unknown_or_a_wrong_bearing_hides_nothing(examine, bearing):
    nameplate = Nameplate(rpm=1750, bearing=Bearing.parse(bearing))
    assert accused(examine(machine(knocks(3.58)), nameplate)[0]) == [("bearing", "fault")]


def test_fault_orders_name_the_part(examine):
    nameplate = Nameplate(rpm=1750, bearing=Bearing.parse("BPFO=7.1,BPFI=8.9"))
    assert accused(examine(machine(knocks(8.9, swing=0.9)), nameplate)[0]) == [("inner-race", "fault")]


def test_with_no_speed_sidebands_give_the_shaft_away(examine):
    assert accused(examine(machine(knocks(5.42, swing=0.9)), None)[0]) == [("bearing", "watch")]


@pytest.mark.parametrize(("order", "swing"), [(0.25, 0), (1, 0), (3, 0.5), (5, 0.5), (4.5, 0.5)])
def test_with_no_speed_a_machine_that_knocks_by_design_is_only_described(examine, order, swing):
    explained, _ = examine(machine(knocks(order, swing=swing, size=60)), None)
    assert (accused(explained), explained.headline.code) == ([], "only-impacts")


def test_a_line_near_a_harmonic_does_not_capture_the_speed(examine):
    nameplate = Nameplate(rpm=1797, bearing=Bearing.parse("6203"))
    explained, _ = examine(machine(knocks(3.053, swing=0.6, size=100), shaft=0.1), nameplate)
    assert explained.speed_hz == pytest.approx(SPEED_HZ, abs=0.05)
    assert accused(explained) == [("outer-race", "fault")]


def test_strong_impacts_on_a_whole_order_are_a_finding_unless_the_nameplate_explains_them(examine):
    sound = machine(knocks(3, size=100))
    assert accused(examine(sound, FULL)[0]) == [("impacts", "watch")]
    assert accused(examine(sound, Nameplate(rpm=1750, blades=3))[0]) == []


def test_evenly_spaced_tones_are_not_impacts(examine):
    assert accused(examine(machine(tones=dict.fromkeys(range(513, 3000, 211), 1.0)), SPEED)[0]) == []


def test_a_ball_is_named_by_its_own_line(examine):
    ball = knocks(2 * ORDERS["BSF"], swing_order=ORDERS["FTF"], swing=0.9)
    assert accused(examine(machine(ball), FULL)[0]) == [("ball", "fault")]


def test_a_race_line_that_swings_with_the_cage_leaves_the_part_in_doubt(examine):
    mimic = knocks(ORDERS["BPFI"], swing_order=ORDERS["FTF"], swing=0.9)
    assert {code for code, _ in accused(examine(machine(mimic), FULL)[0])} == {"bearing"}


def test_a_slight_flutter_that_the_baseline_lacks_accuses_nothing(examine, made):
    shaft = {29.2: 0.3, 58.4: 0.2}
    flutter = made(shaft, beat_hz=2 * ORDERS["BSF"] * 29.2, burst=0.25)
    explained, lines = examine(flutter, baseline=made(shaft, seed=1))
    assert (lines["BSF"].state, explained.severity) == ("faint", "note")


def sidebands(size, *, orders=(1, 2, 3, 4), sides=(-1, 1), spacing_hz=120 - 4 * SPEED_HZ):
    return {n * SPEED_HZ + side * spacing_hz: size for n in orders for side in sides}


@pytest.mark.parametrize(
    ("parts", "tones", "expected"),
    [
        ((), sidebands(1.0), [("rotor-bars", "fault")]),
        ((), sidebands(0.15), []),  # as slight as in any rotor
        ((), sidebands(1.0, orders=[3]), []),  # around one harmonic of four
        ((), sidebands(1.0, sides=[1]), []),  # hum that the shaft modulates
        ((), sidebands(1.0) | sidebands(1.0, spacing_hz=12.2), []),  # among other combs
        ((knocks(ORDERS["BPFO"]),), sidebands(1.0), [("outer-race", "fault")]),
    ],
)
def test_only_sidebands_of_the_rotor_accuse_its_bars(examine, parts, tones, expected):
    assert accused(examine(machine(*parts, shaft=3.0, tones=tones), FULL)[0]) == expected


@pytest.mark.parametrize("figures", [{"poles": 4}, {}])
def test_the_speed_is_sought_up_to_synchronous(examine, figures):
    nameplate = Nameplate(rpm=1620, supply_hz=60, bearing=FULL.bearing, **figures)
    assert accused(examine(simulate("bearing", seed=7), nameplate)[0]) == [("outer-race", "fault")]


def test_a_shaft_at_the_drives_own_frequency_is_not_hum(examine):
    _, lines = examine(machine(), Nameplate(supply_hz=29.5, poles=2))
    assert lines["1x"].present


def test_a_shaft_that_only_beats_is_not_called_absent(examine):
    explained, lines = examine(machine(knocks(1, size=8), shaft=0), SPEED)
    assert (lines["1x"].state, explained.headline.code) == ("beat only", "unexplained-beat")


def ramp(condition, span, *, hum=0.0):
    fine = signal.resample_poly(simulate(condition, seed=1, duration_s=6.1), 4, 1)
    sound = np.interp(4 * np.cumsum(1 + span * (TIME_S / 6 - 0.5)), np.arange(len(fine)), fine)
    return sound + hum * sound.std() * sum(np.sin(2 * np.pi * hz * TIME_S) for hz in (50, 100, 150, 200))


@pytest.mark.parametrize("hum", [0, 0.3])
@pytest.mark.parametrize(("condition", "expected"), [("bearing", [("outer-race", "fault")]), ("healthy", [])])
def test_a_drift_of_a_few_percent_is_followed(examine, condition, expected, hum):
    explained, _ = examine(ramp(condition, 0.05, hum=hum), FULL)
    assert explained.as_dict()["speed_drift"] == pytest.approx(0.046, abs=0.008)
    assert accused(explained) == expected


@pytest.mark.parametrize(("condition", "expected"), [("bearing", [("outer-race", "fault")]), ("healthy", [])])
def test_a_sweep_is_judged_in_orders(examine, condition, expected):
    explained, lines = examine(ramp(condition, 0.3), FULL)
    assert explained.as_dict()["speed_drift"] == pytest.approx(0.28, abs=0.02)
    assert explained.speed_hz == pytest.approx(29.2, rel=0.01)
    assert (accused(explained), lines["1x"].present, lines["2xLF"].present) == (expected, True, None)


def test_a_sweep_far_from_the_given_speed_is_not_judged(examine):
    explained, lines = examine(ramp("healthy", 0.3), Nameplate(rpm=9000))
    assert explained.doubt.code == "inconclusive-speed"
    assert {line.present for line in lines.values()} == {None}


@pytest.mark.parametrize(("shaft", "expected_hz"), [(0.4, pytest.approx(SPEED_HZ, abs=0.05)), (0, None)])
def test_a_clear_series_gives_the_speed_but_no_pass(examine, shaft, expected_hz):
    explained, _ = examine(machine(shaft=shaft), None)
    assert (explained.speed_hz, explained.doubt.code) == (expected_hz, "too-little-known")
    assert explained.notes[0].code == ("speed-guessed" if shaft else "speed-unknown")


def test_with_no_speed_the_harmonics_show_that_an_order_is_not_whole(examine):
    assert accused(examine(machine(knocks(3.58, size=60)), None)[0]) == [("bearing", "watch")]


def test_faint_impacts_are_a_note_until_they_have_grown(examine):
    faint = machine(knocks(5.42, swing=0.9, size=2.9))
    alone, _ = examine(faint, SPEED)
    assert (alone.severity, alone.findings[0].code) == ("note", "faint-impacts")
    assert ("bearing", "watch") in accused(examine(faint, SPEED, baseline=machine(seed=1))[0])


def test_at_an_unheard_speed_only_strong_impacts_accuse(examine):
    found = [accused(examine(machine(knocks(3.58, size=size), shaft=0), SPEED)[0]) for size in (4, 60)]
    assert found == [[], [("bearing", "watch")]]


def test_two_races_alike_leave_the_part_in_doubt(examine):
    both = machine(knocks(ORDERS["BPFO"], size=50), knocks(ORDERS["BPFI"], size=50, seed=1))
    assert {code for code, _ in accused(examine(both, FULL)[0])} == {"bearing"}


def test_one_measurement_serves_any_baseline(examine):
    today, before = (simulate(condition, seed=3) for condition in ("rotor-unbalance", "healthy"))
    whole = examine(today, FULL, baseline=before)[0]
    for nameplate in (FULL, Nameplate()):
        parts = interpret(
            measure(Recording(today, RATE_HZ), FULL), measure(Recording(before, RATE_HZ), nameplate)
        )
        assert (parts.headline, parts.findings) == (whole.headline, whole.findings)
