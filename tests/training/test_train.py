from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.errors import BadDataset, BadRecipe
from enginear.progress import quiet
from enginear.recipe import DEFAULT, PAPER
from enginear.training import extraction
from tests.codes import codes, raises

RECIPES = pytest.mark.parametrize("recipe", ["default", "paper"])


def takes(condition, count, *, first=0, duration_s=2):
    return [simulate(condition, seed=seed, duration_s=duration_s) for seed in range(first, first + count)]


def train(data, **options):
    return enginear.train(data, rate=RATE_HZ, **options)


@RECIPES
def test_the_same_sound_gives_the_same_model_whatever_its_order_or_the_cores(recipe):
    data = {condition: takes(condition, 3) for condition in ("healthy", "bearing")}
    model = train(data, recipe=recipe)
    assert train(data, recipe=recipe, jobs=2).fingerprint == model.fingerprint
    reordered = train({label: data[label][::-1] for label in reversed(data)}, recipe=recipe)
    assert reordered.diagnose(data["bearing"][0], rate=RATE_HZ) == model.diagnose(
        data["bearing"][0], rate=RATE_HZ
    )


@pytest.mark.parametrize(
    "changed",
    [lambda sound: 0.37 * sound, lambda sound: np.round(sound * 2**23) / 2**23],
    ids=["another gain", "rounded to 24 bits"],
)
def test_the_last_digits_of_the_sound_do_not_change_a_model(changed):
    data = {condition: takes(condition, 4) for condition in ("healthy", "bearing")}
    models = train(data), train({label: list(map(changed, own)) for label, own in data.items()})
    for sound in takes("healthy", 2, first=10) + takes("broken-bars", 2):
        first, second = (model.diagnose(sound, rate=RATE_HZ) for model in models)
        assert (second.novelty, second.confidence) == pytest.approx(
            (first.novelty, first.confidence), abs=2e-3
        )


@RECIPES
@pytest.mark.parametrize("kind", ["one short clip", "silence inside", "pure tones"])
def test_awkward_recordings_train_a_model_that_knows_them(recipe, kind, tmp_path):
    sounds = [simulate(condition, seed=0, duration_s=1) for condition in ("healthy", "bearing")]
    if kind == "silence inside":
        sounds = [
            np.insert(simulate(c, seed=0, duration_s=8), 8000, np.zeros(4800)) for c in ("healthy", "bearing")
        ]
    if kind == "pure tones":
        sounds = [0.5 * np.sin(2 * np.pi * hz * np.arange(32_000) / RATE_HZ) for hz in (400, 800)]
    model = train({"a": sounds[:1], "b": sounds[1:]}, recipe=recipe)
    model.save(tmp_path / "model")
    model = enginear.load(tmp_path / "model")  # which checks every number
    assert [model.diagnose(sound, rate=RATE_HZ).label for sound in sounds] == ["a", "b"]
    assert model.summary.held_out_accuracy is None
    assert "nothing-held-out" in codes(model.summary.trust)


def test_unequal_counts_and_lengths_favour_nobody():
    model = train(
        {"healthy": takes("healthy", 14, duration_s=4), "bearing": takes("bearing", 1, duration_s=1.2)}
    )
    for condition in model.labels:
        assert {model.diagnose(take, rate=RATE_HZ).label for take in takes(condition, 4, first=50)} == {
            condition
        }


def test_the_summary_counts_held_out_recordings(motor_model):
    assert [(c.n_recordings, c.n_held_out, c.n_right, c.sound_s) for c in motor_model.summary.conditions] == [
        (4, 4, 4, 16)
    ] * 3
    assert motor_model.summary.warnings == ()
    assert "few-recordings" in codes(motor_model.summary.trust)
    assert "2 more of 'bearing'" in motor_model.summary.advice[0]


def test_a_mislabelled_recording_is_named():
    summary = train(
        {"healthy": takes("healthy", 5) + takes("bearing", 1, first=9), "bearing": takes("bearing", 5)}
    ).summary
    assert [(w.code, w.values["name"]) for w in summary.warnings] == [
        ("sounds-like-another", "'healthy' array 6")
    ]
    assert [(c.label, c.taken_for) for c in summary.confusions] == [("healthy", "bearing")]


