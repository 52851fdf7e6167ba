"""enginear test"""

import csv
import hashlib
import json
import os
import pty
import shutil
import subprocess
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from unittest.mock import Mock

import pytest
import soundfile

import enginear
from enginear.audio.recording import Sound
from enginear.batch.bench import Shift
from enginear.batch.task import Task
from enginear.datasets.simulated import RATE_HZ, simulate
from tests.audio.test_microphone import rig  # noqa: F401


@pytest.fixture(autouse=True)
def units(tmp_path, monkeypatch, splice):
    monkeypatch.chdir(tmp_path)
    Path("units").mkdir()
    for serial, sound in {"good": "healthy", "worn": "bearing", "odd": "rattle", "off": "silence"}.items():
        soundfile.write(f"units/{serial}.wav", splice((sound, 4)), RATE_HZ, "FLOAT")


def logged():
    with Path("log.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def test_each_run_exits_for_its_own_unit_and_adds_one_row(run, model, model_file):
    names = "worn", "good", "odd", "off", "missing", "good"
    runs = [run("test", model_file, f"units/{x}.wav", "--serial", "SN 1", "--log", "log.csv") for x in names]
    assert [one.code for one in runs] == [3, 0, 3, 4, 1, 0]
    assert [one.out.count("\n") for one in runs] == [1] * 6
    assert runs[1].out == "PASS\tSN 1\n"
    rows = logged()
    assert [row["result"] for row in rows] == ["FAIL", "PASS", "FAIL", "AGAIN", "ERROR", "PASS"]
    assert [row["state"] for row in rows] == ["alarm", "ok", "alarm", "retake", "", "ok"]
    assert (rows[1]["sha256"], rows[1]["model"]) == (sha256("units/good.wav"), model.fingerprint)
    assert datetime.fromisoformat(rows[0]["time"]).tzinfo
    assert rows[0].keys() >= model.diagnose("units/good.wav").as_dict().keys()


def test_a_doubtful_unit_is_tested_again(run, model_file, splice):
    soundfile.write("loud.wav", 8 * splice(("healthy", 4)) / splice(("healthy", 4)).std(), RATE_HZ, "FLOAT")
    ran = run("test", model_file, "loud.wav", "--serial", "1", "--json")
    assert (ran.code, ran.lines[0]["state"]) == (4, "check")


@pytest.mark.parametrize("serial", ["../../up", ".hidden", "a:b*?\\", "CON", "é" * 200, "-rf"])
def test_the_kept_sound_stays_in_its_folder_and_is_never_replaced(run, model_file, serial):
    for _ in range(2):
        options = f"--serial={serial}", "--save", "kept", "--log", "log.csv"
        assert run("test", model_file, "units/good.wav", *options).code == 0
    assert sorted(Path("kept").iterdir()) == [Path(row["saved"]) for row in logged()]
    assert {sha256(path) for path in Path("kept").iterdir()} == {logged()[0]["sha256"]}


@pytest.mark.parametrize(
    "options", ["--log units/good.wav", "--log units/good.wav/log.csv", "--save units/good.wav"]
)
def test_a_good_unit_without_its_proof_is_no_pass(run, model_file, options):
    before = sha256("units/good.wav")
    ran = run("test", model_file, "units/good.wav", "--serial", "1", *options.split())
    assert (ran.code, "PASS" in ran.out, sha256("units/good.wav")) == (1, False, before)


def test_a_file_that_changes_meanwhile_is_no_pass(run, model_file, monkeypatch):
    judge = Task.__call__

    def judge_then_replace(task, name):
        verdict = judge(task, name)
        Path("units/worn.wav").replace(name)
        os.utime(name, (0, 0))
        return verdict

    monkeypatch.setattr(Task, "__call__", judge_then_replace)
    ran = run("test", model_file, "units/good.wav", "--serial", "1", "--json")
    assert (ran.code, ran.lines[0]["code"]) == (1, "changed-while-judged")


@pytest.mark.parametrize("options", [[], ["--serial", " "], ["--serial", "1", "--seconds", "3"]])
def test_wrong_usage_is_no_pass(run, model_file, options):
    ran = run("test", model_file, "units/good.wav", *options)
    assert (ran.code, ran.out) == (2, "")


def test_a_model_that_could_pass_nothing_is_refused(run):
    enginear.train({"bearing fault": [simulate("bearing", seed=0)]}, rate=RATE_HZ).save("faults.enginear")
    assert run("test", "faults.enginear", "units/good.wav", "--serial", "1").code == 2


def test_each_serial_gets_one_line_however_its_line_ends(run, model_file):
    lines = b"\xef\xbb\xbfgood\r\n\n worn\t\roff\n../units/good\n" + b"x" * 5000 + b"\n\xff\nworn"
    ran = run("test", model_file, "units", "--log", "log.csv", "--json", stdin=lines)
    results = ["PASS", "FAIL", "AGAIN", "ERROR", "ERROR", "ERROR", "FAIL"]
    assert [row["result"] for row in ran.lines] == [row["result"] for row in logged()] == results
    assert [row["code"] for row in ran.lines[3:5]] == ["no-file-for-serial", "bad-serial"]
    assert ran.code == 3
    assert "33.3% (1 of 3 units)" in ran.err


@pytest.mark.parametrize(("name", "first"), [("good", "PASS"), ("worn", "FAIL")])
def test_a_stuck_recorder_judges_no_other_unit(run, model_file, name, first):
    ran = run("test", model_file, f"units/{name}.wav", "--json", stdin=b"A\nA\nB\nB\nC\n")
    assert [row["result"] for row in ran.lines] == [first, first, "AGAIN", "AGAIN", "AGAIN"]
    assert (ran.code, ran.lines[-1]["code"], ran.lines[-1]["label"]) == (4, "same-sound", None)


def test_a_restarted_station_knows_the_sounds_in_its_log(run, model_file):
    def result(name, serial):
        return run("test", model_file, f"units/{name}.wav", "--log", "log.csv", stdin=serial).code

    tests = ("good", b"007"), ("worn", b"8"), ("good", b"9"), ("good", b"7"), ("good", b"007")
    assert [result(*test) for test in tests] == [0, 3, 4, 4, 0]


def test_a_microphone_that_repeats_its_samples_passes_no_other_unit(run, model_file, monkeypatch, splice):
    @contextmanager
    def stuck(*_, **__):
        yield Sound(RATE_HZ, iter([splice(("healthy", 4))]))

    monkeypatch.setattr("enginear.batch.bench_sources.open_microphone", stuck)
    monkeypatch.setattr("enginear.cli.test.find_microphone", lambda _: Mock(number=0))
    options = "--seconds", 4, "--log", "log.csv"
    assert [run("test", model_file, "--serial", serial, *options).code for serial in "AB"] == [0, 4]


def test_a_chosen_file_passes_under_several_serials_with_a_note(run, model_file):
    shutil.copy("units/good.wav", "units/copy.wav")
    options = "--log", "log.csv", "--json"
    runs = [run("test", model_file, "units/good.wav", "--serial", serial, *options) for serial in "AB"]
    runs.append(run("test", model_file, "units", *options, stdin=b"copy"))
    assert [(ran.code, len(ran.lines[0]["notes"])) for ran in runs] == [(0, 0), (0, 1), (0, 1)]


def test_the_yield_counts_units():
    shift = Shift()
    for test in "A PASS", "B AGAIN", "B PASS", "C ERROR", "C PASS", "D FAIL", "A FAIL", "E ERROR":
        shift.add(*test.split())
    assert (shift.n_tests, shift.n_units, shift.n_passed_at_once, shift.n_passed) == (8, 4, 2, 2)


@pytest.mark.slow
def test_a_station_answers_at_once_outlives_a_lost_log_and_shows_the_operator(start, model_file):
    screen, terminal = pty.openpty()
    station = start("test", model_file, "units", "--log", "log.csv", stderr=terminal)
    os.close(terminal)
    shown = subprocess.Popen(["cat"], stdin=screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def ask(serial):
        station.stdin.write(serial + b"\r")
        station.stdin.flush()
        return station.stdout.readline().split()[0]

    assert ask(b"good") == b"PASS"
    Path("log.csv").unlink()
    Path("log.csv").mkdir()
    assert ask(b"good") == b"ERROR"
    shutil.rmtree("log.csv")
    assert ask(b"worn") == b"FAIL"
    station.stdin.close()
    assert station.wait(30) == 3
    assert [row["serial"] for row in logged()] == ["worn"]
    last = shown.communicate(timeout=30)[0].decode().rpartition("WAIT")[2]
    os.close(screen)
    assert ("█" in last, "FAIL  worn" in last, "Yield 50.0%" in last) == (True, True, True)


@pytest.mark.slow
def test_a_microphone_hears_only_the_unit_on_the_bench(rig, start, model, model_file, splice):  # noqa: F811
    options = "--device", "bench", "--seconds", 4, "--save", "kept", "--json"
    station = start("test", model_file, *options, env=rig.env)
    station.stderr.readline()
    rows = []
    for condition in "healthy", "bearing":
        soundfile.write("playing.wav", splice((condition, 20)), RATE_HZ)
        with subprocess.Popen(["paplay", "--device=rig", "playing.wav"], env=rig.env) as player:
            station.stdin.write(f"{condition}\n".encode())
            station.stdin.flush()
            rows.append(json.loads(station.stdout.readline()))
            player.kill()
    assert [(row["result"], row["label"]) for row in rows] == [("PASS", "healthy"), ("FAIL", "bearing")]
    assert (sha256(rows[0]["saved"]), soundfile.info(rows[0]["saved"]).duration) == (rows[0]["sha256"], 4)
    assert model.diagnose(rows[0]["saved"]).change == rows[0]["change"]


def test_a_limit_stored_by_train_decides_the_result(run):
    Path("good").mkdir()
    for seed in range(3):
        soundfile.write(f"good/{seed}.wav", simulate("healthy", seed=seed, duration_s=2), RATE_HZ)
    codes = []
    for limit in 0.1, 3:
        assert run("train", "good", "-o", "m.enginear", "--limit", limit, "--jobs", 1).code == 0
        assert run("info", "m.enginear", "--json").lines[0]["limit"] == limit
        codes.append(run("test", "m.enginear", "units/good.wav", "--serial", "1").code)
    assert codes == [3, 0]
