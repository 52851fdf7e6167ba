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


def english_in(text):
    """The catalogue's sentences that are on the page untranslated."""
    entries = (one for one in read_catalogue("de") if isinstance(one.id, str) and one.id != one.string)
    pieces = (piece.strip() for one in entries for piece in re.split(r"\{\w+\}", one.id))
    return [piece for piece in pieces if piece.count(" ") >= 2 and len(piece) > 10 and piece in text]


def test_every_page_is_german_and_fits_a_phone(start, open_phone, until, encoded):
    server, faults = start(), {}
    phone = open_phone(service_workers="block", locale="de-DE")
    page = phone.page

    def look(name):
        page.wait_for_load_state("networkidle")
        phone.expect(page.locator(".placeholder")).to_have_count(0)
        phone.run(UNFOLD)
        phone.look(f"de-{name}")
        if found := english_in(page.inner_text("body")) + phone.run(BROKEN_WORDS):
            faults[name] = found

    phone.open(server.url)
    phone.sees("Kopplungscode scannen")
    look("pair")
    phone.open(f"{server.url}/#token={server.as_phone('Ana', 'admin')[0]['token']}")
    phone.sees("Keine Maschine zur Hand?")
    look("welcome")
    phone.press("Demomotor ausprobieren")
    phone.sees("Motor simulieren als")
    motor = server.machine(page.url.rpartition("/")[2])
    until(lambda: not any(one["training"] for one in server.api.get("/machines").json()))
    phone.press("Simulierten Ton aufnehmen")
    phone.shows("alarm", "Außenringschaden")
    phone.shows("alarm", "Prüfen Sie das Lager")
    phone.run(UNFOLD)
    phone.sees(re.compile(r"\d,\d Hz"))
    with page.expect_popup() as report:
        phone.press("Bericht mit Spektren")
    phone.expect(report.value.locator("h1")).to_contain_text(re.compile(r"Aufnahme vom \d\d\.\d\d\.\d{4}"))
    assert english_in(report.value.inner_text("body")) == []
    Phone(phone.context, None, phone.expect, report.value).look("de-evidence-report")
    report.value.close()

    pump = server.add_machine("Pumpe", place="Kesselhaus")
    sensor = server.api.post("/sensors", json={"name": "Box", "machine_ids": [pump.id]})
    sensor.raise_for_status()
    machine = motor.get()
    ids = {
        "actions": machine["action_id"],
        "gathered": server.api.get("/sensors").json()[0]["points"][0]["id"],
        "machines": motor.id,
        "recordings": machine["deciding_recording_id"],
        "summary": machine["decided_at"][:7],
        "types": machine["type_id"],
    }
    paths = re.findall(r'^  "(/.*)": \w+Page,$', (SOURCE / "service/static/js/main.js").read_text(), re.M)
    assert len(paths) > 30
    for path in paths:
        heading = page.locator("#bar h1").element_handle()
        phone.visit(path.replace("ID", ids.get(path.split("/")[1], "")))
        page.wait_for_function("heading => !heading.isConnected", arg=heading)
        look(path.strip("/").replace("/", "-") or "home")
    phone.visit("/quick-check")
    phone.sees("offener Haube")
    phone.choose("Sprachmemo", encoded(simulate_engine("knock", seed=1)))
    phone.sees("Motorklopfen")
    look("quick-check-result")
    assert faults == {}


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
