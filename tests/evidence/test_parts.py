"""Recordings that are longer than one part. All the sound here is simulated."""

import tracemalloc

import numpy as np
import pytest
import soundfile

from enginear import Nameplate, Recording
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.evidence.explanation import explain, measure
from enginear.evidence.limits import Limits
from enginear.evidence.parts import Parts
from enginear.wear.signs import measure_wear


def half_minutes(*conditions):
    sounds = {each: simulate(each, seed=1, duration_s=30) for each in set(conditions) - {"silence"}}
    return np.concatenate([sounds.get(each, np.zeros(30 * RATE_HZ, np.float32)) for each in conditions])


def test_every_fault_is_found_and_timed(examine):
    explained, _ = examine(half_minutes("healthy", "bearing", "bearing", "broken-bars", "bearing"))
    told = explained.as_dict()
    heard = {each["code"]: each["heard_s"] for each in told["findings"] if each["severity"] != "note"}
    assert heard == {"outer-race": [[30, 90], [120, 150]], "rotor-bars": [[90, 120]]}
    assert (told["duration_s"], told["shown_s"]) == (150, [30, 60])
    assert "from 0:30 to 1:30, from 2:00 to 2:30" in told["findings"][0]["detail"]


def test_a_late_fault_counts_for_limits_and_wear(motor):
    recording = Recording(half_minutes("healthy", "bearing"), RATE_HZ)
    late = explain(half_minutes("bearing"), rate=RATE_HZ)
    assert explain(recording).indicators["kurtosis"] == late.indicators["kurtosis"]
    assert measure(recording, motor).excerpt.span_s == (30, 60)
    assert measure_wear(recording, motor).has_damaged_bearing


@pytest.mark.parametrize(
    ("duration_s", "ends_s"), [(30, [30]), (31, [15.5, 31]), (45, [30, 45]), (62, [30, 46, 62])]
)
def test_the_parts_cover_all_and_none_is_brief(made, duration_s, ends_s):
    spans = [part.span_s for part in Parts(Recording(made(duration_s=duration_s), RATE_HZ))]
    assert spans == list(zip([0, *ends_s[:-1]], ends_s, strict=True))


def test_a_silent_part_is_noted_and_a_spoilt_one_allows_no_pass(examine):
    silent, _ = examine(half_minutes("silence", "healthy"))
    assert (silent.doubt, "silent-parts" in [note.code for note in silent.notes]) == (None, True)
    sound = half_minutes("healthy", "healthy")
    sound[30 * RATE_HZ :].reshape(-1, RATE_HZ // 2)[:, 1000:1100] = 0
    spoilt, _ = examine(sound)
    assert spoilt.headline.code == "parts-unheard"
    assert [failure.code for failure in Limits("fault").failures(spoilt)] == ["cannot-pass"]


def test_memory_does_not_grow_with_the_length(tmp_path):
    def peak_bytes(n_parts):
        soundfile.write(path := tmp_path / "long.wav", half_minutes(*["healthy"] * n_parts), RATE_HZ)
        tracemalloc.start()
        explain(path, nameplate=Nameplate(rpm=1750))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(16) < 1.2 * peak_bytes(4)