def test_a_faulty_take_in_a_baseline_is_named():
    [warning] = train({"healthy": takes("healthy", 5) + takes("bearing", 1)}).summary.warnings
    assert warning.startswith("'healthy' array 6 is unlike the other")


def test_a_copy_at_another_gain_cannot_vouch_for_its_original():
    [healthy], [bearing] = takes("healthy", 1), takes("bearing", 1)
    summary = train({"healthy": [healthy, healthy / 3], "bearing": [bearing, -bearing]}).summary
    assert summary.held_out_accuracy is None
    assert sum(warning.code == "duplicate" for warning in summary.warnings) == 2
    assert train({"a": [healthy], "b": [healthy]}).summary.warnings[0].code == "duplicate-with-two-labels"


def test_a_group_is_never_tested_against_itself():
    examples = [
        enginear.Example(enginear.Recording(take, RATE_HZ), condition, group=condition)
        for condition in ("healthy", "bearing")
        for take in takes(condition, 3)
    ]
    assert [c.n_held_out for c in enginear.train(examples).summary.conditions] == [0, 0]


def test_labels_that_differ_only_in_spelling_are_one():
    assert train({"Healthy": takes("healthy", 2), "healthy ": takes("healthy", 1, first=2)}).labels == (
        "Healthy",
    )


def test_mixed_rates_do_not_give_the_label_away():
    def at(rate, samples):
        return enginear.Recording(soxr.resample(samples, RATE_HZ, rate), rate)

    model = enginear.train(
        {
            "healthy": [at(8000, take) for take in takes("healthy", 3)],
            "phase-unbalance": [at(48_000, take) for take in takes("phase-unbalance", 3)],
        }
    )
    assert model.recipe.sound.top_hz == 3600
    assert "8000 Hz" in model.summary.warnings[0]
    assert model.diagnose(at(48_000, simulate("healthy", seed=9))).label == "healthy"
    assert model.diagnose(at(8000, simulate("phase-unbalance", seed=9))).label == "phase-unbalance"


def test_every_bad_file_is_listed_at_once(tmp_path):
    (folder := tmp_path / "healthy").mkdir()
    for name, samples in {
        "fine": takes("healthy", 1)[0],
        "zeros": np.zeros(32_000),
        "brief": np.ones(9).cumsum() / 9,
    }.items():
        soundfile.write(folder / f"{name}.wav", samples, RATE_HZ)
    (folder / "text.wav").write_text("notes about the pump")
    with raises(BadDataset, "bad-recordings") as raised:
        enginear.train(tmp_path)
    brief, text, zeros = sorted(raised.value.message.values["problems"], key=lambda one: one.values["name"])
    assert (brief.values["message"].code, zeros.values["message"].code) == ("too-short", "silent")
    assert text.values["name"].endswith("text.wav")


@pytest.mark.parametrize(
    "data", [{}, {"a": []}, {"a": "a.wav"}, {1: [np.ones(9)]}, {"a": np.ones(9)}, {" ": [[1]]}, ["a.wav"]]
)
def test_malformed_data_is_refused(data):
    with pytest.raises(BadDataset):
        train(data)


def test_too_much_sound_is_refused(monkeypatch):
    monkeypatch.setattr(extraction, "MOST_SOUND_H", 5 / 3600)
    with raises(BadDataset, "too-much-sound"):
        train({"healthy": takes("healthy", 3)}, recipe="paper")


def test_too_much_sound_is_refused_by_its_header_unread(monkeypatch):
    monkeypatch.setattr(extraction, "MOST_SOUND_H", 5 / 3600)
    monkeypatch.setattr(extraction, "analyse", None)
    with raises(BadDataset, "too-much-sound"):
        train({"healthy": takes("healthy", 3)}, recipe="paper")


