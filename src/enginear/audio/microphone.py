"""A microphone as a Sound, through PortAudio."""

import atexit
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from enginear.arrays import Samples
from enginear.audio.channels import asked_channel, tidy_channel
from enginear.audio.recording import Sound
from enginear.audio.track import Refusal
from enginear.errors import BadOption, MissingExtra, UnreadableSound
from enginear.messages import Message

_BLOCK_S = 0.1
_BACKLOG_S = 20.0  # older sound is dropped, to keep verdicts current and memory bounded
_STALL_S = 5.0
_CLOSE_S = 2.0
CARD_NUMBER = re.compile(r"\((?:plug)?hw:(\d+),\d+\)\s*$")  # ALSA's, at the end of a name
_CARDS = Path("/sys/class/sound")
# Captures the USB controller and the chain of hub ports.
_USB_PATH = re.compile(r".*/([^/]+)/usb\d+/(?:.*/)?\d+-([\d.]+):")
_SEE_LIST = "See `enginear listen --list-devices`, and choose one with --device."


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    n_channels: int
    rate_hz: float
    is_default: bool
    port: str | None = None  # the USB port, on Linux; it tells identical microphones apart after a reboot


def list_microphones() -> list[Device]:
    sounddevice = _sounddevice()
    default = sounddevice.default.device[0]
    return [
        Device(
            d["index"],
            d["name"],
            d["max_input_channels"],
            d["default_samplerate"],
            d["index"] == default,
            _usb_port(d["name"]),
        )
        for d in sounddevice.query_devices()
        if d["max_input_channels"]
    ]


def _usb_port(name: str) -> str | None:
    """The USB port, such as usb-0000:00:14.0-1.3. The bus number is left out, because it changes."""
    card = CARD_NUMBER.search(name)
    path = card and _USB_PATH.match((_CARDS / f"card{card[1]}").resolve().as_posix())
    return f"usb-{path[1]}-{path[2]}" if path else None


@contextmanager
def open_microphone(
    device: int | str | None = None, *, rate_hz: float | None = None, channel: int | str | None = None
) -> Iterator[Sound]:
    """Open a microphone as a Sound, in a `with` block.

    It needs the `microphone` extra. The sound never ends. A stalled device raises UnreadableSound.

    Args:
        device: A number, a port or part of a name. The default is the system's microphone.
        rate_hz: The sample rate. The default is the device's own.
        channel: A number from 1, `left` or `right`. The default is 1.

    >>> with enginear.open_microphone() as sound:
    ...     next(sound.blocks).dtype
    dtype('float32')
    """
    sounddevice, chosen = _sounddevice(), find_microphone(device)
    name, rate_hz = f"The microphone '{chosen.name}'", rate_hz or chosen.rate_hz
    notes: list[str] = []
    try:
        index = asked_channel(tidy_channel(channel), chosen.n_channels, notes) or 0
    except Refusal as refusal:
        raise BadOption(refusal.about(name)) from None

    backlog = Backlog(name, rate_hz, notes)
    try:
        stream = sounddevice.InputStream(
            device=chosen.number,
            samplerate=rate_hz,
            # Asked for one channel, a sound server mixes two, which cancels opposite polarities.
            channels=max(index + 1, min(2, chosen.n_channels)),
            dtype="float32",
            blocksize=backlog.block_size,
            latency="high",
            callback=lambda frames, _n, _time, status: backlog.put(
                frames[:, index].copy(), overflowed=status.input_overflow
            ),
        )
        try:
            stream.start()
            yield Sound(rate_hz, backlog.blocks(), notes)
        finally:
            _close(stream)
    except sounddevice.PortAudioError as error:
        raise UnreadableSound(
            f"{name} could not be opened at {rate_hz:g} Hz: {error.args[0]}. Close other programs that use "
            "it, or try another --rate or --device."
        ) from error


class Backlog:
    """A queue of blocks from the driver's thread, which must never wait, to the thread that judges them."""

    def __init__(self, name: str, rate_hz: float, notes: list[str], *, stall_s: float = _STALL_S) -> None:
        self.block_size = max(1, round(_BLOCK_S * rate_hz))
        self._name, self._rate_hz, self._notes, self._stall_s = name, rate_hz, notes, stall_s
        self._waiting: deque[tuple[int, Samples, bool]] = deque(maxlen=round(_BACKLOG_S / _BLOCK_S))
        self._arrival = threading.Condition()
        self._n_put = 0

    def put(self, block: Samples, *, overflowed: bool = False) -> None:
        with self._arrival:
            self._waiting.append((self._n_put, block, overflowed))
            self._n_put += len(block)
            self._arrival.notify()

    def blocks(self) -> Iterator[Samples]:
        """The queued blocks.

        Dropped sound becomes digital silence, which is not judged and keeps the times right.
        """
        position = 0
        while True:
            start, block, overflowed = self._take()
            if overflowed:
                self._note(Message("microphone-overflowed", name=self._name))
            if start > position:
                self._note(Message("microphone-skipped", skipped_s=(start - position) / self._rate_hz))
            for at in range(position, start, self.block_size):
                yield np.zeros(min(self.block_size, start - at), np.float32)
            position = start + len(block)
            yield np.nan_to_num(block, posinf=0, neginf=0)

    def _take(self) -> tuple[int, Samples, bool]:
        with self._arrival:
            if not self._arrival.wait_for(lambda: self._waiting, self._stall_s):
                raise UnreadableSound(
                    f"{self._name} has sent no sound for {self._stall_s:g} s. Check that it is still "
                    "connected, then listen again."
                )
            return self._waiting.popleft()

    def _note(self, note: Message) -> None:
        if note not in self._notes:
            self._notes.append(note)


def find_microphone(asked: int | str | None = None) -> Device:
    devices = list_microphones()
    if not devices:
        raise UnreadableSound("No microphone was found. Connect one, or pipe sound in: see `listen --help`.")
    if asked is None:
        return next((device for device in devices if device.is_default), devices[0])
    text = str(asked).strip().casefold()
    found = [d for d in devices if text in (str(d.number), d.name.casefold(), d.port and d.port.casefold())]
    if not found and not text.isdecimal():
        found = [device for device in devices if text in device.name.casefold()]
    if len(found) != 1:
        raise UnreadableSound(
            f"{'Several microphones match' if found else 'No microphone matches'} '{asked}'. {_SEE_LIST}"
        )
    return found[0]


def _close(stream: Any) -> None:
    """Close without hanging: PortAudio blocks on a frozen driver, here and in sounddevice's exit handler."""
    closer = threading.Thread(target=stream.close, daemon=True)
    closer.start()
    closer.join(_CLOSE_S)
    if closer.is_alive():
        atexit.unregister(_sounddevice()._exit_handler)


def _sounddevice() -> Any:
    try:
        import sounddevice
    except ImportError as error:
        raise MissingExtra("Listening to a microphone", "microphone") from error
    except OSError as error:
        raise UnreadableSound(
            "Listening to a microphone needs the PortAudio library. On Debian or Ubuntu, run: "
            "sudo apt install libportaudio2"
        ) from error
    return sounddevice
