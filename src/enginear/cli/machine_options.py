"""The nameplate and the sensor's calibration, for `explain` and `trend`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from enginear.evidence.nameplate import Nameplate

_PANEL = "The machine"


def _figure(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=_PANEL)


Rpm = Annotated[float | None, _figure("--rpm", "N", "The nameplate speed. The exact speed is measured.")]
Supply = Annotated[float | None, _figure("--supply", "HZ", "The supply frequency, or the drive's output.")]
Poles = Annotated[int | None, _figure("--poles", "N", "The number of poles, not of pole pairs.")]
BearingText = Annotated[
    str | None,
    _figure(
        "--bearing",
        "TEXT",
        "A part number (6205-2RS), fault frequencies in orders (BPFO=3.58,BPFI=5.42), or the geometry "
        "(BALLS,BALL_MM,PITCH_MM).",
    ),
]
Teeth = Annotated[int | None, _figure("--teeth", "N", "Teeth of the gear on this shaft.")]
Blades = Annotated[int | None, _figure("--blades", "N", "Blades or vanes on this shaft.")]
Engine = Annotated[
    bool,
    typer.Option(
        "--engine",
        help="A piston engine: listen for knock, tick, misfire and squeal.",
        rich_help_panel=_PANEL,
    ),
]
Cylinders = Annotated[
    int | None, _figure("--cylinders", "N", "Cylinders of an engine. Its speed is measured.")
]
Strokes = Annotated[int | None, _figure("--strokes", "2|4", "Strokes in its cycle. The default is 4.")]
Unit = Annotated[
    str | None, typer.Option("--unit", metavar="g|m/s2|Pa", help="The unit of a calibrated sensor.")
]
Scale = Annotated[
    float, typer.Option("--scale", metavar="N", help="What a sample of 1.0 in the file is, in --unit.")
]
Jobs = Annotated[int, typer.Option("--jobs", metavar="N", min=1, max=256, help="Work in N processes.")]


def nameplate(
    rpm: Rpm,
    supply: Supply,
    poles: Poles,
    bearing: BearingText,
    teeth: Teeth,
    blades: Blades,
    cylinders: Cylinders,
    strokes: Strokes,
    engine: Engine,
) -> "Nameplate":
    from enginear.evidence.nameplate import Bearing, Nameplate

    return Nameplate(
        rpm=rpm,
        supply_hz=supply,
        poles=poles,
        bearing=None if bearing is None else Bearing.parse(bearing),
        teeth=teeth,
        blades=blades,
        cylinders=cylinders,
        strokes=strokes,
        engine=engine,
    )
