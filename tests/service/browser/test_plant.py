"""Many machines in their places, rounds through them, and the people who walk them."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import segno

from tests.processes import free_port

from .chromium import DESKTOP

pytestmark = pytest.mark.browser

NAMED = ["Feed pump P-101,Boiler house,7", "Fan 2,Kühlhaus,30", "Fan 10,Kühlhaus,30", "Fan 11,Kühlhaus,30"]
PLANT = "\n".join(
    ["name,place,interval_days", *NAMED, *(f"Conveyor {n},Hall,30" for n in range(36))]
).encode()


@pytest.fixture
def plant(start):
    """A server with forty machines, and those by name."""
    server = start()
    server.api.post("/machines/import", files={"file": PLANT}).raise_for_status()
    return server, {one["name"]: server.machine(one["id"]) for one in server.api.get("/machines").json()}


def camera_on(text, folder):
    """Chromium's flag for a film of this text's QR code."""
    code = np.kron(np.array(segno.make(text, error="q").matrix), np.ones((6, 6)))
    frame = np.full((480, 640), 200, np.uint8)
    frame[80 : 80 + len(code), 150 : 150 + len(code)] -= (160 * code).astype(np.uint8)
    colour = bytes([128]) * (frame.size // 2)
    (folder / "camera.y4m").write_bytes(
        b"YUV4MPEG2 W640 H480 F5:1 Ip C420jpeg\nFRAME\n" + frame.tobytes() + colour
    )
    return f"--use-file-for-fake-video-capture={folder / 'camera.y4m'}"


def test_a_list_is_looked_at_then_imported_and_a_deleted_machine_comes_back(open_phone, start):
    server = start()
    phone = open_phone().pair(server)
    phone.press("Import a list")
    phone.choose("Choose the list", b"name,rpm\nFan,fast", "plant.csv")
    phone.sees("Line 2")
    phone.choose("Choose the list", PLANT, "plant.csv")
    phone.sees("Feed pump P-101")
    phone.look("import")
    assert server.api.get("/machines").json() == []
    phone.press("Import 40 machines")
    phone.press("Feed pump")
    phone.sees("Checked every 7 days, due now")

    phone.press("Machine details")
    phone.press("Delete this machine")
    phone.answer("Delete")
    phone.sees("Kept until")
    phone.look("deleted")
    assert len(server.api.get("/machines").json()) == 39
    phone.press("Bring back")
    phone.shows("learning")


def test_home_finds_filters_sorts_and_stays_fresh(open_phone, plant, model_file):
    server, machines = plant
    for name in ("Fan 2", "Fan 10", "Feed pump P-101"):
        machines[name].use(model_file).raise_for_status()
        for seed in range(3):
            machines[name].record(seed=seed)
    phone = open_phone().pair(server)
    page = phone.page
    for typed in ("boiler pump", "p101", "PUMP, feed"):
        phone.fill("Find a machine", typed)
        phone.lists("Feed pump P-101")
    phone.fill("Find a machine", "kuhlhaus")
    phone.lists("Fan 11", "Fan 2", "Fan 10")

    machines["Fan 10"].record("bearing")
    phone.come_back()
    phone.lists("Fan 10", "Fan 11", "Fan 2")
    phone.expect(page.get_by_label("Find a machine")).to_be_focused()
    phone.press("1 OK")
    phone.lists("Fan 2")
    phone.press("Show all 40, with 1 more in alarm")
    phone.look("home")

    phone.fill("Find a machine", "conveyor")
    page.locator("a.row").nth(25).scroll_into_view_if_needed()
    scrolled = phone.run("() => scrollY")
    page.locator("a.row").nth(25).click()
    phone.shows("learning")
    phone.press("Back")
    phone.expect(page.get_by_label("Find a machine")).to_have_value("conveyor")
    assert phone.run("() => scrollY") == scrolled > 0

    phone.fill("Find a machine", "")
    page.get_by_label("Place").select_option("Kühlhaus")
    page.set_viewport_size(DESKTOP)
    phone.expect(page.locator(".machines .sparkline")).to_have_count(2)
    phone.press("Machine", exact=True)
    phone.lists("Fan 2", "Fan 10", "Fan 11")
    phone.press("Machine ↓")
    phone.lists("Fan 11", "Fan 10", "Fan 2")


def test_a_round_leads_through_what_is_due_in_a_place_also_out_of_reach(open_phone, plant, wav, encoded):
    server, machines = plant
    phone = open_phone().pair(server, server.as_phone("Day shift")[0])

    def is_next(name):
        phone.expect(phone.page.locator(".next h2")).to_have_text(name)

    phone.press("Start a round: 40 due")
    phone.sees("Where do you go?")
    phone.look("places")
    phone.press("Kühlhaus")
    is_next("Fan 2")
    phone.press("Record", exact=True)
    phone.choose("Upload a voice memo", encoded(np.zeros(80_000)))
    phone.shows("retake")
    phone.visit("/round")
    is_next("Fan 2")

    phone.context.set_offline(True)
    phone.press("Record", exact=True)
    phone.choose("Upload a voice memo", wav())
    phone.press("Next machine")
    is_next("Fan 10")
    phone.press("Skip")
    is_next("Fan 11")
    phone.look("round")
    phone.press("Record", exact=True)
    phone.choose("Upload a voice memo", wav(seed=1))
    phone.press("Next machine")
    phone.sees("2 of 3 recorded · 1 skipped")
    phone.context.set_offline(False)
    phone.lacks("waiting")
    phone.sees("2 of 3 recorded · 1 skipped")
    phone.press("Finish the round")
    phone.sees("Still due: Fan 10.")
    phone.answer("End the round")
    phone.press("Start a round")
    phone.press("Hall")
    is_next("Conveyor 0")
    phone.page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=2))
    phone.come_back()
    phone.sees("Where do you go?")
    assert [len(machines[f"Fan {n}"].get("/recordings")) for n in (2, 10, 11)] == [2, 0, 1]


def test_a_sticker_is_scanned_inside_the_app_out_of_reach(open_phone, server, machine, tmp_path):
    phone = open_phone(camera_on(f"https://old-address.example/#{machine.path}", tmp_path)).pair(server)
    phone.context.set_offline(True)
    phone.press("Scan a sticker")
    phone.expect(phone.page.locator("h1")).to_have_text(machine.get()["name"])


def test_a_viewer_is_added_pairs_by_camera_only_looks_and_is_revoked(open_phone, start, tmp_path):
    server = start("--lan")
    machine = server.add_machine("Roof fan")
    recording = machine.record(note="Loose guard")
    phone = open_phone(ignore_https_errors=True, service_workers="block").pair(server)
    phone.press("Settings")
    phone.sees("Get the certificate")
    phone.look("settings")
    phone.press("People and phones")
    for person in ("Visitor", "Office"):
        phone.fill("Person's name", person)
        phone.tick("Viewer")
        phone.press("Make the pairing code")
        link = phone.page.get_by_label("Pairing link").input_value()
        phone.look("pairing-code")
        phone.answer("Close")
        phone.expect(phone.page.locator(".row strong").last).to_have_text(person)
    phone.look("phones")
    phone.press("Revoke")
    phone.answer("Revoke")
    phone.lists("Office")
    phone.context.clear_cookies()

    phone = open_phone(camera_on(link, tmp_path), ignore_https_errors=True)
    phone.open(f"{server.url}/#/scan")
    phone.press("Open the camera")
    phone.sees("That is not a machine's sticker")
    phone.look("scan")
    phone.visit("/")
    phone.press("Roof fan")
    phone.sees("Printable report")
    phone.expect(phone.page.get_by_role("link", name="Record", exact=True)).to_have_count(0)
    phone.visit(f"/recordings/{recording['id']}")
    phone.sees("Loose guard")
    phone.lacks("What did you find?")

    (viewer,) = server.api.get("/phones").json()
    server.api.delete(f"/phones/{viewer['id']}").raise_for_status()
    phone.come_back()
    phone.sees("Scan the pairing code")


def test_after_the_token_is_replaced_every_page_asks_to_pair_and_nothing_is_lost(open_phone, start, wav):
    server = start()
    machine = server.add_machine()
    phone = open_phone().pair(server)
    server.stop()
    phone.upload(machine, wav())
    phone.shows("unchecked", "Saved on this phone")
    server = start("--new-token", port=server.port)
    phone.come_back()
    phone.sees("Scan the pairing code")
    for path in ("/waiting", "/import", f"{machine.path}/record"):
        phone.run("() => document.querySelector('main').replaceChildren()")
        phone.visit(path)
        phone.sees("Scan the pairing code")
    phone.sees("1 recording waiting")
    phone.fill("Or paste the pairing link", server.as_phone("Day shift")[0]["link"])
    phone.press("Pair", exact=True)
    phone.sees("Record 10 seconds")
    phone.lacks("recording waiting")
    assert len(server.machine(machine.id).get("/recordings")) == 1


def test_failing_alerts_show_on_home_and_stay_listed(open_phone, start, model_file, until):
    server = start("--webhook", f"http://127.0.0.1:{free_port()}/")
    machine = server.add_machine("Roof fan")
    machine.use(model_file).raise_for_status()
    machine.record("bearing")
    until(lambda: server.api.get("/site").json()["webhook_trouble"])
    phone = open_phone().pair(server)
    phone.press("did not get through")
    phone.sees("Still trying: it could not be reached")
    phone.sees("Sounds like bearing")
    phone.sees("to webhook")

    server.stop()
    with closing(sqlite3.connect(server.data / "enginear.sqlite")) as db, db:
        db.execute("UPDATE outbox SET due_at = NULL")  # as after three days
    start(port=server.port)
    phone.page.reload()
    phone.sees("Given up")
    phone.look("alerts")
    phone.press("Dismiss")
    phone.lacks("Sounds like bearing")
