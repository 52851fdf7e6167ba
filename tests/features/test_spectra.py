"""The quick forms of some ordinary sums give what the plain ones do."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from enginear.features.full_band import _median_of_nine
from enginear.features.spectra import Bank, frames_of, moving_mean, power_spectra, taper, triangles


@pytest.mark.parametrize("width", [1, 3, 15, 21, 61])
def test_a_moving_mean_is_mirrored_at_its_ends(width):
    values = np.random.default_rng(width).normal(size=(2, 3, 70)).astype(np.float32)
    assert moving_mean(values, width) == pytest.approx(uniform_filter1d(values, width), abs=1e-5)


def test_the_median_of_nine_frames():
    rows = np.random.default_rng(0).integers(12, size=(9, 2000)).astype(np.float32)
    assert (_median_of_nine(rows) == np.median(rows, axis=0)).all()


def test_a_bank_averages_the_bins_under_each_triangle():
    corners_hz, spectra = np.geomspace(100, 8000, 42), np.random.default_rng(0).random((2, 3, 513))
    weights = triangles(corners_hz, np.fft.rfftfreq(1024, 1 / 16_000))
    assert Bank(corners_hz, 1024, 16_000)(spectra) == pytest.approx(spectra @ weights / weights.sum(axis=0))


def test_a_band_between_two_bins_takes_the_nearest():
    corners_hz = np.array([110, 120, 130, 180, 190, 195.0])
    assert Bank(corners_hz, 10, 1000)(np.arange(6.0)).tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize("n_fft", [None, 144])
def test_power_spectra_are_those_of_the_weighted_and_padded_frames(n_fft):
    samples = np.random.default_rng(0).standard_normal((2, 1000)).astype(np.float32)[:, ::-2]
    frames, weights = sliding_window_view(samples, 96, axis=1)[:, ::40], taper("hann", 96)
    found = power_spectra(frames_of(samples, 96, 40), n_fft, weights=weights)
    assert found == pytest.approx(np.abs(np.fft.rfft(frames * weights, n_fft)) ** 2, abs=1e-3)


def test_too_few_samples_give_no_frames():
    assert [frames_of(np.zeros(n), 8, 4).shape for n in (0, 7)] == [(0, 8)] * 2
