"""Nothing faulty or unjudged may be shown as fine."""

from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.service.fleet.states import of_machines as rules
from enginear.service.fleet.states.facts import Facts
from enginear.service.store import machines, recordings
from enginear.service.store.database import Database
from enginear.service.store.judgements import Judgement, Opinion
from enginear.service.store.machines import Machine
from enginear.service.store.points import Point
from enginear.service.store.recordings import StoredRecording

PUMP = Machine("pump", id="pump", name_key="pump")
PHONES = Point(id="pump", machine_id="pump", model_version=1)
DAY_S = 24 * 3600


def machine_state(history, *, now=60, machine=PUMP, **phones):
    return rules.machine_state(Facts(machine, replace(PHONES, **phones), list(history)), now=now)


def recorded(history):
    """One a second. Each entry has the opinions, joined by +, and after a colon what a person said.

    After slashes it may be `brief`, `undated`, `tagged`, `repeated`, `withdrawn`, by an `older` model, or
    of a stage.
    """
    made = []
    for at, entry in enumerate(history.split()):
        said, *flags = entry.split("/")
        heard, _, label = said.partition(":")
        model, *others = heard.split("+")
        found = [Opinion("lines", s, Message("text", text=f"found {n}")) for n, s in enumerate(others)]
        opinions, version = (Opinion("model", model), *found), 0 if "older" in flags else 1
        made.append(
            StoredRecording(
                **dict.fromkeys(["id", "file", "original_name", "sha256"], str(at)),
                **dict.fromkeys(["recorded_at", "received_at"], at),
                machine_id=PUMP.id,
                point_id=PUMP.id,
                label=label or None,
                first=Judgement(Verdict("unsure", "x"), version, opinions, is_brief="brief" in flags),
                time_source="unknown" if "undated" in flags else "file" if "tagged" in flags else "sender",
                repeated="repeated" in flags,
                withdrawn="withdrawn" in flags,
                stage=(stage := next((flag for flag in flags if flag in ("worsening", "severe")), None)),
                wear=stage and Message("text", text="up"),
            )
        )
    return made


@pytest.mark.parametrize(
    ("history", "state"),
    [
        ("", "unchecked"),
        ("ok", "ok"),
        ("ok alarm", "alarm"),
        ("alarm ok", "ok"),
        ("ok check", "check"),
        ("ok retake", "retake"),
        ("ok unchecked", "unchecked"),
        ("alarm check", "alarm"),
        ("alarm retake", "alarm"),
        ("check retake", "check"),
        ("alarm:healthy", "ok"),
        ("ok:rub", "alarm"),
        ("ok:rub ok", "check"),
        ("ok:rub ok ok:healthy ok", "ok"),
        ("ok+check", "check"),
        ("ok+ok+ok", "ok"),
        ("unchecked+ok", "unchecked"),
        ("alarm ok+check", "alarm"),
        ("ok+check+alarm:healthy", "ok"),
        ("alarm ok/brief", "alarm"),
        ("check ok/undated", "check"),
        ("alarm ok/repeated", "alarm"),
        ("alarm ok:healthy/undated", "alarm"),
        ("ok:rub ok:healthy/repeated", "alarm"),
        ("ok:rub ok:healthy/undated ok", "check"),
        ("alarm ok:healthy/brief", "ok"),
        ("retake ok/undated", "ok"),
        ("ok retake ok/undated", "retake"),
        ("ok/repeated", "unchecked"),
        ("ok alarm/undated/brief/repeated", "alarm"),
        ("ok ok/withdrawn", "unchecked"),
        ("ok ok/worsening", "check"),
        ("ok ok/severe", "alarm"),
        ("ok alarm/worsening", "alarm"),
        ("ok/severe ok:healthy", "ok"),
        ("alarm ok/older", "unchecked"),
        ("alarm ok/withdrawn", "unchecked"),
        ("ok alarm/withdrawn", "alarm"),
    ],
)
def test_the_state_is_the_worst_since_it_last_sounded_healthy(history, state):
    for in_any_order in (recorded(history), reversed(recorded(history))):
        assert machine_state(in_any_order).state == state


