import pickle
import zlib

import numpy as np
import pytest
import soundfile
from sklearn.base import clone, is_classifier, is_outlier_detector
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.errors import BadDataset, UnusableSound
from enginear.estimators import SoundClassifier, SoundDetector, SoundFeatures
from tests.codes import raises

CONDITIONS = ["healthy", "bearing"] * 3
GROUPS = [0, 0, 1, 1, 2, 2]
RAGGED = [simulate(condition, seed=n, duration_s=1 + n / 8) for n, condition in enumerate(CONDITIONS)]
NUMBERS = [10, 2] * 3  # their order as text differs from their order as numbers


@pytest.fixture(scope="module")
def fitted():
    return SoundClassifier(rate=RATE_HZ).fit(RAGGED[:4], NUMBERS[:4])


def test_cross_validation_by_group_on_paths(tmp_path):
    paths = [str(tmp_path / f"{n}.wav") for n in range(len(RAGGED))]
    for path, samples in zip(paths, RAGGED, strict=True):
        soundfile.write(path, samples, RATE_HZ)
    scores = cross_val_score(SoundClassifier(), paths, CONDITIONS, groups=GROUPS, cv=GroupKFold(3))
    assert scores.mean() > 0.8
    column = np.array(paths)[:, None]
    assert SoundClassifier("paper").fit(column, CONDITIONS, GROUPS).score(column, CONDITIONS) == 1


def test_grid_search_reaches_the_recipe_and_its_model_can_be_saved(tmp_path):
    grid = {"recipe": ["paper"], "n_states": np.array([2, 3])}
    search = GridSearchCV(
        SoundClassifier(rate=RATE_HZ), grid, cv=GroupKFold(3), scoring="neg_log_loss", error_score="raise"
    ).fit(RAGGED, NUMBERS, groups=GROUPS)
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    search.best_estimator_.model_.save(tmp_path / "best.enginear")
    recipe = enginear.load(tmp_path / "best.enginear").recipe
    assert (recipe.name, recipe.hmm.n_states) == ("paper", search.best_params_["n_states"])


def test_labels_come_back_as_they_were_given(fitted):
    chances = fitted.predict_proba(RAGGED[4:])
    assert fitted.classes_.tolist() == [2, 10]
    assert fitted.predict(RAGGED[4:]).tolist() == [10, 2]
    assert chances.argmax(axis=1).tolist() == [1, 0]
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances.max(axis=1) == pytest.approx([v.confidence for v in fitted.diagnose(RAGGED[4:])], abs=1e-3)


def test_rows_of_a_matrix_are_recordings():
    matrix = np.stack([samples[:RATE_HZ] for samples in RAGGED])
    faulty = np.array(CONDITIONS) == "bearing"
    assert (
        SoundClassifier("paper", rate=RATE_HZ).fit(matrix, faulty).predict(matrix).tolist() == faulty.tolist()
    )


def test_clone_and_pickle(fitted):
    assert is_classifier(fitted)
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).predict(RAGGED)
    assert pickle.loads(pickle.dumps(fitted)).diagnose(RAGGED) == fitted.diagnose(RAGGED)


def test_silence_gets_no_invented_guess(fitted):
    with raises(UnusableSound, "silent"):
        fitted.predict([RAGGED[0], np.zeros(RATE_HZ)])


def test_mistaken_shapes_are_explained(fitted):
    for lone in ("take.wav", RAGGED[0]):
        with raises(BadDataset, "x-not-recordings"):
            fitted.predict(lone)
    with raises(BadDataset, "lengths-differ"):
        clone(fitted).fit(RAGGED, [0, 1])


def test_labels_with_stray_spaces_or_two_spellings():
    takes = [simulate(condition, seed=seed) for condition in ("healthy", "bearing") for seed in (1, 2)]
    classifier = SoundClassifier(rate=RATE_HZ)
    assert classifier.fit(takes, ["ok ", "ok ", "bad", "bad"]).predict(takes[::2]).tolist() == ["ok ", "bad"]
    with raises(BadDataset, "y-spelt-twice"):
        classifier.fit(takes, ["ok", "OK", "bad", "bad"])


def test_a_classifier_of_one_class_points_to_the_detector():
    with raises(BadDataset, "y-has-one-class"):
        SoundClassifier(rate=RATE_HZ).fit(RAGGED[::2], ["normal"] * 3)


