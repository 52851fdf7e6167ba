"""Where a test bench gets each unit's sound: from a microphone, or from a recorder's files."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from enginear.audio.microphone import Device, open_microphone
from enginear.batch.rows import file_stamp
from enginear.batch.task import Task
from enginear.datasets.walking import is_folder, is_recording, visible_entries
from enginear.diagnosis.verdict import Verdict
from enginear.errors import UnreadableSound
from enginear.messages import Message


class Take(NamedTuple):
    """One unit's judged sound."""

    verdict: Verdict
    source: str  # the file or the microphone
    sha256: str | None = None  # of `content`; None where there was no sound
    content: Callable[[], bytes] = bytes  # the sound as a file
    suffix: str = ""


@dataclass(frozen=True)
class FromMicrophone:
    task: Task
    device: Device
    length_s: float

    def __call__(self, serial: str) -> Take:
        """Open the microphone for each unit, so that no buffered sound of the previous unit is judged."""
        task = self.task
        with open_microphone(self.device.number, rate_hz=task.rate_hz, channel=task.channel) as sound:
            blocks, n_wanted = [], max(1, round(self.length_s * sound.rate_hz))
            while n_wanted:
                blocks.append(next(sound.blocks)[:n_wanted])
                n_wanted -= len(blocks[-1])
        samples, wav = np.concatenate(blocks), io.BytesIO()
        soundfile.write(wav, samples, round(sound.rate_hz), format="WAV", subtype="FLOAT")
        verdict = task.model.diagnose(samples, rate=sound.rate_hz)
        verdict = replace(verdict, notes=(*sound.notes, *verdict.notes))
        return Take(
            verdict, self.device.name, hashlib.sha256(wav.getvalue()).hexdigest(), wav.getvalue, ".wav"
        )


@dataclass(frozen=True)
class FromFiles:
    task: Task
    path: Path  # one file, or a folder with a file named for each serial

    def __call__(self, serial: str) -> Take:
        path = self._named(serial) if is_folder(self.path) else self.path
        before, verdict = file_stamp(path), self.task(str(path))
        try:
            sha256 = _sha256(path)
        except OSError as error:
            if verdict.status == "error":
                return Take(verdict, str(path))
            raise UnreadableSound(Message("sound-unhashed", name=str(path))) from error
        if file_stamp(path) != before:
            raise UnreadableSound(Message("changed-while-judged", name=str(path)))

        def content() -> bytes:
            with suppress(OSError):
                if hashlib.sha256(read := path.read_bytes()).hexdigest() == sha256:
                    return read
            raise UnreadableSound(Message("changed-while-judged", name=str(path)))

        return Take(verdict, str(path), sha256, content, path.suffix)

    def _named(self, serial: str) -> Path:
        """Find a serial's file among the folder's entries, so that no serial names a path outside it."""
        try:
            entries = [x for x in visible_entries(self.path) if x.name.rpartition(".")[0] == serial]
        except OSError:
            return self.path  # opening it will report the cause
        if len(found := list(filter(is_recording, entries))) != 1:
            raise UnreadableSound(
                Message("no-file-for-serial", folder=str(self.path), n=len(found), serial=serial)
            )
        return Path(found[0])


def _sha256(path: Path) -> str:
    if not path.is_file():  # opening a pipe again would block
        raise OSError
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
