"""A table of verdicts. Each row is printed as it comes, so the column widths are fixed in advance."""

from collections.abc import Sequence

from enginear.batch.task import STATUSES, Tally
from enginear.cli.console import paragraph, say
from enginear.diagnosis.verdict import Verdict
from enginear.text import counted, printable

_STYLES = {"match": "green", "unsure": "yellow", "unknown": "bold red", "unusable": "magenta", "error": "red"}
_STATUS_CELLS = max(map(len, STATUSES))
_MAX_LABEL_CELLS = 24  # a longer label shifts only its own row


class VerdictTable:
    def __init__(self, labels: Sequence[str], *, told: Sequence[str] = ()) -> None:
        """`told` has the notes that are printed once elsewhere, and so are not repeated under each row."""
        from rich.cells import cell_len

        bracketed = [f"({printable(label)})" for label in labels]
        self._label_cells = min(max(map(cell_len, ["Condition", *bracketed])), _MAX_LABEL_CELLS)
        self._naming = len(labels) > 1  # with one condition, the confidence is always 100%
        self._has_header = False
        self._told = set(told)

    def add(self, name: str, verdict: Verdict) -> None:
        if not self._has_header:
            self._has_header = True
            self._line("Status", "Condition", "Confidence", "Novelty", "Level", "Recording", style="bold")
        # Put a guess in brackets, so that nobody reads "unknown healthy" as good news.
        label = verdict.label if verdict.status == "match" else verdict.label and f"({verdict.label})"
        self._line(
            verdict.status,
            label or "-",
            verdict.shown_confidence or "-",
            "-" if verdict.novelty is None else f"{verdict.novelty:.2f}",
            "-" if verdict.level_db is None else f"{verdict.level_db:.0f} dB",
            name,
            style=_STYLES[verdict.status],
        )
        indent = " " * (_STATUS_CELLS + 2)
        for remark in filter(
            None, [verdict.reason, *(f"Note: {note}" for note in verdict.notes if note not in self._told)]
        ):
            paragraph(remark, bullet=indent)

    def _line(
        self, status: str, label: str, confidence: str, novelty: str, level: str, name: str, *, style: str
    ) -> None:
        from rich.cells import cell_len

        cells = [
            status.ljust(_STATUS_CELLS),
            printable(label) + " " * (self._label_cells - cell_len(printable(label))),
            *[confidence.rjust(10)] * self._naming,
            novelty.rjust(7),
            level.rjust(7),
            printable(name),
        ]
        say("  ".join(cells), style=style)


def tally_phrase(tally: Tally) -> str:
    matches = ", ".join(f"{n} {printable(label)}" for label, n in tally.matches.most_common())
    parts = [
        f"{n} {status}" + f" ({matches})" * (status == "match")
        for status in STATUSES
        if (n := tally.statuses[status])
    ]
    return f"{counted(tally.total, 'input')}: {', '.join(parts)}."
