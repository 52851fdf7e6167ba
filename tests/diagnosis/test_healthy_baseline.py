"""What must never pass as healthy, and what must not alarm.

The baseline is three parts of one real recording, and its later seconds are the fresh sound.
"""

import io

import av
import numpy as np
import pytest
import soundfile
import soxr

import enginear
from enginear.errors import NotAMachine
from enginear.monitoring.monitor import Monitor
from tests.codes import raises

pytestmark = pytest.mark.slow
RATE_HZ = 44_100


@pytest.fixture(scope="module")
def read(real_data):
    def read(name, start_s=0, end_s=10):
        path = real_data / (name if "." in name else f"fstf/{name}rpm.flac")
        samples, rate_hz = enginear.Recording(path, start_s=start_s).read(first_s=end_s - start_s)
        return soxr.resample(samples, rate_hz, RATE_HZ)

    return read


@pytest.fixture(scope="module")
def taught(read):
    return [read("healthy/air-1200", start_s, start_s + 2) for start_s in (0, 2, 4)]


@pytest.fixture(scope="module")
def fresh(read):
    return read("healthy/air-1200", 6, 10)


@pytest.fixture(scope="module")
def baseline(taught):
    return enginear.train({"healthy": taught}, rate=RATE_HZ)


@pytest.fixture(scope="module")
def with_fault(taught, read):
    fault = [read("inner-race/air-1200", start_s, start_s + 2) for start_s in (0, 2, 4)]
    return enginear.train({"healthy": taught, "inner-race": fault}, rate=RATE_HZ)


@pytest.fixture(scope="module")
def many_of_one_sitting(read):
    return enginear.train({"healthy": [read("healthy/air-1200", s, s + 1) for s in range(6)]}, rate=RATE_HZ)


def judge(model, samples):
    return model.diagnose(samples, rate=RATE_HZ)


def with_whine(samples, hz):
    return samples + np.sqrt(2) * samples.std() * np.sin(2 * np.pi * hz * np.arange(len(samples)) / RATE_HZ)


def with_bursts(healthy, fault, starts_s):
    samples = np.resize(healthy, 60 * RATE_HZ)
    for start_s in starts_s:
        samples[round(start_s * RATE_HZ) :][: 4 * RATE_HZ] = fault[: 4 * RATE_HZ]
    return samples


def alarms(model, samples):
    updates = Monitor(model, RATE_HZ).feed(samples.astype(np.float32))
    return [(update.event, update.alarm and update.alarm.label) for update in updates if update.event]


def test_louder_is_no_match_and_quieter_is(baseline, with_fault, fresh):
    for model in baseline, with_fault:
        assert [judge(model, gain * fresh).code for gain in (0.01, 1, 10)] == [None, None, "louder"]


@pytest.mark.parametrize("hz", [1300, 4400, 9000, 19_000])
def test_a_whine_is_heard_anywhere_in_the_band(baseline, fresh, hz):
    whining = with_whine(fresh, hz)
    assert judge(baseline, whining).status == "unknown"
    assert alarms(baseline, np.tile(whining, 3)) == [("raised", None)]
    assert enginear.timeline(baseline, whining, rate=RATE_HZ).stretches[0].name == "unknown"


def test_a_wide_baseline_does_not_excuse_a_new_tone(read, fresh):
    model = enginear.train(
        {"healthy": [read(f"healthy/air-{rpm}", 0, 6) for rpm in (600, 1200, 1800)]}, rate=RATE_HZ
    )
    assert judge(model, fresh).status == "match"
    verdict = judge(model, with_whine(fresh, 3000))
    assert verdict.status != "match"
    assert verdict.reason.values["aspect"].values["hz"] == pytest.approx(3000, abs=5)


@pytest.mark.parametrize("rpm", [600, 1800])
def test_an_untaught_speed_asks_to_be_taught(baseline, read, rpm):
    samples = read(f"healthy/air-{rpm}")
    verdict = judge(baseline, samples)
    assert (verdict.status, verdict.code) == ("unsure", "untaught-speed")
    assert alarms(baseline, samples) == []


@pytest.mark.parametrize("starts_s", [(10, 30, 50), (9, 27.5, 45.2)])
def test_bursts_of_a_fault_are_an_alarm_and_their_times_are_told(baseline, with_fault, read, fresh, starts_s):
    samples = with_bursts(fresh, read("inner-race/air-1200", 10, 14), starts_s)
    for model, code in (with_fault, "fault-at-times"), (baseline, "partly-different"):
        verdict = judge(model, samples)
        why = verdict.reason or verdict.notes[0]
        assert (verdict.state, why.code) == ("alarm", code)
        told_s = {s for said in (why, *verdict.notes) for s in said.values["times"].values["times_s"]}
        assert sorted(told_s) == pytest.approx(starts_s, abs=2.5)
        assert not enginear.timeline(model, samples, rate=RATE_HZ).keeps_to(("healthy",))
        assert alarms(model, samples)[0][0] == "raised"


