"""What to do today, and the month's summary. The sound is simulated."""

from datetime import UTC, datetime, timedelta

import pytest

from enginear.service.fleet.actions.urgency import grows_fast, urgency_of, urgency_points
from tests.service.sentences import words

DAY_S = 24 * 3600


@pytest.mark.parametrize(
    ("facts", "urgency"),
    [
        ({"is_alarm": False}, "next-round"),
        ({"is_alarm": False, "change": 3}, "next-round"),
        ({"is_alarm": False, "criticality": "high"}, "this-week"),
        ({"change": 1.4}, "this-week"),
        ({"change": 1.4, "criticality": "low"}, "this-week"),
        ({"change": 4.2}, "today"),
        ({"change": 1.4, "has_fault": True}, "today"),
        ({"change": 1.4, "is_growing": True}, "today"),
        ({"change": 4.2, "criticality": "high"}, "now"),
        ({"change": 4.2, "is_growing": True, "has_fault": True, "criticality": "high"}, "now"),
    ],
)
def test_the_rule_of_urgency(facts, urgency):
    assert urgency_of(urgency_points(**{"is_alarm": True, "criticality": "normal"} | facts)) == urgency


@pytest.mark.parametrize(
    ("before", "days", "is_fast"), [(0.5, 7, True), (0.5, 30, False), (0.9, 0.01, False)]
)
def test_growth_is_a_whole_limit_within_a_week(before, days, is_fast):
    assert grows_fast(1.6, 100 * DAY_S, [((100 - days) * DAY_S, before), (100 * DAY_S, 1.6)]) == is_fast


def action_of(machine):
    found = [one for one in machine.api.get("/actions").json() if one["machine_id"] == machine.id]
    assert len(found) <= 1
    return found[0] if found else None


def close(machine, action, **found):
    return machine.api.post(f"/actions/{action['id']}/close", json=found)


def days_ago(n):
    return (datetime.now(UTC) - timedelta(days=n)).isoformat()


def test_an_action_says_what_and_since_when_and_ends_with_the_trouble(judged):
    judged.record("healthy", 1, recorded_at=days_ago(3))
    assert action_of(judged) is None
    latest = judged.record("bearing", 3, recorded_at=days_ago(1))
    first = judged.record("bearing", 2, recorded_at=days_ago(2))
    action = action_of(judged)
    assert (action["since"], action["recording_id"]) == (first["recorded_at"], latest["id"])
    assert (action["headline"], action["first_check"]) == (
        words("sounds-like", label="bearing"),
        words("first-named-fault", label="bearing"),
    )
    assert action["urgency"] == judged.get()["urgency"] == "now"
    judged.record("healthy", 4)
    assert (action_of(judged), judged.get()["urgency"]) == (None, None)


def test_the_most_urgent_comes_first(server, model_file):
    machines = {c: server.add_machine(criticality=c) for c in ("normal", "high", "low")}
    for machine in machines.values():
        machine.use(model_file)
        machine.record("bearing", 2)
    listed = [one["machine_id"] for one in server.api.get("/actions").json()]
    order = sorted(machines, key=lambda criticality: listed.index(machines[criticality].id))
    assert order == ["high", "normal", "low"]


def test_an_action_in_hand_stays_until_it_is_closed(server, judged):
    ana, viewer = server.as_phone("Ana")[1], server.as_phone("Vi", "viewer")[1]
    alarm = judged.record("bearing", 2, recorded_at=days_ago(1))
    path = f"/actions/{action_of(judged)['id']}"
    assert viewer.patch(path, json={"taken": True}).status_code == 403
    ana.patch(path, json={"taken": True}).raise_for_status()
    assert server.api.patch(path, json={"work_order": "WO-17"}).json()["taken_by"] == "Ana"
    judged.record("healthy", 4)
    action = action_of(judged)
    assert (action["state"], action["work_order"], action["urgency"]) == ("ok", "WO-17", "next-round")
    close(judged, action, fault="dry bearing").raise_for_status()
    assert (action_of(judged), judged.fetch(alarm)["label"]) == (None, "dry bearing")
    assert close(judged, action).json()["code"] == "action-closed"


def test_closing_never_teaches_a_confirmed_fault_as_healthy_or_a_sound_that_nobody_saw(judged):
    seen = judged.record("bearing", 2, recorded_at=days_ago(1), fault="dry bearing")
    action = action_of(judged)
    assert close(judged, action, label="healthy").json()["code"] == "fault-was-confirmed"
    judged.record("bearing", 3)
    assert close(judged, action, fault="belt", recording_id=seen["id"]).json()["code"] == "changed-meanwhile"
    assert close(judged, action, fault="gut").json()["code"] == "means-healthy"
    assert action_of(judged)["id"] == action["id"]


def test_a_closed_action_stays_closed_until_there_is_a_new_alarm(judged):
    judged.record("bearing", 2, recorded_at=days_ago(1))
    close(judged, first := action_of(judged), fault="dry bearing").raise_for_status()
    assert (action_of(judged), judged.get()["state"]) == (None, "alarm")
    judged.record("bearing", 3)
    assert action_of(judged)["id"] != first["id"]


@pytest.mark.slow
def test_the_month_counts_cover_faults_and_false_alarms_as_the_answers_stand(start, model_file):
    server = start()
    real, false, unanswered, known, unheard = machines = [server.add_machine(name) for name in "ABCDE"]
    for machine in machines:
        machine.use(model_file)
    at = "2026-03-31T23:30:00+00:00"
    alarms = [machine.record("bearing", 2, recorded_at=at) for machine in (real, false, unanswered)]
    known.record("healthy", 2, recorded_at=at, fault="leak")  # a person raised it, so it is no alarm of ours
    close(real, action_of(real), fault="dry bearing", note="Greased").raise_for_status()
    false.label(alarms[1], "healthy").raise_for_status()

    def month(name, zone="UTC"):
        return server.api.get("/summary", params={"month": name, "tz": zone}).json()

    march = month("2026-03")
    assert [march[key] for key in ("n_machines", "n_covered", "n_true", "n_false", "n_unanswered")] == [
        5,
        4,
        1,
        1,
        1,
    ]
    assert (march["false_share"], [one["machine_id"] for one in march["uncovered"]]) == (0.5, [unheard.id])
    assert sorted((one["machine_name"], one["name"]) for one in march["faults"]) == [
        ("A", "dry bearing"),
        ("D", "leak"),
    ]
    assert (
        month("2026-03", "Europe/Berlin")["false_share"],
        month("2026-04", "Europe/Berlin")["n_false"],
    ) == (None, 1)
    false.label(alarms[1], "dry bearing").raise_for_status()
    assert month("2026-03")["false_share"] == 0
    assert month("März")["code"] == "bad-fields"
