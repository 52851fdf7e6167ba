"""The process that reads one microphone. Its arguments are the name, the rate or 0, and the channels needed.

It writes a line of JSON, and then frames of 32-bit floats until nobody reads them.
"""

import json
import sys

from enginear.errors import EnginearError, UnreadableSound
from enginear.sensor.devices import lasting_microphone

_BLOCK_S = 0.1


def _write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def _capture(name: str, asked_hz: int, n_needed: int) -> None:
    device = lasting_microphone(name)
    if n_needed > device.n_channels:
        raise UnreadableSound(f"It has no channel {n_needed}, only {device.n_channels}.")
    import sounddevice

    # Asked for one channel, a sound server mixes two, which cancels opposite polarities.
    rate_hz, n_channels = asked_hz or device.rate_hz, max(n_needed, min(2, device.n_channels))
    try:
        stream = sounddevice.RawInputStream(
            device=device.number, samplerate=rate_hz, channels=n_channels, dtype="float32", latency="high"
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        raise UnreadableSound(f"It could not be opened at {rate_hz:g} Hz: {error.args[0]}.") from error
    _write(json.dumps({"rate_hz": rate_hz, "n_channels": n_channels}).encode() + b"\n")
    while True:
        _write(bytes(stream.read(round(_BLOCK_S * rate_hz))[0]))


if __name__ == "__main__":
    try:
        _capture(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    except EnginearError as error:
        _write(json.dumps({"error": str(error)}).encode() + b"\n")
