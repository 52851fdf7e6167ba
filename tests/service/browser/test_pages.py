"""The other pages, with the simulated motor."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

import enginear

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"
NOTE_DRAWN_WORDS = """() => {
    const { prototype: pen } = CanvasRenderingContext2D, { fillText } = pen;
    window.drawn = new Set();
    pen.fillText = function (words, ...where) { drawn.add(words); fillText.call(this, words, ...where) };
}"""


def test_the_demo_motor_and_a_machines_pages(open_phone, start):
    phone, server = open_phone(timezone_id="Asia/Tokyo"), start()
    page = phone.pair(server).page
    phone.press("Try the demo motor")
    phone.sees("Simulate the motor as")
    machine = server.machine(page.url.rpartition("/")[2])
    phone.sees("First baseline · Model version 1")
    phone.press("Record simulated sound")
    phone.expect(page.locator(".banner.alarm h2")).to_contain_text("damage to the bearing's outer race")
    phone.shows("alarm", "Inspect the bearing")
    phone.expect(page.get_by_role("img", name="BPFO").first.locator("canvas")).to_be_visible()
    phone.lacks("BPFO")
    phone.look("demo-verdict")
    recording = machine.get("/recordings")[0]
    pictured = machine.fetch(recording, "/evidence")["pictures"][0]["baseline_recording_id"]
    healthy_id = pictured or recording["baseline_recording_id"]
    for words, heard_id in {"Hear this": recording["id"], "Hear healthy": healthy_id}.items():
        with page.expect_response(f"**/{heard_id}/sound"):
            phone.press(words)
        phone.wait_for("() => document.querySelector('audio')?.duration === 10")
    phone.press("Details of the evidence")
    phone.sees("BPFO")
    phone.look("demo-details")
    with page.expect_popup() as report:
        phone.press("Report with spectra")
    phone.expect(report.value.locator("h1")).to_contain_text("Demo motor (simulated)")
    report.value.close()

    phone.press("Back")
    phone.expect(page.get_by_role("img", name="Change of 11 recordings")).to_be_visible()
    phone.shows("alarm", "outer race")
    phone.look("machine")
    with page.expect_download() as download:
        phone.press("History as CSV")
    lines = download.value.path().read_text().splitlines()
    assert (len(lines), "+09:00" in lines[1]) == (12, True)
    phone.press("Printable report")
    phone.sees("BPFO")
    phone.sees("Times are in Asia/Tokyo")
    phone.look("report")
    phone.press("Back")
    phone.press("QR sticker")
    phone.wait_for("() => document.querySelector('.sticker img')?.naturalWidth > 0")
    phone.look("sticker")

    phone.press("Back")
    phone.press("Model and baseline")
    phone.press("Learn again")
    phone.sees("Version 2")
    phone.press("Restore")
    phone.answer("Restore")
    phone.sees("Version 1 In use")
    phone.press("After a repair")
    phone.fill("What was repaired?", "New bearing")
    phone.press("Start a new baseline")
    phone.answer("Start a new baseline")
    phone.sees("0 of 3 healthy recordings")
    phone.look("model")
    assert (machine.get()["state"], machine.get()["baseline_note"]) == ("learning", "New bearing")
    phone.press("Undo this baseline")
    phone.answer("Undo")
    phone.sees("In use")
    assert machine.trained()["state"] == "alarm"

    phone.visit(f"{machine.path}/edit")
    phone.fill("Name", "Main pump")
    phone.press("Save")
    phone.expect(page.locator("#bar")).to_have_text("Main pumpSimulated")
    phone.press("Back")
    phone.expect(page.get_by_label("Machines, worst first")).to_contain_text("Simulated")


def test_the_trend_has_the_whole_history_with_its_years_and_repairs(phone, judged):
    first = datetime(2021, 3, 1, 12, tzinfo=UTC)
    history = (
        [("healthy", "healthy")] * 3 + [("healthy", None)] * 5 + [("bearing", None), ("bearing", "worn")]
    )
    for month, (condition, label) in enumerate([*history, ("healthy", "healthy"), ("healthy", None)]):
        at = (first + timedelta(days=90 * month)).isoformat()
        judged.record(condition, month, recorded_at=at, **{"label": label} if label else {})
    judged.api.post(f"{judged.path}/baseline", json={"note": "New motor"}).raise_for_status()
    phone.run(NOTE_DRAWN_WORDS)
    phone.visit(judged.path)
    phone.sees("Wear:")
    phone.wait_for("() => window.drawn.has('alarm limit')")
    drawn = phone.run("() => [...drawn]")
    assert {"Fault", "New baseline"} <= set(drawn)
    assert len([word for word in drawn if word.isdigit() and int(word) > 2020]) >= 2
    phone.press("Faults, repairs and baselines")
    phone.sees("Repair: worn")
    phone.look("trend")
    phone.press("Year")
    phone.page.get_by_role("img", name="Change of 5 recordings").click(position={"x": 50, "y": 99})
    phone.page.locator(".trend a").click()
    phone.sees("This is from before the new baseline")


def test_a_failed_history_export_or_evidence_says_so(phone, judged):
    judged.record()
    phone.page.route(
        "**/trend", lambda route: route.fulfill(status=503, json={"detail": "Busy.", "code": "busy"})
    )
    phone.visit(judged.path)
    phone.sees("The history did not load. Busy.")
    phone.press("Labelled sound as ZIP")
    phone.sees("No recording of this machine has a label yet")
    phone.page.unroute_all()
    phone.press("Try again")
    phone.expect(phone.page.locator(".history a")).to_have_count(1)

    phone.page.route("**/evidence?*", lambda route: route.fulfill(status=500, body="Server Error"))
    phone.press("Sounds healthy")
    phone.sees("The server is out of reach")
    phone.shows("ok")
    phone.page.unroute_all()
    phone.press("Try again")
    phone.sees("Loudness at each pitch")


def test_a_state_is_as_old_as_its_recording_and_days_go_by_the_calendar(open_phone, server, judged, encoded):
    phone = open_phone(timezone_id="UTC")
    now = datetime.now(UTC)
    phone.page.clock.set_fixed_time(now.replace(hour=8, minute=0))
    judged.record("bearing", recorded_at=(now - timedelta(days=2)).replace(hour=22).isoformat())
    judged.send(encoded(np.zeros(80_000))).raise_for_status()
    phone.pair(server)
    phone.expect(phone.page.locator(f"a[href$='{judged.id}']")).to_contain_text("Alarm · 2 days ago")
    phone.visit(judged.path)
    phone.shows("alarm", "Heard 2 days ago")


def test_a_silent_recording_must_be_made_again(phone, judged, encoded):
    phone.visit(f"/recordings/{judged.send(encoded(np.zeros(80_000))).json()['id']}")
    phone.shows("retake", "silent")
    phone.look("retake")
    phone.press("Record again")
    phone.sees("Record 10 seconds")


def test_what_people_type_is_understood_and_stays_text(phone, server, model_file):
    page = phone.page
    phone.press("Add a machine")
    for label, typed in {"Name": MARKUP, "Speed": "1,480 rpm", "Supply": "49,9", "Poles": "3"}.items():
        page.get_by_label(label).first.fill(typed)
    phone.press("Save")
    phone.sees("cannot have 3 poles")
    phone.fill("Poles", "4.5")
    phone.press("Save")
    phone.sees("Poles: it must be a whole number")
    phone.fill("Poles", "4")
    phone.press("Save")
    phone.shows("learning")
    machine = server.machine(page.url.rpartition("/")[2])
    assert (machine.get()["rpm"], machine.get()["supply_hz"]) == (1480, 49.9)

    machine.use(model_file).raise_for_status()
    recording = machine.record("bearing", label=MARKUP, note=MARKUP)
    for path in (f"/recordings/{recording['id']}", f"{machine.path}/report", "/"):
        page.goto("about:blank")
        page.goto(f"{server.url}/#{path}")
        phone.sees(f"Confirmed fault: {MARKUP}")
        assert page.locator("img").count() == 0

    phone.press("Settings")
    phone.press("Unpair this phone")
    phone.answer("Unpair")
    phone.sees("Scan the pairing code")
    assert page.evaluate("() => localStorage.length") == 0
    phone.open(f"{server.url}/#token=cut%E2%8")
    phone.sees("That is not a pairing link")


def test_the_app_opens_though_its_libraries_do_not(open_phone, server, judged):
    phone = open_phone(service_workers="block")
    phone.page.route("**/vendor/**/*.js", lambda route: route.abort())
    phone.pair(server).visit(f"/recordings/{judged.record('bearing')['id']}")
    phone.shows("alarm")
    phone.sees("The chart did not load")
    phone.visit("/scan")
    phone.sees("The scanner did not load")


def test_the_app_opens_from_its_cache_until_a_file_changes(open_phone, start, tmp_path):
    package = shutil.copytree(Path(enginear.__file__).parent, tmp_path / "upgraded/enginear")
    phone = open_phone().pair(start(env={"PYTHONPATH": str(package.parent)}))
    phone.wait_for("() => navigator.serviceWorker.controller")
    fetched = []
    phone.context.on("request", lambda request: request.service_worker and fetched.append(request.url))
    phone.page.reload()
    phone.sees("Hear faults before")
    files = [url.rpartition("/")[2] for url in fetched if url.endswith((".js", ".css", "shell.json"))]
    assert files == ["shell.json"]

    home = package / "service/static/js/pages/home.js"
    home.write_text(home.read_text("utf-8").replace("Hear faults before", "Upgraded before"), "utf-8")
    phone.page.reload()
    phone.sees("Upgraded before")
