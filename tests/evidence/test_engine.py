"""What a mechanic listens for. All the sound here is simulated."""

import numpy as np
import pytest
import soxr

from enginear import Nameplate, explain
from enginear.datasets.simulated import RATE_HZ, simulate_engine

ENGINE, FOUR = Nameplate(engine=True), Nameplate(cylinders=4)
engines = pytest.mark.parametrize(("rpm", "cylinders"), [(800, 4), (900, 3), (700, 6), (2000, 4)])


def accused(explained):
    return [finding.code for finding in explained.findings if finding.severity != "note"]


def said(explained):
    """The codes of the first finding's sentences, and of the rhythm in the first."""
    sentences = explained.findings[0].detail.values["sentences"]
    return [sentences[0].values["rhythm"].code, *(sentence.code for sentence in sentences[1:])]


@engines
@pytest.mark.parametrize("condition", ["healthy", "diesel", "knock", "valve-train", "misfire", "belt"])
def test_speed_and_noise_are_found_from_the_sound_alone(examine, condition, rpm, cylinders):
    sound = simulate_engine(condition, seed=0, rpm=rpm, cylinders=cylinders)
    counted, uncounted = (examine(sound, each)[0] for each in (Nameplate(cylinders=cylinders), ENGINE))
    assert 60 * counted.speed_hz == pytest.approx(rpm, rel=0.01)
    assert (uncounted.speed_hz, uncounted.firing_hz) == (None, pytest.approx(rpm * cylinders / 120, rel=0.01))
    expected = [] if condition in ("healthy", "diesel") else [condition]
    assert (accused(counted), accused(uncounted)) == (expected, expected)
    assert counted.doubt is None or condition == "diesel"


def test_each_noise_is_related_to_the_cycle(examine):
    knock, tick = (simulate_engine(condition, seed=1) for condition in ("knock", "valve-train"))
    assert said(examine(knock, FOUR)[0]) == ["once-a-turn", "check-knock"]
    assert said(examine(tick, FOUR)[0]) == ["once-in-two-turns", "check-valves"]
    assert said(examine(tick, ENGINE)[0]) == ["once-in-firings", "check-valves"]
    assert np.argsort(examine(knock, FOUR)[0].as_dict()["cycle"]["deep_db"])[2:].tolist() in ([0, 2], [2, 0])


def test_a_rough_idle_is_a_misfire(examine):
    explained, _ = examine(simulate_engine("rough-idle", seed=1), FOUR)
    assert accused(explained) == ["misfire"]
    assert explained.findings[0].detail.values["sentences"][0].code == "rough-idle"


def test_even_clatter_is_told_and_accused_only_when_it_is_new(examine):
    diesel, before = simulate_engine("diesel", seed=1), simulate_engine("diesel", seed=2)
    assert [finding.code for finding in examine(diesel, ENGINE)[0].headlined] == ["clatter"]
    assert accused(examine(diesel, ENGINE, baseline=before)[0]) == []
    assert "knock" in accused(examine(diesel, ENGINE, baseline=simulate_engine("healthy", seed=2))[0])


def test_even_clatter_cannot_pass_without_a_baseline_since_the_engine_may_burn_petrol(examine):
    diesel, before = simulate_engine("diesel", seed=1), simulate_engine("diesel", seed=2)
    assert examine(diesel, ENGINE)[0].doubt.code == "clatter"
    assert examine(diesel, ENGINE, baseline=before)[0].doubt is None


@pytest.mark.parametrize("start_s", [0, 7, 13.5])
@pytest.mark.parametrize("condition", ["knock", "valve-train"])
def test_a_noise_that_is_heard_for_only_five_seconds_in_twenty_is_found(examine, condition, start_s):
    sound, noisy = (simulate_engine(each, seed=1, duration_s=20) for each in ("healthy", condition))
    assert accused(examine(sound, FOUR)[0]) == []
    heard = slice(round(start_s * RATE_HZ), round((start_s + 5) * RATE_HZ))
    sound[heard] = noisy[heard] * sound.std() / noisy.std()
    assert accused(examine(sound, FOUR)[0]) == [condition]


def test_a_brief_squeal_is_accused_and_a_steady_whistle_of_air_is_not(examine):
    healthy, belt = (simulate_engine(each, seed=1, duration_s=10) for each in ("healthy", "belt"))
    brief = np.r_[healthy[:RATE_HZ], belt[RATE_HZ : 2 * RATE_HZ], healthy[2 * RATE_HZ :]]
    assert accused(examine(brief, FOUR)[0]) == ["belt"]

    hz = np.fft.rfftfreq(len(healthy), 1 / RATE_HZ)
    air = np.fft.irfft(
        np.fft.rfft(np.random.default_rng(1).normal(size=len(healthy))) * (abs(hz - 4000) < 100)
    )
    rest = np.fft.irfft(np.fft.rfft(healthy) * (hz > 300))
    assert accused(examine(healthy + air * rest.std() / air.std(), FOUR)[0]) == []


