"""A month of the site, for a manager: what was covered, what was found, and how often an alarm was false."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo

from enginear.service.fleet.site import Site
from enginear.service.store import actions, machines, months
from enginear.service.store.actions import Outcome, StoredAction
from enginear.service.store.machines import Machine
from enginear.service.store.months import FoundFault


@dataclass(frozen=True)
class Month:
    is_simulated: bool
    n_machines: int
    uncovered: list[Machine]
    faults: list[tuple[Machine, FoundFault]]
    alarms: list[tuple[Machine, StoredAction]]

    @property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(alarm.outcome for _, alarm in self.alarms)

    @property
    def false_share(self) -> float | None:
        """The share of answered alarms that were false. Unanswered alarms are not counted."""
        n_answered = self.outcomes["false"] + self.outcomes["fault"]
        return self.outcomes["false"] / n_answered if n_answered else None


def month_of(site: Site, day: date, zone: tzinfo | None) -> Month:
    """Simulated machines count only where there are no others. A deleted machine's alarms still count."""
    first = datetime(day.year, day.month, 1, tzinfo=zone)
    span = {"start": first.timestamp(), "end": (first + timedelta(days=31)).replace(day=1).timestamp()}
    with site.database.reading() as db:
        present, deleted = machines.every(db), machines.deleted(db)
        covered, faults = months.covered(db, **span), months.found_faults(db, **span)
        alarms = actions.alarms(db, **span)
    is_simulated = bool(present) and all(machine.simulated for machine in present)
    counted = {one.id: one for one in (*present, *deleted) if bool(one.simulated) == is_simulated}
    present = [machine for machine in present if machine.id in counted]
    return Month(
        is_simulated,
        n_machines=len(present),
        uncovered=[machine for machine in present if machine.id not in covered],
        faults=[(counted[one.machine_id], one) for one in faults if one.machine_id in counted],
        alarms=[(counted[one.machine_id], one) for one in alarms if one.machine_id in counted],
    )
