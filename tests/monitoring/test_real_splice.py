"""Splices of real bearing-rig takes. The model is trained on earlier seconds of the same takes."""

import numpy as np
import pytest
import soxr

import enginear
from enginear.monitoring.timeline import timeline

pytestmark = pytest.mark.slow
RATE_HZ = 44_100
TRAINED_S = {"ball": 8, "inner-race": 8, "healthy": 4}
TAKES = [f"{sensor}-{rpm}rpm" for sensor in ("air", "stethoscope") for rpm in (600, 1200, 1800)]


def read(path, start_s=0, seconds=30):
    samples, rate_hz = enginear.Recording(path, start_s=start_s).read(first_s=seconds)
    return soxr.resample(samples, rate_hz, RATE_HZ)


@pytest.fixture(scope="module", params=TAKES)
def rig(request, real_data):
    paths = {label: real_data / "fstf" / label / f"{request.param}.flac" for label in TRAINED_S}
    model = enginear.train(
        {label: [read(paths[label], 0, s)] for label, s in TRAINED_S.items()}, rate=RATE_HZ
    )
    return model, {label: read(paths[label], s) for label, s in TRAINED_S.items()}


@pytest.fixture(params=[(10, 6, 10, 4.0), (10.7, 5.6, 11.1, 3.5), (11.4, 7.3, 9.5, 5.2)], ids=str)
def layout(request):
    """Seconds of ball fault, gap and inner race, and where in the inner race somebody speaks."""
    return request.param


@pytest.mark.parametrize("gap_name", ["silent", "stopped"])
def test_four_stretches_and_listen_agrees(rig, layout, gap_name, real_data, listen_to):
    (model, unheard), (*lengths_s, speech_s) = rig, layout
    n_ball, n_gap, n_inner = (round(seconds * RATE_HZ) for seconds in lengths_s)
    ball, inner = unheard["ball"][:n_ball], unheard["inner-race"][:n_inner].copy()
    speech = read(real_data / "noise/voices/198-209-0000.hq.ogg", 1, 1)
    inner[round(speech_s * RATE_HZ) :][: len(speech)] += speech * inner.std() / speech.std()
    room = read(real_data / "noise/steady/city.ogg")[:n_gap]
    room *= (gap_name == "stopped") * 10 ** (-35 / 20) * ball.std() / room.std()
    parts = [ball, room, inner, unheard["healthy"]]
    samples = np.concatenate(parts)

    stretches = timeline(model, samples, rate=RATE_HZ).stretches
    assert [s.verdict.label or s.name for s in stretches] == ["ball", gap_name, "inner-race", "healthy"]
    assert [s.end_s for s in stretches] == pytest.approx(np.cumsum([len(p) / RATE_HZ for p in parts]), abs=2)
    # One short take a condition is little to vouch with, so the model may be unsure of the right label.
    assert {s.verdict.status for s in stretches if s.verdict.label} <= {"match", "unsure"}

    readings = listen_to(samples, model=model, rate_hz=RATE_HZ, expect=model.labels)
    assert not any(reading.alarm for reading in readings)
    for stretch in stretches:
        inside = [r for r in readings if stretch.start_s <= r.start_s and r.end_s <= stretch.end_s]
        assert {r.verdict.label for r in inside if r.verdict.duration_s > 1} == {stretch.verdict.label}

    alarms = [r.alarm for r in listen_to(samples, model=model, rate_hz=RATE_HZ) if r.event == "raised"]
    assert [alarm.since_s for alarm in alarms] == [0]


@pytest.mark.parametrize("speech_s", [1.5, 2.4])
@pytest.mark.parametrize("gain", [1, 4])
def test_a_second_of_speech_over_a_healthy_machine_raises_no_alarm(rig, real_data, listen_to, speech_s, gain):
    model, unheard = rig
    for voice in sorted((real_data / "noise/voices").iterdir()):
        samples, speech = unheard["healthy"].copy(), read(voice, 2, 1)
        samples[round(speech_s * RATE_HZ) :][: len(speech)] += gain * speech * samples.std() / speech.std()
        assert not any(reading.alarm for reading in listen_to(samples, model=model, rate_hz=RATE_HZ))
        (stretch,) = timeline(model, samples, rate=RATE_HZ).stretches
        assert stretch.verdict.label == "healthy"
        assert stretch.verdict.status in ("match", "unsure") or stretch.verdict.code == "drowned-out"
