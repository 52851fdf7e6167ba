"""`trend`: one machine through a series of recordings. Only a few kilobytes of each stay in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from enginear.arrays import Floats
from enginear.audio.recording import Recording
from enginear.errors import BadOption, EnginearError
from enginear.evidence.indicators import Calibration, Indicators
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.parts import Parts, Span, spans_phrase
from enginear.evidence.survey import Survey, survey
from enginear.messages import Message
from enginear.model.model import Model
from enginear.progress import Progress, quiet
from enginear.training.train import train
from enginear.wear.signs import WearSigns, signs_of, worse
from enginear.wear.stages import (
    CHANGE_NORM,
    LEAST_BASELINE,
    SIGN_NAMES,
    Assessment,
    Entry,
    Norm,
    assess,
    norms,
)
from enginear.wear.times import TimedRecording, timed_recordings

USUAL_BASELINE = 5
_WATERFALL_STEPS = 400
_WATERFALL_ORDERS, _WATERFALL_HZ = 24, 600.0


@dataclass(frozen=True, eq=False)
class Measurement:
    """All that is kept of a recording, whatever its length."""

    indicators: Indicators
    signs: WearSigns
    envelope_db: Floats  # prominence in even steps up to `waterfall_top_hz`, the best of all bands
    notes: tuple[str, ...]
    heard_s: dict[str, Span]  # the part in which each sign is worst; empty if there is only one


@dataclass(frozen=True, eq=False)
class SeriesPoint:
    name: str
    time: datetime | None
    measurement: Measurement | None = None  # or else there is an error
    error: Message | None = None
    assessment: Assessment | None = None

    @property
    def when(self) -> str:
        """A title for people: the local time, or else the name."""
        return f"{self.time.astimezone():%Y-%m-%d %H:%M}" if self.time else Path(self.name).name


@dataclass(frozen=True, eq=False)
class Trend:
    """The result of `trend`.

    >>> followed = enginear.trend("recordings/healthy", baseline_count=3)
    >>> [point.assessment.stage for point in followed.points]
    ['baseline', 'baseline', 'baseline', 'steady']
    """

    nameplate: Nameplate
    unit: str | None
    baseline_count: int
    points: tuple[SeriesPoint, ...]  # those that were measured, oldest first
    skipped: tuple[SeriesPoint, ...]  # those with an error
    unlearnt: Message | None = None  # why no model could be trained on the baseline

    @property
    def stage(self) -> str | None:
        """The stage of wear of the last recording."""
        return self._last.stage if self._last else None

    @property
    def headline(self) -> Message:
        """The result in one sentence."""
        if self._last is None or self._last.stage == "baseline":
            return Message("only-baseline", n=len(self.points), wanted=self.baseline_count)
        if self._unconfirmed_db:
            return Message("wear-unconfirmed")
        return self._last.message or Message("wear-steady")

    @property
    def _unconfirmed_db(self) -> dict[str, float]:
        """The rises that would count in the last recording, if the next ones showed them too."""
        if self._last is None or self._last.stage != "steady":
            return {}
        return {sign: self._last.rises_db[sign] for sign in self._last.over_limit}

    @property
    def since(self) -> SeriesPoint | None:
        """The recording in which the present wear began to show."""
        return None if self._last is None or self._last.since is None else self.points[self._last.since]

    @property
    def norms(self) -> dict[str, Norm]:
        """For each sign of wear, its usual value and its limit."""
        has_change = any(point.assessment and "change" in point.assessment.rises_db for point in self.points)
        return norms(self._baseline) | ({"change": CHANGE_NORM} if has_change else {})

    @property
    def changes(self) -> list[SeriesPoint]:
        """The recordings at which a stage begins."""
        stages = [point.assessment and point.assessment.stage for point in self.points]
        return [point for at, point in enumerate(self.points) if at == 0 or stages[at] != stages[at - 1]]

    @property
    def notes(self) -> list[Message]:
        """Warnings that a steady stage would hide, and limits on the trend."""
        notes = []
        if 2 * sum(signs.has_damaged_bearing for signs in self._baseline) > len(self._baseline):
            notes.append(Message("baseline-damaged"))
        if list(over := self._unconfirmed_db) == ["level"]:
            notes.append(Message("level-stepped", db=over["level"]))
        elif over:
            notes.append(Message("lately-raised", names=tuple(SIGN_NAMES[sign] for sign in over)))
        if self._last and (measured := self.points[-1].measurement):
            notes += [
                Message("sign-heard-when", name=SIGN_NAMES[sign], span=spans_phrase([measured.heard_s[sign]]))
                for sign in self._last.over_limit
                if sign in measured.heard_s
            ]
        if self.unlearnt:
            notes.append(Message("change-unfollowed", reason=self.unlearnt))
        if self.points and self.points[0].time is None:
            notes.append(Message("no-times"))
        if not (self.nameplate.rated_hz or self.nameplate.engine):
            notes.append(Message("trend-needs-speed"))
        return notes

    def as_dicts(self) -> Iterator[dict[str, Any]]:
        """One for each recording, oldest first."""
        every = (*self.points, *self.skipped)
        for point in sorted(every, key=lambda each: each.time.timestamp() if each.time else np.inf):
            measured, assessed = point.measurement, point.assessment
            yield {
                "path": point.name,
                "time": _written(point.time),
                "indicators": measured and measured.indicators,
                "stage": assessed and assessed.stage,
                "rises_db": assessed and {sign: round(db, 1) for sign, db in assessed.rises_db.items()},
                "heard_s": measured and {sign: list(span) for sign, span in measured.heard_s.items()},
                "drivers": [
                    {
                        "sign": driver.sign,
                        "rise_db": round(driver.rise_db, 1),
                        "since": _written(self.points[driver.since].time),
                        "days": driver.elapsed_s and round(driver.elapsed_s / 86_400, 3),
                    }
                    for driver in (assessed.drivers if assessed else ())
                ],
                "code": reason.code if (reason := assessed.message if assessed else point.error) else None,
                "reason": reason,
                "notes": list(measured.notes) if measured else [],
            }

    @property
    def _last(self) -> Assessment | None:
        return self.points[-1].assessment if self.points else None

    @property
    def _baseline(self) -> list[WearSigns]:
        return [point.measurement.signs for point in self.points[: self.baseline_count] if point.measurement]


def trend(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    baseline_count: int = USUAL_BASELINE,
    nameplate: Nameplate | None = None,
    unit: str | None = None,
    scale: float = 1.0,
    rate: float | None = None,
    channel: int | str | None = None,
    executor: Executor | None = None,
    progress: Progress = quiet,
) -> Trend:
    """Follow one machine through its recordings, and say whether it is getting worse.

    A recording that cannot be read or dated is skipped, with its reason.

    Args:
        paths: Files, folders or a manifest.
        baseline_count: How many of the first usable recordings are the baseline. The minimum is 3.
        nameplate, unit, scale: As for `explain`.
        executor: A `concurrent.futures.Executor` to share the work.
        rate, channel, progress: As for `train`.

    >>> enginear.trend("recordings/healthy", baseline_count=3).stage
    'steady'
    """
    if baseline_count < LEAST_BASELINE:
        raise BadOption(f"A baseline of {baseline_count} is too small. Give {LEAST_BASELINE} or more.")
    named = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not named:
        raise BadOption("A trend needs recordings. Give files, folders or a manifest.")
    nameplate = nameplate or Nameplate()
    timed = timed_recordings(named, Recording(named[0], rate, channel))
    read = partial(_read, nameplate, Calibration(unit, scale), needs_time=timed[0].time is not None)
    spread = executor.map if executor else map
    points = []
    for point in spread(read, timed):
        points.append(point)
        progress("Measuring", len(points), len(timed))
    usable = [at for at, point in enumerate(points) if point.measurement]
    later, unlearnt = usable[baseline_count:], None
    try:
        model = train({"healthy": [timed[at].recording for at in usable[:baseline_count]]}) if later else None
    except EnginearError as error:
        model, unlearnt = None, error.message
    if model:
        judged = spread(
            partial(_with_change, model), [points[at] for at in later], [timed[at] for at in later]
        )
        for n_done, (at, point) in enumerate(zip(later, judged, strict=True), start=1):
            points[at] = point
            progress("Comparing with the baseline", n_done, len(later))
    measured = _assessed([points[at] for at in usable], baseline_count)
    skipped = tuple(point for point in points if point.error)
    return Trend(nameplate, unit, baseline_count, measured, skipped, unlearnt)


def waterfall_top_hz(nameplate: Nameplate) -> float:
    return _WATERFALL_ORDERS * nameplate.rated_hz if nameplate.rated_hz else _WATERFALL_HZ


def _read(
    nameplate: Nameplate, calibration: Calibration, timed: TimedRecording, *, needs_time: bool
) -> SeriesPoint:
    name = timed.recording.name
    try:
        measurement = _measure(Parts(timed.recording, calibration), nameplate)
    except EnginearError as error:
        return SeriesPoint(name, timed.time, error=error.message)
    if needs_time and timed.time is None:
        return SeriesPoint(name, None, error=Message("no-time", name=name))
    return SeriesPoint(name, timed.time, measurement)


def _measure(parts: Parts, nameplate: Nameplate) -> Measurement:
    """The worst of all the parts, sign by sign."""
    worst, row = WearSigns({}), np.zeros(_WATERFALL_STEPS, np.float16)
    heard_s: dict[str, Span] = {}
    for part in parts:
        surveyed = survey(part, nameplate)
        signs = signs_of(surveyed)
        heard_s |= {
            sign: part.span_s for sign in signs.levels_db if signs.standing(sign) > worst.standing(sign)
        }
        worst, row = worse(worst, signs), np.maximum(row, _waterfall_row(surveyed))
    return Measurement(parts.highest, worst, row, parts.notes, heard_s if parts.count > 1 else {})


def _with_change(model: Model, point: SeriesPoint, timed: TimedRecording) -> SeriesPoint:
    assert point.measurement
    try:
        verdict = model.diagnose(timed.recording)
    except EnginearError:
        return point  # the file has changed since it was measured
    signs = point.measurement.signs.with_change(verdict.change, verdict.state)
    return replace(point, measurement=replace(point.measurement, signs=signs))


def _waterfall_row(surveyed: Survey) -> Floats:
    """One row of the waterfall plot, relative to the noise level, which depends on the recording's length."""
    row = np.zeros(_WATERFALL_STEPS, np.float16)
    edges_hz = np.linspace(0, waterfall_top_hz(surveyed.nameplate), _WATERFALL_STEPS + 1)
    for spectrum in (envelope.spectrum for envelope in surveyed.envelopes):
        starts = np.round(edges_hz[edges_hz < spectrum.top_hz] / spectrum.bin_hz).astype(int)
        above_db = spectrum.level_db - spectrum.floor_db - spectrum.support_db
        highest_db = np.maximum.reduceat(above_db, starts)[:-1]
        row[: len(highest_db)] = np.maximum(row[: len(highest_db)], highest_db)
    return row


def _assessed(points: Sequence[SeriesPoint], baseline_count: int) -> tuple[SeriesPoint, ...]:
    series = [
        Entry(point.measurement.signs, point.time.timestamp() if point.time else None, at < baseline_count)
        for at, point in enumerate(points)
        if point.measurement
    ]
    return tuple(replace(point, assessment=each) for point, each in zip(points, assess(series), strict=True))


def _written(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None
