from pathlib import Path

import pytest

from enginear.errors import BadOption
from enginear.sensor.config import Source, read_config
from tests.codes import raises

SERVER = 'server = "https://plant:8000"\n'
GOOD = f"""{SERVER}ca = "authority.pem"
[[source]]  # Kühler
machine = "a"
device = "USB"
[[source]]
machine = "b"
device = "USB"
channel = 2
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    (path := tmp_path / "sensor.toml").write_bytes(GOOD.replace("\n", "\r\n").encode(encoding))
    config = read_config(path, data=Path("state"))
    assert [(one.machine_id, one.number) for one in config.channels] == [("a", 1), ("b", 2)]
    assert {one.source for one in config.channels} == {Source(device="USB")}  # so it is opened once
    assert (config.ca, config.data) == (tmp_path / "authority.pem", Path("state"))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "setting-missing"),
        (SERVER, "no-sources"),
        ("server = “https://plant”", "not-toml"),
        (f'{SERVER}token = "secret"', "token-in-file"),
        (f'{SERVER}[source]\nmachine = "a"', "source-not-a-list"),
        (GOOD.replace("channel", "chanel"), "no-such-setting"),
        (GOOD.replace("= 2", '= "2"'), "wrong-type"),
        (GOOD.replace("= 2", "= 0"), "bad-sensor-channel"),
        (GOOD.replace('"b"', '"a"'), "machine-repeated"),
        (GOOD.replace('"b"', '"../Roof fan"'), "bad-machine-id"),
        (GOOD.replace('"USB"', '"2"'), "device-by-number"),
        (GOOD.replace("https", "http"), "server-not-encrypted"),
        (GOOD.replace(":8000", ":8000/#token=secret"), "bad-server-address"),
        (GOOD.replace('device = "USB"', 'stream = "file:///secret"'), "bad-stream-address"),
        (GOOD + 'stream = "rtsp://a:secret@cam"', "several-sources"),
        (GOOD + 'stream = "rtsp://a:secret@cam', "not-toml"),
        (GOOD + 'stream = ["rtsp://a:secret@cam"]', "wrong-type"),
        (f'{SERVER}source = ["rtsp://a:secret@cam"]', "wrong-type"),
        pytest.param("#" * 1_000_001, "settings-too-large", id="huge"),
        pytest.param("a = " + "[" * 5000, "nested-too-deeply", id="nested"),
        pytest.param("a = " + "9" * 5000, "not-toml", id="long number"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, code):
    (path := tmp_path / "sensor.toml").write_text(text, encoding="utf-8")
    with raises(BadOption, code) as raised:
        read_config(path, data=tmp_path)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:secret@cam:554/live", "rtsp://cam:554"),
        ("rtsp://admin:sec@ret@cam/live", "rtsp://cam"),
        ("rtsp://admin:sec/ret@cam/live", "rtsp://…"),
        ("http://cam/audio?user=admin&pwd=secret", "http://cam"),
        ("http://cam?pwd=sec@ret", "http://…"),
    ],
)
def test_no_password_is_shown(address, shown):
    assert Source(stream=address).title == shown
    assert "sec" not in repr(Source(stream=address))


def test_rtsps_is_refused_where_its_certificate_would_not_be_checked(monkeypatch):
    monkeypatch.setattr("enginear.sensor.config.version", {"av": "15.1.0"}.get)
    with raises(BadOption, "rtsps-unchecked"):
        Source(stream="RTSPS://camera/pump")
    assert Source(stream="https://camera/pump").title == "https://camera"
    monkeypatch.setattr("enginear.sensor.config.version", {"av": "16.0.1"}.get)
    assert Source(stream="rtsps://camera/pump").title == "rtsps://camera"
