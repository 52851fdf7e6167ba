from pathlib import Path

import pytest
import soundfile

from enginear.datasets.simulated import RATE_HZ, simulate

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for label, condition in (("fine", "healthy"), ("[b]worn", "bearing")):
        Path("data", label).mkdir(parents=True)
        for seed in range(3):
            soundfile.write(f"data/{label}/{seed}.wav", simulate(condition, seed=seed, duration_s=1), RATE_HZ)


def test_json_is_one_line_even_with_a_report(run):
    Path("small.toml").write_text('base = "paper"\n[hmm]\nn_states = 2\n')
    options = "--shots 2 --recipe small.toml --recipe paper --healthy FINE --json --report r.html"
    ran = run("evaluate", "data", *options.split())
    [found] = ran.lines
    assert (ran.code, ran.err) == (0, "")
    methods = ["HMM small", "HMM paper", "Neural network", "SVM", "Loudness only"]
    assert [scores["method"] for scores in found["naming"]] == methods
    assert (found["protocol"], found["healthy"]) == ("shots", "fine")
    assert {(len(split["train"]), len(split["test"])) for split in found["splits"]} == {(4, 2)}
    assert "HMM small" in Path("r.html").read_text()


def test_people_get_tables_and_caveats(run):
    ran = run("evaluate", "data", "--recipe", "paper", "--events")
    assert ran.code == 0
    for part in ("Accuracy by condition", "[b]worn", "Confusion matrix", "Calibration", "The test is small"):
        assert part in ran.out


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("data --shots 6", 1, "too-few-for-shots"),
        ("data --test data", 1, "tests-all-trained"),
        ("nowhere", 1, "no-such-dataset"),
        ("data --recipe fancy", 1, "no-such-recipe"),
        ("data --healthy good", 2, "no-such-condition"),
    ],
)
def test_refusals_name_the_cause(run, arguments, code, cause):
    ran = run("evaluate", *arguments.split())
    assert (ran.code, ran.out, ran.error) == (code, "", {cause})


def test_a_report_cannot_replace_a_recording(run):
    ran = run("evaluate", "data", "--report", "data/fine/0.wav")
    assert (ran.code, ".html" in ran.err) == (2, True)
