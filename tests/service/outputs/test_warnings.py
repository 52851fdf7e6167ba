"""Trouble of the service itself: its disk and its certificate."""

import json
import ssl
import time
from datetime import datetime, timedelta

import pytest
from cryptography import x509

from enginear.messages import Message
from enginear.service.outputs.warnings import Warnings
from enginear.service.store.files import Files
from enginear.service.web import certificates
from tests.service.sentences import says, words

QUICK = "from enginear.service import server\nserver.WATCH_EVERY_S = 0.1\n"


def scripted(folder, script=""):
    (folder / "sitecustomize.py").write_text(QUICK + script)
    return {"PYTHONPATH": str(folder)}


def presented(server):
    return x509.load_pem_x509_certificate(ssl.get_server_certificate(("127.0.0.1", server.port)).encode())


def test_a_warning_is_told_once_a_day_though_it_comes_and_goes(monkeypatch):
    warnings, ids = Warnings(), []
    for hour, free_gb in [(0, 2), (1, 0.9), (2, 1.1), (3, 0.8), (4, 0.01), (5, 0.7), (25, 0.7)]:
        monkeypatch.setattr(time, "time", lambda hour=hour: 1.8e9 + 3600 * hour)
        warnings.replace([warnings.of_disk(round(free_gb * 1e9))])
        ids += [(hour, one.id) for one in warnings.standing if one.id not in dict(ids).values()]
    assert [hour for hour, _ in ids] == [1, 4, 25]
    assert warnings.messages() == [Message("disk-filling", free_mb=700)]


@pytest.mark.slow
def test_every_output_hears_of_a_filling_disk_before_it_is_full(start, broker, receiver, until, tmp_path):
    (free := tmp_path / "free").write_text("2000")
    script = (
        "from enginear.service.store.files import DataFolder\n"
        f"DataFolder.free_bytes = lambda _: 10**6 * int(open({str(free)!r}).read() or 2000)\n"
    )
    watcher, env = broker.watch(), broker.env | scripted(tmp_path, script)
    server = start("--webhook", receiver.url, "--notify", receiver.apprise, env=env)
    assert server.api.get("/site").json()["warnings"] == []
    receiver.status = 500
    free.write_text("900")
    until(lambda: sum(bool(one["trouble"]) for one in server.api.get("/outputs").json()) == 2)
    receiver.status = 200
    until(lambda: len(receiver.taken()) == 2 and watcher.heard("enginear/warning"))
    call, notification = sorted(receiver.taken(), key=lambda body: "title" in body)
    warning = words("disk-filling", free_mb=900)
    assert (call["event"], call["code"], call["headline"]) == ("service_warning", "disk-filling", warning)
    assert [json.loads(body) for body in watcher.heard("enginear/warning")] == [call]
    assert notification["message"].startswith(warning)
    assert server.api.get("/site").json()["warnings"] == [warning]
    server.add_machine().record()

    free.write_text("40")
    until(lambda: len(receiver.taken()) == 4)
    assert all(says(json.dumps(body), "disk-has-filled") for body in receiver.taken()[2:])
    free.write_text("2000")
    until(lambda: not server.api.get("/site").json()["warnings"])


@pytest.mark.slow
def test_a_given_certificate_is_read_again_and_half_of_one_is_not(
    start, receiver, until, tmp_path, monkeypatch
):
    (issuer := tmp_path / "issuer").mkdir()
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"

    def issue(days):
        monkeypatch.setattr(certificates, "_SERVER_LIFE", timedelta(days=days + 1))
        return certificates.own_certificate(Files(issuer), [], reached_as="127.0.0.1").cert.read_bytes()

    for path, content in zip((cert, key), [issue(5)] * 2, strict=True):
        path.write_bytes(content)
    options = "--cert", cert, "--key", key, "--webhook", receiver.url
    server = start(*options, authority=issuer / "authority.pem", env=scripted(tmp_path))
    server.port, first = int(server.port), x509.load_pem_x509_certificate(cert.read_bytes())
    assert f"valid until {first.not_valid_after_utc.astimezone():%Y-%m-%d}" in server.log.read_text()
    assert until(receiver.taken)[0]["headline"] == words("certificate-ending", n_days=5)

    cert.write_bytes(renewed := issue(60))
    until(lambda: receiver.taken()[-1]["code"] == "certificate-not-renewed")
    assert presented(server) == first
    key.write_bytes(renewed)
    until(lambda: presented(server) == x509.load_pem_x509_certificate(renewed))
    site = server.client(headers=server.api.headers).get("/site").json()
    assert datetime.fromisoformat(site["certificate_expires_at"]) == presented(server).not_valid_after_utc
    until(lambda: not server.api.get("/site").json()["warnings"])


@pytest.mark.slow
def test_its_own_certificate_is_renewed_while_it_runs(start, until, tmp_path):
    """It lasts 3 s longer than the time within which it is renewed. --lan is kept to loopback."""
    script = (
        "import dataclasses, datetime\nfrom enginear.service.web import certificates as c\n"
        "c._SERVER_LIFE = c._RENEW_WITHIN + datetime.timedelta(days=1, seconds=3)\n"
        "listen = server._listen\nserver._listen = lambda s: listen(dataclasses.replace(s, lan=False))\n"
    )
    server = start("--lan", env=scripted(tmp_path, script))
    server.port, before = int(server.port), server.api.get("/site").json()
    first = presented(server)
    until(lambda: presented(server).not_valid_after_utc > first.not_valid_after_utc)
    after = server.client(headers=server.api.headers).get("/site").json()  # trusts the first authority
    assert after["certificate_sha256"] == before["certificate_sha256"]
    assert after["certificate_expires_at"] > before["certificate_expires_at"]
    assert after["warnings"] == []
