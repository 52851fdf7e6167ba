"""What a model says of the simulated motor, and when it declines."""

import numpy as np
import pytest
import soxr

import enginear
from enginear.datasets.simulated import CONDITIONS, RATE_HZ, simulate
from enginear.diagnosis.gate import inspect_sound
from enginear.recipe import DEFAULT
from enginear.training.backgrounds import Background, synthesise
from tests.codes import codes

HEALTHY, BEARING = (simulate(condition, seed=50, duration_s=10) for condition in ("healthy", "bearing"))
VOICES, NOISES = synthesise(RATE_HZ, seed=1)  # training hears those of seed 0


def said(model, samples, rate=RATE_HZ):
    verdict = model.diagnose(samples, rate=rate)
    assert (verdict.reason is None) == (verdict.status == "match")
    assert (verdict.code is None) == (verdict.status == "match")
    assert (verdict.novelty is None) == (verdict.status == "unusable")
    return verdict.status, verdict.best_guess


@pytest.mark.parametrize("condition", ["healthy", "bearing", "phase-unbalance"])
@pytest.mark.parametrize("duration_s", [1, 1.5, 4])
def test_fresh_takes_match(motor_model, condition, duration_s):
    assert said(motor_model, simulate(condition, seed=60, duration_s=duration_s)) == ("match", condition)


@pytest.mark.parametrize("gain_db", [-80, -20, 40])
def test_level_is_reported_but_has_no_say(motor_model, gain_db):
    plain, scaled = (motor_model.diagnose(BEARING * g, rate=RATE_HZ) for g in (1, 10 ** (gain_db / 20)))
    assert plain.level_db == pytest.approx(20 * np.log10(BEARING.std()), abs=0.05)
    assert scaled.level_db == pytest.approx(plain.level_db + gain_db, abs=0.02)
    assert (scaled.status, scaled.label) == (plain.status, plain.label)
    assert scaled.novelty == pytest.approx(plain.novelty, abs=2e-3)


@pytest.mark.parametrize("rate", [22_050, 44_100, 192_000])
def test_any_higher_rate_gives_the_same_verdict(motor_model, rate):
    assert said(motor_model, soxr.resample(BEARING, RATE_HZ, rate), rate) == ("match", "bearing")


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.zeros(40_000), RATE_HZ, "silent"),
        (BEARING[:320], RATE_HZ, "too-short"),
        (np.clip(BEARING, -BEARING.std() / 2, BEARING.std() / 2), RATE_HZ, "clipped"),
        (soxr.resample(BEARING, RATE_HZ, 8000), 8000, "low-rate"),
    ],
)
def test_what_cannot_be_judged_is_unusable_with_its_cause(motor_model, samples, rate, cause):
    for verdict in motor_model.diagnose(samples, rate=rate), inspect_sound(enginear.Recording(samples, rate)):
        assert (verdict.status, verdict.label, verdict.novelty) == ("unusable", None, None)
        assert verdict.code == cause
        assert verdict.duration_s == len(samples) / rate


def test_recordings_that_share_a_batch_get_their_own_verdicts(motor_model, tmp_path):
    whine = soxr.resample(HEALTHY, RATE_HZ, 48_000) + 0.1 * np.sin(np.arange(480_000) / 2).astype(np.float32)
    sources = [
        HEALTHY,
        tmp_path / "lost.wav",
        enginear.Recording(whine, 48_000),
        BEARING[:20_000],
        np.zeros(40_000),
        np.r_[HEALTHY, HEALTHY, HEALTHY, np.nan],  # it is refused after some windows have been scored
        np.r_[np.tile(HEALTHY, 20), BEARING],  # it spans two batches
        BEARING,
    ]
    verdicts = list(motor_model.diagnose_each(sources, rate=RATE_HZ))
    assert [verdicts.pop(number).reason.values["refusal"].code for number in (5, 1)] == [
        "not-finite",
        "no-such-file",
    ]
    assert verdicts == [motor_model.diagnose(sources[number], rate=RATE_HZ) for number in (0, 2, 3, 4, 6, 7)]
    assert [verdict.state for verdict in verdicts] == ["ok", "alarm", "alarm", "retake", "alarm", "alarm"]


