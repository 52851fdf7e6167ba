"""What each release wrote and answered, as make_fixtures.py kept it.

These tests use only documented names, the command line and the HTTP API, so they outlive any change inside.
Where one fails, mend the code: a release's files are never made again.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import enginear

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/service.json"))
# Sentences may be reworded, so long as one is still there.
WORDING = {"advice", "headline", "measured_fault", "next_step", "notes", "reading_notes", "reason", "trust"}
HEALTHY, BEARING = "sounds/healthy.flac", "sounds/bearing.flac"  # fresh recordings of trained conditions
FAULTY = {
    f"sounds/{name}.flac"
    for name in (
        "bearing",
        "rotor-unbalance",
        "untrained",
        "changing",
        "start-up",
        "blend-30",
        "blend-47",
        "blend-70",
    )
}
TOLERANCE = 2e-3  # float32 features differ a little from one processor to the next


def _differences(now, then, where):
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{where}.{key} is gone"
            elif key in WORDING | {"warnings"}:
                if _n_sentences(now[key]) != _n_sentences(value):
                    yield f"{where}.{key} is {now[key]!r}, and was {value!r}"
            else:
                yield from _differences(now[key], value, f"{where}.{key}")
    elif isinstance(then, list) and isinstance(now, list | tuple) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then, strict=True)):
            yield from _differences(*pair, f"{where}[{index}]")
    elif now != (pytest.approx(then, abs=TOLERANCE) if isinstance(then, float) else then):
        yield f"{where} is {now!r}, and was {then!r}"


def _n_sentences(value):
    sentences = value if isinstance(value, list | tuple) else [value]
    return sum(isinstance(sentence, str) and bool(sentence.strip()) for sentence in sentences)


@pytest.fixture(scope="session")
def differences():
    """Where an answer departs from the release's. It may have new keys and other wording."""
    return lambda now, then: list(_differences(now, then, "answer"))


def _is_ok(verdict):
    return verdict["status"] == "match" and verdict["label"] == "healthy"


def _is_alarm(verdict):
    return verdict["status"] == "unknown" or (verdict["status"] == "match" and not _is_ok(verdict))


def _best_guess(verdict):
    return max(verdict["probabilities"], key=verdict["probabilities"].get, default=None)


def _broken_promises(new, old):
    path = old["path"]
    if old["status"] == "unusable" and not old["probabilities"] and new["status"] != "unusable":
        yield f"{path} is judged, and could not be"
    if old["probabilities"] and _best_guess(new) != _best_guess(old):
        yield f"{path} is most like {_best_guess(new)}, and was most like {_best_guess(old)}"
    if new["status"] == "match" and new["label"] != _best_guess(new):
        yield f"{path} is matched to {new['label']}, which is not the best guess"
    if path == HEALTHY and _is_ok(old) and not _is_ok(new):
        yield f"{path} no longer passes: {new}"
    if path == BEARING and _is_alarm(old) and not _is_alarm(new):
        yield f"{path} no longer raises an alarm: {new}"
    if path in FAULTY and _is_ok(new) and not _is_ok(old):
        yield f"{path} has a fault, and now passes"


@pytest.fixture(scope="session")
def verdict_differences(differences):
    """A released model keeps its best guess, passes its healthy sound and alarms on a clear fault.

    A later detector may judge borderline sound otherwise, but passes no fault that the release held back.
    """

    def verdict_differences(now, then):
        found = []
        for new, old in zip(now, then, strict=True):
            found += differences(new, {key: old[key] for key in ("path", "duration_s", "level_db")})
            found += _broken_promises(new, old)
        return found

    return verdict_differences


@pytest.fixture(scope="session")
def archive():
    """The folder that holds sounds/, which every release judged."""
    return Path(__file__).parent / "0.1.0"


@pytest.fixture(scope="session", params=RELEASES, ids=lambda path: path.name)
def release(request):
    """The folder of one release's files. Copy whatever a test would change."""
    return request.param


@pytest.fixture(scope="session")
def kept(release):
    return lambda name: json.loads((release / name).read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def is_older_method(release):
    """A model's fingerprint covers the method that it is used with."""
    first_row = json.loads((release / "results.jsonl").read_text(encoding="utf-8").splitlines()[0])
    return enginear.load(release / "models/default.enginear").fingerprint != first_row["model"]


@pytest.fixture(scope="session")
def command():
    def command(*arguments, cwd=None):
        line = [sys.executable, "-m", "enginear", *map(str, arguments)]
        return subprocess.run(line, cwd=cwd, capture_output=True, encoding="utf-8", check=False)

    return command
