"""Each request gets its own language, and alerts get the site's."""

import json

import pytest

from enginear.errors import BadOption
from enginear.service.outputs.configure import configure_outputs

GERMAN = {"Accept-Language": "de-AT,de;q=0.9,en;q=0.8"}


@pytest.mark.parametrize(
    ("asked", "word"),
    [
        ("", "machine"),
        ("*", "machine"),
        ("fr, ../de, ;q=x", "machine"),
        ("de;q=0", "machine"),
        ("en-GB, de", "machine"),
        ("fr-CH, DE-ch;q=0.5", "Maschine"),
        ("de;q=0.2, es-419;q=0.7", "máquina"),
    ],
)
def test_a_refusal_follows_the_header_and_keeps_its_code(server, asked, word):
    refused = server.api.get("/machines/nowhere", headers={"Accept-Language": asked}).json()
    assert (refused["code"], word in refused["detail"]) == ("no-such-machine", True)


def test_what_a_german_phone_stored_is_read_in_any_language(server, judged, wav):
    sent = server.api.post(f"{judged.path}/recordings", files={"file": wav("bearing", 1)}, headers=GERMAN)
    assert (sent.json()["state"], sent.json()["headline"]) == ("alarm", "Klingt wie bearing")
    assert judged.get()["headline"] == "Sounds like bearing"
    assert (
        server.api.get(judged.path, headers={"Accept-Language": "es"}).json()["headline"] == "Suena a bearing"
    )
    german, english = (server.api.get(f"{judged.path}/history.csv", headers=h).text for h in (GERMAN, {}))
    assert german.splitlines()[0] == english.splitlines()[0]


def test_the_evidence_keeps_its_codes_and_brings_its_remedy(server, model_file, wav):
    machine = server.add_machine(rpm=1750, bearing="6205")
    machine.use(model_file).raise_for_status()
    path = f"/recordings/{machine.record('bearing', 1)['id']}"
    evidence = server.api.get(f"{path}/evidence", headers=GERMAN).json()
    finding, line = evidence["findings"][0], next(x for x in evidence["lines"] if x["name"] == "BPFO")
    assert (finding["code"], finding["remedy"][:20]) == ("outer-race", "Prüfen Sie das Lager")
    assert (line["state"], line["shown_state"]) == ("present", "vorhanden")
    assert evidence["why"]["question"].startswith("Warum")
    report = server.api.get(f"{path}/report?lang=de").text
    assert [
        words for words in ('lang="de"', "Hüllkurvenspektrum", "Aufnahme vom") if words not in report
    ] == []
    assert [words for words in ("Recording of", "present", " rpm", " balls") if words in report] == []


def test_a_list_of_choices_is_joined_in_the_readers_language(server):
    refused = server.api.post("/machines", json={"name": "x", "criticality": "top"}, headers=GERMAN).json()
    assert refused["fields"]["criticality"].count("'low', 'normal' oder 'high'") == 1


def test_the_apps_catalogues_are_kept_for_out_of_reach_and_sent_once(server):
    url = f"{server.url}/js/catalogues.js"
    sent = server.api.get(url)
    catalogues = json.loads(sent.text.removeprefix("export default ").rstrip(";\n"))
    assert catalogues["de"]["plurals"]["{n} machine"] == {"one": "{n} Maschine", "other": "{n} Maschinen"}
    assert sent.headers["Content-Encoding"] == "gzip"
    assert "Sounds healthy" not in catalogues["de"]["words"]  # the server says that
    assert "/js/catalogues.js" in server.api.get(f"{server.url}/shell.json").json()
    assert server.api.get(url, headers={"If-None-Match": sent.headers["ETag"]}).status_code == 304


@pytest.mark.slow
def test_alerts_follow_the_site_and_not_the_caller(start, receiver, model_file, until):
    server = start("--language", "es", "--notify", receiver.apprise, "--webhook", receiver.url)
    server.api.headers.update(GERMAN)
    (machine := server.add_machine("Bomba")).use(model_file).raise_for_status()
    machine.record("bearing", 1)
    call = until(lambda: next((one for one in receiver.taken() if one.get("state") == "alarm"), None))
    told = until(lambda: next((one for one in receiver.taken() if one.get("title") == "Alarma: Bomba"), None))
    assert call["headline"] == "Suena a bearing"
    assert "Busque primero «bearing»." in told["message"]
    server.api.post("/outputs/notify-json-1/test").raise_for_status()
    assert receiver.taken()[-1]["title"] == "Prueba de enginear"


def test_a_language_that_is_not_there_is_refused():
    none = dict.fromkeys(["webhook", "mqtt", "mqtt_ca"])
    with pytest.raises(BadOption, match="en, de, es"):
        configure_outputs(**none, notify=[], settle_s=0, environment={}, language="xx")
