import json

import pytest
import soundfile

import enginear
from enginear.cli import main
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.text import printable


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def data(tmp_path):
    for folder, condition in ("healthy", "healthy"), ("[red]bearing\x1b[2J", "bearing"):
        (tmp_path / "data" / folder).mkdir(parents=True)
        for seed in range(2):
            take = simulate(condition, seed=seed, duration_s=2)
            soundfile.write(tmp_path / "data" / folder / f"{seed}.flac", take, RATE_HZ)
    return tmp_path / "data"


def test_train_says_what_the_model_is_good_for_and_info_repeats_it(run, data, tmp_path):
    code, trained, errors = run("train", data, "-o", tmp_path / "model", "--recipe", "paper")
    assert (code, errors) == (0, "")
    _, shown, _ = run("info", tmp_path / "model")
    assert (summary := enginear.load(tmp_path / "model").summary).advice
    for output in trained, shown:
        assert all(printable(line) in output for line in (summary.trust, *summary.advice))
        assert "[red]bearing" in output
        assert "\x1b" not in output
    assert "n_states = 5" in shown
    described = json.loads(run("info", tmp_path / "model", "--json")[1])
    assert (described["recipe"]["name"], described["labels"][1]) == ("paper", "healthy")


def test_a_recipe_file_and_events_reach_the_model(run, data, tmp_path):
    (tmp_path / "mine.toml").write_text('base = "paper"\n[hmm]\nn_states = 2\n')
    run("train", data, "-o", tmp_path / "model", "--recipe", tmp_path / "mine.toml", "--events")
    recipe = enginear.load(tmp_path / "model").recipe
    assert (recipe.name, recipe.hmm.n_states, recipe.sound.events) == ("mine", 2, True)


def test_bad_files_leave_the_old_model_untouched(run, data, tmp_path):
    arguments = "train", data, "-o", tmp_path / "model", "--recipe", "paper"
    assert [run(*arguments)[0] for _ in range(2)] == [0, 0]
    before = (tmp_path / "model").read_bytes()
    for name in "empty.wav", "also-empty.wav":
        (data / "healthy" / name).touch()
    code, output, errors = run(*arguments)
    assert (code, output, errors.count("empty.wav")) == (1, "", 2)
    assert "Traceback" not in errors
    assert (tmp_path / "model").read_bytes() == before


def test_a_model_never_replaces_a_recording(run, data):
    recording = data / "healthy" / "0.flac"
    before = recording.read_bytes()
    code, _, _ = run("train", data, "-o", recording)
    assert (code, recording.read_bytes()) == (2, before)


def test_wrong_usage_and_a_missing_model_have_their_own_codes(run, data, tmp_path):
    assert run("train", data)[0] == 2
    assert run("train", data, "-o", tmp_path / "model", "--rate", "nan")[0] == 2
    assert run("info", tmp_path / "absent")[0] == 1


def test_help_lists_every_command(run):
    code, output, _ = run("--help")
    assert code == 0
    for command in "demo", "train", "diagnose", "evaluate", "info", "timeline", "listen", "explain", "serve":
        assert command in output


def test_every_public_name_can_be_imported():
    assert [getattr(enginear, name).__name__ for name in enginear.__all__] == enginear.__all__
