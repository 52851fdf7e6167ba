"""Whatever people, clocks and sensors do, in whatever order, no OK rests on a doubt or an older recording.

Only the hearing is a toy, so that thousands of steps take seconds and the right answer is known: a sound is a
number, and a model knows those that it was taught.
"""

import csv
import io
import json
import random
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from enginear.audio import metadata
from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.model.summary import Condition, Summary
from enginear.recipe import DEFAULT
from enginear.sensor.protocol import SILENT_AFTER_S, Report
from enginear.service.errors import Conflict, NotFound
from enginear.service.fleet.changes import changing
from enginear.service.fleet.learning import baselines, models, teaching
from enginear.service.fleet.machines.managing import overview
from enginear.service.fleet.recordings import corrections, deleting, labels
from enginear.service.fleet.recordings.dating import Times
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.fleet.sensors import managing as sensors
from enginear.service.fleet.sensors import reports
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_recordings import headline
from enginear.service.fleet.states.summarising import summarise
from enginear.service.fleet.verdicts import judging, wear
from enginear.service.jobs.thinning import thin
from enginear.service.jobs.upkeep import catch_up_next, follow_clock
from enginear.service.store import machines, points, recordings
from enginear.service.store import models as stored_models
from enginear.service.store.files import DataFolder
from enginear.service.store.tokens import Token
from enginear.service.web.routes.history import export_history
from enginear.service.web.routes.recordings import list_recordings

DAY_S = 86_400


class Clock:
    """Each look at it takes a millisecond."""

    now = 1.7e9

    def __call__(self):
        self.now += 0.001
        return self.now


def tagged(path):
    at = json.loads(path.read_text()).get("tag")
    return at and metadata.Stamp(datetime.fromtimestamp(at, UTC), has_hour=True)


def hear(sound, taught=None):
    heard = json.loads(sound.source.read_text())
    if taught is None:
        return Verdict("unsure", duration_s=heard["duration_s"], reason=Message("no-model"))
    if label := taught.get(str(heard["sound"])):
        state = "ok" if label == "healthy" else "alarm"
        return Verdict("match", label, duration_s=heard["duration_s"], state=state)
    return Verdict("unknown", duration_s=heard["duration_s"])


def toy_model(path):
    taught = json.loads(path.read_text())
    conditions = tuple(Condition(label, 1, 1, 0, 0, 0) for label in sorted(set(taught.values())))
    summary = Summary(conditions, (), Message("accuracy-unknown"), (), ())
    return SimpleNamespace(
        diagnose=lambda sound: hear(sound, taught), recipe=DEFAULT, summary=summary, is_outdated=False
    )


