import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import soundfile

import enginear
from enginear.cli import main
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.messages import Message

COMMAND = [sys.executable, "-m", "enginear", "diagnose", "m.enginear"]
CONTRACT = "path status label confidence probabilities novelty duration_s level_db reason"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagnose")
    takes = {x: [simulate(x, seed=seed) for seed in range(3)] for x in ("healthy", "bearing")}
    enginear.train(takes, rate=RATE_HZ).save(folder / "m.enginear")
    # Training takes, whose verdicts are beyond doubt: it is the command that is tested here.
    sounds = {label: own[0] for label, own in takes.items()}
    sounds["silent"] = np.zeros(RATE_HZ * 2)
    sounds["whistle"] = 0.1 * np.sin(np.arange(RATE_HZ * 2) * 0.7) + 0.01 * sounds["healthy"][: RATE_HZ * 2]
    for name, samples in sounds.items():
        soundfile.write(folder / f"{name}.wav", samples, RATE_HZ)
    (folder / "broken.wav").touch()
    (folder / "empty").mkdir()
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "here"))


@pytest.fixture
def run(capsys):
    def run(*arguments, model="m.enginear"):
        with pytest.raises(SystemExit) as ending:
            main(["diagnose", model, *arguments])
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def archive():
    Path("archive").mkdir()
    for number in range(300):
        os.link("healthy.wav", f"archive/{number:03}.wav")
    return [f"archive/{number:03}.wav" for number in range(300)]


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_json_is_a_line_for_each_input_by_the_contract(run):
    inputs = "healthy.wav", "broken.wav", "whistle.wav", "silent.wav", "gone.wav", "empty", "bearing.wav"
    code, out, err = run(*inputs, "--json")
    rows = rows_of(out)
    assert (code, err) == (1, "")
    assert tuple(row["path"] for row in rows) == inputs
    assert " ".join(row["status"] for row in rows) == "match error unknown unusable error error match"
    assert all(set(CONTRACT.split()) <= row.keys() for row in rows)
    assert all((row["reason"] is None) == (row["status"] == "match") for row in rows)
    assert rows[5]["code"] == "no-recordings"
    assert rows[6] == {"path": "bearing.wav", **enginear.load("m.enginear").diagnose("bearing.wav").as_dict()}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("healthy.wav whistle.wav silent.wav", 0),
        ("empty", 1),
        ("healthy.wav --expect HEALTHY", 0),
        ("healthy.wav bearing.wav --expect healthy", 3),
        ("silent.wav --expect healthy", 3),
        ("whistle.wav --expect healthy", 3),
        ("whistle.wav --expect bearing", 3),
        ("bearing.wav broken.wav --expect healthy", 1),
        ("empty --expect healthy", 1),
        ("healthy.wav --expect helthy", 2),
        ("healthy.wav --resume", 2),
        ("healthy.wav --jobs 0", 2),
        ("healthy.wav --jobs 2 --scheduler unused", 2),
        ("healthy.wav --output healthy.wav", 2),
        ("healthy.wav new.csv --output new.csv", 2),
        ("healthy.wav --output m.enginear --resume", 2),
    ],
)
def test_exit_codes(run, arguments, code):
    assert run(*arguments.split())[0] == code


def test_a_bad_model_is_said_on_standard_error_alone(run):
    code, out, err = run("healthy.wav", "--json", "--output", "r.csv", model="bearing.wav")
    assert (code, out) == (1, "")
    assert Message("not-a-model", name="bearing.wav") in err
    assert not Path("r.csv").exists()


def test_the_table_gives_reasons_and_notes_and_keeps_names_as_text(run):
    Path("[red]\x1b[2J.wav").write_bytes(Path("healthy.wav").read_bytes()[:-3000])
    _, out, _ = run("[red]\x1b[2J.wav", "silent.wav", "whistle.wav", "--expect", "healthy")
    assert "[red]\\x1b[2J.wav" in out
    assert "\x1b" not in out
    assert "Note: " in out
    assert Message("silent") in out
    assert next(line for line in out.splitlines() if line.startswith("unknown")).split()[1].startswith("(")
    assert "3 inputs: 1 match (1 healthy), 1 unknown, 1 unusable.\nFAIL: 1 of 3 matched 'healthy'." in out


