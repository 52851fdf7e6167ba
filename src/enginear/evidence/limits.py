"""What a test bench accepts."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from enginear.errors import BadOption
from enginear.evidence.explanation import Explanation
from enginear.evidence.findings.finding import SEVERITIES, Severity
from enginear.evidence.indicators import Calibration
from enginear.messages import Message


@dataclass(frozen=True)
class Limits:
    severity: Severity | None = None  # this severity and any worse one fail
    highest: Mapping[str, float] = field(default_factory=dict)  # of each indicator

    def __bool__(self) -> bool:
        return bool(self.severity or self.highest)

    def failures(self, explained: Explanation) -> Iterator[Message]:
        if self.severity and SEVERITIES.index(explained.severity) <= SEVERITIES.index(self.severity):
            yield Message("at-severity", severity=explained.severity)
        elif self.severity and explained.doubt:
            yield Message("cannot-pass", reason=explained.doubt)
        for name, limit in self.highest.items():
            if (value := explained.indicators[name]) > limit:
                yield Message("indicator-too-high", name=name, value=value, limit=limit)


def parse_limit(text: str, calibration: Calibration) -> tuple[str, float]:
    """Parse a limit such as `velocity_mm_s=4.5`.

    A limit on a value that is not measured is refused, since it would always pass.
    """
    name, _, figure = (part.strip() for part in text.partition("="))
    if name not in calibration.indicator_names:
        raise BadOption(
            f"The limit {text!r} is on none of {', '.join(calibration.indicator_names)}. Write it like "
            "kurtosis=4. velocity_mm_s needs --unit g or m/s2, and level_dba needs --unit Pa."
        )
    try:
        limit = float(figure)
    except ValueError:
        limit = math.nan
    if not 0 < limit < math.inf:
        raise BadOption(f"The limit {text!r} needs a number above 0. Write it like {name}=4.5.")
    return name, limit