@pytest.mark.parametrize("stuck", [{"model_version": None}, {"training_error": Message("too-few-usable")}])
def test_a_withdrawn_ok_that_no_model_will_judge_again_clears_nothing(stuck):
    assert machine_state(recorded("alarm ok/withdrawn"), **stuck).state == "alarm"


@pytest.mark.parametrize(
    ("history", "stale"),
    [
        ("alarm/older ok", ""),
        ("alarm/older ok/older check/older", "2 1"),
        ("ok/older alarm retake/older", "2"),
        ("ok:healthy/older ok/withdrawn", "1"),
    ],
)
def test_only_what_bears_on_the_state_is_judged_again(history, stale):
    assert [
        recording.id for recording in rules.next_to_judge(Facts(PUMP, PHONES, recorded(history)))
    ] == stale.split()


@pytest.mark.parametrize(("interval_days", "n_days"), [(1, 2), (7, 9), (30, 35), (90, 105)])
def test_an_ok_lasts_its_interval_and_a_little_more(interval_days, n_days):
    machine = replace(PUMP, interval_days=interval_days)
    states = [
        machine_state(recorded("ok"), machine=machine, now=n_days * DAY_S + late_s).state for late_s in (0, 1)
    ]
    assert states == ["ok", "unchecked"]


def test_the_worst_opinion_gives_the_headline():
    current = machine_state(recorded("ok ok+check+alarm+ok retake"))
    assert (current.state, current.headline, current.recording.id) == ("alarm", "found 1", "1")


@pytest.mark.parametrize(
    ("history", "n_days", "state", "code"),
    [
        ("ok:healthy", 34, "ok", "confirmed-healthy"),
        ("ok:healthy", 36, "unchecked", "overdue"),
        ("ok:rub", 400, "alarm", "confirmed-fault"),
    ],
)
def test_an_ok_lapses_and_an_alarm_does_not(history, n_days, state, code):
    current = machine_state(recorded(history), now=n_days * DAY_S)
    assert (current.state, current.headline.code) == (state, code)


@pytest.mark.parametrize(
    ("history", "state"), [("", "learning"), ("ok:healthy", "learning"), ("ok:rub", "alarm")]
)
def test_without_a_model_only_trouble_shows(history, state):
    assert machine_state(recorded(history), model_version=None).state == state


@pytest.mark.parametrize(("history", "state"), [("alarm:rub", "unchecked"), ("alarm:rub ok", "ok")])
def test_what_came_before_the_baseline_says_nothing(history, state):
    assert machine_state(recorded(history), baseline_at=1).state == state


ENTRIES = st.tuples(
    st.sampled_from(["ok", "check", "alarm", "retake", "unchecked"]),
    st.sampled_from(["", "", "+check", "+ok+alarm"]),
    st.sampled_from(["", "", "", ":healthy", ":rub", ":Ölverlust"]),
    st.sampled_from(
        ["", "", "", "/brief", "/undated", "/tagged", "/repeated", "/withdrawn", "/worsening", "/severe"]
    ),
).map("".join)


@settings(deadline=None, max_examples=300, derandomize=True)
@given(st.lists(st.tuples(ENTRIES, st.integers(0, 8)), max_size=25), st.integers(0, 5))
def test_the_newest_of_each_kind_give_the_state_of_the_whole_history(entries, baseline_at):
    arrived = recorded(" ".join(entry for entry, _ in entries))
    with closing(Database(":memory:")) as database, database.transaction() as db:
        machines.create(db, PUMP, machine_id=PUMP.id)
        for recording, (_, age) in zip(arrived, entries, strict=True):
            recordings.add(db, replace(recording, recorded_at=recording.received_at - age))
        newest, history = recordings.newest_of_each_kind(db, PUMP.id), recordings.history(db, PUMP.id)
    assert machine_state(newest, baseline_at=baseline_at) == machine_state(history, baseline_at=baseline_at)