def test_the_detector_has_scikit_learns_signs():
    detector = SoundDetector(rate=RATE_HZ).fit([simulate("healthy", seed=seed) for seed in range(4)])
    new = [simulate(condition, seed=100) for condition in ("healthy", "bearing")]
    scores = detector.score_samples(new)
    assert is_outlier_detector(detector)
    assert detector.predict(new).tolist() == [1, -1]
    assert scores.tolist() == [-verdict.novelty for verdict in detector.diagnose(new)]
    assert detector.decision_function(new).tolist() == (scores - detector.offset_).tolist()
    with pytest.raises(UnusableSound, match=r"X\[0\]"):
        detector.predict([np.zeros(RATE_HZ)])


def test_the_detectors_options_reach_its_model():
    detector = SoundDetector(rate=RATE_HZ, fixed_microphone=True, limit=0.1)
    model = detector.fit(RAGGED[::2], groups=["a", "a", "b"]).model_
    assert (model.recipe.noise.fixed_microphone, model.summary.limit) == (True, 0.1)
    assert "few-units" in {sentence.code for sentence in model.summary.trust.values["sentences"]}
    assert detector.predict([simulate("healthy", seed=100)]).tolist() == [-1]


@pytest.mark.parametrize("events", [False, True])
@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_features_have_names_and_feed_a_pipeline(recipe, events):
    features = SoundFeatures(recipe, rate=RATE_HZ, events=events)
    pipeline = make_pipeline(features, StandardScaler(), SVC(kernel="linear")).fit(RAGGED[:4], CONDITIONS[:4])
    assert pipeline.predict(RAGGED[4:]).tolist() == CONDITIONS[4:]
    assert features.transform(RAGGED).shape == (6, len(set(features.get_feature_names_out())))


def test_a_features_name_gives_its_band():
    hiss = np.random.default_rng(0).normal(0, 0.01, 2 * 8000)
    tone = hiss + 0.1 * np.sin(2 * np.pi * 1000 * np.arange(len(hiss)) / 8000)
    features = SoundFeatures(rate=8000)
    without, with_tone = features.fit_transform([hiss, tone])
    rises = dict(zip(features.get_feature_names_out(), with_tone - without, strict=True))
    loudest = max((name for name in rises if name.startswith("balance")), key=rises.get)
    _, _, band, statistic = loudest.split("_")
    low_hz, high_hz = map(float, band.removesuffix("Hz").split("-"))
    assert (low_hz <= 1000 <= high_hz < 1200, statistic) == (True, "mean")
    with pytest.raises(UnusableSound):
        features.transform([np.zeros(8000)])


class HearsRows:
    """scikit-learn's checks make rows of a few numbers. Here each row is a chord, with noise of its own."""

    def _recordings(self, entries):
        time_s = np.arange(RATE_HZ // 4) / RATE_HZ
        sounds = []
        for row in np.asarray(entries, np.float32):
            hertz = 400 * (1 + np.arange(len(row))) + 150 * np.tanh(row / 2)
            noise = np.random.default_rng(zlib.crc32(row.tobytes())).normal(0, 0.02, len(time_s))
            sounds.append(noise + 0.1 * np.sin(2 * np.pi * np.outer(time_s, hertz)).sum(axis=1))
        return super()._recordings(sounds)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = False
        return tags


class Classifier(HearsRows, SoundClassifier): ...


class Detector(HearsRows, SoundDetector): ...


class Features(HearsRows, SoundFeatures): ...


NOT_APPLICABLE = {
    # They want a fixed number of columns, and recordings may differ in length.
    *("check_n_features_in", "check_n_features_in_after_fitting"),
    *("check_transformer_general", "check_classifiers_train"),
    # They want bad tables refused in scikit-learn's words. Sound has the reader's own checks.
    *("check_complex_data", "check_estimators_nan_inf", "check_estimators_empty_data_messages"),
    *("check_estimator_sparse_tag", "check_estimator_sparse_array", "check_estimator_sparse_matrix"),
    *("check_fit1d", "check_fit2d_predict1d"),
    "check_outliers_train",  # wants outliers among the training recordings, which are all normal
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # of the checks that give complex numbers or NaN
@pytest.mark.parametrize("kind", [Classifier, Detector, Features])
def test_scikit_learns_estimator_checks(kind):
    results = estimator_checks.check_estimator(kind("paper", rate=RATE_HZ), on_fail=None, on_skip=None)
    failed = {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}
    assert {name: error for name, error in failed.items() if name not in NOT_APPLICABLE} == {}
    assert sum(one["status"] == "passed" for one in results) >= 30
