import pytest

from enginear.evidence.explanation import explain
from enginear.evidence.nameplate import Bearing, Nameplate

rig_takes = pytest.mark.parametrize(
    ("sensor", "rpm"), [(s, r) for s in ("air", "stethoscope") for r in (600, 1200, 1800)]
)


def explain_rig(real_data, condition, sensor, rpm):
    path = real_data / "fstf" / condition / f"{sensor}-{rpm}rpm.flac"
    explained = explain(path, nameplate=Nameplate(rpm=rpm, bearing=Bearing.parse("9,6.35,31")))
    return explained, {line.name: line.present for line in explained.lines}


@rig_takes
def test_an_inner_race_fault_shows_bpfi_and_no_other_part_is_blamed(real_data, sensor, rpm):
    explained, present = explain_rig(real_data, "inner-race", sensor, rpm)
    assert present["BPFI"] is True
    assert not any(present[name] for name in ("BPFO", "BSF", "FTF"))
    assert explained.headline == "Signs of damage to the bearing's inner race"
    assert 60 * explained.speed_hz == pytest.approx({600: 640, 1200: 1233, 1800: 1811}[rpm], rel=0.015)


@rig_takes
def test_a_healthy_bearing_shows_neither_race(real_data, sensor, rpm):
    explained, present = explain_rig(real_data, "healthy", sensor, rpm)
    assert (present["BPFO"], present["BPFI"], explained.severity) == (False, False, "note")


@pytest.mark.slow
def test_healthy_induction_motors_are_not_accused(real_data):
    paths = sorted((real_data / "ottawa" / "healthy").glob("*.flac"))
    assert paths
    for path in paths:
        setting = min(4, int(path.name.removeprefix("speed")[0]))
        nameplate = Nameplate(supply_hz=15 * setting, poles=2, bearing=Bearing.parse("6205"))
        assert explain(path, nameplate=nameplate).severity == "note", path.name


@pytest.mark.slow
def test_rooms_and_voices_are_not_accused(real_data, motor):
    paths = sorted((real_data / "noise").glob("*/*"))
    assert paths
    for path in paths:
        assert explain(path, nameplate=motor).severity == "note", path.name
        as_engine = explain(path, nameplate=Nameplate(engine=True))
        assert (as_engine.severity, as_engine.doubt.code) == ("note", "firing-unheard"), path.name


@rig_takes
@pytest.mark.parametrize(("condition", "codes"), [("inner-race", ["bearing"]), ("healthy", [])])
def test_the_nominal_speed_alone_tells_the_damaged_bearing(real_data, sensor, rpm, condition, codes):
    explained = explain(
        real_data / "fstf" / condition / f"{sensor}-{rpm}rpm.flac", nameplate=Nameplate(rpm=rpm)
    )
    assert [finding.code for finding in explained.headlined] == codes


@pytest.mark.parametrize("race", ["inner-race", "outer-race"])
def test_an_accelerometer_names_the_right_race_alone(real_data, race):
    nameplate = Nameplate(rpm=1500, bearing=Bearing.parse("8,5.969,31.623"))
    found = [explain(path, nameplate=nameplate).findings for path in (real_data / "mfpt" / race).iterdir()]
    assert [[each.code for each in findings if each.severity != "note"] for findings in found] == [[race]] * 7


@pytest.mark.parametrize(("setting", "ends_hz"), [(5, (15, 45)), (6, (30, 60)), (7, (45, 15)), (8, (60, 30))])
@pytest.mark.parametrize("load", [0, 1])
def test_a_ramp_is_followed(real_data, setting, ends_hz, load):
    path = real_data / f"ottawa/healthy/speed{setting}-load{load}.flac"
    explained = explain(path, nameplate=Nameplate(supply_hz=max(ends_hz), poles=2))
    heard_hz = explained.speed_hz * explained.survey.drift.ratios[[0, -1]]
    assert heard_hz == pytest.approx(ends_hz, abs=3)
    assert (explained.severity, explained.doubt) == ("note", None)


@rig_takes
def test_a_bearing_with_several_faults_is_accused(real_data, sensor, rpm):
    finding = explain_rig(real_data, "combined", sensor, rpm)[0].findings[0]
    assert (finding.severity, finding.code in ("inner-race", "bearing")) == ("fault", True)


def test_with_no_speed_every_outer_race_is_found(real_data):
    found = [explain(path).findings[0].code for path in (real_data / "mfpt/outer-race").iterdir()]
    assert found == ["bearing"] * 7


@pytest.mark.slow
@pytest.mark.parametrize("rpm", [1500, 3000, 6000])
def test_a_wrong_speed_accuses_no_healthy_motor(real_data, rpm):
    paths = (real_data / "bldc/healthy").iterdir()
    assert {explain(path, nameplate=Nameplate(rpm=rpm)).severity for path in paths} == {"note"}


def test_a_real_engines_speed_is_heard_and_no_tone_is_called_hum(real_data):
    paths = sorted((real_data / "engine").glob("*/*.flac"))
    assert len(paths) == 16
    for path in paths:
        told = explain(path, nameplate=Nameplate(cylinders=4)).as_dict()
        assert 60 * told["speed_hz"] == pytest.approx(int(path.stem.removesuffix("rpm")), rel=0.01)
        assert "electrical hum" not in {tone["source"] for tone in told["tones"]}
        assert told["severity"] == "note" or path.parent.name != "healthy"


def test_a_load_does_not_accuse_the_bearing(real_data):
    nameplate = Nameplate(supply_hz=15, poles=2, bearing=Bearing.parse("6205"))
    loaded, idle = (real_data / f"ottawa/healthy/speed1-load{n}.flac" for n in (1, 0))
    codes = {finding.code for finding in explain(loaded, nameplate=nameplate, baseline=idle).findings}
    assert not codes & {"ball", "bearing", "faint-line"}
