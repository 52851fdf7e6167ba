"""What lasts, in every mode: on scripted windows, and on bursts of a real fault."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import enginear
from enginear.diagnosis.analyser import WindowResult
from enginear.diagnosis.gate import refusal
from enginear.diagnosis.rules import Rules
from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.monitoring.monitor import Monitor
from enginear.monitoring.timeline import divide
from enginear.sensor.condition import SensorCondition
from enginear.sensor.listener import Listener
from enginear.sensor.protocol import Assignment, ModelId
from enginear.sensor.spool import Spool
from enginear.service.fleet.verdicts.live import LiveSession

RANKS = {"ok": 0, "check": 1, "alarm": 2}
# A letter is a window of 2 s: its status, its best guess, and its dB below the running machine.
LETTERS = {
    "H": ("match", "healthy", 0),
    "B": ("match", "bearing", 0),
    "h": ("unsure", "healthy", 0),
    "X": ("unknown", "healthy", 0),
    "x": ("unknown", "healthy", 0),  # only together with the windows before it
    "t": ("unknown", "healthy", 0),  # somebody talks
    "n": ("unsure", "bearing", 0),  # too noisy to judge
    "u": ("unsure", "healthy", 0),  # unfamiliar, but excused
    "q": ("unsure", "healthy", 25),  # sounds healthy, on a fixed microphone
    "_": ("unknown", "bearing", 40),  # the room
    **{str(n): ("unknown", "bearing", 3 * n) for n in range(1, 7)},  # running down or up
}
FLAWS = {"c": "clipped", "s": "silent"}


def windows(script):
    for index, letter in enumerate(script):
        status, _, below_db = LETTERS.get(letter, (None, None, 0))
        alone = SimpleNamespace(novelty=2 * (letter == "u" or (status == "unknown" and letter != "x")))
        scores = SimpleNamespace(letter=letter, alone=alone, talking=letter == "t", masked=letter == "n")
        sound_s, flaw = 2 * (letter != "s"), FLAWS.get(letter)
        power = sound_s / 200 * 10 ** (-below_db / 10)
        yield WindowResult(2 * index, 2 * index + 2, sound_s, 16_000, power, flaw, None if flaw else scores)


class ScriptedRules(Rules):
    def _together(self, windows):
        """The verdict of the median window."""
        if refused := refusal(windows, self.table.recipe.sound):
            return refused
        letters = sorted((w.scores.letter for w in windows if w.scores), key="HqhunBtxX123456_".index)
        status, label, _ = LETTERS[letters[len(letters) // 2]]
        chances = {name: float(name == label) for name in self.table.labels}
        reason = None if status == "match" else Message("text", text="Scripted.")
        state = "ok" if label == "healthy" else "alarm"
        return Verdict(status, label, 1.0, chances, reason=reason, state=state)


@pytest.fixture(scope="module")
def scripted(model):
    copy = dataclasses.replace(model)
    vars(copy)["rules"] = ScriptedRules(**vars(model.rules))
    return copy


def updates(model, script, **options):
    monitor, heard = Monitor(model, 16_000, **options), list(windows(script))
    return [monitor.step(window, is_last=window is heard[-1]) for window in heard]


def states(model, script, **options):
    marks = {None: "-", "ok": ".", "check": "?", "alarm": "!"}
    return "".join(marks[update.state] for update in updates(model, script, **options))


def worst(states):
    return max((state for state in states if state in RANKS), key=RANKS.get)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("HHHXXHHH", "--......"),  # a door across two windows
        ("HHHXXXHHH", "--...!!!."),
        ("HHHXhXhX", "--.....!"),
        ("HHHBBBHHBHHH", "--...!!!!!!."),
        ("HHHBHH", "--..??"),  # a door is never taken for a trained fault
        ("BBBhhhtttnnn___sssccc", "--" + "!" * 19),
        ("hhhtttnnn", "-" * 9),
        ("HHH" + "t" * 59 + "H", "--" + "." * 61),
        ("HHH" + "t" * 60, "--" + "." * 60 + "?"),
        ("HHH" + "tttxxHHH" * 5, "--" + "." * 41),
        ("HHH" + "q" * 15 + "H" * 15, "--" + "." * 15 + "?" * 15 + "."),
        ("HHH" + "_" * 99 + "s" * 99, "--" + "." * 199),
        ("HHH" + "X123456___654321xHHH" * 6, "--" + "." * 121),
        ("HHH" + "___XxxHHH" * 6, "--" + "." * 55),
        ("HHH___XXXX", "--.......!"),
        ("HHH" + "hhhhh___" * 4, "--" + "." * 26 + "?" * 7),  # a stop does not explain the doubt before it
        ("HHH" + "u" * 14 + "HHH", "--" + "." * 18),  # a truck passes
        ("HHH" + "uuHHH" * 9, "--" + "." * 12 + "?" * 34),
        ("HHHXsXsX", "--.....!"),
        ("HHH" + "cHHHH" * 3, "--" + "." * 12 + "?" * 4),
    ],
)
def test_the_state_after_each_window(scripted, script, expected):
    assert states(scripted, script) == expected


@pytest.mark.parametrize(("burst", "n_for_check", "n_for_alarm"), [("X", 3, 5), ("XX", 2, 3), ("B", 1, 3)])
def test_bursts_add_up_and_clear_after_two_healthy_minutes(scripted, burst, n_for_check, n_for_alarm):
    said = states(scripted, burst.rjust(12, "H") * n_for_alarm + "H" * 60)
    assert (said.index("?"), said.index("!")) == (12 * n_for_check, 12 * n_for_alarm)
    assert said.endswith("!" * 59 + ".")


def test_doors_far_apart_do_not_add_up(scripted):
    for between in "H", "_":
        assert set(states(scripted, ("HHHXXH" + between * 60) * 6)) == {"-", "."}


@pytest.mark.parametrize("hold_s", [0.1, 2, 9, 25])
def test_any_hold_raises_and_clears(scripted, hold_s):
    n = int(np.ceil(hold_s / 2))
    assert states(scripted, "X" * n + "H" * n, hold_s=hold_s) == "-" * (n - 1) + "!" * n + "."


@pytest.mark.parametrize("script", ["hHHhH", "XHhHH", "HXXHH", "HHHXX", "HtHtH", "HHcHH", "HHH__"])
def test_a_short_file_that_matches_stays_ok(scripted, script):
    assert scripted.judge(list(windows(script))).state == "ok"


@pytest.mark.parametrize(
    ("script", "status", "code"),
    [
        ("HHX", "unsure", "partly-different"),
        ("HHBHH", "unsure", "fault-at-times"),
        ("HHHHB", "unsure", "fault-at-times"),
        ("XHHHHXHHHHX", "unsure", "partly-different"),
        ("HHHHcccHHHH", "unsure", "partly-different"),
        ("H" * 20 + "q" * 15, "unsure", "partly-different"),
        ("H" * 70 + "t" * 60, "unsure", "partly-unusable"),
        ("HH______", "unsure", "mostly-stopped"),
        ("HHHXXXHHH", "unknown", "partly-different"),
        ("HHHBBBHHH", "match", None),
    ],
)
def test_why_a_file_that_mostly_matches_is_not_ok(scripted, script, status, code):
    verdict = scripted.judge(list(windows(script)))
    assert (verdict.status, verdict.code) == (status, code)
    assert verdict.state != "ok"


@pytest.mark.parametrize(
    ("script", "names"),
    [
        ("HHXXHH", ["healthy"]),
        ("hhHhHHhHHHhhhHHHh", ["healthy"]),
        ("HHHXXXHHH", ["healthy", "unknown", "healthy"]),
        ("HHHXBBBXHHH", ["healthy", "bearing", "healthy"]),
        ("HHHXhXXHXXhXHHH", ["healthy", "unknown", "healthy"]),
        ("HHHBXBXBXBHHH", ["healthy", "bearing", "healthy"]),
        ("HHHBHHH", ["healthy", "unsure: bearing?", "healthy"]),
        ("HHH" + "q" * 15 + "HHH", ["healthy", "unsure: healthy?", "healthy"]),
        ("BBB" + "h" * 15 + "BBB", ["bearing", "unsure: healthy?", "bearing"]),
        ("HHH123456__X__654321HHH", ["healthy", "stopped", "healthy"]),
        ("H" * 99 + "XHHHH" * 3 + "H" * 99, ["healthy", "unsure: healthy?", "healthy"]),
    ],
)
def test_the_stretches(scripted, script, names):
    assert [stretch.name for stretch in divide(scripted, list(windows(script)))[1]] == names


PARTS = st.sampled_from(
    [
        *"HhuXBtnqcs_",
        "XX",
        "XXX",
        "BBB",
        "hHHhH",
        "ttt",
        "_____",
        "123456_",
        "h" * 8,
        "q" * 15,
        "H" * 9,
        "H" * 60,
    ]
)


def state_of(stretch):
    return "check" if stretch.name == "unusable" else stretch.verdict.state


@settings(max_examples=300)
@given(parts=st.lists(PARTS, max_size=12))
def test_the_modes_agree(scripted, parts):
    middle = "".join(parts)
    # Mostly healthy, so that only what lasts can make the file anything but OK.
    script = "H" * (len(middle) + 3) + middle + "HHH"
    live, sensor, sensed = updates(scripted, script), SensorCondition(), []
    for update in live:
        sensor.step(update.heard)
        sensed.append(sensor.tracker.state)
    state = worst(update.state for update in live)
    stretches = divide(scripted, list(windows(script)))[1]

    assert scripted.judge(list(windows(script))).state == state
    assert worst(sensed) == state
    # A timeline calls no long talk a match, nor a run between two stops that never sounded healthy.
    may_add_doubt = state == "ok" and set(middle) & set("t_s")
    assert worst(map(state_of, stretches)) in (["ok", "check"] if may_add_doubt else [state])
    assert [stretch.start_s for stretch in stretches] == [0, *(stretch.end_s for stretch in stretches[:-1])]
    session = LiveSession("m", 16_000, Monitor(scripted, 16_000), judges=None)
    for update in live:
        if update.state in ("check", "alarm") or update.heard.kind == "healthy":
            assert session.told(update).state == (update.state or "ok")


RATE_HZ = 44_100


@pytest.fixture(scope="module")
def read(real_data):
    def read(label, start_s, end_s):
        path = real_data / "fstf" / label / "air-1200rpm.flac"
        samples, rate_hz = enginear.Recording(path, start_s=start_s, end_s=end_s).read(
            first_s=end_s - start_s
        )
        assert rate_hz == RATE_HZ
        return samples

    return read


@pytest.fixture(scope="module", params=[["healthy"], ["healthy", "inner-race"]], ids=["untaught", "taught"])
def rig_model(request, read):
    takes = {label: [read(label, start_s, start_s + 2) for start_s in (0, 2, 4)] for label in request.param}
    return enginear.train(takes, rate=RATE_HZ)


def in_every_mode(model, samples, folder):
    """The worst state that each mode reaches, and for streams also the last."""
    with enginear.Recording(samples, RATE_HZ).open() as sound:
        watched = [update.as_dict()["machine_state"] for update in enginear.watch(model, sound)]
    session = LiveSession("m", RATE_HZ, Monitor(model, RATE_HZ), judges=None)
    live = list(map(session.told, session.monitor.feed(samples)))
    assignment = Assignment(
        machine_id="m", name="Rig", epoch="1", model=ModelId("m", 1), room_db=None, last=None
    )
    Listener(assignment, model, spool := Spool(folder), source="test").feed(samples, RATE_HZ)
    return {
        "diagnose": model.diagnose(samples, rate=RATE_HZ).state,
        "timeline": worst(s.verdict.state for s in enginear.timeline(model, samples, rate=RATE_HZ).stretches),
        "listen": worst(watched),
        "listen, at the end": watched[-1],
        "live, at the end": live[-1].state,
        "sensor": worst(report.state for report in spool.in_turn()),
        "sensor, at the end": spool.last.state,
    }


@pytest.mark.slow
@pytest.mark.parametrize("first_s", [10, 11, 10.3])
@pytest.mark.parametrize(
    ("n_bursts", "allowed"), [(0, {"ok"}), (3, {"check", "alarm"}), (5, {"check", "alarm"})]
)
def test_two_seconds_of_a_fault_every_24(rig_model, read, tmp_path, first_s, n_bursts, allowed):
    samples = np.resize(read("healthy", 6, 10), max(1, n_bursts) * 24 * RATE_HZ)
    for n in range(n_bursts):
        samples[round((first_s + 24 * n) * RATE_HZ) :][: 2 * RATE_HZ] = read("inner-race", 10, 12)
    said = in_every_mode(rig_model, samples, tmp_path)
    assert said == dict.fromkeys(said, said["diagnose"])
    assert said["diagnose"] in allowed
    if (n_bursts, first_s) == (5, 10):  # on the grid, each burst is a whole window of the fault
        assert said["diagnose"] == "alarm"
