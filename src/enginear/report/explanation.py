"""The report of `explain`: one page to print and attach to a work order."""

import io
from pathlib import PurePath

import numpy as np
import soundfile
import soxr
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from enginear.audio.recording import Recording
from enginear.evidence import wording
from enginear.evidence.bearing_lines import beat_hz
from enginear.evidence.cycle import Cycle
from enginear.evidence.envelope import Envelope
from enginear.evidence.excerpt import Excerpt
from enginear.evidence.explanation import Explanation
from enginear.evidence.families import Family
from enginear.evidence.lines import Line
from enginear.evidence.order_lines import UNEVEN_ROWS
from enginear.evidence.spectrum import FIRST_BIN, Spectrum
from enginear.evidence.wording import band_name
from enginear.messages import in_app_words, reader_language, term, tr
from enginear.report.page import data_uri, render
from enginear.report.plots import ACCENT, BAD, INK, MUTED, drawing, embedded
from enginear.report.spectrogram import draw_spectrogram

_PLAYED_S, _PLAYED_RATE_HZ = 10.0, 32_000
_BASELINE_COLOUR = "#e69f00"
_LEAST_CYCLE_DB = 8.0
_CLOSE_UP_S = 0.15
_POINTS = 1000  # drawn across the width of a plot


def explanation_page(explained: Explanation, *, in_app: bool = False) -> str:
    """Return the report as HTML. With `in_app`, it is in the reader's language and names no commands."""

    def words(text: str) -> str:
        return reader_language.get().with_local_times(in_app_words(text)) if in_app else text

    today = explained.survey
    envelope = _shown_envelope(explained)
    return render(
        "explanation.html",
        explained=explained,
        today=today,
        file_name=words(PurePath(in_app_words(today.excerpt.name)).name),
        wording=wording,
        words=words,
        cycle=today.cycle and _cycle_figure(explained, today.cycle),
        spectrum=_spectrum_figure(explained),
        envelope=envelope,
        envelope_spectrum=envelope and _envelope_figure(explained, envelope),
        waveform=_waveform_figure(today.excerpt),
        spectrogram=_spectrogram_figure(today.excerpt),
        sound=_playable(today.excerpt),
        played_s=min(_PLAYED_S, today.excerpt.duration_s),
    )


def _cycle_figure(explained: Explanation, cycle: Cycle) -> str:
    before = explained.comparison and explained.comparison.baseline.cycle
    with drawing(height_in=3.2) as figure:
        rows = figure.subplots(2, sharex=True, sharey=True)
        for axes, (name, band) in zip(rows, cycle.bands.items(), strict=True):
            if before:
                axes.plot(before.bands[name].firings, before.bands[name].level_db, _BASELINE_COLOUR, lw=1)
            axes.plot(band.firings, band.level_db, ACCENT, lw=1.4)
            low_khz, high_khz = (hz / 1000 for hz in band.band_hz)
            title = tr("{band}, {low:g} to {high:g} kHz", band=band_name(name), low=low_khz, high=high_khz)
            axes.set(title=title, ylabel=tr("Level (dB)"))
            axes.grid(axis="x")
        axes.set(xlim=(0.5, cycle.n_firings + 0.5), xticks=range(1, cycle.n_firings + 1))
        axes.set_xlabel(tr("Firing, in {ms:.0f} ms", ms=1000 * cycle.duration_s))
        # A minimum range, so that noise does not look like knocks.
        axes.set_ylim(top=max(_LEAST_CYCLE_DB, axes.get_ylim()[1]))
        return embedded(figure)


def _spectrum_figure(explained: Explanation) -> str:
    today, comparison = explained.survey, explained.comparison
    marked = [line for line in explained.lines if line.name in ("1x", "2x", "2xLF", *UNEVEN_ROWS.values())]
    low_top_hz = max([8.5 * (explained.speed_hz or 50), *(1.2 * line.expected_hz for line in marked)])
    curves = [(today.spectrum, today.excerpt.level_db, ACCENT, tr("This recording"))]
    if comparison:
        offset_db = today.excerpt.level_db + comparison.offset_db
        curves.insert(
            0, (comparison.baseline.spectrum, offset_db, _BASELINE_COLOUR, tr("Baseline, gain matched"))
        )

    with drawing(height_in=4.2) as figure:
        low, whole = figure.subplots(2, height_ratios=(3, 2))
        low_top_hz = min(low_top_hz, today.spectrum.top_hz)
        for spectrum, offset_db, colour, label in curves:
            shown = _bins_up_to(spectrum, low_top_hz)
            low.plot(spectrum.hz[shown], spectrum.level_db[shown] + offset_db, colour, lw=0.8, label=label)
            # Keep the highest bin of each step, so that no tone falls between the points.
            steps = np.unique(np.geomspace(FIRST_BIN, len(spectrum.level_db) - 1, _POINTS).astype(int))
            highest_db = np.maximum.reduceat(spectrum.level_db, steps)
            whole.plot(spectrum.hz[steps], highest_db + offset_db, colour, lw=0.7, label=label)
        low.set(xlim=(0, low_top_hz), ylabel=tr("Level (dB)"))
        for line in (*marked, *(line for line in explained.harmonics if line.present)):
            _mark(low, line, line.expected_hz, row=int(not line.name.endswith("x")))
        _mark_uneven(low, explained)
        _order_axis(low, explained)
        for line in explained.lines:
            if line.name == "pole-pass" and line.present and line.peak and explained.speed_hz:
                centre_hz = round(line.peak.hz / explained.speed_hz) * explained.speed_hz
                for side in (-1, 1):
                    low.axvline(centre_hz + side * line.expected_hz, color=BAD, lw=0.8, ls=":", zorder=0)
                _label(low, f"± {term(line.name)}", centre_hz, BAD, row=1)
        whole.set(xscale="log", xlabel=tr("Frequency (Hz)"), ylabel=tr("Level (dB)"))
        whole.set_xlim(
            max(today.spectrum.top_hz / 1000, FIRST_BIN * today.spectrum.bin_hz), today.spectrum.top_hz
        )
        whole.xaxis.set_major_formatter(ScalarFormatter())
        whole.tick_params(which="minor", labelbottom=False)
        if comparison:
            figure.legend(*whole.get_legend_handles_labels(), loc="outside lower right", ncols=2)
        return embedded(figure)


