"""What a person writes and teaches while the server is out of reach."""

import pytest

pytestmark = pytest.mark.browser

SEND_ALL = "async () => (await import('/js/queue/sending.js')).sendAll()"


def leave_reach(phone, machine):
    phone.visit(machine.path)
    phone.sees("Machine details")
    phone.context.set_offline(True)
    phone.come_back()
    phone.sees("Out of reach")


def write(phone, **fields):
    phone.shows("unchecked", "Saved on this phone")
    for label, text in fields.items():
        phone.fill(label.title(), text)
    phone.press("Save on this phone")
    phone.sees("It is sent with the recording.")


def test_a_note_and_a_fault_outlast_the_browser_and_the_machine_is_never_ok(
    open_phone, start, receiver, model_file, wav, until
):
    server = start("--webhook", receiver.url)
    (machine := server.add_machine("Fan")).use(model_file).raise_for_status()
    phone = open_phone(service_workers="block").pair(server, server.as_phone("Ana")[0])
    leave_reach(phone, machine)
    phone.upload(machine, wav("healthy"))
    write(phone, fault="loose guard", note="Rattles <b>at start</b>")
    phone.look("unsent-remarks")
    phone.visit("/waiting")
    phone.sees("Rattles <b>at start</b>")
    phone.look("waiting-remarks")

    phone = open_phone(service_workers="block")
    phone.open(server.url)
    (sent,) = until(lambda: [one for one in machine.get("/recordings") if one["note"]])
    assert (sent["label"], sent["note"]) == ("loose guard", "Rattles <b>at start</b>")
    assert sent["signatures"]["note"]["by"] == "Ana"
    phone.lacks("waiting on this phone")
    until(lambda: receiver.taken()[-1]["state"] == "alarm")
    assert "ok" not in [call["state"] for call in receiver.taken()]


def test_what_is_written_after_a_lost_answer_still_arrives(phone, judged, wav, until):
    leave_reach(phone, judged)
    phone.upload(judged, wav("bearing"))
    recording = judged.record("bearing", id=phone.page.url.rpartition("/")[2], note="Theirs")
    write(phone, fault="rub", note="Mine")
    phone.context.set_offline(False)
    until(lambda: [judged.fetch(recording)[field] for field in ("label", "note")] == ["rub", "Theirs\nMine"])


def test_a_name_that_may_mean_healthy_waits_for_the_person_and_its_recording_does_not(phone, judged, wav):
    leave_reach(phone, judged)
    for seed, fault in enumerate(["OK", "Healthy (until Monday)"]):
        phone.upload(judged, wav("bearing", seed))
        write(phone, fault=fault)
    phone.visit("/settings")
    phone.context.set_offline(False)
    phone.press("2 notes waiting on this phone, 2 refused")
    phone.sees("“OK” means healthy")
    assert [one["label"] for one in judged.get("/recordings")] == [None, None]
    phone.look("remarks-refused")
    phone.press("It is a fault")
    phone.lacks("Healthy (until Monday)")
    phone.press("Discard")
    phone.answer("Discard")
    phone.sees("Nothing is waiting on this phone.")
    assert {one["label"] for one in judged.get("/recordings")} == {None, "Healthy (until Monday)"}


def test_a_note_that_cannot_be_sent_waits_even_while_the_phone_is_unpaired(phone, server, judged, until):
    recording = judged.record("bearing", note="Loud")
    phone.visit(f"/recordings/{recording['id']}")
    phone.shows("alarm")
    phone.context.set_offline(True)
    phone.fill("Note", "Very loud")
    phone.press("Save note")
    phone.sees("Saved on this phone.")
    phone.sees("1 note waiting")
    phone.shows("alarm")
    phone.look("note-waiting")

    phone.context.clear_cookies()
    phone.context.set_offline(False)
    phone.page.reload()
    phone.sees("Scan the pairing code")
    phone.pair(server)
    until(lambda: judged.fetch(recording)["note"] == "Very loud")
    phone.lacks("note waiting")


def test_a_note_on_a_recording_that_was_deleted_stays_readable(phone, server, judged):
    recording = judged.record("bearing")
    phone.visit(f"/recordings/{recording['id']}")
    phone.fill("Note", "Hot to the touch")
    phone.context.set_offline(True)
    phone.press("Save note")
    phone.sees("1 note waiting")
    server.api.delete(f"/recordings/{recording['id']}").raise_for_status()
    phone.context.set_offline(False)
    phone.press("1 refused")
    phone.sees("Hot to the touch")


def test_a_discarded_recording_takes_its_note_along(phone, judged, wav):
    leave_reach(phone, judged)
    phone.upload(judged, wav("bearing"))
    write(phone, note="Wrong machine")
    phone.press("Discard")
    phone.answer("Discard")
    phone.sees("Machine details")
    phone.context.set_offline(False)
    phone.run(SEND_ALL)
    phone.visit("/waiting")
    phone.sees("Nothing is waiting on this phone.")


def test_the_teaching_count_moves(phone, machine, wav):
    machine.record(label="healthy")
    leave_reach(phone, machine)
    phone.sees("1 of 3 healthy recordings")
    phone.press("Record")
    for n_taught in (2, 3):
        phone.tick(f"learn from this ({n_taught} of 3)")
        phone.choose("Upload a voice memo", wav(seed=n_taught))
        phone.shows("unchecked", "Saved on this phone")
        phone.sees(f"{n_taught} of 3 healthy recordings")
        if n_taught == 2:
            phone.look("teaching-unsent")
            phone.press("Record the next")
    phone.lacks("Record the next")
    phone.press("Back")
    phone.sees("Machine details")
    phone.sees("3 of 3 healthy recordings")
    phone.lacks("Make 2 recordings")
    phone.look("teaching-out-of-reach")
