from dataclasses import replace

import pytest

from enginear.errors import BadRecipe
from enginear.recipe import DEFAULT, PAPER, FrameRecipe
from enginear.recipe_file import find_recipe
from tests.codes import raises


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_text(text, encoding=encoding)
        return find_recipe(str(tmp_path / "mine.toml"))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_overrides_only_what_it_names(read, encoding):
    recipe = read('base = "paper"\r\n[hmm]\r\nn_states = 3\r\n[sound]\r\nwindow_s = 4\r\n', encoding)
    assert recipe == replace(
        PAPER, name="mine", hmm=replace(PAPER.hmm, n_states=3), sound=replace(PAPER.sound, window_s=4.0)
    )


def test_lines_may_end_with_a_carriage_return_alone(read):
    assert read("[hmm]\rn_states = 3\r").hmm.n_states == 3


def test_the_base_is_the_default_and_features_can_change_kind(read):
    assert read("") == replace(DEFAULT, name="mine")
    assert read('[features]\nkind = "frames"\nn_mfcc = 12').features == FrameRecipe(n_mfcc=12)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("[hmm]\nn_state = 3", "no-such-setting"),
        ("[hmn]", "no-such-setting"),
        ("[hmm]\nn_states = 2.5", "wrong-type"),
        ("[hmm]\nn_states = true", "wrong-type"),
        ('[hmm]\ntopology = "ring"', "not-a-choice"),
        ('[features]\nkind = "wavelets"', "not-a-choice"),
        ('base = "best"', "not-a-choice"),
        ("hmm = 3", "wrong-type"),
        pytest.param("[hmm]\ntolerance = " + "9" * 401, "number-too-large", id="401 digits"),
        pytest.param("[hmm]\nn_states = " + "9" * 401, "number-too-large", id="a huge count"),
        pytest.param("hmm = " + "[" * 3000 + "]" * 3000, "nested-too-deeply", id="deep arrays"),
        pytest.param("hmm.n_states" + ".a" * 1500 + " = 1", "wrong-type", id="deep keys"),
        ("[hmm", "not-toml"),
    ],
)
def test_a_mistake_is_named_with_its_file(read, text, code):
    with raises(BadRecipe, code) as caught:
        read(text)
    assert "mine.toml" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[hmm]\nn_state = 3", "`n_state`.*`hmm`.*n_states"),
        ("[hmm]\nn_states = 0", "n_states.*1 and 32"),
        ("[hmm]\ntolerance = nan", "0 and 100"),
        ('[hmm]\ntopology = "ring"', "'left-right' or 'ergodic'"),
        ("[noise]\nnoise_snr_db = [20, 5]", r"\[low, high\]"),
        ("[features]\nspan_s = 4", "shortest_s"),
    ],
)
def test_a_refusal_shows_what_is_allowed(read, text, shown):
    with pytest.raises(BadRecipe, match=f"mine.toml.*{shown}"):
        read(text)


def test_an_unknown_name_lists_the_known():
    with raises(BadRecipe, "no-such-recipe"):
        find_recipe("papre")
