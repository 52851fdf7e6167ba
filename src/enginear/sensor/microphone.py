"""Read a microphone in a worker process, because PortAudio lists its devices only once and can hang."""

import os
from collections.abc import Generator
from functools import partial

import numpy as np

from enginear.arrays import Samples
from enginear.audio.microphone import CARD_NUMBER, Device, find_microphone, list_microphones
from enginear.errors import EnginearError, UnreadableSound
from enginear.messages import Message
from enginear.parallel import Worker
from enginear.sensor.config import Source

_BLOCK_S = 0.1
_START_S = 30.0  # time to import PortAudio on a small, busy computer


def microphone_blocks(source: Source, n_channels: int, stall_s: float) -> Generator[tuple[float, Samples]]:
    """Each block with its sample rate. Raises UnreadableSound if none comes for `stall_s`."""
    worker, timeout_s = Worker(), _START_S
    try:
        worker.give(partial(_capture, source, n_channels))
        while not isinstance(block := worker.result(timeout_s), EnginearError):
            yield block
            timeout_s = stall_s
        raise UnreadableSound(block.message)
    except (ChildProcessError, TimeoutError):
        raise UnreadableSound("It has stopped sending sound. Check that it is still connected.") from None
    finally:
        worker.stop()


def _capture(source: Source, n_needed: int) -> Generator[tuple[float, Samples] | EnginearError]:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # ALSA would repeat its complaints in the log at each retry
    try:
        device = lasting_microphone(source.device or "")
        if n_needed > device.n_channels:
            raise UnreadableSound(f"It has no channel {n_needed}, only {device.n_channels}.")
    except EnginearError as error:
        yield error
        return
    import sounddevice

    # Open two channels even if one is needed. A sound server would mix them, and opposite polarities cancel.
    rate_hz, n_channels = source.rate_hz or device.rate_hz, max(n_needed, min(2, device.n_channels))
    try:
        stream = sounddevice.InputStream(
            device=device.number, samplerate=rate_hz, channels=n_channels, dtype=np.float32, latency="high"
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        yield UnreadableSound(f"It could not be opened at {rate_hz:g} Hz: {error.args[0]}.")
        return
    while True:
        yield rate_hz, stream.read(round(_BLOCK_S * rate_hz))[0]


def lasting_microphone(asked: str) -> Device:
    """Find a microphone by its USB port or part of its name, so that it is the same one after a reboot.

    ALSA may renumber its cards at a reboot, so a card number is used only to choose between identical names.
    """
    name = CARD_NUMBER.sub("", asked).strip()
    if not name or name == asked.strip():
        return find_microphone(asked.strip() or None)
    twins = [device for device in list_microphones() if name.casefold() in device.name.casefold()]
    if len(twins) < 2:
        return find_microphone(name)
    if (chosen := find_microphone(asked)).port:
        raise UnreadableSound(Message("twin-microphones", port=chosen.port))
    return chosen
