"""The figures as the organisers' evaluators define them for 2020, 2021, and 2022 onward."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, harmonic_mean
from typing import NamedTuple

from sklearn.metrics import roc_auc_score

from enginear.datasets.dcase import Clip, Edition, Section
from enginear.evaluation.metrics import PARTIAL_FALSE_ALARMS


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


def section_figures(section: Section, scored: Sequence[Scored]) -> Iterator[DcaseFigures]:
    """From 2022, a domain's normal clips are ranked against the anomalies of both domains."""
    for domain in sorted({one.clip.domain for one in scored if one.clip.domain}):
        shares_anomalies = section.edition == "2022"
        own = [x for x in scored if x.clip.domain == domain or (shares_anomalies and x.clip.is_anomaly)]
        yield _figures(section, domain, own)
    if section.edition != "2021":
        yield _figures(section, None, scored)


def means(figures: Sequence[DcaseFigures], edition: Edition) -> Means:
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
