import shutil
from datetime import timedelta

import pytest

from enginear.service.store.files import Files
from enginear.service.web import certificates

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_an_admin_sees_a_failing_output_and_tests_it(open_phone, start, receiver, until):
    server = start("--notify", receiver.apprise)
    receiver.status = 500
    server.add_machine("Roof fan").record("bearing", label="rub")
    until(lambda: server.api.get("/alerts").json())
    phone = open_phone().pair(server)
    phone.visit("/settings")
    phone.sees("Failing: it did not take the message.")
    phone.sees("1 change waiting")
    phone.look("outputs")
    phone.press("Send a test")
    phone.sees("The test failed: it did not take the message.")
    phone.answer("Close")

    receiver.status = 200
    phone.press("Send a test")
    phone.sees("The test was sent.")
    phone.look("outputs-tested")
    until(lambda: sorted(receiver.titles()) == ["Alarm: Roof fan", "Test from enginear"])
    until(lambda: not server.api.get("/alerts").json())
    phone.answer("Close")
    phone.sees("Nothing waiting")


def test_a_site_without_outputs_says_so(phone):
    phone.visit("/settings")
    phone.sees("Alarms show only in this app.")


def test_settings_keeps_a_failed_test_and_an_output_that_was_left_out(open_phone, start, receiver):
    receiver.status = 500
    server = start("--notify", receiver.apprise)
    server.add_machine("Roof fan").record("bearing", label="rub")
    server.kill()
    phone = open_phone().pair(start("--webhook", receiver.url))
    phone.visit("/settings")
    phone.press("Send a test")
    phone.answer("Close")
    phone.sees("Failing: it answered 500.")
    phone.sees("Failing: the server was started without it.")
    phone.sees("Undelivered alerts: 1")
    phone.look("outputs-left-out")
    phone.press("Dismiss its alerts")
    phone.answer("Dismiss")
    phone.sees("Undelivered alerts: none")
    phone.lacks("started without it")


def test_a_certificate_near_its_end_shows_on_every_page(open_phone, start, tmp_path, monkeypatch):
    monkeypatch.setattr(certificates, "_SERVER_LIFE", timedelta(days=4))
    own = certificates.own_certificate(Files(tmp_path), [], reached_as="127.0.0.1")
    server = start("--cert", own.cert, "--key", own.key, authority=tmp_path / "authority.pem")
    phone = open_phone(ignore_https_errors=True, locale="en-GB", timezone_id="UTC").pair(server)
    phone.sees("certificate ends in 3 days")
    phone.look("warning")
    phone.press("certificate ends in 3 days")
    phone.sees(f"valid until {own.expires_at.day} {own.expires_at:%b}")
    phone.look("warning-settings")


def test_a_phone_on_hold_is_told_why_and_an_admin_lets_it_in(open_phone, start, run, tmp_path):
    server = start()
    held, client = server.as_phone("Ana")
    server.as_phone("Bo")
    phone = open_phone(service_workers="block").pair(server, held)
    run("backup", tmp_path / "copy", "--data", server.data)
    server.kill()
    shutil.rmtree(server.data)
    run("restore", tmp_path / "copy", "--data", server.data)
    server = start(port=server.port)
    phone.come_back()
    phone.sees("Ask an admin to let this phone in again.")
    phone.look("on-hold")
    phone.pair(server).visit("/phones")
    phone.sees("Let in only the phones that should still work.")
    phone.look("phones-on-hold")
    phone.press("Let in again")
    phone.lists("Ana")
    assert client.get("/site").json()["person"] == "Ana"
