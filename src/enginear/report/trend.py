"""The report of `trend`: the signs of wear over time, and a waterfall of envelope spectra."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from enginear.arrays import Floats
from enginear.evidence.wording import indicator_phrases
from enginear.report.page import render
from enginear.report.plots import ACCENT, BAD, INK, MUTED, WARN, drawing, embedded
from enginear.wear.series import SeriesPoint, Trend, waterfall_top_hz
from enginear.wear.stages import SIGN_NAMES

_STAGE_COLOURS = {"baseline": MUTED, "worsening": WARN, "severe": BAD}
_MOST_COLUMNS = 800
_MOST_DOTS = 100
_ABSOLUTE = {"velocity_mm_s": "Velocity, mm/s RMS", "level_dba": "Sound level, dB(A)"}


def trend_page(followed: Trend, *, title: str = "Trend") -> str:
    last = followed.points[-1].measurement if followed.points else None
    return render(
        "trend.html",
        followed=followed,
        name=title,
        figures=indicator_phrases(last.indicators, followed.unit) if last else {},
        curves=_curves_figure(followed) if followed.norms else None,
        waterfall=_waterfall_figure(followed) if len(followed.points) > 1 else None,
    )


def _curves_figure(followed: Trend) -> str:
    places, norms = _places(followed.points), followed.norms
    measured = [point.measurement for point in followed.points if point.measurement]
    absolute = [name for name in _ABSOLUTE if name in measured[0].indicators]
    style = {"color": ACCENT, "lw": 0.9, "marker": "o", "ms": 3 if len(places) <= _MOST_DOTS else 0.8}
    with drawing(height_in=0.5 + 1.25 * (len(norms) + len(absolute))) as figure:
        rows = figure.subplots(len(norms) + len(absolute), sharex=True, squeeze=False)[:, 0]
        for axes, (sign, norm) in zip(rows, norms.items(), strict=False):
            rises_db = [each.signs.levels_db.get(sign, np.nan) - norm.usual_db for each in measured]
            axes.plot(places, rises_db, **style)
            axes.axhline(norm.limit_db, color=INK, lw=0.8, ls="--")
            axes.set(title=SIGN_NAMES[sign][0].upper() + SIGN_NAMES[sign][1:], ylabel="Rise (dB)")
            axes.set_ylim(top=max(1.3 * norm.limit_db, axes.get_ylim()[1]))
        for axes, name in zip(rows[len(norms) :], absolute, strict=True):
            axes.plot(places, [each.indicators[name] for each in measured], **style)
            axes.set_title(_ABSOLUTE[name])
        for axes in rows:
            _shade_stages(axes, followed, _edges(places))
        _time_axis(rows[-1], followed.points)
        return embedded(figure)


def _shade_stages(axes: Axes, followed: Trend, edges: Floats) -> None:
    starts = [followed.points.index(point) for point in followed.changes]
    for start, stop in pairwise([*starts, len(followed.points)]):
        assessed = followed.points[start].assessment
        if assessed and assessed.stage in _STAGE_COLOURS:
            axes.axvspan(edges[start], edges[stop], color=_STAGE_COLOURS[assessed.stage], alpha=0.13, lw=0)
    axes.set_xlim(edges[0], edges[-1])


def _waterfall_figure(followed: Trend) -> str:
    nameplate, top_hz = followed.nameplate, waterfall_top_hz(followed.nameplate)
    above_db = np.array([point.measurement.envelope_db for point in followed.points if point.measurement])
    # In a long series, each column shows the maximum of several recordings, so that no line is lost.
    starts = np.unique(np.linspace(0, len(above_db), _MOST_COLUMNS, endpoint=False).astype(int))
    edges = _edges(_places(followed.points))[[*starts, len(above_db)]]
    with drawing(height_in=3.6) as figure:
        axes = figure.subplots()
        mesh = axes.pcolormesh(
            edges,
            np.linspace(0, top_hz, above_db.shape[1] + 1),
            np.maximum.reduceat(above_db, starts).T.astype(np.float32),
            cmap="Blues",
            vmin=0,
            vmax=20,
            rasterized=True,
        )
        figure.colorbar(mesh, location="bottom", shrink=0.35, anchor=(1, 1), label="dB over the noise")
        axes.set_ylabel("Beats a second (Hz)")
        if rated_hz := nameplate.rated_hz:
            orders = axes.secondary_yaxis(
                "right", functions=(lambda hz: np.divide(hz, rated_hz), lambda n: np.multiply(n, rated_hz))
            )
            orders.set_ylabel("Order, at the nameplate's speed")
            for name, order in (nameplate.bearing.orders if nameplate.bearing else {}).items():
                if name in ("BPFO", "BPFI"):
                    place, across = (0.005, order * rated_hz), axes.get_yaxis_transform()
                    axes.annotate(name, place, xycoords=across, va="center", size=8, backgroundcolor="white")
        _time_axis(axes, followed.points)
        return embedded(figure)


def _is_timed(points: Sequence[SeriesPoint]) -> bool:
    return points[0].time is not None and points[0].time != points[-1].time


def _places(points: Sequence[SeriesPoint]) -> Floats:
    if not _is_timed(points):
        return np.arange(1.0, len(points) + 1)
    here = [point.time.astimezone().replace(tzinfo=None) for point in points if point.time]
    return np.maximum.accumulate(np.asarray(dates.date2num(here)))  # type: ignore[no-untyped-call]


def _edges(places: Floats) -> Floats:
    """Return the edges of the recordings' columns, which lie halfway between neighbours."""
    half_step = (places[-1] - places[0]) / (2 * len(places) - 2)
    return np.concatenate([[places[0] - half_step], (places[1:] + places[:-1]) / 2, [places[-1] + half_step]])


def _time_axis(axes: Axes, points: Sequence[SeriesPoint]) -> None:
    if _is_timed(points):
        locator = dates.AutoDateLocator()  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel("Recording")
