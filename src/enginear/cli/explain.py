"""enginear explain"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from enginear.cli import machine_options as machine
from enginear.cli.console import console, paragraph, say, say_json, table
from enginear.cli.options import Channel, Json, Rate, Report
from enginear.datasets.walking import is_folder
from enginear.errors import BadOption, EnginearError, UnreadableSound
from enginear.messages import Message
from enginear.text import counted, printable

if TYPE_CHECKING:
    from enginear.audio.recording import Recording
    from enginear.evidence.explanation import Explanation
    from enginear.evidence.limits import Limits

_UNREADABLE, _FAILED = 1, 3
_STYLES = {"fault": "bold red", "watch": "bold yellow", "note": "bold"}
_point = partial(paragraph, bullet="- ")


class FailOnSeverity(StrEnum):
    WATCH = "watch"
    FAULT = "fault"


def explain(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", readable=False, help="Recordings, or folders."),
    ],
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Also show the reasons for this model's verdict."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same machine when healthy, to compare with.")
    ] = None,
    rpm: machine.Rpm = None,
    supply: machine.Supply = None,
    poles: machine.Poles = None,
    bearing: machine.BearingText = None,
    teeth: machine.Teeth = None,
    blades: machine.Blades = None,
    engine: machine.Engine = False,
    cylinders: machine.Cylinders = None,
    strokes: machine.Strokes = None,
    unit: machine.Unit = None,
    scale: machine.Scale = 1.0,
    fail_on: Annotated[
        FailOnSeverity | None,
        typer.Option(help="Exit with 3 if a recording has this severity or worse, or cannot be judged."),
    ] = None,
    limit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=N", help="Exit with 3 if this indicator is higher. May be repeated."),
    ] = None,
    json: Json = False,
    report: Report = None,
    rate: Rate = None,
    channel: Channel = None,
    jobs: machine.Jobs = 1,
) -> None:
    """Say what is wrong from the sound alone: bearings, shafts, gears and engines. Needs no model."""
    import enginear
    from enginear.audio.recording import Recording
    from enginear.batch.task import list_inputs
    from enginear.evidence import explanation
    from enginear.evidence.indicators import Calibration
    from enginear.evidence.limits import Limits, parse_limit
    from enginear.parallel import process_pool

    nameplate = machine.nameplate(rpm, supply, poles, bearing, teeth, blades, cylinders, strokes, engine)
    calibration = Calibration(unit, scale)
    limits = Limits(
        fail_on.value if fail_on else None, dict(parse_limit(text, calibration) for text in limit or ())
    )
    recordings = [Recording(Path(name), rate, channel) for name in list_inputs(paths)]
    if report and len(recordings) > 1:
        raise BadOption(f"--report is for one recording, and there are {len(recordings)}. Name one of them.")
    examine = partial(
        explanation.explain,
        nameplate=nameplate,
        baseline=baseline and explanation.measure_baseline(Recording(baseline, rate, channel), nameplate),
        model=enginear.load(model) if model else None,
        unit=unit,
        scale=scale,
    )
    if paths == [recordings[0].source] and not is_folder(paths[0]):
        _explain_one(examine(recordings[0]), limits, json=json, report=report)
        return
    if report:
        _write_report(examine(recordings[0]), report)
    with process_pool(min(jobs, len(recordings))) as pool:
        _list((pool.map if pool else map)(partial(_record_of, examine, limits), recordings), json=json)


def _explain_one(explained: Explanation, limits: Limits, *, json: bool, report: Path | None) -> None:
    if report:
        _write_report(explained, report)
    record = _record(explained, limits)
    if json:
        say_json(record)
    else:
        _show_lines(explained)
        _show_verdict(explained)
        if report:
            say(f"\nWrote {report}")
        if record.get("failures"):
            say(f"\nFAIL: {'; '.join(record['failures'])}.", style=_STYLES["fault"])
        elif limits:
            say("\nPASS: within the limits.", style="bold green")
    if record.get("failures"):
        raise typer.Exit(_FAILED)


def _write_report(explained: Explanation, report: Path) -> None:
    from enginear.report.explanation import explanation_page
    from enginear.report.page import write_page

    write_page(report, explanation_page(explained))


def _record(explained: Explanation, limits: Limits) -> dict[str, Any]:
    failures = list(limits.failures(explained))
    return explained.as_dict() | ({"passed": not failures, "failures": failures} if limits else {})


def _record_of(
    examine: Callable[[Recording], Explanation], limits: Limits, recording: Recording
) -> dict[str, Any]:
    """Explain one file. An unreadable one gives an error record, and does not stop the others."""
    try:
        if is_folder(Path(recording.name)) and os.access(recording.name, os.R_OK):
            raise UnreadableSound(Message("no-recordings", name=recording.name))
        return _record(examine(recording), limits)
    except EnginearError as error:
        record = {"path": recording.name, "severity": None, "code": error.code, "error": error.message}
        return record | ({"passed": False, "failures": [error.message]} if limits else {})


def _list(records: Iterable[dict[str, Any]], *, json: bool) -> None:
    severities: Counter[str] = Counter()
    passes: Counter[bool] = Counter()
    for record in records:
        severity = record["severity"] or "error"
        severities[severity] += 1
        passes.update([record["passed"]] if "passed" in record else [])
        if json:
            say_json(record)
        elif severity == "error":
            paragraph(record["error"], bullet="error  ", style="red")
        else:
            failed = "".join(f". FAIL: {failure}" for failure in record.get("failures", ()))
            style = _STYLES["fault" if failed else severity] if failed or severity != "note" else None
            paragraph(f"{record['path']}: {record['headline']}{failed}", bullet=f"{severity:7}", style=style)
    if not json:
        counts = ", ".join(f"{n} {severity}" for severity, n in severities.most_common())
        say(f"\n{counted(severities.total(), 'recording')}: {counts}. Name one alone to see its evidence.")
        if passes:
            word, style = ("FAIL", "bold red") if passes[False] else ("PASS", "bold green")
            say(f"{word}: {passes[True]} of {passes.total()} within the limits.", style=style)
    if severities["error"] or passes[False]:
        raise typer.Exit(_UNREADABLE if severities["error"] else _FAILED)


def _show_lines(explained: Explanation) -> None:
    from enginear.evidence.wording import (
        band_name,
        indicator_phrases,
        line_cells,
        line_headers,
        speed_phrases,
        tone_phrases,
    )

    today = explained.survey
    say(f"{printable(today.excerpt.name)}, {explained.duration_s:.1f} s")
    for heading, phrase in speed_phrases(today).items():
        say(f"{heading}: {phrase}")
    figures = indicator_phrases(explained.indicators, today.excerpt.unit)
    say(", ".join(f"{heading} {figure}" for heading, figure in figures.items()) + "\n")
    paragraph(explained.headline, style=_STYLES[explained.severity])
    for finding in explained.findings:
        _point(finding.detail if finding in explained.headlined else f"{finding.title}. {finding.detail}")
    if cycle := today.cycle:
        strikes = table("Each firing, dB", *map(str, range(1, cycle.n_firings + 1)))
        for name, band in cycle.bands.items():
            strikes.add_row(
                band_name(name),
                *(
                    f"{round(db):2} {'#' * min(round(db / 2), 48 // cycle.n_firings - 4)}"
                    for db in band.strikes_db
                ),
            )
        say()
        console().print(strikes)
    if explained.lines:
        shown = slice(None if explained.comparison else -1)
        rows = table(*line_headers()[shown], "State")
        for column in rows.columns[1:-1]:
            column.justify = "right"
        for line in explained.lines:
            style = "bold" if line.accuses else None if line.present else "dim"
            rows.add_row(*line_cells(line)[shown], line.state, style=style)
        say()
        console().print(rows)
    say()
    for line in explained.lines:
        if line.reason:
            _point(f"{line.name}: {line.reason}")
    _point(f"Loudest tones: {', '.join(tone_phrases(today)) or 'none stands above the noise'}.")
    for note in explained.notes:
        _point(note)


def _show_verdict(explained: Explanation) -> None:
    verdict, drivers = explained.verdict, explained.drivers
    if verdict is None:
        return
    from enginear.evidence.wording import verdict_phrase

    say()
    paragraph(f"The model: {verdict_phrase(verdict)}", style="bold")
    if verdict.reason:
        _point(verdict.reason)
    if drivers:
        paragraph(f"{drivers.question}:")
        for driver in drivers.drivers:
            _point(f"{driver.share:.0%}: {driver.sentence}")
        say("Closest training recordings:")
        for neighbour in drivers.closest:
            _point(f"{neighbour.name} ({neighbour.label}), distance {neighbour.distance:.2f}")
