"""A second take after a Check. The hearing is scripted: each sound says what a model makes of it."""

import io
import itertools
import json
import random
import threading
import time
from contextlib import suppress
from csv import DictReader
from dataclasses import replace
from types import SimpleNamespace

import pytest

from enginear.diagnosis.verdict import Difference, Verdict
from enginear.messages import CATALOGUE, Message
from enginear.model.summary import Condition, Summary
from enginear.recipe import DEFAULT
from enginear.service.errors import Conflict, NotFound
from enginear.service.fleet.changes import refresh
from enginear.service.fleet.learning import models
from enginear.service.fleet.machines.managing import describe, overview
from enginear.service.fleet.recordings import corrections, deleting, takes
from enginear.service.fleet.recordings.dating import Times
from enginear.service.fleet.recordings.intake import Upload, accept
from enginear.service.fleet.recordings.labels import Naming
from enginear.service.fleet.site import Site
from enginear.service.fleet.states.facts import Facts
from enginear.service.fleet.states.of_machines import machine_state
from enginear.service.fleet.verdicts import judging
from enginear.service.outputs.notifications import timing
from enginear.service.store import machines, outbox, recordings
from enginear.service.store.files import DataFolder
from enginear.service.store.judgements import Opinion
from enginear.service.web import answers
from enginear.service.web.routes.history import export_history, get_trend
from tests.service.sentences import says

KNOCKING = Difference("knocking", 2000, 4000)
# "spot" and "fault" sound alike in one take. Only a fault is still there when two are judged together.
CODES = {"spot": "borderline", "fault": "borderline", "speed": "untaught-speed", "bursts": "partly-different"}


@pytest.fixture
def scripted(monkeypatch):
    for code in CODES.values():  # whatever values their real sentences need
        monkeypatch.setitem(CATALOGUE, code, CATALOGUE["text"])
    monkeypatch.setattr(models, "load", lambda path, name: toy_model(path))
    monkeypatch.setattr(
        DataFolder, "model", lambda folder, stored: toy_model(folder.models.path(stored.file))
    )


def verdict_on(heard):
    if heard in CODES:
        why = Message(CODES[heard], text=heard)
        return Verdict("unsure", duration_s=10, reason=why, change=0.8, difference=KNOCKING)
    if heard in ("ok", "brief"):
        return Verdict("match", "healthy", duration_s=10 if heard == "ok" else 1, state="ok", change=0.2)
    return Verdict({"alarm": "unknown", "silent": "unusable"}[heard], duration_s=10)


def toy_model(path):
    """Its file says which sounds it hears as others."""
    taken_for = json.loads(path.read_text())

    def heard(sound):
        name = sound.source.read_text().split()[0]
        return taken_for.get(name, name)

    return SimpleNamespace(
        diagnose=lambda sound: verdict_on(heard(sound)),
        diagnose_together=lambda sounds: verdict_on("fault" if "fault" in map(heard, sounds) else "ok"),
        recipe=DEFAULT,
        healthy_labels=["healthy"],
        summary=Summary((Condition("healthy", 1, 1, 0, 0, 0),), (), Message("accuracy-unknown"), (), ()),
    )


