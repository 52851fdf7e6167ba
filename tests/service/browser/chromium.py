"""Real Chromium at a phone's size, with files for its microphone and camera."""

import os
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

SCREENSHOTS = os.environ.get("ENGINEAR_SCREENSHOTS")  # a folder, to look at every page
PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
]
MICROPHONE_HZ = 48_000
# Gives the controls that are too small for a thumb, and whether the page is wider than the screen.
MISFITS = """() => [...document.querySelectorAll("a, button, select, summary, input:not([type=checkbox])")]
    .filter((e) => e.checkVisibility() && e.getBoundingClientRect().height < 47.5)
    .map((e) => e.outerHTML)
    .concat(document.documentElement.scrollWidth > document.body.clientWidth ? ["too wide"] : [])"""


def as_a_microphone_hears(samples, rate_hz, *, hiss=True):
    """Without hiss above the recording's own band, it is a headset's sound."""
    heard = resample_poly(samples, MICROPHONE_HZ, rate_hz, window=("kaiser", 10))
    if not hiss:
        return heard
    hz = np.fft.rfftfreq(len(heard), 1 / MICROPHONE_HZ)
    spectrum = np.fft.rfft(heard)
    level = np.median(abs(spectrum[(hz > 0.35 * rate_hz) & (hz < 0.42 * rate_hz)]))
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(hz)))
    return np.fft.irfft(spectrum + 0.2 * level * phases * (hz > 0.55 * rate_hz), len(heard))


class Phone:
    def __init__(self, context, microphone, expect, page=None):
        self.context, self._microphone, self.expect = context, microphone, expect
        self.page = page or context.pages[0]
        self.faults, self.requested = [], []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda said: "Security Policy" in said.text and self.faults.append(said.text))
        context.on("request", lambda request: self.requested.append(request.url))

    def open(self, url):
        self.page.goto(url)

    def open_untrusted(self, url):
        """The browser warns of the certificate, and the person goes on."""
        with self.page.expect_event("requestfailed") as failed:
            self.page.evaluate("url => { location.href = url }", url)
        assert "ERR_CERT_AUTHORITY_INVALID" in failed.value.failure
        self.page.click("#details-button")
        self.page.click("#proceed-link")

    def pair(self, server, phone=None):
        """With the site's own token, or that of a phone from `as_phone`."""
        self.open(f"{server.url}/#token={phone['token'] if phone else server.token}")
        if not phone:
            self.press("Not now")
        self.expect(self.page.get_by_label("Settings")).to_be_visible()
        return self

    def run(self, script):
        return self.page.evaluate(script)

    def wait_for(self, script):
        self.page.wait_for_function(script)

    def visit(self, path):
        self.page.evaluate("path => { location.hash = path }", path)

    def come_back(self):
        """As when the phone is taken out again, which brings the page up to date."""
        self.run("() => document.dispatchEvent(new Event('visibilitychange'))")

    def press(self, name, *, exact=False):
        page, named = self.page, {"name": name, "exact": exact}
        controls = page.get_by_role("button", **named).or_(page.get_by_role("link", **named))
        controls.or_(page.locator("summary", has_text=name)).first.click()

    def answer(self, words):
        button = self.page.get_by_role("dialog").get_by_role("button", name=words).element_handle()
        button.click()
        self.page.wait_for_function("button => !button.isConnected", arg=button)

    def fill(self, label, text):
        self.page.get_by_label(label).first.fill(text)

    def tick(self, label):
        self.page.get_by_label(label).check()

    def choose(self, button, content, name="memo.wav"):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})

    def upload(self, machine, content, name="memo.wav"):
        self.visit(f"{machine.path}/record")
        self.choose("Upload a voice memo", content, name)
        self.wait_for("() => location.hash.startsWith('#/recordings/')")

    def sees(self, text):
        self.expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def lacks(self, text):
        self.expect(self.page.get_by_text(text).filter(visible=True)).to_have_count(0)

    def shows(self, state, text=""):
        self.expect(self.page.locator(f".banner.{state}")).to_contain_text(text)

    def lists(self, *names):
        self.expect(self.page.locator("main .row strong, .machines a")).to_have_text(list(names))

    def hears(self, samples, rate_hz, **options):
        """Chromium reads the file anew each time the microphone is opened."""
        heard = as_a_microphone_hears(samples, rate_hz, **options)
        soundfile.write(self._microphone, heard, MICROPHONE_HZ, "PCM_16")

    def look(self, name):
        """Checks that the page suits a thumb and a narrow screen."""
        assert self.run(MISFITS) == [], name
        for size, viewport in {"desktop": DESKTOP, "phone": PHONE}.items() if SCREENSHOTS else ():
            self.page.set_viewport_size(viewport)
            self.run("() => scrollTo(0, 0)")
            for scheme in ("dark", "light"):
                self.page.emulate_media(color_scheme=scheme)
                self.run(
                    "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
                )
                self.page.screenshot(path=Path(SCREENSHOTS) / f"{size}-{scheme}-{name}.png", full_page=True)