@pytest.mark.parametrize("output", ["r.jsonl", "r.csv"])
@pytest.mark.parametrize(("earlier", "code"), [("healthy.wav", 0), ("bearing.wav", 3), ("broken.wav", 1)])
def test_the_exit_code_covers_earlier_rows(run, output, earlier, code):
    shutil.copy("healthy.wav", "later.wav")
    run(earlier, "--output", output)
    ended, out, _ = run(earlier, "later.wav", "--output", output, "--resume", "--expect", "healthy", "--json")
    assert ended == code
    assert [row["path"] for row in rows_of(out)] == ["later.wav"]


def test_serial_json_on_wav_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "healthy.wav", "bearing.wav", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = "scipy.signal sklearn matplotlib av h5py dask distributed jinja2 rich"
    assert "soundfile" in imported
    assert not imported & set(heavy.split())


@pytest.mark.parametrize(
    ("options", "sent"),
    [([], signal.SIGINT), (["--jobs", "2"], signal.SIGINT), (["--jobs", "2"], signal.SIGKILL)],
)
@pytest.mark.slow
def test_an_interrupted_run_ends_cleanly_and_resumes(run, archive, options, sent):
    output = Path("r.jsonl")
    with subprocess.Popen(
        [*COMMAND, "archive", "--output", output, *options],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while process.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.005)
        (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
        _, err = process.communicate(timeout=60)  # ends only once every worker has let go of the pipe
    if sent == signal.SIGINT:
        assert (process.returncode, err) == (130, "Stopped. Run it again with --resume to continue.\n")
    assert "Traceback" not in err
    assert output.read_text().count("\n") < len(archive)
    assert run(*archive[:150], "--output", "r.jsonl", "--resume")[0] == 0
    paths = [row["path"] for row in rows_of(output.read_text())]
    assert paths == archive[: max(150, len(paths))]


@pytest.mark.parametrize("options", [[], ["--json", "--jobs", "2"]])
@pytest.mark.slow
def test_a_closed_pipe_ends_the_run_quietly(archive, options):
    with subprocess.Popen(
        [*COMMAND, "archive", *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 1)


def on_a_terminal(*arguments, stdout=None):
    """What an 80-column terminal is sent, and what goes to `stdout` if that is a pipe."""
    ours, theirs = pty.openpty()
    settings = os.environ | {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": "1"}
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=stdout or theirs, stderr=theirs, env=settings
    ) as run:
        os.close(theirs)
        drawn = b""
        with suppress(OSError):  # how a terminal says that its other end has closed
            while more := os.read(ours, 4096):
                drawn += more
        os.close(ours)
        return drawn.decode(), run.stdout and run.stdout.read()


@pytest.mark.slow
def test_progress_goes_to_a_terminal_and_stays_out_of_the_json():
    drawn, piped = on_a_terminal("healthy.wav", "bearing.wav", "--json", stdout=subprocess.PIPE)
    assert len(rows_of(piped)) == 2
    assert "Diagnosing" in drawn


@pytest.mark.slow
def test_no_bar_runs_into_rows_on_a_terminal():
    assert len(rows_of(on_a_terminal("healthy.wav", "bearing.wav", "--json")[0])) == 2
    lines = on_a_terminal("healthy.wav", "bearing.wav")[0].splitlines()
    assert [line.split()[:2] for line in lines[1:3]] == [["match", "healthy"], ["match", "bearing"]]


def test_an_error_is_wrapped_between_words_on_a_terminal():
    lines = on_a_terminal("healthy.wav", "--jobs", "2", "--scheduler", "x")[0].splitlines()
    assert lines == ["Error: --jobs is for this machine and --scheduler for a cluster. Give one of", "them."]


def test_a_name_that_the_output_cannot_encode_is_spelt_out():
    shutil.copy("healthy.wav", "轴.wav")
    settings = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u8f74.wav" in subprocess.check_output([*COMMAND, "轴.wav"], env=settings)


def test_slips_are_named(run):
    assert run("healthy.wav", "--channel", "0")[0] == 2
    assert Message("is-a-model") in run("m.enginear")[1]


def test_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"enginear {version('enginear')}\n"
