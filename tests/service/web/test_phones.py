"""People, their phones and their roles."""

import re
import shutil

import pytest

ADMINS = {
    *("GET /phones", "POST /phones", "DELETE /phones/1", "POST /demo", "POST /machines/import"),
    *("DELETE /machines/1", "POST /machines/1/undelete", "POST /machines/1/models", "GET /pairing"),
    *("POST /sensors", "POST /sensors/1/token", "DELETE /sensors/1", "POST /outputs/1/test"),
    *("DELETE /phones/1/hold", "POST /machines/import/columns"),
}


def refused(server, client):
    paths = server.api.get("/openapi.json").json()["paths"]
    routes = {
        f"{method.upper()} {re.sub(r'{[a-z_]+}', '1', path).removeprefix('/api/v1')}"
        for path, methods in paths.items()
        for method in methods
        if "/sensor/" not in path  # which no person may use
    }
    return routes, {route for route in routes if client.request(*route.split()).status_code == 403}


def test_a_technician_does_all_but_what_admins_do(server):
    assert refused(server, server.as_phone("Ana")[1])[1] == ADMINS


def test_a_viewer_only_looks(server):
    routes, found = refused(server, server.as_phone("Vik", "viewer")[1])
    assert found == ADMINS | {route for route in routes if not re.match(r"GET |\w+ /pairing", route)}


def test_an_admins_phone_adds_phones_and_never_learns_the_sites_token(server):
    _, admin = server.as_phone("Bo", "admin")
    assert admin.post("/phones", json={"person": "Cy"}).json()["added_by"] == "Bo"
    assert admin.get("/pairing").status_code == 403


def test_a_phone_is_revoked_alone(server):
    (lost, client), (_, other) = server.as_phone("Ana"), server.as_phone("Ana")
    browser = server.client(cookies=dict(client.post("/pairing").cookies))
    assert (browser.get("/site").json()["role"], lost["link"].endswith(lost["token"])) == ("technician", True)
    assert lost["token"] not in server.api.get("/phones").text
    assert not any(lost["token"].encode() in file.read_bytes() for file in server.data.glob("*.sqlite*"))
    server.api.delete(f"/phones/{lost['id']}").raise_for_status()
    assert [one.get("/site").status_code for one in (client, browser, other)] == [401, 401, 200]


def test_the_sites_token_pairs_a_browser_under_a_name_or_without(server):
    for body, person in ((None, None), ({"person": "Dee"}, "Dee")):
        cookies = dict(server.client(headers=server.api.headers).post("/pairing", json=body).cookies)
        site = server.client(cookies=cookies).get("/site").json()
        assert (site["person"], site["role"], bool(site["phone_id"])) == (person, "admin", bool(person))


def test_labels_notes_and_baselines_say_who_and_when(server, judged):
    ana, ben = (server.machine(judged.id, server.as_phone(name)[1]) for name in ("Ana", "Ben"))
    recording = ana.record("bearing", note="loud")
    signatures = ben.correct(recording, label="rub", note="loud").json()["signatures"]
    assert {what: one["by"] for what, one in signatures.items()} == {
        "sound": "Ana",
        "note": "Ana",
        "label": "Ben",
    }
    assert signatures["label"]["at"] >= signatures["note"]["at"] >= recording["recorded_at"]
    ana.record("healthy", label="healthy")
    assert ben.api.post(f"{ben.path}/baseline").json()["baseline_by"] == "Ben"
    marks = [(mark["kind"], mark["by"], mark["text"]) for mark in judged.get("/trend")["marks"]]
    assert marks == [("fault", "Ben", "rub"), ("repair", "Ana", "rub"), ("baseline", "Ben", "")]


def statuses(server, *phones):
    clients = (server.client(headers={"Authorization": f"Bearer {phone['token']}"}) for phone in phones)
    return [client.get("/site").status_code for client in clients]


@pytest.mark.slow
def test_a_phone_that_is_revoked_on_a_full_disk_stays_revoked(start):
    server = start()
    lost, kept = (server.as_phone(name)[0] for name in ("Ana", "Bo"))
    with server.full_disk():
        assert server.api.delete(f"/phones/{lost['id']}").status_code == 204
        assert server.api.post("/phones", json={"person": "Cy"}).status_code == 507
        assert statuses(server, lost, kept) == [401, 200]
    server.as_phone("Dee")
    assert statuses(server, lost, kept) == [401, 200]
    server.kill()
    server = start()
    assert statuses(server, lost, kept) == [401, 200]
    assert [phone["person"] for phone in server.api.get("/phones").json()] == ["Bo", "Dee"]


@pytest.mark.slow
def test_a_revocation_that_cannot_be_saved_at_all_counts_and_says_so(start):
    server = start()
    lost, _ = server.as_phone("Ana")
    aside = (server.data / "secrets").rename(server.data / "aside")
    with server.full_disk():
        assert server.api.delete(f"/phones/{lost['id']}").json()["code"] == "revoked-until-restart"
    aside.rename(server.data / "secrets")
    assert statuses(server, lost) == [401]
    server.api.delete(f"/phones/{lost['id']}").raise_for_status()


@pytest.mark.slow
def test_a_restore_brings_back_no_token_that_was_revoked_since(start, run, tmp_path):
    server = start()
    lost, kept = (server.as_phone(name)[0] for name in ("Ana", "Bo"))
    sensor = server.api.post(
        "/sensors", json={"name": "Box", "machine_ids": [server.add_machine().id]}
    ).json()
    assert run("backup", tmp_path / "copy", "--data", server.data).code == 0
    for path in (f"/phones/{lost['id']}", f"/sensors/{sensor['id']}"):
        server.api.delete(path).raise_for_status()
    server.kill()
    (server.data / "enginear.sqlite").write_bytes(b"damaged")
    assert run("restore", tmp_path / "copy", "--data", server.data).code == 0
    assert statuses(start(), lost, sensor, kept) == [401, 401, 200]


@pytest.mark.slow
@pytest.mark.parametrize("is_copied", [False, True], ids=["restored", "copied by hand"])
def test_after_a_lost_disk_each_phone_waits_for_an_admin(start, run, tmp_path, is_copied):
    server, copy = start(), tmp_path / "copy"
    lost, kept = (server.as_phone(name, "admin")[0] for name in ("Ana", "Bo"))
    assert run("backup", copy, "--data", server.data).code == 0
    server.api.delete(f"/phones/{lost['id']}").raise_for_status()
    server.kill()
    shutil.rmtree(server.data)
    shutil.copytree(copy, server.data) if is_copied else run("restore", copy, "--data", server.data)
    server = start()
    assert statuses(server, lost, kept) == [401, 401]
    assert [phone["on_hold"] for phone in server.api.get("/phones").json()] == [True, True]
    server.api.delete(f"/phones/{kept['id']}/hold").raise_for_status()
    new, _ = server.as_phone("Cy")
    server.kill()
    assert statuses(start(), lost, kept, new) == [401, 200, 200]
