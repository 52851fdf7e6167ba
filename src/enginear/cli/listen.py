"""enginear listen"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import Annotated, cast

import typer

import enginear
from enginear.audio.microphone import find_microphone, list_microphones, open_microphone
from enginear.audio.pcm import pcm_sound
from enginear.audio.recording import Sound
from enginear.cli.console import EXIT_FAILED, console, say, table, until_interrupted
from enginear.cli.live_output import LiveOutput
from enginear.cli.options import Json, ModelFile, positive
from enginear.errors import BadOption, CannotWrite
from enginear.monitoring.monitor import MonitorUpdate, watch
from enginear.monitoring.normal import check_continuous, is_normal, normal_labels
from enginear.monitoring.wording import clock
from enginear.text import counted, printable

_LATE_S = 6.0  # how late a window may be before a warning is shown


def _list_devices(asked: bool) -> None:
    if not asked:
        return

    rows = table("Device", "Name", "Channels", "Rate", "Port", "")
    for found in list_microphones():
        cells = found.number, printable(found.name), found.n_channels, f"{found.rate_hz:g} Hz"
        rows.add_row(*map(str, cells), found.port or "", "default" if found.is_default else "")
    console().print(rows if rows.row_count else "No microphone was found.")
    raise typer.Exit


def listen(
    model_file: ModelFile,
    source: Annotated[
        str | None,
        typer.Argument(metavar="[-]", help="Give - and --rate to read 16-bit mono PCM from standard input."),
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(
            metavar="HZ", callback=positive, help="Sample rate of standard input or the microphone."
        ),
    ] = None,
    as_json: Json = False,
    expect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL",
            help="A normal condition. May be repeated. Exit with 3 if the state was ever not OK, or if "
            "half of the sound did not match.",
            show_default="a label such as healthy",
        ),
    ] = None,
    hold: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            callback=positive,
            help="How long a change must last to raise or clear the alarm.",
            show_default="5",
        ),
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save the sound around each alarm here.")
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="N|NAME", help="The microphone: its number, or part of its name.")
    ] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="N", help="The microphone's channel, counted from 1.")
    ] = None,
    list_devices: Annotated[
        bool,
        typer.Option("--list-devices", callback=_list_devices, is_eager=True, help="List the microphones."),
    ] = False,
) -> None:
    """Diagnose a microphone or a pipe live, and raise an alarm when a change lasts."""
    _check_source(source, rate, device, channel)
    model = enginear.load(model_file)
    check_continuous(model)
    named_normal = normal_labels(model, expect)
    heard_s, n_alarms, matched_s = 0.0, 0, 0.0
    judged_s, was_check = 0.0, False

    with until_interrupted(), ExitStack() as stack:
        name, sound = stack.enter_context(_open(source, rate, device, channel))
        output = LiveOutput(name, as_json=as_json)
        stack.enter_context(output.running(patience_s=model.recipe.sound.window_s + _LATE_S))
        clips = None
        if save:
            from enginear.diagnosis.clips import AlarmClips

            clips = AlarmClips(sound, save)
            sound = clips.sound
            stack.callback(_saving, output, clips.finish)
        if not named_normal:
            output.tell(
                "No condition has a name such as healthy, so the first steady one is normal. See --expect."
            )
        updates = watch(model, sound, expect=expect, hold_s=hold)
        for update in _without_partial_end(updates, model.recipe.sound.shortest_s, sound.notes):
            heard_s, n_alarms = update.end_s, n_alarms + (update.event == "raised")
            was_check = was_check or update.state == "check"
            if update.verdict.status != "unusable":
                judged_s += update.verdict.duration_s
                matched_s += update.verdict.duration_s * is_normal(update.verdict, update.normal)
            if clips:
                _saving(output, partial(clips.see, update))
            output.show(update)
        for note in sound.notes:
            output.tell(note, style="yellow")

    if not as_json:
        say(f"Heard {clock(heard_s)}, with {counted(n_alarms, 'alarm')}.", stderr=True)
    if expect and (n_alarms or was_check or 2 * matched_s <= judged_s):
        raise typer.Exit(EXIT_FAILED)


def _without_partial_end(
    updates: Iterator[MonitorUpdate], shortest_s: float, notes: list[str]
) -> Iterator[MonitorUpdate]:
    """Drop a final partial window, so that the end of a stream gives no warning."""
    held: list[MonitorUpdate] = []
    state = None
    for update in updates:
        yield from held
        is_partial = update.start_s > 0 and update.end_s - update.start_s < shortest_s
        is_news, state = update.event or update.state != state, update.state
        held = [update] if is_partial and update.verdict.status == "unusable" and not is_news else []
        if not held:
            yield update
    notes += (note for update in held for note in update.verdict.notes)


def _check_source(source: str | None, rate: float | None, device: str | None, channel: str | None) -> None:
    if source is None:
        return
    if source != "-":
        raise BadOption(
            f"listen needs a microphone, or `-` for a pipe. For {source}, use `enginear timeline`."
        )
    if rate is None:
        raise BadOption("Raw PCM stores no sample rate. Give it with --rate, such as --rate 16000.")
    if device is not None or channel not in (None, "1"):
        raise BadOption(
            "--device and --channel are for a microphone, and standard input is mono. Leave them out."
        )
    if sys.stdin is None or sys.stdin.isatty():
        raise BadOption("`-` reads sound from a pipe, and there is none. Remove the `-` to use a microphone.")


@contextmanager
def _open(
    source: str | None, rate: float | None, device: str | None, channel: str | None
) -> Iterator[tuple[str, Sound]]:
    if source and rate:
        yield source, pcm_sound(cast(BufferedIOBase, sys.stdin.buffer), rate_hz=rate)
        return
    found = find_microphone(device)
    with open_microphone(found.number, rate_hz=rate, channel=channel) as sound:
        yield found.name, sound


def _saving(output: LiveOutput, step: Callable[[], Path | None]) -> None:
    """Save clips, but keep listening if the disk is full."""
    try:
        if path := step():
            output.tell(f"Saved {path}")
    except CannotWrite as error:
        output.tell(str(error), style="yellow")
