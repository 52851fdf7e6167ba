"""On simulated sound, the recorder is not taken for the machine, nor the machine for the recorder."""

import numpy as np
import pytest
import soxr
from numpy.testing import assert_array_equal
from scipy import signal

import enginear
from enginear.audio.recording import Recording, Sound
from enginear.audio.windows import WindowCutter
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.diagnosis.analyser import Analyser, analyse
from enginear.diagnosis.gate import inspect_sound
from enginear.errors import BadDataset, UnusableSound
from enginear.features.feature_set import FeatureSet
from enginear.recipe import DEFAULT

RATES = 16_000, 44_100, 48_000
HEALTHY, BEARING = (simulate(name, seed=50, duration_s=10) for name in ("healthy", "bearing"))
NOISE = np.random.default_rng(0).standard_normal(len(HEALTHY))
TIME_S = np.arange(len(HEALTHY)) / RATE_HZ
ROOM = 0.0005 * signal.lfilter([1], [1, -0.97], NOISE)


def stored(samples, rate_hz=RATE_HZ, new_hz=RATE_HZ):
    """As a 16-bit file holds them."""
    resampled = samples if rate_hz == new_hz else soxr.resample(samples, rate_hz, new_hz)
    return (np.round(resampled * 2**15) / 2**15).astype(np.float32)


def with_gaps(samples, rate_hz, gap_ms, *, every_s=None, held=False):
    samples, length = samples.copy(), round(gap_ms * rate_hz / 1000)
    scattered = np.random.default_rng(1).integers(1, len(samples) - length, 15)
    for start in range(1234, len(samples), round(every_s * rate_hz)) if every_s else scattered:
        samples[start : start + length] = samples[start - 1] if held else 0
    return samples


def smooth_wiener(ratios):
    """Each frame's gain follows from what the last one kept, which leaves no musical noise."""
    gains, kept = np.empty_like(ratios), ratios[:, 0]
    for frame, ratio in enumerate(ratios.T):
        prior = 0.98 * kept + 0.02 * np.maximum(ratio - 1, 0)
        gains[:, frame] = prior / (1 + prior)
        kept = gains[:, frame] ** 2 * ratio
    return gains


# Gains, from each bin's power over the noise that has been learnt.
SUPPRESSORS = {
    "subtraction": lambda ratios: 1 - ratios**-0.5,
    "over-subtraction": lambda ratios: 1 - 2 / ratios,
    "wiener": lambda ratios: 1 - 1 / ratios,
    "smooth-wiener": smooth_wiener,
    "gate": lambda ratios: ratios > 3,
}


def suppressed(samples, rate_hz, kind="over-subtraction", learning_s=1.5):
    frame = 2 * round(0.016 * rate_hz)
    _, times_s, spectra = signal.stft(samples, rate_hz, nperseg=frame)
    powers = np.abs(spectra).astype(np.float64) ** 2 + 1e-24
    learnt = powers.mean(axis=1, keepdims=True) * np.clip(times_s / learning_s, 1e-6, 1)
    gains = np.maximum(SUPPRESSORS[kind](powers / learnt), 0.1)
    return stored(signal.istft(spectra * gains, rate_hz, nperseg=frame)[1][: len(samples)])


def faded(samples, rate_hz, in_s, out_s):
    time_s = np.arange(1, len(samples) + 1) / rate_hz
    gains = np.minimum(time_s / (in_s or 1e-9), 1) * np.minimum(time_s[::-1] / (out_s or 1e-9), 1)
    return stored(samples * gains)


def code_of(samples, rate_hz=RATE_HZ):
    """The gate's, which needs no model."""
    verdict = inspect_sound(Recording(samples, rate_hz))
    return verdict.code if verdict.status == "unusable" else None


def flaws_of(samples, recipe=DEFAULT):
    sound = Sound(RATE_HZ, iter([stored(samples)]))
    return {w.flaw for analysis in analyse(sound, FeatureSet(recipe, ())) for w in analysis.windows}