class Team:
    """Each public method is something that may happen next."""

    def __init__(self, site, seed):
        self.site, self.random, self.sent = site, random.Random(seed), []
        with site.database.transaction() as db:
            self.ids = [machines.create(db, machines.Details(name)).id for name in "AB"]
        self.id, self.times = self.ids[0], [time.time()]
        self.sensor_id, self.n_reports = None, 0
        self.said = {}  # by sensor: its last report, when that was really made, and when it came
        self.doubtful = set()  # the recordings whose sender had a wrong clock, or none
        follow_clock(site)

    def _read(self, query, *arguments):
        with self.site.database.reading() as db:
            return query(db, *arguments)

    def _recording(self):
        if history := self._read(recordings.history, self.id):
            return self.random.choice(history[:8])
        raise NotFound

    def _label(self, n_none):
        name = self.random.choice(["healthy"] * 5 + ["rub", "rattle"] + [None] * n_none)
        return name and Naming(name)

    def _correct(self, **changes):
        corrections.correct(self.site, self._recording().id, changes, seen={}, by=None)

    def upload(self):
        pick, now = self.random.choice, time.time()
        fresh = {"sound": pick([0, 0, 0, 1, 2]), "duration_s": pick([10] * 6 + [1.2]), "n": len(self.sent)}
        clock = pick(["right"] * 12 + ["earlier", "none", "fast", "slow tag", "fast tag"])
        tags = {"slow tag": {"tag": now - pick([7200, 900 * DAY_S])}, "fast tag": {"tag": now + 7200}}
        self.sent.append(pick([fresh | tags.get(clock, {})] * 8 + self.sent[-2:]))
        self.times.append(now)
        times = {
            "earlier": Times(now, pick(self.times)),
            "none": Times(now, modified_at=pick(self.times)),
            "fast": Times(now, now + DAY_S),
        }.get(clock, Times(now))
        content = io.BytesIO(json.dumps(self.sent[-1]).encode())
        kept, _ = accept(
            self.site, self.id, Upload(content=content, name="a", times=times, label=self._label(10))
        )
        if clock in ("none", "fast") or ("tag" in self.sent[-1] and clock != "earlier"):
            self.doubtful.add(kept.id)

    def wait(self):
        time.time.now += self.random.choice([60] * 4 + [1000, 1000, 40 * DAY_S])
        follow_clock(self.site)

    def restart(self):
        time.time.now += self.random.choice([10, 1000])
        self.site = Site(self.site.folder, self.site.database, started_at=time.time())
        follow_clock(self.site)

    def replace_sensor(self):
        if self.sensor_id:
            sensors.remove(self.site, self.sensor_id)
        self.sensor_id = self.random.choice([None, f"sensor {time.time()}"])
        if self.sensor_id:
            unused = {"digest": "", "issuer": "", "created_by": None}
            token = Token(id=self.sensor_id, holder="Box", role="sensor", created_at=time.time(), **unused)
            sensors.add(self.site, token, [self.id])

    def report(self):
        """It may have waited since the one before it, and the sensor's clock may have been set meanwhile."""
        if not self.sensor_id:
            return
        (assigned,), pick, now = (
            reports.assignments(self.site, self.sensor_id),
            self.random.choice,
            time.time(),
        )
        last, last_at, _ = self.said.get(self.sensor_id, (None, now, now))
        state, made_at = pick(["ok"] * 5 + ["alarm", "check", None]), pick([now, now, last_at + 0.001])
        self.n_reports += 1
        is_raised = state == "alarm" and not (last and last.alarm_id)
        report = Report(
            machine_id=self.id,
            sequence=self.n_reports,
            at=made_at - pick([0] * 8 + [1e9, -1e6]),
            purpose="alarm" if is_raised else pick(["summary", "summary", "routine"]),
            epoch=assigned.epoch,
            source="test",
            hearing=pick(["running"] * 9 + ["deaf"]),
            model=assigned.model,
            state=state,
            alarm_id=self.n_reports if is_raised else last.alarm_id if state == "alarm" else None,
        )
        arrival = reports.Arrival(report, sent_at=now, arrived_at=now)
        if report.purpose != "summary":
            heard = {"sound": 1 if state == "alarm" else 0, "duration_s": 10, "report": self.n_reports}
            reports.take_recording(self.site, self.sensor_id, arrival, io.BytesIO(json.dumps(heard).encode()))
        reports.take_report(self.site, self.sensor_id, arrival)
        self.said[self.sensor_id] = report, made_at, now

    def thin(self):
        thin(self.site, most_bytes=100)

    def catch_up(self):
        """Afterwards nothing waits that a model could judge, and the export agrees with the screen."""
        while catch_up_next(self.site) is not None:
            pass
        if (phones := overview(self.site, self.id).point()).model and not phones.model_is_withdrawn:
            history = [r for r in self._read(recordings.history, self.id) if r.point_id == self.id]
            assert [r for r in history if headline(r).code == "to-be-judged-again"] == []
        rows = csv.DictReader(io.StringIO(export_history(self.site, self.id).body.decode("utf-8-sig")))
        shown = list_recordings(self.site, self.id, limit=1000)[::-1]
        assert [(row["state"], row["headline"]) for row in rows] == [(r.state, r.headline) for r in shown]

    def label(self):
        self._correct(label=self._label(4))

    def redate(self):
        recording = self._recording()
        corrections.correct(
            self.site, recording.id, {"recorded_at": self.random.choice(self.times)}, seen={}, by=None
        )
        self.doubtful.discard(recording.id)

    def delete(self):
        deleting.delete(self.site, self._recording().id)

    def move(self):
        corrections.move(self.site, self._recording(), self.ids[1])

    def rename(self):
        old, new = self.random.sample(["rub", "rattle", "whine"], 2)
        labels.rename_everywhere(self.site, old, Naming(new))

    def start_baseline(self):
        baselines.start(self.site, self.id)

    def undo_baseline(self):
        baselines.undo(self.site, self.id)

    def restore(self):
        last = self._read(points.get, self.id).last_version
        models.restore(self.site, self.id, last - self.random.randrange(4))

    def train(self, failure=None):
        if (point := self._read(points.next_to_train)) is None:
            return
        chosen = sorted(self._read(teaching.training_set, point), key=lambda s: s.label == "healthy")
        taught = {json.loads(self.site.folder.sounds.read(s.file))["sound"]: s.condition for s in chosen}
        if not failure:
            with self.site.folder.draft(io.BytesIO(json.dumps(taught).encode())) as draft:
                models.install_trained(self.site, point, draft, chosen, {})
        with changing(self.site, point.machine_id) as db:
            points.end_training(db, point.id, point.training_ticket, failure)

    def fail_to_train(self):
        self.train(Message("too-few-usable"))

    def check(self):
        """Gives the state, after checking it against nothing but the stored rows and what really happened."""
        follow_clock(self.site)
        shown, history = overview(self.site, self.id).summary, self._read(recordings.history, self.id)
        with self.site.database.reading() as db:
            facts = replace(Facts.read(db, self.id, serving_since=self.site.started_at), recordings=history)
            whole = summarise(db, facts, now=time.time())
        stated = "state", "headline", "next_step", "deciding_id", "due_at", "visit"
        assert [getattr(shown, name) for name in stated] == [getattr(whole, name) for name in stated]
        assert shown.state == facts.machine.announced_state or shown.headline.code == "sensor-awaited"
        self._check_sensors(shown.state, facts)
        if shown.state == "ok":
            self._check_ok(shown, facts)
        return shown.headline.code if shown.state == "check" else shown.state

    def _check_sensors(self, state, facts):
        for sensor in (one for one in facts.sensors if one.report):
            report, made_at, came_at = self.said[sensor.point.sensor_id]
            if not sensor.point.removed:
                assert state == "alarm" or report.state != "alarm"
                if state == "ok":
                    assert (report.state, report.hearing) == ("ok", "running")
                    assert max(came_at - made_at, time.time() - came_at) <= SILENT_AFTER_S + 1
            elif report.state == "alarm" and state == "ok":
                began_at = sensor.point.alarm_since
                assert any(r.label == "healthy" and r.recorded_at >= began_at for r in facts.recordings)

    def _check_ok(self, shown, facts):
        history, phones = facts.recordings, facts.phones
        healthy, model = (
            [r for r in history if r.label == "healthy"],
            self._read(stored_models.in_use, phones),
        )
        if decider := next((r for r in history if r.id == shown.deciding_id), None):
            assert model.baseline_at == phones.baseline_at <= decider.recorded_at
        if decider and decider.label is None:
            assert decider.latest.model_version == model.version
            learnt = {one for one, label in model.trained_on.items() if label == "healthy"}
            assert learnt <= {r.id for r in healthy}
            assert self.site.folder.model(model).diagnose(self.site.folder.recording(decider)).state == "ok"

        def latest(recording):
            return recording.received_at if recording.id in self.doubtful else recording.recorded_at

        def is_followed(trouble, passes):
            """A slow tag is no later than the truth, so it may clear what is surely older."""
            sure = (
                r for r in passes if not r.repeated and (r.id not in self.doubtful or r.time_source == "file")
            )
            return any(r.recorded_at > latest(trouble) for r in sure)

        by_phones = [r for r in history if not r.label and not r.sensor_id]
        passed = [r for r in by_phones if r.latest.verdict.state == "ok" and r.latest.verdict.duration_s > 2]
        for recording in (r for r in history if latest(r) >= max(phones.baseline_at, r.baseline_at)):
            if recording.fault_id:
                assert is_followed(recording, healthy)
            elif recording in by_phones and recording.latest.verdict.state == "alarm":
                assert is_followed(recording, healthy + passed)


