"""Two simulated motors of one type, each with a colour and a speed of its own."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import enginear
from enginear.audio.recording import as_recording
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.diagnosis.analyser import analyse
from enginear.diagnosis.oddness import oddness, profile_of_recording
from enginear.errors import BadModel
from enginear.model.sisters import as_sister, compare_with_sisters, telling_faults, with_sister
from enginear.model.summary import Confusion


def unit(number, condition, seed):
    samples = simulate(condition, seed=seed + 100 * number, duration_s=6)
    return 0.5 * np.convolve(samples, [1, 0.5 * number, 0, -0.3 * number], "same").astype(np.float32)


def takes(number, *conditions):
    return {c: [unit(number, c, 10 * k + seed) for seed in range(4)] for k, c in enumerate(conditions)}


@pytest.fixture(scope="module")
def teacher():
    return enginear.train(takes(0, "healthy", "bearing"), rate=RATE_HZ)


@pytest.fixture(scope="module")
def alone():
    return enginear.train(takes(1, "healthy"), rate=RATE_HZ)


@pytest.fixture(scope="module")
def model(alone, teacher):
    return with_sister(alone, teacher, "Pump 1")


def test_a_sisters_fault_is_named_with_where_it_was_learnt(model, alone):
    sound = unit(1, "bearing", 50)
    verdict, before = model.diagnose(sound, rate=RATE_HZ), alone.diagnose(sound, rate=RATE_HZ)
    assert (verdict.status, verdict.label, verdict.state) == ("match", "bearing", "alarm")
    assert [(note.code, note.values) for note in verdict.notes] == [
        ("learnt-on-sister", {"sister": "Pump 1"})
    ]
    assert (before.label, before.change) == (None, verdict.change)
    assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("number", "condition"), [(1, "healthy"), (0, "healthy"), (1, "phase-unbalance")])
def test_any_other_sound_is_judged_as_without_the_sister(model, alone, number, condition):
    for seed in (50, 51):
        sound = unit(number, condition, seed)
        assert model.diagnose(sound, rate=RATE_HZ) == alone.diagnose(sound, rate=RATE_HZ)


def test_a_unit_that_sounds_like_the_faulty_sister_when_healthy_does_not_get_the_name(teacher):
    lookalike = enginear.train({"healthy": takes(1, "bearing")["bearing"]}, rate=RATE_HZ)
    sister = as_sister(teacher, "Pump 1", ["bearing"])
    windows = replace(lookalike, sisters=(sister,)).score(analysed(unit(1, "bearing", 50), teacher))
    assert [window.scores.by_sisters for window in windows] == [(None,)] * 3


def analysed(samples, model):

    with as_recording(samples, rate=RATE_HZ, channel=None).open() as sound:
        return list(analyse(sound, model.features))


def test_the_file_keeps_the_sisters(model, tmp_path):
    model.save(tmp_path / "pump.enginear")
    loaded, sound = enginear.load(tmp_path / "pump.enginear"), unit(1, "bearing", 50)
    assert loaded.diagnose(sound, rate=RATE_HZ) == model.diagnose(sound, rate=RATE_HZ)
    assert (loaded.all_labels, loaded.fingerprint) == (("healthy", "bearing"), model.fingerprint)


def test_a_fault_that_the_sister_mistakes_for_healthy_is_not_lent(teacher):
    assert telling_faults(teacher.summary, ["healthy"]) == ("bearing",)
    confused = replace(teacher.summary, confusions=(Confusion("healthy", "bearing", 2),))
    assert telling_faults(confused, ["healthy"]) == ()


def test_a_sister_that_cannot_help_is_refused_with_the_cause(alone):
    faults_only = enginear.train(takes(0, "bearing"), rate=RATE_HZ)
    paper = enginear.train(takes(0, "healthy", "bearing"), rate=RATE_HZ, recipe="paper")
    codes = []
    for sister in (faults_only, paper, alone):
        with pytest.raises(BadModel) as refusal:
            with_sister(alone, sister, "Pump 1")
        codes.append(refusal.value.code)
    assert codes == ["sister-needs-healthy", "sister-hears-otherwise", "sister-without-faults"]


def test_a_machine_without_a_baseline_is_compared_with_its_sisters(teacher):
    def compared(samples):
        recording = as_recording(samples, rate=RATE_HZ, channel=None)
        fault, is_alike = compare_with_sisters(recording, [teacher], [as_sister(teacher, "P", ["bearing"])])
        return fault and fault.label, is_alike

    assert compared(unit(1, "bearing", 50)) == ("bearing", False)
    assert compared(unit(0, "healthy", 50)) == (None, True)
    assert compared(np.random.default_rng(0).normal(0, 0.05, 6 * RATE_HZ)) == (None, False)


def test_the_faulty_one_of_five_is_the_oddest():
    sounds = [unit(0, "bearing" if seed == 3 else "healthy", seed) for seed in range(5)]
    profiles = np.array([profile_of_recording(as_recording(x, rate=RATE_HZ, channel=None)) for x in sounds])
    found = oddness(profiles)
    assert found.argmax() == 3
    assert found[3] > 1.5 * np.median(found)


@pytest.mark.parametrize("given", ["model", "recordings"])
def test_train_takes_a_sister_on_the_command_line(run, teacher, tmp_path, given):
    for name, sounds in (("own", takes(1, "healthy")), ("recordings", takes(0, "healthy", "bearing"))):
        for label, many in sounds.items():
            (folder := tmp_path / name / label).mkdir(parents=True)
            for number, samples in enumerate(many):
                soundfile.write(folder / f"{number}.wav", samples, RATE_HZ)
    teacher.save(tmp_path / "model")
    soundfile.write(today := tmp_path / "today.wav", unit(1, "bearing", 50), RATE_HZ)
    trained = run(
        "train", tmp_path / "own", "--sister", tmp_path / given, "-o", model := tmp_path / "m.enginear"
    )
    assert trained.code == 0
    assert json.loads(run("diagnose", model, today, "--json").out)["label"] == "bearing"
    assert json.loads(run("info", model, "--json").out)["sisters"] == [{"name": given, "faults": ["bearing"]}]
    assert "bearing" in run("timeline", model, today, "--report", tmp_path / "timeline.html").out
