"""Gears, blades and cylinders, on simulated sound."""

import pytest

from enginear import Nameplate
from enginear.datasets.simulated import MACHINES, simulate_machine

machines = pytest.mark.parametrize(
    ("machine", "line", "order", "code"),
    [("gearbox", "mesh", 23, "gear"), ("fan", "blade pass", 7, "blades"), ("engine", "firing", 2, "misfire")],
)


def graded(explained, code):
    return [finding.severity for finding in explained.findings if finding.code == code]


@machines
def test_a_healthy_machine_has_its_line_and_no_finding(examine, machine, line, order, code):
    for seed in range(3):
        sound, before = simulate_machine(machine, seed=seed), simulate_machine(machine, seed=seed + 50)
        explained, lines = examine(sound, Nameplate(**MACHINES[machine]))
        assert lines[line].peak.hz == pytest.approx(order * explained.speed_hz, rel=0.002)
        assert 60 * explained.speed_hz == pytest.approx(MACHINES[machine]["rpm"], rel=0.021)
        assert (lines[line].present, graded(explained, code), explained.severity) == (True, [], "note")
        assert examine(sound, Nameplate(**MACHINES[machine]), baseline=before)[0].severity == "note"


@machines
def test_a_fault_is_suspected_alone_and_a_fault_against_a_baseline(examine, machine, line, order, code):
    nameplate = Nameplate(**MACHINES[machine])
    for seed in range(3):
        sound, before = simulate_machine(machine, seed=seed, severity=1), simulate_machine(machine, seed=50)
        alone = examine(sound, nameplate)[0]
        assert graded(alone, code) == ["watch" if machine == "engine" else "note"]
        assert alone.headlined[0].code == code
        compared = examine(sound, nameplate, baseline=before)[0]
        assert [finding.code for finding in compared.findings if finding.severity == "fault"] == [code]


def test_a_two_stroke_engine_fires_twice_as_often(examine):
    _, lines = examine(simulate_machine("engine", seed=0), Nameplate(rpm=850, cylinders=4, strokes=2))
    assert lines["firing"].peak.hz == pytest.approx(4 * 850 / 60, rel=0.021)
    assert lines["uneven firing"].expected_hz == pytest.approx(850 / 60, rel=0.021)


def test_with_no_shaft_heard_the_rows_are_not_measurable(examine, made):
    _, lines = examine(made(), Nameplate(rpm=1500, teeth=30, blades=5, cylinders=1))
    assert list(lines)[2:7] == ["mesh", "mesh sidebands", "blade pass", "blade sidebands", "firing"]
    assert {lines[name].present for name in list(lines)[2:7]} == {None}
