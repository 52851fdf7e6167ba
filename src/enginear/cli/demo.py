"""enginear demo"""

from __future__ import annotations

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from enginear.atomic import write_atomically
from enginear.cli.console import paragraph, progress_bar, say
from enginear.cli.options import local_cores
from enginear.errors import CannotWrite
from enginear.progress import Progress

if TYPE_CHECKING:
    from enginear.arrays import Samples
    from enginear.evaluation.result import Evaluation

_FOLDER = Path("enginear-demo")
_MODEL = _FOLDER / "motor.enginear"
_MARK = _FOLDER / "README.txt"
_MARK_TEXT = b"""Made by `enginear demo`. All the sound here is simulated.

train/           six recordings of each condition
test/            other recordings, which the model has not heard
motor.enginear   the model trained on train/
engine/          an idling engine: healthy, a diesel, and with five faults

Running the demo again rewrites these recordings and that model, and leaves any other file alone.
"""
_SEEDS = {"train": range(1, 7), "test": range(7, 11)}


def demo() -> None:
    """Train and test on a simulated motor, and leave its recordings and model in ./enginear-demo."""
    _claim_folder()
    paragraph("All sound in this demo is simulated: an induction motor in the paper's eight conditions.")
    say()
    with progress_bar() as progress:
        train, test = _record("train", progress), _record("test", progress)

        from enginear.evaluation.evaluate import evaluate

        evaluation = evaluate(train, test=test, jobs=local_cores(), progress=progress)
    _record_engine()
    assert evaluation.model
    evaluation.model.save(_MODEL)
    _show(evaluation)


def _claim_folder() -> None:
    """Write the marker file first, so that an interrupted demo can be run again."""
    with suppress(OSError):
        if _MARK.read_bytes().startswith(_MARK_TEXT.splitlines()[0]):
            return
    with suppress(OSError):
        _FOLDER.rmdir()  # only if it is empty
    if os.path.lexists(_FOLDER):
        raise CannotWrite(
            f"{_FOLDER} is already here, and the demo did not make it. Rename it, or run from another folder."
        )
    write_atomically(_MARK, _MARK_TEXT)


def _record(part: str, progress: Progress) -> dict[str, list[Path]]:
    from enginear.datasets.simulated import CONDITIONS, simulate

    paths: dict[str, list[Path]] = {}
    for done, condition in enumerate(CONDITIONS):
        progress(f"Simulating recordings to {part} on", done, len(CONDITIONS))
        paths[condition] = [_FOLDER / part / condition / f"take-{seed:02}.wav" for seed in _SEEDS[part]]
        for seed, path in zip(_SEEDS[part], paths[condition], strict=True):
            _write(path, simulate(condition, seed=seed))
    return paths


def _record_engine() -> None:
    from enginear.datasets.simulated import ENGINE_CONDITIONS, simulate_engine

    for condition in ENGINE_CONDITIONS:
        _write(_FOLDER / "engine" / f"{condition}.wav", simulate_engine(condition, seed=1))


def _write(path: Path, samples: Samples) -> None:
    import soundfile

    from enginear.datasets.simulated import RATE_HZ

    content = io.BytesIO()
    soundfile.write(content, samples, RATE_HZ, "PCM_16", format="WAV")
    write_atomically(path, content.getvalue())


def _show(evaluation: Evaluation) -> None:
    from enginear.cli.comparison import show_table
    from enginear.cli.verdicts import VerdictTable
    from enginear.datasets.simulated import NAMEPLATE_RPM, POLES, SUPPLY_HZ
    from enginear.evaluation import wording

    paragraph(f"{wording.protocol_phrase(evaluation)} The first test recording of each condition:")
    say()
    table, trials = VerdictTable(evaluation.labels), evaluation.naming[0].trials
    for trial in trials[:: len(_SEEDS["test"])]:
        table.add(str(Path(trial.example.name).relative_to(_FOLDER)), trial.verdict)
    show_table(wording.comparison(evaluation), intervals_from=-1)
    say()
    paragraph(
        "Simulated faults are cleaner than real ones. These scores show that the software works, and say "
        "nothing about its accuracy on your machine."
    )
    nameplate = f"--rpm {NAMEPLATE_RPM:g} --supply {SUPPLY_HZ:g} --poles {POLES} --bearing 6205"
    say(f"\nThe recordings and the model are in {_FOLDER}. Next:", style="bold")
    for command in (
        f"diagnose {_MODEL} {_FOLDER / 'test'}",
        f"info {_MODEL}",
        f"explain {_FOLDER / 'test' / 'bearing' / 'take-07.wav'} {nameplate}",
        f"explain {_FOLDER / 'engine'} --cylinders 4",
        f"evaluate {_FOLDER / 'train'} --report {_FOLDER / 'report.html'}",
        f"train {_FOLDER / 'train'} -o {_FOLDER / 'mine.enginear'}",
    ):
        say(f"  enginear {command}")