def test_a_narrow_recording_saved_at_a_high_rate_gets_no_confident_label(motor_model):
    narrow = soxr.resample(soxr.resample(BEARING, RATE_HZ, 4000), 4000, 48_000)
    assert said(motor_model, narrow, 48_000)[0] != "match"


def test_background_alone_never_matches(motor_model):
    assert "match" not in {said(motor_model, clip)[0] for clip in VOICES[:8] + NOISES[:8]}


@pytest.mark.parametrize("fault", ["bearing", "rotor-unbalance"])
def test_a_healthy_only_model_raises_the_alarm(healthy_only_model, fault):
    assert said(healthy_only_model, HEALTHY) == ("match", "healthy")
    assert said(healthy_only_model, simulate(fault, seed=61, duration_s=10)) == ("unknown", "healthy")


def test_a_healthy_only_model_passes_few_faults(healthy_only_model):
    takes = [(fault, simulate(fault, seed=seed)) for fault in CONDITIONS[1:] for seed in range(61, 71)]
    passed = [fault for fault, take in takes if said(healthy_only_model, take)[0] == "match"]
    assert len(passed) <= 5
    assert set(passed) <= {"broken-bars", "bowed-rotor"}


def test_an_unheard_fault_is_not_passed_as_healthy_for_being_unlike_the_other_faults(motor_model):
    alone = enginear.train({"healthy": [simulate("healthy", seed=seed) for seed in range(4)]}, rate=RATE_HZ)
    faults = "broken-bars", "rotor-unbalance", "bowed-rotor", "angular-misalignment"
    takes = {(fault, seed): simulate(fault, seed=seed) for fault in faults for seed in range(70, 90)}
    passed, passed_alone = (
        [key for key, take in takes.items() if said(model, take) == ("match", "healthy")]
        for model in (motor_model, alone)
    )
    assert passed == passed_alone
    # The mildest broken bars lie within the match limit, in about one take of ten.
    assert {fault for fault, _ in passed} <= {"broken-bars"}
    assert len(passed) <= 4


@pytest.mark.parametrize(("background", "snr_db"), [(VOICES, 5), (NOISES, 12)], ids=["voices", "noise"])
def test_background_is_no_alarm_and_hides_no_fault(healthy_only_model, background, snr_db):
    rng, mixer = np.random.default_rng(0), Background(background, (snr_db, snr_db))
    for _ in range(4):
        assert said(healthy_only_model, mixer.added_to(HEALTHY, rng))[0] != "unknown"
        assert said(healthy_only_model, mixer.added_to(BEARING, rng))[0] != "match"


def test_one_door_slam_does_not_spoil_a_recording(motor_model):
    slammed = HEALTHY.copy()
    slammed[50_000:53_000] += (
        30 * HEALTHY.std() * np.random.default_rng(0).normal(size=3000) * np.linspace(1, 0, 3000)
    )
    assert said(motor_model, slammed) == ("match", "healthy")


@pytest.mark.parametrize("n_healthy", [1, 6])
def test_a_fault_in_part_of_a_recording_is_not_averaged_away(motor_model, healthy_only_model, n_healthy):
    mixed = np.r_[np.tile(HEALTHY, n_healthy), BEARING[: 6 * RATE_HZ] * HEALTHY.std() / BEARING.std()]
    for model in motor_model, healthy_only_model:
        verdict = model.diagnose(mixed, rate=RATE_HZ)
        assert verdict.state == "alarm"
        assert f"at {10 * n_healthy} s" in (verdict.reason or verdict.notes[0])


def test_room_noise_after_the_machine_stops_is_left_out(healthy_only_model):
    room = np.random.default_rng(0).normal(0, HEALTHY.std() / 100, 12 * RATE_HZ)
    assert said(healthy_only_model, np.r_[HEALTHY, room]) == ("match", "healthy")


def test_conditions_that_sound_alike_are_unsure():
    twins = {name: [simulate("healthy", seed=s) for s in range(n, n + 4)] for name, n in (("a", 0), ("b", 4))}
    model = enginear.train(twins, rate=RATE_HZ)
    verdict = model.diagnose(HEALTHY, rate=RATE_HZ)
    assert verdict.status == "unsure"
    assert verdict.confidence < DEFAULT.verdict.confidence
    assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert "confuses-conditions" in codes(model.summary.trust)
