"""A released model opens whole, gives the best guesses that it gave, and still tells health from a fault."""

import json

import pytest

import enginear


@pytest.fixture(params=["default", "healthy-only", "paper", "events", "overridden"])
def name(request):
    return request.param


@pytest.fixture(params=["as-released", "saved-again"])
def model_file(request, release, name, tmp_path):
    path = release / f"models/{name}.enginear"
    if request.param == "saved-again":
        enginear.load(path).save(path := tmp_path / "again.enginear")
    return path


def test_it_guesses_passes_and_alarms_as_it_did(archive, kept, name, model_file, verdict_differences):
    model, then = enginear.load(model_file), kept(f"models/{name}.json")
    now = [{"path": v["path"], **model.diagnose(archive / v["path"]).as_dict()} for v in then["verdicts"]]
    assert list(model.labels) == then["info"]["labels"]
    assert verdict_differences(now, then["verdicts"]) == []


@pytest.mark.slow
def test_info_shows_the_same_labels_recipe_and_summary(kept, name, model_file, command, differences):
    shown, then = command("info", model_file, "--json"), kept(f"models/{name}.json")["info"]
    assert shown.returncode == 0, shown.stderr
    now = json.loads(shown.stdout)
    assert differences(now, then) == []
    for section, settings in then["recipe"].items():
        if isinstance(settings, dict):  # exactly, since a setting may be smaller than the tolerance
            assert {key: now["recipe"][section][key] for key in settings} == settings
    assert ("bearing/copy.flac" in str(now["warnings"])) == ("bearing/copy.flac" in str(then["warnings"]))


def test_saving_again_keeps_the_recipe_summary_and_fingerprint(release, name, tmp_path):
    model = enginear.load(release / f"models/{name}.enginear")
    model.save(tmp_path / "again.enginear")
    again = enginear.load(tmp_path / "again.enginear")
    assert again.recipe == model.recipe
    assert again.summary == model.summary
    assert again.fingerprint == model.fingerprint