@pytest.mark.parametrize("rate_hz", RATES)
@pytest.mark.parametrize("gap_ms", [1, 6, 19, 50])
@pytest.mark.parametrize("every_s", [None, 0.13], ids=["scattered", "regular"])
@pytest.mark.parametrize("held", [False, True], ids=["zeros", "held"])
def test_gaps_are_named(rate_hz, gap_ms, every_s, held):
    samples = with_gaps(stored(HEALTHY, new_hz=rate_hz), rate_hz, gap_ms, every_s=every_s, held=held)
    assert code_of(samples, rate_hz) == "gaps"


@pytest.mark.parametrize(("rate_hz", "new_hz"), [(48_000, 16_000), (16_000, 44_100), (44_100, 48_000)])
@pytest.mark.parametrize("gap_ms", [2, 10, 50])
def test_gaps_are_found_after_resampling(rate_hz, new_hz, gap_ms):
    samples = with_gaps(stored(HEALTHY, new_hz=rate_hz), rate_hz, gap_ms)
    assert code_of(stored(samples, rate_hz, new_hz), new_hz) == "gaps"


@pytest.mark.parametrize(("container", "codec"), [("ipod", "aac"), ("mp3", "libmp3lame"), ("ogg", "libopus")])
@pytest.mark.parametrize(("gap_ms", "code"), [(0, None), (15, "gaps"), (50, "gaps")])
def test_gaps_are_found_after_a_lossy_codec(encode, container, codec, gap_ms, code):
    assert code_of(encode(with_gaps(HEALTHY, RATE_HZ, gap_ms), container, codec)) == code


def test_zeros_in_a_sound_with_an_offset_are_gaps():
    assert code_of(with_gaps(stored(HEALTHY + 0.5), RATE_HZ, 3)) == "gaps"


@pytest.mark.parametrize("rate_hz", RATES)
@pytest.mark.parametrize("kind", SUPPRESSORS)
@pytest.mark.parametrize("learning_s", [0.5, 3])
def test_noise_suppression_is_named(rate_hz, kind, learning_s):
    samples = suppressed(stored(HEALTHY, new_hz=rate_hz), rate_hz, kind, learning_s)
    assert code_of(samples, rate_hz) == "suppressed"


@pytest.mark.parametrize("kind", ["subtraction", "wiener", "gate"])
def test_a_suppressor_that_learnt_before_the_recording_is_named(kind):
    assert code_of(suppressed(HEALTHY, RATE_HZ, kind)[3 * RATE_HZ :]) == "suppressed"


