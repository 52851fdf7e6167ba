import base64
import io
import json
import re

import pytest
import soundfile
from markupsafe import escape

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate, simulate_engine

NAMEPLATE = ("--rpm", 1750, "--supply", 60, "--poles", 4, "--bearing", 6205)


@pytest.fixture
def wav(tmp_path):
    def wav(condition, name=None):
        path = tmp_path / (name or f"{condition}.wav")
        soundfile.write(path, simulate(condition, seed=99), RATE_HZ)
        return path

    return wav


@pytest.mark.slow
def test_json_is_one_line_by_the_contract(run, wav, tmp_path):
    result = run("explain", wav("bearing"), *NAMEPLATE, "--json", "--report", tmp_path / "a.html")
    record = json.loads(result.out)
    assert result.out.count("\n") == 1
    assert record["speed_hz"] == pytest.approx(29.2, abs=0.2)
    assert record["findings"][0]["code"] == "outer-race"
    lines = {line["name"]: line for line in record["lines"]}
    assert list(lines) == ["1x", "2x", "2xLF", "pole-pass", "BPFO", "BPFI", "BSF", "FTF"]
    assert lines["BPFO"]["expected_hz"] == pytest.approx(3.5848 * record["speed_hz"], rel=1e-3)
    assert lines["BPFO"]["prominence_db"] > 20
    assert (lines["BPFO"]["present"], lines["BPFI"]["present"]) == (True, False)


def test_the_table_gives_changes_against_a_baseline(run, wav):
    output = run("explain", wav("rotor-unbalance"), *NAMEPLATE, "--baseline", wav("healthy")).out
    assert "Signs of unbalance" in output
    assert re.search(r"^1x .* \+\d\d dB +present", output, re.MULTILINE)


@pytest.mark.slow
def test_the_report_holds_its_figures_and_sound(run, wav, tmp_path):
    path = wav("broken-bars", "pump & [red]$1$.wav")
    result = run("explain", path, *NAMEPLATE, "--baseline", wav("healthy"), "--report", tmp_path / "a.html")
    assert path.name in result.out
    html = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<h1>pump &amp; [red]$1$.wav</h1>" in html
    assert "broken rotor bars" in html
    sources = [source.split(";base64,") for source in re.findall(r'src="([^"]*)"', html)]
    assert [kind for kind, _ in sources] == ["data:audio/wav"] + ["data:image/svg+xml"] * 4
    assert soundfile.info(io.BytesIO(base64.b64decode(sources[0][1]))).duration == 4


@pytest.mark.parametrize("options", [("--rpm", -5), ("--bearing", "9,6,35,31"), ("--poles", 3)])
def test_impossible_figures_are_wrong_usage(run, wav, options):
    assert run("explain", wav("healthy"), *options).code == 2


def test_a_report_cannot_replace_a_recording(run, wav):
    path = wav("healthy")
    before = path.read_bytes()
    assert run("explain", path, "--report", path).code == 2
    assert path.read_bytes() == before


@pytest.mark.slow
def test_a_model_adds_its_verdict_and_its_reasons(run, wav, tmp_path):
    for condition in ("healthy", "bearing"):
        (tmp_path / "recordings" / condition).mkdir(parents=True)
        for seed in range(4):
            soundfile.write(
                tmp_path / "recordings" / condition / f"{seed}.wav", simulate(condition, seed=seed), RATE_HZ
            )
    enginear.train(tmp_path / "recordings").save(tmp_path / "motor.enginear")
    arguments = "explain", wav("bearing"), "--model", tmp_path / "motor.enginear"

    record = json.loads(run(*arguments, "--json").out)
    assert record["verdict"]["label"] == record["why"]["closest"][0]["label"] == "bearing"
    sentence = record["why"]["drivers"][0]["sentence"]
    output = run(*arguments, "--report", tmp_path / "a.html").out
    assert sentence in " ".join(output.split())
    assert escape(sentence) in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_model_of_one_condition_claims_no_confidence(run, wav, model_file, healthy_only_model, tmp_path):
    healthy_only_model.save(only := tmp_path / "only.enginear")
    assert "sounds like healthy (" in run("explain", wav("healthy"), "--model", model_file).out
    assert "The model: sounds like healthy\n" in run("explain", wav("healthy"), "--model", only).out


