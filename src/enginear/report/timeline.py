"""The page of `enginear timeline --report`: the stretches over a spectrogram."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MultipleLocator

from enginear.model.model import Model
from enginear.monitoring import wording
from enginear.monitoring.normal import Expect, is_abnormal, normal_labels
from enginear.monitoring.timeline import Stretch, Timeline
from enginear.report.page import render
from enginear.report.plots import ACCENT, BAD, GOOD, INK, MUTED, PALETTE, drawing, embedded
from enginear.report.spectrogram import draw_spectrogram

_FAULT_COLOURS = tuple(colour for index, colour in enumerate(PALETTE) if index != 2)  # green is for normal
_UNUSABLE = "#aab2bd"
_TICK_STEPS_S = 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200
_CHARACTERS_ACROSS = 105  # how many fit across the strip at its font size
_MOST_RULED = 40  # with more stretches, the lines between them would hide the spectrogram
_NAMES_IN_LEGEND, _LEGEND_CHARACTERS = 12, 24


def timeline_page(mapped: Timeline, model: Model, *, expect: Expect = None) -> str:
    """Return the report as HTML. The recording is read again, a block at a time, for the spectrogram."""
    normal = normal_labels(model, expect)
    abnormal = [stretch for stretch in mapped.stretches if is_abnormal(stretch.verdict, normal)]
    seconds: dict[str, float] = defaultdict(float)
    for stretch in mapped.stretches:
        seconds[stretch.name] += stretch.verdict.duration_s
    return render(
        "timeline.html",
        file_name=Path(mapped.recording.name).name,
        mapped=mapped,
        model=model,
        normal=normal,
        abnormal=abnormal,
        abnormal_starts={stretch.start_s for stretch in abnormal},
        seconds=sorted(seconds.items(), key=lambda item: -item[1]),
        wording=wording,
        figure=_figure(mapped, model.all_labels, normal),
    )


def _figure(mapped: Timeline, labels: tuple[str, ...], normal: tuple[str, ...]) -> str:
    duration_s = mapped.windows[-1].window.end_s
    with drawing(height_in=5.6) as figure:
        strip, spectrogram, level, novelty = figure.subplots(4, sharex=True, height_ratios=[0.4, 3, 1, 1])
        _draw_strip(strip, mapped.stretches, labels, normal)
        draw_spectrogram(spectrogram, mapped.recording, duration_s=duration_s)
        spectrogram.set_xlabel("")
        _draw_traces(level, novelty, mapped)
        changes_s = [each.start_s for each in mapped.stretches[1:] if len(mapped.stretches) <= _MOST_RULED]
        for axes, colour in ((spectrogram, "white"), (level, MUTED), (novelty, MUTED)):
            axes.vlines(changes_s, 0, 1, transform=axes.get_xaxis_transform(), colors=colour, linewidths=0.6)
        step_s = next((step for step in _TICK_STEPS_S if duration_s / step <= 10), duration_s / 10)
        novelty.xaxis.set_major_locator(MultipleLocator(step_s))
        novelty.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: wording.clock(seconds)))
        novelty.set(xlim=(0, duration_s), xlabel="Time (h:min:s)" if duration_s >= 3600 else "Time (min:s)")
        figure.align_ylabels()
        return embedded(figure)


def _draw_strip(
    axes: Axes, stretches: tuple[Stretch, ...], labels: tuple[str, ...], normal: tuple[str, ...]
) -> None:
    others = [label for label in labels if label not in normal]
    colours = {label: _FAULT_COLOURS[index % len(_FAULT_COLOURS)] for index, label in enumerate(others)}
    handles = []
    for name in dict.fromkeys(stretch.name for stretch in stretches):
        alike = [stretch for stretch in stretches if stretch.name == name]
        verdict = alike[0].verdict
        colour = {"unknown": BAD, "unusable": _UNUSABLE}.get(verdict.status)
        colour, alpha = (
            colour or colours.get(str(verdict.best_guess), GOOD),
            0.4 if verdict.status == "unsure" else 1,
        )
        axes.broken_barh(
            [(s.start_s, s.end_s - s.start_s) for s in alike], (0, 1), color=colour, alpha=alpha, lw=0
        )
        brief = name if len(name) <= _LEGEND_CHARACTERS else name[: _LEGEND_CHARACTERS - 1] + "…"
        handles.append(Patch(facecolor=colour, alpha=alpha, label=brief))
        ink = "white" if verdict.status in ("match", "unknown") else INK
        for stretch in alike:
            if len(brief) + 1 <= _CHARACTERS_ACROSS * stretch.verdict.duration_s / max(
                stretches[-1].end_s, 1
            ):
                middle_s = (stretch.start_s + stretch.end_s) / 2
                axes.text(middle_s, 0.47, brief, ha="center", va="center", color=ink, fontsize=8)
    axes.set_ylim(0, 1)
    axes.set_axis_off()
    n_columns = _CHARACTERS_ACROSS // (9 + max(len(str(handle.get_label())) for handle in handles))
    axes.figure.legend(handles=handles[:_NAMES_IN_LEGEND], loc="outside upper center", ncols=n_columns)


def _draw_traces(level: Axes, novelty: Axes, mapped: Timeline) -> None:
    edges_s = [0.0, *(heard.window.end_s for heard in mapped.windows)]
    verdicts = [heard.verdict for heard in mapped.windows]
    for axes, values in ((level, [v.level_db for v in verdicts]), (novelty, [v.novelty for v in verdicts])):
        heights = np.array(values, dtype=float)  # None becomes a gap
        axes.plot(np.repeat(edges_s, 2)[1:-1], np.repeat(heights, 2), color=ACCENT, linewidth=1)
    level.set_ylabel("Level (dB)")
    novelty.axhline(1, color=BAD, linewidth=0.7, linestyle="--")
    novelty.set(ylabel="Novelty", ylim=(0, max(1.5, novelty.get_ylim()[1])))
