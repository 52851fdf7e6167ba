"""Models of many good units, where each recording's group names its unit."""

import pytest

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.errors import BadOption


def codes(model):
    return {sentence.code for sentence in model.summary.trust.values["sentences"]}


def trained(groups, *, fixed_microphone=True):
    """A group of None is the recording's own name, and so names no unit."""
    examples = [
        enginear.Example(
            enginear.Recording(simulate("healthy", seed=seed, duration_s=2), RATE_HZ, title=f"take {seed}"),
            "healthy",
            group or f"take {seed}",
        )
        for seed, group in enumerate(groups)
    ]
    return enginear.train(examples, fixed_microphone=fixed_microphone)


def limits(model):
    return model.detectors[0].edge, model.detectors[0].alarm


def test_few_units_halve_the_edge_and_leave_the_alarm():
    named, (edge, alarm) = trained("ABC"), limits(trained([None] * 3))
    assert limits(named) == pytest.approx((edge / 2, alarm))
    assert "few-units" in codes(named)


def test_enough_units_vouch_for_a_new_one():
    model = trained("ABCDEF")
    assert codes(model) & {"few-units", "limits-from-units"} == {"limits-from-units"}
    assert model.diagnose(simulate("healthy", seed=100), rate=RATE_HZ).state == "ok"


def test_recordings_without_a_name_cannot_make_up_the_number():
    assert "few-units" in codes(trained(["A", "B", None, None, None, None]))


def test_one_machine_keeps_its_limits():
    assert not codes(trained([None] * 3)) & {"few-units", "few-groups", "limits-from-units"}
    on_three_days = trained("ABC", fixed_microphone=False)
    assert limits(on_three_days) == limits(trained([None] * 3, fixed_microphone=False))
    assert "few-groups" in codes(on_three_days)


@pytest.mark.parametrize("seed", range(100, 105))
def test_a_chosen_limit_is_stored_and_leaves_no_doubt_between(healthy_only_model, tmp_path, seed):
    # One window, because the limit also decides which of several windows are pooled.
    sound = simulate("healthy", seed=seed, duration_s=2)
    at = healthy_only_model.with_limit(1).diagnose(sound, rate=RATE_HZ).change
    healthy_only_model.with_limit(3).with_limit(0.9 * at).save(tmp_path / "tight.enginear")
    tight = enginear.load(tmp_path / "tight.enginear")
    assert tight.summary.limit == 0.9 * at
    assert tight.fingerprint != healthy_only_model.fingerprint
    assert tight.diagnose(sound, rate=RATE_HZ).state == "alarm"
    assert tight.with_limit(1.1 * at).diagnose(sound, rate=RATE_HZ).state == "ok"


@pytest.mark.parametrize("limit", [0, -1, 11, float("nan")])
def test_a_limit_out_of_range_is_refused(healthy_only_model, limit):
    with pytest.raises(BadOption):
        healthy_only_model.with_limit(limit)


def units_of(paths, unit_of):
    examples = [enginear.Example(enginear.Recording(path), "healthy", unit_of(path)) for path in paths]
    return enginear.train(examples, fixed_microphone=True)


@pytest.mark.slow
def test_two_toy_cars_pass_no_anomaly(real_data):
    model = units_of(real_data.glob("dcase/toycar-*/healthy/*"), lambda path: path.parts[-3])
    states = [model.diagnose(path).state for path in real_data.glob("dcase/toycar-*/anomaly/*")]
    assert len(states) == 7
    assert "ok" not in states


@pytest.mark.slow
def test_a_third_good_motor_is_no_alarm(real_data):
    model = units_of(real_data.glob("bldc/healthy/M[12]-*"), lambda path: path.name[:2])
    assert [model.diagnose(path).state for path in real_data.glob("bldc/healthy/M3-*")] == ["check"] * 6
