"""One recipe's result on a DCASE folder: its figures, as the organisers define them, and its submission."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import Any, NamedTuple

from sklearn.metrics import roc_auc_score

from enginear.atomic import write_atomically
from enginear.datasets.dcase import Clip, Edition, Section
from enginear.evaluation.metrics import PARTIAL_FALSE_ALARMS
from enginear.text import csv_line


class Scored(NamedTuple):
    clip: Clip
    score: float  # higher is more anomalous
    is_alarm: bool


@dataclass(frozen=True)
class DcaseFigures:
    machine: str
    section: str
    domain: str | None  # None for the whole section
    n_normal: int
    n_anomalous: int
    auc: float | None  # None where the clips are not of both kinds
    partial_auc: float | None


@dataclass(frozen=True)
class Means:
    """Arithmetic for 2020, and harmonic later. None where a figure that counts is missing."""

    auc: float | None
    partial_auc: float | None
    score: float | None  # of all those AUCs and partial AUCs together: the official score


@dataclass(frozen=True)
class DcaseEvaluation:
    """The result of `evaluate_dcase`.

    Attributes:
        recipe: The recipe's name.
        edition: The year whose rules apply. "2022" also stands for later years.
        sections: Each unit or section, with the scores of its test clips.
        notes: Which clips could not be used.

    >>> result = enginear.evaluate_dcase("dev_data", recipe="paper")
    >>> result.edition, [path.name for path in result.write_submission("my-team")]
    ('2020', ['anomaly_score_fan_id_00.csv'])
    """

    recipe: str
    edition: Edition
    sections: tuple[tuple[Section, tuple[Scored, ...]], ...]  # each with its test clips' scores
    notes: tuple[str, ...]

    @cached_property
    def figures(self) -> tuple[DcaseFigures, ...]:
        """The AUC and partial AUC of each unit, section or domain."""
        return tuple(one for section, scored in self.sections for one in _section_figures(section, scored))

    @property
    def machines(self) -> dict[str, Means]:
        """The means for each machine type."""
        names = dict.fromkeys(one.machine for one in self.figures)
        return {name: _means([x for x in self.figures if x.machine == name], self.edition) for name in names}

    @property
    def overall(self) -> Means:
        """The means of all, with the official `score`. For 2020, each machine type has equal weight."""
        if self.edition != "2020":
            return _means(self.figures, self.edition)
        types = [
            DcaseFigures(name, "", None, 0, 0, x.auc, x.partial_auc) for name, x in self.machines.items()
        ]
        return _means(types, self.edition)

    def write_submission(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the files for the organisers' evaluator into `folder`, replacing earlier ones."""
        tables: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for section, scored in self.sections:
            for clip, score, is_alarm in scored:
                ending = {"2020": "", "2021": f"_{clip.domain}_test", "2022": "_test"}[self.edition]
                name = f"{section.machine}_{section.name}{ending}.csv"
                tables[f"anomaly_score_{name}"].append((clip.path.name, score))
                if self.edition != "2020":
                    tables[f"decision_result_{name}"].append((clip.path.name, int(is_alarm)))
        for name, rows in tables.items():
            write_atomically(
                Path(folder, name), os.fsencode("".join(csv_line(row, end="\n") for row in rows))
            )
        return [Path(folder, name) for name in tables]

    def as_dict(self) -> dict[str, Any]:
        """What `enginear evaluate --json` prints."""
        return {
            "protocol": "dcase",
            "recipe": self.recipe,
            "edition": self.edition,
            "notes": list(self.notes),
            **asdict(self.overall),
            "machines": {name: asdict(found) for name, found in self.machines.items()},
            "figures": [asdict(one) for one in self.figures],
            "clips": [
                {"path": str(clip.path), "anomaly": clip.is_anomaly, "score": score, "alarm": is_alarm}
                for _, scored in self.sections
                for clip, score, is_alarm in scored
            ],
        }


def _section_figures(section: Section, scored: Sequence[Scored]) -> Iterator[DcaseFigures]:
    """From 2022, a domain's normal clips are ranked against the anomalies of both domains."""
    for domain in sorted({one.clip.domain for one in scored if one.clip.domain}):
        shares_anomalies = section.edition == "2022"
        own = [x for x in scored if x.clip.domain == domain or (shares_anomalies and x.clip.is_anomaly)]
        yield _figures(section, domain, own)
    if section.edition != "2021":
        yield _figures(section, None, scored)


def _means(figures: Sequence[DcaseFigures], edition: Edition) -> Means:
    """From 2022, each domain's AUC counts, and each whole section's partial AUC."""
    aucs = [one.auc for one in figures if edition != "2022" or one.domain]
    partial_aucs = [one.partial_auc for one in figures if edition != "2022" or not one.domain]

    def mean(values: Sequence[float | None]) -> float | None:
        known = [max(value, sys.float_info.epsilon) for value in values if value is not None]
        if not known or len(known) < len(values):
            return None
        return fmean(known) if edition == "2020" else harmonic_mean(known)

    return Means(mean(aucs), mean(partial_aucs), mean([*aucs, *partial_aucs]) if aucs else None)


def _figures(section: Section, domain: str | None, scored: Sequence[Scored]) -> DcaseFigures:
    truths, scores = [one.clip.is_anomaly for one in scored], [one.score for one in scored]
    n_normal, n_anomalous = truths.count(False), truths.count(True)
    auc, partial_auc = (
        float(roc_auc_score(truths, scores, max_fpr=up_to)) if n_normal and n_anomalous else None
        for up_to in (None, PARTIAL_FALSE_ALARMS)
    )
    return DcaseFigures(section.machine, section.name, domain, n_normal, n_anomalous, auc, partial_auc)
