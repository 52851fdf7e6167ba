"""A camera on loopback: a real MediaMTX that asks for a password, fed by ffmpeg."""

import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from tests.processes import free_port

_INSTALLED = Path(__file__).parents[1] / ".mediamtx/bin"  # by .ci/run
_SETTINGS = """
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: no
hls: no
webrtc: no
srt: no
authInternalUsers:
  - {{user: any, permissions: [{{action: publish}}]}}
  - {{user: viewer, pass: {password}, permissions: [{{action: read}}]}}
paths:
  pump:
"""
_ENCRYPTED = """
rtspEncryption: optional
rtspsAddress: 127.0.0.1:{port}
rtspServerCert: {cert}
rtspServerKey: {key}
"""


def find_mediamtx():
    return shutil.which("ffmpeg") and (shutil.which("mediamtx") or shutil.which("mediamtx", path=_INSTALLED))


class Camera:
    """Plays `sound` over and over, at `pace` times its own speed. Set another at any time.

    `encoding` is ffmpeg's. With `tls`, a certificate for localhost, it is read over rtsps.
    """

    password = "cam-s3cret"

    def __init__(self, folder, sound, rate_hz, *, pace=1.0, encoding="-c:a pcm_s16be", tls=None):
        self.sound, self._rate_hz, self._pace, self._folder = sound, rate_hz, pace, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"rtsp://viewer:{self.password}@127.0.0.1:{self._port}/pump"
        self._processes, self._encoding, self._more = [], encoding, ""
        if tls:
            self._more = _ENCRYPTED.format(port=(port := free_port()), cert=tls.cert, key=tls.key)
            self.url = f"rtsps://viewer:{self.password}@localhost:{port}/pump"

    def start(self):
        settings, log = self._folder / "mediamtx.yml", self._folder / "mediamtx.log"
        settings.write_text(_SETTINGS.format(port=self._port, password=self.password) + self._more)
        with log.open("w") as output:
            self.server = subprocess.Popen([find_mediamtx(), settings], stdout=output, stderr=output)
        self._processes = [self.server]
        self._wait_for("listener opened", log)
        command = (
            f"ffmpeg -loglevel quiet -probesize 32 -f s16le -ar {self._rate_hz} -ac 1 -i - {self._encoding}"
        )
        to = f"-f rtsp -rtsp_transport tcp rtsp://127.0.0.1:{self._port}/pump"
        ffmpeg = subprocess.Popen(f"{command} {to}".split(), stdin=subprocess.PIPE, bufsize=0)
        self._processes.append(ffmpeg)
        threading.Thread(target=self._play, args=[ffmpeg.stdin], daemon=True).start()
        self._wait_for("is publishing", log)
        opened = re.findall(r"listener opened on (\S*):", log.read_text())
        assert opened == ["127.0.0.1"] * (1 + bool(self._more)), "MediaMTX opened more than RTSP"
        return self

    def _wait_for(self, words, log):
        while words not in log.read_text():
            assert all(process.poll() is None for process in self._processes), log.read_text()
            time.sleep(0.02)

    def _play(self, pipe):
        position, step, began = 0, self._rate_hz // 10, time.monotonic()
        with suppress(BrokenPipeError), pipe:
            while True:
                samples = np.take(self.sound, range(position, position + step), mode="wrap")
                pipe.write(np.round(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
                position += step
                time.sleep(max(0, began + position / self._rate_hz / self._pace - time.monotonic()))

    def kill(self):
        for process in self._processes:
            process.kill()
            process.wait()


@pytest.fixture
def camera(tmp_path):
    """Starts a Camera, which is ended with the test."""
    if not find_mediamtx():
        pytest.skip("needs ffmpeg, and MediaMTX: micromamba install -c conda-forge mediamtx")
    made = []

    def camera(sound, rate_hz, **options):
        made.append(Camera(tmp_path, sound, rate_hz, **options))
        return made[-1].start()

    yield camera
    for one in made:
        one.kill()
