"""A DCASE evaluation in words and tables, the same on a terminal and on a page."""

from enginear.evaluation.dcase.result import DcaseEvaluation
from enginear.evaluation.wording import TextTable

_DEFINITIONS = {
    "2020": "As in DCASE 2020. The means are arithmetic, over units and then over machine types.",
    "2021": "As in DCASE 2021. The means are harmonic, over all sections and domains.",
    "2022": "As in DCASE since 2022. A domain's normal clips are ranked against the anomalies of both "
    "domains. The means are harmonic, over each domain's AUC and each whole section's partial AUC.",
}


def tables(evaluation: DcaseEvaluation) -> list[TextTable]:
    if not any(one.n_normal or one.n_anomalous for one in evaluation.figures):
        return []
    each = TextTable(
        f"Recipe '{evaluation.recipe}', trained on each unit's or section's normal clips",
        "Partial AUC covers false-alarm rates up to 10%. Chance is 50% for both figures.",
        ["Test set", "Normal", "Anomalous", "AUC", "Partial AUC"],
        [
            [
                " ".join(filter(None, [x.machine, x.section, x.domain])),
                str(x.n_normal),
                str(x.n_anomalous),
                *map(_percent, (x.auc, x.partial_auc)),
            ]
            for x in evaluation.figures
        ],
    )
    means = [*evaluation.machines.items(), ("All", evaluation.overall)]
    rows = [[name, *map(_percent, (x.auc, x.partial_auc, x.score))] for name, x in means]
    return [
        each,
        TextTable("Means", _DEFINITIONS[evaluation.edition], ["Machine", "AUC", "Partial AUC", "Both"], rows),
    ]


def headline(evaluation: DcaseEvaluation) -> str:
    if (score := _percent(evaluation.overall.score)) is None:
        return (
            "There is no official score, since it needs test clips named normal and anomaly in every unit, "
            "section and domain. --submission writes each clip's score."
        )
    return f"{'Mean of AUC and partial AUC' if evaluation.edition == '2020' else 'Official score'}: {score}."


def _percent(value: float | None) -> str | None:
    return None if value is None else f"{value:.2%}"
