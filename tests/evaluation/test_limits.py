import json
from statistics import stdev

import pytest

import enginear
from enginear.audio.recording import Recording
from enginear.datasets.simulated import RATE_HZ, simulate, simulate_machine
from enginear.evaluation.limits import LIMITS, AtLimit, _repeatability, _suggested
from enginear.evaluation.metrics import Share, wilson
from enginear.report.evaluation import evaluation_page

pytestmark = pytest.mark.slow


def fans(seeds, label, severity):
    """Each seed is one simulated unit, recorded twice."""
    return [
        enginear.Example(Recording(sound, RATE_HZ, start_s=at, end_s=at + 2), label, f"unit {seed}")
        for seed in seeds
        for sound in [simulate_machine("fan", seed=seed, severity=severity)]
        for at in (0, 2)
    ]


@pytest.fixture(scope="module")
def bench():
    good = fans(range(6), "good", 0)
    tests = [*fans(range(6, 10), "good", 0), *fans(range(10, 13), "reject", 0.5), *fans([13], "reject", 1)]
    return enginear.evaluate(good, test=tests, recipes="default", fixed_microphone=True), tests


def test_each_row_is_what_the_model_with_that_limit_does(bench):
    evaluation, tests = bench
    assert evaluation.model.recipe.noise.fixed_microphone
    assert [row.limit for row in evaluation.limits.rows] == [None, *LIMITS]
    for row in evaluation.limits.rows:
        model = evaluation.model.with_limit(row.limit) if row.limit else evaluation.model
        passed = [model.diagnose(test.recording).state == "ok" for test in tests]
        assert (row.false_rejects.value, row.escapes.value) == (1 - sum(passed[:8]) / 8, sum(passed[8:]) / 8)
        assert row.unsteady.value == sum(a != b for a, b in zip(passed[::2], passed[1::2], strict=True)) / 8
    assert len({(row.false_rejects.value, row.escapes.value) for row in evaluation.limits.rows}) > 2


def test_intervals_count_units_and_not_recordings(bench):
    narrowest = bench[0].limits.rows[1].escapes
    assert (narrowest.value, narrowest.high) == (0, pytest.approx(wilson(0, 4)[1]))


def test_repeatability_is_in_the_scale_of_the_limits(bench):
    evaluation, tests = bench
    distances = [evaluation.model.with_limit(1).diagnose(test.recording).change for test in tests[:8]]
    variances = [stdev(distances[at : at + 2]) ** 2 for at in range(0, 8, 2)]
    found = evaluation.limits.repeatability
    assert (found.n_units, found.n_recordings) == (4, 8)
    assert found.within_unit == pytest.approx((sum(variances) / 4) ** 0.5, rel=0.02)
    assert _repeatability([[1, 3], [5, 5, 5]]).within_unit == pytest.approx((2 / 3) ** 0.5)


def test_the_study_reaches_json_and_the_page(bench):
    evaluation, _ = bench
    found = json.loads(json.dumps(evaluation.as_dict(), allow_nan=False))["limits"]
    assert found["suggested"] in LIMITS
    assert f"--limit {found['suggested']:g}" in evaluation_page(evaluation, title="fans")


@pytest.mark.parametrize(
    ("escapes", "false_rejects", "expected"),
    [
        ([0, 0, 0, 0, 0], [1, 0, 0, 0, 0], 3),  # one step of room, however far the known rejects are
        ([0, 0, 0.1, 1, 1], [1, 0.2, 0, 0, 0], 2),  # false rejects before escapes
        ([0, 0.5, 1, 1, 1], [1, 0, 0, 0, 0], None),  # a limit that passes nothing is no advice
        ([None] * 5, [1, 0, 0, 0, 0], None),
    ],
)
def test_the_suggestion_is_cautious(escapes, false_rejects, expected):
    shares = (
        [None if x is None else Share(x, 0, 1, 9, 9) for x in side] for side in (escapes, false_rejects)
    )
    assert _suggested(list(map(AtLimit, range(1, 6), *shares, [None] * 5))) == expected


def test_few_units_get_no_suggestion():
    worn = enginear.Example(Recording(simulate("bearing", seed=0), RATE_HZ), "reject", "worn")
    evaluation = enginear.evaluate(
        fans(range(2), "good", 0),
        test=[worn, *fans([9], "good", 0)],
        recipes="default",
        fixed_microphone=True,
    )
    assert any(row.escapes.value == row.false_rejects.value == 0 for row in evaluation.limits.rows)
    assert evaluation.limits.suggested is None
    assert "few-units" in [getattr(note, "code", None) for note in evaluation.notes]
