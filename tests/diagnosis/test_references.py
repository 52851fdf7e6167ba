"""Distances from references, with known answers."""

import numpy as np
import pytest

from enginear.diagnosis.cues import Cue
from enginear.diagnosis.references import References
from enginear.features.feature_set import FeatureSet
from enginear.method import METHOD
from enginear.recipe import DEFAULT

FEATURES = FeatureSet(DEFAULT, ("speech", "rhythm", "unsteadiness"))  # of 1, 6 and 16 columns


def profile(**views):
    row = np.zeros(FEATURES.n_features, np.float32)
    for view, values in views.items():
        row[FEATURES.columns[view]] = values
    return row


def distances(cues, own, references, weight=1):
    weights = np.full(FEATURES.n_features, weight, np.float32)
    return References(FEATURES, cues, np.array(references), weights).compare(own[None]).distances[0]


def test_each_cue_has_its_own_view_direction_and_norm():
    slight = METHOD.other_direction
    expected = {
        Cue("rhythm"): 7 / 6,
        Cue("speech"): 5,
        Cue("rhythm", "rise"): (3 + 4 * slight) / 6,
        Cue("rhythm", "fall"): (3 * slight + 4) / 6,
        Cue("rhythm", "rise", "largest"): 3,
        Cue("rhythm", norm="rms"): 5 / 6**0.5,
        Cue("unsteadiness"): 0,
    }
    own = profile(rhythm=[3, 0, 0, 0, 0, -4], speech=5)
    found = distances(list(expected), own, [profile()], weight=2)
    assert found == pytest.approx([2 * distance for distance in expected.values()])


def test_each_view_leans_on_the_references_that_are_near_in_that_view():
    references = [profile(speech=1, rhythm=4), profile(speech=2, rhythm=1)]
    found = distances([Cue("speech"), Cue("rhythm")], profile(), references)
    # A reference's share falls with the cube of its distance.
    assert found == pytest.approx([(8 * 1 + 2) / 9, (4 + 64 * 1) / 65])
