"""Every public name has a docstring that names its parameters, and an example that runs."""

import doctest
import inspect
import re
from functools import cached_property

import numpy as np
import pytest
import soundfile

import enginear
from enginear.audio import microphone
from enginear.datasets.simulated import RATE_HZ, simulate

# Their fields are described in the docs, or they are results that users do not construct.
RESULTS = {"DcaseEvaluation", "EnginearError", "Evaluation", "Explanation", "Model", "Trend", "Verdict"}


def documented(name):
    """A public name, and for a class the public methods and properties that it defines itself."""
    public = getattr(enginear, name)
    members = vars(public) if inspect.isclass(public) else {}
    kinds = property, cached_property, classmethod
    return {name: public} | {
        f"{name}.{key}": getattr(public, key)
        for key, member in members.items()
        if not key.startswith(("_", "set_")) and (inspect.isfunction(member) or isinstance(member, kinds))
    }


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Every file that an example names, from simulated sound."""
    folder = tmp_path_factory.mktemp("docstrings")

    def write(name, *conditions, seed, duration_s):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        parts = [simulate(condition, seed=seed, duration_s=duration_s) for condition in conditions]
        soundfile.write(folder / name, np.concatenate(parts), RATE_HZ)

    for seed in range(4):
        write(f"recordings/healthy/take-{seed}.wav", "healthy", seed=seed, duration_s=2)
        write(f"recordings/bearing/take-{seed}.wav", "bearing", seed=seed, duration_s=2)
        write(f"dev_data/fan/train/normal_id_00_{seed:08}.wav", "healthy", seed=seed, duration_s=2)
    write("dev_data/fan/test/normal_id_00_00000000.wav", "healthy", seed=4, duration_s=2)
    write("dev_data/fan/test/anomaly_id_00_00000000.wav", "bearing", seed=4, duration_s=2)
    write("healthy.wav", "healthy", seed=0, duration_s=10)
    write("today.wav", "bearing", seed=0, duration_s=10)
    write("night-shift.wav", "healthy", "bearing", seed=0, duration_s=10)
    enginear.train(folder / "recordings").save(folder / "pump.enginear")
    return folder


@pytest.mark.parametrize("name", enginear.__all__)
def test_examples_run(name, files, monkeypatch):
    examples = {
        key: doctest.DocTestParser().get_doctest(one.__doc__ or "", {"enginear": enginear}, key, None, 0)
        for key, one in documented(name).items()
    }
    assert examples[name].examples
    monkeypatch.chdir(files)
    monkeypatch.setattr(microphone, "open_microphone", lambda: enginear.Recording("healthy.wav").open())
    assert [key for key, example in examples.items() if doctest.DocTestRunner().run(example).failed] == []


@pytest.mark.parametrize("name", enginear.__all__)
def test_parameters_are_described(name):
    missing = []
    for key, one in documented(name).items():
        has_parameters = callable(one) and key not in RESULTS
        parameters = set(inspect.signature(one).parameters) - {"self"} if has_parameters else set()
        if not one.__doc__:
            missing.append(key)
        missing += [f"{key}({x})" for x in parameters - set(re.findall(r"\w+", one.__doc__ or ""))]
    assert missing == []
