"""The app in German and Spanish, with the simulated motor."""

import re

import pytest

from enginear.datasets.simulated import simulate_engine
from enginear.messages.translation import read_catalogue
from tools.catalogues import SOURCE

from .chromium import Phone

pytestmark = [pytest.mark.browser, pytest.mark.slow]

UNFOLD = "() => document.querySelectorAll('details').forEach((fold) => { fold.open = true })"
# Words that are cut in two, or that run out of their box. Users' own long text may break anywhere.
BROKEN_WORDS = """() => {
    const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/[\\p{L}\\d.]{5,}/gu)) {
        const range = new Range(), owner = texts.currentNode.parentElement;
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        const boxes = range.getClientRects(), box = owner.closest("button, a, td, th, .card, body");
        const isOut = boxes.length && boxes[0].right > box.getBoundingClientRect().right + 1;
        const isShown = owner.checkVisibility() && !owner.closest("#bar");
        if (isShown && (boxes.length > 1 || isOut)) broken.push(word[0]);
    }
    return broken;
}"""
LIST = b"Name;Place;Criticality;Speed;Colour\nP-101;Hall 1;high;1475,5;red\nP-999;Hall 3;low;2950;blue\n"


def english_in(text, code):
    """The catalogue's sentences that are on the page untranslated."""
    entries = (one for one in read_catalogue(code) if isinstance(one.id, str) and one.id != one.string)
    pieces = (piece.strip() for one in entries for piece in re.split(r"\{\w+\}", one.id))
    return [piece for piece in pieces if piece.count(" ") >= 2 and len(piece) > 10 and piece in text]


def fill_site(server, model_file, until):
    """Gives every list an entry, and returns the id that each kind of page needs."""
    api, motor = server.api, server.machine(server.api.post("/demo").json()["id"])
    until(lambda: not any(one["training"] for one in api.get("/machines").json()))
    api.post(f"{motor.path}/simulated", json={"condition": "bearing"}).raise_for_status()
    pump = server.add_machine("P-101", place="Hall 1", asset_id="4711", rpm=1750.5, bearing="6205")
    pump.use(model_file).raise_for_status()
    for condition, seed in ("healthy", 1), ("bearing", 2):
        api.delete(f"/recordings/{pump.record(condition, seed)['id']}").raise_for_status()
    pump.correct(pump.record("bearing"), fault="F-12", note="70 °C").raise_for_status()
    api.patch(f"/actions/{pump.get()['action_id']}", json={"taken": True, "work_order": "WO-1"})
    api.post(f"/actions/{pump.get()['action_id']}/close", json={"fault": "F-12"}).raise_for_status()
    api.delete(server.add_machine("P-102", place="Hall 2").path).raise_for_status()
    api.post("/sensors", json={"name": "Box", "machine_ids": [server.add_machine("P-103").id]})
    until(lambda: api.get("/alerts").json() and not pump.get()["training"])
    machine = motor.get()
    return {
        "actions": machine["action_id"],
        "gathered": api.get("/sensors").json()[0]["points"][0]["id"],
        "machines": motor.id,
        "recordings": machine["deciding_recording_id"],
        "summary": machine["decided_at"][:7],
        "types": machine["type_id"],
    }