def test_many_files_get_a_line_each_and_a_bad_one_stops_no_other(run, wav, tmp_path):
    wav("bearing"), wav("healthy")
    (tmp_path / "cut.wav").touch()
    result = run("explain", tmp_path, *NAMEPLATE, "--json")
    assert (result.code, [line["severity"] for line in result.lines]) == (1, ["fault", None, "note"])
    assert "cut.wav" in result.lines[1]["error"]
    assert "3 recordings: 1 fault, 1 error, 1 note" in run("explain", tmp_path, *NAMEPLATE).out
    assert run("explain", tmp_path, "--report", tmp_path / "a.html").code == 2


@pytest.mark.parametrize("options", [(), ("--rpm", 9000), ("--supply", 60)])
def test_what_could_not_be_judged_does_not_pass(run, wav, options):
    result = run("explain", wav("healthy"), *options, "--fail-on", "watch", "--json")
    told = result.lines[0]
    assert (result.code, told["severity"], told["conclusive"], told["passed"]) == (3, "note", False, False)


def test_an_engine_needs_no_speed_and_its_cycle_is_drawn(run, tmp_path):
    soundfile.write(path := tmp_path / "idle.wav", simulate_engine("knock", seed=1), 16_000)
    result = run("explain", path, "--cylinders", 4, "--report", tmp_path / "a.html")
    assert all(words in result.out for words in ("rpm (13.3", "engine knock", "Each firing"))
    assert "One cycle of the engine" in (tmp_path / "a.html").read_text()
    told = run("explain", path, "--engine", "--json").lines[0]
    assert (told["speed_hz"], round(told["firing_hz"]), told["findings"][0]["code"]) == (None, 27, "knock")


def test_an_empty_folder_never_passes(run, tmp_path):
    result = run("explain", tmp_path, "--fail-on", "watch", "--json")
    assert (result.code, result.lines[0]["passed"], result.lines[0]["code"]) == (1, False, "no-recordings")


@pytest.mark.parametrize(
    ("conditions", "options", "code"),
    [
        (["bearing"], (), 0),
        (["bearing"], ("--fail-on", "fault"), 3),
        (["healthy", "bearing"], ("--fail-on", "watch"), 3),
        (["healthy"], ("--fail-on", "watch", "--limit", "kurtosis=4"), 0),
        (["healthy"], ("--limit", "kurtosis=4", "--limit", "level_dba=40", "--unit", "Pa"), 3),
        (["healthy"], ("--limit", "velocity_mm_s=4.5"), 2),
        (["healthy"], ("--limit", "rms=nan"), 2),
    ],
)
def test_a_test_bench_gets_an_exit_code(run, wav, conditions, options, code):
    assert run("explain", *map(wav, conditions), *NAMEPLATE, *options).code == code


@pytest.mark.slow
def test_jobs_change_nothing(run, wav):
    arguments = (
        "explain",
        wav("bearing"),
        wav("broken-bars"),
        *NAMEPLATE,
        "--baseline",
        wav("healthy"),
        "--json",
    )
    assert run(*arguments, "--jobs", 2).lines == run(*arguments).lines


@pytest.mark.slow
def test_a_report_replaces_only_another_report_and_comes_before_any_output(run, wav, tmp_path):
    arguments = "explain", wav("healthy"), "--report", tmp_path / "a.html"
    assert [run(*arguments).code, run(*arguments).code] == [0, 0]
    (tmp_path / "a.html").write_text("<title>My own page</title>")
    result = run(*arguments)
    assert (result.code, result.out) == (1, "")
    assert "My own page" in (tmp_path / "a.html").read_text()