@pytest.mark.parametrize("room_gain", [0, 0.02])
def test_a_machine_that_stops_early_does_not_pass(baseline, read, fresh, room_gain):
    room = np.resize(read("noise/steady/city.ogg"), 58 * RATE_HZ)
    samples = np.r_[fresh[: 2 * RATE_HZ], room * room_gain * fresh.std() / room.std()]
    verdict = judge(baseline, samples)
    assert (verdict.state, verdict.code) == ("check", "mostly-stopped")
    assert not enginear.timeline(baseline, samples, rate=RATE_HZ).keeps_to(("healthy",))


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg"])
def test_a_file_that_is_mostly_missing_does_not_pass(baseline, fresh, tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    with soundfile.SoundFile(path, "w", RATE_HZ, 1) as file:
        for _ in range(10):
            file.write(fresh)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 11 // 100])
    try:
        verdict = baseline.diagnose(path)
    except enginear.errors.UnreadableSound as error:
        assert error.code == "damaged-file"  # noqa: PT017
    else:
        assert verdict.status != "match"
        assert not enginear.timeline(baseline, path).keeps_to(("healthy",))


@pytest.mark.parametrize("voice", ["198-209-0000", "3436-172162-0000", "5703-47212-0000"])
def test_speech_alone_is_refused_by_name(taught, read, voice):
    with raises(NotAMachine, "drowned-out") as raised:
        enginear.train({"healthy": [*taught[:2], read(f"noise/voices/{voice}.hq.ogg")]}, rate=RATE_HZ)
    assert raised.value.groups == ("'healthy' array 3",)


@pytest.mark.parametrize(("codec", "suffix"), [("aac", "m4a"), ("libmp3lame", "mp3"), ("libopus", "opus")])
@pytest.mark.parametrize("bit_rate", [48_000, 128_000])
def test_a_codec_is_no_alarm(baseline, many_of_one_sitting, fresh, tmp_path, codec, suffix, bit_rate):
    wav = io.BytesIO()
    soundfile.write(wav, soxr.resample(fresh, RATE_HZ, 48_000), 48_000, "FLOAT", format="WAV")
    wav.seek(0)
    with av.open(wav) as source, av.open(tmp_path / f"memo.{suffix}", "w") as memo:
        stream = memo.add_stream(codec, rate=48_000, layout="mono", bit_rate=bit_rate)
        for frame in [*source.decode(audio=0), None]:
            memo.mux(stream.encode(frame))
    for model in baseline, many_of_one_sitting:
        assert model.diagnose(tmp_path / f"memo.{suffix}").state in ("ok", "check")


@pytest.mark.parametrize("subtype", ["FLOAT", "PCM_16"])
def test_a_headset_s_narrow_sound_is_unusable(baseline, fresh, tmp_path, subtype):
    narrow = soxr.resample(soxr.resample(fresh, RATE_HZ, 8000), 8000, 48_000)
    soundfile.write(tmp_path / "headset.wav", narrow, 48_000, subtype)
    verdict = baseline.diagnose(tmp_path / "headset.wav")
    assert (verdict.status, verdict.code) == ("unusable", "narrow-band")
    assert verdict.reason.values["top_hz"] == pytest.approx(4000, abs=500)


def test_an_alarm_does_not_say_healthy(baseline, read):
    said = judge(baseline, read("inner-race/air-1200")).as_dict()
    assert [said[key] for key in ("status", "state", "label", "confidence")] == [
        "unknown",
        "alarm",
        None,
        None,
    ]


def test_teaching_a_fault_does_not_look_like_a_recovery(with_fault, read, fresh):
    faulty, healthy = judge(with_fault, read("inner-race/air-1200", 10, 20)), judge(with_fault, fresh)
    assert (faulty.status, faulty.state, healthy.state) == ("match", "alarm", "ok")
    assert faulty.novelty < 1 < faulty.change
    assert healthy.change == healthy.novelty < 1


@pytest.mark.parametrize("rpm", [600, 1200, 1800])
def test_a_loud_untaught_fault_is_an_alarm_and_not_background(with_fault, read, rpm):
    assert judge(with_fault, read(f"combined/air-{rpm}")).state == "alarm"


def test_a_clank_raises_no_alarm(baseline, fresh):
    samples = np.tile(fresh, 6)
    for gain in 1, 3, 10:
        clank = np.random.default_rng(0).normal(0, gain * fresh.std(), 8000) * np.linspace(1, 0, 8000)
        clanked = samples.copy()
        clanked[10 * RATE_HZ - 3000 :][:8000] += clank
        assert alarms(baseline, clanked) == []
        assert judge(baseline, clanked).status != "unknown"


def test_subtle_faults_of_a_factory_fan_do_not_pass_in_a_file_or_live(real_data):
    healthy, faulty = (sorted((real_data / "mimii" / label).iterdir()) for label in ("healthy", "anomaly"))
    model = enginear.train({"healthy": healthy[:6]})
    assert [model.diagnose(path).status for path in healthy[6:]].count("match") >= 3
    assert [model.diagnose(path).status for path in faulty].count("match") <= 1
    for path in faulty:
        with enginear.Recording(path).open() as sound:
            *_, last = enginear.watch(model, sound)
        assert last.verdict.status != "match" or model.diagnose(path).status == "match"
