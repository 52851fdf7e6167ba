"""A microphone with two channels, through PortAudio and ALSA to a PulseAudio null sink."""

import signal
import subprocess
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from enginear.audio import microphone
from enginear.errors import UnreadableSound
from enginear.sensor import running, sources
from enginear.sensor.config import Source
from enginear.sensor.microphone import lasting_microphone
from tests.audio.test_microphone import rig  # noqa: F401

pytestmark = pytest.mark.slow
PATIENCE_S = 180


@pytest.fixture
def sound_server(rig, monkeypatch):  # noqa: F811
    for name, value in rig.env.items():
        monkeypatch.setenv(name, value)
    return rig.server


def hears_a_tone(hz):
    """Stands in for a listener."""
    heard, interrupted = threading.Event(), threading.Event()

    def feed(samples, rate_hz):
        loudest_hz = np.abs(np.fft.rfft(samples)).argmax() * rate_hz / max(1, len(samples))
        if abs(loudest_hz - hz) < 50:
            heard.set()

    return SimpleNamespace(feed=feed, interrupt=interrupted.set, heard=heard, interrupted=interrupted)


def test_each_channel_has_its_listener_and_a_frozen_device_is_opened_again(
    sound_server, tmp_path, monkeypatch
):
    tones = np.sin(2 * np.pi * np.arange(48_000)[:, None] / 48_000 * [1000, 3000])
    soundfile.write(tmp_path / "tones.wav", 0.3 * tones, 48_000)
    monkeypatch.setattr(sources, "STALL_S", 3)
    left, right, stop = hears_a_tone(1000), hears_a_tone(3000), threading.Event()
    source = Source(device="bench (hw:7,0)")  # as it was listed before a reboot
    reader = threading.Thread(target=running.follow_source, args=[source, [(1, left), (2, right)], stop])

    def both_hear():
        for _ in range(PATIENCE_S):
            subprocess.run(["paplay", tmp_path / "tones.wav"], check=True)
            if left.heard.is_set() and right.heard.is_set():
                return True
        return False

    reader.start()
    try:
        assert both_hear()
        left.interrupted.clear()
        sound_server.send_signal(signal.SIGSTOP)
        assert left.interrupted.wait(PATIENCE_S)
        left.heard.clear()
        right.heard.clear()
        sound_server.send_signal(signal.SIGCONT)
        assert both_hear()
    finally:
        stop.set()
        reader.join()


def test_a_missing_microphone_is_named(sound_server):
    with pytest.raises(UnreadableSound, match="No microphone matches 'USB'"):
        next(sources.blocks(Source(device="USB"), n_channels=1))


def test_twins_are_told_apart_by_their_ports_also_after_their_numbers_swap(monkeypatch, tmp_path):
    """The cards are laid out as in Linux's /sys, and PortAudio's list is scripted."""
    usb = tmp_path / "devices/pci0000:00/0000:00:14.0"

    def boot(*paths):
        monkeypatch.setattr(microphone, "_CARDS", cards := Path(tempfile.mkdtemp(dir=tmp_path)))
        names = ["HDA Intel: Analog (hw:0,0)"]
        for number, path in enumerate(paths, start=1):
            (card := usb / path / f"sound/card{number}").mkdir(parents=True, exist_ok=True)
            (cards / card.name).symlink_to(card)
            names.append(f"USB PnP: Audio (hw:{number},0)")
        usual = {"max_input_channels": 1, "default_samplerate": 48_000}
        listed = [usual | {"index": index, "name": name} for index, name in enumerate(names)]
        scripted = SimpleNamespace(default=SimpleNamespace(device=[0, 0]), query_devices=lambda: listed)
        monkeypatch.setattr(microphone, "_sounddevice", lambda: scripted)

    def chosen(*asked):
        return [lasting_microphone(one).number for one in asked]

    ports = "usb-0000:00:14.0-1", "usb-0000:00:14.0-1.3"
    boot("usb1/1-1/1-1:1.0", "usb1/1-1/1-1.3/1-1.3:1.0")
    assert [device.port for device in microphone.list_microphones()] == [None, *ports]
    assert chosen(*ports, "(hw:2,0)", "hw:1,0", "") == [1, 2, 2, 1, 0]
    with pytest.raises(UnreadableSound, match=f"{ports[1]},"):
        chosen("USB PnP: Audio (hw:2,0)")
    boot("usb3/3-1/3-1.3/3-1.3:1.0", "usb3/3-1/3-1:1.0")
    assert chosen(*ports) == [2, 1]
    boot("usb1/1-1/1-1.3/1-1.3:1.0")
    for gone in (ports[0], "(hw:2,0)"):
        with pytest.raises(UnreadableSound, match="No microphone matches"):
            chosen(gone)
    boot("not-usb-1", "not-usb-2")
    assert chosen("USB PnP: Audio (hw:2,0)") == [2]


def test_a_cards_number_alone_is_never_the_default_microphone(sound_server):
    with pytest.raises(UnreadableSound, match=r"No microphone matches '\(hw:2,0\)'"):
        next(sources.blocks(Source(device="(hw:2,0)"), n_channels=1))
