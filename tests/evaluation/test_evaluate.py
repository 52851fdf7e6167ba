import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import enginear
from enginear.audio.recording import Recording
from enginear.datasets.example import Example
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.errors import BadDataset, BadOption
from enginear.evaluation.evaluate import evaluate
from enginear.report.evaluation import evaluation_page
from tests.codes import codes, raises

WORN = "<script>worn"


@pytest.fixture(scope="module")
def crossed(takes):
    return evaluate(takes("healthy", range(3), duration_s=3) + takes("bearing", range(3), label=WORN), jobs=2)


@pytest.fixture(scope="module")
def held(takes):
    """A test set with another spelling, a new condition, silence and a quieter copy of a training take."""
    train = takes("healthy", range(2)) + takes("bearing", range(2))
    silent = Example(Recording(np.zeros(RATE_HZ), RATE_HZ, title="silent"), "bearing", "quiet day")
    test = [
        *takes("healthy", [7, 8], label="Healthy", duration_s=11),
        *takes("bearing", [7]),
        *takes("phase-unbalance", [7, 8]),
        *takes("bearing", [0], gain=0.3),
        silent,
    ]
    return train, evaluate(train, test=test, recipes="paper")


def noted(evaluation, code):
    return code in codes(evaluation.notes)


@pytest.mark.slow
def test_every_method_meets_the_same_tests(crossed):
    methods = ["HMM default", "HMM paper", "Neural network", "SVM", "Loudness only"]
    assert [scores.method for scores in crossed.naming] == methods
    assert len({tuple((t.example, t.split) for t in scores.trials) for scores in crossed.naming}) == 1
    assert crossed.naming[0].accuracy.value >= 0.8
    assert (
        crossed.naming[0].accuracy.n_recordings
        == sum(c.n_recordings for c in crossed.naming[0].confusions)
        == 6
    )
    assert crossed.model is None
    assert noted(crossed, "no-groups")
    json.dumps(crossed.as_dict(), allow_nan=False)


@pytest.mark.parametrize(("task", "index", "recipe"), [("naming", 0, "default"), ("detection", 1, "paper")])
def test_verdicts_are_those_of_train_and_diagnose(crossed, task, index, recipe):
    split = (crossed.splits if task == "naming" else crossed.detection_splits)[1]
    model = enginear.train([example.original for example in split.train], recipe=recipe)
    trials = [trial for trial in getattr(crossed, task)[index].trials if trial.split == 1]
    assert [trial.verdict for trial in trials] == [model.diagnose(c.original.recording) for c in split.test]


def test_the_detector_hears_only_healthy_sound(crossed):
    assert {example.label for split in crossed.detection_splits for example in split.train} == {"healthy"}
    detector = crossed.detection[0]
    assert (detector.auc.value, detector.passed_faulty.value) == (1, 0)
    assert (detector.caught.n_recordings, detector.false_alarms.n_recordings) == (3, 3)


def test_a_separate_test_set(held):
    train, evaluation = held
    scores = evaluation.naming[0]
    assert all(t.verdict == evaluation.model.diagnose(t.example.original.recording) for t in scores.trials)
    assert evaluation.model.fingerprint == enginear.train(train, recipe="paper").fingerprint
    assert {label: found.n_recordings for label, found in scores.conditions.items()} == {
        "bearing": 2,
        "healthy": 2,
    }
    assert noted(evaluation, "tests-left-out")
    for scores in evaluation.naming:  # silence is a miss for all, and a new condition is counted apart
        assert ("bearing", None, 1) in [(c.label, c.taken_for, c.n_recordings) for c in scores.confusions]
        assert scores.fooled.n_recordings == 2
    assert evaluation.naming[1].fooled.value == 1


def test_copies_cannot_vouch_for_each_other(takes):
    data = [x for c in ("healthy", "bearing") for gain in (1.0, 0.5) for x in takes(c, range(2), gain=gain)]
    evaluation = evaluate(data, recipes="paper")
    for split in evaluation.splits + evaluation.detection_splits:
        assert set(Counter(example.name.rpartition("-")[0] for example in split.test).values()) == {2}
    accuracy = evaluation.naming[0].accuracy
    assert (accuracy.n_recordings, accuracy.n_groups) == (8, 4)
    assert noted(evaluation, "copies-kept-together")


