"""enginear test"""

# ruff: noqa: PT028, because `test` here is a command and not a pytest test

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import enginear
from enginear.audio.microphone import find_microphone
from enginear.batch.bench import LONGEST_SERIAL, Station, check_serial
from enginear.batch.bench_sources import FromFiles, FromMicrophone
from enginear.batch.task import Task
from enginear.cli.bench_view import has_operator, show_result, show_waiting, yield_phrase
from enginear.cli.console import EXIT_FAILED, EXIT_INTERRUPTED, EXIT_UNREADABLE, paragraph, say, say_json
from enginear.cli.options import Channel, ModelFile, Rate, positive
from enginear.datasets.walking import is_folder
from enginear.errors import BadOption
from enginear.text import printable

_EXIT_CODES = {"PASS": 0, "ERROR": EXIT_UNREADABLE, "FAIL": EXIT_FAILED, "AGAIN": 4}
_USUAL_S, _LONGEST_S = 10.0, 120.0


def test(
    model_file: ModelFile,
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]",
            readable=False,  # so that an unreadable file is logged too
            help="The unit's recording, or a folder of recordings that are named by serial.",
            show_default="the microphone",
        ),
    ] = None,
    serial: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Test this one unit.", show_default="each line of standard input"),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", readable=False, help="Log each test in this file.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Keep each test's sound here.")] = None,
    device: Annotated[
        str | None, typer.Option(metavar="N|NAME", help="The microphone; see `listen --list-devices`.")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(
            metavar="N", callback=positive, max=_LONGEST_S, help="How long to record.", show_default="10"
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the log's row as JSON.")] = False,
    rate: Rate = None,
    channel: Channel = None,
) -> None:
    """Pass or fail units at the end of a line. Exits with 0 for PASS, 3 for FAIL and 4 for test AGAIN."""
    if path and (device is not None or seconds):
        raise BadOption("--device and --seconds are for a microphone. Leave them out, or leave out the file.")
    if serial is not None:
        check_serial(serial := serial.strip())
    task = Task(enginear.load(model_file), rate, channel)
    take = (
        FromFiles(task, path) if path else FromMicrophone(task, find_microphone(device), seconds or _USUAL_S)
    )
    is_chosen_file = path is not None and (serial is not None or is_folder(path))
    station = Station(task.model, take, log=log, save=save, needs_new_sound=not is_chosen_file)
    try:
        result = _answer(station, serial, as_json=as_json) if serial else _run_shift(station, as_json=as_json)
    except KeyboardInterrupt:
        raise typer.Exit(EXIT_INTERRUPTED) from None
    raise typer.Exit(_EXIT_CODES[result])


def _run_shift(station: Station, *, as_json: bool) -> str:
    """Return the last unit's result, so that a script cannot mistake the end of the input for a pass."""
    result = None
    say("Ready for a serial.", stderr=True)
    for serial in _serials():
        result = _answer(station, serial, as_json=as_json, in_shift=True)
    if result is None:
        raise BadOption("No unit was tested. Give --serial, or send serials on standard input.")
    if not has_operator():
        paragraph(yield_phrase(station.shift), stderr=True)
    return result


def _answer(station: Station, serial: str, *, as_json: bool, in_shift: bool = False) -> str:
    if is_watched := in_shift and has_operator():
        show_waiting(serial)
    row = station.test(serial)
    if is_watched:
        show_result(row, station.shift)
    if as_json:
        say_json(row)
    elif not (is_watched and sys.stdout.isatty()):
        remarks = " ".join(filter(None, [row["reason"], *row["notes"]]))
        print(*map(printable, filter(None, [row["result"], row["serial"], remarks])), sep="\t", flush=True)
    return str(row["result"])


def _serials() -> Iterator[str]:
    """Read one character at a time, because a barcode scanner may end a line with only a carriage return."""
    if not isinstance(sys.stdin, io.TextIOWrapper):
        return
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="backslashreplace", newline="\n")
    line, character = "", None
    while character != "":
        if (character := sys.stdin.read(1)) not in ("\r", "\n", ""):
            line = (line + character).lstrip()[: 2 * LONGEST_SERIAL]  # long enough to be refused as too long
        elif line:
            yield line.rstrip()
            line = ""
