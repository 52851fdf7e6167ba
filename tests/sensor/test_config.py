from pathlib import Path

import pytest

from enginear.errors import BadOption
from enginear.sensor.config import Source, read_config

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
    ("text", "words"),
    [
        ("", "`server` is missing"),
        (SERVER, "nothing to listen to"),
        ("server = “https://plant”", "straight quotes"),
        (f'{SERVER}token = "secret"', "ENGINEAR_TOKEN"),
        (f'{SERVER}[source]\nmachine = "a"', "two brackets"),
        (GOOD.replace("channel", "chanel"), "source 2: There is no setting `chanel`"),
        (GOOD.replace("= 2", '= "2"'), "`channel` must be a whole number"),
        (GOOD.replace("= 2", "= 0"), "count from 1"),
        (GOOD.replace('"b"', '"a"'), "listed 2 times"),
        (GOOD.replace('"b"', '"../Roof fan"'), "id, not its name"),
        (GOOD.replace('"USB"', '"2"'), "can change at a reboot"),
        (GOOD.replace("https", "http"), "Write https"),
        (GOOD.replace(":8000", ":8000/#token=secret"), "address alone"),
        (GOOD.replace('device = "USB"', 'stream = "file:///secret"'), "starts with rtsp://"),
        (GOOD + 'stream = "rtsp://a:secret@cam"', "one of device, stream and stdin"),
        (GOOD + 'stream = "rtsp://a:secret@cam', "straight quotes"),
        pytest.param("#" * 1_000_001, "over 1 MB", id="huge"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="nested"),
        pytest.param("a = " + "9" * 5000, "digits", id="long number"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    (path := tmp_path / "sensor.toml").write_text(text, encoding="utf-8")
    with pytest.raises(BadOption, match=words) as raised:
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