def test_a_machine_is_never_on_both_sides_even_for_the_detector(takes):
    data = [x for n in range(3) for c in ("healthy", "bearing") for x in takes(c, [n], group=f"M{n}")]
    evaluation = evaluate(data, recipes="paper")
    for split in evaluation.splits + evaluation.detection_splits:
        assert len({example.original.group for example in split.test}) == 1
        assert split.test[0].original.group not in {example.original.group for example in split.train}
    assert not noted(evaluation, "no-groups")


def test_parts_of_one_file(tmp_path):
    soundfile.write(tmp_path / "a.wav", simulate("healthy", seed=0), RATE_HZ)

    def parts(*spans):
        return [Example(Recording(tmp_path / "a.wav", None, None, *span), "ok", str(span)) for span in spans]

    assert noted(evaluate(parts((0, 2), (2, 4)), recipes="paper"), "file-on-both-sides")
    with raises(BadDataset, "too-few-to-evaluate"):
        evaluate(parts((0, 3), (2, 4)), recipes="paper")


def test_one_label_gives_false_alarms_and_claims_no_more(takes):
    evaluation = evaluate(takes("healthy", range(3), label="pump"), recipes="paper")
    detector = evaluation.detection[0]
    assert (evaluation.naming, evaluation.healthy, detector.auc, detector.caught) == ((), "pump", None, None)
    assert detector.false_alarms.n_recordings == 3
    assert "what it would catch is not known" in evaluation_page(evaluation, title="pump")


@pytest.mark.slow
def test_the_control_shows_when_loudness_gives_the_answer_away(takes):
    data = takes("healthy", range(4), label="near") + takes("healthy", range(4, 8), label="far", gain=0.003)
    evaluation = evaluate(data, recipes="paper")
    assert evaluation.naming[-1].accuracy.value == 1
    assert noted(evaluation, "loudness-suffices")


@pytest.mark.parametrize("n_conditions", [2, 3])
@pytest.mark.slow
def test_the_rivals_learn_what_the_papers_features_show(n_conditions):
    rng = np.random.default_rng(0)
    data = {
        f"dull {n}": [np.convolve(rng.normal(0, 0.01, 6 * RATE_HZ), np.ones(n)) for _ in range(2 + n // 2)]
        for n in (1, 3, 6)[:n_conditions]
    }
    evaluation = evaluate(data, recipes="paper", rate=RATE_HZ)
    assert [scores.accuracy.value for scores in evaluation.naming if scores.kind == "rival"] == [1, 1]


def test_an_untestable_condition_is_named_and_cores_change_nothing(takes):
    data = takes("healthy", [0]) + takes("bearing", range(3))
    evaluation = evaluate(data, recipes="paper")
    assert list(evaluation.naming[0].conditions) == ["bearing"]
    assert noted(evaluation, "too-few-to-test")
    assert noted(evaluation, "detector-untested")
    assert evaluate(data, recipes="paper", jobs=2).as_dict() == evaluation.as_dict()


def test_lists_of_arrays_in_two_mappings_are_not_one_group():
    first, second = ({"healthy": [simulate("healthy", seed=seed, duration_s=1)]} for seed in (0, 1))
    assert len(evaluate(first, test=second, recipes="paper", rate=RATE_HZ).splits[0].test) == 1


def test_refusals(takes, tmp_path):
    pair = takes("healthy", [0]) + takes("bearing", [0])
    with raises(BadDataset, "too-few-to-evaluate"):
        evaluate(pair)
    with raises(BadDataset, "no-such-file"):
        evaluate(pair, test={"healthy": [tmp_path / "gone.wav"]})
    with raises(BadOption, "below-one"):
        evaluate(pair, shots=0)
    with raises(BadOption, "recipe-names-repeated"):
        evaluate(pair, recipes=["paper", replace(enginear.recipe.DEFAULT, name="paper")])


def test_each_recording_is_opened_as_often_however_many_folds(takes, monkeypatch):
    opened, original = Counter(), Recording.open
    monkeypatch.setattr(Recording, "open", lambda self: opened.update([id(self)]) or original(self))
    counts = []
    for n_takes in (2, 5):
        opened.clear()
        evaluate(takes("healthy", range(n_takes)), recipes="paper")
        counts.append(max(opened.values()))
    assert counts[0] == counts[1]


def test_the_page_is_one_file_and_keeps_labels_as_text(crossed, held):
    page = evaluation_page(crossed, title="<b>rig")
    assert "&lt;script&gt;worn" in page
    assert not any(part in page for part in ("<script", "<b>rig", "://"))
    assert page.count('src="data:image/svg+xml') == 2
    assert all(part in evaluation_page(held[1], title="x") for part in ("Fooled", "no guess", "got wrong"))