def _mark_uneven(axes: Axes, explained: Explanation) -> None:
    """Mark the sidebands of a gear or a fan, and an engine's half orders."""
    step_hz = (explained.speed_hz or 0) * explained.survey.nameplate.cycle_order
    lines = {line.name: line for line in explained.lines}
    for name, even_name in UNEVEN_ROWS.items():
        if name in lines and lines[name].present:
            places_hz = lines[even_name].expected_hz + step_hz * np.array(
                [-3, -1, 1, 3] if even_name == "firing" else [-2, -1, 1, 2]
            )
            _mark_sidebands(axes, places_hz.tolist(), BAD if lines[name].accuses else INK)


def _shown_family(explained: Explanation) -> Family | None:
    """Return the series of impacts that a finding is about or, without one, the clearest series."""
    today = explained.survey
    families = [line.family for line in explained.lines if line.family and line.present]
    families += [today.suspect.family] if today.suspect and today.suspect.is_marked else []
    families = families or [each.family for each in filter(None, [today.beat])]
    families = families or [line.family for line in explained.lines if line.family and line.faint]
    return max(families, key=lambda family: family.strength, default=None)


def _shown_envelope(explained: Explanation) -> Envelope | None:
    if family := _shown_family(explained):
        return family.envelope
    if explained.survey.engine:
        return None  # the figure of an engine's cycle shows its impacts more clearly
    plain = [envelope for envelope in explained.survey.envelopes if not envelope.is_whitened]
    return plain[len(plain) // 2] if plain else None


def _envelope_figure(explained: Explanation, envelope: Envelope) -> str:
    family = _shown_family(explained)
    marked = [line for line in explained.lines if line.name in ("1x", "BPFO", "BPFI", "BSF", "FTF")]
    reach_hz = [2.3 * beat_hz(line.name, line.expected_hz) for line in marked]
    reach_hz += [10 * explained.speed_hz] if explained.speed_hz else [200.0]
    top_hz = min(max(*reach_hz, 3.5 * family.hz if family else 0), envelope.spectrum.top_hz)
    before = explained.comparison and explained.comparison.baseline.envelope_like(envelope)

    with drawing(height_in=2.9) as figure:
        axes = figure.subplots()
        for each, colour in ((before, _BASELINE_COLOUR), (envelope, ACCENT)):
            if each:
                shown = _bins_up_to(each.spectrum, top_hz)
                percent = 100 * np.sqrt(2 * 10 ** (each.spectrum.level_db[shown] / 10))
                axes.plot(each.spectrum.hz[shown], percent, colour, lw=0.8)
        # A minimum range, so that noise does not look like peaks.
        least = 200 * family.depth if family and family.depth < 0.125 else 25
        axes.set(xlim=(0, top_hz), ylim=(0, max(least, 1.1 * axes.get_ylim()[1])))
        axes.set(xlabel=tr("Beats a second (Hz)"), ylabel=tr("Modulation depth (%)"))
        for line in marked:
            hz = beat_hz(line.name, line.expected_hz)
            if line.name == "1x":
                _mark(axes, Line("1x", hz, None), hz, row=0)  # plain: 1x is judged in the spectrum, not here
            else:
                hz = line.peak.hz if line.present and line.peak else hz
                _mark(axes, line, hz, row=int(line.name in ("BSF", "FTF")))
        if family:
            _mark_family(axes, family, explained)
        _order_axis(axes, explained)
        return embedded(figure)


def _mark_family(axes: Axes, family: Family, explained: Explanation) -> None:
    """Mark the harmonics of a series of impacts, and those sidebands that stand out from the noise."""
    colour = INK if explained.severity == "note" else BAD
    spectrum = family.envelope.spectrum
    traced = (each for each in explained.survey.impacts if abs(each.family.hz - family.hz) <= family.bin_hz)
    shaft_hz = next((each.shaft_hz for each in traced if each.origin == "bearing"), None)
    for order, peak in family.harmonics.items():
        if peak.hz < axes.get_xlim()[1]:
            axes.axvline(peak.hz, color=colour, lw=0.8, ls=":", zorder=0)
            text = tr(" {hz:.1f} Hz", hz=family.hz) if order == 1 else f" H{order}"
            axes.annotate(text, (peak.hz, 0.93), xycoords=axes.get_xaxis_transform(), color=colour)
        if shaft_hz:
            sides_hz = peak.hz + shaft_hz * np.array([-2, -1, 1, 2])
            is_heard = spectrum.prominences_db(sides_hz) >= spectrum.support_db
            _mark_sidebands(axes, sides_hz[is_heard].tolist(), colour)


def _mark_sidebands(axes: Axes, places_hz: list[float], colour: str) -> None:
    shown_hz = [hz for hz in places_hz if 0 < hz < axes.get_xlim()[1]]
    axes.plot(shown_hz, [0.86] * len(shown_hz), "v", ms=4, color=colour, transform=axes.get_xaxis_transform())


def _order_axis(axes: Axes, explained: Explanation) -> None:
    """Add an axis of shaft orders. It goes below the plot, since the lines' names are above it."""
    speed = explained.survey.speed
    if speed and not explained.survey.speed_varies:
        orders = axes.secondary_xaxis(
            -0.24, functions=(lambda hz: np.divide(hz, speed.hz), lambda n: np.multiply(n, speed.hz))
        )
        orders.xaxis.set_major_locator(MaxNLocator(14, integer=True))
        orders.set_xlabel(
            tr("Order (times a turn)")
            if speed.confirmed
            else tr("Order (times a turn, at the assumed speed)")
        )
        axes.xaxis.labelpad = 0


def _waveform_figure(excerpt: Excerpt) -> str:
    """Draw the whole waveform, and a close-up around its highest peak."""
    values, rate_hz = excerpt.samples * excerpt.indicators["rms"], excerpt.rate_hz
    n_close = min(len(values), max(100, round(_CLOSE_UP_S * rate_hz)))
    start = min(max(0, int(np.abs(values).argmax()) - n_close // 2), len(values) - n_close)
    with drawing(height_in=1.9) as figure:
        whole, close = figure.subplots(1, 2, sharey=True)
        for axes, first, stop in ((whole, 0, len(values)), (close, start, start + n_close)):
            # Draw the lowest and highest sample of each step, so that no impact falls between the points.
            steps = np.unique(np.linspace(first, stop - 1, _POINTS // 2).astype(int))
            low, high = (extreme.reduceat(values[:stop], steps) for extreme in (np.minimum, np.maximum))
            axes.fill_between(steps / rate_hz, low, high, color=ACCENT, lw=0.5)
            axes.set(xlim=(first / rate_hz, stop / rate_hz), xlabel=tr("Time (s)"))
        whole.set_ylabel(tr("Amplitude") + (f" ({excerpt.unit})" if excerpt.unit else ""))
        return embedded(figure)


def _bins_up_to(spectrum: Spectrum, top_hz: float) -> slice:
    return slice(FIRST_BIN // 2, round(top_hz / spectrum.bin_hz) + 1)


def _mark(axes: Axes, line: Line, hz: float, *, row: int) -> None:
    if hz > axes.get_xlim()[1]:
        return
    colour = BAD if line.accuses else INK if line.present else MUTED
    axes.axvline(hz, color=colour, lw=0.8, ls="-" if line.present else "--", alpha=0.45, zorder=0)
    _label(axes, "2 BSF" if line.name == "BSF" else term(line.name), hz, colour, row=row)


def _label(axes: Axes, text: str, hz: float, colour: str, *, row: int) -> None:
    """Write a name above the plot. There are two rows, since some lines are always close together."""
    axes.annotate(
        text,
        (hz, 1),
        xycoords=axes.get_xaxis_transform(),
        xytext=(0, 3 + 11 * row),
        textcoords="offset points",
        ha="center",
        color=colour,
        weight="normal" if colour == MUTED else "bold",
    )


def _spectrogram_figure(excerpt: Excerpt) -> str:
    recording = Recording(excerpt.samples, excerpt.rate_hz)
    with drawing(height_in=2.1) as figure:
        draw_spectrogram(figure.subplots(), recording, duration_s=excerpt.duration_s)
        return embedded(figure)


def _playable(excerpt: Excerpt) -> str:
    """Return the sound as a data URI: 16-bit WAV at an audible level, at a rate that every browser plays."""
    rate_hz = 16_000 if excerpt.rate_hz <= 16_000 else _PLAYED_RATE_HZ
    samples = soxr.resample(excerpt.samples[: round(_PLAYED_S * excerpt.rate_hz)], excerpt.rate_hz, rate_hz)
    wav = io.BytesIO()
    soundfile.write(wav, samples / max(10.0, 1.05 * np.abs(samples).max()), rate_hz, "PCM_16", format="WAV")
    return data_uri(wav.getvalue(), "audio/wav")