def test_an_alternators_whine_is_no_squeal(examine):
    healthy = simulate_engine("healthy", seed=1)
    whine = 2 * healthy.std() * np.sin(2 * np.pi * 1200 * np.arange(len(healthy)) / RATE_HZ)
    assert accused(examine(healthy + whine, FOUR)[0]) == []


def test_a_fans_tone_is_not_taken_for_the_firing(examine, made):
    fan = {171 * n: 3 for n in range(1, 6)}
    explained, _ = examine(made(fan, beat_hz=25, burst=1.5), ENGINE)
    assert explained.firing_hz == pytest.approx(25, rel=0.01)


def test_a_loud_diesel_is_not_accused_for_its_level(examine):
    loud, before = (simulate_engine("diesel", seed=seed, severity=3) for seed in (1, 2))
    assert accused(examine(loud, ENGINE)[0]) == []
    assert accused(examine(loud, ENGINE, baseline=before)[0]) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_faint_tick_is_accused_for_its_sudden_start_and_not_for_its_level(examine, seed):
    healthy = simulate_engine("healthy", seed=seed)
    since_s = np.arange(len(healthy)) / RATE_HZ % 0.15  # once in each cycle
    hiss = np.diff(np.random.default_rng(seed).normal(size=len(healthy) + 2), 2)
    ticking = healthy + 0.1 * healthy.std() * hiss * np.exp(-since_s / 0.03)
    explained, _ = examine(ticking, FOUR)
    assert (accused(explained), explained.severity) == (["valve-train"], "watch")
    assert explained.findings[0].detail.values["sentences"][0].code == "sudden-ticks"
    assert accused(examine(ticking[::-1].copy(), FOUR)[0]) == []


@pytest.mark.parametrize(("condition", "severity"), [("knock", 0.28), ("valve-train", 0.3)])
def test_a_baseline_shows_a_smaller_noise(examine, condition, severity):
    sound, before = simulate_engine(condition, seed=1, severity=severity), simulate_engine("healthy", seed=2)
    assert accused(examine(sound, FOUR)[0]) == []
    assert accused(examine(sound, FOUR, baseline=before)[0]) == [condition]


@pytest.mark.parametrize("rpm", [800, 840, 1500])
def test_a_healthy_engine_is_not_accused_against_its_baseline_at_any_speed(examine, rpm):
    sound, before = simulate_engine("healthy", seed=1, rpm=rpm), simulate_engine("healthy", seed=2)
    assert accused(examine(sound, FOUR, baseline=before)[0]) == []


def test_a_knock_is_followed_while_the_engine_speeds_up(examine):
    fine = soxr.resample(simulate_engine("knock", seed=1, duration_s=8.1), 1, 4)
    sound = np.interp(4 * np.cumsum(np.linspace(0.8, 1.2, 8 * RATE_HZ)), np.arange(len(fine)), fine)
    explained, _ = examine(sound, FOUR)
    assert (60 * explained.speed_hz, accused(explained)) == (pytest.approx(800, rel=0.01), ["knock"])


def test_a_rough_speed_tells_the_cylinders(examine):
    explained, _ = examine(
        simulate_engine("healthy", seed=1, rpm=700, cylinders=6), Nameplate(engine=True, rpm=720)
    )
    assert (60 * explained.speed_hz, explained.survey.cycle.n_firings) == (pytest.approx(700, rel=0.01), 6)


@pytest.mark.parametrize("tones", [None, {50: 1, 100: 1, 150: 1}, {120: 1, 240: 1}])
def test_noise_and_hum_are_no_engine(examine, made, tones):
    explained, _ = examine(made(tones), FOUR)
    assert (explained.speed_hz, explained.headline.code) == (None, "firing-unheard")


def test_what_cannot_show_a_knock_is_inconclusive(examine):
    single, _ = examine(simulate_engine("healthy", seed=1, rpm=1500, cylinders=1), Nameplate(cylinders=1))
    dull = explain(soxr.resample(simulate_engine("knock", seed=1), RATE_HZ, 2000), rate=2000, nameplate=FOUR)
    assert (single.doubt.code, dull.doubt.code) == ("one-cylinder", "cycle-unmeasured")


@pytest.mark.parametrize(("duration_s", "rate_hz"), [(1.5, 44_100), (6, 8000)])
def test_a_brief_or_a_narrow_recording_still_shows_a_knock(duration_s, rate_hz):
    sound = soxr.resample(simulate_engine("knock", seed=1, duration_s=duration_s), RATE_HZ, rate_hz)
    assert accused(explain(sound, rate=rate_hz, nameplate=FOUR)) == ["knock"]
