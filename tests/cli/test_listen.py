import dataclasses
import io
import json
import signal
import time
from types import SimpleNamespace

import numpy as np
import pytest
from rich.console import Console

import enginear
from enginear.audio import pcm
from enginear.cli.live_output import LiveOutput
from enginear.cli.live_view import LiveView
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.messages import Message

PIPE = "-", "--rate", RATE_HZ
HALF_A_SAMPLE = Message("half-a-sample", name="")


def test_json_follows_the_contract(run, model_file, splice, as_pcm):
    result = run("listen", model_file, *PIPE, "--json", stdin=as_pcm(splice(("healthy", 4), ("bearing", 7))))
    keys = "path status label confidence probabilities novelty duration_s level_db reason start_s end_s"
    assert result.code == 0
    assert all(line.keys() >= set(keys.split()) for line in result.lines)
    assert [(line["end_s"], line["alarm"]) for line in result.lines[3:]] == [
        (8, False),
        (10, True),
        (11, True),
    ]
    assert "ALARM at 0:10: it sounds like 'bearing'" in result.err


@pytest.mark.parametrize(("part", "code"), [("healthy", 0), ("bearing", 3), ("silence", 3)])
def test_expect_sets_the_exit_code(run, model_file, splice, as_pcm, part, code):
    assert run("listen", model_file, *PIPE, "--expect=healthy", stdin=as_pcm(splice((part, 6)))).code == code


def test_a_check_is_told_and_fails_expect(run, model_file, splice, as_pcm):
    sound = as_pcm(splice(("healthy", 8), ("bearing", 2), ("healthy", 4)))
    result = run("listen", model_file, *PIPE, "--json", "--expect=healthy", stdin=sound)
    assert [line["machine_state"] for line in result.lines] == [None, None, *["ok"] * 3, *["check"] * 2]
    assert (result.code, result.err.count("CHECK at 0:12: A different sound comes and goes")) == (3, 1)


def test_a_long_run_without_a_verdict_is_told_once(run, model_file, splice, as_pcm):
    result = run("listen", model_file, *PIPE, stdin=as_pcm(splice(("clipped", 36), ("healthy", 2))))
    assert result.err.count("No clear verdict for 0:30. Too loud") == 1
    assert "Clear verdicts again at 0:38" in result.err


@pytest.mark.parametrize("seconds", [2, 3])
def test_an_odd_last_byte_is_told_and_changes_nothing(run, model_file, splice, as_pcm, seconds):
    sound = as_pcm(splice(("healthy", seconds)))
    odd, even = (run("listen", model_file, *PIPE, stdin=data) for data in (sound + b"\x7f", sound))
    assert (odd.code, odd.out) == (0, even.out)
    assert HALF_A_SAMPLE in odd.err


def test_reads_may_end_inside_a_sample():
    class Trickle(io.BytesIO):
        def read1(self, size):
            return super().read1(3)

    values = np.array([0, 1, -1, 32767, -32768, 258, 77], "<i2")
    sound = pcm.pcm_sound(Trickle(values.tobytes()), rate_hz=RATE_HZ)
    np.testing.assert_array_equal(np.concatenate(list(sound.blocks)), values / 32768)


@pytest.mark.parametrize(("pace", "n_notes"), [(0.5, 0), (1.5, 2)])
def test_a_reader_slower_than_the_sound_is_told(monkeypatch, pace, n_notes):
    now = [0.0]
    monkeypatch.setattr(pcm, "time", SimpleNamespace(monotonic=lambda: now[0]))
    sound = pcm.pcm_sound(io.BytesIO(bytes(2 * 30 * RATE_HZ)), rate_hz=RATE_HZ)
    for block in sound.blocks:
        now[0] += pace * len(block) / RATE_HZ
    assert [note.code for note in sound.notes] == ["fell-behind"] * n_notes


@pytest.mark.parametrize(
    ("arguments", "stdin", "code", "words"),
    [
        (["-"], b"", 2, "--rate"),
        (["-", "--rate", 16], b"", 2, "from 100"),
        (["today.wav"], b"", 2, "enginear timeline"),
        ([*PIPE, "--device", 1], b"", 2, "for a microphone"),
        ([*PIPE, "--expect", "fine"], b"", 2, "bearing, healthy"),
        (PIPE, b"", 1, "before any sound"),
        (PIPE, b"RIFF" + bytes(100), 1, "not raw PCM"),
        ([*PIPE, "--save", __file__], b"", 1, "Choose another folder"),
    ],
)
def test_mistakes_are_named(run, model_file, arguments, stdin, code, words):
    result = run("listen", model_file, *arguments, stdin=stdin)
    assert (result.code, result.out) == (code, "")
    assert words in result.err


def test_a_model_of_events_is_refused(run, tmp_path):
    takes = [simulate("healthy", seed=seed, duration_s=2) for seed in range(2)]
    enginear.train({"healthy": takes}, rate=RATE_HZ, events=True).save(path := tmp_path / "start.enginear")
    for result in run("listen", path, *PIPE), run("timeline", path, "any.wav"):
        assert (result.code, result.error) == (1, {"events-model"})


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_lines_come_at_once_and_a_signal_ends_it_cleanly(start, model_file, splice, as_pcm, tmp_path, ending):
    process = start("listen", model_file, *PIPE, "--json", "--save", tmp_path)
    process.stdin.write(as_pcm(splice(("bearing", 6))))
    process.stdin.flush()
    assert [json.loads(process.stdout.readline())["alarm"] for _ in range(3)] == [False, False, True]
    process.send_signal(ending)
    assert process.wait(30) == 0
    assert b"Traceback" not in process.stderr.read()
    assert len(list(tmp_path.glob("alarm-*.wav"))) == 1


def test_a_closed_pipe_ends_it_quietly(start, model_file, splice, as_pcm):
    process = start("listen", model_file, *PIPE, "--json")
    process.stdout.close()
    process.stdin.write(as_pcm(splice(("healthy", 2))))
    process.stdin.flush()
    process.wait(30)
    assert process.stderr.read() == b""


def test_a_source_that_stalls_is_told(capsys):
    with LiveOutput("-", as_json=True).running(patience_s=0.05):
        deadline = time.monotonic() + 20
        while not (told := capsys.readouterr().err) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert "Nothing has been judged" in told


def test_the_live_view_shows_level_verdict_alarm_and_history(model, splice, listen_to):
    renamed = dataclasses.replace(model, labels=("[bold]worn\x1b", "healthy"))
    view = LiveView("[mic]")
    for reading in listen_to(splice(("healthy", 4), ("room", 4), ("bearing", 6)), model=renamed):
        view.add(reading)
    console = Console(file=io.StringIO(), width=70)
    console.print(view)
    for words in (
        "[mic]",
        r"ALARM since 0:08: it sounds like '[bold]worn\x1b'",
        "==..!!!",
        " dB",
        "0:14 heard",
    ):
        assert words in console.file.getvalue()


def test_the_scrap_at_the_end_of_a_stream_is_no_complaint(run, model_file, splice, as_pcm):
    sound = as_pcm(splice(("healthy", 4)))
    whole, longer = (run("listen", model_file, *PIPE, stdin=data) for data in (sound, sound + b"\1\2\3"))
    assert (longer.code, longer.out) == (0, whole.out)
    assert HALF_A_SAMPLE in longer.err
