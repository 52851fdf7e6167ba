"""`--resume` carries on with a results file that a release began."""

import csv
import json
import os
import shutil

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(params=["results.jsonl", "results.csv"])
def results(request, release, archive, tmp_path):
    shutil.copytree(archive / "sounds", tmp_path / "sounds")
    content = (release / request.param).read_bytes()
    path = tmp_path / request.param
    path.write_bytes(content.replace(b"file:///srv/archive", tmp_path.resolve().as_uri().encode()))
    for row in read_rows(path):
        if modified_ns := int(row.get("modified_ns", 0)):  # git keeps no times
            os.utime(tmp_path / row["path"], ns=(modified_ns, modified_ns))
    return path


@pytest.fixture
def resume(release, results, command):
    def resume(model, *options):
        arguments = release / f"models/{model}.enginear", "sounds", "--output", results.name, "--resume"
        return command("diagnose", *arguments, *options, cwd=results.parent)

    return resume


def read_rows(path):
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in lines]
    rows = list(csv.DictReader(lines, strict=True))
    for row in rows:
        assert None not in (*row, *row.values()), "a row's cells do not fit the header"
        row["label"] = row["label"] or None
        row["probabilities"] = {k[2:]: float(p) for k, p in row.items() if k.startswith("p_") and p}
        for key in ("confidence", "novelty", "duration_s", "level_db"):
            row[key] = float(row[key]) if row[key] else None
        row["notes"] = [row["notes"]]
    return rows


def test_the_rest_is_done_once_and_earlier_rows_stand(
    results, resume, kept, differences, verdict_differences
):
    earlier, then = read_rows(results), kept("models/default.json")["verdicts"]
    assert 0 < len(earlier) < len(then)

    resumed = resume("default")
    assert resumed.returncode == 0, resumed.stderr
    rows = read_rows(results)
    assert differences(rows[: len(earlier)], earlier) == []
    assert verdict_differences(sorted(rows, key=lambda row: row["path"]), then) == []

    states = {"unknown": "alarm", "unsure": "check", "unusable": "retake", "error": None}
    for row in rows:
        of_match = "ok" if row["label"] == "healthy" else "alarm"
        assert (row["state"] or None) == states.get(row["status"], of_match)

    # The file now has rows of two versions, and must still be one that can be resumed.
    finished, again = results.read_bytes(), resume("default")
    assert again.returncode == 0, again.stderr
    assert results.read_bytes() == finished


def test_a_file_that_is_newer_than_the_results_is_judged_again(results, resume):
    [first, *_] = earlier = read_rows(results)
    later = results.stat().st_mtime + 10
    os.utime(results.parent / first["path"], (later, later))
    resume("default")
    again = {row["path"] for row in read_rows(results)[len(earlier) :]} & {row["path"] for row in earlier}
    assert again == {first["path"]}


def test_a_pass_never_rests_on_an_older_method(results, resume, kept, is_older_method):
    n_earlier = len(read_rows(results))
    assert resume("default", "--expect", "healthy").returncode == 3
    n_sounds = len(kept("models/default.json")["verdicts"])
    assert len(read_rows(results)) == n_sounds + (n_earlier if is_older_method else 0)


def test_another_model_with_the_same_labels_is_refused(results, resume):
    before = results.read_bytes()
    refused = resume("paper")
    assert refused.returncode == 1
    assert "model" in refused.stderr
    assert results.read_bytes() == before
