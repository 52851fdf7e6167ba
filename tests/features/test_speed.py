import numpy as np
import pytest

from enginear.features.feature_set import FeatureSet, pool
from enginear.features.speed import SpeedMeter
from enginear.recipe import DEFAULT

FEATURES = FeatureSet.for_training(DEFAULT)
METER = SpeedMeter(FEATURES.layout)
TIME_S = np.arange(32_000) / 16_000
ORDERS = 1, 2, 3, 5, 7, 11, 13, 23, 34, 35, 47, 68


def pattern(shaft_hz, *, seed):
    """Of a simulated machine with mains hum, which does not move with its shaft."""
    rng = np.random.default_rng(seed)
    lines_hz = [*(order * shaft_hz for order in ORDERS if shaft_hz), 100, 300, 500]
    sound = sum(0.3 * np.sin(2 * np.pi * hz * TIME_S + rng.uniform(0, 7)) for hz in lines_hz)
    [measured] = FEATURES.measure([(sound + rng.normal(size=len(TIME_S))).astype(np.float32)])
    columns = FEATURES.signature_columns
    return METER.patterns(
        *(measured.signature[None, columns[view]] for view in ("line-spectrum", "beat-lines"))
    )


@pytest.mark.parametrize("ratio", [0.4, 0.5, 0.8, 0.97, 1, 1.02, 1.3, 2, 3])
def test_the_ratio_of_two_speeds(ratio):
    ratios, _ = METER.compare(pattern(24.6 * ratio, seed=1), pattern(24.6, seed=0))
    assert ratios == pytest.approx([ratio], rel=0.005)


@pytest.mark.parametrize("seed", range(1, 6))
def test_no_speed_is_claimed_without_lines(seed):
    ratios, _ = METER.compare(pattern(0, seed=seed), pattern(24.6, seed=0))
    assert ratios == pytest.approx([1], abs=0.005)


@pytest.mark.parametrize("n_windows", range(1, 8))
def test_pooling_takes_the_median(n_windows):
    rows = np.random.default_rng(n_windows).normal(size=(n_windows, 50))
    np.testing.assert_allclose(pool(rows), np.median(rows, axis=0))


def test_every_view_has_as_many_columns_as_bands():
    [measured] = FEATURES.measure([np.random.default_rng(0).normal(size=32_000).astype(np.float32)])
    assert len(measured.signature) == sum(len(FEATURES.bands[view]) for view in FEATURES.signature_view_ids)
