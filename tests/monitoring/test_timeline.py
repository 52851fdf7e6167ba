import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from enginear.datasets.simulated import RATE_HZ
from enginear.monitoring.timeline import timeline
from enginear.monitoring.wording import clock
from enginear.report.spectrogram import mean_power
from enginear.report.timeline import timeline_page

NAMES = {"rattle": "unknown", "room": "stopped", "silence": "silent", "clipped": "unusable"}


@pytest.fixture
def stretches_of(model):
    return lambda samples: timeline(model, samples, rate=RATE_HZ).stretches


@settings(max_examples=15)
@given(
    order=st.permutations(["healthy", "bearing", "rattle", "room", "silence", "clipped"]),
    lengths=st.lists(st.integers(80, 120), min_size=6, max_size=6),
)
def test_changes_are_placed_within_a_window_wherever_they_fall(model, splice, order, lengths):
    if abs(order.index("room") - order.index("silence")) == 1:  # side by side, they are one stretch
        order.remove("silence")
    parts = [(name, tenths / 10) for name, tenths in zip(order, lengths, strict=False)]
    stretches = timeline(model, splice(*parts), rate=RATE_HZ).stretches

    assert [stretch.name for stretch in stretches] == [NAMES.get(name, name) for name in order]
    assert [s.end_s for s in stretches] == pytest.approx(np.cumsum([s for _, s in parts]), abs=2)
    assert [s.start_s for s in stretches] == [0, *(s.end_s for s in stretches[:-1])]


def test_a_door_is_passed_over_and_listed(splice, stretches_of):
    (stretch,) = stretches_of(splice(("healthy", 8), ("door", 1), ("healthy", 9)))
    assert (stretch.name, stretch.passed_over) == ("healthy", ((8, 10),))


def test_a_sound_that_keeps_coming_back_is_not_smoothed_into_a_match(splice, stretches_of):
    (stretch,) = stretches_of(splice(*[("healthy", 4), ("rattle", 2)] * 4, ("healthy", 4)))
    assert stretch.verdict.status == "unsure"
    assert "at 4, 10, 16, 22 s" in stretch.verdict.reason


@pytest.mark.parametrize("gain", [0.01, 3])
@pytest.mark.parametrize("running", ["healthy", "rattle"])
def test_it_looks_ahead_for_the_running_level(splice, stretches_of, running, gain):
    first, second = stretches_of(gain * splice(("room", 9), (running, 9)))
    assert (first.verdict.status, first.stopped, second.name) == (
        "unusable",
        True,
        NAMES.get(running, running),
    )
    assert first.verdict.code == "stopped"


def test_a_fault_on_a_quiet_recorder_is_unknown(splice, stretches_of):
    (stretch,) = stretches_of(0.01 * splice(("rattle", 10)))
    assert stretch.verdict.status == "unknown"
    assert stretch.verdict.code == "unfamiliar-and-quiet"


def test_coasting_down_and_running_up_are_part_of_the_stop(splice, stretches_of):
    samples = splice(("healthy", 8), ("coasting", 12), ("room", 6), ("starting", 10), ("healthy", 8))
    assert [stretch.name for stretch in stretches_of(samples)] == ["healthy", "stopped", "healthy"]


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        ([("healthy", 0.3)], "unusable"),
        ([("silence", 5)], "silent"),
        ([("rattle", 2)], "unknown"),
        ([("clipped", 2)], "unusable"),
        ([("silence", 0.1), ("healthy", 4.2)], "healthy"),
        ([("healthy", 4), ("silence", 0.2), ("healthy", 4.2)], "healthy"),
    ],
)
def test_short_files_and_ragged_edges_are_one_stretch(model, splice, parts, name):
    mapped = timeline(model, splice(*parts), rate=RATE_HZ)
    assert [(s.name, s.end_s) for s in mapped.stretches] == [(name, round(sum(s for _, s in parts), 2))]
    assert name in timeline_page(mapped, model)


@pytest.mark.slow
def test_a_long_file_is_never_held_whole(model, splice, tmp_path):
    def peak_bytes(minutes):
        path = tmp_path / "long.wav"
        soundfile.write(path, splice(("healthy", 60 * minutes)), RATE_HZ)
        tracemalloc.start()
        try:
            mean_power(timeline(model, path).recording, duration_s=60 * minutes)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(5) - peak_bytes(1) < 60 * RATE_HZ * 4  # four minutes more cost less than one's samples


def test_the_clock():
    assert [clock(59.96, decimals=1), clock(65.5, decimals=1), clock(7265)] == ["1:00.0", "1:05.5", "2:01:05"]
