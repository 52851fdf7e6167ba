import re

import numpy as np
import pytest
import soundfile

from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.messages import Message

OPTIONS = "--baseline-count", 3, "--rpm", 1750


@pytest.fixture
def rounds(tmp_path):
    """A simulated motor every third day. Its bearing fails after the fifth round."""
    (folder := tmp_path / "<pump>").mkdir()
    for n in range(8):
        sound = simulate("healthy" if n < 5 else "bearing", seed=n, duration_s=2)
        soundfile.write(folder / f"{9 - n}_2024-05-{1 + 3 * n:02}.wav", sound, RATE_HZ)
    return folder


def test_json_is_a_line_for_each_recording_oldest_first(run, rounds):
    result = run("trend", rounds, *OPTIONS, "--unit", "Pa", "--json")
    assert result.code == 0
    assert [line["time"] for line in result.lines] == [f"2024-05-{1 + 3 * n:02}T00:00:00" for n in range(8)]
    assert [line["stage"] for line in result.lines[:6]] == ["baseline"] * 3 + ["steady"] * 3
    last = result.lines[-1]
    assert list(last["indicators"]) == ["rms", "peak", "crest_factor", "kurtosis", "level_dba"]
    driver = next(driver for driver in last["drivers"] if driver["sign"] == "bearing")
    assert (driver["since"], driver["days"]) == ("2024-05-16T00:00:00", 9)


def test_it_says_since_when_and_how_fast_and_can_fail(run, rounds):
    result = run("trend", rounds, *OPTIONS, "--fail-on", "worsening")
    assert result.code == 3
    assert re.search(r"bearing lines up \d+ dB in 9 days", result.out)
    assert run("trend", *sorted(rounds.iterdir())[3:], *OPTIONS, "--fail-on", "worsening").code == 0


def test_a_bad_recording_is_skipped_and_takes_no_place_in_the_baseline(run, rounds):
    soundfile.write(rounds / "2024-05-02.wav", np.zeros(32_000), RATE_HZ)
    soundfile.write(rounds / "undated.wav", simulate("healthy", seed=20), RATE_HZ)
    result = run("trend", rounds, *OPTIONS, "--json")
    assert result.code == 1
    assert [line["stage"] for line in result.lines[:5]] == [
        "baseline",
        None,
        "baseline",
        "baseline",
        "steady",
    ]
    assert [line["code"] for line in result.lines if not line["stage"]] == ["too-quiet-for-lines", "no-time"]


def test_steady_does_not_hide_a_baseline_that_is_damaged_already(run, tmp_path):
    for n in range(4):
        soundfile.write(tmp_path / f"{n}.wav", simulate("bearing", seed=n, duration_s=2), RATE_HZ)
    output = run("trend", tmp_path, *OPTIONS).out
    assert Message("baseline-damaged") in output
    assert Message("no-times") in output


def test_the_headline_does_not_reassure_when_only_the_last_recording_has_the_fault(run, rounds):
    oldest_first = sorted(rounds.iterdir(), reverse=True)
    assert Message("wear-steady") in run("trend", *oldest_first[:5], *OPTIONS).out
    output = run("trend", *oldest_first[:6], *OPTIONS).out
    assert Message("wear-unconfirmed") in output
    assert "over the limit for bearing lines" in output


def test_too_few_recordings_judge_nothing(run, rounds):
    assert Message("only-baseline", n=8, wanted=20) in run("trend", rounds, "--baseline-count", 20).out
    assert run("trend", rounds, "--baseline-count", 2).code == 2


@pytest.mark.slow
def test_jobs_change_nothing(run, rounds):
    assert run("trend", rounds, "--json", "--jobs", 2).lines == run("trend", rounds, "--json").lines


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n_recordings", "n_figures"), [(8, 2), (2, 1), (1, 0)])
def test_the_report_has_curves_and_a_waterfall(run, rounds, tmp_path, n_recordings, n_figures):
    for path in sorted(rounds.iterdir())[n_recordings:]:
        path.unlink()
    assert run("trend", rounds, *OPTIONS, "--bearing", 6205, "--report", tmp_path / "a.html").code == 0
    html = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<h1>&lt;pump&gt;</h1>" in html
    assert html.count('src="data:image/svg+xml') == n_figures


@pytest.mark.slow
def test_a_bearing_run_to_failure_warns_early_and_never_falls_back(run, real_data):
    lines = run("trend", real_data / "ims", "--baseline-count", 72, "--rpm", 2000, "--json").lines
    stages = [line["stage"] for line in lines]
    assert stages == sorted(stages, key=["baseline", "steady", "worsening", "severe"].index)
    assert 520 <= 2 * stages.index("worsening") <= 544
    assert 620 <= 2 * stages.index("severe") <= 836


def test_a_change_that_makes_no_line_or_impact_is_wear(run, real_data, tmp_path):
    sounds = [
        *sorted((real_data / "mimii/healthy").iterdir())[:8],
        *sorted((real_data / "mimii/anomaly").iterdir())[:4],
    ]
    for month, path in enumerate(sounds, start=1):
        (tmp_path / f"2024-{month:02}-01.flac").write_bytes(path.read_bytes())
    lines = run("trend", tmp_path, "--json").lines
    assert {line["stage"] for line in lines[5:8]} == {"steady"}
    assert (lines[-1]["stage"], [each["sign"] for each in lines[-1]["drivers"]]) == ("worsening", ["change"])


def test_it_hears_the_end_of_a_long_recording_and_says_when(run, rounds):
    sound = np.concatenate([simulate(each, seed=1, duration_s=30) for each in ("healthy", "bearing")])
    soundfile.write(rounds / "2024-06-01.wav", sound, RATE_HZ)
    result = run("trend", rounds, *OPTIONS, "--json")
    assert result.lines[-1]["heard_s"]["bearing"] == [30, 60]
    assert "from 0:30 to 1:00" in " ".join(result.err.split())
