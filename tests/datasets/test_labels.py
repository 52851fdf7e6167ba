import pytest

from enginear.datasets.labels import healthy_among, is_ambiguous
from enginear.errors import BadOption
from tests.codes import raises


@pytest.mark.parametrize("label", ["Healthy", "normal idle", "ok_1200rpm", "Good (no load)", "baseline-2"])
def test_a_healthy_word_and_how_the_machine_ran_is_healthy(label):
    assert healthy_among([label, "bearing"]) == (label,)
    assert not is_ambiguous(label)


@pytest.mark.parametrize(
    "label", ["normal wear", "nominal-load-bearing-fault", "not ok", "no fault", "Healthy (after repair)"]
)
def test_an_ambiguous_name_is_not_healthy_unless_asked(label):
    assert is_ambiguous(label)
    assert healthy_among(["healthy", label]) == ("healthy",)
    assert healthy_among([label]) == ()
    assert healthy_among(["healthy", label], [label.upper()]) == (label,)


def test_the_only_label_is_the_baseline_unless_it_names_a_fault():
    assert healthy_among(["pump 7"]) == ("pump 7",)
    assert healthy_among(["worn bearing"]) == healthy_among(["gut", "Lagerschaden"]) == ()


def test_a_label_that_is_not_there_is_refused():
    with raises(BadOption, "no-such-condition"):
        healthy_among(["a", "b"], ["c"])
