"""Refuse an overlong text export from its first lines, which is faster than parsing it up to the limit."""

import io
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.audio.recording import Recording
from enginear.errors import SoundTooLong, UnreadableSound
from enginear.messages import Message
from enginear.service import limits
from enginear.service.store.files import DataFolder

_QUICK_BYTES = 4_000_000  # parsed in under a second
_SAMPLE_BYTES = 250_000
_MARGIN = 1.05  # nearer to the limit than this, the reader decides


def refuse_if_too_long(folder: DataFolder, draft: Path, sound: Recording) -> None:
    if draft.stat().st_size < _QUICK_BYTES:
        return
    with draft.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
        if identify(head[:HEAD_BYTES]) is not Format.TEXT or b"\n" not in head:
            return
        n_lines = head.count(b"\n") + sum(part.count(b"\n") for part in iter(partial(file.read, 2**20), b""))
    end = head.rindex(b"\n") + 1
    whole_lines = head[: end + head.startswith(b"\0", end)]  # UTF-16 has one more byte to a line's end
    with folder.draft(io.BytesIO(whole_lines)) as start:
        try:
            samples, rate_hz = replace(sound, source=start, longest_s=None).read(first_s=math.inf)
        except UnreadableSound:
            return  # the complete file may resolve the refusal
    if len(samples) / rate_hz * n_lines / whole_lines.count(b"\n") > _MARGIN * limits.SOUND_S:
        raise SoundTooLong(Message("over-length-limit", name=sound.name, limit_s=limits.SOUND_S))
