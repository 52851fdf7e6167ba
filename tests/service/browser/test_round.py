"""A technician's round, with real recordings, over HTTPS with the service's own certificate."""

import io
import time

import numpy as np
import pytest
import soundfile

pytestmark = pytest.mark.browser


def has_dropout(samples, rate_hz):
    """Whether a millisecond is exactly zero, which the played sound never is."""
    return np.diff(np.flatnonzero(np.r_[1, samples, 1])).max() > rate_hz / 1000


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_the_round(browser, real_data, start, request):
    phone, server, motor = request.getfixturevalue(browser), start("--lan"), real_data / "bldc"

    def record(name):
        # Played forward and back, since the file's silent ends would be a gap where it loops.
        samples, rate_hz = soundfile.read(motor / name)
        steady = samples[rate_hz // 4 : -rate_hz // 4]
        phone.hears(np.r_[steady, steady[::-1]], rate_hz)
        phone.press("Record 10 seconds")
        phone.sees("Microphone: ")

    def sound_of(recording):
        return soundfile.read(io.BytesIO(server.api.get(f"/recordings/{recording['id']}/original").content))

    def record_without_gaps(name, *, healthy=False):
        """A busy computer makes the browser drop sound. The service then asks for another take.

        It usually names the gaps, but can mistake a few for talk. Any other Check is not tried again.
        """
        for _ in range(4):
            n_before = len(machine.get("/recordings"))
            if healthy:
                phone.tick("The machine is running well")
            record(name)
            deadline = time.monotonic() + 120
            while len(made := machine.get("/recordings")) == n_before and time.monotonic() < deadline:
                time.sleep(0.2)
            if made[0]["verdict"]["code"] == "gaps":
                phone.sees("The sound has gaps")
                phone.press("Record again")
            elif made[0]["state"] == "check" and has_dropout(*sound_of(made[0])):
                phone.shows("check")
                phone.visit(f"{machine.path}/record")
            else:
                return
            server.api.delete(f"/recordings/{made[0]['id']}")

    phone.open_untrusted(server.url)
    phone.sees("Scan the pairing code")
    phone.look("pair")
    phone.open(f"{server.url}/#token={server.token}")
    phone.fill("Your name", "Day shift")
    phone.look("name")
    phone.press("Save")
    phone.sees("Hear faults before")
    assert server.token not in phone.run("() => location.href")
    phone.look("welcome")

    phone.press("Add a machine")
    phone.fill("Name", "Roof fan")
    phone.fill("Place", "Roof")
    phone.look("add")
    phone.press("Save")
    phone.shows("learning", "Make 3 recordings")
    phone.look("learning")
    machine = server.machine(phone.run("() => location.hash").rpartition("/")[2])

    for speed in (1750, 1850, 1950):
        phone.press("Record")
        record_without_gaps(f"healthy/M2-{speed}.flac", healthy=True)
        phone.shows("ok", "Confirmed healthy")
    phone.sees("Provisional")

    phone.press("Back")
    phone.shows("ok", "2 more days")
    phone.press("Record", exact=True)
    record_without_gaps("propeller/M2-1850.flac")
    phone.shows("alarm", "The sound has changed")
    phone.sees("Healthy baseline")
    phone.look("alarm")
    phone.press("Details of the evidence")
    phone.sees("Where it differs most from healthy")

    phone.press("Name a new fault")
    phone.fill("Fault", "chipped blade")
    phone.press("Save fault")
    phone.shows("alarm", "Confirmed fault: chipped blade")
    assert machine.trained()["model"]["version"] == 2

    # The next recording is another one, and it is made out of reach.
    server.stop()
    phone.press("Back")
    phone.sees("Out of reach")
    phone.press("Record", exact=True)
    record("propeller/M2-1950.flac")
    phone.shows("unchecked", "Saved on this phone")
    phone.look("offline")
    server = start("--lan", port=server.port)
    phone.wait_for("() => document.querySelector('.banner')?.innerText.includes('chipped blade')")

    last, *earlier = server.machine(machine.id).get("/recordings")
    assert (last["verdict"]["label"], last["label"], len(earlier)) == ("chipped blade", None, 4)
    assert last["signatures"]["sound"]["by"] == "Day shift"
    processing = ("echoCancellation", "noiseSuppression", "autoGainControl")
    assert [last["capture"][name] for name in processing] == [False] * 3
    heard, rate_hz = sound_of(last)
    played, _ = soundfile.read(motor / "propeller/M2-1950.flac")
    assert len(heard) == 10 * rate_hz
    assert 20 * np.log10(heard.std() / played.std()) == pytest.approx(0, abs=1.5)
