"""An evaluation in words and tables, the same on a terminal and on a page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from enginear.evaluation.grouping import groups_of
from enginear.evaluation.limits import LimitStudy
from enginear.evaluation.metrics import Share
from enginear.evaluation.result import Evaluation
from enginear.evaluation.scores import NamingScores
from enginear.evaluation.splits import Split
from enginear.method import METHOD
from enginear.text import counted, quoted

Cell = Share | str | None  # None where there was nothing to count


@dataclass(frozen=True)
class TextTable:
    title: str
    caption: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # each starts with its name


def percent(value: float) -> str:
    """Format a share. It is never rounded to 0% or 100%, which would hide an error."""
    return f"{min(max(value, 0.01), 0.99) if 1e-9 < value < 1 - 1e-9 else value:.0%}"


def interval(share: Share) -> str:
    return f"{percent(share.low)[:-1]}-{percent(share.high)[:-1]}"


def protocol_phrase(evaluation: Evaluation) -> str:
    tested = {example for split in evaluation.splits for example in split.test}
    n_groups, n_splits = len(groups_of(tested)), len(evaluation.splits)
    size = counted(len(tested), "recording") + f" in {counted(n_groups, 'group')}" * (n_groups < len(tested))
    if evaluation.shots:
        training = f"{counted(evaluation.shots, 'recording')} of each condition"
        return f"Trained on {training}, in {counted(n_splits, 'draw')}, and tested on others: {size} in all."
    if evaluation.protocol == "test":
        training = counted(len(evaluation.splits[0].train), "recording")
        return f"Trained on {training}, and tested on {size} that training had not heard."
    return f"Cross-validation in {n_splits} folds: {size}, each tested by a model that had not heard it."


def headlines(evaluation: Evaluation) -> Iterator[str]:
    """What the first recipe can be trusted for."""
    for named in evaluation.naming[:1]:
        if named.accuracy and named.answered:
            sure, n_tested, n_all = named.right_when_answered, len(named.conditions), len(evaluation.labels)
            scope = f", tested on {n_tested} of its {n_all} conditions" * (n_tested < n_all)
            yield (
                f"{named.method}{scope}: its best guess is right {_ranged(named.accuracy)} of the time. "
                f"It says 'match' for {percent(named.answered.value)} of recordings"
                + (f", and is then right {_ranged(sure)} of the time." if sure else ".")
            )
    for watched in evaluation.detection[:1]:
        claims = []
        if watched.caught and watched.passed_faulty:
            claims.append(f"catches {_ranged(watched.caught)} of faulty recordings")
            claims.append(f"passes {_ranged(watched.passed_faulty)} of them as healthy")
        if watched.false_alarms:
            claims.append(f"raises a false alarm on {_ranged(watched.false_alarms)} of healthy recordings")
        listed = " and ".join(filter(None, [", ".join(claims[:-1]), claims[-1]]))
        yield f"Trained on '{evaluation.healthy}' alone, {watched.method} {listed}." + (
            "" if watched.caught else " With no faulty recordings, what it would catch is not known."
        )


def comparison(evaluation: Evaluation) -> TextTable:
    """Laid out like the paper's tables 2 and 3 together."""
    naming = evaluation.naming
    rows: list[list[Cell]] = []
    for label in evaluation.labels:
        shares = [scores.conditions.get(label) for scores in naming]
        n_tested = shares[0].n_recordings if shares[0] else 0
        rows.append([label, _n_trained(label, evaluation.splits), str(n_tested), *shares])
    return TextTable(
        "Accuracy by condition",
        "How often the best guess is right, whatever its status. Train and Test count recordings, and ranges "
        f"are 95% intervals. Chance is {percent(1 / len(evaluation.labels))}.",
        ["Condition", "Train", "Test", *(scores.method for scores in naming)],
        [*rows, ["Mean", "", "", *(scores.accuracy for scores in naming)]],
    )


def answers(evaluation: Evaluation) -> TextTable:
    unseen = {t.example.label for t in evaluation.naming[0].trials if not t.trained}
    rows: list[list[Cell]] = [
        [s.method, s.answered, s.right_when_answered, _points(s.calibration_error), s.fooled]
        for s in evaluation.naming
        if s.kind != "control"
    ]
    shown = slice(None if unseen else -1)
    caption = (
        "Only 'match' is an answer, and the other methods always give one. Calibration error is the mean gap "
        "between the confidence claimed and the share that was right."
    )
    if unseen:
        names = quoted(sorted(unseen))
        caption += f" Fooled is a 'match' for a condition never trained ({names}); these count nowhere else."
    headers = ["Method", "Answers", "Right when it answers", "Calibration error", "Fooled"]
    return TextTable("Knowing when it does not know", caption, headers[shown], [row[shown] for row in rows])


