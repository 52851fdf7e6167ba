"""Answers, notes and details: the app asks where it must, and loses nobody's words."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

pytestmark = pytest.mark.browser


def opened(phone, recording):
    phone.visit(f"/recordings/{recording['id']}")
    phone.sees("What did you find?")
    return recording


def name_fault(phone, name):
    phone.fill("Fault", name)
    phone.press("Save fault")


def test_a_name_that_may_mean_healthy_is_asked_about_and_a_typed_note_stays(phone, judged):
    recording = opened(phone, judged.record("bearing"))
    phone.fill("Note", "Hot to the touch")
    phone.press("Name a new fault")
    name_fault(phone, "OK")
    phone.sees("“OK” means healthy")
    phone.answer("Cancel")
    name_fault(phone, "no fault")
    phone.sees("“no fault” means healthy")
    phone.look("question")
    phone.answer("It is healthy")
    phone.sees("Is the machine really healthy?")
    phone.answer("Cancel")
    assert judged.fetch(recording)["label"] is None

    name_fault(phone, "Healthy (after repair)")
    phone.answer("It is a fault")
    phone.shows("alarm", "Confirmed fault: Healthy (after repair)")
    phone.press("Back")
    phone.press("Open the recording")
    phone.expect(phone.page.get_by_label("Note")).to_have_value("Hot to the touch")
    phone.press("Take the answer back")
    phone.shows("alarm", "Sounds like bearing")


def test_a_stale_page_overwrites_no_colleagues_answer_or_note(phone, server, judged):
    colleague = server.machine(judged.id, server.as_phone("Night shift")[1])
    recording = opened(phone, judged.record("bearing"))
    phone.fill("Note", "Mine")
    phone.press("It is healthy")
    colleague.correct(recording, label="bearing", note="Theirs").raise_for_status()
    phone.answer("It is healthy")
    phone.sees("Night shift answered “bearing” meanwhile")
    phone.answer("Close")
    phone.sees("Answered: Night shift")

    phone.press("Save note")  # the page is fresh by now, but the typing began before theirs
    phone.sees("Night shift changed the note")
    phone.answer("Keep both")
    phone.expect(phone.page.get_by_label("Note")).to_have_value("Theirs\nMine")
    assert [judged.fetch(recording)[field] for field in ("label", "note")] == ["bearing", "Theirs\nMine"]


@pytest.mark.parametrize(("answer", "rpm"), [("Keep theirs", 1480), ("Use mine", 2900)])
def test_a_stale_form_overwrites_no_colleagues_details(phone, machine, answer, rpm):
    phone.visit(f"{machine.path}/edit")
    phone.fill("Speed", "2900")
    phone.fill("Place", "Yard")
    theirs = {"name": machine.get()["name"], "rpm": 1480, "bearing": "6205"}
    machine.api.put(machine.path, json=theirs).raise_for_status()
    phone.press("Save")
    phone.sees("1480")
    phone.answer(answer)
    phone.shows("learning")
    assert [machine.get()[field] for field in ("rpm", "bearing", "place")] == [rpm, "6205", "Yard"]


def test_a_fault_is_renamed_everywhere(phone, judged):
    word = uuid.uuid4().hex[:6]
    opened(phone, judged.record("bearing", label=f"Iner race {word}"))
    phone.press("Rename the fault")
    phone.fill(f"Iner race {word}", f"Inner race {word}")
    phone.look("faults")
    phone.page.keyboard.press("Enter")
    phone.sees(f"Inner race {word}")
    phone.visit("/")
    phone.sees(f"Confirmed fault: Inner race {word}")


def test_an_undated_file_clears_no_alarm_until_it_is_dated_and_can_be_moved(open_phone, server, judged, wav):
    other, now = server.add_machine(), datetime.now(UTC)
    phone = open_phone(timezone_id="UTC").pair(server)
    judged.record("bearing", recorded_at=(now - timedelta(days=2)).isoformat())
    phone.upload(judged, wav())
    phone.sees("not known when this was recorded")
    phone.sees("This recording does not end")
    phone.look("undated")
    phone.fill("When was it recorded?", f"{now + timedelta(days=1):%Y-%m-%dT%H:%M}")
    phone.press("Save date")
    phone.sees("That time is in the future")
    phone.fill("When was it recorded?", f"{now - timedelta(days=1):%Y-%m-%dT%H:%M}")
    phone.press("Save date")
    phone.lacks("not known when this was recorded")
    assert judged.get()["state"] == "ok"

    phone.press("Correct or delete it")
    phone.page.get_by_label("Move it to").select_option(other.id)
    phone.press("Move", exact=True)
    phone.expect(phone.page.locator("h1")).to_have_text(other.get()["name"])
    assert judged.get()["state"] == "alarm"


def test_losing_the_model_is_asked_first_and_a_wrong_answer_is_pointed_out(phone, machine):
    recording = opened(phone, machine.teach()[0])
    phone.press("Correct or delete it")
    phone.press("Delete this recording")
    phone.answer("Delete")
    phone.sees("would lose its model")
    phone.answer("Cancel")
    assert machine.get()["model"]

    machine.teach(range(3, 6))
    wrong = machine.record("bearing", label="healthy")
    (doubt,) = machine.trained()["doubts"]
    phone.visit(machine.path)
    words = doubt["warning"].partition("UTC")[2].partition(" ")[2]  # the app gives the time in its own way
    phone.press(words)
    phone.sees("What did you find?")
    phone.sees(words)
    assert phone.page.url.endswith(wrong["id"])

    opened(phone, recording)
    phone.sees("This is not the latest recording")
    phone.press("Correct or delete it")
    phone.press("Delete this recording")
    phone.answer("Delete")
    phone.sees("Machine details")
    assert len(machine.get("/recordings")) == 6


def test_a_recording_that_is_judged_again_also_shows_what_was_first_said(phone, machine, model_file):
    machine.teach()
    opened(phone, machine.record("bearing"))
    phone.shows("alarm", "Model version 1")
    machine.use(model_file).raise_for_status()
    phone.come_back()
    phone.shows("alarm", "Sounds like bearing")
    phone.sees("Model version 1 first said: The sound has changed")
    phone.press("Details of the evidence")
    with phone.page.expect_popup() as report:
        phone.press("Report of the first verdict")
    phone.expect(report.value.locator("body")).to_contain_text("model version 1")
