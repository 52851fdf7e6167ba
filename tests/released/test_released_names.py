"""Every name that a release's docs showed keeps working where it was."""

import inspect
import io
import json
import pkgutil

import pytest
import soundfile

import enginear

# With the parameters that the docs name. Those before a "*" may be given by position.
CALLABLES = {
    "enginear:Bearing.parse": "",
    "enginear:Example": "recording label group",
    "enginear:Model.diagnose": "self source * rate channel",
    "enginear:Model.save": "self path",
    "enginear:Nameplate": "* rpm supply_hz poles bearing",
    "enginear:Recipe": "",
    "enginear:Recording": "source rate_hz channel start_s end_s",
    "enginear:Recording.open": "",
    "enginear:SoundClassifier": "* recipe n_states n_mixtures events rate channel jobs",
    "enginear:SoundClassifier.diagnose": "",
    "enginear:SoundClassifier.predict": "",
    "enginear:SoundClassifier.predict_proba": "",
    "enginear:Verdict.as_dict": "",
    "enginear:evaluate": "* shots recipes",
    "enginear:explain": "* nameplate baseline rate",
    "enginear:load": "path",
    "enginear:open_microphone": "",
    "enginear:timeline": "",
    "enginear:train": "data * recipe events background rate channel jobs progress",
    "enginear:watch": "* expect",
    "enginear.audio.pcm:pcm_sound": "* rate_hz",
    "enginear.datasets.simulated:simulate": "* seed duration_s",
    "enginear.diagnosis.clips:AlarmClips": "",
    "enginear.report.explanation:explanation_page": "",
    # Exported, or returned by the above.
    "enginear:Evaluation.as_dict": "",
    "enginear:Explanation": "",
    "enginear:Sound": "",
}
ERRORS = (
    *("BadDataset", "BadModel", "BadOption", "BadRecipe", "CannotWrite", "EnginearError", "MissingExtra"),
    *("UnreadableSound", "UnusableSound"),
)
CONDITIONS = (
    *("healthy", "angular-misalignment", "parallel-misalignment", "bowed-rotor", "broken-bars", "bearing"),
    *("rotor-unbalance", "phase-unbalance"),
)


@pytest.mark.parametrize("name", CALLABLES)
def test_a_name_imports_and_has_its_parameters(name):
    found = pkgutil.resolve_name(name)
    assert callable(found)
    positional, _, keywords = (part.split() for part in CALLABLES[name].partition("*"))
    parameters = inspect.signature(found).parameters
    assert [p.name for p in parameters.values() if p.kind != p.KEYWORD_ONLY][: len(positional)] == positional
    assert set(keywords) <= set(parameters)


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_is_an_enginear_error(name):
    assert issubclass(pkgutil.resolve_name(f"enginear.errors:{name}"), enginear.EnginearError)


def test_the_simulated_motor_has_its_conditions():
    from enginear.datasets import simulated

    assert set(CONDITIONS) <= set(simulated.CONDITIONS)
    assert simulated.simulate("broken-bars", seed=7, duration_s=0.5).shape == (simulated.RATE_HZ // 2,)


def test_the_paper_recipe_has_its_settings(kept):
    from enginear.recipe import PAPER

    then = kept("models/paper.json")["info"]["recipe"]
    assert isinstance(PAPER, enginear.Recipe)
    assert PAPER.name == then.pop("name")
    assert settings_of(PAPER, like=then) == then


@pytest.mark.parametrize(("model", "base"), [("default", "paper"), ("overridden", "default")])
def test_every_recipe_key_is_read_from_toml(archive, kept, tmp_path, model, base):
    then = kept(f"models/{model}.json")["info"]["recipe"]
    del then["name"]
    lines = [f'base = "{base}"']
    for section, settings in then.items():
        lines += [f"[{section}]", *(f"{key} = {json.dumps(value)}" for key, value in settings.items())]
    (toml := tmp_path / "whole.toml").write_text("\n".join(lines))
    trained = enginear.train({"healthy": [archive / "sounds/healthy.flac"]}, recipe=toml, jobs=1)
    assert settings_of(trained.recipe, like=then) == then


def settings_of(recipe, *, like):
    settings = {name: {key: getattr(getattr(recipe, name), key) for key in like[name]} for name in like}
    return json.loads(json.dumps(settings))


def test_piped_sound_raises_an_alarm_whose_clip_is_saved(release, archive, tmp_path):
    from enginear.audio.pcm import pcm_sound
    from enginear.diagnosis.clips import AlarmClips

    samples, rate_hz = soundfile.read(archive / "sounds/bearing.flac", dtype="int16")
    stream = io.BytesIO(samples[: 2 * rate_hz].astype("<i2").tobytes() * 6)
    clips = AlarmClips(pcm_sound(stream, rate_hz=rate_hz), tmp_path)
    model, events = enginear.load(release / "models/default.enginear"), []
    for reading in enginear.watch(model, clips.sound, expect="healthy"):
        clips.see(reading)
        events.append(reading.event)
    clips.finish()
    assert events.count("raised") == 1
    assert reading.alarm.label == "bearing"
    assert [soundfile.info(path).duration for path in tmp_path.iterdir()] == [12]


def test_errors_of_the_caller_keep_their_kind_as_their_code(tmp_path):
    (tmp_path / "recipe.toml").write_text("colour = 1")
    with pytest.raises(enginear.EnginearError) as no_data:
        enginear.train(tmp_path / "missing")
    with pytest.raises(enginear.EnginearError) as bad_recipe:
        enginear.train(tmp_path, recipe=str(tmp_path / "recipe.toml"))
    assert (no_data.value.code, bad_recipe.value.code) == ("bad-dataset", "bad-recipe")
