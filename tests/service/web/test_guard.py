"""Who may call, and how much they may send."""

import asyncio
import re
import socket
from contextlib import ExitStack

import numpy as np
import pytest
import segno

from enginear.service import limits
from enginear.service.errors import Stalled
from enginear.service.web.guard import _limited


@pytest.fixture
def browser(server):
    """A client that holds only the cookie."""
    client = server.client()
    client.post("/pairing", headers={"Authorization": f"Bearer {server.token}"}).raise_for_status()
    return client


def send_head(server, *headers, path="/api/v1/diagnose"):
    """A request whose body is still to come."""
    connection = socket.create_connection(("127.0.0.1", int(server.port)), timeout=120)
    lines = [
        f"POST {path} HTTP/1.1",
        "Host: localhost",
        "Content-Type: multipart/form-data; boundary=b",
        *headers,
    ]
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    return connection


def status(connection):
    with connection:
        return int(connection.recv(100).split()[1])


def test_every_route_needs_the_token(server):
    stranger = server.client()
    routes = [(m, path) for path, ms in stranger.get("/openapi.json").json()["paths"].items() for m in ms]
    assert len(routes) > 25
    for method, path in routes:
        url = server.url + re.sub(r"{\w+}", "1", path)
        assert stranger.request(method, url, params={"token": server.token}).status_code == 401, path
        assert stranger.request(method, url, headers={"Authorization": "Bearer no"}).status_code == 401, path
    assert server.token not in server.log.read_text()


def test_the_cookie_is_hidden_from_scripts_and_is_not_the_token(server):
    cookie = server.client(headers=server.api.headers).post("/pairing").headers["set-cookie"]
    assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
    assert server.token not in cookie


@pytest.mark.parametrize(
    "headers",
    [{}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "https://other.example"}],
    ids=str,
)
def test_only_the_apps_own_page_can_act_with_the_cookie(server, browser, machine, headers):
    assert browser.delete(machine.path, headers=headers).status_code == 403
    assert browser.delete(machine.path, headers={"Origin": server.url}).status_code == 204


def test_another_sites_page_cannot_read_with_the_cookie(browser):
    assert browser.get("/machines", headers={"Sec-Fetch-Site": "same-origin"}).status_code == 200
    assert browser.get("/machines", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403


def test_a_name_that_is_not_the_servers_is_refused(server):
    assert server.api.get("/machines", headers={"Host": "localhost"}).status_code == 200
    for url in ("/machines", server.url):
        assert server.api.get(url, headers={"Host": "rebound.example"}).status_code == 403


def test_a_websocket_is_never_opened(server):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    assert server.client().get("/live/1", headers=upgrade).status_code == 401


def test_the_app_may_load_nothing_from_elsewhere(server):
    assert "default-src 'self'" in server.client().get(server.url).headers["content-security-policy"]


def test_a_sticker_opens_the_machine_and_holds_no_token(server, machine):
    expected = segno.make(f"{server.url}/#/machines/{machine.id}", error="q").svg_inline(light="white")
    modules = re.search(r'class="qrline"[^>]* d="([^"]+)"', expected)[1]
    assert modules in server.api.get(f"{machine.path}/sticker.svg").text


def test_refusals_come_before_the_body(server):
    token = f"Authorization: Bearer {server.token}"
    assert status(send_head(server, "Content-Length: 1000")) == 401
    assert status(send_head(server, token, f"Content-Length: {limits.UPLOAD_BYTES + 1}")) == 413


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(server):
    chunks = (b" " * 100_000 for _ in range(limits.BODY_BYTES // 100_000 + 1))
    answer = server.api.post("/machines", content=chunks, headers={"Content-Type": "application/json"})
    assert (answer.status_code, answer.json()["code"]) == (413, "over-size-limit")


def test_an_upload_of_unstated_length_is_cut_off_too(server):
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    chunks = iter([head, *[bytes(10**6)] * (limits.UPLOAD_BYTES // 10**6)])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert server.api.post("/diagnose", content=chunks, headers=headers).status_code == 413


@pytest.mark.parametrize("n_channels", [1, 2])
def test_a_small_file_of_long_sound_is_refused(machine, encoded, n_channels):
    content = encoded(np.zeros((8000 * (limits.SOUND_S + 5), n_channels), np.int16), 8000, "FLAC")
    for answer in (machine.send(content), machine.api.post("/diagnose", files={"file": content})):
        assert answer.status_code == 413
        assert answer.json()["code"] == "over-length-limit"


def test_one_upload_too_many_is_told_to_come_back(server, machine, wav, until):
    def hold():
        token = f"Authorization: Bearer {server.token}"
        connection = send_head(server, token, "Content-Length: 9", "Expect: 100-continue")
        assert b" 100 " in connection.recv(100)  # the server is now waiting for the body
        return connection

    with ExitStack() as held:
        for _ in range(limits.UPLOADS_AT_ONCE):
            held.enter_context(hold())
        answer = machine.send(wav())
        assert (answer.status_code, answer.headers["retry-after"]) == (503, "2")
        assert machine.get()["state"] == "learning"
    until(lambda: machine.send(wav()).status_code == 201)


def test_a_stalled_upload_gives_its_place_up(monkeypatch):
    monkeypatch.setattr(limits, "SILENT_CLIENT_S", 0.01)
    never = _limited(asyncio.Event().wait, limits.UPLOAD_BYTES)
    with pytest.raises(Stalled):
        asyncio.run(never())
