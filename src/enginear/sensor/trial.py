"""Test whether a model that was trained on other microphones recognises this microphone's sound."""

from collections import deque

from enginear.monitoring.monitor import MonitorUpdate
from enginear.monitoring.normal import is_normal

TRIAL_S = 60.0
_LEAST_MATCHED_S, _EARLY_SHARE = 6.0, 0.6
_LATE_SHARE = 0.9  # over several days, a different microphone would pass a looser test by chance


class SensorTrial:
    """In the first minute a trained fault also passes, so that an already faulty machine gets its alarm.

    After that, only a whole minute of healthy sound passes. This covers a machine that was stopped at first.
    """

    def __init__(self) -> None:
        self._heard_s = 0.0  # its own count, since a monitor's starts again with each connection
        self.updates: deque[MonitorUpdate] = deque()  # of the last minute

    @property
    def is_overdue(self) -> bool:
        return self._heard_s > TRIAL_S

    def passes(self, update: MonitorUpdate) -> bool:
        self._heard_s += update.end_s - update.start_s
        self.updates.append(update)
        while sum(one.end_s - one.start_s for one in self.updates) > TRIAL_S:
            self.updates.popleft()
        if self.is_overdue:
            healthy_s = sum(u.verdict.duration_s for u in self.updates if is_normal(u.verdict, u.normal))
            return healthy_s >= _LATE_SHARE * TRIAL_S
        judged = [u.verdict for u in self.updates if u.verdict.status != "unusable" and not u.stopped]
        matched_s = sum(verdict.duration_s for verdict in judged if verdict.status == "match")
        return matched_s >= max(_LEAST_MATCHED_S, _EARLY_SHARE * sum(v.duration_s for v in judged))
