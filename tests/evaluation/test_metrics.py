import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from enginear.evaluation.metrics import Outcome, auc, calibration_error, confidence_bins, partial_auc, share
from enginear.evaluation.wording import percent


@pytest.mark.parametrize(("n_right", "n"), [(119, 122), (6, 6), (0, 3), (1, 1)])
def test_the_interval_is_wilsons(example, n_right, n):
    found = share(Outcome(example("a", i), i < n_right) for i in range(n))
    assert (found.low, found.high) == pytest.approx(
        binomtest(n_right, n).proportion_ci(method="wilson"), abs=1e-6
    )


def test_neither_repeats_nor_more_of_one_group_narrow_an_interval(example):
    once = [Outcome(example("a", group), group < 3) for group in range(4)]
    grouped = share(Outcome(example("a", group), group < 3) for group in range(4) for _ in range(10))
    assert share(once * 5) == share(once)
    assert (grouped.low, grouped.high) == pytest.approx((share(once).low, share(once).high))
    assert (grouped.n_recordings, grouped.n_groups) == (40, 4)


def test_a_common_condition_cannot_hide_a_rare_one(example):
    outcomes = [Outcome(example("healthy", n), True) for n in range(99)] + [
        Outcome(example("worn", 99), False)
    ]
    found = share(outcomes, by_condition=True)
    assert found.value == pytest.approx(0.5)
    assert found.high - found.low > 0.6  # half of it rests on one recording
    assert share([]) is None


def test_auc_agrees_with_scikit_learn_ties_included(example):
    rng = np.random.default_rng(0)
    lows, highs = rng.integers(0, 5, 12), rng.integers(2, 8, 9)
    found = auc(
        [[[Outcome(example("x", (id(side), i)), v) for i, v in enumerate(side)] for side in (lows, highs)]]
    )
    assert found.value == pytest.approx(roc_auc_score([0] * 12 + [1] * 9, [*lows, *highs]))


@pytest.mark.parametrize("n_healthy", [4, 25, 40])
def test_partial_auc_agrees_with_scikit_learn(example, n_healthy):
    rng = np.random.default_rng(0)
    lows, highs = rng.normal(0, 1, n_healthy), rng.normal(1.5, 1, 30)
    found = partial_auc([[[Outcome(example("a", 0), value) for value in side] for side in (lows, highs)]])
    assert found == roc_auc_score([0] * n_healthy + [1] * 30, [*lows, *highs], max_fpr=0.1)


def test_partial_auc_has_dcases_scale(example):
    """Half the faults lie above every healthy score, and half below: an area of 0.05 out of 0.1."""
    sides = [[Outcome(example("a", 0), value) for value in side] for side in (range(1, 11), (0, 20))]
    assert partial_auc([sides]) == pytest.approx(0.5 * (1 + (0.05 - 0.005) / (0.1 - 0.005)))


def test_partial_auc_of_guesswork_is_a_half_though_each_split_has_one_healthy_recording(example):
    rng = np.random.default_rng(0)
    splits = [[[Outcome(example("a", 0), x) for x in rng.random(n)] for n in (1, 5)] for _ in range(300)]
    assert partial_auc(splits) == pytest.approx(0.5, abs=0.02)


def test_auc_compares_only_the_scores_of_one_model(example):
    splits = [([Outcome(example("ok", n), n)], [Outcome(example("bad", -n), n + 1)]) for n in (1, 10)]
    assert auc(splits).value == 1
    assert auc(splits).low < 0.5
    assert auc([(splits[0][0], [])]) is None


def test_calibration_error_is_the_mean_gap_over_recordings(example):
    sure = [(example("a", n), 1.0, n < 2) for n in range(4)]  # half a point too sure
    modest = [(example("b", n), 0.5, n < 2) for n in range(4)]  # right as often as claimed
    assert calibration_error(confidence_bins(sure + modest)) == pytest.approx(0.25)
    assert calibration_error(confidence_bins(sure + modest * 3)) == pytest.approx(0.25)


def test_rounding_hides_no_error():
    assert [percent(x) for x in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]
