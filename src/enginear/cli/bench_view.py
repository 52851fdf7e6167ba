"""What the operator of a test bench sees. It goes to standard error, so a script still gets one line."""

import sys

from enginear.batch.bench import Shift
from enginear.batch.rows import Row
from enginear.cli.console import console, paragraph, say
from enginear.text import counted

_COLOURS = {"PASS": "green", "FAIL": "red", "AGAIN": "yellow", "ERROR": "magenta", "WAIT": "blue"}
_LETTERS = {  # five rows of dots each
    "A": ".##. #..# #### #..# #..#",
    "E": "#### #... ###. #... ####",
    "F": "#### #... ###. #... #...",
    "G": ".### #... #.## #..# .###",
    "I": "### .#. .#. .#. ###",
    "L": "#... #... #... #... ####",
    "N": "#..# ##.# #.## #..# #..#",
    "O": ".##. #..# #..# #..# .##.",
    "P": "###. #..# ###. #... #...",
    "R": "###. #..# ###. #.#. #..#",
    "S": ".### #... .##. ...# ###.",
    "T": "### .#. .#. .#. .#.",
    "W": "#...# #...# #.#.# ##.## #...#",
}


def has_operator() -> bool:
    return sys.stderr.isatty()


def show_waiting(serial: str) -> None:
    """Clear the last unit's PASS from the screen while the next unit is tested."""
    _show_large("WAIT", serial)


def show_result(row: Row, shift: Shift) -> None:
    _show_large(row["result"], row["serial"])
    for remark in filter(None, [row["reason"], *row["notes"]]):
        paragraph(remark, stderr=True)
    say(f"\n{yield_phrase(shift)}\n", style="bold", stderr=True)


def yield_phrase(shift: Shift) -> str:
    since = f"Since {shift.started:%H:%M}: {counted(shift.n_tests, 'test')}"
    if not (n := shift.n_units):
        return f"{since}."
    return (
        f"{since}. Yield {shift.n_passed / n:.1%} ({shift.n_passed} of {counted(n, 'unit')}), "
        f"first-pass yield {shift.n_passed_at_once / n:.1%}."
    )


def _show_large(word: str, serial: str) -> None:
    screen = console(stderr=True)
    rows = [".".join(parts) for parts in zip(*(_LETTERS[letter].split() for letter in word), strict=True)]
    dot_width = max(1, min(screen.width // len(rows[0]), 2 * (screen.height - 10) // len(rows), 6))
    screen.clear()
    for row in rows:
        for _ in range(max(1, dot_width // 2)):
            line = row.replace("#", "█" * dot_width).replace(".", " " * dot_width)
            say(line, style=_COLOURS[word], stderr=True)
    say(f"\n{word}  {serial}", style=f"bold {_COLOURS[word]}", stderr=True)