@pytest.mark.parametrize("code", ["de", "es"])
def test_every_page_is_translated_and_fits_a_phone(
    code, start, open_phone, receiver, model_file, until, encoded, wav
):
    receiver.status = 500
    server, faults = start("--webhook", receiver.url), {}
    server.api.headers["Accept-Language"] = code  # the demo motor is named in this language
    phone = open_phone(service_workers="block", locale=code)
    page = phone.page

    def said(english):
        return read_catalogue(code)[english].string

    def look(name, on=phone):
        on.expect(on.page.locator(".placeholder")).to_have_count(0)
        on.run(UNFOLD)
        on.look(f"{code}-{name}")
        if found := english_in(on.page.inner_text("body"), code) + on.run(BROKEN_WORDS):
            faults[name] = found

    phone.open(server.url)
    phone.sees(said("Scan the pairing code"))
    look("pair")
    phone.open(f"{server.url}/#token={server.as_phone('Ana', 'admin')[0]['token']}")
    phone.sees(said("No machine at hand?"))
    look("welcome")

    ids = fill_site(server, model_file, until)
    phone.visit(f"/recordings/{ids['recordings']}")
    phone.shows("alarm", said("damage to the bearing's outer race"))
    phone.shows("alarm", said("Inspect the bearing, and plan to replace it."))
    phone.run(UNFOLD)
    phone.sees(re.compile(r"\d,\d Hz"))
    with page.expect_popup() as report:
        phone.press(said("Report with spectra"))
    local_date = re.compile(r"\d\d\.\d\d\.\d{4}" if code == "de" else r"\d [a-z]+ \d{4}")
    phone.expect(report.value.locator("h1")).to_contain_text(local_date)
    look("evidence-report", Phone(phone.context, None, phone.expect, report.value))
    report.value.close()

    paths = re.findall(r'^  "(/.*)": \w+Page,$', (SOURCE / "service/static/js/main.js").read_text(), re.M)
    assert len(paths) > 30
    for path in paths:
        heading, name = page.locator("#bar h1").element_handle(), path.strip("/").replace("/", "-") or "home"
        phone.visit(path.replace("ID", ids.get(path.split("/")[1], "")))
        page.wait_for_function("heading => !heading.isConnected", arg=heading)
        look(name)
        for button in page.locator("button.danger").all()[:1]:
            button.click()
            look(f"{name}-question")
            phone.answer(said("Cancel"))

    phone.visit("/import")
    phone.tick(said("Also change machines that are already here"))
    phone.choose(said("Choose the list"), LIST, "plant.csv")
    phone.sees(f"{said('Normal')} → {said('High')}")
    phone.sees("1750,5 → 1475,5")
    look("import-preview")
    phone.visit("/quick-check")
    phone.choose(said("Upload a voice memo or video"), encoded(simulate_engine("knock", seed=1)))
    phone.sees(said("engine knock"))
    look("quick-check-result")

    def asks(path, button, name, **typed):
        phone.visit(path)
        for field, text in typed.items():
            page.locator(f"[name={field}]").fill(text)
        phone.press(said(button))
        page.get_by_role("dialog").wait_for()
        look(f"{name}-dialog")
        page.keyboard.press("Escape")

    asks("/phones", "Make the pairing code", "pairing", person="Bo")
    asks(f"/recordings/{ids['recordings']}", "It is healthy", "healthy")
    asks("/settings", "Send a test", "test")

    pump = next(one for one in server.api.get("/machines").json() if one["name"] == "P-101")
    phone.visit("/round")
    phone.press(said("All places"))
    phone.sees(said("Next"))
    look("round-started")
    phone.context.set_offline(True)
    phone.visit(f"/machines/{pump['id']}/record")
    phone.choose(said("Upload a voice memo or video"), wav("bearing", 3))
    phone.shows("unchecked", said("Saved on this phone"))
    look("unsent")
    phone.visit("/waiting")
    phone.sees(said("Save a copy"))
    look("unsent-list")
    asks("/round", "End the round", "round")
    phone.context.set_offline(False)
    phone.expect(page.locator(".dismissible")).to_be_visible()
    phone.visit("/verdicts")
    phone.sees(said("Dismiss all"))
    look("late-verdicts")
    assert faults == {}


def test_a_browser_that_is_too_old_says_so_in_its_language(open_phone, server):
    phone = open_phone(service_workers="block", locale="de")
    phone.page.route(
        "**/main.js", lambda route: route.fulfill(body="new syntax", content_type="text/javascript")
    )
    phone.open(server.url)
    phone.sees("aktualisieren Sie den Browser")
    phone.faults.clear()


def test_a_choice_outranks_the_browser_and_works_out_of_reach(open_phone, server, judged):
    judged.record()
    phone = open_phone(locale="es-ES")
    phone.open(f"{server.url}/#token={server.as_phone('Ana')[0]['token']}")
    phone.sees("Suena bien")
    phone.wait_for("() => navigator.serviceWorker.controller")

    def choose(code, button):
        phone.visit("/settings")
        phone.page.locator("select[name=language]").select_option(code)
        phone.press(button)

    choose("de", "Cambiar de idioma")
    phone.sees("Klingt intakt")
    assert phone.run("() => document.documentElement.lang") == "de-ES"
    phone.context.route("**/*", lambda route: route.abort())  # also the service worker's requests
    phone.context.set_offline(True)
    phone.page.reload()
    phone.sees("Keine Verbindung")
    phone.sees("Klingt intakt")
    choose("", "Sprache ändern")
    phone.sees("Sin conexión")
