"""Judge the takes of one visit as one sound. Averaging keeps a fault, and halves the effect of position."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from enginear.diagnosis.analyser import Analysis, Observed
from enginear.diagnosis.verdict import Verdict

_OF_POSITION = {None, "borderline", "between-conditions"}
_STATES = "ok", "check", "retake", "alarm"


def can_be_averaged(verdicts: Sequence[Verdict]) -> bool:
    """Only for a Check. The phone's position cannot explain an alarm, a burst or a flaw in one take."""
    is_in_doubt = any(verdict.state == "check" for verdict in verdicts)
    return is_in_doubt and all(v.code in _OF_POSITION and v.state != "alarm" for v in verdicts)


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=lambda v: (_STATES.index(v.state or "retake"), v.code not in _OF_POSITION))


def averaged(takes: Sequence[Sequence[Analysis]]) -> Analysis:
    """The windows of the take that has fewest, each averaged with the same window of the others."""
    windows = min(([window for analysis in take for window in analysis.usable] for take in takes), key=len)
    observed = (chain.from_iterable(analysis.observed for analysis in take) for take in takes)
    return Analysis(windows, [], [_mean(alike) for alike in zip(*observed, strict=False)])


def _mean(alike: Sequence[Observed]) -> Observed:
    n_observations = min(len(each.sequence) for each in alike)
    return Observed(
        np.mean([each.sequence[:n_observations] for each in alike], axis=0),
        np.mean([each.signature for each in alike], axis=0),
        np.mean([each.peaks for each in alike], axis=0),
    )
