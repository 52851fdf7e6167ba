"""Fixtures that tests of several rooms share."""

import io
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

import enginear
from enginear.audio.recording import Sound
from enginear.cli import main
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.monitoring.monitor import watch
from tests.codes import codes

pytest_plugins = ["tests.camera", "tests.peers"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

DATA = Path(os.environ.get("ENGINEAR_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public recordings that docs/internals/accuracy.md describes."""
    if not DATA.is_dir():
        pytest.skip(f"needs the real recordings in {DATA}; set ENGINEAR_TEST_DATA to their folder")
    return DATA


@pytest.fixture(scope="session")
def motor_model():
    """The default recipe on four simulated takes of each of three conditions."""
    conditions = "healthy", "bearing", "phase-unbalance"
    return enginear.train(
        {c: [simulate(c, seed=seed) for seed in range(4)] for c in conditions}, rate=RATE_HZ
    )


@pytest.fixture(scope="session")
def healthy_only_model():
    return enginear.train({"healthy": [simulate("healthy", seed=seed) for seed in range(6)]}, rate=RATE_HZ)


@pytest.fixture(scope="session")
def model():
    """Of the simulated motor: healthy, and with a bearing fault."""
    takes = {label: [simulate(label, seed=seed) for seed in range(8)] for label in ("healthy", "bearing")}
    return enginear.train(takes, rate=RATE_HZ)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "motor.enginear"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def splice(model):
    """Join (name, seconds) parts. Motor parts are simulated takes that the model was not trained on."""

    def clear_take(label):
        """These tests are about what follows a verdict, so they start from takes that get a firm one."""
        for seed in range(100, 130):
            take = simulate(label, seed=seed, duration_s=20)
            starts = range(0, len(take) - 2 * RATE_HZ, RATE_HZ // 2)
            verdicts = (model.diagnose(take[at : at + 2 * RATE_HZ], rate=RATE_HZ) for at in starts)
            if all((v.status, v.label) == ("match", label) for v in verdicts):
                return take
        pytest.fail(f"No simulated '{label}' take matches throughout")

    sounds = {label: clear_take(label) for label in model.labels}
    rms, time_s = sounds["healthy"].std(), np.arange(20 * RATE_HZ) / RATE_HZ
    hiss = np.random.default_rng(0).standard_normal(len(time_s))
    sounds["room"] = 10 ** (-40 / 20) * rms * hiss
    sounds["silence"] = np.zeros(len(time_s))
    sounds["rattle"] = sounds["healthy"] + 4 * rms * hiss * np.exp(-10 * (41 * time_s % 1))
    sounds["door"] = sounds["healthy"] + 8 * rms * hiss * np.exp(-4 * time_s)
    sounds["clipped"] = np.clip(sounds["healthy"], -rms / 2, rms / 2)
    sounds["coasting"] = rms * hiss * 10 ** (-2.5 * time_s / 20)
    sounds["starting"] = sounds["coasting"][: 10 * RATE_HZ][::-1]

    def splice(*parts):
        pieces, n_used = [], Counter()
        for name, seconds in parts:
            # A take goes on where it left off, since repeated windows do not average out as real ones do.
            rest = np.roll(sounds[name], -n_used[name] if name in model.labels else 0)
            pieces.append(np.resize(rest, round(seconds * RATE_HZ)))
            n_used[name] += len(pieces[-1])
        return np.concatenate(pieces).astype(np.float32)

    return splice


@pytest.fixture(scope="session")
def listen_to(model):
    def listen_to(samples, *, model=model, rate_hz=RATE_HZ, **options):
        return list(watch(model, Sound(rate_hz, iter([samples])), **options))

    return listen_to


@pytest.fixture(scope="session")
def as_pcm():
    return lambda samples: np.round(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


@pytest.fixture
def start():
    """Start the real command, with pipes all round. It is ended with the test."""
    started = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "enginear", *map(str, arguments)]
        started.append(subprocess.Popen(command, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def run(capsys, monkeypatch):
    """Run a command in this process. Gives its exit code, output, any JSON lines and any error's codes."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        error = codes(getattr(ended.value.__context__, "message", None))
        return SimpleNamespace(code=ended.value.code, out=out, err=err, lines=lines, error=error)

    return run
