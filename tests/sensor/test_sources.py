"""Streams and certificates, from servers of these tests' own on loopback."""

import hashlib
import io
import signal
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice

import numpy as np
import pytest
import soundfile

from enginear.errors import UnreadableSound
from enginear.sensor import sources
from enginear.sensor.client import Client, Untrusted
from enginear.sensor.config import Channel, Config, Source
from enginear.service.store.files import Files
from enginear.service.web.certificates import own_certificate

NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, (32_000, 2))


@contextmanager
def serving(pages, tls=None):
    """Gives its address, and the Authorization headers that it was sent."""
    tokens = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.extend(self.headers.get_all("Authorization", []))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(pages[self.path])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tls.cert, tls.key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}", tokens
        server.shutdown()


@pytest.fixture
def tls(tmp_path):
    return own_certificate(Files(tmp_path), ["127.0.0.1", "localhost"], reached_as="127.0.0.1")


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def until_it_fails(source):
    heard = []
    with pytest.raises(UnreadableSound) as raised:
        heard.extend(samples for _, samples in sources.blocks(source, n_channels=1))
    return heard, raised.value.message


def test_an_encrypted_stream_gives_every_channel_if_its_certificate_is_trusted(tls, tmp_path):
    soundfile.write(wav := io.BytesIO(), NOISE, 16_000, "PCM_16", format="WAV")
    with serving({"/a?pwd=secret": wav.getvalue()}, tls) as (url, _):
        url = url.replace("127.0.0.1", "localhost")
        heard, cause = until_it_fails(Source(stream=f"{url}/a?pwd=secret"))
        assert (heard, "secret" in cause, "certificate" in cause) == ([], False, True)
        heard, cause = until_it_fails(Source(stream=f"{url}/a?pwd=secret", ca=tmp_path / "authority.pem"))
    assert np.concatenate(heard) == pytest.approx(NOISE, abs=1e-4)


@pytest.mark.slow
def test_a_half_open_stream_is_given_up(camera, monkeypatch):
    stream = camera(NOISE[:, 0], 16_000)
    monkeypatch.setattr(sources, "STALL_S", 4)
    blocks = sources.blocks(Source(stream=stream.url), n_channels=1)
    assert {rate_hz for rate_hz, _ in islice(blocks, 3)} == {16_000}
    stream.server.send_signal(signal.SIGSTOP)
    with pytest.raises(UnreadableSound):
        list(blocks)


@pytest.mark.slow
def test_a_wrong_password_is_named_and_not_shown(camera):
    _, cause = until_it_fails(Source(stream=camera(NOISE[:, 0], 16_000).url.replace("cam-", "bad-")))
    assert ("401" in cause, "bad-" in cause) == (True, False)


def test_the_token_goes_only_to_a_service_whose_certificate_is_verified(tls, tmp_path):
    (other := tmp_path / "other").mkdir()
    stranger = own_certificate(Files(other), ["127.0.0.1"], reached_as="127.0.0.1")
    pages = {"/certificate.crt": tls.authority_der, "/api/v1/sensor/machines": b"[]"}

    def ask(url, **trust):
        config = Config(server=url, channels=(Channel("m", Source()),), data=tmp_path, **trust)
        return Client(config, "secret").assignments()

    with serving(pages, stranger) as (url, tokens):  # it shows the right authority, which is public
        for trust in ({}, {"fingerprint": tls.fingerprint}, {"fingerprint": stranger.fingerprint}):
            with pytest.raises(Untrusted):
                ask(url, **trust)
    assert tokens == []
    with serving(pages, tls) as (url, tokens):
        assert ask(url, fingerprint=hashlib.sha256(tls.authority_der).hexdigest()) == []
        assert ask(url, ca=tmp_path / "authority.pem") == []
    assert tokens == ["Bearer secret"] * 2


@pytest.mark.slow
def test_a_camera_without_sound_is_told_to_turn_its_microphone_on(camera):
    picture_alone = "-re -f lavfi -i testsrc=size=64x48:rate=10 -map 1:v -c:v mpeg4"
    _, cause = until_it_fails(Source(stream=camera(NOISE[:, 0], 16_000, encoding=picture_alone).url))
    assert cause.code == "stream-without-sound"


@pytest.mark.slow
def test_rtsps_gives_sound_only_if_its_certificate_is_trusted(camera, tls, tmp_path):
    pytest.importorskip("av", minversion="16")
    url = camera(NOISE[:, 0], 16_000, tls=tls).url
    with pytest.raises(UnreadableSound, match="certificate"):
        next(sources.blocks(Source(stream=url), n_channels=1))
    assert next(sources.blocks(Source(stream=url, ca=tmp_path / "authority.pem"), n_channels=1))[1].any()
