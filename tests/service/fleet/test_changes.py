"""Whatever people do, in whatever order, no OK rests on a withdrawn label or an older recording.

Only the hearing is a toy, so that thousands of steps take seconds and the right answer is known: a sound is a
number, and a model knows those that it was taught.
"""

import io
import json
import random
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

from enginear.diagnosis.verdict import Verdict
from enginear.messages import Message
from enginear.model.summary import Condition, Summary
from enginear.recipe import DEFAULT
from enginear.service.errors import Conflict, NotFound
from enginear.service.fleet import baselines, corrections, judging, labels, models, teaching
from enginear.service.fleet.changes import changing
from enginear.service.fleet.dating import Times
from enginear.service.fleet.intake import Upload, accept
from enginear.service.fleet.labels import Naming
from enginear.service.fleet.machines import overview
from enginear.service.fleet.site import Site
from enginear.service.fleet.state import machine_state
from enginear.service.store import machines, recordings
from enginear.service.store import models as stored_models
from enginear.service.store.files import DataFolder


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

    def _read(self, query, *arguments):
        with self.site.database.transaction() as db:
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
        pick = self.random.choice
        fresh = {"sound": pick([0, 0, 0, 1, 2]), "duration_s": pick([10] * 6 + [1.2]), "n": len(self.sent)}
        self.sent.append(pick([fresh] * 8 + self.sent[-2:]))
        self.times.append(now := time.time())
        times = pick([Times(now)] * 5 + [Times(now, pick(self.times)), Times(now, modified_at=now)])
        content = io.BytesIO(json.dumps(self.sent[-1]).encode())
        accept(self.site, self.id, Upload(content=content, name="a", times=times, label=self._label(10)))

    def label(self):
        self._correct(label=self._label(4))

    def redate(self):
        self._correct(recorded_at=self.random.choice(self.times))

    def delete(self):
        corrections.remove(self.site, self._recording().id)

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
        last = self._read(machines.get, self.id).last_version
        models.restore(self.site, self.id, last - self.random.randrange(4))

    def train(self, failure=None):
        if not (machine := self._read(machines.get, self.id)).training_ticket:
            return
        chosen = sorted(self._read(teaching.training_set, machine), key=lambda s: s.label == "healthy")
        taught = {json.loads(self.site.folder.sounds.read(s.file))["sound"]: s.label for s in chosen}
        if not failure:
            with self.site.folder.draft(io.BytesIO(json.dumps(taught).encode())) as draft:
                models.install_trained(self.site, machine, draft, chosen, {})
        with changing(self.site, self.id) as db:
            machines.end_training(db, self.id, machine.training_ticket, failure)

    def fail_to_train(self):
        self.train(Message("too-few-usable"))

    def check(self):
        """Gives the state, after checking it against nothing but the stored rows."""
        shown, machine = overview(self.site, self.id), self._read(machines.get, self.id)
        history = self._read(recordings.history, self.id)
        assert shown.current == machine_state(machine, history, now=time.time())
        assert shown.current.state == machine.announced_state
        if shown.current.state != "ok":
            return shown.current.state

        decider, model = shown.current.recording, self._read(stored_models.in_use, machine)
        healthy = [r for r in history if r.label == "healthy"]
        assert model.baseline_at == machine.baseline_at <= decider.recorded_at
        if decider.label is None:
            assert decider.latest.model_version == model.version
            learnt = {one for one, label in model.trained_on.items() if label == "healthy"}
            assert learnt <= {r.id for r in healthy}
            assert self.site.folder.model(model).diagnose(self.site.folder.recording(decider)).state == "ok"

        def is_followed(trouble, passes):
            sure = (r for r in passes if not r.repeated and r.time_source != "unknown")
            return any(r.recorded_at > trouble.recorded_at for r in sure)

        passed = [r for r in history if not r.label and r.latest.verdict.state == "ok"]
        for recording in history:
            if recording.recorded_at < machine.baseline_at or recording.label == "healthy":
                continue
            if recording.label:
                assert is_followed(recording, healthy)
            elif recording.latest.verdict.state == "alarm":
                assert is_followed(
                    recording, healthy + [r for r in passed if r.latest.verdict.duration_s > 2]
                )
        return "ok"


WEIGHTS = {"upload": 14, "train": 8, "label": 5, "delete": 3, "restore": 2, "redate": 1, "move": 1}
WEIGHTS |= {"rename": 0.5, "start_baseline": 0.5, "undo_baseline": 1, "fail_to_train": 0.5}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_no_ok_rests_on_a_withdrawn_label_or_an_older_recording(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(judging, "inspect_sound", hear)
    monkeypatch.setattr(models, "load", toy_model)
    monkeypatch.setattr(
        DataFolder, "model", lambda folder, stored: toy_model(folder.models.path(stored.file))
    )
    folder, states = DataFolder(tmp_path), []
    with folder.opened() as database:
        team = Team(Site(folder, database), seed)
        for step in team.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=250):
            with suppress(Conflict, NotFound):
                getattr(team, step)()
            states.append(team.check())
    assert states.count("ok") >= 10
    assert states.count("alarm") >= 10
