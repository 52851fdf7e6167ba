"""Tables that are not one waveform, and waveforms that only look like them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

T = np.arange(4800) / 8000
NOISE = np.random.default_rng(0).normal(0, 0.03, (3, len(T)))
X, Y, Z = 0.3 * np.sin(2 * np.pi * np.outer([310, 523, 740], T)) + NOISE
DECIBELS, SPECTRUM = 20 * np.log10(abs(X)), abs(np.fft.rfft(X)) / len(X)
HERTZ = np.fft.rfftfreq(len(X), 1 / 8000)


def table(head, *columns):
    cells = ([cell if isinstance(cell, str) else f"{cell:.6f}" for cell in column] for column in columns)
    return head + "".join(",".join(row) + "\n" for row in zip(*cells, strict=True))


def turns(*channels):
    return np.transpose(channels).ravel()


REFUSED = {
    "decibels by title": ("is-in-decibels", table("Sample values on dB scale.\n", DECIBELS + 94)),
    "decibels by name": ("is-in-decibels", table("time,Level (dBFS)\n", T, DECIBELS + 94)),
    "decibels by unit": ("is-in-decibels", table("time,mic\ns,dB(A)\n", T, DECIBELS + 94)),
    "decibels unmarked": ("is-in-decibels", table("", DECIBELS)),
    "spectrum by axis": ("is-a-spectrum", table("Freq [Hz],Real\n", HERTZ, np.fft.rfft(X).real)),
    "spectrum by unit": ("is-a-spectrum", table("X,Y\nHz,g\n", HERTZ, SPECTRUM + 1)),
    "spectrum by title": ("is-a-spectrum", table("Function: FFT\nCH1\n", SPECTRUM + 1)),
    "spectrum unmarked": ("is-a-spectrum", table("", HERTZ, SPECTRUM)),
    "levels": ("is-a-spectrum", table("time,RMS (g)\n", T, abs(X))),
    "long, by letter": (
        "is-in-long-form",
        table("t,a,v\n", T.repeat(3), list("xyz") * len(T), turns(X, Y, Z)),
    ),
    "long, by number": ("is-in-long-form", table("ch,v\n", [1, 2] * len(T), turns(*NOISE[:2]))),
    "long, in blocks": ("is-in-long-form", table("sensor,v\n", np.repeat(["de", "fe"], len(T)), np.r_[X, Y])),
    "interleaved by title": (
        "header-not-understood",
        table("Left then Right on alternate lines.\n", turns(X, X)),
    ),
    "interleaved by count": ("header-not-understood", table("Channels: 2\n", turns(*NOISE[:2]))),
    "interleaved unmarked": (("is-interleaved", 3), table("", turns(X, Y, Z))),
    "interleaved with gravity": (("is-interleaved", 3), table("", turns(*NOISE[:2], NOISE[2] + 1))),
    "interleaved under one stamp": (("is-interleaved", 2), table("time,v\n", T.repeat(2), turns(X, Y))),
    "six to a line": (("several-to-a-line", 6), table("", *X.reshape(-1, 6).T)),
    "eight to a stamp": (("several-to-a-line", 8), table("", T[::8], *X.reshape(-1, 8).T)),
    "two to a line": (("several-to-a-line", 2), table("", *X.reshape(-1, 2).T)),
    "noise, counted in the title": (
        ("several-to-a-line", 4),
        table("Points: 4800\n", *NOISE[0].reshape(-1, 4).T),
    ),
    "decibels with silence": ("is-in-decibels", table("", [*DECIBELS, "[-inf]", *DECIBELS])),
    "decimated": ("header-not-understood", table("Sample rate: 32000\nDecimation: 4\n", X)),
}
READ = {
    "offset": (X + 2.5, table("", X + 2.5)),
    "negative offset": (100 * X - 500, table("", 100 * X - 500)),
    "a tone at a third of the rate": (tone := np.sin(2 * np.pi * 2660 * T) + NOISE[0], table("", tone)),
    "a tone at a quarter": (tone := np.sin(2 * np.pi * 2000 * T) + NOISE[0], table("", tone)),
    "a drive's frequency": (X, table("time,mic,Frequency (Hz)\n", T, X, 40 + T)),
    "a frequency that is no axis": (X, table("mic,Frequency (Hz)\n", X, 50 + Y)),
    "stereo": (X, table("2 channels (stereo)\n", X, Y)),
    "three axes": (X, table("Channels: 3\n", X, Y, Z)),
    "an array of microphones": (X, table("", X, X + NOISE[1], X + NOISE[2])),
    "a state that changes": (X, table("mic,state\n", X, np.repeat(["cold", "warm"], len(T) // 2))),
    "one of a scope's channels": (X, table("Channels: 4\ntime,CH1\n", T, X)),
    "decibels beside it": (X, table("mic,Level (dB)\n", X, DECIBELS)),
}


@pytest.mark.parametrize("name", REFUSED)
def test_no_option_makes_it_a_waveform(path, refusal, name):
    cause, text = REFUSED[name]
    path.write_text(text)
    refused = refusal(path, rate_hz=8000, channel="v" if name.startswith("long") else 1).values["refusal"]
    assert cause in (refused.code, (refused.code, refused.values.get("n")))


@pytest.mark.parametrize("name", READ)
def test_a_waveform_is_read(path, hear, name):
    samples, text = READ[name]
    path.write_text(text)
    assert_allclose(hear(path, rate_hz=8000, channel=1).samples, samples, rtol=1e-6, atol=1e-6)
