"""Print an evaluation's tables on a terminal."""

from collections.abc import Iterable, Sequence

from enginear.cli.console import console, paragraph, say, table
from enginear.evaluation import wording
from enginear.evaluation.dcase import wording as dcase_wording
from enginear.evaluation.dcase.result import DcaseEvaluation
from enginear.evaluation.metrics import Share
from enginear.evaluation.result import Evaluation
from enginear.text import printable


def show_evaluation(evaluation: Evaluation) -> None:
    paragraph(wording.protocol_phrase(evaluation))
    if evaluation.naming:
        show_table(wording.comparison(evaluation), intervals_from=-1)
        show_table(_confusions(evaluation))
        show_table(wording.answers(evaluation))
    if evaluation.detection:
        show_table(wording.detection(evaluation))
    if evaluation.limits:
        show_table(wording.limits(evaluation.limits))
        for advice in wording.limit_advice(evaluation.limits):
            paragraph(advice)
    _conclude(wording.headlines(evaluation), evaluation.notes)


def show_dcase(evaluation: DcaseEvaluation) -> None:
    for shown in dcase_wording.tables(evaluation):
        show_table(shown)
    _conclude([dcase_wording.headline(evaluation)], evaluation.notes)


def _conclude(headlines: Iterable[str], notes: Sequence[str]) -> None:
    for headline in headlines:
        say()
        paragraph(headline, style="bold")
    if notes:
        say("\nPlease note:", style="bold")
    for note in notes:
        paragraph(note, bullet="  - ")


def show_table(shown: wording.TextTable, *, intervals_from: int = 0) -> None:
    """Rows from `intervals_from` on get a second line, with their intervals."""
    rows = table(*shown.headers)
    rows.padding = 0, 1, 0, 0  # with headers on two lines, the paper's eight conditions fit 80 columns
    for column in rows.columns[1:]:
        column.header, column.justify = str(column.header).replace(" ", "\n", 1), "right"
    for index, row in enumerate(shown.rows):
        rows.add_row(*map(_cell, row))
        if index >= intervals_from % len(shown.rows) and any(isinstance(cell, Share) for cell in row):
            rows.add_row(*(wording.interval(c) if isinstance(c, Share) else "" for c in row), style="dim")
    say(f"\n{printable(shown.title)}", style="bold")
    console().print(rows)
    paragraph(shown.caption, style="dim")


def _cell(cell: wording.Cell) -> str:
    return (
        wording.percent(cell.value) if isinstance(cell, Share) else "-" if cell is None else printable(cell)
    )


def _confusions(evaluation: Evaluation) -> wording.TextTable:
    """Columns are numbered, since their names would not fit."""
    scores, labels = evaluation.naming[0], evaluation.labels
    matrix = wording.confusion_matrix(scores, labels)
    numbers = {
        guess: str(at) if guess is not None else "none" for at, guess in enumerate(matrix[labels[0]], start=1)
    }
    return wording.TextTable(
        f"Confusion matrix of {scores.method}",
        "Recordings, by true condition in rows and best guess in columns.",
        ["Condition", *numbers.values()],
        [
            [f"{numbers[truth]} {truth}", *(wording.count(n) if n else "." for n in row.values())]
            for truth, row in matrix.items()
        ],
    )