WEIGHTS = {"upload": 14, "train": 10, "label": 5, "delete": 3, "restore": 2, "redate": 1, "move": 1}
WEIGHTS |= {"rename": 0.5, "start_baseline": 0.5, "undo_baseline": 1, "fail_to_train": 0.5}
WEIGHTS |= {"wait": 2, "restart": 0.5, "catch_up": 1}
WITH_SENSORS = WEIGHTS | {"report": 14, "replace_sensor": 1, "thin": 0.5}


@pytest.mark.slow
@pytest.mark.parametrize("weights", [WEIGHTS, WITH_SENSORS], ids=["phones", "sensors"])
@pytest.mark.parametrize("seed", range(6))
def test_no_ok_rests_on_a_doubt_or_an_older_recording(tmp_path, monkeypatch, seed, weights):
    monkeypatch.setattr(time, "time", Clock())
    monkeypatch.setattr(metadata, "tagged", tagged)
    monkeypatch.setattr(judging, "inspect_sound", hear)
    monkeypatch.setattr(wear, "_measure", lambda *_: None)
    monkeypatch.setattr(models, "load", toy_model)
    monkeypatch.setattr(
        DataFolder, "model", lambda folder, stored: toy_model(folder.models.path(stored.file))
    )
    folder, states = DataFolder(tmp_path), []
    with folder.opened() as database:
        team = Team(Site(folder, database, started_at=time.time()), seed)
        for step in team.random.choices(list(weights), list(weights.values()), k=300):
            with suppress(Conflict, NotFound):
                getattr(team, step)()
            states.append(team.check())
    assert states.count("ok") >= 3
    assert states.count("alarm") >= 10
