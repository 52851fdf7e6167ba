"""The app speaks as its user does: of roles, fields, times and machines' numbers."""

import pytest

pytestmark = pytest.mark.browser

FOR_ADMINS = "/deleted", "/import", "/phones", "/sensors/add"
FOR_TECHNICIANS = "/add", "/faults", "/gathered/1", "/round", "{}/edit", "{}/live", "{}/record"


@pytest.mark.parametrize(
    ("role", "barred"), [("viewer", FOR_ADMINS + FOR_TECHNICIANS), ("technician", FOR_ADMINS)]
)
def test_a_page_that_is_opened_by_address_heeds_the_role(open_phone, server, judged, role, barred):
    phone = open_phone(service_workers="block").pair(server, server.as_phone("Vik", role)[0])
    for path in barred:
        phone.visit(judged.path)
        phone.sees("Printable report")
        phone.visit(path.format(judged.path))
        phone.sees(f"This phone has the role “{role.title()}”.")
    phone.visit(f"{judged.path}/record")
    phone.page.reload()
    phone.sees("Open the machine" if role == "viewer" else "Record 10 seconds")
    phone.look(f"record-as-{role}")


def test_an_error_names_a_field_as_its_form_does(phone, machine):
    phone.visit(f"{machine.path}/edit")
    phone.fill("Days between checks", "5000")
    phone.fill("Name", " ")
    phone.press("Save")
    phone.sees("Name: it is blank. Days between checks: it must be 3650 or less.")
    phone.look("bad-field")


def test_a_warning_gives_the_phones_own_time_and_a_note_stays_as_typed(open_phone, server, machine):
    note = "Recording of 2026-03-02 09:14:07 UTC"
    damaged = machine.record(label="healthy", recorded_at="2026-03-02T09:14:07Z", note=note)
    server.sound_file(damaged).unlink()
    for seed in (1, 2):
        machine.record(seed=seed, label="healthy")
    assert "UTC" in machine.trained()["training_error"]
    phone = open_phone(timezone_id="Asia/Kolkata", locale="en-GB").pair(server)
    phone.visit(machine.path)
    phone.sees("Recording of 2 Mar 2026, 14:44")
    phone.lacks("UTC")
    phone.look("local-time")
    phone.visit(f"/recordings/{damaged['id']}")
    phone.expect(phone.page.get_by_label("Note")).to_have_value(note)


def test_a_number_is_searched_for_as_a_whole_and_with_its_word(open_phone, start):
    server = start()
    places = {"Mixer 1": "Hall 10", "Mixer 2": "Hall 10", "Mixer 12": "Hall 10", "Mixer 3": "Hall 1"}
    for name, place in (places | {"Pump 01": "Yard", "Feed pump P-101": "Hall 10"}).items():
        server.add_machine(name, place=place)
    phone = open_phone().pair(server)
    for typed, found in {
        "mixer 1": ["Mixer 1"],
        "hall 1": ["Mixer 3"],
        "hall 10 mixer 2": ["Mixer 2"],
        "mixer hall 10": ["Mixer 1", "Mixer 2", "Mixer 12"],
        "pump 1": ["Pump 01"],
        "feed 101": ["Feed pump P-101"],
        "12 mixer": ["Mixer 12"],
        "p-10": ["Feed pump P-101"],
        "feed 1": [],
    }.items():
        phone.fill("Find a machine", typed)
        phone.lists(*found)
