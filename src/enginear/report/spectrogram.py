"""A spectrogram of fixed size for a recording of any length, made without loading it all at once."""

import numpy as np
from matplotlib.axes import Axes
from numpy.lib.stride_tricks import sliding_window_view

from enginear.arrays import Floats
from enginear.audio.recording import Recording
from enginear.messages import tr

_COLUMNS = 800
_FRAME_S = 0.046
_FRAMES_PER_COLUMN = 16  # the most that are averaged, since more would look no smoother
_TOP_HZ = 8000.0
_RANGE_DB = 70.0


def draw_spectrogram(axes: Axes, recording: Recording, *, duration_s: float) -> None:
    """Draw the recording's first `duration_s`, with seconds on the x axis and hertz on the y axis."""
    power, top_hz = mean_power(recording, duration_s=duration_s)
    level_db = 10 * np.log10(np.maximum(power, 1e-30))
    quiet_db, loud_db = np.percentile(level_db, [5, 99.8])
    axes.imshow(
        level_db.T,
        origin="lower",
        aspect="auto",
        extent=(0, duration_s, 0, top_hz),
        cmap="magma",
        vmin=np.clip(quiet_db, loud_db - _RANGE_DB, loud_db - 20),
        vmax=loud_db,
    )
    axes.set(xlabel=tr("Time (s)"), ylabel=tr("Frequency (Hz)"))


def mean_power(recording: Recording, *, duration_s: float) -> tuple[Floats, float]:
    """Return the power, of shape (n_times, n_frequencies), and the highest of those frequencies."""
    with recording.open() as sound:
        n_samples = round(duration_s * sound.rate_hz)
        n_frame = max(1, min(n_samples, round(_FRAME_S * sound.rate_hz)))
        per_column = min(_FRAMES_PER_COLUMN, max(1, n_samples // (_COLUMNS * n_frame)))
        starts = np.linspace(0, n_samples - n_frame, _COLUMNS * per_column).astype(int)
        top_hz = min(_TOP_HZ, sound.rate_hz / 2)
        n_bins = int(top_hz / sound.rate_hz * n_frame) + 1
        power = np.zeros((_COLUMNS, n_bins))

        held, held_from, n_done = np.zeros(0, np.float32), 0, 0
        for block in sound.blocks:
            held = np.concatenate([held, block])
            if len(held) < n_frame:
                continue
            n_ready = int(np.searchsorted(starts, held_from + len(held) - n_frame, side="right"))
            frames = sliding_window_view(held, n_frame)[starts[n_done:n_ready] - held_from]
            frames = (frames - frames.mean(axis=1, keepdims=True, dtype=np.float64)) * np.hanning(n_frame)
            spectra = np.abs(np.fft.rfft(frames)[:, :n_bins]) ** 2
            np.add.at(power, np.arange(n_done, n_ready) // per_column, spectra / per_column)
            held, held_from, n_done = held[-n_frame:], held_from + len(held) - n_frame, n_ready
    return power, top_hz
