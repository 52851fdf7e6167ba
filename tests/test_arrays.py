import numpy as np
import pytest

from enginear.arrays import centred, deviation, mean


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("axis", [-1, -2])
def test_the_quick_statistics_are_numpys(axis, dtype):
    values = np.random.default_rng(0).normal(3, 2, (3, 7, 50)).astype(dtype)[:, :, ::2]
    found = mean(values, axis), centred(values, axis), deviation(values, axis)
    expected = values.mean(axis), values - values.mean(axis, keepdims=True), values.std(axis)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.dtype == dtype
        assert ours == pytest.approx(theirs, abs=1e-5)
