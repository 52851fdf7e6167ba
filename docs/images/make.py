"""Remake the pictures in the docs, from simulated sound. Needs Chromium on the PATH.

python docs/images/make.py [reports|phone]
"""

import io
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import httpx
import numpy as np
import soundfile
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from enginear.datasets.simulated import RATE_HZ, simulate

HERE = Path(__file__).parent
VIEWPORT = {"width": 860, "height": 1500}
PHONE, GAP = {"width": 390, "height": 800}, 24
# Each picture's command, and the strips of its report that are shown, in pixels from the top.
REPORTS = {
    "explain": (
        "explain enginear-demo/test/bearing/take-07.wav --rpm 1750 --bearing 6205",
        [(20, 215), (835, 1188)],
    ),
    "engine": ("explain enginear-demo/engine/knock.wav --cylinders 4", [(20, 235), (470, 838)]),
    "trend": ("trend rounds --rpm 1750", [(20, 215), (555, 868)]),
    "timeline": ("timeline good.enginear night-shift.wav", [(20, 820)]),
    "evaluation": ("evaluate enginear-demo/train", [(20, 690)]),
}


def enginear(command: str, folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "enginear", *command.split()], cwd=folder, check=True)


def sound(condition: str, seed: int) -> np.ndarray:
    """At one level, as from a recorder that stays in its place."""
    samples = simulate(condition, seed=seed, duration_s=10)
    return 0.03 * samples / samples.std()


def record(folder: Path) -> None:
    enginear("demo", folder)
    enginear("train enginear-demo/train/healthy -o good.enginear", folder)
    (folder / "rounds").mkdir()
    for week in range(16):
        damage = max(0, week - 8) / 5
        samples = sound("healthy", week) + damage * sound("bearing", week)
        day = date(2024, 3, 4) + timedelta(weeks=week)
        soundfile.write(folder / "rounds" / f"pump-{day}.wav", samples, RATE_HZ)
    shift = [simulate("healthy", seed=1, duration_s=60), simulate("bearing", seed=1, duration_s=30)]
    soundfile.write(folder / "night-shift.wav", np.concatenate([0.03 * x / x.std() for x in shift]), RATE_HZ)


def save(name: str, pixels: np.ndarray) -> None:
    picture = Image.fromarray(pixels).quantize(128, Image.Quantize.FASTOCTREE)
    picture.save(HERE / f"{name}.png", optimize=True)


def pixels_of(screenshot: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(screenshot)).convert("RGB"))


def reports(browser: Browser, folder: Path) -> None:
    record(folder)
    page = browser.new_page(viewport=VIEWPORT)
    for name, (command, strips) in REPORTS.items():
        enginear(f"{command} --report {name}.html", folder)
        page.goto((folder / f"{name}.html").as_uri())
        pixels = pixels_of(page.screenshot())
        save(name, np.vstack([pixels[top:bottom] for top, bottom in strips]))


def wait_until(is_done: Callable[[], object]) -> None:
    for _ in range(240):
        with suppress(httpx.TransportError):
            if is_done():
                return
        time.sleep(0.5)
    raise TimeoutError("The service did not get ready.")


@contextmanager
def service(folder: Path) -> Iterator[tuple[str, httpx.Client]]:
    """A new service on loopback. Yields its address, and a client of its API."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, token = f"http://127.0.0.1:{port}", secrets.token_hex()
    command = [sys.executable, "-m", "enginear", "serve", "--data", folder / "site", "--port", str(port)]
    # Without the user's own settings, which could send the demo's alarms to real people.
    settings = {name: value for name, value in os.environ.items() if not name.startswith("ENGINEAR_")}
    api = httpx.Client(base_url=f"{url}/api/v1", headers={"Authorization": f"Bearer {token}"}, timeout=120)
    with api, subprocess.Popen(command, env=settings | {"ENGINEAR_TOKEN": token}) as server:
        try:
            wait_until(lambda: api.get("/site").is_success)
            yield url, api
        finally:
            server.terminate()


def phone(browser: Browser, folder: Path) -> None:
    """Three screens of the app, after the demo motor's bearing has failed."""
    with service(folder) as (url, api):
        motor = api.post("/demo").json()["id"]
        wait_until(lambda: not any(machine["training"] for machine in api.get("/machines").json()))
        recording = api.post(f"/machines/{motor}/simulated", json={"condition": "bearing"}).json()["id"]
        wait_until(lambda: len(api.get("/actions").json()) == 2)
        token = api.post("/phones", json={"person": "Technician"}).json()["token"]
        page = browser.new_page(viewport=PHONE, device_scale_factor=1.5, locale="en-GB")
        page.goto(f"{url}/#token={token}")
        screens = []
        for path, awaited in (
            ("/", "a.action"),
            (f"/recordings/{recording}", "canvas"),
            (f"/machines/{motor}", "[role=img][aria-label^=Change] canvas"),
        ):
            page.wait_for_load_state("networkidle")
            page.evaluate("path => { location.hash = path }", path)
            shown = page.locator(awaited).first
            shown.wait_for()
            if path.startswith("/machines"):
                shown.evaluate("chart => { chart.scrollIntoView(); scrollBy(0, -85) }")
            screens.append(
                np.pad(pixels_of(page.screenshot()), ((0, 0), (0, GAP), (0, 0)), constant_values=255)
            )
        save("phone", np.hstack(screens)[:, :-GAP])


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    makers = {"reports": reports, "phone": phone}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        for name in sys.argv[1:] or makers:
            makers[name](browser, Path(scratch))


if __name__ == "__main__":
    main()
