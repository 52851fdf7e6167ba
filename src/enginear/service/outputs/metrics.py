"""The site's Prometheus metrics. They are computed at each scrape, so a deleted machine leaves no series."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from prometheus_client import Metric
from prometheus_client.registry import Collector

from enginear.sensor.protocol import SILENT_AFTER_S, Hearing
from enginear.service.fleet.machines.managing import Overview, overviews
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.of_recordings import WORST_FIRST
from enginear.service.outputs.output import Output, OutputHealth, health_of
from enginear.service.store import points

_Sample = tuple[Mapping[str, str], float | None]  # labels and a value; it is left out if that is None


@dataclass(frozen=True, eq=False)  # a registry hashes it
class SiteMetrics(Collector):
    site: Site
    outputs: Sequence[Output]

    def collect(self) -> Iterator[Metric]:
        found = overviews(self.site)
        yield from _of_machines(found)
        yield from _of_sensors(self.site)
        yield from _of_outputs(health_of(self.site, self.outputs))
        yield _gauge("disk_free_bytes", "Free space on the data disk.", [({}, self.site.folder.free_bytes())])


def _of_machines(machines: Sequence[Overview]) -> Iterator[Metric]:
    """Only `machine_info` has the machine's name as a label, so that renaming breaks no other series."""
    found = [({"machine": one.machine.id}, one) for one in machines]
    yield _gauge(
        "machine_info",
        "Always 1. Join on the label machine for the name and the place.",
        (
            (key | {"name": m.name, "place": m.place, "simulated": str(m.simulated).lower()}, 1)
            for key, m in ((key, one.machine) for key, one in found)
        ),
    )
    yield _gauge(
        "machine_state",
        "1 for the state that the machine is in, and 0 for the others.",
        ((key | {"state": s}, s == one.summary.state) for key, one in found for s in WORST_FIRST),
    )
    yield _gauge(
        "machine_change_ratio",
        "The latest recording's distance from the healthy sound. The alarm is at 1.",
        ((key, next(reversed(one.summary.changes), None)) for key, one in found),
    )
    yield _gauge(
        "machine_last_recording_timestamp_seconds",
        "When the latest recording was made.",
        ((key, one.summary.last_recorded_at) for key, one in found),
    )
    yield _gauge(
        "machine_training_failed",
        "1 if the last training failed.",
        ((key, one.point().training_error is not None) for key, one in found),
    )


def _of_sensors(site: Site) -> Iterator[Metric]:
    """A silent sensor's last report is out of date, so its values are left out."""
    found = [
        ({"machine": one.machine_id, "sensor": str(one.sensor_id), "sensor_name": one.sensor_name}, one)
        for one in site.read(points.of_all_sensors)
    ]
    since = time.time() - SILENT_AFTER_S
    current = [(key, point.report if point.heard_at >= since else None) for key, point in found]
    reports = [(key, report) for key, report in current if report]
    yield _gauge(
        "sensor_up",
        "1 while the sensor reports and gets sound.",
        ((key, report is not None and report.hearing != "deaf") for key, report in current),
    )
    yield _gauge(
        "sensor_last_report_timestamp_seconds",
        "When the sensor last reported.",
        ((key, point.heard_at) for key, point in found if point.report),
    )
    yield _gauge(
        "sensor_hearing",
        "1 for the sensor's present activity, and 0 for the others.",
        ((key | {"hearing": h}, h == report.hearing) for key, report in reports for h in get_args(Hearing)),
    )
    yield _gauge("sensor_level_decibels", "Its sound's level.", ((key, one.level_db) for key, one in reports))
    yield _gauge(
        "sensor_change_ratio",
        "The distance of the sensor's sound from the healthy sound. The alarm is at 1.",
        ((key, one.change) for key, one in reports),
    )


def _of_outputs(outputs: Iterable[OutputHealth]) -> Iterator[Metric]:
    found = [({"output": one.name}, one) for one in outputs]
    yield _gauge("output_up", "0 while it is failing.", ((key, not one.trouble) for key, one in found))
    yield _gauge("output_owed", "Changes still to be sent.", ((key, one.n_owed) for key, one in found))
    yield _gauge(
        "output_given_up",
        "Changes that were given up, and that nobody has dismissed.",
        ((key, one.n_given_up) for key, one in found),
    )


def _gauge(name: str, meaning: str, samples: Iterable[_Sample]) -> Metric:
    metric = Metric(f"enginear_{name}", meaning, "gauge")
    for labels, value in samples:
        if value is not None:
            metric.add_sample(metric.name, dict(labels), float(value))
    return metric
