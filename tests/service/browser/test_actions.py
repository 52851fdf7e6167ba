"""A new user's walk through the demo: an action, its sister, the month and the audit log."""

import pytest

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_from_the_demo_to_a_closed_action_and_the_months_summary(start, open_phone, until):
    server = start()
    phone = open_phone(service_workers="block").pair(server, server.as_phone("Ana", "admin")[0])
    phone.press("Try the demo motor")
    phone.sees("Its sisters")
    until(lambda: [one["state"] for one in server.api.get("/actions").json()] == ["alarm"])
    until(lambda: not any(one["training"] for one in server.api.get("/machines").json()))

    phone.press("Its sisters")
    phone.sees("“misalignment” was learnt on Demo sister A (simulated).")
    phone.expect(phone.page.locator("main .row strong").first).to_have_text("Demo sister B (simulated)")
    phone.look("type")
    phone.visit("/")
    phone.sees("Look for “misalignment” first.")
    phone.look("home-actions")

    phone.page.locator("a.action").click()
    phone.press("Hear that fault")
    phone.wait_for("() => [...document.querySelectorAll('audio')].some((audio) => audio.duration > 9)")
    phone.press("Take it")
    phone.sees("Taken by Ana")
    phone.fill("Work order number", "WO-17")
    phone.press("Save number")
    phone.sees("Taken by Ana · WO-17")
    phone.look("action")
    phone.fill("Fault", "kein Fehler")
    phone.press("Close with this fault")
    phone.sees("means healthy")
    phone.lacks("It is a fault")
    phone.answer("Cancel")
    phone.fill("Note", "Coupling realigned")
    phone.press("Fault: misalignment")
    phone.sees("Confirmed fault: misalignment")
    phone.lacks("What to do")

    (alarm,) = (one for one in server.api.get("/machines").json() if one["state"] == "alarm")
    phone.press("Site summary")
    phone.sees("These machines and their sound are simulated.")
    phone.visit(f"/summary/{alarm['decided_at'][:7]}")
    phone.sees("0% of answered alarms were false")
    phone.sees("WO-17 · Coupling realigned")
    phone.look("summary")

    phone.visit(f"/recordings/{alarm['deciding_recording_id']}")
    phone.press("Correct or delete it")
    phone.press("Delete this recording")
    phone.answer("Delete this recording")
    phone.sees("Its Alarm ended because Ana deleted a recording")
    phone.press("Audit log")
    phone.sees("Deleted a recording")
    phone.sees("work order: empty → WO-17")
    phone.look("audit")
    phone.visit(f"/machines/{alarm['id']}/deleted")
    phone.sees("Kept until")
    phone.look("deleted-recordings")
    phone.press("Bring back")
    phone.shows("alarm", "Confirmed fault: misalignment")


def test_a_new_sister_gets_the_types_nameplate_and_a_warning_for_a_faulty_baseline(server, phone, wav):
    first = server.add_machine(type="Feed pump 7", rpm=1750, bearing="6205")
    for seed in range(20, 23):
        first.record("bearing", seed, fault="pitted race")
    first.teach(range(30, 34))
    phone.visit("/add")
    for label, text in {"Name": "New feed pump", "Type": "feed pump 7", "Asset number": "10-4711"}.items():
        phone.fill(label, text)
    phone.look("add-with-type")
    phone.press("Save")
    phone.press("Machine details")
    phone.expect(phone.page.get_by_label("Bearing")).to_have_value("6205")
    phone.visit(phone.run("() => location.hash").removeprefix("#").replace("edit", "record"))
    phone.tick("The machine is running well")
    phone.choose("Upload a voice memo", wav("bearing", 51))
    phone.sees("Not learnt as healthy")
    phone.sees("“pitted race” was learnt on")
    phone.look("day-one")
    phone.press("It is healthy")
    phone.answer("It is healthy")
    phone.expect(phone.page.get_by_role("dialog")).to_contain_text("May be pitted race")
    phone.answer("Cancel")

    for _ in range(5):
        server.add_machine()
    phone.visit("/")
    phone.fill("Find a machine", "104711")
    phone.lists("New feed pump")
