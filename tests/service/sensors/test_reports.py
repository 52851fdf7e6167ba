"""The service's side of sensors, through a real server."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from enginear.datasets.simulated import simulate
from tests.service.sentences import words

pytestmark = pytest.mark.slow


@pytest.fixture
def sensor(server, judged, add_sensor):
    return add_sensor(server, judged)


def state_of(machine):
    return machine.get()["state"]


def test_a_token_can_only_report_for_its_machines(server, judged, sensor, add_sensor, model_file):
    other = server.add_machine()
    other.use(model_file)
    described = server.api.get("/openapi.json").json()["paths"]
    for path, methods in described.items():
        for method in methods:
            url = path.removeprefix("/api/v1").format_map(_Ids(judged.id))
            caller = server.api if url.startswith("/sensor/") else sensor.api
            assert caller.request(method, url).status_code == 403, (method, path)
    assert sensor.api.get(f"{server.url}/metrics").status_code == 403
    assert sensor.report(machine_id=other.id).json()["code"] == "not-this-sensors"
    for machine_id, owner_id, status in (
        (judged.id, judged.id, 200),
        (judged.id, other.id, 404),
        (other.id, other.id, 404),
    ):
        wanted = {"owner_id": owner_id, "version": 1}
        assert sensor.api.get(f"/sensor/machines/{machine_id}/model", params=wanted).status_code == status
    assert sensor.id not in [phone["id"] for phone in server.api.get("/phones").json()]
    _, technician = server.as_phone("Ann")
    assert technician.post("/sensors", json={"name": "x", "machine_ids": [other.id]}).status_code == 403

    renewed = server.api.post(f"{sensor.path}/token").json()
    assert sensor.api.get("/sensor/machines").status_code == 401
    assert renewed["command"] == (
        f"ENGINEAR_TOKEN={renewed['token']} enginear sensor "
        f"--server {server.api.get('/site').json()['url']} --machine {judged.id}"
    )
    sensor.token = renewed["token"]
    sensor.connect(server)
    assert sensor.report().status_code == 200
    server.api.delete(sensor.path).raise_for_status()
    assert sensor.api.get("/sensor/machines").status_code == 401


class _Ids:
    def __init__(self, machine_id):
        self._machine_id = machine_id

    def __getitem__(self, _):
        return self._machine_id


@pytest.mark.parametrize(
    "wrong", [{"sequence": 2**70}, {"hearing": "fine"}, {"source": "x" * 999}, {"label": "a\x1b[2J"}], ids=str
)
def test_a_bad_report_is_refused(judged, sensor, wav, wrong):
    assert {sensor.report(sound=sound, **wrong).status_code for sound in (None, wav())} == {422}
    assert state_of(judged) == "unchecked"


def test_reports_set_the_state_and_late_ones_do_not(judged, sensor, wav):
    judged.record("healthy", 1)
    assert sensor.report(None, hearing="starting", model=None).status_code == 200
    assert state_of(judged) == "ok"  # a sensor has no say in its first minute
    for fields, state in (
        ({"state": None, "hearing": "learning", "model": None}, "learning"),
        ({"state": "ok"}, "ok"),
        ({"state": "ok", "hearing": "stopped"}, "ok"),
        ({"state": "ok", "hearing": "stopped", "stopped_s": 36 * 86_400}, "unchecked"),
        ({"state": "check"}, "check"),
        ({"state": None, "hearing": "deaf", "trouble": "silence"}, "unchecked"),
        ({"state": None}, "unchecked"),
        ({"state": None, "hearing": "starting"}, "unchecked"),
        ({"state": "alarm", "hearing": "deaf", "trouble": "no-sound"}, "alarm"),
    ):
        sensor.report(**fields).raise_for_status()
        assert state_of(judged) == sensor.point()["state"] == state, fields
    sensor.backdate(3600)
    sensor.report("ok", sequence=1, sound=wav("healthy", 2), purpose="routine", age_s=3600)
    sensor.report("ok", sequence=1, sound=wav("healthy", 2), purpose="routine", age_s=3600)
    assert state_of(judged) == "alarm"
    assert [one["purpose"] for one in judged.get("/recordings")] == [None, "routine"]
    assert [one["heard"] for one in sensor.point()["hours"]][:: len(sensor.point()["hours"]) - 1] == [
        "ok",
        "alarm",
    ]


def test_neither_a_phone_nor_a_sensor_clears_the_others_alarm(judged, sensor, wav):
    sensor.report("alarm", purpose="alarm", label="bearing", in_bursts=True, sound=wav("healthy", 1))
    (clip,) = judged.get("/recordings")
    assert (clip["state"], clip["heard_as"]) == ("alarm", "ok")
    judged.record("healthy", 2)
    now = judged.get()
    assert (now["state"], now["headline"]) == (
        "alarm",
        words("in-bursts", heard=words("sounds-like", label="bearing")),
    )
    assert now["deciding_recording_id"] == clip["id"]

    judged.record("bearing", 3)
    sensor.report("ok", purpose="routine", sound=wav("healthy", 4))
    assert state_of(judged) == "alarm"
    judged.record("healthy", 5)
    assert (state_of(judged), judged.get()["due"]) == ("ok", False)
    assert datetime.fromisoformat(judged.get()["due_at"]) > datetime.now(UTC) + timedelta(days=29)


def test_removing_a_sensor_ends_no_alarm(server, judged, sensor):
    judged.record("healthy", 1)
    sensor.report("alarm", purpose="alarm")
    server.api.delete(sensor.path).raise_for_status()
    assert state_of(judged) == "alarm"
    judged.record("healthy", 2, label="healthy")
    assert state_of(judged) == "ok"


def test_what_was_heard_before_a_new_baseline_does_not_count(server, judged, sensor):
    before = sensor.assignment()
    sensor.report("alarm")
    server.api.post(f"{judged.path}/baseline").raise_for_status()
    assert sensor.assignment().epoch != before.epoch
    for state in ("alarm", "ok"):
        sensor.report(state, epoch=before.epoch, model=before.model)
        assert state_of(judged) == "unchecked"


def test_one_sensor_can_be_given_a_baseline_of_its_own(server, judged, sensor):
    server.api.post(f"/machines/{sensor.point()['id']}/baseline").raise_for_status()
    assert (sensor.assignment().model, judged.get()["model"]["version"]) == (None, 1)


def test_a_gathered_baseline_is_the_sensors_own(server, judged, sensor, encoded, until):
    def gather(seed, level_db):
        samples = simulate("rotor-unbalance", seed=seed, duration_s=6)  # stands for another microphone
        sound = encoded(samples / samples.std() * 10 ** (level_db / 20))
        sensor.report(None, hearing="learning", model=None, purpose="baseline", sound=sound)

    for seed, level_db in enumerate((-30, -30, -41, -31)):
        gather(seed, level_db)
    offered = server.api.get(sensor.gathered).json()
    assert [one["seems_stopped"] for one in offered] == [False, True, False, False]
    assert (state_of(judged), sensor.point()["training"]) == ("learning", False)  # it never teaches itself

    ids = [one["id"] for one in offered]
    healthy, stopped = [ids[0], *ids[2:]], ids[1:2]
    gather(9, -30)  # nobody has seen this one
    for said, code in (
        ({"healthy": healthy[:2]}, "too-few-healthy"),
        ({"healthy": [*healthy, judged.record("healthy", 1)["id"]]}, "not-gathered"),
        ({"healthy": ids[1:], "stopped": ids[:1]}, "not-quieter"),
        ({"healthy": ids, "quiet_db": -40}, "not-quieter"),  # it also runs that quietly
    ):
        assert server.api.post(sensor.gathered, json=said).json()["code"] == code
    server.api.post(
        sensor.gathered, json={"healthy": healthy, "stopped": stopped, "quiet_db": -42}
    ).raise_for_status()
    point = until(lambda: (now := sensor.point())["uses_own_baseline"] and not now["training"] and now)
    assert len(server.api.get(sensor.gathered).json()) == 1
    assert sensor.assignment().model.owner_id == point["id"]
    assert sensor.assignment().room_db == pytest.approx(-41, abs=0.1)
    sensor.report("ok")
    assert (state_of(judged), judged.get()["model"]["version"]) == ("ok", 1)
    assert judged.record("healthy", 2)["state"] == "ok"
    assert point["id"] not in [one["id"] for one in server.api.get("/machines").json()]
    assert server.api.delete(f"/machines/{point['id']}").json()["code"] == "part-of-a-machine"

    taught = next(one for one in judged.get("/recordings") if one["id"] == healthy[0])
    assert (taught["machine_id"], taught["label"]) == (judged.id, "healthy")
    judged.label(taught, None).raise_for_status()
    assert state_of(judged) == "unchecked"  # its OK rested on that label
    judged.label(taught, "rub").raise_for_status()
    assert judged.get()["headline"] == words("not-confirmed-mended", label="rub")  # a phone heard it since

    file = server.sound_file(taught)
    server.api.delete(judged.path).raise_for_status()
    assert sensor.api.get("/sensor/machines").json() == []
    server.api.post(f"{judged.path}/undelete").raise_for_status()
    assert state_of(judged) == "check"
    server.api.delete(judged.path, params={"for_good": True}).raise_for_status()
    assert not file.exists()


def test_a_stop_is_taught_by_a_label_and_is_no_fault(server, judged, sensor, encoded):
    samples = simulate("healthy", seed=1, duration_s=6)
    for level_db in (-32, -40):
        sound = encoded(samples / samples.std() * 10 ** (level_db / 20))
        sensor.report("alarm", purpose="alarm", running_db=-30, sound=sound)
    quiet, loud = judged.get("/recordings")
    assert judged.label(loud, "stopped").json()["code"] == "not-quieter"
    taught = judged.correct(quiet, fault="Stopped").json()
    assert (taught["stopped"], taught["label"], taught["state"]) == (True, None, "unchecked")
    assert sensor.assignment().room_db == pytest.approx(-40, abs=0.3)
    judged.label(quiet, None).raise_for_status()
    assert sensor.assignment().room_db is None


def test_thinning_spares_what_people_made_and_every_alarm(start, add_sensor, model_file, wav, until):
    server = start()
    (machine := server.add_machine()).use(model_file)
    sensor, year_s = add_sensor(server, machine), 360 * 86_400
    sensor.backdate(year_s)
    machine.record("healthy", 0, recorded_at="2020-01-01T00:00:00Z")
    sent = ["routine", "routine", "routine", "change", "alarm", "routine", "routine"]
    for n, purpose in enumerate(sent):
        sound = wav("bearing" if n == 5 else "healthy", n + 1)
        sensor.report(purpose=purpose, sound=sound, age_s=year_s - 60 * n).raise_for_status()
    history = machine.get("/recordings")[::-1]
    machine.label(history[1], "healthy").raise_for_status()
    machine.correct(history[2], note="loose guard").raise_for_status()
    doomed = [server.sound_file(history[n]) for n in (3, 4)]
    server.stop()
    machine = start("--sensor-disk", "1e-9").machine(machine.id)
    until(lambda: not any(file.exists() for file in doomed))
    kept = [history[n]["id"] for n in (0, 1, 2, 5, 6, 7)]
    assert [one["id"] for one in machine.get("/recordings")[::-1]] == kept


def test_thinning_spares_an_alarm_of_any_source_and_finishes_after_a_kill(
    start, add_sensor, model_file, wav, until
):
    server = start()
    (machine := server.add_machine()).use(model_file)
    sensor, age_s = add_sensor(server, machine), 100 * 86_400
    sensor.backdate(age_s)
    for seed, condition in enumerate(("bearing", "healthy", "healthy", "healthy")):
        sensor.report(purpose="change", sound=wav(condition, seed), age_s=age_s - seed).raise_for_status()
    fault, worn, cut_off, plain = machine.get("/recordings")[::-1]
    files = [server.sound_file(one) for one in (cut_off, plain)]
    server.stop()
    with closing(sqlite3.connect(server.data / "enginear.sqlite")) as db, db:
        wear = '{"code": "text", "values": {"text": "Worn"}}'
        db.execute("UPDATE recordings SET stage = 'severe', wear = ? WHERE id = ?", (wear, worn["id"]))
        db.execute("DELETE FROM recordings WHERE id = ?", (cut_off["id"],))  # and its file stayed
    machine = start().machine(machine.id)
    until(lambda: not any(file.exists() for file in files))
    assert [one["id"] for one in machine.get("/recordings")] == [worn["id"], fault["id"]]
