"""The detector's sums, on made-up profiles whose distances can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from enginear.diagnosis.cues import Cue
from enginear.diagnosis.detector import Detector, Sounds, combined
from enginear.features.feature_set import FeatureSet
from enginear.features.full_band import EDGES_HZ
from enginear.recipe import DEFAULT

FEATURES = FeatureSet.for_training(DEFAULT)
N_COLUMNS = max(columns.stop for columns in FEATURES.profile_columns.values())
N_BANDS = len(EDGES_HZ) - 1
KNOCKING = FEATURES.profile_columns["knocking"]


def detector(cue=None, *, references=(0.0,), **changes):
    """One cue, whose unit is 2 for a segment and 4 for a window, and three times that under talk."""
    profiles = np.zeros((len(references), N_COLUMNS), np.float32)
    profiles[:, KNOCKING] = np.array(references)[:, None]
    plain = Detector(
        features=FEATURES,
        cues=(cue or Cue("knocking"),),
        profiles=profiles,
        names=tuple(map(str, references)),
        weights=np.ones(N_COLUMNS, np.float32),
        units=np.array([[[2.0], [4.0]], [[6.0], [12.0]]]),
        misfit_units=(),
        n_windows=5,
        ceiling=np.zeros(N_BANDS),
        levels_db=(-30, -20),
        edge=0.5,
        alarm=1.5,
        healthy=True,
    )
    return replace(plain, **changes)


def distance(detector, knocking=0.0, *, n_windows=5, talk=0.0, tone_db=0.0):
    profile, peaks = np.zeros((1, N_COLUMNS), np.float32), np.zeros((1, N_BANDS), np.float32)
    profile[0, KNOCKING], peaks[0, N_BANDS // 2] = knocking, tone_db * np.log(10) / 10
    return detector.measure(Sounds(profile, peaks, np.ones(1), np.array([n_windows]), np.array([talk])))[0]


@pytest.mark.parametrize("gap", [3, -3, 30])
def test_a_distance_is_in_units_over_each_limit_and_is_never_capped(gap):
    found = distance(detector(), gap)
    assert (found.novelty, found.doubt) == pytest.approx((abs(gap) / 2 / 1.5, abs(gap) / 2 / 0.5))
    assert found.difference.kind == ("knocking" if gap > 0 else "smoother")


def test_where_rises_and_falls_cancel_the_larger_one_is_named():
    gaps = np.zeros(KNOCKING.stop - KNOCKING.start)
    gaps[:3] = 60, -30, -30
    assert [distance(detector(), sign * gaps).difference.kind for sign in (1, -1)] == ["knocking", "smoother"]


def test_a_one_sided_cue_counts_its_harmless_direction_a_little():
    rising = detector(Cue("knocking", "rise"))
    assert (distance(rising, 6).novelty, distance(rising, -6).novelty) == pytest.approx((2, 0.15 * 2))


@pytest.mark.parametrize(("n_windows", "unit"), [(1, 4), (2, 8.5**0.5), (5, 2), (50, 2)])
def test_shorter_sound_has_a_wider_unit_and_longer_sound_no_narrower_one(n_windows, unit):
    assert distance(detector(), 6, n_windows=n_windows).novelty == pytest.approx(6 / unit / 1.5)


def test_talk_excuses_healthy_sound_from_an_alarm_but_earns_it_no_match():
    healthy, faulty = (distance(detector(healthy=flag), 6, talk=1) for flag in (True, False))
    assert (healthy.novelty, healthy.doubt) == pytest.approx((2 / 3, 6))
    assert (faulty.novelty, faulty.doubt) == pytest.approx((2 / 3, 2))


def test_references_are_blended_by_the_inverse_cube_of_their_distance():
    blended = (8 * 6 - 1 * 12) / 9  # the nearer one is half as far, and so weighs eight times as much
    assert distance(detector(references=(0, 18)), 6).novelty == pytest.approx(blended / 2 / 1.5, rel=1e-4)


@pytest.mark.parametrize(("tone_db", "novelty"), [(18, 1), (38, 10), (12, 0.501)])
def test_a_new_tone_alarms_at_18_db_over_the_trained_peaks(tone_db, novelty):
    found = distance(detector(), tone_db=tone_db)
    assert (found.novelty, found.new_tone) == pytest.approx((novelty, novelty), abs=1e-3)


def test_joint_cues_take_a_fourth_power_mean_and_a_single_one_counts_alone():
    cues = Cue("a"), Cue("b"), Cue("c", role="single"), Cue("d", role="covered")
    distances = np.array([[2.0, 0, 0, 99], [1, 1, 10, 99]])
    assert combined(distances, cues) == pytest.approx([8**0.25, 4.5])
