"""The `enginear` command. Each subcommand is a function in the file of its name."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from enginear.cli.console import paragraph, say
from enginear.errors import BadOption, EnginearError

COMMANDS = (
    "demo",
    "train",
    "diagnose",
    "test",
    "evaluate",
    "info",
    "timeline",
    "listen",
    "explain",
    "trend",
    "serve",
    "backup",
    "restore",
    "sensor",
)


def _enginear(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Diagnose motor and engine faults from their sound. Start with `enginear demo`."""
    if version:
        from importlib import metadata

        say(f"enginear {metadata.version('enginear')}")
        raise typer.Exit


def build_app(arguments: list[str]) -> typer.Typer:
    """Import only the command that is asked for, so that it starts sooner."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_enginear)
    for name in [name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS:
        app.command()(getattr(import_module(f"enginear.cli.{name}"), name))
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # The matrices are small: BLAS threads cost more to start and wake than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot encode every alphabet
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app(arguments)(arguments, prog_name="enginear")
    except EnginearError as error:
        for line in f"Error: {error}".split("\n"):
            text = line.lstrip(" ")
            paragraph(text, bullet=line.removesuffix(text), style="red", stderr=True)
        sys.exit(2 if isinstance(error, BadOption) else 1)