def test_a_long_recording_is_thinned_evenly(monkeypatch):
    monkeypatch.setattr(extraction, "_MOST_SEGMENTS", 2)
    gains = np.repeat(np.arange(1, 12), 10 * RATE_HZ)
    sound = np.tile(simulate("healthy", seed=0, duration_s=10), 11) * gains
    example = enginear.Example(enginear.Recording(sound, RATE_HZ), "healthy", "one")
    [kept], _ = extraction.extract_features([example], PAPER, background=None, jobs=1, progress=quiet)
    assert [np.sqrt(s.power / kept.segments[0].power) for s in kept.segments] == pytest.approx([1, 5, 9])
    assert (kept.sound_s, [note.code for note in kept.notes]) == (110, ["thinned"])


def test_a_recording_of_the_background_stops_it_raising_the_alarm():
    time = np.arange(4 * RATE_HZ) / RATE_HZ
    siren = np.sin(2 * np.pi * 2500 * time + 60 * np.sin(2 * np.pi * 3 * time)) * (
        np.sin(2 * np.pi * 9 * time) + 1.1
    )
    data, fresh = {"healthy": takes("healthy", 4, duration_s=4)}, simulate("healthy", seed=9)
    noisy = fresh + siren * fresh.std() / siren.std() / 3
    assert train(data).diagnose(noisy, rate=RATE_HZ).status == "unknown"
    assert train(data, background=siren).diagnose(noisy, rate=RATE_HZ).novelty < 0.8
    with pytest.raises(BadRecipe, match="trains without noise"):
        train(data, background=siren, recipe="paper")


def run_up(seed, duration_s):
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, round(duration_s * RATE_HZ))
    turns = np.cumsum(60 + rng.uniform(180, 220) * time) / RATE_HZ
    return sum(np.sin(2 * np.pi * n * turns) / n for n in range(1, 6)) + rng.normal(0, 0.2, len(time))


@RECIPES
@pytest.mark.parametrize("duration_s", [1, 3])
def test_events_tell_a_sound_from_its_reverse(recipe, duration_s):
    data = {
        "up": [run_up(s, duration_s) for s in range(3)],
        "down": [run_up(s, duration_s)[::-1] for s in range(3, 6)],
    }
    model = train(data, recipe=recipe, events=True)
    for seed in range(10, 13):
        fresh = run_up(seed, duration_s * 1.1)
        assert [model.diagnose(sound, rate=RATE_HZ).label for sound in (fresh, fresh[::-1])] == ["up", "down"]
    assert model.diagnose(np.tile(fresh, 60), rate=RATE_HZ).code == "too-long"


def test_a_model_of_one_event_does_not_match_its_reverse():
    model = train({"start": [run_up(seed, 2) for seed in range(5)]}, events=True)
    assert model.diagnose(run_up(9, 2), rate=RATE_HZ).status == "match"
    assert model.diagnose(run_up(9, 2)[::-1], rate=RATE_HZ).status != "match"


def test_an_ergodic_forward_recipe_works_too():
    recipe = replace(DEFAULT, hmm=replace(DEFAULT.hmm, topology="ergodic", scoring="forward", n_states=3))
    model = train({condition: takes(condition, 2) for condition in ("healthy", "bearing")}, recipe=recipe)
    assert model.diagnose(simulate("bearing", seed=9), rate=RATE_HZ).label == "bearing"


@pytest.mark.parametrize("running_s", [2, 10])
def test_a_bump_of_the_phone_does_not_make_the_machine_count_as_stopped(running_s):
    take = simulate("healthy", seed=0, duration_s=running_s)
    bump = np.random.default_rng(0).normal(0, 100 * take.std(), 2 * RATE_HZ)
    model = train({"healthy": [np.r_[take, bump]], "bearing": takes("bearing", 1)})
    assert model.summary.conditions[1].level_db == pytest.approx(20 * np.log10(take.std()), abs=1)
    assert model.diagnose(take, rate=RATE_HZ).label == "healthy"


@pytest.mark.parametrize("running_s", [4, 10])
def test_the_room_after_the_machine_stops_is_not_learnt(running_s):
    take = simulate("healthy", seed=0, duration_s=running_s)
    room = np.random.default_rng(0).normal(0, take.std() / 100, 16 * RATE_HZ)
    model = train({"healthy": [np.r_[take, room]]})
    assert model.diagnose(take, rate=RATE_HZ).status == "match"
    assert model.diagnose(room, rate=RATE_HZ).code in ("unfamiliar", "background")
