"""The page that `enginear evaluate --report` writes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import NullFormatter, PercentFormatter

from enginear.evaluation import wording
from enginear.evaluation.dcase import wording as dcase_wording
from enginear.evaluation.dcase.result import DcaseEvaluation
from enginear.evaluation.result import Evaluation
from enginear.evaluation.scores import Detection, NamingScores, Trial
from enginear.report.page import render
from enginear.report.plots import ACCENT, BAD, GOOD, MUTED, PALETTE, drawing, embedded
from enginear.text import printable

_MOST_MISSES = 40


def evaluation_page(evaluation: Evaluation | DcaseEvaluation, *, title: str) -> str:
    if isinstance(evaluation, DcaseEvaluation):
        tables, headline = dcase_wording.tables(evaluation), dcase_wording.headline(evaluation)
        return render("dcase.html", title=title, tables=tables, headline=headline, notes=evaluation.notes)
    hmms = [scores for scores in evaluation.naming if scores.kind == "hmm"]
    calibrated = [scores for scores in hmms if scores.confidence_bins]
    misses = _misses(hmms[0]) if hmms else []
    return render(
        "evaluation.html",
        title=title,
        evaluation=evaluation,
        wording=wording,
        hmms=hmms,
        misses=misses[:_MOST_MISSES],
        n_misses=len(misses),
        calibration=_draw_calibration(calibrated) if calibrated else None,
        novelty=_draw_novelty(evaluation.detection[0]) if evaluation.detection else None,
    )


def _misses(scores: NamingScores) -> list[Trial]:
    """Return the worst wrong trial of each recording, with the most confident mistakes first."""
    wrong = [t for t in scores.trials if not t.right and (t.trained or t.verdict.status == "match")]
    wrong.sort(key=lambda trial: (trial.verdict.status != "match", -(trial.verdict.confidence or 0)))
    worst: dict[object, Trial] = {}
    for trial in wrong:
        worst.setdefault(trial.example, trial)
    return list(worst.values())


def _draw_calibration(methods: Sequence[NamingScores]) -> str:
    with drawing(width_in=8, height_in=2.9) as figure:
        axes = figure.subplots()
        axes.plot(
            [0, 1], [0, 1], color=MUTED, linewidth=0.8, linestyle="--", label="Right as often as claimed"
        )
        for index, scores in enumerate(methods):
            bins, colour = scores.confidence_bins, PALETTE[index % len(PALETTE)]
            claimed, right, weights = np.array([(b.confidence, b.right, b.weight) for b in bins]).T
            axes.plot(claimed, right, ".-", color=colour, linewidth=1, label=printable(scores.method))
            axes.scatter(
                claimed, right, 500 * weights / weights.sum(), colour, alpha=0.45, clip_on=False, lw=0
            )
        axes.set(xlabel="Confidence claimed", ylabel="Share right", xlim=(0, 1.03), ylim=(-0.05, 1.08))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="upper left")
        return embedded(figure)


def _draw_novelty(scores: Detection) -> str | None:
    rows: dict[tuple[bool, str], list[float]] = {}
    for trial in scores.trials:
        if trial.verdict.novelty is not None:
            rows.setdefault((not trial.trained, trial.example.label), []).append(
                max(trial.verdict.novelty, 0.01)
            )
    if not rows:
        return None
    rng, order = np.random.default_rng(0), sorted(rows)
    with drawing(height_in=0.8 + 0.3 * len(rows)) as figure:
        axes = figure.subplots()
        for at, key in enumerate(order):
            jitter = rng.uniform(-0.22, 0.22, len(rows[key]))
            axes.scatter(rows[key], at + jitter, 16, ACCENT if key[0] else GOOD, alpha=0.6, lw=0)
        axes.axvline(1, color=BAD, linewidth=1)
        axes.set_title("The alarm is the red line, at 1", color=BAD)
        axes.set(xscale="log", xlabel="Novelty", ylim=(len(rows) - 0.5, -0.5))
        low, high = axes.get_xlim()
        steps = (1, 1.5, 2, 3, 5, 7) if high / low < 30 else (1, 3)
        ticks = [
            tick for power in range(-2, 7) for step in steps if low <= (tick := step * 10**power) <= high
        ]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_yticks(range(len(rows)), [printable(label)[:40] for _, label in order])
        return embedded(figure)