class Motor:
    """It was OK an hour ago. Its clock starts five minutes ago, and each take is ten seconds later."""

    _numbers = itertools.count()

    def __init__(self, site, name="Pump"):
        self.site, self.at = site, time.time() - 3600
        with site.database.transaction() as db:
            self.id = machines.create(db, machines.Details(name)).id
        self.learn()
        self.record("ok")
        self.at = time.time() - 300

    def learn(self, **taken_for):
        upload = Upload(content=io.BytesIO(json.dumps(taken_for).encode()), name="model")
        models.install_imported(self.site, self.id, upload, healthy=())

    def record(self, heard, after=None, **fields):
        self.at += 10
        fields = {"times": Times(time.time(), self.at), "second_take_of": after and after.id} | fields
        content = io.BytesIO(f"{heard} {next(self._numbers)}".encode())
        return accept(self.site, self.id, Upload(content=content, name="a", **fields))[0]

    def play(self, script):
        """A take with + is sent as a second take of the first. A number is a pause in minutes."""
        made = []
        self.at -= 60 * sum(int(step) for step in script.split() if step.isdigit())
        for step in script.split():
            if step.isdigit():
                self.at += 60 * int(step)
            else:
                made.append(self.record(step.lstrip("+"), made[0] if "+" in step else None))
        return made

    def label(self, recording, name):
        corrections.correct(self.site, recording.id, {"label": name and Naming(name)}, seen={}, by=None)

    def shown(self, recording=None):
        if recording:
            return answers.recording_answer(self.site, self.site.read(recordings.get, recording.id))
        return answers.machine_answer(overview(self.site, self.id))

    @property
    def state(self):
        """After checking that the whole history gives the same, and that it was announced."""
        with self.site.database.transaction() as db:
            machine, history = machines.get(db, self.id), recordings.history(db, self.id)
            whole = machine_state(replace(Facts.read(db, self.id), recordings=history), now=time.time())
        summary = overview(self.site, self.id).summary
        assert (summary.state, summary.headline) == (whole.state, whole.headline)
        assert self.shown().state == machine.announced_state
        return machine.announced_state


@pytest.fixture
def motor(tmp_path, scripted):
    with (folder := DataFolder(tmp_path)).opened() as database:
        yield Motor(Site(folder, database, outputs={"test": threading.Event()}))


@pytest.mark.parametrize(
    ("script", "state", "is_asked"),
    [
        ("spot", "check", True),
        ("spot +ok", "ok", False),
        ("spot +spot", "ok", False),
        ("fault +fault", "check", False),
        ("fault +ok", "check", False),
        ("spot +alarm", "alarm", False),
        # A take that cannot be judged clears nothing, and does not use up the try.
        ("spot +silent", "check", True),
        ("spot +brief", "check", True),
        ("spot +speed", "check", True),
        ("spot +silent +speed +spot", "ok", False),
        # Recording until a take passes gives no OK.
        ("spot +fault +ok", "check", False),
        ("spot +fault ok ok", "check", False),
        ("spot +fault spot", "check", False),
        ("spot ok", "check", False),
        ("spot ok +ok", "check", False),
        ("spot +alarm ok", "alarm", False),
        ("spot +fault 10 fault 10 ok", "check", False),
        ("bursts", "check", False),
        ("bursts +ok", "check", False),
        ("alarm +ok", "alarm", False),
        ("alarm +spot", "alarm", False),
        # Another spot cannot mend the speed, but the right speed can.
        ("speed", "check", False),
        ("speed ok", "ok", False),
        ("speed +spot", "check", True),
        # A later visit stands for itself.
        ("spot 20", "check", False),
        ("spot 20 +spot", "check", True),
        ("fault +fault 20 ok", "ok", False),
        ("alarm ok", "ok", False),
        ("spot +ok ok", "ok", False),
        ("spot +ok spot", "check", True),
    ],
)
def test_an_accident_of_position_goes_away_and_a_fault_stays(motor, script, state, is_asked):
    motor.play(script)
    visit = motor.shown().visit
    assert (motor.state, bool(visit and visit.wants_second_take)) == (state, is_asked)


def test_the_codes_are_those_of_verdicts():
    assert CATALOGUE.keys() >= takes.OF_POSITION | takes.OF_CIRCUMSTANCE


def test_no_second_take_clears_an_alarm_of_an_earlier_visit(motor):
    _, check = motor.play("alarm 30 spot")
    assert motor.record("ok", check).take == "extra"
    assert motor.state == "alarm"