@pytest.mark.parametrize("rate_hz", RATES)
@pytest.mark.parametrize(("in_s", "out_s"), [(0.1, 0), (0, 0.1), (0.5, 0.5), (1.5, 0), (0, 1.5)])
def test_fades_are_cut_off_and_the_rest_is_kept(rate_hz, in_s, out_s):
    samples = faded(stored(HEALTHY[:75_000], new_hz=rate_hz), rate_hz, in_s, out_s)
    blocks = np.array_split(samples, 7)
    windows = [w for batch in WindowCutter(rate_hz, window_s=2).cut_all(blocks) for w in batch]
    kept, duration_s = np.concatenate([w.samples for w in windows]), len(samples) / rate_hz
    assert min(kept[: rate_hz // 20].std(), kept[-rate_hz // 20 :].std()) > 0.7 * HEALTHY.std()
    assert len(kept) / rate_hz > duration_s - 1.2 * (in_s + out_s) - 0.2
    assert windows[-1].end_s == duration_s


def test_a_take_that_is_mostly_fade_is_named():
    assert code_of(faded(HEALTHY[: 2 * RATE_HZ], RATE_HZ, 1, 1)) == "fading"


UNUSED_INPUTS = {
    "pop": lambda t, noise: 0.7 * np.exp(-t / 0.1) + 2e-4 * noise,
    "two-pops": lambda t, noise: 0.9 * np.exp(-(t % 6) / 0.05) + 2e-4 * noise,
    "hum": lambda t, noise: 0.2 * np.sin(2 * np.pi * 50.03 * t) + 2e-4 * noise,
    "buzz": lambda t, noise: (
        sum(0.1 / n * np.sin(2 * np.pi * 59.98 * n * t) for n in (1, 3, 7)) + 2e-4 * noise
    ),
    "hiss": lambda t, noise: 0.02 * noise,
}


@pytest.mark.parametrize("rate_hz", RATES)
@pytest.mark.parametrize("kind", UNUSED_INPUTS)
@pytest.mark.parametrize("live", [1, 2])
def test_an_unused_input_is_passed_over(hear, rate_hz, kind, live):
    sound = stored(HEALTHY, new_hz=rate_hz)
    noise = np.random.default_rng(2).standard_normal(len(sound))
    dead = stored(UNUSED_INPUTS[kind](np.arange(len(sound)) / rate_hz, noise))
    heard = hear(np.c_[sound, dead] if live == 1 else np.c_[dead, sound], rate_hz=rate_hz)
    assert_array_equal(heard.samples, sound)
    assert live == 1 or "channel 1 holds only hum, hiss or a pop" in heard.notes


@pytest.mark.parametrize("sound", [0.2 * np.sin(2 * np.pi * 100 * TIME_S), 0.05 * NOISE], ids=["hum", "leak"])
def test_a_machine_that_only_hums_or_hisses_is_not_left_for_an_unused_input(hear, sound):
    assert_array_equal(hear(stored(np.c_[2e-4 * NOISE[::-1], sound]), rate_hz=RATE_HZ).samples, stored(sound))


def run_down():
    speed = 0.2 + 0.8 * np.exp(-np.maximum(TIME_S - 1, 0) / 3)
    return np.interp(np.cumsum(speed), np.arange(len(HEALTHY)), HEALTHY) * speed**2 + ROOM / 3


MACHINES = {
    "bearing": BEARING,
    "knocks": NOISE * (0.0005 + 0.2 * np.exp(-(TIME_S % 0.05) / 0.004)),
    "valve": ROOM + NOISE * 0.2 * np.exp(-(TIME_S % 0.9) / 0.01),
    "slider": ROOM + HEALTHY * (TIME_S % 1.3 < 0.8),
    "very-quiet": HEALTHY / HEALTHY.std() * 2 / 2**15,
    "clipped-knocks": soxr.resample(
        np.clip(9 * np.exp(-(TIME_S % 0.5) / 0.002) + HEALTHY, -0.5, 0.5), 1, 1.01
    ),
    "run-down": run_down(),
    "run-up": run_down()[::-1],
    "stops-early": ROOM + HEALTHY * (TIME_S < 1.5),
    "stops-late": ROOM + HEALTHY * (TIME_S < 9.3),
    "starts": ROOM + HEALTHY * (TIME_S > 0.7),
}


@pytest.mark.parametrize("name", MACHINES)
def test_a_machines_own_sound_is_no_flaw(name):
    assert flaws_of(MACHINES[name]) <= {None, "short"}


@pytest.mark.parametrize("direction", [1, -1], ids=["start-up", "run-down"])
def test_an_event_keeps_its_rise_and_fall(direction):
    def start_up(seed):
        return faded(simulate("healthy", seed=seed, duration_s=3), RATE_HZ, 1.5, 0)[::direction]

    model = enginear.train({"healthy": [start_up(seed) for seed in range(3)]}, rate=RATE_HZ, events=True)
    assert model.summary.conditions[0].sound_s == pytest.approx(9, abs=0.3)


SPOILT = {"gaps": with_gaps(HEALTHY, RATE_HZ, 3, every_s=0.0114), "suppressed": suppressed(HEALTHY, RATE_HZ)}
WORDS = {"gaps": "has gaps", "suppressed": "noise suppression"}


@pytest.mark.parametrize("code", SPOILT)
def test_diagnose_asks_for_a_retake(model, code):
    verdict = model.diagnose(SPOILT[code], rate=RATE_HZ)
    assert (verdict.state, verdict.code) == ("retake", code)


def test_a_short_take_with_a_fade_passes(model):
    assert model.diagnose(faded(HEALTHY[: 4 * RATE_HZ], RATE_HZ, 0.5, 0), rate=RATE_HZ).state == "ok"


@pytest.mark.parametrize(("sound", "state"), [(HEALTHY, "ok"), (BEARING, "alarm")], ids=["healthy", "fault"])
def test_one_gap_costs_only_its_window(model, sound, state):
    verdict = model.diagnose(sound * (abs(TIME_S - 5) > 0.003), rate=RATE_HZ)
    assert verdict.state == state
    assert "Left out 2.0 s in which the recorder dropped pieces of the sound." in verdict.notes


@pytest.mark.parametrize("code", SPOILT)
def test_train_refuses_spoilt_sound(code):
    with pytest.raises(BadDataset, match=WORDS[code]):
        enginear.train({"healthy": [HEALTHY, SPOILT[code]]}, rate=RATE_HZ, jobs=1)


def test_train_leaves_out_a_window_with_a_gap():
    model = enginear.train({"healthy": [HEALTHY * (abs(TIME_S - 5) > 0.003)]}, rate=RATE_HZ, jobs=1)
    assert model.summary.conditions[0].sound_s == 8


@pytest.mark.parametrize("code", SPOILT)
def test_live_sound_raises_no_alarm_and_names_the_flaw(model, code):
    sound = Sound(RATE_HZ, iter(np.array_split(stored(SPOILT[code]), 37)))
    updates = list(enginear.watch(model, sound, expect="healthy"))
    assert [update.verdict.code for update in updates[1:]] == [code] * 4
    assert not any(update.alarm for update in updates)


def test_live_sound_is_judged_again_once_the_gaps_end():
    analyser = Analyser(FeatureSet(DEFAULT, ()), RATE_HZ)
    windows = analyser.feed(stored(np.r_[SPOILT["gaps"][: 4 * RATE_HZ], BEARING[: 4 * RATE_HZ]])).windows
    assert [window.flaw for window in windows] == ["gaps", "gaps", None, None]


@pytest.mark.parametrize("rate_hz", RATES)
@pytest.mark.parametrize("code", SPOILT)
def test_explain_refuses_spoilt_sound(code, rate_hz):
    with pytest.raises(UnusableSound, match=WORDS[code]):
        enginear.explain(stored(SPOILT[code], new_hz=rate_hz), rate=rate_hz)


@pytest.mark.parametrize(("sound", "is_fault"), [(HEALTHY, False), (BEARING, True)], ids=["healthy", "fault"])
def test_explain_examines_the_part_without_gaps(sound, is_fault):
    samples = np.where(TIME_S < 1.9, with_gaps(sound, RATE_HZ, 3, every_s=0.0114), sound)
    nameplate = enginear.Nameplate(rpm=1750, bearing=enginear.Bearing.parse("6205"))
    found = enginear.explain(samples, rate=RATE_HZ, nameplate=nameplate).as_dict()
    assert (found["severity"] == "fault") == is_fault
    assert any(note.startswith("Left out 2.0 s") for note in found["notes"])


def test_no_real_machine_is_taken_for_a_flaw_of_the_recorder(real_data):
    paths = [path for path in sorted(real_data.rglob("*.flac")) if "noise" not in path.parts]
    verdicts = {path: inspect_sound(Recording(path)) for path in paths}
    assert paths
    assert not [path for path, v in verdicts.items() if v.code in ("gaps", "suppressed", "fading")]
    assert not [path for path, v in verdicts.items() if any(note.startswith("Left out") for note in v.notes)]
