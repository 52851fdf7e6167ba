import json
import os
import pickle
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.errors import BadModel, CannotWrite
from enginear.features.feature_set import FeatureSet
from enginear.features.span_views import SPAN_VIEWS
from enginear.features.view import View
from enginear.method import METHOD
from tests.codes import raises


@pytest.fixture(scope="module")
def saved(motor_model, tmp_path_factory):
    motor_model.save(path := tmp_path_factory.mktemp("model") / "motor")
    return path


def rewritten(saved, folder, change):
    arrays = dict(np.load(saved))
    header = json.loads(arrays.pop("header").tobytes())
    change(header, arrays)
    np.savez(folder / "changed.npz", header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return folder / "changed.npz"


def test_a_model_comes_back_whole(motor_model, saved):
    loaded, take = enginear.load(saved), simulate("bearing", seed=9)
    assert (loaded.recipe, loaded.summary) == (motor_model.recipe, motor_model.summary)
    assert loaded.fingerprint == motor_model.fingerprint
    assert loaded.diagnose(take, rate=RATE_HZ) == motor_model.diagnose(take, rate=RATE_HZ)


def test_the_papers_recipe_comes_back_too(tmp_path):
    model = enginear.train({"a": [simulate("healthy", seed=0)]}, rate=RATE_HZ, recipe="paper", events=True)
    model.save(tmp_path / "model")
    assert enginear.load(tmp_path / "model").recipe == model.recipe


@pytest.mark.parametrize("content", [b"", b"RIFF....WAVE", pickle.dumps({"a": 1})])
def test_a_foreign_file_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with raises(BadModel, "not-a-model"):
        enginear.load(tmp_path / "file")


def test_a_missing_file_is_refused(tmp_path):
    with raises(BadModel, "model-unopened"):
        enginear.load(tmp_path / "absent")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, arrays: header.update(version=4), "Upgrade enginear"),
        (lambda header, arrays: header.update(format="other"), "not an enginear model"),
        (lambda header, arrays: header.update(method_version=99), "Upgrade enginear"),
        (lambda header, arrays: header.pop("detectors"), "damaged"),
        (lambda header, arrays: header["detectors"][0]["cues"][0].update(view="no such view"), "damaged"),
        (lambda header, arrays: header["detectors"][0].update(cues=[]), "damaged"),
        (
            lambda header, arrays: arrays.update({"detector.0.units": 0 * arrays["detector.0.units"]}),
            "damaged",
        ),
        (lambda header, arrays: header["labels"].pop(), "damaged"),
        (lambda header, arrays: header["views"].pop(), "damaged"),
        (lambda header, arrays: header["views"].append("no such view"), "damaged"),
        (lambda header, arrays: header.update(healthy_labels=["another"]), "damaged"),
        (lambda header, arrays: header.update(sharpness="high"), "damaged"),
        (lambda header, arrays: header["summary"].update(trust="words"), "damaged"),
        (lambda header, arrays: header["recipe"]["sound"].update(rate_hz=10**9), "damaged"),
        (lambda header, arrays: arrays.update({"hmm.means": arrays["hmm.means"][1:]}), "damaged"),
        (lambda header, arrays: arrays.update({"hmm.means": arrays["hmm.means"] * np.nan}), "damaged"),
        (lambda header, arrays: arrays.update({"hmm.means": np.array([{}], dtype=object)}), "damaged"),
    ],
)
def test_a_newer_or_altered_file_is_refused(saved, tmp_path, change, message):
    with pytest.raises(BadModel, match=message):
        enginear.load(rewritten(saved, tmp_path, change))


def test_a_small_file_that_unpacks_to_much_is_refused_unread(saved, tmp_path):
    np.savez_compressed(tmp_path / "padded.npz", **np.load(saved), padding=np.zeros(50_000_000, np.uint8))
    with raises(BadModel, "model-too-large"):
        enginear.load(tmp_path / "padded.npz")


def test_a_new_view_leaves_old_models_as_they_were(motor_model, saved, monkeypatch):
    extra = View("extra", "extra", lambda layout: ((0, 1),), lambda spans: spans.swell)
    before = motor_model.diagnose(sound := simulate("bearing", seed=9), rate=RATE_HZ)
    monkeypatch.setitem(SPAN_VIEWS, "extra", extra)
    assert "extra" in FeatureSet.for_training(motor_model.recipe).view_ids
    assert enginear.load(saved).diagnose(sound, rate=RATE_HZ) == before


def test_a_model_holds_no_folder_names_of_its_author(tmp_path):
    sound = simulate("healthy", seed=0)
    for name in "healthy/a.wav", "healthy/monday/b.wav", "healthy/friday/b.wav", "healthy/winter/c.wav":
        (path := tmp_path / "secret-customer" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, sound, RATE_HZ)
    model = enginear.train({"healthy": sorted(tmp_path.rglob("*.wav"))})
    assert set(model.detectors[0].names) == {"healthy/a.wav", "monday/b.wav", "friday/b.wav", "c.wav"}
    assert model.summary.warnings[0].code == "duplicate"
    assert b"secret-customer" not in model.to_bytes()


def test_another_method_gives_another_fingerprint(motor_model, saved, monkeypatch):
    before = motor_model.fingerprint
    monkeypatch.setattr("enginear.model.model.METHOD", replace(METHOD, version=METHOD.version + 1))
    assert enginear.load(saved).fingerprint != before


@given(st.floats(0, 0.9999), st.booleans())
def test_damage_never_gives_another_model(motor_model, saved, place, cut):
    content = bytearray(saved.read_bytes())
    at = int(place * len(content))
    content[at] ^= 0x55
    (broken := saved.with_name("broken")).write_bytes(content[:at] if cut else content)
    try:
        fingerprint = enginear.load(broken).fingerprint
    except BadModel:
        return
    assert fingerprint == motor_model.fingerprint  # only a byte of the archive's own bookkeeping was hit


def test_a_failed_save_leaves_the_old_model_and_no_litter(motor_model, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    motor_model.save(path := tmp_path / "model")
    old = path.stat().st_ino, path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(CannotWrite, match="No space left"):
        motor_model.save(path)
    assert [(file.stat().st_ino, file.read_bytes()) for file in tmp_path.iterdir()] == [old]
