"""Remake the pictures of reports in the docs, from simulated sound. Needs Chromium on the PATH.

python docs/images/make.py
"""

import io
import shutil
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image
from playwright.sync_api import sync_playwright

from enginear.datasets.simulated import RATE_HZ, simulate

HERE = Path(__file__).parent
VIEWPORT = {"width": 860, "height": 1500}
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


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        record(folder := Path(scratch))
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport=VIEWPORT)
        for name, (command, strips) in REPORTS.items():
            enginear(f"{command} --report {name}.html", folder)
            page.goto((folder / f"{name}.html").as_uri())
            pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
            picture = Image.fromarray(np.vstack([pixels[top:bottom] for top, bottom in strips]))
            picture.quantize(128, Image.Quantize.FASTOCTREE).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
