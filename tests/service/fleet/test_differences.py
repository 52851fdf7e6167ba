"""The picture of a difference shows that difference. The sound is synthetic, so the answers are known."""

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from enginear.audio.recording import as_recording
from enginear.diagnosis.verdict import Difference
from enginear.evidence.parts import read_excerpt
from enginear.service.fleet.verdicts.differences import nearest, picture_of
from tests.service.sentences import says, words

RATE_HZ = 48_000
TIME_S = np.arange(4 * RATE_HZ) / RATE_HZ


def noise(seed, band_hz=None):
    white = np.random.default_rng(seed).normal(size=len(TIME_S))
    return sosfilt(butter(4, band_hz, "bandpass", fs=RATE_HZ, output="sos"), white) if band_hz else white


def tone(hz):
    return np.sin(2 * np.pi * hz * TIME_S)


def excerpt(samples, gain=0.01, rate_hz=RATE_HZ):
    return read_excerpt(as_recording((gain * samples).astype(np.float32), rate=rate_hz))


def rise(picture):
    return np.subtract(picture.recording, picture.baseline)


HEALTHY = excerpt(noise(0))
KNOCKING = noise(1) + 12 * noise(2, (2000, 4000)) * (TIME_S % 0.2 < 0.005)


@pytest.mark.parametrize("hz", [50, 417, 12_000, 21_000])
def test_a_tone_stands_out_in_its_band_whatever_the_gain(hz):
    loud, band_hz = excerpt(noise(1) + tone(hz), gain=0.1), (0.99 * hz, 1.01 * hz)
    new = picture_of(Difference("new-tone", *band_hz), loud, HEALTHY)
    assert (new.kind, new.band_hz, new.caption) == ("spectrum", band_hz, words("shows-new-tone", hz=hz))
    assert new.hz[rise(new).argmax()] == pytest.approx(hz, rel=0.01, abs=3)
    assert rise(new).max() > 20 > 1 > abs(np.median(rise(new)))
    assert rise(picture_of(Difference("lost-tone", *band_hz), HEALTHY, loud)).min() < -20


def test_a_band_is_captioned_with_the_way_that_it_went():
    hissing, band = excerpt(noise(1) + 4 * noise(2, (2000, 4000))), Difference("spectrum", 2000, 4000)
    more = picture_of(band, hissing, HEALTHY)
    assert np.interp([700, 3000, 12_000], more.hz, rise(more)) == pytest.approx([0, 12, 0], abs=1.5)
    assert more.caption == words("shows-louder-band", band=words("shown-band", low_hz=2000, high_hz=4000))
    assert says(picture_of(band, HEALTHY, hissing).caption, "shows-quieter-band")


def test_knocks_rise_above_the_baseline_on_one_scale():
    knocks = picture_of(Difference("knocking", 2000, 4000), excerpt(KNOCKING, gain=0.001), HEALTHY)
    assert (knocks.kind, knocks.hz, len(knocks.seconds)) == ("level", None, len(knocks.recording))
    assert [np.median(knocks.recording), np.median(knocks.baseline)] == pytest.approx([1, 1], abs=0.1)
    assert max(knocks.recording) > 4 * max(knocks.baseline)
    smoother = picture_of(Difference("smoother", 2000, 4000), HEALTHY, excerpt(KNOCKING))
    assert max(smoother.baseline) > 4 * max(smoother.recording)
    elsewhere = picture_of(Difference("knocking", 8000, 10_000), excerpt(KNOCKING), HEALTHY)
    assert max(elsewhere.recording) < 1.5 * max(elsewhere.baseline)


def test_a_rhythm_is_marked_at_its_rate():
    beating = excerpt(noise(1) * (1 + 0.4 * tone(37)))
    picture = picture_of(Difference("rhythm", 2000, 4000), beating, HEALTHY)
    assert (picture.kind, [marker.hz for marker in picture.markers]) == (
        "envelope",
        [pytest.approx(37, abs=1)],
    )
    assert max(picture.recording) == pytest.approx(40, abs=5)


@pytest.mark.parametrize("kind", ["new-tone", "lost-tone", "spectrum", "knocking", "smoother", "rhythm"])
@pytest.mark.parametrize("band_hz", [(0, 0), (0, 30), (417, 417), (0, 24_000), (12_000, 30_000)])
def test_any_band_gives_finite_curves_with_or_without_a_baseline(kind, band_hz):
    today, narrow = excerpt(noise(1)[: round(1.1 * RATE_HZ)]), excerpt(noise(2)[:32_000], rate_hz=16_000)
    for healthy in (narrow, None):
        picture = picture_of(Difference(kind, *band_hz), today, healthy)
        assert (picture.baseline is not None) == (healthy is narrow and band_hz[0] < 8000)
        xs = picture.hz or picture.seconds
        assert np.isfinite([xs, picture.recording, picture.baseline or xs]).all()
        assert xs[0] < xs[-1]
    assert picture_of(Difference(kind, 12_000, 13_000), narrow, today) is None


def test_the_baseline_is_the_healthy_recording_that_sounds_most_alike():
    slow, fast = noise(1) + 9 * noise(2, (200, 600)), noise(3) + 9 * noise(4, (600, 1800))
    assert nearest(excerpt(fast + KNOCKING), [excerpt(slow), excerpt(fast, gain=0.001), HEALTHY]) == 1
