import shlex
from pathlib import Path

import pytest

import enginear
from enginear.cli import demo, main
from enginear.datasets import simulated

pytestmark = pytest.mark.slow
FOLDER = Path("enginear-demo")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(arguments))
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def _small(monkeypatch):
    monkeypatch.setattr(simulated, "CONDITIONS", ("healthy", "bearing"))
    monkeypatch.setattr(demo, "_SEEDS", {"train": range(1, 3), "test": range(7, 8)})


def test_the_whole_demo(run):
    code, out, _ = run("demo")
    assert code == 0
    assert "simulated" in out.splitlines()[0]
    assert all(part in out for part in ("Accuracy by condition", "SVM", "Loudness", *simulated.CONDITIONS))
    for condition in simulated.CONDITIONS:
        assert len(list((FOLDER / "train" / condition).iterdir())) == 6
    model, takes = enginear.load(FOLDER / "motor.enginear"), list(FOLDER.glob("test/*/*.wav"))
    verdicts = [model.diagnose(take) for take in takes]
    assert [verdict.label for verdict in verdicts] == [take.parent.name for take in takes]
    assert {verdict.status for verdict in verdicts} == {"match"}


@pytest.mark.usefixtures("_small")
def test_its_next_commands_work_and_it_can_be_run_again(run):
    FOLDER.mkdir()
    _, first, _ = run("demo")
    commands = [shlex.split(line)[1:] for line in first.splitlines() if line.startswith("  enginear ")]
    assert [run(*command)[0] for command in commands] == [0] * 6
    assert enginear.load(FOLDER / "mine.enginear").fingerprint == enginear.load(demo._MODEL).fingerprint

    (mine := FOLDER / "train" / "healthy" / "mine.wav").write_bytes(b"not the demo's")
    assert run("demo") == (0, first, "")
    assert mine.read_bytes() == b"not the demo's"


@pytest.mark.parametrize(
    "name", ["enginear-demo", "enginear-demo/README.txt", "enginear-demo/motor.enginear"]
)
def test_what_is_not_its_own_is_left_alone(run, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("mine")
    code, _, err = run("demo")
    assert code == 1
    assert "the demo did not make it" in err
    assert [path.read_text() for path in Path().rglob("*") if path.is_file()] == ["mine"]