def detection(evaluation: Evaluation) -> TextTable:
    return TextTable(
        f"Trained on '{evaluation.healthy}' alone",
        "AUC is how often a faulty recording is more novel than a healthy one; chance is 50%. Partial "
        "AUC covers false-alarm rates up to 10%, and is scaled as in DCASE, so chance is 50% too. An alarm "
        "is 'unknown', a pass is 'match', and the rest are 'unsure' or 'unusable'.",
        [
            "Method",
            "AUC",
            "Partial AUC",
            "Healthy: false alarm",
            "Healthy: passed",
            "Faulty: caught",
            "Faulty: passed",
        ],
        [
            [
                s.method,
                s.auc,
                None if s.partial_auc is None else percent(s.partial_auc),
                s.false_alarms,
                s.passed_healthy,
                s.caught,
                s.passed_faulty,
            ]
            for s in evaluation.detection
        ],
    )


def catches(evaluation: Evaluation) -> TextTable:
    detectors = [scores for scores in evaluation.detection if scores.kind == "hmm"]
    return TextTable(
        "Faults caught, by condition",
        "How often each raised the alarm of a model that had heard no fault.",
        ["Condition", "Tested", *(scores.method for scores in detectors)],
        [
            [label, str(first.n_recordings), *(scores.caught_by_condition[label] for scores in detectors)]
            for label, first in detectors[0].caught_by_condition.items()
        ],
    )


def limits(study: LimitStudy) -> TextTable:
    has_repeats = study.rows[0].unsteady is not None
    shown = slice(None if has_repeats else -1)
    rows: list[list[Cell]] = [
        [
            f"{row.limit:g}" if row.limit else "As trained",
            *(x and _ranged(x) for x in (row.escapes, row.false_rejects, row.unsteady)),
        ][shown]
        for row in study.rows
    ]
    return TextTable(
        "Limits for a test bench",
        "An escape is a faulty recording that passes. A false reject is a healthy one that does not. "
        + "An unsteady unit passes in only some of its recordings. " * has_repeats
        + "Ranges are 95% intervals, and count each unit once.",
        ["Limit", "Escapes", "False rejects", "Unsteady units"][shown],
        rows,
    )


def limit_advice(study: LimitStudy) -> Iterator[str]:
    row = next((row for row in study.rows[1:] if row.limit == study.suggested), None)
    if row and row.escapes and row.false_rejects:
        yield (
            f"A cautious limit is {row.limit:g}, with {_ranged(row.false_rejects)} of false rejects. "
            "No known reject passes it, but those same rejects chose it, and up to "
            f"{percent(row.escapes.high)} of others may. To store it, train with --limit {row.limit:g}, and "
            "otherwise with the same options as here."
        )
    elif not study.rows[0].escapes:
        yield "No limit is suggested, since there are no known rejects to test it on."
    else:
        yield (
            f"No limit is suggested. That needs {METHOD.enough_units} or more good units, and a limit that "
            "passes some of them and no known reject."
        )
    if not (found := study.repeatability):
        yield "To learn how repeatable a result is, record good units several times, each with its 'group'."
        return
    between = "" if found.between_units is None else f" Between those units it is {found.between_units:.3f}."
    yield (
        f"Repeatability: one good unit's distance has a standard deviation of {found.within_unit:.3f}, from "
        f"{found.n_recordings} recordings of {counted(found.n_units, 'unit')}.{between}"
    )


def confusion_matrix(scores: NamingScores, labels: Sequence[str]) -> dict[str, dict[str | None, float]]:
    """Recordings by true condition, then by best guess. None is a column only where there was no guess."""
    cells = {(c.label, c.taken_for): c.n_recordings for c in scores.confusions}
    guesses = [*labels, *[None] * any(guess is None for _, guess in cells)]
    return {truth: {guess: cells.get((truth, guess), 0.0) for guess in guesses} for truth in labels}


def count(n_recordings: float) -> str:
    return f"{round(n_recordings, 1):g}"


def _ranged(share: Share) -> str:
    return f"{percent(share.value)} ({interval(share)})"


def _points(error: float | None) -> str | None:
    return None if error is None else f"{100 * error:.1f} points"


def _n_trained(label: str, splits: Sequence[Split]) -> str:
    sizes = [Counter(example.label for example in split.train)[label] for split in splits]
    return str(sizes[0]) if min(sizes) == max(sizes) else f"{min(sizes)}-{max(sizes)}"