def test_a_third_take_is_no_second_take_of_the_second(motor):
    _, second = motor.play("fault +spot")
    third = motor.record("ok", second)
    assert (motor.state, motor.shown(third).take) == ("check", "extra")
    assert says(motor.shown(third).caveat, "extra-take")
    assert motor.shown().next_step.startswith("Inspect")


def test_the_same_file_or_an_undated_one_is_no_second_take(motor):
    first = motor.record("spot")
    again = io.BytesIO(motor.site.folder.sounds.read(first.file))
    accept(
        motor.site,
        motor.id,
        Upload(content=again, name="a", times=Times(time.time(), motor.at + 1), second_take_of=first.id),
    )
    motor.record("ok", first, times=Times(time.time(), modified_at=motor.at + 10))
    assert (motor.state, motor.shown().visit.recording_id) == ("check", first.id)


def test_a_take_of_another_machine_stands_alone(motor):
    first, other = motor.record("spot"), Motor(motor.site, "Fan")
    assert other.record("spot", first).latest.together_with is None
    assert (motor.state, other.state) == ("check", "check")


def test_the_pair_has_one_state_everywhere(motor):
    first = motor.record("spot")
    assert motor.shown(first).difference == KNOCKING
    assert says(motor.shown().next_step, "next-second-take")
    second = motor.record("spot", first)
    shown = [motor.shown(one) for one in (first, second)]
    assert [(one.take, one.other_take_id, one.state, one.heard_as) for one in shown] == [
        ("first", second.id, "ok", "check"),
        ("second", first.id, "ok", "check"),
    ]
    assert (shown[1].judged_again.together_with, shown[1].judged_again.difference) == (first.id, None)
    assert [(p.id, p.state) for p in get_trend(motor.site, motor.id).points[1:]] == [(second.id, "ok")]
    assert motor.shown().changes == [0.2, 0.2]
    _, *rows = DictReader(io.StringIO(export_history(motor.site, motor.id).body.decode("utf-8-sig")))
    assert [(row["take"], row["state"], row["first_state"]) for row in rows] == [
        ("first", "ok", "check"),
        ("second", "ok", "check"),
    ]


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("spot +spot", "check:if-it-lasts ok:known"),
        ("fault +ok", "check:if-it-lasts"),
        ("speed", "check:now"),
    ],
)
def test_people_are_told_of_a_check_only_if_no_second_take_settles_it(motor, script, told):
    def changes():
        with motor.site.database.transaction() as db:
            while delivery := outbox.soonest(db, "test"):
                outbox.remove(db, delivery)
                yield delivery.change

    list(changes())
    motor.play(script)
    assert [f"{c.state}:{timing(c, told='ok')}" for c in changes()] == told.split()


@pytest.mark.parametrize(
    ("script", "taken_for", "state"),
    [
        ("spot +spot", {}, "ok"),
        ("spot +ok", {"spot": "fault"}, "check"),
        ("spot +ok", {"spot": "alarm"}, "alarm"),
        ("fault +spot", {"fault": "spot"}, "ok"),
        ("fault +fault", {"fault": "ok"}, "ok"),
        ("fault +fault +ok", {}, "check"),
    ],
)
def test_a_new_model_judges_both_takes_again(motor, script, taken_for, state):
    _, second, *_ = motor.play(script)
    motor.learn(**taken_for)
    assert (motor.state, motor.shown(second).judged_again.model_version) == (state, 2)


@pytest.mark.parametrize("way", ["delete", "move"])
@pytest.mark.parametrize(
    ("script", "gone", "state"),
    [
        ("spot +ok", 1, "check"),
        ("spot +spot", 0, "check"),
        ("fault +ok", 0, "ok"),
        ("fault +spot +ok", 0, "check"),
    ],
)
def test_the_take_that_is_left_stands_alone(motor, way, script, gone, state):
    made = motor.play(script)
    if way == "delete":
        deleting.delete(motor.site, made[gone].id)
    else:
        assert corrections.move(motor.site, made[gone], Motor(motor.site, "Fan").id).other_take_id is None
    left = motor.site.read(recordings.get, made[1 - gone].id)
    assert (motor.state, left.other_take_id, left.latest.together_with) == (state, None, None)


