import numpy as np
import pytest

from enginear.audio.recording import Recording
from enginear.datasets.simulated import RATE_HZ
from enginear.monitoring.timeline import timeline
from enginear.report.spectrogram import mean_power
from enginear.report.timeline import timeline_page


@pytest.mark.parametrize(
    ("parts", "headline"),
    [
        ([("healthy", 8), ("bearing", 8)], "Abnormal sound for 0:08 of 0:16"),
        ([("healthy", 8), ("room", 8)], "Normal whenever"),
        ([("healthy", 8), ("clipped", 8)], "Not all of this recording could be judged"),
    ],
)
def test_the_report_s_headline(model, splice, parts, headline):
    assert headline in timeline_page(timeline(model, splice(*parts), rate=RATE_HZ), model)


def test_the_overview_puts_tones_at_their_time_and_pitch():
    time_s = np.arange(100 * RATE_HZ) / RATE_HZ
    tones = np.sin(2 * np.pi * np.where(time_s < 25, 1000, 3000) * time_s)
    power, top_hz = mean_power(Recording(tones, RATE_HZ), duration_s=100)
    peaks_hz = power.argmax(axis=1) * top_hz / (power.shape[1] - 1)
    assert peaks_hz[:199] == pytest.approx(1000, abs=25)
    assert peaks_hz[201:] == pytest.approx(3000, abs=25)
