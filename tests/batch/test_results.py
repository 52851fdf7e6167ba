import csv
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from enginear.batch.results import open_results
from enginear.batch.task import Tally, Task
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadOption, CannotWrite
from tests.codes import raises

ODD_NAMES = [
    "=1+1.wav",
    "'=1+1.wav",
    "a\nb.wav",
    "a\\nb.wav",
    'q,"x".wav',
    "Lüfter 泵.wav",
    os.fsdecode(b"\xff.wav"),
]
MATCH = Verdict(
    "match", "=bearing", 0.9, {"=bearing": 0.9, "healthy": 0.1}, 0.5, 2.0, -20.5, notes=("a", "b")
)


@pytest.fixture(params=["results.jsonl", "results.csv"])
def output(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / request.param


@pytest.fixture
def task(batch_model, output):
    return Task(batch_model)


def run(output, task, names, *, resume=False):
    tally = Tally()
    with open_results(output, task, resume=resume) as results:
        to_do = results.catch_up(names, tally)
        for name in to_do:
            results.add(name, MATCH)
    return to_do, tally


def test_a_file_cut_at_any_byte_resumes_to_the_same_bytes(output, task):
    names = [*ODD_NAMES, ODD_NAMES[0]]
    run(output, task, names)
    whole = output.read_bytes()
    ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]
    for cut in {*range(0, len(whole), 7), *ends, *(end - 1 for end in ends)}:
        output.write_bytes(whole[:cut])
        to_do, tally = run(output, task, names, resume=True)
        assert output.read_bytes() == whole
        assert tally.matches["=bearing"] == len(names) - len(to_do)
    assert run(output, task, names, resume=True)[0] == []


def test_csv_is_safe_for_a_spreadsheet_and_keeps_numbers_numbers(batch_model, tmp_path):
    run(tmp_path / "r.CSV", Task(batch_model), ODD_NAMES)
    with (tmp_path / "r.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["path"] for row in rows][::2] == ["'=1+1.wav", "a\\nb.wav", 'q,"x".wav', "\\udcff.wav"]
    assert len({row["uri"] for row in rows}) == len(ODD_NAMES)
    wanted = {"label": "'=bearing", "level_db": "-20.5", "p_healthy": "0.1", "reason": "", "notes": "a b"}
    assert wanted.items() <= rows[0].items()


def test_json_lines_keep_names_exactly(batch_model, tmp_path):
    run(tmp_path / "r.jsonl", Task(batch_model), ODD_NAMES)
    assert [json.loads(line)["path"] for line in (tmp_path / "r.jsonl").read_text().splitlines()] == ODD_NAMES


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (
            lambda t: replace(t, model=replace(t.model, sharpness=t.model.sharpness + 1)),
            "results-of-other-model",
        ),
        (
            lambda t: replace(t, model=replace(t.model, labels=tuple(x.upper() for x in t.model.labels))),
            "results-of-other-model",
        ),
        (lambda t: replace(t, rate_hz=8000.0), "results-of-other-options"),
        (lambda t: replace(t, channel=None), "results-of-other-options"),
    ],
)
def test_resume_refuses_other_settings_and_changes_nothing(output, task, change, code):
    task = replace(task, channel="2")
    run(output, task, ["a.wav", "b.wav"])
    output.write_bytes(torn := output.read_bytes()[:-9])
    with raises(CannotWrite, code):
        run(output, change(task), ["a.wav", "b.wav"], resume=True)
    assert output.read_bytes() == torn


@pytest.mark.parametrize(
    "content",
    [b"my notes", b"0.1\n0.2\n", b"path,label\na.wav,healthy\n", b'{"path": "a.wav"}\n', b"\xff" * 99],
)
def test_another_file_is_never_touched(output, task, content):
    output.write_bytes(content)
    with raises(BadOption, "results-exist"):
        run(output, task, ["a.wav"])
    with raises(CannotWrite, "not-results"):
        run(output, task, ["a.wav"], resume=True)
    assert output.read_bytes() == content


def test_a_file_is_known_by_where_it_is_not_by_how_it_was_typed(output, task):
    run(output, task, ["today/a.wav"])
    elsewhere = replace(task, folder=task.folder / "other")
    assert run(output, elsewhere, [str(task.folder / "today/a.wav")], resume=True)[0] == []
    assert run(output, elsewhere, ["../today/a.wav", "b.wav"], resume=True)[0] == ["b.wav"]
    with raises(BadOption, "results-of-other-folder"):
        run(output, elsewhere, ["today/a.wav"], resume=True)


def test_the_results_are_not_their_own_input(output, task):
    output.touch()
    assert run(output, task, ["a.wav", output.name], resume=True)[0] == ["a.wav"]


def test_two_runs_cannot_share_a_file(output, task):
    with open_results(output, task, resume=True), raises(CannotWrite, "results-busy"):
        run(output, task, ["a.wav"], resume=True)


@pytest.mark.parametrize("name", ["take.wav", "results.xlsx", "."])
def test_misleading_names_are_refused(batch_model, tmp_path, name):
    with pytest.raises(BadOption):
        run(Path(tmp_path, name), Task(batch_model), ["a.wav"])
    assert not any(tmp_path.iterdir())


def test_a_file_that_was_replaced_or_grew_is_done_again_and_counted_once(output, task, tmp_path):
    def resume():
        with open_results(output, task, resume=True) as results:
            to_do = results.catch_up(names, tally := Tally())
            for name in to_do:
                results.add(name, Verdict("match", task.model.labels[0]))
        return to_do, tally.total

    names = [str(tmp_path / name) for name in ("same.wav", "grown.wav", "replaced.wav")]
    for name in names:
        Path(name).write_bytes(b"sound")
    assert resume() == (names, 0)
    Path(names[1]).write_bytes(b"sound and more")
    os.utime(names[2], (1, 1))
    assert resume() == (names[1:], 1)
    assert resume() == ([], 3)