@pytest.mark.parametrize("order", [1, -1])
def test_two_takes_that_are_both_moved_are_a_pair_again(motor, order):
    other = Motor(motor.site, "Fan")
    for take in motor.play("spot +spot")[::order]:
        corrections.move(motor.site, take, other.id)
    assert (motor.state, other.state) == ("ok", "ok")


@pytest.mark.parametrize(
    ("script", "which", "label", "state"),
    [
        ("spot +ok", 0, "rub", "alarm"),
        ("spot +ok", 1, "rub", "alarm"),
        ("fault +ok", 0, "healthy", "ok"),
        ("fault +fault", 1, "healthy", "ok"),
        ("fault +alarm", 0, "healthy", "alarm"),
    ],
)
def test_a_label_on_either_take_rules_until_it_is_taken_back(motor, script, which, label, state):
    take, before = motor.play(script)[which], motor.state
    motor.label(take, label)
    assert motor.state == state
    motor.label(take, None)
    assert motor.state == before


def test_a_take_that_is_dated_to_another_day_leaves_the_pair(motor):
    first, _ = motor.play("spot +spot")
    corrections.correct(motor.site, first.id, {"recorded_at": motor.at - 86_400}, seen={}, by=None)
    assert motor.state == "check"


def test_a_second_take_clears_nothing_while_the_first_is_damaged(motor):
    first = motor.record("spot")
    content = motor.site.folder.sounds.read(first.file)
    motor.site.folder.sounds.remove(first.file)
    motor.record("ok", first)
    assert motor.state == "check"
    motor.site.folder.sounds.write(first.file, content)
    refresh(motor.site, motor.id)
    assert motor.state == "ok"


def test_lines_in_the_first_take_keep_the_check(motor, monkeypatch):
    def measured(folder, judgement, sound, healthy):
        lines = [Opinion("lines", "check", Message("text", text="lines"))] * (
            "spot" in sound.source.read_text()
        )
        return replace(judgement, opinions=(*judgement.opinions, *lines)), None

    monkeypatch.setattr(judging, "_measured", measured)
    describe(motor.site, motor.id, {"rpm": 1500}, seen={})
    motor.play("spot +ok")
    assert (motor.state, motor.shown().headline) == ("check", "lines")


def test_an_upgrade_brings_back_no_check_that_a_new_recording_had_cleared(motor):
    motor.play("spot ok")
    with motor.site.database.transaction() as db:
        db.execute("UPDATE recordings SET stands_alone = 1")
        machines.note_change(db, motor.id, since=0)
    refresh(motor.site, motor.id)
    assert motor.state == "ok"


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_done_in_one_visit_no_ok_follows_an_unanswered_fault(motor, seed):
    chance, other, made = random.Random(seed), Motor(motor.site, "Fan"), []
    steps = [
        lambda: made.append(
            motor.record(chance.choice(["spot", "fault", "ok", "silent"]), chance.choice([None, *made[-2:]]))
        ),
        lambda: deleting.delete(motor.site, chance.choice(made).id),
        lambda: corrections.move(
            motor.site,
            motor.site.read(recordings.get, chance.choice(made).id),
            chance.choice([motor, other]).id,
        ),
        motor.learn,
    ]
    for step in [steps[0], *chance.choices(steps, [3, 2, 1, 1], k=24)]:
        with suppress(NotFound, Conflict):
            step()
        for one in (motor, other):
            with motor.site.database.transaction() as db:
                heard = [motor.site.folder.sounds.read(r.file) for r in recordings.history(db, one.id)]
            assert one.state != "ok" or not any(sound.startswith(b"fault") for sound in heard)
